//! Lays the reference out: a page for each class, and an index.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::api::{Class, Kind};
use super::bbcode::{class_link, to_markdown};

const NOTICE: &str =
    "<!-- Written by `cargo xtask reference` from the /// comments in rust/voxnav-godot. -->";

const SECTIONS: [(Kind, &str); 4] = [
    (Kind::Property, "Properties"),
    (Kind::Method, "Methods"),
    (Kind::Signal, "Signals"),
    (Kind::Constant, "Constants"),
];

/// The text of each file.
pub fn render(classes: &[Class]) -> BTreeMap<PathBuf, String> {
    let pages = classes
        .iter()
        .map(|class| (format!("{}.md", class.name), page(class, classes)));
    pages
        .chain([("README.md".to_owned(), index(classes))])
        .map(|(name, text)| (name.into(), format!("{NOTICE}\n\n{}\n", text.trim_end())))
        .collect()
}

fn index(classes: &[Class]) -> String {
    let mut text = "# Class reference\n\nThe same text is in Godot's help (F1).\n\n".to_owned();
    text += "| Class | Inherits | What it is |\n|---|---|---|\n";
    for class in classes {
        let brief = class.help.lines().next().unwrap_or_default();
        let brief = to_markdown(brief, class, classes).replace('|', "\\|");
        text += &format!(
            "| {} | {} | {brief} |\n",
            class_link(&class.name, classes),
            class.base
        );
    }
    text
}

fn page(class: &Class, classes: &[Class]) -> String {
    let help = |bbcode: &str| to_markdown(bbcode, class, classes);
    let base = class_link(&class.base, classes);
    let mut text = format!(
        "# {}\n\nInherits {base}. [All classes](README.md)\n\n",
        class.name
    );
    text += &format!("{}\n\n", help(&class.help.replacen('\n', "\n\n", 1)));
    for (kind, heading) in SECTIONS {
        let members = class.members.iter().filter(|member| member.kind == kind);
        for (index, member) in members.enumerate() {
            if index == 0 {
                text += &format!("## {heading}\n\n");
            }
            text += &format!(
                "### {}\n\n`{}`\n\n{}\n\n",
                member.name,
                member.declaration,
                help(&member.help)
            );
        }
    }
    text
}
