//! The two ways to run a request: at once, and as a task that can pause.

use super::Chase;
use crate::exec::{self, StepCounter, Task};
use crate::navmap::{MapKind, NavMap};
use crate::plan::PreparedMap;
use crate::request::{Answer, Outcome, Request};

impl Request {
    /// Answers at once, building the view if need be.
    pub fn answer_now(&self, nav_map: &NavMap) -> Answer {
        let answer = exec::finish(async |counter| {
            let answer = match nav_map.kind() {
                MapKind::Terrain => self.fly(nav_map, counter).await?,
                MapKind::Voxels => {
                    let prepared = self.prepared(nav_map)?;
                    let (answer, shaped) = self.search(nav_map, &prepared, None, counter).await;
                    answer.with_path(shaped, self, &prepared, &prepared.placement)
                }
            };
            Ok::<_, Outcome>(self.check_entry(nav_map, answer, counter).await)
        });
        answer.unwrap_or_else(Answer::from)
    }

    /// A task that gives the same answer as [`Self::answer_now`], a few steps at a time. It waits
    /// for a first bake that is under way.
    pub fn into_task(self, nav_map: NavMap) -> Task<Answer> {
        // Prepare now, so that the ends move with the level if the level moves before the first step.
        let prepared = self.prepare(&nav_map);
        Task::new(async move |counter| {
            self.answer_prepared(&nav_map, prepared, None, &counter)
                .await
        })
    }

    /// `None` for a height grid, which needs no preparing.
    pub(crate) fn prepare(&self, nav_map: &NavMap) -> Option<Result<PreparedMap, Outcome>> {
        (nav_map.kind() == MapKind::Voxels).then(|| self.prepared(nav_map))
    }

    /// The work of a task. With a `chase` the path may come from a shared field.
    pub(crate) async fn answer_prepared(
        &self,
        nav_map: &NavMap,
        prepared: Option<Result<PreparedMap, Outcome>>,
        chase: Option<Chase>,
        counter: &StepCounter,
    ) -> Answer {
        let answer = match prepared {
            Some(prepared) => self.answer(nav_map, prepared, chase, counter).await,
            None => self.fly(nav_map, counter).await,
        };
        match answer {
            Ok(answer) => self.check_entry(nav_map, answer, counter).await,
            Err(outcome) => outcome.into(),
        }
    }

    /// Answers as a part of other work, whether that can pause or not.
    pub(crate) async fn answer_on(&self, nav_map: &NavMap, counter: &StepCounter) -> Answer {
        match counter.is_immediate() {
            true => self.answer_now(nav_map),
            false => {
                self.answer_prepared(nav_map, self.prepare(nav_map), None, counter)
                    .await
            }
        }
    }
}
