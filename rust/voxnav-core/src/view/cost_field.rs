//! All the costs of one request: those of blocking values, times those of areas.

use glam::Vec3A;
use smallvec::SmallVec;

use super::BlockingCosts;
use crate::area::{AreaCosts, Discount};
use crate::voxel::{MapPoint, Voxel};

/// A leg among blocking values may bend at points that are at least this far apart, in voxels.
const LEAST_PART: f32 = 4.0;

#[derive(Clone)]
pub struct CostField {
    pub blocking: Option<BlockingCosts>,
    pub areas: Option<AreaCosts>,
    /// From an agent's position to the point whose blocking value counts.
    lift: Vec3A,
}

impl CostField {
    /// `None` if there are no costs of either kind.
    pub fn new(
        blocking: Option<BlockingCosts>,
        areas: Option<AreaCosts>,
        is_walker: bool,
    ) -> Option<Self> {
        (blocking.is_some() || areas.is_some()).then(|| Self {
            blocking,
            areas,
            // A walker's rates are those of the first voxel of air over the floor.
            lift: Vec3A::Y * if is_walker { 0.98 } else { 0.0 },
        })
    }

    /// No unit of length costs less.
    #[inline]
    pub fn least_rate(&self) -> f32 {
        self.areas.as_ref().map_or(1.0, AreaCosts::least_rate)
    }

    /// `None` if no cost is under the length.
    pub fn discount(&self, goal: MapPoint) -> Option<Discount> {
        Discount::new(self.areas.as_ref()?, goal.0)
    }

    /// No way between two points costs less, unless one is shorter than `length`.
    pub fn least_cost(&self, from: MapPoint, to: MapPoint, length: f32) -> f32 {
        self.discount(to)
            .map_or(length, |it| it.apply(from.0, length))
    }

    /// The rate at a voxel's centre, for a flyer.
    #[inline]
    pub fn rate(&self, voxel: Voxel) -> f32 {
        self.blocking.as_ref().map_or(1.0, |it| it.rate(voxel))
            * (self.areas.as_ref()).map_or(1.0, |it| it.zone_at(voxel.centre().0).rate)
    }

    /// The mean rate of a flyer's move to a neighbouring voxel.
    #[inline]
    pub fn move_rate(&self, from: Voxel, to: Voxel) -> f32 {
        match self.areas {
            // A move is half in the voxel that it leaves, and half in the one that it enters.
            None => self.rate(from).midpoint(self.rate(to)),
            Some(_) => self.mean_rate(from.centre(), to.centre()),
        }
    }

    /// The rate of the blocking values alone, for an agent at a point.
    pub fn blocking_rate(&self, at: Vec3A) -> f32 {
        let voxel = MapPoint(at + self.lift).voxel();
        self.blocking.as_ref().map_or(1.0, |it| it.rate(voxel))
    }

    /// The mean rate along a segment, with its tolls spread over it.
    #[inline]
    pub fn mean_rate(&self, from: MapPoint, to: MapPoint) -> f32 {
        let blocking = |part: [f32; 2]| {
            self.blocking.as_ref().map_or(1.0, |costs| {
                let at = |share| {
                    if share == 1.0 {
                        to
                    } else {
                        from.lerp(to, share)
                    }
                };
                let [from, to] = part.map(|share| MapPoint(at(share).0 + self.lift));
                costs.mean_rate(from, to)
            })
        };
        let mut rate = blocking([0.0, 1.0]);
        if let Some(areas) = &self.areas {
            let tolls = areas.for_each_part([from.0, to.0], |part, own| {
                rate += (own - 1.0) * (part[1] - part[0]) * blocking(part);
            });
            if tolls > 0.0 {
                rate += tolls / from.distance(to).max(1e-6);
            }
        }
        rate
    }

    /// The places along a segment, between 0 and 1 and in order, at which a cheaper way may bend.
    pub fn bends(&self, from: MapPoint, to: MapPoint) -> SmallVec<[f32; 8]> {
        let (mut bends, length) = (SmallVec::<[f32; 8]>::new(), from.distance(to));
        if let Some(areas) = &self.areas {
            areas.for_each_part([from.0, to.0], |part, _| bends.extend(part));
        }
        if self.blocking.is_some() {
            let count = (length / LEAST_PART).clamp(1.0, 4.0) as u32;
            bends.extend((1..count).map(|index| index as f32 / count as f32));
        }
        bends.retain(|share| share.min(1.0 - *share) * length > 0.5);
        bends.sort_by(f32::total_cmp);
        bends.dedup_by(|a, b| (*a - *b) * length < 0.5);
        bends
    }
}
