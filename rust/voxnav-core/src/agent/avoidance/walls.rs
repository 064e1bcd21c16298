//! The velocities that the map rules out.

use glam::Vec3A;

use super::Avoider;
use super::program::HalfSpace;
use crate::agent::Surroundings;
use crate::space::{Margin, WALL_TOLERANCE, Wall, WallProbe};

/// Seconds for which a velocity must be clear of the map. Any longer would brake agents before
/// bends that their paths take safely.
const HORIZON: f32 = 0.15;

pub(super) struct Walls<'a> {
    agent: &'a Avoider,
    around: &'a Surroundings,
    probe: WallProbe,
    horizon: f32,
}

impl<'a> Walls<'a> {
    pub fn around(agent: &'a Avoider, around: &'a Surroundings, seconds: f32) -> Self {
        let probe = WallProbe {
            at: around.to_map(agent.centre - around.size.centre_offset()),
            radius: around.radius,
            clearance: around.space.clearance(around.radius, Margin::Avoidance),
        };
        Self {
            agent,
            around,
            probe,
            horizon: HORIZON.max(seconds),
        }
    }

    /// The half-space that rules out this velocity, or `None` if the velocity is safe.
    pub fn in_the_way(&mut self, velocity: Vec3A) -> Option<HalfSpace> {
        if velocity == Vec3A::ZERO {
            return None;
        }
        let step = self.step(velocity);
        let wall = self
            .around
            .space
            .wall_ahead(&mut self.probe, step)
            .or_else(|| self.border_ahead(step))?;
        Some(self.half_space(wall))
    }

    /// How far a velocity goes within the horizon, in map space.
    fn step(&self, velocity: Vec3A) -> Vec3A {
        self.around
            .placement
            .map_from_world()
            .transform_vector3((velocity * self.horizon).as_dvec3())
            .as_vec3a()
    }

    /// Space outside the volume is unknown, so the border is a wall unless the preferred velocity
    /// leads out.
    fn border_ahead(&self, step: Vec3A) -> Option<Wall> {
        let (at, size) = (
            self.probe.at.0,
            self.around.space.volume()?.size().as_vec3a(),
        );
        let beyond = |point: Vec3A| (point - point.clamp(Vec3A::ZERO, size)) * self.agent.freedom();
        let out = beyond(at + step);
        if out.abs().max_element() <= WALL_TOLERANCE || beyond(at).length() > 1.0 {
            return None;
        }
        let (axis, wanted) = (
            out.abs().max_position(),
            beyond(at + self.step(self.agent.wanted.into())),
        );
        let away = Vec3A::AXES[axis] * -out[axis].signum();
        let gap = if out[axis] < 0.0 { at } else { size - at }[axis];
        let is_unwanted = wanted[axis].abs() <= beyond(at)[axis].abs();
        (is_unwanted && -step.dot(away) > gap.max(0.0) + WALL_TOLERANCE)
            .then_some(Wall { away, gap })
    }

    /// The velocities that close no more than the wall's gap within the horizon.
    fn half_space(&self, Wall { away, gap }: Wall) -> HalfSpace {
        let placement = &self.around.placement;
        let normal = placement
            .world_from_map()
            .transform_vector3(away.as_dvec3())
            .as_vec3a();
        let normal = normal.normalize_or_zero() * self.agent.freedom();
        let length = normal.length().max(1e-6);
        HalfSpace {
            normal: normal / length,
            least: -placement.to_metres(gap.max(0.0)) / self.horizon / length,
        }
    }
}
