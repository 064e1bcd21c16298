//! Lists, copies and replaces files, with errors that name the path.

use std::fs::{self, File};
use std::io::Write;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Context, Result};

/// Every file under `folder`, relative to it and sorted. Hidden entries are left out, and
/// so are the entries of `folder` itself that `except` names.
pub fn list(folder: &Path, except: &[&str]) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut files = Vec::new();
    for entry in entries {
        let entry = entry?;
        let name = entry.file_name();
        if name.as_encoded_bytes().starts_with(b".") || except.iter().any(|skip| name == *skip) {
            continue;
        }
        let name = PathBuf::from(name);
        if entry.file_type()?.is_dir() {
            files.extend(list(&entry.path(), &[])?.iter().map(|file| name.join(file)));
        } else {
            files.push(name);
        }
    }
    files.sort();
    Ok(files)
}

/// Copies the files that [`list`] gives, and keeps whatever else `to` holds.
pub fn copy_folder(from: &Path, to: &Path, except: &[&str]) -> Result<()> {
    list(from, except)?
        .iter()
        .try_for_each(|file| copy(&from.join(file), &to.join(file)))
}

pub fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    replace(to, &read(from)?)
}

/// A path as zips, links and Godot spell it on every system.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Swaps a new file in. Writing into a library that an editor has loaded would crash it.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let swap = || -> Result<()> {
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        // Opened by hand for the usual permissions: a temporary file would be private.
        let mut file = tempfile::Builder::new().make_in(folder, |new| File::create_new(new))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    swap().with_context(|| {
        let path = path.display();
        format!("cannot write {path}; check its permissions, and close Godot if it holds the file")
    })
}
