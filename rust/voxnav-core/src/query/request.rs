//! A request for a path, from world positions to a world path.

use super::course::NoCourse;
use super::ground::Ground;
use super::itinerary::Stage;
use super::plan::Planner;
use super::shaped::{Exit, Shaped, Stretch};
use super::{Answer, End, GridType, NavMap, NoMap, Outcome, Settings};
use crate::exec::{self, StepCounter, Task};
use crate::path;
use crate::search::NoPath;
use crate::voxel::WorldPoint;

/// The most searches for one request, when edits keep landing across its path.
const ATTEMPTS: u32 = 4;

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub from: WorldPoint,
    pub to: WorldPoint,
    pub settings: Settings,
}

impl Request {
    /// Answers at once, building the view if need be.
    pub fn answer_now(&self, nav_map: &NavMap) -> Answer {
        let answer = exec::finish(async |counter| {
            let answer = if nav_map.is_of_terrain() {
                self.fly(nav_map, counter).await?
            } else {
                let ground = self.ground(nav_map)?;
                let (answer, shaped) = self.search(nav_map, &ground, counter).await;
                answer.with_path(shaped, self, &ground, &ground.placement)
            };
            Ok::<_, Outcome>(self.check_entry(nav_map, answer, counter).await)
        });
        answer.unwrap_or_else(Answer::from)
    }

    /// The same answer, a few steps at a time. It waits for a first bake that is under way.
    pub fn into_task(self, nav_map: NavMap) -> Task<Answer> {
        // Taken now, so that the ends move with the level if that moves before the first step.
        let ground = (!nav_map.is_of_terrain()).then(|| self.ground(&nav_map));
        Task::new(async move |counter| {
            let answer = async {
                let answer = match ground {
                    Some(ground) => self.answer(&nav_map, ground, &counter).await?,
                    None => self.fly(&nav_map, &counter).await?,
                };
                Ok::<_, Outcome>(self.check_entry(&nav_map, answer, &counter).await)
            };
            answer.await.unwrap_or_else(Answer::from)
        })
    }

    pub(super) fn ground(&self, nav_map: &NavMap) -> Result<Ground, Outcome> {
        End::Start.require_finite(self.from)?;
        End::Target.require_finite(self.to)?;
        nav_map.ground(&self.settings)
    }

    /// Searches, and searches again if the map has changed so that the answer no longer holds.
    async fn answer(
        mut self,
        nav_map: &NavMap,
        mut ground: Result<Ground, Outcome>,
        counter: &StepCounter,
    ) -> Result<Answer, Outcome> {
        while matches!(ground, Err(Outcome::NoMap(NoMap::Baking))) {
            ground = self.ground(nav_map);
            if matches!(ground, Err(Outcome::NoMap(NoMap::Baking))) {
                counter.wait().await;
            }
        }
        let (mut on, mut attempt) = (ground?, 1);
        // All the requests that waited for their turn share the newest map's views.
        if nav_map
            .status()
            .is_some_and(|now| now.bake == on.bake && now.revision != on.revision)
            && let Ok(now) = self.ground(nav_map)
            && now.bake == on.bake
        {
            on = Ground {
                placement: on.placement,
                ..now
            };
        }
        loop {
            let (mut answer, mut shaped) = self.search(nav_map, &on, counter).await;
            // Nothing pauses from here to the answer, so the map can't change in between.
            counter.go_to_main_thread().await;
            let mut now = self.ground(nav_map)?;
            let placement = now.placement;
            if now.bake == on.bake {
                let is_same = on.build.is_for(&now.map);
                let here = || placement;
                let has_new_links = now.links_revision != on.links_revision;
                let is_gone = |exit: &Exit| {
                    has_new_links
                        && exit
                            .owner
                            .is_some_and(|owner| nav_map.link(owner).is_none())
                };
                let blocked_leg = (!is_same || has_new_links)
                    .then(|| shaped.first_break(&now.sight(&here, counter), is_gone))
                    .flatten();
                // An opening may have been made. That is worth one more search, but not a chase.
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
            // The slowest search is the likeliest to be overtaken again.
            if attempt == ATTEMPTS && self.settings.grid_type == GridType::Normal {
                self.settings.grid_type = GridType::Hybrid;
            }
        }
    }

    /// All of the answer but its path, which comes in map space.
    async fn search(
        &self,
        nav_map: &NavMap,
        ground: &Ground,
        counter: &StepCounter,
    ) -> (Answer, Shaped) {
        let mut answer = Answer::from(Outcome::Found);
        let first_step = counter.taken();
        let shaped = self
            .shape(nav_map, ground, &mut answer, counter)
            .await
            .unwrap_or_else(|outcome| {
                answer.outcome = outcome;
                Shaped::default()
            });
        answer.steps = counter.taken() - first_step;
        (answer, shaped)
    }

    async fn shape(
        &self,
        nav_map: &NavMap,
        ground: &Ground,
        answer: &mut Answer,
        counter: &StepCounter,
    ) -> Result<Shaped, Outcome> {
        let settings = &self.settings;
        let (from, start_clamp) = ground.locate(End::Start, self.from, settings)?;
        let (to, target_clamp) = ground.locate(End::Target, self.to, settings)?;
        answer
            .clamps
            .extend(start_clamp.into_iter().chain(target_clamp));
        let placement = || {
            nav_map
                .status()
                .map_or(ground.placement, |status| status.placement)
        };
        let context = ground
            .context(settings.grid_type, ground.sight(&placement, counter))
            .await;
        let (grid, agent) = (settings.grid_type, settings.agent_type);
        let explain = |reason| ground.explain(reason, (self.from, self.to), grid);
        let (start, target) = match context.course(from, to).await {
            Ok(course) if !course.is_connected && !settings.accept_incomplete_path => {
                return Err(Outcome::Unreachable { grid, agent });
            }
            Ok(course) => (course.start, Some((course.target, course.is_connected))),
            Err(NoCourse::BlockedTarget(start)) if settings.accept_incomplete_path => {
                let joined = context.grid_place(start).await;
                joined.ok_or_else(|| explain(NoCourse::NoWholeCell))?;
                (start, None)
            }
            Err(reason) => return Err(explain(reason)),
        };
        answer.start_adjusted = start.moved || start_clamp.is_some();
        answer.target_adjusted =
            target.is_some_and(|(anchor, _)| anchor.moved) || target_clamp.is_some();
        let end = match target {
            Some((anchor, true)) => anchor,
            _ => {
                let closest = context.closest_reachable(start, to).await;
                let gap = ground.placement.to_metres(closest.point.distance(to));
                answer.outcome = match target {
                    Some(_) => Outcome::Incomplete { gap, grid, agent },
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
            NoPath::Exhausted => Outcome::Unreachable {
                grid: settings.grid_type,
                agent: settings.agent_type,
            },
        };
        let mut shaped = Shaped::default();
        for Stage { mut path, way, .. } in planner.journey(start, end).await.map_err(explain)? {
            let mut pushes = Vec::new();
            if ground.body.avoidance > 0.0 {
                let before = path.clone();
                path::push_from_walls(context.sight, &mut path, ground.body.avoidance).await;
                pushes.extend(
                    before
                        .into_iter()
                        .zip(&path)
                        .filter(|(from, to)| from != *to)
                        .map(|(from, to)| [from, *to]),
                );
            }
            let mut smoothed = Vec::new();
            if settings.include_smoothed_path {
                smoothed = path::smooth(&context.sight, &path, settings.smoothness as usize).await;
                context.sight.drape(&mut smoothed).await;
            }
            context.sight.drape(&mut path).await;
            let exit = way.map(|way| Exit {
                link: way.link(),
                owner: way.owner,
                cost: context.price(way),
            });
            shaped.0.push(Stretch {
                path,
                smoothed,
                pushes,
                exit,
            });
        }
        Ok(shaped)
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
