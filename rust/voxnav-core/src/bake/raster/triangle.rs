//! Finds the cells that a triangle enters, column by column along the dominant axis of its normal.
//!
//! By the separating axis theorem, the triangle's interval within a column is the intersection of
//! the intervals of its plane and of its two side projections. The same traversal serves voxels,
//! bricks and chunks.

use glam::{DAffine3, DVec2, DVec3, IVec2, IVec3, Vec3Swizzles};

use super::cell_axis::{CellAxis, CellBox, Interval, greater, lesser};
use super::chunk_bits::ChunkBits;
use crate::bake::{Bounds, Outline};

/// A finite triangle in map space. It may have no area.
pub struct Triangle {
    corners: [DVec3; 3],
    /// Points to the front, with twice the area as its length.
    pub normal: DVec3,
    pub bounds: Bounds,
}

/// Transforms a shape's triangles into map space.
#[derive(Clone, Copy)]
pub struct TriangleTransform {
    map_from_shape: DAffine3,
    /// -1 under a mirror, which reverses the winding.
    handedness: f64,
}

impl TriangleTransform {
    pub fn new(map_from_shape: DAffine3) -> Self {
        Self {
            map_from_shape,
            handedness: map_from_shape.matrix3.determinant().signum(),
        }
    }

    /// `corners` must run clockwise as seen from the front. Returns `None` if a corner is not
    /// finite.
    #[inline]
    pub fn place(&self, corners: [DVec3; 3]) -> Option<Triangle> {
        let [a, b, c] = corners.map(|corner| self.map_from_shape.transform_point3(corner));
        let normal = (c - a).cross(b - a) * self.handedness;
        normal.length_squared().is_finite().then(|| Triangle {
            corners: [a, b, c],
            normal,
            bounds: Bounds::new(a.min(b).min(c), a.max(b).max(c)),
        })
    }
}

impl Triangle {
    /// Below this squared length a normal is rounding noise, and the triangle a line or a point.
    const NO_AREA: f64 = 1e-18;

    pub fn has_area(&self) -> bool {
        self.normal.length_squared() > Self::NO_AREA
    }

    pub fn corner(&self) -> DVec3 {
        self.corners[0]
    }

    pub fn corners(&self) -> [DVec3; 3] {
        self.corners
    }

    /// The corners, clockwise as seen from the front.
    #[inline]
    pub fn outline(&self) -> Outline {
        let [a, b, c] = self.corners;
        let is_clockwise = (c - a).cross(b - a).dot(self.normal) >= 0.0;
        let corners = if is_clockwise { [a, b, c] } else { [a, c, b] };
        Outline(corners[..].into())
    }

    /// The corners as seen from above, as x and z.
    pub fn plan(&self) -> [DVec2; 3] {
        self.corners.map(DVec3::xz)
    }

    /// Visits each vertical column of voxels in `window` that the triangle enters, with the
    /// triangle's highest y in that column. The triangle must not be vertical.
    #[inline]
    pub fn visit_columns(&self, window: CellBox, mut visit: impl FnMut(IVec2, f64)) {
        let voxels = CellAxis::voxels(1.0);
        let extent = CellAxis::block([voxels; 3], self.bounds);
        if extent.low.xz() == extent.high.xz() {
            if window.contains(extent.low.with_y(window.low.y)) {
                visit(extent.low.xz(), self.bounds.high.y);
            }
            return;
        }
        let block = extent.intersection(window);
        let (x_by_z, y_by_z, y_by_x) = (
            Projection::new(self, 2, 0),
            Projection::new(self, 2, 1),
            Projection::new(self, 0, 1),
        );
        let (slope, is_level) = (
            DepthPlane::new(self, [2, 0, 1]),
            self.bounds.size().y == 0.0,
        );
        for z in block.low.z..block.high.z + 1 {
            let strip_z = voxels.extent_of(z, z);
            let ((first, last), row_top) = (
                voxels.cells(x_by_z.over(strip_z)),
                y_by_z.over(strip_z).high,
            );
            for x in first.max(block.low.x)..last.min(block.high.x) + 1 {
                let strip_x = voxels.extent_of(x, x);
                let top = match is_level {
                    true => row_top,
                    false => lesser(
                        lesser(slope.over(strip_z, strip_x).high, y_by_x.over(strip_x).high),
                        row_top,
                    ),
                };
                visit(IVec2::new(x, z), top);
            }
        }
    }

    /// Makes the upper side the front, if the triangle is within 60° of horizontal.
    pub fn face_up(&mut self) {
        if self.normal.y < -0.5 * self.normal.length() {
            self.normal = -self.normal;
        }
    }

    /// Blocks the voxels that the triangle enters. Where it lies between two layers, it blocks the
    /// layer behind it.
    pub fn draw(&self, voxels: CellAxis, chunk_bits: &mut ChunkBits) {
        match self.facing() {
            0 => self.draw_along::<1, 2, 0>(voxels, chunk_bits),
            1 => self.draw_along::<2, 0, 1>(voxels, chunk_bits),
            _ => self.draw_along::<1, 0, 2>(voxels, chunk_bits),
        }
    }

    /// Visits each cell of `window` that the triangle enters, with a bounding box of the part in
    /// that cell's column.
    #[inline]
    pub fn visit_cells(&self, cells: CellAxis, window: CellBox, visit: impl FnMut(IVec3, Bounds)) {
        match self.facing() {
            0 => self.visit_along::<1, 2, 0>(cells, window, visit),
            1 => self.visit_along::<2, 0, 1>(cells, window, visit),
            _ => self.visit_along::<1, 0, 2>(cells, window, visit),
        }
    }

    #[inline]
    fn facing(&self) -> usize {
        if self.has_area() {
            self.normal.abs().max_position()
        } else {
            self.bounds.size().min_position()
        }
    }

    /// The cell axes `U` and `V`, which run across the columns, and the cells that the triangle's
    /// bounding box enters.
    #[inline]
    fn extent<const U: usize, const V: usize>(&self, cells: CellAxis) -> ([CellAxis; 2], CellBox) {
        let mut block = CellAxis::block([cells; 3], self.bounds);
        let mut cell_axes = [cells; 2];
        if block.is_empty() {
            for (cell_axis, axis) in cell_axes.iter_mut().zip([U, V]) {
                if block.low[axis] > block.high[axis] {
                    *cell_axis = cells.closed();
                    (block.low[axis], block.high[axis]) =
                        cell_axis.cells(Interval::of(self.bounds, axis));
                }
            }
        }
        (cell_axes, block)
    }

    fn draw_along<const U: usize, const V: usize, const W: usize>(
        &self,
        voxels: CellAxis,
        chunk_bits: &mut ChunkBits,
    ) {
        let below = self.normal[W] >= 0.0;
        let ([along_u, along_v], mut extent) = self.extent::<U, V>(voxels);
        let depth = Interval::of(self.bounds, W);
        (extent.low[W], extent.high[W]) = voxels.cells_or_beside(depth, below);
        let block = extent.intersection(chunk_bits.window());
        if block.is_empty() {
            return;
        }
        // A triangle that lies within one voxel blocks it, unless it can pass beside a small probe.
        let whole = !voxels.is_sparse();
        if whole && extent.low == extent.high {
            return chunk_bits.set(block.low);
        }
        let v_by_u = Projection::new(self, U, V);
        let row = |u: i32| {
            let (first, last) = along_v.cells(v_by_u.over(along_u.extent_of(u, u)));
            (first.max(block.low[V]), last.min(block.high[V]))
        };
        let mut voxel = block.low;
        if whole && extent.low[W] == extent.high[W] {
            for u in block.low[U]..block.high[U] + 1 {
                let (first, last) = row(u);
                voxel[U] = u;
                chunk_bits.fill_line::<V>(voxel, first, last);
            }
            return;
        }
        let (w_by_u, w_by_v) = (Projection::new(self, U, W), Projection::new(self, V, W));
        let slope = DepthPlane::new(self, [U, V, W]);
        for u in block.low[U]..block.high[U] + 1 {
            let (first_v, last_v) = row(u);
            let strip_u = along_u.extent_of(u, u);
            let row_depth = w_by_u.over(strip_u);
            voxel[U] = u;
            for v in first_v..last_v + 1 {
                let strip_v = along_v.extent_of(v, v);
                let interval = row_depth.intersection(slope.over(strip_u, strip_v));
                let (mut first, mut last) = voxels.cells(interval);
                // The last projection can only narrow the interval, which changes nothing within
                // one voxel.
                if first != last || !whole {
                    let interval = interval.intersection(w_by_v.over(strip_v));
                    (first, last) = voxels.cells_or_beside(interval, below);
                }
                voxel[V] = v;
                for w in first.max(block.low[W])..last.min(block.high[W]) + 1 {
                    voxel[W] = w;
                    chunk_bits.set(voxel);
                }
            }
        }
    }

    fn visit_along<const U: usize, const V: usize, const W: usize>(
        &self,
        cells: CellAxis,
        window: CellBox,
        mut visit: impl FnMut(IVec3, Bounds),
    ) {
        let below = self.normal[W] >= 0.0;
        let ([along_u, along_v], mut extent) = self.extent::<U, V>(cells);
        (extent.low[W], extent.high[W]) =
            cells.cells_or_beside(Interval::of(self.bounds, W), below);
        let block = extent.intersection(window);
        if block.is_empty() {
            return;
        }
        if extent.low == extent.high {
            return visit(block.low, self.bounds);
        }
        let (v_by_u, u_by_v) = (Projection::new(self, U, V), Projection::new(self, V, U));
        let (w_by_u, w_by_v) = (Projection::new(self, U, W), Projection::new(self, V, W));
        let slope = DepthPlane::new(self, [U, V, W]);
        let (mut cell, mut part) = (block.low, self.bounds);
        for u in block.low[U]..block.high[U] + 1 {
            let strip_u = along_u.extent_of(u, u);
            let (row, row_depth) = (v_by_u.over(strip_u), w_by_u.over(strip_u));
            let (first_v, last_v) = along_v.cells(row);
            for v in first_v.max(block.low[V])..last_v.min(block.high[V]) + 1 {
                let strip_v = along_v.extent_of(v, v);
                let interval_u = strip_u.intersection(u_by_v.over(strip_v));
                let interval_v = strip_v.intersection(row);
                let interval_w = row_depth
                    .intersection(w_by_v.over(strip_v))
                    .intersection(slope.over(strip_u, strip_v));
                for (axis, interval) in [(U, interval_u), (V, interval_v), (W, interval_w)] {
                    (part.low[axis], part.high[axis]) = (interval.low, interval.high);
                }
                let (first, last) = cells.cells_or_beside(interval_w, below);
                for w in first.max(block.low[W])..last.min(block.high[W]) + 1 {
                    (cell[U], cell[V], cell[W]) = (u, v, w);
                    visit(cell, part);
                }
            }
        }
    }
}

/// A triangle's plane, as the depth `w` at each `(u, v)`.
struct DepthPlane {
    at_origin: f64,
    gradient: DVec2,
    /// Infinite for a triangle with no area, which has no plane. Otherwise 0.
    thickness: f64,
}

impl DepthPlane {
    #[inline]
    fn new(triangle: &Triangle, [u, v, w]: [usize; 3]) -> Self {
        let (normal, corner) = (triangle.normal, triangle.corner());
        let (gradient, thickness) = match triangle.has_area() {
            true => (DVec2::new(normal[u], normal[v]) / -normal[w], 0.0),
            false => (DVec2::ZERO, f64::INFINITY),
        };
        Self {
            at_origin: corner[w] - gradient.dot(DVec2::new(corner[u], corner[v])),
            gradient,
            thickness,
        }
    }

    #[inline]
    fn over(&self, u: Interval, v: Interval) -> Interval {
        let ((u, half_u), (v, half_v)) = (u.centre_and_half(), v.centre_and_half());
        let DVec2 { x: by_u, y: by_v } = self.gradient;
        let centre = self.at_origin + by_u * u + by_v * v;
        let half = self.thickness + by_u.abs() * half_u + by_v.abs() * half_v;
        Interval::new(centre - half, centre + half)
    }
}

/// A triangle projected along one axis, with its corners in order of x.
struct Projection {
    corners: [DVec2; 3],
    /// The gradients from the first corner to the second, the second to the third, and the first
    /// to the third.
    gradients: [f64; 3],
}

impl Projection {
    #[inline]
    fn new(triangle: &Triangle, x: usize, y: usize) -> Self {
        let [a, b, c] = triangle
            .corners
            .map(|corner| DVec2::new(corner[x], corner[y]));
        let ordered = |a: DVec2, b: DVec2| if a.x <= b.x { (a, b) } else { (b, a) };
        let (a, b) = ordered(a, b);
        let (b, c) = ordered(b, c);
        let (a, b) = ordered(a, b);
        let gradient = |edge: DVec2| if edge.x > 1e-12 { edge.y / edge.x } else { 0.0 };
        Self {
            corners: [a, b, c],
            gradients: [b - a, c - b, c - a].map(gradient),
        }
    }

    /// The interval of y that the triangle covers over a strip of x, which must overlap it.
    #[inline]
    fn over(&self, strip: Interval) -> Interval {
        let ([a, b, c], [ab, bc, ac]) = (self.corners, self.gradients);
        let (left, right) = (greater(strip.low, a.x), lesser(strip.high, c.x));
        let straight = |x: f64| a.y + (x - a.x) * ac;
        let bent = |x: f64| b.y + (x - b.x) * if x < b.x { ab } else { bc };
        let first = straight(left);
        Interval::new(first, first)
            .with(if right < c.x { straight(right) } else { c.y })
            .with(bent(left))
            .with(bent(right))
            .with(bent(lesser(greater(b.x, left), right)))
    }
}
