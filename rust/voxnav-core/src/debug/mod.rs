//! Lines and faces that show a map, a path or a shape, for the editor and for debugging.

mod faces;
mod floors;
mod gaps;
mod islands;
mod maps;
mod paths;
mod reach;
use glam::{DAffine3, DVec3, Vec2, Vec3};
pub use maps::{Slice, blocked, cell, heights};
pub use reach::{islands, links, narrow_gaps, walker_barrier};

use crate::area::AreaName;
use crate::bake::Bounds;

/// Red, green, blue and opacity, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DebugColor(pub [f32; 4]);

impl DebugColor {
    pub const VOLUME: Self = Self([0.35, 0.8, 1.0, 1.0]);
    pub const BAKED_VOLUME: Self = Self([1.0, 0.65, 0.2, 1.0]);
    pub const BLOCKED: Self = Self([1.0, 0.2, 0.2, 0.3]);
    pub const TRAVELABLE: Self = Self([0.2, 0.95, 0.35, 0.3]);
    pub const PROBLEM: Self = Self([1.0, 0.1, 0.1, 1.0]);
    pub const PROBLEM_TEXT: Self = Self([1.0, 0.55, 0.5, 1.0]);
    pub const VELOCITY: Self = Self([1.0, 0.3, 0.9, 1.0]);
    pub const TEST: Self = Self([1.0, 1.0, 1.0, 1.0]);
    pub const CROSSING: Self = Self([1.0, 0.85, 0.2, 0.35]);
    pub const PATH: Self = Self([1.0, 0.9, 0.25, 1.0]);
    pub const SMOOTHED: Self = Self([0.3, 0.9, 1.0, 1.0]);
    pub const PUSH: Self = Self([0.75, 0.7, 0.45, 1.0]);
    pub const DROP: Self = Self([1.0, 0.55, 0.15, 1.0]);
    pub const JUMP: Self = Self([0.3, 0.75, 1.0, 1.0]);
    pub const MANUAL: Self = Self([0.9, 0.45, 1.0, 1.0]);
    pub const ROOF: Self = Self([0.65, 0.6, 1.0, 1.0]);
    pub const OBSTACLE: Self = Self([1.0, 0.45, 0.2, 1.0]);
    pub const OFF: Self = Self([0.55, 0.55, 0.55, 1.0]);

    /// A bright colour whose hue follows from a name.
    pub fn of_name(name: &AreaName) -> Self {
        let hue = name.checksum() as f32 / u32::MAX as f32;
        let [r, g, b] = [0.0, 1.0, 2.0]
            .map(|third| 0.6 + 0.4 * ((hue - third / 3.0) * std::f32::consts::TAU).cos());
        Self([r, g, b, 1.0])
    }

    /// The colour of the island that has this place in the order of size. The largest alone is green, and none is red.
    pub fn of_island(rank: usize) -> Self {
        const OTHERS: [[f32; 3]; 7] = [
            [0.25, 0.55, 1.0],
            [1.0, 0.65, 0.1],
            [0.75, 0.4, 1.0],
            [0.1, 0.9, 0.95],
            [0.95, 0.95, 0.3],
            [1.0, 0.55, 0.8],
            [0.9, 0.9, 0.9],
        ];
        let [r, g, b] = match rank {
            0 => [0.2, 0.9, 0.35],
            _ => OTHERS[(rank - 1) % OTHERS.len()],
        };
        Self([r, g, b, 1.0])
    }

    pub fn faded(self, by: f32) -> Self {
        let Self([r, g, b, a]) = self;
        Self([r, g, b, a * by])
    }

    fn shaded(self, by: f32) -> Self {
        let Self([r, g, b, a]) = self;
        Self([r * by, g * by, b * by, a])
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    pub corner: Vec3,
    pub sides: [Vec3; 2],
    /// The texture coordinates of the face's first and last corner. Grid lines are drawn at whole
    /// numbers.
    pub grid: [Vec2; 2],
    pub color: DebugColor,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DebugMesh {
    pub lines: Vec<([Vec3; 2], DebugColor)>,
    pub faces: Vec<Face>,
    pub triangles: Vec<([Vec3; 3], DebugColor)>,
    pub labels: Vec<Label>,
}

/// Text that stands over a point.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub at: Vec3,
    pub text: String,
    pub color: DebugColor,
}

impl DebugMesh {
    /// The edges of a box.
    pub fn outline(&mut self, bounds: Bounds, transform: DAffine3, color: DebugColor) {
        let corner = |index| transform.transform_point3(bounds.corner(index)).as_vec3();
        for (index, bit) in (0..8)
            .flat_map(|index| [1, 2, 4].map(|bit| (index, bit)))
            .filter(|(index, bit)| index & bit == 0)
        {
            self.lines
                .push(([corner(index), corner(index | bit)], color));
        }
    }

    /// The sides of a box.
    pub fn block(&mut self, bounds: Bounds, transform: DAffine3, color: DebugColor) {
        let corner = |index| transform.transform_point3(bounds.corner(index)).as_vec3();
        for [u, v, w] in [[1, 2, 4], [2, 4, 1], [4, 1, 2]] {
            [0, w].into_iter().for_each(|first| {
                self.plain(
                    corner(first),
                    [corner(u), corner(v)].map(|end| end - corner(0)),
                    color,
                )
            });
        }
    }

    /// The edges of a box, with translucent sides.
    pub fn solid(&mut self, bounds: Bounds, transform: DAffine3, color: DebugColor) {
        self.outline(bounds, transform, color);
        self.block(bounds, transform, color.faded(0.08));
    }

    /// The edges of a polygon. A parallelogram is filled too.
    pub fn facet(&mut self, corners: &[DVec3], color: DebugColor) {
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        self.lines
            .extend(edges.map(|(from, to)| ([from.as_vec3(), to.as_vec3()], color)));
        if let [a, b, c, d] = *corners
            && (a + c).distance(b + d) < 1e-3
        {
            self.plain(
                a.as_vec3(),
                [b - a, d - a].map(|it| it.as_vec3()),
                color.faded(0.15),
            );
        }
    }

    /// A line with a width. A thin line is added too, so that it stays visible from far away.
    pub fn beam(&mut self, from: Vec3, to: Vec3, width: f32, color: DebugColor) {
        if let Some(along) = (to - from).try_normalize() {
            for across in <[Vec3; 2]>::from(along.any_orthonormal_pair()) {
                self.plain(
                    from - across * width / 2.0,
                    [to - from, across * width],
                    color,
                );
            }
            self.lines.push(([from, to], color));
        }
    }

    pub fn dot(&mut self, at: Vec3, side: f32, color: DebugColor) {
        self.block(
            Bounds::new(at.as_dvec3(), at.as_dvec3()).grown(f64::from(side) / 2.0),
            DAffine3::IDENTITY,
            color,
        );
    }

    pub fn label(&mut self, at: Vec3, text: String, color: DebugColor) {
        self.labels.push(Label { at, text, color });
    }

    fn plain(&mut self, corner: Vec3, sides: [Vec3; 2], color: DebugColor) {
        self.faces.push(Face {
            corner,
            sides,
            grid: [Vec2::splat(0.5); 2],
            color,
        });
    }
}
