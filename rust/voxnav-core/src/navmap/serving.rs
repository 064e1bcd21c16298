//! Which map answers for another, and when a search must wait for that.

use std::sync::Arc;

use super::NavMap;
use super::neighbourhood::{self, Awaited};
use crate::bake::Bounds;
use crate::voxel::WorldPoint;

pub type Atlas = neighbourhood::Atlas<NavMap>;
pub type Chart = neighbourhood::Chart<NavMap>;

impl NavMap {
    /// The map that answers for this one: its joint, or else itself.
    pub fn serving(&self) -> Self {
        self.neighbourhood().joint.as_ref().unwrap_or(self).clone()
    }

    /// As [`Self::serving`], but for a point that lies outside that map, the voxel map of its atlas that holds the point.
    pub fn serving_at(&self, point: WorldPoint) -> Self {
        let own = self.serving();
        let Some(atlas) = self.atlas() else {
            return own;
        };
        let holders = atlas.charts.iter().filter(|it| {
            it.nav_map.kind() == own.kind() && it.nearest(point.0).is_some_and(|it| it.2 == 0.0)
        });
        holders
            .min_by_key(|it| !it.nav_map.is(&own))
            .map_or(own, |it| it.nav_map.clone())
    }

    pub(crate) fn atlas(&self) -> Option<Arc<Atlas>> {
        self.neighbourhood().atlas.clone()
    }

    /// Whether other maps have, or may soon have, a part in its answers.
    pub fn has_neighbours(&self) -> bool {
        let own = self.neighbourhood();
        own.joint.is_some()
            || own.atlas.is_some()
            || own.expects_neighbour
            || matches!(own.awaited, Awaited::Joint)
    }

    /// Whether a search between some points should wait.
    pub(crate) fn awaits(&self, points: &[WorldPoint]) -> bool {
        if self.atlas().is_some_and(|it| it.is_awaited) {
            return true;
        }
        let awaited = self.neighbourhood().awaited.clone();
        match awaited {
            Awaited::Nothing => false,
            Awaited::Joint => true,
            Awaited::Boxes(boxes) => {
                (self.status().filter(|_| !boxes.is_empty())).is_some_and(|status| {
                    let mut points = points
                        .iter()
                        .map(|it| status.placement.to_map(*it).0.as_dvec3());
                    points.any(|at| boxes.iter().any(|it| it.overlaps(Bounds::new(at, at))))
                })
            }
        }
    }

    pub(crate) fn expects_neighbour(&self) -> bool {
        self.neighbourhood().expects_neighbour
    }

    pub(crate) fn set_awaited(&self, awaited: Awaited) {
        self.neighbourhood_mut().awaited = awaited;
    }

    /// Whoever holds something of the map that served until now finds that out of date.
    pub(crate) fn set_joint(&self, joint: Option<&NavMap>, is_awaited: bool) {
        let before = self.serving();
        let own = &mut *self.neighbourhood_mut();
        own.joint = joint.cloned();
        if is_awaited || matches!(own.awaited, Awaited::Joint) {
            own.awaited = if is_awaited {
                Awaited::Joint
            } else {
                Awaited::Nothing
            };
        }
        if !before.is(joint.unwrap_or(self)) {
            before.outdate();
        }
    }

    pub(crate) fn set_atlas(&self, atlas: Option<Arc<Atlas>>, expects_neighbour: bool) {
        let own = &mut *self.neighbourhood_mut();
        (own.atlas, own.expects_neighbour) = (atlas, expects_neighbour);
    }

    /// Lets go of all other maps, some of which may hold this one.
    pub(crate) fn leave_neighbours(&self) {
        self.set_joint(None, false);
        self.set_atlas(None, false);
        self.set_voxel_neighbours(Vec::new());
    }
}
