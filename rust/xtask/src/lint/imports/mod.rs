//! Checks what the files of the core and of the Godot crate may use: layers, no circles, no glob
//! imports, and no node class in the server. Code under `#[cfg(test)]` may import anything.

mod circles;
mod index;
mod layers;
mod node_classes;
mod parse;
mod resolve;
#[cfg(test)]
mod tests;
mod tokens;

use std::path::Path;

use anyhow::{Result, ensure};

use self::index::{Index, Usage};
use crate::workspace;

const FOLDERS: [&str; 2] = ["rust/voxnav-core/src", "rust/voxnav-godot/src"];

pub fn check() -> Result<()> {
    let mut count = 0;
    for folder in FOLDERS {
        for violation in violations(&workspace::root().join(folder))? {
            eprintln!("{folder}/{violation}");
            count += 1;
        }
    }
    ensure!(count == 0, "violations of the import rules: {count}");
    Ok(())
}

/// One message for each violation in the crate whose `lib.rs` is in `folder`. Each begins with a
/// file, relative to that folder.
pub fn violations(folder: &Path) -> Result<Vec<String>> {
    let index = parse::read_crate(folder)?;
    let mut found = globs(&index);
    found.extend(layers::violations(&index));
    found.extend(circles::violations(&index));
    found.extend(node_classes::violations(&index)?);
    Ok(found)
}

/// A glob would hide from the other rules which names a file uses.
fn globs(index: &Index) -> Vec<String> {
    index
        .references
        .iter()
        .filter(|it| it.usage == Usage::Glob && !resolve::targets(index, it).is_empty())
        .map(|it| {
            let (place, path) = (index.place(it), it.path.join("::"));
            format!("{place}: `{path}::*` is a glob import from this crate; name the items")
        })
        .collect()
}
