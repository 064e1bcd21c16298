//! The ways to run a request whose path may lead out of the map that it names.

use std::sync::Arc;

use crate::exec::{self, StepCounter, Task};
use crate::navmap::{Atlas, NavMap};
use crate::places::PlaceRequest;
use crate::query::Chase;
use crate::request::{Answer, Code, NoMap, Outcome, Request, Settings};
use crate::voxel::WorldPoint;

impl NavMap {
    fn is_baking(&self) -> bool {
        self.missing() == Some(NoMap::Baking)
    }
}

/// The maps that answer one request. Joints change while a search runs, in later frames or on another thread.
struct Asked {
    /// The map that serves for the one that the request names.
    map: NavMap,
    atlas: Option<Arc<Atlas>>,
    check_states: u64,
}

impl Asked {
    fn of(own: &NavMap) -> Self {
        let mut asked = Self {
            map: own.serving(),
            atlas: own.atlas(),
            check_states: 0,
        };
        asked.check_states = asked.check_states();
        asked
    }

    /// `None` unless the maps are ready for a search between some points.
    fn if_ready(own: &NavMap, points: &[WorldPoint]) -> Option<Self> {
        (!own.awaits(points) && !own.is_baking()).then(|| Self::of(own))
    }

    /// Waits until the maps are ready for a search between some points.
    async fn when_ready(own: &NavMap, points: &[WorldPoint], counter: &StepCounter) -> Self {
        let mut has_waited = false;
        // A map that has just been baked is joined in the next phase.
        while own.awaits(points)
            || own.is_baking()
            || std::mem::take(&mut has_waited) && own.expects_neighbour()
        {
            has_waited = own.is_baking();
            counter.wait().await;
        }
        Self::of(own)
    }

    /// Each state only grows, so their sum changes if any does.
    fn check_states(&self) -> u64 {
        let charts = self.atlas.iter().flat_map(|it| &it.charts);
        charts.map(|it| it.nav_map.check_state()).sum::<u64>() + self.map.check_state()
    }

    /// False if an answer may lead through a wall: `own` has left its joint and taken its solids along, or a joint has
    /// taken in a saved map that lacked its surroundings.
    fn still_holds(&self, own: &NavMap) -> bool {
        own.serving().is(&self.map) && self.check_states() == self.check_states
    }

    /// Asks until an answer holds.
    fn now<T>(own: &NavMap, ask: impl Fn(&Self) -> T) -> T {
        loop {
            let asked = Self::of(own);
            let answer = ask(&asked);
            if asked.still_holds(own) {
                return answer;
            }
        }
    }
}

impl Request {
    /// As [`Self::answer_now`], with the neighbours of `own`.
    pub fn answer_across_now(&self, own: &NavMap) -> Answer {
        Asked::now(own, |Asked { map, atlas, .. }| match atlas {
            Some(atlas) => exec::finish(async |counter| self.answer_in(atlas, map, counter).await),
            None => self.answer_now(map),
        })
    }

    /// As [`Self::is_reachable`], with the neighbours of `own`.
    pub fn is_reachable_across(&self, own: &NavMap) -> Result<bool, Outcome> {
        if own.atlas().is_none() {
            return Asked::now(own, |asked| self.is_reachable(&asked.map));
        }
        match self.answer_across_now(own).outcome {
            outcome if outcome.has_path() => Ok(outcome == Outcome::Found),
            outcome => Err(outcome),
        }
    }

    /// As [`Self::into_task`], with the neighbours of `own`. It waits for the maps and tiles that are on their way.
    pub(crate) fn into_task_across(self, own: NavMap, chase: Option<Chase>) -> Task<Answer> {
        let ends = [self.from, self.to];
        // Prepare now, so that the ends move with the level if the level moves before the first step.
        let mut begun = Asked::if_ready(&own, &ends)
            .filter(|asked| asked.atlas.is_none())
            .map(|asked| (self.prepare(&asked.map), asked, chase));
        Task::new(async move |counter| {
            loop {
                let (answer, asked) = match begun.take() {
                    Some((prepared, asked, chase)) => (
                        self.answer_prepared(&asked.map, prepared, chase, &counter)
                            .await,
                        asked,
                    ),
                    None => {
                        let asked = Asked::when_ready(&own, &ends, &counter).await;
                        let answer = match &asked.atlas {
                            Some(atlas) => {
                                Box::pin(self.answer_in(atlas, &asked.map, &counter)).await
                            }
                            None => Box::pin(self.answer_on(&asked.map, &counter)).await,
                        };
                        (answer, asked)
                    }
                };
                let falls_short = !answer.is_complete()
                    && !matches!(
                        answer.outcome.code(),
                        Code::InvalidRequest | Code::Cancelled
                    );
                if asked.still_holds(&own)
                    && !(falls_short && (own.expects_neighbour() || own.awaits(&ends)))
                {
                    return answer;
                }
                counter.leave_main_thread();
                while own.expects_neighbour() {
                    counter.wait().await;
                }
            }
        })
    }
}

impl PlaceRequest {
    /// A task whose answer has the places, on the joint of `own` if it has one. It waits for a first bake, for the
    /// joint, and for the tiles at its ends.
    pub fn into_task_across(self, own: NavMap) -> Task<Answer> {
        let ends = [self.from, self.subject];
        let mut begun = Asked::if_ready(&own, &ends).map(|asked| (asked.map.status(), asked));
        Task::new(async move |counter| {
            loop {
                let (status, asked) = match begun.take() {
                    Some(begun) => begun,
                    None => (None, Asked::when_ready(&own, &ends, &counter).await),
                };
                let answer = self.answer_on(&asked.map, status, &counter).await;
                if asked.still_holds(&own) {
                    return answer;
                }
                counter.leave_main_thread();
            }
        })
    }
}

impl NavMap {
    /// As [`Self::path_costs`], with this map's neighbours.
    pub fn path_costs_across(
        &self,
        from: WorldPoint,
        targets: &[WorldPoint],
        settings: &Settings,
    ) -> Result<Vec<f32>, Outcome> {
        if self.atlas().is_none() {
            return Asked::now(self, |asked| asked.map.path_costs(from, targets, settings));
        }
        let cost = |to: &WorldPoint| {
            let answer = Request {
                from,
                to: *to,
                settings: *settings,
            }
            .answer_across_now(self);
            match answer.outcome.code() {
                Code::Found => Ok(answer.cost()),
                Code::InvalidRequest | Code::NoMap => Err(answer.outcome),
                _ => Ok(f32::INFINITY),
            }
        };
        targets.iter().map(cost).collect()
    }

    /// As [`Self::path_to_nearest`], with this map's neighbours.
    pub fn path_to_nearest_across(
        &self,
        from: WorldPoint,
        targets: &[WorldPoint],
        settings: &Settings,
    ) -> Answer {
        if self.atlas().is_none() {
            return Asked::now(self, |asked| {
                asked.map.path_to_nearest(from, targets, settings)
            });
        }
        let answers = targets.iter().enumerate().map(|(index, to)| {
            let answer = Request {
                from,
                to: *to,
                settings: *settings,
            }
            .answer_across_now(self);
            let is_found = answer.outcome == Outcome::Found;
            let rank = (
                !is_found,
                if is_found {
                    answer.cost()
                } else {
                    from.0.distance(to.0)
                }
                .to_bits(),
            );
            (
                rank,
                Answer {
                    target_index: answer.outcome.has_path().then_some(index),
                    ..answer
                },
            )
        });
        answers
            .min_by_key(|it| it.0)
            .map_or_else(|| Outcome::NoTargets.into(), |it| it.1)
    }
}
