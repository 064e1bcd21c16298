//! Shares a frame's time among the requests that are under way.

mod budget;
mod job;
mod pool;
mod queue;
mod scheduler;

pub use budget::{Budget, Limits};
pub use job::{Finished, Terms, Ticket, Usage};
pub use scheduler::Scheduler;

use std::time::{Duration, Instant};

/// Time since some fixed moment. Tests bring their own.
pub trait Clock {
    fn now(&self) -> Duration;
}

impl Clock for Instant {
    fn now(&self) -> Duration {
        self.elapsed()
    }
}
