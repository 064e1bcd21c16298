//! Watches for the changes of a level that call for a check of its map.

use glam::DAffine3;
use godot::prelude::*;
use voxnav_core::bake::{Bounds, Overlay};
use voxnav_core::navmap::{MapStatus, NavMap};

use super::Arrival;
use super::state::{DELAY, Scope};
use crate::nodes::mapper::NavigationMapper3D;
use crate::physics::Toggle;
use crate::physics::arrivals::{self, TreeChanges};
use crate::server;
use crate::support::log::{Level, Once, log_once};
use crate::support::{convert, engine};

/// Frames between checks of whether a late collider has moved.
const LOOK_INTERVAL: u64 = 30;

/// A smaller change of a transform's numbers is rounding.
const STILL: f64 = 0.01;

/// For a joined mapper that leaves the tree, the box of its map.
pub fn vacated_by(node: &Gd<Node>) -> Option<Bounds> {
    Some(
        node.clone()
            .try_cast::<NavigationMapper3D>()
            .ok()?
            .bind()
            .map
            .level
            .as_ref()?
            .bounds,
    )
}

impl NavigationMapper3D {
    pub(in crate::nodes::mapper) fn note_changes(
        &mut self,
        changes: &TreeChanges,
        arrivals: &[Arrival],
    ) {
        if self.streaming || engine::is_editor() || !self.base().is_inside_tree() {
            return;
        }
        if self.auto_bake != Self::BAKE_NEVER
            && (self.is_from_colliders() || self.bakes.is_running())
        {
            for node in self.needed_among(arrivals) {
                if !arrivals::is_carried(node, &self.base()) {
                    self.upkeep.add_late_collider(node);
                }
            }
            // A bake of this run has the colliders of the levels that were beside it then.
            let own = self
                .map
                .level
                .as_ref()
                .filter(|_| self.upkeep.is_own)
                .map(|it| it.bounds);
            for bounds in changes
                .vacated
                .iter()
                .filter(|it| own.is_some_and(|own| own.overlaps(**it)))
            {
                self.rebakes
                    .add_unasked(*bounds, convert::affine(self.map.anchor));
            }
        }
        if !changes.left.is_empty() && !self.upkeep.late_colliders.is_empty() {
            self.upkeep.schedule(Scope::LateColliders);
        }
    }

    pub(in crate::nodes::mapper) fn tick_upkeep(&mut self) {
        if self.streaming || engine::is_editor() || !self.base().is_inside_tree() {
            return;
        }
        self.follow_bake();
        self.watch_toggles();
        self.watch_late_colliders();
        // Region rebakes wait for the first check, and later checks wait for region rebakes.
        let is_first = self.is_unchecked(self.nav_map());
        let is_idle = self.upkeep.running.is_none()
            && !self.is_baking()
            && (is_first || self.rebakes.is_idle());
        if is_idle && self.upkeep.overlay.is_some() {
            if is_first && self.upkeep.due.is_none_or(|it| it.0 != Scope::First) {
                // The frame in which a room comes has the work of joining it.
                let frames = u32::from(self.nav_map().has_neighbours());
                self.upkeep.due = Some((Scope::First, frames));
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
    pub(in crate::nodes::mapper) fn is_unchecked(&self, nav_map: &NavMap) -> bool {
        let upkeep = &self.upkeep;
        !upkeep.is_next_own
            && nav_map
                .status()
                .is_some_and(|status| !upkeep.is_checked || !upkeep.is_for(status.bake))
            && self.auto_bake == Self::BAKE_IF_MISSING
            && !engine::is_editor()
            && self.base().is_inside_tree()
            && self.is_from_colliders()
    }

    /// A map from `bake_from_voxels()` is not meant to match any collider.
    pub(super) fn is_from_colliders(&self) -> bool {
        self.bake_data().is_some_and(|data| {
            data.bind()
                .stored()
                .is_some_and(|stored| stored.map.floor_samples().is_some())
        })
    }

    /// Resets the upkeep state if the map has a different bake.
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
            upkeep.toggles.retain(|_| upkeep.is_own);
            upkeep.running = None;
            upkeep.due =
                (!upkeep.late_colliders.is_empty()).then_some((Scope::LateColliders, DELAY));
        }
    }

    /// Schedules another reading of the late colliders if any has moved within the level.
    fn watch_late_colliders(&mut self) {
        if self.upkeep.late_colliders.is_empty()
            || !server::with(|state| state.world.now())
                .frame
                .is_multiple_of(LOOK_INTERVAL)
        {
            return;
        }
        let anchor_from_world = convert::affine(self.note_anchor()).inverse();
        let mut has_moved = false;
        for (id, known) in &mut self.upkeep.late_colliders {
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
            self.upkeep.schedule(Scope::LateColliders);
        }
    }

    fn watch_toggles(&mut self) {
        for (toggle, was_off, then) in std::mem::take(&mut self.upkeep.toggles) {
            let Some(is_off) = toggle.is_off() else {
                continue;
            };
            match &toggle {
                Toggle::Frozen(body, colliders) if !is_off => {
                    let bounds = colliders
                        .iter()
                        .filter_map(|it| it.bounds(DAffine3::IDENTITY));
                    if let Some(bounds) = bounds.reduce(Bounds::union) {
                        self.rebakes.add_unasked(bounds, then);
                    }
                    self.warn_of_thaw(*body);
                    continue;
                }
                Toggle::Disabled(node) if is_off != was_off => self.upkeep.add_late_collider(*node),
                _ => {}
            }
            self.upkeep.toggles.push((toggle, is_off, then));
        }
    }

    fn warn_of_thaw(&mut self, body: InstanceId) {
        if let Ok(body) = Gd::<Node>::try_from_instance_id(body) {
            let text = format!(
                "{}: \"{}\" was baked while it was frozen. The body is no longer frozen, so it was removed from the \
                 map. Give such a body a NavObstacle3D, so that paths go around the body wherever it moves.",
                self.title(),
                body.get_name()
            );
            log_once(
                Level::Warning,
                Once::per((self.base().instance_id(), "thaw")),
                text,
            );
        }
    }
}
