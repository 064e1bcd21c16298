//! The classes and members that the built extension registers, with their help.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use roxmltree::{Document, Node};
use serde_json::Value;

use super::engine::Engine;
use super::language_server::LanguageServer;
use crate::addon::{self, Profile};
use crate::files;
use crate::godot::{self, Godot, Setup};

pub struct Api {
    pub classes: Vec<Class>,
    pub engine: Engine,
}

pub struct Class {
    pub name: String,
    pub base: String,
    /// BBCode, whose first line is the brief description.
    pub help: String,
    pub members: Vec<Member>,
    /// The properties' getters and setters, which the help doesn't list.
    accessors: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Property,
    Method,
    Signal,
    Constant,
}

pub struct Member {
    pub kind: Kind,
    pub name: String,
    /// As GDScript would declare it.
    pub declaration: String,
    /// BBCode.
    pub help: String,
}

impl Api {
    /// Builds the extension, and asks Godot about it. `--doctool` lists the members, without the
    /// properties' accessors, but leaves out their help. Only a running editor has that.
    pub fn read(godot: &Godot) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let project = &scratch.path().join("project");
        files::replace(&project.join("project.godot"), b"config_version=5\n")?;
        let editor = || {
            let mut command = godot.headless(project, Setup::default());
            godot::keep_settings_in(scratch.path(), &mut command);
            command
        };
        // This comes before the addon, whose members would count as the engine's.
        run(editor().arg("--dump-extension-api"))?;
        let dump = files::read_text(&project.join("extension_api.json"))?;
        let engine = Engine::from_dump(&serde_json::from_str(&dump)?);

        addon::install(project, Profile::Dev)?;
        run(editor()
            .arg("--doctool")
            .arg(scratch.path())
            .arg("--gdextension-docs"))?;
        let mut classes = outlines(&scratch.path().join("doc_classes"))
            .context("Godot lists no class of the extension; check that it loads")?;
        // An editor that has no cache of its own help yet leaves out the extensions' text.
        drop(LanguageServer::start(editor(), project)?);
        let mut server = LanguageServer::start(editor(), project)?;
        for class in &mut classes {
            class.take_help(&server.describe(&class.name)?);
        }
        ensure!(
            classes.iter().any(|class| !class.help.is_empty()),
            "the editor has no help for any class; check the `register-docs` feature"
        );
        Ok(Self { classes, engine })
    }

    /// A line for each class and member that has no help.
    pub fn without_help(&self) -> Vec<String> {
        let mut names = Vec::new();
        for class in &self.classes {
            names.extend(class.help.is_empty().then(|| class.name.clone()));
            let bare = class.members.iter().filter(|member| member.help.is_empty());
            names.extend(bare.map(|member| format!("{}.{}", class.name, member.name)));
        }
        names
            .iter()
            .map(|name| format!("{name} has no help; give it a /// comment"))
            .collect()
    }
}

impl Class {
    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }

    /// Whether a script can use `name` on it, leaving aside what it inherits.
    pub fn has(&self, name: &str) -> bool {
        self.member(name).is_some() || self.accessors.iter().any(|accessor| accessor == name)
    }

    fn take_help(&mut self, symbol: &Value) {
        fn help(symbol: &Value) -> String {
            symbol["documentation"]
                .as_str()
                .unwrap_or_default()
                .trim()
                .to_owned()
        }
        self.help = help(symbol);
        let children = symbol["children"].as_array().map_or(&[][..], Vec::as_slice);
        for member in &mut self.members {
            let child = children.iter().find(|child| child["name"] == *member.name);
            member.help = child.map(help).unwrap_or_default();
        }
    }
}

fn run(command: &mut Command) -> Result<()> {
    let output = command.output().context("cannot start Godot")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "Godot failed ({}): {errors}",
        output.status
    );
    Ok(())
}

fn outlines(folder: &Path) -> Result<Vec<Class>> {
    let found = files::list(folder, &[])?;
    ensure!(!found.is_empty(), "{} is empty", folder.display());
    found
        .iter()
        .map(|file| outline(&files::read_text(&folder.join(file))?))
        .collect()
}

/// Reads a class in the format of Godot's class reference.
pub fn outline(xml: &str) -> Result<Class> {
    let document = Document::parse(xml)?;
    let class = document.root_element();
    Ok(Class {
        name: class
            .attribute("name")
            .context("a class has no name")?
            .to_owned(),
        base: class.attribute("inherits").unwrap_or("Object").to_owned(),
        help: String::new(),
        members: class.descendants().filter_map(member).collect(),
        accessors: class
            .descendants()
            .flat_map(|node| [node.attribute("getter"), node.attribute("setter")])
            .flatten()
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect(),
    })
}

fn member(node: Node) -> Option<Member> {
    let name = node.attribute("name")?;
    let children = |tag| node.children().filter(move |child| child.has_tag_name(tag));
    let parameters = children("param")
        .map(variable)
        .collect::<Vec<_>>()
        .join(", ");
    let (kind, declaration) = match node.tag_name().name() {
        // One that only overrides its base's default has its help there.
        "member" if !node.has_attribute("overrides") => {
            (Kind::Property, format!("var {}", variable(node)))
        }
        "method" => {
            let is_static = node
                .attribute("qualifiers")
                .is_some_and(|words| words.contains("static"));
            let keyword = if is_static { "static func" } else { "func" };
            let returned = children("return").next().map_or("void".into(), type_of);
            (
                Kind::Method,
                format!("{keyword} {name}({parameters}) -> {returned}"),
            )
        }
        "signal" => (Kind::Signal, format!("signal {name}({parameters})")),
        "constant" => (
            Kind::Constant,
            format!("const {name} = {}", node.attribute("value")?),
        ),
        _ => return None,
    };
    Some(Member {
        kind,
        name: name.to_owned(),
        declaration,
        help: String::new(),
    })
}

fn variable(node: Node) -> String {
    let typed = format!(
        "{}: {}",
        node.attribute("name").unwrap_or_default(),
        type_of(node)
    );
    match node.attribute("default") {
        Some(default) => format!("{typed} = {default}"),
        None => typed,
    }
}

fn type_of(node: Node) -> String {
    let name = node
        .attribute("enum")
        .or(node.attribute("type"))
        .unwrap_or("Variant");
    name.strip_suffix("[]")
        .map_or(name.to_owned(), |element| format!("Array[{element}]"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn members_are_declared_as_in_gdscript_and_those_without_help_are_named() {
        let mut class = outline(
            r#"<class name="Map" inherits="Node"><methods><method name="of" qualifiers="static">
            <return type="Dictionary[]"/><param name="fast" type="bool" default="true"/></method></methods>
            <members><member name="size" type="int" default="2"/></members></class>"#,
        )
        .unwrap();
        assert_eq!(
            class.members[0].declaration,
            "static func of(fast: bool = true) -> Array[Dictionary]"
        );
        assert_eq!(class.members[1].declaration, "var size: int = 2");
        class.take_help(&json!({"documentation": "\n", "children": [{"name": "of", "documentation": "Lists."}]}));
        let api = Api {
            classes: vec![class],
            engine: Engine::default(),
        };
        let problems = api.without_help();
        let named: Vec<_> = problems
            .iter()
            .filter_map(|line| line.split(' ').next())
            .collect();
        assert_eq!(named, ["Map", "Map.size"]);
    }
}
