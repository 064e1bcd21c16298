//! A crowd: thousands of agents of one kind, which have no bodies in the engine.
//!
//! Agents that share a target share a flow field. Searches grow the fields within the frame's budget
//! ([`Crowd::plan`]). Each tick then sorts the agents into a grid, and moves them in parallel. An agent
//! reads only what its neighbours did in the last tick, so the result doesn't depend on the threads.

mod fields;
mod guidance;
mod member;
mod motion;
mod params;
mod planning;
mod queries;
mod roster;
mod spawning;
mod stage;
mod steering;
mod step;
mod targets;
mod walls;

pub use params::{CrowdError, CrowdParams, MOST_AGENTS};
pub use roster::{AgentId, Crowd, News};
