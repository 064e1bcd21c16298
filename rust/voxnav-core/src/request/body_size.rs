//! The shape of an agent's body.

use glam::Vec3;

use super::{AgentType, Settings};
use crate::area::Reach;
use crate::map::Placement;

/// A flyer's sphere or a walker's upright capsule, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodySize {
    pub agent_type: AgentType,
    pub radius: f32,
    /// A flyer's height is its diameter.
    pub height: f32,
    /// See [`Settings::ledge_margin`].
    pub ledge_margin: f32,
}

impl BodySize {
    pub fn flyer(radius: f32) -> Self {
        Self {
            agent_type: AgentType::Flyer,
            radius,
            height: 2.0 * radius,
            ledge_margin: -1.0,
        }
    }

    pub fn walker(radius: f32, height: f32) -> Self {
        Self {
            agent_type: AgentType::Walker,
            radius,
            height,
            ledge_margin: -1.0,
        }
    }

    pub fn of(settings: &Settings) -> Self {
        match settings.agent_type {
            AgentType::Flyer => Self::flyer(settings.agent_radius),
            AgentType::Walker => Self {
                ledge_margin: settings.ledge_margin,
                ..Self::walker(settings.agent_radius, settings.agent_height)
            },
        }
    }

    #[inline]
    pub fn is_walker(&self) -> bool {
        self.agent_type == AgentType::Walker
    }

    /// The part of the body by which it is in an area.
    pub fn reach(&self, placement: &Placement) -> Reach {
        match self.agent_type {
            AgentType::Flyer => Reach::POINT,
            AgentType::Walker => Reach::walker(placement.to_voxels(self.height)),
        }
    }

    /// 1 on the axes along which the agent steers, and 0 on the other.
    #[inline]
    pub fn freedom(&self) -> Vec3 {
        Vec3::new(1.0, f32::from(!self.is_walker()), 1.0)
    }

    /// From the agent's position, which for a walker is its feet, to the middle of its body.
    #[inline]
    pub fn centre_offset(&self) -> Vec3 {
        Vec3::Y
            * if self.is_walker() {
                self.height / 2.0
            } else {
                0.0
            }
    }
}
