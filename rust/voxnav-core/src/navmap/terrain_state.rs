//! The part of an editor that is for a height grid.

use std::sync::Arc;

use crate::map::Revision;
use crate::terrain::{Feature, Terrain};

pub(super) struct TerrainState {
    pub heights: Option<Arc<Terrain>>,
    /// The last change of the heights, the areas or the links. Any path may be worse after one.
    pub reshaped: Revision,
    /// The last change of anything.
    pub revision: Revision,
    /// `None` after a change, until they are next needed.
    pub features: Option<Arc<[Feature]>>,
}

impl Default for TerrainState {
    fn default() -> Self {
        let now = Revision::now();
        Self {
            heights: None,
            reshaped: now,
            revision: now,

            features: None,
        }
    }
}

impl TerrainState {
    pub fn note_change(&mut self, reshapes: bool) {
        (self.revision, self.features) = (Revision::now(), None);
        if reshapes {
            self.reshaped = self.revision;
        }
    }
}
