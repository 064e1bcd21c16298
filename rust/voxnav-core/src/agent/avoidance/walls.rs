//! The velocities that the map rules out.
//!
//! A voxel is convex, so an agent that keeps behind the plane through its nearest point can't touch
//! it. Planes are made only for a velocity that would hit something: most agents cost one sweep.

use glam::{IVec3, Vec3A};

use super::{Avoider, HalfSpace};
use crate::map::{Placement, Snapshot};
use crate::voxel::{BitGrid, MapPoint, Voxel, WorldPoint};

/// Seconds for which a velocity must be clear of the map. Any longer would brake agents before
/// bends that their paths take safely.
pub(super) const HORIZON: f32 = 0.15;

/// Kept beyond the radius, in voxels. It is less than paths keep, so they can be followed, and more
/// than a navigator needs to see its way. With default voxels it is also more than the 2 cm within
/// which Jolt reports a contact.
pub(super) const SKIN: f32 = 0.095;

/// For rounding, in voxels.
pub(super) const TOLERANCE: f32 = 0.01;

/// Lengths are in voxels.
pub(super) struct Walls<'a> {
    agent: &'a Avoider,
    solid: &'a BitGrid,
    placement: &'a Placement,
    centre: MapPoint,
    /// For an agent that is too near a wall already, it shrinks to how near.
    clearance: f32,
    horizon: f32,
}

impl<'a> Walls<'a> {
    pub fn around(
        agent: &'a Avoider,
        (map, placement): (&'a Snapshot, &'a Placement),
        seconds: f32,
    ) -> Self {
        Self {
            agent,
            solid: map.solid(),
            placement,
            centre: placement.to_map(WorldPoint(agent.centre)),
            clearance: placement.to_voxels(agent.radius) + SKIN,
            horizon: HORIZON.max(seconds),
        }
    }

    /// A limit that rules out this velocity, unless it is safe.
    pub fn in_the_way(&mut self, velocity: Vec3A) -> Option<HalfSpace> {
        let step = self.step(velocity);
        if step == Vec3A::ZERO {
            return None;
        }
        self.solid_in_the_way(step)
            .or_else(|| self.border_in_the_way(step))
    }

    pub fn step(&self, velocity: Vec3A) -> Vec3A {
        let step = (velocity * self.horizon).as_dvec3();
        let map_from_world = self.placement.map_from_world();
        map_from_world.transform_vector3(step).as_vec3a()
    }

    fn solid_in_the_way(&mut self, step: Vec3A) -> Option<HalfSpace> {
        let end = MapPoint(self.centre.0 + step);
        if self.is_clear(end) {
            return None;
        }
        if !self.is_clear(self.centre) {
            let voxel = self.nearest(self.centre, |_| true)?;
            // With its centre inside a solid there is no side to keep to. Its path leads out.
            self.clearance = Some(self.away(voxel).length()).filter(|gap| *gap > TOLERANCE)?;
            if self.is_approached(voxel, step, 1e-4) {
                return Some(self.limit(voxel));
            }
            if self.is_clear(end) {
                return None;
            }
        }
        let is_threat = |voxel| self.is_approached(voxel, step, TOLERANCE / 2.0);
        let mut voxel = self.nearest(end, is_threat)?;
        // On a flat wall, the voxel beside the agent gives the wall's own plane, to slide along.
        while let Some(nearer) = self
            .toward_agent(voxel)
            .find(|next| self.solid.get(*next) && is_threat(*next))
        {
            voxel = nearer;
        }
        Some(self.limit(voxel))
    }

    /// What lies outside the volume is unknown, so an agent leaves it only if it wants to.
    pub fn border_in_the_way(&self, step: Vec3A) -> Option<HalfSpace> {
        let (at, size) = (self.centre.0, self.solid.dimensions().size().as_vec3a());
        let beyond = |point: Vec3A| point - point.clamp(Vec3A::ZERO, size);
        let out = beyond(at + step);
        let axis = out.abs().max_position();
        if out[axis].abs() <= TOLERANCE || beyond(at).length() > 1.0 {
            return None;
        }
        let wanted = beyond(at + self.step(self.agent.wanted.into()));
        let inward = Vec3A::AXES[axis] * -out[axis].signum();
        let room = if out[axis] < 0.0 { at } else { size - at }[axis];
        let is_unwanted = wanted[axis].abs() <= beyond(at)[axis].abs();
        (is_unwanted && -step.dot(inward) > room.max(0.0) + TOLERANCE)
            .then(|| self.half_space(inward, room))
    }

    fn is_clear(&self, end: MapPoint) -> bool {
        self.solid
            .is_clear(self.centre, end, self.clearance - TOLERANCE)
    }

    /// The nearest of the wanted voxels round the way to `end`.
    fn nearest(&self, end: MapPoint, is_wanted: impl Fn(Voxel) -> bool) -> Option<Voxel> {
        let (mut least, mut nearest) = (f32::INFINITY, None);
        let reach = Vec3A::splat(self.clearance);
        self.solid.any_in_sweep(self.centre, end, reach, |voxel| {
            let distance = self.away(voxel).length_squared();
            if distance < least && is_wanted(voxel) {
                (least, nearest) = (distance, Some(voxel));
            }
            least == 0.0
        });
        nearest
    }

    fn toward_agent(&self, voxel: Voxel) -> impl Iterator<Item = Voxel> + use<> {
        let signs = self.centre.voxel().0.saturating_sub(voxel.0).signum();
        let steps = IVec3::AXES.into_iter().map(move |axis| axis * signs);
        steps
            .filter(|step| *step != IVec3::ZERO)
            .map(move |step| Voxel(voxel.0 + step))
    }

    /// From a voxel's nearest point to the agent.
    fn away(&self, Voxel(at): Voxel) -> Vec3A {
        self.centre.0 - self.centre.0.max(at.as_vec3a()).min(at.as_vec3a() + 1.0)
    }

    /// Whether a step crosses a voxel's plane by more than `tolerance`.
    fn is_approached(&self, voxel: Voxel, step: Vec3A, tolerance: f32) -> bool {
        let away = self.away(voxel);
        let gap = away.length();
        -step.dot(away) > ((gap - self.clearance).max(0.0) + tolerance) * gap
    }

    fn limit(&self, voxel: Voxel) -> HalfSpace {
        let away = self.away(voxel);
        self.half_space(away, away.length() - self.clearance)
    }

    /// Lets the agent go `room` against a direction of map space within the horizon.
    fn half_space(&self, away: Vec3A, room: f32) -> HalfSpace {
        let world_from_map = self.placement.world_from_map();
        let normal = world_from_map.transform_vector3(away.as_dvec3()).as_vec3a();
        let normal = normal.normalize_or_zero() * self.agent.freedom();
        let length = normal.length().max(1e-6);
        HalfSpace {
            normal: normal / length,
            least: -self.placement.to_metres(room.max(0.0)) / self.horizon / length,
        }
    }
}
