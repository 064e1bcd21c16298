//! Fills convex solids. Each only has to say which heights it covers over a rectangle.

use std::borrow::Cow;
use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3, IVec3};
use smallvec::{SmallVec, smallvec};

use super::canvas::Canvas;
use super::lattice::{Block, Lattice, Span, TOUCH};
use super::polytope::Polytope;
use super::round::{Round, Unit};
use super::triangle::Placer;
use crate::bake::shapes::Hull;
use crate::bake::{Bounds, Collider, Shape};
use crate::voxel::{Brick, box_coords};

enum Form {
    Flat(Polytope),
    /// Parts whose union is convex.
    Round(SmallVec<[Round; 1]>),
}

/// A convex solid in map space.
pub struct Solid<'a> {
    form: Form,
    bounds: Bounds,
    /// Whether it could lie in the gap between two layers of voxels.
    thin: bool,
    /// Its flat faces, clockwise from outside, for `placer` to put into map space.
    pub faces: Cow<'a, [[DVec3; 3]]>,
    pub placer: Placer,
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
        let flat = |hull: &Hull| {
            let (polytope, thickness) = Polytope::new(hull, transform, bounds);
            (Form::Flat(polytope), thickness)
        };
        // A size of 0 has no inverse, so round shapes are at least a speck in size.
        let speck = 1e-4
            / transform
                .matrix3
                .abs()
                .to_cols_array()
                .into_iter()
                .fold(0.0, f64::max);
        let part = |unit, radius: f64, half_height: f64, y: f64| {
            let scale = DVec3::new(radius, half_height, radius).max(DVec3::splat(speck));
            let shift = DAffine3::from_translation(DVec3::Y * y);
            Round::new(unit, transform * shift * DAffine3::from_scale(scale))
        };
        let round = |parts: SmallVec<[Round; 1]>| {
            let thickness = parts[0].thickness();
            (Form::Round(parts), thickness)
        };
        let ((form, thickness), faces) = match *collider.shape {
            Shape::Box { half_extents } => {
                let hull = Hull::cuboid(half_extents);
                (flat(&hull), Cow::Owned(hull.faces))
            }
            Shape::Convex(ref convex) => (flat(convex.hull()), Cow::from(&convex.hull().faces)),
            Shape::Sphere { radius } => {
                let ball = part(Unit::Ball, radius, radius, 0.0);
                (round(smallvec![ball]), Cow::default())
            }
            Shape::Capsule { radius, height } => {
                let half = (height / 2.0 - radius).max(0.0);
                let [top, bottom] = [half, -half].map(|y| part(Unit::Ball, radius, radius, y));
                let middle = part(Unit::Cylinder, radius, half, 0.0);
                (round(smallvec![top, bottom, middle]), Cow::default())
            }
            Shape::Cylinder { radius, height } => {
                let cylinder = part(Unit::Cylinder, radius, height / 2.0, 0.0);
                (round(smallvec![cylinder]), caps(radius, height / 2.0))
            }
            Shape::HalfSpace { .. } | Shape::Mesh(_) | Shape::HeightMap(_) => return None,
        };
        Some(Self {
            form,
            bounds,
            thin: thickness < 4.0 * TOUCH,
            faces,
            placer: Placer::new(transform),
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
            form: Form::Flat(Polytope::half_space(normal, distance)),
            bounds: reach,
            thin: false,
            faces: Cow::Owned(vec![face]),
            placer: Placer::new(DAffine3::IDENTITY),
        }
    }

    /// Visits the cells of `window` that it enters.
    pub fn visit_cells(&self, cells: Lattice, window: Block, mut visit: impl FnMut(IVec3)) {
        let block = Lattice::block([cells; 3], self.bounds).intersection(window);
        for column in box_coords(block.low, block.high.with_y(block.low.y)) {
            let entered = self.within([cells; 3], Block::new(column, column.with_y(block.high.y)));
            box_coords(entered.low, entered.high).for_each(&mut visit);
        }
    }

    pub fn draw(&self, voxels: Lattice, canvas: &mut Canvas) {
        // Along an axis that a thin solid is flat in, the gap between layers goes to the lower one.
        let size = self.bounds.size();
        let flat = (size.max_element() / 20.0).max(1.0);
        let lattices = size.to_array().map(|side| match self.thin && side < flat {
            true => voxels.closed(),
            false => voxels,
        });
        let block = Lattice::block(lattices, self.bounds).intersection(canvas.window());
        if block.is_empty() {
            return;
        }
        let bricks = block.bricks();
        let one_brick_wide = bricks.low.with_y(0) == bricks.high.with_y(0);
        if !one_brick_wide && self.fill_if_plain(lattices, block, canvas) {
            return;
        }
        for brick in box_coords(bricks.low, bricks.high.with_y(bricks.low.y)) {
            let corner = brick * Brick::SIDE;
            let stack = Block::new(corner, (corner + 7).with_y(i32::MAX)).intersection(block);
            if self.fill_if_plain(lattices, stack, canvas) {
                continue;
            }
            for z in stack.low.z..stack.high.z + 1 {
                for x in stack.low.x..stack.high.x + 1 {
                    let column = Block::new(
                        IVec3::new(x, block.low.y, z),
                        IVec3::new(x, block.high.y, z),
                    );
                    let entered = self.within(lattices, column);
                    canvas.fill_line::<1>(column.low, entered.low.y, entered.high.y);
                }
            }
        }
    }

    /// Settles a block at once if all its columns are alike. By convexity, they are if its four
    /// corner columns each reach as far as the whole block does.
    fn fill_if_plain(&self, lattices: [Lattice; 3], block: Block, canvas: &mut Canvas) -> bool {
        let entered = self.within(lattices, block);
        if entered.is_empty() {
            return true;
        }
        let Block { low, high } = entered;
        let corners = [
            (low.x, low.z),
            (high.x, high.z),
            (low.x, high.z),
            (high.x, low.z),
        ];
        let plain = corners.into_iter().all(|(x, z)| {
            let column = Block::new(IVec3::new(x, low.y, z), IVec3::new(x, high.y, z));
            self.within(lattices, column) == column
        });
        if plain {
            canvas.fill(entered);
        }
        plain
    }

    pub fn is_round(&self) -> bool {
        matches!(self.form, Form::Round(_))
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The heights that it covers over a rectangle.
    #[inline]
    pub fn heights(&self, x: Span, z: Span) -> Span {
        match &self.form {
            Form::Flat(polytope) => polytope.heights(x, z),
            Form::Round(parts) => parts.iter().fold(Span::EMPTY, |all, part| {
                let heights = part.heights(x, z);
                Span::new(all.low.min(heights.low), all.high.max(heights.high))
            }),
        }
    }

    /// `block`, cut down to the layers in which the solid enters it.
    #[inline]
    fn within(&self, lattices: [Lattice; 3], mut block: Block) -> Block {
        let x = lattices[0].stretch(block.low.x, block.high.x);
        let z = lattices[2].stretch(block.low.z, block.high.z);
        let heights = self.heights(x, z);
        // Rounding may leave the top of a flat solid just under its bottom.
        let misses = heights.low > heights.high + 1e-6;
        let (first, last) = lattices[1].cells(if misses { Span::EMPTY } else { heights });
        block.low.y = block.low.y.max(first);
        block.high.y = block.high.y.min(last);
        block
    }
}

/// A cylinder's two ends, as octagons drawn round them.
fn caps(radius: f64, half_height: f64) -> Cow<'static, [[DVec3; 3]]> {
    const SIDES: u32 = 8;
    let step = TAU / f64::from(SIDES);
    let corner = |index: u32, y: f64| {
        let at = DVec2::from_angle((f64::from(index) + 0.5) * step) * radius / (step / 2.0).cos();
        DVec3::new(at.x, y, at.y)
    };
    let both_ends = |index: u32| {
        let top = [0, index, index + 1].map(|index| corner(index, half_height));
        let bottom = [0, index + 1, index].map(|index| corner(index, -half_height));
        [top, bottom]
    };
    (1..SIDES - 1).flat_map(both_ends).collect()
}
