//! A* over regions.
//!
//! A node is a region and the voxel where it was entered: the one of the gate that is nearest the
//! way to the goal. Costs are straight lines between those voxels, so they follow the real path
//! far better than regions' centres would.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::ruler::{Ruler, Way};
use super::{Effort, NoPath, SearchOptions};
use crate::steps::Meter;
use crate::view::{CostField, Place, RegionId, Regions, View};
use crate::voxel::Voxel;

/// With its places in the table and the queue, and their room to grow.
const BYTES_PER_NODE: usize = 80;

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

#[derive(Clone, Copy)]
pub enum Goal {
    Place(Place),
    /// The nearest wholly free cell that is no dearer than this to get to, in voxels.
    WholeCell(f32),
}

/// The start, the voxel at which each region on the way is entered, and the goal.
pub async fn search_regions(
    view: &View,
    (start, goal): (Place, Goal),
    (options, costs): (SearchOptions, Option<&CostField>),
    effort: &mut Effort,
    meter: &Meter,
) -> Result<Vec<Voxel>, NoPath> {
    let regions = view.regions();
    let (toward, weight) = match goal {
        Goal::Place(place) => (place.voxel, options.heuristic_weight),
        Goal::WholeCell(_) => (start.voxel, 0.0),
    };
    let ruler = Ruler {
        goal: toward.0.as_vec3a(),
        axial: options.axial,
        costs,
        blocked: options.every_crossing.then(|| view.blocked()),
    };
    let mut search = Search::new(regions, start, ruler, weight);
    let mut expansions = 0;
    let outcome = loop {
        let Some(index) = search.pop() else {
            break Err(NoPath::Exhausted);
        };
        let (node, region) = (search.nodes[index as usize], search.region(index));
        match goal {
            Goal::Place(place) if place.region == region => {
                break Ok(search.trace_back(index, place.voxel));
            }
            Goal::WholeCell(dearest) if node.cost > dearest => break Err(NoPath::Exhausted),
            Goal::WholeCell(_) if regions.is_whole(region.cell) => {
                break Ok(search.trace_back(index, node.entry));
            }
            _ if expansions >= options.most_expansions => break Err(NoPath::TooManySteps),
            _ => search.expand(index),
        }
        expansions += 1;
        if expansions % 256 == 0 {
            meter.hold_memory(search.nodes.len() * BYTES_PER_NODE).await;
        }
        meter.step().await;
    };
    effort.closed += expansions;
    effort.open += search.nodes.len() as u64 - expansions;
    meter.hold_memory(0).await;
    outcome
}

struct Search<'a> {
    regions: &'a Regions,
    ruler: Ruler<'a>,
    weight: f32,
    nodes: Vec<Node>,
    index_of: FxHashMap<u64, u32>,
    /// The bits of a weighted estimate, above a node's index.
    open: BinaryHeap<Reverse<u64>>,
}

impl<'a> Search<'a> {
    fn new(regions: &'a Regions, start: Place, ruler: Ruler<'a>, weight: f32) -> Self {
        const USUAL_NODES: usize = 224;
        let mut search = Self {
            regions,
            ruler,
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
        let Node {
            entry,
            cost,
            parent: before,
            ..
        } = self.nodes[parent as usize];
        let (came_from, mut last) = (self.region(before), None);
        let from = entry.0.as_vec3a();
        let region = self.region(parent);
        self.regions.for_each_gate(region, |gate| {
            // The gates into one region come together, the largest first.
            let is_lesser = last.replace(gate.into) == Some(gate.into);
            if gate.into == came_from || is_lesser && self.ruler.blocked.is_none() {
                return;
            }
            let slot = self.index_of.entry(gate.into.key());
            let known = match &slot {
                Entry::Occupied(slot) => Some(&self.nodes[*slot.get() as usize]),
                Entry::Vacant(_) => None,
            };
            if known.is_some_and(|node| node.closed) {
                return;
            }
            let Way {
                entry,
                cost: step,
                rest,
            } = self.ruler.way_through(region, gate, from);
            let cost = cost + step;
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
