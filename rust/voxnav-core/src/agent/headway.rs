//! Measures for how long an agent has got no farther along its way.

/// Headway is an advance by this share of the agent's radius.
const STEP: f32 = 0.5;
/// Or by as far as the agent would go in this many seconds, if that is less.
const STEP_SECONDS: f32 = 0.25;
/// An agent that is pushed back must make up at most this many steps.
const MOST_SETBACK: f32 = 3.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Headway {
    /// The advance since the last headway, in metres. A move to and fro adds nothing.
    advance: f32,
    /// Seconds since the last headway.
    pub stalled: f32,
}

impl Headway {
    /// The advance that counts as headway for an agent of some radius and speed.
    #[inline]
    pub fn step(radius: f32, speed: f32) -> f32 {
        (STEP * radius).min(STEP_SECONDS * speed).max(0.01)
    }

    /// Records a move of `advance` metres along the way.
    #[inline]
    pub fn record(&mut self, advance: f32, step: f32, seconds: f32) {
        self.advance = (self.advance + advance).max(-MOST_SETBACK * step);
        self.stalled += seconds;
        if self.advance >= step {
            *self = Self::default();
        }
    }
}
