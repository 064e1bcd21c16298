//! The plain path, which tells the search for a flyable one where to head.

use glam::{Vec3A, Vec3Swizzles};

use super::{Airway, Errand, Limits, Pose};

/// The guide's corners are raised so that it climbs at this share of the steepest angle.
const CLIMB_SHARE: f32 = 0.8;
/// A flyer that keeps to the guide heads for the next corner from this many radii before one.
const LOOK_AHEAD: f32 = 1.5;
/// The share of the length of the turn toward the next corner that counts in an estimate.
const TURN_WEIGHT: f32 = 0.7;

pub(super) struct Guide {
    pub corners: Vec<Vec3A>,
    /// The length from each corner to the end.
    rests: Vec<f32>,
    limits: Limits,
    /// The corners up to this one may be skipped, if a later one is in sight.
    last_to_skip_to: usize,
    /// The corners from this one on line the flyer up with the end. It must come near each.
    run_in: usize,
}

impl Guide {
    pub fn new(airway: &Airway, errand: &Errand) -> Self {
        let (mut corners, limits) = (errand.guide.to_vec(), errand.limits);
        let last = corners.len() - 1;
        let run_in = last - errand.run_in;
        let slope = (CLIMB_SHARE * limits.max_climb).tan();
        // A climb must begin long before a ridge, and a descent end long after it.
        let backward = (1..run_in).rev().map(|index| (index, index + 1));
        for (index, higher) in backward.chain((1..run_in).map(|index| (index, index - 1))) {
            let (own, other) = (corners[index], corners[higher]);
            let raised = own.with_y(other.y - slope * own.xz().distance(other.xz()));
            if raised.y > own.y
                && airway.is_clear(corners[index - 1], raised, 0.0)
                && airway.is_clear(raised, corners[index + 1], 0.0)
            {
                corners[index] = raised;
            }
        }
        let mut rests = vec![0.0; corners.len()];
        for index in (0..last).rev() {
            rests[index] = rests[index + 1] + flown(corners[index + 1] - corners[index], limits);
        }
        Self {
            corners,
            rests,
            limits,
            last_to_skip_to: if errand.keeps_to_guide { 0 } else { run_in },
            run_in,
        }
    }

    pub fn last(&self) -> usize {
        self.corners.len() - 1
    }

    /// The corner to head for from a point, for a flyer that was heading for corner `next`.
    pub fn advance(&self, airway: &Airway, at: Vec3A, mut next: usize) -> usize {
        let sees = |index: usize| airway.misses(at, self.corners[index], 0.0);
        let mut stride = 1;
        while next < self.last() {
            let (corner, after) = (self.corners[next], self.corners[next + 1]);
            let is_there = at.distance(corner) < LOOK_AHEAD * self.limits.radius
                || next < self.run_in && (at - corner).dot(after - corner) > 0.0;
            let may_skip = next < self.last_to_skip_to;
            let farther = (next + stride).min(self.last_to_skip_to.max(next + 1));
            if (may_skip || is_there) && sees(farther) {
                (next, stride) = (farther, if may_skip { 2 * stride } else { 1 });
            } else if stride > 1 {
                stride = 1;
            } else {
                break;
            }
        }
        next
    }

    /// About the length from a pose to the end, by way of corner `next`.
    pub fn estimate(&self, pose: &Pose, next: usize) -> f32 {
        let (way, heading) = (self.corners[next] - pose.at, pose.attitude.direction());
        // At a corner, what counts is the direction of the leg after it.
        let wanted = match self.corners.get(next + 1) {
            Some(after) if way.length() < 0.5 * self.limits.radius => *after - pose.at,
            _ => way,
        };
        let angle = heading
            .dot(wanted.normalize_or(heading))
            .clamp(-1.0, 1.0)
            .acos();
        flown(way, self.limits) + self.rests[next] + TURN_WEIGHT * self.limits.radius * angle
    }
}

/// The least length that is flown to move by an offset.
fn flown(offset: Vec3A, limits: Limits) -> f32 {
    offset
        .length()
        .max(offset.y.abs() / limits.max_climb.sin().max(0.02))
}
