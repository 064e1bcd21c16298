//! `cargo xtask reference`: writes `docs/reference` from what the editor's help shows.

mod api;
mod bbcode;
mod engine;
mod language_server;
pub mod manual;
mod pages;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
pub use api::Api;

use crate::godot::Godot;
use crate::{files, workspace};

fn folder() -> PathBuf {
    workspace::root().join("docs/reference")
}

pub fn run() -> Result<()> {
    let api = Api::read(&Godot::find()?)?;
    let pages = pages::render(&api.classes);
    for (name, text) in &pages {
        files::replace(&folder().join(name), text.as_bytes())?;
    }
    for file in files::list(&folder(), &[])? {
        if !pages.contains_key(&file) {
            fs::remove_file(folder().join(&file))
                .with_context(|| format!("cannot delete {}", file.display()))?;
        }
    }
    println!("Wrote {} pages to {}.", pages.len(), folder().display());
    for problem in api.without_help() {
        eprintln!("warning: {problem}");
    }
    Ok(())
}

/// A line for each page that [`run`] would add, change or delete.
pub fn stale_pages(api: &Api) -> Result<Vec<String>> {
    let pages = pages::render(&api.classes);
    let mut names = files::list(&folder(), &[])?;
    names.extend(pages.keys().cloned());
    names.sort();
    names.dedup();
    names.retain(|name| fs::read_to_string(folder().join(name)).ok().as_ref() != pages.get(name));
    let problem = |name: &PathBuf| {
        format!(
            "{} is out of date; run `cargo xtask reference`",
            name.display()
        )
    };
    Ok(names.iter().map(problem).collect())
}
