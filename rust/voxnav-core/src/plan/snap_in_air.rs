//! Joins a flyer's end to the grid where it is too near a wall for a free voxel of its own.

use glam::Vec3A;

use super::snap::LINK_REACH;
use super::{Anchor, QueryContext};
use crate::geometry::{LIFT, Nearby, ON_SURFACE};
use crate::view::Place;
use crate::voxel::MapPoint;

/// How far a point at which the flyer fits may be from a passage's node, or from a free voxel, in
/// voxels.
const JOIN_REACH: f32 = 6.0;

/// The most free voxels beyond [`LINK_REACH`] that are tried.
const MOST_TRIES: usize = 64;

impl QueryContext<'_> {
    /// An anchor at the point itself if the flyer fits there, or else just as far off the walls as
    /// it needs. `None` if the point is in a wall, or no `wanted` place is within `limit`.
    pub(super) async fn nearest_in_air(
        &self,
        point: MapPoint,
        limit: f32,
        wanted: impl Fn(Place) -> bool,
    ) -> Option<Anchor> {
        let (geometry, clearance) = (self.sight.map.geometry(), self.sight.clearance);
        let fits = self.sight.fits(point, point).await;
        if fits && let Some(place) = self.place_in_sight(point, limit, &wanted).await {
            return Some(Anchor {
                point,
                place,
                moved: false,
            });
        }
        if !self.is_in_flight() {
            return None;
        }
        let (asked, point) = (point, geometry.off_surface(point)?);
        let nearby = geometry.nearby(point, point, 2.0 * clearance + Nearby::WIDENING_REACH);
        let pushed = nearby.push_out(point, clearance + 0.005).filter(|_| !fits);
        // From against the wall of a bent duct, only its middle may be in sight of a node.
        let widened = || Some(nearby.widen(point, clearance, Vec3A::ZERO).point);
        for moved in pushed
            .into_iter()
            .chain(std::iter::once_with(widened).flatten())
        {
            if moved.distance(asked) <= self.metrics.snap_reach.min(clearance + 1.0)
                && self.view.dimensions().clamp(moved) == moved
                && geometry.is_clear(point, moved, ON_SURFACE / 2.0)
                && self.sight.fits(moved, moved).await
                && let Some(place) = self
                    .place_in_sight(moved, limit - moved.distance(asked), &wanted)
                    .await
            {
                return Some(Anchor {
                    point: moved,
                    place,
                    moved: true,
                });
            }
        }
        None
    }

    /// The anchor that is just off the surface that `point` lies on, on the side of `anchor`, if it is
    /// nearer than that.
    pub(super) async fn nearer_on_same_side(&self, point: MapPoint, anchor: Anchor) -> Anchor {
        let (geometry, distance) = (self.sight.map.geometry(), anchor.point.distance(point));
        let eye = MapPoint(point.0.move_towards(anchor.point.0, LIFT));
        let is_connected = |place: Place| place.label == anchor.place.label;
        if distance > self.sight.clearance + LIFT
            && geometry.is_clear(eye, anchor.point, ON_SURFACE)
            && let Some(nearer) = self.nearest_in_air(eye, f32::INFINITY, is_connected).await
            && nearer.point.distance(point) < distance
        {
            return Anchor {
                moved: true,
                ..nearer
            };
        }
        anchor
    }

    /// A `wanted` place within `limit` that the agent can go straight to from a point where it fits.
    async fn place_in_sight(
        &self,
        point: MapPoint,
        limit: f32,
        wanted: impl Fn(Place) -> bool,
    ) -> Option<Place> {
        let is_joined = async |place: Place| {
            wanted(place) && self.sight.fits(point, self.view.point_of(place)).await
        };
        let reach = limit.min(if self.is_in_flight() {
            JOIN_REACH
        } else {
            LINK_REACH
        });
        let (mut free, mut tries) = (self.free_near(point, reach), 0);
        let mut nodes = None;
        loop {
            let next = free
                .next(self.sight.counter)
                .await
                .filter(|_| tries < MOST_TRIES);
            if next.is_none_or(|(_, distance)| distance > LINK_REACH) {
                tries += 1;
                for place in nodes.get_or_insert_with(|| self.nodes_near(point, reach)) {
                    if is_joined(place).await {
                        return Some(place);
                    }
                }
            }
            let place = self.view.place(next?.0);
            if is_joined(place).await {
                return Some(place);
            }
        }
    }

    /// The nearest anchor at a `wanted` node within `limit`, on the same side of the walls as `point`.
    pub(super) async fn nearest_node(
        &self,
        point: MapPoint,
        limit: f32,
        wanted: impl Fn(Place) -> bool,
    ) -> Option<Anchor> {
        let (map, reach) = (self.sight.map, self.metrics.snap_reach);
        let is_on_surface = !map.geometry().is_clear(point, point, ON_SURFACE);
        let near = self.nodes_near(
            point,
            limit
                .min(reach + LINK_REACH)
                .min(self.sight.clearance + 2.0 * JOIN_REACH),
        );
        for place in near.filter(|place| wanted(*place)).take(MOST_TRIES) {
            let node = self.view.point_of(place);
            self.sight.counter.step().await;
            // The facets know which side of a surface a point on it belongs to.
            let eye = match is_on_surface {
                true => MapPoint(point.0.move_towards(node.0, LIFT)),
                false => point,
            };
            if map.geometry().is_clear(eye, node, ON_SURFACE / 2.0)
                && !(is_on_surface && map.facets().separates(point, node))
                && let anchor = self.approach(place, point).await
                && anchor.point.distance(point) <= reach
            {
                return Some(anchor);
            }
        }
        None
    }

    /// The places of the passages' nodes within `reach` of a point, nearest first.
    pub(super) fn nodes_near(&self, point: MapPoint, reach: f32) -> impl Iterator<Item = Place> {
        let nodes = self.view.passages().nodes_near(point, reach).into_iter();
        nodes.filter_map(|end| self.view.place_of(&end))
    }
}
