//! Lets a walker follow closely behind a neighbour that moves away, without ever hitting it.
//!
//! A contact limit keeps an agent to its share of the gap, in case the neighbour stands still. That
//! alone would slow a dense crowd to a crawl. So an agent may add the speed at which the neighbour
//! moved away in the last tick. Once all velocities are known, an agent whose neighbour is slower
//! than expected is slowed down. That may slow the agent behind it in turn.

use glam::Vec3A;

use super::Avoider;

/// The number of rounds in which agents are slowed only as much as needed. After that, an agent
/// that is still too fast is limited to its share of the gap, so the rounds always end.
const GENTLE_ROUNDS: usize = 12;

/// In metres a second.
const ROUNDING: f32 = 1e-4;

/// An agent that may close on a neighbour faster than its share of the gap allows.
#[derive(Clone, Copy)]
pub(super) struct Tailgater {
    pub agent: usize,
    pub leader: usize,
    /// A unit vector from the agent to the leader.
    pub toward: Vec3A,
    /// The speed along `toward` that uses up the agent's share of the gap in one tick.
    pub gap_speed: f32,
}

/// Slows tailgaters until none is too fast. A lower speed in the same direction keeps every required limit.
pub(super) fn slow_down(tailgaters: &[Tailgater], agents: &[Avoider], velocities: &mut [Vec3A]) {
    for round in 0.. {
        let mut has_slowed = false;
        for &Tailgater {
            agent,
            leader,
            toward,
            gap_speed,
        } in tailgaters
        {
            let closing = velocities[agent].dot(toward);
            let receding = velocities[leader]
                .clamp_length_max(agents[leader].top_speed)
                .dot(toward)
                .max(0.0);
            if closing > gap_speed + receding + ROUNDING {
                velocities[agent] *=
                    (gap_speed + if round < GENTLE_ROUNDS { receding } else { 0.0 }) / closing;
                has_slowed = true;
            }
        }
        if !has_slowed {
            return;
        }
    }
}
