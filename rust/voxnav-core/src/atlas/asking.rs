//! The ways to run a request whose path may lead out of the map that it names.

use crate::exec::{self, StepCounter, Task};
use crate::navmap::NavMap;
use crate::places::PlaceRequest;
use crate::query::Chase;
use crate::request::{Answer, Code, NoMap, Outcome, Request, Settings};
use crate::voxel::WorldPoint;

impl NavMap {
    /// Waits until the map is ready for a search between some points.
    async fn ready_for(&self, points: &[WorldPoint], counter: &StepCounter) {
        let mut has_waited = false;
        // A map that has just been baked is joined in the next phase.
        while self.awaits(points)
            || self.is_baking()
            || std::mem::take(&mut has_waited) && self.expects_neighbour()
        {
            has_waited = self.is_baking();
            counter.wait().await;
        }
    }

    fn is_baking(&self) -> bool {
        self.missing() == Some(NoMap::Baking)
    }
}

/// Asks the map that serves for `own`. While another thread asks, `own` may leave its joint and take its solids
/// along, so the question is then asked again.
fn ask_serving<T>(own: &NavMap, ask: impl Fn(&NavMap) -> T) -> T {
    loop {
        let map = own.serving();
        let answer = ask(&map);
        if own.serving().is(&map) {
            return answer;
        }
    }
}

impl Request {
    /// As [`Self::answer_now`], with the neighbours of `own`.
    pub fn answer_across_now(&self, own: &NavMap) -> Answer {
        ask_serving(own, |map| match own.atlas() {
            Some(atlas) => exec::finish(async |counter| self.answer_in(&atlas, map, counter).await),
            None => self.answer_now(map),
        })
    }

    /// As [`Self::is_reachable`], with the neighbours of `own`.
    pub fn is_reachable_across(&self, own: &NavMap) -> Result<bool, Outcome> {
        if own.atlas().is_none() {
            return ask_serving(own, |map| self.is_reachable(map));
        }
        match self.answer_across_now(own).outcome {
            outcome if outcome.has_path() => Ok(outcome == Outcome::Found),
            outcome => Err(outcome),
        }
    }

    /// As [`Self::into_task`], with the neighbours of `own`. It waits for the maps and tiles that are on their way.
    pub(crate) fn into_task_across(self, own: NavMap, chase: Option<Chase>) -> Task<Answer> {
        let ends = [self.from, self.to];
        let is_plain = own.atlas().is_none() && !own.awaits(&ends) && !own.is_baking();
        // Prepare now, so that the ends move with the level if the level moves before the first step.
        let mut begun = is_plain
            .then(|| own.serving())
            .map(|map| (self.prepare(&map), map, chase));
        Task::new(async move |counter| {
            loop {
                let (answer, map) = match begun.take() {
                    Some((prepared, map, chase)) => (
                        self.answer_prepared(&map, prepared, chase, &counter).await,
                        map,
                    ),
                    None => {
                        own.ready_for(&ends, &counter).await;
                        let map = own.serving();
                        let answer = match own.atlas() {
                            Some(atlas) => Box::pin(self.answer_in(&atlas, &map, &counter)).await,
                            None => Box::pin(self.answer_on(&map, &counter)).await,
                        };
                        (answer, map)
                    }
                };
                let falls_short = !answer.is_complete()
                    && !matches!(
                        answer.outcome.code(),
                        Code::InvalidRequest | Code::Cancelled
                    );
                if own.serving().is(&map)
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
    /// As [`Self::into_task`], on the joint of `own` if it has one. It waits for that, and for the tiles at its ends.
    pub(crate) fn into_task_across(self, own: NavMap) -> Task<Answer> {
        let ends = [self.from, self.subject];
        if !own.awaits(&ends) && !own.is_baking() {
            return self.into_task(own.serving());
        }
        Task::new(async move |counter| {
            own.ready_for(&ends, &counter).await;
            self.answer_on(&own.serving(), None, &counter).await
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
            return self.serving().path_costs(from, targets, settings);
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
            return self.serving().path_to_nearest(from, targets, settings);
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
