//! NavCrowd3D's signals and accessors, which the binding needs in one block.

use godot::classes::MultiMeshInstance3D;
use godot::prelude::*;
use voxnav_core::crowd::MOST_AGENTS;
use voxnav_core::request::SettingsError;

use super::{__godot_NavCrowd3D_Funcs, CHECK, NavCrowd3D};
use crate::resources::own_settings;
use crate::resources::path_settings::NavPathSettings;
use crate::server;
use crate::support::log::log_error;
use crate::support::{convert, threads};

#[godot_api]
impl NavCrowd3D {
    /// Emitted when agents have stopped at their target, or against other agents that have already arrived. Each agent
    /// is reported once for a target, and again if the target moves by a metre. This signal is emitted at most once per
    /// physics tick.
    #[signal]
    fn agents_arrived(ids: PackedInt64Array);

    /// Emitted when agents can't reach their target, or don't fit anywhere near the position where they were placed.
    /// These agents go as close to the target as they can, unless [member NavPathSettings.accept_incomplete_path] is
    /// off. They continue when a way opens. This signal is emitted at most once per physics tick.
    #[signal]
    fn agents_failed(ids: PackedInt64Array);

    #[func]
    pub(super) fn set_settings(&mut self, settings: Option<Gd<NavPathSettings>>) {
        let own = own_settings::for_instance(&self.base(), settings);
        self.settings = own;
        let _dropped_outside_the_lock = server::with_crowd_slot(self.key, |_, source| {
            std::mem::replace(&mut source.settings, self.settings.clone())
        });
    }

    #[func]
    pub(super) fn get_mapper(&self) -> Option<Gd<Node3D>> {
        self.chosen_mapper.get()
    }

    #[func]
    pub(super) fn set_mapper(&mut self, mapper: Option<Gd<Node3D>>) {
        if let Some(node) = mapper
            .as_ref()
            .filter(|it| !it.is_class("NavigationMapper3D"))
        {
            log_error!(
                "NavCrowd3D: mapper can't be a {}: give it a NavigationMapper3D.",
                node.get_class()
            );
        } else if self.chosen_mapper.set(mapper.as_ref()) {
            self.publish_mapper();
        }
    }

    #[func]
    pub(super) fn get_multimesh_instance(&self) -> Option<Gd<MultiMeshInstance3D>> {
        self.drawing.instance.get()
    }

    #[func]
    pub(super) fn set_multimesh_instance(&mut self, instance: Option<Gd<MultiMeshInstance3D>>) {
        self.drawing.instance.set(instance.as_ref());
        if threads::is_main() {
            self.base_mut().update_configuration_warnings();
        }
    }

    #[func]
    pub(super) fn set_initial_count(&mut self, count: i64) {
        if CHECK.is_within("initial_count", count as f64, 0.0, MOST_AGENTS as f32) {
            self.initial_count = count;
        }
    }

    #[func]
    pub(super) fn set_speed(&mut self, value: f64) {
        self.change(
            "speed",
            (0.0, SettingsError::LONGEST),
            |this| &mut this.speed,
            value,
        );
    }

    #[func]
    pub(super) fn set_acceleration(&mut self, value: f64) {
        self.change(
            "acceleration",
            (0.01, SettingsError::LONGEST),
            |this| &mut this.acceleration,
            value,
        );
    }

    #[func]
    pub(super) fn get_target_position(&self) -> Vector3 {
        let target = server::with_crowd_slot(self.key, |slot, _| slot.crowd.target());
        convert::vector(target.unwrap_or_default())
    }

    #[func]
    pub(super) fn set_target_position(&mut self, position: Vector3) {
        if self.allows("target_position")
            && CHECK.is_position("target_position", position)
            && self.get_target_node().is_none()
        {
            server::with_crowd(self.key, |crowd| {
                crowd.set_target(Some(convert::vec3(position)))
            });
        }
    }

    #[func]
    pub(super) fn get_target_node(&self) -> Option<Gd<Node3D>> {
        server::with_crowd_slot(self.key, |_, source| source.target.get())
    }

    #[func]
    pub(super) fn set_target_node(&mut self, node: Option<Gd<Node3D>>) {
        if self.allows("target_node") {
            server::with_crowd_slot(self.key, |slot, source| {
                if source.target.set(node.as_ref()) {
                    slot.crowd.set_target(None);
                }
            });
        }
    }

    #[func]
    pub(super) fn set_target_desired_distance(&mut self, value: f64) {
        let range = (0.0, SettingsError::LONGEST);
        self.change(
            "target_desired_distance",
            range,
            |this| &mut this.target_desired_distance,
            value,
        );
    }

    #[func]
    pub(super) fn set_avoidance_enabled(&mut self, enabled: bool) {
        self.avoidance_enabled = enabled;
        self.publish();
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
    pub(super) fn set_cohesion(&mut self, value: f64) {
        self.change("cohesion", (0.0, 1.0), |this| &mut this.cohesion, value);
    }

    #[func]
    pub(super) fn set_alignment(&mut self, value: f64) {
        self.change("alignment", (0.0, 1.0), |this| &mut this.alignment, value);
    }
}

impl NavCrowd3D {
    /// Sets a number, unless it is out of range.
    fn change(
        &mut self,
        name: &'static str,
        (least, most): (f32, f32),
        field: fn(&mut Self) -> &mut f64,
        value: f64,
    ) {
        if CHECK.is_within(name, value, least, most) {
            *field(self) = value;
            self.publish();
        }
    }
}
