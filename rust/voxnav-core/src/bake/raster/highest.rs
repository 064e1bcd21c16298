//! The highest point of some colliders over each cell of a flat grid.

use glam::{DAffine3, DVec3, IVec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::cell_axis::Interval;
use super::solid::Solid;
use crate::bake::{Bounds, Cancelled, Collider, Progress, Shape};
use crate::exec::parallel::{
    IndexedParallelIterator, ParallelIterator, ParallelSliceMut, current_num_threads,
};

/// Geometry that enters a cell by less than this share of the cell's side is ignored there.
const TOUCH: f64 = 1e-4;

/// Heights of this magnitude or more are ignored.
const FARTHEST: f64 = 1e9;

/// The heights of the cells from `low` to `high`, row by row, with NaN where there is no geometry.
/// In the grid's space a cell is one unit wide along x and z. Runs on the current thread pool.
pub fn highest(
    colliders: &[Collider],
    grid_from_world: DAffine3,
    (low, high): (IVec2, IVec2),
    progress: &Progress,
) -> Result<Vec<f32>, Cancelled> {
    let size = (high - low + 1).as_usizevec2();
    let mut heights = vec![f32::NAN; size.x * size.y];
    let rows = size.y.div_ceil(2 * current_num_threads());
    heights
        .par_chunks_mut(rows * size.x)
        .enumerate()
        .try_for_each(|(index, heights)| {
            let low = low + IVec2::Y * (index * rows) as i32;
            let mut band = Band {
                low,
                high: high.with_y(low.y + (heights.len() / size.x) as i32 - 1),
                heights,
            };
            colliders
                .iter()
                .filter(|collider| collider.is_valid())
                .try_for_each(|collider| {
                    band.draw(collider, grid_from_world, progress);
                    progress.check()
                })
        })?;
    Ok(heights)
}

struct Band<'a> {
    low: IVec2,
    high: IVec2,
    heights: &'a mut [f32],
}

type Polygon = SmallVec<[DVec3; 8]>;

/// Clips a polygon to one row or column of cells.
fn within(polygon: &[DVec3], axis: usize, cell: i32) -> Polygon {
    let cut = |polygon: &[DVec3], depth: &dyn Fn(DVec3) -> f64| {
        let mut kept = Polygon::new();
        for (a, b) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (here, there) = (depth(*a), depth(*b));
            kept.extend((here >= 0.0).then_some(*a));
            kept.extend((here * there < 0.0).then(|| a.lerp(*b, here / (here - there))));
        }
        kept
    };
    let Interval { low, high } = interval(cell);
    cut(&cut(polygon, &|point| point[axis] - low), &|point| {
        high - point[axis]
    })
}

fn interval(cell: i32) -> Interval {
    Interval::new(f64::from(cell) + TOUCH, f64::from(cell) + 1.0 - TOUCH)
}

impl Band<'_> {
    fn draw(&mut self, collider: &Collider, grid_from_world: DAffine3, progress: &Progress) {
        let transform = grid_from_world * collider.world_from_shape;
        let reach = Bounds::new(
            self.low.as_dvec2().extend(-FARTHEST).xzy(),
            (self.high + 1).as_dvec2().extend(FARTHEST).xzy(),
        );
        let mut draw_triangle = |corners: [DVec3; 3]| {
            if progress.check().is_ok() {
                self.draw_triangle(corners.map(|corner| transform.transform_point3(corner)))
            }
        };
        match &*collider.shape {
            Shape::Mesh(mesh) => mesh
                .triangles()
                .iter()
                .for_each(|corners| draw_triangle(corners.map(Vec3::as_dvec3))),
            Shape::HeightMap(map) => {
                map.visit_triangles(reach.transformed(transform.inverse()), draw_triangle)
            }
            _ => {
                if let Some(solid) = Solid::new(collider, grid_from_world, reach) {
                    let (low, high) = self.cells_under(solid.bounds());
                    for cell in (low.y..=high.y)
                        .flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z)))
                    {
                        let heights = solid.heights(interval(cell.x), interval(cell.y));
                        if heights.low <= heights.high + 1e-6 {
                            self.raise(cell, heights.high);
                        }
                    }
                }
            }
        }
    }

    fn cells_under(&self, bounds: Bounds) -> (IVec2, IVec2) {
        (
            (bounds.low.xz() + TOUCH).floor().as_ivec2().max(self.low),
            (bounds.high.xz() - TOUCH).floor().as_ivec2().min(self.high),
        )
    }

    fn draw_triangle(&mut self, mut corners: [DVec3; 3]) {
        let Some(mut bounds) =
            Bounds::around(corners).filter(|_| corners.iter().all(|corner| corner.is_finite()))
        else {
            return;
        };
        // A vertical face on the line between two cells must count in one of them.
        for axis in [0, 2] {
            if bounds.size()[axis] < 2.0 * TOUCH {
                let middle = bounds.low[axis].floor() + 0.5;
                corners
                    .iter_mut()
                    .chain([&mut bounds.low, &mut bounds.high])
                    .for_each(|point| point[axis] = middle);
            }
        }
        let (low, high) = self.cells_under(bounds);
        if low == high && (bounds.low.xz() + TOUCH).floor() == (bounds.high.xz() - TOUCH).floor() {
            return self.raise(low, bounds.high.y);
        }
        for z in low.y..=high.y {
            let row = within(&corners, 2, z);
            let Some((first, last)) =
                Bounds::around(row.iter().copied()).map(|bounds| self.cells_under(bounds))
            else {
                continue;
            };
            for x in first.x..=last.x {
                within(&row, 0, x)
                    .iter()
                    .for_each(|corner| self.raise(IVec2::new(x, z), corner.y));
            }
        }
    }

    fn raise(&mut self, cell: IVec2, height: f64) {
        let (at, width) = (cell - self.low, self.high.x - self.low.x + 1);
        let known = &mut self.heights[(at.y * width + at.x) as usize];
        if height.abs() < FARTHEST {
            *known = known.max(height as f32);
        }
    }
}
