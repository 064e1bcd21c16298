//! An immutable state of the height grid, with its cache of dilated grids.

use std::sync::{Arc, Mutex, PoisonError};

use glam::IVec2;

use super::{Heights, Lattice, Relief, Slopes};

/// The most cells that an agent's radius may span.
pub const MAX_REACH: i32 = 32;

/// The reliefs that are kept, for as many sizes of agent.
const MOST_KEPT: usize = 4;

/// The grid at one moment.
pub struct Terrain {
    pub slopes: Arc<Slopes>,
    /// The cells that a script has closed, unless there are none.
    closed: Option<Arc<Vec<bool>>>,
    pub flight_height: f32,
    reliefs: Mutex<Vec<Arc<Relief>>>,
}

impl Terrain {
    pub fn new(slopes: Arc<Slopes>, closed: Option<Arc<Vec<bool>>>, flight_height: f32) -> Self {
        Self {
            slopes,
            closed,
            flight_height,
            reliefs: Mutex::default(),
        }
    }

    #[inline]
    pub fn heights(&self) -> &Heights {
        &self.slopes.heights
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

    /// The grid as it is to an agent that reaches so many cells beyond the one whose centre it is over.
    pub fn relief(&self, reach: IVec2) -> Arc<Relief> {
        let mut reliefs = self.reliefs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = reliefs.iter().find(|relief| relief.reach == reach) {
            return known.clone();
        }
        reliefs.truncate(MOST_KEPT - 1);
        let closed = (!self.is_all_open()).then(|| {
            (0..self.lattice().area())
                .map(|index| !self.is_open(index))
                .collect()
        });
        reliefs.insert(0, Arc::new(Relief::new(self.heights(), closed, reach)));
        reliefs[0].clone()
    }
}
