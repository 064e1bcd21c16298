//! A request for places, and the two ways to run it.

use super::criteria::Criteria;
use super::search::{Limits, PlaceSearch};
use crate::exec::{self, StepCounter};
use crate::flow::Travel;
use crate::map::{Owner, Placement, Revision, Snapshot};
use crate::navmap::{Freshness, MapKind, MapStatus, NavMap};
use crate::plan::PreparedMap;
use crate::request::{Answer, End, NoMap, Outcome, PlaceQuery, Preference, Request, Settings};
use crate::voxel::{MapPoint, WorldPoint};

/// The least distance between the points that are tried, in metres: for a walker, and for a flyer.
const GRAIN: (f32, f32) = (0.5, 1.0);
/// It is also at most this share of `max_distance`.
const GRAIN_SHARE: f32 = 1.0 / 8.0;
/// How many of a flyer's places get a search each, where they are not ranked by cost.
const SEARCHES: usize = 24;
/// The most searches for one request, when changes keep spoiling what it finds.
const ATTEMPTS: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub struct PlaceRequest {
    pub query: PlaceQuery,
    pub from: WorldPoint,
    pub subject: WorldPoint,
    pub settings: Settings,
    /// The agent that asks. The place that it holds is not in its way.
    pub owner: Option<Owner>,
    /// For [`Preference::Random`].
    pub seed: u64,
}

impl PlaceRequest {
    /// The places, best first. There may be none.
    pub fn answer_now(&self, nav_map: &NavMap) -> Result<Vec<WorldPoint>, Outcome> {
        let prepared = self.prepared(nav_map, Freshness::Newest)?;
        let places = exec::finish(async |counter| self.search(nav_map, &prepared, counter).await)?;
        Ok(places
            .into_iter()
            .map(|it| prepared.placement.to_world(it))
            .collect())
    }

    /// The work of a task. `asked_on` is the map's status at the time of the request.
    pub(crate) async fn answer_on(
        &self,
        nav_map: &NavMap,
        asked_on: Option<MapStatus>,
        counter: &StepCounter,
    ) -> Answer {
        match self
            .answer(nav_map, asked_on.map(|it| (it.bake, it.placement)), counter)
            .await
        {
            Ok(places) if !places.is_empty() => Answer {
                places,
                ..Outcome::Found.into()
            },
            Ok(_) => Outcome::NoPlace.into(),
            Err(outcome) => outcome.into(),
        }
    }

    /// Whether a place still has the right distance, height and sight. It needs no view or floor.
    pub fn is_met_at(&self, nav_map: &NavMap, place: WorldPoint) -> bool {
        nav_map.snapshot().is_some_and(|(map, placement)| {
            self.is_met_on(&map, &placement, placement.to_map(place))
        })
    }

    /// Whether the agent is hidden or visible, as is asked, where it now is.
    pub fn has_sight_right(&self, nav_map: &NavMap) -> bool {
        nav_map.snapshot().is_some_and(|(map, placement)| {
            let criteria = Criteria::new(&self.query, self.subject, &self.settings, &placement);
            criteria.has_sight_right(map.geometry(), placement.to_map(self.from).0, false)
        })
    }

    fn is_met_on(&self, map: &Snapshot, placement: &Placement, MapPoint(at): MapPoint) -> bool {
        let criteria = Criteria::new(&self.query, self.subject, &self.settings, placement);
        criteria.is_in_range((at, at)) && criteria.has_sight_right(map.geometry(), at, false)
    }

    fn prepared(&self, nav_map: &NavMap, freshness: Freshness) -> Result<PreparedMap, Outcome> {
        End::Start.require_finite(self.from)?;
        End::Target.require_finite(self.subject)?;
        self.query.validate().map_err(Outcome::BadSetting)?;
        let terrain = "a height grid has no places, so give this agent a NavigationMapper3D";
        let conflict = (nav_map.kind() == MapKind::Terrain).then_some(terrain);
        match conflict.or(self.query.conflict()) {
            Some(conflict) => Err(Outcome::Conflict(conflict)),
            None => nav_map.prepared(&self.settings, freshness),
        }
    }

    async fn answer(
        &self,
        nav_map: &NavMap,
        asked_on: Option<(Revision, Placement)>,
        counter: &StepCounter,
    ) -> Result<Vec<WorldPoint>, Outcome> {
        let mut attempt = 0;
        loop {
            let mut on = match self.prepared(nav_map, Freshness::Newest) {
                Err(Outcome::NoMap(NoMap::Baking)) => {
                    counter.wait().await;
                    continue;
                }
                prepared => prepared?,
            };
            // The points stay where they were in the level, wherever that has moved.
            on.placement = asked_on
                .filter(|it| it.0 == on.bake)
                .map_or(on.placement, |it| it.1);
            let mut places = self.search(nav_map, &on, counter).await?;
            counter.go_to_main_thread().await;
            let (now, found) = (self.prepared(nav_map, Freshness::Newest)?, places.len());
            if now.revision != on.revision {
                let placement = || now.placement;
                let sight = now.sight(&placement, counter);
                places.retain(|at| {
                    now.bake == on.bake
                        && self.is_met_on(now.as_seen(), &on.placement, *at)
                        && sight.is_still_clear(*at, *at)
                        && !now.is_closed(*at)
                });
            }
            attempt += 1;
            if places.len() == found || attempt == ATTEMPTS {
                return Ok(places
                    .into_iter()
                    .map(|it| now.placement.to_world(it))
                    .collect());
            }
            counter.leave_main_thread();
        }
    }

    async fn search(
        &self,
        nav_map: &NavMap,
        prepared: &PreparedMap,
        counter: &StepCounter,
    ) -> Result<Vec<MapPoint>, Outcome> {
        let (
            Self {
                query,
                from,
                settings,
                ..
            },
            placement,
        ) = (self, || prepared.placement);
        let request = Request {
            from: *from,
            to: *from,
            settings: *settings,
        };
        let (start, lead) = request.open_start(nav_map, prepared, counter).await?;
        let searcher = prepared
            .searcher(settings, prepared.sight(&placement, counter))
            .await;
        let searches = if query.prefer == Preference::Nearest {
            0
        } else {
            SEARCHES
        };
        let travel = Travel::begin(&searcher, settings, start, searches).await;
        let travel = travel
            .ok_or_else(|| prepared.explain_blocked(End::Start, *from, settings.grid_type))?;
        let voxels = |metres| prepared.placement.to_voxels(metres);
        let grain = prepared.floors().map_or(GRAIN.1, |_| GRAIN.0);
        let limits = Limits {
            grain: voxels(grain.min(query.max_distance * GRAIN_SHARE)).max(1.0),
            max_travel: voxels(query.max_travel).min(f32::MAX) - lead,
            spacing: voxels(query.spacing),
            count: query.count,
        };
        let criteria = Criteria::new(query, self.subject, settings, &prepared.placement);
        let search = PlaceSearch::new(travel, &criteria, limits, self.seed);
        Ok(search
            .run(
                prepared.as_seen().geometry(),
                nav_map.held_places(self.owner),
            )
            .await)
    }
}
