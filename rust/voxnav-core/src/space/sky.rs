//! The space of a flyer over a height grid. Its unit is the metre.

use std::sync::Arc;

use glam::{Vec3A, Vec3Swizzles};

use super::{Margin, Purpose, Space, Sweep, Wall, WallProbe};
use crate::terrain::{Airspace, Features, Terrain};
use crate::voxel::MapPoint;

pub struct Sky {
    pub terrain: Arc<Terrain>,
    pub features: Features,
}

impl Sky {
    /// With nothing but the ground.
    pub fn bare(terrain: Arc<Terrain>) -> Self {
        Self {
            terrain,
            features: Features::default(),
        }
    }

    fn airspace(&self, radius: f32) -> Airspace {
        Airspace {
            terrain: self.terrain.clone(),
            radius,
        }
    }
}

impl Space for Sky {
    fn is_clear(&self, sweep: Sweep) -> bool {
        let (air, from, to) = (
            self.airspace(sweep.radius),
            sweep.from.0.into(),
            sweep.to.0.into(),
        );
        let is_over_ground = match sweep.purpose {
            Purpose::Path => air.is_clear(from, to, sweep.clearance),
            _ => air.allows_move(from, to, sweep.clearance),
        };
        is_over_ground && self.features.is_clear([from, to], sweep.radius)
    }

    /// For a step that leads too near the ground: a descending step hits a horizontal wall, and any
    /// other step a vertical wall.
    fn wall_ahead(&self, probe: &mut WallProbe, step: Vec3A) -> Option<Wall> {
        let away = match step.y < -1.5e-4 {
            true => Vec3A::Y,
            false => -step.with_y(0.0).try_normalize()?,
        };
        let sweep = Sweep {
            from: probe.at,
            to: MapPoint(probe.at.0 + step),
            radius: probe.radius,
            clearance: probe.clearance,
            purpose: Purpose::Move,
        };
        (!self.is_clear(sweep)).then_some(Wall { away, gap: 0.0 })
    }

    /// Each margin is a share of the flight height.
    fn clearance(&self, radius: f32, margin: Margin) -> f32 {
        let share = match margin {
            Margin::Graze => 0.0,
            Margin::Avoidance => 0.25,
            Margin::Braking => 0.5,
            Margin::Path => 0.75,
            Margin::Wide(_) => 0.95,
        };
        radius.max(share * self.terrain.flight_height)
    }

    fn is_too_low(&self, at: MapPoint, radius: f32) -> bool {
        self.airspace(radius).altitude(at.0.into()) < self.terrain.flight_height.max(radius)
    }

    fn overshoot(&self, MapPoint(at): MapPoint) -> f32 {
        (-at.xz())
            .max(at.xz() - self.terrain.lattice().size())
            .max_element()
    }
}
