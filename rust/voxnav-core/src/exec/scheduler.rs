//! Runs tasks in turns until the frame's budget is used up.
//!
//! A turn is a tenth of a task's batch, and the order of turns carries over from frame to frame. So
//! when time is short, all batches shrink by the same proportion.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Clock;
use super::job::{Finished, Job, JobStatus, TaskOptions, Ticket, Usage};
use super::pool::Pool;
use super::queue::JobQueue;
use crate::exec::{ScratchMemory, Task, WorkersHandle};

pub struct Scheduler<T> {
    /// The jobs that may still run on this thread in this frame.
    ready: JobQueue<T>,
    /// A job whose turn was interrupted by the end of a frame.
    in_turn: Option<Box<Job<T>>>,
    /// The jobs that run in the next frame: those that are new, are waiting, or have used up their
    /// batch.
    deferred: Vec<Box<Job<T>>>,
    pool: Arc<Pool<T>>,
    /// Every task that is neither finished nor cancelled, with the frame and time of its submission.
    open: FxHashMap<Ticket, (u64, Duration)>,
    memory: Arc<ScratchMemory>,
    frame: u64,
    is_halted: bool,
    has_run: bool,
}

impl<T> Default for Scheduler<T> {
    fn default() -> Self {
        Self::with_memory(Arc::default())
    }
}

impl<T> Drop for Scheduler<T> {
    fn drop(&mut self) {
        self.pool.collect(false);
    }
}

impl<T> Scheduler<T> {
    pub fn with_memory(memory: Arc<ScratchMemory>) -> Self {
        Self {
            ready: JobQueue::default(),
            in_turn: None,
            deferred: Vec::new(),
            pool: Arc::default(),
            open: FxHashMap::default(),
            memory,
            frame: 0,
            is_halted: false,
            has_run: false,
        }
    }

    /// The task starts in the next frame, so a result handler that submits a new task can't keep
    /// the current frame running forever.
    pub fn submit(&mut self, task: Task<T>, options: TaskOptions, clock: &impl Clock) -> Ticket {
        let (ticket, now) = (Ticket(self.pool.next_in_sequence()), clock.now());
        task.share_memory(&self.memory);
        let mut job = Box::new(Job::new(ticket, task, options, self.frame, now));
        job.last_turn = ticket.0;
        self.deferred.push(job);
        self.open.insert(ticket, (self.frame, now));
        ticket
    }

    /// Runs a task that was submitted in this frame ahead of its turn, and returns it if it
    /// finishes. The task stops at `deadline`, though not within its first `least_steps` steps. It
    /// also stops when it meets slow work.
    pub fn run_now(
        &mut self,
        ticket: Ticket,
        deadline: Option<Duration>,
        least_steps: u64,
        clock: &impl Clock,
    ) -> Option<Finished<T>> {
        let index = self.deferred.iter().rposition(|job| job.ticket == ticket)?;
        let mut job = self.deferred.remove(index);
        let (mut now, may_block) = (clock.now(), self.may_block(deadline));
        while job.task.counter().taken() < least_steps
            || deadline.is_none_or(|deadline| now < deadline)
        {
            match job.stride(self.frame, may_block, &mut now, clock) {
                JobStatus::Done => {
                    self.open.remove(&ticket);
                    return Some(job.finish(self.frame, now));
                }
                JobStatus::AnotherFrame => break,
                _ if job.task.counter().has_paused_early() => break,
                _ => {}
            }
        }
        self.deferred.push(job);
        None
    }

    /// Whether tasks may take this thread for as long as they need. Tasks are given to threads to
    /// keep this one free.
    fn may_block(&self, deadline: Option<Duration>) -> bool {
        deadline.is_none() && !self.pool.is_open()
    }

    /// Cancels a task, unless it has already finished. A task that is in no queue is dropped when
    /// the scheduler next sees it.
    pub fn cancel(&mut self, ticket: Ticket, clock: &impl Clock) -> Option<Usage> {
        let (frame, submitted) = self.open.remove(&ticket)?;
        let job = self.in_turn.take_if(|job| job.ticket == ticket);
        let job = job
            .or_else(|| self.ready.remove(ticket))
            .or_else(|| self.pool.remove(ticket));
        let waited = Usage {
            frames: self.frame - frame,
            elapsed: clock.now() - submitted,
            cpu: Duration::ZERO,
        };
        Some(job.map_or(waited, |job| job.finish(self.frame, clock.now()).usage))
    }

    pub fn len(&self) -> usize {
        self.open.len()
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// Begins a frame in which nothing runs.
    pub fn begin_halted_frame(&mut self) {
        self.gather(false);
        self.is_halted = true;
    }

    /// Begins a frame in which every task runs on this thread.
    pub fn begin_frame(&mut self) {
        self.gather(false);
        self.deferred.drain(..).for_each(|job| self.ready.push(job));
    }

    fn gather(&mut self, uses_threads: bool) {
        self.frame += 1;
        self.pool.frame.store(self.frame, Relaxed);
        (self.is_halted, self.has_run) = (false, false);
        self.deferred.extend(self.pool.collect(uses_threads));
        self.deferred
            .retain(|job| self.open.contains_key(&job.ticket));
    }

    /// Lets the tasks that are waiting on the main thread retry within this frame, for example in a
    /// physics step. Returns whether there are any.
    pub fn wake_main_thread_tasks(&mut self) -> bool {
        let is_wanted =
            |job: &mut Box<Job<T>>| !job.can_run_on_worker() && self.open.contains_key(&job.ticket);
        let woken = self
            .deferred
            .extract_if(.., is_wanted)
            .map(|job| self.ready.push(job))
            .count();
        self.has_run &= woken == 0;
        woken > 0
    }

    /// Runs tasks until one finishes, `deadline` passes, or no task can continue in this frame.
    /// Each frame gets at least one stride of work.
    pub fn run(&mut self, deadline: Option<Duration>, clock: &impl Clock) -> Option<Finished<T>> {
        let (mut now, may_block) = (clock.now(), self.may_block(deadline));
        while !self.is_halted && (!self.has_run || deadline.is_none_or(|deadline| now < deadline)) {
            let mut job = self.in_turn.take().or_else(|| self.ready.pop())?;
            let next = job.stride(self.frame, may_block, &mut now, clock);
            self.has_run |= !job.task.counter().is_waiting();
            if next != JobStatus::RestOfTurn {
                job.last_turn = self.pool.next_in_sequence();
            }
            match next {
                JobStatus::RestOfTurn => self.in_turn = Some(job),
                JobStatus::AnotherTurn => self.ready.push(job),
                JobStatus::AnotherFrame => self.deferred.push(job),
                JobStatus::Done => {
                    self.open.remove(&job.ticket);
                    return Some(job.finish(self.frame, now));
                }
            }
        }
        None
    }
}

impl<T: Send + 'static> Scheduler<T> {
    /// Begins a frame in which `workers` run the tasks, except where they need the main thread.
    pub fn begin_threaded_frame(&mut self, workers: &WorkersHandle) {
        if workers.spare_threads() == 0 {
            return self.begin_frame();
        }
        if !self.pool.is_open() {
            self.deferred
                .extend(self.ready.take_all().chain(self.in_turn.take()));
        }
        self.gather(true);
        self.pool.send(
            self.deferred.extract_if(.., |job| job.can_run_on_worker()),
            workers,
        );
        self.deferred.drain(..).for_each(|job| self.ready.push(job));
    }
}
