//! The space of a walker: the floors, whose walls and ledges stand for the solids.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::drape::drape;
use super::{Purpose, Snapped, Space, Sweep, WALL_TOLERANCE, Wall, WallProbe};
use crate::floor::{Floors, OpenPoint, SpanRef};
use crate::view::CostField;
use crate::voxel::{Dimensions, MapPoint, Voxel};

impl Space for Floors {
    fn is_clear(
        &self,
        Sweep {
            from,
            to,
            clearance,
            purpose,
            ..
        }: Sweep,
    ) -> bool {
        let ends_on = |open: &OpenPoint| purpose == Purpose::Brake || open.holds(to.0.y);
        if self
            .open_point(from)
            .filter(ends_on)
            .is_some_and(|open| self.is_open_to(open, to.0.xz()))
        {
            return true;
        }
        let Some(span) = self.span_at(from) else {
            return matches!(purpose, Purpose::Aim | Purpose::Brake);
        };
        let line = (from.0.xz(), to.0.xz());
        let end = match purpose {
            // Physics doesn't keep a body from a ledge or from a wall's voxels, so a body often
            // starts too near them.
            Purpose::Move => self.sweep_away(span, line, clearance),
            _ => self.sweep(span, line, clearance.max(0.0)),
        };
        end.is_some_and(|end| {
            purpose == Purpose::Brake || self.span_at(to).is_some_and(|wanted| wanted.at == end.at)
        })
    }

    fn wall_ahead(&self, probe: &mut WallProbe, step: Vec3A) -> Option<Wall> {
        let (at, step, clearance) = (probe.at.0.xz(), step.xz(), probe.clearance);
        if self
            .open_point(probe.at)
            .is_some_and(|open| self.is_open_to(open, at + step))
        {
            return None;
        }
        let span = self.span_at(probe.at)?;
        if self
            .sweep_away(span, (at, at + step), clearance - WALL_TOLERANCE)
            .is_some()
        {
            return None;
        }
        // On a straight edge, the nearest hazard's plane is the edge's own.
        let mut nearest = Vec2::INFINITY;
        self.walk(span, (at, at + step), |span, _, _| {
            for away in self
                .hazard_corners(span)
                .map(|low| at - at.clamp(low, low + 1.0))
            {
                let gap = away.length();
                if gap < nearest.length()
                    && -step.dot(away) > ((gap - clearance).max(0.0) + 1e-3) * gap
                {
                    nearest = away;
                }
            }
            true
        });
        nearest.is_finite().then(|| Wall {
            away: level(nearest),
            gap: nearest.length() - clearance,
        })
    }

    fn volume(&self) -> Option<Dimensions> {
        Some(self.map().dimensions())
    }

    /// Ignores the reach: the floors record no hazard beyond a path's margin.
    fn nearest_obstacle(&self, point: MapPoint, _: f32) -> Option<Vec3A> {
        if self.open_point(point).is_some() {
            return None;
        }
        let at = point.0.xz();
        self.hazard_corners(self.span_at(point)?)
            .map(|low| at - at.clamp(low, low + 1.0))
            .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            .map(level)
    }

    fn snap(&self, feet: MapPoint, clearance: f32) -> Option<Snapped> {
        let (span, at) = (self.span_at(feet)?, feet.0.xz());
        self.sweep(span, (at, span.middle()), clearance)?;
        let (point, moved) = landed(self.surface(span, at), feet);
        Some(Snapped {
            point,
            voxel: Voxel(span.at),
            moved,
        })
    }

    fn settle(&self, point: MapPoint) -> Option<MapPoint> {
        self.open_point(point)
            .map(|open| MapPoint(point.0.with_y(open.level)))
            .or_else(|| self.settled(point))
    }

    fn toward(&self, from: MapPoint, to: MapPoint) -> MapPoint {
        Floors::toward(self, from, to).unwrap_or(to)
    }

    fn shape_leg(&self, from: MapPoint, to: MapPoint, radius: f32, path: &mut Vec<MapPoint>) {
        match from.0.y == to.0.y && self.is_level(from, to) {
            true => path.push(to),
            false => drape(self, (from, to), radius, path),
        }
    }

    fn mean_rate(&self, costs: &CostField, from: MapPoint, to: MapPoint) -> f32 {
        let mut surcharge = 0.0;
        let walked = self.span_at(from).and_then(|span| {
            self.walk(span, (from.0.xz(), to.0.xz()), |span, entered, left| {
                surcharge += f64::from((costs.rate(Voxel(span.at)) - 1.0) * (left - entered));
                true
            })
        });
        walked.map_or_else(|| costs.mean_rate(from, to), |_| 1.0 + surcharge as f32)
    }

    fn is_level(&self, from: MapPoint, to: MapPoint) -> bool {
        let is_level = |span: SpanRef| {
            (span.span().top - from.0.y).abs() < 1e-3 && span.span().gradient == Vec2::ZERO
        };
        self.open_point(from)
            .is_some_and(|open| self.is_open_to(open, to.0.xz()))
            || self
                .span_at(from)
                .and_then(|span| self.walk_while(span, (from.0.xz(), to.0.xz()), is_level))
                .is_some()
    }

    fn floors(&self) -> Option<&Floors> {
        Some(self)
    }
}

/// Feet that are nearer to the floor than this, in voxels, are on it.
pub(crate) const ON_FLOOR: f32 = 0.2;

/// The point of the floor that feet stand on, and whether they had to be moved for that.
pub(crate) fn landed(surface: MapPoint, feet: MapPoint) -> (MapPoint, bool) {
    match (surface.0.y - feet.0.y).abs() <= ON_FLOOR {
        true => (feet, false),
        false => (surface, true),
    }
}

fn level(offset: Vec2) -> Vec3A {
    Vec3A::new(offset.x, 0.0, offset.y)
}
