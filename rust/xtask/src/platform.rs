//! The systems that the addon has a library for, and their names in Rust and in Godot.

use std::env::consts::{ARCH, OS};
use std::fmt;

use anyhow::{Context, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Os {
    Linux,
    Windows,
    Macos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arch {
    X86_64,
    Arm64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Platform {
    pub os: Os,
    pub arch: Arch,
}

impl Os {
    /// Rust and Godot agree on these.
    fn name(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Windows => "windows",
            Self::Macos => "macos",
        }
    }
}

impl Arch {
    pub fn godot_name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::Arm64 => "arm64",
        }
    }

    fn rust_name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::Arm64 => "aarch64",
        }
    }
}

impl Platform {
    pub const LINUX_X86_64: Self = Self::new(Os::Linux, Arch::X86_64);
    pub const LINUX_ARM64: Self = Self::new(Os::Linux, Arch::Arm64);
    pub const WINDOWS_X86_64: Self = Self::new(Os::Windows, Arch::X86_64);

    pub const ALL: [Self; 6] = [
        Self::LINUX_X86_64,
        Self::LINUX_ARM64,
        Self::WINDOWS_X86_64,
        Self::new(Os::Windows, Arch::Arm64),
        Self::new(Os::Macos, Arch::X86_64),
        Self::new(Os::Macos, Arch::Arm64),
    ];

    const fn new(os: Os, arch: Arch) -> Self {
        Self { os, arch }
    }

    pub fn host() -> Result<Self> {
        Self::ALL
            .into_iter()
            .find(|platform| platform.os.name() == OS && platform.arch.rust_name() == ARCH)
            .with_context(|| {
                format!(
                    "VoxNav has no library for {OS} on {ARCH}; \
                     use Linux, Windows or macOS, on x86-64 or arm64"
                )
            })
    }

    /// The Rust target to cross-compile for. `gnullvm` needs no SDK from Microsoft, and no runtime
    /// that Windows lacks.
    pub fn target(self) -> String {
        let system = match self.os {
            Os::Linux => "unknown-linux-gnu",
            Os::Windows => "pc-windows-gnullvm",
            Os::Macos => "apple-darwin",
        };
        format!("{}-{system}", self.arch.rust_name())
    }

    pub fn library_extension(self) -> &'static str {
        match self.os {
            Os::Linux => "so",
            Os::Windows => "dll",
            Os::Macos => "dylib",
        }
    }

    pub fn library_name(self) -> String {
        let prefix = if self.os == Os::Windows { "" } else { "lib" };
        format!("{prefix}voxnav.{self}.{}", self.library_extension())
    }

    /// The library's place in the addon.
    pub fn library_path(self) -> String {
        format!("bin/{}", self.library_name())
    }
}

/// Godot's feature tags, such as `macos.arm64`.
impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.os.name(), self.arch.godot_name())
    }
}
