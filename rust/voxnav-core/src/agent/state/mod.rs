//! An agent's state on its way to a target. Each file has the methods for one job.

mod agent;
mod blocking;
mod following;
mod map_changes;
mod progress;
mod searching;
mod target;

pub use agent::Agent;
pub use searching::Acceptance;
