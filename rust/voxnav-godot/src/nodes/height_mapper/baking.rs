//! NavHeightMapper3D's members for baking, and what it does in each frame.

use std::sync::Arc;

use glam::{DAffine3, Vec3Swizzles};
use godot::global::Error;
use godot::prelude::*;
use voxnav_core::bake::Bounds;
use voxnav_core::request::NoMap;
use voxnav_core::terrain::{Cells, CostGrid, Lattice};

use super::job::{Job, Target};
use super::{MAPPERS, NavHeightMapper3D};
use crate::baking::{self, BakeError};
use crate::support::{convert, threads};
use crate::{physics, server};

pub fn tick() {
    for mut node in MAPPERS.nodes() {
        node.bind_mut().begin_due_job();
        NavHeightMapper3D::advance(&mut node);
        if node.is_instance_valid() {
            let mut mapper = node.bind_mut();
            mapper.serve();
            let due = mapper.bakes.take_signals();
            drop(mapper);
            for (signal, argument) in due {
                server::announce(&node, signal, &[argument]);
            }
        }
    }
}

/// With physics on its own thread, colliders can be read only during a physics tick.
pub fn physics_tick() {
    for mut node in MAPPERS.nodes() {
        let is_reading =
            matches!(node.bind().bakes.job(), Some(Job::Working(work)) if work.is_reading());
        if is_reading && physics::has_own_thread() {
            NavHeightMapper3D::advance(&mut node);
        }
    }
}

/// Cancels the bakes of the mappers that a game has leaked.
pub fn cancel_all() {
    MAPPERS
        .nodes()
        .for_each(|mut node| node.bind_mut().bakes = Default::default());
}

#[godot_api(secondary)]
impl NavHeightMapper3D {
    /// Samples the height of every cell. Searches use the old heights until the new heights are ready. If this method
    /// returns [code]OK[/code], [signal bake_finished] is emitted exactly once, and never during this call.
    ///
    /// If [param on_thread] is [code]false[/code], the heights are ready when this method returns. The exception is
    /// when the heights come from colliders and physics runs on a separate thread.
    #[func(gd_self)]
    fn bake(mut this: Gd<Self>, #[opt(default = true)] on_thread: bool) -> Error {
        if !threads::require_main("NavHeightMapper3D.bake()") {
            return Error::ERR_UNAVAILABLE;
        }
        let mut mapper = this.bind_mut();
        let begun = mapper
            .bakes
            .require_idle()
            .and_then(|()| {
                mapper.grid.is_unchecked = false;
                mapper.begin_job(None, on_thread)
            })
            .map(|job| mapper.bakes.start(Some(job), 1, false));
        let code = mapper.error_code(begun);
        drop(mapper);
        if code == Error::OK && !on_thread {
            Self::advance(&mut this);
        }
        code
    }

    /// Samples the cells under [param area] again. Call this method after the terrain changes. The rectangle is in
    /// global X and Z coordinates. If you omit it, all cells are sampled. Searches use the old heights until the new
    /// heights are ready.
    ///
    /// Calls are queued and merged. [signal bake_finished] is emitted once for each call that returns [code]OK[/code].
    /// Returns [code]ERR_PARAMETER_RANGE_ERROR[/code] if the rectangle is outside the grid.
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
        let [a, b] =
            [area.position, area.end()].map(|corner| convert::vec2(corner) - self.corner().xz());
        let cells = if area == Rect2::default() {
            Some(self.lattice().all())
        } else {
            self.lattice().under(a.min(b), a.max(b))
        };
        let Some((low, high)) = cells else {
            return Error::ERR_PARAMETER_RANGE_ERROR;
        };

        let ((first, last), calls) = self.waiting.unwrap_or(((low, high), 0));
        self.waiting = Some(((first.min(low), last.max(high)), calls + 1));
        MAPPERS.add(self.base().instance_id());
        server::outdate_maps();
        Error::OK
    }

    /// Stops all sampling, and keeps the old heights. [signal bake_finished] is emitted with [code]ERR_SKIP[/code].
    #[func]
    fn cancel_bake(&mut self) {
        if !threads::require_access(self, "NavHeightMapper3D.cancel_bake()") {
            return;
        }
        let waiting = usize::from(self.wants_automatic_job())
            + self.waiting.take().map_or(0, |(_, calls)| calls);
        self.bakes.cancel(
            &baking::title(&self.base()),
            "cancel_bake() was called",
            waiting,
        );
    }

    /// Returns [code]true[/code] if the mapper is sampling heights, or is about to start.
    #[func(rename = is_baking)]
    fn is_baking_on_any_thread(&mut self) -> bool {
        self.is_baking()
    }

    /// Returns [code]true[/code] if the mapper has baked heights.
    #[func(rename = is_baked)]
    fn is_baked_on_any_thread(&mut self) -> bool {
        self.is_baked()
    }

    /// Moves this node along X and Z and sets [member size], so that the grid covers the colliders in
    /// [member collision_mask]. Call [method bake] afterwards.
    #[func]
    fn fit_to_colliders(&mut self) -> Error {
        if !threads::require_main("NavHeightMapper3D.fit_to_colliders()") {
            return Error::ERR_UNAVAILABLE;
        }
        let fitted = self.fit();
        self.error_code(fitted)
    }

    /// Returns a sentence that describes the result of the last bake, or explains why the bake could not start.
    #[func]
    fn get_bake_message(&mut self) -> GString {
        self.bakes.message.clone()
    }
}

impl NavHeightMapper3D {
    pub(super) fn is_baking(&self) -> bool {
        self.bakes.is_running() || self.waiting.is_some() || self.wants_automatic_job()
    }

    pub(crate) fn is_baked(&self) -> bool {
        self.grid.cost_grid.is_some()
    }

    fn wants_automatic_job(&self) -> bool {
        self.bakes
            .wants_automatic(&self.base(), self.auto_bake, || {
                self.is_baked() && !self.needs_check()
            })
    }

    fn begin_due_job(&mut self) {
        if !self.bakes.is_running() && self.is_baking() {
            let waiting = self.waiting.take();
            let calls = waiting.map_or(1, |(_, calls)| calls);
            self.grid.is_unchecked &= waiting.is_none();
            match self.begin_job(waiting.map(|(cells, _)| cells), true) {
                Ok(job) => self.bakes.start(Some(job), calls, waiting.is_none()),
                Err(error) => {
                    let code = self.error_code(Err(error));
                    self.bakes.announce(code, calls);
                }
            }
        }
        self.bakes.pass_start(self.base().is_inside_tree());
    }

    /// Samples all cells instead of `cells` if the other heights are missing, or belong to another
    /// grid.
    fn begin_job(&mut self, cells: Option<Cells>, on_thread: bool) -> Result<Job, BakeError> {
        let lattice = self.planned_lattice();
        let is_automatic = cells.is_none();
        let patch = cells
            .zip(self.grid.cost_grid.clone())
            .filter(|((_, high), base)| base.heights.lattice == lattice && lattice.contains(*high));
        let (cells, base) =
            patch.map_or((lattice.all(), None), |(cells, base)| (cells, Some(base)));
        let job = self.new_job(
            Target {
                lattice,
                cells,
                base,
                weights: self.weights(),
                least: self.least_heights().filter(|_| is_automatic),
            },
            on_thread,
        )?;
        self.bakes.pass_start(self.base().is_inside_tree());
        MAPPERS.add(self.base().instance_id());
        Ok(job)
    }

    /// The mapper is not borrowed while a provider runs: the provider may use the mapper, cancel
    /// the bake, or even free the mapper.
    fn advance(this: &mut Gd<Self>) {
        let mut mapper = this.bind_mut();
        let Some((job, is_wanted)) = mapper.bakes.take_job().zip(mapper.bakes.liveness()) else {
            return;
        };
        let corner = mapper.corner();
        drop(mapper);
        let is_wanted = || is_wanted.strong_count() > 0;
        let mut job = match job {
            Job::Provider(provider) => provider.advance(corner, is_wanted),
            working => Ok(working),
        };
        if !is_wanted() {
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
        let outcome = match (job, outcome) {
            (Ok(job), None) => return mapper.bakes.put_back(job),
            (Err(error), _) => Err(error),
            (_, Some(outcome)) => outcome.map(|cost_grid| mapper.install(cost_grid)),
        };
        let code = mapper.error_code(outcome);
        mapper.bakes.finish(code);
    }

    fn install(&mut self, cost_grid: CostGrid) {
        let count = cost_grid.heights.lattice.count;
        let holes = (cost_grid.heights.values.iter())
            .filter(|height| height.is_nan())
            .count();
        let advice = match holes {
            0 => "",
            _ => {
                " Paths can't cross cells without ground: check the node's position, its size and the source of \
                 heights."
            }
        };
        let message =
            format!("Sampled {count} × {count} cells, of which {holes} have no ground.{advice}");
        self.bakes.message = message.to_godot();
        self.warn_if_stale(&cost_grid.heights);
        self.save(&cost_grid.heights);
        self.grid.cost_grid = Some(Arc::new(cost_grid));
        self.grid.corner = self.corner();
        self.grid.outdate();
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
                "there is no collider of finite size to fit the grid to: add a collider, or check collision_mask"
                    .into(),
            )
        })?;
        let size = bounds.size().xz().as_vec2();
        Lattice::new(size, self.samples_per_dimension)
            .map_err(|error| BakeError::BadArgument(error.to_string()))?;
        self.size = convert::vector2(size);
        let corner = convert::vector(bounds.low.as_vec3().with_y(self.corner().y));
        self.base_mut().set_global_position(corner);
        Ok(())
    }

    pub(super) fn unregister(&mut self) {
        MAPPERS.remove(self.base().instance_id());
        let waiting = self.waiting.take().map_or(0, |(_, calls)| calls);
        self.bakes.cancel(
            &baking::title(&self.base()),
            "the mapper was freed",
            waiting,
        );
        self.bakes.pass_start(true);
        self.grid.nav_map.update_terrain(Err(NoMap::Gone));
        self.grid
            .key
            .take()
            .into_iter()
            .for_each(server::remove_map);
        let signals = self.bakes.take_signals();
        baking::emit_on_free(self, signals);
    }

    /// Prints an error, and keeps it for `get_bake_message`.
    fn error_code(&mut self, outcome: Result<(), BakeError>) -> Error {
        self.bakes
            .report(&baking::title(&self.base()), "bake", outcome)
    }
}
