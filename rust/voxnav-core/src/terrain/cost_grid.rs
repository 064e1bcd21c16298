//! The cost of a step over the height grid, and the heuristic for the remaining cost.
//!
//! Distance alone is a weak heuristic where height costs as much as distance. So the exact costs
//! from eight landmarks on the border are stored, and the triangle inequality gives a far better
//! bound (the ALT heuristic). Closing cells only makes routes more costly, so the bound stays
//! valid.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Arc, OnceLock};

use glam::{IVec2, Vec2, Vec4};

use super::Heights;
use crate::exec::WorkersHandle;
use crate::exec::parallel::{IntoParallelRefIterator, ParallelIterator};

/// The most cells along the side of a grid that has landmarks. They take 32 bytes per cell.
const MAX_LANDMARK_GRID: i32 = 2048;

/// The steps along the axes come first.
pub(super) const STEPS: [IVec2; 8] = [
    IVec2::X,
    IVec2::NEG_X,
    IVec2::Y,
    IVec2::NEG_Y,
    IVec2::ONE,
    IVec2::NEG_ONE,
    IVec2::new(1, -1),
    IVec2::new(-1, 1),
];

/// The weights of the cost terms. No weight is negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    pub altitude: f32,
    pub climb: f32,
    pub descent: f32,
}

/// A cell's cost from each landmark, or NaN if it is unreachable.
pub(super) type LandmarkCosts = [Vec4; 2];

/// A height grid with its cost weights and landmarks.
pub struct CostGrid {
    pub heights: Heights,
    pub weights: Weights,
    /// What one metre of ground height adds to the cost of one metre of travel.
    altitude_rate: f32,
    landmarks: Arc<OnceLock<Vec<LandmarkCosts>>>,
}

impl CostGrid {
    pub fn new(heights: Heights, weights: Weights) -> Self {
        // Use at least a cell's size as the range, or the smallest bump on a plain would cost as
        // much as a mountain.
        let span = (heights.highest - heights.lowest).max(heights.lattice.cell.max_element());
        Self {
            altitude_rate: weights.altitude / span,
            heights,
            weights,
            landmarks: Arc::default(),
        }
    }

    /// The same prices and landmarks, with some cells raised.
    pub(super) fn with_heights(&self, heights: Heights) -> Self {
        Self {
            heights,
            landmarks: self.landmarks.clone(),
            ..*self
        }
    }

    /// The cost of one horizontal metre over ground of this height.
    #[inline]
    pub fn rate(&self, height: f32) -> f32 {
        1.0 + self.altitude_rate * (height - self.heights.lowest)
    }

    /// The cost of flying `length` metres from ground of height `from` to ground of height `to`.
    #[inline]
    pub fn cost(&self, length: f32, from: f32, to: f32) -> f32 {
        length * self.rate((from + to) * 0.5) + self.cost_of_rise(to - from)
    }

    #[inline]
    pub(super) fn cost_of_rise(&self, rise: f32) -> f32 {
        (self.weights.climb * rise).max(-self.weights.descent * rise)
    }

    /// Ground that is this much higher than the cells of a route counts as a cliff beside that
    /// route.
    #[inline]
    pub(super) fn cliff_height(&self) -> f32 {
        self.heights.lattice.cell.max_element()
    }

    /// The cost of passing over ground that is `rise` higher than both ends of a step. It is 0
    /// unless that ground is a cliff.
    #[inline]
    pub(super) fn cost_of_cliff(&self, rise: f32) -> f32 {
        (self.weights.climb + self.weights.descent) * (rise - self.cliff_height()).max(0.0)
    }

    pub(super) fn step_lengths(&self) -> [f32; 8] {
        STEPS.map(|step| (step.as_vec2() * self.heights.lattice.cell).length())
    }

    /// Each cell's landmark costs, computed on first use. The slice is empty for a grid that is too
    /// large for landmarks.
    pub(super) fn landmarks(&self) -> &[LandmarkCosts] {
        self.landmarks.get_or_init(|| {
            self.landmark_costs(|landmarks| {
                landmarks.iter().map(|at| self.costs_from(*at)).collect()
            })
        })
    }

    pub fn has_landmarks(&self) -> bool {
        self.landmarks.get().is_some()
    }

    /// Computes the landmark costs on the current thread pool.
    pub fn with_landmarks(self) -> Self {
        let landmarks = self.landmark_costs(|landmarks| {
            landmarks
                .par_iter()
                .map(|at| self.costs_from(*at))
                .collect()
        });
        Self {
            landmarks: Arc::new(landmarks.into()),
            ..self
        }
    }

    /// Computes the landmark costs on a worker, unless the grid is dropped first. Without workers,
    /// it computes them at once.
    pub fn build_landmarks_on(self: &Arc<Self>, workers: &WorkersHandle) {
        let cost_grid = Arc::downgrade(self);
        workers.spawn_copies(1, move || {
            cost_grid.upgrade().inspect(|cost_grid| {
                cost_grid.landmarks();
            });
        });
        if workers.spare_threads() == 0 {
            self.landmarks();
        }
    }

    fn landmark_costs(
        &self,
        costs_from: impl Fn(&[IVec2; 8]) -> Vec<Vec<f32>>,
    ) -> Vec<LandmarkCosts> {
        let lattice = self.heights.lattice;
        if lattice.count > MAX_LANDMARK_GRID {
            return Vec::new();
        }
        let costs = costs_from(&STEPS.map(|side| (side + 1) * (lattice.count - 1) / 2));
        (0..lattice.area())
            .map(|cell| {
                [0, 4].map(|first| {
                    Vec4::from_array(std::array::from_fn(|offset| costs[first + offset][cell]))
                })
            })
            .collect()
    }

    /// Dijkstra's algorithm, from the ground nearest a cell. A step costs the mean of its two
    /// directions, since the difference between them sums to the same value on any route.
    fn costs_from(&self, near: IVec2) -> Vec<f32> {
        let Heights {
            lattice, values, ..
        } = &self.heights;
        let coords =
            |index: usize| IVec2::new(index as i32 % lattice.count, index as i32 / lattice.count);
        let start = (0..values.len())
            .filter(|index| !values[*index].is_nan())
            .min_by_key(|index| coords(*index).distance_squared(near));
        let (mut costs, lengths) = (vec![f32::NAN; values.len()], self.step_lengths());
        let per_metre = self.weights.climb.midpoint(self.weights.descent);
        let mut open: BinaryHeap<_> = start
            .into_iter()
            .map(|start| {
                costs[start] = 0.0;
                Reverse(start as u64)
            })
            .collect();
        while let Some(Reverse(key)) = open.pop() {
            let (index, cost) = (key as u32 as usize, f32::from_bits((key >> 32) as u32));
            if cost > costs[index] {
                continue;
            }
            for (cell, length) in STEPS
                .map(|step| coords(index) + step)
                .into_iter()
                .zip(lengths)
                .filter(|(cell, _)| lattice.contains(*cell))
            {
                let (next, from) = (lattice.index(cell), values[index]);
                let total = cost
                    + length * self.rate((from + values[next]) * 0.5)
                    + per_metre * (values[next] - from).abs();
                if total < costs[next] || costs[next].is_nan() && !total.is_nan() {
                    costs[next] = total;
                    open.push(Reverse(u64::from(total.to_bits()) << 32 | next as u64));
                }
            }
        }
        costs
    }

    /// A lower bound on the cost between two cells with these landmark costs, whose heights differ
    /// by `rise`.
    #[inline]
    pub(super) fn least_between(&self, from: &LandmarkCosts, to: &LandmarkCosts, rise: f32) -> f32 {
        let gap = |half: usize| {
            let gap = (from[half] - to[half]).abs();
            Vec4::select(gap.cmpgt(Vec4::ZERO), gap, Vec4::ZERO)
        };
        gap(0).max(gap(1)).max_element() + (self.weights.climb - self.weights.descent) * 0.5 * rise
    }

    /// The length of the shortest chain of steps across `offset` cells, in metres.
    #[inline]
    pub(super) fn distance(&self, offset: IVec2, diagonal: f32) -> f32 {
        let (offset, both) = (offset.abs(), offset.abs().min_element());
        both as f32 * diagonal + Vec2::dot((offset - both).as_vec2(), self.heights.lattice.cell)
    }
}
