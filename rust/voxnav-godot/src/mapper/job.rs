//! One bake: reading the colliders on the main thread, then rasterising them on the workers.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3};
use godot::global::Error;
use godot::prelude::*;
use voxnav_core::bake::{self, BakedMap, Collider, Progress, Volume, VolumeError};

use crate::map_data::BakeSettings;
use crate::physics::Reader;
use crate::{convert, runtime};

/// How long reading may hold the main thread in one frame.
const SLICE: Duration = Duration::from_millis(2);

/// How far from the mapper, in metres, fitting looks for bodies that have no node.
const FIT_REACH: f64 = 2000.0;

#[derive(Debug, thiserror::Error)]
pub(super) enum BakeError {
    #[error(transparent)]
    Volume(#[from] VolumeError),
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
}

impl BakeError {
    pub fn code(&self) -> Error {
        match self {
            Self::Volume(_) | Self::BadArgument(_) => Error::ERR_INVALID_PARAMETER,
            Self::NoData | Self::NotInTree => Error::ERR_UNCONFIGURED,
            Self::Busy => Error::ERR_BUSY,
            Self::PhysicsThread => Error::ERR_UNAVAILABLE,
            Self::Worker => Error::FAILED,
        }
    }
}

/// What to bake and where, as things were when the bake was asked for.
#[derive(Clone)]
pub(super) struct Plan {
    pub settings: BakeSettings,
    pub fit: bool,
    pub world_from_mapper: DAffine3,
    pub world_from_anchor: DAffine3,
}

impl Plan {
    /// The volume that the settings describe.
    pub fn volume(&self) -> Result<Volume, VolumeError> {
        let size = convert::vec3(self.settings.size).as_dvec3();
        Volume::new(self.world_from_mapper, size, self.settings.resolution)
    }

    /// Refuses a plan that can't be baked.
    pub fn reader(&self, mapper: &Node3D) -> Result<Reader, BakeError> {
        let region = if self.fit {
            self.settings.resolution.probe()?;
            DAffine3::from_translation(self.world_from_mapper.translation)
                * DAffine3::from_scale(DVec3::splat(FIT_REACH))
        } else {
            let volume = self.volume()?;
            let reach = volume.reach();
            volume.world_from_map()
                * DAffine3::from_translation(reach.centre())
                * DAffine3::from_scale(reach.size() / 2.0)
        };
        let reader = || Reader::new(mapper, self.settings.filter.clone(), region);
        mapper
            .is_inside_tree()
            .then(reader)
            .flatten()
            .ok_or(BakeError::NotInTree)
    }
}

pub(super) struct Baked {
    pub map: BakedMap,
    pub volume: Volume,
    /// The time spent working, without the waits between frames.
    pub time: Duration,
}

enum Stage {
    Reading(Box<Reader>, Duration),
    Rasterising(Receiver<Result<Baked, VolumeError>>),
}

pub(super) struct Job {
    pub plan: Plan,
    pub on_thread: bool,
    /// Begun by `auto_bake`, so no caller was promised a signal.
    pub is_automatic: bool,
    stage: Stage,
    progress: Arc<Progress>,
    reported: f32,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

impl Job {
    pub fn new(plan: Plan, mapper: &Node3D, on_thread: bool) -> Result<Self, BakeError> {
        Ok(Self {
            stage: Stage::Reading(Box::new(plan.reader(mapper)?), Duration::ZERO),
            plan,
            on_thread,
            is_automatic: false,
            progress: Arc::default(),
            reported: -1.0,
        })
    }

    pub fn is_reading(&self) -> bool {
        matches!(self.stage, Stage::Reading(..))
    }

    /// Reads a slice of the colliders, and once all are there hands them to the workers. `sources`
    /// gives the geometry that has no collider.
    pub fn read(
        &mut self,
        world_from_anchor: DAffine3,
        sources: impl FnOnce(DAffine3) -> Vec<Collider>,
    ) -> Result<(), BakeError> {
        let Stage::Reading(reader, time) = &mut self.stage else {
            return Ok(());
        };
        let began = Instant::now();
        let then_from_now = match world_from_anchor == self.plan.world_from_anchor {
            true => DAffine3::IDENTITY,
            false => self.plan.world_from_anchor * world_from_anchor.inverse(),
        };
        let colliders = reader.read(then_from_now, self.on_thread.then(|| began + SLICE));
        *time += began.elapsed();
        if let Some(mut colliders) = colliders {
            let sources = sources(self.plan.world_from_anchor);
            let has_sources = !sources.is_empty();
            colliders.extend(sources);
            let time = *time;
            self.rasterise(colliders, has_sources, time)?;
        }
        Ok(())
    }

    fn rasterise(
        &mut self,
        colliders: Vec<Collider>,
        has_sources: bool,
        reading_time: Duration,
    ) -> Result<(), BakeError> {
        let (sender, receiver) = mpsc::channel();
        let (frame, resolution) = (self.plan.world_from_mapper, self.plan.settings.resolution);
        let (volume, progress) = (
            (!self.plan.fit).then(|| self.plan.volume()),
            self.progress.clone(),
        );
        runtime::workers().ok_or(BakeError::Worker)?.spawn(move || {
            let began = Instant::now();
            let baked =
                match volume.unwrap_or_else(|| Volume::fitted(frame, &colliders, resolution)) {
                    Ok(volume) => match bake::rasterise(&colliders, &volume, &progress) {
                        Ok(map) => Ok(Baked {
                            map: map.with_sources(has_sources),
                            volume,
                            time: reading_time + began.elapsed(),
                        }),
                        Err(bake::Cancelled) => return,
                    },
                    Err(error) => Err(error),
                };
            // Nobody listens to a job that was dropped.
            let _ = sender.send(baked);
        });
        self.stage = Stage::Rasterising(receiver);
        Ok(())
    }

    /// The outcome, once there is one. A bake that is not `on_thread` waits for it.
    pub fn outcome(&self) -> Option<Result<Baked, BakeError>> {
        let Stage::Rasterising(receiver) = &self.stage else {
            return None;
        };
        let received = match self.on_thread {
            true => receiver.try_recv(),
            false => receiver.recv().map_err(TryRecvError::from),
        };
        match received {
            Ok(baked) => Some(baked.map_err(Into::into)),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(BakeError::Worker)),
        }
    }

    /// How far the bake is, if that has changed since it was last asked.
    pub fn new_progress(&mut self) -> Option<f32> {
        let ratio = self.progress.ratio();
        (ratio < 1.0 && std::mem::replace(&mut self.reported, ratio) != ratio).then_some(ratio)
    }
}
