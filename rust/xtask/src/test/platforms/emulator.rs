//! Runs another platform's programs on x86-64 Linux: under Wine, or under QEMU.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::addon::ENTRY_SYMBOL;
use crate::cross::Toolchain;
use crate::platform::{Os, Platform};
use crate::{cache, files, process};

/// Where Debian and Ubuntu put the C library for arm64. QEMU's own variable overrides it.
const ARM64_ROOT: (&str, &str) = ("QEMU_LD_PREFIX", "/usr/aarch64-linux-gnu");

#[derive(Clone, Copy)]
pub enum Emulator {
    Wine,
    Qemu,
}

impl Emulator {
    pub const ALL: [Self; 2] = [Self::Wine, Self::Qemu];

    pub fn platform(self) -> Platform {
        match self {
            Self::Wine => Platform::WINDOWS_X86_64,
            Self::Qemu => Platform::LINUX_ARM64,
        }
    }

    fn program(self) -> &'static str {
        match self {
            Self::Wine => "wine",
            Self::Qemu => "qemu-aarch64",
        }
    }

    pub fn ensure_installed(self) -> Result<()> {
        let starts = Command::new(self.program()).arg("--version").output();
        let (is_whole, name, packages) = match self {
            Self::Wine => (true, "Wine", "wine wine64"),
            Self::Qemu => (
                arm64_root().join("lib").is_dir(),
                "QEMU or the C library for arm64",
                "qemu-user libc6-arm64-cross",
            ),
        };
        ensure!(
            starts.is_ok() && is_whole,
            "{name} is missing; `sudo apt install {packages}` gets it"
        );
        Ok(())
    }

    /// Runs `executable`.
    pub fn command(self, toolchain: &Toolchain, executable: &Path) -> Result<Command> {
        let mut command = Command::new(self.program());
        command.arg(executable).envs(self.variables(toolchain)?);
        Ok(command)
    }

    /// A `cargo test` that runs its tests here.
    pub fn cargo_test(self, toolchain: &Toolchain) -> Result<Command> {
        let target = self.platform().target().to_uppercase().replace('-', "_");
        let mut cargo = toolchain.cargo("test", self.platform())?;
        cargo
            .env(format!("CARGO_TARGET_{target}_RUNNER"), self.program())
            .envs(self.variables(toolchain)?);
        Ok(cargo)
    }

    /// Has the system's loader resolve the library's imports and run its initialisers.
    pub fn load(self, toolchain: &Toolchain, library: &Path) -> Result<()> {
        let (scratch, platform) = (tempfile::tempdir()?, self.platform());
        let loader = scratch.path().join("load.exe");
        let mut cc = compiler(toolchain, platform, include_str!("load.c"), &loader)?;
        if platform.os == Os::Linux {
            cc.arg("-ldl");
        }
        process::run(&mut cc)?;
        let mut load = self.command(toolchain, &loader)?;
        process::run(load.arg(library).arg(ENTRY_SYMBOL))
    }

    fn variables(self, toolchain: &Toolchain) -> Result<Vec<(&'static str, OsString)>> {
        Ok(match self {
            Self::Qemu => vec![(ARM64_ROOT.0, arm64_root().into())],
            Self::Wine => vec![
                ("WINEPREFIX", cache::root()?.join("wine").into()),
                // This is searched last, so a Wine that has the DLL uses its own.
                ("WINEPATH", missing_dlls(toolchain)?.into()),
                ("WINEDEBUG", "-all".into()),
                // Wine would offer to download .NET and a browser, and add to the user's menus.
                (
                    "WINEDLLOVERRIDES",
                    "mscoree,mshtml,winemenubuilder.exe=".into(),
                ),
            ],
        })
    }
}

fn arm64_root() -> PathBuf {
    env::var_os(ARM64_ROOT.0).map_or_else(|| ARM64_ROOT.1.into(), PathBuf::from)
}

/// A folder with the DLLs of Windows 10 that an old Wine lacks.
pub fn missing_dlls(toolchain: &Toolchain) -> Result<PathBuf> {
    let folder = cache::root()?.join("wine-dlls");
    cache::fill_once(&folder, |staging| {
        let (source, dll) = (
            include_str!("bcryptprimitives.c"),
            staging.join("bcryptprimitives.dll"),
        );
        let mut cc = compiler(toolchain, Platform::WINDOWS_X86_64, source, &dll)?;
        process::run(cc.args(["-shared", "-ladvapi32"]))
    })?;
    Ok(folder)
}

/// Writes `source` beside `output`, and returns the command that compiles it.
fn compiler(
    toolchain: &Toolchain,
    platform: Platform,
    source: &str,
    output: &Path,
) -> Result<Command> {
    let file = output.with_extension("c");
    files::replace(&file, source.as_bytes())?;
    let mut cc = toolchain.cc(platform);
    cc.arg(file).arg("-o").arg(output);
    Ok(cc)
}
