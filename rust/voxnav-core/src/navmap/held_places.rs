//! The places that agents have chosen, from which other places keep their spacing.

use glam::Vec3A;

use super::NavMap;
use crate::map::Owner;
use crate::voxel::WorldPoint;

impl NavMap {
    /// Gives an agent a place, or with `None` lets its place go.
    pub fn hold_place(&self, owner: Owner, place: Option<WorldPoint>) {
        let point = place
            .zip(self.status())
            .map(|(at, it)| it.placement.to_map(at));
        let held = &mut *self.held();
        held.retain(|it| it.0 != owner);
        held.extend(point.map(|at| (owner, at)));
    }

    /// The places of all agents but one, in map space.
    pub(crate) fn held_places(&self, except: Option<Owner>) -> Vec<Vec3A> {
        let held = self.held();
        let others = held.iter().filter(|it| Some(it.0) != except);
        others.map(|it| it.1.0).collect()
    }

    /// Whether another agent holds a place within some metres of a point.
    pub(crate) fn is_held(&self, place: WorldPoint, spacing: f32, except: Owner) -> bool {
        self.status().is_some_and(|status| {
            let (at, spacing) = (
                status.placement.to_map(place),
                status.placement.to_voxels(spacing),
            );
            (self.held_places(Some(except)).iter()).any(|it| it.distance(at.0) < spacing - 0.01)
        })
    }
}
