//! Which volume a bake covers: the box of its settings, or one that follows the colliders.

use glam::{DAffine3, DVec3};
use godot::obj::InstanceId;
use voxnav_core::bake::{self, Collider, Progress, Resolution, Volume, VolumeError};

use crate::baking::BakeError;

/// What the volume is, and how it follows the colliders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    /// The box of the settings.
    Given,
    /// The box of the settings, grown to cover the colliders under this node, or with `None` those
    /// of the whole world.
    Covering(Option<InstanceId>),
    /// The bounding box of the colliders. The mapper's position and its data's size are then set to
    /// it.
    Fitted,
}

impl Extent {
    /// The node that the level is under, unless the whole world is the level.
    pub fn level(self) -> Option<InstanceId> {
        match self {
            Self::Covering(level) => level,
            Self::Given | Self::Fitted => None,
        }
    }
}

/// The part of a plan that decides its volume. It can be sent to worker threads.
#[derive(Clone, Copy)]
pub(super) struct VolumePlan {
    pub size: DVec3,
    pub resolution: Resolution,
    pub extent: Extent,
    pub is_righted: bool,
    pub world_from_mapper: DAffine3,
}

impl VolumePlan {
    /// Refuses a volume that is beyond the limits, whatever the colliders are.
    pub fn check(&self) -> Result<(), VolumeError> {
        match self.extent {
            Extent::Fitted => self.resolution.probe().map(drop),
            _ => self.given().map(drop),
        }
    }

    /// The volume that the settings describe.
    pub fn given(&self) -> Result<Volume, VolumeError> {
        let volume = Volume::new(self.world_from_mapper, self.size, self.resolution)?;
        if self.is_righted {
            volume.upright()
        } else {
            Ok(volume)
        }
    }

    pub fn fitted(&self, colliders: &[Collider]) -> Result<Volume, VolumeError> {
        let frame = match self.is_righted {
            true => bake::upright_frame(self.world_from_mapper),
            false => self.world_from_mapper,
        };
        Volume::fitted(frame, colliders, self.resolution)
    }

    /// The volume to bake these colliders in, and whether it is as large as it should be.
    pub fn volume_for(
        &self,
        colliders: &[Collider],
        progress: &Progress,
    ) -> Result<(Volume, bool), BakeError> {
        let (volume, is_whole) = match self.extent {
            Extent::Fitted => return Ok((self.fitted(colliders)?, true)),
            Extent::Given => (self.given()?, true),
            Extent::Covering(_) => self.given()?.covering(colliders),
        };
        Ok((
            bake::lowered_to_floor(colliders, &volume, progress)?,
            is_whole,
        ))
    }
}
