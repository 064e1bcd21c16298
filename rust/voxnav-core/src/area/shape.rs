//! An area's convex solids, in its own space.

use glam::{DAffine3, DVec3, DVec4};

use crate::bake::{Bounds, Collider, Outline};

/// How far a solid that has no end is taken to reach, in metres.
const FAR: f64 = 1e6;
const MOST_PLANES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum ShapeError {
    #[error(
        "One of this area's shapes is concave or flat, so the shape has no inside. Use boxes, round or convex \
         shapes, or a CollisionPolygon3D"
    )]
    NotConvex,
    #[error("One of this area's shapes has over {MOST_PLANES} faces. Use a simpler shape")]
    TooManyFaces,
}

#[derive(Debug, Default)]
pub struct AreaShape {
    /// Each solid's faces, with their outward planes.
    pub(super) solids: Vec<Vec<(DVec4, Outline)>>,
    bounds: Option<Bounds>,
}

impl AreaShape {
    /// The union of some colliders.
    pub fn new(colliders: &[Collider]) -> Result<Self, ShapeError> {
        let solid = |collider: &Collider| {
            let mut planes = collider.shape.planes().ok_or(ShapeError::NotConvex)?;
            if planes.len() > MOST_PLANES {
                return Err(ShapeError::TooManyFaces);
            } else if let [plane] = planes[..] {
                let (normal, (u, v)) = (plane.truncate(), plane.truncate().any_orthonormal_pair());
                planes.extend([u, -u, v, -v, -normal].map(|it| it.extend(FAR)));
            }
            let faces = (0..planes.len()).map(|index| (planes[index], face(&planes, index)));
            Ok(placed(faces, collider.world_from_shape).collect())
        };
        let valid = colliders.iter().filter(|it| it.is_valid());
        let mut this = Self {
            solids: valid.map(solid).collect::<Result<_, _>>()?,
            bounds: None,
        };
        this.bounds = Bounds::around(this.faces().flatten().copied());
        Ok(this)
    }

    /// The corners of the box round it.
    pub fn corners(&self) -> impl Iterator<Item = DVec3> {
        (self.bounds.iter()).flat_map(|bounds| (0..8).map(|index| bounds.corner(index)))
    }

    /// Each solid in another space: its outward planes, and the box round it.
    pub(crate) fn placed(&self, transform: DAffine3) -> impl Iterator<Item = (Vec<DVec4>, Bounds)> {
        self.solids.iter().filter_map(move |solid| {
            let (planes, faces): (Vec<_>, Vec<_>) =
                placed(solid.iter().cloned(), transform).unzip();
            let bounds = Bounds::around(faces.into_iter().flat_map(|it| it.0))?;
            planes
                .iter()
                .all(|it| it.is_finite())
                .then_some((planes, bounds))
        })
    }

    pub fn is_empty(&self) -> bool {
        self.solids.is_empty()
    }

    pub fn faces(&self) -> impl Iterator<Item = &[DVec3]> {
        self.solids.iter().flatten().map(|(_, face)| &face.0[..])
    }
}

/// The part of one plane that is behind all the others.
fn face(planes: &[DVec4], index: usize) -> Outline {
    let normal = planes[index].truncate();
    let (middle, u) = (normal * planes[index].w, normal.any_orthonormal_vector());
    let v = u.cross(normal);
    let square = [u + v, v - u, -u - v, u - v].map(|it| middle + it * 2.0 * FAR);
    let others = planes[..index].iter().chain(&planes[index + 1..]);
    others.fold(Outline(square[..].into()), |face, plane| {
        face.under(|at| plane.dot(at.extend(-1.0)) - 1e-9)
    })
}

/// Faces in another space. Their corners still run clockwise as seen from outside.
pub(super) fn placed(
    faces: impl Iterator<Item = (DVec4, Outline)>,
    transform: DAffine3,
) -> impl Iterator<Item = (DVec4, Outline)> {
    let for_normals = transform.matrix3.inverse().transpose();
    let is_mirrored = transform.matrix3.determinant() < 0.0;
    faces.map(move |(plane, mut face)| {
        let normal = for_normals * plane.truncate();
        (face.0.iter_mut()).for_each(|at| *at = transform.transform_point3(*at));
        if is_mirrored {
            face.0.reverse();
        }
        let distance = plane.w + normal.dot(transform.translation);
        (normal.extend(distance) / normal.length(), face)
    })
}
