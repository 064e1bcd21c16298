//! How much of each frame the searches may have, and how much they took.

use std::collections::VecDeque;
use std::time::Duration;

/// What searches get however short frames are, so that they always move.
const MIN_BUDGET: Duration = Duration::from_micros(100);

/// The usual frame is the median of this many, so a hitch doesn't raise the budget.
const RECENT_FRAMES: usize = 31;

/// Assumed until frames have been measured. A game's first ones are no guide.
const FIRST_GUESS: Duration = Duration::from_micros(16_667);

const AVERAGED_LOADS: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The most of a frame that searches may take, in percent.
    pub load: Option<f32>,
    pub time: Option<Duration>,
}

impl Limits {
    pub const DEFAULT_LOAD: f32 = 30.0;
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            load: Some(Self::DEFAULT_LOAD),
            time: None,
        }
    }
}

pub struct Budget {
    frame_began: Option<Duration>,
    recent_frames: VecDeque<Duration>,
    allowance: Option<Duration>,
    debt: Duration,
    spent: Duration,
    last_spent: Duration,
    last_frame: Duration,
    loads: VecDeque<f32>,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            frame_began: None,
            recent_frames: [FIRST_GUESS; RECENT_FRAMES].into(),
            allowance: None,
            debt: Duration::ZERO,
            spent: Duration::ZERO,
            last_spent: Duration::ZERO,
            last_frame: Duration::ZERO,
            loads: VecDeque::new(),
        }
    }
}

impl Budget {
    /// Ends a frame, and gives the time for the next one: `None` if there is no limit.
    pub fn begin_frame(&mut self, now: Duration, limits: Limits) -> Option<Duration> {
        if let Some(began) = self.frame_began.replace(now) {
            self.last_frame = now - began;
            self.last_spent = std::mem::take(&mut self.spent);
            self.recent_frames.pop_front();
            self.recent_frames.push_back(self.last_frame);
            if self.load() > 0.0 {
                self.loads.truncate(AVERAGED_LOADS - 1);
                self.loads.push_front(self.load());
            }
        }
        let mut frames: [_; RECENT_FRAMES] = std::array::from_fn(|index| self.recent_frames[index]);
        let usual = *frames.select_nth_unstable(RECENT_FRAMES / 2).1;
        let share = limits
            .load
            .map(|percent| usual.mul_f32(percent / 100.0).max(MIN_BUDGET));
        let time = share.into_iter().chain(limits.time).min();
        self.allowance = time;
        let debt = std::mem::take(&mut self.debt);
        // Avoidance can't wait, but a crowd that takes all the time must still get its paths.
        time.map(|time| {
            time.saturating_sub(debt)
                .max(MIN_BUDGET.max(time / 4).min(time))
        })
    }

    /// Counts time that was spent on searches in this frame's tick.
    pub fn charge(&mut self, time: Duration) {
        self.spent += time;
    }

    /// Counts time that was spent outside the tick. The next tick gets that much less.
    pub fn charge_ahead(&mut self, time: Duration) {
        self.spent += time;
        self.debt += time;
    }

    /// What work outside the tick may take: half of a frame's time, less what it has had.
    pub fn time_ahead(&self) -> Option<Duration> {
        self.allowance
            .map(|time| (time / 2).saturating_sub(self.debt))
    }

    /// What searches took in the last whole frame.
    pub fn solver_time(&self) -> Duration {
        self.last_spent
    }

    pub fn frame_time(&self) -> Duration {
        self.last_frame
    }

    /// The searches' share of the last whole frame, in percent.
    pub fn load(&self) -> f32 {
        match self.last_frame.is_zero() {
            true => 0.0,
            false => 100.0 * self.last_spent.div_duration_f32(self.last_frame),
        }
    }

    /// The mean of the latest loads that were not zero.
    pub fn average_load(&self) -> f32 {
        self.loads.iter().fold(0.0, |sum, load| sum + load) / self.loads.len().max(1) as f32
    }
}
