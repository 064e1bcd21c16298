//! `cargo xtask test-platforms`: tests the zip for all systems, as far as one machine can.

mod emulator;
mod library;
mod signature;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use emulator::Emulator;

use super::tally::{Outcome, Tally};
use super::{rust, shipping};
use crate::cross::Toolchain;
use crate::godot::{Godot, supervise};
use crate::package::Package;
use crate::platform::Platform;
use crate::{addon, files, process, workspace};

#[derive(Args)]
pub struct Options {
    /// Run only these checks
    checks: Vec<Check>,
    /// Test this zip, and don't build one as `package --all` does
    #[arg(long, value_name = "FILE")]
    zip: Option<PathBuf>,
    /// Also run the README's script in this Godot for Windows, under Wine
    #[arg(long, value_name = "EXE")]
    windows_godot: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Check {
    /// Each library's format, architecture, imports, exports and signature
    Libraries,
    /// The README's script, in an empty project on this system
    Readme,
    /// Loading the libraries under Wine and QEMU
    Load,
    /// That a bake's bytes are the same here, under Wine and under QEMU
    Bake,
    /// The core's tests under Wine and QEMU
    Core,
}

impl Options {
    fn wants(&self, check: Check) -> bool {
        self.checks.is_empty() || self.checks.contains(&check)
    }

    /// Gets what the emulators need, if they are wanted, before anything slow begins.
    fn emulation(&self) -> Result<Option<Toolchain>> {
        let wanted = [Check::Load, Check::Bake, Check::Core].map(|check| self.wants(check));
        if !wanted.contains(&true) && self.windows_godot.is_none() {
            return Ok(None);
        }
        ensure!(
            Platform::host()? == Platform::LINUX_X86_64,
            "Wine and QEMU need x86-64 Linux; here, run `test-platforms libraries readme --zip FILE`"
        );
        Emulator::ALL
            .into_iter()
            .try_for_each(Emulator::ensure_installed)?;
        Toolchain::install(&Emulator::ALL.map(Emulator::platform)).map(Some)
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let toolchain = options.emulation()?;
    let mut tally = Tally::default();
    let on_zip = [Check::Libraries, Check::Readme, Check::Load].map(|check| options.wants(check));
    if on_zip.contains(&true) || options.windows_godot.is_some() {
        test_zip(options, toolchain.as_ref(), &mut tally)?;
    }
    if let Some(toolchain) = &toolchain {
        if options.wants(Check::Bake) {
            compare_bakes(toolchain, &mut tally)?;
        }
        if options.wants(Check::Core) {
            for emulator in Emulator::ALL {
                let mut cargo = emulator.cargo_test(toolchain)?;
                cargo.args(["--package=voxnav-core", "--tests", "--no-fail-fast"]);
                rust::run_cargo(cargo, &format!(" [{}]", emulator.platform()), &mut tally)?;
            }
        }
    }
    Ok(tally.close())
}

fn test_zip(options: &Options, toolchain: Option<&Toolchain>, tally: &mut Tally) -> Result<()> {
    let path = match &options.zip {
        Some(path) => path.clone(),
        None => Package::for_all()?.write()?,
    };
    let (zip, scratch) = (files::read(&path)?, tempfile::tempdir()?);
    let project = scratch.path();
    shipping::readme_project(&zip, project)
        .with_context(|| format!("cannot use {}", path.display()))?;
    let library = |platform: Platform| {
        let path = project.join(addon::FOLDER).join(platform.library_path());
        ensure!(
            path.is_file(),
            "the zip has no {}; `cargo xtask package --all` builds it",
            platform.library_name()
        );
        Ok(path)
    };
    if options.wants(Check::Libraries) {
        for platform in Platform::ALL {
            let problems = || library::problems(platform, &files::read(&library(platform)?)?);
            tally.record(
                &format!("libraries [{platform}]"),
                Outcome::of_search(problems()),
            );
        }
    }
    if options.wants(Check::Readme) {
        let played = Godot::find().and_then(|godot| shipping::import_and_play(&godot, project));
        tally.record(&format!("readme [{}]", Platform::host()?), played.into());
    }
    let Some(toolchain) = toolchain else {
        return Ok(());
    };
    if options.wants(Check::Load) {
        for emulator in Emulator::ALL {
            let platform = emulator.platform();
            let loaded = library(platform).and_then(|path| emulator.load(toolchain, &path));
            tally.record(&format!("load [{platform}]"), loaded.into());
        }
    }
    if let Some(godot) = &options.windows_godot {
        let played = play_under_wine(toolchain, godot, project);
        tally.record(
            &format!("readme [{}]", Emulator::Wine.platform()),
            played.into(),
        );
    }
    Ok(())
}

/// There is no import, so an export template that takes `--path` does as well as an editor.
fn play_under_wine(toolchain: &Toolchain, godot: &Path, project: &Path) -> Result<()> {
    ensure!(godot.is_file(), "there is no file {}", godot.display());
    addon::register(project)?;
    let classes = project.join(".godot/global_script_class_cache.cfg");
    files::replace(&classes, b"list=[]\n")?;
    // Godot looks for a library's imports beside it, and not on the PATH.
    let bin = project.join(addon::FOLDER).join("bin");
    files::copy_folder(&emulator::missing_dlls(toolchain)?, &bin, &[])?;
    let mut play = Emulator::Wine.command(toolchain, godot)?;
    play.args(["--headless", "--fixed-fps", "60", "--path"]);
    play.arg(project);
    supervise(play, "Success: ", |_| true)
}

fn compare_bakes(toolchain: &Toolchain, tally: &mut Tally) -> Result<()> {
    let ours = bakes(workspace::cargo("test"))?;
    for emulator in Emulator::ALL {
        let differences = bakes(emulator.cargo_test(toolchain)?).map(|theirs| {
            let differing = ours.iter().filter(|bake| !theirs.contains(bake));
            differing
                .map(|(name, _)| format!("{} differs from this system's", name.display()))
                .collect()
        });
        let name = format!("bake [{}]", emulator.platform());
        tally.record(&name, Outcome::of_search(differences));
    }
    Ok(())
}

/// The files that the core's `portable` test writes, with their bytes.
fn bakes(mut cargo_test: Command) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    cargo_test.args(["--package=voxnav-core", "--test=bake", "portable::"]);
    process::run(cargo_test.env("VOXNAV_KEEP_BAKES", folder))?;
    let names = files::list(folder, &[])?;
    ensure!(!names.is_empty(), "the test wrote no bake");
    let read = |name: PathBuf| files::read(&folder.join(&name)).map(|bytes| (name, bytes));
    names.into_iter().map(read).collect()
}
