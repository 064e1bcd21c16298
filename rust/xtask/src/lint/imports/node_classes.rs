//! The module `server` may not name a class of the module `nodes`, except in a comment.
//!
//! The layers already forbid importing one. This rule also covers strings, such as messages.

use anyhow::{Result, anyhow, ensure};

use super::index::{Index, SourceFile};
use super::tokens;

pub fn violations(index: &Index) -> Result<Vec<String>> {
    let server = files_of(index, "server");
    let classes: Vec<&String> = (files_of(index, "nodes").into_iter())
        .flat_map(|file| &file.classes)
        .collect();
    // Otherwise, renaming `nodes` would turn this rule off unnoticed.
    ensure!(
        server.is_empty() || !classes.is_empty(),
        "there is a module `server`, but no GodotClass in a module `nodes`; update {}",
        file!()
    );
    let mut found = Vec::new();
    for file in server {
        let stream =
            (file.text.parse()).map_err(|it| anyhow!("cannot parse {}: {it}", file.name))?;
        for (word, line) in tokens::words(stream) {
            let singular = word.strip_suffix('s').unwrap_or(&word);
            if let Some(class) = classes.iter().find(|it| **it == &word || **it == singular) {
                found.push(format!(
                    "{}:{line}: `server` names the node class {class}; let the node pass in what is needed",
                    file.name
                ));
            }
        }
    }
    found.dedup();
    Ok(found)
}

fn files_of<'a>(index: &'a Index, module: &str) -> Vec<&'a SourceFile> {
    let is_inside = |file: &&SourceFile| file.layer.is_some_and(|it| index.layers[it] == module);
    index.files.iter().filter(is_inside).collect()
}
