//! Whether a flyer that can't stop has room to fly on.
//!
//! An escape is a steady turn or a straight line, level, climbing or diving. A flyer that can fly one for
//! the length of a full circle is safe.

use super::{Airway, Attitude, Limits, Pose, Turn};

/// The length of a leg, in radii.
const LEG: f32 = std::f32::consts::TAU / 24.0;
/// Until the pitch is within this angle of an escape's, it is changed in steps of this many radii.
const STEADY_PITCH: f32 = 0.005;
const SHORT_STEP: f32 = LEG / 6.0;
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
    pub fn flown(self, from: Attitude, length: f32, limits: Limits) -> Attitude {
        let wanted = self.turn(limits);
        // The pitch eases in, so one long step would level out sooner than a flyer's short ones do.
        let is_steady = (from.pitch - wanted.pitch_to).abs() < STEADY_PITCH;
        let count = if is_steady {
            1.0
        } else {
            (length / SHORT_STEP).ceil().clamp(1.0, 16.0)
        };
        (0..count as u32).fold(from, |from, _| {
            let turn = from.turn_to(from.turned(wanted, LEG, limits.max_climb));
            let share = (from.length_of(turn) / LEG).min(1.0);
            from.turned(turn, share * length / count, limits.max_climb)
        })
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
            let safety = self.safety(*pose, room, Escape { index, safety: 0.0 });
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
    fn safety(&self, start: Pose, room: f32, escape: Escape) -> f32 {
        let count = (self.horizon / (LEG * self.limits.radius)).ceil().max(2.0);
        let length = self.horizon / count;
        let (mut pose, mut inside) = (Pose::new(start.at, start.attitude), 1.0_f32);
        for leg in (0..count as u32).map(|it| it as f32) {
            let attitude = escape.flown(
                pose.attitude,
                pose.allowance(length, self.limits),
                self.limits,
            );
            let next = pose.ahead(attitude, length);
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

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;
    use std::sync::Arc;

    use glam::{IVec3, Vec3A};

    use super::*;
    use crate::bake::BakedMap;
    use crate::map::{Placement, Snapshot};
    use crate::voxel::{BitGrid, Dimensions, Voxel, box_coords};

    #[test]
    fn an_escape_that_is_found_safe_misses_the_wall_and_the_ground_when_it_is_flown_in_ticks() {
        let size = IVec3::new(140, 50, 70);
        let solid = box_coords(IVec3::ZERO, size - 1).filter(|it| it.y == 0 || it.z == 0);
        let solid = BitGrid::from_voxels(Dimensions::new(size).unwrap(), solid.map(Voxel));
        let map = Snapshot::new(Arc::new(BakedMap::from_solid(solid)));
        let (radius, stride, limits) = (
            1.0,
            0.2,
            Limits {
                radius: 8.0,
                max_climb: 0.5,
            },
        );
        let escapes = Escapes {
            airway: &Airway::new(&map, &Placement::IDENTITY, radius, radius),
            limits,
            horizon: TAU * limits.radius,
            margin: 0.015 * limits.radius,
        };
        let (rng, mut flown) = (&mut fastrand::Rng::with_seed(1), 0);
        for index in (0..20_000).map(|it| it % ESCAPES.len()) {
            let mut room = || 1.0 + radius + escapes.margin + 4.0 * rng.f32();
            let at = Vec3A::new(70.0, room(), room());
            let attitude = Attitude {
                yaw: -0.6 * rng.f32(),
                pitch: 0.5 - rng.f32(),
            };
            let (start, escape) = (Pose::new(at, attitude), Escape { index, safety: 0.0 });
            if escapes.safety(start, escapes.margin, escape) == 1.0 {
                let mut pose = start;
                for _ in 0..(escapes.horizon / 2.0 / stride) as u32 {
                    pose = pose.ahead(
                        escape.flown(pose.attitude, stride / limits.radius, limits),
                        stride,
                    );
                    assert!(
                        pose.at.y.min(pose.at.z) > 1.0 + radius,
                        "{index}: {start:?}"
                    );
                }
                flown += 1;
            }
        }
        assert!(flown > 3000, "{flown}");
    }
}
