//! Joins any point to the grid: finds a free voxel that is reachable without passing through a
//! wall.

use glam::Vec3A;

use super::{Anchor, QueryContext};

use crate::view::Place;
use crate::voxel::{MapPoint, NearestFirst, UnsetVoxels, Voxel};

/// The voxel centres within this distance of a point include the eight that surround the point, and
/// their face neighbours.
pub(crate) const LINK_REACH: f32 = 2.5;

/// The clearance of a line that need only not pass through anything.
pub(super) const THREAD: f32 = 0.02;

/// How far a point may have sunk under a floor and still count as on it, in voxels.
const SUNK: f32 = 0.25;

/// The most voxels tried for one point, which bounds the time that a huge snap distance can take.
const MOST_TRIES: u32 = 20_000;

impl QueryContext<'_> {
    /// The nearest anchor for a point of the volume.
    pub async fn anchor(&self, point: MapPoint) -> Option<Anchor> {
        match self.own_voxel(point).await {
            None => self.nearest(point, f32::INFINITY, |_| true).await,
            own => own,
        }
    }

    /// An anchor at the voxel that the point is in, if the agent fits there.
    pub async fn own_voxel(&self, point: MapPoint) -> Option<Anchor> {
        if point != point.voxel().centre() {
            self.sight.counter.step().await;
        }
        let voxel = self.view.dimensions().voxel_of(point);
        let centre = voxel.centre();
        let fits = self.view.is_free(voxel)
            && (point == centre
                || self
                    .sight
                    .map
                    .geometry()
                    .is_clear(point, centre, self.sight.clearance)
                    && self
                        .sight
                        .map
                        .geometry()
                        .is_known(point, centre, self.sight.clearance)
                    && self.sight.is_confined(point, centre));
        fits.then(|| Anchor {
            point,
            place: self.view.place(voxel),
            moved: false,
        })
    }

    /// The nearest anchor with a `wanted` place whose voxel's centre is within `limit`.
    pub async fn nearest(
        &self,
        point: MapPoint,
        limit: f32,
        wanted: impl Fn(Place) -> bool,
    ) -> Option<Anchor> {
        if let Some(anchor) = Box::pin(self.nearest_in_air(point, limit, &wanted)).await {
            return Some(anchor);
        }
        let free = Box::pin(self.nearest_free(point, limit, &wanted)).await;
        if !self.is_in_flight() {
            return free;
        }
        let reach = free.map_or(limit, |it| self.view.point_of(it.place).distance(point));
        let anchor = match Box::pin(self.nearest_node(point, reach, &wanted)).await {
            Some(node)
                if free.is_none_or(|it| node.point.distance(point) < it.point.distance(point)) =>
            {
                Some(node)
            }
            _ => free,
        };
        Some(Box::pin(self.nearer_on_same_side(point, anchor?)).await)
    }

    /// The nearest anchor at a free voxel, for a point that must be moved.
    async fn nearest_free(
        &self,
        point: MapPoint,
        limit: f32,
        wanted: impl Fn(Place) -> bool,
    ) -> Option<Anchor> {
        let snapped = self.snap(point, point, limit, &wanted).await;
        if snapped.is_some()
            || !self
                .sight
                .map
                .solid()
                .get(self.view.dimensions().voxel_of(point))
        {
            return snapped;
        }
        let lifted = self
            .view
            .dimensions()
            .clamp(MapPoint(point.0 + Vec3A::Y * SUNK));
        self.snap(point, lifted, limit, &wanted).await
    }

    /// The nearest anchor to `point` among those on the same side of every wall as `side`.
    async fn snap(
        &self,
        point: MapPoint,
        side: MapPoint,
        limit: f32,
        wanted: impl Fn(Place) -> bool,
    ) -> Option<Anchor> {
        // The adjusted point lies short of its voxel's centre, so the centre may be beyond the snap
        // distance.
        let limit = limit.min(self.metrics.snap_reach + LINK_REACH);
        let eye = self.emerge(side, limit).await?;

        let mut free = self.free_near(point, limit);
        for _ in 0..MOST_TRIES {
            let (voxel, _) = free.next(self.sight.counter).await?;
            self.sight.counter.step().await;
            if self
                .sight
                .map
                .geometry()
                .is_clear(eye, voxel.centre(), THREAD)
                && let place = self.view.place(voxel)
                && wanted(place)
                && let anchor = self.approach(place, point).await
                && anchor.point.distance(point) <= self.metrics.snap_reach
            {
                return Some(anchor);
            }
        }
        None
    }

    /// The nearest point that is in no solid voxel. A wall can be thinner than a voxel, so the
    /// bake's facets decide which side of the wall a point in that voxel is on.
    async fn emerge(&self, point: MapPoint, limit: f32) -> Option<MapPoint> {
        let map = self.sight.map;
        let solid = &map.geometry().voxels;
        let inside = |Voxel(at): Voxel| {
            let low = at.as_vec3a();
            MapPoint(point.0.clamp(low + 2.0 * THREAD, low + 1.0 - 2.0 * THREAD))
        };
        // On the face of a solid voxel, rounding decides which voxel holds the point.
        let own = self.view.dimensions().voxel_of(point);
        if !solid.get(own) && solid.is_clear(point, point, THREAD) {
            return Some(point);
        }
        let mut empty = NearestFirst::new(UnsetVoxels(solid), map.dimensions(), point, limit);
        for _ in 0..MOST_TRIES {
            let (voxel, _) = empty.next(self.sight.counter).await?;
            if !map.facets().separates(point, voxel.centre()) {
                return Some(inside(voxel));
            }
        }
        None
    }

    /// The nearest anchor, whatever lies between.
    pub async fn anywhere(&self, point: MapPoint) -> Option<Anchor> {
        let (voxel, _) = self
            .free_near(point, f32::INFINITY)
            .next(self.sight.counter)
            .await?;
        Some(self.approach(self.view.place(voxel), point).await)
    }

    /// An anchor at `place`, moved from the voxel's centre as far toward `point` as the agent fits.
    pub async fn approach(&self, place: Place, point: MapPoint) -> Anchor {
        let centre = self.view.point_of(place);
        let mut stride = (point.0 - centre.0).clamp_length_max(2.0);
        let mut at = centre;
        for _ in 0..4 {
            stride /= 2.0;
            let next = MapPoint(at.0 + stride);
            if self.sight.fits(centre, next).await {
                at = next;
            }
        }
        Anchor {
            point: at,
            place,
            moved: true,
        }
    }

    pub fn free_near(&self, point: MapPoint, limit: f32) -> NearestFirst<UnsetVoxels<'_>> {
        NearestFirst::new(
            UnsetVoxels(self.view.blocked()),
            self.view.dimensions(),
            point,
            limit,
        )
    }
}
