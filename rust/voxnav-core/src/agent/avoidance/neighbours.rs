//! Finds an agent's nearest neighbours in a k-d tree.
//!
//! A grid would need a cell size, and agents look 50 m round them while they stand 1 m apart.

use std::ops::Range;

use glam::Vec3A;

use super::{AvoidanceParams, Peer};

const LEAF: usize = 12;

/// The most that are listed past `max_neighbors`, which bounds the cost of agents that are in a heap.
const MOST_EXTRA: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Neighbour {
    distance_squared: f32,
    pub index: usize,
}

struct KdNode {
    low: Vec3A,
    high: Vec3A,
    /// Every avoidance layer that a member is on.
    layers: u32,
    members: Range<usize>,
    /// Unless it is a leaf. The first child follows its parent.
    second_child: Option<usize>,
}

pub(super) struct KdTree {
    members: Vec<(Vec3A, usize)>,
    nodes: Vec<KdNode>,
}

struct NearestSearch<'a> {
    agents: &'a [Peer],
    index: usize,
    centre: Vec3A,
    max_neighbors: usize,
    /// Squared. Within it, neighbours are listed past `max_neighbors`.
    contact_range: f32,
    /// Squared. It shrinks once enough are found.
    range: f32,
    found: &'a mut Vec<Neighbour>,
}

impl KdTree {
    pub fn new(agents: &[Peer]) -> Self {
        let centres = agents.iter().map(|agent| agent.centre);
        let mut this = Self {
            members: centres.zip(0..).collect(),
            nodes: Vec::with_capacity(agents.len() / 3 + 1),
        };
        this.split(agents, 0..agents.len());
        this
    }

    /// The agents in an order in which each is near the last. That keeps the tree and the map in the cache.
    pub fn spatial_order(&self) -> Vec<usize> {
        self.members.iter().map(|(_, index)| *index).collect()
    }

    fn split(&mut self, agents: &[Peer], range: Range<usize>) -> usize {
        let (at, members) = (self.nodes.len(), &mut self.members[range.clone()]);
        let (mut low, mut high, mut layers) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY, 0);
        for &(centre, index) in &*members {
            (low, high) = (low.min(centre), high.max(centre));
            layers |= agents[index].layers;
        }
        self.nodes.push(KdNode {
            low,
            high,
            layers,
            members: range.clone(),
            second_child: None,
        });
        if members.len() > LEAF {
            let (axis, half) = ((high - low).max_position(), members.len() / 2);
            members.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
            self.split(agents, range.start..range.start + half);
            self.nodes[at].second_child = Some(self.split(agents, range.start + half..range.end));
        }
        at
    }

    /// Lists those that an agent gives way to, nearest first: its `max_neighbors`, and any more that
    /// are within `contact_range`.
    pub fn nearest(
        &self,
        agents: &[Peer],
        index: usize,
        params: &AvoidanceParams,
        contact_range: f32,
        found: &mut Vec<Neighbour>,
    ) {
        found.clear();
        let mut search = NearestSearch {
            agents,
            index,
            centre: agents[index].centre,
            contact_range: contact_range.powi(2),
            range: params.neighbor_distance.powi(2),
            max_neighbors: params.max_neighbors,
            found,
        };
        if params.max_neighbors > 0 {
            self.visit(0, &mut search);
        }
    }

    fn visit(&self, at: usize, search: &mut NearestSearch) {
        let node = &self.nodes[at];
        if node.layers & search.agents[search.index].mask == 0 {
            return;
        }
        let Some(second) = node.second_child else {
            for &(centre, index) in &self.members[node.members.clone()] {
                search.offer(centre.distance_squared(search.centre), index);
            }
            return;
        };
        let mut children = [at + 1, second].map(|child| {
            let KdNode { low, high, .. } = self.nodes[child];
            let nearest = search.centre.max(low).min(high);
            (nearest.distance_squared(search.centre), child)
        });
        if children[1].0 < children[0].0 {
            children.swap(0, 1);
        }
        for (distance_squared, child) in children {
            if distance_squared < search.range {
                self.visit(child, search);
            }
        }
    }
}

impl NearestSearch<'_> {
    #[inline]
    fn offer(&mut self, distance_squared: f32, index: usize) {
        let agent = &self.agents[self.index];
        if distance_squared >= self.range
            || index == self.index
            || !agent.gives_way_to(&self.agents[index])
        {
            return;
        }
        let neighbour = Neighbour {
            distance_squared,
            index,
        };
        self.found.push(neighbour);
        let mut at = self.found.len() - 1;
        while at > 0 && self.found[at - 1].distance_squared > distance_squared {
            self.found[at] = self.found[at - 1];
            at -= 1;
        }
        self.found[at] = neighbour;
        let (count, wanted) = (self.found.len(), self.max_neighbors);
        if count > wanted
            && (self.found[count - 1].distance_squared >= self.contact_range
                || count > wanted + MOST_EXTRA)
        {
            self.found.pop();
        }
        if self.found.len() >= wanted {
            let farthest = self.found[self.found.len() - 1].distance_squared;
            let is_full = self.found.len() == wanted + MOST_EXTRA;
            self.range = self.range.min(if is_full {
                farthest
            } else {
                farthest.max(self.contact_range)
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tree_finds_what_a_look_at_everyone_does() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let agent = |id| Peer {
            centre: Vec3A::new(rng.f32(), rng.f32(), rng.f32()) * 30.0,
            half_height: 2.0,
            is_walker: rng.bool(),
            layers: rng.u32(0..4),
            mask: rng.u32(0..4),
            priority: rng.f32(),
            id,
            ..Peer::default()
        };
        let agents: Vec<_> = (0..500).map(agent).collect();
        let (tree, mut found) = (KdTree::new(&agents), Vec::new());
        for (index, agent) in agents.iter().enumerate() {
            let params = AvoidanceParams {
                neighbor_distance: 20.0 * rng.f32(),
                max_neighbors: rng.usize(0..20),
                ..AvoidanceParams::default()
            };
            let distance = |other: &usize| agents[*other].centre.distance(agent.centre);
            let mut expected: Vec<_> = (0..agents.len())
                .filter(|other| *other != index && agent.gives_way_to(&agents[*other]))
                .filter(|other| distance(other) < params.neighbor_distance)
                .collect();
            expected.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
            let in_contact = expected
                .iter()
                .filter(|other| distance(other) < 4.0)
                .count();
            expected.truncate(match params.max_neighbors {
                0 => 0,
                count => count.max(in_contact),
            });
            tree.nearest(&agents, index, &params, 4.0, &mut found);
            assert!(found.iter().map(|near| near.index).eq(expected));
        }
    }
}
