//! NavigationMapper3D's members for baking.

use std::sync::Arc;

use godot::classes::EditorInterface;
use godot::global::Error;
use godot::prelude::*;
use voxnav_core::bake::Volume;
use voxnav_core::store::StoredMap;

use super::extent::Extent;
use super::job::{Baked, Job, Plan};
use super::{MAPPERS, NavigationMapper3D};
use crate::baking::{self, BackgroundWork, BakeError};
use crate::nodes::height_mapper;
use crate::resources::map_data::{BakeSettings, NavigationMapData};
use crate::support::log::{Level, Once, log_once};
use crate::support::{convert, engine, threads};
use crate::{physics, server};

#[godot_api(secondary)]
impl NavigationMapper3D {
    /// Bakes the colliders in the volume into [member data]. Searches use the old map until the new map is ready. If
    /// this method returns [code]OK[/code], [signal bake_finished] is emitted exactly once, and never during this call.
    ///
    /// If [param on_thread] is [code]false[/code], this method waits for the bake, so the map is ready when it returns.
    /// The exception is when physics runs on a separate thread: the bake then happens in the next physics step.
    ///
    /// With [member streaming], this method drops all tiles and starts again with the current settings. The bake ends
    /// when the land around the anchors is baked.
    #[func]
    fn bake(&mut self, #[opt(default = true)] on_thread: bool) -> Error {
        if !threads::require_main("NavigationMapper3D.bake()") {
            return Error::ERR_UNAVAILABLE;
        }
        let begun = self.begin_job(on_thread, false);
        if begun.is_ok() && !on_thread {
            self.advance_job();
        }
        self.error_code("bake", begun)
    }

    /// Stops the bake, and keeps the old map. [signal bake_finished] is emitted with [code]ERR_SKIP[/code].
    #[func]
    fn cancel_bake(&mut self) {
        if !threads::require_access(self, "NavigationMapper3D.cancel_bake()") {
            return;
        }
        let waiting = usize::from(self.wants_automatic_job());
        self.bakes
            .cancel(&self.title(), "cancel_bake() was called", waiting);
        if !self.is_baked() {
            self.end_stream();
        }
    }

    /// Returns [code]true[/code] if a bake is running, or if [member auto_bake] is about to start a bake. With
    /// [member streaming], only the first bake counts. Use [method is_rebaking] for later tiles.
    #[func(rename = is_baking)]
    fn is_baking_on_any_thread(&mut self) -> bool {
        self.is_baking()
    }

    /// Returns [code]true[/code] if [member data] holds a baked map. With [member streaming], returns [code]true[/code]
    /// if the first bake has ended.
    #[func(rename = is_baked)]
    fn is_baked_on_any_thread(&mut self) -> bool {
        self.is_baked()
    }

    /// Moves the mapper and resizes its volume to contain every collider that would be baked. The margin is 1 m or 4
    /// voxels, whichever is larger. The map doesn't change until the next bake.
    #[func]
    fn fit_to_colliders(&mut self) -> Error {
        if !threads::require_main("NavigationMapper3D.fit_to_colliders()") {
            return Error::ERR_UNAVAILABLE;
        }
        let fitted = self.fit();
        self.error_code("fit its volume", fitted)
    }

    /// Returns a sentence that describes the result of the last bake, or explains why the bake could not start.
    #[func]
    fn get_bake_message(&mut self) -> GString {
        self.bakes.message.clone()
    }
}

impl NavigationMapper3D {
    pub(super) fn is_baking(&self) -> bool {
        self.bakes.is_running() || self.wants_automatic_job()
    }

    pub(super) fn is_baked(&self) -> bool {
        self.stream.as_ref().is_some_and(|it| it.is_filled)
            || self.bake_data().is_some_and(|data| data.bind().is_baked())
    }

    /// How far the bake is, from 0 to 1.
    pub(crate) fn progress(&self) -> f32 {
        self.bakes.job().map_or(0.0, |job| job.work.ratio())
    }

    pub(super) fn plan(&self) -> Result<Plan, BakeError> {
        let world_from_anchor = convert::affine(convert::parent_transform(&self.base()));
        let world_from_mapper = world_from_anchor * convert::affine(self.base().get_transform());
        let data = self.data.as_ref().ok_or(BakeError::NoData)?;
        let settings = data.bind().settings();
        let is_tilted = world_from_mapper
            .matrix3
            .y_axis
            .try_normalize()
            .is_some_and(|up| up.y < 1.0 - 1e-5);
        Ok(Plan {
            is_righted: is_tilted && (settings.walking.has_links() || self.has_walkers()),
            extent: self.extent(&settings),
            settings,
            world_from_mapper,
            world_from_anchor,
        })
    }

    /// The extent of the bake. A box whose size was never set grows to cover the level. For a
    /// world's only mapper, the level is the whole world. Otherwise it is everything under the
    /// mapper's parent. If another mapper is under that parent too, the box doesn't grow.
    fn extent(&self, settings: &BakeSettings) -> Extent {
        if self.auto_fit {
            return Extent::Fitted;
        } else if settings.is_size_set {
            return Extent::Given;
        }
        let world = (threads::is_main() && self.base().is_inside_tree())
            .then(|| self.base().get_world_3d())
            .flatten();
        let is_rival = |other: &Gd<Node3D>| {
            other.instance_id() != self.base().instance_id()
                && other.is_inside_tree()
                && other.get_world_3d() == world
                && !std::iter::successors(Some(other.clone().upcast::<Node>()), |node| {
                    node.get_parent()
                })
                .any(|node| node.is_queued_for_deletion())
        };
        let parent = self.base().get_parent();
        // The land of a height grid is no part of a house that stands on it.
        let is_apart = |grid: &Gd<Node3D>| {
            self.join_maps && parent.as_ref().is_some_and(|it| !it.is_ancestor_of(grid))
        };
        let others = || {
            world.iter().flat_map(|_| {
                let grids = height_mapper::MAPPERS
                    .nodes()
                    .map(Gd::upcast)
                    .filter(is_apart);
                MAPPERS.nodes().map(Gd::upcast).chain(grids)
            })
        };
        match parent.as_ref().filter(|_| others().any(|it| is_rival(&it))) {
            None => Extent::Covering(None),
            Some(level) if others().any(|it| level.is_ancestor_of(&it) && is_rival(&it)) => {
                Extent::Given
            }
            Some(level) => Extent::Covering(Some(level.instance_id())),
        }
    }

    fn begin_job(&mut self, on_thread: bool, is_automatic: bool) -> Result<(), BakeError> {
        self.bakes.require_idle()?;
        if self.streaming {
            return self.begin_stream(on_thread, is_automatic);
        }
        let job = Job::new(self.plan()?, &self.base(), on_thread)?;
        let resolution = job.plan.settings.resolution;
        if resolution.probe()? < 1.0 {
            godot_warn!(
                "{}: probe_size is under voxel_size, so the bake can miss thin walls and agents can touch them.",
                self.title()
            );
        }
        self.bakes.start(Some(job), 1, is_automatic);
        self.bakes.pass_start(true);
        self.upkeep.begin_bake();
        Ok(())
    }

    pub(super) fn wants_automatic_job(&self) -> bool {
        self.bakes
            .wants_automatic(&self.base(), self.auto_bake, || self.is_baked())
    }

    pub(super) fn begin_automatic_job(&mut self) {
        if let Err(error) = self.begin_job(true, true) {
            let code = self.error_code("bake", Err(error));
            self.bakes.announce(code, 1);
        }
        self.bakes.pass_start(true);
    }

    pub(super) fn advance_job(&mut self) {
        let Some(mut job) = self.bakes.take_job() else {
            return;
        };
        if job.work.is_reading() && !self.base().is_inside_tree() {
            return self.stop_job("the mapper left the scene tree");
        }
        match self.advance(&mut job.work) {
            Some(_) if job.is_refresh && self.refreshed_nav_map().has_edits() => {
                self.stop_job("the new map would have removed the edits to the current map")
            }
            Some(outcome) => {
                // Installing emits the data's `changed` signal, whose handler may begin the next bake.
                let calls = self.bakes.end();
                let installed = outcome.and_then(|baked| self.install(job.plan.clone(), baked));
                let code = self.error_code("bake", installed);
                self.bakes.announce(code, calls);
            }
            None => self.bakes.put_back(job),
        }
    }

    /// Continues the work, and returns the outcome once it is ready.
    pub(super) fn advance<T: Send + 'static>(
        &self,
        work: &mut BackgroundWork<T>,
    ) -> Option<Result<T, BakeError>> {
        let anchor = convert::affine(convert::parent_transform(&self.base()));
        work.advance(anchor, |anchor| self.source_colliders(anchor))
    }

    pub(super) fn stop_job(&mut self, reason: &str) {
        self.bakes.cancel(&self.title(), reason, 0);
    }

    /// Makes a finished bake the map of `data`.
    pub(super) fn install(
        &mut self,
        mut plan: Plan,
        Baked {
            map,
            volume,
            is_whole,
            toggles,
            level,
            time,
        }: Baked,
    ) -> Result<(), BakeError> {
        self.note_anchor();
        let mut data = self.own_data()?;
        if !is_whole {
            self.warn_of_large_level();
        }
        self.upkeep.end_bake(toggles, plan.world_from_anchor);
        if plan.extent == Extent::Fitted {
            plan.settings.size = self.take_on(&plan, &volume, &mut data);
        }
        let (size, blocked) = (volume.dimensions().size(), map.solid().count());
        let advice = if blocked == 0 {
            " Only colliders are baked: check the volume, collision_mask, exclusion_groups and CSG's use_collision."
        } else {
            ""
        };
        self.bakes.message = format!(
            "Baked {} × {} × {} voxels, of which {blocked} are blocked.{advice}",
            size.x, size.y, size.z
        )
        .to_godot();
        let stored = StoredMap {
            is_from_version_1: false,
            map: Arc::new(map),
            anchor_from_map: plan.world_from_anchor.inverse() * volume.world_from_map(),
            settings: plan.settings.fingerprint(),
            level,
        };
        let report = format!("{}: {}", self.title(), self.bakes.message);
        // A handler of the resource's `changed` signal may call this mapper.
        let _reentrant = self.base_mut();
        data.bind_mut().replace_bake(Some(stored), time);
        if engine::is_editor() {
            // Only a change through `set` makes the editor save a resource that has its own file.
            let voxel_size = data.get("voxel_size");
            data.set("voxel_size", &voxel_size);
            EditorInterface::singleton().mark_scene_as_unsaved();
            godot_print!("{report}");
        }
        Ok(())
    }

    /// Returns `data`, duplicated first if it is shared. In a game, shared means used by another
    /// mapper. In the editor, it means used by another mapper of the edited scene, or saved inside
    /// another scene.
    pub(crate) fn own_data(&mut self) -> Result<Gd<NavigationMapData>, BakeError> {
        let data = self.data.clone().ok_or(BakeError::NoData)?;
        // One count is the resource's own, and one this mapper's.
        let others = Arc::strong_count(data.bind().revision()) - 2;
        // In the editor, a bake should reach this scene's instances in other open scenes.
        let is_twin = |other: Gd<Self>| {
            other.instance_id() != self.base().instance_id()
                && other.is_inside_tree()
                && other.bind().data.as_ref() == Some(&data)
        };
        let is_shared = match engine::is_editor() {
            true => {
                MAPPERS.nodes().any(is_twin) || engine::is_part_of_another_scene(&data.get_path())
            }
            false => others > 0,
        };
        if !is_shared {
            return Ok(data);
        }
        let copy = data.duplicate_resource();
        self.use_data(Some(copy.clone()));
        Ok(copy)
    }

    fn fit(&mut self) -> Result<(), BakeError> {
        let plan = Plan {
            extent: Extent::Fitted,
            ..self.plan()?
        };
        let mut reader = plan.reader(&self.base())?;
        if !physics::can_query_now() {
            return Err(BakeError::PhysicsThread);
        }
        let mut colliders = reader
            .read(glam::DAffine3::IDENTITY, None)
            .unwrap_or_default()
            .colliders;
        colliders.extend(self.source_colliders(plan.world_from_anchor));
        let wanted = plan.volume();
        let workers = server::workers().ok_or(BakeError::Worker)?;
        let volume = workers.run(|| wanted.fitted(&colliders))?;
        let mut data = self.own_data()?;
        self.take_on(&plan, &volume, &mut data);
        Ok(())
    }

    /// Moves the mapper to a volume's centre, and gives `data` the volume's size. Returns that
    /// size.
    fn take_on(
        &mut self,
        plan: &Plan,
        volume: &Volume,
        data: &mut Gd<NavigationMapData>,
    ) -> Vector3 {
        let centre = plan
            .world_from_anchor
            .inverse()
            .transform_point3(volume.centre());
        let size = convert::vector(volume.size().as_vec3());
        let mut base = self.base_mut();
        if volume.centre().distance(plan.world_from_mapper.translation) > 1e-6 {
            base.set_position(convert::vector(centre.as_vec3()));
        }
        data.set("size", &size.to_variant());
        size
    }

    pub(super) fn warn_of_large_level(&self) {
        log_once(
            Level::Warning,
            Once::Text,
            format!(
                "{}: the level is too large for the volume to grow over all of it, so the map covers only a part. \
                 Set data.size to the part that agents use, or use a larger voxel_size.",
                self.title()
            ),
        );
    }

    /// Prints an error, and keeps it for `get_bake_message`.
    pub(super) fn error_code(&mut self, action: &str, outcome: Result<(), BakeError>) -> Error {
        self.bakes.report(&self.title(), action, outcome)
    }

    pub(super) fn title(&self) -> String {
        baking::title(&self.base())
    }
}
