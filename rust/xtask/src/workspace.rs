//! Where the repository is, and how to run Cargo on it.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

/// Cargo's arguments for the core with none of its features. With `--workspace`, the crates that
/// depend on the core would turn them on again.
pub const CORE_WITHOUT_THREADS: [&str; 2] = ["--package=voxnav-core", "--no-default-features"];

/// The repository's top folder.
pub fn root() -> PathBuf {
    // Cargo's word at run time stays right when the repository moves with its build folder.
    let mut folder = env::var_os("CARGO_MANIFEST_DIR")
        .map_or_else(|| PathBuf::from(env!("CARGO_MANIFEST_DIR")), PathBuf::from);
    folder.pop();
    folder.pop();
    folder
}

/// The Cargo that started this program.
pub fn cargo_program() -> OsString {
    env::var_os("CARGO").unwrap_or_else(|| "cargo".into())
}

/// A Cargo command on this workspace. It keeps the caller's working directory, so that
/// relative paths in arguments and in `CARGO_TARGET_DIR` mean what the caller meant.
pub fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(cargo_program());
    command
        .arg(subcommand)
        .arg("--manifest-path")
        .arg(root().join("Cargo.toml"));
    command
}
