//! What has been read of a physics space so far.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{PhysicsServer3D, Shape3D, World3D};
use godot::prelude::*;
use voxnav_core::bake::{Bounds, Collider, Shape};

use super::{ColliderFilter, Toggle, disabled_by, engine, shapes};
use crate::support::convert;

/// The shapes that have been read. `None` for one that is empty.
pub(super) type Shapes = HashMap<Rid, Option<Arc<Shape>>>;

/// The outcome of a reading.
#[derive(Default)]
pub struct Found {
    pub colliders: Vec<Collider>,
    /// Each node that the walk began at, with the index of its first collider.
    pub roots: Vec<(InstanceId, usize)>,
    pub toggles: Vec<Toggle>,
    /// A sentence for each collider that could not be read as the user intended.
    pub warnings: Vec<String>,
}

pub(super) struct Findings {
    /// Held so that the physics space outlives the reading.
    pub world: Gd<World3D>,
    pub space: Rid,
    pub filter: ColliderFilter,
    pub then_from_now: DAffine3,
    /// Whether CSG is known to be built.
    pub is_settled: bool,
    /// The node that the mapper's own level is under, unless the whole world is its level.
    pub level: Option<InstanceId>,
    /// The nodes whose subtrees are left out.
    pub skipped: HashSet<InstanceId>,
    /// The only box over or under which a Terrain3D is needed.
    pub terrain_bounds: Option<Bounds>,
    pub found: Found,
    /// The bodies that have been handled, whether they are baked or not.
    pub known: Array<Rid>,
    known_set: HashSet<Rid>,
    /// Roughly where each shape of the space is, baked or not.
    pub crowd: Vec<DVec3>,
    pub shapes: Shapes,
    /// The node whose process mode disables the mapper's parent.
    mapper_disabled_by: Option<InstanceId>,
    /// Each node that disables bodies, with their colliders unless they are baked already.
    disabled: Vec<(InstanceId, Vec<Collider>)>,
}

/// One shape of a body.
pub(super) struct Part {
    pub rid: Rid,
    pub resource: Option<Gd<Shape3D>>,
    pub body_from_shape: DAffine3,
    pub is_baked: bool,
}

impl Findings {
    pub fn new(mapper: &Node3D, world: Gd<World3D>, filter: ColliderFilter) -> Self {
        Self {
            space: world.get_space(),
            world,
            filter,
            then_from_now: DAffine3::IDENTITY,
            is_settled: false,
            level: None,
            skipped: HashSet::new(),
            terrain_bounds: None,
            found: Found::default(),
            known: Array::new(),
            known_set: HashSet::new(),
            crowd: Vec::new(),
            shapes: HashMap::new(),
            mapper_disabled_by: mapper
                .get_parent()
                .and_then(disabled_by)
                .map(|node| node.instance_id()),
            disabled: Vec::new(),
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

    /// Whether a body's layers and mode qualify it for the bake.
    pub fn accepts(&self, body: Rid) -> bool {
        let server = PhysicsServer3D::singleton();
        server.body_get_collision_layer(body) & self.filter.mask != 0
            && (self.filter.dynamic_bodies || server.body_get_mode(body) == BodyMode::STATIC)
    }

    /// The colliders of the shapes whose index passes `is_baked`. The other shapes are only added
    /// to `crowd`.
    pub fn read_body(
        &mut self,
        body: Rid,
        transform: Transform3D,
        resources: &HashMap<Rid, Gd<Shape3D>>,
        is_baked: impl Fn(i32) -> bool,
    ) -> Vec<Collider> {
        let server = PhysicsServer3D::singleton();
        let owner = InstanceId::try_from_i64(server.body_get_object_instance_id(body) as i64);
        let parts = (0..server.body_get_shape_count(body)).map(|index| {
            let rid = server.body_get_shape(body, index);
            Part {
                rid,
                resource: resources.get(&rid).cloned(),
                body_from_shape: convert::affine(server.body_get_shape_transform(body, index)),
                is_baked: is_baked(index),
            }
        });
        let owner = owner.and_then(|id| Gd::try_from_instance_id(id).ok());
        self.read_parts(owner, convert::affine(transform), parts)
    }

    /// `owner` is the node that the shapes belong to, if there is one.
    pub fn read_parts(
        &mut self,
        owner: Option<Gd<Node>>,
        world_from_body: DAffine3,
        parts: impl Iterator<Item = Part>,
    ) -> Vec<Collider> {
        let placed = self.then_from_now * world_from_body;
        let mut colliders = Vec::new();
        for part in parts {
            let shape = part
                .is_baked
                .then(|| self.shape_of(&part, owner.as_ref()))
                .flatten();
            // The pieces of a convex decomposition all have one origin.
            let inside = match shape.as_deref() {
                Some(Shape::Convex(convex)) => convex.points().first().copied().unwrap_or_default(),
                _ => glam::Vec3::ZERO,
            };
            self.crowd
                .push((placed * part.body_from_shape).transform_point3(inside.as_dvec3()));
            colliders.extend(shape.map(|shape| Collider::new(shape, part.body_from_shape)));
        }
        self.placed(
            owner,
            world_from_body,
            engine::as_collided(colliders, world_from_body),
        )
    }

    /// Puts a body's colliders into the world as it was when reading began.
    pub fn placed(
        &self,
        owner: Option<Gd<Node>>,
        world_from_body: DAffine3,
        colliders: Vec<Collider>,
    ) -> Vec<Collider> {
        let placed = self.then_from_now * world_from_body;
        let mut ancestors = std::iter::successors(owner.clone(), |node| node.get_parent());
        let is_in_level = self
            .level
            .is_none_or(|level| ancestors.any(|node| node.instance_id() == level));
        let starts_links = self.filter.starts_links(owner);
        let in_world = |collider: Collider| Collider {
            world_from_shape: placed * collider.world_from_shape,
            starts_links,
            is_in_level,
            ..collider
        };
        colliders.into_iter().map(in_world).collect()
    }

    fn shape_of(&mut self, part: &Part, owner: Option<&Gd<Node>>) -> Option<Arc<Shape>> {
        let read = || {
            let data = (part.resource.as_ref())
                .map_or_else(|| shapes::from_server(part.rid), shapes::from_resource);
            data.unwrap_or_else(|_| {
                let name = owner.map_or("a body with no node".into(), |node| format!("\"{}\"", node.get_name()));
                self.found.warnings.push(format!(
                    "A shape of {name} is not in the map, because the physics engine reports the shape in an \
                     unknown form. Use a CollisionShape3D for the shape, or add its triangles with \
                     add_source_faces()."
                ));
                None
            })
            .map(Arc::new)
        };
        self.shapes.entry(part.rid).or_insert_with(read).clone()
    }

    /// Takes the colliders of a body that the process mode of `toggle` has disabled.
    pub fn add_disabled(&mut self, toggle: InstanceId, mut colliders: Vec<Collider>) {
        // The mapper is disabled together with its level, as behind a loading screen, so these
        // colliders are baked.
        if self.mapper_disabled_by == Some(toggle) {
            self.found.colliders.append(&mut colliders);
        }
        match self.disabled.last_mut().filter(|(last, _)| *last == toggle) {
            Some((_, all)) => all.append(&mut colliders),
            None => self.disabled.push((toggle, colliders)),
        }
    }

    /// The colliders that have been read since the last call. Their bodies may then be read again.
    pub fn finish_body(&mut self) -> Vec<Collider> {
        self.known.clear();
        self.known_set.clear();
        std::mem::take(&mut self.found.colliders)
    }

    /// `is_whole_world` says that all colliders were read. If all of those are disabled, the level
    /// is only waiting to start, and they are baked. Otherwise disabled colliders were switched off
    /// on purpose, and are left out.
    pub fn finish(&mut self, is_whole_world: bool) -> Found {
        let mut found = std::mem::take(&mut self.found);
        let is_waiting = is_whole_world && found.colliders.is_empty();
        for (toggle, colliders) in self.disabled.drain(..) {
            found.toggles.push(Toggle::Disabled(toggle));
            found
                .colliders
                .extend(colliders.into_iter().filter(|_| is_waiting));
        }
        found
    }
}
