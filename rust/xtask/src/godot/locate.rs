//! Chooses the Godot to use.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

pub fn find() -> Result<PathBuf> {
    let named = env::var_os("GODOT").context("set $GODOT to a Godot 4.4 or newer")?;
    Ok(named.into())
}
