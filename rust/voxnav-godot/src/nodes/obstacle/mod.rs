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

/// Puts a moving or switchable body on the map, such as a door or a crate.
///
/// The obstacle applies its parent's collision shapes to every map that they overlap, and follows the shapes as they
/// move and rotate. It can make the voxels solid, add a cost to them, or open them. Each voxel uses the highest of its
/// baked value and the values of its obstacles, unless [member carve] is on.
///
/// A body that has an obstacle as a child is never baked. Queries see an obstacle from the next physics tick. If an
/// obstacle gets in the way of a navigator's path, the navigator searches again.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct NavObstacle3D {
    base: Base<Node3D>,

    /// If [code]false[/code], the obstacle is removed from every map immediately. Its trail from [member leave_trail]
    /// stays.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,

    /// How strongly the obstacle blocks, from 0 to 1. At 1, the obstacle is solid. A lower value is a cost: each metre
    /// through the obstacle costs [code]1 / (1 - blocking_value)[/code].
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    blocking_value: f64,

    /// If [code]true[/code], the obstacle's [member blocking_value] replaces the baked value. Use this with a value of
    /// 0 to open a hole in a baked wall.
    #[export]
    carve: bool,

    /// If [code]true[/code], the voxels that the obstacle moves through keep its [member blocking_value]. The trail
    /// stays until the next bake, or until you call [method NavigationMapper3D.clear_edits].
    #[export]
    leave_trail: bool,

    /// The size of the obstacle's box in metres, centred on this node. If the size is zero, the obstacle uses its
    /// parent's collision shapes instead.
    #[export_group(name = "Volume")]
    #[export]
    #[var(set)]
    size: Vector3,

    /// If [code]true[/code], the obstacle uses the box around the parent's shapes, which rotates with the parent. For a
    /// triangle mesh, the box is faster and is solid inside, while the mesh itself is hollow.
    #[export]
    #[var(set)]
    use_bounding_box: bool,

    /// The distance that any part of a moving obstacle must move before the map is updated, in metres. While a solid
    /// obstacle moves, it is larger on the map by this distance, so that paths stay clear between updates. At rest, the
    /// obstacle has its exact shape.
    #[export_group(name = "Movement")]
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.1)]
    move_threshold: f64,

    /// If [code]true[/code], the obstacle is on the map only while it stands still, so its movement causes no map
    /// updates. See [member time_to_stationary].
    #[export]
    only_when_stationary: bool,

    /// The time that the obstacle must stay within [member move_threshold] to count as standing still, in seconds.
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
