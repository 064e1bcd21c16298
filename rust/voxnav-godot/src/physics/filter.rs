//! Which colliders are baked.

use godot::prelude::*;

/// Which colliders are baked.
#[derive(Clone)]
pub struct ColliderFilter {
    pub mask: u32,
    pub dynamic_bodies: bool,
    pub excluded_groups: Vec<StringName>,
    /// The group whose colliders links start on, unless it is empty.
    pub link_group: StringName,
}

impl ColliderFilter {
    /// All static colliders on these layers.
    pub fn statics(mask: u32) -> Self {
        Self {
            mask,
            dynamic_bodies: false,
            excluded_groups: Vec::new(),
            link_group: StringName::default(),
        }
    }

    /// Whether links may start on this node's colliders. `None` stands for colliders that have no
    /// node.
    pub fn starts_links(&self, node: Option<Gd<Node>>) -> bool {
        self.link_group.is_empty()
            || std::iter::successors(node, |node| node.get_parent())
                .any(|node| node.is_in_group(&self.link_group))
    }

    /// Whether a node excludes itself and its descendants from the bake.
    pub(super) fn excludes(&self, node: &Gd<Node>) -> bool {
        node.is_queued_for_deletion()
            || self
                .excluded_groups
                .iter()
                .any(|group| node.is_in_group(group))
    }

    /// Whether a node or any of its ancestors is excluded from the bake.
    pub(super) fn excludes_under(&self, node: Option<Gd<Node>>) -> bool {
        std::iter::successors(node, |node| node.get_parent()).any(|node| self.excludes(&node))
    }
}

/// Whether a body is an agent's.
pub fn is_agent(body: &Gd<Node>) -> bool {
    has_child(body, &["Navigator3D"])
}

/// Whether a body is an agent's or an obstacle's. Baked, it would stay wherever it happened to be.
pub(super) fn is_never_baked(body: &Gd<Node>) -> bool {
    has_child(body, &["Navigator3D", "NavObstacle3D"])
}

fn has_child(node: &Gd<Node>, classes: &[&str]) -> bool {
    node.get_children()
        .iter_shared()
        .any(|child| classes.iter().any(|class| child.is_class(*class)))
}
