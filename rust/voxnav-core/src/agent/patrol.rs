//! The order in which an agent visits the points of its patrol.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PatrolMode {
    #[default]
    Loop,
    PingPong,
    Random,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PatrolParams {
    /// The number of points. At 0 the agent doesn't patrol.
    pub count: usize,
    pub mode: PatrolMode,
    /// Seconds at each point.
    pub wait: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Patrol {
    /// The point that the agent is going to, or waiting at.
    pub index: usize,
    /// Seconds.
    pub waited: f32,
    is_going_back: bool,
}

impl Patrol {
    pub fn advance(&mut self, params: &PatrolParams, random: &mut fastrand::Rng) {
        let (index, count) = (self.index, params.count);
        self.is_going_back = index + 1 >= count || self.is_going_back && index > 0;
        self.index = match params.mode {
            _ if count < 2 => 0,
            PatrolMode::PingPong if self.is_going_back => index - 1,
            PatrolMode::Loop | PatrolMode::PingPong => (index + 1) % count,
            PatrolMode::Random => (index + random.usize(1..count)) % count,
        };
    }
}
