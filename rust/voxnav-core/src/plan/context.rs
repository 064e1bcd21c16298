//! What every stage of one flyer's query works with.

use super::link_graph::LinkGraph;
use crate::path::Sight;
use crate::request::{AgentMetrics, Mode};
use crate::view::{View, ViewKind};

#[derive(Clone, Copy)]
pub(crate) struct QueryContext<'a> {
    pub view: &'a View,
    /// For a search over wholly free cells, the view that has a voxel for each.
    pub cell_view: Option<&'a View>,
    pub sight: Sight<'a>,
    pub metrics: AgentMetrics,
    /// The links, if the request takes any.
    pub graph: Option<&'a LinkGraph>,
}

impl QueryContext<'_> {
    /// Whether the agent may be anywhere that its sphere fits.
    pub fn is_in_flight(&self) -> bool {
        matches!(self.metrics.mode, Mode::View(ViewKind::Flight(_)))
    }
}
