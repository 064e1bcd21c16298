//! A* over single voxels: 26 neighbours, no corner cut, and exactly optimal at weight 1.
//!
//! A search from the start races one from the goal. Around an obstacle one of them is often many
//! times cheaper, and which can't be told beforehand.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::moves::{self, COSTS, ONWARD, STAY, STEPS, UNIT};
use super::pages::{Mark, NodeId, Pages};
use super::{Effort, NoPath};
use crate::steps::Meter;
use crate::voxel::{BitGrid, Voxel};

/// The most scratch memory for one search: about 200 million voxels.
const MEMORY_LIMIT: usize = 1 << 30;

/// Expansions in one direction before the other has its turn, which keeps the caches warm.
const TURN: u64 = 32;

#[derive(Clone, Copy, Debug)]
pub struct FineOptions {
    pub heuristic_weight: f32,
    /// Only paths up to this long, in voxels, are of interest.
    pub longest: f32,
    pub most_expansions: u64,
}

/// The voxels of a path from `start` to `goal`, which must both be free.
pub async fn search_voxels(
    blocked: &BitGrid,
    (start, goal): (Voxel, Voxel),
    options: FineOptions,
    effort: &mut Effort,
    meter: &Meter,
) -> Result<Vec<Voxel>, NoPath> {
    let mut sides = [
        Side::new(start, goal, options),
        Side::new(goal, start, options),
    ];
    let mut expansions = 0;
    let outcome = loop {
        let backward = expansions / TURN % 2 == 1;
        match sides[usize::from(backward)].expand(blocked) {
            Expanded::Goal(node) => {
                let mut path = sides[usize::from(backward)].trace_back(node);
                if !backward {
                    path.reverse();
                }
                break Ok(path);
            }
            Expanded::Nothing => break Err(NoPath::Exhausted),
            Expanded::Node => expansions += 1,
        }
        if expansions >= options.most_expansions {
            break Err(NoPath::TooManySteps);
        }
        if expansions % TURN == 0
            && sides[0].memory_bytes() + sides[1].memory_bytes() > MEMORY_LIMIT
        {
            break Err(NoPath::TooMuchMemory);
        }
        meter.step().await;
    };
    effort.closed += expansions;
    effort.open += sides[0].reached + sides[1].reached - expansions;
    outcome
}

enum Expanded {
    Node,
    Goal(NodeId),
    Nothing,
}

/// The search in one direction.
struct Side {
    goal: Voxel,
    /// The heuristic's weight, times 65,536.
    weight: u64,
    longest: u32,
    pages: Pages,
    /// By estimated total cost, and among equals nearest the goal first.
    open: BinaryHeap<Reverse<(u64, NodeId)>>,
    reached: u64,
}

impl Side {
    fn new(start: Voxel, goal: Voxel, options: FineOptions) -> Self {
        let mut pages = Pages::default();
        let node = pages.node(start);
        *pages.state(node).0 = 0;
        Self {
            goal,
            weight: (options.heuristic_weight * 65_536.0) as u64,
            longest: (options.longest * UNIT as f32) as u32,
            pages,
            open: BinaryHeap::from([Reverse((0, node))]),
            reached: 1,
        }
    }

    #[inline]
    fn expand(&mut self, blocked: &BitGrid) -> Expanded {
        let (node, cost, arrival) = loop {
            let Some(Reverse((_, node))) = self.open.pop() else {
                return Expanded::Nothing;
            };
            let (cost, mark) = self.pages.state(node);
            if !mark.is_closed() {
                mark.close();
                break (node, *cost, mark.arrival());
            }
        };
        let to_goal = self.goal.0 - self.pages.voxel(node).0;
        if to_goal == glam::IVec3::ZERO {
            return Expanded::Goal(node);
        }
        let mut steps = match self.pages.blocked_around(node, blocked) {
            0 => ONWARD[arrival],
            around => moves::allowed(around),
        };
        while steps != 0 {
            let step = steps.trailing_zeros() as usize;
            steps &= steps - 1;
            let cost = cost.saturating_add(COSTS[step]).min(u32::MAX - 1);
            let next = self.pages.neighbour(node, step);
            let (known, mark) = self.pages.state(next);
            if cost >= *known || mark.is_closed() {
                continue;
            }
            let rest = moves::octile(to_goal - STEPS[step]);
            if cost.saturating_add(rest) > self.longest {
                continue;
            }
            self.reached += u64::from(*known == u32::MAX);
            (*known, *mark) = (cost, Mark::open(step));
            let total = u64::from(cost) + ((u64::from(rest) * self.weight) >> 16);
            self.open
                .push(Reverse((total << 28 | u64::from(rest), next)));
        }
        Expanded::Node
    }

    /// The voxels from `node` back to where this side began.
    fn trace_back(&mut self, mut node: NodeId) -> Vec<Voxel> {
        let mut path = vec![self.pages.voxel(node)];
        loop {
            node = match self.pages.state(node).1.arrival() {
                STAY => return path,
                arrival => self.pages.neighbour(node, 26 - arrival),
            };
            path.push(self.pages.voxel(node));
        }
    }

    fn memory_bytes(&self) -> usize {
        self.pages.memory_bytes() + self.open.len() * size_of::<(u64, NodeId)>()
    }
}
