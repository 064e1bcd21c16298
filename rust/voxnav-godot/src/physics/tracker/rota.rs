//! Whose turn it is to be looked at. Each frame looks at a fixed number of bodies from each of three queues, so
//! the cost doesn't grow with the world, and what is likely to change is seen soonest.

use std::collections::{BTreeSet, HashMap};
use std::ops::Bound;

use glam::DAffine3;
use godot::prelude::*;
use voxnav_core::bake::Bounds;

use super::fingerprint::Kind;
use super::tracked::{Reach, Tracked};

/// The looks in a frame at the near bodies that are chunks or have changed before, at the other near bodies, and
/// at those that are far from all anchors.
const LOOKS: [isize; 3] = [192, 64, 48];

#[derive(Default)]
struct Queue {
    members: BTreeSet<InstanceId>,
    /// The body that was last looked at, and the next of its parts.
    cursor: Option<(InstanceId, usize)>,
    /// The looks that are left. A costly one makes it negative.
    credit: isize,
}

#[derive(Default)]
pub(super) struct Rota {
    queues: [Queue; 3],
    near: Vec<Bounds>,
}

impl Queue {
    fn next(&mut self, bodies: &HashMap<InstanceId, Tracked>) -> Option<(InstanceId, usize)> {
        let has_part = |(id, part): &(InstanceId, usize)| {
            self.members.contains(id) && *part < bodies[id].fingerprint.part_count()
        };
        let after = self
            .cursor
            .map_or(Bound::Unbounded, |it| Bound::Excluded(it.0));
        let following = || {
            self.members
                .range((after, Bound::Unbounded))
                .next()
                .or(self.members.first())
        };
        let (id, part) = self
            .cursor
            .filter(has_part)
            .or_else(|| Some((*following()?, 0)))?;
        self.cursor = Some((id, part + 1));
        Some((id, part))
    }
}

impl Rota {
    fn queue_for(&self, body: &Tracked) -> usize {
        match body.kind {
            Kind::GridMap => 0,
            _ if !self.near.iter().any(|it| it.overlaps(body.bounds)) => 2,
            _ => usize::from(!body.is_chunk && !body.has_changed),
        }
    }

    pub fn place(&mut self, id: InstanceId, body: &Tracked) {
        let own = self.queue_for(body);
        if !self.queues[own].members.contains(&id) {
            self.remove(id);
            self.queues[own].members.insert(id);
        }
    }

    pub fn remove(&mut self, id: InstanceId) {
        self.queues
            .iter_mut()
            .for_each(|it| _ = it.members.remove(&id));
    }

    /// Some bodies, the nearest first.
    pub fn sample(&self) -> impl Iterator<Item = InstanceId> + Clone {
        self.queues.iter().flat_map(|it| &it.members).copied()
    }

    /// Returns the bodies that have changed, among those whose turn it is or among `all`.
    pub fn look(
        &mut self,
        bodies: &mut HashMap<InstanceId, Tracked>,
        reaches: &[Reach],
        level_from_world: DAffine3,
        all: bool,
    ) -> Vec<InstanceId> {
        let cube =
            |(centre, half): &Reach, more: f64| Bounds::new(*centre, *centre).grown(half * more);
        let holds = |it: &Reach| self.near.iter().any(|near| near.holds(cube(it, 0.7)));
        if reaches.len() != self.near.len() || !reaches.iter().all(holds) {
            self.near = reaches.iter().map(|it| cube(it, 1.0)).collect();
            bodies.iter().for_each(|(id, body)| self.place(*id, body));
        }
        let mut changed = Vec::new();
        for (queue, looks) in self.queues.iter_mut().zip(LOOKS) {
            queue.credit = (queue.credit + looks).min(looks);
            let mut first = None;
            while (all || queue.credit > 0)
                && let Some(turn @ (id, part)) = queue.next(bodies)
            {
                if first == Some(turn) {
                    break;
                }
                first.get_or_insert(turn);
                let body = &bodies[&id];
                queue.credit -=
                    isize::from(!all) * (body.fingerprint.cost() + body.blocks.cost()) as isize;
                let is_same = body.node.peek().is_some_and(|node| {
                    node.is_inside_tree()
                        && body
                            .fingerprint
                            .matches(node, body.kind, part, level_from_world)
                        && (body.kind != Kind::GridMap || body.blocks.matches(node))
                });
                changed.extend((!is_same).then_some(id));
            }
        }
        changed
    }
}
