//! Answers a request that names one map with the help of its neighbours: on its joint, or across the
//! maps of its atlas. The entry points are in `asking`.
//!
//! Between two maps of an atlas a path takes a link, or a portal: a point on the side of one map at
//! which the agent fits in both. A search over those picks the crossings, and each map then plans its leg.

mod asking;
mod crossing;
mod itinerary;
mod legs;
mod portals;
mod probe;
