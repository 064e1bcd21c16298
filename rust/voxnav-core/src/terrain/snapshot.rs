//! An immutable state of the height grid, with its cache of dilated grids.

use std::sync::{Arc, Mutex, PoisonError};

use glam::IVec2;

use super::{CostGrid, DilatedGrid, Heights, Lattice, Overlay};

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

    /// This grid with an overlay, for an agent of this [reach](super::Airspace::reach) only.
    pub fn with(&self, overlay: Overlay, reach: IVec2) -> Self {
        let (
            lattice,
            Overlay {
                tops,
                prices,
                closed,
            },
        ) = (self.lattice(), overlay);
        let closed = closed.map(|mut closed| {
            let own = self.closed.iter().flat_map(|it| it.iter());
            closed
                .iter_mut()
                .zip(own)
                .for_each(|(cell, own)| *cell |= own);
            Arc::new(closed)
        });
        let dilated = match &closed {
            Some(closed) => &Self::new(
                self.cost_grid.clone(),
                Some(closed.clone()),
                self.flight_height,
            )
            .dilated_grid(reach),
            None => &self.dilated_grid(reach),
        };
        let raised = |values: &Arc<[f32]>, reach: IVec2| {
            let mut values = values.clone();
            for (cell, top) in &tops {
                let (all, low, high) = (
                    Arc::make_mut(&mut values),
                    (*cell - reach).max(IVec2::ZERO),
                    (*cell + reach).min(lattice.all().1),
                );
                for z in low.y..=high.y {
                    let row =
                        &mut all[lattice.index(low.with_y(z))..=lattice.index(high.with_y(z))];
                    row.iter_mut()
                        .filter(|it| **it < *top)
                        .for_each(|it| *it = *top);
                }
            }
            values
        };
        let heights = Heights {
            values: raised(&self.heights().values, IVec2::ZERO),
            highest: tops
                .values()
                .copied()
                .fold(self.heights().highest, f32::max),
            ..self.heights().clone()
        };
        let grown = if reach == IVec2::ZERO {
            heights.values.clone()
        } else {
            raised(&dilated.heights, reach)
        };
        Self {
            cost_grid: Arc::new(self.cost_grid.with_heights(heights)),
            closed: closed.or_else(|| self.closed.clone()),
            flight_height: self.flight_height,
            dilated_grids: Mutex::new(vec![Arc::new(dilated.with(grown, prices))]),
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
