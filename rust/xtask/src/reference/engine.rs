//! The names that Godot itself has, from its `--dump-extension-api`.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

#[derive(Default)]
pub struct Engine {
    /// Of its classes, members, functions and constants.
    names: HashSet<String>,
    /// Each class's base and own members.
    classes: HashMap<String, (String, HashSet<String>)>,
}

impl Engine {
    pub fn from_dump(dump: &Value) -> Self {
        let classes = dump["classes"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|class| {
                let field = |key: &str| class[key].as_str().unwrap_or_default().to_owned();
                (field("name"), (field("inherits"), names_in(class)))
            });
        Self {
            names: names_in(dump),
            classes: classes.collect(),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// Whether `class` has or inherits `member`.
    pub fn class_has(&self, class: &str, member: &str) -> bool {
        self.classes
            .get(class)
            .is_some_and(|(base, own)| own.contains(member) || self.class_has(base, member))
    }
}

fn names_in(value: &Value) -> HashSet<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(names_in).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| *key != "arguments")
            .flat_map(|(_, field)| names_in(field))
            .chain(value["name"].as_str().map(str::to_owned))
            .collect(),
        _ => HashSet::new(),
    }
}
