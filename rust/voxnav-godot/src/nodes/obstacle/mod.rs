//! NavObstacle3D: changes the map while the game runs. This file has its properties.

mod gathering;
mod shapes;

use std::sync::Arc;

pub use gathering::gather_all;
use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Node3D};
use godot::prelude::*;

use voxnav_core::world::{ObstacleKey, ObstacleShapes, SceneId};

use super::parent_shapes::Source;
use crate::drawing;
use crate::support::validate::Validator;
use crate::support::{engine, threads};

const CHECK: Validator = Validator("NavObstacle3D");

/// Blocks, raises the cost of or opens the voxels of its parent's collision shapes, on every map that
/// they overlap, and follows them as they move and turn.
///
/// A voxel has the highest of its baked value and its obstacles' values. A body that has an obstacle
/// as a child is never baked. Queries see an obstacle from the next physics tick on. Navigators
/// whose paths it crosses search again.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct NavObstacle3D {
    base: Base<Node3D>,

    /// Off, it leaves every map at once. Its trail stays.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,

    /// 1 is solid. Below that it is a cost: a metre through it costs [code]1 / (1 - value)[/code].
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    blocking_value: f64,

    /// Its value replaces the baked one, so that with a [member blocking_value] of 0 it opens a wall.
    #[export]
    carve: bool,

    /// The voxels that it moves through keep its value, until the next bake or
    /// [method NavigationMapper3D.clear_edits].
    #[export]
    leave_trail: bool,

    /// Unless it is zero, the obstacle is a box of this size, centred on this node, instead of its
    /// parent's shapes.
    #[export_group(name = "Volume")]
    #[export]
    #[var(set)]
    size: Vector3,

    /// Use the box round the parent's shapes, which turns with the parent. It is faster for a mesh,
    /// and fills it: a mesh itself is hollow.
    #[export]
    #[var(set)]
    use_bounding_box: bool,

    /// While it keeps moving, the map follows each time any part has moved this far. A solid obstacle is then
    /// this much larger on the map, so that paths stay clear of it. At rest it is on the map exactly.
    #[export_group(name = "Movement")]
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.1)]
    move_threshold: f64,

    /// It is on the map only while it stands still, so that moving costs nothing.
    #[export]
    only_when_stationary: bool,

    /// How long it must stay within [member move_threshold] to count as standing still.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 0.5)]
    time_to_stationary: f64,

    /// What `shapes` was read from. `None` if the shapes must be read again.
    source: Option<Source>,
    shapes: Arc<ObstacleShapes>,
    /// `None` unless the obstacle is in a world of a running game.
    key: Option<ObstacleKey>,
    scene: Option<SceneId>,
}

#[godot_api]
impl INode3D for NavObstacle3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => drawing::register(&self.to_gd().upcast(), false),
            Node3DNotification::EXIT_TREE => drawing::unregister(&self.to_gd().upcast()),
            Node3DNotification::ENTER_WORLD if !engine::is_editor() => self.register(),
            Node3DNotification::EXIT_WORLD => self.unregister(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.read_shapes()
            .err()
            .map(GString::from)
            .into_iter()
            .collect()
    }
}

#[godot_api]
impl NavObstacle3D {
    #[func]
    fn set_enabled(&mut self, value: bool) {
        if !threads::require_access(self, "NavObstacle3D.enabled") {
            return;
        }
        self.enabled = value;
        if !value {
            self.publish(None);
        }
    }

    #[func]
    fn set_blocking_value(&mut self, value: f64) {
        if CHECK.is_within("blocking_value", value, 0.0, 1.0) {
            self.blocking_value = value;
        }
    }

    #[func]
    fn set_size(&mut self, size: Vector3) {
        if !threads::require_access(self, "NavObstacle3D.size") {
            return;
        }
        if CHECK.is_size("size", size) {
            (self.size, self.source) = (size, None);
            self.base_mut().update_configuration_warnings();
        }
    }

    #[func]
    fn set_use_bounding_box(&mut self, value: bool) {
        (self.use_bounding_box, self.source) = (value, None);
    }

    #[func]
    fn set_move_threshold(&mut self, value: f64) {
        if CHECK.is_amount("move_threshold", value) {
            self.move_threshold = value;
        }
    }

    #[func]
    fn set_time_to_stationary(&mut self, value: f64) {
        if CHECK.is_amount("time_to_stationary", value) {
            self.time_to_stationary = value;
        }
    }
}
