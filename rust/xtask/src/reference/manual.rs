//! Finds the names in the manual that nothing in VoxNav or Godot answers to.
//!
//! It reads each span of code that is one name or call, and every `owner.member` whose owner is
//! one of our classes or is named as the manual names their objects.

use anyhow::Result;

use super::api::{Api, Class};
use crate::{files, workspace};

/// The names on these pages are of files, modules and bytes. Only those with an owner are checked.
const NOT_ABOUT_THE_API: [&str; 2] = ["docs/contributing.md", "docs/map-format.md"];

/// Words that the manual sets as code, and that are no members.
const OTHER_WORDS: &[&str] = &[
    "INF",
    "LICENSE",
    "NAN",
    "agents",
    "await",
    "demo",
    "false",
    "godot",
    "highest",
    "lowest",
    "null",
    "pathfinding",
    "test",
    "true",
];

const OBJECTS: [(&str, &[&str]); 7] = [
    ("mapper", &["NavigationMapper3D", "NavHeightMapper3D"]),
    ("data", &["NavigationMapData"]),
    ("navigator", &["Navigator3D"]),
    ("follower", &["NavFollower3D"]),
    ("solver", &["NavPathSolver"]),
    ("settings", &["NavPathSettings"]),
    ("result", &["NavPathResult"]),
];

pub fn unknown_names(api: &Api) -> Result<Vec<String>> {
    let root = workspace::root();
    let docs = files::list(&root.join("docs"), &["reference"])?;
    let docs = docs.iter().map(|file| format!("docs/{}", file.display()));
    let mut problems = Vec::new();
    for page in docs
        .filter(|page| page.ends_with(".md"))
        .chain(["README.md".to_owned()])
    {
        let text = files::read_text(&root.join(&page))?;
        for name in unknown_in(&text, !NOT_ABOUT_THE_API.contains(&&*page), api) {
            problems.push(format!(
                "{page} names `{name}`, which doesn't exist; correct it, or list it in {}",
                file!()
            ));
        }
    }
    Ok(problems)
}

fn unknown_in<'a>(page: &'a str, check_bare_names: bool, api: &Api) -> Vec<&'a str> {
    let parts = || page.split("```");
    let spans: Vec<&str> = parts()
        .step_by(2)
        .flat_map(|prose| prose.split('`').skip(1).step_by(2))
        .collect();
    let samples: Vec<&str> = parts()
        .filter_map(|block| block.strip_prefix("gdscript"))
        .collect();

    let mut unknown: Vec<&str> = spans
        .iter()
        .chain(&samples)
        .flat_map(|code| code.split(|letter| !is_name_letter(letter) && letter != '.'))
        .filter(|chain| !members_exist(chain, api))
        .collect();
    if check_bare_names {
        let names = spans.iter().filter_map(|span| span.split('(').next());
        unknown.extend(names.filter(|name| is_name(name) && !is_known(name, &samples, api)));
    }
    unknown
}

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn is_name(text: &str) -> bool {
    text.len() > 1 && text.chars().all(is_name_letter) && !text.starts_with(char::is_numeric)
}

/// Whether each step of `a.b.c` that leaves one of our classes arrives at a member.
fn members_exist(chain: &str, api: &Api) -> bool {
    const FILE_ENDINGS: [&str; 6] = ["gd", "md", "png", "res", "tres", "tscn"];
    let mut steps = chain.split('.').zip(chain.split('.').skip(1));
    steps.all(|(owner, name)| {
        let is_owner = |class: &&Class| {
            class.name == owner
                || OBJECTS
                    .iter()
                    .any(|(object, of)| *object == owner && of.contains(&&*class.name))
        };
        let owners: Vec<&Class> = api.classes.iter().filter(is_owner).collect();
        owners.is_empty()
            || name == "new"
            || FILE_ENDINGS.contains(&name)
            || owners
                .iter()
                .any(|class| class.has(name) || api.engine.class_has(&class.base, name))
    })
}

/// Such as `Drone`, which the reader gives to a node. Our classes all begin with `Nav`.
fn is_node_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && !name.starts_with("Nav")
}

/// A name may also be a parameter, a dictionary's key that the help gives, or one that a sample on
/// its page declares.
fn is_known(name: &str, samples: &[&str], api: &Api) -> bool {
    let (key, parameter) = (
        format!("[code]{name}[/code]"),
        [format!("({name}:"), format!(" {name}:")],
    );
    let mut members = api.classes.iter().flat_map(|class| &class.members);
    OTHER_WORDS.contains(&name)
        || is_node_name(name)
        || api.engine.has(name)
        || api
            .classes
            .iter()
            .any(|class| class.name == name || class.has(name))
        || members.any(|member| {
            member.help.contains(&key)
                || parameter
                    .iter()
                    .any(|text| member.declaration.contains(text))
        })
        || samples.iter().any(|sample| {
            let words = || sample.split(|letter| !is_name_letter(letter));
            words()
                .zip(words().skip(1))
                .any(|pair| matches!(pair, ("var" | "func" | "const", word) if word == name))
        })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::api::outline;
    use super::super::engine::Engine;
    use super::*;

    #[test]
    fn a_name_that_nothing_has_or_that_another_class_has_is_found() {
        let class =
            r#"<class name="Navigator3D" inherits="Node3D"><method name="repath"/></class>"#;
        let api = Api {
            classes: vec![outline(class).unwrap()],
            engine: Engine::from_dump(&json!({"classes": [
                {"name": "Node", "methods": [{"name": "queue_free"}]},
                {"name": "Node3D", "inherits": "Node"},
                {"name": "Timer", "methods": [{"name": "start"}]},
            ]})),
        };
        let page = "`repath()`, `start()`, `a + b`, `speed`, `replan(now)` and `Navigator3D.GONE`.
```gdscript
var speed := navigator.repath()
navigator.queue_free()
navigator.start()
```";
        assert_eq!(
            unknown_in(page, true, &api),
            ["Navigator3D.GONE", "navigator.start", "replan"]
        );
    }
}
