//! How agents keep out of each other's way.
//!
//! Where they are packed together, a right of way decides who goes first. Crowds and agents with
//! bodies share that.
//!
//! Agents with bodies also look ahead by reciprocal avoidance (ORCA). Each neighbour and each wall
//! rules out a half-space of velocities, and an agent takes the allowed velocity nearest its preferred
//! velocity. It looks less far ahead as it is held up, but two hard limits stay: don't approach a wall
//! too fast, and don't hit a neighbour within this tick. Standing still always satisfies both.

mod avoider;
mod grid;
mod neighbours;
mod pair;
mod peer;
mod program;
mod right_of_way;
mod solver;
mod tailgating;
mod walls;

pub use avoider::{AvoidanceParams, Avoider};
pub use grid::ProximityGrid;
pub use peer::{Near, Peer, right_of};
pub use right_of_way::{Intent, RANGE as RIGHT_OF_WAY_RANGE, RightOfWay};
pub use solver::avoid;
