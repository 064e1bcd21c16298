//! Plans a path on one snapshot of a voxel map, in map space: snaps the ends, picks links, and searches.

mod anchor;
mod cells;
mod context;
mod endpoints;
mod itinerary;
mod link_graph;
mod narrow_gap;
mod network;
mod planner;
mod prepared;
mod shaped;
mod snap;
mod snap_in_air;
mod snap_to_floor;

pub(crate) use anchor::Anchor;
pub(crate) use context::QueryContext;
pub(crate) use endpoints::NoEndpoints;
pub(crate) use itinerary::Stage;
pub use network::ManualLink;
pub(crate) use network::{LinkNetwork, LinkNetworks};
pub(crate) use planner::Planner;
pub(crate) use prepared::PreparedMap;
pub(crate) use shaped::{ShapedPath, Stretch, TakenLink};
