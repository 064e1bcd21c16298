//! The time source of the scheduler.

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
