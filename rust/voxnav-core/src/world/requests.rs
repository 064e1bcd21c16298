//! A world's open requests, and the frame budget that they share.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use slotmap::SlotMap;

use super::{AgentKey, Host, MapKey, Maps, Reply, RequestKey};
use crate::exec::{Budget, Clock, Finished, Limits, Scheduler, Task, Ticket, Usage};
use crate::navmap::NavMap;
use crate::places::PlaceRequest;
use crate::query::Chase;
use crate::request::{Answer, MOST_REQUESTS, NoMap, Options, Outcome, Request};
use crate::voxel::WorldPoint;

/// The steps that immediate searches for new destinations may always take in a frame. They take
/// under a millisecond.
const SURE_STEPS: u64 = 4096;

/// The cost of setting up a search, in steps.
const STEPS_PER_REQUEST: u64 = 128;

/// How searches are run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    pub limits: Limits,
    /// While this is on, requests wait.
    pub is_halted: bool,
    pub uses_threads: bool,
}

impl Controls {
    /// Whether the budget is off. Background work is then waited for, so that it ends in the same frame on every machine.
    pub fn is_unlimited(&self) -> bool {
        self.limits.load.is_none() && self.limits.time.is_none()
    }
}

struct Open {
    ticket: Ticket,
    map: Option<MapKey>,
    options: Options,
    /// The agent whose own search this is.
    agent: Option<AgentKey>,
}

/// A request that has ended. Its key is free again.
pub(super) struct Ended {
    pub key: RequestKey,
    pub agent: Option<AgentKey>,
    pub reply: Arc<Reply>,
}

pub struct Requests {
    pub controls: Controls,
    clock: Instant,
    scheduler: Scheduler<Answer>,
    pub(super) budget: Budget,
    open: SlotMap<RequestKey, Open>,
    by_ticket: FxHashMap<Ticket, RequestKey>,
    /// The requests that are to be answered as cancelled in the next phase.
    cancelled: Vec<(RequestKey, Usage)>,
    /// The steps of the searches that were run at once in this frame.
    immediate_steps: u64,
}

impl Default for Requests {
    fn default() -> Self {
        Self {
            controls: Controls::default(),
            clock: Instant::now(),
            scheduler: Scheduler::default(),
            budget: Budget::default(),
            open: SlotMap::default(),
            by_ticket: FxHashMap::default(),
            cancelled: Vec::new(),
            immediate_steps: 0,
        }
    }
}

impl Requests {
    /// The searches that are under way or waiting.
    pub fn active_count(&self) -> usize {
        self.scheduler.len()
    }

    /// Takes time that the host has spent on its maps out of the searches' budget.
    pub fn charge(&mut self, time: Duration) {
        self.budget.charge_ahead(time);
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Stops a search. It is answered as cancelled in the next phase, before any other.
    pub fn cancel(&mut self, key: RequestKey) {
        let usage = self
            .open
            .get(key)
            .and_then(|open| self.scheduler.cancel(open.ticket, &self.clock));
        self.cancelled.extend(usage.map(|usage| (key, usage)));
    }

    /// Stops a search whose answer nobody wants any more.
    pub fn abandon(&mut self, key: RequestKey) {
        if let Some(open) = self.open.remove(key) {
            self.by_ticket.remove(&open.ticket);
            self.scheduler.cancel(open.ticket, &self.clock);
        }
    }

    /// Stops every search, with no answer.
    pub fn abandon_all(&mut self) {
        let keys: Vec<_> = self.open.keys().collect();
        keys.into_iter().for_each(|key| self.abandon(key));
    }

    pub(super) fn submit(
        &mut self,
        maps: &Maps,
        map: Option<MapKey>,
        [from, to]: [WorldPoint; 2],
        options: Options,
        agent: Option<AgentKey>,
        chase: Option<Chase>,
    ) -> RequestKey {
        let settings = options.search;
        let task = |map| Request { from, to, settings }.into_task_across(map, chase);
        self.submit_task(maps, map, task, options, agent)
    }

    pub(super) fn submit_places(
        &mut self,
        maps: &Maps,
        map: Option<MapKey>,
        request: PlaceRequest,
        options: Options,
        agent: Option<AgentKey>,
    ) -> RequestKey {
        self.submit_task(
            maps,
            map,
            |map| request.into_task_across(map),
            options,
            agent,
        )
    }

    fn submit_task(
        &mut self,
        maps: &Maps,
        map: Option<MapKey>,
        task: impl FnOnce(NavMap) -> Task<Answer>,
        options: Options,
        agent: Option<AgentKey>,
    ) -> RequestKey {
        let task = match maps.own(map) {
            _ if self.is_full() => Task::new(async |_| Outcome::TooManyRequests.into()),
            Some(nav_map) => task(nav_map.clone()),
            None => Task::new(async |_| Outcome::NoMap(NoMap::NoMapper).into()),
        };
        let ticket = self.scheduler.submit(task, options.task, &self.clock);
        let key = self.open.insert(Open {
            ticket,
            map,
            options,
            agent,
        });
        self.by_ticket.insert(ticket, key);
        key
    }

    pub(super) fn now(&self) -> Duration {
        self.clock.now()
    }

    /// Whether another request would be refused.
    pub(super) fn is_full(&self) -> bool {
        self.active_count() >= MOST_REQUESTS
    }

    /// Whether this frame has time left for an immediate search.
    pub(super) fn can_run_now(&self) -> bool {
        !self.controls.is_halted
            && !self.is_full()
            && (self.spare_steps() > 0
                || self.budget.time_ahead().is_none_or(|time| !time.is_zero()))
    }

    /// What is left of the steps that new destinations get even in a short frame. An explicit time
    /// limit overrides them.
    fn spare_steps(&self) -> u64 {
        match self.controls.limits.time {
            None => SURE_STEPS.saturating_sub(self.immediate_steps),
            Some(_) => 0,
        }
    }

    /// Runs a search of this frame at once: to its end if `is_forced`, and else for as long as the frame allows.
    pub(super) fn run_now(&mut self, key: RequestKey, is_forced: bool) -> Option<Ended> {
        let ticket = self
            .open
            .get(key)
            .filter(|_| !self.controls.is_halted)?
            .ticket;
        let began = self.now();
        let deadline = self
            .budget
            .time_ahead()
            .filter(|_| !is_forced)
            .map(|time| began + time);
        let finished = self
            .scheduler
            .run_now(ticket, deadline, self.spare_steps(), &self.clock);
        self.budget.charge_ahead(self.now() - began);
        let answer = finished
            .as_ref()
            .and_then(|finished| finished.value.as_ref());
        self.immediate_steps +=
            answer.map_or(SURE_STEPS, |answer| answer.steps + STEPS_PER_REQUEST);
        self.finish(finished?)
    }

    /// Ends the budget's frame, and returns the time for the next frame. `None` if there is no
    /// limit.
    pub(super) fn begin_budget(&mut self, now: Duration) -> Option<Duration> {
        self.immediate_steps = 0;
        self.budget.begin_frame(now, self.controls.limits)
    }

    /// Gives the open searches a new frame, and returns whether any will run.
    pub(super) fn begin_turns(&mut self, host: &mut dyn Host) -> bool {
        match self.controls {
            Controls {
                is_halted: true, ..
            } => self.scheduler.begin_halted_frame(),
            Controls {
                uses_threads: true, ..
            } => self.scheduler.begin_threaded_frame(&host.search_workers()),
            _ => self.scheduler.begin_frame(),
        }
        !self.scheduler.is_empty() && !self.controls.is_halted
    }

    /// Lets the searches that wait for physics casts go on, and returns whether there are any.
    pub(super) fn wake_casts(&mut self, host: &mut dyn Host) -> bool {
        self.active_count() > 0
            && host.casts_only_in_tick()
            && self.scheduler.wake_main_thread_tasks()
    }

    /// Runs searches until one ends, or until the deadline.
    pub(super) fn run(&mut self, deadline: Option<Duration>) -> Option<Ended> {
        let finished = self.scheduler.run(deadline, &self.clock)?;
        self.finish(finished)
    }

    pub(super) fn take_cancelled(&mut self) -> Vec<Ended> {
        let cancelled = std::mem::take(&mut self.cancelled).into_iter();
        cancelled
            .filter_map(|(key, usage)| self.end(key, Outcome::Cancelled.into(), usage))
            .collect()
    }

    fn finish(&mut self, finished: Finished<Answer>) -> Option<Ended> {
        let answer = finished.value.unwrap_or_else(|| Outcome::Fault.into());
        self.end(
            *self.by_ticket.get(&finished.ticket)?,
            answer,
            finished.usage,
        )
    }

    fn end(&mut self, key: RequestKey, answer: Answer, usage: Usage) -> Option<Ended> {
        let Open {
            ticket,
            map,
            options,
            agent,
        } = self.open.remove(key)?;
        self.by_ticket.remove(&ticket);
        Some(Ended {
            key,
            agent,
            reply: Arc::new(Reply {
                answer,
                usage,
                options,
                map,
            }),
        })
    }
}
