//! Gets a Rust with the standard library for other platforms.
//!
//! Rustup adds it to the user's own Rust. Where there is no rustup, or it can download nothing,
//! conda-forge's Rust compiles the standard library from source.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::platform::Platform;
use crate::{cache, process, workspace};

const CONDA_VERSION: &str = "1.94.0";

pub enum Rust {
    Users,
    /// In this folder.
    Conda(PathBuf),
}

impl Rust {
    pub fn for_platforms(platforms: &[Platform]) -> Result<Self> {
        match add_targets(platforms) {
            Ok(()) => Ok(Self::Users),
            Err(error) => {
                eprintln!("Using conda-forge's Rust, because {error:#}");
                let remedy = || format!("{error}. Or put micromamba on the PATH");
                install_from_conda().with_context(remedy).map(Self::Conda)
            }
        }
    }

    pub fn cargo(&self) -> PathBuf {
        match self {
            Self::Users => workspace::cargo_program().into(),
            Self::Conda(home) => home.join("bin/cargo"),
        }
    }

    /// Makes Cargo, or a program that starts it, use this Rust.
    pub fn configure(&self, command: &mut Command) {
        if let Self::Conda(home) = self {
            command
                .env("CARGO", self.cargo())
                .env("RUSTC", home.join("bin/rustc"))
                .env("RUSTC_BOOTSTRAP", "1")
                .env("CARGO_UNSTABLE_BUILD_STD", "std,panic_unwind");
        }
    }
}

/// Makes sure that the user's own Rust can compile for `platforms`.
pub fn add_targets(platforms: &[Platform]) -> Result<()> {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let sysroot = process::output(Command::new(rustc).arg("--print=sysroot"))?;
    let targets = Path::new(sysroot.trim()).join("lib/rustlib");
    let missing = || -> Vec<String> {
        let wanted = platforms.iter().map(|platform| platform.target());
        wanted
            .filter(|target| !targets.join(target).join("lib").is_dir())
            .collect()
    };
    let before = missing();
    if before.is_empty() {
        return Ok(());
    }
    // Its status says less than the folder does: it may manage another Rust than the one in use.
    let _ = process::run(Command::new("rustup").args(["target", "add"]).args(before));
    let still = missing().join(" ");
    ensure!(
        still.is_empty(),
        "Rust lacks a standard library, which `rustup target add {still}` gets"
    );
    Ok(())
}

fn install_from_conda() -> Result<PathBuf> {
    let folder = cache::root()?.join(format!("rust-{CONDA_VERSION}"));
    // A conda environment may name its own folder, but Rust's programs find their files by relative
    // paths, so this one can be moved.
    cache::fill_once(&folder, |staging| {
        process::run(
            Command::new("micromamba")
                .args(["create", "--quiet", "--yes", "--channel", "conda-forge"])
                .arg("--prefix")
                .arg(staging.join("env"))
                .args(["rust", "rust-src"].map(|name| format!("{name}={CONDA_VERSION}"))),
        )
    })?;
    Ok(folder.join("env"))
}
