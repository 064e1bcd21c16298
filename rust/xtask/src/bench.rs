//! `cargo xtask bench` and its like.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::addon::{self, Profile};
use crate::godot::{Godot, Physics};
use crate::{process, workspace};

/// The options of `voxnav-bench` with which nothing runs in Godot.
const WITHOUT_ENGINE: [&str; 7] = [
    "--aircraft",
    "--no-engine",
    "--only-levels",
    "--only-search",
    "--verify",
    "--help",
    "-h",
];

pub fn all(arguments: &[OsString]) -> Result<()> {
    process::run(
        workspace::cargo("run")
            .args(["--release", "--package", "voxnav-bench", "--"])
            .args(arguments),
    )?;
    if arguments
        .iter()
        .any(|it| WITHOUT_ENGINE.iter().any(|option| it == option))
    {
        return Ok(());
    }
    let mut peers = script("res://bench/engine_peers.gd")?;
    let shared = std::env::var_os("VOXNAV_SHARED")
        .unwrap_or_else(|| workspace::root().join("../shared").into());
    let levels = std::path::absolute(shared)?.join("data/levels");
    if !levels.join("zdm2.obj").is_file() {
        println!(
            "Bakes and walkers are left out: there is no {}.",
            levels.join("zdm2.obj").display()
        );
        return process::run(&mut peers);
    }
    process::run(peers.arg(levels.join("zdm2.obj")))?;
    println!();
    walkers(&levels)
}

pub fn frames(map: &Path) -> Result<()> {
    for file in [map.to_owned(), map.with_extension("3dscen")] {
        ensure!(
            file.is_file(),
            "there is no {}: give a .3dmap file that has a .3dscen beside it",
            file.display()
        );
    }
    process::run(script("res://bench/frame_budget.gd")?.arg(std::path::absolute(map)?))
}

pub fn crowd(filter: &[String]) -> Result<()> {
    let is_table = |word: &&String| ["crowds", "chase", "flyers"].contains(&word.as_str());
    let (tables, walkers): (Vec<_>, Vec<_>) = filter.iter().partition(is_table);
    let wants = |table: &str| filter.is_empty() || tables.iter().any(|it| *it == table);
    if wants("crowds") {
        process::run(workspace::cargo("run").args([
            "--release",
            "--package",
            "voxnav-bench",
            "--",
            "--crowds",
        ]))?;
        println!();
        process::run(&mut unpaced("res://bench/crowd_node.gd")?)?;
        println!();
    }
    if wants("chase") {
        process::run(&mut unpaced("res://bench/chase.gd")?)?;
        println!();
    }
    if wants("flyers") {
        process::run(&mut script("res://bench/crowd.gd")?)?;
        println!();
    }
    if filter.is_empty() || !walkers.is_empty() {
        process::run(script("res://bench/crowd_peers.gd")?.args(walkers))?;
    }
    Ok(())
}

pub fn terrain() -> Result<()> {
    process::run(&mut script("res://bench/terrain.gd")?)
}

pub fn worlds(kilometres: u32) -> Result<()> {
    for name in ["joined_rooms", "digging"] {
        process::run(&mut unpaced(&format!("res://bench/{name}.gd"))?)?;
        println!();
    }
    process::run(unpaced("res://bench/journey.gd")?.arg(kilometres.to_string()))
}

pub fn walkers(folder: &Path) -> Result<()> {
    on_levels("walkers", folder)?;
    println!();
    process::run(&mut script("res://bench/walker_frames.gd")?)
}

pub fn tactics(folder: &Path) -> Result<()> {
    on_levels("tactics", folder)
}

/// Runs the benchmark of this name in the core, and then in Godot.
fn on_levels(name: &str, folder: &Path) -> Result<()> {
    ensure!(
        folder.is_dir(),
        "there is no folder {}: give one that holds levels as .obj files",
        folder.display()
    );
    process::run(
        workspace::cargo("run")
            .args([
                "--release",
                "--package",
                "voxnav-bench",
                "--",
                &format!("--{name}"),
            ])
            .arg(std::path::absolute(folder)?),
    )?;
    println!();
    process::run(script(&format!("res://bench/{name}.gd"))?.arg(std::path::absolute(folder)?))
}

/// Builds an optimised addon, and gives the command that runs a script with it.
fn script(path: &str) -> Result<Command> {
    script_with(path, &[])
}

/// The same, for a script whose ticks follow each other without waiting.
fn unpaced(path: &str) -> Result<Command> {
    script_with(path, &["--fixed-fps", "60"])
}

fn script_with(path: &str, options: &[&str]) -> Result<Command> {
    let (godot, project) = (Godot::find()?, workspace::root().join("tests/engine"));
    addon::install(&project, Profile::Release)?;
    let mut command = godot.command(&project, Physics::default().into());
    command
        .args(options)
        .args(["--headless", "--script", path, "--"]);
    Ok(command)
}
