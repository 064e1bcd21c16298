//! Turns a path over a height grid into an answer's points in the world.

use glam::Vec3Swizzles;

use crate::map::Placement;
use crate::path;
use crate::request::{Answer, Outcome, Request, Waypoint};
use crate::terrain::Terrain;
use crate::voxel::{MapPoint, Voxel, WorldPoint};

/// A path in the grid's space.
#[derive(Default)]
pub(super) struct Flight {
    pub(super) path: Vec<MapPoint>,
    pub(super) costs: Vec<f32>,
    pub(super) smoothed: Vec<MapPoint>,
}

impl Request {
    /// Converts a flight to world space. The grid has moved from the first placement to the second
    /// during the search.
    pub(super) fn land(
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
