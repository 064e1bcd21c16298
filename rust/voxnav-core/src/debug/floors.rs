//! A debug mesh of the floor, in its map's space.

use glam::{Vec2, Vec3};

use super::maps::{Slice, window};
use super::{DebugColor, DebugMesh, Face};
use crate::bake::{Cancelled, Progress};
use crate::floor::{Beyond, Cell, Floors, HazardKind};
use crate::voxel::MapPoint;

/// How far over the floor it is drawn, in voxels.
const LIFT: f32 = 0.15;
/// The side of the squares that show where the walker fits, in voxels.
const PITCH: f32 = 0.5;

/// Where a walker fits, with the walls and the ledges round that.
pub fn walkable(
    floors: &Floors,
    slice: Option<Slice>,
    progress: &Progress,
) -> Result<DebugMesh, Cancelled> {
    let (low, high) = window(slice, floors.map().dimensions());
    let mut drawing = Drawing {
        floors,
        is_shown: &|at| {
            let voxel = MapPoint((at + Vec3::Y * 0.8).into()).voxel().0;
            slice.is_none() || (voxel.cmpge(low) & voxel.cmple(high)).all()
        },
        mesh: DebugMesh::default(),
    };
    for tile in floors.floor_map().tiles() {
        progress.check()?;
        for cell in floors.cells_of(tile) {
            drawing.hazards(cell);
            drawing.room(cell);
        }
    }
    Ok(drawing.mesh)
}

struct Drawing<'a> {
    floors: &'a Floors,
    is_shown: &'a dyn Fn(Vec3) -> bool,
    mesh: DebugMesh,
}

fn over(cell: Cell, at: Vec2) -> Vec3 {
    Vec3::new(at.x, cell.ground(at).height + LIFT, at.y)
}

impl Drawing<'_> {
    fn hazards(&mut self, cell: Cell) {
        for side in self.floors.sides(cell) {
            let color = match side.beyond {
                Beyond::Hazard(HazardKind::Wall) => DebugColor::BLOCKED.faded(3.0),
                Beyond::Hazard(HazardKind::Ledge) => DebugColor::DROP,
                _ => continue,
            };
            let count = side.segment.length().ceil();
            for index in (0..count as u32).map(|index| index as f32) {
                let ends = [index, index + 1.0].map(|it| over(cell, side.segment.at(it / count)));
                self.mesh
                    .lines
                    .extend((self.is_shown)(ends[0]).then_some((ends, color)));
            }
        }
    }

    /// Draws each run of squares along x that lie in one plane as one face.
    fn room(&mut self, cell: Cell) {
        let (low, high) = cell.bounds();
        let (first, end) = ((low / PITCH).as_ivec2(), (high / PITCH).ceil().as_ivec2());
        for z in first.y..end.y {
            for x in first.x..end.x {
                let at = (Vec2::new(x as f32, z as f32) + 0.5) * PITCH;
                let fits = cell.holds(at)
                    && self.floors.fits(cell, at, self.floors.keep())
                    && (self.is_shown)(over(cell, at));
                if fits {
                    self.square(cell, at);
                }
            }
        }
    }

    fn square(&mut self, cell: Cell, at: Vec2) {
        let rise = cell.ground(at).gradient;
        let sides = [Vec3::new(1.0, rise.x, 0.0), Vec3::new(0.0, rise.y, 1.0)].map(|it| it * PITCH);
        let (corner, low) = (
            over(cell, at) - (sides[0] + sides[1]) / 2.0,
            at - PITCH / 2.0,
        );
        match self.mesh.faces.last_mut() {
            Some(run)
                if (run.corner + run.sides[0]).abs_diff_eq(corner, 0.02)
                    && run.sides[1] == sides[1] =>
            {
                run.sides[0] += sides[0];
                run.grid[1].x += PITCH;
            }
            _ => self.mesh.faces.push(Face {
                corner,
                sides,
                grid: [low, low + PITCH],
                color: DebugColor::TRAVELABLE,
            }),
        }
    }
}
