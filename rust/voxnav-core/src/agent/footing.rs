//! What the map knows of the floor round a walker's feet, for a character controller that takes steps.

use std::sync::Arc;

use glam::{Vec3, Vec3A, Vec3Swizzles};

use super::Surroundings;
use crate::floor::Floors;
use crate::map::Placement;
use crate::voxel::{MapPoint, WorldPoint};

pub struct Footing {
    floors: Arc<Floors>,
    placement: Placement,
    feet: Vec3,
    /// The height of the first floor under the feet.
    floor: Option<f32>,
}

impl Surroundings<'_> {
    /// `None` for a flyer, and with no map.
    pub fn footing(&self, feet: Vec3) -> Option<Footing> {
        let (floors, placement) = self.floors()?;
        Some(Footing {
            floors,
            placement,
            feet,
            floor: self.floor_height(feet, Vec3::ZERO),
        })
    }
}

impl Footing {
    /// In metres.
    pub fn step_height(&self) -> f32 {
        self.placement.to_metres(self.floors.step_height())
    }

    /// Whether the feet are on the floor, or on the edge of a step over it.
    pub fn is_near_floor(&self) -> bool {
        self.floor
            .is_some_and(|floor| self.feet.y - floor <= 2.0 * self.step_height())
    }

    /// Whether the walker may be lifted on to a point that its body meets. `spare` is allowed beyond a step's height.
    pub fn may_step_on(&self, point: Vec3, spare: f32) -> bool {
        let is_within_step = |base: f32| point.y - base <= self.step_height() + spare;
        let floor = self.floor.filter(|_| self.is_near_floor());
        if floor.is_some_and(is_within_step) {
            return true;
        }
        // On stairs, a round body rides on the edges, high over the floor under its centre. The map must then
        // know the next step, or the body would work its way up any steep slope.
        let [from, edge] = [self.feet, point].map(|at| self.placement.to_map(WorldPoint(at)));
        let ahead = ((edge.0 - from.0) * Vec3A::new(1.0, 0.0, 1.0)).normalize_or_zero();
        let beyond = MapPoint(edge.0 + ahead);
        let tread = match is_within_step(self.feet.y) {
            true => self.floors.span_under(beyond, 1.0),
            false => self.floors.span_at(from).and_then(|foot| {
                self.floors
                    .walk(foot, (from.0.xz(), beyond.0.xz()), |_, _, _| true)
            }),
        };
        tread.is_some_and(|tread| tread.span().top + self.placement.to_voxels(spare) >= edge.0.y)
    }
}
