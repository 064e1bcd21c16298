//! A request for a path, from world positions to a world path.

use super::plan::Planner;
use super::site::Ground;
use super::snap::{Anchor, Snapper};
use super::{Answer, Clamp, End, NoMap, Outcome, Settings, Site};
use crate::path::{self, Sight};
use crate::search::NoPath;
use crate::steps::{self, Meter, Task};
use crate::view::View;
use crate::voxel::{MapPoint, WorldPoint};

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub from: WorldPoint,
    pub to: WorldPoint,
    pub settings: Settings,
}

impl Request {
    /// Answers at once, building the view if need be.
    pub fn answer_now(&self, site: &Site) -> Answer {
        steps::finish(async |meter| self.answer(site, self.ground(site), meter).await)
    }

    /// The same answer, a few steps at a time. It waits for a first bake that is under way.
    pub fn into_task(self, site: Site) -> Task<Answer> {
        // Taken now, so that the ends move with the level if that moves before the first step.
        let mut ground = self.ground(&site);
        Task::new(async move |meter| {
            while matches!(ground, Err(Outcome::NoMap(NoMap::Baking))) {
                ground = self.ground(&site);
                if matches!(ground, Err(Outcome::NoMap(NoMap::Baking))) {
                    meter.wait().await;
                }
            }
            self.answer(&site, ground, &meter).await
        })
    }

    pub(super) fn ground(&self, site: &Site) -> Result<Ground, Outcome> {
        End::Start.require_finite(self.from)?;
        End::Target.require_finite(self.to)?;
        site.ground(&self.settings)
    }

    async fn answer(
        &self,
        site: &Site,
        mut ground: Result<Ground, Outcome>,
        meter: &Meter,
    ) -> Answer {
        loop {
            let on = match ground {
                Ok(ground) => ground,
                Err(outcome) => return outcome.into(),
            };
            let mut answer = Answer::from(Outcome::Found);
            let points = self.search(&on, &mut answer, meter).await;
            if meter.is_immediate() {
                return self.deliver(answer, points, &on, &on);
            }
            match self.ground(site) {
                Ok(now) if now.revision == on.revision => {
                    return self.deliver(answer, points, &on, &now);
                }
                newer => ground = newer,
            }
        }
    }

    /// The path in map space. What else is learnt on the way goes into `answer`.
    async fn search(
        &self,
        ground: &Ground,
        answer: &mut Answer,
        meter: &Meter,
    ) -> Result<Vec<MapPoint>, Outcome> {
        let from = ground.locate(End::Start, self.from, &self.settings, answer)?;
        let to = ground.locate(End::Target, self.to, &self.settings, answer)?;
        let view = ground.view(meter).await;
        let snapper = ground.snapper(view, meter);
        let (start, mut end) = self.anchors(ground, &snapper, from, to).await?;
        answer.start_adjusted |= start.moved;
        answer.target_adjusted |= end.moved;
        if start.place.label != end.place.label {
            if !self.settings.accept_incomplete_path {
                return Err(Outcome::Unreachable);
            }
            end = snapper.closest_reachable(start, to).await;
            let gap = ground.placement.to_metres(end.point.distance(to));
            answer.outcome = Outcome::Incomplete { gap };
        }
        let mut planner = Planner {
            view,
            sight: snapper.sight,
            settings: &self.settings,
            effort: &mut answer.effort,
        };
        planner
            .plan(start, end)
            .await
            .map_err(|reason| match reason {
                NoPath::TooMuchMemory => Outcome::TooMuchMemory,
                NoPath::Exhausted | NoPath::TooManySteps => Outcome::Unreachable,
            })
    }

    pub(super) async fn anchors(
        &self,
        ground: &Ground,
        snapper: &Snapper<'_>,
        from: MapPoint,
        to: MapPoint,
    ) -> Result<(Anchor, Anchor), Outcome> {
        snapper.ends(from, to).await.map_err(|end| match end {
            End::Start => ground.blocked(end, self.from),
            End::Target => ground.blocked(end, self.to),
        })
    }

    /// Puts a path that was searched `on` some ground into the world as that ground lies `now`.
    fn deliver(
        &self,
        mut answer: Answer,
        points: Result<Vec<MapPoint>, Outcome>,
        on: &Ground,
        now: &Ground,
    ) -> Answer {
        let points = match points {
            Ok(points) => points,
            Err(outcome) => return Answer { outcome, ..answer },
        };
        answer.placement = now.placement;
        answer.length = now.placement.to_metres(path::length(&points));
        answer.path = points
            .iter()
            .map(|point| now.placement.to_world(*point))
            .collect();
        // The trip through map space rounds, and an end that wasn't moved is promised exactly.
        if on.placement == now.placement {
            if !answer.start_adjusted {
                answer.path[0] = self.from;
            }
            if !answer.target_adjusted && answer.outcome == Outcome::Found {
                answer.path[points.len() - 1] = self.to;
            }
        }
        answer
    }
}

impl End {
    pub(super) fn require_finite(self, WorldPoint(at): WorldPoint) -> Result<(), Outcome> {
        match at.is_finite() {
            true => Ok(()),
            false => Err(Outcome::NotFinite { end: self, at }),
        }
    }
}

impl Ground {
    /// An end in map space, inside the volume. If it had to be clamped, `answer` says so.
    pub(super) fn locate(
        &self,
        end: End,
        original: WorldPoint,
        settings: &Settings,
        answer: &mut Answer,
    ) -> Result<MapPoint, Outcome> {
        let point = self.placement.to_map(original);
        let dimensions = self.build.snapshot().dimensions();
        let inside = dimensions.clamp(point);
        if dimensions.holds(point) {
            return Ok(inside);
        }
        if !settings.clamp_out_of_bounds {
            return Err(Outcome::OutOfBounds {
                end,
                at: original.0,
            });
        }
        let clamped = self.placement.to_world(inside);
        answer.clamps.push(Clamp { original, clamped });
        match end {
            End::Start => answer.start_adjusted = true,
            End::Target => answer.target_adjusted = true,
        }
        Ok(inside)
    }

    pub(super) fn snapper<'a>(&self, view: &'a View, meter: &'a Meter) -> Snapper<'a> {
        let sight = Sight {
            map: view.snapshot(),
            clearance: self.body.clearance,
            meter,
        };
        Snapper {
            view,
            sight,
            body: self.body,
        }
    }

    pub(super) fn blocked(&self, end: End, WorldPoint(at): WorldPoint) -> Outcome {
        let reach = self.placement.to_metres(self.body.snap_reach);
        Outcome::Blocked { end, at, reach }
    }
}
