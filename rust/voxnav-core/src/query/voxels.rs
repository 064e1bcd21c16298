//! Answers a request on a voxel map, and searches again when a change invalidates the path.

use glam::Vec3Swizzles;

use super::Chase;
use crate::exec::StepCounter;
use crate::geometry::Bottleneck;
use crate::navmap::{Freshness, NavMap};

use crate::plan::{
    Anchor, NoEndpoints, Planner, PreparedMap, QueryContext, Searcher, ShapedPath, Stage, Stretch,
    TakenLink,
};
use crate::request::{Answer, Barrier, End, GridType, Mode, NoMap, Outcome, Request};
use crate::search::NoPath;
use crate::view::ViewKind;
use crate::voxel::MapPoint;

/// The most searches for one request, when edits keep landing across its path.
const ATTEMPTS: u32 = 4;

impl Request {
    pub(crate) fn prepared(&self, nav_map: &NavMap) -> Result<PreparedMap, Outcome> {
        End::Start.require_finite(self.from)?;
        End::Target.require_finite(self.to)?;
        nav_map.prepared(&self.settings, Freshness::Newest)
    }

    /// Searches, and searches again if the map has changed so that the answer no longer holds.
    pub(super) async fn answer(
        mut self,
        nav_map: &NavMap,
        mut prepared: Result<PreparedMap, Outcome>,
        mut chase: Option<Chase>,
        counter: &StepCounter,
    ) -> Result<Answer, Outcome> {
        // The agent's last path is known to be clear only on the map as it was at the request.
        let asked_on = prepared.as_ref().ok().map(|it| (it.bake, it.map.clone()));
        while matches!(prepared, Err(Outcome::NoMap(NoMap::Baking))) {
            prepared = self.prepared(nav_map);
            if matches!(prepared, Err(Outcome::NoMap(NoMap::Baking))) {
                counter.wait().await;
            }
        }
        let (mut on, mut attempt) = (prepared?, 1);
        let is_patient = on.floors().is_some() && !counter.may_block();
        let freshness = if is_patient {
            Freshness::Ready
        } else {
            Freshness::Newest
        };
        if is_patient {
            Box::pin(nav_map.await_floors(&self.settings, (on.bake, on.revision), counter)).await;
        }
        // All the requests that waited for their turn share the newest map's views.
        if nav_map
            .status()
            .is_some_and(|now| now.bake == on.bake && now.revision != on.revision)
            && let Ok(now) = nav_map.prepared(&self.settings, freshness)
            && now.bake == on.bake
        {
            on = PreparedMap {
                placement: on.placement,
                ..now
            };
        }
        if let Some(chase) = &mut chase
            && !asked_on.is_some_and(|(bake, map)| bake == on.bake && map.has_same_floors(&on.map))
        {
            chase.may_be_blocked = true;
        }
        loop {
            let (mut answer, mut shaped) = self.search(nav_map, &on, chase.take(), counter).await;
            // Nothing pauses from here to the answer, so the map can't change in between.
            counter.go_to_main_thread().await;
            let mut now = nav_map.prepared(&self.settings, freshness)?;
            let placement = now.placement;
            if now.bake == on.bake {
                let is_same = on.is_like(&now);
                let here = || placement;
                let has_new_links = now.links_revision != on.links_revision;
                let is_gone = |exit: &TakenLink| {
                    has_new_links
                        && exit
                            .owner
                            .is_some_and(|owner| nav_map.link(owner).is_none())
                };
                let blocked_leg = (!is_same || has_new_links)
                    .then(|| shaped.first_break(&now.sight(&here, counter), is_gone))
                    .flatten();
                // A change may have opened a passage. That is worth one more search, but no more.
                answer.is_outdated =
                    (!is_same || has_new_links) && answer.outcome != Outcome::Found;
                if let Some(leg) = blocked_leg.filter(|_| attempt == ATTEMPTS) {
                    answer.outcome = shaped.cut_short(leg, self.settings.accept_incomplete_path);
                    answer.is_outdated = true;
                }
                if attempt == ATTEMPTS
                    || blocked_leg.is_none() && (!answer.is_outdated || attempt > 1)
                {
                    return Ok(answer.with_path(shaped, &self, &on, &placement));
                }
                // The ends stay where they were in the level, wherever that has moved.
                now.placement = on.placement;
            }
            counter.leave_main_thread();
            (on, attempt) = (now, (attempt + 1).min(ATTEMPTS));
            // The exact search is slowest, so a change is most likely to invalidate it again.
            if attempt == ATTEMPTS && self.settings.grid_type == GridType::Normal {
                self.settings.grid_type = GridType::Hybrid;
            }
        }
    }

    /// Returns the answer without a path, and the path in map space.
    pub(super) async fn search(
        &self,
        nav_map: &NavMap,
        prepared: &PreparedMap,
        chase: Option<Chase>,
        counter: &StepCounter,
    ) -> (Answer, ShapedPath) {
        let mut answer = Answer::from(Outcome::Found);
        let first_step = counter.taken();
        let shaped = async {
            let mut shaped = self
                .shape_from_anywhere(nav_map, prepared, chase, &mut answer, counter)
                .await?;
            if self.settings.shapes_flight() {
                Box::pin(self.shape_stretches(prepared, &mut shaped, &mut answer, counter)).await?;
            }
            Ok(shaped)
        };
        let shaped = shaped.await.unwrap_or_else(|outcome| {
            answer.outcome = outcome;
            ShapedPath::default()
        });
        answer.steps = counter.taken() - first_step;
        (answer, shaped)
    }

    /// Why two anchors are not connected.
    async fn barrier(
        &self,
        nav_map: &NavMap,
        prepared: &PreparedMap,
        context: QueryContext<'_>,
        ends: [Anchor; 2],
    ) -> Barrier {
        if let Some(closure) = prepared.map.closure()
            && (closure.is_confined()
                || self
                    .is_open_to_trespass(nav_map, ends, context.sight.counter)
                    .await)
        {
            return Barrier::ClosedArea;
        }
        let general = Barrier::general(&self.settings);
        let (Barrier::Walls, Mode::View(ViewKind::Flight(size))) = (general, prepared.metrics.mode)
        else {
            return general;
        };
        let sieve = || nav_map.view_build(prepared.bake, ViewKind::Sieve);
        let (placement, baked) = (&prepared.placement, prepared.map.baked());
        match context.narrow_gap(ends, size.clearance(), sieve).await {
            None => general,
            Some(Bottleneck::Near(point)) => Barrier::NarrowPlace(placement.to_world(point).0),
            Some(Bottleneck::Measured(gap)) => Barrier::NarrowGap {
                at: placement.to_world(gap.middle).0,
                width: placement.to_metres(gap.width),
                needed: placement.to_metres(2.0 * size.clearance()),
                is_of_cubes: baked.detail().is_empty() && !baked.facets().chunks().is_empty(),
            },
        }
    }

    /// Whether a flyer could get from one anchor to the other if no area were closed to it.
    async fn is_open_to_trespass(
        &self,
        nav_map: &NavMap,
        [start, target]: [Anchor; 2],
        counter: &StepCounter,
    ) -> bool {
        let settings = self.settings.trespassing();
        let Ok(open) = nav_map.prepared(&settings, Freshness::Newest) else {
            return false;
        };
        let placement = || open.placement;
        match open
            .searcher(&settings, open.sight(&placement, counter))
            .await
        {
            Searcher::Flyer(context) => {
                (context.endpoints(start.point, target.point).await).is_ok_and(|it| it.is_connected)
            }
            Searcher::Walker(_) => false,
        }
    }

    pub(super) async fn shape(
        &self,
        nav_map: &NavMap,
        prepared: &PreparedMap,
        chase: Option<Chase>,
        answer: &mut Answer,
        counter: &StepCounter,
    ) -> Result<ShapedPath, Outcome> {
        let settings = &self.settings;
        let (from, start_clamp) = prepared.locate(End::Start, self.from, settings)?;
        let (to, target_clamp) = match prepared.locate(End::Target, self.to, settings) {
            Err(Outcome::NotBakedAt { .. }) if settings.accept_incomplete_path => {
                let (ends, shaper) = (
                    (from, prepared.frontier(from, self.to)),
                    (nav_map, prepared),
                );
                let shaped =
                    Box::pin(self.shape_between(shaper, ends, None, answer, counter)).await?;
                answer.outcome = Outcome::ToFrontier;
                return Ok(shaped);
            }
            located => located?,
        };
        answer
            .clamps
            .extend(start_clamp.into_iter().chain(target_clamp));
        answer.start_adjusted = start_clamp.is_some();
        answer.target_adjusted = target_clamp.is_some();
        self.shape_between((nav_map, prepared), (from, to), chase, answer, counter)
            .await
    }

    async fn shape_between(
        &self,
        (nav_map, prepared): (&NavMap, &PreparedMap),
        (from, to): (MapPoint, MapPoint),
        chase: Option<Chase>,
        answer: &mut Answer,
        counter: &StepCounter,
    ) -> Result<ShapedPath, Outcome> {
        let settings = &self.settings;
        let placement = || {
            nav_map
                .status()
                .map_or(prepared.placement, |status| status.placement)
        };
        let searcher = prepared
            .searcher(settings, prepared.sight(&placement, counter))
            .await;
        let ahead = prepared.floors().filter(|_| !counter.may_block());
        ahead.inspect(|floors| floors.build_ahead(from.0.xz()));
        if let Some(chase) = chase
            && let Some(path) =
                Box::pin(chase.path(self, (prepared, &searcher), (from, to), answer)).await
        {
            return Ok(path);
        }
        if let Some(floors) = ahead {
            nav_map.build_floors_between(floors, from, to);
        }
        match searcher {
            Searcher::Flyer(context) => {
                self.fly_among_voxels((nav_map, prepared), context, (from, to), answer)
                    .await
            }
            Searcher::Walker(walker) => self.walk(prepared, walker, (from, to), answer).await,
        }
    }

    async fn fly_among_voxels(
        &self,
        (nav_map, prepared): (&NavMap, &PreparedMap),
        context: QueryContext<'_>,
        (from, to): (MapPoint, MapPoint),
        answer: &mut Answer,
    ) -> Result<ShapedPath, Outcome> {
        let (settings, grid) = (&self.settings, self.settings.grid_type);
        let barrier = |ends| Box::pin(self.barrier(nav_map, prepared, context, ends));
        let explain = |reason| prepared.explain(reason, (self.from, self.to), grid);
        let (start, target) = match context.endpoints(from, to).await {
            Ok(endpoints) if !endpoints.is_connected && !settings.accept_incomplete_path => {
                return Err(Outcome::Unreachable(
                    barrier([endpoints.start, endpoints.target]).await,
                ));
            }
            Ok(endpoints) => (
                endpoints.start,
                Some((endpoints.target, endpoints.is_connected)),
            ),
            Err(NoEndpoints::BlockedTarget(start)) if settings.accept_incomplete_path => {
                let joined = context.grid_place(start).await;
                joined.ok_or_else(|| explain(NoEndpoints::NoWholeCell))?;
                (start, None)
            }
            Err(reason) => return Err(explain(reason)),
        };
        answer.start_adjusted |= start.moved;
        answer.target_adjusted |= target.is_some_and(|(anchor, _)| anchor.moved);
        let end = match target {
            Some((anchor, true)) => anchor,
            _ => {
                let closest = context.closest_reachable(start, to).await;
                let gap = prepared.placement.to_metres(closest.point.distance(to));
                answer.outcome = match target {
                    Some((target, _)) => Outcome::Incomplete {
                        gap,
                        barrier: barrier([start, target]).await,
                    },
                    None => Outcome::NoRoomAtTarget { gap },
                };
                closest
            }
        };
        let mut planner = Planner {
            context,
            settings,
            effort: &mut answer.effort,
        };
        let explain = |reason| match reason {
            NoPath::TooMuchMemory => Outcome::TooMuchMemory,
            NoPath::TooManySteps => Outcome::TooDeep {
                depth: settings.search_depth,
            },
            NoPath::Exhausted => Outcome::Unreachable(Barrier::general(settings)),
        };
        let mut shaped = ShapedPath::default();
        for Stage { path, edge, .. } in planner.journey(start, end).await.map_err(explain)? {
            let exit = edge.map(|edge| TakenLink {
                link: edge.link(),
                owner: Some(edge.owner),
                cost: edge.cost,
            });
            let mut stretch = Stretch::new(path, exit);
            stretch
                .refine(context.sight, settings, prepared.metrics.avoidance)
                .await;
            shaped.0.push(stretch);
        }
        Ok(shaped)
    }
}
