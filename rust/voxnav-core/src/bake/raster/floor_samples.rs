//! Gathers the upward faces in each voxel of one chunk.

use std::sync::Arc;

use glam::{DVec2, IVec2, IVec3, Vec3Swizzles};

use super::cell_axis::{CellAxis, CellBox, Interval, TOUCH};
use super::solid::Solid;
use super::triangle::Triangle;
use crate::bake::{Climb, FloorSample, FloorSampleChunk, WalkablePlane};
use crate::voxel::{Brick, box_coords};

/// A column's corners, relative to its centre. They are inset, so that a floor aligned with the
/// grid covers them.
const CORNERS: [DVec2; 4] = [
    DVec2::new(-0.47, -0.47),
    DVec2::new(0.47, -0.47),
    DVec2::new(-0.47, 0.47),
    DVec2::new(0.47, 0.47),
];

/// A face with a steeper gradient than this is a wall, and produces no sample.
const UPRIGHT: f64 = 50.0;

/// The part of an upward face that lies over one column. Lengths are in voxels.
struct ColumnFace {
    /// The height of the face's plane at the column's centre.
    centre: f64,
    /// The rise per voxel along x and z.
    gradient: DVec2,
    /// One bit for each of the [`CORNERS`] that the face covers.
    corners: u8,
}

pub struct FloorSampleBuilder {
    max_gradient: f64,
    /// Whether links may start on the collider that is being drawn.
    pub starts_links: bool,
    /// Each brick's index in `bricks` plus 1, or 0 if it has no samples.
    slots: [u16; 512],
    bricks: Vec<(Brick, [FloorSample; 512])>,
}

impl FloorSampleBuilder {
    pub fn new(climb: Climb) -> Self {
        Self {
            max_gradient: climb.max_gradient().into(),
            starts_links: true,
            slots: [0; 512],
            bricks: Vec::new(),
        }
    }

    #[inline]
    pub fn add_triangle(&mut self, triangle: &Triangle, is_two_sided: bool, window: CellBox) {
        let normal = if is_two_sided {
            triangle.normal * triangle.normal.y.signum()
        } else {
            triangle.normal
        };
        if normal.y * UPRIGHT <= normal.xz().abs().max_element() || !triangle.has_area() {
            return;
        }
        let gradient = normal.xz() / -normal.y;
        let (origin, corners) = (triangle.corner(), triangle.plan());
        let turn = (corners[1] - corners[0])
            .perp_dot(corners[2] - corners[0])
            .signum();
        let sides = [0, 1, 2].map(|side| {
            (
                corners[side],
                (corners[(side + 1) % 3] - corners[side]).perp() * turn,
            )
        });
        triangle.visit_columns(window, |column, top| {
            let centre = column.as_dvec2() + 0.5;
            let inside = sides.map(|(start, inward)| ((centre - start).dot(inward), inward));
            let covered = (0..4).fold(0, |bits, corner| {
                let is_in = inside
                    .iter()
                    .all(|(depth, inward)| depth + inward.dot(CORNERS[corner]) >= -1e-9);
                bits | u8::from(is_in) << corner
            });
            self.add(
                column,
                top,
                ColumnFace {
                    centre: origin.y + gradient.dot(centre - origin.xz()),
                    gradient,
                    corners: covered,
                },
                window,
            );
        });
    }

    /// A round solid has no faces, so its top is sampled at each column's corners.
    pub fn add_round(&mut self, solid: &Solid, window: CellBox) {
        let voxels = CellAxis::voxels(1.0);
        let block = CellAxis::block([voxels; 3], solid.bounds()).intersection(window);
        for column in box_coords(block.low, block.high.with_y(block.low.y)).map(Vec3Swizzles::xz) {
            let top = solid
                .heights(
                    voxels.extent_of(column.x, column.x),
                    voxels.extent_of(column.y, column.y),
                )
                .high;
            if layer_of(top, window).is_none() {
                continue;
            }
            let heights = CORNERS.map(|corner| {
                let at = column.as_dvec2() + 0.5 + corner;
                solid
                    .heights(Interval::new(at.x, at.x), Interval::new(at.y, at.y))
                    .high
            });
            let [a, b, c, d] = heights;
            let level = (0..4).fold(0, |bits, corner| {
                bits | u8::from(top - heights[corner] < 0.01) << corner
            });
            let plane = match (a + b + c + d).is_finite() {
                true => ColumnFace {
                    centre: (a + b + c + d) / 4.0,
                    gradient: DVec2::new(b + d - a - c, c + d - a - b) / (4.0 * CORNERS[3]),
                    corners: FloorSample::ALL_CORNERS,
                },
                // A round solid is steep at its silhouette, except at the edge of a cylinder's cap.
                false => ColumnFace {
                    centre: top,
                    gradient: DVec2::splat(if level == 0 { UPRIGHT } else { 0.0 }),
                    corners: level,
                },
            };
            self.add(column, top, plane, window);
        }
    }

    /// Merges a face whose highest point in the column is `top` into that voxel's sample.
    #[inline]
    fn add(&mut self, column: IVec2, top: f64, face: ColumnFace, window: CellBox) {
        let ColumnFace {
            centre,
            gradient,
            corners,
        } = face;
        let Some(y) = layer_of(top, window) else {
            return;
        };
        let plane =
            (gradient.length_squared() <= self.max_gradient * self.max_gradient).then(|| {
                WalkablePlane {
                    centre: (centre - f64::from(y)) as f32,
                    gradient: gradient.as_vec2(),
                    corners,
                    starts_links: self.starts_links,
                }
            });
        let (voxel, sample) = (
            IVec3::new(column.x, y, column.y),
            FloorSample::new((top - f64::from(y)) as f32, plane),
        );
        let slot = &mut self.slots[Brick::index(voxel >> Brick::SHIFT)];
        if *slot == 0 {
            self.bricks
                .push((Brick::EMPTY, [FloorSample::default(); 512]));
            *slot = self.bricks.len() as u16;
        }
        let (voxels, floor_samples) = &mut self.bricks[usize::from(*slot) - 1];
        voxels.set(voxel);
        floor_samples[Brick::index(voxel)] = floor_samples[Brick::index(voxel)].merged(sample);
    }

    /// Packs the samples, and clears the builder.
    pub fn take(&mut self) -> Option<Arc<FloorSampleChunk>> {
        let chunk = FloorSampleChunk::pack(|index, packed| {
            let Some(slot) = std::mem::take(&mut self.slots[index]).checked_sub(1) else {
                return Brick::EMPTY;
            };
            let (voxels, floor_samples) = &self.bricks[usize::from(slot)];
            packed.extend(voxels.ones().map(|at| floor_samples[Brick::index(at)]));
            *voxels
        });
        self.bricks.clear();
        chunk
    }
}

/// The layer that a face with this top blocks, if that is in the window.
#[inline]
fn layer_of(top: f64, window: CellBox) -> Option<i32> {
    let height = top - TOUCH;
    (f64::from(window.low.y)..f64::from(window.high.y + 1))
        .contains(&height)
        .then_some(height as i32)
}
