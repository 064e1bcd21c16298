//! Gives tasks turns until the frame's time is up.
//!
//! A turn is a tenth of a task's batch, and the order of turns carries over from frame to frame.
//! So when time is short, all batches shrink by the same proportion. Most of the time goes to the
//! highest priority, and within it to tasks that have only just begun, because most need no more
//! than a turn or two. The rest goes to whoever has waited longest, so nobody starves.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use slotmap::SlotMap;

use super::Clock;
use crate::steps::Task;

const TURNS_PER_BATCH: u32 = 10;

/// The turn of a task with a huge batch, or with no limit.
const LONGEST_TURN: u32 = 1_000;

/// Steps between looks at the clock.
const STRIDE: u32 = 64;

/// For this many turns a task goes before older ones of its priority.
const YOUNG_TURNS: u32 = 4;

/// One turn in this many goes to the task that has waited longest: by turns a young and an old one.
const FAIR_TURN_EVERY: u64 = 8;

slotmap::new_key_type! {
    /// Names a task from when it is submitted until it is finished or cancelled.
    pub struct Ticket;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Terms {
    /// The most steps in one frame, or 0 for no limit.
    pub batch_size: u32,
    /// Higher goes first.
    pub priority: i32,
}

/// What a task has taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub steps: u64,
    /// Frames from its submission to its end.
    pub frames: u64,
    pub elapsed: Duration,
    pub cpu: Duration,
}

pub struct Finished<T> {
    pub ticket: Ticket,
    /// `None` if the task panicked.
    pub value: Option<T>,
    pub usage: Usage,
}

/// Lower goes first: the priority, whether the task is old, and when its last turn was.
type Rank = (Reverse<i32>, bool, u64);

struct Job<T> {
    task: Task<T>,
    terms: Terms,
    submitted: (u64, Duration),
    cpu: Duration,
    turns: u32,
    last_turn: u64,
    /// The frame in which it last ran, and the steps that it took then.
    this_frame: (u64, u32),
}

impl<T> Job<T> {
    fn is_old(&self) -> bool {
        self.turns >= YOUNG_TURNS
    }

    fn rank(&self) -> Rank {
        (Reverse(self.terms.priority), self.is_old(), self.last_turn)
    }

    fn usage(&self, frame: u64, now: Duration) -> Usage {
        Usage {
            steps: self.task.meter().taken(),
            frames: frame - self.submitted.0,
            elapsed: now.saturating_sub(self.submitted.1),
            cpu: self.cpu,
        }
    }
}

pub struct Scheduler<T> {
    jobs: SlotMap<Ticket, Job<T>>,
    /// The jobs that may still run in this frame, in two orders.
    by_rank: BTreeSet<(Rank, Ticket)>,
    /// The young ones, and the old ones.
    by_wait: [BTreeSet<(u64, Ticket)>; 2],
    /// The jobs that are new, waiting, or through with this frame's batch.
    resting: Vec<Ticket>,
    /// A turn that the end of a frame cut short, and the steps left in it.
    cut_short: Option<(Ticket, u32)>,
    frame: u64,
    /// Counts submissions and turns, to put them in order.
    sequence: u64,
    turns: u64,
    ran_this_frame: bool,
}

impl<T> Default for Scheduler<T> {
    fn default() -> Self {
        Self {
            jobs: SlotMap::with_key(),
            by_rank: BTreeSet::new(),
            by_wait: Default::default(),
            resting: Vec::new(),
            cut_short: None,
            frame: 0,
            sequence: 0,
            turns: 0,
            ran_this_frame: false,
        }
    }
}

impl<T> Scheduler<T> {
    /// The task begins in the next frame, so a handler that asks again can't keep one going.
    pub fn submit(&mut self, task: Task<T>, terms: Terms, clock: &impl Clock) -> Ticket {
        self.sequence += 1;
        let ticket = self.jobs.insert(Job {
            task,
            terms,
            submitted: (self.frame, clock.now()),
            cpu: Duration::ZERO,
            turns: 0,
            last_turn: self.sequence,
            this_frame: (0, 0),
        });
        self.resting.push(ticket);
        ticket
    }

    /// Drops a task, unless it has finished already.
    pub fn cancel(&mut self, ticket: Ticket, clock: &impl Clock) -> Option<Usage> {
        self.withdraw(ticket);
        Some(self.jobs.remove(ticket)?.usage(self.frame, clock.now()))
    }

    pub fn len(&self) -> usize {
        self.jobs.len()
    }

    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    pub fn begin_frame(&mut self) {
        self.frame += 1;
        self.ran_this_frame = false;
        for ticket in std::mem::take(&mut self.resting) {
            self.enqueue(ticket);
        }
    }

    /// Runs tasks until one finishes, or until it is `deadline` or none can go on in this frame.
    /// Each frame gets at least one stride of work.
    pub fn run(&mut self, deadline: Option<Duration>, clock: &impl Clock) -> Option<Finished<T>> {
        let mut now = clock.now();
        while !self.ran_this_frame || deadline.is_none_or(|deadline| now < deadline) {
            let (ticket, turn) = self.cut_short.take().or_else(|| self.next_turn())?;
            let Some(job) = self.jobs.get_mut(ticket) else {
                continue;
            };
            if job.this_frame.0 != self.frame {
                job.this_frame = (self.frame, 0);
            }
            let batch = if job.terms.batch_size == 0 {
                u32::MAX
            } else {
                job.terms.batch_size
            };
            let stride = turn.min(STRIDE).min(batch - job.this_frame.1);
            let outcome = catch_unwind(AssertUnwindSafe(|| job.task.advance(stride)));
            job.cpu += clock.now() - now;
            now = clock.now();
            job.this_frame.1 += stride;
            let waiting = job.task.meter().is_waiting();
            self.ran_this_frame |= !waiting;
            if !matches!(outcome, Ok(None)) {
                let usage = self.jobs.remove(ticket)?.usage(self.frame, now);
                let value = outcome.ok().flatten();
                return Some(Finished {
                    ticket,
                    value,
                    usage,
                });
            }
            let rests = waiting || job.this_frame.1 == batch;
            if stride < turn && !rests {
                self.cut_short = Some((ticket, turn - stride));
                continue;
            }
            self.sequence += 1;
            job.last_turn = self.sequence;
            job.turns += u32::from(!waiting);
            match rests {
                true => self.resting.push(ticket),
                false => self.enqueue(ticket),
            }
        }
        None
    }

    fn next_turn(&mut self) -> Option<(Ticket, u32)> {
        let ticket = match (self.turns + 1) % FAIR_TURN_EVERY {
            0 => {
                let age = (self.turns / FAIR_TURN_EVERY % 2) as usize;
                self.by_wait[age]
                    .first()
                    .or(self.by_wait[1 - age].first())?
                    .1
            }
            _ => self.by_rank.first()?.1,
        };
        self.turns += 1;
        self.withdraw(ticket);
        match self.jobs[ticket].terms.batch_size {
            0 => Some((ticket, LONGEST_TURN)),
            batch => Some((ticket, batch.div_ceil(TURNS_PER_BATCH).min(LONGEST_TURN))),
        }
    }

    fn enqueue(&mut self, ticket: Ticket) {
        if let Some(job) = self.jobs.get(ticket) {
            self.by_rank.insert((job.rank(), ticket));
            self.by_wait[usize::from(job.is_old())].insert((job.last_turn, ticket));
        }
    }

    fn withdraw(&mut self, ticket: Ticket) {
        if let Some(job) = self.jobs.get(ticket) {
            self.by_rank.remove(&(job.rank(), ticket));
            self.by_wait[usize::from(job.is_old())].remove(&(job.last_turn, ticket));
        }
    }
}
