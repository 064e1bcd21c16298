//! Whether a NavigationMapper3D's bake still fits its level, and what else is wrong with its setup.

use glam::DVec3;
use godot::prelude::*;
use voxnav_core::bake::{self, Progress};
use voxnav_core::map::Placement;

use super::NavigationMapper3D;
use crate::baking::{BackgroundWork, BakeError, ReadColliders};
use crate::physics;
use crate::support::threads;

/// A map that takes more memory than this should not be saved as text.
const LARGE_BYTES: usize = 1 << 20;

const NO_BAKE_EVER: &str =
    "This mapper has no bake, so it can't find paths. Press Bake, or call bake().";
const NO_BAKE_YET: &str =
    "This mapper has no bake, so agents will wait for a bake when the game starts. Press Bake.";

const OLD_PRECISION: &str = "This mapper's bake is from an older VoxNav and has only whole voxels. The bake still \
 works, but flyers need wide openings. Press Bake to let flyers pass narrow openings.";

#[godot_api(secondary)]
impl NavigationMapper3D {
    /// Returns the reason why the bake is out of date: a setting has changed, the mapper has moved, or the colliders in
    /// the volume have changed. Returns an empty string if the bake is up to date, or if there is no bake.
    ///
    /// This method reads all colliders, so don't call it in every frame. If physics runs on a separate thread, the
    /// method can check the colliders only during the physics step.
    #[func]
    fn get_stale_reason(&mut self) -> GString {
        if !threads::require_main("NavigationMapper3D.get_stale_reason()") {
            return GString::new();
        }
        if physics::can_query_now() {
            self.begin_staleness_check(false);
            self.advance_staleness_check();
        }
        self.stale_reason().unwrap_or_default().to_godot()
    }
}

impl NavigationMapper3D {
    /// The digest of the colliders that the map was baked from, if it is known.
    pub(super) fn baked_digest(&self) -> Option<u32> {
        self.bake_data()?.bind().stored()?.level
    }

    pub(crate) fn begin_staleness_check(&mut self, on_thread: bool) {
        let work = || -> Result<_, BakeError> {
            let (plan, volume) = (self.plan()?, self.map_volume()?);
            let (baked, mut reader) = (self.baked_digest(), plan.reader(&self.base())?);
            // A room that was baked alone is not stale for having neighbours.
            let is_room = !self.levels_beside().is_empty();
            if is_room {
                reader = reader.of_level(self.base().get_parent().map(|it| it.instance_id()));
            }
            let digest = move |read: ReadColliders, _: &Progress| {
                let all = read.known_to_physics();
                let own = || {
                    bake::digest(
                        &Vec::from_iter(all.iter().filter(|it| it.is_in_level).cloned()),
                        &volume,
                    )
                };
                Ok(baked
                    .filter(|it| is_room && own() == *it)
                    .unwrap_or_else(|| bake::digest(all, &volume)))
            };
            Ok(BackgroundWork::new(
                reader,
                plan.world_from_anchor,
                on_thread,
                digest,
            ))
        };
        self.staleness_check.work = self.baked_digest().and_then(|_| work().ok());
    }

    pub(super) fn advance_staleness_check(&mut self) {
        if let Some(mut work) = self
            .staleness_check
            .work
            .take()
            .filter(|_| self.base().is_inside_tree())
        {
            match self.advance(&mut work) {
                Some(digest) => self.staleness_check.digests = digest.ok().zip(self.baked_digest()),
                None => self.staleness_check.work = Some(work),
            }
        }
    }

    /// Whether the mapper is no longer where its map was baked.
    pub(super) fn has_moved(&self) -> bool {
        let Some(((world_from_map, dimensions), plan)) = self
            .grid()
            .filter(|_| self.is_baked())
            .zip(self.plan().ok())
        else {
            return false;
        };
        let map_from_mapper = world_from_map.inverse() * plan.world_from_mapper;
        // A tilted mapper's map may be upright, so only its heading counts.
        let heading = map_from_mapper
            .matrix3
            .x_axis
            .with_y(0.0)
            .normalize_or_zero();
        let (size, at) = (dimensions.size().as_dvec3(), map_from_mapper.translation);
        let has_left = match self.map_volume().ok().zip(plan.volume().given().ok()) {
            // The map may be larger than the box on any side.
            Some((baked, given)) if !plan.settings.is_size_set => !baked.holds(&given),
            volumes => {
                // The volume may have been extended downward to include a floor.
                let lowered = volumes.map_or(0.0, |(baked, _)| baked.border());
                [0.0, lowered]
                    .iter()
                    .all(|by| at.distance((size + DVec3::Y * by) / 2.0) > 0.1)
            }
        };
        has_left || heading.distance(DVec3::X) > 1e-3
    }

    /// What has changed about the mapper itself since the bake.
    pub(super) fn settings_change(&self) -> Option<&'static str> {
        if self.bake_data()?.bind().is_stale() {
            Some("A setting has changed since the bake.")
        } else {
            self.has_moved()
                .then_some("The mapper has moved since the bake, and the map has stayed behind.")
        }
    }

    /// Why the bake is stale, as of the last check.
    pub(crate) fn stale_reason(&self) -> Option<String> {
        let has_changed = self
            .staleness_check
            .digests
            .is_some_and(|(now, then)| now != then && Some(then) == self.baked_digest());
        let change = self
            .settings_change()
            .or(has_changed.then_some("The level's colliders have changed since the bake."))?;
        Some(format!("{change} Bake again."))
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        let Some(data) = &self.data else {
            return vec![
                "This mapper has no data. Set its data property to a new NavigationMapData.".into(),
            ];
        };
        if self.streaming {
            let settings = data.bind().settings();
            let error = (settings.resolution.probe().err().map(BakeError::from))
                .or(settings.link_rules().err().map(BakeError::from));
            return Vec::from_iter(
                error.map(|error| format!("This mapper can't bake, because {error}.")),
            );
        }
        let mut warnings = Vec::from_iter(
            self.plan()
                .and_then(|plan| plan.check())
                .err()
                .map(|error| format!("This mapper can't bake, because {error}.")),
        );
        let bound = data.bind();
        let Some(stored) = bound.stored() else {
            warnings.push(match bound.refusal() {
                Some(error) => format!(
                    "This mapper's saved map can't be read, because {error}. Restore the file, or bake again."
                ),
                None if self.auto_bake == Self::BAKE_NEVER => NO_BAKE_EVER.into(),
                None => NO_BAKE_YET.into(),
            });
            return warnings;
        };
        if stored.map.solid().chunks().is_empty() {
            warnings.push("This mapper's bake is empty. Only colliders are baked: check the volume, collision_mask, \
             exclusion_groups and CSG's use_collision.".into());
        }
        warnings.extend(
            self.grid()
                .and_then(|(world_from_map, _)| Placement::new(world_from_map).err())
                .map(|error| format!("This mapper can't find paths, because {error}.")),
        );
        warnings.extend(self.stale_reason());
        warnings.extend(bound.has_old_precision().then(|| OLD_PRECISION.into()));
        if stored.map.memory_bytes() > LARGE_BYTES && !data.get_path().ends_with(".res") {
            warnings.push("This mapper's bake is large, and loads slowly as text. Press \"Keep in a .res File\" in \
             the inspector.".into());
        }
        warnings
    }
}
