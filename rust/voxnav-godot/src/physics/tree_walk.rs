//! Finds the colliders that belong to nodes.

use std::collections::HashSet;

use godot::classes::{Area3D, CollisionObject3D, GridMap, PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;

use super::findings::Findings;
use super::grid_map::GridMapCells;
use super::{is_never_baked, shapes};
use crate::complaints::complain;
use crate::convert;

#[derive(Default)]
pub(super) struct TreeWalk {
    /// Nodes to visit, each with whether one above it is excluded. Any may be freed meanwhile.
    pending: Vec<(InstanceId, bool)>,
    cells: Option<GridMapCells>,
}

impl TreeWalk {
    pub fn new(root: Gd<Node>) -> Self {
        Self {
            pending: vec![(root.instance_id(), false)],
            cells: None,
        }
    }

    /// Returns false once there is nothing left to do.
    pub fn step(&mut self, findings: &mut Findings) -> bool {
        if self
            .cells
            .as_mut()
            .is_some_and(|cells| cells.step(findings))
        {
            return true;
        }
        let Some((id, under_excluded)) = self.pending.pop() else {
            return false;
        };
        if let Some(node) = Gd::<Node>::try_from_instance_id(id)
            .ok()
            .filter(|node| node.is_inside_tree())
        {
            let excluded = under_excluded || findings.filter.excludes(&node);
            let children = node.get_children_ex().include_internal(true).done();
            let first = self.pending.len();
            self.pending.extend(
                children
                    .iter_shared()
                    .map(|child| (child.instance_id(), excluded)),
            );
            self.pending[first..].reverse();
            if let Ok(node) = node.try_cast::<Node3D>() {
                self.visit(node, excluded, findings);
            }
        }
        true
    }

    pub fn visit(&mut self, mut node: Gd<Node3D>, excluded: bool, findings: &mut Findings) {
        if let Ok(body) = node.clone().try_cast::<PhysicsBody3D>() {
            let body = body.upcast::<CollisionObject3D>();
            let disabled = shapes::owned_shapes(&body, false);
            let disabled =
                disabled.map(|(owner, number)| body.shape_owner_get_shape_index(owner, number));
            // A bone that isn't simulated is a static body to the server.
            let is_left_out =
                excluded || !findings.filter.dynamic_bodies && body.is_class("PhysicalBone3D");
            add_body(
                &node,
                body.get_rid(),
                is_left_out,
                &disabled.collect(),
                findings,
            );
        } else if let Ok(area) = node.clone().try_cast::<Area3D>() {
            let transform = convert::affine(area.get_global_transform());
            for _ in shapes::owned_shapes(&area.upcast(), true) {
                findings.add_shape(None, transform);
            }
        } else if let Ok(grid_map) = node.clone().try_cast::<GridMap>() {
            if node.get_world_3d().as_ref() == Some(&findings.world) {
                let is_baked = !excluded
                    && !is_never_baked(&node.clone().upcast())
                    && grid_map.get_collision_layer() & findings.filter.mask != 0;
                self.cells = Some(GridMapCells::new(&grid_map, is_baked));
            }
        } else if node.is_class("CSGShape3D")
            && let Some(Ok(body @ Rid::Valid(_))) =
                call_private(&mut node, "_get_root_collision_instance").map(|body| body.try_to())
        {
            // The engine puts off rebuilding a changed shape until the end of the frame.
            if !excluded {
                call_private(&mut node, "_update_shape");
            }
            add_body(&node, body, excluded, &HashSet::new(), findings);
        }
    }
}

/// The engine may drop a private method in any release, and the binding's `call` would then panic.
fn call_private(node: &mut Gd<Node3D>, method: &str) -> Option<Variant> {
    let answer = node.has_method(method).then(|| node.call(method, &[]));
    if answer.is_none() {
        complain!(
            "VoxNav can't bake CSG in this Godot, which lacks {method}(). Convert the CSG to a collision shape."
        );
    }
    answer
}

fn add_body(
    node: &Gd<Node3D>,
    body: Rid,
    excluded: bool,
    disabled: &HashSet<i32>,
    findings: &mut Findings,
) {
    if PhysicsServer3D::singleton().body_get_space(body) == findings.space && findings.meet(body) {
        let is_baked =
            !excluded && findings.accepts(body) && !is_never_baked(&node.clone().upcast());
        // The node's transform, as the server hears of a move only at the end of the frame.
        findings.add_body(body, node.get_global_transform(), |index| {
            is_baked && !disabled.contains(&index)
        });
    }
}
