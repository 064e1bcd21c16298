//! Where an agent can go in a straight line without touching an obstacle.

use glam::{Vec3, Vec3A};

use crate::agent::Surroundings;
use crate::space::{Margin, Purpose};
use crate::voxel::MapPoint;

/// Stands in for a voxel's side where the space has no voxels, in metres.
const NO_VOXEL: f32 = 0.25;

/// How far an agent may swing out of the volume, in voxels. A path may run along the very border.
const BORDER_SLACK: f32 = 0.25;

/// The obstacles round an agent in one tick. Lengths are in voxels, unless a method gives metres.
pub(super) struct LocalBoundary<'a> {
    around: &'a Surroundings,
    position: Vec3,
    at: MapPoint,
    /// The margin beyond its radius that the agent keeps when it cuts a corner.
    wide_margin: f32,
    /// The offset from the nearest obstacle to the agent, if an obstacle is within the radius plus
    /// `wide_margin`.
    away: Option<Vec3A>,
    /// The length of `away`, or infinity.
    nearest: f32,
    rounding: f32,
}

impl<'a> LocalBoundary<'a> {
    pub fn at(position: Vec3, around: &'a Surroundings, wall_distance: f32) -> Self {
        let (at, voxels) = (around.to_map(position), |metres| {
            around.placement.to_voxels(metres)
        });
        // A wider margin would cost time, and change little. A walker's floors know of few walls
        // beyond a path's margin.
        let wide_margin =
            voxels(wall_distance / 2.0).clamp(0.1, if around.size.is_walker() { 0.1 } else { 4.0 });
        let away = around
            .space
            .nearest_obstacle(at, around.radius + wide_margin);
        Self {
            around,
            position,
            at,
            wide_margin,
            away,
            nearest: away.map_or(f32::INFINITY, Vec3A::length),
            rounding: voxels(position.abs().max_element() * f32::EPSILON).max(5e-4),
        }
    }

    pub fn wide_margin(&self) -> Margin {
        Margin::Wide(self.wide_margin)
    }

    /// A voxel's side in metres.
    pub fn voxel(&self) -> f32 {
        self.around
            .space
            .volume()
            .map_or(NO_VOXEL, |_| self.around.placement.to_metres(1.0))
    }

    /// Whether the agent is nearer to a solid than a path would be, as when it rests on a floor.
    pub fn is_touching(&self) -> bool {
        self.nearest < self.around.radius + 0.05
            || self.around.space.is_too_low(self.at, self.around.radius)
    }

    /// The move, in metres, that takes the agent well clear of a solid. Zero unless the agent is
    /// too near a solid.
    pub fn way_off(&self) -> Vec3 {
        self.away
            .filter(|_| self.nearest < self.around.radius + 0.085)
            .map_or(Vec3::ZERO, |away| {
                let way = away.normalize_or_zero() * (self.around.radius + 0.2 - self.nearest);
                self.around
                    .placement
                    .world_from_map()
                    .transform_vector3(way.as_dvec3())
                    .as_vec3()
            })
    }

    /// Whether a short move enters only the empty parts of solid voxels: it meets no baked face,
    /// and no solid that physics casts can't see.
    pub fn crosses_only_voxel_margin(&self, point: Vec3) -> bool {
        let snapshot = self
            .around
            .map
            .as_ref()
            .filter(|_| self.around.has_space)
            .and_then(|map| map.snapshot());
        snapshot.is_some_and(|(map, _)| {
            let to = self.around.to_map(point);
            !map.has_sources()
                && !map.facets().separates(self.at, to)
                && map.added().is_none_or(|added| {
                    added.is_clear(self.at, to, self.around.radius)
                        || map.geometry().is_clear(self.at, to, self.around.radius)
                })
        })
    }

    pub fn is_level_to(&self, point: Vec3) -> bool {
        self.around
            .space
            .is_level(self.at, self.around.to_map(point))
    }

    pub fn is_inside(&self) -> bool {
        self.around.space.overshoot(self.at) <= BORDER_SLACK
    }

    /// Whether a point is roughly inside the volume, or no farther outside than the agent is. Space
    /// outside the volume is unknown.
    pub fn is_within_border(&self, point: Vec3) -> bool {
        let overshoot = self.around.space.overshoot(self.around.to_map(point)) - self.rounding;
        overshoot <= BORDER_SLACK || overshoot <= self.around.space.overshoot(self.at)
    }

    /// The clearance for a margin, or less for an agent that is already nearer to an obstacle.
    pub fn clearance(&self, margin: Margin) -> f32 {
        let wanted = self.around.space.clearance(self.around.radius, margin);
        wanted.min(self.nearest - 2.0 * self.rounding).max(1e-3)
    }

    /// Whether the agent can go straight to a point. An agent that is already within the margin of
    /// an obstacle may get no nearer.
    pub fn reaches(&self, point: Vec3, margin: Margin) -> bool {
        let (slack, purpose) = match margin {
            Margin::Wide(_) => (0.0, Purpose::Shortcut),
            Margin::Braking => (2.0 * self.rounding, Purpose::Brake),
            _ => (self.rounding, Purpose::Aim),
        };
        // A shortcut must not cut the corner of mud, or leave a road.
        if let Some(costs) = self
            .around
            .area_costs
            .as_ref()
            .filter(|_| purpose == Purpose::Shortcut)
            && !costs.is_even([self.at.0, self.around.to_map(point).0])
        {
            return false;
        }
        let radius = self.around.radius;
        let clearance = self
            .around
            .space
            .clearance(radius, margin)
            .min(self.nearest - slack);
        self.around
            .is_clear(self.position, point, radius, clearance, purpose)
    }
}
