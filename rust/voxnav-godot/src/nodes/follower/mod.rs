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

/// Moves its parent along a [Navigator3D]'s path, without a script.
///
/// Add the follower as a sibling of a navigator, and give the navigator a target. The follower moves a [RigidBody3D]
/// with forces that compensate for mass, gravity and damping. It moves a [CharacterBody3D] by setting the velocity and
/// calling [method CharacterBody3D.move_and_slide]. For any other [Node3D], it sets the position.
///
/// The follower slows down for corners and for the target, and never goes so fast that it can't brake before a wall. If
/// the body is pushed off the path, the follower brings it back. A flyer with no target hovers. A walker stays upright,
/// climbs steps, jumps and falls. A crawler stays on its surface. If the map moves, the body moves with the map.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct NavFollower3D {
    base: Base<Node>,

    /// The speed on a straight part of the path, in metres per second. While [member Navigator3D.avoidance_enabled] is
    /// on, the navigator's [member Navigator3D.max_speed] also limits the speed, so raise both for a fast agent.
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    speed: f64,

    /// The navigator whose path is followed. If this is not set, the follower uses its sibling [Navigator3D].
    #[export]
    #[var(get, set)]
    navigator: PhantomVar<Option<Gd<Navigator3D>>>,

    /// If [code]false[/code], the follower doesn't move its parent. A rigid body then falls, and any other body stays
    /// where it is.
    #[export]
    #[var(set)]
    enabled: bool,

    /// How the follower takes corners: [constant WAYPOINTS], [constant LOOK_AHEAD] or [constant SMOOTHED].
    #[export_group(name = "Moving")]
    #[var(set, hint = ENUM, hint_string = "Waypoints,Look Ahead,Smoothed", usage_flags = [DEFAULT])]
    strategy: i64,

    /// The lowest speed of a flyer, in metres per second. At 0, the flyer can stop. Above 0, the flyer passes through
    /// its target and comes back, and flies in circles when it has no target. Walkers and crawlers can't use this
    /// property.
    ///
    /// The flyer's turn radius is [member NavPathSettings.min_turn_radius]. If that setting is 0, the flyer turns as
    /// tightly as [member acceleration] allows at this speed.
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    min_speed: f64,

    /// How quickly the body speeds up, brakes, changes course and recovers from a push, in metres per second squared.
    #[export(range = (0.01, 100.0, 0.01, or_greater, suffix = "m/s²"))]
    #[var(set)]
    acceleration: f64,

    /// The clearance that the body keeps from walls at corners, where there is enough room. The distance is in metres,
    /// in addition to the agent's radius. The navigator searches with the larger of this value and
    /// [member NavPathSettings.obstacle_avoidance_distance]. Crawlers ignore this property.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    wall_distance: f64,

    /// If [code]true[/code], the follower moves the agent across links. It performs jumps and drops, and crosses a
    /// [NavLink3D] as set in [member NavLink3D.traversal].
    ///
    /// If [code]false[/code], your script must move the parent from [signal Navigator3D.link_reached] until the agent
    /// has crossed the link.
    #[export]
    #[var(set)]
    auto_traverse_links: bool,

    /// If [code]true[/code], the follower turns the parent's -Z axis towards the direction of movement. If
    /// [code]false[/code], the follower doesn't turn the parent to face that direction.
    #[export_group(name = "Turning")]
    #[export]
    #[var(set)]
    face_movement: bool,

    /// If [code]true[/code], the follower turns a crawler's +Y axis to the normal of the floor, wall or ceiling that
    /// the crawler is on. A crawler is an agent that uses [constant NavPathSettings.GRID_SURFACE].
    #[export]
    #[var(set)]
    align_to_surface: bool,

    /// The highest speed at which the parent rotates, in degrees per second. This doesn't limit how quickly the
    /// direction of movement changes.
    #[export(range = (0.0, 1080.0, 1.0, or_greater, suffix = "°/s"))]
    #[var(set)]
    turn_speed: f64,

    /// The largest angle by which the parent leans into a turn, in degrees. Walkers ignore this property.
    #[export(range = (0.0, 90.0, 0.1, suffix = "°"))]
    #[var(set)]
    bank_angle: f64,

    /// The largest angle by which the parent's nose points up in a climb or down in a dive, in degrees. Walkers ignore
    /// this property.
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
    /// The body moves straight to each waypoint. This strategy slows down the most at corners.
    #[constant]
    const WAYPOINTS: i64 = 0;

    /// The body steers towards a point further along the path, so it takes corners in a curve where there is room.
    #[constant]
    const LOOK_AHEAD: i64 = 1;

    /// The body follows [member NavPathResult.smoothed_path]. The navigator then always requests a smoothed path.
    #[constant]
    const SMOOTHED: i64 = 2;

    /// Emitted when the parent leaves the ground for a jump or a drop. [param details] has these keys:
    ///
    /// [code]position[/code] and [code]velocity[/code] describe the feet at take-off. [code]duration[/code] is the time
    /// in the air, in seconds. [code]height[/code] is the height of the arc's top above the feet, in metres.
    /// [code]link_exit_position[/code] is where the feet will land. [code]link_type[/code] is a [code]LINK_[/code]
    /// constant of [NavLink3D].
    #[signal]
    fn took_off(details: VarDictionary);

    /// Emitted when the parent lands after [signal took_off]. [param details] has the [code]position[/code], the
    /// [code]velocity[/code] just before landing, the [code]link_exit_position[/code] and the [code]link_type[/code].
    ///
    /// The key [code]missed[/code] is [code]true[/code] if something pushed the body off its arc. In that case the body
    /// fell freely, and the navigator searches again.
    #[signal]
    fn landed(details: VarDictionary);

    /// Returns the velocity that the follower gave its parent in the last physics tick. The velocity is relative to the
    /// map, or to the platform that the parent rides on.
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
