//! The air that a flyer has, as seen in level space.

use glam::{Mat3A, Vec3A};

use crate::map::Placement;
use crate::space::{Margin, Purpose, Space, Sweep};
use crate::view::CostField;
use crate::voxel::MapPoint;

#[derive(Clone, Copy)]
pub struct Airway<'a> {
    space: &'a dyn Space,
    level_from_map: Mat3A,
    map_from_level: Mat3A,
    radius: f32,
    pub clearance: f32,
    purpose: Purpose,
    pub costs: Option<&'a CostField>,
}

impl<'a> Airway<'a> {
    pub fn new(space: &'a dyn Space, placement: &Placement, radius: f32, clearance: f32) -> Self {
        let level_from_map = placement.world_from_map().matrix3 / placement.voxel_size();
        Self {
            space,
            level_from_map: level_from_map.as_mat3().into(),
            map_from_level: level_from_map.inverse().as_mat3().into(),
            radius,
            clearance,
            purpose: Purpose::Path,
            costs: None,
        }
    }

    #[inline]
    pub fn to_level(&self, point: MapPoint) -> Vec3A {
        self.level_from_map * point.0
    }

    #[inline]
    pub fn to_map(&self, point: Vec3A) -> MapPoint {
        MapPoint(self.map_from_level * point)
    }

    /// The same air for a flyer that leaves its path at a point. Over terrain it may go lower than a path does,
    /// and one that is lower still may stay so.
    pub fn off_path(&self, at: Vec3A) -> Self {
        let most = self
            .clearance
            .min(self.space.clearance(self.radius, Margin::Braking));
        let least = most.min(self.radius);
        let with = |clearance, purpose| Self {
            clearance,
            purpose,
            ..*self
        };
        ([most, most.midpoint(least), least].into_iter())
            .map(|clearance| with(clearance, Purpose::Path))
            .find(|it| it.misses(at, at, 0.0))
            .unwrap_or(with(least, Purpose::Move))
    }

    /// The same air, with no more clearance than the flyer's radius.
    pub fn bare(&self) -> Self {
        Self {
            clearance: self.clearance.min(self.radius),
            ..*self
        }
    }

    /// How far a point is beyond the map's border. Negative inside.
    #[inline]
    pub fn overshoot(&self, point: Vec3A) -> f32 {
        self.space.overshoot(self.to_map(point))
    }

    /// Whether the flyer misses every solid by its clearance and `margin`.
    #[inline]
    pub fn misses(&self, from: Vec3A, to: Vec3A, margin: f32) -> bool {
        self.space.is_clear(Sweep {
            from: self.to_map(from),
            to: self.to_map(to),
            radius: self.radius + margin,
            // Over terrain, the flight height is margin enough.
            clearance: self.clearance.max(self.radius.min(self.clearance) + margin),
            purpose: self.purpose,
        })
    }

    /// About the largest margin, up to `most`, that the flyer has at a point.
    pub fn margin_at(&self, point: Vec3A, most: f32) -> f32 {
        let mut margins = [1.0, 0.6, 0.3, 0.1].into_iter().map(|share| share * most);
        margins
            .find(|it| self.misses(point, point, *it))
            .unwrap_or(0.0)
    }

    /// As [`Self::misses`], and it ends inside the map.
    #[inline]
    pub fn is_clear(&self, from: Vec3A, to: Vec3A, margin: f32) -> bool {
        self.overshoot(to) <= 1e-3 && self.misses(from, to, margin)
    }

    /// The mean cost of a unit of length.
    #[inline]
    pub fn rate(&self, from: Vec3A, to: Vec3A) -> f32 {
        (self.costs).map_or(1.0, |it| {
            self.space.mean_rate(it, self.to_map(from), self.to_map(to))
        })
    }
}
