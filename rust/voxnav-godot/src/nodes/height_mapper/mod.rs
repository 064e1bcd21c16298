//! NavHeightMapper3D: a flat grid of heights, for flight over terrain. This file has its properties.

mod baking;
mod cells;
mod grid;
mod job;
mod sampling;
mod saving;
mod serving;

pub use baking::{cancel_all, physics_tick, tick};
use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Image, Node3D};
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use grid::Grid;
use job::Job;
use voxnav_core::request::SettingsError;
use voxnav_core::terrain::{Cells, Lattice};

use crate::baking::{AutoBake, BakeDriver};
use crate::drawing;
use crate::physics::MapperCaster;
use crate::resources::height_map_data::NavHeightMapData;
use crate::resources::own_settings;
use crate::resources::path_settings::NavPathSettings;
use crate::server::{self, Registry};
use crate::support::log::log_error;
use crate::support::validate::Validator;
use crate::support::{convert, threads};

/// The height mappers that have been in the tree, were baked or were asked for a path, until they are freed.
pub const MAPPERS: Registry<NavHeightMapper3D> = Registry::new("NavHeightMapper3D");

const CHECK: Validator = Validator("NavHeightMapper3D");

/// Finds paths for birds and aircraft over kilometres of terrain, on a flat grid of heights.
///
/// Cell (0, 0) starts at this node's position, and the grid runs along the world's x and z, however the node is
/// turned. Each cell has the highest ground in it. The heights come from [member height_provider], else from
/// [member height_image], else from the colliders and any Terrain3D. Press Bake to save them in [member data], or let them be
/// sampled when the game starts. Obstacles, areas and links apply to the grid.
///
/// A [Navigator3D], a [NavFollower3D] and a [NavPathSolver] use it as they use a [NavigationMapper3D].
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct NavHeightMapper3D {
    base: Base<Node3D>,
    /// The heights of the last bake, which are saved with the scene. Each bake makes a new resource, unless this one has a
    /// file of its own and is baked in the editor.
    #[export]
    #[var(set)]
    data: Option<Gd<NavHeightMapData>>,

    /// The grid's sides along x and z. A change needs a new bake.
    #[export]
    #[var(set)]
    #[init(val = Vector2::splat(1000.0))]
    size: Vector2,
    /// The cells along each side, at most 4096. A change needs a new bake.
    #[export(range = (1.0, 4096.0, 1.0))]
    #[var(set)]
    #[init(val = 64)]
    samples_per_dimension: i64,
    /// Used by the queries that are given no settings.
    #[export]
    #[var(set)]
    default_settings: Option<Gd<NavPathSettings>>,
    /// Flights continue into the other maps that touch or stand on this grid, if their mappers have this too.
    #[export]
    #[var(set)]
    #[init(val = true)]
    join_maps: bool,

    /// Whether to bake when the game starts: [constant BAKE_IF_MISSING], [constant BAKE_NEVER] or [constant BAKE_ALWAYS].
    #[var(set, hint = ENUM, hint_string = "If Missing,Never,Always", usage_flags = [DEFAULT])]
    auto_bake: i64,
    /// Takes a global x and z, and returns the ground's global height there, or NAN where there is none. It is
    /// called on the main thread.
    #[var]
    #[init(val = Callable::invalid())]
    height_provider: Callable,
    /// The gaps between the samples of [member height_provider] along a cell's side. A narrower peak can be missed.
    #[export_group(name = "Heights")]
    #[export(range = (1.0, 64.0, 1.0))]
    #[var(set)]
    #[init(val = 4)]
    provider_samples: i64,
    /// Its red channel is the height over this node, and NAN is a hole. Its corner pixels lie on the grid's corners.
    #[export]
    height_image: Option<Gd<Image>>,
    /// The height of a pixel whose value is 1.
    #[export(range = (0.0, 1000.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    height_scale: f64,
    /// The physics layers whose static colliders are the ground, if there is neither a provider nor an image.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = u32::MAX.into())]
    collision_mask: i64,
    /// How far paths stay above the highest ground within the agent's radius. It is never less than that radius.
    #[export_group(name = "Flight")]
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 2.0)]
    flight_height: f64,
    /// What a metre over the highest cell costs more than one over the lowest.
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    altitude_weight: f64,
    /// What a metre of climbing costs.
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    climb_weight: f64,
    /// What a metre of descending costs.
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 0.3)]
    descent_weight: f64,
    /// Draw each cell on its highest ground, from blue for the lowest to red for the highest.
    #[export_group(name = "Debug")]
    #[export]
    #[init(val = true)]
    show_grid: bool,
    /// Draw it in the running game too. The editor's Debug > Visible Navigation does so for all nodes.
    #[export]
    #[var(set)]
    debug_enabled: bool,
    bakes: BakeDriver<Job>,
    /// The cells to sample next, and how many calls asked for them.
    waiting: Option<(Cells, usize)>,
    #[init(val = Grid::new(MapperCaster { mapper: base.to_init_gd().instance_id(), filter_of: Self::filter_of }))]
    grid: Grid,
}

#[godot_api]
impl INode3D for NavHeightMapper3D {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        own_settings::prepare_for_copy(property, "default_settings", &self.default_settings);
    }

    // A script's own `_enter_tree` would replace the virtual method, but not this.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                self.bakes.enter_tree();
                self.grid.corner = self.corner();
                MAPPERS.add(self.base().instance_id());
                drawing::register(&self.to_gd().upcast(), self.debug_enabled);
            }
            Node3DNotification::EXIT_TREE => {
                server::outdate_maps();
                drawing::unregister(&self.to_gd().upcast());
            }
            Node3DNotification::PREDELETE => self.unregister(),
            _ => {}
        }
    }
}

#[godot_api]
impl NavHeightMapper3D {
    /// Bake when the game starts if there are no heights. Saved heights serve at once, and are compared with their source
    /// in the background.
    #[constant]
    const BAKE_IF_MISSING: i64 = AutoBake::IF_MISSING;
    /// Bake only when [method bake] is called.
    #[constant]
    const BAKE_NEVER: i64 = AutoBake::NEVER;
    /// Bake whenever the game starts.
    #[constant]
    const BAKE_ALWAYS: i64 = AutoBake::ALWAYS;

    /// A call of [method bake] or [method invalidate_cache] has ended: with [code]OK[/code], with
    /// [code]ERR_SKIP[/code] if it was cancelled, or with another error that [method get_bake_message] explains.
    #[signal]
    fn bake_finished(error: Error);

    /// An end of a search was outside the grid, and was moved into the nearest cell.
    #[signal]
    fn boundary_violated(original: Vector3, clamped: Vector3);

    #[func]
    fn set_data(&mut self, data: Option<Gd<NavHeightMapData>>) {
        if self.data != data && threads::require_access(self, "NavHeightMapper3D.data") {
            self.data = data;
            self.follow_data();
        }
    }

    #[func]
    fn set_join_maps(&mut self, joins: bool) {
        self.join_maps = joins;
        server::outdate_maps();
    }

    #[func]
    fn set_default_settings(&mut self, settings: Option<Gd<NavPathSettings>>) {
        let own = own_settings::for_instance(&self.base(), settings);
        self.default_settings = own;
        server::outdate_maps();
    }

    #[func]
    fn set_debug_enabled(&mut self, enabled: bool) {
        self.debug_enabled = enabled;
        drawing::register(&self.to_gd().upcast(), enabled);
    }

    #[func]
    fn set_size(&mut self, size: Vector2) {
        if self.is_lattice(size, self.samples_per_dimension) {
            self.size = size;
        }
    }

    #[func]
    fn set_samples_per_dimension(&mut self, count: i64) {
        if self.is_lattice(self.size, count) {
            self.samples_per_dimension = count;
        }
    }

    #[func]
    fn set_auto_bake(&mut self, mode: i64) {
        if AutoBake::is_valid(CHECK.0, mode) {
            self.auto_bake = mode;
        }
    }

    #[func]
    fn set_provider_samples(&mut self, count: i64) {
        if CHECK.is_within("provider_samples", count as f64, 1.0, 64.0) {
            self.provider_samples = count;
        }
    }

    #[func]
    fn set_height_scale(&mut self, value: f64) {
        if CHECK.is_within(
            "height_scale",
            value,
            -SettingsError::LONGEST,
            SettingsError::LONGEST,
        ) {
            self.height_scale = value;
        }
    }

    #[func]
    fn set_collision_mask(&mut self, mask: i64) {
        self.collision_mask = convert::layers(mask);
    }

    #[func]
    fn set_flight_height(&mut self, value: f64) {
        self.change("flight_height", |this| &mut this.flight_height, value);
    }

    #[func]
    fn set_altitude_weight(&mut self, value: f64) {
        self.change("altitude_weight", |this| &mut this.altitude_weight, value);
    }

    #[func]
    fn set_climb_weight(&mut self, value: f64) {
        self.change("climb_weight", |this| &mut this.climb_weight, value);
    }

    #[func]
    fn set_descent_weight(&mut self, value: f64) {
        self.change("descent_weight", |this| &mut this.descent_weight, value);
    }
}

impl NavHeightMapper3D {
    fn is_lattice(&self, size: Vector2, count: i64) -> bool {
        Lattice::new(convert::vec2(size), count)
            .inspect_err(|error| log_error!("NavHeightMapper3D: {error}."))
            .is_ok()
    }

    fn change(&mut self, name: &'static str, field: fn(&mut Self) -> &mut f64, value: f64) {
        if CHECK.is_amount(name, value)
            && threads::require_access(self, format_args!("NavHeightMapper3D.{name}"))
            && std::mem::replace(field(self), value) != value
        {
            self.grid.outdate();
        }
    }
}
