//! Advances a world through a phase.

use std::time::Duration;

use super::agent_lists::{AgentLists, Round};
use super::phase::{Run, Stage};
use super::shared::Shared;
use super::traffic::{Traffic, Traveller};
use super::{Activity, AgentEvent, AgentKey, AgentMut, Event, Host, NavWorld, Phase};

/// The number of agents between reads of the clock.
const STRIDE: usize = 16;

/// Frames after which the cached surroundings are dropped, so that unused ones hold no old map for long.
const CACHE_FRAMES: u64 = 64;

/// Whether a stage has ended, or has events to hand over first.
#[derive(PartialEq, Eq)]
enum Status {
    Done,
    Interrupted,
}

impl NavWorld {
    /// Begins a phase, which [`Self::step`] then runs. `seconds` is the length of a physics tick.
    pub fn begin(&mut self, phase: Phase, seconds: f32) {
        let shared = &mut self.shared;
        shared.now.frame += u64::from(phase == Phase::Frame);
        shared.now.tick += u64::from(phase == Phase::Tick);
        if phase == Phase::Frame && shared.now.frame.is_multiple_of(CACHE_FRAMES) {
            shared.surroundings.clear();
        }
        let began = shared.requests.now();
        let time = match phase {
            Phase::Search => shared.requests.begin_budget(began),
            _ => shared.requests.budget.time_ahead(),
        };
        let controls = shared.requests.controls;
        shared.maps.sync_all(controls.is_unlimited());
        if phase == Phase::Tick {
            let may_block = controls.is_unlimited() && !controls.uses_threads;
            shared.maps.tick(seconds, may_block);
            shared.chases.drop_unused(shared.now.tick);
        }
        self.run = Run::new(phase, seconds, began, time);
    }

    /// Runs the phase until there are events or the phase ends. Returns whether there are events.
    pub fn step(&mut self, host: &mut dyn Host) -> bool {
        while !self.has_events()
            && let [stage, rest @ ..] = self.run.stages
        {
            if self.run_stage(*stage, host) == Status::Done {
                (self.run.stages, self.run.visited) = (rest, 0);
            }
        }
        self.has_events()
    }

    fn run_stage(&mut self, stage: Stage, host: &mut dyn Host) -> Status {
        // A list must not change while a stage goes through it.
        if self.run.visited == 0 && std::mem::take(&mut self.shared.are_lists_outdated) {
            self.lists.update(&self.agents);
            self.shared.has_blockers = !self.lists.blocking.is_empty();
        }
        match stage {
            Stage::Obstacles => {
                let seconds = if self.run.phase == Phase::Steer {
                    self.run.seconds
                } else {
                    0.0
                };
                self.obstacles
                    .update(&self.shared.maps, seconds, &mut self.shared.events);
            }
            Stage::PlanCrowds => {
                // They leave half of the budget to agents that have searches of their own.
                let parts = if self.shared.requests.active_count() > 0 {
                    2
                } else {
                    1
                };
                self.plan_crowds(self.run.time.map(|time| self.run.began + time / parts));
            }
            Stage::BeginSearches => self.begin_searches(host),
            Stage::BeginTurns => self.run.has_searches = self.shared.requests.begin_turns(host),
            Stage::WakeCasts => self.run.has_searches = self.shared.requests.wake_casts(host),
            Stage::Deferred => {
                self.flush_deferred();
                self.run.is_busy |= self.has_events();
            }
            Stage::RunSearches => return self.run_searches(host),
            Stage::Watch => self.watch(host),
            Stage::FollowPaths => return self.follow_paths(host),
            Stage::Ride => self.ride(host),
            Stage::NoteRides => self.note_rides(host),
            Stage::Plan => return self.plan(host),
            Stage::Avoid => self.avoid(host),
            Stage::WatchSpeeds => self.watch_speeds(host),
            Stage::Charge => self.charge(),
        }
        Status::Done
    }

    /// The next agent of a round. If the deadline has passed, the round ends, and its cursor moves
    /// to where the next round should begin.
    #[inline]
    fn next_in_round(
        &mut self,
        round: fn(&mut AgentLists) -> &mut Round,
        deadline: Option<Duration>,
    ) -> Option<AgentKey> {
        let Round { keys, cursor } = round(&mut self.lists);
        let (count, visited) = (keys.len(), self.run.visited);
        if visited >= count {
            return None;
        }
        let index = *cursor + visited;
        let index = if index < count { index } else { index % count };
        if visited > 0
            && visited.is_multiple_of(STRIDE)
            && deadline.is_some_and(|deadline| self.shared.requests.now() > deadline)
        {
            *cursor = index;
            return None;
        }
        self.run.visited += 1;
        Some(keys[index])
    }

    fn begin_searches(&mut self, host: &mut dyn Host) {
        let deadline = self.run.time.map(|time| self.run.began + time / 2);
        while let Some(key) = self.next_in_round(|lists| &mut lists.searching, deadline) {
            if !self.shared.requests.is_full()
                && let Some(mut agent) = self.agent_mut(key, host)
                && agent.state().is_search_due()
            {
                agent.begin_search();
            }
        }
    }

    fn run_searches(&mut self, host: &mut dyn Host) -> Status {
        if let Some(mut agent) = self
            .run
            .interrupted
            .take()
            .and_then(|key| self.agent_mut(key, host))
        {
            agent.follow();
            return Status::Interrupted;
        }
        self.run.is_busy |= self.run.has_searches;
        let deadline = self.run.time.map(|time| self.run.began + time);
        let Some(ended) = self
            .run
            .has_searches
            .then(|| self.shared.requests.run(deadline))
            .flatten()
        else {
            return Status::Done;
        };
        // This stage doesn't use the agent lists, so don't rebuild them after each answer.
        self.run.visited = 1;
        let event = match ended.agent {
            None => Some(Event::Answered(ended.key, ended.reply)),
            Some(key) => {
                let event = self.agent_mut(key, host).and_then(|mut agent| {
                    match agent.request() == Some(ended.key) {
                        true => agent.take_reply(ended.reply),
                        false => agent.take_places(ended.reply),
                    }
                });
                self.run.interrupted = event.is_some().then_some(key);
                event.map(|event| Event::Agent(key, event))
            }
        };
        self.shared.events.extend(event);
        Status::Interrupted
    }

    /// Sees which areas the agents are in, and gives those that have errands their next targets.
    fn watch(&mut self, host: &mut dyn Host) {
        let (seconds, has_areas) = (self.run.seconds, self.shared.maps.has_areas());
        // Once more after the last area has gone, so that agents leave it.
        if std::mem::replace(&mut self.shared.had_areas, has_areas) || has_areas {
            for index in 0..self.lists.running.len() {
                (self.agent_mut(self.lists.running[index], host))
                    .iter_mut()
                    .for_each(|it| it.watch_areas(seconds));
            }
        }
        for index in 0..self.lists.with_errands.len() {
            (self.agent_mut(self.lists.with_errands[index], host))
                .iter_mut()
                .for_each(|it| it.watch_errands(seconds));
        }
    }

    /// When time is short, the agents take turns. A polled agent is always brought up to date.
    fn follow_paths(&mut self, host: &mut dyn Host) -> Status {
        let (seconds, deadline) = (
            self.run.seconds,
            self.run.time.map(|time| self.run.began + time),
        );
        while let Some(key) = self.next_in_round(|lists| &mut lists.following, deadline) {
            let Some(mut agent) = self.agent_mut(key, host) else {
                continue;
            };
            let is_busy = agent.activity == Activity::Running && !agent.state().is_finished();
            agent.tick(seconds);
            self.run.is_busy |= is_busy;
            if self.has_events() {
                return Status::Interrupted;
            }
        }
        Status::Done
    }

    /// Takes the driven agents along with what they ride on.
    fn ride(&mut self, host: &mut dyn Host) {
        let (seconds, Shared { carriers, maps, .. }) = (self.run.seconds, &mut self.shared);
        let had_any = carriers.has_any;
        carriers.measure(maps, &self.obstacles, seconds);
        if had_any || carriers.has_any {
            self.for_each_driven(host, |agent| agent.ride(seconds));
            let maps = self.shared.carriers.with_characters.drain(..);
            self.shared.events.extend(maps.map(Event::CarriesCharacter));
        }
    }

    fn note_rides(&mut self, host: &mut dyn Host) {
        self.shared
            .carriers
            .note_poses(&self.shared.maps, &self.obstacles);
        if self.shared.carriers.has_any {
            self.for_each_driven(host, |agent| agent.note_ride());
        }
    }

    fn for_each_driven(&mut self, host: &mut dyn Host, work: impl Fn(&mut AgentMut)) {
        for index in 0..self.lists.steered.len() {
            (self.agent_mut(self.lists.steered[index], host).iter_mut())
                .filter(|it| it.is_driven())
                .for_each(&work);
        }
    }

    /// Reads each body once, runs its driver's planning, and collects its input to avoidance.
    fn plan(&mut self, host: &mut dyn Host) -> Status {
        let seconds = self.run.seconds;
        loop {
            let resumed = self.run.interrupted.take();
            let Some(key) = resumed.or_else(|| self.lists.steered.get(self.run.visited).copied())
            else {
                return Status::Done;
            };
            self.run.visited += usize::from(resumed.is_none());
            let Some(slot) = self.agents.get_mut(key) else {
                continue;
            };
            let world = &mut self.shared;
            let mut agent = AgentMut {
                key,
                slot,
                world,
                host,
            };
            if let Some(step) = agent.cruise(seconds) {
                self.planned
                    .moves
                    .push(Event::Agent(key, AgentEvent::Move(step)));
                continue;
            }
            let pose = match agent.is_driven() && resumed.is_none() {
                true => agent.poll_for_driver(seconds),
                false => agent.pose(),
            };
            // A handler may move the body or end a link, so the plan comes after the events.
            if !agent.world.events.is_empty() {
                self.run.interrupted = Some(key);
                return Status::Interrupted;
            }
            let plan = pose
                .filter(|_| agent.is_driven())
                .and_then(|pose| agent.plan(pose, seconds));
            let avoider = pose
                .filter(|_| agent.is_avoiding())
                .and_then(|pose| agent.avoider(pose, seconds));
            let is_avoiding = avoider.is_some();
            if let Some(mut avoider) = avoider {
                let traffic = Traffic::of(&mut self.planned.traffic, agent.scene);
                let user = agent.link_user(&mut avoider, traffic.keys.len());
                traffic
                    .link_users
                    .extend(user.map(|it| it.keyed(Traveller::Agent)));
                traffic.keys.push(key);
                traffic.avoiders.push(avoider);
            }
            match plan {
                // With no avoidance to wait for, the move is made while the agent's data is in the cache.
                Some(plan) if !is_avoiding => {
                    let step = agent.carry_out(&plan);
                    self.planned
                        .moves
                        .extend(step.map(|step| Event::Agent(key, AgentEvent::Move(step))));
                }
                Some(plan) => self.planned.plans.push((key, plan)),
                None => {}
            }
        }
    }

    fn avoid(&mut self, host: &mut dyn Host) {
        self.prepare_crowds(host);
        self.direct_traffic(host);
        self.announce_crowds();
        self.shared.events.append(&mut self.planned.moves);
        let mut plans = std::mem::take(&mut self.planned.plans);
        for (key, plan) in plans.drain(..) {
            let step = self
                .agent_mut(key, host)
                .and_then(|mut agent| agent.carry_out(&plan));
            self.shared
                .events
                .extend(step.map(|step| Event::Agent(key, AgentEvent::Move(step))));
        }
        self.planned.plans = plans;
    }

    fn watch_speeds(&mut self, host: &mut dyn Host) {
        let seconds = self.run.seconds;
        for index in 0..self.lists.blocking.len() {
            if let Some(mut agent) = self
                .agent_mut(self.lists.blocking[index], host)
                .filter(|agent| agent.activity == Activity::Running)
            {
                agent.watch_speed(seconds);
                self.run.is_busy = true;
            }
        }
    }

    fn charge(&mut self) {
        let requests = &mut self.shared.requests;
        let time = requests.now() - self.run.began;
        match self.run.phase {
            _ if !self.run.is_busy => {}
            Phase::Search => requests.budget.charge(time),
            _ => requests.budget.charge_ahead(time),
        }
    }
}
