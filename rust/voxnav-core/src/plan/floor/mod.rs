//! Plans a walker's path on the floor's cells.
//!
//! The ends are snapped, A* finds a corridor of cells that the body fits through, a funnel gives the
//! shortest line through the corridor, and that line is bent round each corner at the body's radius.

mod band;
mod funnel;
mod journey;
mod link_index;
mod links;
mod node_points;
mod random;
mod search;
mod shape;
mod snap;
mod walker;

pub(crate) use journey::Journey;
pub(crate) use link_index::{LinkEnd, LinkIndex};
pub(crate) use links::FloorLinks;
pub(crate) use walker::Walker;
