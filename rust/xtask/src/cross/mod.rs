//! Builds for every platform on one Linux machine, with no SDK from Microsoft or Apple.
//!
//! Zig links for Linux and Windows: it carries stubs of each old glibc, and MinGW's runtime. It
//! ignores the list of symbols to export on macOS, so Rust's own LLD links for that.

mod rust;
mod zig;

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rust::Rust;
pub use rust::add_targets;
use zig::Zig;

use crate::addon;
use crate::platform::{Os, Platform};
use crate::workspace;

/// The oldest that Rust supports.
pub const OLDEST_GLIBC: &str = "2.17";
/// The first that runs on arm64.
pub const OLDEST_MACOS: &str = "11.0";

pub struct Toolchain {
    rust: Rust,
    zig: Zig,
}

impl Toolchain {
    /// Installs whatever is missing to build for `platforms`.
    pub fn install(platforms: &[Platform]) -> Result<Self> {
        ensure!(
            cfg!(target_os = "linux"),
            "building for other systems needs Linux; `cargo xtask package` builds for this one"
        );
        Ok(Self {
            rust: Rust::for_platforms(platforms)?,
            zig: Zig::install()?,
        })
    }

    /// Builds the optimised extension, and returns its path.
    pub fn build(&self, platform: Platform) -> Result<PathBuf> {
        eprintln!("Building for {platform}");
        let mut cargo = self.cargo("rustc", platform)?;
        cargo.args(addon::BUILD_ARGUMENTS).args(["--release", "--"]);
        for argument in self.link_arguments(platform) {
            cargo.arg(format!("-Clink-arg={argument}"));
        }
        addon::built_by(&mut cargo, platform)
            .with_context(|| format!("cannot build for {platform}"))
    }

    fn link_arguments(&self, platform: Platform) -> Vec<String> {
        match platform.os {
            Os::Linux => Vec::new(),
            // Without a list, the linker exports every function, and so keeps the unused ones.
            Os::Windows => vec![self.zig.exports_file().display().to_string()],
            Os::Macos => vec![
                "-adhoc_codesign".into(),
                "-install_name".into(),
                format!("@rpath/{}", platform.library_name()),
                // Signing for distribution adds a load command, which needs room.
                "-headerpad_max_install_names".into(),
            ],
        }
    }

    /// A Cargo command that builds for `platform`.
    pub fn cargo(&self, subcommand: &str, platform: Platform) -> Result<Command> {
        let mut target = platform.target();
        let mut flags = path_remapping()?;
        let mut command = if platform.os == Os::Macos {
            flags.push("-Clinker=rust-lld".into());
            let mut cargo = Command::new(self.rust.cargo());
            cargo
                .env("SDKROOT", self.zig.macos_sdk())
                .env("MACOSX_DEPLOYMENT_TARGET", OLDEST_MACOS);
            cargo
        } else {
            self.zig.cargo()
        };
        if platform.os == Os::Linux {
            target = format!("{target}.{OLDEST_GLIBC}");
        }
        self.rust.configure(&mut command);
        command
            .arg(subcommand)
            .arg("--manifest-path")
            .arg(workspace::root().join("Cargo.toml"))
            .args(["--locked", "--target", &target])
            // These replace the builder's own flags, which may ask for the builder's processor.
            .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        Ok(command)
    }

    /// A C compiler for Linux or Windows.
    pub fn cc(&self, platform: Platform) -> Command {
        self.zig.cc(platform)
    }

    /// The names and licence texts of the runtime code that the linker adds.
    pub fn runtime_licences(&self) -> Result<Vec<(String, String)>> {
        self.zig.runtime_licences()
    }
}

/// Flags that keep the builder's folders out of the library's panic messages.
fn path_remapping() -> Result<Vec<String>> {
    let remap = |from: &Path, to: &str| format!("--remap-path-prefix={}={to}", from.display());
    let home = env::home_dir().unwrap_or_default();
    let cargo_home = env::var_os("CARGO_HOME").map_or_else(|| home.join(".cargo"), PathBuf::from);
    // The last flag that matches a path wins.
    let mut flags = vec![remap(&home, "~"), remap(&workspace::root(), "voxnav")];
    for registry in fs::read_dir(cargo_home.join("registry/src"))
        .into_iter()
        .flatten()
    {
        flags.push(remap(&registry?.path(), "crates"));
    }
    Ok(flags)
}
