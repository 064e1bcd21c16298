//! Tells a move of the whole level, such as a shift of the origin, from a move of some of its bodies.

use glam::DAffine3;
use godot::prelude::*;
use voxnav_core::bake;

use super::fingerprint::{is_near, rounding};
use super::state::{ColliderTracker, LevelFrame};
use crate::support::convert;
use crate::support::node_ref::NodeRef;

/// How many bodies are asked whether the level has moved.
const WITNESSES: usize = 5;
/// If only the bodies have moved, and not the mapper, a shorter move than this is their own. In metres.
const LEAST_SHIFT: f64 = 32.0;

fn transforms(mapper: &Node3D) -> [DAffine3; 2] {
    [
        convert::parent_transform(mapper),
        mapper.get_global_transform(),
    ]
    .map(convert::affine)
}

impl LevelFrame {
    pub fn new(mapper: &Node3D) -> Self {
        let seen = transforms(mapper);
        Self {
            world_from_level: bake::upright_frame(seen[1]),
            seen,
        }
    }
}

impl ColliderTracker {
    /// Some bodies that should stand still, each with its transform in the level and the rounding of that.
    fn witnesses(&self) -> impl Iterator<Item = (&Gd<Node3D>, (DAffine3, f64))> {
        let bodies = self
            .rota
            .sample()
            .take(8 * WITNESSES)
            .map(|id| &self.bodies[&id]);
        let calm = bodies
            .clone()
            .filter(|it| !it.has_changed)
            .chain(bodies.filter(|it| it.has_changed));
        calm.filter_map(|it| {
            it.node
                .peek()
                .filter(|node| node.is_inside_tree())
                .zip(it.fingerprint.pose)
        })
        .take(WITNESSES)
    }

    /// A body that moves whenever the level does.
    pub fn witness(&self) -> NodeRef<Node3D> {
        self.witnesses()
            .next()
            .map_or(NodeRef::NONE, |it| NodeRef::to(it.0))
    }

    /// Moves the level's space with the level. The mapper must be in the tree.
    pub fn follow_level(&mut self, mapper: &Node3D) {
        let (before, now) = (self.frame.world_from_level, transforms(mapper));
        let seen = std::mem::replace(&mut self.frame.seen, now);
        let in_world = |node: &Gd<Node3D>| convert::affine(node.get_global_transform());
        let suits = |frame: DAffine3, (node, (pose, slack)): (&Gd<Node3D>, (DAffine3, f64))| {
            is_near(
                frame * pose,
                in_world(node),
                slack + rounding(in_world(node)),
            )
        };
        let first = self.witnesses().next();
        if first.is_some_and(|it| suits(before, it)) || first.is_none() && seen[0] == now[0] {
            return;
        }
        // Without the parent's scale and tilt, as a stream's grid has neither.
        let carried = bake::upright_frame(now[0] * seen[0].inverse() * before);
        let votes = |frame| {
            self.witnesses()
                .map(|it| if suits(frame, it) { 1 } else { -1 })
                .sum::<i32>()
        };
        let shifted = || {
            let (node, (pose, slack)) = first?;
            let shift = in_world(node).translation - (before * pose).translation;
            let has_mapper_come = (now[1].translation - seen[1].translation)
                .abs_diff_eq(shift, slack + rounding(now[1]) + rounding(seen[1]));
            let frame = DAffine3::from_translation(shift) * before;
            let is_shift = has_mapper_come
                || shift.length() >= LEAST_SHIFT && self.witnesses().nth(1).is_some();
            (is_shift && self.witnesses().all(|it| suits(frame, it))).then_some(frame)
        };
        let moved = (seen[0] != now[0] && votes(carried) >= 0)
            .then_some(carried)
            .or_else(shifted);
        self.frame.world_from_level = moved.filter(|it| it.is_finite()).unwrap_or(before);
    }
}
