//! Navigator3D's signals and accessors, which the binding needs in one block.

use godot::prelude::*;
use voxnav_core::request::SettingsError;

use super::errands::{PATROL_MODES, PATROLS_READ};
use super::{__godot_Navigator3D_Funcs, CHECK, Navigator3D};
use crate::drawing;
use crate::resources::own_settings;
use crate::resources::path_result::NavPathResult;
use crate::resources::path_settings::NavPathSettings;
use crate::resources::place_query::NavPlaceQuery;
use crate::server::{self, Maps};
use crate::support::log::log_error;
use crate::support::loose::Loose;
use crate::support::{convert, engine, threads};

/// The highest `block_value`. At 1 a block would be a wall.
const HIGHEST_BLOCK_VALUE: f32 = 0.999;

#[godot_api]
impl Navigator3D {
    /// After the last patrol point, the agent goes to the first point again.
    #[constant]
    const PATROL_LOOP: i64 = 0;
    /// The agent reverses its direction at the last patrol point and at the first patrol point.
    #[constant]
    const PATROL_PING_PONG: i64 = 1;
    /// The agent chooses the next patrol point at random from the other points.
    #[constant]
    const PATROL_RANDOM: i64 = 2;

    /// Emitted when a search finds a path. This includes the navigator's own searches and those from
    /// [method request_path].
    #[signal]
    fn path_ready(result: Gd<NavPathResult>);

    /// Emitted when a search finds no path. [member NavPathResult.description] explains why.
    #[signal]
    fn path_failed(result: Gd<NavPathResult>);

    /// Emitted when the start or the target of a search was outside the map, and was moved into the map.
    #[signal]
    fn boundary_violated(original: Vector3, clamped: Vector3);

    /// Emitted when the path that the agent follows is replaced.
    #[signal]
    fn path_changed();

    /// Emitted when the agent reaches a waypoint. In [param details], [code]position[/code] is the waypoint.
    /// [code]type[/code] is 1 at either end of a link and 0 elsewhere, as in [NavigationPathQueryResult3D].
    /// [code]owner[/code] is the link's node if there is one, and otherwise the mapper.
    #[signal]
    fn waypoint_reached(details: VarDictionary);

    /// Emitted when the agent reaches the start of a link. In [param details], [code]position[/code] and
    /// [code]link_entry_position[/code] are the link's start, and [code]link_exit_position[/code] is its exit.
    /// [code]type[/code] is always 1, and [code]link_type[/code] is a [code]LINK_[/code] constant of [NavLink3D].
    /// [code]owner[/code] is the link's node if there is one, and otherwise the mapper.
    ///
    /// Until the agent arrives at the exit or you call [method complete_link], the next path position is the exit, and
    /// the navigator doesn't search again.
    #[signal]
    fn link_reached(details: VarDictionary);

    /// Emitted when the agent reaches the target. See [method is_target_reached]. [signal navigation_finished] is
    /// emitted afterwards.
    #[signal]
    fn target_reached();

    /// Emitted when the agent reaches the target or the end of an incomplete path, or when its search fails. The signal
    /// is emitted once each time you assign a target, even if the agent is already there. It is never emitted in the
    /// same tick as the assignment, so you can await it.
    #[signal]
    fn navigation_finished();

    /// Emitted when the agent has a path and wants to move, but has made no progress for [member stuck_time]. Waiting
    /// in a moving queue doesn't count as stuck. The signal is not emitted again until the agent has made progress.
    #[signal]
    fn stuck();

    /// Emitted in every physics tick while [member avoidance_enabled] is on, after every script's
    /// [code]_physics_process[/code]. [param safe_velocity] is the velocity closest to [member velocity] that avoids
    /// other agents and the map's walls. Move the body with this velocity.
    #[signal]
    fn velocity_computed(safe_velocity: Vector3);

    /// Emitted when the agent enters a [NavArea3D], unless the agent was already in an area with the same name.
    #[signal]
    fn area_entered(area_name: StringName);
    /// Emitted when the agent is no longer in any [NavArea3D] with the name [param area_name].
    #[signal]
    fn area_exited(area_name: StringName);
    /// Emitted when the agent starts or stops blocking. See [member block_after_duration].
    #[signal]
    fn blocking_changed(blocking: bool);

    #[func]
    pub(super) fn set_settings(&mut self, settings: Option<Gd<NavPathSettings>>) {
        let own = own_settings::for_instance(&self.base(), settings);
        self.settings = own;
        let _dropped_outside_the_lock = server::with(|state| {
            state.agent(self.key)?.remeasure();
            Some(std::mem::replace(
                &mut state.source(self.key)?.settings,
                self.settings.clone(),
            ))
        });
    }

    #[func]
    pub(super) fn set_debug_path_custom_point_size(&mut self, value: f64) {
        if CHECK.is_amount("debug_path_custom_point_size", value) {
            self.debug_path_custom_point_size = value;
        }
    }

    #[func]
    pub(super) fn set_debug_enabled(&mut self, enabled: bool) {
        self.debug_enabled = enabled;
        drawing::register(&self.to_gd().upcast(), enabled);
    }

    #[func]
    pub(super) fn get_stats_state(&self) -> GString {
        self.state().into()
    }

    #[func]
    pub(super) fn get_stats_result(&self) -> GString {
        self.figure(NavPathResult::get_description)
    }

    #[func]
    pub(super) fn get_stats_length(&self) -> f64 {
        self.figure(|result| result.length)
    }

    #[func]
    pub(super) fn get_stats_cost(&self) -> f64 {
        self.figure(|result| result.cost)
    }

    #[func]
    pub(super) fn get_stats_iterations(&self) -> i64 {
        self.figure(|result| result.iterations)
    }

    #[func]
    pub(super) fn get_stats_cpu_usec(&self) -> i64 {
        self.figure(|result| result.cpu_usec)
    }

    #[func]
    pub(super) fn get_stats_frames(&self) -> i64 {
        self.figure(|result| result.frames)
    }

    #[func]
    pub(super) fn get_mapper(&self) -> Option<Gd<Node3D>> {
        self.chosen_mapper.get()
    }

    #[func]
    pub(super) fn set_mapper(&mut self, mapper: Option<Gd<Node3D>>) {
        if let Some(node) = mapper.as_ref().filter(|node| {
            !node.is_class("NavigationMapper3D") && !node.is_class("NavHeightMapper3D")
        }) {
            log_error!(
                "Navigator3D: mapper can't be a {}: give it a NavigationMapper3D or a NavHeightMapper3D.",
                node.get_class()
            );
        } else if self.chosen_mapper.set(mapper.as_ref()) {
            self.publish_mapper();
        }
    }

    #[func]
    pub(super) fn set_radius(&mut self, value: f64) {
        self.change("radius", 0.0, |this| &mut this.radius, value);
    }

    #[func]
    pub(super) fn set_height(&mut self, value: f64) {
        self.change("height", 0.0, |this| &mut this.height, value);
    }

    #[func]
    pub(super) fn get_target_position(&self) -> Vector3 {
        convert::vector(server::read_agent(self.key, |agent| {
            agent.target_position()
        }))
    }

    #[func]
    pub(super) fn set_target_position(&mut self, position: Vector3) {
        if !threads::require_access(self, "Navigator3D.target_position") {
            return;
        }
        if CHECK.is_finite("target_position", position) && !self.followed_node.is_set() {
            if self.followed_node.was_freed() {
                self.stop();
            }
            self.assign_target(position);
        }
    }

    #[func]
    pub(super) fn get_target_node(&self) -> Option<Gd<Node3D>> {
        self.followed_node.get()
    }

    #[func]
    pub(super) fn set_target_node(&mut self, node: Option<Gd<Node3D>>) {
        if !threads::require_access(self, "Navigator3D.target_node") {
            return;
        }
        if self.followed_node.set(node.as_ref()) {
            server::with(|state| {
                state.source(self.key)?.target.set(node.as_ref());
                state.agent(self.key).map(|mut agent| {
                    if node.is_some() {
                        agent.follow_node()
                    } else {
                        agent.stop()
                    }
                })
            });
        }
        // A node outside the tree has no position yet, and is followed once it has.
        if let Some(node) = node.filter(|node| {
            node.is_inside_tree() && self.base().is_inside_tree() && !engine::is_editor()
        }) {
            self.assign_target(node.get_global_position());
        }
    }

    #[func]
    pub(super) fn set_target_offset(&mut self, offset: Vector3) {
        if CHECK.is_finite("target_offset", offset) {
            self.target_offset = offset;
            self.publish();
        }
    }

    #[func]
    pub(super) fn set_place_query(&mut self, query: Option<Gd<NavPlaceQuery>>) {
        if threads::require_access(self, "Navigator3D.place_query") {
            let _dropped_outside_the_lock = std::mem::replace(&mut self.place_query, query);
            self.publish();
        }
    }

    #[func]
    pub(super) fn get_patrol_points(&self) -> Loose<AnyArray> {
        PATROLS_READ.add(self.base().instance_id());
        Loose(self.patrol_paths.clone().upcast_any_array())
    }

    #[func]
    pub(super) fn set_patrol_points(&mut self, points: Loose<AnyArray>) {
        let path = |it: Variant| match it.try_to::<Gd<Node>>() {
            Ok(node) => node.is_inside_tree().then(|| node.get_path()),
            Err(_) if it.is_nil() => Some(NodePath::default()),
            Err(_) => it.try_to_relaxed().ok(),
        };
        match points.0.iter_shared().map(path).collect() {
            _ if !threads::require_access(self, "Navigator3D.patrol_points") => {}
            None => log_error!(
                "Navigator3D: patrol_points must hold NodePaths: use get_path_to() for a node."
            ),
            Some(points) => {
                self.patrol_paths = points;
                self.publish();
            }
        }
    }

    #[func]
    pub(super) fn set_patrol_mode(&mut self, mode: i64) {
        if (0..PATROL_MODES.len() as i64).contains(&mode) {
            self.patrol_mode = mode;
            self.publish();
        } else {
            log_error!(
                "Navigator3D: patrol_mode can't be {mode}: use one of the PATROL_ constants."
            );
        }
    }

    #[func]
    pub(super) fn set_patrol_wait(&mut self, value: f64) {
        self.change("patrol_wait", 0.0, |this| &mut this.patrol_wait, value);
    }

    #[func]
    pub(super) fn set_path_desired_distance(&mut self, value: f64) {
        self.change(
            "path_desired_distance",
            0.0,
            |this| &mut this.path_desired_distance,
            value,
        );
    }

    #[func]
    pub(super) fn set_target_desired_distance(&mut self, value: f64) {
        self.change(
            "target_desired_distance",
            0.0,
            |this| &mut this.target_desired_distance,
            value,
        );
    }

    #[func]
    pub(super) fn set_path_max_distance(&mut self, value: f64) {
        self.change(
            "path_max_distance",
            0.0,
            |this| &mut this.path_max_distance,
            value,
        );
    }

    #[func]
    pub(super) fn set_path_height_offset(&mut self, value: f64) {
        self.change(
            "path_height_offset",
            -SettingsError::LONGEST,
            |this| &mut this.path_height_offset,
            value,
        );
    }

    #[func]
    pub(super) fn set_stuck_time(&mut self, value: f64) {
        self.change("stuck_time", 0.0, |this| &mut this.stuck_time, value);
    }

    #[func]
    pub(super) fn set_repath_interval(&mut self, value: f64) {
        self.change(
            "repath_interval",
            0.0,
            |this| &mut this.repath_interval,
            value,
        );
    }

    #[func]
    pub(super) fn set_repath_distance(&mut self, value: f64) {
        self.change(
            "repath_distance",
            0.0,
            |this| &mut this.repath_distance,
            value,
        );
    }

    #[func]
    pub(super) fn get_velocity(&self) -> Vector3 {
        convert::vector(server::read_agent(self.key, |agent| {
            agent.preferred_velocity()
        }))
    }

    #[func]
    pub(super) fn set_velocity(&mut self, velocity: Vector3) {
        if CHECK.is_velocity("velocity", velocity) {
            server::with_agent(self.key, |agent| {
                agent.set_preferred_velocity(convert::vec3(velocity))
            });
        }
    }

    #[func]
    pub(super) fn set_avoidance_enabled(&mut self, enabled: bool) {
        if !threads::require_access(self, "Navigator3D.avoidance_enabled") {
            return;
        }
        self.avoidance_enabled = enabled;
        self.publish();
    }

    #[func]
    pub(super) fn set_max_speed(&mut self, value: f64) {
        self.change("max_speed", 0.0, |this| &mut this.max_speed, value);
    }

    #[func]
    pub(super) fn set_neighbor_distance(&mut self, value: f64) {
        self.change(
            "neighbor_distance",
            0.0,
            |this| &mut this.neighbor_distance,
            value,
        );
    }

    #[func]
    pub(super) fn set_max_neighbors(&mut self, count: i64) {
        if CHECK.is_amount("max_neighbors", count as f64) {
            self.max_neighbors = count;
            self.publish();
        }
    }

    #[func]
    pub(super) fn set_time_horizon_agents(&mut self, value: f64) {
        self.change(
            "time_horizon_agents",
            0.0,
            |this| &mut this.time_horizon_agents,
            value,
        );
    }

    #[func]
    pub(super) fn set_avoidance_layers(&mut self, layers: i64) {
        self.avoidance_layers = convert::layers(layers);
        self.publish();
    }

    #[func]
    pub(super) fn set_avoidance_mask(&mut self, mask: i64) {
        self.avoidance_mask = convert::layers(mask);
        self.publish();
    }

    #[func]
    pub(super) fn set_avoidance_priority(&mut self, value: f64) {
        if CHECK.is_within("avoidance_priority", value, 0.0, 1.0) {
            self.avoidance_priority = value;
            self.publish();
        }
    }

    #[func]
    pub(super) fn set_block_after_duration(&mut self, enabled: bool) {
        self.block_after_duration = enabled;
        self.publish();
    }

    #[func]
    pub(super) fn set_time_to_block(&mut self, value: f64) {
        self.change("time_to_block", 0.0, |this| &mut this.time_to_block, value);
    }

    #[func]
    pub(super) fn set_block_speed_threshold(&mut self, value: f64) {
        self.change(
            "block_speed_threshold",
            0.0,
            |this| &mut this.block_speed_threshold,
            value,
        );
    }

    #[func]
    pub(super) fn set_block_value(&mut self, value: f64) {
        if CHECK.is_within("block_value", value, 0.0, HIGHEST_BLOCK_VALUE) {
            self.block_value = value;
            self.publish();
        }
    }

    #[func]
    pub(super) fn set_unblock_after_duration(&mut self, enabled: bool) {
        self.unblock_after_duration = enabled;
        self.publish();
    }

    #[func]
    pub(super) fn set_time_to_unblock(&mut self, value: f64) {
        self.change(
            "time_to_unblock",
            0.0,
            |this| &mut this.time_to_unblock,
            value,
        );
    }

    #[func]
    pub(super) fn set_distance_reduction_threshold(&mut self, value: f64) {
        self.change(
            "distance_reduction_threshold",
            0.0,
            |this| &mut this.distance_reduction_threshold,
            value,
        );
    }

    #[func]
    pub(super) fn set_unblock_at_speed(&mut self, enabled: bool) {
        self.unblock_at_speed = enabled;
        self.publish();
    }

    #[func]
    pub(super) fn set_unblock_speed_threshold(&mut self, value: f64) {
        self.change(
            "unblock_speed_threshold",
            0.0,
            |this| &mut this.unblock_speed_threshold,
            value,
        );
    }
}

impl Navigator3D {
    fn assign_target(&self, position: Vector3) {
        server::with_agent_on(Maps::Own, self.key, |agent| {
            agent.set_target(convert::vec3(position))
        });
    }

    /// Sets a number, unless it is out of range.
    fn change(
        &mut self,
        name: &'static str,
        least: f32,
        field: fn(&mut Self) -> &mut f64,
        value: f64,
    ) {
        if CHECK.is_within(name, value, least, SettingsError::LONGEST) {
            *field(self) = value;
            self.publish();
        }
    }
}
