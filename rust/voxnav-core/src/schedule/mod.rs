//! Shares a frame's time among the requests that are under way.

mod budget;
mod scheduler;

pub use budget::{Budget, Limits};
pub use scheduler::{Finished, Scheduler, Terms, Ticket, Usage};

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
