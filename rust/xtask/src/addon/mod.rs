//! Builds the extension and puts the addon into a Godot project.

mod double;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::platform::Platform;
use crate::{files, process, workspace};

/// Where the addon lies, in the repository and in any project.
pub const FOLDER: &str = "addons/voxnav";
pub const MANIFEST: &str = "voxnav.gdextension";
/// The function by which Godot starts the library.
pub const ENTRY_SYMBOL: &str = "gdext_rust_init";
/// Cargo's arguments to build the library, and to tell [`built_by`] where it is.
pub const BUILD_ARGUMENTS: [&str; 2] = [
    "--package=voxnav-godot",
    "--message-format=json-render-diagnostics",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Dev,
    Release,
}

/// Builds the extension and installs the addon in `project`.
pub fn install(project: &Path, profile: Profile) -> Result<()> {
    ensure_project(project)?;
    place(&build(profile)?, &Platform::host()?.library_path(), project)
}

/// The same, optimised, for the double-precision Godot that `$GODOT` names.
pub fn install_double(project: &Path) -> Result<()> {
    ensure_project(project)?;
    place(
        &double::build()?,
        &double::library_path(Platform::host()?),
        project,
    )
}

fn ensure_project(project: &Path) -> Result<()> {
    ensure!(
        project.join("project.godot").is_file(),
        "{} has no project.godot; name the top folder of a Godot project",
        project.display()
    );
    Ok(())
}

/// Builds the library for this system, and returns its path.
pub fn build(profile: Profile) -> Result<PathBuf> {
    let mut cargo = workspace::cargo("build");
    cargo.args(BUILD_ARGUMENTS);
    if profile == Profile::Release {
        cargo.arg("--release");
    }
    built_by(&mut cargo, Platform::host()?).context("cannot build the extension")
}

/// Runs a build, and returns the path of the library, wherever Cargo is set up to put it.
pub fn built_by(cargo: &mut Command, platform: Platform) -> Result<PathBuf> {
    process::output(cargo)?
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|message| message["target"]["name"] == "voxnav")
        .filter_map(|message| message["filenames"].as_array().cloned())
        .flatten()
        .filter_map(|file| file.as_str().map(PathBuf::from))
        .find(|file| file.extension() == Some(platform.library_extension().as_ref()))
        .context("Cargo built no library for this system; unset any cross-compilation target")
}

/// The manifest for all platforms, under a comment that tells users which version they have.
pub fn manifest() -> Result<String> {
    let text = files::read_text(&workspace::root().join(FOLDER).join(MANIFEST))?;
    Ok(format!("; VoxNav {}\n\n{text}", env!("CARGO_PKG_VERSION")))
}

/// `path` is the library's place in the addon.
fn place(library: &Path, path: &str, project: &Path) -> Result<()> {
    let (source, addon) = (workspace::root().join(FOLDER), project.join(FOLDER));
    // The library goes first, so that an open editor never finds a manifest without it.
    files::copy(library, &addon.join(path))?;
    files::copy_folder(&source, &addon, &["bin", MANIFEST])?;
    let manifest = double::name_libraries(&manifest()?, &addon);
    files::replace(&addon.join(MANIFEST), manifest.as_bytes())?;
    register(project)
}

/// Lists the extension as the editor would. A project then runs with no import, and its
/// first headless import doesn't crash (godotengine/godot#111048).
pub fn register(project: &Path) -> Result<()> {
    let path = project.join(".godot/extension_list.cfg");
    let listed = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        other => other.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let manifest = format!("res://{FOLDER}/{MANIFEST}");
    let mut lines: Vec<&str> = listed.lines().collect();
    if lines.contains(&manifest.as_str()) {
        return Ok(());
    }
    lines.push(&manifest);
    files::replace(&path, (lines.join("\n") + "\n").as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn library_path() -> String {
        Platform::host().unwrap().library_path()
    }

    fn place_library(project: &Path, content: &str) {
        let library = project.join("built");
        fs::write(&library, content).unwrap();
        place(&library, &library_path(), project).unwrap();
    }

    #[test]
    fn a_folder_that_is_no_project_is_refused_and_left_empty() {
        let folder = tempfile::tempdir().unwrap();
        let error = install(folder.path(), Profile::Release).unwrap_err();
        assert!(error.to_string().contains("no project.godot"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[test]
    fn the_library_lands_where_the_manifest_looks() {
        let project = tempfile::tempdir().unwrap();
        place_library(project.path(), "new");
        let addon = project.path().join(FOLDER);
        let manifest = fs::read_to_string(addon.join("voxnav.gdextension")).unwrap();
        assert!(manifest.contains(&format!("\"{}\"", library_path())));
        assert_eq!(fs::read(addon.join(library_path())).unwrap(), b"new");
    }

    #[test]
    fn a_double_precision_library_stays_named_beside_the_others() {
        let project = tempfile::tempdir().unwrap();
        let path = double::library_path(Platform::WINDOWS_X86_64);
        files::replace(&project.path().join(FOLDER).join(path), b"double").unwrap();
        place_library(project.path(), "single");
        let manifest = fs::read_to_string(project.path().join(FOLDER).join(MANIFEST)).unwrap();
        let doubles: Vec<&str> = manifest
            .lines()
            .filter(|it| it.contains("double"))
            .collect();
        let line = "windows.x86_64.double = \"bin/voxnav.windows.x86_64.double.dll\"";
        assert_eq!(doubles, [line]);
        assert_eq!(manifest.matches(".single = ").count(), Platform::ALL.len());
    }

    #[test]
    fn other_files_and_extensions_are_kept() {
        let project = tempfile::tempdir().unwrap();
        let notes = project.path().join(FOLDER).join("notes.txt");
        let list = project.path().join(".godot/extension_list.cfg");
        files::replace(&notes, b"mine").unwrap();
        files::replace(&list, b"res://other.gdextension").unwrap();
        place_library(project.path(), "old");
        place_library(project.path(), "new");
        assert_eq!(fs::read(notes).unwrap(), b"mine");
        let expected = "res://other.gdextension\nres://addons/voxnav/voxnav.gdextension\n";
        assert_eq!(fs::read_to_string(list).unwrap(), expected);
    }

    #[cfg(unix)]
    #[test]
    fn a_program_that_has_the_old_library_open_keeps_it() {
        let project = tempfile::tempdir().unwrap();
        place_library(project.path(), "old");
        let open = fs::File::open(project.path().join(FOLDER).join(library_path())).unwrap();
        place_library(project.path(), "new");
        assert_eq!(std::io::read_to_string(open).unwrap(), "old");
    }

    #[test]
    fn the_addon_carries_the_projects_licence() {
        let read = |folder: &str| fs::read(workspace::root().join(folder).join("LICENSE")).unwrap();
        assert_eq!(read(FOLDER), read("."));
    }
}
