//! Answers a request from a field that it shares with others who chase the same target.

use std::sync::Arc;

use glam::Vec3;

use crate::flow::{Chaser, SharedField};
use crate::plan::{PreparedMap, Searcher, ShapedPath};
use crate::request::{Answer, GridType, Request, Settings, SightBy};
use crate::voxel::{MapPoint, WorldPoint};

/// What a request has that may spare it a search.
pub(crate) struct Chase {
    pub field: Arc<SharedField>,
    /// The waypoints that are left of the agent's last path, which were clear at the request.
    pub previous: Vec<Vec3>,
    /// Whether the map has changed since.
    pub may_be_blocked: bool,
}

impl Settings {
    /// Whether these ask for nothing that only a search of its own would give a path.
    pub(crate) fn may_share_field(&self) -> bool {
        self.grid_type == GridType::Hybrid
            && self.sight_by == SightBy::Voxels
            && self.los_optimization
            && self.los_half_extents == Vec3::ZERO
            && self.search_depth == 1.0
            && !self.reduce_directions
            && !self.floor_path
            && !self.shapes_flight()
    }
}

impl Chase {
    pub(super) async fn path(
        &self,
        request: &Request,
        (prepared, searcher): (&PreparedMap, &Searcher<'_>),
        (from, to): (MapPoint, MapPoint),
        answer: &mut Answer,
    ) -> Option<ShapedPath> {
        if prepared.costs.is_some() {
            return None;
        }
        let (start, end) = (searcher.snap(from).await?, searcher.snap(to).await?);
        let (roomy, mut sight);
        sight = *searcher.sight();
        let least = sight;
        if let Some(floors) = prepared.floors() {
            roomy = floors.roomy();
            sight.space = &roomy;
        }
        let previous = self
            .previous
            .iter()
            .map(|it| prepared.placement.to_map(WorldPoint(*it)));
        let mut previous: Vec<_> = previous.collect();
        if self.may_be_blocked
            && !previous
                .windows(2)
                .all(|leg| least.is_still_clear(leg[0], leg[1]))
        {
            previous.clear();
        }
        let chaser = Chaser {
            prepared,
            settings: &request.settings,
            sight,
            start,
            end,
            previous,
        };
        let stretch = self.field.path(chaser).await?;
        answer.start_adjusted |= start != from;
        answer.target_adjusted |= end != to;
        Some(ShapedPath([stretch].into()))
    }
}
