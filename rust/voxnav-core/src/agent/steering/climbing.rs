//! Keeps a walker on the floor when no character controller moves it.

use std::f32::consts::FRAC_PI_4;

use glam::Vec3;

use super::Motion;
use crate::agent::Surroundings;

/// The lowest speed at which a walker steps up or down, in metres a second.
const LEAST_CLIMB: f32 = 3.0;
/// How many seconds ahead a colliding body checks for a step, so that it rises in time.
const LOOK_AHEAD: [f32; 3] = [0.04, 0.08, 0.13];
/// A colliding body moves this far over the floor, in metres. On it, it would catch on seams.
const HOVER: f32 = 0.015;
/// The floor is read this many radii out, so that no corner of a step hides between two readings.
const RIM: f32 = 1.12;
/// On a slope, a round foot rests at most this share of the rise to its rim over the floor.
const ROUND_SHARE: f32 = 0.42;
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
    let Some(heading) = level.try_normalize() else {
        return rate_to(floor).max(falling);
    };
    let sole = Sole {
        around,
        feet,
        rim: heading * RIM * around.size.radius,
        is_round: has_round_feet,
    };
    let (now, next) = (sole.height(Vec3::ZERO), sole.height(level * seconds));
    let ahead =
        LOOK_AHEAD.map(|time| sole.at_front(level * time) - most * (time - seconds).max(0.0));
    let wanted = ahead.into_iter().fold(next, f32::max) + HOVER;
    // It follows the floor down, but is not pressed on to what the map lacks.
    let sinking = if is_in_air(now) {
        0.0
    } else {
        ((next - now) / seconds).max(-most)
    };
    rate_to(wanted).max(falling.min(sinking - gravity * seconds))
}

/// The underside of a colliding body. One that dragged over a step's edge would stick there, so it rides
/// on the highest floor under it.
struct Sole<'a> {
    around: &'a Surroundings,
    feet: Vec3,
    /// From its centre to its front.
    rim: Vec3,
    is_round: bool,
}

impl Sole<'_> {
    fn floor(&self, offset: Vec3) -> f32 {
        (self.around.floor_height(self.feet, offset)).unwrap_or(f32::NEG_INFINITY)
    }

    /// The least height of the feet after a move.
    fn height(&self, moved: Vec3) -> f32 {
        let centre = self.floor(moved);
        (0..8)
            .map(|eighth| self.over(moved, centre, self.rim.rotate_y(eighth as f32 * FRAC_PI_4)))
            .fold(centre, f32::max)
    }

    /// The same, as far as the front half of the rim decides it.
    fn at_front(&self, moved: Vec3) -> f32 {
        let centre = self.floor(moved);
        ([-FRAC_PI_4, 0.0, FRAC_PI_4].into_iter())
            .map(|angle| self.over(moved, centre, self.rim.rotate_y(angle)))
            .fold(centre, f32::max)
    }

    /// The least height of the feet for one point of the rim. `centre` is the floor under the middle.
    fn over(&self, moved: Vec3, centre: f32, rim: Vec3) -> f32 {
        let outer = self.floor(moved + rim);
        let is_slope = || {
            (self.floor(moved + rim / 2.0) - centre.midpoint(outer)).abs() < 0.1 * (outer - centre)
        };
        match self.is_round && outer > centre && is_slope() {
            true => centre + ROUND_SHARE * (outer - centre),
            false => outer,
        }
    }
}
