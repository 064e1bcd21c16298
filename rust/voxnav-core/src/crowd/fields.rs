//! Keeps a group's flow field up to date with its target and its map.
//!
//! A field is repaired by growing a new one from the target outward. Until that reaches an agent, the
//! agent follows the field before it. So the nearest agents, for whom it matters most, turn first.

use glam::Vec3A;

use super::stage::Stage;
use crate::exec::Task;
use crate::floor::{CellId, Floors};
use crate::flow::{FlowField, Growth, Guidance};
use crate::navmap::Freshness;
use crate::request::{Answer, Outcome, Request, Settings};
use crate::voxel::MapPoint;

/// The least age at which a field is replaced, in seconds, unless the target has jumped.
const LEAST_AGE: f32 = 0.3;
/// The age at which it is replaced even if agents still wait for it to grow.
const MOST_AGE: f32 = 3.0;
/// A target that has moved by less than this, in metres, needs no new field until it has stopped.
const DRIFT: f32 = 1.0;
/// One that has moved by more needs one at once.
const JUMP: f32 = 6.0;
/// The steps of a task, and the nodes of a field, between reads of the clock.
const STRIDE: u32 = 16;

/// Whether work may go on, and whether it has no limit at all.
pub(super) struct Allowance<'a> {
    pub has_time: &'a dyn Fn() -> bool,
    pub is_unlimited: bool,
}

impl Allowance<'_> {
    fn run<T>(&self, task: &mut Task<T>) -> Option<T> {
        task.set_unlimited(self.is_unlimited);
        loop {
            let value = task.advance(STRIDE);
            if value.is_some() || task.counter().is_waiting() || !(self.has_time)() {
                return value;
            }
        }
    }
}

/// What an agent needs a field for.
pub(super) struct Need<'a> {
    pub stage: &'a Stage,
    pub settings: &'a Settings,
    pub target: Vec3A,
    /// The box round the group's agents.
    pub bounds: (Vec3A, Vec3A),
}

/// Only [`Fields::serve`] uses a task, so the lock is never taken. It lets threads share the fields.
type Work<T> = Option<std::sync::Mutex<Task<T>>>;

fn advance<T>(
    work: &mut Work<T>,
    allowance: &Allowance,
    begin: impl FnOnce() -> Task<T>,
) -> Option<T> {
    let task = work.get_or_insert_with(|| begin().into()).get_mut();
    let value = allowance.run(task.unwrap_or_else(std::sync::PoisonError::into_inner))?;
    *work = None;
    Some(value)
}

#[derive(Default)]
pub(super) struct Fields {
    newest: Option<Box<FlowField>>,
    older: Option<Box<FlowField>>,
    beginning: Work<Result<FlowField, Outcome>>,
    /// The search for the nearest point that the agents who are cut off can reach.
    detour: Work<Answer>,
    /// Seconds since the newest field began.
    age: f32,
    /// Whether the last call left the newest field short of an agent.
    is_growing: bool,
    is_due: bool,
}

impl Fields {
    pub fn is_empty(&self) -> bool {
        self.newest.is_none() && self.beginning.is_none()
    }

    /// Whether [`Self::serve`] will begin a new field.
    pub fn will_begin(&self) -> bool {
        (self.is_due || self.newest.is_none()) && self.beginning.is_none()
    }

    /// Decides whether the next agent that looks should ask for a new field.
    pub fn pass_time(&mut self, seconds: f32, stage: &Stage, target: Vec3A) {
        self.age += seconds;
        self.is_due = self.newest.as_ref().is_none_or(|field| {
            let shift = field.target.0.distance(target) * stage.frame.voxel;
            let is_changed = field.prepared.revision != stage.status.revision || shift > DRIFT;
            shift > JUMP && !self.is_growing
                || is_changed && self.age > if self.is_growing { MOST_AGE } else { LEAST_AGE }
                || shift > 0.01 && self.age > 3.0 * LEAST_AGE && !self.is_growing
        });
    }

    /// An agent's guidance, with the target that it is for, and whether the agent should ask for more.
    #[inline]
    pub fn guide(
        &self,
        at: MapPoint,
        cell: Option<(&Floors, CellId)>,
    ) -> (Option<(Guidance, Vec3A)>, bool) {
        let read = |field: &Option<Box<FlowField>>| {
            let field = field.as_ref()?;
            Some((field.guide(at, cell)?, field.target.0))
        };
        match read(&self.newest) {
            Some(found) if found.0.is_final => (Some(found), self.is_due),
            early => (read(&self.older).or(early), true),
        }
    }

    /// Works toward a field that covers a point.
    pub fn serve(&mut self, at: MapPoint, need: &Need, allowance: &Allowance) -> Growth {
        let growth = self
            .try_to_serve(at, need, allowance)
            .unwrap_or(Growth::Paused);
        self.is_growing = growth == Growth::Paused;
        growth
    }

    fn try_to_serve(&mut self, at: MapPoint, need: &Need, allowance: &Allowance) -> Option<Growth> {
        let (stage, settings) = (need.stage, *need.settings);
        if self.will_begin() || self.beginning.is_some() {
            let begun = advance(&mut self.beginning, allowance, || {
                let (nav_map, target, bounds) =
                    (stage.nav_map.clone(), MapPoint(need.target), need.bounds);
                if let Some(floors) = stage.floors.as_ref().filter(|_| !allowance.is_unlimited) {
                    nav_map.build_floors_between(floors, at, target);
                }
                Task::new(async move |counter| {
                    let prepared = nav_map.prepared(&settings, Freshness::Ready)?;
                    Ok(FlowField::begin(prepared, settings, target, bounds, &counter).await)
                })
            })?;
            let field = begun
                .ok()
                .filter(|it| it.prepared.bake == stage.status.bake)?;
            self.older = self.newest.replace(Box::new(field));
            (self.age, self.is_due, self.detour) = (0.0, false, None);
        }
        let field = self.newest.as_mut()?;
        loop {
            let mut nodes = 0;
            let growth = field.grow(at, || {
                nodes += 1;
                // A walker's node may have needed a new tile.
                stage.floors.is_none() && nodes % STRIDE != 0 || (allowance.has_time)()
            });
            if growth != Growth::CutOff {
                return Some(growth);
            }
            let was_running = self.detour.is_some();
            let answer = advance(&mut self.detour, allowance, || {
                let [from, to] = [at, field.target].map(|it| stage.status.placement.to_world(it));
                let settings = Settings {
                    accept_incomplete_path: true,
                    ..settings
                };
                Request { from, to, settings }.into_task(stage.nav_map.clone())
            })?;
            let end = answer
                .points()
                .last()
                .map(|end| stage.status.placement.to_map(end));
            let is_target = answer.outcome == Outcome::Found && answer.clamps.is_empty();
            // A search that was running may have been for another agent.
            if !end.is_some_and(|end| field.add_sink([at, end], is_target)) && !was_running {
                return Some(Growth::CutOff);
            }
        }
    }

    pub fn memory_bytes(&self) -> usize {
        let fields = self.newest.iter().chain(&self.older);
        fields
            .map(|it| size_of::<FlowField>() + it.memory_bytes())
            .sum()
    }
}
