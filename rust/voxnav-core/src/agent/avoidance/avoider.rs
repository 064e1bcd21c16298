//! What avoidance knows of one agent.

use glam::{Vec3, Vec3A};

use crate::request::BodySize;

/// The weight of an agent's preferred velocity in the velocity that others expect of it. At 0,
/// standing agents would never make way for an agent that they have stopped.
const PREFERRED_WEIGHT: f32 = 0.05;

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
    /// Whether the agent waits when it is held up, instead of pressing others to make way.
    pub is_patient: bool,
    pub params: AvoidanceParams,
    /// The map whose walls to avoid, as an index into the maps that `avoid` is given.
    pub map: Option<usize>,
}

impl Avoider {
    #[inline]
    pub(super) fn gives_way_to(&self, other: &Self) -> bool {
        self.params.mask & other.params.layers != 0
            && self.params.priority <= other.params.priority
            && self.params.max_neighbors > 0
            && (!self.size.is_walker()
                || (self.centre.y - other.centre.y).abs()
                    < self.half_height() + other.half_height())
    }

    /// The velocity that this agent and its neighbours assume it will have.
    #[inline]
    pub(super) fn expected(&self) -> Vec3A {
        let wanted = Vec3A::from(self.wanted).clamp_length_max(self.params.max_speed);
        Vec3A::from(self.velocity).lerp(
            wanted,
            if self.is_patient {
                0.0
            } else {
                PREFERRED_WEIGHT
            },
        )
    }

    #[inline]
    pub(super) fn half_height(&self) -> f32 {
        self.size.height / 2.0
    }

    /// 1 on each axis along which the agent avoids, and otherwise 0.
    #[inline]
    pub(super) fn freedom(&self) -> Vec3A {
        self.size.freedom().into()
    }
}
