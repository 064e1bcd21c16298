//! Copies one shape out of its resource or, if it has none, out of the physics server.

use glam::Vec3;
use godot::classes::physics_server_3d::ShapeType;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionObject3D, ConcavePolygonShape3D, ConvexPolygonShape3D,
    CylinderShape3D, Engine, HeightMapShape3D, PhysicsServer3D, SeparationRayShape3D, Shape3D,
    SphereShape3D, WorldBoundaryShape3D,
};
use godot::prelude::*;
use voxnav_core::bake::{Collider, ConvexPoints, HeightMap, Mesh, Shape};

use super::{engine, plane_sign};
use crate::support::convert;

/// A shape whose data is in a form that is not known here.
#[derive(Clone, Copy)]
pub struct Unreadable;

/// `None` for an empty shape.
pub type ShapeData = Result<Option<Shape>, Unreadable>;

/// Prefer this to the server: a resource is the same under every physics engine, but each engine's
/// server has its own formats.
pub fn from_resource(resource: &Gd<Shape3D>) -> ShapeData {
    Ok(match_class! { resource.clone(),
        it @ BoxShape3D => Some(cuboid(it.get_size() / 2.0)),
        it @ SphereShape3D => Some(Shape::Sphere { radius: it.get_radius().into() }),
        it @ CapsuleShape3D => Some(Shape::Capsule { radius: it.get_radius().into(), height: it.get_height().into() }),
        it @ CylinderShape3D => Some(Shape::Cylinder { radius: it.get_radius().into(), height: it.get_height().into() }),
        it @ ConcavePolygonShape3D => mesh(&it.get_faces(), it.is_backface_collision_enabled()),
        it @ ConvexPolygonShape3D => convex_resource(&it),
        it @ HeightMapShape3D => height_map(it.get_map_width().into(), it.get_map_depth().into(), &it.get_map_data()),
        it @ WorldBoundaryShape3D => Some(half_space(it.get_plane())),
        it @ SeparationRayShape3D => Some(Shape::segment(Vec3::Z * it.get_length())),
        _ => return from_server(resource.get_rid()),
    })
}

/// GodotPhysics keeps only the hull's corners, and a saved map's digest was made of those.
fn convex_resource(resource: &Gd<ConvexPolygonShape3D>) -> Option<Shape> {
    let own = convex(&resource.get_points())?;
    Some(
        from_server(resource.get_rid())
            .ok()
            .flatten()
            .unwrap_or(own),
    )
}

pub fn from_server(shape: Rid) -> ShapeData {
    let server = PhysicsServer3D::singleton();
    // GodotPhysics prints an error for a shape that has no data yet, and has no way to ask for that first.
    let mut engine = Engine::singleton();
    let was_printing = engine.is_printing_error_messages();
    engine.set_print_error_messages(false);
    let data = server.shape_get_data(shape);
    engine.set_print_error_messages(was_printing);
    match data.is_nil() {
        true => Ok(None),
        false => from_data(server.shape_get_type(shape), &data).ok_or(Unreadable),
    }
}

/// Takes the forms of Godot's own engines, and those of godot-rapier. `None` for any other.
fn from_data(kind: ShapeType, data: &Variant) -> Option<Option<Shape>> {
    let field = |name: &str| data.try_to::<VarDictionary>().ok()?.get(name);
    let number = |name: &str| field(name)?.try_to_relaxed::<f64>().ok();
    let pair = || {
        data.try_to::<Vector2>()
            .ok()
            .map(|it| (f64::from(it.x), f64::from(it.y)))
    };
    let radius_and_height = || number("radius").zip(number("height")).or_else(pair);
    // Rapier gives a height map the type of a convex shape.
    if let Some(heights) = field("heights") {
        return Some(height_map(
            number("width")?,
            number("depth")?,
            &heights.try_to_relaxed().ok()?,
        ));
    }
    Some(match kind {
        ShapeType::WORLD_BOUNDARY => Some(half_space(data.try_to().ok()?)),
        ShapeType::SEPARATION_RAY => Some(Shape::segment(Vec3::Z * number("length")? as f32)),
        ShapeType::SPHERE => Some(Shape::Sphere {
            radius: data.try_to_relaxed().ok()?,
        }),
        ShapeType::BOX => Some(cuboid(data.try_to().ok()?)),
        // Rapier gives a capsule's height first. It is never the smaller of the two.
        ShapeType::CAPSULE => radius_and_height().map(|(a, b)| {
            Some(Shape::Capsule {
                radius: a.min(b),
                height: a.max(b),
            })
        })?,
        ShapeType::CYLINDER => {
            radius_and_height().map(|(radius, height)| Some(Shape::Cylinder { radius, height }))?
        }
        ShapeType::CONVEX_POLYGON => convex(&data.try_to_relaxed().ok()?),
        ShapeType::CONCAVE_POLYGON => {
            let faces = field("faces").unwrap_or_else(|| data.clone());
            let two_sided = field("backface_collision").is_some_and(|value| value.booleanize());
            mesh(&faces.try_to_relaxed().ok()?, two_sided)
        }
        _ => return None,
    })
}

fn cuboid(half_extents: Vector3) -> Shape {
    Shape::Box {
        half_extents: convert::vec3(half_extents).as_dvec3(),
    }
}

fn half_space(plane: Plane) -> Shape {
    Shape::HalfSpace {
        normal: convert::vec3(plane.normal).as_dvec3(),
        distance: plane_sign::true_distance(plane.d).into(),
    }
}

fn convex(points: &PackedVector3Array) -> Option<Shape> {
    let points: Vec<_> = points
        .as_slice()
        .iter()
        .copied()
        .map(convert::vec3)
        .collect();
    (!points.is_empty()).then(|| Shape::Convex(ConvexPoints::new(points)))
}

fn mesh(faces: &PackedVector3Array, two_sided: bool) -> Option<Shape> {
    (!faces.is_empty()).then(|| faces_to_mesh(faces, two_sided))
}

fn height_map(width: f64, depth: f64, heights: &PackedArray<real>) -> Option<Shape> {
    let heights = heights.as_slice().iter().copied().map(convert::single);
    HeightMap::new(width as usize, depth as usize, heights.collect()).map(Shape::HeightMap)
}

/// A reference to an array of faces that may go to another thread.
struct SharedFaces(PackedVector3Array);

// SAFETY: Godot counts the references to a packed array atomically, and copies it before a write if there
// are several. So nothing changes this one, which is only read.
unsafe impl Send for SharedFaces {}

impl SharedFaces {
    fn triangles(self) -> Vec<[Vec3; 3]> {
        let triangles = self.0.as_slice().as_chunks().0.iter();
        triangles
            .map(|corners| corners.map(convert::vec3))
            .collect()
    }
}

/// The faces are copied later, on the thread that bakes them. A million take longer than a frame.
pub fn faces_to_mesh(faces: &PackedVector3Array, two_sided: bool) -> Shape {
    let faces = SharedFaces(faces.clone());
    Shape::Mesh(Mesh::deferred(move || faces.triangles(), two_sided))
}

/// A node's enabled shapes, or if not `enabled` its disabled shapes. Each is given as its shape
/// owner and its index in that owner.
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

/// A node's enabled shapes, each with its transform in the node's space.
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

/// A node's enabled shapes as plain shapes, scaled as the physics engine scales them under
/// `world_from_node`.
pub fn shapes_of(node: &Gd<CollisionObject3D>, world_from_node: Transform3D) -> Vec<Collider> {
    let colliders = shape_resources(node).filter_map(|(shape, transform)| {
        Some(Collider::new(
            from_resource(&shape).ok()??,
            convert::affine(transform),
        ))
    });
    engine::as_collided(colliders.collect(), convert::affine(world_from_node))
}
