//! Builds the extension for a Godot that was compiled with `precision=double`.
//!
//! No zip has such a library: the binding must be generated from the API of the user's own Godot.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{BUILD_ARGUMENTS, built_by};
use crate::godot::{self, Godot, Setup};
use crate::platform::Platform;
use crate::{files, process, workspace};

const REMEDY: &str = "set $GODOT to an editor that was built with `precision=double`";

/// Builds the optimised library for `$GODOT`, and returns its path.
pub fn build() -> Result<PathBuf> {
    ensure!(
        env::var_os("GODOT").is_some_and(|name| !name.is_empty()),
        REMEDY
    );
    let api = dump_api(&Godot::find()?).context("cannot read the API of $GODOT")?;
    ensure!(
        serde_json::from_slice::<Value>(&api)?["header"]["precision"] == "double",
        "$GODOT uses single precision; leave out --double, or {REMEDY}"
    );
    // The binding is generated again when this file's name changes, and not when its text does.
    let hash = Sha256::digest(&api);
    let name: String = hash[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    let file = workspace::root().join(format!("target/godot-api/{name}.json"));
    files::replace(&file, &api)?;

    let mut cargo = workspace::cargo("build");
    cargo
        .args(BUILD_ARGUMENTS)
        .args([
            "--release",
            "--no-default-features",
            "--features=double-precision",
        ])
        .env("GDRUST_GODOT_API_JSON", file);
    built_by(&mut cargo, Platform::host()?).context("cannot build the extension")
}

fn dump_api(godot: &Godot) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir()?;
    let project = scratch.path();
    files::replace(&project.join("project.godot"), b"config_version=5\n")?;
    let mut dump = godot.headless(project, Setup::default());
    godot::keep_settings_in(project, dump.arg("--dump-extension-api"));
    process::output(&mut dump)?;
    files::read(&project.join("extension_api.json"))
}

/// The library's place in the addon, beside the one for single precision.
pub fn library_path(platform: Platform) -> String {
    let single = PathBuf::from(platform.library_path());
    let extension = format!("double.{}", platform.library_extension());
    files::with_slashes(&single.with_extension(extension))
}

/// `manifest`, with a line for each double-precision library that lies in the folder `addon`.
pub fn name_libraries(manifest: &str, addon: &Path) -> String {
    const SECTION: &str = "[libraries]\n\n";
    let lines: String = Platform::ALL
        .into_iter()
        .map(|platform| (platform, library_path(platform)))
        .filter(|(_, path)| addon.join(path).is_file())
        .map(|(platform, path)| format!("{platform}.double = \"{path}\"\n"))
        .collect();
    manifest.replacen(SECTION, &format!("{SECTION}{lines}"), 1)
}
