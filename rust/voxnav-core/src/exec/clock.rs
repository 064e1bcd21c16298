//! The time source of the scheduler.

use std::time::{Duration, Instant};

/// Measures time since a fixed moment. Tests use a fake clock.
pub trait Clock {
    fn now(&self) -> Duration;
}

impl Clock for Instant {
    fn now(&self) -> Duration {
        self.elapsed()
    }
}
