//! Joins a walker's feet to the floors.

use glam::Vec3A;

use super::snap::LINK_REACH;
use super::{Anchor, QueryContext};
use crate::request::AgentMetrics;
use crate::space::{ON_FLOOR, Purpose, Sweep, landed};
use crate::view::Place;
use crate::voxel::MapPoint;

impl QueryContext<'_> {
    /// The nearest anchor, within `limit`, that the floor under the feet leads straight to.
    pub async fn nearest_on_floor(
        &self,
        feet: MapPoint,
        limit: f32,
        wanted: impl Fn(Place) -> bool,
    ) -> Option<Anchor> {
        let (point, moved) = landed(self.sight.space.settle(feet)?, feet);
        let limit = limit.min(self.metrics.snap_reach);
        let mut free = self.free_near(MapPoint(point.0 + Vec3A::Y * 0.5), limit + LINK_REACH);
        let (has_view_kind, mut shifted) = (self.sight.fits(point, point).await, None);
        while let Some((voxel, distance)) = free.next(self.sight.counter).await {
            if shifted.is_some() && (!has_view_kind || distance > LINK_REACH) {
                break;
            }
            self.sight.counter.step().await;
            let line = Sweep {
                from: point,
                to: voxel.centre(),
                radius: 0.0,
                clearance: 0.0,
                purpose: Purpose::Path,
            };
            if self.sight.space.is_clear(line)
                && let place = self.view.place(voxel)
                && wanted(place)
            {
                if has_view_kind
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
        let unbound = Self {
            metrics: AgentMetrics {
                snap_reach: limit,
                ..self.metrics
            },
            ..*self
        };
        match unbound.own_voxel(point).await {
            None => unbound.nearest_on_floor(point, limit, |_| true).await,
            own => own,
        }
    }
}
