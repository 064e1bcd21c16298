//! The map that a NavigationMapData holds.

use std::sync::OnceLock;
use std::time::Duration;

use voxnav_core::store::StoredMap;
use voxnav_core::view::RegionStats;

pub(super) struct Bake {
    pub stored: StoredMap,
    pub time: Duration,
    /// The figures of the view for a point, and its memory in bytes.
    pub regions: OnceLock<(RegionStats, usize)>,
}
