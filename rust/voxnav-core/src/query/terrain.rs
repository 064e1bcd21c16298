//! A request for a path over a height grid.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::flight::{Shaper, Stretches};
use crate::exec::{self, StepCounter};
use crate::flight::Airway;
use crate::map::Placement;
use crate::navmap::NavMap;
use crate::path::{self, SegmentValidator};
use crate::request::{AgentType, Answer, Clamp, End, GridType, NoMap, Outcome, Request, Waypoint};
use crate::search::{NoPath, SearchOptions};
use crate::space::{Purpose, Sky, Space, Sweep};
use crate::terrain::{self, Airspace, Corner, DilatedGrid, MAX_REACH, Terrain};
use crate::voxel::{MapPoint, Voxel, WorldPoint};

/// The margin beyond the radius, and above the flight height for rounding: a share of a cell, and
/// an upper limit in metres.
const MARGIN: (f32, f32) = (0.02, 0.1);

/// An end that is too low by less than this, in metres, is not moved.
const ROUNDING: f32 = 1e-3;

/// The searches that may be spread over frames, when the grid keeps changing across the path.
const ATTEMPTS: u32 = 3;

/// The air over the grid, for one agent's request.
struct FlightContext<'a> {
    air: Airspace,
    /// How far above the ground paths stay.
    clearance: f32,
    counter: &'a StepCounter,
}

impl SegmentValidator for FlightContext<'_> {
    async fn allows(&self, new: &[MapPoint], _: &[MapPoint]) -> bool {
        self.counter.step().await;
        self.is_clear(new)
    }
}

impl FlightContext<'_> {
    fn is_clear(&self, points: &[MapPoint]) -> bool {
        let sky = Sky(self.air.terrain.clone());
        points.windows(2).all(|leg| {
            sky.is_clear(Sweep {
                from: leg[0],
                to: leg[1],
                radius: self.air.radius,
                clearance: self.clearance - 2.0 * ROUNDING,
                purpose: Purpose::Path,
            })
        })
    }
}

/// A path in the grid's space.
#[derive(Default)]
struct Flight {
    path: Vec<MapPoint>,
    costs: Vec<f32>,
    smoothed: Vec<MapPoint>,
}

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
            let (mut answer, flight) = self.search_sky(&self.sky(&on, counter)?, &placement).await;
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
            Ok(self.search_sky(&self.sky(&now, counter)?, &placement).await)
        })?;
        Ok(self.land(answer, flight, &now, (&placement, &placed)))
    }

    fn sky<'a>(
        &self,
        terrain: &Arc<Terrain>,
        counter: &'a StepCounter,
    ) -> Result<FlightContext<'a>, Outcome> {
        let settings = &self.settings;
        settings.validate().map_err(Outcome::BadSetting)?;
        if settings.agent_type == AgentType::Walker || settings.grid_type == GridType::Surface {
            return Err(Outcome::Conflict(
                "a height grid is for flight in open air, not for AGENT_WALKER or GRID_SURFACE. Give this agent a NavigationMapper3D",
            ));
        }
        if let Some(conflict) = settings.conflict().filter(|_| settings.shapes_flight()) {
            return Err(Outcome::Conflict(conflict));
        }
        let side = terrain.lattice().cell.min_element();
        if settings.agent_radius > MAX_REACH as f32 * side {
            return Err(Outcome::RadiusOverCells {
                radius: settings.agent_radius,
                most: MAX_REACH as f32 * side,
            });
        }
        let radius = settings.agent_radius + (MARGIN.0 * side).min(MARGIN.1);
        Ok(FlightContext {
            air: Airspace {
                terrain: terrain.clone(),
                radius,
            },
            clearance: terrain.flight_height.max(radius),
            counter,
        })
    }

    async fn search_sky(&self, sky: &FlightContext<'_>, placement: &Placement) -> (Answer, Flight) {
        let (mut answer, first_step) = (Answer::from(Outcome::Found), sky.counter.taken());
        let flight = self
            .plan_flight(sky, placement, &mut answer)
            .await
            .unwrap_or_else(|outcome| {
                answer.outcome = outcome;
                Flight::default()
            });
        answer.steps = sky.counter.taken() - first_step;
        (answer, flight)
    }

    /// An end over an open cell and high enough, and whether it had to be moved.
    fn place_end(
        &self,
        end: End,
        (sky, dilated_grid): (&FlightContext, &DilatedGrid),
        placement: &Placement,
        answer: &mut Answer,
    ) -> Result<(Vec3, bool), Outcome> {
        let (original, lattice) = (
            if end == End::Start {
                self.from
            } else {
                self.to
            },
            sky.air.terrain.lattice(),
        );
        let given =
            Vec3::from(placement.to_map(original).0).clamp(Vec3::splat(-1e9), Vec3::splat(1e9));
        let mut at = given.xz();
        if at != at.clamp(Vec2::ZERO, lattice.size()) {
            if !self.settings.clamp_out_of_bounds {
                return Err(Outcome::OutOfBounds {
                    end,
                    at: original.0,
                });
            }
            at = at.clamp(lattice.cell * 1e-3, lattice.size() - lattice.cell * 1e-3);
            answer.clamps.push(Clamp {
                end,
                original,
                clamped: placement.to_world(MapPoint(at.extend(given.y).xzy().into())),
            });
        }
        let cell = lattice.cell_at(at);
        if dilated_grid.label(cell) == 0 || !sky.air.is_open(at, lattice.centre(cell)) {
            let reach = sky.air.radius + self.settings.max_snap_distance;
            match dilated_grid.nearest(at, sky.air.radius, reach, |label| label != 0) {
                Some(open) => at = open,
                // The target stays over its closed cell, so the path ends at the closest reachable
                // point.
                None if end == End::Target && self.settings.accept_incomplete_path => {
                    answer.outcome = Outcome::CutOff { gap: None };
                }
                None => {
                    return Err(Outcome::ClosedCell {
                        end,
                        at: original.0,
                        reach,
                    });
                }
            }
        }
        let point = sky.raised(at, given.y);
        Ok((point, point != given))
    }

    async fn plan_flight(
        &self,
        sky: &FlightContext<'_>,
        placement: &Placement,
        answer: &mut Answer,
    ) -> Result<Flight, Outcome> {
        let (settings, FlightContext { air, counter, .. }) = (&self.settings, sky);
        let (dilated_grid, lattice, cost_grid) = (
            air.terrain.dilated_grid(air.reach()),
            air.terrain.lattice(),
            &*air.terrain.cost_grid,
        );
        let (from, mut to);
        (from, answer.start_adjusted) =
            self.place_end(End::Start, (sky, &dilated_grid), placement, answer)?;
        (to, answer.target_adjusted) =
            self.place_end(End::Target, (sky, &dilated_grid), placement, answer)?;
        let label = dilated_grid.label(lattice.cell_at(from.xz()));
        if answer.outcome != Outcome::Found || dilated_grid.label(lattice.cell_at(to.xz())) != label
        {
            if !settings.accept_incomplete_path {
                return Err(Outcome::CutOff { gap: None });
            }
            let closest = sky.raised(
                dilated_grid
                    .nearest(to.xz(), air.radius, f32::INFINITY, |other| other == label)
                    .unwrap_or(from.xz()),
                to.y,
            );
            answer.outcome = Outcome::CutOff {
                gap: Some(closest.distance(std::mem::replace(&mut to, closest))),
            };
        }
        let options = SearchOptions {
            heuristic_weight: settings.heuristic_weight,
            axial: settings.reduce_directions,
            every_crossing: false,
            most_expansions: (lattice.area() as f64 * f64::from(settings.search_depth)).ceil()
                as u64,
        };
        let ends = (lattice.cell_at(from.xz()), lattice.cell_at(to.xz()));
        let cells = terrain::search(
            (cost_grid, &dilated_grid),
            ends,
            options,
            &mut answer.effort,
            counter,
        )
        .await
        .map_err(|reason| match reason {
            NoPath::Exhausted => Outcome::CutOff { gap: None },
            _ => Outcome::TooDeep {
                depth: settings.search_depth,
            },
        })?;
        let centres = cells
            .iter()
            .filter(|_| cells.len() > 1 || !air.is_open(from.xz(), to.xz()))
            .map(|cell| lattice.centre(*cell));
        let mut track: Vec<_> = [from.xz()]
            .into_iter()
            .chain(centres)
            .chain([to.xz()])
            .collect();
        track.dedup();
        track.resize(track.len().max(2), to.xz());
        if settings.los_optimization {
            track = terrain::pulled(air, &dilated_grid, &track, counter).await;
        }
        let height = (
            sky.clearance
                + settings
                    .obstacle_avoidance_distance
                    .max(settings.flight.room_for_turns()),
            settings.los_optimization,
        );
        let corners = terrain::lifted(air, &track, (from.y, to.y), height, counter).await;
        if settings.shapes_flight() {
            let plain = corners.iter().map(|it| MapPoint(it.point.into())).collect();
            return Box::pin(self.shape_over_terrain(
                (sky, &dilated_grid),
                placement,
                plain,
                answer,
            ))
            .await;
        }
        let mut totals = vec![0.0];
        track.windows(2).for_each(|leg| {
            totals.push(
                totals[totals.len() - 1] + f64::from(dilated_grid.cost(cost_grid, leg[0], leg[1])),
            )
        });
        let cost = |Corner { along, .. }: &Corner| {
            let leg = (*along as usize).min(totals.len() - 2);
            (totals[leg] + (totals[leg + 1] - totals[leg]) * f64::from(along - leg as f32)) as f32
        };
        let path: Vec<_> = corners
            .iter()
            .map(|corner| MapPoint(corner.point.into()))
            .collect();
        let smoothed = match settings.include_smoothed_path {
            true => path::smooth(sky, &path, settings.smoothness as usize).await,
            false => Vec::new(),
        };
        Ok(Flight {
            costs: corners.iter().map(cost).collect(),
            path,
            smoothed,
        })
    }

    /// Gives a plain path its preferred height and its turns.
    async fn shape_over_terrain(
        &self,
        (sky, dilated_grid): (&FlightContext<'_>, &DilatedGrid),
        placement: &Placement,
        plain: Vec<MapPoint>,
        answer: &mut Answer,
    ) -> Result<Flight, Outcome> {
        let (air, space) = (&sky.air, Sky(sky.air.terrain.clone()));
        let clearance = sky.clearance - 2.0 * ROUNDING;
        let shaper = Shaper {
            airway: Airway::new(&space, placement, air.radius, clearance),
            ground: &|at| {
                Some(at.0.with_y(air.ground(at.0.xz(), at.0.xz())))
                    .filter(|it| it.is_finite())
                    .map(MapPoint)
            },
            placement,
            settings: &self.settings,
            counter: sky.counter,
        };
        let (path, _) = shaper.shape(plain, Stretches::ONLY, answer).await?;
        let legs = path.windows(2).scan(0.0, |sum, leg| {
            *sum += dilated_grid.cost(&air.terrain.cost_grid, leg[0].0.xz(), leg[1].0.xz());
            Some(*sum)
        });
        Ok(Flight {
            costs: [0.0].into_iter().chain(legs).collect(),
            smoothed: shaper.smoothed(sky, &path).await,
            path,
        })
    }

    /// Converts a flight to world space. The grid has moved from the first placement to the second
    /// during the search.
    fn land(
        &self,
        mut answer: Answer,
        mut flight: Flight,
        on: &Terrain,
        (then, now): (&Placement, &Placement),
    ) -> Answer {
        let (settings, lattice, Some(&first_cost)) = (
            &self.settings,
            on.lattice(),
            flight.costs.get(usize::from(!self.settings.include_start)),
        ) else {
            return answer;
        };
        let cell = |point: &MapPoint| lattice.cell_at(point.0.xz());
        for point in flight
            .path
            .iter_mut()
            .chain(&mut flight.smoothed)
            .filter(|_| settings.floor_path)
        {
            point.0.y = on.heights().at(cell(point));
        }
        let (first, is_unmoved) = (
            usize::from(!settings.include_start),
            then == now && !settings.floor_path,
        );
        let is_exact = [
            !answer.start_adjusted,
            !answer.target_adjusted && answer.outcome == Outcome::Found,
        ]
        .map(|is_kept| is_kept && is_unmoved);
        let position = |points: &[MapPoint], index: usize| -> WorldPoint {
            match index {
                0 if is_exact[0] => self.from,
                _ if is_exact[1] && index + 1 == points.len() => self.to,
                _ => now.to_world(points[index]),
            }
        };
        answer.smoothed = (first..flight.smoothed.len())
            .map(|index| position(&flight.smoothed, index))
            .collect();
        answer.length = path::length(&flight.path[first..]);
        answer.path = (first..flight.path.len())
            .map(|index| Waypoint {
                position: position(&flight.path, index),
                voxel: Voxel(cell(&flight.path[index]).extend(0).xzy()),
                is_coarse: false,
                cost: flight.costs[index] - first_cost,
            })
            .collect();
        answer
    }
}

impl FlightContext<'_> {
    /// The point over `at` at `height`, raised if it is too near the ground.
    fn raised(&self, at: Vec2, height: f32) -> Vec3 {
        let lowest = self.air.ground(at, at) + self.clearance;
        at.extend(if height >= lowest - ROUNDING {
            height
        } else {
            lowest
        })
        .xzy()
    }
}
