//! Whether a flyer that can't stop has room to fly on.
//!
//! An escape is a steady turn or a straight line, level, climbing or diving. A flyer that can fly one for
//! the length of a full circle is safe.

use super::{Airway, Attitude, Limits, Pose, Turn};

/// The length of a leg, in radii.
const LEG: f32 = std::f32::consts::TAU / 24.0;
/// The margin is reached after this many legs, as a flyer may start nearer to a solid.
const LEGS_TO_MARGIN: f32 = 3.0;
/// The steepest that an escape climbs, in radians.
const STEEPEST: f32 = 0.8;
/// The yaw that each escape keeps asking for, and its share of the steepest climb.
const ESCAPES: [(f32, f32); 13] = [
    (0.6, 0.0),
    (-0.6, 0.0),
    (0.6, 1.0),
    (-0.6, 1.0),
    (0.0, 1.0),
    (0.0, 0.0),
    (0.1, 0.0),
    (-0.1, 0.0),
    (0.15, 1.0),
    (-0.15, 1.0),
    (0.6, -0.7),
    (-0.6, -0.7),
    (0.0, -0.7),
];

#[derive(Clone, Copy, Debug, Default)]
pub struct Escape {
    index: usize,
    /// From 0 to 1: half the share of the horizon before it hits a solid. One that only leaves the map has a half or more.
    pub safety: f32,
}

impl Escape {
    /// The least safety of an escape that hits no solid.
    pub const MISSES_SOLIDS: f32 = 0.5;
    /// Escapes turn this many times as wide as the body can.
    pub const SLACK: f32 = 1.03;

    fn turn(self, limits: Limits) -> Turn {
        let (yaw_by, climb) = ESCAPES[self.index];
        Turn {
            yaw_by,
            pitch_to: climb * limits.max_climb.min(STEEPEST),
        }
    }

    /// The attitude after flying it for `length` radii.
    pub fn flown(self, pose: &Pose, length: f32, limits: Limits) -> Attitude {
        let after = pose
            .attitude
            .turned(self.turn(limits), LEG, limits.max_climb);
        let turn = pose.attitude.turn_to(after);
        let share = (pose.attitude.length_of(turn) / LEG).min(1.0);
        pose.attitude.turned(turn, share * length, limits.max_climb)
    }
}

pub struct Escapes<'a> {
    pub airway: &'a Airway<'a>,
    pub limits: Limits,
    /// The length for which an escape must be clear.
    pub horizon: f32,
    pub margin: f32,
}

impl Escapes<'_> {
    /// The safest escape. Of those that are equally safe, it is `first` or the next after it.
    pub fn best(&self, pose: &Pose, first: Escape) -> Escape {
        let mut best = Escape {
            safety: -1.0,
            ..first
        };
        let room = self.airway.margin_at(pose.at, self.margin);
        for index in (0..ESCAPES.len()).map(|it| (it + first.index) % ESCAPES.len()) {
            let safety = self.safety(*pose, room, Escape { index, safety: 0.0 }.turn(self.limits));
            if safety > best.safety {
                best = Escape { index, safety };
            }
            if safety == 1.0 {
                break;
            }
        }
        best
    }

    /// `room` is the margin that the flyer has at the start.
    fn safety(&self, start: Pose, room: f32, turn: Turn) -> f32 {
        let count = (self.horizon / (LEG * self.limits.radius)).ceil().max(2.0);
        let (mut pose, mut inside) = (Pose::new(start.at, start.attitude), 1.0_f32);
        for leg in (0..count as u32).map(|it| it as f32) {
            let next = pose.stepped(turn, self.horizon / count, self.limits);
            let overshoot = self.airway.overshoot(next.at);
            let is_far_out =
                overshoot > pose.at.distance(next.at) + self.airway.clearance + self.margin;
            let margin = room + (self.margin - room) * (leg / LEGS_TO_MARGIN).min(1.0);
            if !is_far_out && !self.airway.misses(pose.at, next.at, margin) {
                return 0.5 * leg / count;
            } else if overshoot > 0.0 {
                inside = inside.min(leg / count);
            }
            pose = next;
        }
        0.5 + 0.5 * inside
    }
}
