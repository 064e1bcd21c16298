//! Chooses the Godot to use: `$GODOT`, else one on the `PATH`, else one of our own.

use std::env::consts::EXE_SUFFIX;
use std::env::{self};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::release::Release;
use super::{debian, version};
use crate::cache;

pub fn find() -> Result<PathBuf> {
    if let Some(named) = env::var_os("GODOT").filter(|name| !name.is_empty()) {
        let named = PathBuf::from(named);
        if let Err(why) = version::check(&named) {
            let named = named.display();
            bail!("$GODOT is {named}: {why:#}. Point it at Godot's executable, or unset it.");
        }
        return Ok(named);
    }
    match on_path() {
        Some(found) => Ok(found),
        None => cached().context("cannot install Godot; get 4.4 or newer, and set $GODOT to it"),
    }
}

fn on_path() -> Option<PathBuf> {
    let names = ["godot", "godot4"].map(|name| format!("{name}{EXE_SUFFIX}"));
    env::split_paths(&env::var_os("PATH")?)
        .flat_map(|folder| names.clone().map(|name| folder.join(name)))
        .filter(|candidate| candidate.is_file())
        .find(|candidate| {
            version::check(candidate)
                .inspect_err(|why| eprintln!("Passing over {}: {why:#}.", candidate.display()))
                .is_ok()
        })
}

fn cached() -> Result<PathBuf> {
    let (home, editor) = if debian::is_host() {
        let home = cache::root()?.join("godot-debian");
        cache::fill_once(&home, |staging| debian::unpack(staging, &home))?;
        (home, debian::EDITOR.to_owned())
    } else {
        let release = Release::for_host()?;
        let home = cache::root()?.join(release.name());
        cache::fill_once(&home, |staging| release.unpack(staging))?;
        (home, release.editor)
    };
    let editor = home.join(editor);
    version::check(&editor).with_context(|| {
        let home = home.display();
        format!("the copy in {home} doesn't run; delete that folder to install it afresh")
    })?;
    eprintln!("Using Godot at {}", editor.display());
    Ok(editor)
}
