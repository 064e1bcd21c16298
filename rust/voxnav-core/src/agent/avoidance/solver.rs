//! Finds the safe velocity of each agent.

use std::sync::Arc;

use glam::{Vec3, Vec3A};

use super::neighbours::{KdTree, Neighbour};
use super::program::{HalfSpace, LinearProgram};
use super::tailgating::{self, Tailgater};
use super::walls::Walls;
use super::{Avoider, pair};
use crate::agent::Surroundings;

/// The share of the speed lost to others that an agent tries to make up to its right. When all keep
/// to one side, no meeting is symmetric.
const KEEP_RIGHT: f32 = 0.15;

/// How many times the speed lost to others a walker tries to make up straight ahead. It then goes
/// round a neighbour instead of braking, which keeps a crowd flowing. Flyers neither push on nor
/// tailgate: they can pass over and under each other.
const PUSH_ON: f32 = 2.0;

/// The most walls that are slid along at once. Past that, the agent brakes.
const MOST_WALLS: usize = 6;

/// The safe velocity of each agent for a tick of `seconds`. The same input gives the same output.
pub fn avoid(agents: &[Avoider], maps: &[Arc<Surroundings>], seconds: f32) -> Vec<Vec3> {
    let mut solver = Solver {
        agents,
        index: KdTree::new(agents),
        seconds: seconds.max(1e-4),
        near: Vec::new(),
        tailgaters: Vec::new(),
        program: LinearProgram::default(),
    };
    let mut velocities = vec![Vec3A::ZERO; agents.len()];
    for index in solver.index.spatial_order() {
        velocities[index] = solver.velocity_of(index, agents[index].map.map(|map| &*maps[map]));
    }
    tailgating::slow_down(&solver.tailgaters, agents, &mut velocities);
    let with_vertical = |(agent, velocity): (&Avoider, Vec3A)| {
        Vec3::from(velocity + Vec3A::from(agent.wanted) * (1.0 - agent.freedom()))
    };
    agents.iter().zip(velocities).map(with_vertical).collect()
}

/// From -1 to 1, and different for each agent. Agents that are all alike can wedge into a ring that
/// none can leave, so the bolder of two gives way less, and each swerves at its own slant.
fn bias(index: usize) -> f32 {
    // Steps of the golden ratio, which spread most evenly.
    (index as u32).wrapping_mul(0x9e37_79b9) as i32 as f32 / -(i32::MIN as f32)
}

struct Solver<'a> {
    agents: &'a [Avoider],
    index: KdTree,
    seconds: f32,
    near: Vec<Neighbour>,
    tailgaters: Vec<Tailgater>,
    program: LinearProgram,
}

impl Solver<'_> {
    fn velocity_of(&mut self, index: usize, map: Option<&Surroundings>) -> Vec3A {
        let agent = &self.agents[index];
        self.limit_by_neighbours(index);
        let Self { program, .. } = self;
        let wanted =
            (Vec3A::from(agent.wanted) * agent.freedom()).clamp_length_max(agent.params.max_speed);
        let (mut aim, mut velocity) = (wanted, program.solve(wanted));
        let heading = wanted.normalize_or_zero();
        let lost = (wanted - velocity).dot(heading).min(wanted.length());
        if lost > 0.0 {
            let right = pair::right_of(heading);
            let aside = right + right.cross(heading) * bias(index);
            aim += aside * agent.freedom() * KEEP_RIGHT * lost;
            if agent.size.is_walker() && !agent.is_patient {
                aim += heading * PUSH_ON * lost;
                // That must turn the agent, and not speed it up.
                program.limit_speed(wanted.length().max(velocity.length()));
            }
            velocity = program.solve(aim);
        }
        let Some(around) = map else {
            return velocity;
        };
        let mut walls = Walls::around(agent, around, self.seconds);
        let mut in_the_way = |velocity| walls.in_the_way(velocity);
        for _ in 0..MOST_WALLS {
            let Some(wall) = in_the_way(velocity) else {
                return velocity;
            };
            program.require(wall);
            velocity = program.solve(aim);
        }
        [velocity, velocity / 2.0, velocity / 8.0]
            .into_iter()
            .find(|slower| in_the_way(*slower).is_none())
            .unwrap_or_default()
    }

    fn limit_by_neighbours(&mut self, index: usize) {
        let agent = &self.agents[index];
        let contact_range = 2.0 * (agent.size.radius + agent.params.max_speed * self.seconds);
        self.index
            .nearest(self.agents, index, contact_range, &mut self.near);
        self.program.reset(agent.params.max_speed);
        for (rank, neighbour) in self.near.iter().enumerate() {
            let other = &self.agents[neighbour.index];
            let pair = pair::Pair::new(agent, other, bias(index) - bias(neighbour.index));
            let (toward, gap_speed) = (pair.toward, pair.gap_speed(self.seconds));
            if gap_speed < agent.params.max_speed {
                let receding = match agent.size.is_walker() {
                    true => Vec3A::from(other.observed).dot(toward).max(0.0),
                    false => 0.0,
                };
                self.program.require(HalfSpace {
                    normal: -toward,
                    least: -(gap_speed + receding),
                });
                self.tailgaters
                    .extend((receding > 0.0).then_some(Tailgater {
                        agent: index,
                        leader: neighbour.index,
                        toward,
                        gap_speed,
                    }));
            }
            if rank < agent.params.max_neighbors {
                self.program.prefer(pair.horizon_limit(self.seconds));
            }
        }
    }
}
