//! Reciprocal avoidance (ORCA) that knows the map.
//!
//! Each neighbour and each wall rules out a half-space of velocities, and an agent takes the allowed
//! velocity nearest the one that it wants. In a crush none may be allowed. Then looking ahead gives
//! way, but not the firm limits: no wall is approached too fast, and no neighbour is run into within
//! the tick. Standing still always keeps those.

mod avoider;
mod neighbours;
mod pair;
mod program;
mod solver;
mod tailgating;
mod walls;

pub use avoider::{AvoidanceParams, Avoider};
pub use solver::avoid;
