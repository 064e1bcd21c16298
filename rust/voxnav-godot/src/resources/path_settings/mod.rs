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

/// One kind of agent, and how its paths are searched.
///
/// One bake serves agents of any size. Share a NavPathSettings file among all agents of a kind. A
/// request copies it, so a change never affects a search that is under way.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct NavPathSettings {
    base: Base<Resource>,

    /// [constant AGENT_FLYER] or [constant AGENT_WALKER].

    #[var(set, hint = ENUM, hint_string = "Flyer,Walker", usage_flags = [DEFAULT])]
    agent_type: i64,

    /// The radius of the sphere or the capsule that the agent fits in. Paths keep this far from everything baked,
    /// and a tenth of a voxel more. 0 is a point. A [Navigator3D] uses its own
    /// [member Navigator3D.radius] or its parent's shapes instead, if it has either.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    agent_radius: f64,

    /// The height of a walker's capsule. A [Navigator3D] uses its own [member Navigator3D.height] or its
    /// parent's shapes instead, if it has either.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    agent_height: f64,

    /// How far a walker's feet stay from a drop. At -1 that is its radius where there is room, and as
    /// little as half of it on a narrow bridge or ledge.
    #[export(range = (-1.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    ledge_margin: f64,

    /// The highest that a walker jumps up. At -1 it takes any jump that the bake has made: see
    /// [member NavigationMapData.jump_height].
    #[export_group(name = "Jumping")]
    #[export(range = (-1.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    max_jump_height: f64,

    /// A walker jumps across only where the places at which it stands are nearer than this. At -1 it takes
    /// any jump that the bake has made. It doesn't limit a hop straight on to a ledge, or off one.
    #[export(range = (-1.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    max_jump_distance: f64,

    /// The farthest that a walker drops or jumps down. At -1 it takes any drop that the bake has made.
    #[export(range = (-1.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    max_drop_height: f64,

    /// The radius of a flyer's tightest turn. Above 0, the whole path obeys it, and starts along the agent's
    /// heading. If there is no room for that, the result says so.
    #[export_group(name = "Flying")]
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    min_turn_radius: f64,

    /// The steepest that a flyer climbs or dives, in degrees. To gain height in little room, it spirals.
    #[export(range = (0.0, 90.0, 0.1, suffix = "°"))]
    #[var(set)]
    max_climb_angle: f64,

    /// Above 0, a flyer keeps its centre this far over the ground, where it can, between its start and its target.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    preferred_height: f64,

    /// Which grid is searched: one of the [code]GRID_[/code] constants.
    #[export_group(name = "Search")]
    #[var(set, hint = ENUM, hint_string = "Normal,Hybrid,Low LOD,Surface", usage_flags = [DEFAULT])]
    grid_type: i64,

    /// Trades shortness for speed: the higher, the more greedily the search heads for the target.
    /// At 1, [constant GRID_NORMAL] finds the shortest path that the voxels allow.
    #[export(range = (0.0, 5.0, 0.01, or_greater))]
    #[var(set)]
    heuristic_weight: f64,

    /// Move to 6 neighbours instead of 26. It is faster, and without [member los_optimization] the
    /// path runs along the axes.
    #[export]
    reduce_directions: bool,

    /// Give up with [constant NavPathResult.SEARCH_LIMIT] after searching this share of the volume.
    #[export(range = (0.01, 1.0, 0.01))]
    #[var(set)]
    search_depth: f64,

    /// If the target can't be reached, or is inside a solid or far from any floor, go to the closest point that can
    /// ([constant NavPathResult.INCOMPLETE]) instead of failing
    /// ([constant NavPathResult.UNREACHABLE]).
    #[export_group(name = "Endpoints")]
    #[export]
    accept_incomplete_path: bool,

    /// How far, beyond the agent's radius, a start or target where the agent doesn't fit may be
    /// moved to free space. It is never moved through a wall.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    max_snap_distance: f64,

    /// Move a start or target that is outside the map to the nearest point inside, instead of
    /// failing with [constant NavPathResult.OUT_OF_BOUNDS].
    #[export]
    clamp_out_of_bounds: bool,

    /// Print a warning whenever a start or target is clamped.
    #[export]
    clamp_warnings: bool,

    /// Drop the waypoints that a straight line can skip, and pull the path taut round corners.
    #[export_group(name = "Shaping")]
    #[export]
    los_optimization: bool,

    /// If not zero, shortcuts and curves also sweep a box of these half extents, along the world's axes.
    #[export]
    #[var(set)]
    los_half_extents: Vector3,

    /// Test shortcuts and curves by physics casts instead of voxels, so that they can pass nearer to
    /// the level. It is far slower, and takes place on the main thread. Edits and costs still count.
    /// An immediate query that can't reach physics uses the voxels.
    #[export]
    los_use_physics: bool,

    /// Cast against the colliders that the map is baked from. Off, against [member los_collision_mask],
    /// and the agent may then touch what that mask leaves out.
    #[export]
    los_use_map_mask: bool,

    /// The physics layers that casts test when [member los_use_map_mask] is off. Agents never count.
    #[export(flags_3d_physics)]
    #[var(set)]
    los_collision_mask: i64,

    /// Push the path's corners until the agent's body is this far from obstacles, where there is room.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    obstacle_avoidance_distance: f64,

    /// Also give a [member NavPathResult.smoothed_path], whose corners are quadratic Bézier curves. A
    /// curve is only as wide as stays clear, so [member obstacle_avoidance_distance] makes them wider.
    #[export]
    include_smoothed_path: bool,

    /// The points of the smoothed path for each corner.
    #[export(range = (1.0, 50.0, 1.0, or_greater))]
    #[var(set)]
    smoothness: i64,

    /// Drop the points of both paths on to the surface below them. The agent then touches it.
    #[export]
    floor_path: bool,

    /// Whether the first point of both paths is the start.
    #[export]
    include_start: bool,

    /// Whether paths may take links: [NavLink3D]s and, for a walker, the bake's drops and jumps.
    #[export_group(name = "Links and Areas")]
    #[export]
    use_links: bool,

    /// The layers of the links that paths may take, and of the [NavArea3D]s that are open to the agent. Drops and
    /// jumps are on the first.
    #[export(flags_3d_navigation)]
    #[var(set)]
    navigation_layers: i64,
    /// From an area's name to what a metre in it costs this agent, in place of its [member NavArea3D.travel_cost].
    /// [constant @GDScript.INF] closes the areas of that name.
    #[var(get, set, hint = TYPE_STRING, hint_string = "21:;3:", usage_flags = [DEFAULT])]
    area_costs: PhantomVar<Loose<AnyDictionary>>,
    /// Unless it is empty, the agent's body stays inside the areas of these names, as a fish does in water.
    #[var(get, set, hint = ARRAY_TYPE, hint_string = "StringName", usage_flags = [DEFAULT])]
    confine_to_areas: PhantomVar<Loose<AnyArray>>,

    /// The most search steps in one frame, or 0 to leave that to the shared budget. When time is
    /// short, searches share it in proportion to their batches. See [NavigatorManager].
    #[export_group(name = "Request")]
    #[export(range = (0.0, 10_000.0, 1.0, or_greater))]
    #[var(set)]
    batch_size: i64,

    /// Searches of a higher priority go first. Lower ones still get a turn now and then.
    #[export]
    #[var(set)]
    priority: i64,

    /// Comes back as [member NavPathResult.id], to tell results apart.
    #[export]
    id: GString,

    /// Print the statistics of each search.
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
    /// A sphere about its position, which goes wherever it fits.
    #[constant]
    pub const AGENT_FLYER: i64 = 0;

    /// An upright capsule whose position is its feet. It keeps to floors, and takes drops and jumps.
    #[constant]
    pub const AGENT_WALKER: i64 = 1;

    /// Searches every voxel. It is exact at a [member heuristic_weight] of 1, and far slower.
    #[constant]
    const GRID_NORMAL: i64 = 0;

    /// Searches coarse cells first, and voxels only where needed. It finds a path whenever
    /// [constant GRID_NORMAL] does.
    #[constant]
    const GRID_HYBRID: i64 = 1;

    /// Searches only coarse cells that are wholly free, so it keeps to wide spaces. The ends join the
    /// nearest such cells by voxels.
    #[constant]
    const GRID_LOW_LOD: i64 = 2;

    /// Stays beside a surface, walls and ceilings too: for whatever crawls. Ends in open space are
    /// snapped to one.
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
