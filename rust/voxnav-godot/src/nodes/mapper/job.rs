//! What a bake is to do, and why it may fail.

use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3};
use godot::prelude::*;
use voxnav_core::bake::{self, BakedMap, Progress, Volume};
use voxnav_core::links;

use super::extent::{Extent, VolumePlan};
use crate::baking::{BackgroundWork, BakeError, ReadColliders};
use crate::physics::{ColliderReader, Toggle};
use crate::resources::map_data::BakeSettings;
use crate::support::convert;

/// How far from the mapper, in metres, fitting looks for bodies that have no node.
const FIT_REACH: f64 = 2000.0;

/// What to bake and where, as things were when the bake was asked for.
#[derive(Clone)]
pub(super) struct Plan {
    pub settings: BakeSettings,
    pub extent: Extent,
    /// Whether the mapper is tilted, but its map must be upright because walkers use it.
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
    pub fn reader(&self, mapper: &Node3D) -> Result<ColliderReader, BakeError> {
        self.volume().check()?;
        let region = if self.extent == Extent::Given {
            region_of(&self.volume().given()?)
        } else {
            DAffine3::from_translation(self.world_from_mapper.translation)
                * DAffine3::from_scale(DVec3::splat(FIT_REACH))
        };
        self.reader_in(mapper, region)
    }

    /// As [`Self::reader`], for a map of `volume`, and without the levels of some other mappers.
    pub fn reader_beside(
        &self,
        mapper: &Node3D,
        volume: &Volume,
        levels: &[InstanceId],
    ) -> Result<ColliderReader, BakeError> {
        match levels {
            [] => self.reader(mapper),
            _ => Ok(self
                .reader_in(mapper, region_of(volume))?
                .without(levels.iter().copied())
                .gently()),
        }
    }

    fn reader_in(&self, mapper: &Node3D, region: DAffine3) -> Result<ColliderReader, BakeError> {
        let reader = || ColliderReader::new(mapper, self.settings.filter.clone(), region);
        mapper
            .is_inside_tree()
            .then(reader)
            .flatten()
            .map(|reader| reader.of_level(self.extent.level()))
            .ok_or(BakeError::NotInTree)
    }
}

/// The transform from the cube between -1 and 1 to the box in which colliders count for a volume.
fn region_of(volume: &Volume) -> DAffine3 {
    let reach = volume.outer_reach();
    volume.world_from_map()
        * DAffine3::from_translation(reach.centre())
        * DAffine3::from_scale(reach.size() / 2.0)
}

pub(super) struct Baked {
    pub map: BakedMap,
    pub volume: Volume,
    /// False if the level was too large for the volume to grow over it.
    pub is_whole: bool,
    pub toggles: Vec<Toggle>,
    /// The digest of the colliders, if the map was baked from colliders.
    pub level: Option<u32>,
    /// The time spent working, without the waits between frames.
    pub time: Duration,
}

/// A bake of the whole volume.
pub(super) struct Job {
    pub plan: Plan,
    /// Whether this is an automatic refresh of a stale map. Such a bake is cancelled if it would
    /// discard the map's edits.
    pub is_refresh: bool,
    pub work: BackgroundWork<Baked>,
}

impl Job {
    pub fn new(plan: Plan, mapper: &Node3D, on_thread: bool) -> Result<Self, BakeError> {
        let (climb, rules) = (plan.settings.climb(), plan.settings.link_rules()?);
        let wanted = plan.volume();
        let draw = move |read: ReadColliders, progress: &Progress| {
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
                toggles: read.toggles,
            })
        };
        Ok(Self {
            work: BackgroundWork::new(
                plan.reader(mapper)?,
                plan.world_from_anchor,
                on_thread,
                draw,
            ),
            plan,

            is_refresh: false,
        })
    }
}
