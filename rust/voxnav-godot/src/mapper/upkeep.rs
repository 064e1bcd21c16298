//! Keeps a NavigationMapper3D's map from lacking a collider while the game runs.
//!
//! A saved map is compared with the whole level once. After that, only the static colliders that enter the
//! tree are read. What the map lacks is added to it. A collider that is absent may only not be loaded, so a
//! saved map is baked anew only if every collider in it is there.

use std::collections::BTreeSet;

use glam::DAffine3;
use godot::prelude::*;
use voxnav_core::bake::{self, Bounds, Overlay, Patch, Progress};
use voxnav_core::links;
use voxnav_core::query::{Site, SiteStatus, Stamp};

use super::NavigationMapper3D;
use super::arrivals::Traffic;
use super::job::BakeError;
use super::work::{Read, Work};
use crate::map_data::NavigationMapData;
use crate::physics::{Reader, Switch};
use crate::{runtime, threads};

/// Frames from a change to its reading. Nodes come in bunches, and scripts place them after adding them.
const DELAY: u32 = 6;

#[derive(Default)]
pub(super) struct Upkeep {
    /// With the bake that it lies over.
    overlay: Option<(Overlay, Stamp)>,
    /// Whether the next bake to be seen, and the present one, are the mapper's own and not saved ones.
    is_next_own: bool,
    is_own: bool,
    /// Whether the present one has been compared with the level.
    is_checked: bool,
    /// The nodes that came after the bake, and that the map may lack.
    newcomers: BTreeSet<InstanceId>,
    /// Those of them that came since the last reading began.
    unread: BTreeSet<InstanceId>,
    due: Option<(Scope, u32)>,
    running: Option<(Work<Checked>, Scope)>,
    /// Each with whether it was last seen frozen or disabled, and where the level was when it was read.
    switches: Vec<(Switch, bool, DAffine3)>,
    has_said_stale: bool,
    has_said_thaw: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Newcomers,
    /// All colliders, as the newcomers reach beyond the map.
    Growth,
    /// All colliders, for a saved map.
    First,
}

struct Checked {
    overlay: Overlay,
    patch: Option<Patch>,
    /// The nodes that were read, and add nothing to the map.
    needless: Vec<InstanceId>,
    switches: Vec<Switch>,
    world_from_anchor: DAffine3,
    /// Whether a bake would cover room that the map doesn't.
    is_too_small: bool,
    is_level_too_large: bool,
    /// Whether a new bake would open nothing. It is worked out only if that matters.
    is_all_present: bool,
}

impl Upkeep {
    /// A bake reads all that is there.
    pub fn begin_bake(&mut self) {
        self.unread.clear();
        self.restart();
    }

    pub fn end_bake(&mut self, switches: Vec<Switch>, world_from_anchor: DAffine3) {
        self.is_next_own = true;
        self.newcomers.clone_from(&self.unread);
        self.switches.clear();
        self.watch(switches, world_from_anchor);
    }

    pub fn note_rebake(&mut self, site: &Site, bake: Stamp, patch: &Patch) {
        if let Some(((overlay, _), (map, _))) = self
            .overlay
            .as_mut()
            .filter(|(_, own)| *own == bake)
            .zip(site.snapshot())
        {
            overlay.rebake(patch, map.baked());
        }
        self.restart();
    }

    /// Whether the site has a map that has not been seen here yet.
    pub fn is_for_another(&self, site: &Site) -> bool {
        let known = self.overlay.as_ref().map(|(_, bake)| *bake);
        site.status()
            .is_some_and(|status| Some(status.bake) != known)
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

    fn add_newcomer(&mut self, node: InstanceId) {
        self.newcomers.insert(node);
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
            traffic
                .entered
                .iter()
                .for_each(|node| self.upkeep.add_newcomer(*node));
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
        let is_idle = self.upkeep.running.is_none() && !self.is_baking() && self.rebakes.is_idle();
        if is_idle && self.upkeep.overlay.is_some() {
            if self.is_unchecked(false) {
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
    pub(super) fn is_unchecked(&self, is_new: bool) -> bool {
        let Upkeep {
            is_checked,
            is_next_own,
            ..
        } = self.upkeep;
        (is_new || !is_checked)
            && !is_next_own
            && self.auto_bake == Self::BAKE_IF_MISSING
            && !runtime::is_editor()
            && self.base().is_inside_tree()
            && self.is_from_colliders()
    }

    /// A map from `bake_from_voxels()` is not meant to match any collider.
    fn is_from_colliders(&self) -> bool {
        let has_floors = |data: &_| {
            NavigationMapData::stored(data).is_some_and(|stored| stored.map.treads().is_some())
        };
        self.data
            .as_ref()
            .is_some_and(|data| threads::read(data, has_floors))
    }

    /// Begins afresh if the map is another one.
    fn follow_bake(&mut self) {
        let site = self.refreshed_site().clone();
        let upkeep = &mut self.upkeep;
        if let Some(SiteStatus { bake, .. }) =
            site.status().filter(|_| upkeep.is_for_another(&site))
        {
            upkeep.overlay = site
                .snapshot()
                .map(|(map, _)| (Overlay::over(map.baked().clone()), bake));
            upkeep.is_own = std::mem::take(&mut upkeep.is_next_own);
            upkeep.is_checked = upkeep.is_own;
            upkeep.switches.retain(|_| upkeep.is_own);
            upkeep.running = None;
            upkeep.due = (!upkeep.newcomers.is_empty()).then_some((Scope::Newcomers, DELAY));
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

    fn begin_check(&mut self, scope: Scope) -> Result<(), BakeError> {
        let snapshot = self
            .refreshed_site()
            .snapshot()
            .filter(|_| self.is_from_colliders());
        let Some(((map, _), (mut overlay, _))) = snapshot.zip(self.upkeep.overlay.clone()) else {
            return Ok(());
        };
        let (plan, volume) = (self.plan()?, self.map_volume()?);
        let reader = match scope {
            Scope::Newcomers => {
                let roots = self.upkeep.newcomers.iter().copied().collect();
                let reader = Reader::under(&self.base(), plan.settings.filter.clone(), roots);
                reader
                    .ok_or(BakeError::NotInTree)?
                    .of_level(plan.extent.level())
            }
            Scope::Growth | Scope::First => plan.reader(&self.base())?,
        };
        if scope != Scope::Growth {
            self.upkeep.unread.clear();
        }
        let (wanted, world_from_anchor) = (plan.volume(), plan.world_from_anchor);
        let (level, is_own, is_stale) = (
            self.baked_digest(),
            self.upkeep.is_own,
            self.settings_change().is_some(),
        );
        let check = move |read: Read, progress: &Progress| {
            let (current, colliders) = (map.baked(), read.known_to_physics());
            let patch = match scope {
                Scope::Growth => None,
                Scope::First if level == Some(bake::digest(colliders, &volume)) => {
                    let beyond = colliders
                        .iter()
                        .filter(|it| !bake::is_digested(it, &volume));
                    overlay.update(&Vec::from_iter(beyond.cloned()), current, &volume, progress)?
                }
                _ => overlay.update(colliders, current, &volume, progress)?,
            };
            // With nothing to fit to, no bake would be larger.
            let needed = wanted.volume_for(&read.colliders, progress).ok();
            let is_too_small = needed.is_some_and(|(needed, _)| !volume.holds(&needed));
            let wants_bake =
                scope != Scope::Newcomers && (is_too_small || is_stale || patch.is_some());
            let ends = read
                .roots
                .iter()
                .skip(1)
                .map(|(_, first)| *first)
                .chain([colliders.len()]);
            let needless = read.roots.iter().zip(ends).filter(|((_, first), end)| {
                scope == Scope::Newcomers
                    && !colliders[*first..*end]
                        .iter()
                        .any(|it| overlay.may_need(it, &volume))
            });
            Ok(Checked {
                needless: needless.map(|((root, _), _)| *root).collect(),
                is_all_present: wants_bake
                    && (is_own || overlay.is_all_present(&read.colliders, &volume, progress)?),
                patch: patch
                    .map(|patch| links::renew(patch, current, progress))
                    .transpose()?,
                is_level_too_large: needed.is_some_and(|(_, is_whole)| !is_whole),
                is_too_small,
                overlay,
                switches: read.switches,
                world_from_anchor,
            })
        };
        self.upkeep.running = Some((
            Work::new(reader.settled(), world_from_anchor, true, check),
            scope,
        ));
        Ok(())
    }

    pub(super) fn advance_check(&mut self) {
        let Some((mut work, scope)) = self.upkeep.running.take() else {
            return;
        };
        if !self.base().is_inside_tree() {
            return self.upkeep.schedule(scope);
        }
        match self.advance(&mut work) {
            None => self.upkeep.running = Some((work, scope)),
            Some(Err(error)) => self.end_check(Some(error)),
            Some(Ok(checked)) => self.apply_check(checked, scope),
        }
    }

    /// A map that can't be checked serves as it is.
    fn end_check(&mut self, error: Option<BakeError>) {
        if let Some(error) = error {
            self.upkeep.is_checked = true;
            self.error_code("compare its map with the level", Err(error));
        }
    }

    fn apply_check(&mut self, checked: Checked, scope: Scope) {
        let site = self.refreshed_site().clone();
        let Some((overlay, bake)) = &mut self.upkeep.overlay else {
            return;
        };
        *overlay = checked.overlay;
        if let Some(patch) = &checked.patch {
            site.rebake(*bake, patch);
        }
        if let Some((map, _)) = site.snapshot().filter(|_| scope == Scope::First) {
            // What was there from the start stays, as it would in a bake.
            *overlay = Overlay::over(map.baked().clone());
            self.upkeep.newcomers.clone_from(&self.upkeep.unread);
        }
        for node in checked
            .needless
            .iter()
            .filter(|node| !self.upkeep.unread.contains(node))
        {
            self.upkeep.newcomers.remove(node);
        }
        self.upkeep.is_checked = true;
        self.upkeep
            .watch(checked.switches, checked.world_from_anchor);
        if checked.is_level_too_large {
            self.warn_of_large_level();
        }
        let may_bake = self.auto_bake != Self::BAKE_NEVER;
        let will_bake = may_bake && checked.is_all_present && !site.has_edits();
        let problem = match scope {
            Scope::Newcomers if checked.is_too_small && may_bake => {
                self.upkeep.schedule(Scope::Growth);
                None
            }
            Scope::Newcomers => None,
            _ if checked.is_too_small => Some("The level reaches beyond its map."),
            _ if scope == Scope::First => self.settings_change(),
            _ => None,
        };
        let lack = checked
            .patch
            .as_ref()
            .map(|_| "The level has colliders that its saved map lacks.");
        let Some(problem) = problem.or(lack) else {
            return;
        };
        let is_unmended = !will_bake && lack != Some(problem);
        if (!self.upkeep.is_own || is_unmended)
            && !std::mem::replace(&mut self.upkeep.has_said_stale, true)
        {
            let action = match (will_bake, is_unmended) {
                (true, _) => "It is being baked again for this run.",
                (_, false) => "They were added for this run.",
                (_, true) => {
                    "It is not baked again, as that would lose its edits, or colliders that are absent now."
                }
            };
            godot_warn!(
                "{}: its bake is stale. {problem} {action} Bake again, and save the scene.",
                self.title()
            );
        }
        if will_bake && self.job.is_none() {
            self.begin_automatic_job();
            self.job.iter_mut().for_each(|job| job.is_refresh = true);
        }
    }
}
