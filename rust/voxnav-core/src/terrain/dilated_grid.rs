//! The height grid, dilated for agents of one size. Each cell has the highest ground under an agent
//! at its centre, and is open if every cell under that agent is open.

use std::sync::Arc;

use glam::{IVec2, Vec2};

use rustc_hash::FxHashMap;

use super::cost_grid::STEPS;
use super::overlay::Price;
use super::{CostGrid, Heights, Lattice};

pub struct DilatedGrid {
    pub(super) reach: IVec2,
    pub(super) lattice: Lattice,
    pub(super) heights: Arc<[f32]>,
    /// Each cell's connected component, counted from 1, or 0 for a closed cell. Empty if all cells
    /// are open.
    labels: Arc<[u32]>,
    prices: FxHashMap<IVec2, Price>,
}

/// Replaces each value by the greatest within `reach`.
fn grow<T: Copy>(values: &mut Vec<T>, lattice: Lattice, reach: IVec2, greater: impl Fn(T, T) -> T) {
    for axis in IVec2::AXES {
        let (mut grown, wanted) = (0, reach.dot(axis));
        while grown < wanted {
            // Values dilated by g cells can be dilated by up to g + 1 more in one pass, without a
            // gap at the border.
            let by = (grown + 1).min(wanted - grown);
            let at = |cell: IVec2| {
                values[lattice.index(cell.clamp(IVec2::ZERO, IVec2::splat(lattice.count - 1)))]
            };
            let cells =
                (0..lattice.count).flat_map(|z| (0..lattice.count).map(move |x| IVec2::new(x, z)));
            *values = cells
                .map(|cell| {
                    greater(
                        at(cell),
                        greater(at(cell - axis * by), at(cell + axis * by)),
                    )
                })
                .collect();
            grown += by;
        }
    }
}

impl DilatedGrid {
    /// `closed` has a flag for each cell, or is `None` if all cells are open.
    pub(super) fn new(ground: &Heights, closed: Option<Vec<bool>>, reach: IVec2) -> Self {
        let (lattice, mut heights) = (ground.lattice, ground.values.clone());
        if reach != IVec2::ZERO {
            let mut grown = heights.to_vec();
            grow(&mut grown, lattice, reach, f32::max);
            heights = grown.into();
        }
        let mut labels = Vec::new();
        if let Some(mut closed) = closed {
            grow(&mut closed, lattice, reach, |a, b| a || b);
            labels = label(lattice, &closed);
        }
        Self {
            reach,
            lattice,
            heights,
            labels: labels.into(),
            prices: FxHashMap::default(),
        }
    }

    pub(super) fn with(&self, heights: Arc<[f32]>, prices: FxHashMap<IVec2, Price>) -> Self {
        Self {
            heights,
            prices,
            labels: self.labels.clone(),
            ..*self
        }
    }

    /// No cost is multiplied by less.
    pub(super) fn least_rate(&self) -> f32 {
        self.prices
            .values()
            .fold(1.0, |least, it| least.min(it.rate))
    }

    /// The feature that makes a cell costly, if any does.
    pub(super) fn costly_feature(&self, cell: IVec2) -> Option<usize> {
        let price = self
            .prices
            .get(&cell)
            .filter(|it| it.rate > 1.0 || it.enter_cost > 0.0);
        price.map(|it| it.feature)
    }

    pub(super) fn has_prices(&self) -> bool {
        !self.prices.is_empty()
    }

    /// The cost of a step between two cells with their obstacles and areas, given that without them.
    #[inline]
    pub(super) fn priced(&self, cost: f32, from: IVec2, to: IVec2) -> f32 {
        if self.prices.is_empty() {
            return cost;
        }
        let [from, to] = [from, to].map(|cell| self.prices.get(&cell));
        let entered = to.filter(|to| from.is_none_or(|from| from.feature != to.feature));
        let [before, after] = [from, to].map(|it| it.map_or(1.0, |it| it.rate));
        cost * before.midpoint(after) + entered.map_or(0.0, |it| it.enter_cost)
    }

    /// A cell's connected component, or 0 for a closed cell. A route exists between cells of the
    /// same component.
    #[inline]
    pub fn label(&self, cell: IVec2) -> u32 {
        if self.labels.is_empty() {
            1
        } else {
            self.labels[self.lattice.index(cell)]
        }
    }

    pub(super) fn is_all_open(&self) -> bool {
        self.labels.is_empty()
    }

    #[inline]
    pub(super) fn height(&self, cell: IVec2) -> f32 {
        self.heights[self.lattice.index(cell)]
    }

    /// The point nearest `point`, within `limit` metres, that lies in a cell of a `wanted`
    /// component, and from which an agent of this radius can reach that cell's centre.
    pub fn nearest(
        &self,
        point: Vec2,
        radius: f32,
        limit: f32,
        wanted: impl Fn(u32) -> bool,
    ) -> Option<Vec2> {
        let (Lattice { cell: side, count }, own) = (self.lattice, self.lattice.cell_at(point));
        let room = ((self.reach.as_vec2() + 0.5) * side - radius).min(side * 0.5) * 0.998;
        let (mut best, mut least) = (None, limit);
        for ring in 0..count {
            if (ring - 1) as f32 * side.min_element() > least {
                break;
            }
            let border = (-ring..=ring)
                .flat_map(|along| [(along, ring), (along, -ring), (ring, along), (-ring, along)]);
            for cell in border
                .map(|offset| own + IVec2::from(offset))
                .filter(|cell| self.lattice.contains(*cell) && wanted(self.label(*cell)))
            {
                let centre = self.lattice.centre(cell);
                let near = centre + (point - centre).clamp(-room, room);
                if near.distance(point) <= least {
                    (best, least) = (Some(near), near.distance(point));
                }
            }
        }
        best
    }

    /// Divides a straight line into steps of about one cell. Returns their number, and a function
    /// that gives the cell after a number of steps.
    pub(super) fn steps(&self, from: Vec2, to: Vec2) -> (i32, impl Fn(i32) -> IVec2) {
        let (first, last) = (self.lattice.cell_at(from), self.lattice.cell_at(to));
        let count = (last - first).abs().max_element().max(1);
        let origin = from / self.lattice.cell;
        let stride = (to - from) / (count as f32 * self.lattice.cell);
        (count, move |step| match step == count {
            true => last,
            false => (origin + stride * step as f32)
                .as_ivec2()
                .min(IVec2::splat(self.lattice.count - 1)),
        })
    }

    /// The extra cost of a diagonal step, for the corners of the two cells that it passes between.
    #[inline]
    pub(super) fn cost_of_corners(&self, cost_grid: &CostGrid, from: IVec2, to: IVec2) -> f32 {
        let highest = |a, b| self.height(a).max(self.height(b));
        cost_grid.cost_of_cliff(highest(to.with_x(from.x), to.with_y(from.y)) - highest(from, to))
    }

    /// The cost of a straight line, summed over steps of about one cell.
    pub fn cost(&self, cost_grid: &CostGrid, from: Vec2, to: Vec2) -> f32 {
        let (count, cell_after) = self.steps(from, to);
        let length = from.distance(to) / count as f32;
        let (mut before, mut sum) = (cell_after(0), 0.0);
        for cell in (1..=count).map(cell_after) {
            // The line can graze a hole that the agent keeps clear of.
            let cell = if self.height(cell).is_nan() {
                before
            } else {
                cell
            };
            sum += self.priced(
                cost_grid.cost(length, self.height(before), self.height(cell)),
                before,
                cell,
            );
            if count == 1 {
                sum += self.cost_of_corners(cost_grid, before, cell);
            }
            before = cell;
        }
        sum
    }
}

/// Labels the connected components. No step cuts a corner, so steps along the axes find every
/// connection.
fn label(lattice: Lattice, closed: &[bool]) -> Vec<u32> {
    let (mut labels, mut count, mut open) = (vec![0; closed.len()], 0, Vec::new());
    for first in 0..closed.len() {
        if closed[first] || labels[first] != 0 {
            continue;
        }
        count += 1;
        labels[first] = count;
        open.push(IVec2::new(
            first as i32 % lattice.count,
            first as i32 / lattice.count,
        ));
        while let Some(cell) = open.pop() {
            for next in STEPS[..4]
                .iter()
                .map(|step| cell + *step)
                .filter(|next| lattice.contains(*next))
            {
                let index = lattice.index(next);
                if !closed[index] && labels[index] == 0 {
                    labels[index] = count;
                    open.push(next);
                }
            }
        }
    }
    labels
}
