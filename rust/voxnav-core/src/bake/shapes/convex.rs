//! The convex hull of a cloud of points.

use std::sync::OnceLock;

use glam::{DVec3, Vec3};

use super::Bounds;

#[derive(Debug)]
pub struct ConvexPoints {
    points: Vec<Vec3>,
    hull: OnceLock<ConvexHull>,
}

impl ConvexPoints {
    /// The points may be inside the hull, repeated, or all in one plane or line.
    pub fn new(mut points: Vec<Vec3>) -> Self {
        points.retain(|point| point.is_finite());
        Self {
            points,
            hull: OnceLock::new(),
        }
    }

    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    pub(in crate::bake) fn hull(&self) -> &ConvexHull {
        self.hull.get_or_init(|| ConvexHull::around(&self.points))
    }
}

/// A convex solid, as an intersection of slabs and as a list of faces.
#[derive(Clone, Debug, Default)]
pub struct ConvexHull {
    pub vertices: Vec<DVec3>,
    pub slabs: Vec<HullSlab>,
    /// Corners run clockwise as seen from outside.
    pub faces: Vec<[DVec3; 3]>,
}

/// The points with `normal · point` from `low` to `high`. A face lies at `high`.
#[derive(Clone, Copy, Debug)]
pub struct HullSlab {
    pub normal: DVec3,
    pub low: f64,
    pub high: f64,
}

impl ConvexHull {
    pub fn cuboid(half_extents: DVec3) -> Self {
        const QUADS: [[usize; 4]; 6] = [
            [1, 5, 7, 3],
            [2, 3, 7, 6],
            [4, 6, 7, 5],
            [0, 2, 6, 4],
            [0, 4, 5, 1],
            [0, 1, 3, 2],
        ];
        let bounds = Bounds::new(-half_extents, half_extents);
        let vertices: Vec<_> = (0..8).map(|index| bounds.corner(index)).collect();
        let normals = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let triangles = QUADS
            .iter()
            .flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]);
        Self {
            slabs: normals
                .map(|normal| HullSlab::along(normal, &vertices))
                .collect(),
            faces: triangles.map(|face| face.map(|at| vertices[at])).collect(),
            vertices,
        }
    }

    /// Slabs are measured over every point, so an error in the computed hull never cuts anything
    /// off.
    pub(super) fn around(points: &[Vec3]) -> Self {
        let vertices: Vec<_> = points.iter().map(|point| point.as_dvec3()).collect();
        let Some(bounds) = Bounds::around(vertices.iter().copied()) else {
            return Self::default();
        };
        let faces = match flat_face(&vertices, bounds) {
            Some(faces) => faces,
            None => solid_faces(&vertices, bounds),
        };
        let normals = faces
            .iter()
            .filter_map(|&[a, b, c]| (c - a).cross(b - a).try_normalize());
        let slabs = normals.map(|normal| HullSlab::along(normal, &vertices));
        Self {
            slabs: slabs.collect(),
            faces,
            vertices,
        }
    }
}

impl HullSlab {
    fn along(normal: DVec3, points: &[DVec3]) -> Self {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for point in points {
            let height = normal.dot(*point);
            (low, high) = (low.min(height), high.max(height));
        }
        Self { normal, low, high }
    }
}

/// If the points have no volume, the triangles of both sides of their polygon, which are none for a
/// line. `None` if they have a volume.
fn flat_face(points: &[DVec3], bounds: Bounds) -> Option<Vec<[DVec3; 3]>> {
    let farthest = |measure: &dyn Fn(DVec3) -> f64| {
        let by_measure = |a: &DVec3, b: &DVec3| measure(*a).total_cmp(&measure(*b));
        points
            .iter()
            .copied()
            .max_by(by_measure)
            .unwrap_or_default()
    };
    let tolerance = 1e-5 * bounds.size().max_element();
    let a = farthest(&|point| point.distance_squared(points[0]));
    let along = (farthest(&|point| point.distance_squared(a)) - a).normalize_or_zero();
    let aside = farthest(&|point| along.cross(point - a).length_squared()) - a;
    if along.cross(aside).length() <= tolerance {
        return Some(Vec::new());
    }
    let normal = along.cross(aside).normalize();
    let slab = HullSlab::along(normal, points);
    if slab.high - slab.low > tolerance {
        return None;
    }
    let across = normal.cross(along);
    let ring = outline(points, |point| [point.dot(along), point.dot(across)]);
    let fan = ring.windows(2).skip(1);
    let both_sides =
        fan.flat_map(|edge| [[ring[0], edge[0], edge[1]], [ring[0], edge[1], edge[0]]]);
    Some(both_sides.collect())
}

fn solid_faces(points: &[DVec3], bounds: Bounds) -> Vec<[DVec3; 3]> {
    // The hull is computed in `f32`, which is most accurate for points in a unit cube about the
    // origin.
    let (centre, size) = (bounds.centre(), bounds.size());
    let cloud: Vec<_> = points
        .iter()
        .map(|p| ((p - centre) / size).as_vec3())
        .collect();
    // If the hull fails, the solid is still bounded by its silhouettes along the three axes.
    let (corners, faces) = parry3d::transformation::try_convex_hull(&cloud).unwrap_or_default();
    let corner = |index: u32| corners[index as usize].as_dvec3() * size + centre;
    faces
        .iter()
        .map(|&[a, b, c]| [a, c, b].map(corner))
        .collect()
}

/// The points on the convex outline of a projection, anticlockwise: Andrew's monotone chain.
pub fn outline(points: &[DVec3], project: impl Fn(DVec3) -> [f64; 2]) -> Vec<DVec3> {
    let mut sorted = points.to_vec();
    // Adding zero makes -0 sort as 0.
    let key = |point: &DVec3| project(*point).map(|value| value + 0.0);
    sorted.sort_unstable_by(|a, b| {
        let ([ax, ay], [bx, by]) = (key(a), key(b));
        ax.total_cmp(&bx).then(ay.total_cmp(&by))
    });
    let turns_left = |a: DVec3, b: DVec3, c: DVec3| {
        let ([ax, ay], [bx, by], [cx, cy]) = (project(a), project(b), project(c));
        (bx - ax) * (cy - ay) > (by - ay) * (cx - ax)
    };
    let mut ring: Vec<DVec3> = Vec::with_capacity(points.len() + 1);
    for _ in 0..2 {
        let start = ring.len();
        for &point in &sorted {
            while matches!(ring[start..], [.., a, b] if !turns_left(a, b, point)) {
                ring.pop();
            }
            ring.push(point);
        }
        ring.pop();
        sorted.reverse();
    }
    ring
}
