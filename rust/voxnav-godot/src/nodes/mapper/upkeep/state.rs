//! What a mapper knows of the colliders that came after its bake.

use std::collections::{BTreeMap, BTreeSet};

use glam::DAffine3;
use godot::prelude::*;
use voxnav_core::bake::{Overlay, Patch};
use voxnav_core::map::Revision;
use voxnav_core::navmap::NavMap;

use crate::baking::BackgroundWork;
use crate::physics::Toggle;

/// Frames to wait before reading a change. Nodes arrive in groups, and scripts position them after
/// adding them.
pub(super) const DELAY: u32 = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    LateColliders,
    /// All colliders, because the late colliders reach beyond the map.
    Growth,
    /// All colliders, for a saved map.
    First,
}

pub(super) struct Checked {
    pub overlay: Overlay,
    pub patch: Option<Patch>,
    /// The nodes that were read, and add nothing to the map.
    pub needless: Vec<InstanceId>,
    pub toggles: Vec<Toggle>,
    pub world_from_anchor: DAffine3,
    /// Whether a new bake would cover space that the map doesn't.
    pub is_too_small: bool,
    /// Whether the patch has colliders of the map's own level.
    pub is_lacking: bool,
    pub is_level_too_large: bool,
    /// Whether a new bake would keep every solid of the map. Computed only if a new bake is wanted.
    pub is_all_present: bool,
}

#[derive(Default)]
pub struct Upkeep {
    /// The late colliders' overlay, with the revision of the bake under it.
    pub(super) overlay: Option<(Overlay, Revision)>,
    /// Whether the next bake, and the current bake, were made by this mapper and not loaded.
    pub(super) is_next_own: bool,
    pub(super) is_own: bool,
    /// Whether the current bake has been compared with the level.
    pub(super) is_checked: bool,
    /// The nodes that were added after the bake, and that the map may lack. Each has its last known
    /// transform in the level.
    pub(super) late_colliders: BTreeMap<InstanceId, Option<DAffine3>>,
    /// The late colliders that were added since the last reading began.
    pub(super) unread: BTreeSet<InstanceId>,
    pub(super) due: Option<(Scope, u32)>,
    pub(super) running: Option<(BackgroundWork<Checked>, Scope)>,
    /// Each toggle, whether it was frozen or disabled at the last check, and the level's transform
    /// when it was read.
    pub(super) toggles: Vec<(Toggle, bool, DAffine3)>,
}

impl Upkeep {
    /// A bake reads all current colliders, so none stays unread.
    pub fn begin_bake(&mut self) {
        self.unread.clear();
        self.restart();
    }

    pub fn end_bake(&mut self, toggles: Vec<Toggle>, world_from_anchor: DAffine3) {
        self.is_next_own = true;
        self.forget_read();
        self.toggles.clear();
        self.watch(toggles, world_from_anchor);
    }

    pub fn note_rebake(&mut self, nav_map: &NavMap, bake: Revision, patch: &Patch) {
        if let Some(((overlay, _), (map, _))) = self
            .overlay
            .as_mut()
            .filter(|(_, own)| *own == bake)
            .zip(nav_map.snapshot())
        {
            overlay.rebake(patch, map.baked());
        }
        self.restart();
    }

    pub(super) fn is_for(&self, bake: Revision) -> bool {
        self.overlay
            .as_ref()
            .is_some_and(|(_, known)| *known == bake)
    }

    pub fn has_disabled_bodies(&self) -> bool {
        self.toggles
            .iter()
            .any(|(toggle, is_off, _)| *is_off && matches!(toggle, Toggle::Disabled(_)))
    }

    pub fn is_reading(&self) -> bool {
        self.running
            .as_ref()
            .is_some_and(|(work, _)| work.is_reading())
    }

    /// Restarts a running check, because its map has changed.
    pub(super) fn restart(&mut self) {
        if let Some((_, scope)) = self.running.take() {
            self.schedule(scope);
        }
    }

    pub(super) fn schedule(&mut self, scope: Scope) {
        let (due, _) = self.due.get_or_insert((scope, DELAY));
        *due = scope.max(*due);
    }

    /// Drops the late colliders that the last reading saw, as they are part of the map.
    pub(super) fn forget_read(&mut self) {
        self.late_colliders
            .retain(|node, _| self.unread.contains(node));
    }

    pub(super) fn add_late_collider(&mut self, node: InstanceId) {
        self.late_colliders.insert(node, None);
        self.unread.insert(node);
        self.schedule(Scope::LateColliders);
    }

    pub(super) fn watch(&mut self, toggles: Vec<Toggle>, world_from_anchor: DAffine3) {
        let new: BTreeSet<_> = toggles.iter().map(Toggle::key).collect();
        self.toggles.retain(|(old, ..)| !new.contains(&old.key()));
        self.toggles.extend(
            toggles
                .into_iter()
                .map(|toggle| (toggle, true, world_from_anchor)),
        );
    }
}
