//! What sight does differently for a walker. For a flyer, these leave points as they are.

use glam::Vec3A;

use super::{Sight, drape};
use crate::air::MARGIN;
use crate::floor::Floors;
use crate::voxel::{MapPoint, Voxel};

impl Sight<'_> {
    /// Where the agent is when it is at a free voxel.
    #[inline]
    pub fn centre(&self, voxel: Voxel) -> MapPoint {
        self.floors
            .and_then(|floors| floors.settled(voxel.centre()))
            .unwrap_or(voxel.centre())
    }

    /// Where the agent is when it has gone straight from `from` toward `to`.
    #[inline]
    pub fn toward(&self, from: MapPoint, to: MapPoint) -> MapPoint {
        self.floors
            .and_then(|floors| floors.toward(from, to))
            .unwrap_or(to)
    }

    /// Puts the inner points of a path on the floor.
    #[inline]
    pub fn settle(&self, path: &mut Vec<MapPoint>) {
        if let Some(floors) = self.floors
            && let [_, inner @ .., end] = &mut path[..]
        {
            inner
                .iter_mut()
                .for_each(|point| *point = floors.settled(*point).unwrap_or(*point));
            let end = *end;
            path.dedup();
            path.resize(path.len().max(2), end);
        }
    }

    /// Adds the points that keep a path's legs on the floor.
    pub async fn drape(&self, path: &mut Vec<MapPoint>) {
        let Some(floors) = self.floors else {
            return;
        };
        let mut draped = Vec::with_capacity(2 * path.len());
        draped.extend(path.first());
        for leg in path.windows(2) {
            drape(floors, (leg[0], leg[1]), self.clearance, &mut draped);
            self.counter.step().await;
        }
        *path = draped;
    }

    #[inline]
    pub(super) fn has_other_tests(&self) -> bool {
        self.physics.is_some() || self.half_extents != Vec3A::ZERO
    }

    /// The box and the casts can only refuse a walker's shortcut: ledges are known to the floors
    /// alone. Both keep above the steps and slopes that it stands on.
    pub(super) async fn passes_other_tests(
        &self,
        floors: &Floors,
        from: MapPoint,
        to: MapPoint,
    ) -> bool {
        let [from, to] = [from, to].map(|end| floors.settled(end).unwrap_or(end));
        let mut line = vec![from];
        drape(floors, (from, to), self.clearance, &mut line);
        let lowest = floors.rise() + 1.0 + self.half_extents.y.max(self.clearance);
        let highest = (floors.height() - self.clearance).max(lowest);
        let gaps = ((highest - lowest) / self.clearance.max(1.0)).ceil();
        for leg in line.windows(2) {
            let lifted = |by: f32| [leg[0], leg[1]].map(|end| MapPoint(end.0 + Vec3A::Y * by));
            let [from, to] = lifted(floors.rise() + 1.0 + self.half_extents.y);
            if self.half_extents != Vec3A::ZERO
                && !self
                    .map
                    .solid()
                    .is_clear_for_box(from, to, self.half_extents, MARGIN)
            {
                return false;
            }
            let Some(physics) = &self.physics else {
                continue;
            };
            for index in 0..=gaps as u32 {
                let [from, to] = lifted(lowest + (highest - lowest) * index as f32 / gaps.max(1.0));
                if self.cast(physics, from, to).await == Some(false) {
                    return false;
                }
            }
        }
        true
    }
}
