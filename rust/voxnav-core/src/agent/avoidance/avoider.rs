//! What avoidance knows of one agent.

use glam::{Vec3, Vec3A};

use super::{Intent, Peer, RightOfWay};
use crate::request::BodySize;

/// The weight of an agent's preferred velocity in the velocity that others expect of it. At 0,
/// standing agents would never make way for an agent that they have stopped.
const PREFERRED_WEIGHT: f32 = 0.05;

/// The extra radius of a flyer that has a turn radius, as a share of that.
const BERTH: f32 = 0.08;
/// The most seconds that such a flyer looks ahead for that reason.
const LONGEST_HORIZON: f32 = 3.0;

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
    /// The agent doesn't give way to agents with a lower priority.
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
    /// A walker counts as an upright cylinder. It avoids in the horizontal plane, among the agents whose heights
    /// overlap its own, and keeps its vertical velocity.
    pub size: BodySize,
    /// The current velocity.
    pub velocity: Vec3,
    pub wanted: Vec3,
    /// The velocity measured over the last tick. A script may ignore the safe velocity.
    pub observed: Vec3,
    /// The speed to which the agent's driver will limit the safe velocity, or infinity.
    pub top_speed: f32,
    pub params: AvoidanceParams,
    pub intent: Intent,
    /// The end of its path, and the length of the path that is left.
    pub goal: Option<Vec3>,
    pub left: f32,
    /// Avoidance updates this.
    pub right_of_way: RightOfWay,
    /// A link may lead off the floor or through a wall. An agent in one avoids nothing.
    pub is_in_link: bool,
    /// The map whose walls to avoid, as an index into the maps that `avoid` is given.
    pub map: Option<usize>,
}

impl Avoider {
    /// An agent with no goal and no map, which has the velocity that it wants.
    pub fn new(centre: Vec3, size: BodySize, wanted: Vec3) -> Self {
        Self {
            centre,
            size,
            velocity: wanted,
            wanted,
            observed: wanted,
            top_speed: f32::INFINITY,
            params: AvoidanceParams::default(),
            intent: Intent {
                velocity: (wanted * size.freedom()).into(),
                ..Intent::default()
            },
            goal: None,
            left: f32::INFINITY,
            right_of_way: RightOfWay::default(),
            is_in_link: false,
            map: None,
        }
    }

    /// Suits it to a flyer that has a turn radius. That can't take the safe velocity at once, so it looks
    /// farther ahead and keeps a wider berth. One with a least speed stays at no goal, and its pilot keeps it
    /// from walls.
    pub(crate) fn widen_for_turns(&mut self, turn_radius: f32, min_speed: f32) {
        let speed = self.wanted.length().max(min_speed);
        self.size = BodySize::flyer(self.size.radius + BERTH * turn_radius);
        self.params.time_horizon =
            (self.params.time_horizon).max((turn_radius / speed).min(LONGEST_HORIZON));
        if min_speed > 0.0 {
            self.params.max_speed = self.params.max_speed.max(min_speed);
            (self.goal, self.left, self.map) = (None, f32::INFINITY, None);
            (self.intent.is_arrived, self.intent.is_returning) = (false, false);
        }
    }

    #[inline]
    pub(crate) fn peer(&self, id: u32) -> Peer {
        let gives_way = self.params.max_neighbors > 0 && !self.is_in_link;
        Peer {
            centre: self.centre.into(),
            velocity: self.observed.into(),
            heading: self.intent.velocity.normalize_or_zero(),
            goal: self.goal.map_or(Vec3A::INFINITY, Vec3A::from),
            stance: self.right_of_way.stance,
            left: self.left,
            radius: self.size.radius,
            half_height: self.size.height / 2.0,
            layers: self.params.layers,
            mask: if gives_way { self.params.mask } else { 0 },
            priority: self.params.priority,
            id,
            is_walker: self.size.is_walker(),
        }
    }

    /// The velocity that this agent and its neighbours assume it will have.
    #[inline]
    pub(super) fn expected(&self) -> Vec3A {
        let wanted = Vec3A::from(self.wanted).clamp_length_max(self.params.max_speed);
        Vec3A::from(self.velocity).lerp(
            wanted,
            if self.intent.is_patient || self.right_of_way.stance.is_settled {
                0.0
            } else {
                PREFERRED_WEIGHT
            },
        )
    }

    /// 1 on each axis along which the agent avoids, and otherwise 0.
    #[inline]
    pub(super) fn freedom(&self) -> Vec3A {
        self.size.freedom().into()
    }
}
