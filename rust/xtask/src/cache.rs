//! The user's cache folder, in which an installation is either whole or absent.

use std::env;
use std::env::consts::OS;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};

pub fn root() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let usual = || match OS {
        "windows" => variable("LOCALAPPDATA").map(PathBuf::from),
        "macos" => env::home_dir().map(|home| home.join("Library/Caches")),
        _ => env::home_dir().map(|home| home.join(".cache")),
    };
    let base = variable("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(usual)
        .context("there is no home folder; set $XDG_CACHE_HOME to a folder for downloads")?;
    Ok(path::absolute(base.join("voxnav"))?)
}

/// Makes `home`, unless it exists. `fill` works in a staging folder that takes the final
/// name only on success, so an interrupted run leaves nothing that looks usable.
pub fn fill_once(home: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    if home.is_dir() {
        return Ok(());
    }
    let _lock = lock(home).with_context(|| {
        let home = home.display();
        format!("cannot create {home}; set $XDG_CACHE_HOME to a folder that you can write to")
    })?;
    // Another run may have done the work while this one waited.
    if home.is_dir() {
        return Ok(());
    }
    eprintln!("Installing, once, into {}", home.display());
    let staging = home.with_added_extension("partial");
    if staging.exists() {
        fs::remove_dir_all(&staging)?;
    }
    fs::create_dir(&staging)?;
    if let Err(error) = fill(&staging) {
        // The next run clears whatever this leaves.
        let _ = fs::remove_dir_all(&staging);
        return Err(error);
    }
    Ok(fs::rename(&staging, home)?)
}

fn lock(home: &Path) -> Result<File> {
    fs::create_dir_all(home.parent().context("it has no parent folder")?)?;
    let file = File::create(home.with_added_extension("lock"))?;
    file.lock()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    #[test]
    fn only_a_finished_installation_is_kept_and_it_is_made_once() {
        let cache = tempfile::tempdir().unwrap();
        let home = cache.path().join("voxnav/godot-4.6");
        assert!(fill_once(&home, |_| bail!("no network")).is_err());
        assert!(!home.exists());

        let interrupted = cache.path().join("voxnav/godot-4.6.partial");
        fs::create_dir(&interrupted).unwrap();
        fs::write(interrupted.join("half"), "").unwrap();
        fill_once(&home, |staging| Ok(fs::write(staging.join("whole"), "")?)).unwrap();
        assert!(home.join("whole").exists() && !home.join("half").exists());

        fill_once(&home, |_| bail!("installed twice")).unwrap();
    }
}
