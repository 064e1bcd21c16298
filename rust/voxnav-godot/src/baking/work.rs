//! Reads colliders on the main thread, and then processes them on the worker threads.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use glam::DAffine3;
use godot::obj::InstanceId;
use voxnav_core::bake::{Collider, Progress};

use super::BakeError;
use crate::physics::{self, ColliderReader, Found, Toggle};
use crate::server;
use crate::support::log::{Level, Once, log_once};

/// The share of the progress that reading the colliders stands for. Their number isn't known beforehand, so reading
/// counts as half done after `HALF_READ` steps, and nears its end from there.
const READING_SHARE: f32 = 0.3;
const HALF_READ: f32 = 2000.0;

pub struct ReadColliders {
    pub colliders: Vec<Collider>,
    /// How many colliders, at the end of the list, are source geometry that physics doesn't know.
    sources: usize,
    pub time: Duration,
    /// Each node at which reading began, with the index of its first collider.
    pub roots: Vec<(InstanceId, usize)>,
    pub toggles: Vec<Toggle>,
}

impl ReadColliders {
    pub fn has_sources(&self) -> bool {
        self.sources > 0
    }

    pub fn known_to_physics(&self) -> &[Collider] {
        &self.colliders[..self.colliders.len() - self.sources]
    }
}

type Draw<T> = Box<dyn FnOnce(ReadColliders, &Progress) -> Result<T, BakeError> + Send>;

/// Work that runs over several frames. Dropping this value cancels the work.
pub struct BackgroundWork<T> {
    /// The reader, the time that it has taken so far, and the function that gets the colliders.
    reading: Option<(Box<ColliderReader>, Duration, Draw<T>)>,
    drawing: Option<Receiver<Result<T, BakeError>>>,
    /// The level's transform when the work began. All colliders are placed relative to it.
    world_from_anchor: DAffine3,
    on_thread: bool,
    progress: Arc<Progress>,
    reported: f32,
    /// How many steps reading has taken. `None` for work that reads nothing.
    steps: Option<u64>,
}

impl<T> Drop for BackgroundWork<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

impl<T: Send + 'static> BackgroundWork<T> {
    pub fn new(
        reader: ColliderReader,
        world_from_anchor: DAffine3,
        on_thread: bool,
        draw: impl FnOnce(ReadColliders, &Progress) -> Result<T, BakeError> + Send + 'static,
    ) -> Self {
        Self {
            reading: Some((Box::new(reader), Duration::ZERO, Box::new(draw))),
            drawing: None,
            world_from_anchor,
            on_thread,
            steps: Some(0),
            progress: Arc::default(),
            reported: -1.0,
        }
    }

    /// Work that has no colliders to read.
    pub fn spawned(
        on_thread: bool,
        draw: impl FnOnce(&Progress) -> Result<T, BakeError> + Send + 'static,
    ) -> Result<Self, BakeError> {
        let mut work = Self {
            reading: None,
            drawing: None,
            world_from_anchor: DAffine3::IDENTITY,
            on_thread,
            steps: None,
            progress: Arc::default(),
            reported: -1.0,
        };
        work.spawn(draw).map(|()| work)
    }

    /// Continues the work, and returns the outcome once it is ready. `sources` gives the geometry
    /// that has no collider.
    pub fn advance(
        &mut self,
        world_from_anchor: DAffine3,
        sources: impl FnOnce(DAffine3) -> Vec<Collider>,
    ) -> Option<Result<T, BakeError>> {
        if self.is_reading()
            && physics::can_query_now()
            && let Err(error) = self.read(world_from_anchor, sources)
        {
            return Some(Err(error));
        }
        self.outcome()
    }

    pub fn is_reading(&self) -> bool {
        self.reading.is_some()
    }

    /// Reads colliders for one time slice. Once all are read, hands them to the workers.
    fn read(
        &mut self,
        world_from_anchor: DAffine3,
        sources: impl FnOnce(DAffine3) -> Vec<Collider>,
    ) -> Result<(), BakeError> {
        let Some((mut reader, time, draw)) = self.reading.take() else {
            return Ok(());
        };
        let began = Instant::now();
        let then_from_now = match world_from_anchor == self.world_from_anchor {
            true => DAffine3::IDENTITY,
            false => self.world_from_anchor * world_from_anchor.inverse(),
        };

        let deadline = self.on_thread.then(|| reader.deadline(began));
        let found = reader.read(then_from_now, deadline);
        self.steps = Some(reader.steps);
        let time = time + began.elapsed();
        let Some(Found {
            mut colliders,
            roots,
            toggles,
            warnings,
        }) = found
        else {
            self.reading = Some((reader, time, draw));
            return Ok(());
        };
        for warning in warnings {
            log_once(Level::Warning, Once::Text, format!("VoxNav: {warning}"));
        }
        let sources = sources(self.world_from_anchor);
        let count = sources.len();
        colliders.extend(sources);
        let read = ReadColliders {
            colliders,
            sources: count,
            roots,
            toggles,
            time,
        };
        self.spawn(move |progress| draw(read, progress))
    }

    fn spawn(
        &mut self,
        draw: impl FnOnce(&Progress) -> Result<T, BakeError> + Send + 'static,
    ) -> Result<(), BakeError> {
        let ((sender, receiver), progress) = (mpsc::channel(), self.progress.clone());
        server::workers().ok_or(BakeError::Worker)?.spawn(move || {
            // Sending fails if the work was dropped, and then nobody needs the outcome.
            let _ = sender.send(draw(&progress));
        });
        self.drawing = Some(receiver);
        Ok(())
    }

    /// The outcome, once it is ready. Without `on_thread`, this call waits for it.
    pub fn outcome(&self) -> Option<Result<T, BakeError>> {
        let receiver = self.drawing.as_ref()?;
        let received = match self.on_thread {
            true => receiver.try_recv(),
            false => receiver.recv().map_err(TryRecvError::from),
        };
        match received {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(BakeError::Worker)),
        }
    }

    pub fn ratio(&self) -> f32 {
        match self.steps.map(|steps| steps as f32) {
            None => self.progress.ratio(),
            Some(steps) if self.is_reading() => READING_SHARE * steps / (steps + HALF_READ),
            Some(_) => 1.0 - (1.0 - READING_SHARE) * (1.0 - self.progress.ratio()),
        }
    }

    /// The progress from 0 to 1, if it has changed since the last call.
    pub fn new_progress(&mut self) -> Option<f32> {
        let ratio = self.ratio();
        (ratio < 1.0 && std::mem::replace(&mut self.reported, ratio) != ratio).then_some(ratio)
    }
}
