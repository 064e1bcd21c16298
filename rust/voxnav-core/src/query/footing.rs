//! Joins a walker's feet to the floors.

use glam::{Vec3A, Vec3Swizzles};

use super::settings::Body;
use super::snap::{Anchor, LINK_REACH, QueryContext};
use crate::floor::Floors;
use crate::view::Place;
use crate::voxel::{MapPoint, Voxel};

/// Feet that are nearer to the floor than this, in voxels, are on it.
const ON_FLOOR: f32 = 0.2;

/// The point of the floor that feet stand on, and whether they had to be moved for that.
fn landed(surface: MapPoint, feet: MapPoint) -> (MapPoint, bool) {
    match (surface.0.y - feet.0.y).abs() <= ON_FLOOR {
        true => (feet, false),
        false => (surface, true),
    }
}

impl QueryContext<'_> {
    /// The place of the column that the feet are in or over, if it will do.
    pub fn own_place(&self, floors: &Floors, feet: MapPoint) -> Option<Anchor> {
        let (foot, at) = (floors.span_at(feet)?, feet.0.xz());
        let (point, moved) = landed(floors.surface(foot, at), feet);
        let fits = self.view.is_free(Voxel(foot.at))
            && point.distance(feet) <= self.body.snap_reach.max(ON_FLOOR)
            && floors
                .sweep(foot, (at, foot.middle()), self.sight.clearance)
                .is_some();
        fits.then(|| Anchor {
            point,
            place: self.view.place(Voxel(foot.at)),
            moved,
        })
    }

    /// The nearest anchor, within `limit`, that the floor under the feet leads straight to.
    pub async fn nearest_on_floor(
        &self,
        floors: &Floors,
        feet: MapPoint,
        limit: f32,
        wanted: impl Fn(Place) -> bool,
    ) -> Option<Anchor> {
        let (point, moved) = landed(floors.settled(feet)?, feet);
        let limit = limit.min(self.body.snap_reach);
        let mut free = self.free_near(MapPoint(point.0 + Vec3A::Y * 0.5), limit + LINK_REACH);
        let (has_room, mut shifted) = (self.sight.fits(point, point).await, None);
        while let Some((voxel, distance)) = free.next(self.sight.counter).await {
            if shifted.is_some() && (!has_room || distance > LINK_REACH) {
                break;
            }
            self.sight.counter.step().await;
            if floors.is_clear(point, voxel.centre(), 0.0)
                && let place = self.view.place(voxel)
                && wanted(place)
            {
                if has_room
                    && distance <= LINK_REACH
                    && self.sight.fits(point, voxel.centre()).await
                {
                    shifted = Some(Anchor {
                        point,
                        place,
                        moved,
                    });
                    break;
                }
                if shifted.is_none() {
                    shifted = Some(self.approach(place, point).await);
                }
            }
        }
        shifted.filter(|anchor| anchor.point.distance(feet) <= limit.max(ON_FLOOR))
    }

    /// An anchor for a point of a floor, at most `limit` from it, and never on another floor.
    pub async fn anchor_on_same_floor(&self, point: MapPoint, limit: f32) -> Option<Anchor> {
        let floors = self.sight.floors?;
        let unbound = Self {
            body: Body {
                snap_reach: limit,
                ..self.body
            },
            ..*self
        };
        match unbound.own_place(floors, point) {
            None => {
                unbound
                    .nearest_on_floor(floors, point, limit, |_| true)
                    .await
            }
            own => own,
        }
    }
}
