//! Decides where a path begins and ends, and whether it gets to the target at all.

use super::End;
use super::snap::{Anchor, Snapper};
use crate::view::{Component, Label};
use crate::voxel::{MapPoint, NearestFirst};

/// How much farther than its nearest anchor an end may be joined, in voxels, when that one is in
/// a pocket. More would let it slip between bars.
const SECOND_CHOICE: f32 = 1.5;

impl Snapper<'_> {
    /// An anchor for each end, in one component if they can be; or the end that has none.
    pub async fn ends(&self, from: MapPoint, to: MapPoint) -> Result<(Anchor, Anchor), End> {
        let start = self.anchor(from).await.ok_or(End::Start)?;
        let target = self.anchor(to).await.ok_or(End::Target)?;
        if start.place.label != target.place.label {
            if let Some(target) = self.second_choice(to, target, start.place.label).await {
                return Ok((start, target));
            }
            if let Some(start) = self.second_choice(from, start, target.place.label).await {
                return Ok((start, target));
            }
        }
        Ok((start, target))
    }

    /// In a tight spot the nearest free voxel can be cut off from others that are almost as near.
    async fn second_choice(&self, point: MapPoint, first: Anchor, label: Label) -> Option<Anchor> {
        if self.own_voxel(point).await.is_some() {
            return None;
        }
        let limit = point.distance(first.place.voxel.centre()) + SECOND_CHOICE;
        self.nearest(point, limit, |place| place.label == label)
            .await
    }

    /// The point nearest `to` that can be reached from `start`.
    pub async fn closest_reachable(&self, start: Anchor, to: MapPoint) -> Anchor {
        let component = Component(self.view, start.place.label);
        let mut voxels = NearestFirst::new(component, self.view.dimensions(), to, f32::INFINITY);
        let nearest = voxels.next(self.sight.meter).await;
        let place = nearest.map_or(start.place, |(voxel, _)| self.view.place(voxel));
        let closest = self.approach(place, to).await;
        match start.point.distance(to) <= closest.point.distance(to) {
            true => start,
            false => closest,
        }
    }
}
