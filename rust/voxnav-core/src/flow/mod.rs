//! Flow fields: one search from a target, which all agents that go there share.
//!
//! The search runs backward over a walker's cells or a flyer's regions, and only as far as agents
//! stand. It gives each such node its exits, and each exit the next corner beyond it. An agent takes
//! the exit that is best from where it stands, so a crowd keeps its breadth and moves at any angle.

mod air;
mod chase;
mod field;
mod floor;
mod graph;
mod travel;

pub(crate) use chase::{Chaser, SharedField};
pub(crate) use field::{FlowField, Growth};
pub(crate) use graph::{FieldLink, Guidance};
pub(crate) use travel::{Cost, Stop, Travel};
