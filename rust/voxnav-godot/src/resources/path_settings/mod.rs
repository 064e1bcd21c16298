//! NavPathSettings: one kind of agent and how it searches.

mod plain;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use godot::classes::{IResource, Resource};
use godot::prelude::*;
pub(crate) use plain::options_of;
use voxnav_core::request::{GridType, Settings};

use super::area_names;
use crate::support::convert::{self, decimal};
use crate::support::log::log_error;
use crate::support::loose::Loose;

/// Describes one kind of agent, and how its paths are searched.
///
/// One bake works for agents of any size. To share settings among all agents of one kind, save this resource as a file.
/// Each request copies the settings, so a change never affects a running search.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct NavPathSettings {
    base: Base<Resource>,

    /// The way that the agent moves: [constant AGENT_FLYER] or [constant AGENT_WALKER].

    #[var(set, hint = ENUM, hint_string = "Flyer,Walker", usage_flags = [DEFAULT])]
    agent_type: i64,

    /// The radius of the sphere or capsule around the agent, in metres. Paths keep this distance, plus a tenth of a
    /// voxel, from all baked geometry. At 0, the agent is a point.
    ///
    /// A [Navigator3D] uses its own [member Navigator3D.radius] or its parent's collision shapes instead, if it has
    /// either. A mapper's queries don't measure shapes, and always use this value.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    agent_radius: f64,

    /// The height of a walker's capsule, in metres.
    ///
    /// A [Navigator3D] uses its own [member Navigator3D.height] or its parent's collision shapes instead, if it has
    /// either. A mapper's queries don't measure shapes, and always use this value.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    agent_height: f64,

    /// The distance that a walker's feet keep from a drop, in metres. At -1, the distance is the walker's radius where
    /// there is room, and as little as half the radius on a narrow bridge or ledge.
    #[export(range = (-1.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    ledge_margin: f64,

    /// The greatest height that a walker jumps up, in metres. At -1, the walker uses every baked jump, whatever its
    /// height. See [member NavigationMapData.jump_height].
    #[export_group(name = "Jumping")]
    #[export(range = (-1.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    max_jump_height: f64,

    /// The distance limit for a walker's jumps across gaps, in metres. The distance from take-off to landing must be
    /// shorter than this value. At -1, the walker uses every baked jump, whatever its length. This doesn't limit a hop
    /// straight onto or off a ledge.
    #[export(range = (-1.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    max_jump_distance: f64,

    /// The greatest height that a walker drops or jumps down, in metres. At -1, the walker uses every baked drop.
    #[export(range = (-1.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    max_drop_height: f64,

    /// The radius of a flyer's tightest turn, in metres. At 0, the flyer can turn on the spot. Above 0, the path starts
    /// along the agent's heading, and has no tighter turn. If there is no room to turn,
    /// [member NavPathResult.description] says so.
    #[export_group(name = "Flying")]
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    min_turn_radius: f64,

    /// The steepest angle at which a flyer climbs or dives, in degrees. Where there is little room, the path gains
    /// height in a spiral.
    #[export(range = (0.0, 90.0, 0.1, suffix = "°"))]
    #[var(set)]
    max_climb_angle: f64,

    /// The height above the ground at which a flyer keeps its centre where possible, in metres. This doesn't move the
    /// start or the target. At 0, the flyer has no preferred height.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    preferred_height: f64,

    /// The grid that searches use. Use one of the [code]GRID_[/code] constants.
    #[export_group(name = "Search")]
    #[var(set, hint = ENUM, hint_string = "Normal,Hybrid,Low LOD,Surface", usage_flags = [DEFAULT])]
    grid_type: i64,

    /// How strongly the search prefers to head straight for the target. A higher value gives faster searches and longer
    /// paths. At 1, [constant GRID_NORMAL] finds the shortest path that the voxels allow.
    #[export(range = (0.0, 5.0, 0.01, or_greater))]
    #[var(set)]
    heuristic_weight: f64,

    /// If [code]true[/code], the search moves from each voxel to 6 neighbours instead of 26, which is faster. If
    /// [member los_optimization] is off, the path then runs along the grid's axes.
    #[export]
    reduce_directions: bool,

    /// The share of the volume that a search may explore, where 1 is the whole volume. At this limit, the search stops
    /// with [constant NavPathResult.SEARCH_LIMIT].
    #[export(range = (0.01, 1.0, 0.01))]
    #[var(set)]
    search_depth: f64,

    /// If [code]true[/code], a target that can't be reached gives a path to the closest reachable point, with the code
    /// [constant NavPathResult.INCOMPLETE]. This includes a target inside a solid or far from any floor. If
    /// [code]false[/code], the search fails with [constant NavPathResult.UNREACHABLE] or
    /// [constant NavPathResult.TARGET_BLOCKED].
    #[export_group(name = "Endpoints")]
    #[export]
    accept_incomplete_path: bool,

    /// How far a start or a target may be moved to a point where the agent fits, in metres. The agent's radius is added
    /// to this distance. A point is never moved through a wall.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    max_snap_distance: f64,

    /// If [code]true[/code], a start or a target outside the map is moved to the nearest point inside. If
    /// [code]false[/code], the search fails with [constant NavPathResult.OUT_OF_BOUNDS].
    #[export]
    clamp_out_of_bounds: bool,

    /// If [code]true[/code], a warning is printed when [member clamp_out_of_bounds] moves a start or a target.
    #[export]
    clamp_warnings: bool,

    /// If [code]true[/code], waypoints that a straight line can skip are removed, and the path is pulled taut around
    /// corners.
    #[export_group(name = "Shaping")]
    #[export]
    los_optimization: bool,

    /// Half the size of an extra box that must also fit along shortcuts and curves, in metres. The box is aligned with
    /// the world's axes. At zero, no box is tested.
    #[export]
    #[var(set)]
    los_half_extents: Vector3,

    /// If [code]true[/code], shortcuts and curves are tested with physics casts instead of voxels, so they can pass
    /// closer to the level's colliders. This is much slower, and runs on the main thread. Edits and costs still apply.
    /// An immediate query that can't access physics uses the voxels instead.
    #[export]
    los_use_physics: bool,

    /// If [code]true[/code], physics casts test the colliders that the map is baked from. If [code]false[/code], they
    /// test [member los_collision_mask], and the agent may touch colliders that are not in that mask. See
    /// [member los_use_physics].
    #[export]
    los_use_map_mask: bool,

    /// The physics layers that casts test if [member los_use_map_mask] is off. Casts always ignore agents.
    #[export(flags_3d_physics)]
    #[var(set)]
    los_collision_mask: i64,

    /// The clearance between the agent's body and walls at the path's corners, in metres. Corners are pushed away from
    /// walls up to this distance, where there is room.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    obstacle_avoidance_distance: f64,

    /// If [code]true[/code], the result also has a [member NavPathResult.smoothed_path], whose corners are quadratic
    /// Bézier curves. A curve is only as wide as the free space allows, so raise [member obstacle_avoidance_distance]
    /// for wider curves.
    #[export]
    include_smoothed_path: bool,

    /// The number of points in each curved corner of the smoothed path.
    #[export(range = (1.0, 50.0, 1.0, or_greater))]
    #[var(set)]
    smoothness: i64,

    /// If [code]true[/code], the points of the path and of the smoothed path are dropped onto the surface below them.
    /// The agent then touches that surface. Walkers don't need this option.
    #[export]
    floor_path: bool,

    /// If [code]true[/code], the start is the first point of the path and of the smoothed path.
    #[export]
    include_start: bool,

    /// If [code]true[/code], paths may use links: [NavLink3D] nodes and, for a walker, the baked drops and jumps.
    #[export_group(name = "Links and Areas")]
    #[export]
    use_links: bool,

    /// The agent's navigation layers. The agent may use a [NavLink3D] or enter a [NavArea3D] only if they share at
    /// least one layer. Drops and jumps are on layer 1.
    #[export(flags_3d_navigation)]
    #[var(set)]
    navigation_layers: i64,
    /// This agent's own costs for areas. Each key is an area's name. Each value is the cost of one metre in that area,
    /// and replaces [member NavArea3D.travel_cost]. [constant @GDScript.INF] closes the areas with that name.
    #[var(get, set, hint = TYPE_STRING, hint_string = "21:;3:", usage_flags = [DEFAULT])]
    area_costs: PhantomVar<Loose<AnyDictionary>>,
    /// The names of the areas that the agent's whole body must stay inside, like a fish in water. If the array is
    /// empty, the agent is not confined.
    #[var(get, set, hint = ARRAY_TYPE, hint_string = "StringName", usage_flags = [DEFAULT])]
    confine_to_areas: PhantomVar<Loose<AnyArray>>,

    /// The largest number of steps that a search may take in one frame. At 0, only the frame budget limits the search.
    /// When time is short, searches share the time in proportion to their batch sizes. See [NavigatorManager].
    #[export_group(name = "Request")]
    #[export(range = (0.0, 10_000.0, 1.0, or_greater))]
    #[var(set)]
    batch_size: i64,

    /// The priority of the searches that use these settings. Searches with a higher priority run first. Searches with a
    /// lower priority still get occasional turns, so they always finish.
    #[export]
    #[var(set)]
    priority: i64,

    /// A text that is copied to [member NavPathResult.id]. Use it to tell results apart.
    #[export]
    id: GString,

    /// If [code]true[/code], the statistics of each search are printed.
    #[export]
    debug: bool,

    costs: VarDictionary,
    confines: Array<StringName>,
    /// The digest of the access whose names were last noted as used.
    noted: AtomicU64,
}

/// Counts the changes, in any settings, of the agent's type, size and way of moving, and of what is closed to it.
static SIZE_REVISION: AtomicU64 = AtomicU64::new(0);

pub(crate) fn size_revision() -> u64 {
    SIZE_REVISION.load(Relaxed)
}

/// In the order of the `GRID_` constants.
pub(crate) const GRID_TYPES: [GridType; 4] = [
    GridType::Normal,
    GridType::Hybrid,
    GridType::LowLod,
    GridType::Surface,
];

pub(crate) fn grid_constant(grid_type: GridType) -> i64 {
    (0..)
        .zip(GRID_TYPES)
        .find(|(_, other)| *other == grid_type)
        .map_or(0, |(constant, _)| constant)
}

#[godot_api]
impl IResource for NavPathSettings {
    fn init(base: Base<Resource>) -> Self {
        let defaults = Settings::default();
        Self {
            base,
            agent_type: Self::AGENT_FLYER,
            agent_height: decimal(defaults.agent_height),
            ledge_margin: decimal(defaults.ledge_margin),
            max_jump_height: decimal(defaults.max_jump_height),
            max_jump_distance: decimal(defaults.max_jump_distance),
            max_drop_height: decimal(defaults.max_drop_height),
            min_turn_radius: decimal(defaults.flight.min_turn_radius),
            max_climb_angle: decimal(defaults.flight.max_climb_angle),
            preferred_height: decimal(defaults.flight.preferred_height),
            use_links: defaults.use_links,
            navigation_layers: defaults.navigation_layers.into(),
            agent_radius: decimal(defaults.agent_radius),
            grid_type: grid_constant(defaults.grid_type),
            heuristic_weight: decimal(defaults.heuristic_weight),
            accept_incomplete_path: defaults.accept_incomplete_path,
            max_snap_distance: decimal(defaults.max_snap_distance),
            clamp_out_of_bounds: defaults.clamp_out_of_bounds,
            clamp_warnings: false,
            los_optimization: defaults.los_optimization,
            reduce_directions: defaults.reduce_directions,
            search_depth: decimal(defaults.search_depth),
            los_half_extents: convert::vector(defaults.los_half_extents),
            los_use_physics: false,
            los_use_map_mask: true,
            los_collision_mask: 1,
            obstacle_avoidance_distance: decimal(defaults.obstacle_avoidance_distance),
            include_smoothed_path: defaults.include_smoothed_path,
            smoothness: defaults.smoothness.into(),
            floor_path: defaults.floor_path,
            include_start: defaults.include_start,
            batch_size: 0,
            priority: 0,
            id: GString::new(),
            debug: false,
            area_costs: PhantomVar::default(),
            confine_to_areas: PhantomVar::default(),
            costs: VarDictionary::new(),
            confines: Array::new(),
            noted: AtomicU64::new(0),
        }
    }
}

#[godot_api]
impl NavPathSettings {
    /// The agent is a flyer: a sphere centred on its position, which can go wherever it fits.
    #[constant]
    pub const AGENT_FLYER: i64 = 0;

    /// The agent is a walker: an upright capsule whose position is its feet. A walker stays on floors, and can use
    /// drops and jumps.
    #[constant]
    pub const AGENT_WALKER: i64 = 1;

    /// The search uses every voxel. This is much slower, but finds the cheapest path on the grid if
    /// [member heuristic_weight] is 1.
    #[constant]
    const GRID_NORMAL: i64 = 0;

    /// The search uses coarse cells first, and voxels only where needed. It finds a path whenever
    /// [constant GRID_NORMAL] does.
    #[constant]
    const GRID_HYBRID: i64 = 1;

    /// The search uses only coarse cells that are completely free, so the path stays in wide spaces. The start and the
    /// target are connected to the nearest free cells through voxels.
    #[constant]
    const GRID_LOW_LOD: i64 = 2;

    /// The path stays next to floors, walls and ceilings. Use this grid for crawlers. A start or a target in open space
    /// is snapped to a surface.
    #[constant]
    const GRID_SURFACE: i64 = 3;

    #[func]
    fn set_agent_type(&mut self, value: i64) {
        SIZE_REVISION.fetch_add(1, Relaxed);
        match value {
            Self::AGENT_FLYER | Self::AGENT_WALKER => self.agent_type = value,
            _ => log_error!(
                "NavPathSettings: agent_type can't be {value}: use AGENT_FLYER or AGENT_WALKER."
            ),
        }
    }

    #[func]
    fn set_agent_height(&mut self, value: f64) {
        SIZE_REVISION.fetch_add(1, Relaxed);
        self.change(|this| &mut this.agent_height, value);
    }

    #[func]
    fn set_navigation_layers(&mut self, layers: i64) {
        SIZE_REVISION.fetch_add(1, Relaxed);
        self.navigation_layers = convert::layers(layers);
    }

    #[func]
    fn get_area_costs(&self) -> Loose<AnyDictionary> {
        Loose(self.costs.clone().upcast_any_dictionary())
    }

    #[func]
    fn get_confine_to_areas(&self) -> Loose<AnyArray> {
        Loose(self.confines.clone().upcast_any_array())
    }

    #[func]
    fn set_area_costs(&mut self, costs: Loose<AnyDictionary>) {
        let mut own = VarDictionary::new();
        costs
            .0
            .iter_shared()
            .for_each(|(name, cost)| own.set(&name, &cost));
        self.set_areas(own, self.confines.clone());
    }

    #[func]
    fn set_confine_to_areas(&mut self, names: Loose<AnyArray>) {
        let name = |it| {
            Ok(StringName::from(&area_names::name_of(
                &it,
                "confine_to_areas",
            )?))
        };
        match names
            .0
            .iter_shared()
            .map(name)
            .collect::<Result<_, String>>()
        {
            Ok(names) => self.set_areas(self.costs.clone(), names),
            Err(error) => log_error!("NavPathSettings: {error}."),
        }
    }

    #[func]
    fn set_search_depth(&mut self, value: f64) {
        self.change(|this| &mut this.search_depth, value);
    }

    #[func]
    fn set_los_half_extents(&mut self, value: Vector3) {
        self.change(|this| &mut this.los_half_extents, value);
    }

    #[func]
    fn set_los_collision_mask(&mut self, mask: i64) {
        self.los_collision_mask = convert::layers(mask);
    }

    #[func]
    fn set_obstacle_avoidance_distance(&mut self, value: f64) {
        self.change(|this| &mut this.obstacle_avoidance_distance, value);
    }

    #[func]
    fn set_smoothness(&mut self, value: i64) {
        self.change(|this| &mut this.smoothness, value);
    }

    #[func]
    fn set_batch_size(&mut self, value: i64) {
        self.change(|this| &mut this.batch_size, value);
    }

    #[func]
    fn set_priority(&mut self, value: i64) {
        self.change(|this| &mut this.priority, value);
    }

    #[func]
    fn set_ledge_margin(&mut self, value: f64) {
        SIZE_REVISION.fetch_add(1, Relaxed);
        self.change(|this| &mut this.ledge_margin, value);
    }

    #[func]
    fn set_agent_radius(&mut self, value: f64) {
        SIZE_REVISION.fetch_add(1, Relaxed);
        self.change(|this| &mut this.agent_radius, value);
    }

    #[func]
    fn set_max_jump_height(&mut self, value: f64) {
        self.change(|this| &mut this.max_jump_height, value);
    }

    #[func]
    fn set_max_jump_distance(&mut self, value: f64) {
        self.change(|this| &mut this.max_jump_distance, value);
    }

    #[func]
    fn set_max_drop_height(&mut self, value: f64) {
        self.change(|this| &mut this.max_drop_height, value);
    }

    #[func]
    fn set_min_turn_radius(&mut self, value: f64) {
        SIZE_REVISION.fetch_add(1, Relaxed);
        self.change(|this| &mut this.min_turn_radius, value);
    }

    #[func]
    fn set_max_climb_angle(&mut self, value: f64) {
        SIZE_REVISION.fetch_add(1, Relaxed);
        self.change(|this| &mut this.max_climb_angle, value);
    }

    #[func]
    fn set_preferred_height(&mut self, value: f64) {
        self.change(|this| &mut this.preferred_height, value);
    }

    #[func]
    fn set_grid_type(&mut self, value: i64) {
        SIZE_REVISION.fetch_add(1, Relaxed);
        match (0..GRID_TYPES.len() as i64).contains(&value) {
            true => self.grid_type = value,
            false => log_error!(
                "NavPathSettings: grid_type can't be {value}: use one of the GRID_ constants."
            ),
        }
    }

    #[func]
    fn set_heuristic_weight(&mut self, value: f64) {
        self.change(|this| &mut this.heuristic_weight, value);
    }

    #[func]
    fn set_max_snap_distance(&mut self, value: f64) {
        self.change(|this| &mut this.max_snap_distance, value);
    }
}

impl NavPathSettings {
    /// Sets a field, unless the value is out of range.
    fn change<T: Copy>(&mut self, field: fn(&mut Self) -> &mut T, value: T) {
        let before = std::mem::replace(field(self), value);
        if let Err(error) = self.validate() {
            *field(self) = before;
            log_error!("NavPathSettings: {error}.");
        }
    }

    fn set_areas(&mut self, costs: VarDictionary, confines: Array<StringName>) {
        SIZE_REVISION.fetch_add(1, Relaxed);
        match area_names::filter_of(&costs, &confines) {
            Ok(_) => (self.costs, self.confines) = (costs, confines),
            Err(error) => log_error!("NavPathSettings: {error}."),
        }
    }

    pub(crate) fn area_names(&self) -> Vec<String> {
        let costs = self.costs.iter_shared().map(|(name, _)| name.to_string());
        let names = costs.chain(self.confines.iter_shared().map(|it| it.to_string()));
        names.filter(|name| !name.is_empty()).collect()
    }
}
