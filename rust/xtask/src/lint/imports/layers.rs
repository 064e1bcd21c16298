//! A top-level module may use only those that `lib.rs` declares above it.

use std::collections::BTreeSet;

use super::index::Index;
use super::resolve::{self, Target};

/// One message for each file and each name that it takes from a later module.
pub fn violations(index: &Index) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let mut found = Vec::new();
    for reference in &index.references {
        let scope = &index.scopes[reference.scope];
        let (Some(own), Some(first)) = (scope.layer, reference.path.get(..1)) else {
            continue;
        };
        // A path may also pass through a later module, to something that the module re-exports.
        let passed = (1..reference.path.len())
            .flat_map(|end| {
                resolve::targets_of_path(index, reference.scope, &reference.path[..end])
            })
            .filter(|it| matches!(it, Target::Module(_)));
        let latest = passed
            .chain(resolve::targets(index, reference))
            .filter_map(|target| index.scopes[target.scope()].layer)
            .max();
        // An imported item is reported at its import, and not again at each use.
        let is_imported_item = resolve::targets_of_path(index, reference.scope, first)
            .iter()
            .all(|it| matches!(it, Target::Item(_)));
        if let Some(used) = latest.filter(|&used| used > own && !is_imported_item)
            && seen.insert((scope.file, &reference.path))
        {
            found.push(format!(
                "{}: `{}` uses `{}`, but lib.rs declares `{}` below it",
                index.place(reference),
                index.layers[own],
                reference.path.join("::"),
                index.layers[used],
            ));
        }
    }
    found
}
