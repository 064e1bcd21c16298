//! Immediate queries about places, which need no search.

mod inspect;
mod points;
mod reach;

pub use inspect::{CellInfo, CellState};
