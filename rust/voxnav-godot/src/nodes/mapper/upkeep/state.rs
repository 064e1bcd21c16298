//! What a mapper knows of the colliders that came after its bake.

use std::collections::{BTreeMap, BTreeSet};

use glam::DAffine3;
use godot::prelude::*;
use voxnav_core::bake::{Overlay, Patch};
use voxnav_core::map::Revision;
use voxnav_core::navmap::NavMap;

use crate::baking::BackgroundWork;
use crate::physics::Toggle;

/// Frames from a change to its reading. Nodes come in bunches, and scripts place them after adding them.
pub(super) const DELAY: u32 = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    LateColliders,
    /// All colliders, as the newcomers reach beyond the map.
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
    /// Whether a bake would cover room that the map doesn't.
    pub is_too_small: bool,
    pub is_level_too_large: bool,
    /// Whether a new bake would open nothing. It is worked out only if that matters.
    pub is_all_present: bool,
}

#[derive(Default)]
pub struct Upkeep {
    /// With the bake that it lies over.
    pub(super) overlay: Option<(Overlay, Revision)>,
    /// Whether the next bake to be seen, and the present one, are the mapper's own and not saved ones.
    pub(super) is_next_own: bool,
    pub(super) is_own: bool,
    /// Whether the present one has been compared with the level.
    pub(super) is_checked: bool,
    /// The nodes that came after the bake, and that the map may lack. Each has its place in the level at the last look.
    pub(super) late_colliders: BTreeMap<InstanceId, Option<DAffine3>>,
    /// Those of them that came since the last reading began.
    pub(super) unread: BTreeSet<InstanceId>,
    pub(super) due: Option<(Scope, u32)>,
    pub(super) running: Option<(BackgroundWork<Checked>, Scope)>,
    /// Each with whether it was last seen frozen or disabled, and where the level was when it was read.
    pub(super) toggles: Vec<(Toggle, bool, DAffine3)>,
}

impl Upkeep {
    /// A bake reads all that is there.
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

    /// Has a check that is under way begin again, as the map that it is for has changed.
    pub(super) fn restart(&mut self) {
        if let Some((_, scope)) = self.running.take() {
            self.schedule(scope);
        }
    }

    pub(super) fn schedule(&mut self, scope: Scope) {
        let (due, _) = self.due.get_or_insert((scope, DELAY));
        *due = scope.max(*due);
    }

    /// Drops the newcomers that the last reading saw, as they are part of the map now.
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
