//! Finds the safe velocity of each agent.

use std::sync::Arc;

use glam::{Vec3, Vec3A};

use super::neighbours::{KdTree, Neighbour};
use super::program::{HalfSpace, LinearProgram};
use super::tailgating::{self, Tailgater};
use super::walls::Walls;
use super::{Avoider, Near, Peer, ProximityGrid, RIGHT_OF_WAY_RANGE, RightOfWay, pair, right_of};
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

/// From this pressure on, an agent doesn't look ahead for those who give way to it too. It would
/// only stand, since no velocity in a queue is safe for long.
const PACKED: f32 = 0.5;

/// The most agents of crowds that one agent heeds.
const MOST_OTHERS: usize = 48;

/// The safe velocity of each agent for a tick of `seconds`. The same input gives the same output.
///
/// `others` has those who take part but get their velocities elsewhere. Their ids come after the
/// agents' indices.
pub fn avoid(
    agents: &mut [Avoider],
    others: &[ProximityGrid],
    maps: &[Arc<Surroundings>],
    seconds: f32,
) -> Vec<Vec3> {
    let peers: Vec<_> = (0..).zip(&*agents).map(|(id, it)| it.peer(id)).collect();
    let mut solver = Solver {
        agents,
        peers: &peers,
        others,
        index: KdTree::new(&peers),
        seconds: seconds.max(1e-4),
        found: Vec::new(),
        near: Vec::new(),
        tailgaters: Vec::new(),
        program: LinearProgram::default(),
    };
    let mut velocities = vec![Vec3A::ZERO; peers.len()];
    let mut memories: Vec<_> = agents.iter().map(|it| it.right_of_way).collect();
    for index in solver.index.spatial_order() {
        let agent = &agents[index];
        let map = agent.map.map(|map| &*maps[map]);
        velocities[index] = solver.velocity_of(index, &mut memories[index], map);
    }
    tailgating::slow_down(&solver.tailgaters, agents, &mut velocities);
    let finish = |((agent, memory), velocity): ((&mut Avoider, RightOfWay), Vec3A)| {
        agent.right_of_way = memory;
        Vec3::from(velocity + Vec3A::from(agent.wanted) * (1.0 - agent.freedom()))
    };
    agents
        .iter_mut()
        .zip(memories)
        .zip(velocities)
        .map(finish)
        .collect()
}

struct Solver<'a> {
    agents: &'a [Avoider],
    peers: &'a [Peer],
    others: &'a [ProximityGrid],
    index: KdTree,
    seconds: f32,
    found: Vec<Neighbour>,
    /// Nearest first.
    near: Vec<Near<'a>>,
    tailgaters: Vec<Tailgater>,
    program: LinearProgram,
}

impl Solver<'_> {
    fn velocity_of(
        &mut self,
        index: usize,
        memory: &mut RightOfWay,
        map: Option<&Surroundings>,
    ) -> Vec3A {
        let (agent, peer) = (&self.agents[index], &self.peers[index]);
        if agent.is_in_link {
            *memory = RightOfWay::alighting();
            return (Vec3A::from(agent.wanted) * agent.freedom())
                .clamp_length_max(agent.params.max_speed);
        }
        self.find_neighbours(index);
        let mut walls = map.map(|around| Walls::around(agent, around, self.seconds));
        let mut in_the_way = |velocity| walls.as_mut()?.in_the_way(velocity);
        let mut wanted =
            (Vec3A::from(agent.wanted) * agent.freedom()).clamp_length_max(agent.params.max_speed);
        // An agent that others push about heads along its way, and not where its inertia would take it.
        if self
            .near
            .first()
            .is_some_and(|it| it.gap < peer.radius + it.peer.radius)
        {
            wanted = wanted.lerp(agent.intent.velocity, memory.pressure());
        }
        let slide = |mut velocity: Vec3A| {
            for _ in 0..3 {
                let Some(wall) = in_the_way(velocity) else {
                    break;
                };
                velocity += wall.normal * wall.shortfall(velocity);
            }
            velocity
        };
        wanted = memory.decide(peer, &agent.intent, wanted, &self.near, self.seconds, slide);
        let is_packed = memory.stance.is_giving_way() || memory.pressure() >= PACKED;
        let ease = if is_packed {
            0.0
        } else {
            1.0 - memory.pressure() / PACKED
        };
        self.limit_by_neighbours(index, ease);
        let Self { program, .. } = self;
        let (mut aim, mut velocity) = (wanted, program.solve(wanted));
        let heading = wanted.normalize_or_zero();
        let lost = (wanted - velocity).dot(heading).min(wanted.length());
        if lost > 0.0 && !is_packed {
            let right = right_of(heading);
            // Each swerves at its own slant.
            let aside = right + right.cross(heading) * peer.bias();
            aim += aside * agent.freedom() * KEEP_RIGHT * lost;
            if agent.size.is_walker() && !agent.intent.is_patient {
                aim += heading * PUSH_ON * lost;
                // That must turn the agent, and not speed it up.
                program.limit_speed(wanted.length().max(velocity.length()));
            }
            velocity = program.solve(aim);
        }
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

    fn find_neighbours(&mut self, index: usize) {
        let (params, peer) = (&self.agents[index].params, &self.peers[index]);
        let close =
            (2.0 * params.max_speed * self.seconds).max(2.0 * RIGHT_OF_WAY_RANGE * peer.radius);
        (self.index).nearest(
            self.peers,
            index,
            params,
            2.0 * peer.radius + close,
            &mut self.found,
        );
        self.near.clear();
        (self.near).extend(
            self.found
                .iter()
                .map(|it| Near::new(peer, &self.peers[it.index])),
        );
        let own = self.near.len();
        let far = (peer.velocity.length() * params.time_horizon).clamp(close, 8.0 * close);
        for gap in [far, close] {
            self.near.truncate(own);
            for grid in self.others {
                grid.for_each_near(peer, gap.min(params.neighbor_distance), |other| {
                    self.near.push(Near::new(peer, other));
                    self.near.len() < own + MOST_OTHERS
                });
            }
            if self.near.len() < own + MOST_OTHERS {
                break;
            }
        }
        if self.near.len() > own {
            self.near.sort_by(|a, b| a.gap.total_cmp(&b.gap));
        }
    }

    /// `ease` is the share of its time horizon for which the agent looks ahead.
    fn limit_by_neighbours(&mut self, index: usize, ease: f32) {
        let (agent, peer) = (&self.agents[index], &self.peers[index]);
        self.program.reset(agent.params.max_speed);
        for (rank, near) in self.near.iter().enumerate() {
            let (toward, gap_speed, other) = (near.toward, near.gap_speed(self.seconds), near.peer);
            let body = self
                .agents
                .get(other.id as usize)
                .filter(|_| !other.is_reserved_place());
            let queueing = if other.is_reserved_place() || ease < 1.0 {
                near.queueing_speed(peer)
            } else {
                f32::INFINITY
            };
            if gap_speed.min(queueing) < agent.params.max_speed {
                let receding = match agent.size.is_walker() && body.is_some() {
                    true => other.velocity.dot(toward).max(0.0),
                    false => 0.0,
                };
                self.program.require(HalfSpace {
                    normal: -toward,
                    least: -queueing.min(gap_speed + receding),
                });
                self.tailgaters
                    .extend((receding > 0.0).then_some(Tailgater {
                        agent: index,
                        leader: other.id as usize,
                        toward,
                        gap_speed,
                    }));
            }
            let is_joined =
                (peer.stance.is_settled || other.stance.is_settled) && peer.shares_goal_with(other);
            let share = match near.is_mutual {
                true if is_joined => 0.0,
                true => ease,
                false => f32::from(!other.is_reserved_place()),
            };
            if rank < agent.params.max_neighbors && share > 0.0 {
                let expected = [
                    agent.expected(),
                    body.map_or(other.velocity, Avoider::expected),
                ];
                let horizon = agent.params.time_horizon * share;
                (self.program).prefer(pair::horizon_limit(
                    peer,
                    near,
                    expected,
                    horizon,
                    self.seconds,
                ));
            }
        }
    }
}
