//! Answers a request across an atlas: has each map plan its leg, and puts the legs together.

use glam::Vec3;

use super::crossing::{Crossing, Point};
use super::itinerary::Itinerary;
use super::probe::Probe;
use crate::bake::LinkKind;
use crate::exec::StepCounter;
use crate::navmap::{Atlas, NavMap};
use crate::request::{Answer, Barrier, End, Leg, Outcome, PathLink, Request, Settings};
use crate::voxel::WorldPoint;

/// The search gives up on other maps when this many portals have proved to lie behind walls.
const MOST_BARRED: usize = 12;

/// A leg's end that is this near to its portal, in metres, is at the portal.
const UNMOVED: f32 = 0.02;

impl Request {
    /// `asked` is the chart of the map that the request names.
    pub(super) async fn answer_in(
        &self,
        atlas: &Atlas,
        asked: &NavMap,
        counter: &StepCounter,
    ) -> Answer {
        let (probe, first_step) = (
            Probe {
                atlas,
                request: self,
                asked,
                counter,
            },
            counter.taken(),
        );
        let is_valid =
            self.from.0.is_finite() && self.to.0.is_finite() && self.settings.validate().is_ok();
        let nearest = |at: Vec3| {
            let rank = |chart: &usize| {
                (
                    probe.distance(*chart, at).to_bits(),
                    !probe.map(*chart).is(asked),
                )
            };
            probe
                .charts()
                .min_by_key(rank)
                .map(|chart| Point { chart, at })
        };
        let place = async |at: Vec3| match probe.holders(at).count() {
            0 | 1 => nearest(at),
            _ => probe.locate(at).await.map(|it| Point { at, ..it }),
        };
        let ends = match is_valid {
            true => place(self.from.0).await.zip(place(self.to.0).await),
            false => None,
        };
        let Some((start, target)) = ends else {
            return self.answer_on(asked, counter).await;
        };
        let answer = probe.answer([start, target]).await;
        Answer {
            steps: counter.taken() - first_step,
            ..answer
        }
    }
}

impl Probe<'_> {
    async fn answer(&self, ends @ [start, target]: [Point; 2]) -> Answer {
        let links = self.link_crossings().await;
        let is_shortcut = |it: &Crossing| it.from.chart == it.to.chart;
        let direct = match start.chart == target.chart && !links.iter().any(is_shortcut) {
            true => self.along(start, &[]).await.ok(),
            false => None,
        };
        if let Some(direct) = direct.as_ref().filter(|it| it.outcome == Outcome::Found) {
            return direct.clone();
        }
        let mut barred = Vec::new();
        let (mut answer, is_whole) = loop {
            let mut itinerary = Itinerary::default();
            for thorough in [false, true] {
                if !itinerary.is_whole && barred.len() < MOST_BARRED {
                    itinerary = self.itinerary(ends, &links, &barred, thorough).await;
                }
            }
            if itinerary.crossings.is_empty()
                && let Some(direct) = direct
            {
                return direct;
            }
            match self.along(start, &itinerary.crossings).await {
                Ok(answer) => break (answer, itinerary.is_whole),
                Err(portal) => barred.push(itinerary.crossings[portal].from),
            }
        };
        // The last map has taken a target in another map for one beyond the edge of the world.
        let is_held = self.holders(target.at).next().is_some();
        let is_clamped = answer.clamps.iter().any(|it| it.end == End::Target)
            || matches!(
                answer.outcome,
                Outcome::OutOfBounds {
                    end: End::Target,
                    ..
                }
            );
        let gap = answer.points().last().map(|it| it.0.distance(target.at));
        let is_short = !is_whole
            && answer.outcome == Outcome::Found
            && gap.is_some_and(|it| it > self.settings().agent_radius + 0.3);
        if is_held && (is_clamped || is_short) {
            answer.clamps.retain(|it| it.end != End::Target);
            match gap.filter(|_| self.settings().accept_incomplete_path) {
                Some(gap) => {
                    answer.outcome = Outcome::Incomplete {
                        gap,
                        barrier: Barrier::NoCrossing,
                    }
                }
                None => return Outcome::Unreachable(Barrier::NoCrossing).into(),
            }
        }
        answer
    }

    /// The path from the start through some crossings, and on toward the target. Where maps overlap, a
    /// leg may run through a wall that only its neighbour has. The error is the index of the portal between them.
    async fn along(&self, start: Point, crossings: &[Crossing]) -> Result<Answer, usize> {
        let (request, mut whole) = (self.request, Answer::from(Outcome::Found));
        let (mut from, mut entered_by, mut settings) = (
            start,
            None,
            Settings {
                include_start: true,
                ..request.settings
            },
        );
        let mut crossings = crossings.to_vec();
        crossings
            .first_mut()
            .into_iter()
            .for_each(|it| it.shorten_to(start.at, true));
        crossings
            .last_mut()
            .into_iter()
            .for_each(|it| it.shorten_to(request.to.0, false));
        for (index, exit) in crossings.iter().map(Some).chain([None]).enumerate() {
            let leg = Request {
                from: WorldPoint(from.at),
                to: exit.map_or(request.to, |it| WorldPoint(it.from.at)),
                settings: Settings {
                    clamp_out_of_bounds: settings.clamp_out_of_bounds
                        || !crossings.is_empty()
                            && self.holders(start.at).next().is_some()
                            && self.holders(request.to.0).next().is_some(),
                    ..settings
                },
            };
            self.counter.leave_main_thread();
            let mut answer = Box::pin(leg.answer_on(self.map(from.chart), self.counter)).await;
            if !answer.outcome.has_path() {
                return Ok(answer);
            }
            let is_walled = |portal: &Crossing, other: Point| {
                portal.link.is_none() && self.meets_wall(&answer, from.chart, other.chart)
            };
            if exit.is_some_and(|it| is_walled(it, it.to)) {
                return Err(index);
            }
            if entered_by.is_some_and(|it: &Crossing| is_walled(it, it.from)) {
                return Err(index - 1);
            }
            let ends = whole.points().last().zip(answer.points().next());
            if let Some((portal, (last, first))) = entered_by.zip(ends)
                && !self.may_cross(portal, [last.0, first.0])
            {
                return Err(index - 1);
            }
            answer.clamps.retain(|it| {
                if it.end == End::Start {
                    // A start that is in a neighbour has crossed no boundary.
                    entered_by.is_none()
                        && self.charts().all(|it| self.distance(it, start.at) > 0.0)
                } else {
                    exit.is_none()
                }
            });
            if let [.., before, last] = answer.path[..]
                && settings.flight.is_limited()
            {
                settings.flight.heading = (last.position.0 - before.position.0).normalize_or_zero();
            }
            let map = self.atlas.charts[from.chart]
                .nearest(from.at)
                .map_or(0, |it| it.0);
            whole.append(answer, entered_by, map);
            match exit.filter(|_| whole.outcome == Outcome::Found) {
                Some(exit) => (from, entered_by) = (exit.to, Some(exit)),
                None => break,
            }
        }
        if !request.settings.include_start {
            whole.drop_start();
        }
        Ok(whole)
    }

    /// Whether the agent can go from the end of one leg to the start of the next. A map that has changed since the
    /// portal was found may have snapped or clamped them away from it, even to opposite sides of a wall.
    fn may_cross(&self, crossing: &Crossing, [from, to]: [Vec3; 2]) -> bool {
        let charts = [crossing.from.chart, crossing.to.chart];
        let is_moved = from
            .distance(crossing.from.at)
            .max(to.distance(crossing.to.at))
            > UNMOVED;
        crossing.link.is_some()
            || !is_moved
            || charts.into_iter().all(|it| self.is_clear(it, from, to))
                && self
                    .holders(from.midpoint(to))
                    .any(|it| charts.contains(&it))
    }
}

impl Answer {
    /// Adds a leg, which begins at the far end of a crossing unless it is the first.
    fn append(&mut self, mut leg: Self, crossing: Option<&Crossing>, map: u64) {
        let step = self
            .points()
            .last()
            .zip(leg.points().next())
            .map_or(0.0, |(a, b)| a.0.distance(b.0));
        let link = crossing.and_then(|it| it.link);
        let cost = self.cost() + link.map_or(step, |it| it.enter_cost + it.travel_cost * step);
        self.links.extend(link.map(|it| PathLink {
            index: self.path.len() - 1,
            smoothed_index: self.smoothed.len().saturating_sub(1),
            kind: LinkKind::Manual,
            owner: Some(it.owner),
        }));
        self.legs.push(Leg {
            index: self.path.len(),
            map,
        });
        if crossing.is_some() && link.is_none() && step < 1e-3 {
            self.path.pop();
            self.smoothed.pop();
        }
        let (before, smoothed) = (self.path.len(), self.smoothed.len());
        self.links.extend(leg.links.iter().map(|it| PathLink {
            index: it.index + before,
            smoothed_index: it.smoothed_index + smoothed,
            ..*it
        }));
        leg.path.iter_mut().for_each(|it| it.cost += cost);
        leg.areas.retain(|it| self.areas.last() != Some(it));
        self.path.append(&mut leg.path);
        self.smoothed.append(&mut leg.smoothed);
        self.areas.append(&mut leg.areas);
        self.pushes.append(&mut leg.pushes);
        self.clamps.append(&mut leg.clamps);
        self.length += step + leg.length;
        self.start_adjusted |= crossing.is_none() && leg.start_adjusted;
        (self.outcome, self.target_adjusted) = (leg.outcome, leg.target_adjusted);
        self.is_outdated |= leg.is_outdated;
        self.effort.closed += leg.effort.closed;
        self.effort.open += leg.effort.open;
    }

    fn drop_start(&mut self) {
        let [start, next, ..] = self.path[..] else {
            return;
        };
        self.length -= start.position.0.distance(next.position.0);
        self.path.remove(0);
        self.path.iter_mut().for_each(|it| it.cost -= next.cost);
        self.smoothed.drain(..self.smoothed.len().min(1));
        for link in &mut self.links {
            (link.index, link.smoothed_index) = (
                link.index.saturating_sub(1),
                link.smoothed_index.saturating_sub(1),
            );
        }
        self.legs
            .iter_mut()
            .for_each(|it| it.index = it.index.saturating_sub(1));
    }
}
