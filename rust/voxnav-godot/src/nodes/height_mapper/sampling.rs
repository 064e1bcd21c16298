//! Samples some cells' heights from a provider, an image or colliders.

use glam::{DAffine3, DVec3, Vec3Swizzles};
use godot::prelude::*;
use voxnav_core::bake::{Collider, Progress, Shape};
use voxnav_core::terrain::Sampling;

use super::NavHeightMapper3D;
use super::job::{Job, ProviderJob, Target};
use crate::baking::{BackgroundWork, BakeError, ReadColliders, height_map};
use crate::physics::{ColliderFilter, ColliderReader};

/// The least distance above and below the node within which bodies that have no node are found, in
/// metres.
const REACH: f64 = 2000.0;

impl NavHeightMapper3D {
    pub(super) fn new_job(&self, target: Target, on_thread: bool) -> Result<Job, BakeError> {
        if !self.height_provider.is_null() {
            let sampling =
                Sampling::new(target.lattice, target.cells, self.provider_samples as i32);
            return Ok(Job::Provider(Box::new(ProviderJob {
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
            return BackgroundWork::spawned(on_thread, move |progress| {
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
        let draw = move |read: ReadColliders, progress: &Progress| {
            target.draw(&read.colliders, world_from_grid.inverse(), progress)
        };
        Ok(Job::Working(BackgroundWork::new(
            reader,
            world_from_grid,
            on_thread,
            draw,
        )))
    }

    /// Reads all the ground, for fitting the grid to it.
    pub(super) fn wide_reader(&self) -> Result<ColliderReader, BakeError> {
        self.reader(
            DAffine3::from_translation(self.corner().as_dvec3())
                * DAffine3::from_scale(DVec3::splat(REACH)),
        )
    }

    pub(super) fn filter_of(mapper: Gd<Node3D>) -> Option<ColliderFilter> {
        Some(mapper.try_cast::<Self>().ok()?.bind().filter())
    }

    fn filter(&self) -> ColliderFilter {
        ColliderFilter::statics(self.collision_mask as u32)
    }

    fn reader(&self, region: DAffine3) -> Result<ColliderReader, BakeError> {
        self.base()
            .is_inside_tree()
            .then(|| ColliderReader::new(&self.base(), self.filter(), region))
            .flatten()
            .ok_or(BakeError::NotInTree)
    }
}
