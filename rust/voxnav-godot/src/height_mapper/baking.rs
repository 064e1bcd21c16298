//! NavHeightMapper3D's members for baking, and what the runtime does for it in each frame.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DAffine3, Vec2, Vec3Swizzles};
use godot::global::Error;
use godot::prelude::*;
use voxnav_core::bake::Bounds;
use voxnav_core::query::NoMap;
use voxnav_core::terrain::{Cells, CostGrid, Lattice};

use super::NavHeightMapper3D;
use super::job::{Job, Target};
use crate::complaints::complain;
use crate::mapper::BakeError;
use crate::registry::Registry;
use crate::{convert, physics, signals, threads};

/// The height mappers that have been in the tree, were baked or were asked for a path, until they are freed.
pub static MAPPERS: Registry<NavHeightMapper3D> = Registry::new();

#[derive(Default)]
pub(super) struct Baking {
    /// Whether the moment for `auto_bake` has gone by.
    pub has_started: bool,
    running: Option<Running>,
    /// The cells to sample next, and the calls that asked for them.
    waiting: Option<(Cells, usize)>,
    /// What `bake_finished` has yet to announce.
    finished: Vec<Error>,
    message: GString,
}

struct Running {
    /// `None` while the provider is being called.
    job: Option<Job>,
    /// The signals that it owes.
    calls: usize,
    is_automatic: bool,
    /// Cleared when it is dropped, which a provider may bring about.
    is_wanted: Rc<Cell<bool>>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.is_wanted.set(false);
    }
}

pub fn tick() {
    for mut node in MAPPERS.nodes() {
        node.bind_mut().begin_due_job();
        NavHeightMapper3D::advance(&mut node);
        if node.is_instance_valid() {
            let mut mapper = node.bind_mut();
            mapper.serve();
            let finished = std::mem::take(&mut mapper.baking.finished);
            drop(mapper);
            finished
                .into_iter()
                .for_each(|error| signals::emit(&node, "bake_finished", vslice![error]));
        }
    }
}

/// With physics on its own thread, colliders can be read only now.
pub fn physics_tick() {
    for mut node in MAPPERS.nodes() {
        let is_reading = (node.bind().baking.running.as_ref()).is_some_and(
            |running| matches!(&running.job, Some(Job::Working(work)) if work.is_reading()),
        );
        if is_reading && physics::has_own_thread() {
            NavHeightMapper3D::advance(&mut node);
        }
    }
}

/// For the mappers that a game leaks.
pub fn cancel_all() {
    MAPPERS
        .nodes()
        .for_each(|mut node| node.bind_mut().baking = Baking::default());
}

#[godot_api(secondary)]
impl NavHeightMapper3D {
    /// Samples every cell. The old heights serve until the new ones are ready. If it returns [code]OK[/code],
    /// [signal bake_finished] follows exactly once, and never inside this call.
    ///
    /// Without [param on_thread] the heights are there when it returns, unless they come from colliders and physics
    /// runs on a separate thread.
    #[func(gd_self)]
    fn bake(mut this: Gd<Self>, #[opt(default = true)] on_thread: bool) -> Error {
        if !threads::require_main("NavHeightMapper3D.bake()") {
            return Error::ERR_UNAVAILABLE;
        }
        let mut mapper = this.bind_mut();
        let begun = match mapper
            .baking
            .running
            .as_ref()
            .is_some_and(|running| !running.is_automatic)
        {
            true => Err(BakeError::Busy),
            false => mapper.begin_job(None, 1, on_thread),
        };
        let code = mapper.error_code(begun);
        drop(mapper);
        if code == Error::OK && !on_thread {
            Self::advance(&mut this);
        }
        code
    }

    /// Samples the cells under a rectangle of global x and z again, or without one, all of them. The old heights
    /// serve meanwhile. Calls queue and merge, and each that returns [code]OK[/code] ends in one [signal bake_finished].
    /// A rectangle that is outside the grid gives [code]ERR_PARAMETER_RANGE_ERROR[/code].
    #[func]
    fn invalidate_cache(&mut self, #[opt(default = Rect2::default())] area: Rect2) -> Error {
        if !threads::require_main("NavHeightMapper3D.invalidate_cache()") {
            return Error::ERR_UNAVAILABLE;
        }
        if !area.is_finite() {
            return self.error_code(Err(BakeError::BadArgument(format!(
                "the area {area} is not finite"
            ))));
        }
        let [a, b] = [area.position, area.end()]
            .map(|corner| Vec2::from(corner.to_array()) - self.corner().xz());
        let cells = if area == Rect2::default() {
            Some(self.lattice().all())
        } else {
            self.lattice().under(a.min(b), a.max(b))
        };
        let Some((low, high)) = cells else {
            return Error::ERR_PARAMETER_RANGE_ERROR;
        };
        let ((first, last), calls) = self.baking.waiting.unwrap_or(((low, high), 0));
        self.baking.waiting = Some(((first.min(low), last.max(high)), calls + 1));
        MAPPERS.add(self.base().instance_id());
        Error::OK
    }

    /// Stops all sampling, and keeps the old heights. [signal bake_finished] reports [code]ERR_SKIP[/code].
    #[func]
    fn cancel_bake(&mut self) {
        if !threads::require_access(self, "NavHeightMapper3D.cancel_bake()") {
            return;
        }
        let calls = usize::from(self.wants_automatic_job())
            + self
                .baking
                .running
                .take()
                .map_or(0, |running| running.calls)
            + self.baking.waiting.take().map_or(0, |(_, calls)| calls);
        self.baking.has_started |= calls > 0;
        self.baking
            .finished
            .extend(std::iter::repeat_n(Error::ERR_SKIP, calls));
    }

    /// Whether heights are being sampled, or are about to be.
    #[func(rename = is_baking)]
    fn is_baking_on_any_thread(&mut self) -> bool {
        self.is_baking()
    }

    /// Whether it has heights.
    #[func(rename = is_baked)]
    fn is_baked_on_any_thread(&mut self) -> bool {
        self.is_baked()
    }

    /// Moves this node along x and z, and sets [member size], so that the grid covers the colliders in
    /// [member collision_mask]. Bake after it.
    #[func]
    fn fit_to_colliders(&mut self) -> Error {
        if !threads::require_main("NavHeightMapper3D.fit_to_colliders()") {
            return Error::ERR_UNAVAILABLE;
        }
        let fitted = self.fit();
        self.error_code(fitted)
    }

    /// A sentence on how the last bake went, or why it was refused.
    #[func]
    fn get_bake_message(&mut self) -> GString {
        self.baking.message.clone()
    }
}

impl NavHeightMapper3D {
    pub(super) fn is_baking(&self) -> bool {
        self.baking.running.is_some() || self.baking.waiting.is_some() || self.wants_automatic_job()
    }

    pub(crate) fn is_baked(&self) -> bool {
        self.serving.cost_grid.is_some()
    }

    fn wants_automatic_job(&self) -> bool {
        !self.baking.has_started
            && self.base().is_inside_tree()
            && (self.auto_bake == Self::BAKE_ALWAYS
                || self.auto_bake == Self::BAKE_IF_MISSING && !self.is_baked())
    }

    fn begin_due_job(&mut self) {
        if self.baking.running.is_none() && self.is_baking() {
            let waiting = self.baking.waiting.take();
            let (cells, calls) = (
                waiting.map(|(cells, _)| cells),
                waiting.map_or(1, |(_, calls)| calls),
            );
            if let Err(error) = self.begin_job(cells, calls, true) {
                self.end_job(calls, Err(error));
            }
            self.baking
                .running
                .iter_mut()
                .for_each(|running| running.is_automatic = waiting.is_none());
        }
        self.baking.has_started |= self.base().is_inside_tree();
    }

    /// All cells are sampled if the others' heights are missing, or belong to another grid.
    fn begin_job(
        &mut self,
        cells: Option<Cells>,
        calls: usize,
        on_thread: bool,
    ) -> Result<(), BakeError> {
        let lattice = self.planned_lattice();
        let patch = cells
            .zip(self.serving.cost_grid.clone())
            .filter(|((_, high), base)| base.heights.lattice == lattice && lattice.contains(*high));
        let (cells, base) =
            patch.map_or((lattice.all(), None), |(cells, base)| (cells, Some(base)));
        let job = self.new_job(
            Target {
                lattice,
                cells,
                base,
                weights: self.weights(),
            },
            on_thread,
        )?;
        self.baking.running = Some(Running {
            job: Some(job),
            calls,
            is_automatic: false,
            is_wanted: Rc::new(Cell::new(true)),
        });
        self.baking.has_started |= self.base().is_inside_tree();
        MAPPERS.add(self.base().instance_id());
        Ok(())
    }

    fn advance(this: &mut Gd<Self>) {
        let mut mapper = this.bind_mut();
        let Some((job, is_wanted)) = mapper
            .baking
            .running
            .as_mut()
            .and_then(|running| Some((running.job.take()?, running.is_wanted.clone())))
        else {
            return;
        };
        let corner = mapper.corner();
        drop(mapper);
        let mut job = match job {
            Job::Asking(asking) => asking.advance(corner, || is_wanted.get()),
            working => Ok(working),
        };
        if !is_wanted.get() {
            return;
        }
        let mut mapper = this.bind_mut();
        let outcome = match &mut job {
            Ok(Job::Working(work)) if work.is_reading() && !mapper.base().is_inside_tree() => {
                Some(Err(BakeError::NotInTree))
            }
            Ok(Job::Working(work)) => work
                .advance(DAffine3::from_translation(corner.as_dvec3()), |_| {
                    Vec::new()
                }),
            _ => None,
        };
        let Some(mut running) = mapper.baking.running.take() else {
            return;
        };
        match (job, outcome) {
            (Err(error), _) => mapper.end_job(running.calls, Err(error)),
            (_, Some(outcome)) => mapper.end_job(running.calls, outcome),
            (Ok(job), None) => {
                running.job = Some(job);
                mapper.baking.running = Some(running);
            }
        }
    }

    fn install(&mut self, cost_grid: CostGrid) {
        let count = cost_grid.heights.lattice.count;
        let holes = (cost_grid.heights.values.iter())
            .filter(|height| height.is_nan())
            .count();
        let advice = match holes {
            0 => "",
            _ => {
                " Those can't be crossed: check the node's position, its size and the source of heights."
            }
        };
        let message =
            format!("Sampled {count} × {count} cells, of which {holes} have no ground.{advice}");
        self.baking.message = message.to_godot();
        self.serving.cost_grid = Some(Arc::new(cost_grid));
        self.serving.corner = self.corner();
        self.serving.outdate();
    }

    fn end_job(&mut self, calls: usize, outcome: Result<CostGrid, BakeError>) {
        let outcome = outcome.map(|cost_grid| self.install(cost_grid));
        let code = self.error_code(outcome);
        self.baking
            .finished
            .extend(std::iter::repeat_n(code, calls));
    }

    fn fit(&mut self) -> Result<(), BakeError> {
        let mut reader = self.wide_reader()?;
        if !physics::can_query_now() {
            return Err(BakeError::PhysicsThread);
        }
        let colliders = reader
            .read(DAffine3::IDENTITY, None)
            .unwrap_or_default()
            .colliders;
        let bounds = colliders
            .iter()
            .filter_map(|collider| collider.bounds(DAffine3::IDENTITY))
            .reduce(Bounds::union);
        let bounds = bounds.ok_or_else(|| {
            BakeError::BadArgument(
                "there is no collider of finite size to fit to: add one, or check collision_mask"
                    .into(),
            )
        })?;
        let size = bounds.size().xz().as_vec2();
        Lattice::new(size, self.samples_per_dimension)
            .map_err(|error| BakeError::BadArgument(error.to_string()))?;
        self.size = Vector2::from_array(size.into());
        let corner = convert::vector(bounds.low.as_vec3().with_y(self.corner().y));
        self.base_mut().set_global_position(corner);
        Ok(())
    }

    pub(super) fn retire(&mut self) {
        MAPPERS.remove(self.base().instance_id());
        self.baking.has_started = true;
        self.cancel_bake();
        self.serving.nav_map.update_terrain(Err(NoMap::Gone));
        // When a whole scene is freed, the scripts that wait are being freed too, and must not resume.
        if self.base().is_inside_tree() || self.base().get_parent().is_none() {
            for error in std::mem::take(&mut self.baking.finished) {
                self.base_mut().emit_signal("bake_finished", vslice![error]);
            }
        }
    }

    /// Prints an error, and keeps it for `get_bake_message`.
    fn error_code(&mut self, outcome: Result<(), BakeError>) -> Error {
        let Err(error) = outcome else {
            return Error::OK;
        };
        self.baking.message = format!(
            "NavHeightMapper3D \"{}\" can't bake, because {error}.",
            self.base().get_name()
        )
        .to_godot();
        if !matches!(error, BakeError::Busy) {
            complain!("{}", self.baking.message);
        }
        error.code()
    }
}
