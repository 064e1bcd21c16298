//! What other mappers need to know of a mapper's level, to tell whether they must bake its colliders.

use godot::prelude::*;
use voxnav_core::bake::Bounds;
use voxnav_core::navmap::Coverage;
use voxnav_core::world::SceneId;

use crate::resources::map_data::{BakeSettings, Walking};

/// A level that reaches out of its own map is taken to stay within this many metres of it.
const OVERHANG: f64 = 8.0;
/// Maps whose voxels differ by more than this factor are never made one.
const MOST_RATIO: f64 = 8.0;

/// A baked mapper with `join_maps`, and the node that its level is under.
pub struct JoinedLevel {
    pub(super) root: InstanceId,
    pub(super) scene: SceneId,
    pub(super) coverage: Coverage,
    pub bounds: Bounds,
    pub(super) settings: BakeSettings,
    /// Whether its map was sized to hold all of its level, and is kept up with it.
    pub(super) is_whole: bool,
}

impl JoinedLevel {
    /// Whether this map needs none of another level's colliders: joining brings them, or they are far away.
    pub(super) fn ignores(&self, other: &Self) -> bool {
        let is_near = other.bounds.grown(OVERHANG).overlaps(self.bounds);
        let rules =
            |it: &Self| -> (Walking, u32) { (it.settings.walking, it.settings.filter.mask) };
        let ratio = self.coverage.unit() / other.coverage.unit();
        self.scene != other.scene
            || !is_near
            || other.is_whole
                && rules(self) == rules(other)
                && ratio.max(ratio.recip()) <= MOST_RATIO
                && [self, other]
                    .iter()
                    .all(|it| it.settings.resolution.probe() == Ok(1.0))
                && !self.coverage.is_twin_of(&other.coverage)
    }
}
