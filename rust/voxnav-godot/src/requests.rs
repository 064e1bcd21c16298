//! The requests that are spread over frames, and the budget that they share.
//!
//! All of it lives on the main thread. No borrow is held while an answer is handed over, because
//! the signal handlers that then run may make and cancel requests.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::mem::ManuallyDrop;
use std::time::{Duration, Instant};

use godot::prelude::*;
use voxnav_core::query::{Answer, MOST_REQUESTS, NoMap, Outcome, Request, Settings, Site};
use voxnav_core::schedule::{Budget, Clock, Scheduler, Ticket, Usage};
use voxnav_core::steps::Task;

use crate::manager::{self, Controls};
use crate::map_link::MapLink;
use crate::path_result::NavPathResult;
use crate::path_settings::Options;
use crate::{convert, physics, runtime, signals};

/// An answer, as the one who asked receives it.
pub struct Delivery {
    pub ticket: Ticket,
    pub answer: Answer,
    pub result: Gd<NavPathResult>,
}

struct Recipient {
    mapper: Option<MapLink>,
    options: Options,
    receive: Box<dyn FnOnce(Delivery)>,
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
    cancelled: VecDeque<Reply>,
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
            cancelled: VecDeque::new(),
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
        Some(mapper) => request(from, to, options.search).into_task(mapper.site().clone()),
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
pub fn answer_now(
    mapper: &Gd<Node3D>,
    (from, to): (Vector3, Vector3),
    prepare: impl FnOnce() -> (Site, Options),
) -> Gd<NavPathResult> {
    let began = Instant::now();
    let (site, options) = prepare();
    let answer = request(from, to, options.search).answer_now(&site);
    conclude(
        Some(mapper),
        &answer,
        &options,
        Usage::at_once(began.elapsed()),
    )
}

pub fn request(from: Vector3, to: Vector3, settings: Settings) -> Request {
    let [from, to] = [from, to].map(convert::world_point);
    Request { from, to, settings }
}

/// Makes an answer's result, and has the mapper announce the ends that were clamped.
fn conclude(
    mapper: Option<&Gd<Node3D>>,
    answer: &Answer,
    options: &Options,
    usage: Usage,
) -> Gd<NavPathResult> {
    let of_voxels = mapper.and_then(|mapper| mapper.clone().try_cast().ok());
    let result = NavPathResult::report(answer, options, usage, of_voxels.as_ref());
    if let Some(mapper) = mapper {
        signals::announce_clamps(mapper, answer);
    }
    result
}

/// Stops a search, and answers it with `CANCELLED` in the next tick.
pub fn cancel(ticket: Ticket) {
    with(|requests| {
        if let Some(usage) = requests.scheduler.cancel(ticket, &requests.clock) {
            let reply = requests.reply(ticket, Outcome::Cancelled.into(), usage);
            requests.cancelled.extend(reply);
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
        !requests.scheduler.is_empty() && !controls.halt_solvers || !requests.cancelled.is_empty()
    });
    deliver_cancelled();
    run_until(time.map(|time| began + time));
    if is_busy {
        with(|requests| requests.budget.charge(requests.clock.now() - began));
    }
}

pub fn deliver_cancelled() {
    let cancelled = with(|requests| std::mem::take(&mut requests.cancelled));
    cancelled.into_iter().for_each(Reply::deliver);
}

/// Does the physics step's work, and takes its time from the next tick. `follow` is told by when
/// to be done, and returns whether it had any. With physics on its own thread, searches can cast only now.
pub fn physics_tick(follow: impl FnOnce(Option<Instant>) -> bool) {
    let (began, time) = with(|requests| (requests.clock.now(), requests.budget.time_ahead()));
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
    fn deliver(self) {
        let Recipient {
            mapper,
            options,
            receive,
        } = self.recipient;
        let node = mapper.as_ref().and_then(MapLink::valid_node);
        let result = conclude(node.as_ref(), &self.answer, &options, self.usage);
        let Self { ticket, answer, .. } = self;
        receive(Delivery {
            ticket,
            answer,
            result,
        });
    }
}
