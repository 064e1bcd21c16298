//! Gets hold of a Godot, and starts it on a project.

mod debian;
pub mod diagnostic;
mod locate;
mod release;
mod supervise;
mod version;

use std::env::consts::OS;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;
pub use supervise::{HANG_LIMIT, supervise, supervise_for};

/// A Godot editor that is new enough for the addon.
pub struct Godot {
    executable: PathBuf,
}

impl Godot {
    /// Takes `$GODOT`, else one on the `PATH`, else installs one into the user's cache.
    pub fn find() -> Result<Self> {
        locate::find().map(|executable| Self { executable })
    }

    /// Runs `project`, whose `project.godot` chooses its physics settings by feature tag.
    pub fn command(&self, project: &Path, setup: Setup) -> Command {
        let mut command = Command::new(&self.executable);
        command
            .arg("--path")
            .arg(project)
            .arg("--no-header")
            .env("GODOT_EDITOR_CUSTOM_FEATURES", setup.feature_tags())
            // With RUST_BACKTRACE, a debug build of the binding would take a backtrace at every borrow.
            .env("RUST_LIB_BACKTRACE", "0")
            .env("GODOT_SILENCE_ROOT_WARNING", "1");
        command
    }

    /// Runs `project` in a window of an X server of its own, if Xvfb and `xdotool` are installed.
    pub fn on_virtual_screen(&self, project: &Path) -> Option<Command> {
        let is_installed =
            |(tool, harmless): (&str, &str)| Command::new(tool).arg(harmless).output().is_ok();
        [("xvfb-run", "--help"), ("xdotool", "version")]
            .into_iter()
            .all(is_installed)
            .then(|| {
                let godot = self.command(project, Physics::default().into());
                let mut command = Command::new("xvfb-run");
                command
                    .args(["--auto-servernum", "--server-args=-screen 0 1600x900x24"])
                    .arg(godot.get_program())
                    .args(godot.get_args());
                command.args([
                    "--display-driver",
                    "x11",
                    "--rendering-driver",
                    "opengl3",
                    "--audio-driver",
                    "Dummy",
                ]);
                command.envs(
                    godot
                        .get_envs()
                        .filter_map(|(name, value)| Some((name, value?))),
                );
                command
            })
    }

    /// Runs `project` with no window, in steps of 1/60 s that don't wait for the clock.
    pub fn headless(&self, project: &Path, setup: Setup) -> Command {
        let mut command = self.command(project, setup);
        command.args(["--headless", "--fixed-fps", "60"]);
        command
    }

    /// The template for release exports, where it lies beside the editor as Debian's does.
    pub fn release_template(&self) -> Option<PathBuf> {
        let editor = self.executable.canonicalize().ok()?;
        Some(editor.with_file_name("godot-template-release")).filter(|file| file.is_file())
    }
}

/// Keeps an editor's settings and caches in `folder`, apart from the user's own.
pub fn keep_settings_in(folder: &Path, command: &mut Command) {
    let variables: &[&str] = match OS {
        "windows" => &["APPDATA", "LOCALAPPDATA"],
        "macos" => &["HOME"],
        _ => &["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"],
    };
    for variable in variables {
        command.env(variable, folder);
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Physics {
    /// GodotPhysics3D
    #[default]
    Godot,
    /// Jolt Physics
    Jolt,
}

/// The physics settings of one run.
#[derive(Clone, Copy, Default)]
pub struct Setup {
    pub physics: Physics,
    pub separate_thread: bool,
}

impl Setup {
    fn feature_tags(self) -> &'static str {
        match (self.physics, self.separate_thread) {
            (Physics::Godot, false) => "",
            (Physics::Godot, true) => "physics_thread",
            (Physics::Jolt, false) => "jolt",
            (Physics::Jolt, true) => "jolt,physics_thread",
        }
    }
}

impl From<Physics> for Setup {
    fn from(physics: Physics) -> Self {
        Self {
            physics,
            separate_thread: false,
        }
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.physics {
            Physics::Godot => "GodotPhysics3D",
            Physics::Jolt => "Jolt",
        })?;
        if self.separate_thread {
            f.write_str(" on its own thread")?;
        }
        Ok(())
    }
}
