//! Searches over a height grid, and again if a change of the grid has blocked the path.

use std::sync::Arc;

use super::context::FlightContext;
use super::landing::Flight;
use crate::exec::{self, StepCounter};
use crate::map::Placement;
use crate::navmap::NavMap;
use crate::request::{Answer, End, NoMap, Outcome, Request};

/// The searches that may be spread over frames, when the grid keeps changing across the path.
const ATTEMPTS: u32 = 3;

impl Request {
    /// Answers the request over the height grid. Waits for a first bake, unless the request is
    /// immediate.
    pub(crate) async fn fly(
        &self,
        nav_map: &NavMap,
        counter: &StepCounter,
    ) -> Result<Answer, Outcome> {
        End::Start.require_finite(self.from)?;
        End::Target.require_finite(self.to)?;
        while !counter.is_immediate() && matches!(nav_map.terrain(), Err(NoMap::Baking)) {
            counter.wait().await;
        }
        let (mut on, placement) = nav_map.terrain().map_err(Outcome::NoMap)?;
        for _ in 0..ATTEMPTS {
            let (mut answer, flight) = self
                .search_sky(&self.sky(&on, counter)?, nav_map, &placement)
                .await;
            counter.go_to_main_thread().await;
            let (now, placed) = nav_map.terrain().map_err(Outcome::NoMap)?;
            let is_clear =
                |sky: FlightContext| sky.is_clear(&flight.path) && sky.is_clear(&flight.smoothed);
            if Arc::ptr_eq(&now, &on) || self.sky(&now, counter).is_ok_and(is_clear) {
                answer.is_outdated = !Arc::ptr_eq(&now, &on) && answer.outcome != Outcome::Found;
                return Ok(self.land(answer, flight, &on, (&placement, &placed)));
            }
            counter.leave_main_thread();
            on = now;
        }
        // The last attempt doesn't pause, so the grid can't change during it.
        counter.go_to_main_thread().await;
        let (now, placed) = nav_map.terrain().map_err(Outcome::NoMap)?;
        let (answer, flight) = exec::finish(async |counter| {
            Ok(self
                .search_sky(&self.sky(&now, counter)?, nav_map, &placement)
                .await)
        })?;
        Ok(self.land(answer, flight, &now, (&placement, &placed)))
    }

    async fn search_sky(
        &self,
        sky: &FlightContext<'_>,
        nav_map: &NavMap,
        placement: &Placement,
    ) -> (Answer, Flight) {
        let features = nav_map.features(self.settings.access(), self.settings.ignored);
        let (mut answer, first_step) = (Answer::from(Outcome::Found), sky.counter.taken());
        let flight = self
            .plan_among((sky, &features), placement, &mut answer)
            .await
            .unwrap_or_else(|outcome| {
                answer.outcome = outcome;
                Flight::default()
            });
        answer.steps = sky.counter.taken() - first_step;
        (answer, flight)
    }
}
