//! No file may depend on itself through other files.
//!
//! A file depends on the file that defines each item that it imports or names. Declaring a
//! module, importing one and re-exporting a name are no dependencies, but using that name is.

use std::collections::{BTreeMap, VecDeque};

use super::index::{FileId, Index, Reference, Usage};
use super::resolve::{self, Target};

/// For each file, the files that it depends on, with the references that cause that.
type Graph<'a> = Vec<BTreeMap<FileId, Vec<&'a Reference>>>;

/// How many names a message gives for one dependency.
const NAMES_SHOWN: usize = 4;

/// A shortest circle, then a shortest one that shares no edge with those before, and so on.
pub fn violations(index: &Index) -> Vec<String> {
    let mut graph = dependencies(index);
    let mut found = Vec::new();
    while let Some(circle) = (0..graph.len())
        .filter_map(|file| shortest_circle(&graph, file))
        .min_by_key(Vec::len)
    {
        let first = &index.files[circle[0]].name;
        let mut message = format!("{first}: a circle of {} files", circle.len());
        for (&from, &to) in circle.iter().zip(circle.iter().cycle().skip(1)) {
            let causes = graph[from].remove(&to).unwrap_or_default();
            let (place, names) = (index.place(causes[0]), names(&causes));
            message += &format!("\n    {place} uses {names} from {}", index.files[to].name);
        }
        found.push(message);
    }
    found
}

fn dependencies(index: &Index) -> Graph<'_> {
    let mut graph: Graph = vec![BTreeMap::new(); index.files.len()];
    for reference in &index.references {
        if !matches!(reference.usage, Usage::Import | Usage::Code) {
            continue;
        }
        let from = index.scopes[reference.scope].file;
        for target in resolve::targets(index, reference) {
            let to = index.scopes[target.scope()].file;
            if matches!(target, Target::Item(_)) && to != from {
                graph[from].entry(to).or_default().push(reference);
            }
        }
    }
    graph
}

/// The files of a shortest circle through `start`, beginning with it, by breadth-first search.
fn shortest_circle(graph: &Graph, start: FileId) -> Option<Vec<FileId>> {
    let mut came_from = vec![None; graph.len()];
    let mut queue = VecDeque::from([start]);
    while let Some(file) = queue.pop_front() {
        for &next in graph[file].keys() {
            if next == start {
                let mut circle: Vec<_> =
                    std::iter::successors(Some(file), |&it| came_from[it]).collect();
                circle.reverse();
                return Some(circle);
            }
            if came_from[next].is_none() {
                came_from[next] = Some(file);
                queue.push_back(next);
            }
        }
    }
    None
}

fn names(causes: &[&Reference]) -> String {
    let mut names = Vec::new();
    for path in causes.iter().map(|it| &it.path) {
        // In `module::Type::new`, the item is the type.
        let item = path.iter().find(|it| it.starts_with(char::is_uppercase));
        let name = format!("`{}`", item.unwrap_or(&path[path.len() - 1]));
        if !names.contains(&name) {
            names.push(name);
        }
    }
    if names.len() > NAMES_SHOWN {
        let more = names.split_off(NAMES_SHOWN).len();
        return format!("{} and {more} more", names.join(", "));
    }
    names.join(", ")
}
