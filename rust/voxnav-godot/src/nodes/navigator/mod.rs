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

/// Keeps a path from its parent to a target up to date, and tells you where to move next.
///
/// The navigator doesn't move its parent. Set [member target_position] or [member target_node]. Then add a
/// [NavFollower3D], or move the parent towards [method get_next_path_position] in each physics tick:
///
/// ```gdscript
/// navigator.target_position = player.global_position
/// if not navigator.is_navigation_finished():
///     velocity = global_position.direction_to(navigator.get_next_path_position()) * 6.0
///     move_and_slide()
/// ```
///
/// Members with the same name as in [NavigationAgent3D] have the same meaning. A body that has a Navigator3D as a child
/// is never baked.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct Navigator3D {
    base: Base<Node3D>,

    /// The agent's radius, in metres. At 0, the navigator uses the radius of the sphere or upright capsule around the
    /// parent's collision shapes. If the parent has no shapes, 0 uses [member NavPathSettings.agent_radius].
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    radius: f64,

    /// A walker's height, in metres. At 0, the navigator uses the height of the parent's collision shapes. If the
    /// parent has no shapes, 0 uses [member NavPathSettings.agent_height].
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    height: f64,

    /// The node that the agent chases. This overrides [member target_position]. If you free the node or clear this
    /// property, the navigator stops.
    #[export]
    #[var(get, set)]
    target_node: PhantomVar<Option<Gd<Node3D>>>,

    /// The global position that the agent goes to. [signal navigation_finished] is emitted once for each assignment.
    /// You can also set this property in every frame, and the signal is then emitted once for each arrival. If the
    /// level moves, the target moves with the level.
    #[export]
    #[var(get, set)]
    target_position: PhantomVar<Vector3>,

    /// The agent's type, and the options for its searches. A new navigator has its own settings. If this is
    /// [code]null[/code], the mapper's [member NavigationMapper3D.default_settings] apply.
    ///
    /// Each instance of a scene, and each duplicate of the node, gets its own copy of built-in settings. To share
    /// settings between agents, save the settings as a file.
    #[export]
    #[var(set)]
    settings: Option<Gd<NavPathSettings>>,

    /// The [NavigationMapper3D] or [NavHeightMapper3D] to use. If this is not set, each search uses the mapper that
    /// contains the agent, or otherwise the nearest mapper.
    #[var(get, set, hint = NODE_TYPE, hint_string = "NavigationMapper3D,NavHeightMapper3D", usage_flags = [DEFAULT])]
    mapper: PhantomVar<Option<Gd<Node3D>>>,

    /// An offset that is added to the target's global position, in metres. For example, use it to aim at a player's
    /// head instead of the feet.
    #[export_group(name = "Target")]
    #[export]
    #[var(set)]
    target_offset: Vector3,
    /// If this is set, the agent goes to the best place that matches the query, instead of going to its target. The
    /// target becomes the query's subject. The agent stops within 20 cm of the place, and keeps the place while it
    /// still matches.
    ///
    /// Two navigators never take the same place. If no place matches, [signal path_failed] is emitted once, and the
    /// navigator searches again every second.
    #[export]
    #[var(set)]
    place_query: Option<Gd<NavPlaceQuery>>,

    /// The nodes that the agent visits one after another while it has no target. Call [method stop] to clear the target
    /// and resume the patrol.
    #[export_group(name = "Patrol", prefix = "patrol_")]
    #[var(get, set, hint = ARRAY_TYPE, hint_string = "NodePath", usage_flags = [DEFAULT])]
    patrol_points: PhantomVar<Loose<AnyArray>>,
    /// The order in which the agent visits its [member patrol_points]. Use one of the [code]PATROL_[/code] constants.
    #[var(set, hint = ENUM, hint_string = "Loop,Ping Pong,Random", usage_flags = [DEFAULT])]
    patrol_mode: i64,
    /// The time that the agent waits at each patrol point, in seconds.
    #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    patrol_wait: f64,

    /// The distance within which a waypoint counts as reached, in metres. The navigator moves on only when the way to
    /// the next waypoint is clear, so a large value doesn't make the agent cut corners.
    #[export_group(name = "Following")]
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    path_desired_distance: f64,

    /// The distance from the parent's origin within which the target counts as reached, in metres. See
    /// [method is_target_reached].
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    target_desired_distance: f64,

    /// The distance that the agent may be from its path, in metres. Beyond this distance, the navigator searches again.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    path_max_distance: f64,

    /// The height that is subtracted from [method get_next_path_position] and [method get_final_position], in metres.
    /// Searches ignore this offset, so make sure that the agent has this much spare room.
    #[export(range = (-10.0, 10.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    path_height_offset: f64,

    /// The time without progress after which [signal stuck] is emitted, in seconds. At 0, the signal is never emitted.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    stuck_time: f64,

    /// The shortest time between two searches for a moving target, in seconds. The search for a new destination doesn't
    /// wait for this interval.
    #[export_group(name = "Repathing")]
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    repath_interval: f64,

    /// The distance that the target must move before the navigator searches again, in metres.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    repath_distance: f64,

    /// If [code]true[/code], the navigator steers around other agents that have avoidance on. A [NavFollower3D] needs
    /// no further setup. If your script moves the body, set [member velocity] in each physics tick, and move the body
    /// with the safe velocity from [signal velocity_computed].
    #[export_group(name = "Avoidance")]
    #[export]
    #[var(set)]
    avoidance_enabled: bool,

    /// The velocity that the agent wants to move at, which avoidance turns into a safe velocity. The value is kept
    /// until you set it again, or until navigation finishes.
    #[var(get, set)]
    velocity: PhantomVar<Vector3>,

    /// The highest speed of the safe velocity, in metres per second. While [member avoidance_enabled] is on, this also
    /// limits a follower's [member NavFollower3D.speed], so raise both for a fast agent.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    max_speed: f64,

    /// The distance within which avoidance considers other agents, in metres.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    neighbor_distance: f64,

    /// The largest number of other agents that avoidance plans for. The nearest agents are chosen.
    #[export(range = (0.0, 100.0, 1.0, or_greater))]
    #[var(set)]
    max_neighbors: i64,

    /// How far ahead avoidance looks for collisions with other agents, in seconds. With a higher value, the agent gives
    /// way sooner, but is slower in a crowd.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    time_horizon_agents: f64,

    /// The avoidance layers that this agent is on. Other agents avoid this agent if their [member avoidance_mask]
    /// contains one of these layers.
    #[export]
    #[var(set, hint = LAYERS_AVOIDANCE)]
    avoidance_layers: i64,

    /// The avoidance layers that this agent avoids. The agent ignores other agents that are on none of these layers.
    #[export]
    #[var(set, hint = LAYERS_AVOIDANCE)]
    avoidance_mask: i64,

    /// The agent's priority in avoidance, from 0 to 1. The agent doesn't give way to agents with a lower priority.
    /// Those agents do all the avoiding.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    avoidance_priority: f64,

    /// If [code]true[/code], the agent starts to block after it has stopped for [member time_to_block]. A blocking
    /// agent stays where it is and adds a cost to the map, so that other agents' paths go around it.
    #[export_group(name = "Blocking")]
    #[export]
    #[var(set)]
    block_after_duration: bool,

    /// The time that the agent must stay slower than [member block_speed_threshold] before it blocks, in seconds.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    time_to_block: f64,

    /// The speed below which the agent counts as stopped, in metres per second. Keep this below the agent's normal
    /// speed.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    block_speed_threshold: f64,

    /// The blocking value that this agent puts on the map while it blocks. For other agents, each metre through the
    /// block costs [code]1 / (1 - block_value)[/code]. The value is always below 1, so a blocking agent never closes
    /// the only way.
    #[export(range = (0.0, 0.999, 0.001))]
    #[var(set)]
    block_value: f64,

    /// If [code]true[/code], a blocking agent regularly searches for a path that ends closer to its target, and stops
    /// blocking if it finds such a path.
    #[export]
    #[var(set)]
    unblock_after_duration: bool,

    /// The time between the searches of [member unblock_after_duration], in seconds.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    time_to_unblock: f64,

    /// How much closer to the target a new path must end for the agent to stop blocking, in metres. For this test, a
    /// path ends where it first enters another agent's block.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    distance_reduction_threshold: f64,

    /// If [code]true[/code], the agent stops blocking when something moves it faster than
    /// [member unblock_speed_threshold].
    #[export]
    #[var(set)]
    unblock_at_speed: bool,

    /// The speed above which the agent stops blocking in the same tick, in metres per second. See
    /// [member unblock_at_speed].
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    unblock_speed_threshold: f64,

    /// If [code]true[/code], the agent's path is also drawn in the running game. To draw all navigation nodes, turn on
    /// Debug > Visible Navigation in the editor.
    #[export_group(name = "Debug")]
    #[export]
    #[var(set)]
    debug_enabled: bool,

    /// If [code]true[/code], the agent's path is drawn with [member debug_path_custom_color] and
    /// [member debug_path_custom_point_size].
    #[export]
    debug_use_custom: bool,

    /// The colour of the drawn path, if [member debug_use_custom] is on.
    #[export]
    debug_path_custom_color: Color,

    /// The size of the drawn waypoints, if [member debug_use_custom] is on. The normal size is 4.
    #[export(range = (0.0, 50.0, 0.01, or_greater))]
    #[var(set)]
    debug_path_custom_point_size: f64,

    /// A few words that describe what the agent is doing.
    #[export_group(name = "Statistics", prefix = "stats_")]
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    stats_state: PhantomVar<GString>,

    /// The [member NavPathResult.description] of the navigator's last search.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    stats_result: PhantomVar<GString>,

    /// The length of the path from the last search, in metres.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    stats_length: PhantomVar<f64>,

    /// The cost of the path from the last search.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    stats_cost: PhantomVar<f64>,

    /// The number of steps that the last search took.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    stats_iterations: PhantomVar<i64>,

    /// The processor time that the last search used, in microseconds.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    stats_cpu_usec: PhantomVar<i64>,

    /// The number of frames that the last search took.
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
