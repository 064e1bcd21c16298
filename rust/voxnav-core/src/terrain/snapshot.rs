//! An immutable state of the height grid, with its cache of dilated grids.

use std::sync::{Arc, Mutex, PoisonError};

use glam::IVec2;

use super::{CostGrid, DilatedGrid, Heights, Lattice};

/// The most cells that an agent's radius may span.
pub const MAX_REACH: i32 = 32;

/// How many dilated grids are cached. Each serves one size of agent.
const MOST_KEPT: usize = 4;

/// The grid at one moment.
pub struct Terrain {
    pub cost_grid: Arc<CostGrid>,
    /// The cells that a script has closed, unless there are none.
    closed: Option<Arc<Vec<bool>>>,
    pub flight_height: f32,
    dilated_grids: Mutex<Vec<Arc<DilatedGrid>>>,
}

impl Terrain {
    pub fn new(
        cost_grid: Arc<CostGrid>,
        closed: Option<Arc<Vec<bool>>>,
        flight_height: f32,
    ) -> Self {
        Self {
            cost_grid,
            closed,
            flight_height,
            dilated_grids: Mutex::default(),
        }
    }

    #[inline]
    pub fn heights(&self) -> &Heights {
        &self.cost_grid.heights
    }

    #[inline]
    pub fn lattice(&self) -> Lattice {
        self.heights().lattice
    }

    /// Whether the cell with this index may be flown over.
    #[inline]
    pub fn is_open(&self, index: usize) -> bool {
        !self.heights().values[index].is_nan()
            && self.closed.as_ref().is_none_or(|closed| !closed[index])
    }

    pub fn is_all_open(&self) -> bool {
        self.closed.is_none() && !self.heights().has_holes
    }

    /// The grid for an agent that covers `reach` cells on each side of its own.
    pub fn dilated_grid(&self, reach: IVec2) -> Arc<DilatedGrid> {
        let mut dilated_grids = self
            .dilated_grids
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = dilated_grids
            .iter()
            .find(|dilated_grid| dilated_grid.reach == reach)
        {
            return known.clone();
        }
        dilated_grids.truncate(MOST_KEPT - 1);
        let closed = (!self.is_all_open()).then(|| {
            (0..self.lattice().area())
                .map(|index| !self.is_open(index))
                .collect()
        });
        dilated_grids.insert(0, Arc::new(DilatedGrid::new(self.heights(), closed, reach)));
        dilated_grids[0].clone()
    }
}
