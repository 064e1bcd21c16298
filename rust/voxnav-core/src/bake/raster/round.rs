//! The range of heights that a sphere, capsule or cylinder, under any transform, covers over a
//! rectangle.
//!
//! A convex solid's highest point in a column is one of three: the solid's own top, the top of its
//! cross-section with a side of the column, or the point where an edge of the column leaves it.
//! Each has a closed form for the unit ball and the unit cylinder, so nothing is tessellated.

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};

use super::cell_axis::Interval;

#[derive(Clone, Copy, PartialEq)]
pub enum UnitSolid {
    /// A ball of radius 1.
    Ball,
    /// A cylinder of radius 1, from -1 to 1 along y.
    Cylinder,
}

/// A unit solid, transformed into map space.
pub struct RoundSolid {
    unit: UnitSolid,
    centre: DVec3,
    /// A point `q` of the unit solid is `centre + (rows[0] · q, rows[1] · q, rows[2] · q)`.
    rows: [DVec3; 3],
    inverse: DMat3,
}

impl RoundSolid {
    pub fn new(unit: UnitSolid, map_from_unit: DAffine3) -> Self {
        let rows = map_from_unit.matrix3.transpose();
        Self {
            unit,
            centre: map_from_unit.translation,
            rows: [rows.x_axis, rows.y_axis, rows.z_axis],
            inverse: map_from_unit.matrix3.inverse(),
        }
    }

    /// The solid's least thickness along its own axes.
    pub fn thickness(&self) -> f64 {
        let rows = self.inverse.transpose();
        let densest = [rows.x_axis, rows.y_axis, rows.z_axis].map(DVec3::length);
        2.0 / DVec3::from(densest).max_element()
    }

    pub fn heights(&self, x: Interval, z: Interval) -> Interval {
        let x = Interval::new(x.low - self.centre.x, x.high - self.centre.x);
        let z = Interval::new(z.low - self.centre.z, z.high - self.centre.z);
        let [to_x, to_y, to_z] = self.rows;
        let mut heights = Interval::EMPTY;
        for (x, z) in [
            (x.low, z.low),
            (x.high, z.low),
            (x.low, z.high),
            (x.high, z.high),
        ] {
            let edge = self.along_edge(x, z);
            if edge.low <= edge.high {
                heights = heights.with(edge.low).with(edge.high);
            }
        }
        for (across, sides, along, within) in [(to_x, x, to_z, z), (to_z, z, to_x, x)] {
            for side in [sides.low, sides.high] {
                self.visit_cut_extremes(across, side, |point| {
                    if within.contains(along.dot(point)) {
                        heights = heights.with(to_y.dot(point));
                    }
                });
            }
        }
        let top = match self.unit {
            UnitSolid::Ball => to_y.normalize(),
            UnitSolid::Cylinder => on_cylinder(to_y.xz().normalize_or(DVec2::X), to_y.y.signum()),
        };
        for point in [top, -top] {
            if x.contains(to_x.dot(point)) && z.contains(to_z.dot(point)) {
                heights = heights.with(to_y.dot(point));
            }
        }
        Interval::new(heights.low + self.centre.y, heights.high + self.centre.y)
    }

    /// The heights at which the vertical line through `(x, z)` is inside the solid. All values are
    /// relative to the solid's centre.
    #[inline]
    fn along_edge(&self, x: f64, z: f64) -> Interval {
        let origin = self.inverse.x_axis * x + self.inverse.z_axis * z;
        let direction = self.inverse.y_axis;
        match self.unit {
            UnitSolid::Ball => within_unit_length(origin, direction),
            UnitSolid::Cylinder => within_unit_length(origin.with_y(0.0), direction.with_y(0.0))
                .intersection(within_unit_length(origin * DVec3::Y, direction * DVec3::Y)),
        }
    }

    /// Visits points of the unit solid's cross-section `normal · q = offset`, including its highest
    /// and lowest.
    #[inline]
    fn visit_cut_extremes(&self, normal: DVec3, offset: f64, mut visit: impl FnMut(DVec3)) {
        let up = self.rows[1];
        if self.unit == UnitSolid::Ball {
            let centre = normal * (offset / normal.length_squared());
            let radius_squared = 1.0 - centre.length_squared();
            if radius_squared >= 0.0 {
                let rise = up.reject_from(normal);
                let rise = rise * (radius_squared / rise.length_squared()).sqrt();
                visit(centre + rise);
                visit(centre - rise);
            }
            return;
        }
        // A plane parallel or perpendicular to the axis divides by zero here, and fails the tests
        // that follow.
        let radial = normal.xz();
        for y in [-1.0, 1.0] {
            let middle = radial * ((offset - normal.y * y) / radial.length_squared());
            let half_squared = 1.0 - middle.length_squared();
            if half_squared >= 0.0 {
                let half_chord = radial.perp() * (half_squared / radial.length_squared()).sqrt();
                visit(on_cylinder(middle + half_chord, y));
                visit(on_cylinder(middle - half_chord, y));
            }
        }
        let rise = (up.xz() * normal.y - radial * up.y).normalize_or(DVec2::X);
        for around in [rise, -rise] {
            let y = (offset - radial.dot(around)) / normal.y;
            if y.abs() <= 1.0 {
                visit(on_cylinder(around, y));
            }
        }
    }
}

#[inline]
fn on_cylinder(around: DVec2, y: f64) -> DVec3 {
    DVec3::new(around.x, y, around.y)
}

/// The `t` for which `origin + t * direction` is no longer than 1.
#[inline]
fn within_unit_length(origin: DVec3, direction: DVec3) -> Interval {
    let speed_squared = direction.length_squared();
    if speed_squared < 1e-60 {
        let everywhere = Interval::new(f64::NEG_INFINITY, f64::INFINITY);
        return if origin.length_squared() <= 1.0 {
            everywhere
        } else {
            Interval::EMPTY
        };
    }
    let nearest = -origin.dot(direction) / speed_squared;
    let room = 1.0 - (origin + direction * nearest).length_squared();
    if room < 0.0 {
        return Interval::EMPTY;
    }
    let half = (room / speed_squared).sqrt();
    Interval::new(nearest - half, nearest + half)
}
