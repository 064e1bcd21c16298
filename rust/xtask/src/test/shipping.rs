//! Tests the ways in which the addon reaches people: the zip, an exported game and a clone.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use zip::ZipArchive;

use super::tally::Outcome;
use crate::addon::{self, Profile};
use crate::godot::diagnostic::Diagnostic;
use crate::godot::{self, Godot, HANG_LIMIT, Setup, supervise};
use crate::package::Package;
use crate::platform::Platform;
use crate::process::{self, Watched};
use crate::{demo, files, package, workspace};

fn fixture(name: &str) -> PathBuf {
    workspace::root().join("tests/package").join(name)
}

pub fn unpack_and_play(godot: &Godot) -> Result<Outcome> {
    let project = tempfile::tempdir()?;
    readme_project(&Package::for_host(Profile::Dev)?.archive()?, project.path())?;
    Ok(import_and_play(godot, project.path()).into())
}

/// Makes a project of one level, the README's script and the addon's zip.
pub fn readme_project(zip: &[u8], project: &Path) -> Result<()> {
    files::copy_folder(&fixture("first_five_minutes"), project, &[])?;
    files::replace(&project.join("enemy.gd"), readme_script()?.as_bytes())?;
    ZipArchive::new(Cursor::new(zip))?.extract(project)?;
    for file in ["LICENSE", package::notices::FILE] {
        ensure!(
            project.join(addon::FOLDER).join(file).is_file(),
            "the zip has no {file}"
        );
    }
    Ok(())
}

pub fn import_and_play(godot: &Godot, project: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    // The editor must find the extension by itself. A first headless import may crash as it
    // exits (godotengine/godot#111048), so it is judged by whether the game then runs.
    let mut import = godot.headless(project, Setup::default());
    godot::keep_settings_in(scratch.path(), import.arg("--import"));
    let mut import = Watched::spawn(import, Some(HANG_LIMIT))?;
    while import.next_line().is_some() {}
    import.finish()?;

    supervise(
        godot.headless(project, Setup::default()),
        "Success: ",
        |_| true,
    )
}

fn readme_script() -> Result<String> {
    let readme = files::read_text(&workspace::root().join("README.md"))?;
    let script = || {
        let (_, section) = readme.split_once("## The first five minutes")?;
        let (_, block) = section.split_once("```gdscript\n")?;
        Some(block.split_once("```")?.0.to_owned())
    };
    script().context("README.md has no script under \"The first five minutes\"")
}

pub fn export_and_play(godot: &Godot) -> Result<Outcome> {
    let Some(template) = godot.release_template() else {
        let reason = "there is no godot-template-release beside Godot's executable";
        return Ok(Outcome::Skipped(reason.into()));
    };
    let scratch = tempfile::tempdir()?;
    let project = &scratch.path().join("project");
    files::copy_folder(&demo::project(), project, &["addons"])?;
    files::copy_folder(&fixture("export"), project, &[])?;
    addon::install(project, Profile::Dev)?;

    let mut bake = godot.headless(project, Setup::default());
    bake.args(["--script", "res://save_bake.gd"]);
    supervise(bake, "Success: ", |_| true)?;

    // A release template takes no script from the command line.
    append(
        &project.join("project.godot"),
        "[autoload]\nCheck=\"*res://exported_check.gd\"",
    )?;
    let options = format!(
        "custom_template/release={template:?}\nbinary_format/architecture=\"{}\"",
        Platform::host()?.arch.godot_name()
    );
    append(&project.join("export_presets.cfg"), &options)?;
    let shipped = tempfile::tempdir()?;
    let game = shipped.path().join("demo");
    let mut export = godot.headless(project, Setup::default());
    export.args(["--export-release", "Linux"]).arg(&game);
    godot::keep_settings_in(scratch.path(), &mut export);
    run_quietly(export).context("cannot export the demo")?;
    std::fs::remove_dir_all(project)?;

    let mut play = Command::new(game);
    play.args(["--headless", "--fixed-fps", "60"]);
    play.env("GODOT_SILENCE_ROOT_WARNING", "1")
        .env("RUST_LIB_BACKTRACE", "0");
    godot::keep_settings_in(scratch.path(), &mut play);
    supervise(play, "Success: ", |_| true)?;
    Ok(Outcome::Passed)
}

fn append(file: &Path, lines: &str) -> Result<()> {
    files::replace(
        file,
        format!("{}\n{lines}\n", files::read_text(file)?).as_bytes(),
    )
}

/// Runs the editor, and shows its long output only if it fails.
fn run_quietly(command: Command) -> Result<()> {
    let mut process = Watched::spawn(command, Some(HANG_LIMIT))?;
    let lines: Vec<String> = std::iter::from_fn(|| process.next_line()).collect();
    let is_error =
        |line: &&String| Diagnostic::of(line).is_some_and(|kind| kind != Diagnostic::Warning);
    let error = lines.iter().find(is_error).cloned();
    if let Some(problem) = error.or(process.finish()?.problem()) {
        println!("{}", lines.join("\n"));
        bail!(problem);
    }
    Ok(())
}

/// Fails if the addon is made from a file that is uncommitted or ignored.
pub fn compare_with_clone() -> Result<Outcome> {
    let root = workspace::root();
    if !root.join(".git").exists() {
        return Ok(Outcome::Skipped("this is not a git repository".into()));
    }
    let clone = tempfile::tempdir()?;
    process::run(
        Command::new("git")
            .args([
                "-c",
                "advice.detachedHead=false",
                "clone",
                "--quiet",
                "--depth=1",
                "--no-local",
            ])
            .arg(&root)
            .arg(clone.path()),
    )?;
    let mut needed = Vec::from(["Cargo.toml", "Cargo.lock"].map(PathBuf::from));
    for folder in [".cargo", "rust", addon::FOLDER].map(Path::new) {
        let found = files::list(&root.join(folder), &["bin"])?;
        needed.extend(found.iter().map(|file| folder.join(file)));
    }
    let missing = needed
        .iter()
        .filter(|file| !clone.path().join(file).is_file());
    Ok(Outcome::of(
        missing
            .map(|file| format!("a clone lacks {}; commit or delete it", file.display()))
            .collect(),
    ))
}
