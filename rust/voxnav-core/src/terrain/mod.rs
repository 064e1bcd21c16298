//! The height grid: a flat array of cells over a terrain, and flight above it.
//!
//! Points are in metres from the grid's corner.

mod airspace;
mod grid;
mod guide;
mod profile;
mod relief;
mod sampling;
mod search;

use std::sync::{Arc, Mutex, PoisonError};

pub use airspace::Airspace;
use glam::IVec2;
pub use grid::{Cells, GridError, Heights, Lattice};
pub use guide::{Slopes, Weights};
pub use profile::{Corner, lifted};
pub use relief::Relief;
pub use sampling::Sampling;
pub use search::{pulled, search};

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
        reliefs.insert(0, Arc::new(Relief::new(self, reach)));
        reliefs[0].clone()
    }
}
