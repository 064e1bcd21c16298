//! A* over single voxels, with 26 neighbours and no corner cutting. It is optimal at weight 1.
//!
//! A search from the start races a search from the goal. Round an obstacle one direction is often
//! many times cheaper, and which one can't be predicted.

use super::moves::{self, AXIAL, COSTS, ONWARD, STAY, STEPS, UNIT};
use super::pages::{NodeFlags, NodeId, NodePages};
use super::queue::OpenList;
use super::{Effort, NoPath, SearchOptions};
use crate::exec::StepCounter;
use crate::voxel::{BitGrid, Voxel};

/// The most scratch memory for one search: about 200 million voxels.
const MEMORY_LIMIT: usize = 1 << 30;

/// The expansions in one direction before the other direction gets a turn. Batches keep the CPU
/// caches warm.
const TURN: u64 = 32;

/// The direction that is behind gets one turn in this many.
const ROUND: u64 = 8;

/// The mean rate of cost along a move, which is at least 1.
pub type Rate<'a> = &'a (dyn Fn(Voxel, Voxel) -> f32 + Sync);

#[derive(Clone, Copy)]
pub struct FineOptions<'a> {
    pub search: SearchOptions,
    /// Paths that cost more than this, in voxels, are not searched for.
    pub max_cost: f32,
    pub rate: Option<Rate<'a>>,
}

/// The voxels of a path from `start` to `goal`, which must both be free.
pub async fn search_voxels(
    blocked: &BitGrid,
    (start, goal): (Voxel, Voxel),
    options: FineOptions<'_>,
    effort: &mut Effort,
    counter: &StepCounter,
) -> Result<Vec<Voxel>, NoPath> {
    let mut sides = [
        HalfSearch::new(start, goal, options),
        HalfSearch::new(goal, start, options),
    ];
    let (mut expansions, mut backward) = (0, false);
    let outcome = loop {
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
        if expansions >= options.search.most_expansions {
            break Err(NoPath::TooManySteps);
        }
        if expansions % TURN == 0 {
            backward = is_backward_next(&sides, expansions / TURN);
            match sides[0].memory_bytes() + sides[1].memory_bytes() {
                MEMORY_LIMIT.. => break Err(NoPath::TooMuchMemory),
                bytes => counter.hold_memory(bytes).await,
            }
        }
        counter.step().await;
    };
    effort.closed += expansions;
    effort.open += sides[0].reached + sides[1].reached - expansions;
    for side in &mut sides {
        while side.pages.free_some() {
            counter.yield_now().await;
        }
    }
    counter.hold_memory(0).await;
    outcome
}

/// Chooses the direction for the next turn. At weight 1 both directions' estimates rise to the same
/// length, so the direction with the higher estimate is nearer its end, and gets most turns. At a
/// higher weight that is only a guess. With costs, each direction gets half of the turns.
fn is_backward_next([forward, backward]: &[HalfSearch; 2], turn: u64) -> bool {
    match backward
        .open
        .highest_estimate()
        .cmp(&forward.open.highest_estimate())
    {
        lead if forward.rate.is_none() && lead.is_ne() => {
            lead.is_gt() != turn.is_multiple_of(ROUND)
        }
        _ => turn % 2 == 1,
    }
}

enum Expanded {
    Node,
    Goal(NodeId),
    Nothing,
}

/// The search in one direction.
struct HalfSearch<'a> {
    goal: Voxel,
    /// The heuristic's weight, times 65,536.
    weight: u64,
    max_cost: u32,
    axial: bool,
    /// Whether the weight is 1 and there are no costs, so that every expanded node has its shortest
    /// distance.
    is_plain: bool,
    rate: Option<Rate<'a>>,
    pages: NodePages,
    open: OpenList,
    reached: u64,
}

impl<'a> HalfSearch<'a> {
    fn new(start: Voxel, goal: Voxel, options: FineOptions<'a>) -> Self {
        let mut pages = NodePages::default();
        let node = pages.node(start);
        *pages.state(node).0 = 0;
        Self {
            goal,
            weight: (options.search.heuristic_weight * 65_536.0) as u64,
            max_cost: (options.max_cost * UNIT as f32) as u32,
            axial: options.search.axial,
            is_plain: options.search.heuristic_weight == 1.0 && options.rate.is_none(),
            rate: options.rate,
            pages,
            open: OpenList::new(node),
            reached: 1,
        }
    }

    #[inline]
    fn expand(&mut self, blocked: &BitGrid) -> Expanded {
        let (node, cost, arrival) = loop {
            let Some(node) = self.open.pop() else {
                return Expanded::Nothing;
            };
            let (cost, flags) = self.pages.state(node);
            if !flags.is_closed() {
                flags.close();
                break (node, *cost, flags.arrival());
            }
        };
        let here = self.pages.voxel(node);
        let to_goal = self.goal.0 - here.0;
        if to_goal == glam::IVec3::ZERO {
            return Expanded::Goal(node);
        }
        let mut steps = match self.pages.blocked_around(node, blocked) {
            around if self.axial => !around & AXIAL,
            around if self.is_plain => moves::canonical(arrival, around),
            0 if self.rate.is_none() => ONWARD[arrival],
            around => moves::allowed(around),
        };
        while steps != 0 {
            let step = steps.trailing_zeros() as usize;
            steps &= steps - 1;
            let next = self.pages.neighbour(node, step);
            let (known, flags) = self.pages.state(next);
            let mut cost = cost.saturating_add(COSTS[step]).min(u32::MAX - 1);
            if cost >= *known || flags.is_closed() {
                continue;
            }
            let rest = match self.axial {
                true => (to_goal - STEPS[step]).abs().element_sum() as u32 * UNIT,
                false => moves::octile(to_goal - STEPS[step]),
            };
            let is_useless =
                |cost: u32| cost >= *known || cost.saturating_add(rest) > self.max_cost;
            if is_useless(cost) {
                continue;
            }
            if let Some(rate) = self.rate {
                let extra = (rate(here, Voxel(here.0 + STEPS[step])) - 1.0) * COSTS[step] as f32;
                cost = cost.saturating_add((extra + 0.5) as u32).min(u32::MAX - 1);
                if is_useless(cost) {
                    continue;
                }
            }
            self.reached += u64::from(*known == u32::MAX);
            (*known, *flags) = (cost, NodeFlags::open(step));
            let total = u64::from(cost) + ((u64::from(rest) * self.weight) >> 16);
            self.open.push(next, total, rest);
        }
        Expanded::Node
    }

    /// The voxels from `node` back to this search's start.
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
        self.pages.memory_bytes() + self.open.memory_bytes()
    }
}
