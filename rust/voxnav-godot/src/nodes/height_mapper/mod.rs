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

/// Finds paths for birds and aircraft over kilometres of terrain, using a flat grid of heights.
///
/// Cell (0, 0) starts at this node's position. The grid extends along the world's X and Z axes, even if the node is
/// rotated. Each cell stores the height of the highest ground in that cell.
///
/// The heights come from the first source that is set: [member height_provider], [member height_image], or the
/// colliders and any Terrain3D. Press Bake to save the heights in [member data], or let the mapper sample them when the
/// game starts. Obstacles, areas and links also work on the grid.
///
/// [Navigator3D], [NavFollower3D] and [NavPathSolver] use this mapper in the same way as a [NavigationMapper3D].
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct NavHeightMapper3D {
    base: Base<Node3D>,
    /// The heights from the last bake, which are saved with the scene. Each bake creates a new resource, except when
    /// you bake in the editor and the resource is saved in its own file.
    #[export]
    #[var(set)]
    data: Option<Gd<NavHeightMapData>>,

    /// The size of the grid along X and Z, in metres. Bake again after you change the size.
    #[export]
    #[var(set)]
    #[init(val = Vector2::splat(1000.0))]
    size: Vector2,
    /// The number of cells along each side of the grid, from 1 to 4096. Bake again after you change this number.
    #[export(range = (1.0, 4096.0, 1.0))]
    #[var(set)]
    #[init(val = 64)]
    samples_per_dimension: i64,
    /// The settings that a query uses if you don't pass any settings to the query.
    #[export]
    #[var(set)]
    default_settings: Option<Gd<NavPathSettings>>,
    /// If [code]true[/code], paths continue into other maps that touch this grid or stand on it. The other mappers must
    /// also have [code]join_maps[/code] on.
    #[export]
    #[var(set)]
    #[init(val = true)]
    join_maps: bool,

    /// Whether the mapper bakes when the game starts: [constant BAKE_IF_MISSING], [constant BAKE_NEVER] or
    /// [constant BAKE_ALWAYS].
    #[var(set, hint = ENUM, hint_string = "If Missing,Never,Always", usage_flags = [DEFAULT])]
    auto_bake: i64,
    /// A function that supplies the heights. The function takes a global X and a global Z coordinate. It must return
    /// the global height of the ground there, or [code]NAN[/code] if there is no ground. The mapper calls the function
    /// on the main thread.
    #[var]
    #[init(val = Callable::invalid())]
    height_provider: Callable,
    /// The number of intervals between the samples of [member height_provider] along each side of a cell. For example,
    /// 4 gives 5 × 5 samples per cell. A peak that is narrower than one interval can be missed.
    #[export_group(name = "Heights")]
    #[export(range = (1.0, 64.0, 1.0))]
    #[var(set)]
    #[init(val = 4)]
    provider_samples: i64,
    /// An image that supplies the heights. The red channel, multiplied by [member height_scale], is the height above
    /// this node. [code]NAN[/code] is a hole. The image's corner pixels lie on the grid's corners.
    #[export]
    height_image: Option<Gd<Image>>,
    /// The height of a pixel with the value 1 in [member height_image], in metres.
    #[export(range = (0.0, 1000.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    height_scale: f64,
    /// The physics layers whose static colliders count as ground. Colliders are used only if neither
    /// [member height_provider] nor [member height_image] is set.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = u32::MAX.into())]
    collision_mask: i64,
    /// The height that paths keep above the highest ground within the agent's radius, in metres. If the agent's radius
    /// is larger than this value, paths keep that radius instead.
    #[export_group(name = "Flight")]
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 2.0)]
    flight_height: f64,
    /// The extra cost of one metre of flight over the highest cell, compared with the lowest cell. Raise this value to
    /// keep flyers in valleys.
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    altitude_weight: f64,
    /// The extra cost of each metre that a path climbs.
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    climb_weight: f64,
    /// The extra cost of each metre that a path descends.
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 0.3)]
    descent_weight: f64,
    /// If [code]true[/code], each cell is drawn at the height of its highest ground. The colours go from blue for the
    /// lowest cell to red for the highest cell.
    #[export_group(name = "Debug")]
    #[export]
    #[init(val = true)]
    show_grid: bool,
    /// If [code]true[/code], the grid is also drawn in the running game. To draw all navigation nodes, turn on Debug >
    /// Visible Navigation in the editor.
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
    /// The mapper bakes when the game starts if it has no saved heights. Saved heights are used immediately, and are
    /// compared with their source in the background.
    #[constant]
    const BAKE_IF_MISSING: i64 = AutoBake::IF_MISSING;
    /// The mapper bakes only when you call [method bake].
    #[constant]
    const BAKE_NEVER: i64 = AutoBake::NEVER;
    /// The mapper bakes every time the game starts.
    #[constant]
    const BAKE_ALWAYS: i64 = AutoBake::ALWAYS;

    /// Emitted when the work of a call to [method bake] or [method invalidate_cache] ends. [param error] is
    /// [code]OK[/code] on success, or [code]ERR_SKIP[/code] if the bake was cancelled. For any other error,
    /// [method get_bake_message] explains the cause.
    #[signal]
    fn bake_finished(error: Error);

    /// Emitted when the start or the target of a search was outside the grid, and was moved into the nearest cell.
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
