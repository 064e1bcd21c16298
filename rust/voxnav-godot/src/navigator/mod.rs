//! Navigator3D: an agent's path. This file has its properties.

mod avoiding;
mod blocking;
mod body;
mod climbing;
mod driving;
mod following;
mod searching;
mod showing;
mod ticking;

pub use avoiding::avoid;
use avoiding::{AVOIDING, Avoidance};
use blocking::Blockage;
pub use blocking::watch_speeds;
use body::Body;
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Node3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use searching::Prospect;
use ticking::IN_TREE;
pub use ticking::{begin_searches, physics_tick};
use voxnav_core::agent::{Agent, AvoidanceParams, BlockingParams, FollowParams, Moment};
use voxnav_core::exec::Ticket;

use crate::convert::{self, decimal};
use crate::map_link::MapLink;
use crate::node_ref::NodeRef;
use crate::path_result::NavPathResult;
use crate::path_settings::NavPathSettings;
use crate::{drawing, own_resource, own_settings, runtime};

/// Keeps a path from its parent to a target, and says where to go next.
///
/// It never moves anything. Set [member target_position] or [member target_node], and in each
/// physics frame move the parent toward [method get_next_path_position]:
///
/// ```gdscript
/// navigator.target_position = player.global_position
/// if not navigator.is_navigation_finished():
///     velocity = global_position.direction_to(navigator.get_next_path_position()) * 6.0
///     move_and_slide()
/// ```
///
/// Members that [NavigationAgent3D] has too mean the same here. A body with a Navigator3D is never baked.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct Navigator3D {
    base: Base<Node3D>,

    /// How paths are searched. A new navigator has its own. Without any, the mapper's
    /// [member NavigationMapper3D.default_settings] apply. Each instance of a scene, and each duplicate, gets its own
    /// copy of built-in settings. Settings in a file are shared.
    #[export]
    #[var(set)]
    settings: Option<Gd<NavPathSettings>>,

    /// The [NavigationMapper3D] or [NavHeightMapper3D] to use. Without one, each search takes the mapper that the agent is in, else the nearest.
    #[var(get, set, hint = NODE_TYPE, hint_string = "NavigationMapper3D,NavHeightMapper3D", usage_flags = [DEFAULT])]
    mapper: PhantomVar<Option<Gd<Node3D>>>,

    /// The agent's radius. At 0 it is that of the sphere or upright capsule round the parent's collision shapes, or, if
    /// there are none, [member NavPathSettings.agent_radius].
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    radius: f64,

    /// A walker's height. At 0 it is that of the parent's collision shapes, or, if there are none,
    /// [member NavPathSettings.agent_height].
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    height: f64,

    /// Where to go, as a global position. Each assignment ends in one [signal navigation_finished]. It may also be
    /// set in every frame, and the signal then comes once for each arrival. If the level is moved, the target moves with it.
    #[export_group(name = "Target")]
    #[export]
    #[var(get, set)]
    target_position: PhantomVar<Vector3>,

    /// A node to follow. It wins over [member target_position]. Freeing or clearing it stops the navigator.
    #[export]
    #[var(get, set)]
    target_node: PhantomVar<Option<Gd<Node3D>>>,

    /// Added to the target's global position: to aim at a player's head instead of their feet, say.
    #[export]
    #[var(set)]
    target_offset: Vector3,

    /// How near a waypoint counts as reaching it. The navigator moves on only once the way to the
    /// next one is clear, so a large value cuts no corner.
    #[export_group(name = "Following")]
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    path_desired_distance: f64,

    /// How near the parent's origin must come to the target to reach it. See [method is_target_reached].
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    target_desired_distance: f64,

    /// How far the agent may stray from its path before it searches again.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    path_max_distance: f64,

    /// Subtracted from the height of [method get_next_path_position] and [method get_final_position]. It changes no search, so an
    /// agent that uses it must have that much room to spare.
    #[export(range = (-10.0, 10.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    path_height_offset: f64,

    /// The least time between two searches for a target that moves. A new destination is searched for at once.
    #[export_group(name = "Repathing")]
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    repath_interval: f64,

    /// How far the target must move to cause a new search.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    repath_distance: f64,

    /// Whether it steers round other navigators that have this on. Set [member velocity] in each
    /// physics frame, and move by the one that [signal velocity_computed] gives.
    #[export_group(name = "Avoidance")]
    #[export]
    #[var(set)]
    avoidance_enabled: bool,

    /// The velocity that the agent wants. It holds until it is set again, or navigation finishes.
    #[var(set)]
    velocity: Vector3,

    /// The highest speed that avoidance gives.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    max_speed: f64,

    /// How far away other agents are noticed.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    neighbor_distance: f64,

    /// How many of the nearest agents are avoided.
    #[export(range = (0.0, 100.0, 1.0, or_greater))]
    #[var(set)]
    max_neighbors: i64,

    /// For how long a velocity should be safe from other agents. With more, the agent gives way
    /// sooner, and is slower in a crowd.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    time_horizon_agents: f64,

    /// The avoidance layers that this agent is on.
    #[export]
    #[var(set, hint = LAYERS_AVOIDANCE)]
    avoidance_layers: i64,

    /// The avoidance layers whose agents it avoids.
    #[export]
    #[var(set, hint = LAYERS_AVOIDANCE)]
    avoidance_mask: i64,

    /// From 0 to 1. It doesn't give way to agents with a lower priority: they do all the avoiding.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    avoidance_priority: f64,

    /// Whether the agent blocks once it has stopped: it then stays where it is, and others' paths lead
    /// round it.
    #[export_group(name = "Blocking")]
    #[export]
    #[var(set)]
    block_after_duration: bool,

    /// How long it must stay under [member block_speed_threshold] to start blocking.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    time_to_block: f64,

    /// Below this speed it counts as stopped. Keep it under the speed at which the agent travels.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    block_speed_threshold: f64,

    /// What its block costs others: a metre through it counts as [code]1 / (1 - block_value)[/code].
    /// It stays below 1, so that an agent never seals the only way.
    #[export(range = (0.0, 0.999, 0.001))]
    #[var(set)]
    block_value: f64,

    /// Whether it looks for a way to get nearer its target while it blocks.
    #[export]
    #[var(set)]
    unblock_after_duration: bool,

    /// The time between those looks.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    time_to_unblock: f64,

    /// How much nearer the target a path must end for the agent to unblock. A path ends where it
    /// first enters another agent's block.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    distance_reduction_threshold: f64,

    /// Whether it unblocks when it is moved faster than [member unblock_speed_threshold].
    #[export]
    #[var(set)]
    unblock_at_speed: bool,

    /// Above this speed it unblocks, in that same tick.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    unblock_speed_threshold: f64,

    /// Draw its path in the running game too. The editor's Debug > Visible Navigation does so for all nodes.
    #[export_group(name = "Debug")]
    #[export]
    #[var(set)]
    debug_enabled: bool,

    /// Draw its path with [member debug_path_custom_color] and [member debug_path_custom_point_size].
    #[export]
    debug_use_custom: bool,

    /// The colour of its path, if [member debug_use_custom] is on.
    #[export]
    debug_path_custom_color: Color,

    /// The size of its waypoints, if [member debug_use_custom] is on. The usual size is 4.
    #[export(range = (0.0, 50.0, 0.01, or_greater))]
    #[var(set)]
    debug_path_custom_point_size: f64,

    /// What it is doing, in a few words.
    #[export_group(name = "Statistics", prefix = "stats_")]
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    stats_state: PhantomVar<GString>,

    /// The [member NavPathResult.description] of its last search.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    stats_result: PhantomVar<GString>,

    /// The length of its last search's path.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    stats_length: PhantomVar<f64>,

    /// The cost of that path.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    stats_cost: PhantomVar<f64>,

    /// The steps that its last search took.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    stats_iterations: PhantomVar<i64>,

    /// The microseconds of work that it took.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    stats_cpu_usec: PhantomVar<i64>,

    /// The frames that it took.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    stats_frames: PhantomVar<i64>,

    /// All that the editor's preview was searched for.
    previewed: String,
    /// As of the editor's last look.
    warned: Vec<String>,
    avoidance: Avoidance,
    blockage: Blockage,
    chosen_mapper: NodeRef<Node3D>,
    followed_node: NodeRef<Node3D>,
    pursuit: Agent,
    driver: driving::Driver,
    /// The map of the latest search.
    map: Option<MapLink>,
    /// Measured when first needed, and again for each search.
    body: Option<Body>,
    /// Seconds until an agent that isn't searching looks for the map that it is in.
    map_check_in: f32,
    /// The radius of the latest search, unless its path was dropped on to the floor.
    search_radius: Option<f32>,
    /// Its height, if it was for a walker.
    search_height: Option<f32>,
    /// The agent's radius and height as of that search.
    search_size: Option<(f32, Option<f32>)>,
    /// Seconds until the parent is next measured.
    body_check_in: f32,
    /// The last one that took a search of its own, with the target, the start and the moment that it is for.
    prospect: Option<((Vec3, Vector3, Moment), Prospect)>,
    /// The physics tick in which its timers last ran.
    last_tick: Option<u64>,
    /// Whether a script or a follower has brought it up to date since then.
    was_asked: bool,
    /// While it is in the tree.
    own_node: NodeRef<Node3D>,
    parent: NodeRef<Node3D>,
    search: Option<Ticket>,
    result: Option<Gd<NavPathResult>>,
}

#[godot_api]
impl INode3D for Navigator3D {
    fn init(base: Base<Node3D>) -> Self {
        let (rules, params, blocks) = (
            FollowParams::default(),
            AvoidanceParams::default(),
            BlockingParams::default(),
        );
        Self {
            base,
            settings: Some(NavPathSettings::new_gd()),
            mapper: PhantomVar::default(),
            radius: 0.0,
            height: 0.0,
            target_position: PhantomVar::default(),
            target_node: PhantomVar::default(),
            target_offset: Vector3::ZERO,
            path_desired_distance: decimal(rules.path_desired_distance),
            target_desired_distance: decimal(rules.target_desired_distance),
            path_max_distance: decimal(rules.path_max_distance),
            path_height_offset: 0.0,
            repath_interval: decimal(rules.repath_interval),
            repath_distance: decimal(rules.repath_distance),
            avoidance_enabled: false,
            velocity: Vector3::ZERO,
            max_speed: decimal(params.max_speed),
            neighbor_distance: decimal(params.neighbor_distance),
            max_neighbors: params.max_neighbors as i64,
            time_horizon_agents: decimal(params.time_horizon),
            avoidance_layers: params.layers.into(),
            avoidance_mask: params.mask.into(),
            avoidance_priority: decimal(params.priority),
            block_after_duration: blocks.block_after_duration,
            time_to_block: decimal(blocks.time_to_block),
            block_speed_threshold: decimal(blocks.block_speed_threshold),
            unblock_after_duration: blocks.unblock_after_duration,
            time_to_unblock: decimal(blocks.time_to_unblock),
            distance_reduction_threshold: decimal(blocks.distance_reduction_threshold),
            unblock_at_speed: blocks.unblock_at_speed,
            unblock_speed_threshold: decimal(blocks.unblock_speed_threshold),
            block_value: 0.95,
            debug_enabled: false,
            debug_use_custom: false,
            debug_path_custom_color: Color::WHITE,
            debug_path_custom_point_size: showing::USUAL_POINT_SIZE,
            previewed: String::new(),
            warned: Vec::new(),
            stats_state: PhantomVar::default(),
            stats_result: PhantomVar::default(),
            stats_length: PhantomVar::default(),
            stats_cost: PhantomVar::default(),
            stats_iterations: PhantomVar::default(),
            stats_cpu_usec: PhantomVar::default(),
            stats_frames: PhantomVar::default(),
            avoidance: Avoidance::default(),
            blockage: Blockage::default(),
            chosen_mapper: NodeRef::default(),
            followed_node: NodeRef::default(),
            pursuit: Agent::default(),
            driver: driving::Driver::default(),
            map: None,
            body: None,
            map_check_in: 0.0,
            search_radius: None,
            search_height: None,
            search_size: None,
            body_check_in: 0.0,
            prospect: None,
            last_tick: None,
            was_asked: false,
            own_node: NodeRef::NONE,
            parent: NodeRef::NONE,
            search: None,
            result: None,
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warned.iter().map(GString::from).collect()
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        own_settings::prepare_for_copy(property, "settings", &self.settings);
        own_resource::hide_from_defaults(property, "settings");
        // Or `duplicate()` would send the copy of a navigator that has no target to the origin.
        if property.property_name == "target_position" && !self.pursuit.has_target() {
            property.usage = PropertyUsageFlags::EDITOR;
        }
    }

    // A script's own `_enter_tree` would replace the virtual method, but not this.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                (self.body, self.last_tick) = (None, None);
                self.own_node = NodeRef::to(&self.to_gd().upcast());
                let parent = self.base().get_parent_node_3d();
                self.parent.set(parent.as_ref());
                drawing::enrol(&self.to_gd().upcast(), self.debug_enabled);
                if runtime::is_editor() {
                    return;
                }
                IN_TREE.add(self.base().instance_id());
                self.enrol_for_avoidance();
                self.enrol_for_blocking();
            }
            Node3DNotification::EXIT_TREE => {
                (self.own_node, self.parent) = Default::default();
                drawing::retire(&self.to_gd().upcast());
                IN_TREE.remove(self.base().instance_id());
                AVOIDING.remove(self.base().instance_id());
                self.withdraw_block();
            }
            Node3DNotification::PREDELETE => self.abandon_search(),
            _ => {}
        }
    }
}

// After the class, as its signals need a macro that the derive defines.
mod members;
