//! Reads the nodes that have come or changed, a step at a time.

use std::collections::HashSet;

use godot::classes::{CollisionObject3D, GridMap};
use godot::prelude::*;
use voxnav_core::bake::{Bounds, Shape};
use voxnav_core::tiled::BodyId;

use super::cells::Blocks;
use super::fingerprint::{Fingerprint, Kind};
use super::state::{ColliderTracker, Reading};
use super::tracked::Tracked;
use crate::physics::findings::Findings;
use crate::physics::grid_map::GridMapCells;
use crate::physics::tree_walk::TreeWalk;
use crate::physics::{arrivals, shapes, terrain3d};
use crate::support::convert;
use crate::support::node_ref::NodeRef;

fn body_id(node: InstanceId) -> BodyId {
    BodyId(node.to_i64() as u64)
}

/// The objects whose changes are a node's own.
fn resources_of(node: &Gd<Node3D>, kind: Kind) -> Vec<Gd<Object>> {
    match kind {
        Kind::Body | Kind::Rigid => {
            shapes::shape_resources(&node.clone().cast::<CollisionObject3D>())
                .map(|it| it.0.upcast())
                .collect()
        }
        Kind::GridMap => Vec::from_iter(
            node.clone()
                .cast::<GridMap>()
                .get_mesh_library()
                .map(Gd::upcast),
        ),
        Kind::Terrain => Vec::from_iter(terrain3d::data_of(&node.clone().upcast())),
        Kind::Csg => Vec::new(),
    }
}

impl ColliderTracker {
    /// Returns false once there is nothing left to do.
    pub(super) fn read_next(&mut self, mapper: &Node3D, findings: &mut Findings) -> bool {
        let Some(mut reading) = self.reading.take() else {
            let next = self.dirty.pop_first();
            self.reading = next.and_then(|id| self.begin_reading(id, mapper, findings));
            return next.is_some();
        };
        let Some((id, walk)) = reading.unread.last_mut() else {
            self.end_reading(reading);
            return true;
        };
        // Only a body's shapes are watched, so only those may be kept.
        let keeps_shapes = self
            .bodies
            .get(&reading.node)
            .is_some_and(|it| matches!(it.kind, Kind::Body | Kind::Rigid));
        let kept = keeps_shapes.then(|| std::mem::take(&mut self.watch.shapes));
        let others = kept.map(|kept| std::mem::replace(&mut findings.shapes, kept));
        let has_more = walk.step(findings);
        others
            .into_iter()
            .for_each(|others| self.watch.shapes = std::mem::replace(&mut findings.shapes, others));

        reading.colliders.append(&mut findings.finish_body());
        if !has_more {
            reading
                .read
                .push((*id, std::mem::take(&mut reading.colliders)));
            reading.unread.pop();
        }
        match reading.unread.is_empty() {
            true => self.end_reading(reading),
            false => self.reading = Some(reading),
        }
        true
    }

    fn begin_reading(
        &mut self,
        id: InstanceId,
        mapper: &Node3D,
        findings: &Findings,
    ) -> Option<Reading> {
        let mut before = self.bodies.remove(&id);
        let node = Gd::<Node3D>::try_from_instance_id(id).ok().filter(|node| {
            node.is_inside_tree()
                && node.get_world_3d().as_ref() == Some(&findings.world)
                && !arrivals::is_carried(id, mapper)
        });
        let found =
            node.and_then(|node| Some((Kind::of(&node.clone().upcast(), &self.filter)?, node)));
        let resources = found
            .as_ref()
            .map(|(kind, node)| resources_of(node, *kind))
            .unwrap_or_default();
        let ids: HashSet<_> = resources.iter().map(Gd::instance_id).collect();
        resources.into_iter().for_each(|it| self.watch.add(it, id));
        let unused = before
            .iter()
            .flat_map(|it| &it.resources)
            .filter(|it| !ids.contains(it));
        unused.for_each(|it| self.watch.remove(*it, id));

        let Some((kind, node)) = found else {
            self.rota.remove(id);
            let gone = before
                .iter()
                .flat_map(|it| it.blocks.ids().chain([body_id(id)]));
            self.changes.extend(gone.map(|id| (id, Vec::new())));
            return None;
        };
        let mut blocks = before
            .as_mut()
            .map_or_else(Blocks::default, |it| std::mem::take(&mut it.blocks));
        let is_excluded = self.filter.excludes_under(Some(node.clone().upcast()));
        let unread = match kind {
            Kind::GridMap => {
                let has_only_new_cells = before.as_ref().is_some_and(|it| {
                    !blocks.matches(&node)
                        && it
                            .fingerprint
                            .matches(&node, kind, 0, findings.then_from_now)
                });
                let cells = GridMapCells::none_of(&node.clone().cast(), is_excluded, findings);
                let changed = blocks.update(&node, !has_only_new_cells).into_iter();
                changed
                    .map(|(id, own)| (id, TreeWalk::of_cells(cells.clone().with_cells(own))))
                    .collect()
            }
            _ => vec![(body_id(id), TreeWalk::shallow(vec![id]))],
        };
        let at = findings
            .then_from_now
            .transform_point3(convert::vec3(node.get_global_position()).as_dvec3());
        let body = Tracked {
            fingerprint: Fingerprint::of(&node, kind, findings.then_from_now),
            node: NodeRef::to(&node),
            kind,
            bounds: before.as_ref().map_or(Bounds::new(at, at), |it| it.bounds),
            is_chunk: before.as_ref().is_some_and(|it| it.is_chunk),
            has_changed: before.is_some(),
            resources: ids.into_iter().collect(),
            blocks,
        };
        self.rota.place(id, &body);
        self.bodies.insert(id, body);
        Some(Reading {
            node: id,
            unread,
            colliders: Vec::new(),
            read: Vec::new(),
        })
    }

    fn end_reading(&mut self, mut reading: Reading) {
        if let Some(body) = self.bodies.get_mut(&reading.node) {
            let mut colliders = reading.read.iter().flat_map(|it| &it.1);
            body.is_chunk |=
                colliders.any(|it| matches!(*it.shape, Shape::Mesh(_) | Shape::HeightMap(_)));
            self.rota.place(reading.node, body);
        }
        self.changes.append(&mut reading.read);
    }
}
