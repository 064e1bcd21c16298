//! Puts a walker's feet on the floor, where its body fits, without passing through a wall.

use glam::{Vec3A, Vec3Swizzles};

use super::Walker;
use crate::floor::{Floors, Keep, Spot};
use crate::voxel::MapPoint;

/// Feet that are nearer to the floor than this, in voxels, are on it.
const ON_FLOOR: f32 = 0.2;
/// The clearance of a line that need only not pass through anything.
const THREAD: f32 = 0.002;
/// The first range of a search for the nearest floor, in voxels. It doubles until there is some.
const FIRST_RANGE: f32 = 16.0;
/// How much farther an end is moved to get the roomy distance from a ledge, as a share of the clearance.
const FOR_ROOM: f32 = 0.75;

impl Floors {
    /// The spot for feet at a point, at most `limit` away. It has the point itself if the body fits there.
    pub(crate) fn snap(&self, feet: MapPoint, limit: f32) -> Option<Spot> {
        let own = self.snap_on_own_floor(feet, limit);
        // Feet that hang over a ledge may be nearer to the ledge's floor than to the floor below.
        let hangs = |spot: &Spot| feet.0.y - spot.point.0.y > self.step_height() + 1.5;
        match own {
            None => self.snap_in_sight(feet, limit),
            Some(spot) if hangs(&spot) => (self.snap_in_sight(feet, spot.point.distance(feet)))
                .filter(|nearer| nearer.point.0.y > spot.point.0.y + 1.0)
                .or(own),
            own => own,
        }
    }

    /// As [`Self::snap`], but only to where the floor under the feet leads straight.
    pub(crate) fn snap_on_own_floor(&self, feet: MapPoint, limit: f32) -> Option<Spot> {
        let limit = limit.max(ON_FLOOR);
        let (cell, at) = (self.cell_under(feet, limit)?, self.inside(feet.0.xz()));
        let under = self.spot(cell, at);
        if self.fits(cell, at, self.roomy_keep()) {
            return Some(landed(under, feet));
        }
        let leads_to = |spot: Spot| {
            let end = self.walk_to(cell, self.line(under.point, spot.point));
            end.is_some_and(|end| self.is_on(end, spot.point))
        };
        let spot = self.nearest_roomy(under.point, limit, leads_to)?;
        (spot.point.distance(feet) <= limit).then(|| landed(spot, feet))
    }

    /// The nearest spot that no wall hides. From inside a solid, that is any.
    fn snap_in_sight(&self, feet: MapPoint, limit: f32) -> Option<Spot> {
        let (geometry, half) = (self.map().geometry(), self.body().height / 2.0);
        let raised = |point: MapPoint, by: f32| MapPoint(point.0 + Vec3A::Y * by);
        // Nothing is in sight from the very face of a wall, where a ray's hit lies.
        let ankles = raised(feet, 0.05);
        let off_wall = geometry
            .off_surface(ankles)
            .map_or(Vec3A::ZERO, |it| it.0 - ankles.0);
        let (point, feet) = (feet, MapPoint(feet.0 + off_wall.with_y(0.0)));
        let (low, step) = (raised(feet, 0.05), self.step_height().min(half));
        let is_buried = geometry.is_buried(low) && geometry.is_buried(raised(feet, step + 0.05));
        // From the top of a crate, the floor beside it is visible only from some height.
        let eye = ([half, step + 0.05].into_iter().map(|by| raised(feet, by)))
            .find(|eye| geometry.is_clear(low, *eye, THREAD))
            .unwrap_or(if geometry.is_buried(low) {
                raised(feet, step + 0.05)
            } else {
                low
            });
        self.nearest_roomy(point, limit, |spot| {
            let sees = |by| geometry.is_clear(eye, raised(spot.point, by), THREAD);
            is_buried || sees(half) || sees(step + 0.05)
        })
    }

    /// The nearest wanted spot, or one just beside it that has the roomy distance from ledges.
    fn nearest_roomy(
        &self,
        point: MapPoint,
        limit: f32,
        is_wanted: impl Fn(Spot) -> bool,
    ) -> Option<Spot> {
        let mut range = FIRST_RANGE.min(limit).min(4.0 * self.body().clearance);
        let nearest = loop {
            match self.nearest_spot(point, range, self.keep(), &is_wanted) {
                Some(spot) => break spot,
                None if range >= limit.min(self.map().dimensions().size().as_vec3().length()) => {
                    return None;
                }
                None => range = (4.0 * range).min(limit),
            }
        };
        Some(self.with_room(nearest))
    }

    /// A spot that is moved to the roomy distance from ledges, if a short move does that.
    pub(crate) fn with_room(&self, spot: Spot) -> Spot {
        let (cell, keep) = (self.cell(spot.cell), self.roomy_keep());
        let leads_to = |other: Spot| {
            let least = Keep {
                clearance: keep.clearance - 0.01,
                ..self.keep()
            };
            let end = self.sweep(cell, self.line(spot.point, other.point), least);
            end.is_some_and(|end| self.is_on(end, other.point))
        };
        match self.fits(cell, spot.plan(), keep) {
            true => spot,
            false => (self.nearest_spot(spot.point, FOR_ROOM * keep.clearance, keep, leads_to))
                .unwrap_or(spot),
        }
    }
}

/// A spot with the feet themselves, if they are as good as on it.
fn landed(spot: Spot, feet: MapPoint) -> Spot {
    match spot.plan() == feet.0.xz() && (spot.point.0.y - feet.0.y).abs() <= ON_FLOOR {
        true => Spot {
            point: feet,
            ..spot
        },
        false => spot,
    }
}

impl Walker<'_> {
    /// Where an end of the path is put.
    pub async fn anchor(&self, feet: MapPoint) -> Option<Spot> {
        let limit = self.metrics.snap_reach;
        if !self.sight.counter.may_block() {
            let range = limit.min(4.0 * FIRST_RANGE) + self.floors.measuring_range();
            Box::pin(self.prepare(feet.0.xz() - range, feet.0.xz() + range)).await;
        }
        self.sight.counter.step().await;
        self.floors.snap(feet, limit)
    }

    /// The nearest wanted spot, whatever lies between.
    pub async fn anywhere(
        &self,
        point: MapPoint,
        is_wanted: impl Fn(Spot) -> bool,
    ) -> Option<Spot> {
        let (mut range, size) = (FIRST_RANGE, self.floors.map().dimensions().size());
        loop {
            self.prepare(point.0.xz() - range, point.0.xz() + range)
                .await;
            self.sight.counter.step().await;
            match self
                .floors
                .nearest_spot(point, range, self.keep(), &is_wanted)
            {
                Some(spot) => return Some(self.floors.with_room(spot)),
                None if range > size.as_vec3().length() => return None,
                None => range *= 2.0,
            }
        }
    }
}
