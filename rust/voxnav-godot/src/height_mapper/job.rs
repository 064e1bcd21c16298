//! Samples some cells' heights from a provider, an image or colliders.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles};
use godot::prelude::*;
use voxnav_core::bake::{self, Collider, Progress, Shape};
use voxnav_core::terrain::{Cells, CostGrid, Heights, Lattice, Sampling, Weights};

use super::NavHeightMapper3D;
use crate::mapper::{BakeError, Read, Work, height_map};
use crate::physics::{Filter, Reader};

/// How long a provider may hold the main thread in one frame.
const SLICE: Duration = Duration::from_millis(2);

/// How far above and below the node, at least, bodies that have no node are looked for. In metres.
const REACH: f64 = 2000.0;

/// What new heights become part of.
#[derive(Clone)]
pub(super) struct Target {
    pub lattice: Lattice,
    pub cells: Cells,
    /// `None` if the cells are all of them.
    pub base: Option<Arc<CostGrid>>,
    pub weights: Weights,
}

impl Target {
    fn take(&self, values: Vec<f32>) -> CostGrid {
        let heights = match &self.base {
            Some(base) => base.heights.patched(self.cells, &values),
            None => Heights::new(self.lattice, values),
        };
        CostGrid::new(heights, self.weights).with_landmarks()
    }

    /// `grid_from_world` gives metres from the grid's corner.
    fn draw(
        &self,
        colliders: &[Collider],
        grid_from_world: DAffine3,
        progress: &Progress,
    ) -> Result<CostGrid, BakeError> {
        let in_cells = DAffine3::from_scale(self.lattice.cell.as_dvec2().recip().extend(1.0).xzy());
        Ok(self.take(bake::highest(
            colliders,
            in_cells * grid_from_world,
            self.cells,
            progress,
        )?))
    }
}

pub(super) struct Asking {
    provider: Callable,
    sampling: Sampling,
    target: Target,
    on_thread: bool,
}

pub(super) enum Job {
    Asking(Box<Asking>),
    Working(Work<CostGrid>),
}

impl Asking {
    /// Asks for a frame's share of the samples, with the grid's corner where it is now. The mapper must not be
    /// borrowed, as the provider may use it.
    pub fn advance(
        mut self: Box<Self>,
        corner: Vec3,
        is_wanted: impl Fn() -> bool,
    ) -> Result<Job, BakeError> {
        let (deadline, corner) = (Instant::now() + SLICE, corner.as_dvec3());
        while let Some(at) = self.sampling.wanted() {
            if self.on_thread && Instant::now() > deadline || !is_wanted() {
                return Ok(Job::Asking(self));
            }
            let (x, z) = (corner.x + at.x, corner.z + at.y);
            if !self.provider.is_valid() {
                return Err(BakeError::BadArgument(
                    "height_provider's object was freed, or lacks that method: give it another"
                        .into(),
                ));
            }
            let answer = self.provider.call(vslice![x, z]);
            let height = answer
                .try_to::<f64>()
                .or_else(|_| answer.try_to::<i64>().map(|whole| whole as f64));
            let problem = |_| {
                BakeError::BadArgument(format!(
                    "height_provider failed or gave {answer} for ({x}, {z}): it must take an x and a z, and return a number"
                ))
            };
            self.sampling
                .give((height.map_err(problem)? - corner.y) as f32);
        }
        let Self {
            sampling,
            target,
            on_thread,
            ..
        } = *self;
        Work::spawned(on_thread, move |_| Ok(target.take(sampling.into_heights())))
            .map(Job::Working)
    }
}

impl NavHeightMapper3D {
    pub(super) fn new_job(&self, target: Target, on_thread: bool) -> Result<Job, BakeError> {
        if !self.height_provider.is_null() {
            let sampling =
                Sampling::new(target.lattice, target.cells, self.provider_samples as i32);
            return Ok(Job::Asking(Box::new(Asking {
                provider: self.height_provider.clone(),
                sampling,
                target,
                on_thread,
            })));
        }
        let size = target.lattice.size().as_dvec2();
        if let Some(image) = &self.height_image {
            let problem = || {
                BakeError::BadArgument(
                    "height_image must have at least 2 × 2 pixels that can be decompressed".into(),
                )
            };
            let shape = Shape::HeightMap(height_map(image).ok_or_else(problem)?);
            let gaps = DVec3::new(
                (image.get_width() - 1).into(),
                1.0,
                (image.get_height() - 1).into(),
            );
            // A scale of 0 has no inverse.
            let height_scale = self
                .height_scale
                .abs()
                .max(1e-9)
                .copysign(self.height_scale);
            let placed = DAffine3::from_translation((size / 2.0).extend(0.0).xzy())
                * DAffine3::from_scale(size.extend(height_scale).xzy() / gaps);
            return Work::spawned(on_thread, move |progress| {
                target.draw(
                    &[Collider::new(shape, placed)],
                    DAffine3::IDENTITY,
                    progress,
                )
            })
            .map(Job::Working);
        }
        let world_from_grid = DAffine3::from_translation(self.corner().as_dvec3());
        let reader = self.reader(
            world_from_grid
                * DAffine3::from_translation((size / 2.0).extend(0.0).xzy())
                * DAffine3::from_scale((size / 2.0).extend(REACH).xzy()),
        )?;
        let draw = move |read: Read, progress: &Progress| {
            target.draw(&read.colliders, world_from_grid.inverse(), progress)
        };
        Ok(Job::Working(Work::new(
            reader,
            world_from_grid,
            on_thread,
            draw,
        )))
    }

    /// Reads all the ground, for fitting the grid to it.
    pub(super) fn wide_reader(&self) -> Result<Reader, BakeError> {
        self.reader(
            DAffine3::from_translation(self.corner().as_dvec3())
                * DAffine3::from_scale(DVec3::splat(REACH)),
        )
    }

    pub(crate) fn filter(&self) -> Filter {
        Filter::statics(self.collision_mask as u32)
    }

    fn reader(&self, region: DAffine3) -> Result<Reader, BakeError> {
        self.base()
            .is_inside_tree()
            .then(|| Reader::new(&self.base(), self.filter(), region))
            .flatten()
            .ok_or(BakeError::NotInTree)
    }
}
