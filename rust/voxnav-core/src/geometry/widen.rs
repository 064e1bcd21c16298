//! Moves points to where there is more room, and bends segments through tight places.
//!
//! The distance to a convex piece is at least its linear estimate. So a step that raises the least
//! of those estimates is sure to gain room, and never passes through a wall.

use glam::Vec3A;
use smallvec::{SmallVec, smallvec};

use super::{Contact, Nearby};
use crate::voxel::MapPoint;

/// The most steps that one point takes.
const STEPS: usize = 5;

/// The most exchanges of weight in one step, and the error in voxels at which they stop.
const EXCHANGES: usize = 32;
const SETTLED: f32 = 0.002;

/// The room beyond the clearance at which a point stops, in voxels.
const AMPLE: f32 = 0.3;

/// How often a segment may be split on the way through one tight place.
const SPLITS: u32 = 4;

/// A segment that passes a surface more closely than this, in voxels, has no side to bend to.
const GRAZE: f32 = 0.03;

/// Anything narrower than this, in voxels, is a crack and not a gap.
const LEAST_GAP: f32 = 0.5;

/// A point after it has moved away from the walls.
#[derive(Clone, Copy, Debug)]
pub struct Widened {
    pub point: MapPoint,
    /// The distance to the nearest wall is at least this.
    pub room: f32,
    /// The least rate at which it gained room in a step: 1 off a flat wall, 0.71 out of a square
    /// corner, and 0 between opposite walls.
    pub rate: f32,
}

/// The narrowest point of a passage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    pub middle: MapPoint,
    /// The diameter of the largest ball that passes, in voxels.
    pub width: f32,
}

/// Where a body is too wide to go on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bottleneck {
    Measured(Gap),
    Near(MapPoint),
}

/// One step away from some contacts.
struct Step {
    /// A weighted mean of the contacts' directions. The step is this times the stride.
    direction: Vec3A,
    /// The same mean of the offsets from the contacts' points.
    offset: Vec3A,
    /// The room after the step.
    room: f32,
}

impl Step {
    /// Maximises the least estimate, less the squared length over twice the `stride`, by solving
    /// the dual problem: weight moves from the farthest contact to the nearest until they are level.
    /// The step has no part along `fixed`, which is a unit vector or zero.
    fn from(contacts: &[Contact], stride: f32, fixed: Vec3A) -> Self {
        let slopes: SmallVec<[Vec3A; 16]> = contacts
            .iter()
            .map(|it| it.away - fixed * it.away.dot(fixed))
            .collect();
        let mut weights: SmallVec<[f32; 16]> = smallvec![0.0; contacts.len()];
        let (mut direction, mut room) = (Vec3A::ZERO, 0.0);
        for exchange in 0..=EXCHANGES {
            let (mut low, mut high) = ((f32::INFINITY, 0), (f32::NEG_INFINITY, 0));
            for (index, (contact, slope)) in contacts.iter().zip(&slopes).enumerate() {
                let estimate = contact.distance + stride * slope.dot(direction);
                if estimate < low.0 {
                    low = (estimate, index);
                }
                if estimate > high.0 && weights[index] > 0.0 {
                    high = (estimate, index);
                }
            }
            room = low.0;
            if exchange == 0 {
                (weights[low.1], direction) = (1.0, slopes[low.1]);
                continue;
            }
            if high.0 - low.0 < SETTLED || exchange == EXCHANGES {
                break;
            }
            let change = slopes[low.1] - slopes[high.1];
            let moved =
                ((high.0 - low.0) / (stride * change.length_squared())).min(weights[high.1]);
            weights[high.1] -= moved;
            weights[low.1] += moved;
            direction += change * moved;
        }
        let offsets = contacts
            .iter()
            .zip(weights)
            .map(|(it, weight)| it.away * it.distance * weight);
        Self {
            direction,
            offset: offsets.sum(),
            room,
        }
    }
}

impl Nearby {
    /// How much farther than the clearance the geometry must be known round a point that is widened.
    pub const WIDENING_REACH: f32 = 4.0;

    /// The step from a point, whose length is at most `stride`. `None` if nothing is within `reach`.
    fn step(&self, at: MapPoint, reach: f32, stride: f32, fixed: Vec3A) -> Option<Step> {
        let contacts = self.contacts(at, reach);
        let mut step = (!contacts.is_empty()).then(|| Step::from(&contacts, stride, fixed))?;
        step.room = step.room.min(reach - stride * step.direction.length());
        Some(step)
    }

    /// Moves a point away from the walls until a body of this clearance has ample room, or can gain
    /// no more. It doesn't move along `fixed`, which is a unit vector or zero.
    pub fn widen(&self, mut point: MapPoint, clearance: f32, fixed: Vec3A) -> Widened {
        let stride = (0.6 * clearance).clamp(0.3, 1.0);
        let (reach, mut room, mut rate) = (clearance + AMPLE + 1.5 * stride, 0.0, 1.0_f32);
        for index in 0..STEPS {
            let Some(step) = self.step(point, reach, stride, fixed) else {
                room = reach;
                break;
            };
            let gain = step.room - room;
            (room, rate) = (step.room, rate.min(step.direction.length()));
            point.0 += step.direction * stride;
            if index > 0 && (room > clearance + AMPLE || gain < 0.005) {
                break;
            }
        }
        Widened { point, room, rate }
    }

    /// Moves a point just far enough for a body of this clearance to fit, if it can nearby.
    pub fn push_out(&self, mut point: MapPoint, clearance: f32) -> Option<MapPoint> {
        for _ in 0..3 * STEPS {
            let room = self.room(point, clearance);
            let lack = clearance - room;
            if lack <= 0.0 {
                return Some(point);
            }
            // A longer step would be turned aside by the neighbours of a flat wall's polygon.
            let stride = (1.5 * lack).min(room) + 0.02;
            let step = self.step(point, clearance + 2.0 * stride, stride, Vec3A::ZERO)?;
            let gain = step.room - room;
            if gain < lack.min(stride) / 16.0 {
                return None;
            }
            point.0 += step.direction * stride * ((lack + 0.01) / gain).min(1.0);
        }
        None
    }

    /// Appends the corners of a way from one point to another that keeps `clearance`. On failure it
    /// gives the point at which the way was too tight, unless the segment meets a wall outright.
    pub fn bend(
        &self,
        ends: [MapPoint; 2],
        clearance: f32,
        corners: &mut Vec<MapPoint>,
    ) -> Result<(), Option<MapPoint>> {
        self.bend_within(ends, clearance, SPLITS, corners)
    }

    fn bend_within(
        &self,
        [from, to]: [MapPoint; 2],
        clearance: f32,
        splits: u32,
        corners: &mut Vec<MapPoint>,
    ) -> Result<(), Option<MapPoint>> {
        let Some((distance, share)) = self.tightest(from, to, clearance) else {
            return Ok(());
        };
        if distance < GRAZE {
            return Err(None);
        }
        let along = (to.0 - from.0).normalize_or_zero();
        let Widened { point, room, .. } = self.widen(from.lerp(to, share), clearance, along);
        if room < clearance || splits == 0 {
            return Err(Some(point));
        }
        self.bend_within([from, point], clearance, splits - 1, corners)?;
        corners.push(point);
        self.bend_within([point, to], clearance, splits - 1, corners)
    }

    /// The gap that a point is in or before, if it is narrower than twice `reach`. The middle of a
    /// gap lies among the points that are nearest to it, so this goes to the middle between the walls
    /// and to the mean of those points in turn.
    pub fn gap_at(&self, mut point: MapPoint, reach: f32) -> Option<Gap> {
        for _ in 0..3 {
            let wall = self.nearest(point, 0.0, reach + 1.0)?;
            let other = self.opposite(point, wall, 2.0 * reach + 1.0)?;
            point.0 -= (wall.away * wall.distance + other.away * other.distance) / 2.0;
        }
        for _ in 0..4 * STEPS {
            let stride = (0.6 * self.room(point, reach + 1.0)).max(0.2);
            let step_from =
                |point| self.step(point, reach + 2.0 * stride + 1.0, stride, Vec3A::ZERO);
            point.0 += step_from(point)?.direction * stride;
            let step = step_from(point)?;
            if step.direction.length() < 0.05 {
                let width = 2.0 * step.room;
                // In a corner, this ends on the walls.
                return (LEAST_GAP..2.0 * reach).contains(&width).then_some(Gap {
                    middle: point,
                    width,
                });
            }
            // Before a wall or in a corner, the mean is on the walls, or hardly off them.
            if step.direction.length() < 0.55 {
                point.0 -= step.offset;
            }
        }
        None
    }
}
