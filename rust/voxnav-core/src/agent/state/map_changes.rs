//! How an agent reacts when its map moves or changes.

use std::sync::Arc;

use glam::{DAffine3, Vec3};

use super::Agent;
use crate::agent::Surroundings;
use crate::agent::route::carried;
use crate::agent::validator::PathValidator;
use crate::map::Revision;

impl Agent {
    /// Moves the path with the map, and checks it against the map's changes. Returns whether the map differs
    /// from that of the last call.
    pub fn watch_map(&mut self, around: &Surroundings) -> bool {
        let is_changed =
            self.map.as_ref().map(Arc::as_ptr) != around.status.as_ref().map(Arc::as_ptr);
        let mut is_same_bake = true;
        if is_changed {
            let before = std::mem::replace(&mut self.map, around.status.clone());
            let states = before.as_deref().zip(around.status.as_deref());
            is_same_bake = states.is_some_and(|(before, now)| before.bake == now.bake);
            // What was seen of one map says nothing of another.
            if states.is_some_and(|(before, now)| !now.is_on_grid_of(before)) {
                self.seen = self.seen.map(|_| Revision::EARLIEST);
            }
            if let Some(motion) = states.and_then(|(before, now)| now.motion_since(before)) {
                self.carry(&motion);
            }
        }
        let Some((nav_map, now)) = around.map.as_ref().zip(around.status.as_deref()) else {
            return is_changed;
        };
        if self.running.is_some() {
            // A running search switches to a new bake by itself.
            if !is_same_bake {
                self.seen = Some(now.revision);
            }
        } else if self.seen != Some(now.revision)
            && self.cooldown <= 0.0
            && !self.outdated
            && self.link().is_none()
        {
            self.validate_path(&PathValidator {
                around,
                nav_map,
                now,
                ignored: self.ignored,
            });
        }
        is_changed
    }

    /// Whether the map was usable when it was last watched.
    pub fn knows_map(&self) -> bool {
        self.map.is_some()
    }

    fn validate_path(&mut self, validator: &PathValidator) {
        let seen = self.seen.replace(validator.now.revision);
        let Some(searched) = self.searched else {
            return;
        };
        let is_under_way = !self.is_target_reached() && !self.is_blocking();
        self.outdated = match seen {
            None => true,
            // The agent will search again when it next sets out, whatever has changed.
            Some(_) if !is_under_way => {
                self.has_missed_changes = true;
                false
            }
            Some(seen) => {
                let changes = validator.since(seen, self.route.as_ref().zip(self.position));
                self.has_shortcut |= changes.has_shortcut;
                changes.is_invalid || changes.has_opening && !searched.complete
            }
        };
    }

    fn carry(&mut self, motion: &DAffine3) {
        let searched = self.searched.as_mut().map(|searched| &mut searched.ends);
        let ends = self
            .running
            .iter_mut()
            .chain(searched)
            .flat_map(|ends| [&mut ends.from, &mut ends.to]);
        for point in ends.chain([&mut self.target]).chain(&mut self.position) {
            *point = carried(motion, *point);
        }
        self.fell_from = self.fell_from.map(|from| carried(motion, from));
        self.blocking.carry(motion);
        if let Some(route) = &mut self.route {
            route.carry(|point| Some(carried(motion, point)));
        }
    }

    /// Moves the points of the path that are on moving platforms. `moved` gives the new place of such a point.
    pub(crate) fn carry_on_platforms(&mut self, moved: impl Fn(Vec3) -> Option<Vec3>) {
        self.position = self.position.map(|at| moved(at).unwrap_or(at));
        let has_moved = self.route.as_mut().is_some_and(|route| route.carry(moved));
        if has_moved && !self.is_finished() {
            self.lose_way();
        }
    }
}
