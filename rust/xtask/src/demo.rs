//! `cargo xtask demo`: opens a demo, flies it with no window, or takes a picture of it.

use std::env::consts::OS;
use std::env::{self};
use std::path::{self, Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::addon::{self, Profile};
use crate::godot::diagnostic::Diagnostic;
use crate::godot::{Godot, Physics, Setup, supervise};
use crate::{process, workspace};

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Demo {
    /// Drones of two sizes chase a light through a building
    #[default]
    DroneChase,
    /// A drone that patrols a flat at real scale, through a hatch and a duct
    Flat,
    /// People of four sizes in a furnished house, with spiral stairs and a door that swings
    Home,
    /// Sliding doors and a wall that is blown open
    Doors,
    /// A swarm whose members avoid each other
    Swarm,
    /// 10,000 walkers that chase you through a town, and a flock of 2,000 flyers
    Horde,
    /// A pack that surrounds its target
    Pack,
    /// Guards that patrol, take cover and flank, a gate for one team, a road and a pond
    Tactics,
    /// A party that walks through a house wherever you click
    House,
    /// Two companions that follow you over ledges, gaps and a moving platform
    Platformer,
    /// Aircraft with a turn radius that chase each other through a canyon
    Dogfight,
    /// A spider and two sailors on a ship that sails, turns and rolls
    Ship,
    /// Birds that cross mountains by the valleys, on a height grid
    Birds,
    /// A dungeon that is put together from saved rooms while the party walks
    Dungeon,
    /// Endless land, baked round the player, and a companion
    Endless,
    /// A path whose search options can all be switched
    Playground,
    /// The menu of all these
    Menu,
}

impl Demo {
    /// The name of its folder, and of its main scene.
    fn folder(self) -> &'static str {
        match self {
            Self::DroneChase => "drone_chase",
            Self::Flat => "flat",
            Self::Home => "home",
            Self::Doors => "doors",
            Self::Swarm => "swarm",
            Self::Horde => "horde",
            Self::Pack => "pack",
            Self::Tactics => "tactics",
            Self::House => "house",
            Self::Platformer => "platformer",
            Self::Dogfight => "dogfight",
            Self::Ship => "ship",
            Self::Birds => "birds",
            Self::Dungeon => "dungeon",
            Self::Endless => "endless",
            Self::Playground => "playground",
            Self::Menu => "menu",
        }
    }

    /// The script in `automation` that flies and judges it.
    fn check(self) -> &'static str {
        match self {
            Self::DroneChase => "flight_check",
            Self::Flat => "flat_check",
            Self::Home => "home_check",
            Self::Doors => "doors_check",
            Self::Swarm => "swarm_check",
            Self::Horde => "horde_check",
            Self::Pack => "pack_check",
            Self::Tactics => "tactics_check",
            Self::House => "house_check",
            Self::Platformer => "platformer_check",
            Self::Dogfight => "dogfight_check",
            Self::Ship => "ship_check",
            Self::Birds => "birds_check",
            Self::Dungeon => "dungeon_check",
            Self::Endless => "endless_check",
            Self::Playground => "playground_check",
            Self::Menu => "menu_check",
        }
    }

    pub fn test_name(self) -> &'static str {
        match self {
            Self::DroneChase => "demo::drones_catch_the_target",
            Self::Flat => "demo::the_drone_patrols_the_flat",
            Self::Home => "demo::the_people_reach_every_room",
            Self::Doors => "demo::couriers_use_the_doors_and_the_breach",
            Self::Swarm => "demo::the_swarm_keeps_up",
            Self::Horde => "demo::the_horde_chases_the_player",
            Self::Pack => "demo::the_pack_surrounds_its_target",
            Self::Tactics => "demo::guards_couriers_and_fish_heed_their_areas",
            Self::House => "demo::the_party_goes_where_it_is_sent",
            Self::Platformer => "demo::companions_jump_after_the_player",
            Self::Dogfight => "demo::aircraft_chase_through_the_canyon",
            Self::Ship => "demo::the_spider_and_the_sailors_ride_the_ship",
            Self::Birds => "demo::birds_cross_by_the_valleys",
            Self::Dungeon => "demo::the_hero_crosses_rooms_as_they_are_added",
            Self::Endless => "demo::the_companion_follows_over_endless_land",
            Self::Playground => "demo::the_playground_switches_search_options",
            Self::Menu => "demo::the_menu_opens_every_scene",
        }
    }
}

#[derive(Args)]
pub struct Options {
    /// Which one to begin with
    #[arg(value_enum, default_value_t)]
    demo: Demo,
    /// Fly with no window, print what happened, and fail unless all went well.
    /// The default where there is no display
    #[arg(long)]
    headless: bool,
    /// Save a PNG picture after some seconds of flight, and exit
    #[arg(long, value_name = "FILE", conflicts_with = "headless")]
    screenshot: Option<PathBuf>,
    /// Open the demo's project in the Godot editor
    #[arg(long, conflicts_with_all = ["headless", "screenshot"])]
    editor: bool,
    /// Use the dev build of the addon, which compiles sooner and runs slower
    #[arg(long)]
    debug: bool,
    /// The physics engine
    #[arg(
        long,
        value_name = "ENGINE",
        value_enum,
        default_value_t,
        conflicts_with = "editor"
    )]
    physics: Physics,
}

pub fn project() -> PathBuf {
    workspace::root().join("demo-project")
}

pub fn run(options: &Options) -> Result<()> {
    ensure!(
        has_display() || !(options.editor || options.screenshot.is_some()),
        "that needs a display, and there is none; on a server, run it under `xvfb-run -a`"
    );
    let picture = options
        .screenshot
        .as_deref()
        .map(picture_path)
        .transpose()?;
    let godot = Godot::find()?;
    let profile = if options.debug {
        Profile::Dev
    } else {
        Profile::Release
    };
    addon::install(&project(), profile)?;

    let setup = options.physics.into();
    if options.headless {
        return fly_headless(&godot, options.demo, setup);
    }
    if !has_display() {
        println!("There is no display, so the demo flies without a window.");
        return fly_headless(&godot, options.demo, setup);
    }
    let mut command = godot.command(&project(), setup);
    if let Some(picture) = picture {
        command.args(["--fixed-fps", "60", "--audio-driver", "Dummy"]);
        command.args(["--script", "res://automation/screenshot.gd", "--"]);
        command.arg(options.demo.folder()).arg(picture);
        // Graphics drivers warn of things that aren't the demo's doing, such as V-Sync.
        return supervise(command, "Saved ", |kind| kind != Diagnostic::Warning);
    }
    command.args(options.editor.then_some("--editor"));
    process::run(command.arg(format!("res://{0}/{0}.tscn", options.demo.folder())))
}

/// Flies a demo, whose addon must be in place, and fails unless all went well.
pub fn fly_headless(godot: &Godot, demo: Demo, setup: Setup) -> Result<()> {
    let mut command = godot.headless(&project(), setup);
    command.args(["--script", &format!("res://automation/{}.gd", demo.check())]);
    supervise(command, "Success: ", |_| true)
}

/// Plays the house demo with a real mouse. `None` if there is nothing to make a screen and a mouse with.
pub fn click_through_house(godot: &Godot) -> Option<Result<()>> {
    let mut command = godot.on_virtual_screen(&project())?;
    command.args([
        "--fixed-fps",
        "60",
        "--script",
        "res://automation/house_check.gd",
    ]);
    Some(supervise(command, "Success: ", |kind| {
        kind != Diagnostic::Warning
    }))
}

/// Checks the picture's name before the long build. Godot needs it absolute.
fn picture_path(file: &Path) -> Result<PathBuf> {
    let file = path::absolute(file)?;
    let shown = file.display();
    let is_png = file
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("png"));
    ensure!(is_png, "cannot save {shown}: the name must end in .png");
    let has_folder = file.parent().is_some_and(Path::is_dir);
    ensure!(has_folder, "cannot save {shown}: create its folder first");
    Ok(file)
}

fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    matches!(OS, "windows" | "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
