//! Keeps a flyer that is off its path from walls: it makes no turn after which it would have no [`Escape`].

use std::f32::consts::TAU;

use super::boundary::LocalBoundary;
use super::cockpit::Cockpit;
use crate::flight::{Airway, Attitude, Escape, Escapes, Limits, Pose};
use crate::space::Margin;

/// How far the way must be clear straight ahead, in turn radii.
const TANGENT: f32 = 0.15;
/// The margin of the escape that must remain after a turn, and of one that is being flown, in turn radii.
const ESCAPE_MARGINS: (f32, f32) = (0.05, 0.015);

#[derive(Default)]
pub(super) struct Guard {
    /// The escape that was last found, which is tried first.
    escape: Escape,
}

impl Guard {
    /// The attitude `next` if the body has an escape after it, or else one that begins the best escape. A body
    /// that may stop also slows down for what it can't turn from, so the speed is returned too.
    pub fn check(
        &mut self,
        cockpit: &Cockpit,
        boundary: &LocalBoundary,
        [now, next]: [Attitude; 2],
        mut speed: f32,
        is_near_path: bool,
    ) -> (Attitude, f32) {
        let (around, motion, limits) = (cockpit.around, cockpit.motion, cockpit.limits);
        let voxels = |metres| around.placement.to_voxels(metres);
        let clearance = boundary.clearance(Margin::Braking);
        let airway = Airway::new(&*around.space, &around.placement, around.radius, clearance);
        let at = airway.to_level(around.to_map(motion.position));
        let airway = airway.off_path(at);
        let (radius, stride) = (voxels(limits.radius), voxels(speed * motion.seconds));
        let braking = cockpit.steering.braking();
        let to_stop = match cockpit.steering.min_speed > 0.0 {
            true => f32::INFINITY,
            false => voxels(speed * speed / (2.0 * braking)) + 2.0 * stride,
        };
        let [kept, flown] = [ESCAPE_MARGINS.0, ESCAPE_MARGINS.1].map(|margin| Escapes {
            airway: &airway,
            limits: Limits {
                radius: Escape::SLACK * radius,
                ..limits
            },
            horizon: (TAU * Escape::SLACK * radius).min(to_stop),
            margin: margin * radius,
        });
        let ahead = Pose::new(at + next.direction() * stride, next);
        let after = kept.best(&ahead, self.escape);
        // An escape is tested along chords, but a real turn begins along the tangent.
        let tangent = ahead.at + next.direction() * TANGENT * radius;
        let keeps_room = airway.misses(at, tangent, airway.margin_at(at, kept.margin));
        if after.safety == 1.0 && keeps_room {
            self.escape = after;
            return (next, speed);
        }
        let has_no_course = cockpit.is_at_rest() && cockpit.steering.min_speed > 0.0;
        let now = self.choose_escape(&flown, Pose::new(at, now), has_no_course);
        let is_cornered = self.escape.safety < Escape::MISSES_SOLIDS;
        if is_cornered {
            let room = (around.placement).to_metres(2.0 * self.escape.safety * flown.horizon);
            speed = speed.min(cockpit.speed_toward((2.0 * braking * room).sqrt()));
        }
        let goes_on = match is_cornered {
            // In a place that is too tight for any escape, the path is the way out.
            true => is_near_path,
            false => after.safety >= self.escape.safety && keeps_room,
        };
        let length = speed * motion.seconds / (Escape::SLACK * limits.radius);
        match goes_on {
            true => (next, speed),
            false => (self.escape.flown(now, length, limits), speed),
        }
    }

    /// Takes the best escape from a pose, and returns the attitude at which it begins. That is the pose's own,
    /// unless the body has no course to keep yet.
    fn choose_escape(&mut self, escapes: &Escapes, pose: Pose, has_no_course: bool) -> Attitude {
        let (mut best, mut attitude) = (escapes.best(&pose, self.escape), pose.attitude);
        if best.safety < Escape::MISSES_SOLIDS {
            // An escape that has been begun may turn out a little tighter than it was foreseen.
            let bare = Escapes {
                airway: &escapes.airway.bare(),
                margin: escapes.margin / 3.0,
                ..*escapes
            };
            best = bare.best(&pose, self.escape);
        }
        for eighth in 1..8 {
            if !has_no_course || best.safety >= Escape::MISSES_SOLIDS {
                break;
            }
            let other = Attitude {
                yaw: pose.attitude.yaw + TAU * eighth as f32 / 8.0,
                pitch: 0.0,
            };
            let escape = escapes.best(&Pose::new(pose.at, other), best);
            if escape.safety > best.safety {
                (attitude, best) = (other, escape);
            }
        }
        self.escape = best;
        attitude
    }
}
