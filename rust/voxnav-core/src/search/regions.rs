//! A* over regions.
//!
//! A node is a region together with the voxel where it was entered. That voxel is the portal's
//! nearest to the line toward the goal. Costs are measured along straight lines between those
//! voxels, so they follow the real path far better than lines between regions' centres would.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use glam::Vec3A;
use rustc_hash::FxHashMap;

use super::cost_model::{CostModel, PortalStep};
use super::{Effort, LinkEdge, LinkEdges, NoPath, SearchOptions};
use crate::exec::StepCounter;
use crate::view::{CostField, Place, RegionId, Regions, View};
use crate::voxel::Voxel;

/// A node's memory, including its entries in the hash table and the open list, and their spare
/// capacity.
const BYTES_PER_NODE: usize = 80;

#[derive(Clone, Copy)]
struct RegionNode {
    entry: Voxel,
    number: u16,
    closed: bool,
    cost: f32,
    /// The cost plus the straight-line distance to the goal. It decides between two entries into
    /// one region.
    estimate: f32,
    parent: u32,
}

#[derive(Clone, Copy)]
pub enum Goal {
    Place(Place),
    /// The nearest wholly free cell that costs at most this to reach, in voxels.
    WholeCell(f32),
}

/// Finds a path as the start, the voxel at which each region on the way is entered, and the goal.
pub async fn search_regions(
    view: &View,
    (start, goal): (Place, Goal),
    (options, costs): (SearchOptions, Option<&CostField>),
    effort: &mut Effort,
    counter: &StepCounter,
) -> Result<Vec<Voxel>, NoPath> {
    let problem = RegionProblem {
        view,
        start,
        goal,
        options,
        costs,
    };
    run(problem, &(), effort, counter, |search, index, goal| {
        search.trace_back(index, goal)
    })
    .await
}

/// Finds a path that may use links, and returns the ids of the link edges on it, in order.
pub async fn search_links(
    view: &View,
    (start, goal): (Place, Place),
    (options, costs): (SearchOptions, Option<&CostField>),
    edges: &impl LinkEdges,
    effort: &mut Effort,
    counter: &StepCounter,
) -> Result<Vec<u32>, NoPath> {
    let problem = RegionProblem {
        view,
        start,
        goal: Goal::Place(goal),
        options,
        costs,
    };
    run(problem, edges, effort, counter, |search, index, _| {
        search.links_to(index)
    })
    .await
}

/// The inputs of one search over regions.
struct RegionProblem<'a> {
    view: &'a View,
    start: Place,
    goal: Goal,
    options: SearchOptions,
    costs: Option<&'a CostField>,
}

/// Runs the search. `read` builds the result from the final node's index and the final voxel.
async fn run<T>(
    problem: RegionProblem<'_>,
    edges: &impl LinkEdges,
    effort: &mut Effort,
    counter: &StepCounter,
    read: impl Fn(&RegionSearch, u32, Voxel) -> T,
) -> Result<T, NoPath> {
    let RegionProblem {
        view,
        start,
        goal,
        options,
        costs,
    } = problem;
    let regions = view.regions();
    let (toward, weight) = match goal {
        Goal::Place(place) => (place.voxel, options.heuristic_weight),
        Goal::WholeCell(_) => (start.voxel, 0.0),
    };
    let cost_model = CostModel {
        goal: toward.0.as_vec3a(),
        axial: options.axial,
        costs,
        blocked: options.every_crossing.then(|| view.blocked()),
    };
    let mut search = RegionSearch::new(regions, start, cost_model, weight);
    let mut expansions = 0;
    let outcome = loop {
        let Some(index) = search.pop() else {
            break Err(NoPath::Exhausted);
        };
        let (node, region) = (search.nodes[index as usize], search.region(index));
        match goal {
            Goal::Place(place) if place.region == region => {
                break Ok(read(&search, index, place.voxel));
            }
            Goal::WholeCell(max_cost) if node.cost > max_cost => break Err(NoPath::Exhausted),
            Goal::WholeCell(_) if regions.is_whole(region.cell) => {
                break Ok(read(&search, index, node.entry));
            }
            _ if expansions >= options.most_expansions => break Err(NoPath::TooManySteps),
            _ => search.expand(index, edges),
        }
        expansions += 1;
        if expansions % 256 == 0 {
            counter
                .hold_memory(search.nodes.len() * BYTES_PER_NODE)
                .await;
        }
        counter.step().await;
    };
    effort.closed += expansions;
    effort.open += search.nodes.len() as u64 - expansions;
    counter.hold_memory(0).await;
    outcome
}

/// A lower bound on the cost from a voxel to the goal.
fn least_from(Voxel(at): Voxel, goal: Vec3A, edges: &impl LinkEdges) -> f32 {
    let (next, rest) = edges.via(at.as_vec3a()).unwrap_or((goal, 0.0));
    at.as_vec3a().distance(next) + rest
}

struct RegionSearch<'a> {
    regions: &'a Regions,
    cost_model: CostModel<'a>,
    weight: f32,
    nodes: Vec<RegionNode>,
    index_of: FxHashMap<u64, u32>,
    /// The open list. Each entry has the bits of a weighted estimate in its high half, and a node's
    /// index in its low half.
    open: BinaryHeap<Reverse<u64>>,
    /// For a node that was reached by a link: its parent, its entry voxel and the link edge's id.
    /// The record is valid only while the node still has that parent and entry.
    link_taken: FxHashMap<u32, (u32, Voxel, u32)>,
}

impl<'a> RegionSearch<'a> {
    fn new(regions: &'a Regions, start: Place, cost_model: CostModel<'a>, weight: f32) -> Self {
        const USUAL_NODES: usize = 224;
        let mut search = Self {
            regions,
            cost_model,
            weight,
            nodes: Vec::with_capacity(USUAL_NODES),
            index_of: FxHashMap::with_capacity_and_hasher(USUAL_NODES, Default::default()),
            open: BinaryHeap::with_capacity(USUAL_NODES),
            link_taken: FxHashMap::default(),
        };
        search.nodes.push(RegionNode {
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
        let RegionNode { entry, number, .. } = self.nodes[index as usize];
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
    fn expand(&mut self, parent: u32, edges: &impl LinkEdges) {
        let RegionNode {
            entry,
            cost,
            parent: before,
            ..
        } = self.nodes[parent as usize];
        let (came_from, mut last) = (self.region(before), None);
        let from = entry.0.as_vec3a();
        let region = self.region(parent);
        let via = edges.via(from);
        let cost_model = CostModel {
            goal: via.map_or(self.cost_model.goal, |(start, _)| start),
            ..self.cost_model
        };
        let goal = self.cost_model.goal;
        edges.for_each_from(region, |edge| self.take_link(parent, edge, edges));
        self.regions.for_each_portal(region, |portal| {
            // The portals into one region are consecutive, with the largest first.
            let is_lesser = last.replace(portal.into) == Some(portal.into);
            if portal.into == came_from || is_lesser && self.cost_model.blocked.is_none() {
                return;
            }
            let slot = self.index_of.entry(portal.into.key());
            let known = match &slot {
                Entry::Occupied(slot) => Some(&self.nodes[*slot.get() as usize]),
                Entry::Vacant(_) => None,
            };
            if known.is_some_and(|node| node.closed) {
                return;
            }
            let PortalStep {
                entry,
                cost: step,
                rest,
            } = cost_model.way_through(region, portal, from);
            let rest = match via {
                Some(_) => least_from(entry, goal, edges),
                None => rest,
            };
            let cost = cost + step;
            if known.is_some_and(|node| node.estimate <= cost + rest) {
                return;
            }
            let node = RegionNode {
                entry,
                number: portal.into.number,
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

    fn take_link(&mut self, parent: u32, edge: LinkEdge, edges: &impl LinkEdges) {
        let before = self.nodes[parent as usize];
        let cost = before.cost + self.cost_model.cost(before.entry, edge.from) + edge.cost;
        let rest = least_from(edge.to.voxel, self.cost_model.goal, edges);
        let node = RegionNode {
            entry: edge.to.voxel,
            number: edge.to.region.number,
            closed: false,
            cost,
            estimate: cost + rest,
            parent,
        };
        let index = *self
            .index_of
            .entry(edge.to.region.key())
            .or_insert(self.nodes.len() as u32);
        match self.nodes.get_mut(index as usize) {
            Some(known) if known.closed || known.estimate <= node.estimate => return,
            Some(known) => *known = node,
            None => self.nodes.push(node),
        }
        self.link_taken.insert(index, (parent, node.entry, edge.id));
        self.open.push(Reverse(
            u64::from((cost + rest * self.weight).to_bits()) << 32 | u64::from(index),
        ));
    }

    fn links_to(&self, mut index: u32) -> Vec<u32> {
        let mut ids = Vec::new();
        while index != 0 {
            let node = self.nodes[index as usize];
            ids.extend(
                self.link_taken
                    .get(&index)
                    .filter(|(parent, entry, _)| (*parent, *entry) == (node.parent, node.entry))
                    .map(|(.., id)| id),
            );
            index = node.parent;
        }
        ids.reverse();
        ids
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
