//! Plans a flight among the obstacles and areas over a height grid.
//!
//! It first plans as if there were none. Those that the path meets are drawn on the cells, and it plans
//! again, until the path meets no more.

use std::sync::Arc;

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::context::FlightContext;
use super::landing::Flight;
use crate::map::Placement;
use crate::request::{Answer, Barrier, Outcome, Request};
use crate::terrain::{Feature, Features, Overlay};
use crate::voxel::MapPoint;

/// After this many tries, all the walls are drawn.
const TRIES: usize = 8;

/// How far an end that is under or in a wall looks for a way out, in cells.
const EXIT_REACH: i32 = 64;

impl Request {
    pub(super) async fn plan_among(
        &self,
        (bare, features): (&FlightContext<'_>, &Features),
        placement: &Placement,
        answer: &mut Answer,
    ) -> Result<Flight, Outcome> {
        let (terrain, radius) = (&bare.air.terrain, bare.air.radius);
        // No path happens to meet what is cheap, so that is drawn from the start.
        let is_cheap = |it: &Feature| features.rate(it).is_some_and(|rate| rate < 1.0);
        let mut drawn: Vec<_> = (0..features.all.len())
            .filter(|it| is_cheap(&features.all[*it]))
            .collect();
        let (mut ends, mut attempt) = (None, 0);
        loop {
            let overlay = Overlay::new(features, &drawn, terrain.lattice());
            if overlay.leaves_nothing() {
                return Err(Outcome::NoSuchArea);
            }
            let own;
            let sky = match overlay.is_empty() {
                true => bare,
                false => {
                    own = self.sky(
                        &Arc::new(terrain.with(overlay, bare.air.reach())),
                        bare.counter,
                    )?;
                    &own
                }
            };
            let flight = match ends {
                None => self.plan_flight(sky, placement, answer).await?,
                Some(ends) => {
                    self.plan_between((bare, sky, features), ends, placement, answer)
                        .await?
                }
            };
            ends.get_or_insert([0, flight.path.len() - 1].map(|it| Vec3::from(flight.path[it].0)));
            let legs = || {
                flight
                    .path
                    .windows(2)
                    .chain(flight.smoothed.windows(2))
                    .map(|it| [it[0].0.into(), it[1].0.into()])
            };
            let matters = |it: &Feature| {
                features.rate(it) != Some(1.0) || it.area().is_some_and(|it| it.enter_cost > 0.0)
            };
            let is_met = |it: &Feature| {
                matters(it) && legs().any(|leg| features.meets(it, leg, radius - 0.01))
            };
            let undrawn = (0..features.all.len()).filter(|it| !drawn.contains(it));
            let mut met: Vec<_> = undrawn
                .clone()
                .filter(|it| is_met(&features.all[*it]))
                .collect();
            if met.is_empty() {
                let mut names: Vec<_> = (0_u32..)
                    .zip(legs().take(flight.path.len() - 1))
                    .flat_map(|(index, leg)| {
                        features
                            .names_along(leg)
                            .map(move |(name, share)| (f64::from(index) + share, name))
                    })
                    .collect();
                names.sort_by(|a, b| a.0.total_cmp(&b.0));
                for (_, name) in names {
                    answer
                        .areas
                        .extend((!answer.areas.contains(name)).then(|| name.clone()));
                }
                return Ok(flight);
            } else if attempt == TRIES {
                met = undrawn.filter(|it| matters(&features.all[*it])).collect();
            }
            drawn.extend(met);
            attempt += 1;
            bare.counter.yield_now().await;
        }
    }

    /// A flight over cells that walls have raised. Its ends stay where they are, and each is joined to
    /// the nearest point that is high enough.
    async fn plan_between(
        &self,
        (bare, sky, features): (&FlightContext<'_>, &FlightContext<'_>, &Features),
        [from, to]: [Vec3; 2],
        placement: &Placement,
        answer: &mut Answer,
    ) -> Result<Flight, Outcome> {
        let walled = Outcome::Unreachable(Barrier::ClosedArea);
        let first = exit((bare, sky, features), from, to).ok_or(walled.clone())?;
        let last = exit((bare, sky, features), to, from).ok_or(walled.clone())?;
        let is_target_free = !features.is_in_wall(to, bare.air.radius - 0.01);
        if !is_target_free && !self.settings.accept_incomplete_path {
            return Err(walled);
        }
        let [inner_from, inner_to] =
            [first, last].map(|it| placement.to_world(MapPoint(it.into())));
        let mut inner = Answer::from(Outcome::Found);
        let mut flight = Self {
            from: inner_from,
            to: inner_to,
            ..*self
        }
        .plan_flight(sky, placement, &mut inner)
        .await?;
        (answer.effort.closed, answer.effort.open) = (
            answer.effort.closed + inner.effort.closed,
            inner.effort.open,
        );
        if first != from {
            flight
                .costs
                .iter_mut()
                .for_each(|it| *it += from.distance(first));
            flight.costs.insert(0, 0.0);
            flight.path.insert(0, MapPoint(from.into()));
            flight.smoothed.splice(
                ..0,
                (!flight.smoothed.is_empty()).then_some(MapPoint(from.into())),
            );
        }
        if inner.outcome != Outcome::Found {
            answer.outcome = inner.outcome;
        } else if !is_target_free {
            answer.outcome = Outcome::NoRoomAtTarget {
                gap: last.distance(to),
            };
        } else if last != to {
            flight
                .costs
                .extend(flight.costs.last().map(|it| it + last.distance(to)));
            flight.path.push(MapPoint(to.into()));
            flight
                .smoothed
                .extend((!flight.smoothed.is_empty()).then_some(MapPoint(to.into())));
        }
        Ok(flight)
    }
}

/// The point from which a flight over the raised cells can go on, which an end reaches in a straight line.
fn exit(
    (bare, sky, features): (&FlightContext, &FlightContext, &Features),
    end: Vec3,
    other: Vec3,
) -> Option<Vec3> {
    let (lattice, radius) = (sky.air.terrain.lattice(), sky.air.radius - 0.01);
    let lifted = sky.raised(end.xz(), end.y);
    if lifted == end {
        return Some(end);
    }
    let leads = |to: &Vec3| {
        features.is_clear([end, *to], radius)
            && bare
                .air
                .is_clear(end, *to, bare.clearance.min(bare.air.altitude(end)) - 0.01)
    };
    let cost = |at: &Vec3| 2.0 * end.distance(*at) + at.distance(other);
    let mut best = Some(lifted).filter(leads);
    for ring in 1..=EXIT_REACH {
        if best.is_some_and(|it| end.distance(it) < (ring - 2) as f32 * lattice.cell.min_element())
        {
            break;
        }
        let border = (-ring..=ring)
            .flat_map(|along| [(along, ring), (along, -ring), (ring, along), (-ring, along)]);
        let cells = border
            .map(|it| lattice.cell_at(end.xz()) + IVec2::from(it))
            .filter(|it| lattice.contains(*it));
        for point in cells.map(|it| sky.raised(lattice.centre(it), end.y)) {
            if best.is_none_or(|it| cost(&point) < cost(&it)) && leads(&point) {
                best = Some(point);
            }
        }
    }
    best
}
