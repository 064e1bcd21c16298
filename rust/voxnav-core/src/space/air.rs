//! The space of a flyer among voxels: everywhere that its sphere touches no solid.

use glam::{IVec3, Vec3A};

use super::{Purpose, Snapped, Space, Sweep, WALL_TOLERANCE, Wall, WallProbe};
use crate::map::Snapshot;
use crate::voxel::{BitGrid, Dimensions, MapPoint, Voxel};

impl Space for Snapshot {
    fn is_clear(&self, sweep: Sweep) -> bool {
        let is_buried =
            sweep.clearance <= 0.0 && matches!(sweep.purpose, Purpose::Aim | Purpose::Brake);
        is_buried || self.solid().is_clear(sweep.from, sweep.to, sweep.clearance)
    }

    fn wall_ahead(&self, probe: &mut WallProbe, step: Vec3A) -> Option<Wall> {
        WallSearch {
            solid: self.solid(),
            probe,
        }
        .ahead(step)
    }

    fn volume(&self) -> Option<Dimensions> {
        Some(self.dimensions())
    }

    fn nearest_obstacle(&self, at: MapPoint, reach: f32) -> Option<Vec3A> {
        let mut away = Vec3A::INFINITY;
        self.solid()
            .any_in_sweep(at, at, Vec3A::splat(reach), |voxel| {
                let offset = at.0 - voxel.centre().0;
                let outside = (offset.abs() - 0.5).max(Vec3A::ZERO);
                if outside.length_squared() < away.length_squared() {
                    away = outside.copysign(offset);
                }
                false
            });
        away.is_finite().then_some(away)
    }

    fn snap(&self, point: MapPoint, clearance: f32) -> Option<Snapped> {
        let voxel = self.dimensions().voxel_of(point);
        (point == voxel.centre() || self.solid().is_clear(point, voxel.centre(), clearance))
            .then_some(Snapped {
                point,
                voxel,
                moved: false,
            })
    }
}

/// Finds the plane of the voxel that a step would hit.
///
/// A voxel is convex, so a body that stays behind the plane through its nearest point can't touch it.
/// A step that is clear costs one sweep.
struct WallSearch<'a> {
    solid: &'a BitGrid,
    probe: &'a mut WallProbe,
}

impl WallSearch<'_> {
    fn ahead(&mut self, step: Vec3A) -> Option<Wall> {
        let (at, end) = (self.probe.at, MapPoint(self.probe.at.0 + step));
        if self.is_clear(end) {
            return None;
        }
        if !self.is_clear(at) {
            let voxel = self.nearest(at, |_| true)?;
            // A centre inside a solid has no side to stay on. The agent's path leads it out.
            self.probe.clearance =
                Some(self.away(voxel).length()).filter(|gap| *gap > WALL_TOLERANCE)?;
            if self.is_approached(voxel, step, 1e-4) {
                return Some(self.wall(voxel));
            }
            if self.is_clear(end) {
                return None;
            }
        }
        let is_threat = |voxel| self.is_approached(voxel, step, WALL_TOLERANCE / 2.0);
        let mut voxel = self.nearest(end, is_threat)?;
        // On a flat wall, the voxel beside the body gives the wall's own plane, to slide along.
        while let Some(nearer) = self
            .toward_body(voxel)
            .find(|next| self.solid.get(*next) && is_threat(*next))
        {
            voxel = nearer;
        }
        Some(self.wall(voxel))
    }

    fn is_clear(&self, end: MapPoint) -> bool {
        self.solid
            .is_clear(self.probe.at, end, self.probe.clearance - WALL_TOLERANCE)
    }

    /// The nearest voxel that passes `is_wanted`, round the segment to `end`.
    fn nearest(&self, end: MapPoint, is_wanted: impl Fn(Voxel) -> bool) -> Option<Voxel> {
        let (mut least, mut nearest) = (f32::INFINITY, None);
        let reach = Vec3A::splat(self.probe.clearance);
        self.solid.any_in_sweep(self.probe.at, end, reach, |voxel| {
            let distance = self.away(voxel).length_squared();
            if distance < least && is_wanted(voxel) {
                (least, nearest) = (distance, Some(voxel));
            }
            least == 0.0
        });
        nearest
    }

    fn toward_body(&self, voxel: Voxel) -> impl Iterator<Item = Voxel> + use<> {
        let signs = self.probe.at.voxel().0.saturating_sub(voxel.0).signum();
        let steps = IVec3::AXES.into_iter().map(move |axis| axis * signs);
        steps
            .filter(|step| *step != IVec3::ZERO)
            .map(move |step| Voxel(voxel.0 + step))
    }

    /// From a voxel's nearest point to the body's centre.
    fn away(&self, Voxel(low): Voxel) -> Vec3A {
        let at = self.probe.at.0;
        at - at.max(low.as_vec3a()).min(low.as_vec3a() + 1.0)
    }

    /// Whether a step crosses a voxel's plane by more than `tolerance`.
    fn is_approached(&self, voxel: Voxel, step: Vec3A, tolerance: f32) -> bool {
        let away = self.away(voxel);
        let gap = away.length();
        -step.dot(away) > ((gap - self.probe.clearance).max(0.0) + tolerance) * gap
    }

    fn wall(&self, voxel: Voxel) -> Wall {
        let away = self.away(voxel);
        Wall {
            away,
            gap: away.length() - self.probe.clearance,
        }
    }
}
