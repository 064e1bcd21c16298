//! One comparison of a map with the level: reads the colliders, and acts on the differences.

use godot::prelude::*;
use voxnav_core::bake::{self, Overlay, Progress};
use voxnav_core::links;

use super::state::{Checked, Scope};
use crate::baking::{BackgroundWork, BakeError, ReadColliders};
use crate::nodes::mapper::NavigationMapper3D;
use crate::physics::ColliderReader;
use crate::support::log::{Level, Once, log_once};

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
        let beside = if scope == Scope::LateColliders {
            Vec::new()
        } else {
            self.levels_beside()
        };
        let needed: Vec<_> = beside.iter().filter(|it| it.1).map(|it| it.0).collect();
        let beside: Vec<_> = beside.into_iter().map(|it| it.0).collect();
        let reader = match scope {
            Scope::LateColliders => {
                let roots = self.upkeep.late_colliders.keys().copied().collect();
                let reader =
                    ColliderReader::under(&self.base(), plan.settings.filter.clone(), roots);
                reader
                    .ok_or(BakeError::NotInTree)?
                    .of_level(plan.extent.level())
            }
            Scope::Growth | Scope::First => plan.reader_beside(&self.base(), &volume, &beside)?,
        };
        if scope != Scope::Growth {
            self.upkeep.unread.clear();
        }
        // As late colliders, they are no fault of the saved map, and go when their levels do.
        needed
            .into_iter()
            .filter(|_| scope == Scope::First)
            .for_each(|it| self.upkeep.add_late_collider(it));
        let (wanted, world_from_anchor) = (plan.volume(), plan.world_from_anchor);
        let (level, is_own, is_stale) = (
            self.baked_digest(),
            self.upkeep.is_own,
            self.settings_change().is_some(),
        );
        let is_beside = scope == Scope::LateColliders && self.are_late_colliders_beside();
        let check = move |read: ReadColliders, progress: &Progress| {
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
            // If no volume fits the colliders, a new bake would be no larger.
            let needed = wanted.volume_for(&read.colliders, progress).ok();
            let is_too_small = needed.is_some_and(|(needed, _)| !volume.holds(&needed));
            // A scene that was baked alone, and is as it was then, lacks only its surroundings.
            let is_as_baked = || {
                let own = colliders.iter().filter(|it| it.is_in_level);
                level == Some(bake::digest(&Vec::from_iter(own.cloned()), &volume))
            };
            let is_lacking =
                patch.is_some() && !is_beside && !(scope == Scope::First && is_as_baked());
            let wants_bake =
                scope != Scope::LateColliders && (is_too_small || is_stale || is_lacking);
            let ends = read
                .roots
                .iter()
                .skip(1)
                .map(|(_, first)| *first)
                .chain([colliders.len()]);
            let needless = read.roots.iter().zip(ends).filter(|((_, first), end)| {
                scope == Scope::LateColliders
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
                is_lacking,
                overlay,
                toggles: read.toggles,
                world_from_anchor,
            })
        };
        self.upkeep.running = Some((
            BackgroundWork::new(reader.settled(), world_from_anchor, true, check),
            scope,
        ));
        Ok(())
    }

    pub(in crate::nodes::mapper) fn advance_check(&mut self) {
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

    /// Logs a check's error. A map that can't be checked is used as it is.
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
            // Colliders that were there from the start stay on the map, as they would in a bake.
            *overlay = Overlay::over(map.baked().clone());
            self.upkeep.forget_read();
        }
        for node in checked
            .needless
            .iter()
            .filter(|node| !self.upkeep.unread.contains(node))
        {
            self.upkeep.late_colliders.remove(node);
        }
        self.upkeep.is_checked = true;
        self.upkeep
            .watch(checked.toggles, checked.world_from_anchor);
        if checked.is_level_too_large {
            self.warn_of_large_level();
        }
        // After a script has moved the mapper or changed a setting, the script decides when to
        // bake.
        let may_bake = self.auto_bake != Self::BAKE_NEVER
            && (scope == Scope::First || self.settings_change().is_none());
        let will_bake = may_bake && checked.is_all_present && !nav_map.has_edits();
        let problem = match scope {
            Scope::LateColliders if checked.is_too_small && may_bake => {
                self.upkeep.schedule(Scope::Growth);
                None
            }
            Scope::LateColliders => None,
            _ if checked.is_too_small => Some("The level reaches beyond the map."),
            _ if scope == Scope::First => self.settings_change(),
            _ => None,
        };
        let lack = checked
            .is_lacking
            .then_some("The level has colliders that its saved map lacks.");
        let Some(problem) = problem.or(lack) else {
            return;
        };
        let stays_stale = !will_bake && lack != Some(problem);
        if !self.upkeep.is_own || stays_stale {
            let action = match (will_bake, stays_stale) {
                (true, _) => "The map is being baked again for this run.",
                (_, false) => "The missing colliders were added for this run.",
                (_, true) => {
                    "The map is not baked again, because a new bake would lose the map's edits, or baked colliders \
                     that are not in the level now."
                }
            };
            let text = format!(
                "{}: its bake is stale. {problem} {action} If the level has changed, bake again and save the scene.",
                self.title()
            );
            log_once(
                Level::Warning,
                Once::per((self.base().instance_id(), "stale")),
                text,
            );
        }
        if will_bake && !self.bakes.is_running() {
            self.begin_automatic_job();
            self.bakes
                .job_mut()
                .into_iter()
                .for_each(|job| job.is_refresh = true);
        }
    }
}
