//! The two ways to run a request: at once, and as a task that can pause.

use super::Chase;
use crate::exec::{self, Task};
use crate::navmap::{MapKind, NavMap};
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
        self.into_chasing_task(nav_map, None)
    }

    /// As [`Self::into_task`], but with a `chase` the path may come from a shared field.
    pub(crate) fn into_chasing_task(self, nav_map: NavMap, chase: Option<Chase>) -> Task<Answer> {
        // Prepare now, so that the ends move with the level if the level moves before the first
        // step.
        let prepared = (nav_map.kind() == MapKind::Voxels).then(|| self.prepared(&nav_map));
        Task::new(async move |counter| {
            let answer = async {
                let answer = match prepared {
                    Some(prepared) => self.answer(&nav_map, prepared, chase, &counter).await?,
                    None => self.fly(&nav_map, &counter).await?,
                };
                Ok::<_, Outcome>(self.check_entry(&nav_map, answer, &counter).await)
            };
            answer.await.unwrap_or_else(Answer::from)
        })
    }
}
