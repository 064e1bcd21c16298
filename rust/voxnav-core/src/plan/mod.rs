//! Plans a path on one snapshot of a voxel map, in map space: snaps the ends, picks links, and searches.

mod anchor;
mod cells;
mod context;
mod endpoints;
mod floor;
mod itinerary;
mod link_graph;
mod manual_link;
mod narrow_gap;
mod network;
mod planner;
mod prepared;
mod shaped;
mod snap;
mod snap_in_air;

pub(crate) use anchor::Anchor;
pub(crate) use context::QueryContext;
pub(crate) use endpoints::NoEndpoints;
pub(crate) use floor::{FloorLinks, Journey, LinkEnd, LinkIndex, Walker};
pub(crate) use itinerary::{ComponentIds, Stage};
pub use manual_link::ManualLink;
pub(crate) use narrow_gap::measure_gap;
pub(crate) use network::{LinkNetwork, LinkNetworks};
pub(crate) use planner::Planner;
pub(crate) use prepared::{Medium, PreparedMap, Searcher};
pub(crate) use shaped::{ShapedPath, Stretch, TakenLink};
