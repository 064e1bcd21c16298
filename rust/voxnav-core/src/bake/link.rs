//! The drops and jumps that a bake has found.

use crate::voxel::MapPoint;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkKind {
    /// Placed by the game, not generated.
    Manual,
    Drop,
    Jump,
}

/// A link's ends are positions of the walker's feet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub kind: LinkKind,
    pub start: MapPoint,
    pub end: MapPoint,
    pub is_two_way: bool,
}

impl Link {
    /// The other direction, if it leads both ways.
    pub fn way_back(self) -> Option<Self> {
        self.is_two_way.then_some(Self {
            start: self.end,
            end: self.start,
            ..self
        })
    }

    /// Each direction in which it leads.
    pub fn ways(self) -> impl Iterator<Item = Self> {
        [self].into_iter().chain(self.way_back())
    }
}

/// The size of the walker that links are generated for, and how far links may lead. Lengths are in
/// voxels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LinkRules {
    pub drop_height: f32,
    pub jump_distance: f32,
    pub jump_height: f32,
    pub radius: f32,
    pub height: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error(
    "{name} is {value:.0} voxels, and the limit is {most}: lower this setting, or use a larger voxel_size"
)]
pub struct LinkRulesError {
    name: &'static str,
    value: f32,
    most: f32,
}

/// The largest radius of a walker, in voxels. A change to the floor affects tiles up to twice as far away.
pub const MAX_WALKER_RADIUS: f32 = 32.0;
pub const MAX_WALKER_HEIGHT: f32 = 512.0;

impl LinkRules {
    pub fn check(self) -> Result<Self, LinkRulesError> {
        let limits = [
            ("drop_height", self.drop_height, f32::MAX),
            ("jump_distance", self.jump_distance, 1024.0),
            ("jump_height", self.jump_height, 1024.0),
            ("link_agent_radius", self.radius, MAX_WALKER_RADIUS),
            ("link_agent_height", self.height, MAX_WALKER_HEIGHT),
        ];
        match limits
            .into_iter()
            .find(|(_, value, most)| !(0.0..=*most).contains(value))
        {
            Some((name, value, most)) => Err(LinkRulesError { name, value, most }),
            None => Ok(self),
        }
    }

    pub fn makes_any(self) -> bool {
        self.drop_height > 0.0 || self.jump_distance > 0.0 || self.jump_height > 0.0
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Links {
    pub rules: LinkRules,
    pub list: Vec<Link>,
}

// No field is NaN: the values come from validated settings or a validated file.
impl Eq for Links {}
