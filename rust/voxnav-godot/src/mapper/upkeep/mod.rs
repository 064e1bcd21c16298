//! Keeps a NavigationMapper3D's map from lacking a collider while the game runs.
//!
//! A saved map is compared with the whole level once. After that, only the static colliders that enter the
//! tree are read. What the map lacks is added to it. A collider that is absent may only not be loaded, so a
//! saved map is baked anew only if every collider in it is there.

mod check;

use std::collections::{BTreeMap, BTreeSet};

use check::{Checked, Scope};
use glam::DAffine3;
use godot::prelude::*;
use voxnav_core::bake::{Bounds, Overlay, Patch};
use voxnav_core::query::{MapStatus, NavMap, Revision};

use super::NavigationMapper3D;
use super::arrivals::{self, Traffic};
use super::work::Work;
use crate::map_data::NavigationMapData;
use crate::physics::Switch;
use crate::{convert, runtime, threads};

/// Frames from a change to its reading. Nodes come in bunches, and scripts place them after adding them.
const DELAY: u32 = 6;

/// Frames between looks at whether a newcomer has moved.
const LOOK_INTERVAL: u64 = 30;

/// A smaller change of a transform's numbers is rounding.
const STILL: f64 = 0.01;

#[derive(Default)]
pub(super) struct Upkeep {
    /// With the bake that it lies over.
    overlay: Option<(Overlay, Revision)>,
    /// Whether the next bake to be seen, and the present one, are the mapper's own and not saved ones.
    is_next_own: bool,
    is_own: bool,
    /// Whether the present one has been compared with the level.
    is_checked: bool,
    /// The nodes that came after the bake, and that the map may lack. Each has its place in the level at the last look.
    newcomers: BTreeMap<InstanceId, Option<DAffine3>>,
    /// Those of them that came since the last reading began.
    unread: BTreeSet<InstanceId>,
    due: Option<(Scope, u32)>,
    running: Option<(Work<Checked>, Scope)>,
    /// Each with whether it was last seen frozen or disabled, and where the level was when it was read.
    switches: Vec<(Switch, bool, DAffine3)>,
    has_said_stale: bool,
    has_said_thaw: bool,
}

impl Upkeep {
    /// A bake reads all that is there.
    pub fn begin_bake(&mut self) {
        self.unread.clear();
        self.restart();
    }

    pub fn end_bake(&mut self, switches: Vec<Switch>, world_from_anchor: DAffine3) {
        self.is_next_own = true;
        self.forget_read();
        self.switches.clear();
        self.watch(switches, world_from_anchor);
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

    fn is_for(&self, bake: Revision) -> bool {
        self.overlay
            .as_ref()
            .is_some_and(|(_, known)| *known == bake)
    }

    pub fn has_disabled_bodies(&self) -> bool {
        self.switches
            .iter()
            .any(|(switch, is_off, _)| *is_off && matches!(switch, Switch::Disabled(_)))
    }

    pub fn is_reading(&self) -> bool {
        self.running
            .as_ref()
            .is_some_and(|(work, _)| work.is_reading())
    }

    /// Has a check that is under way begin again, as the map that it is for has changed.
    fn restart(&mut self) {
        if let Some((_, scope)) = self.running.take() {
            self.schedule(scope);
        }
    }

    fn schedule(&mut self, scope: Scope) {
        let (due, _) = self.due.get_or_insert((scope, DELAY));
        *due = scope.max(*due);
    }

    /// Drops the newcomers that the last reading saw, as they are part of the map now.
    fn forget_read(&mut self) {
        self.newcomers.retain(|node, _| self.unread.contains(node));
    }

    fn add_newcomer(&mut self, node: InstanceId) {
        self.newcomers.insert(node, None);
        self.unread.insert(node);
        self.schedule(Scope::Newcomers);
    }

    fn watch(&mut self, switches: Vec<Switch>, world_from_anchor: DAffine3) {
        let new: BTreeSet<_> = switches.iter().map(Switch::key).collect();
        self.switches.retain(|(old, ..)| !new.contains(&old.key()));
        self.switches.extend(
            switches
                .into_iter()
                .map(|switch| (switch, true, world_from_anchor)),
        );
    }
}

impl NavigationMapper3D {
    pub(super) fn note_traffic(&mut self, traffic: &Traffic) {
        if runtime::is_editor() || !self.base().is_inside_tree() {
            return;
        }
        if self.auto_bake != Self::BAKE_NEVER && (self.is_from_colliders() || self.job.is_some()) {
            let mapper = self.to_gd().upcast();
            for node in traffic
                .entered
                .iter()
                .filter(|node| !arrivals::is_carried(**node, &mapper))
            {
                self.upkeep.add_newcomer(*node);
            }
        }
        if traffic.has_any_left && !self.upkeep.newcomers.is_empty() {
            self.upkeep.schedule(Scope::Newcomers);
        }
    }

    pub(super) fn tick_upkeep(&mut self) {
        if runtime::is_editor() || !self.base().is_inside_tree() {
            return;
        }
        self.follow_bake();
        self.watch_switches();
        self.watch_newcomers();
        // Region rebakes wait for the first check, and later checks for them.
        let is_first = self.refreshed_nav_map().is_unchecked();
        let is_idle = self.upkeep.running.is_none()
            && !self.is_baking()
            && (is_first || self.rebakes.is_idle());
        if is_idle && self.upkeep.overlay.is_some() {
            if is_first {
                self.upkeep.due = Some((Scope::First, 0));
            }
            match &mut self.upkeep.due {
                Some((_, frames @ 1..)) => *frames -= 1,
                due => {
                    if let Some((scope, _)) = due.take() {
                        let begun = self.begin_check(scope);
                        self.end_check(begun.err());
                    }
                }
            }
        }
        self.advance_check();
    }

    /// Whether agents should wait, because a saved map has yet to be compared with the level.
    pub(super) fn is_unchecked(&self, nav_map: &NavMap) -> bool {
        let upkeep = &self.upkeep;
        !upkeep.is_next_own
            && nav_map
                .status()
                .is_some_and(|status| !upkeep.is_checked || !upkeep.is_for(status.bake))
            && self.auto_bake == Self::BAKE_IF_MISSING
            && !runtime::is_editor()
            && self.base().is_inside_tree()
            && self.is_from_colliders()
    }

    /// A map from `bake_from_voxels()` is not meant to match any collider.
    fn is_from_colliders(&self) -> bool {
        let has_floors = |data: &_| {
            NavigationMapData::stored(data)
                .is_some_and(|stored| stored.map.floor_samples().is_some())
        };
        self.data
            .as_ref()
            .is_some_and(|data| threads::read(data, has_floors))
    }

    /// Begins afresh if the map is another one.
    fn follow_bake(&mut self) {
        let nav_map = self.refreshed_nav_map().clone();
        let upkeep = &mut self.upkeep;
        if let Some(MapStatus { bake, .. }) =
            nav_map.status().filter(|now| !upkeep.is_for(now.bake))
        {
            upkeep.overlay = nav_map
                .snapshot()
                .map(|(map, _)| (Overlay::over(map.baked().clone()), bake));
            upkeep.is_own = std::mem::take(&mut upkeep.is_next_own);
            upkeep.is_checked = upkeep.is_own;
            upkeep.switches.retain(|_| upkeep.is_own);
            upkeep.running = None;
            upkeep.due = (!upkeep.newcomers.is_empty()).then_some((Scope::Newcomers, DELAY));
        }
    }

    /// Has the newcomers read again if one has moved within the level.
    fn watch_newcomers(&mut self) {
        if self.upkeep.newcomers.is_empty() || !runtime::now().frame.is_multiple_of(LOOK_INTERVAL) {
            return;
        }
        let anchor_from_world = convert::affine(self.note_anchor()).inverse();
        let mut has_moved = false;
        for (id, known) in &mut self.upkeep.newcomers {
            let node = Gd::<Node3D>::try_from_instance_id(*id)
                .ok()
                .filter(|node| node.is_inside_tree());
            let pose =
                node.map(|node| anchor_from_world * convert::affine(node.get_global_transform()));
            if pose
                .zip(*known)
                .is_none_or(|(now, then)| !now.abs_diff_eq(then, STILL))
            {
                has_moved |= std::mem::replace(known, pose).is_some() || pose.is_some();
            }
        }
        if has_moved {
            self.upkeep.schedule(Scope::Newcomers);
        }
    }

    fn watch_switches(&mut self) {
        for (switch, was_off, then) in std::mem::take(&mut self.upkeep.switches) {
            let Some(is_off) = switch.is_off() else {
                continue;
            };
            match &switch {
                Switch::Frozen(body, colliders) if !is_off => {
                    let bounds = colliders
                        .iter()
                        .filter_map(|it| it.bounds(DAffine3::IDENTITY));
                    if let Some(bounds) = bounds.reduce(Bounds::union) {
                        self.rebakes.add_unasked(bounds, then);
                    }
                    self.warn_of_thaw(*body);
                    continue;
                }
                Switch::Disabled(node) if is_off != was_off => self.upkeep.add_newcomer(*node),
                _ => {}
            }
            self.upkeep.switches.push((switch, is_off, then));
        }
    }

    fn warn_of_thaw(&mut self, body: InstanceId) {
        if let Ok(body) = Gd::<Node>::try_from_instance_id(body)
            && !std::mem::replace(&mut self.upkeep.has_said_thaw, true)
        {
            godot_warn!(
                "{}: \"{}\" was baked while it was frozen. It has thawed, so it is taken off the map. Give such \
                 bodies a NavObstacle3D, and paths will lead round them wherever they go.",
                self.title(),
                body.get_name()
            );
        }
    }
}
