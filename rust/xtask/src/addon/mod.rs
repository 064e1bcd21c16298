//! Builds the extension and puts the addon into a Godot project.

use std::env::consts::{ARCH, DLL_EXTENSION, DLL_PREFIX, OS};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{files, process, workspace};

/// Where the addon lies, in the repository and in any project.
pub const FOLDER: &str = "addons/voxnav";
const MANIFEST: &str = "res://addons/voxnav/voxnav.gdextension";

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Dev,
    Release,
}

/// Builds the extension and installs the addon in `project`.
pub fn install(project: &Path, profile: Profile) -> Result<()> {
    ensure!(
        project.join("project.godot").is_file(),
        "{} has no project.godot; name the top folder of a Godot project",
        project.display()
    );
    place(&build(profile)?, project)
}

/// Returns the path of the built library, wherever Cargo is set up to put it.
pub fn build(profile: Profile) -> Result<PathBuf> {
    let mut cargo = workspace::cargo("build");
    cargo.args(["--package", "voxnav-godot"]);
    cargo.arg("--message-format=json-render-diagnostics");
    if profile == Profile::Release {
        cargo.arg("--release");
    }
    process::output(&mut cargo)
        .context("cannot build the extension")?
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|message| message["target"]["name"] == "voxnav")
        .filter_map(|message| message["filenames"].as_array().cloned())
        .flatten()
        .filter_map(|file| file.as_str().map(PathBuf::from))
        .find(|file| file.extension().is_some_and(|end| end == DLL_EXTENSION))
        .context("Cargo built no library for this system; unset any cross-compilation target")
}

fn place(library: &Path, project: &Path) -> Result<()> {
    let addon = project.join(FOLDER);
    // The library goes first, so that an open editor never finds a manifest without it.
    files::copy(library, &addon.join(library_path()))?;
    files::copy_folder(&workspace::root().join(FOLDER), &addon, &["bin"])?;
    register(project)
}

/// Where the manifest looks for this system's library.
pub fn library_path() -> String {
    let arch = architecture();
    format!("bin/{DLL_PREFIX}voxnav.{OS}.{arch}.{DLL_EXTENSION}")
}

/// Godot's name for this system's processor.
pub fn architecture() -> &'static str {
    if ARCH == "aarch64" { "arm64" } else { ARCH }
}

/// Lists the extension as the editor would. A project then runs with no import, and its
/// first headless import doesn't crash (godotengine/godot#111048).
fn register(project: &Path) -> Result<()> {
    let path = project.join(".godot/extension_list.cfg");
    let listed = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        other => other.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let mut lines: Vec<&str> = listed.lines().collect();
    if lines.contains(&MANIFEST) {
        return Ok(());
    }
    lines.push(MANIFEST);
    files::replace(&path, (lines.join("\n") + "\n").as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place_library(project: &Path, content: &str) {
        let library = project.join("built");
        fs::write(&library, content).unwrap();
        place(&library, project).unwrap();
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
    fn other_files_and_extensions_are_kept() {
        let project = tempfile::tempdir().unwrap();
        let notes = project.path().join(FOLDER).join("notes.txt");
        let list = project.path().join(".godot/extension_list.cfg");
        files::replace(&notes, b"mine").unwrap();
        files::replace(&list, b"res://other.gdextension").unwrap();
        place_library(project.path(), "old");
        place_library(project.path(), "new");
        assert_eq!(fs::read(notes).unwrap(), b"mine");
        let expected = format!("res://other.gdextension\n{MANIFEST}\n");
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
