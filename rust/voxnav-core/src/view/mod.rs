//! A view: the voxels where an agent of one size may be, divided into regions and connected
//! components.
//!
//! A free voxel guarantees that the agent fits at its centre, and anywhere in the box spanned by
//! neighbouring free centres. Any other point must be tested by its true distance to the map's
//! geometry.

mod block;
mod build;
mod cache;
mod cell_bits;
mod cost_field;
mod costs;
mod data;
mod face;

mod kind;
mod labels;
mod landmarks;
mod layout;
mod passages;
mod rates;
mod regions;
mod sets;
mod stages;
mod union_find;

pub use cache::Views;
pub use cost_field::CostField;
pub use costs::{BlockingCosts, SharedCosts};
pub use data::{Place, View, ViewBuild};
pub use kind::ViewKind;
pub use labels::ComponentId;
pub use landmarks::{Distances, Landmarks};
pub use layout::Layout;
pub use passages::{Passage, PassageEnd, Passages};
pub use regions::{Portal, RegionId, RegionStats, Regions};
pub use sets::ComponentVoxels;
