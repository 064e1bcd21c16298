//! Keeps a walker on the floor when no character controller moves it.

use glam::Vec3;

use super::Motion;
use super::sole::Sole;
use crate::agent::Surroundings;

/// The lowest speed at which a walker steps up or down, in metres a second.
const LEAST_CLIMB: f32 = 3.0;
/// How many seconds ahead a colliding body checks for a step, so that it rises in time.
const LOOK_AHEAD: f32 = 0.13;
/// It checks at the end of each tick in that time, but at no more places than this.
const MOST_CHECKS: u32 = 8;
/// A colliding body moves this far over the floor, in metres. On it, it would catch on seams.
const HOVER: f32 = 0.015;
/// The same over a step's edge, and on a moving deck. Jolt makes contacts with whatever is within 2 cm, and at speed
/// one with an edge would throw the body back.
const EDGE_HOVER: f32 = 0.025;
/// The map has a moving platform up to this much higher or lower than it is, in metres.
const PLATFORM_LAG: f32 = 0.3;

/// The vertical velocity that goes with the horizontal velocity `level`. `motion` has the true
/// position of the feet.
pub(super) fn climb_rate(
    around: &Surroundings,
    motion: &Motion,
    level: Vec3,
    gravity: f32,
    has_round_feet: bool,
) -> f32 {
    let (feet, seconds) = (motion.position, motion.seconds);
    let falling = motion.velocity.y.min(0.0) - gravity * seconds;
    let most = LEAST_CLIMB.max(2.0 * level.length());
    let floor = (around.floor_height(feet, level * seconds))
        .filter(|floor| !motion.is_on_platform || (floor - feet.y).abs() > PLATFORM_LAG);
    let Some(floor) = floor else {
        return if motion.is_kinematic { 0.0 } else { falling };
    };
    let is_in_air = |floor: f32| feet.y - floor > 2.0 * around.step_height() + most * seconds;
    let rate_to = |height: f32| ((height - feet.y) / seconds).min(most);
    if motion.is_kinematic {
        return rate_to(floor).max(if is_in_air(floor) { falling } else { -most });
    }
    // Friction would take a rider along with a deck that physics has moving in another way.
    if level == Vec3::ZERO && motion.ride.is_none() {
        return rate_to(floor).max(falling);
    }
    let carried = motion.ride.map_or(0.0, |it| it.length() * seconds);
    let way = level * LOOK_AHEAD.max(seconds) + level.normalize_or_zero() * carried;
    let sole = Sole::new(around, feet, way, motion.rotation, has_round_feet);
    let (now, next) = (sole.height(Vec3::ZERO), sole.height(level * seconds));
    let interval = seconds.max(LOOK_AHEAD / MOST_CHECKS as f32);
    let ahead = (2..=MOST_CHECKS)
        .map(|it| it as f32 * interval)
        .take_while(|time| *time <= LOOK_AHEAD)
        .map(|time| sole.at_front(level * time) - most * (time - interval));
    // A body that touches the floor lifts off it first. Pressed on to an edge, it would be held by friction.
    let least = if feet.y < now + HOVER / 3.0 {
        now.max(next)
    } else {
        next
    };
    // Physics has a static deck at rest, so a body that sinks with it would hit it.
    let sunk = motion
        .ride
        .map_or(0.0, |it| -it.dot(around.up()) * seconds)
        .max(0.0);
    // One that goes forward with it would hit a ramp or a step that is ahead.
    let at_rest = (motion.ride.filter(|_| level != Vec3::ZERO)).map_or(f32::NEG_INFINITY, |ride| {
        sole.height((level + ride.with_y(0.0)) * seconds) - ride.y * seconds
    });
    let highest = ahead.fold(least, f32::max);
    let hover = if highest > floor + HOVER {
        EDGE_HOVER
    } else {
        HOVER
    };
    let wanted = (highest + sunk + hover).max(at_rest + EDGE_HOVER);
    // It follows the floor down, but is not pressed on to what the map lacks.
    let sinking = if is_in_air(now) {
        0.0
    } else {
        ((next - now) / seconds).max(-most)
    };
    rate_to(wanted).max(falling.min(sinking - gravity * seconds))
}
