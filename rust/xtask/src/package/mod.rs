//! `cargo xtask package`: writes the zip that users unpack into a project.

pub mod notices;

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::addon::{self, Profile};
use crate::{files, workspace};

/// Built libraries, by their place in the addon.
pub type Libraries = BTreeMap<String, PathBuf>;

pub fn run(folder: Option<&Path>) -> Result<()> {
    let libraries = match folder {
        Some(folder) => libraries_in(folder)?,
        None => build(Profile::Release)?,
    };
    let name = concat!("target/dist/voxnav-", env!("CARGO_PKG_VERSION"), ".zip");
    let path = workspace::root().join(name);
    files::replace(&path, &archive(&libraries)?)?;
    println!("Wrote {}, with:", path.display());
    for place in libraries.keys() {
        println!("  {place}");
    }
    Ok(())
}

/// Builds this system's library.
pub fn build(profile: Profile) -> Result<Libraries> {
    Ok([(addon::library_path(), addon::build(profile)?)].into())
}

/// Takes every file in `folder`. A misnamed one is refused, or its system would silently be missing.
fn libraries_in(folder: &Path) -> Result<Libraries> {
    let manifest = workspace::root()
        .join(addon::FOLDER)
        .join("voxnav.gdextension");
    let manifest = files::read_text(&manifest)?;
    let names: Vec<&str> = manifest
        .split('"')
        .filter_map(|text| text.strip_prefix("bin/"))
        .collect();
    let remedy = format!(
        "give a folder with only some of these: {}",
        names.join(", ")
    );
    let mut libraries = Libraries::new();
    for file in files::list(folder, &[])? {
        let (name, path) = (file.to_string_lossy(), folder.join(&file));
        let shown = path.display();
        ensure!(
            names.contains(&&*name),
            "voxnav.gdextension doesn't name {shown}; {remedy}"
        );
        let size = path
            .metadata()
            .with_context(|| format!("cannot read {shown}"))?
            .len();
        ensure!(size > 0, "{shown} is empty; build it again");
        libraries.insert(format!("bin/{name}"), path);
    }
    ensure!(
        !libraries.is_empty(),
        "{} holds no library; {remedy}",
        folder.display()
    );
    Ok(libraries)
}

/// The zip's bytes. It has no dates, so the same files give the same bytes.
pub fn archive(libraries: &Libraries) -> Result<Vec<u8>> {
    let source = workspace::root().join(addon::FOLDER);
    let mut entries = libraries.clone();
    for file in files::list(&source, &["bin"])? {
        entries.insert(file.to_string_lossy().replace('\\', "/"), source.join(file));
    }
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |place: &str, bytes: &[u8]| -> Result<()> {
        let mode = if libraries.contains_key(place) {
            0o755
        } else {
            0o644
        };
        let options = SimpleFileOptions::default().unix_permissions(mode);
        zip.start_file(format!("{}/{place}", addon::FOLDER), options)?;
        Ok(zip.write_all(bytes)?)
    };
    for (place, path) in &entries {
        add(
            place,
            &fs::read(path).with_context(|| format!("cannot read {}", path.display()))?,
        )?;
    }
    add(notices::FILE, notices::text()?.as_bytes())?;
    Ok(zip.finish()?.into_inner())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn libraries(files: &[(&str, &str)]) -> Result<Vec<String>, String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            fs::write(folder.path().join(name), content).unwrap();
        }
        let found = libraries_in(folder.path()).map_err(|error| error.to_string())?;
        Ok(found.into_keys().collect())
    }

    #[test]
    fn libraries_of_any_system_go_where_the_manifest_looks() {
        let found = libraries(&[
            ("voxnav.windows.x86_64.dll", "a"),
            ("libvoxnav.macos.arm64.dylib", "b"),
        ]);
        assert_eq!(
            found.unwrap(),
            [
                "bin/libvoxnav.macos.arm64.dylib",
                "bin/voxnav.windows.x86_64.dll"
            ]
        );
    }

    #[test]
    fn a_missing_misnamed_or_empty_library_is_refused() {
        let refusal = |files| libraries(files).unwrap_err();
        assert!(refusal(&[]).contains("holds no library"));
        assert!(refusal(&[("libvoxnav.so", "a")]).contains("libvoxnav.linux.x86_64.so"));
        assert!(refusal(&[("voxnav.windows.x86_64.dll", "")]).contains("is empty"));
    }

    #[test]
    fn the_workflow_builds_every_library_that_the_manifest_names() {
        let read = |path| files::read_text(&workspace::root().join(path)).unwrap();
        let workflow = read(".github/workflows/build.yml");
        let manifest = read("addons/voxnav/voxnav.gdextension");
        for name in manifest
            .split('"')
            .filter_map(|text| text.strip_prefix("bin/"))
        {
            assert!(workflow.contains(&format!("name: {name}\n")), "{name}");
        }
    }
}
