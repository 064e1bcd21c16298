//! A* over regions.
//!
//! A node is a region and the voxel where it was entered: the one of the gate that is nearest the
//! way to the goal. Costs are straight lines between those voxels, so they follow the real path
//! far better than regions' centres would.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use glam::Vec3A;
use rustc_hash::FxHashMap;

use super::{Effort, NoPath};
use crate::steps::Meter;
use crate::view::{Gate, Place, RegionId, Regions};
use crate::voxel::{Voxel, round_small};

#[derive(Clone, Copy)]
struct Node {
    entry: Voxel,
    number: u16,
    closed: bool,
    cost: f32,
    /// The cost plus the straight line to the goal. It decides between two ways into a region.
    estimate: f32,
    parent: u32,
}

/// The start, the voxel at which each region on the way is entered, and the goal.
pub async fn search_regions(
    regions: &Regions,
    (start, goal): (Place, Place),
    heuristic_weight: f32,
    effort: &mut Effort,
    meter: &Meter,
) -> Result<Vec<Voxel>, NoPath> {
    let mut search = Search::new(regions, start, goal, heuristic_weight);
    let mut expansions = 0;
    let outcome = loop {
        let Some(index) = search.pop() else {
            break Err(NoPath::Exhausted);
        };
        if search.region(index) == goal.region {
            break Ok(search.trace_back(index, goal.voxel));
        }
        search.expand(index);
        expansions += 1;
        meter.step().await;
    };
    effort.closed += expansions;
    effort.open += search.nodes.len() as u64 - expansions;
    outcome
}

struct Search<'a> {
    regions: &'a Regions,
    goal: Vec3A,
    weight: f32,
    nodes: Vec<Node>,
    index_of: FxHashMap<u64, u32>,
    /// The bits of a weighted estimate, above a node's index.
    open: BinaryHeap<Reverse<u64>>,
}

impl<'a> Search<'a> {
    fn new(regions: &'a Regions, start: Place, goal: Place, weight: f32) -> Self {
        const USUAL_NODES: usize = 224;
        let mut search = Self {
            regions,
            goal: goal.voxel.0.as_vec3a(),
            weight,
            nodes: Vec::with_capacity(USUAL_NODES),
            index_of: FxHashMap::with_capacity_and_hasher(USUAL_NODES, Default::default()),
            open: BinaryHeap::with_capacity(USUAL_NODES),
        };
        search.nodes.push(Node {
            entry: start.voxel,
            number: start.region.number,
            closed: false,
            cost: 0.0,
            estimate: 0.0,
            parent: 0,
        });
        search.index_of.insert(start.region.key(), 0);
        search.open.push(Reverse(0));
        search
    }

    #[inline]
    fn region(&self, index: u32) -> RegionId {
        let Node { entry, number, .. } = self.nodes[index as usize];
        let cell = self.regions.cell_of(entry);
        RegionId { cell, number }
    }

    #[inline]
    fn pop(&mut self) -> Option<u32> {
        loop {
            let index = self.open.pop()?.0 as u32;
            if !std::mem::replace(&mut self.nodes[index as usize].closed, true) {
                return Some(index);
            }
        }
    }

    #[inline]
    fn expand(&mut self, parent: u32) {
        let Node { entry, cost, .. } = self.nodes[parent as usize];
        let from = entry.0.as_vec3a();
        let region = self.region(parent);
        self.regions.for_each_gate(region, |gate| {
            let slot = self.index_of.entry(gate.into.key());
            let known = match &slot {
                Entry::Occupied(slot) => Some(&self.nodes[*slot.get() as usize]),
                Entry::Vacant(_) => None,
            };
            if known.is_some_and(|node| node.closed) {
                return;
            }
            let entry = entry_voxel(region, gate, from, self.goal);
            let at = entry.0.as_vec3a();
            let (cost, rest) = (cost + from.distance(at), at.distance(self.goal));
            if known.is_some_and(|node| node.estimate <= cost + rest) {
                return;
            }
            let node = Node {
                entry,
                number: gate.into.number,
                closed: false,
                cost,
                estimate: cost + rest,
                parent,
            };
            let index = *slot.or_insert(self.nodes.len() as u32);
            match self.nodes.get_mut(index as usize) {
                Some(known) => *known = node,
                None => self.nodes.push(node),
            }
            let weighted = cost + rest * self.weight;
            self.open.push(Reverse(
                u64::from(weighted.to_bits()) << 32 | u64::from(index),
            ));
        });
    }

    fn trace_back(&self, mut index: u32, goal: Voxel) -> Vec<Voxel> {
        let mut path = Vec::with_capacity(32);
        path.push(goal);
        loop {
            let node = self.nodes[index as usize];
            path.push(node.entry);
            if index == 0 {
                path.reverse();
                path.dedup();
                return path;
            }
            index = node.parent;
        }
    }
}

/// The voxel of a gate out of `region` that is nearest the shortest way from `from` to `goal`
/// that touches the gate's plane.
#[inline]
fn entry_voxel(region: RegionId, gate: Gate, from: Vec3A, goal: Vec3A) -> Voxel {
    let normal = (gate.into.cell.0 - region.cell.0).as_vec3a();
    let (low, high) = (gate.low.0.as_vec3a(), gate.high.0.as_vec3a());
    let (before, after) = ((low - from).dot(normal), (goal - low).dot(normal).abs());
    let on_plane = from + (goal - from) * (before / (before + after));
    Voxel(round_small(on_plane.max(low).min(high)))
}
