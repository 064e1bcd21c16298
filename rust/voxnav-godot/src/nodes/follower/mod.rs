//! NavFollower3D: moves its parent along a navigator's path. This file has its properties.

mod driving;
mod setup;

use std::sync::Arc;

pub use driving::attach_waiting;
use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use voxnav_core::agent::steering::{DriverParams, Steering, Strategy, Turning};
use voxnav_core::request::SettingsError;
use voxnav_core::world::AgentKey;

use crate::nodes::navigator::Navigator3D;
use crate::physics::BodyDriver;
use crate::server::Registry;
use crate::support::convert::{self, decimal};
use crate::support::log::log_error;
use crate::support::node_ref::NodeRef;
use crate::support::validate::Validator;
use crate::support::{engine, threads};

const CHECK: Validator = Validator("NavFollower3D");

/// The followers in the tree that have yet to take their first tick, or have no navigator.
const WAITING: Registry<NavFollower3D> = Registry::new("NavFollower3D");

/// In the order of the class's constants.
const STRATEGIES: [Strategy; 3] = [Strategy::Waypoints, Strategy::LookAhead, Strategy::Smoothed];

/// Moves its parent along a [Navigator3D]'s path, with no script.
///
/// Put it beside a navigator, and give that a target. A [RigidBody3D] is flown by forces, whatever
/// its mass, gravity and damping; a [CharacterBody3D] by its velocity, with
/// [method CharacterBody3D.move_and_slide]; any other [Node3D] by its position.
///
/// It slows for corners and for the target, never flies faster than it could stop short of the map,
/// and finds its way back when it is knocked off the path. With nowhere to go, a flyer hovers.
/// A walker keeps upright, climbs steps, jumps and falls, and a crawler clings to its surface. All ride
/// along with a map that moves.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct NavFollower3D {
    base: Base<Node>,

    /// The speed on a straight way.
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    speed: f64,

    /// Whose path to follow. Without one, the [Navigator3D] beside this node.
    #[export]
    #[var(get, set)]
    navigator: PhantomVar<Option<Gd<Navigator3D>>>,

    /// Off, the parent is left alone: a rigid body falls, and any other stays where it is.
    #[export]
    #[var(set)]
    enabled: bool,

    /// How corners are taken: [constant WAYPOINTS], [constant LOOK_AHEAD] or [constant SMOOTHED].
    #[export_group(name = "Moving")]
    #[var(set, hint = ENUM, hint_string = "Waypoints,Look Ahead,Smoothed", usage_flags = [DEFAULT])]
    strategy: i64,

    /// Above 0, a flyer never goes slower than this: it flies through its target and comes round again, and
    /// with no target it circles. It turns by [member NavPathSettings.min_turn_radius] or, if that is 0, as
    /// tightly as [member acceleration] allows at this speed. It is not for walkers or crawlers.
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    min_speed: f64,

    /// How quickly it speeds up, brakes and changes course, and recovers from a knock.
    #[export(range = (0.01, 100.0, 0.01, or_greater, suffix = "m/s²"))]
    #[var(set)]
    acceleration: f64,

    /// The room that it wants at corners, beyond its radius, where there is that much. The navigator
    /// searches with this or [member NavPathSettings.obstacle_avoidance_distance], whichever is more. A crawler
    /// ignores it.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    wall_distance: f64,

    /// Whether it takes the agent through links: by a jump or a fall, and through a [NavLink3D] as its
    /// [member NavLink3D.traversal] says. Off, it leaves the parent alone from [signal Navigator3D.link_reached]
    /// until the agent is through.
    #[export]
    #[var(set)]
    auto_traverse_links: bool,

    /// Turn the parent's -Z toward where it is going. Off, its rotation is left alone.
    #[export_group(name = "Turning")]
    #[export]
    #[var(set)]
    face_movement: bool,

    /// Turn a crawler's +Y along the normal of the floor, wall or ceiling that it is on. A crawler is an agent
    /// with [constant NavPathSettings.GRID_SURFACE].
    #[export]
    #[var(set)]
    align_to_surface: bool,

    /// The fastest that the parent turns, in degrees a second. It doesn't limit the course.
    #[export(range = (0.0, 1080.0, 1.0, or_greater, suffix = "°/s"))]
    #[var(set)]
    turn_speed: f64,

    /// The most that the parent leans into a bend, in degrees.
    #[export(range = (0.0, 90.0, 0.1, suffix = "°"))]
    #[var(set)]
    bank_angle: f64,

    /// The most that the parent's nose rises in a climb or drops in a dive, in degrees.
    #[export(range = (0.0, 85.0, 0.1, suffix = "°"))]
    #[var(set)]
    pitch_angle: f64,

    chosen_navigator: NodeRef<Navigator3D>,
    /// The agent that the follower was last attached to, and the body that it moves.
    attached: Option<(AgentKey, Arc<BodyDriver>)>,
    /// Whether the setup's problems have been reported since the setup last changed.
    is_checked: bool,
    /// The number of the first physics step after the follower entered the tree.
    first_tick: u64,
    /// Whether the follower is in the tree, and not paused.
    is_processing: bool,
}

#[godot_api]
impl INode for NavFollower3D {
    fn init(base: Base<Node>) -> Self {
        let steering = Steering::default();
        Self {
            base,
            navigator: PhantomVar::default(),
            enabled: true,
            strategy: Self::LOOK_AHEAD,
            speed: decimal(steering.speed),
            acceleration: decimal(steering.acceleration),
            wall_distance: decimal(steering.wall_distance),
            auto_traverse_links: true,

            face_movement: true,
            align_to_surface: true,
            min_speed: decimal(steering.min_speed),
            turn_speed: 360.0,
            bank_angle: 30.0,
            pitch_angle: 30.0,
            chosen_navigator: NodeRef::default(),
            attached: None,
            is_checked: false,
            first_tick: 0,
            is_processing: false,
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems().into_iter().map(GString::from).collect()
    }

    // A script's own `_enter_tree` would replace the virtual method, but not this.
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if engine::is_editor() => self.watch_siblings(true),
            NodeNotification::EXIT_TREE if engine::is_editor() => self.watch_siblings(false),
            NodeNotification::ENTER_TREE => {
                self.is_checked = false;
                let engine = Engine::singleton();
                self.first_tick =
                    engine.get_physics_frames() + u64::from(!engine.is_in_physics_frame());
                self.is_processing = self.base().can_process();
                WAITING.add(self.base().instance_id());
            }
            // Attach now, because the first search may come before the first tick.
            NodeNotification::READY if !engine::is_editor() => {
                self.attach();
            }
            NodeNotification::EXIT_TREE => {
                self.is_processing = false;
                self.detach();
                WAITING.remove(self.base().instance_id());
            }
            _ if engine::changes_processing(what.into()) => {
                self.is_processing = self.base().is_inside_tree() && self.base().can_process();
                self.publish();
            }
            _ => {}
        }
    }
}

#[godot_api]
impl NavFollower3D {
    /// Flies straight at each waypoint, and slows the most for corners.
    #[constant]
    const WAYPOINTS: i64 = 0;

    /// Heads for a point some way along the path, and so rounds the corners where there is room.
    #[constant]
    const LOOK_AHEAD: i64 = 1;

    /// Flies along [member NavPathResult.smoothed_path], which the navigator then always asks for.
    #[constant]
    const SMOOTHED: i64 = 2;

    /// The parent has left the ground in a jump or a drop. [param details] has its feet's [code]position[/code] and
    /// [code]velocity[/code], the flight's [code]duration[/code] in seconds, the [code]height[/code] of the arc's top
    /// over the feet, the [code]link_exit_position[/code] at which it will land, and the [code]link_type[/code].
    #[signal]
    fn took_off(details: VarDictionary);

    /// The parent has come down after [signal took_off]. [param details] has the [code]position[/code], the
    /// [code]velocity[/code] just before it landed, [code]link_exit_position[/code] and [code]link_type[/code].
    /// [code]missed[/code] is true if something put it off its arc: it has then fallen freely, and searches again.
    #[signal]
    fn landed(details: VarDictionary);

    /// The velocity that the follower gave its parent in the last physics tick, relative to the map or the
    /// platform that it rides on.
    #[func]
    fn get_velocity(&self) -> Vector3 {
        convert::vector(self.with_agent(|agent| agent.driven_velocity()))
    }

    #[func]
    fn get_navigator(&self) -> Option<Gd<Navigator3D>> {
        self.chosen_navigator.get()
    }

    #[func]
    fn set_navigator(&mut self, navigator: Option<Gd<Navigator3D>>) {
        if !threads::require_access(self, "NavFollower3D.navigator") {
            return;
        }
        if self.chosen_navigator.set(navigator.as_ref()) {
            self.is_checked = false;
            self.detach();
            self.base_mut().update_configuration_warnings();
        }
    }

    #[func]
    fn set_enabled(&mut self, value: bool) {
        if !threads::require_access(self, "NavFollower3D.enabled") {
            return;
        }
        if std::mem::replace(&mut self.enabled, value) && !value {
            self.with_agent(|agent| agent.release_body());
        }
        self.publish();
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_strategy(&mut self, value: i64) {
        match value {
            Self::WAYPOINTS..=Self::SMOOTHED => {
                self.strategy = value;
                self.publish();
            }
            _ => log_error!(
                "NavFollower3D: strategy can't be {value}: use WAYPOINTS, LOOK_AHEAD or SMOOTHED."
            ),
        }
    }

    #[func]
    fn set_speed(&mut self, value: f64) {
        if CHECK.is_amount("speed", value) {
            self.speed = value;
            self.publish();
        }
    }

    #[func]
    fn set_min_speed(&mut self, value: f64) {
        if CHECK.is_amount("min_speed", value) {
            self.min_speed = value;
            self.publish();
        }
    }

    #[func]
    fn set_align_to_surface(&mut self, value: bool) {
        self.align_to_surface = value;
        self.publish();
    }

    #[func]
    fn set_acceleration(&mut self, value: f64) {
        if CHECK.is_within("acceleration", value, 0.01, SettingsError::LONGEST) {
            self.acceleration = value;
            self.publish();
        }
    }

    #[func]
    fn set_wall_distance(&mut self, value: f64) {
        if CHECK.is_amount("wall_distance", value) {
            self.wall_distance = value;
            self.publish();
        }
    }

    #[func]
    fn set_auto_traverse_links(&mut self, value: bool) {
        self.auto_traverse_links = value;
        self.publish();
    }

    #[func]
    fn set_face_movement(&mut self, value: bool) {
        self.face_movement = value;
        self.publish();
    }

    #[func]
    fn set_turn_speed(&mut self, value: f64) {
        if CHECK.is_amount("turn_speed", value) {
            self.turn_speed = value;
            self.publish();
        }
    }

    #[func]
    fn set_bank_angle(&mut self, value: f64) {
        if CHECK.is_within("bank_angle", value, 0.0, 90.0) {
            self.bank_angle = value;
            self.publish();
        }
    }

    #[func]
    fn set_pitch_angle(&mut self, value: f64) {
        if CHECK.is_within("pitch_angle", value, 0.0, 85.0) {
            self.pitch_angle = value;
            self.publish();
        }
    }
}

impl NavFollower3D {
    fn params(&self) -> DriverParams {
        DriverParams {
            steering: Steering {
                strategy: STRATEGIES[self.strategy as usize],
                speed: self.speed.max(self.min_speed) as f32,
                min_speed: self.min_speed as f32,
                acceleration: self.acceleration as f32,
                wall_distance: self.wall_distance as f32,
            },
            turning: self.face_movement.then(|| Turning {
                speed: self.turn_speed.to_radians() as f32,
                most_bank: self.bank_angle.to_radians() as f32,
                most_pitch: self.pitch_angle.to_radians() as f32,
            }),
            alignment: self
                .align_to_surface
                .then(|| self.turn_speed.to_radians() as f32),
            has_manual_traversal: !self.auto_traverse_links,
        }
    }

    /// Keeps the editor's warnings up to date as nodes are added beside this one.
    fn watch_siblings(&self, is_on: bool) {
        let update = Callable::from_object_method(&self.to_gd(), "update_configuration_warnings");
        if let Some(mut parent) = self.base().get_parent() {
            if is_on {
                parent.connect_flags("child_order_changed", &update, ConnectFlags::DEFERRED);
            } else {
                parent.disconnect("child_order_changed", &update);
            }
        }
    }
}
