//! What a bake is to do, and why it may fail.

use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3};
use godot::global::Error;
use godot::prelude::*;
use voxnav_core::bake::{
    self, BakedMap, Cancelled, LinkRulesError, Progress, RasteriseError, Volume, VolumeError,
};
use voxnav_core::links;

use super::extent::{Extent, VolumePlan};
use super::work::{Read, Work};
use crate::convert;
use crate::map_data::BakeSettings;
use crate::physics::{Reader, Switch};

/// How far from the mapper, in metres, fitting looks for bodies that have no node.
const FIT_REACH: f64 = 2000.0;

#[derive(Debug, thiserror::Error)]
pub enum BakeError {
    #[error(transparent)]
    Volume(#[from] VolumeError),
    #[error(transparent)]
    Links(#[from] LinkRulesError),
    #[error("it has no data: give it a NavigationMapData")]
    NoData,
    #[error("it is not in the scene tree: add it first")]
    NotInTree,
    #[error("a bake is running already: await bake_finished, or call cancel_bake()")]
    Busy,
    #[error(
        "with physics on a separate thread, colliders can be listed only in _physics_process(): call it there, or use auto_fit"
    )]
    PhysicsThread,
    #[error("{0}")]
    BadArgument(String),
    #[error("a worker thread could not be started, or failed: see the log")]
    Worker,
    #[error(transparent)]
    RasteriseError(#[from] RasteriseError),
    #[error("it has no map: bake first")]
    NoMap,
    #[error("the box {0} is outside the map")]
    Outside(Aabb),
}

impl From<Cancelled> for BakeError {
    fn from(cancelled: Cancelled) -> Self {
        Self::RasteriseError(cancelled.into())
    }
}

impl BakeError {
    pub fn code(&self) -> Error {
        match self {
            Self::Volume(_) | Self::Links(_) | Self::BadArgument(_) => Error::ERR_INVALID_PARAMETER,
            Self::NoData | Self::NotInTree | Self::NoMap => Error::ERR_UNCONFIGURED,
            Self::Busy => Error::ERR_BUSY,
            Self::PhysicsThread => Error::ERR_UNAVAILABLE,
            Self::Worker => Error::FAILED,
            Self::RasteriseError(RasteriseError::Cancelled(_)) => Error::ERR_SKIP,
            Self::RasteriseError(RasteriseError::Triangles(_)) => Error::ERR_INVALID_PARAMETER,
            Self::RasteriseError(RasteriseError::Memory(_)) => Error::ERR_OUT_OF_MEMORY,
            Self::Outside(_) => Error::ERR_PARAMETER_RANGE_ERROR,
        }
    }
}

/// What to bake and where, as things were when the bake was asked for.
#[derive(Clone)]
pub(super) struct Plan {
    pub settings: BakeSettings,
    pub extent: Extent,
    /// Whether the mapper is tilted, and its map must not be, as walkers use it.
    pub is_righted: bool,
    pub world_from_mapper: DAffine3,
    pub world_from_anchor: DAffine3,
}

impl Plan {
    /// Refuses settings that are beyond the limits.
    pub fn check(&self) -> Result<(), BakeError> {
        self.settings.link_rules()?;
        Ok(self.volume().check()?)
    }

    pub fn volume(&self) -> VolumePlan {
        VolumePlan {
            size: convert::vec3(self.settings.size).as_dvec3(),
            resolution: self.settings.resolution,
            extent: self.extent,
            is_righted: self.is_righted,
            world_from_mapper: self.world_from_mapper,
        }
    }

    /// Refuses a plan that can't be baked.
    pub fn reader(&self, mapper: &Node3D) -> Result<Reader, BakeError> {
        self.volume().check()?;
        let region = if self.extent == Extent::Given {
            let volume = self.volume().given()?;
            let reach = volume.outer_reach();
            volume.world_from_map()
                * DAffine3::from_translation(reach.centre())
                * DAffine3::from_scale(reach.size() / 2.0)
        } else {
            DAffine3::from_translation(self.world_from_mapper.translation)
                * DAffine3::from_scale(DVec3::splat(FIT_REACH))
        };
        let reader = || Reader::new(mapper, self.settings.filter.clone(), region);
        mapper
            .is_inside_tree()
            .then(reader)
            .flatten()
            .map(|reader| reader.of_level(self.extent.level()))
            .ok_or(BakeError::NotInTree)
    }
}

pub(super) struct Baked {
    pub map: BakedMap,
    pub volume: Volume,
    /// False if the level was too large for the volume to grow over it.
    pub is_whole: bool,
    pub switches: Vec<Switch>,
    /// The digest of the colliders, if it was baked from any.
    pub level: Option<u32>,
    /// The time spent working, without the waits between frames.
    pub time: Duration,
}

/// A bake of the whole volume.
pub(super) struct Job {
    pub plan: Plan,
    /// Begun by `auto_bake`, so no caller was promised a signal.
    pub is_automatic: bool,
    /// It replaces a map that nobody asked to replace, so it must not end that map's edits.
    pub is_refresh: bool,
    pub work: Work<Baked>,
}

impl Job {
    pub fn new(plan: Plan, mapper: &Node3D, on_thread: bool) -> Result<Self, BakeError> {
        let (climb, rules) = (plan.settings.climb(), plan.settings.link_rules()?);
        let wanted = plan.volume();
        let draw = move |read: Read, progress: &Progress| {
            let began = Instant::now();
            let (volume, is_whole) = wanted.volume_for(&read.colliders, progress)?;
            let map = bake::rasterise_level(&read.colliders, &volume.with_climb(climb), progress)?;
            let map = links::generate(map, rules, progress)?;
            Ok(Baked {
                map: map.with_sources(read.has_sources()),
                level: Some(bake::digest(read.known_to_physics(), &volume)),
                volume,
                is_whole,
                time: read.time + began.elapsed(),
                switches: read.switches,
            })
        };
        Ok(Self {
            work: Work::new(
                plan.reader(mapper)?,
                plan.world_from_anchor,
                on_thread,
                draw,
            ),
            plan,
            is_automatic: false,
            is_refresh: false,
        })
    }
}
