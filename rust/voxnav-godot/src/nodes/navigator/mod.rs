//! Navigator3D: an agent's path. This file has its properties.

mod avoiding;
mod climbing;
mod errands;
mod following;
mod polled;
mod publishing;
mod searching;
mod showing;

pub use errands::publish_read_patrols;
use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Node3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use voxnav_core::agent::{AvoidanceParams, BlockingParams, FollowParams};
use voxnav_core::world::AgentKey;

use super::own_resource;
use super::path_preview::PathPreview;
use crate::resources::own_settings;

use crate::resources::path_settings::NavPathSettings;
use crate::resources::place_query::NavPlaceQuery;
use crate::support::convert::decimal;
use crate::support::engine;
use crate::support::loose::Loose;
use crate::support::node_ref::NodeRef;
use crate::support::validate::Validator;
use crate::{drawing, server};

const CHECK: Validator = Validator("Navigator3D");

/// The `debug_path_custom_point_size` at which waypoints are three times as wide as their path.
const USUAL_POINT_SIZE: f64 = 4.0;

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

    /// A node to follow. It wins over [member target_position]. Freeing or clearing it stops the navigator.
    #[export]
    #[var(get, set)]
    target_node: PhantomVar<Option<Gd<Node3D>>>,

    /// Where to go, as a global position. Each assignment ends in one [signal navigation_finished]. It may also be
    /// set in every frame, and the signal then comes once for each arrival. If the level is moved, the target moves with it.
    #[export]
    #[var(get, set)]
    target_position: PhantomVar<Vector3>,

    /// How paths are searched. A new navigator has its own. Without any, the mapper's
    /// [member NavigationMapper3D.default_settings] apply. Each instance of a scene, and each duplicate, gets its own
    /// copy of built-in settings. Settings in a file are shared.
    #[export]
    #[var(set)]
    settings: Option<Gd<NavPathSettings>>,

    /// The [NavigationMapper3D] or [NavHeightMapper3D] to use. Without one, each search takes the mapper that the agent is in, else the nearest.
    #[var(get, set, hint = NODE_TYPE, hint_string = "NavigationMapper3D,NavHeightMapper3D", usage_flags = [DEFAULT])]
    mapper: PhantomVar<Option<Gd<Node3D>>>,

    /// Added to the target's global position: to aim at a player's head instead of their feet, say.
    #[export_group(name = "Target")]
    #[export]
    #[var(set)]
    target_offset: Vector3,
    /// With one, the agent doesn't go to its target. The target is the query's subject, and the agent goes to the best
    /// place, to within 20 cm, and keeps it for as long as that suits the query. Navigators never take the same place. If
    /// there is none, [signal path_failed] says so once, and the agent looks again every second.
    #[export]
    #[var(set)]
    place_query: Option<Gd<NavPlaceQuery>>,

    /// The nodes that the agent visits in turn while it has no target. After [method stop] it goes on with its round.
    #[export_group(name = "Patrol", prefix = "patrol_")]
    #[var(get, set, hint = ARRAY_TYPE, hint_string = "NodePath", usage_flags = [DEFAULT])]
    patrol_points: PhantomVar<Loose<AnyArray>>,
    /// The order in which it visits them: one of the [code]PATROL_[/code] constants.
    #[var(set, hint = ENUM, hint_string = "Loop,Ping Pong,Random", usage_flags = [DEFAULT])]
    patrol_mode: i64,
    /// How long it waits at each point.
    #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    patrol_wait: f64,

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

    /// How long the agent must make no headway to be [signal stuck]. At 0 it never is.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    stuck_time: f64,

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
    #[var(get, set)]
    velocity: PhantomVar<Vector3>,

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

    /// The time between those checks.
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

    key: AgentKey,
    patrol_paths: Array<NodePath>,
    chosen_mapper: NodeRef<Node3D>,
    followed_node: NodeRef<Node3D>,
    preview: PathPreview,
    /// The physics frame in which it was last drawn, and its position and velocity then.
    last_drawn: Option<(u64, Vector3, Vector3)>,
    /// The warnings at the editor's last check.
    warned: Vec<String>,
}

#[godot_api]
impl INode3D for Navigator3D {
    fn init(base: Base<Node3D>) -> Self {
        let (rules, avoidance, blocks) = (
            FollowParams::default(),
            AvoidanceParams::default(),
            BlockingParams::default(),
        );
        let settings = Some(NavPathSettings::new_gd());
        Self {
            key: server::add_agent(&base.to_init_gd(), settings.clone()),
            base,
            settings,
            mapper: PhantomVar::default(),
            radius: 0.0,
            height: 0.0,
            target_position: PhantomVar::default(),
            target_node: PhantomVar::default(),
            target_offset: Vector3::ZERO,
            place_query: None,
            patrol_points: PhantomVar::default(),
            patrol_paths: Array::new(),
            patrol_mode: 0,
            patrol_wait: 0.0,
            path_desired_distance: decimal(rules.path_desired_distance),
            target_desired_distance: decimal(rules.target_desired_distance),
            path_max_distance: decimal(rules.path_max_distance),
            path_height_offset: 0.0,
            stuck_time: decimal(rules.stuck_time),
            repath_interval: decimal(rules.repath_interval),
            repath_distance: decimal(rules.repath_distance),
            avoidance_enabled: false,
            velocity: PhantomVar::default(),
            max_speed: decimal(avoidance.max_speed),
            neighbor_distance: decimal(avoidance.neighbor_distance),
            max_neighbors: avoidance.max_neighbors as i64,
            time_horizon_agents: decimal(avoidance.time_horizon),
            avoidance_layers: avoidance.layers.into(),
            avoidance_mask: avoidance.mask.into(),
            avoidance_priority: decimal(avoidance.priority),
            block_after_duration: blocks.block_after_duration,
            time_to_block: decimal(blocks.time_to_block),
            block_speed_threshold: decimal(blocks.block_speed_threshold),
            unblock_after_duration: blocks.unblock_after_duration,
            time_to_unblock: decimal(blocks.time_to_unblock),
            distance_reduction_threshold: decimal(blocks.distance_reduction_threshold),
            unblock_at_speed: blocks.unblock_at_speed,
            unblock_speed_threshold: decimal(blocks.unblock_speed_threshold),
            block_value: decimal(blocks.block_value),
            debug_enabled: false,
            debug_use_custom: false,
            debug_path_custom_color: Color::WHITE,
            debug_path_custom_point_size: USUAL_POINT_SIZE,

            warned: Vec::new(),
            stats_state: PhantomVar::default(),
            stats_result: PhantomVar::default(),
            stats_length: PhantomVar::default(),
            stats_cost: PhantomVar::default(),
            stats_iterations: PhantomVar::default(),
            stats_cpu_usec: PhantomVar::default(),
            stats_frames: PhantomVar::default(),
            chosen_mapper: NodeRef::NONE,
            followed_node: NodeRef::NONE,
            preview: PathPreview::default(),
            last_drawn: None,
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warned.iter().map(GString::from).collect()
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        own_settings::prepare_for_copy(property, "settings", &self.settings);
        own_resource::hide_from_defaults(property, "settings");
        // Otherwise `duplicate()` of a navigator with no target would send the copy to the origin.
        if property.property_name == "target_position"
            && !server::read_agent(self.key, |agent| agent.own_target().is_some())
        {
            property.usage = PropertyUsageFlags::EDITOR;
        }
    }

    // A script's own `_enter_tree` would replace the virtual method, but not this.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                self.join_world();
                drawing::register(&self.to_gd().upcast(), self.debug_enabled);
            }
            Node3DNotification::EXIT_TREE => {
                self.leave_world();
                drawing::unregister(&self.to_gd().upcast());
            }
            Node3DNotification::LOCAL_TRANSFORM_CHANGED => {
                server::with(|state| state.source(self.key).map(|source| source.moved()));
            }
            _ if engine::changes_processing(what.into()) && self.base().is_inside_tree() => {
                self.publish_activity()
            }
            _ => {}
        }
    }
}

impl Drop for Navigator3D {
    fn drop(&mut self) {
        server::remove_agent(self.key);
    }
}

// After the class, as its signals need a macro that the derive defines.
mod members;
