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
/// The shares of its radius at which the floor under a round foot is read, and the foot's height there.
const ROUND_FOOT: [(f32, f32); 5] = [
    (0.2, 0.02),
    (0.45, 0.1),
    (0.7, 0.28),
    (0.9, 0.56),
    (RIM, 1.0),
];
/// A floor that is steeper than this between two readings has a step there.
const STEEPEST: f32 = 1.1;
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
    let Some(heading) = level.try_normalize().or(motion.ride.map(|_| Vec3::X)) else {
        return rate_to(floor).max(falling);
    };
    let sole = Sole {
        around,
        feet,
        rim: heading * RIM * around.size.radius,
        is_round: has_round_feet,
        up: motion
            .rotation
            .map(|it| it * Vec3::Y)
            .filter(|it| it.y > 0.7)
            .unwrap_or(Vec3::Y),
    };
    let (now, next) = (sole.height(Vec3::ZERO), sole.height(level * seconds));
    let ahead =
        LOOK_AHEAD.map(|time| sole.at_front(level * time) - most * (time - seconds).max(0.0));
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
    let wanted = ahead.into_iter().fold(least, f32::max) + HOVER + sunk;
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
    /// The body's own up.
    up: Vec3,
}

impl Sole<'_> {
    /// The floor at an offset from the feet. If that is past a wall or a ledge, it is read as far out as it goes.
    fn floor(&self, offset: Vec3) -> f32 {
        let mut shares = [1.0, 0.88, 0.75, 0.6, 0.4, 0.0].into_iter();
        (shares.find_map(|it| self.around.floor_ahead(self.feet, offset * it)))
            .unwrap_or(f32::NEG_INFINITY)
    }

    /// The least height of the feet after a move.
    fn height(&self, moved: Vec3) -> f32 {
        let centre = self.floor(moved);
        (0..16)
            .map(|index| {
                self.over(
                    moved,
                    centre,
                    self.rim.rotate_y(index as f32 * FRAC_PI_4 / 2.0),
                )
            })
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
        if !self.is_round {
            // The rim of a body that leans is higher on one side.
            return outer + rim.dot(self.up) / self.up.y;
        } else if outer <= centre {
            return outer;
        }
        let (radius, mut inner, mut least) = (rim.length() / RIM, (0.0, 0.0, centre), centre);
        for (share, height) in ROUND_FOOT {
            let floor = self.floor(moved + rim * (share / RIM));
            // A step's edge may be anywhere between two readings.
            let is_step = floor - inner.2 > STEEPEST * (share - inner.0) * radius;
            least = least.max(floor - radius * if is_step { inner.1 } else { height });
            inner = (share, height, floor);
        }
        least
    }
}
