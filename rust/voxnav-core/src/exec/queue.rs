//! Decides which job runs next.
//!
//! Most turns go to the highest priority. Within a priority, young jobs go first, because most jobs
//! need only one or two turns. The other turns go to the job that has waited longest, so no job
//! starves.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::job::{Job, Ticket};

/// One turn in this many goes to the job that has waited longest, alternating between young and old
/// jobs.
const FAIR_TURN_EVERY: u64 = 8;

pub(super) struct JobQueue<T> {
    jobs: FxHashMap<Ticket, Box<Job<T>>>,
    by_rank: BTreeSet<((Reverse<i32>, bool), u64, Ticket)>,
    /// Young jobs at index 0 and old jobs at index 1, each ordered by their last turn.
    by_wait: [BTreeSet<(u64, Ticket)>; 2],
    turns: u64,
}

impl<T> Default for JobQueue<T> {
    fn default() -> Self {
        Self {
            jobs: FxHashMap::default(),
            by_rank: BTreeSet::new(),
            by_wait: Default::default(),
            turns: 0,
        }
    }
}

impl<T> JobQueue<T> {
    pub fn len(&self) -> usize {
        self.jobs.len()
    }

    pub fn push(&mut self, job: Box<Job<T>>) {
        self.by_rank.insert((job.rank(), job.last_turn, job.ticket));
        self.by_wait[usize::from(job.is_old())].insert((job.last_turn, job.ticket));
        self.jobs.insert(job.ticket, job);
    }

    pub fn pop(&mut self) -> Option<Box<Job<T>>> {
        let ticket = match (self.turns + 1) % FAIR_TURN_EVERY {
            0 => {
                let age = (self.turns / FAIR_TURN_EVERY % 2) as usize;
                self.by_wait[age]
                    .first()
                    .or(self.by_wait[1 - age].first())?
                    .1
            }
            _ => self.by_rank.first()?.2,
        };
        self.turns += 1;
        self.remove(ticket)
    }

    pub fn remove(&mut self, ticket: Ticket) -> Option<Box<Job<T>>> {
        let job = self.jobs.remove(&ticket)?;
        self.by_rank.remove(&(job.rank(), job.last_turn, ticket));
        self.by_wait[usize::from(job.is_old())].remove(&(job.last_turn, ticket));
        Some(job)
    }

    pub fn take_all(&mut self) -> impl Iterator<Item = Box<Job<T>>> + use<T> {
        std::mem::take(self).jobs.into_values()
    }
}
