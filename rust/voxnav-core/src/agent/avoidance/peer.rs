//! An agent as its neighbours see it.

use glam::Vec3A;

/// Which agents that rest at their goals another may push out of its way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Displaces {
    #[default]
    Nobody,
    /// Those that have another goal.
    Strangers,
    Anybody,
}

/// What an agent announces to its neighbours. They read it in the next tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stance {
    /// The velocity for which it wants room. It is zero unless the agent is held up or giving way.
    pub(super) push: Vec3A,
    pub(super) ticket: u32,
    /// The strength of its push: its own ticket, or that of the agent for which it gives way.
    pub(super) claim: u32,
    /// Seconds for which it will keep right, because there is oncoming traffic.
    pub(super) wary: f32,
    /// Seconds since it, or the queue that it is in, last made headway.
    pub still_for: f32,
    /// The number of agents through which a push has reached it. It is 0 unless it is giving way.
    pub(super) depth: u8,
    pub(super) displaces: Displaces,
    /// Whether it is at its goal, or as near as those who are there let it come.
    pub is_settled: bool,
}

impl Stance {
    pub fn is_giving_way(&self) -> bool {
        self.depth > 0
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Peer {
    pub centre: Vec3A,
    pub velocity: Vec3A,
    /// The unit vector along its way, or zero.
    pub heading: Vec3A,
    /// Infinite if it has none.
    pub goal: Vec3A,
    pub stance: Stance,
    /// The length of the way that is left to the goal.
    pub left: f32,
    pub radius: f32,
    pub half_height: f32,
    pub layers: u32,
    /// 0 for an agent that gives way to nobody.
    pub mask: u32,
    pub priority: f32,
    /// Breaks ties. A reserved place has the id of its owner.
    pub id: u32,
    /// A walker is an upright cylinder, which avoids only those whose heights overlap its own.
    pub is_walker: bool,
}

impl Peer {
    #[inline]
    pub fn gives_way_to(&self, other: &Self) -> bool {
        (self.mask & other.layers != 0)
            & (self.priority <= other.priority)
            & (self.id != other.id)
            & self.is_level_with(other)
    }

    #[inline]
    pub fn is_level_with(&self, other: &Self) -> bool {
        let apart = (self.centre.y - other.centre.y).abs();
        !self.is_walker | (apart < self.half_height + other.half_height)
    }

    /// 1 on each axis along which the agent avoids, and otherwise 0.
    #[inline]
    pub fn freedom(&self) -> Vec3A {
        Vec3A::new(1.0, f32::from(!self.is_walker), 1.0)
    }

    /// Whether it is no body, but a place that is kept free for one at a link.
    #[inline]
    pub fn is_reserved_place(&self) -> bool {
        self.priority == f32::INFINITY
    }

    /// Whether the two can't both be at their goals.
    #[inline]
    pub fn shares_goal_with(&self, other: &Self) -> bool {
        self.goal.distance_squared(other.goal) < (self.radius + other.radius).powi(2)
    }

    /// From -1 to 1, and different for each agent.
    #[inline]
    pub fn bias(&self) -> f32 {
        // Steps of the golden ratio, which spread most evenly.
        self.id.wrapping_mul(0x9e37_79b9) as i32 as f32 / -(i32::MIN as f32)
    }
}

/// A neighbour, as seen from an agent.
#[derive(Clone, Copy)]
pub struct Near<'a> {
    /// A unit vector.
    pub toward: Vec3A,
    pub peer: &'a Peer,
    /// The room between the two bodies. It is negative if they overlap.
    pub gap: f32,
    /// Whether the neighbour gives way to the agent too.
    pub is_mutual: bool,
}

impl<'a> Near<'a> {
    #[inline]
    pub fn new(agent: &Peer, peer: &'a Peer) -> Self {
        let offset = (peer.centre - agent.centre) * agent.freedom();
        let distance = offset.length();
        Self {
            toward: match distance > 1e-6 {
                true => offset / distance,
                false => apart(agent, peer),
            },
            peer,
            gap: distance - agent.radius - peer.radius,
            is_mutual: peer.gives_way_to(agent),
        }
    }

    /// Whether the agent is well inside the neighbour, as in a reserved place or in a heap of agents
    /// that were added at one point. It may then move any way, to get out.
    #[inline]
    pub(super) fn is_inside(&self) -> bool {
        self.gap < -0.1 * self.peer.radius
    }

    /// The speed toward the neighbour that uses up the agent's share of the gap in one tick.
    #[inline]
    pub fn gap_speed(&self, seconds: f32) -> f32 {
        if self.is_inside() {
            return f32::INFINITY;
        }
        self.gap.max(0.0) * if self.is_mutual { 0.5 } else { 1.0 } / seconds
    }
}

/// A direction from one agent to another at the same point. It is the opposite for the other.
#[cold]
fn apart(agent: &Peer, other: &Peer) -> Vec3A {
    let scatter = |peer: &Peer| {
        let (sine, cosine) = (peer.bias() * std::f32::consts::PI).sin_cos();
        Vec3A::new(cosine, (peer.bias() * 97.0).sin(), sine)
    };
    ((scatter(other) - scatter(agent)) * agent.freedom()).normalize_or(Vec3A::X)
}

/// Horizontal, and opposite for opposite headings. Zero for no heading.
#[inline]
pub fn right_of(heading: Vec3A) -> Vec3A {
    let right = heading.cross(Vec3A::Y);
    match right.length_squared() > 1e-4 {
        true => right.normalize(),
        false => heading.cross(Vec3A::X).normalize_or_zero(),
    }
}
