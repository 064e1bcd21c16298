//! Flat faces that stand for the surface of a sphere, a capsule or a cylinder.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3};

use crate::bake::{Bounds, Shape};

/// The most that a ring's corners may lie outside its circle, in voxels. Those of a dome lie twice as
/// far out. No face is inside the true surface, so each voxel that the shape enters is within them.
const SAG: f64 = 0.014;

/// The most sides, which a radius of 48,000 voxels needs.
const MOST_SIDES: f64 = 4096.0;

/// A surface of revolution about the shape's y axis.
pub struct Tessellation {
    /// The radius and the height of each ring, from the bottom up.
    rings: Vec<DVec2>,
    /// The direction of each corner of a ring. The last is the first again.
    spokes: Vec<DVec2>,
    map_from_shape: DAffine3,
}

impl Tessellation {
    /// `None` for a shape that is not round.
    pub fn new(shape: &Shape, map_from_shape: DAffine3) -> Option<Self> {
        let (radius, half, has_domes) = match *shape {
            Shape::Sphere { radius } => (radius, 0.0, true),
            Shape::Capsule { radius, height } => (radius, (height / 2.0 - radius).max(0.0), true),
            Shape::Cylinder { radius, height } => (radius, height / 2.0, false),
            _ => return None,
        };
        let axes = map_from_shape.matrix3;
        let scale = [axes.x_axis, axes.y_axis, axes.z_axis].map(DVec3::length);
        let step = (8.0 * SAG / (radius * DVec3::from(scale).max_element())).sqrt();
        let quarter = (FRAC_PI_2 / step).ceil().clamp(1.0, MOST_SIDES / 4.0) as usize;
        let turned = |steps: usize| {
            let (sin, cos) = libm::sincos(TAU * steps as f64 / (4 * quarter) as f64);
            DVec2::new(cos, sin)
        };
        let inward = libm::cos(FRAC_PI_2 / quarter as f64 / 2.0);
        let radius = radius / if has_domes { inward * inward } else { inward };
        let top: Vec<_> = match has_domes {
            true => (0..=quarter).map(|ring| turned(ring) * radius).collect(),
            false => vec![DVec2::X * radius, DVec2::ZERO],
        };
        let top = top.iter().map(|ring| *ring + DVec2::Y * half);
        let bottom = top.clone().rev().map(|ring| ring.with_y(-ring.y));
        let mut rings: Vec<_> = bottom.chain(top).collect();
        rings.dedup();
        Some(Self {
            rings,
            spokes: (0..=4 * quarter).map(turned).collect(),
            map_from_shape,
        })
    }

    /// Visits at least the triangles that enter `reach`, a box in map space. They are in the
    /// shape's own space, and clockwise from outside.
    pub fn visit(&self, reach: Bounds, visit: &mut impl FnMut([DVec3; 3])) {
        if self.rings.len() > 1 {
            let (rings, spokes) = (self.rings.len() - 1, self.spokes.len() - 1);
            for quarter in 0..4 {
                let sides = quarter * spokes / 4..(quarter + 1) * spokes / 4;
                self.visit_patch(0..rings, sides, reach, visit);
            }
        }
    }

    fn corner(&self, ring: usize, spoke: usize) -> DVec3 {
        let (ring, spoke) = (self.rings[ring], self.spokes[spoke]);
        DVec3::new(spoke.x * ring.x, ring.y, spoke.y * ring.x)
    }

    /// `sides` lie within one quarter turn.
    fn visit_patch(
        &self,
        bands: Range<usize>,
        sides: Range<usize>,
        reach: Bounds,
        visit: &mut impl FnMut([DVec3; 3]),
    ) {
        let widest = (self.rings.len() / 2).clamp(bands.start, bands.end);
        let extremes = [bands.start, widest, bands.end]
            .into_iter()
            .flat_map(|ring| [sides.start, sides.end].map(|spoke| self.corner(ring, spoke)));
        let is_near = |bounds: Bounds| bounds.transformed(self.map_from_shape).overlaps(reach);
        if !Bounds::around(extremes).is_some_and(is_near) {
            return;
        }
        let halves = |of: &Range<usize>| {
            let middle = of.start.midpoint(of.end);
            [of.start..middle, middle..of.end]
        };
        if bands.len() > sides.len() {
            for half in halves(&bands) {
                self.visit_patch(half, sides.clone(), reach, visit);
            }
        } else if sides.len() > 1 {
            for half in halves(&sides) {
                self.visit_patch(bands.clone(), half, reach, visit);
            }
        } else {
            let [a, b] = [sides.start, sides.end].map(|spoke| self.corner(bands.start, spoke));
            let [d, c] = [sides.start, sides.end].map(|spoke| self.corner(bands.end, spoke));
            for (triangle, ring) in [([a, b, c], bands.start), ([a, c, d], bands.end)] {
                // At a pole one of the two has no area.
                if self.rings[ring].x > 1e-9 * self.rings[widest].x {
                    visit(triangle);
                }
            }
        }
    }
}
