//! Resumable searches over a view. Each returns a raw path, or the reason why there is none.

mod common;
mod corridor;
mod cost_model;
mod fine;
mod guide;
mod link_edges;
mod moves;
mod pages;
mod queue;
mod regions;

pub use common::{Effort, NoPath, SearchOptions};
pub use corridor::Corridor;
pub use fine::{FineOptions, Rate, search_voxels};
pub use link_edges::{LinkEdge, LinkEdges, LinkHeuristic};
pub use moves::octile_distance;
pub use regions::{Goal, PASSAGE_TOLL, search_links, search_regions};
