//! Navigator3D's signals and accessors, which the binding needs in one block.

use godot::prelude::*;
use voxnav_core::agent::{BlockingParams, FollowParams};
use voxnav_core::query::SettingsError;

use super::*;
use crate::complaints::complain;
use crate::threads;
use crate::vetting::Validator;

pub(super) const VET: Validator = Validator("Navigator3D");

/// The highest `block_value`. At 1 a block would be a wall.
const DEAREST: f32 = 0.999;

#[godot_api]
impl Navigator3D {
    /// A search found a path: one of the navigator's own, or one from [method request_path].
    #[signal]
    fn path_ready(result: Gd<NavPathResult>);

    /// A search found no path. [member NavPathResult.description] says why.
    #[signal]
    fn path_failed(result: Gd<NavPathResult>);

    /// An end of a search was outside the map, and was moved into it.
    #[signal]
    fn boundary_violated(original: Vector3, clamped: Vector3);

    /// The path that is being followed was replaced.
    #[signal]
    fn path_changed();

    /// A waypoint was reached. [param details] has its [code]position[/code]; its [code]type[/code], which is 1 at
    /// either end of a link and else 0, as in [NavigationPathQueryResult3D]; and the link's node, or else the mapper,
    /// as [code]owner[/code].
    #[signal]
    fn waypoint_reached(details: VarDictionary);

    /// The agent has come to the start of a link. [param details] has that [code]position[/code], also as
    /// [code]link_entry_position[/code]; [code]link_exit_position[/code]; a [code]type[/code] of 1; [code]link_type[/code], a
    /// [code]LINK_[/code] constant of [NavLink3D]; and the link's node, or else the mapper, as [code]owner[/code].
    ///
    /// The next path position is then the exit, and there is no new search, until the agent is there or
    /// [method complete_link] is called.
    #[signal]
    fn link_reached(details: VarDictionary);

    /// The agent has reached the target: see [method is_target_reached]. [signal navigation_finished] follows.
    #[signal]
    fn target_reached();

    /// The agent reached the target, or the end of a path that stops short, or its search failed. It comes once for
    /// each assignment of a target, also if the agent is there already, and never in the tick of that assignment.
    #[signal]
    fn navigation_finished();

    /// The velocity nearest [member velocity] that leads into no other agent and not into the map.
    /// While [member avoidance_enabled] is on, it comes in every physics frame, after all scripts'
    /// [code]_physics_process[/code].
    #[signal]
    fn velocity_computed(safe_velocity: Vector3);

    /// The agent began or ceased to block.
    #[signal]
    fn blocking_changed(blocking: bool);

    #[func]
    pub(super) fn set_settings(&mut self, settings: Option<Gd<NavPathSettings>>) {
        let own = own_settings::for_instance(&self.base(), settings);
        self.settings = own;
    }

    #[func]
    pub(super) fn set_debug_path_custom_point_size(&mut self, value: f64) {
        if VET.is_amount("debug_path_custom_point_size", value) {
            self.debug_path_custom_point_size = value;
        }
    }

    #[func]
    pub(super) fn set_debug_enabled(&mut self, enabled: bool) {
        self.debug_enabled = enabled;
        drawing::enrol(&self.to_gd().upcast(), enabled);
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
            complain!(
                "Navigator3D: mapper can't be a {}: give it a NavigationMapper3D or a NavHeightMapper3D.",
                node.get_class()
            );
        } else if self.chosen_mapper.set(mapper.as_ref()) {
            self.pursuit.repath();
        }
    }

    #[func]
    pub(super) fn set_radius(&mut self, value: f64) {
        if value != self.radius && self.change("radius", 0.0, |this| &mut this.radius, value) {
            self.body = None;
            self.pursuit.repath();
        }
    }

    #[func]
    pub(super) fn set_height(&mut self, value: f64) {
        if value != self.height && self.change("height", 0.0, |this| &mut this.height, value) {
            self.body = None;
            self.pursuit.repath();
        }
    }

    #[func]
    pub(super) fn get_target_position(&self) -> Vector3 {
        convert::vector(self.pursuit.target()) - self.target_offset
    }

    #[func]
    pub(super) fn set_target_position(&mut self, position: Vector3) {
        if !threads::require_access(self, "Navigator3D.target_position") {
            return;
        }
        if VET.is_finite("target_position", position) && !self.followed_node.is_set() {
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
            match node {
                Some(_) => self.pursuit.unblock(),
                None => self.halt(),
            }
        }
        // A node outside the tree has no position yet, and is followed once it has.
        if let Some(node) = node.filter(|node| {
            node.is_inside_tree() && self.base().is_inside_tree() && !runtime::is_editor()
        }) {
            self.assign_target(node.get_global_position());
        }
    }

    #[func]
    pub(super) fn set_target_offset(&mut self, offset: Vector3) {
        if VET.is_finite("target_offset", offset) {
            let position = self.get_target_position();
            self.target_offset = offset;
            self.pursuit.move_target(convert::vec3(position + offset));
        }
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
    pub(super) fn set_velocity(&mut self, velocity: Vector3) {
        if is_velocity("velocity", velocity) {
            self.velocity = velocity;
        }
    }

    #[func]
    pub(super) fn set_avoidance_enabled(&mut self, enabled: bool) {
        if !threads::require_access(self, "Navigator3D.avoidance_enabled") {
            return;
        }
        if std::mem::replace(&mut self.avoidance_enabled, enabled) != enabled {
            self.avoidance = Avoidance::default();
            self.enrol_for_avoidance();
        }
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
        if VET.is_amount("max_neighbors", count as f64) {
            self.max_neighbors = count;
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
    }

    #[func]
    pub(super) fn set_avoidance_mask(&mut self, mask: i64) {
        self.avoidance_mask = convert::layers(mask);
    }

    #[func]
    pub(super) fn set_avoidance_priority(&mut self, value: f64) {
        if VET.is_within("avoidance_priority", value, 0.0, 1.0) {
            self.avoidance_priority = value;
        }
    }

    #[func]
    pub(super) fn set_block_after_duration(&mut self, enabled: bool) {
        if std::mem::replace(&mut self.block_after_duration, enabled) != enabled {
            self.apply_block_rules();
            self.pursuit.unblock();
            self.enrol_for_blocking();
        }
    }

    #[func]
    pub(super) fn set_time_to_block(&mut self, value: f64) {
        self.change_rule("time_to_block", |this| &mut this.time_to_block, value);
    }

    #[func]
    pub(super) fn set_block_speed_threshold(&mut self, value: f64) {
        self.change_rule(
            "block_speed_threshold",
            |this| &mut this.block_speed_threshold,
            value,
        );
    }

    #[func]
    pub(super) fn set_block_value(&mut self, value: f64) {
        if VET.is_within("block_value", value, 0.0, DEAREST) {
            self.block_value = value;
        }
    }

    #[func]
    pub(super) fn set_unblock_after_duration(&mut self, enabled: bool) {
        self.unblock_after_duration = enabled;
        self.apply_block_rules();
    }

    #[func]
    pub(super) fn set_time_to_unblock(&mut self, value: f64) {
        self.change_rule("time_to_unblock", |this| &mut this.time_to_unblock, value);
    }

    #[func]
    pub(super) fn set_distance_reduction_threshold(&mut self, value: f64) {
        self.change_rule(
            "distance_reduction_threshold",
            |this| &mut this.distance_reduction_threshold,
            value,
        );
    }

    #[func]
    pub(super) fn set_unblock_at_speed(&mut self, enabled: bool) {
        self.unblock_at_speed = enabled;
        self.apply_block_rules();
    }

    #[func]
    pub(super) fn set_unblock_speed_threshold(&mut self, value: f64) {
        self.change_rule(
            "unblock_speed_threshold",
            |this| &mut this.unblock_speed_threshold,
            value,
        );
    }
}

impl Navigator3D {
    fn change_rule(&mut self, name: &'static str, field: fn(&mut Self) -> &mut f64, value: f64) {
        self.change(name, 0.0, field, value);
        self.apply_block_rules();
    }

    fn apply_block_rules(&mut self) {
        self.pursuit.block_rules = BlockingParams {
            block_after_duration: self.block_after_duration,
            time_to_block: self.time_to_block as f32,
            block_speed_threshold: self.block_speed_threshold as f32,
            unblock_after_duration: self.unblock_after_duration,
            time_to_unblock: self.time_to_unblock as f32,
            distance_reduction_threshold: self.distance_reduction_threshold as f32,
            unblock_at_speed: self.unblock_at_speed,
            unblock_speed_threshold: self.unblock_speed_threshold as f32,
        };
    }

    /// Sets a number, unless it is out of range.
    fn change(
        &mut self,
        name: &'static str,
        least: f32,
        field: fn(&mut Self) -> &mut f64,
        value: f64,
    ) -> bool {
        if !VET.is_within(name, value, least, SettingsError::LONGEST) {
            return false;
        }
        *field(self) = value;
        self.pursuit.rules = FollowParams {
            path_desired_distance: self.path_desired_distance as f32,
            target_desired_distance: self.target_desired_distance as f32,
            path_max_distance: self.path_max_distance as f32,
            repath_interval: self.repath_interval as f32,
            repath_distance: self.repath_distance as f32,
        };
        true
    }
}

pub(super) fn is_velocity(name: &'static str, velocity: Vector3) -> bool {
    VET.is_finite(name, velocity) && VET.is_amount(name, velocity.length().into())
}
