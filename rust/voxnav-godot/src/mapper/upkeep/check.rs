//! One comparison of a map with colliders: reading them, and acting on what it finds.

use glam::DAffine3;
use godot::prelude::*;
use voxnav_core::bake::{self, Overlay, Patch, Progress};
use voxnav_core::links;

use crate::mapper::{BakeError, NavigationMapper3D, Read, Work};
use crate::physics::{Reader, Switch};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    Newcomers,
    /// All colliders, as the newcomers reach beyond the map.
    Growth,
    /// All colliders, for a saved map.
    First,
}

pub(super) struct Checked {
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

impl NavigationMapper3D {
    pub(super) fn begin_check(&mut self, scope: Scope) -> Result<(), BakeError> {
        let snapshot = self
            .refreshed_nav_map()
            .snapshot()
            .filter(|_| self.is_from_colliders());
        let Some(((map, _), (mut overlay, _))) = snapshot.zip(self.upkeep.overlay.clone()) else {
            return Ok(());
        };
        let (plan, volume) = (self.plan()?, self.map_volume()?);
        let reader = match scope {
            Scope::Newcomers => {
                let roots = self.upkeep.newcomers.keys().copied().collect();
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

    pub(in crate::mapper) fn advance_check(&mut self) {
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
    pub(super) fn end_check(&mut self, error: Option<BakeError>) {
        if let Some(error) = error {
            self.upkeep.is_checked = true;
            self.error_code("compare its map with the level", Err(error));
        }
    }

    fn apply_check(&mut self, checked: Checked, scope: Scope) {
        let nav_map = self.refreshed_nav_map().clone();
        let Some((overlay, bake)) = &mut self.upkeep.overlay else {
            return;
        };
        *overlay = checked.overlay;
        if let Some(patch) = &checked.patch {
            nav_map.rebake(*bake, patch);
        }
        if let Some((map, _)) = nav_map.snapshot().filter(|_| scope == Scope::First) {
            // What was there from the start stays, as it would in a bake.
            *overlay = Overlay::over(map.baked().clone());
            self.upkeep.forget_read();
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
        // A script that has moved the mapper or changed a setting bakes when it sees fit.
        let may_bake = self.auto_bake != Self::BAKE_NEVER
            && (scope == Scope::First || self.settings_change().is_none());
        let will_bake = may_bake && checked.is_all_present && !nav_map.has_edits();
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
                "{}: its bake is stale. {problem} {action} If the level has changed, bake again and save the scene.",
                self.title()
            );
        }
        if will_bake && self.job.is_none() {
            self.begin_automatic_job();
            self.job.iter_mut().for_each(|job| job.is_refresh = true);
        }
    }
}
