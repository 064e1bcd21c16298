//! Places a request's ends over a height grid, and finds and shapes the path between them.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::context::{FlightContext, ROUNDING};
use super::landing::Flight;
use crate::flight::Airway;
use crate::map::Placement;
use crate::path;
use crate::query::flight::{Shaper, Stretches};
use crate::request::{Answer, Clamp, End, Outcome, Request};
use crate::search::{NoPath, SearchOptions};
use crate::space::Sky;
use crate::terrain::{self, Corner, CostGrid, DilatedGrid};
use crate::voxel::MapPoint;

impl Request {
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

    pub(super) async fn plan_flight(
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
        let totals = running_costs(&dilated_grid, cost_grid, &track);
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
        let (air, space) = (&sky.air, Sky::bare(sky.air.terrain.clone()));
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
        let track: Vec<_> = path.iter().map(|it| it.0.xz()).collect();
        let totals = running_costs(dilated_grid, &air.terrain.cost_grid, &track);
        Ok(Flight {
            costs: totals.into_iter().map(|it| it as f32).collect(),
            smoothed: shaper.smoothed(sky, &path).await,
            path,
        })
    }
}

/// The cost of a track up to each of its points.
fn running_costs(dilated_grid: &DilatedGrid, cost_grid: &CostGrid, track: &[Vec2]) -> Vec<f64> {
    let totals = track.windows(2).scan(0.0, |sum, leg| {
        *sum += f64::from(dilated_grid.cost(cost_grid, leg[0], leg[1]));
        Some(*sum)
    });
    [0.0].into_iter().chain(totals).collect()
}
