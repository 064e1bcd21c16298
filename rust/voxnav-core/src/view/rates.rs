//! The cost rates within one brick, and what they add to a segment's cost.

use std::sync::Arc;

use glam::{DVec3, IVec3, U8Vec3};

use crate::voxel::{Brick, MapPoint, walk};

/// Voxels that share a rate above 1.
pub(super) struct RateGroup {
    rate: f32,
    /// The lowest and the highest corner of the voxels' bounding box.
    bounds: [U8Vec3; 2],
    fills_bounds: bool,
    voxels: Brick,
}

impl RateGroup {
    /// `None` if `voxels` is empty.
    pub fn new(voxels: Brick, rate: f32) -> Option<Self> {
        let (low, high) = voxels.bounds()?;
        Some(Self {
            rate,
            bounds: [low, high].map(|corner| corner.as_u8vec3()),
            fills_bounds: voxels == Brick::filled(low, high),
            voxels,
        })
    }
}

/// The rates of one brick. Groups don't overlap, and voxels in no group have a rate of 1.
#[derive(Clone)]
pub(super) enum Rates {
    Plain,
    Even(f32),
    Mixed(Arc<[RateGroup]>),
}

impl Rates {
    pub fn of(groups: Vec<RateGroup>) -> Self {
        match &groups[..] {
            [] => Self::Plain,
            [only] if only.voxels.is_full() => Self::Even(only.rate),
            _ => Self::Mixed(groups.into()),
        }
    }

    /// The rate of the voxel given by the low three bits of each coordinate.
    #[inline]
    pub fn at(&self, at: IVec3) -> f32 {
        match self {
            Self::Plain => 1.0,
            Self::Even(rate) => *rate,
            Self::Mixed(groups) => (groups.iter())
                .find(|group| group.voxels.get(at))
                .map_or(1.0, |group| group.rate),
        }
    }

    /// What the brick at these brick coordinates adds to a segment's mean rate.
    #[inline]
    pub fn excess(&self, brick: IVec3, segment: &Segment) -> f64 {
        let origin = brick * Brick::SIDE;
        match self {
            Self::Plain => 0.0,
            Self::Even(rate) => {
                let (enter, leave) = segment.within(origin, origin + 7);
                f64::from(rate - 1.0) * (leave - enter).max(0.0)
            }
            Self::Mixed(groups) => (groups.iter())
                .map(|group| f64::from(group.rate - 1.0) * segment.share_in(group, origin))
                .sum(),
        }
    }
}

/// A line segment, with a parameter that runs from 0 at its start to 1 at its end.
pub(super) struct Segment {
    from: MapPoint,
    to: MapPoint,
    inverse: DVec3,
}

impl Segment {
    #[inline]
    pub fn new(from: MapPoint, to: MapPoint) -> Self {
        let delta = to.0.as_dvec3() - from.0.as_dvec3();
        // Replace a zero step by a tiny one. A segment on a voxel's face then lies in the upper
        // voxel, as a point does.
        let delta = DVec3::select(delta.cmpeq(DVec3::ZERO), DVec3::splat(1e-30), delta);
        let inverse = delta.recip();
        Self { from, to, inverse }
    }

    /// The parameters at which the segment enters and leaves a box of voxels. If it misses the box,
    /// the first is the greater.
    #[inline]
    fn within(&self, low: IVec3, high: IVec3) -> (f64, f64) {
        let crossing = |planes: IVec3| (planes.as_dvec3() - self.from.0.as_dvec3()) * self.inverse;
        let (a, b) = (crossing(low), crossing(high + 1));
        (
            a.min(b).max(DVec3::ZERO).max_element(),
            a.max(b).min(DVec3::ONE).min_element(),
        )
    }

    fn share_in(&self, group: &RateGroup, origin: IVec3) -> f64 {
        let [low, high] = group.bounds.map(|corner| origin + corner.as_ivec3());
        let (enter, leave) = self.within(low, high);
        if group.fills_bounds || enter >= leave {
            return (leave - enter).max(0.0);
        }
        walk(self.from, self.to, enter..leave, 0)
            .filter(|(at, _)| group.voxels.get(*at))
            .map(|(_, part)| part.end - part.start)
            .sum()
    }
}
