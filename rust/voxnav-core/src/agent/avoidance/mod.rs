//! Reciprocal avoidance (ORCA) that knows the map.
//!
//! Each neighbour and each wall rules out a half-space of velocities, and an agent takes the
//! allowed velocity nearest its preferred velocity. In a dense crowd, no velocity may be allowed.
//! The look-ahead limits are then relaxed, but two hard limits stay: don't approach a wall too
//! fast, and don't hit a neighbour within this tick. Standing still always satisfies both.

mod avoider;
mod neighbours;
mod pair;
mod program;
mod solver;
mod tailgating;
mod walls;

pub use avoider::{AvoidanceParams, Avoider};
pub use solver::avoid;
