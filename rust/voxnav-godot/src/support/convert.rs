//! Between Godot's types and the core's.
//!
//! The core computes in `f32`. Godot's `real` is that too, or `f64` in a double-precision build.

use glam::{DAffine3, DMat3, IVec3, Vec2, Vec3};
use godot::prelude::*;
use voxnav_core::bake::Bounds;
use voxnav_core::map::Owner;
use voxnav_core::voxel::WorldPoint;
use voxnav_core::world::SceneId;

pub fn real(value: impl Into<f64>) -> real {
    value.into() as real
}

pub fn single(value: impl Into<f64>) -> f32 {
    value.into() as f32
}

pub fn vec2(vector: Vector2) -> Vec2 {
    vector.to_array().map(single).into()
}

pub fn vector2(vec: Vec2) -> Vector2 {
    Vector2::from_array(vec.to_array().map(real))
}

pub fn vec3(vector: Vector3) -> Vec3 {
    vector.to_array().map(single).into()
}

pub fn world_point(position: Vector3) -> WorldPoint {
    WorldPoint(vec3(position))
}

pub fn vector(vec: Vec3) -> Vector3 {
    Vector3::from_array(vec.to_array().map(real))
}

pub fn ivec3(vector: Vector3i) -> IVec3 {
    vector.to_array().into()
}

pub fn vector_i(vec: IVec3) -> Vector3i {
    Vector3i::from_array(vec.into())
}

pub fn affine(transform: Transform3D) -> DAffine3 {
    let [x, y, z] = transform
        .basis
        .to_cols()
        .map(|column| vec3(column).as_dvec3());
    DAffine3::from_mat3_translation(DMat3::from_cols(x, y, z), vec3(transform.origin).as_dvec3())
}

pub fn transform(affine: DAffine3) -> Transform3D {
    let [x, y, z, origin] = affine
        .to_cols_array_2d()
        .map(|column| Vector3::from_array(column.map(real)));
    Transform3D::from_cols(x, y, z, origin)
}

pub fn aabb(bounds: Bounds) -> Aabb {
    Aabb::new(
        vector(bounds.low.as_vec3()),
        vector(bounds.size().as_vec3()),
    )
}

/// A box of any orientation, or what is wrong with it.
pub fn bounds(aabb: Aabb) -> Result<Bounds, String> {
    let corners = [aabb.position, aabb.end()].map(|corner| vec3(corner).as_dvec3());
    Bounds::around(corners)
        .filter(|_| aabb.is_finite())
        .ok_or_else(|| format!("the box {aabb} is not finite"))
}

/// A node's global transform. Godot has none outside the tree, so there this acts as if the node's
/// topmost ancestor were under the root.
pub fn global_transform(node: &Gd<Node3D>) -> Transform3D {
    if node.is_inside_tree() {
        return node.get_global_transform();
    }
    parent_transform(node) * node.get_transform()
}

/// The global transform of the space that a node's own transform is in.
pub fn parent_transform(node: &Node3D) -> Transform3D {
    node.get_parent_node_3d()
        .map_or(Transform3D::IDENTITY, |parent| global_transform(&parent))
}

/// The core's id for a node.
pub fn owner(node: InstanceId) -> Owner {
    Owner(node.to_i64() as u64)
}

/// The core's id for a node's World3D. `None` outside the tree.
pub fn scene_of(node: &Node3D) -> Option<SceneId> {
    let world = node.is_inside_tree().then(|| node.get_world_3d())??;
    Some(SceneId(world.instance_id().to_i64() as u64))
}

/// The node that the core knows as `owner`, unless it has been freed.
pub fn node_of(Owner(id): Owner) -> Option<Gd<Node>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(id as i64)?).ok()
}

/// The node of `owner`, or null if there is none or it has been freed.
pub fn owner_variant(owner: Option<Owner>) -> Variant {
    owner.and_then(node_of).to_variant()
}

/// A mask of physics layers. As in the engine, -1 and ~1 mean all and all but the first.
pub fn layers(mask: i64) -> i64 {
    mask & i64::from(u32::MAX)
}

/// A default as scripts write it: 1.2, and not the 1.2000000477 that its `f32` widens to.
pub fn decimal(value: f32) -> f64 {
    (f64::from(value) * 1e4).round() / 1e4
}
