//! The time that searches may use in each frame, and statistics on the time that they used.

use std::collections::VecDeque;
use std::time::Duration;

/// The smallest budget, however short frames are, so that searches always make progress.
const MIN_BUDGET: Duration = Duration::from_micros(100);

/// The typical frame time is the median of this many frames, so one hitch doesn't raise the budget.
const RECENT_FRAMES: usize = 31;

/// The frame time that is assumed until enough are measured. A game's first frames are not typical.
const FIRST_GUESS: Duration = Duration::from_micros(16_667);

const AVERAGED_LOADS: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The largest share of a frame that searches may use, in percent.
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
    /// Ends the current frame and returns the next frame's budget, or `None` if there is no limit.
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
        // Avoidance can't be postponed and is charged as debt. Keep a minimum, so that a crowd that
        // uses the whole budget still gets its paths.
        time.map(|time| {
            time.saturating_sub(debt)
                .max(MIN_BUDGET.max(time / 2).min(time))
        })
    }

    /// Records time spent in this frame, which the next frame's budget doesn't make up for.
    pub fn charge(&mut self, time: Duration) {
        self.spent += time;
    }

    /// Records time spent outside the tick. It is subtracted from the next tick's budget.
    pub fn charge_ahead(&mut self, time: Duration) {
        self.spent += time;
        self.debt += time;
    }

    /// The time left for work outside the tick: half of the frame's budget, less what such work has
    /// already used.
    pub fn time_ahead(&self) -> Option<Duration> {
        self.allowance
            .map(|time| (time / 2).saturating_sub(self.debt))
    }

    /// The time spent on searches in the last complete frame.
    pub fn solver_time(&self) -> Duration {
        self.last_spent
    }

    pub fn frame_time(&self) -> Duration {
        self.last_frame
    }

    /// The searches' share of the last complete frame, in percent.
    pub fn load(&self) -> f32 {
        match self.last_frame.is_zero() {
            true => 0.0,
            false => 100.0 * self.last_spent.div_duration_f32(self.last_frame),
        }
    }

    /// The mean of the most recent non-zero loads, in percent.
    pub fn average_load(&self) -> f32 {
        self.loads.iter().fold(0.0, |sum, load| sum + load) / self.loads.len().max(1) as f32
    }
}
