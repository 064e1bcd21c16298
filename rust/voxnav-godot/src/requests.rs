//! The requests that are spread over frames, and the budget that they share.
//!
//! All of it lives on the main thread. No borrow is held while an answer is handed over, because
//! the signal handlers that then run may make and cancel requests.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::mem::ManuallyDrop;
use std::time::{Duration, Instant};

use godot::prelude::*;
use voxnav_core::exec::{Budget, Clock, Finished, Scheduler, Task, Ticket, Usage};
use voxnav_core::query::{Answer, MOST_REQUESTS, NavMap, NoMap, Outcome, Request, Settings};

use crate::manager::{self, Controls};
use crate::map_link::MapLink;
use crate::path_result::NavPathResult;
use crate::path_settings::Options;
use crate::{convert, physics, quitting, runtime, signals};

/// The steps that searches for new destinations may take at once in any frame: under a millisecond.
const SURE_STEPS: u64 = 4096;

/// What setting a search up takes, counted as steps.
const STEPS_PER_REQUEST: u64 = 128;

type Call = Box<dyn FnOnce()>;
type Receive = Box<dyn FnOnce(Delivery)>;

/// An answer, as the one who asked receives it.
pub struct Delivery {
    pub ticket: Ticket,
    pub answer: Answer,
    pub result: Gd<NavPathResult>,
}

struct Recipient {
    mapper: Option<MapLink>,
    options: Options,
    receive: Receive,
}

struct Reply {
    ticket: Ticket,
    recipient: Recipient,
    answer: Answer,
    usage: Usage,
}

struct Requests {
    clock: Instant,
    scheduler: Scheduler<Answer>,
    budget: Budget,
    recipients: HashMap<Ticket, Recipient>,
    /// The answers of cancelled searches, and the signals of hurried ones.
    waiting: VecDeque<Call>,
    /// Of the searches that were hurried in this frame.
    hurried_steps: u64,
}

thread_local! {
    // Without a destructor, so that the thread keeps no pointer into the library once it is unloaded.
    static REQUESTS: ManuallyDrop<RefCell<Option<Requests>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

fn with<R>(work: impl FnOnce(&mut Requests) -> R) -> R {
    REQUESTS.with(|requests| {
        work(requests.borrow_mut().get_or_insert_with(|| Requests {
            clock: Instant::now(),
            scheduler: Scheduler::default(),
            budget: Budget::default(),
            recipients: HashMap::new(),
            waiting: VecDeque::new(),
            hurried_steps: 0,
        }))
    })
}

/// Begins a search. `receive` is called in a later tick, whatever becomes of it.
pub fn submit(
    mapper: Option<MapLink>,
    (from, to): (Vector3, Vector3),
    options: Options,
    receive: impl FnOnce(Delivery) + 'static,
) -> Ticket {
    let task = match &mapper {
        _ if is_full() => Task::new(async |_| Outcome::TooManyRequests.into()),
        Some(mapper) => request(from, to, options.search).into_task(mapper.nav_map().clone()),
        None => Task::new(async |_| Outcome::NoMap(NoMap::NoMapper).into()),
    };
    with(|requests| {
        let ticket = requests
            .scheduler
            .submit(task, options.terms, &requests.clock);
        let receive = Box::new(receive);
        requests.recipients.insert(
            ticket,
            Recipient {
                mapper,
                options,
                receive,
            },
        );
        ticket
    })
}

/// Searches at once, outside the budget. `prepare` gives the site of `mapper`, and the options.
pub fn answer_now<T: Inherits<Node3D>>(
    mut mapper: Gd<T>,
    (from, to): (Vector3, Vector3),
    prepare: impl FnOnce(&mut Gd<T>) -> (NavMap, Options),
) -> Gd<NavPathResult> {
    let answered = quitting::guarded(|| {
        let began = Instant::now();
        let (nav_map, options) = prepare(&mut mapper);
        let answer = request(from, to, options.search).answer_now(&nav_map);
        // The main thread may have freed the mapper meanwhile.
        let mapper = mapper.is_instance_valid().then(|| mapper.clone().upcast());
        let result = result_of(
            mapper.as_ref(),
            &answer,
            &options,
            Usage::at_once(began.elapsed()),
        );
        mapper.inspect(|mapper| signals::announce_clamps(mapper, &answer));
        result
    });
    answered.unwrap_or_else(|| {
        result_of(
            None,
            &Outcome::NoMap(NoMap::Gone).into(),
            &Options::default(),
            Usage::default(),
        )
    })
}

/// Whether this frame has time left for a search ahead of its turn.
pub fn can_hurry() -> bool {
    let controls = manager::controls();
    !controls.halt_solvers
        && with(|requests| {
            requests.spare_steps(&controls) > 0
                || requests
                    .budget
                    .time_ahead()
                    .is_none_or(|time| !time.is_zero())
        })
}

/// Runs a search of this frame at once, for as long as the frame allows unless it `is_forced`. If it ends, its `receive` is
/// never called. Nothing is emitted inside this call.
pub fn run_now(ticket: Ticket, is_forced: bool) -> Option<Delivery> {
    let controls = Some(manager::controls()).filter(|controls| !controls.halt_solvers)?;
    let reply = with(|requests| {
        let began = requests.clock.now();
        let deadline = requests
            .budget
            .time_ahead()
            .filter(|_| !is_forced)
            .map(|time| began + time);
        let steps = requests.spare_steps(&controls);
        let finished = requests
            .scheduler
            .run_now(ticket, deadline, steps, &requests.clock);
        requests.budget.charge_ahead(requests.clock.now() - began);
        let answer = finished
            .as_ref()
            .and_then(|finished| finished.value.as_ref());
        requests.hurried_steps +=
            answer.map_or(SURE_STEPS, |answer| answer.steps + STEPS_PER_REQUEST);
        requests.reply_to(finished?)
    })?;
    let (delivery, mapper, _) = reply.open();
    if !delivery.answer.clamps.is_empty() {
        let answer = delivery.answer.clone();
        defer(move || {
            mapper
                .iter()
                .for_each(|mapper| signals::announce_clamps(mapper, &answer))
        });
    }
    Some(delivery)
}

/// Has something done in the next frame or physics tick, before any search is answered.
pub fn defer(call: impl FnOnce() + 'static) {
    with(|requests| requests.waiting.push_back(Box::new(call)));
}

pub fn request(from: Vector3, to: Vector3, settings: Settings) -> Request {
    let [from, to] = [from, to].map(convert::world_point);
    Request { from, to, settings }
}

fn result_of(
    mapper: Option<&Gd<Node3D>>,
    answer: &Answer,
    options: &Options,
    usage: Usage,
) -> Gd<NavPathResult> {
    let of_voxels = mapper.and_then(|mapper| mapper.clone().try_cast().ok());
    NavPathResult::report(answer, options, usage, of_voxels.as_ref())
}

/// Stops a search, and answers it with `CANCELLED` in the next tick.
pub fn cancel(ticket: Ticket) {
    with(|requests| {
        if let Some(usage) = requests.scheduler.cancel(ticket, &requests.clock) {
            let reply = requests.reply(ticket, Outcome::Cancelled.into(), usage);
            requests
                .waiting
                .extend(reply.map(|reply| Box::new(|| reply.deliver()) as Call));
        }
    });
}

/// Stops a search whose answer nobody wants any more.
pub fn abandon(ticket: Ticket) {
    let _dropped_outside_the_borrow = with(|requests| {
        requests.scheduler.cancel(ticket, &requests.clock);
        requests.recipients.remove(&ticket)
    });
}

/// Runs a frame's share of the searches, and hands over their answers. `prepare` comes first. Its
/// time counts too, and it is told by when to be done.
pub fn tick(prepare: impl FnOnce(Option<Instant>)) {
    let controls = manager::controls();
    let (began, time) = with(|requests| {
        let now = requests.clock.now();
        requests.hurried_steps = 0;
        (now, requests.budget.begin_frame(now, controls.limits()))
    });
    prepare(time.map(|time| Instant::now() + time / 2));
    let is_busy = with(|requests| {
        match controls {
            Controls {
                halt_solvers: true, ..
            } => requests.scheduler.begin_halted_frame(),
            Controls {
                use_threads: true, ..
            } => requests
                .scheduler
                .begin_threaded_frame(&runtime::searchers()),
            _ => requests.scheduler.begin_frame(),
        }
        !requests.scheduler.is_empty() && !controls.halt_solvers || !requests.waiting.is_empty()
    });
    deliver_waiting();
    run_until(time.map(|time| began + time));
    if is_busy {
        with(|requests| requests.budget.charge(requests.clock.now() - began));
    }
}

pub fn deliver_waiting() {
    let waiting = with(|requests| std::mem::take(&mut requests.waiting));
    waiting.into_iter().for_each(|call| call());
}

/// Does the physics step's work, and takes its time from the next tick. `follow` is told by when
/// to be done, and returns whether it had any. With physics on its own thread, searches can cast only now.
pub fn physics_tick(follow: impl FnOnce(Option<Instant>) -> bool) {
    let (began, time) = with(|requests| (requests.clock.now(), requests.budget.time_ahead()));
    deliver_waiting();
    let mut is_busy = follow(time.map(|time| Instant::now() + time));
    if active_count() > 0
        && physics::has_own_thread()
        && with(|requests| requests.scheduler.wake_main_thread_tasks())
    {
        is_busy = true;
        run_until(time.map(|time| began + time));
    }
    if is_busy {
        with(|requests| requests.budget.charge_ahead(requests.clock.now() - began));
    }
}

/// Does work that can't wait, and takes its time from the next tick.
pub fn charged<R>(work: impl FnOnce() -> R) -> R {
    let began = Instant::now();
    let outcome = work();
    with(|requests| requests.budget.charge_ahead(began.elapsed()));
    outcome
}

fn run_until(deadline: Option<Duration>) {
    while let Some(reply) = with(|requests| requests.next_reply(deadline)) {
        reply.deliver();
    }
}

/// Whether another request would be refused.
pub fn is_full() -> bool {
    active_count() >= MOST_REQUESTS
}

pub fn active_count() -> usize {
    with(|requests| requests.scheduler.len())
}

pub fn read_budget<T>(figure: impl FnOnce(&Budget) -> T) -> T {
    with(|requests| figure(&requests.budget))
}

/// Drops every request, and with them the objects that they keep alive.
pub fn shut_down() {
    drop(REQUESTS.with(|requests| requests.take()));
}

impl Requests {
    fn next_reply(&mut self, deadline: Option<Duration>) -> Option<Reply> {
        let finished = self.scheduler.run(deadline, &self.clock)?;
        self.reply_to(finished)
    }

    /// What is left of the steps that hurried searches get however short frames are. A set limit is kept to.
    fn spare_steps(&self, controls: &Controls) -> u64 {
        match controls.max_frame_time_usec {
            0 => SURE_STEPS.saturating_sub(self.hurried_steps),
            _ => 0,
        }
    }

    fn reply_to(&mut self, finished: Finished<Answer>) -> Option<Reply> {
        let answer = finished.value.unwrap_or_else(|| Outcome::Fault.into());
        self.reply(finished.ticket, answer, finished.usage)
    }

    fn reply(&mut self, ticket: Ticket, answer: Answer, usage: Usage) -> Option<Reply> {
        let recipient = self.recipients.remove(&ticket)?;
        Some(Reply {
            ticket,
            recipient,
            answer,
            usage,
        })
    }
}

impl Reply {
    /// The delivery, the mapper if it still exists, and who is to receive it.
    fn open(self) -> (Delivery, Option<Gd<Node3D>>, Receive) {
        let Self {
            ticket,
            recipient,
            answer,
            usage,
        } = self;
        let mapper = recipient.mapper.as_ref().and_then(MapLink::valid_node);
        let result = result_of(mapper.as_ref(), &answer, &recipient.options, usage);
        (
            Delivery {
                ticket,
                answer,
                result,
            },
            mapper,
            recipient.receive,
        )
    }

    fn deliver(self) {
        let (delivery, mapper, receive) = self.open();
        mapper.inspect(|mapper| signals::announce_clamps(mapper, &delivery.answer));
        receive(delivery);
    }
}
