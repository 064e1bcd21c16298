//! Decides where a path begins and ends, and whether it gets to the target at all.

use super::snap::THREAD;
use super::{Anchor, QueryContext};
use crate::air::MARGIN;
use crate::view::{ComponentId, ComponentVoxels};
use crate::voxel::{MapPoint, NearestFirst};

/// If an end's nearest anchor is in a sealed pocket, another anchor may be this many voxels farther
/// away. More would let the end slip between bars.
const SECOND_CHOICE: f32 = 1.5;

/// Why a request has no endpoints.
#[derive(Clone, Copy)]
pub(crate) enum NoEndpoints {
    BlockedStart,
    /// The target is blocked. Holds the start's anchor.
    BlockedTarget(Anchor),
    /// The start is too far from every wholly free cell.
    NoWholeCell,
}

/// The two ends, as the grid that is searched sees them.
#[derive(Clone, Copy)]
pub(crate) struct Endpoints {
    pub start: Anchor,
    pub target: Anchor,
    pub is_connected: bool,
}

impl QueryContext<'_> {
    /// An anchor for each end, in the same connected component if possible.
    pub async fn endpoints(&self, from: MapPoint, to: MapPoint) -> Result<Endpoints, NoEndpoints> {
        let mut start = self.anchor(from).await.ok_or(NoEndpoints::BlockedStart)?;
        let mut target = self
            .anchor(to)
            .await
            .ok_or(NoEndpoints::BlockedTarget(start))?;
        let is_linked = self.cell_view.is_none()
            && (self.leads(start.place.label, target.place.label).await
                || self.is_straight_flight(start, target).await);
        if !is_linked && start.place.label != target.place.label {
            match self.second_choice(to, target, start.place.label).await {
                Some(anchor) => target = anchor,
                None => {
                    start = self
                        .second_choice(from, start, target.place.label)
                        .await
                        .unwrap_or(start)
                }
            }
        }
        let is_connected = match self.cells() {
            None => is_linked || start.place.label == target.place.label,
            Some(cells) => {
                let label = cells
                    .join(start)
                    .await
                    .ok_or(NoEndpoints::NoWholeCell)?
                    .cell
                    .label;
                match cells.join(target).await {
                    Some(join) => self.leads(label, join.cell.label).await,
                    None => false,
                }
            }
        };
        Ok(Endpoints {
            start,
            target,
            is_connected,
        })
    }

    /// In a tight spot the nearest free voxel can be cut off from others that are almost as near.
    async fn second_choice(
        &self,
        point: MapPoint,
        first: Anchor,
        label: ComponentId,
    ) -> Option<Anchor> {
        if self.own_voxel(point).await.is_some() {
            return None;
        }
        let limit = point.distance(self.view.point_of(first.place)) + SECOND_CHOICE;
        let second = self
            .nearest(point, limit, |place| place.label == label)
            .await?;
        if !self.is_in_flight() {
            return Some(second);
        }
        // The way there must be no tighter than the point itself, or it could lead through an opening
        // that is too narrow.
        let (geometry, least) = (
            self.sight.map.geometry(),
            self.sight.clearance - MARGIN / 2.0,
        );
        let room = geometry
            .offset_from_nearest(point, least)
            .map_or(least, |away| away.length() - THREAD);
        (room < THREAD || geometry.is_buried(point) || geometry.is_clear(point, second.point, room))
            .then_some(second)
    }

    /// The point nearest `to` that can be reached from `start`.
    pub async fn closest_reachable(&self, start: Anchor, to: MapPoint) -> Anchor {
        let place = |voxel: Option<_>| voxel.map_or(start.place, |it| self.view.place(it));
        let nearest = match self.cells() {
            Some(cells) => place(cells.closest_voxel(start, to).await),
            None => {
                let labels = self.reachable(start.place.label, None).await;
                let component = ComponentVoxels::new(self.view, &labels);
                let mut voxels =
                    NearestFirst::new(component, self.view.dimensions(), to, f32::INFINITY);
                let free = place(
                    voxels
                        .next(self.sight.counter)
                        .await
                        .map(|(voxel, _)| voxel),
                );
                let reach = self.view.point_of(free).distance(to);
                let mut nodes = self.nodes_near(to, reach);
                nodes
                    .find(|it| labels.binary_search(&it.label).is_ok())
                    .unwrap_or(free)
            }
        };
        let closest = self.approach(nearest, to).await;
        match start.point.distance(to) <= closest.point.distance(to) {
            true => start,
            false => closest,
        }
    }
}
