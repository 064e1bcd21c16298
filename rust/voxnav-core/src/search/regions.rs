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
use super::guide::Guide;
use super::{Corridor, Effort, LinkEdges, NoPath, SearchOptions};
use crate::exec::StepCounter;
use crate::view::{CostField, Passage, Passages, Place, RegionId, Regions, View};
use crate::voxel::{MapPoint, Voxel};

/// A node's memory, including its entries in the hash table and the open list, and their spare
/// capacity.
const BYTES_PER_NODE: usize = 80;

/// The cost of entering a passage, in voxels. An agent must slow down there, so a passage has to save
/// more than a corner's width.
pub const PASSAGE_TOLL: f32 = 2.0;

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

/// Finds a path as the start, the point at which each region on the way is entered, and the goal.
pub async fn search_regions(
    view: &View,
    (start, goal): (Place, Goal),
    (options, costs): (SearchOptions, Option<&CostField>),
    effort: &mut Effort,
    counter: &StepCounter,
) -> Result<Corridor, NoPath> {
    let problem = RegionProblem {
        view,
        start,
        goal,
        options,
        costs,
    };
    run(problem, &(), effort, counter, |search, index, goal| {
        search.trace_back(index, [view.point_of(start), goal])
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

/// Runs the search. `read` builds the result from the final node's index and the final point.
async fn run<T>(
    problem: RegionProblem<'_>,
    edges: &impl LinkEdges,
    effort: &mut Effort,
    counter: &StepCounter,
    read: impl Fn(&RegionSearch, u32, MapPoint) -> T,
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
    let discount = costs.and_then(|it| it.discount(toward.centre()));
    let weight = costs.map_or(weight, |_| SearchOptions::weight_among_costs(weight));
    let cost_model = CostModel {
        discount: discount.as_ref(),
        goal: toward.0.as_vec3a(),
        axial: options.axial,
        costs,
        blocked: options.every_crossing.then(|| view.blocked()),
    };
    let mut search = RegionSearch::new(view, start, cost_model, weight);
    if let Goal::Place(goal) = goal
        && edges.is_empty()
    {
        search.guide = Guide::new(view, goal);
    }
    let mut expansions = 0;
    let outcome = loop {
        let Some(index) = search.pop() else {
            break Err(NoPath::Exhausted);
        };
        let (node, region) = (search.nodes[index as usize], search.region(index));
        match goal {
            Goal::Place(place) if place.region == region => {
                break Ok(read(&search, index, view.point_of(place)));
            }
            Goal::WholeCell(max_cost) if node.cost > max_cost => break Err(NoPath::Exhausted),
            Goal::WholeCell(_) if !region.is_node() && regions.is_whole(region.cell) => {
                break Ok(read(&search, index, node.entry.centre()));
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
    passages: Option<&'a Passages>,
    guide: Option<Guide<'a>>,
    cost_model: CostModel<'a>,
    weight: f32,
    nodes: Vec<RegionNode>,
    index_of: FxHashMap<u64, u32>,
    /// The open list. Each entry has the bits of a weighted estimate in its high half, and a node's
    /// index in its low half.
    open: BinaryHeap<Reverse<u64>>,
    /// For a node that was reached by a shortcut: its parent, its entry voxel and the shortcut.
    /// The record is valid only while the node still has that parent and entry.
    shortcut_taken: FxHashMap<u32, (u32, Voxel, Shortcut<'a>)>,
}

/// A way into a region that is no portal.
#[derive(Clone, Copy)]
enum Shortcut<'a> {
    /// A link edge's id.
    Link(u32),
    Passage(&'a Passage),
}

impl<'a> RegionSearch<'a> {
    fn new(view: &'a View, start: Place, cost_model: CostModel<'a>, weight: f32) -> Self {
        const USUAL_NODES: usize = 224;
        let mut search = Self {
            regions: view.regions(),
            passages: Some(view.passages()).filter(|it| !it.is_empty()),
            guide: None,
            cost_model,
            weight,
            nodes: Vec::with_capacity(USUAL_NODES),
            index_of: FxHashMap::with_capacity_and_hasher(USUAL_NODES, Default::default()),
            open: BinaryHeap::with_capacity(USUAL_NODES),
            shortcut_taken: FxHashMap::default(),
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
        edges.for_each_from(region, |edge| {
            let to = (edge.to.voxel, edge.to.region);
            self.take(
                parent,
                (edge.from, to, edge.cost),
                Shortcut::Link(edge.id),
                edges,
            );
        });
        for passage in self.passages.map_or(&[][..], |it| it.from(region)) {
            let (from, to) = (passage.from(), passage.to());
            let rate = (self.cost_model.costs).map_or(1.0, |it| it.mean_rate(from.point, to.point));
            // A node's voxel stands for it in estimates, so the step is at least as long as that says.
            let length = passage
                .length()
                .max(from.voxel.centre().distance(to.voxel.centre()));
            let toll = if region.is_node() { 0.0 } else { PASSAGE_TOLL };
            let step = (from.voxel, (to.voxel, to.region), length * rate + toll);
            self.take(parent, step, Shortcut::Passage(passage), edges);
        }
        if region.is_node() {
            return;
        }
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
            let (cost, least) = (cost + step, cost_model.discounted(entry, rest));
            if known.is_some_and(|node| node.estimate <= cost + least) {
                return;
            }
            let node = RegionNode {
                entry,
                number: portal.into.number,
                closed: false,
                cost,
                estimate: cost + least,
                parent,
            };
            let index = *slot.or_insert(self.nodes.len() as u32);
            match self.nodes.get_mut(index as usize) {
                Some(known) => *known = node,
                None => self.nodes.push(node),
            }
            let rest = self.guide.map_or(least, |guide| {
                cost_model.discounted(entry, guide.raise(rest, portal.into, entry))
            });
            let weighted = cost + rest * self.weight;
            self.open.push(Reverse(
                u64::from(weighted.to_bits()) << 32 | u64::from(index),
            ));
        });
    }

    /// Goes from a node's entry to the voxel `from`, and by a shortcut of some cost into a region.
    fn take(
        &mut self,
        parent: u32,
        (from, (entry, into), cost): (Voxel, (Voxel, RegionId), f32),
        shortcut: Shortcut<'a>,
        edges: &impl LinkEdges,
    ) {
        let before = self.nodes[parent as usize];
        let cost = before.cost + self.cost_model.cost(before.entry, from) + cost;
        let rest = least_from(entry, self.cost_model.goal, edges);
        let node = RegionNode {
            entry,
            number: into.number,
            closed: false,
            cost,
            estimate: cost + self.cost_model.discounted(entry, rest),
            parent,
        };
        let index = *(self.index_of.entry(into.key())).or_insert(self.nodes.len() as u32);
        match self.nodes.get_mut(index as usize) {
            Some(known) if known.closed || known.estimate <= node.estimate => return,
            Some(known) => *known = node,
            None => self.nodes.push(node),
        }
        self.shortcut_taken.insert(index, (parent, entry, shortcut));
        let rest = self
            .guide
            .map_or(rest, |guide| guide.raise(rest, into, entry));
        let rest = self.cost_model.discounted(entry, rest);
        self.open.push(Reverse(
            u64::from((cost + rest * self.weight).to_bits()) << 32 | u64::from(index),
        ));
    }

    /// The nodes from `index` back to the start, without the start, each with the shortcut that
    /// leads to it.
    fn back_from(&self, index: u32) -> impl Iterator<Item = (RegionNode, Option<Shortcut<'a>>)> {
        let indices =
            std::iter::successors(Some(index), |it| Some(self.nodes[*it as usize].parent));
        indices.take_while(|index| *index != 0).map(|index| {
            let node = self.nodes[index as usize];
            let taken = self.shortcut_taken.get(&index);
            let taken =
                taken.filter(|(parent, entry, _)| (*parent, *entry) == (node.parent, node.entry));
            (node, taken.map(|(.., shortcut)| *shortcut))
        })
    }

    fn links_to(&self, index: u32) -> Vec<u32> {
        let ids = self
            .back_from(index)
            .filter_map(|(_, shortcut)| match shortcut {
                Some(Shortcut::Link(id)) => Some(id),
                _ => None,
            });
        let mut ids: Vec<_> = ids.collect();
        ids.reverse();
        ids
    }

    fn trace_back(&self, index: u32, [start, goal]: [MapPoint; 2]) -> Corridor {
        let (mut points, mut passage_legs) = (Vec::with_capacity(32), Vec::new());
        points.push(goal);
        let mut add = |point: MapPoint, is_passage: bool| {
            if points.last() != Some(&point) {
                passage_legs.extend(is_passage.then_some(points.len() - 1));
                points.push(point);
            }
        };
        for (node, shortcut) in self.back_from(index) {
            match shortcut {
                Some(Shortcut::Passage(passage)) => {
                    (passage.points().rev().enumerate()).for_each(|(index, it)| add(it, index > 0));
                }
                _ => add(node.entry.centre(), false),
            }
        }
        add(start, false);
        points.reverse();
        Corridor {
            points,
            passage_legs,
        }
    }
}
