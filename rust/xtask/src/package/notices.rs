//! The third-party notices: the crates that are linked into the library, with their licences.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{files, process, workspace};

pub const FILE: &str = "THIRD-PARTY-NOTICES.txt";

const APACHE: &str = include_str!("licences/Apache-2.0.txt");
const MIT: &str = include_str!("licences/MIT.txt");
const MPL: &str = include_str!("licences/MPL-2.0.txt");

const PREFACE: &str = "\
Third-party notices for VoxNav

VoxNav's library contains the software listed here. Ship this file, and LICENSE, with your game.

The crates marked MPL-2.0 are used unmodified. Their source code is available under that
licence at the address given for each, and from Cargo by name and version. In place of
their dependency godot-cell, VoxNav has its own crate of that name, which LICENSE covers.

";

pub fn write(addon: &Path) -> Result<()> {
    files::replace(&addon.join(FILE), text(&[])?.as_bytes())
}

/// `runtimes` holds the names and licence texts of the code that the linker added.
pub fn text(runtimes: &[(String, String)]) -> Result<String> {
    let mut notices = PREFACE.to_owned();
    notices += "The Rust standard library (MIT OR Apache-2.0)\n    Source: https://github.com/rust-lang/rust\n";
    // Many crates carry the same text, which is then given once.
    let mut users = BTreeMap::from([(
        APACHE.trim().to_owned(),
        vec!["the Rust standard library".to_owned()],
    )]);
    for (name, text) in runtimes {
        notices += &format!("{name}\n");
        let users = users.entry(text.trim().to_owned()).or_default();
        users.push(name.clone());
    }
    for package in linked_packages()? {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        let title = format!("{} {}", field("name"), field("version"));
        notices += &format!("{title} ({})\n", field("license"));
        if !field("repository").is_empty() {
            notices += &format!("    Source: {}\n", field("repository"));
        }
        let folder = Path::new(field("manifest_path")).with_file_name("");
        let authors: Vec<String> = serde_json::from_value(package["authors"].clone())?;
        let texts = licence_texts(&folder, field("license"), &authors);
        for text in texts.with_context(|| format!("cannot give the licence of {title}"))? {
            users
                .entry(text.trim().to_owned())
                .or_default()
                .push(title.clone());
        }
    }
    let rule = "=".repeat(80);
    for (text, users) in users {
        notices += &format!(
            "\n{rule}\nFor {}\n{rule}\n\n{text}\n",
            users.join(",\n    ")
        );
    }
    Ok(notices.replace("\r\n", "\n"))
}

/// Cargo's record of each outside crate in the library, on any system. Its metadata alone would
/// also count what only the tests' and the benchmark's features pull in.
fn linked_packages() -> Result<Vec<Value>> {
    let tree = process::output(
        workspace::cargo("tree")
            .args(["--package=voxnav-godot", "--edges=normal,no-proc-macro"])
            .args(["--target=all", "--prefix=none", "--color=never"]),
    )?;
    let linked: BTreeSet<(&str, &str)> = tree
        .lines()
        .filter_map(|line| line.split_once(" v"))
        .filter_map(|(name, rest)| Some((name, rest.split(' ').next()?)))
        .collect();
    let metadata = process::output(workspace::cargo("metadata").arg("--format-version=1"))?;
    let mut metadata: Value = serde_json::from_str(&metadata)?;
    let mut packages: Vec<Value> = serde_json::from_value(metadata["packages"].take())?;
    packages.retain(|package| {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        !package["source"].is_null() && linked.contains(&(field("name"), field("version")))
    });
    Ok(packages)
}

/// The crate's own licence files, or else the standard text of its licence.
fn licence_texts(folder: &Path, licence: &str, authors: &[String]) -> Result<Vec<String>> {
    const PREFIXES: [&str; 5] = ["LICENSE", "LICENCE", "UNLICENSE", "COPY", "NOTICE"];
    let mut own = files::list(folder, &["src"])?;
    own.retain(|file| {
        let name = file.to_string_lossy().to_uppercase();
        PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    });
    if !own.is_empty() {
        return own
            .iter()
            .map(|file| files::read_text(&folder.join(file)))
            .collect();
    }
    if licence == "MIT" && !authors.is_empty() {
        return Ok(vec![format!(
            "Copyright (c) {}\n\n{MIT}",
            authors.join(", ")
        )]);
    }
    let standard = licence.split(" OR ").find_map(|choice| match choice {
        "Apache-2.0" => Some(APACHE),
        "MPL-2.0" => Some(MPL),
        _ => None,
    });
    let standard = standard.with_context(|| {
        format!(
            "it has no licence file; add the text of \"{licence}\" to {}",
            file!()
        )
    })?;
    Ok(vec![standard.to_owned()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn linked_crates_are_listed_with_their_licences_and_tools_are_not() {
        let notices = text(&[("A runtime".into(), "Its terms".into())]).unwrap();
        for wanted in [
            "(MPL-2.0)\n    Source: https://github.com/godot-rust/gdext",
            "Mozilla Public License Version 2.0",
            "\nA runtime\n",
            "\nIts terms\n",
            "\nparry3d ",
            "\nrayon-core ",
            "\nlock_api ",
            "Permission is hereby granted",
        ] {
            assert!(notices.contains(wanted), "{wanted}");
        }
        for unlinked in [
            "clap",
            "proptest",
            "pathfinding",
            "godot-macros",
            "godot-cell",
            "voxnav-core",
        ] {
            assert!(!notices.contains(&format!("\n{unlinked} ")), "{unlinked}");
        }
    }

    #[test]
    fn a_crate_whose_licence_text_is_unknown_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        assert!(licence_texts(folder.path(), "MIT", &[]).is_err());
        let mit = licence_texts(folder.path(), "MIT", &["The authors".into()]).unwrap();
        assert!(mit[0].starts_with("Copyright (c) The authors\n\nPermission is hereby granted"));
        assert!(licence_texts(folder.path(), "MIT AND Apache-2.0", &[]).is_err());
        assert_eq!(
            licence_texts(folder.path(), "MIT OR Apache-2.0", &[]).unwrap(),
            [APACHE]
        );
    }
}
