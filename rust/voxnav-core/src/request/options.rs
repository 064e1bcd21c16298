//! A request for a path, and the options that it is made with.

use super::Settings;
use crate::exec::TaskOptions;
use crate::voxel::WorldPoint;

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub from: WorldPoint,
    pub to: WorldPoint,
    pub settings: Settings,
}

/// How a path is searched, scheduled and reported. A request keeps its own copy.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub search: Settings,
    pub task: TaskOptions,
    /// Returned with the answer, to identify the request.
    pub id: String,
    /// Whether the receiver should warn of ends that were clamped into the map.
    pub clamp_warnings: bool,
    /// Whether the receiver should print the search's statistics.
    pub debug: bool,
}
