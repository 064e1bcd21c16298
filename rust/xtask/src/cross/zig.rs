//! Installs Zig and `cargo-zigbuild`, which their makers publish as Python packages.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::OLDEST_GLIBC;
use crate::addon::ENTRY_SYMBOL;
use crate::platform::{Os, Platform};
use crate::{cache, files, process};

const ZIG: &str = "0.15.2";
const ZIGBUILD: &str = "0.22.3";

pub struct Zig {
    home: PathBuf,
}

impl Zig {
    pub fn install() -> Result<Self> {
        let home = cache::root()?.join(format!("zig-{ZIG}-zigbuild-{ZIGBUILD}"));
        cache::fill_once(&home, |staging| {
            download(staging).context(
                "cannot install Zig, which needs Python's pip: `sudo apt install python3-pip`",
            )?;
            write_macos_sdk(staging)
        })?;
        let zig = Self { home };
        let exports = format!("EXPORTS\n{ENTRY_SYMBOL}\n");
        files::replace(&zig.exports_file(), exports.as_bytes())?;
        Ok(zig)
    }

    /// Takes Cargo's subcommands, and has Zig link.
    pub fn cargo(&self) -> Command {
        let mut command = Command::new(self.home.join("bin/cargo-zigbuild"));
        // It starts Zig as `python3 -m ziglang`.
        command.env("PYTHONPATH", &self.home);
        command
    }

    pub fn cc(&self, platform: Platform) -> Command {
        let target = platform.target();
        let (arch, _) = target.split_once('-').unwrap_or_default();
        let system = match platform.os {
            Os::Linux => &format!("linux-gnu.{OLDEST_GLIBC}"),
            Os::Windows => "windows-gnu",
            Os::Macos => "macos",
        };
        let mut command = Command::new(self.home.join("ziglang/zig"));
        command.args(["cc", "-s", "-target", &format!("{arch}-{system}")]);
        command
    }

    /// A module-definition file that has a DLL export its entry symbol alone.
    pub fn exports_file(&self) -> PathBuf {
        self.home.join("exports.def")
    }

    pub fn macos_sdk(&self) -> PathBuf {
        self.home.join("macos-sdk")
    }

    /// LLVM's libunwind is linked too, but its licence asks for no notice in compiled code.
    pub fn runtime_licences(&self) -> Result<Vec<(String, String)>> {
        [
            ("The Zig compiler's runtime library", "LICENSE"),
            (
                "The mingw-w64 runtime, on Windows",
                "lib/libc/mingw/COPYING",
            ),
        ]
        .into_iter()
        .map(|(name, file)| {
            let text = files::read_text(&self.home.join("ziglang").join(file))?;
            Ok((name.to_owned(), text))
        })
        .collect()
    }
}

fn download(folder: &Path) -> Result<()> {
    process::run(
        Command::new("python3")
            .args(["-m", "pip", "install", "--quiet", "--only-binary=:all:"])
            .args(["--disable-pip-version-check", "--target"])
            .arg(folder)
            .arg(format!("ziglang=={ZIG}"))
            .arg(format!("cargo-zigbuild=={ZIGBUILD}")),
    )
}

/// All that a linker needs of macOS is the list of libSystem's symbols, which Zig has. Rust asks for
/// three more libraries: two are other names of libSystem, and nothing of `iconv` is used.
fn write_macos_sdk(home: &Path) -> Result<()> {
    let symbols = home.join("ziglang/lib/libc/darwin/libSystem.tbd");
    ["System", "c", "m", "iconv"]
        .into_iter()
        .try_for_each(|name| {
            files::copy(
                &symbols,
                &home.join(format!("macos-sdk/usr/lib/lib{name}.tbd")),
            )
        })
}
