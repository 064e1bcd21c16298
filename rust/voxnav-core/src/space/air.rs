//! The space of a flyer among voxels: everywhere that its sphere touches no solid.

use glam::Vec3A;

use super::{Purpose, Space, Sweep, WALL_TOLERANCE, Wall, WallProbe};
use crate::geometry::{Contact, Geometry};
use crate::map::Snapshot;
use crate::voxel::{Dimensions, MapPoint};

impl Space for Snapshot {
    fn is_clear(&self, sweep: Sweep) -> bool {
        let is_buried = sweep.clearance <= 0.0
            && matches!(
                sweep.purpose,
                Purpose::Aim | Purpose::Shortcut | Purpose::Brake
            );
        let (
            geometry,
            Sweep {
                from,
                to,
                clearance,
                ..
            },
        ) = (self.geometry(), sweep);
        let is_known = || match sweep.purpose {
            Purpose::Path => geometry.is_known(from, to, clearance),
            Purpose::Shortcut => geometry.is_known(from, to, 0.0),
            _ => true,
        };
        is_buried || geometry.is_clear(from, to, clearance) && is_known()
    }

    fn wall_ahead(&self, probe: &mut WallProbe, step: Vec3A) -> Option<Wall> {
        wall_ahead(self.geometry(), probe, step)
    }

    fn volume(&self) -> Option<Dimensions> {
        Some(self.dimensions())
    }

    fn overshoot(&self, at: MapPoint) -> f32 {
        let depth = self.geometry().unknown.as_ref().and_then(|it| it.depth(at));
        self.dimensions()
            .overshoot(at)
            .max(depth.unwrap_or(f32::NEG_INFINITY))
    }

    fn nearest_obstacle(&self, at: MapPoint, reach: f32) -> Option<Vec3A> {
        match self.geometry().is_buried(at) {
            true => Some(Vec3A::ZERO),
            false => self.geometry().offset_from_nearest(at, reach),
        }
    }
}

/// Finds the plane of the nearest piece of geometry that a step would hit.
///
/// A piece is convex, so a body that stays behind the plane through its nearest point can't touch it.
/// A step that is clear costs one sweep.
fn wall_ahead(geometry: &Geometry, probe: &mut WallProbe, step: Vec3A) -> Option<Wall> {
    let (at, end) = (probe.at, MapPoint(probe.at.0 + step));
    // A centre inside a solid has no side to stay on. The agent's path leads it out.
    if geometry.is_clear(at, end, probe.clearance - WALL_TOLERANCE) || geometry.is_buried(at) {
        return None;
    }
    let nearby = geometry.nearby(at, end, probe.clearance);
    let mut contacts = nearby.contacts(at, f32::INFINITY);
    contacts.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
    let crosses = |it: &Contact, clearance: f32, tolerance: f32| {
        -step.dot(it.away) > (it.distance - clearance).max(0.0) + tolerance
    };
    let wall = |it: &Contact, clearance: f32| Wall {
        away: it.away,
        gap: it.distance - clearance,
    };
    let nearest = contacts.first()?;
    if nearest.distance < probe.clearance - WALL_TOLERANCE {
        probe.clearance = Some(nearest.distance).filter(|gap| *gap > WALL_TOLERANCE)?;
        if crosses(nearest, probe.clearance, 1e-4) {
            return Some(wall(nearest, probe.clearance));
        }
        if nearby.is_clear(at, end, probe.clearance - WALL_TOLERANCE) {
            return None;
        }
    }
    let threat = contacts
        .iter()
        .find(|it| crosses(it, probe.clearance, WALL_TOLERANCE / 2.0))?;
    Some(wall(threat, probe.clearance))
}
