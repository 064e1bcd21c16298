//! All that a crowd stores for one agent. Points are in map space, and velocities in the world.

use glam::Vec3A;

use crate::agent::steering::LinkTraversal;
use crate::agent::{Headway, RightOfWay, Turn};
use crate::floor::CellId;
use crate::flow::FieldLink;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Footing {
    /// It waits to be put where it fits.
    Unplaced,
    /// It fits nowhere near. It is tried again when the map changes.
    Stranded,
    Flying,
    Standing(CellId),
}

impl Footing {
    #[inline]
    pub fn is_placed(self) -> bool {
        matches!(self, Self::Flying | Self::Standing(_))
    }
}

/// What an agent is heading for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aim {
    Nothing,
    Corner,
    /// The point is an offset from the target, which may move.
    Target,
    Link,
}

/// How an agent's trip has turned out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Arrived,
    Failed,
}

/// A link that an agent is heading for, or is in.
#[derive(Clone, Copy)]
pub(super) struct LinkUse {
    pub link: FieldLink,
    /// `None` until it is near enough to ask.
    pub turn: Option<Turn>,
    pub traversal: Option<LinkTraversal>,
}

#[derive(Clone)]
pub(super) struct Member {
    /// A flyer's centre or a walker's feet. While the crowd has no map, map space is the world.
    pub at: Vec3A,
    pub velocity: Vec3A,
    /// Unit vectors along its way, or zero, and to its front.
    pub heading: Vec3A,
    pub facing: Vec3A,
    pub aim_point: Vec3A,
    /// Where its way ends, if that is short of the target.
    pub dead_end: Option<glam::Vec3>,
    /// The pull of its flock, as a share of its speed.
    pub flocking: Vec3A,
    pub right_of_way: RightOfWay,
    pub headway: Headway,
    /// It is boxed, because few agents are at a link at one time.
    pub link: Option<Box<LinkUse>>,
    pub footing: Footing,
    /// Its place in the order that scripts see.
    pub row: u32,
    pub group: u32,
    /// Negative for the crowd's speed.
    pub speed: f32,
    /// The cost from the aim to the end of its way, in voxels, and the whole way's, in metres.
    pub beyond_aim: f32,
    pub left: f32,
    /// From 0 to 1: how much others have slowed it lately.
    pub crowding: f32,
    /// Seconds until it next reads its field.
    pub aim_in: f32,
    /// How far a flyer can go before it must look for walls, in voxels.
    pub leeway: f32,
    /// The last verdict that it has given, and its group's epoch then.
    pub announced: Option<Verdict>,
    pub epoch: u16,
    pub aim: Aim,
    /// Whether it has been at rest at this target.
    pub has_rested: bool,
    /// Whether its field must grow, or be made again, to guide it.
    pub wants_field: bool,
    /// Whether it must be placed where it can get to the crowd's spawn point.
    pub is_spawning: bool,
    /// Whether `announced` has yet to be passed on.
    pub has_news: bool,
}

impl Member {
    pub fn new(at: Vec3A, row: u32) -> Self {
        Self {
            at,
            velocity: Vec3A::ZERO,
            heading: Vec3A::ZERO,
            facing: Vec3A::NEG_Z,
            aim_point: Vec3A::ZERO,
            dead_end: None,
            flocking: Vec3A::ZERO,
            right_of_way: RightOfWay::default(),
            headway: Headway::default(),
            link: None,
            footing: Footing::Unplaced,
            row,
            group: 0,
            speed: -1.0,
            beyond_aim: 0.0,
            left: f32::INFINITY,
            crowding: 0.0,
            aim_in: 0.0,
            leeway: 0.0,
            announced: None,
            epoch: 0,
            aim: Aim::Nothing,
            has_rested: false,
            wants_field: false,
            is_spawning: false,
            has_news: false,
        }
    }

    /// Forgets that it has been at rest. It would otherwise stop behind the first agent that still is.
    pub fn set_out(&mut self) {
        (self.has_rested, self.right_of_way.stance.is_settled) = (false, false);
    }

    /// Forgets its way, and where it stands.
    pub fn unplace(&mut self) {
        (self.footing, self.aim, self.link) = (Footing::Unplaced, Aim::Nothing, None);
        (self.aim_in, self.leeway, self.dead_end) = (0.0, 0.0, None);
    }

    #[inline]
    pub fn is_in_link(&self) -> bool {
        self.link.as_ref().is_some_and(|it| it.traversal.is_some())
    }

    #[inline]
    pub fn turn(&self) -> Option<Turn> {
        self.link.as_ref()?.turn
    }

    /// Gives a verdict, unless it is the last one given.
    #[inline]
    pub fn announce(&mut self, verdict: Verdict) {
        self.has_news |= self.announced.replace(verdict) != Some(verdict);
    }

    /// From 0 to 1, and different for each agent. It spreads periodic work over the ticks.
    #[inline]
    pub fn phase(&self) -> f32 {
        self.row.wrapping_mul(0x9e37_79b9) as f32 / u32::MAX as f32
    }
}
