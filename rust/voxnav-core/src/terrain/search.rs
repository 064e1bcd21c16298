//! A* over the height grid's cells, and string pulling of its result.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec2, Vec2};

use super::cost_grid::STEPS;
use super::{Airspace, CostGrid, DilatedGrid};
use crate::exec::StepCounter;
use crate::search::{Effort, NoPath, SearchOptions};

/// Scratch memory is allocated in pages of 8 × 8 cells, so that it grows with the search and not
/// with the grid.
const PAGE_SHIFT: i32 = 3;
const PAGE: usize = 1 << (2 * PAGE_SHIFT);

#[derive(Clone, Copy)]
struct CellNode {
    cost: f32,
    /// The index in [`STEPS`] of the step that led to this node.
    step: u8,
    is_closed: bool,
}

struct CellNodes {
    width: i32,
    /// Each page's index in `pages` plus 1, or 0 if it is not allocated.
    slots: Vec<u32>,
    pages: Vec<[CellNode; PAGE]>,
}

impl CellNodes {
    #[inline]
    fn at(&mut self, cell: IVec2) -> &mut CellNode {
        let (page, within) = (cell >> PAGE_SHIFT, cell & ((1 << PAGE_SHIFT) - 1));
        let slot = &mut self.slots[(page.y * self.width + page.x) as usize];
        if *slot == 0 {
            self.pages.push(
                [CellNode {
                    cost: f32::INFINITY,
                    step: 0,
                    is_closed: false,
                }; PAGE],
            );
            *slot = self.pages.len() as u32;
        }
        &mut self.pages[*slot as usize - 1][(within.y << PAGE_SHIFT | within.x) as usize]
    }
}

/// The cells from `start` to `goal`, which must be open. At a weight of 1 no chain of steps is cheaper.
pub async fn search(
    (cost_grid, dilated_grid): (&CostGrid, &DilatedGrid),
    (start, goal): (IVec2, IVec2),
    options: SearchOptions,
    effort: &mut Effort,
    counter: &StepCounter,
) -> Result<Vec<IVec2>, NoPath> {
    let (lattice, lengths) = (dilated_grid.lattice, cost_grid.step_lengths());
    // The landmarks are computed on the undilated heights. For a wider agent they give a good
    // estimate, but not a lower bound.
    let uses_landmarks = dilated_grid.reach == IVec2::ZERO || options.heuristic_weight > 1.0;
    while uses_landmarks && !cost_grid.has_landmarks() && !counter.may_block() {
        counter.wait().await;
    }
    let landmarks = if uses_landmarks {
        cost_grid.landmarks()
    } else {
        &[]
    };
    let (goal_height, goal_landmark_costs) = (
        dilated_grid.height(goal),
        landmarks.get(lattice.index(goal)),
    );
    let diagonal = if options.axial {
        lengths[0] + lengths[2]
    } else {
        lengths[4]
    };
    let estimate = |cell: IVec2, height: f32| {
        let direct = cost_grid.distance(goal - cell, diagonal)
            + cost_grid.cost_of_rise(goal_height - height);
        goal_landmark_costs.map_or(direct, |to| {
            direct.max(cost_grid.least_between(
                &landmarks[lattice.index(cell)],
                to,
                goal_height - height,
            ))
        })
    };
    let weight = options.heuristic_weight * dilated_grid.least_rate();
    let width = ((lattice.count - 1) >> PAGE_SHIFT) + 1;
    let mut nodes = CellNodes {
        width,
        slots: vec![0; (width * width) as usize],
        pages: Vec::with_capacity(32),
    };
    let key = |total: f32, cell: IVec2| {
        Reverse(u64::from(total.to_bits()) << 32 | (cell.y as u64) << 16 | cell.x as u64)
    };
    let (mut open, mut expansions, mut reached) = (BinaryHeap::with_capacity(256), 0, 1);
    nodes.at(start).cost = 0.0;
    open.push(key(0.0, start));
    let outcome = loop {
        let Some(Reverse(entry)) = open.pop() else {
            break Err(NoPath::Exhausted);
        };
        let cell = IVec2::new(i32::from(entry as u16), i32::from((entry >> 16) as u16));
        let node = nodes.at(cell);
        if std::mem::replace(&mut node.is_closed, true) {
            continue;
        }
        if cell == goal {
            break Ok(());
        }
        if expansions >= options.most_expansions {
            break Err(NoPath::TooManySteps);
        }
        let (cost, from) = (node.cost, dilated_grid.height(cell));
        for (index, step) in STEPS
            .into_iter()
            .enumerate()
            .take(if options.axial { 4 } else { 8 })
        {
            let next = cell + step;
            let is_open = || {
                [next, next.with_x(cell.x), next.with_y(cell.y)]
                    .iter()
                    .all(|at| dilated_grid.label(*at) != 0)
            };
            if !lattice.contains(next) || !(dilated_grid.is_all_open() || is_open()) {
                continue;
            }
            let (height, node) = (dilated_grid.height(next), nodes.at(next));
            let mut cost = cost
                + dilated_grid.priced(cost_grid.cost(lengths[index], from, height), cell, next);
            if index >= 4 && cost < node.cost {
                cost += dilated_grid.cost_of_corners(cost_grid, cell, next);
            }
            if cost < node.cost && !node.is_closed {
                reached += u64::from(node.cost == f32::INFINITY);
                (node.cost, node.step) = (cost, index as u8);
                open.push(key(cost + weight * estimate(next, height), next));
            }
        }
        expansions += 1;
        if expansions % 1024 == 0 {
            counter
                .hold_memory(size_of_val(&*nodes.pages) + 8 * open.len())
                .await;
        }
        counter.step().await;
    };
    (effort.closed, effort.open) = (
        effort.closed + expansions,
        effort.open + reached - expansions,
    );
    counter.hold_memory(0).await;
    outcome?;
    let mut cells: Vec<_> = std::iter::successors(Some(goal), |cell| {
        (*cell != start).then(|| *cell - STEPS[usize::from(nodes.at(*cell).step)])
    })
    .collect();
    cells.reverse();
    Ok(cells)
}

/// Removes points from a track wherever a straight line that is open and no more costly can skip
/// them.
pub async fn pulled(
    air: &Airspace,
    dilated_grid: &DilatedGrid,
    points: &[Vec2],
    counter: &StepCounter,
) -> Vec<Vec2> {
    let cost = |from: usize, to: usize| {
        dilated_grid.cost(&air.terrain.cost_grid, points[from], points[to])
    };
    let mut costs = Vec::with_capacity(points.len());
    costs.push(0.0);
    (1..points.len()).for_each(|to| costs.push(costs[to - 1] + cost(to - 1, to)));
    let (mut track, mut at, last) = (vec![points[0]], 0, points.len() - 1);
    while at < last {
        // Double the stride until the line is rejected, and then bisect.
        let (mut seen, mut hidden) = (at + 1, last + 1);
        while hidden - seen > 1 {
            let next = if hidden > last {
                (2 * seen - at).min(last)
            } else {
                seen.midpoint(hidden)
            };
            let is_allowed = cost(at, next) <= (costs[next] - costs[at]) * 1.0001
                && air.is_open(points[at], points[next])
                && !hides_cliff(air, dilated_grid, points[at], points[next])
                && !hides_price(air, dilated_grid, &points[at..=next]);
            *(if is_allowed { &mut seen } else { &mut hidden }) = next;
            counter.step().await;
        }
        track.push(points[seen]);
        at = seen;
    }
    track
}

/// Whether a straight line clips a cliff between the cells that [`DilatedGrid::cost`] samples.
fn hides_cliff(air: &Airspace, dilated_grid: &DilatedGrid, from: Vec2, to: Vec2) -> bool {
    let (count, cell_after) = dilated_grid.steps(from, to);
    let (heights, cliff) = (air.terrain.heights(), air.terrain.cost_grid.cliff_height());
    heights.highest - heights.lowest > cliff
        && !air.all_under(from, to, |cell, enter, leave| {
            let mut steps =
                (enter * count as f32) as i32..=((leave * count as f32) as i32 + 1).min(count);
            let height = heights.values[cell];
            height.is_nan()
                || steps.any(|step| height <= dilated_grid.height(cell_after(step)) + cliff)
        })
}

/// Whether the straight line along a track clips something costly that the track stays out of.
fn hides_price(air: &Airspace, dilated_grid: &DilatedGrid, track: &[Vec2]) -> bool {
    let lattice = dilated_grid.lattice;
    let is_on_track = |feature| {
        track
            .iter()
            .any(|at| dilated_grid.costly_feature(lattice.cell_at(*at)) == Some(feature))
    };
    dilated_grid.has_prices()
        && !air.all_under(track[0], track[track.len() - 1], |index, _, _| {
            let cell = IVec2::new(index as i32 % lattice.count, index as i32 / lattice.count);
            dilated_grid.costly_feature(cell).is_none_or(is_on_track)
        })
}
