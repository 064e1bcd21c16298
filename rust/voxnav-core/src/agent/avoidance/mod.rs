//! Reciprocal avoidance (ORCA) that knows the map.
//!
//! Each neighbour and each wall rules out a half-space of velocities, and an agent takes the allowed
//! velocity nearest the one that it wants. In a crush none may be allowed. Then looking ahead gives
//! way, but not the firm limits: no wall is approached too fast, and no neighbour is run into within
//! the tick. Standing still always keeps those.

mod ledges;
mod neighbours;
mod pair;
mod program;
mod walls;

use glam::{Vec3, Vec3A};
use neighbours::{Index, Neighbour};
use program::{HalfSpace, Program};
use walls::Walls;

use super::{Sky, Space};

/// The share of the speed lost to others that an agent tries to make up to its right. When all keep
/// to one side, no meeting is symmetric.
const KEEP_RIGHT: f32 = 0.15;

/// How much of the velocity that an agent wants, but lacks, others reckon with. With none, agents
/// that stand still would never make way for one that they have brought to a halt.
const INSISTENCE: f32 = 0.05;

/// The most walls that are slid along at once. Past that, the agent brakes.
const MOST_WALLS: usize = 6;

/// How one agent avoids others. The defaults are NavigationAgent3D's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AvoidanceParams {
    pub max_speed: f32,
    pub neighbor_distance: f32,
    pub max_neighbors: usize,
    /// Seconds for which a velocity should be safe from other agents.
    pub time_horizon: f32,
    pub layers: u32,
    pub mask: u32,
    /// It doesn't give way to agents whose priority is lower.
    pub priority: f32,
}

impl Default for AvoidanceParams {
    fn default() -> Self {
        Self {
            max_speed: 10.0,
            neighbor_distance: 50.0,
            max_neighbors: 10,
            time_horizon: 1.0,
            layers: 1,
            mask: 1,
            priority: 1.0,
        }
    }
}

/// One agent in one tick. Every number must be finite.
#[derive(Clone, Copy, Debug)]
pub struct Avoider {
    pub centre: Vec3,
    pub radius: f32,
    /// An agent with a height is an upright cylinder. It avoids in the horizontal plane, among those
    /// whose heights overlap its own, and keeps its vertical velocity.
    pub height: Option<f32>,
    /// What it has now.
    pub velocity: Vec3,
    pub wanted: Vec3,
    /// Once it is held up it waits, and doesn't press others to make way.
    pub is_patient: bool,
    pub params: AvoidanceParams,
    /// The map to keep off, as an index into those that are given with it.
    pub map: Option<usize>,
}

impl Avoider {
    fn gives_way_to(&self, other: &Self) -> bool {
        self.params.mask & other.params.layers != 0
            && self.params.priority <= other.params.priority
            && self.params.max_neighbors > 0
            && (self.height.is_none()
                || (self.centre.y - other.centre.y).abs()
                    < self.half_height() + other.half_height())
    }

    /// The velocity that it and its neighbours plan round.
    fn expected(&self) -> Vec3A {
        let wanted = Vec3A::from(self.wanted).clamp_length_max(self.params.max_speed);
        Vec3A::from(self.velocity).lerp(wanted, if self.is_patient { 0.0 } else { INSISTENCE })
    }

    fn half_height(&self) -> f32 {
        self.height.map_or(self.radius, |height| height / 2.0)
    }

    /// 1 on the axes along which it avoids, and 0 on the other.
    fn freedom(&self) -> Vec3A {
        Vec3A::new(1.0, f32::from(self.height.is_none()), 1.0)
    }
}

/// The safe velocity of each agent for a tick of `seconds`. The same input gives the same output.
pub fn avoid(agents: &[Avoider], maps: &[Space], seconds: f32) -> Vec<Vec3> {
    let mut crowd = Crowd {
        agents,
        index: Index::new(agents),
        seconds: seconds.max(1e-4),
        near: Vec::new(),
        program: Program::default(),
    };
    let safe = agents.iter().enumerate().map(|(index, agent)| {
        let velocity = crowd.velocity_of(index, agent.map.map(|map| &maps[map]));
        Vec3::from(velocity + Vec3A::from(agent.wanted) * (1.0 - agent.freedom()))
    });
    safe.collect()
}

/// From -1 to 1, and different for each agent. Agents that are all alike can wedge into a ring that
/// none can leave, so the bolder of two gives way less, and each swerves at its own slant.
fn temper(index: usize) -> f32 {
    // Steps of the golden ratio, which spread most evenly.
    (index as u32).wrapping_mul(0x9e37_79b9) as i32 as f32 / -(i32::MIN as f32)
}

/// A limit that rules out a velocity which leads too near a height grid: first sinking, and then going on.
fn ground_in_the_way(
    agent: &Avoider,
    sky: &Sky,
    velocity: Vec3A,
    seconds: f32,
) -> Option<HalfSpace> {
    let end = agent.centre + Vec3::from(velocity) * walls::HORIZON.max(seconds);
    let normal = if velocity.y < -1e-3 {
        Vec3A::Y
    } else {
        -velocity.with_y(0.0).try_normalize()?
    };
    (!sky.allows_move((agent.centre, end), agent.radius, 0.25))
        .then_some(HalfSpace { normal, least: 0.0 })
}

struct Crowd<'a> {
    agents: &'a [Avoider],
    index: Index,
    seconds: f32,
    near: Vec<Neighbour>,
    program: Program,
}

impl Crowd<'_> {
    fn velocity_of(&mut self, index: usize, map: Option<&Space>) -> Vec3A {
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
            let aside = right + right.cross(heading) * temper(index);
            aim += aside * agent.freedom() * lost * KEEP_RIGHT;
            velocity = program.solve(aim);
        }
        let Some(space) = map else {
            return velocity;
        };
        let (seconds, mut walls) = (self.seconds, None);
        let mut in_the_way = |velocity| match space {
            Space::Sky(sky) => ground_in_the_way(agent, sky, velocity, seconds),
            Space::Voxels {
                map,
                floors,
                placement,
            } => {
                let walls =
                    walls.get_or_insert_with(|| Walls::around(agent, (map, placement), seconds));
                match floors {
                    Some(floors) => {
                        ledges::in_the_way(agent, (floors, placement), velocity, seconds)
                            .or_else(|| walls.border_in_the_way(walls.step(velocity)))
                    }
                    None => walls.in_the_way(velocity),
                }
            }
        };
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
        let contact_range = 2.0 * (agent.radius + agent.params.max_speed * self.seconds);
        self.index
            .nearest(self.agents, index, contact_range, &mut self.near);
        self.program.reset(agent.params.max_speed);
        for (rank, neighbour) in self.near.iter().enumerate() {
            let other = &self.agents[neighbour.index];
            let pair = pair::Pair::new(agent, other, temper(index) - temper(neighbour.index));
            if let Some(limit) = pair.contact_limit(self.seconds) {
                self.program.require(limit);
            }
            if rank < agent.params.max_neighbors {
                self.program.prefer(pair.horizon_limit(self.seconds));
            }
        }
    }
}
