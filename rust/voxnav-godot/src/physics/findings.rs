//! What has been read of a physics space so far.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{PhysicsServer3D, World3D};
use godot::prelude::*;
use voxnav_core::bake::{Collider, Shape};

use super::{Filter, shapes};
use crate::convert;

pub(super) struct Findings {
    /// Held so that its space outlives the reading.
    pub world: Gd<World3D>,
    pub space: Rid,
    pub filter: Filter,
    pub then_from_now: DAffine3,
    pub colliders: Vec<Collider>,
    /// Whether links may start on the shapes that are added next.
    pub starts_links: bool,
    /// The bodies that are dealt with, whether they are baked or not.
    pub known: Array<Rid>,
    known_set: HashSet<Rid>,
    /// Roughly where each shape of the space is, baked or not.
    pub crowd: Vec<DVec3>,
    shapes: HashMap<Rid, Option<Arc<Shape>>>,
}

impl Findings {
    pub fn new(world: Gd<World3D>, filter: Filter) -> Self {
        Self {
            space: world.get_space(),
            world,
            filter,
            then_from_now: DAffine3::IDENTITY,
            colliders: Vec::new(),
            starts_links: true,
            known: Array::new(),
            known_set: HashSet::new(),
            crowd: Vec::new(),
            shapes: HashMap::new(),
        }
    }

    pub fn knows(&self, body: Rid) -> bool {
        self.known_set.contains(&body)
    }

    /// Returns whether the body is new.
    pub fn meet(&mut self, body: Rid) -> bool {
        let is_new = self.known_set.insert(body);
        if is_new {
            self.known.push(body);
        }
        is_new
    }

    /// Whether a body's layers and mode are ones that are baked.
    pub fn accepts(&self, body: Rid) -> bool {
        let server = PhysicsServer3D::singleton();
        server.body_get_collision_layer(body) & self.filter.mask != 0
            && (self.filter.dynamic_bodies || server.body_get_mode(body) == BodyMode::STATIC)
    }

    /// Takes the shapes of a body whose index `is_baked` picks. The others only count as crowd.
    pub fn add_body(&mut self, body: Rid, transform: Transform3D, is_baked: impl Fn(i32) -> bool) {
        let server = PhysicsServer3D::singleton();
        let owner = InstanceId::try_from_i64(server.body_get_object_instance_id(body) as i64);
        self.starts_links = self
            .filter
            .starts_links(owner.and_then(|id| Gd::try_from_instance_id(id).ok()));
        let world_from_body = convert::affine(transform);
        for index in 0..server.body_get_shape_count(body) {
            let transform =
                world_from_body * convert::affine(server.body_get_shape_transform(body, index));
            self.add_shape(
                is_baked(index).then(|| server.body_get_shape(body, index)),
                transform,
            );
        }
    }

    /// Takes a shape, or with `None` only notes that there is one.
    pub fn add_shape(&mut self, shape: Option<Rid>, world_from_shape: DAffine3) {
        let transform = self.then_from_now * world_from_shape;
        let read = |rid| shapes::read(rid).map(Arc::new);
        let shape =
            shape.and_then(|rid| self.shapes.entry(rid).or_insert_with(|| read(rid)).clone());
        // The pieces of a convex decomposition all have one origin.
        let inside = match shape.as_deref() {
            Some(Shape::Convex(convex)) => convex.points().first().copied().unwrap_or_default(),
            _ => glam::Vec3::ZERO,
        };
        self.crowd
            .push(transform.transform_point3(inside.as_dvec3()));
        self.colliders.extend(shape.map(|shape| Collider {
            starts_links: self.starts_links,
            ..Collider::new(shape, transform)
        }));
    }
}
