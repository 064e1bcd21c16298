//! A convex shape as the planes that bound it.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, DVec4};

use super::{ConvexHull, Shape};

/// The planes round the axis of a round shape. They touch it, so it grows by less than 2%.
const SEGMENTS: i32 = 24;

impl Shape {
    /// The planes, each an outward unit normal and its distance from the origin. `None` for a shape
    /// that is concave, or is a polygon with no thickness.
    pub fn planes(&self) -> Option<Vec<DVec4>> {
        let round = |rings: std::ops::RangeInclusive<i32>, radius: f64, half_axis: f64| {
            let sides = rings.flat_map(|ring| (0..SEGMENTS).map(move |it| (ring, it)));
            let normals = sides.map(|(ring, segment)| {
                let (y, across) = (PI * f64::from(2 * ring) / f64::from(SEGMENTS)).sin_cos();
                let (z, x) = (TAU * f64::from(segment) / f64::from(SEGMENTS)).sin_cos();
                DVec3::new(x * across, y, z * across)
            });
            normals.map(move |it| it.extend(radius + half_axis * it.y.abs()))
        };
        let caps = |half_height: f64| [DVec3::Y, DVec3::NEG_Y].map(|it| it.extend(half_height));
        let rings = 1 - SEGMENTS / 4..=SEGMENTS / 4 - 1;
        Some(match *self {
            Self::HalfSpace { normal, distance } => vec![normal.extend(distance) / normal.length()],
            Self::Box { half_extents } => of_hull(&ConvexHull::cuboid(half_extents))?,
            Self::Sphere { radius } => round(rings, radius, 0.0).chain(caps(radius)).collect(),
            Self::Capsule { radius, height } => {
                let half_axis = (height / 2.0 - radius).max(0.0);
                let sides = round(rings, radius, half_axis);
                sides.chain(caps(half_axis + radius)).collect()
            }
            Self::Cylinder { radius, height } => round(0..=0, radius, 0.0)
                .chain(caps(height / 2.0))
                .collect(),
            Self::Convex(ref points) => of_hull(points.hull())?,
            Self::Mesh(ref mesh) => {
                let corners: Vec<_> = mesh.corners().collect();
                let planes = of_hull(&ConvexHull::around(&corners))?;
                let size = planes.iter().map(|it| it.w.abs()).fold(0.0, f64::max);
                let is_on_hull = |face: &[glam::Vec3]| {
                    let middle = (face.iter().sum::<glam::Vec3>() / 3.0).as_dvec3();
                    (planes.iter()).any(|it| it.dot(middle.extend(-1.0)) > -0.01 * size)
                };
                corners.chunks(3).all(is_on_hull).then_some(planes)?
            }
            Self::HeightMap(_) => return None,
        })
    }
}

fn of_hull(hull: &ConvexHull) -> Option<Vec<DVec4>> {
    let mut planes = Vec::<DVec4>::new();
    for slab in &hull.slabs {
        if (planes.iter()).all(|it| it.truncate().dot(slab.normal) < 1.0 - 1e-7) {
            planes.push(slab.normal.extend(slab.high));
        }
    }
    (planes.len() >= 4).then_some(planes)
}
