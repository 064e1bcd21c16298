//! Turns what is in a physics space into plain shapes.
//!
//! No query can list a space's bodies reliably, so the scene tree is walked first, and queries
//! only look for the bodies that no node accounts for. Both go a step at a time.

mod caster;
mod engine;
mod findings;
mod grid_map;
mod plane_sign;
mod shapes;
mod space_scan;
pub mod stairs;
mod switches;
mod tree_walk;

use std::time::Instant;

pub use caster::MapperCaster;
pub use engine::{as_collided, can_query_now, has_own_thread};
use findings::Findings;
pub use findings::Found;
use glam::DAffine3;
use godot::classes::World3D;
use godot::prelude::*;
pub use shapes::{faces_to_mesh, from_resource, shape_resources, shapes_of};
use space_scan::SpaceScan;
pub use switches::{Switch, disabled_by};
use tree_walk::TreeWalk;

/// Which colliders are baked.
#[derive(Clone)]
pub struct Filter {
    pub mask: u32,
    pub dynamic_bodies: bool,
    pub excluded_groups: Vec<StringName>,
    /// The group whose colliders links start on, unless it is empty.
    pub link_group: StringName,
}

impl Filter {
    /// All static colliders on these layers.
    pub fn statics(mask: u32) -> Self {
        Self {
            mask,
            dynamic_bodies: false,
            excluded_groups: Vec::new(),
            link_group: StringName::default(),
        }
    }

    /// Whether links may start on the colliders of this node, or on those that have none.
    pub fn starts_links(&self, node: Option<Gd<Node>>) -> bool {
        self.link_group.is_empty()
            || std::iter::successors(node, |node| node.get_parent())
                .any(|node| node.is_in_group(&self.link_group))
    }

    /// Whether a node keeps itself, and all under it, out of the bake.
    fn excludes(&self, node: &Gd<Node>) -> bool {
        node.is_queued_for_deletion()
            || self
                .excluded_groups
                .iter()
                .any(|group| node.is_in_group(group))
    }

    /// Whether a node, or one above it, does so.
    fn excludes_under(&self, node: Option<Gd<Node>>) -> bool {
        std::iter::successors(node, |node| node.get_parent()).any(|node| self.excludes(&node))
    }
}

/// Whether a body is an agent's.
pub fn is_agent(body: &Gd<Node>) -> bool {
    has_child(body, &["Navigator3D"])
}

/// Whether a body is an agent's or an obstacle's. Baked, it would stay wherever it happened to be.
fn is_never_baked(body: &Gd<Node>) -> bool {
    has_child(body, &["Navigator3D", "NavObstacle3D"])
}

fn has_child(node: &Gd<Node>, classes: &[&str]) -> bool {
    node.get_children()
        .iter_shared()
        .any(|child| classes.iter().any(|class| child.is_class(*class)))
}

pub struct Reader {
    walk: TreeWalk,
    scan: Option<SpaceScan>,
    findings: Findings,
}

impl Reader {
    /// Reads the world of `node`, which must be in the tree. Bodies with no node are looked for in
    /// the box that `region` makes of the cube from -1 to 1.
    pub fn new(node: &Node3D, filter: Filter, region: DAffine3) -> Option<Self> {
        let world: Gd<World3D> = node.get_world_3d()?;
        Some(Self {
            walk: TreeWalk::new(vec![node.get_tree().get_root()?.instance_id()]),
            scan: Some(SpaceScan::new(region)),
            findings: Findings::new(node, world, filter),
        })
    }

    /// Reads only what queries find in that box, which takes time with the box and not with the
    /// scene. They miss what was added or moved in this frame.
    pub fn within(node: &Node3D, filter: Filter, region: DAffine3) -> Option<Self> {
        Some(Self {
            walk: TreeWalk::default(),
            scan: Some(SpaceScan::new(region).with_nodes()),
            findings: Findings::new(node, node.get_world_3d()?, filter),
        })
    }

    /// Reads only these nodes and those under them.
    pub fn under(node: &Node3D, filter: Filter, roots: Vec<InstanceId>) -> Option<Self> {
        Some(Self {
            walk: TreeWalk::new(roots),
            scan: None,
            findings: Findings::new(node, node.get_world_3d()?, filter),
        })
    }

    /// For a reading that begins after the frame in which CSG was changed. That saves rebuilding it.
    pub fn settled(mut self) -> Self {
        self.findings.is_settled = true;
        self
    }

    /// Marks the colliders that are not under `level` as no part of it.
    pub fn of_level(mut self, level: Option<InstanceId>) -> Self {
        self.findings.level = level;
        self
    }

    /// Reads until `deadline`, and gives the colliders once all are read. The level may move between
    /// calls: `then_from_now` takes it back to where it was when reading began.
    pub fn read(&mut self, then_from_now: DAffine3, deadline: Option<Instant>) -> Option<Found> {
        self.findings.then_from_now = then_from_now;
        while self.walk.step(&mut self.findings)
            || self
                .scan
                .as_mut()
                .is_some_and(|scan| scan.step(&mut self.findings))
        {
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return None;
            }
        }
        Some(self.findings.finish(self.scan.is_some()))
    }
}
