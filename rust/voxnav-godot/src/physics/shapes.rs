//! Copies one shape out of the physics server.

use glam::Vec3;
use godot::classes::physics_server_3d::ShapeType;
use godot::classes::{CollisionObject3D, PhysicsServer3D, Shape3D};
use godot::prelude::*;
use voxnav_core::bake::{Collider, ConvexPoints, HeightMap, Mesh, Shape};

use super::plane_sign;
use crate::convert;

/// `None` for a shape with no data, and for a kind that only a custom engine has.
pub fn read(shape: Rid) -> Option<Shape> {
    let server = PhysicsServer3D::singleton();
    let data = server.shape_get_data(shape);
    let field = |name: &str| data.try_to::<VarDictionary>().ok()?.get(name);
    let number = |name: &str| field(name)?.try_to_relaxed::<f64>().ok();
    Some(match server.shape_get_type(shape) {
        ShapeType::WORLD_BOUNDARY => {
            let plane = data.try_to::<Plane>().ok()?;
            Shape::HalfSpace {
                normal: convert::vec3(plane.normal).as_dvec3(),
                distance: plane_sign::true_distance(plane.d).into(),
            }
        }
        ShapeType::SEPARATION_RAY => Shape::segment(Vec3::Z * number("length")? as f32),
        ShapeType::SPHERE => Shape::Sphere {
            radius: data.try_to_relaxed().ok()?,
        },
        ShapeType::BOX => Shape::Box {
            half_extents: convert::vec3(data.try_to().ok()?).as_dvec3(),
        },
        ShapeType::CAPSULE => Shape::Capsule {
            radius: number("radius")?,
            height: number("height")?,
        },
        ShapeType::CYLINDER => Shape::Cylinder {
            radius: number("radius")?,
            height: number("height")?,
        },
        ShapeType::CONVEX_POLYGON => {
            let points = data.try_to_relaxed::<PackedVector3Array>().ok()?;
            Shape::Convex(ConvexPoints::new(
                points
                    .as_slice()
                    .iter()
                    .copied()
                    .map(convert::vec3)
                    .collect(),
            ))
        }
        ShapeType::CONCAVE_POLYGON => {
            let two_sided = field("backface_collision").is_some_and(|value| value.booleanize());
            faces_to_mesh(&field("faces")?.try_to().ok()?, two_sided)
        }
        ShapeType::HEIGHTMAP => {
            let heights = field("heights")?
                .try_to::<PackedFloat32Array>()
                .ok()?
                .to_vec();
            Shape::HeightMap(HeightMap::new(
                number("width")? as usize,
                number("depth")? as usize,
                heights,
            )?)
        }
        _ => return None,
    })
}

pub fn faces_to_mesh(faces: &PackedVector3Array, two_sided: bool) -> Shape {
    let triangles = faces.as_slice().as_chunks().0.iter();
    Shape::Mesh(Mesh::new(
        triangles
            .map(|corners| corners.map(convert::vec3))
            .collect(),
        two_sided,
    ))
}

/// Each shape of a node that is enabled or, if not `enabled`, disabled: its owner, and its number there.
pub(super) fn owned_shapes(
    node: &Gd<CollisionObject3D>,
    enabled: bool,
) -> impl Iterator<Item = (u32, i32)> {
    let owners = node
        .clone()
        .get_shape_owners()
        .to_vec()
        .into_iter()
        .map(|owner| owner as u32);
    let wanted = owners.filter(move |owner| node.is_shape_owner_disabled(*owner) != enabled);
    wanted.flat_map(|owner| {
        (0..node.shape_owner_get_shape_count(owner)).map(move |number| (owner, number))
    })
}

/// A node's enabled shapes, each with its place in the node's space.
pub fn shape_resources(
    node: &Gd<CollisionObject3D>,
) -> impl Iterator<Item = (Gd<Shape3D>, Transform3D)> {
    owned_shapes(node, true).filter_map(|(owner, number)| {
        Some((
            node.shape_owner_get_shape(owner, number)?,
            node.shape_owner_get_transform(owner),
        ))
    })
}

/// The same as plain shapes.
pub fn shapes_of(node: &Gd<CollisionObject3D>) -> Vec<Collider> {
    let colliders = shape_resources(node).filter_map(|(shape, transform)| {
        Some(Collider::new(
            read(shape.get_rid())?,
            convert::affine(transform),
        ))
    });
    colliders.collect()
}
