//! Finds the colliders that belong to nodes.

use std::collections::{HashMap, HashSet};

use godot::classes::{
    Area3D, CollisionObject3D, CsgShape3D, GridMap, PhysicsBody3D, PhysicsServer3D, RigidBody3D,
};
use godot::prelude::*;

use super::filter::is_never_baked;
use super::findings::Findings;
use super::grid_map::GridMapCells;
use super::terrain3d::{self, TerrainPatches};
use super::{Toggle, disabled_by, shapes};
use crate::support::convert;
use crate::support::log::log_error;

#[derive(Default)]
pub(super) struct TreeWalk {
    /// The nodes whose subtrees have yet to be walked.
    roots: Vec<InstanceId>,
    /// Nodes to visit, each with whether an ancestor is excluded. Any of them may be freed
    /// meanwhile.
    pending: Vec<(InstanceId, bool)>,
    cells: Option<GridMapCells>,
    patches: Option<TerrainPatches>,
    /// Whether it leaves out the roots' children.
    is_shallow: bool,
}

impl TreeWalk {
    pub fn new(roots: Vec<InstanceId>) -> Self {
        Self {
            roots,
            ..Self::default()
        }
    }

    pub fn shallow(nodes: Vec<InstanceId>) -> Self {
        Self {
            is_shallow: true,
            ..Self::new(nodes)
        }
    }

    pub fn of_cells(cells: GridMapCells) -> Self {
        Self {
            cells: Some(cells),
            ..Self::default()
        }
    }

    /// Returns false once there is nothing left to do.
    pub fn step(&mut self, findings: &mut Findings) -> bool {
        if self
            .cells
            .as_mut()
            .is_some_and(|cells| cells.step(findings))
            || self.patches.as_mut().is_some_and(|it| it.step(findings))
        {
            return true;
        }
        let Some((id, under_excluded)) = self.pending.pop().or_else(|| self.next_root(findings))
        else {
            return false;
        };
        if let Some(node) = Gd::<Node>::try_from_instance_id(id)
            .ok()
            .filter(|node| !findings.skipped.contains(&id) && node.is_inside_tree())
        {
            let excluded = under_excluded || findings.filter.excludes(&node);
            let children = node.get_children_ex().include_internal(true).done();
            let first = self.pending.len();
            self.pending.extend(
                children
                    .iter_shared()
                    .take_while(|_| !self.is_shallow)
                    .map(|child| (child.instance_id(), excluded)),
            );
            self.pending[first..].reverse();
            if let Ok(node) = node.try_cast::<Node3D>() {
                self.visit(node, excluded, findings);
            }
        }
        true
    }

    fn next_root(&mut self, findings: &mut Findings) -> Option<(InstanceId, bool)> {
        let root = self.roots.pop()?;
        findings
            .found
            .roots
            .push((root, findings.found.colliders.len()));
        let node = Gd::<Node>::try_from_instance_id(root).ok();
        Some((root, findings.filter.excludes_under(node)))
    }

    pub fn visit(&mut self, mut node: Gd<Node3D>, excluded: bool, findings: &mut Findings) {
        if let Ok(body) = node.clone().try_cast::<PhysicsBody3D>() {
            add_body(body.upcast(), excluded, findings);
        } else if let Ok(area) = node.clone().try_cast::<Area3D>() {
            let at = findings.then_from_now * convert::affine(area.get_global_transform());
            let area = area.upcast();
            findings
                .crowd
                .extend(shapes::owned_shapes(&area, true).map(|_| at.translation));
        } else if let Ok(grid_map) = node.clone().try_cast::<GridMap>() {
            if node.get_world_3d().as_ref() == Some(&findings.world) {
                let cells = GridMapCells::none_of(&grid_map, excluded, findings);
                self.cells =
                    Some(cells.with_cells(grid_map.get_used_cells().iter_shared().collect()));
            }
        } else if node.is_class("CSGShape3D")
            && let Some(Ok(body @ Rid::Valid(_))) =
                call_private(&mut node, "_get_root_collision_instance").map(|body| body.try_to())
        {
            if PhysicsServer3D::singleton().body_get_space(body) != findings.space
                || !findings.meet(body)
            {
                return;
            }
            // The engine puts off rebuilding a changed shape until the end of the frame.
            if !excluded && !findings.is_settled {
                call_private(&mut node, "_update_shape");
            }
            let is_baked =
                !excluded && findings.accepts(body) && !is_never_baked(&node.clone().upcast());
            if is_baked {
                check_csg_children(&node.clone().upcast(), findings);
            }
            let colliders =
                findings.read_body(body, node.get_global_transform(), &HashMap::new(), |_| {
                    is_baked
                });
            findings.found.colliders.extend(colliders);
        } else if terrain3d::is_terrain(node.upcast_ref())
            && !excluded
            && node.get_world_3d().as_ref() == Some(&findings.world)
        {
            self.patches = TerrainPatches::of(&node.upcast(), findings);
        }
    }
}

/// CSG has one collider for a root and all its children, so no child can be left out.
fn check_csg_children(shape: &Gd<Node>, findings: &mut Findings) {
    let groups = findings.filter.excluded_groups.clone();
    for child in shape
        .get_children()
        .iter_shared()
        .filter(|_| !groups.is_empty())
    {
        if child.clone().try_cast::<CsgShape3D>().is_err() {
            continue;
        }
        match groups.iter().find(|group| child.is_in_group(*group)) {
            Some(group) => findings.found.warnings.push(format!(
                "\"{}\" is baked although it is in the excluded group \"{group}\", because it is part of its CSG \
                 root's collider. Move the node out of that root, and turn on the node's own use_collision.",
                child.get_name()
            )),
            None => check_csg_children(&child, findings),
        }
    }
}

/// The engine may drop a private method in any release, and the binding's `call` would then panic.
fn call_private(node: &mut Gd<Node3D>, method: &str) -> Option<Variant> {
    let answer = node.has_method(method).then(|| node.call(method, &[]));
    if answer.is_none() {
        log_error!(
            "VoxNav can't bake CSG in this version of Godot, which lacks {method}(). Convert the CSG to a \
             collision shape."
        );
    }
    answer
}

fn add_body(node: Gd<CollisionObject3D>, excluded: bool, findings: &mut Findings) {
    let (body, plain) = (node.get_rid(), node.clone().upcast::<Node>());
    let is_in_space = PhysicsServer3D::singleton().body_get_space(body) == findings.space;
    // A body that is disabled by its process mode is in no physics space.
    let is_here = || node.get_world_3d().as_ref() == Some(&findings.world);
    let toggle = (!is_in_space && is_here())
        .then(|| disabled_by(plain.clone()))
        .flatten();
    if !is_in_space && toggle.is_none() || !findings.meet(body) {
        return;
    }
    let rigid = node
        .clone()
        .try_cast::<RigidBody3D>()
        .ok()
        .filter(|_| !findings.filter.dynamic_bodies);
    // The server reports these as static: a bone that isn't simulated, and a body that is static
    // while it is disabled.
    let is_dynamic = !findings.filter.dynamic_bodies && node.is_class("PhysicalBone3D")
        || rigid
            .as_ref()
            .is_some_and(|rigid| !rigid.is_freeze_enabled());
    let is_baked = !excluded && !is_dynamic && findings.accepts(body) && !is_never_baked(&plain);
    let disabled = shapes::owned_shapes(&node, false);
    let disabled: HashSet<_> = disabled
        .map(|(owner, number)| node.shape_owner_get_shape_index(owner, number))
        .collect();
    let resources = shapes::shape_resources(&node).take_while(|_| is_baked);
    let resources = resources
        .map(|(shape, _)| (shape.get_rid(), shape))
        .collect();
    // Use the node's transform: the server learns of a move only at the end of the frame.
    let colliders = findings.read_body(body, node.get_global_transform(), &resources, |index| {
        is_baked && !disabled.contains(&index)
    });
    if colliders.is_empty() {
        return;
    }
    if rigid.is_some() {
        findings
            .found
            .toggles
            .push(Toggle::Frozen(node.instance_id(), colliders.clone()));
    }
    match toggle {
        Some(toggle) => findings.add_disabled(toggle.instance_id(), colliders),
        None => findings.found.colliders.extend(colliders),
    }
}
