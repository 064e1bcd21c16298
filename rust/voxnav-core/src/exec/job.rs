//! A scheduled task, with its options and the time that it has used.

use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::Clock;
use crate::exec::Task;

const TURNS_PER_BATCH: u32 = 10;

/// The most steps in one turn. It applies to a task with a very large or unlimited batch.
const LONGEST_TURN: u32 = 1_000;

/// The steps between two readings of the clock.
const STRIDE: u32 = 64;

/// For this many turns a task is young, and runs before older tasks of the same priority.
const YOUNG_TURNS: u32 = 4;

/// Identifies a task. A scheduler never reuses a ticket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub(super) u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TaskOptions {
    /// The most steps in one frame, or 0 for no limit.
    pub batch_size: u32,
    /// A task with a higher priority runs first.
    pub priority: i32,
}

/// The time that a task used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The frames from the task's submission to its end.
    pub frames: u64,
    pub elapsed: Duration,
    pub cpu: Duration,
}

impl Usage {
    /// The usage of work that ran without a pause.
    pub fn at_once(time: Duration) -> Self {
        Self {
            elapsed: time,
            cpu: time,
            ..Self::default()
        }
    }
}

pub struct Finished<T> {
    pub ticket: Ticket,
    /// `None` if the task panicked.
    pub value: Option<T>,
    pub usage: Usage,
}

/// What the scheduler should do with a job after a stride.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum JobStatus {
    RestOfTurn,
    AnotherTurn,
    /// The job is waiting for something, or has used up this frame's batch.
    AnotherFrame,
    Done,
}

pub(super) struct Job<T> {
    pub ticket: Ticket,
    pub task: Task<T>,
    /// The sequence number of the job's last turn. All jobs share one sequence.
    pub last_turn: u64,
    options: TaskOptions,
    submitted: (u64, Duration),
    cpu: Duration,
    turns: u32,
    turn_left: u32,
    /// The frame in which the job last ran, and the steps left in that frame's batch.
    batch_left: Option<(u64, u32)>,
    /// `Some` once the task has ended. The inner value is `None` if the task panicked.
    value: Option<Option<T>>,
}

impl<T> Job<T> {
    pub fn new(
        ticket: Ticket,
        task: Task<T>,
        options: TaskOptions,
        frame: u64,
        now: Duration,
    ) -> Self {
        Self {
            ticket,
            task,
            last_turn: 0,
            options,
            submitted: (frame, now),
            cpu: Duration::ZERO,
            turns: 0,
            turn_left: 0,
            batch_left: None,
            value: None,
        }
    }

    pub fn is_old(&self) -> bool {
        self.turns >= YOUNG_TURNS
    }

    /// The scheduling order: a lower rank runs first.
    pub fn rank(&self) -> (Reverse<i32>, bool) {
        (Reverse(self.options.priority), self.is_old())
    }

    /// Whether a worker thread may run the job.
    pub fn can_run_on_worker(&self) -> bool {
        self.value.is_none() && !self.task.counter().needs_main_thread()
    }

    /// Runs up to [`STRIDE`] steps, and then reads the clock into `now`, which must hold the
    /// current time on entry. If the caller `may_block`, so may a task that has no batch size.
    pub fn stride(
        &mut self,
        frame: u64,
        may_block: bool,
        now: &mut Duration,
        clock: &impl Clock,
    ) -> JobStatus {
        self.task
            .set_unlimited(may_block && self.options.batch_size == 0);
        let batch = if self.options.batch_size == 0 {
            u32::MAX
        } else {
            self.options.batch_size
        };
        let mut left = self
            .batch_left
            .filter(|(of, _)| *of == frame)
            .map_or(batch, |(_, left)| left);
        if self.value.is_some() {
            return JobStatus::Done;
        } else if left == 0 {
            return JobStatus::AnotherFrame;
        } else if self.turn_left == 0 {
            self.turn_left = batch.div_ceil(TURNS_PER_BATCH).min(LONGEST_TURN);
        }
        let (stride, before) = (
            self.turn_left.min(STRIDE).min(left),
            self.task.counter().taken(),
        );
        self.value = catch_unwind(AssertUnwindSafe(|| self.task.advance(stride)))
            .map_or(Some(None), |value| value.map(Some));
        let began = std::mem::replace(now, clock.now());
        self.cpu += *now - began;
        left = left.saturating_sub((self.task.counter().taken() - before) as u32);
        self.batch_left = Some((frame, left));
        let is_waiting = self.task.counter().is_waiting();
        // A task that paused early did something slow, so the whole stride counts toward its turn.
        self.turn_left = if is_waiting || left == 0 {
            0
        } else {
            self.turn_left - stride
        };
        self.turns += u32::from(self.turn_left == 0 && !is_waiting);
        match self.turn_left {
            _ if self.value.is_some() => JobStatus::Done,
            _ if is_waiting || left == 0 => JobStatus::AnotherFrame,
            0 => JobStatus::AnotherTurn,
            _ => JobStatus::RestOfTurn,
        }
    }

    pub fn finish(self, frame: u64, now: Duration) -> Finished<T> {
        let usage = Usage {
            frames: frame - self.submitted.0,
            elapsed: now.saturating_sub(self.submitted.1),
            cpu: self.cpu,
        };
        Finished {
            ticket: self.ticket,
            value: self.value.flatten(),
            usage,
        }
    }
}
