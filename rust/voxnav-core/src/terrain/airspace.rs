//! Tests a straight flight against the ground under it. The agent's footprint is a square as wide
//! as its diameter.

use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::Terrain;

#[derive(Clone)]
pub struct Airspace {
    pub terrain: Arc<Terrain>,
    pub radius: f32,
}

impl Airspace {
    /// How many cells the agent covers on each side of a cell, when it is over that cell's centre.
    pub fn reach(&self) -> IVec2 {
        (self.radius / self.terrain.lattice().cell - 0.499)
            .ceil()
            .as_ivec2()
    }

    /// Calls `test` with the index of each cell that the agent passes over, and the part of the
    /// flight, from 0 to 1, that is over it. Stops and returns false as soon as `test` does.
    #[inline]
    pub(super) fn all_under(
        &self,
        from: Vec2,
        to: Vec2,
        mut test: impl FnMut(usize, f32, f32) -> bool,
    ) -> bool {
        let lattice = self.terrain.lattice();
        let (from, way, reach) = (
            from / lattice.cell,
            (to - from) / lattice.cell,
            self.radius / lattice.cell,
        );
        let inverse = way.recip();
        let part = |axis: usize, cell: i32, (enter, leave): (f32, f32)| {
            if way[axis].abs() < 1e-9 {
                return (enter, leave);
            }
            let [a, b] = [cell as f32 - reach[axis], cell as f32 + 1.0 + reach[axis]]
                .map(|edge| (edge - from[axis]) * inverse[axis]);
            (a.min(b).clamp(enter, leave), a.max(b).clamp(enter, leave))
        };
        let cells = |axis: usize, (enter, leave): (f32, f32)| {
            let [a, b] = [enter, leave].map(|share| from[axis] + way[axis] * share);
            (a.min(b) - reach[axis]).max(0.0) as i32
                ..((a.max(b) + reach[axis] + 1.0) as i32).min(lattice.count)
        };
        cells(1, (0.0, 1.0)).all(|z| {
            let in_row = part(1, z, (0.0, 1.0));
            cells(0, in_row).all(|x| {
                let (enter, leave) = part(0, x, in_row);
                test(lattice.index(IVec2::new(x, z)), enter, leave)
            })
        })
    }

    /// Whether the flight stays off the closed cells.
    pub fn is_open(&self, from: Vec2, to: Vec2) -> bool {
        self.terrain.is_all_open()
            || self.all_under(from, to, |cell, _, _| self.terrain.is_open(cell))
    }

    /// The highest ground under the flight, or negative infinity if there is none.
    pub fn ground(&self, from: Vec2, to: Vec2) -> f32 {
        let (heights, mut highest) = (&self.terrain.heights().values, f32::NEG_INFINITY);
        self.all_under(from, to, |cell, _, _| {
            highest = highest.max(heights[cell]);
            true
        });
        highest
    }

    /// The height of the agent's centre above the ground, in metres.
    pub fn altitude(&self, point: Vec3) -> f32 {
        point.y - self.ground(point.xz(), point.xz())
    }

    /// Whether the flight stays `clearance` metres above the ground, and enters no closed cell.
    pub fn is_clear(&self, from: Vec3, to: Vec3, clearance: f32) -> bool {
        let (heights, rise) = (&self.terrain.heights().values, to.y - from.y);
        self.all_under(from.xz(), to.xz(), |cell, enter, leave| {
            let is_too_low = from.y + (rise * enter).min(rise * leave) < heights[cell] + clearance;
            !is_too_low && (enter == 0.0 || self.terrain.is_open(cell))
        })
    }

    /// As [`Self::is_clear`], for an agent that may already be lower than `clearance`. Such an
    /// agent must not lose altitude. Below a cell's highest ground the slopes are unknown, so from
    /// there the agent may only move up.
    pub fn allows_move(&self, from: Vec3, to: Vec3, clearance: f32) -> bool {
        let altitude = self.altitude(from);
        let is_up = || to.y >= from.y && from.xz().distance(to.xz()) <= self.radius.max(0.1);
        (altitude >= 0.0 || is_up()) && self.is_clear(from, to, clearance.min(altitude - 1e-3))
    }
}
