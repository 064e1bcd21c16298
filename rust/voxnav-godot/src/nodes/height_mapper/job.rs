//! One sampling of a height mapper's cells.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DAffine3, Vec3, Vec3Swizzles};
use godot::prelude::*;
use voxnav_core::bake::{self, Collider, Progress};
use voxnav_core::terrain::{Cells, CostGrid, Heights, Lattice, Sampling, Weights};

use crate::baking::{BackgroundWork, BakeError};

/// How long a provider may hold the main thread in one frame.
const SLICE: Duration = Duration::from_millis(2);

/// The grid and the cells that new heights are sampled for.
#[derive(Clone)]
pub(super) struct Target {
    pub lattice: Lattice,
    pub cells: Cells,
    /// The grid that keeps the other cells' heights. `None` if all cells are sampled.
    pub base: Option<Arc<CostGrid>>,
    pub weights: Weights,
    /// Heights that no cell goes under.
    pub least: Option<Heights>,
}

impl Target {
    fn take(&self, values: Vec<f32>) -> CostGrid {
        let heights = match &self.base {
            Some(base) => base.heights.patched(self.cells, &values),
            None => match &self.least {
                Some(least) => least.raised_to(&values),
                None => Heights::new(self.lattice, values),
            },
        };
        CostGrid::new(heights, self.weights).with_landmarks()
    }

    /// `grid_from_world` gives metres from the grid's corner.
    pub fn draw(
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

pub(super) struct ProviderJob {
    pub provider: Callable,
    pub sampling: Sampling,
    pub target: Target,
    pub on_thread: bool,
}

pub(super) enum Job {
    Provider(Box<ProviderJob>),
    Working(BackgroundWork<CostGrid>),
}

impl ProviderJob {
    /// Takes one frame's share of the samples, given the grid's current corner. The mapper must not
    /// be borrowed, as the provider may use it.
    pub fn advance(
        mut self: Box<Self>,
        corner: Vec3,
        is_wanted: impl Fn() -> bool,
    ) -> Result<Job, BakeError> {
        let (deadline, corner) = (Instant::now() + SLICE, corner.as_dvec3());
        while let Some(at) = self.sampling.wanted() {
            if self.on_thread && Instant::now() > deadline || !is_wanted() {
                return Ok(Job::Provider(self));
            }
            let (x, z) = (corner.x + at.x, corner.z + at.y);
            if !self.provider.is_valid() {
                return Err(BakeError::BadArgument(
                    "height_provider's object was freed, or lacks that method: set height_provider to a valid Callable"
                        .into(),
                ));
            }
            let answer = self.provider.call(vslice![x, z]);
            let height = answer
                .try_to::<f64>()
                .or_else(|_| answer.try_to::<i64>().map(|whole| whole as f64));
            let problem = |_| {
                BakeError::BadArgument(format!(
                    "height_provider failed or gave {answer} for ({x}, {z}): the function must take an x and a z, \
                     and return a number"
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
        BackgroundWork::spawned(on_thread, move |_| Ok(target.take(sampling.into_heights())))
            .map(Job::Working)
    }
}
