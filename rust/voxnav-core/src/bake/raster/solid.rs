//! Fills convex solids. Each kind of solid only has to report the heights that it covers over a
//! rectangle.

use std::borrow::Cow;
use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3, IVec3};
use smallvec::{SmallVec, smallvec};

use super::cell_axis::{CellAxis, CellBox, Interval, TOUCH};
use super::chunk_bits::ChunkBits;
use super::polytope::Polytope;
use super::round::{RoundSolid, UnitSolid};
use super::triangle::TriangleTransform;
use crate::bake::shapes::ConvexHull;
use crate::bake::{Bounds, Collider, Shape};
use crate::voxel::{Brick, box_coords};

enum SolidKind {
    Flat(Polytope),
    /// Parts whose union is convex.
    RoundSolid(SmallVec<[RoundSolid; 1]>),
}

/// A convex solid in map space.
pub struct Solid<'a> {
    form: SolidKind,
    bounds: Bounds,
    /// Whether the solid could fit in the gap between two layers of voxels.
    thin: bool,
    /// The flat faces, clockwise from outside. `to_map` transforms them into map space.
    pub faces: Cow<'a, [[DVec3; 3]]>,
    pub to_map: TriangleTransform,
}

impl<'a> Solid<'a> {
    /// `None` for a shape that is not convex, or is empty, or lies outside `reach`.
    pub fn new(collider: &'a Collider, map_from_world: DAffine3, reach: Bounds) -> Option<Self> {
        let transform = map_from_world * collider.world_from_shape;
        if let Shape::HalfSpace { normal, distance } = *collider.shape {
            let normal = transform.matrix3.inverse().transpose() * normal;
            let distance = distance + normal.dot(transform.translation);
            return Some(Self::half_space(
                normal.normalize(),
                distance / normal.length(),
                reach,
            ));
        }
        let bounds = collider
            .bounds(map_from_world)
            .filter(|bounds| bounds.overlaps(reach))?;
        let flat = |hull: &ConvexHull| {
            let (polytope, thickness) = Polytope::new(hull, transform, bounds);
            (SolidKind::Flat(polytope), thickness)
        };
        // A size of 0 has no inverse, so round shapes get a tiny minimum size.
        let min_size = 1e-4
            / transform
                .matrix3
                .abs()
                .to_cols_array()
                .into_iter()
                .fold(0.0, f64::max);
        let part = |unit, radius: f64, half_height: f64, y: f64| {
            let scale = DVec3::new(radius, half_height, radius).max(DVec3::splat(min_size));
            let shift = DAffine3::from_translation(DVec3::Y * y);
            RoundSolid::new(unit, transform * shift * DAffine3::from_scale(scale))
        };
        let round = |parts: SmallVec<[RoundSolid; 1]>| {
            let thickness = parts[0].thickness();
            (SolidKind::RoundSolid(parts), thickness)
        };
        let ((form, thickness), faces) = match *collider.shape {
            Shape::Box { half_extents } => {
                let hull = ConvexHull::cuboid(half_extents);
                (flat(&hull), Cow::Owned(hull.faces))
            }
            Shape::Convex(ref convex) => (flat(convex.hull()), Cow::from(&convex.hull().faces)),
            Shape::Sphere { radius } => {
                let ball = part(UnitSolid::Ball, radius, radius, 0.0);
                (round(smallvec![ball]), Cow::default())
            }
            Shape::Capsule { radius, height } => {
                let half = (height / 2.0 - radius).max(0.0);
                let [top, bottom] = [half, -half].map(|y| part(UnitSolid::Ball, radius, radius, y));
                let middle = part(UnitSolid::Cylinder, radius, half, 0.0);
                (round(smallvec![top, bottom, middle]), Cow::default())
            }
            Shape::Cylinder { radius, height } => {
                let cylinder = part(UnitSolid::Cylinder, radius, height / 2.0, 0.0);
                (round(smallvec![cylinder]), caps(radius, height / 2.0))
            }
            Shape::HalfSpace { .. } | Shape::Mesh(_) | Shape::HeightMap(_) => return None,
        };
        Some(Self {
            form,
            bounds,
            thin: thickness < 4.0 * TOUCH,
            faces,
            to_map: TriangleTransform::new(transform),
        })
    }

    fn half_space(normal: DVec3, distance: f64, reach: Bounds) -> Self {
        let centre = reach.centre() - normal * (normal.dot(reach.centre()) - distance);
        let right = normal.any_orthonormal_vector() * 2.0 * reach.size().length();
        let ahead = normal.cross(right);
        let face = [
            centre + ahead,
            centre - ahead + right,
            centre - ahead - right,
        ];
        Self {
            form: SolidKind::Flat(Polytope::half_space(normal, distance)),
            bounds: reach,
            thin: false,
            faces: Cow::Owned(vec![face]),
            to_map: TriangleTransform::new(DAffine3::IDENTITY),
        }
    }

    /// Visits the cells of `window` that the solid enters.
    pub fn visit_cells(&self, cells: CellAxis, window: CellBox, mut visit: impl FnMut(IVec3)) {
        let block = CellAxis::block([cells; 3], self.bounds).intersection(window);
        for column in box_coords(block.low, block.high.with_y(block.low.y)) {
            let entered = self.within(
                [cells; 3],
                CellBox::new(column, column.with_y(block.high.y)),
            );
            box_coords(entered.low, entered.high).for_each(&mut visit);
        }
    }

    pub fn draw(&self, voxels: CellAxis, chunk_bits: &mut ChunkBits) {
        // Along an axis in which a thin solid is flat, the gap between two layers belongs to the
        // lower layer.
        let size = self.bounds.size();
        let flat = (size.max_element() / 20.0).max(1.0);
        let cell_axes = size.to_array().map(|side| match self.thin && side < flat {
            true => voxels.closed(),
            false => voxels,
        });
        let block = CellAxis::block(cell_axes, self.bounds).intersection(chunk_bits.window());
        if block.is_empty() {
            return;
        }
        let bricks = block.bricks();
        let one_brick_wide = bricks.low.with_y(0) == bricks.high.with_y(0);
        if !one_brick_wide && self.fill_if_uniform(cell_axes, block, chunk_bits) {
            return;
        }
        for brick in box_coords(bricks.low, bricks.high.with_y(bricks.low.y)) {
            let corner = brick * Brick::SIDE;
            let stack = CellBox::new(corner, (corner + 7).with_y(i32::MAX)).intersection(block);
            if self.fill_if_uniform(cell_axes, stack, chunk_bits) {
                continue;
            }
            for z in stack.low.z..stack.high.z + 1 {
                for x in stack.low.x..stack.high.x + 1 {
                    let column = CellBox::new(
                        IVec3::new(x, block.low.y, z),
                        IVec3::new(x, block.high.y, z),
                    );
                    let entered = self.within(cell_axes, column);
                    chunk_bits.fill_line::<1>(column.low, entered.low.y, entered.high.y);
                }
            }
        }
    }

    /// Handles a whole box at once if all its columns are alike, and returns whether they were. By
    /// convexity, they are alike if each of the four corner columns reaches as far as the whole box
    /// does.
    fn fill_if_uniform(
        &self,
        cell_axes: [CellAxis; 3],
        block: CellBox,
        chunk_bits: &mut ChunkBits,
    ) -> bool {
        let entered = self.within(cell_axes, block);
        if entered.is_empty() {
            return true;
        }
        let CellBox { low, high } = entered;
        let corners = [
            (low.x, low.z),
            (high.x, high.z),
            (low.x, high.z),
            (high.x, low.z),
        ];
        let plain = corners.into_iter().all(|(x, z)| {
            let column = CellBox::new(IVec3::new(x, low.y, z), IVec3::new(x, high.y, z));
            self.within(cell_axes, column) == column
        });
        if plain {
            chunk_bits.fill(entered);
        }
        plain
    }

    pub fn is_round(&self) -> bool {
        matches!(self.form, SolidKind::RoundSolid(_))
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The heights that the solid covers over a rectangle.
    #[inline]
    pub fn heights(&self, x: Interval, z: Interval) -> Interval {
        match &self.form {
            SolidKind::Flat(polytope) => polytope.heights(x, z),
            SolidKind::RoundSolid(parts) => parts.iter().fold(Interval::EMPTY, |all, part| {
                let heights = part.heights(x, z);
                Interval::new(all.low.min(heights.low), all.high.max(heights.high))
            }),
        }
    }

    /// `block`, cut down to the layers in which the solid enters it.
    #[inline]
    fn within(&self, cell_axes: [CellAxis; 3], mut block: CellBox) -> CellBox {
        let x = cell_axes[0].extent_of(block.low.x, block.high.x);
        let z = cell_axes[2].extent_of(block.low.z, block.high.z);
        let heights = self.heights(x, z);
        // Rounding may leave the top of a flat solid just under its bottom.
        let misses = heights.low > heights.high + 1e-6;
        let (first, last) = cell_axes[1].cells(if misses { Interval::EMPTY } else { heights });
        block.low.y = block.low.y.max(first);
        block.high.y = block.high.y.min(last);
        block
    }
}

/// A cylinder's two caps, as circumscribed octagons.
fn caps(radius: f64, half_height: f64) -> Cow<'static, [[DVec3; 3]]> {
    const SIDES: u32 = 8;
    let step = TAU / f64::from(SIDES);
    let corner = |index: u32, y: f64| {
        let (sin, cos) = libm::sincos((f64::from(index) + 0.5) * step);
        let at = DVec2::new(cos, sin) * radius / libm::cos(step / 2.0);
        DVec3::new(at.x, y, at.y)
    };
    let both_ends = |index: u32| {
        let top = [0, index, index + 1].map(|index| corner(index, half_height));
        let bottom = [0, index + 1, index].map(|index| corner(index, -half_height));
        [top, bottom]
    };
    (1..SIDES - 1).flat_map(both_ends).collect()
}
