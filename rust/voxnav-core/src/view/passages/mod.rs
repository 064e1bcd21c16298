//! Passages: ways for a flyer through places where it fits, but at no voxel's centre.
//!
//! They are a sparse roadmap that joins a view's regions. It is built in three stages:
//!
//! 1. `shut` finds the voxels that surely hold no place for the flyer.
//! 2. `seeds` floods from the free voxels through those that are not shut. Where two floods meet, or
//!    none arrives, `nodes` moves points to the middle between the true walls.
//! 3. `edges` joins those nodes to each other and to free voxels, by lines that bend where they must.
//!
//! Every edge is tested against the true geometry, so a missed node can lose a passage, but can
//! never make a path touch anything.

mod build;
mod components;
mod edges;
mod graph;
mod groups;
mod lists;
mod nodes;
mod passage;
mod seeds;
mod shut;
mod source;
mod stale;
mod window;

pub(super) use build::PassageBuild;
pub(super) use components::JoinedLabels;
pub use graph::Passages;
pub use passage::{Passage, PassageEnd};
pub(super) use shut::sieve;
pub(super) use source::Source;
