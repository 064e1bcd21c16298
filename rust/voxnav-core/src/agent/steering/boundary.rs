//! Where an agent can go straight from where it is, and keep off the voxels.

use std::sync::Arc;

use glam::{Vec3, Vec3A, Vec3Swizzles};

use crate::agent::{Sky, Space, Surroundings};
use crate::floor::Floors;
use crate::map::{Placement, Snapshot};
use crate::voxel::WorldPoint;

/// Stands in for a voxel's side where there is no map, in metres.
const NO_VOXEL: f32 = 0.25;

/// How far an agent may swing out of the volume, in voxels. A path may run along the very border.
const BORDER_SLACK: f32 = 0.25;

/// What is kept beyond the radius. An agent that has less already may go on, but no nearer.
#[derive(Clone, Copy)]
pub(super) enum Margin {
    /// For leaving the path to cut a corner: half the wall distance.
    Roomy,
    /// For heading to a point of the path: just under a path's own tenth of a voxel.
    Path,
    /// For any move: just under that again, so that rounding doesn't brake an agent on its way.
    Least,
}

pub(super) struct LocalBoundary {
    position: Vec3,
    map: Option<(Snapshot, Placement)>,
    /// For a walker, whose walls and ledges then stand for the solids.
    floors: Option<Arc<Floors>>,
    /// In the place of a map, with the agent's radius in metres.
    sky: Option<(Sky, f32)>,
    /// These are in voxels.
    radius: f32,
    room: f32,
    /// From the agent's centre to the nearest solid, if that is within `radius + room`.
    nearest: f32,
    /// From that solid to the agent's centre.
    away: Vec3A,
    rounding: f32,
}

impl LocalBoundary {
    pub fn at(position: Vec3, around: &Surroundings, wall_distance: f32) -> Self {
        let (map, floors, sky) = match around.space() {
            None => (None, None, None),
            Some(Space::Sky(sky)) => (None, None, Some((sky, around.radius.unwrap_or(0.0)))),
            Some(Space::Voxels {
                map,
                floors,
                placement,
            }) => (Some((map, placement)), floors, None),
        };
        let voxels = |metres| map.as_ref().map_or(0.0, |map| map.1.to_voxels(metres));
        let radius = voxels(around.radius.unwrap_or(0.0));
        // More would cost time, and change little.
        // A walker's floors know of nothing beyond a path's margin.
        let room = voxels(wall_distance / 2.0).clamp(0.1, if floors.is_some() { 0.1 } else { 4.0 });
        let mut away = Vec3A::INFINITY;
        if let Some((floors, (_, placement))) = floors.as_ref().zip(map.as_ref()) {
            let at = placement.to_map(WorldPoint(position));
            let corners = floors
                .span_at(at)
                .into_iter()
                .flat_map(|foot| floors.hazard_corners(foot));
            let offsets = corners.map(|low| {
                at.0 - at.0.clamp(
                    low.extend(f32::MIN).xzy().into(),
                    (low + 1.0).extend(f32::MAX).xzy().into(),
                )
            });
            away = offsets.fold(away, |least, offset| {
                if offset.length_squared() < least.length_squared() {
                    offset
                } else {
                    least
                }
            });
        } else if let Some((map, placement)) = &map {
            let (at, reach) = (placement.to_map(WorldPoint(position)), radius + room);
            map.solid()
                .any_in_sweep(at, at, Vec3A::splat(reach), |voxel| {
                    let offset = at.0 - voxel.centre().0;
                    let outside = (offset.abs() - 0.5).max(Vec3A::ZERO);
                    if outside.length_squared() < away.length_squared() {
                        away = outside.copysign(offset);
                    }
                    false
                });
        }
        Self {
            position,
            radius,
            room,
            nearest: away.length(),
            away,
            floors,
            sky,
            rounding: voxels(position.abs().max_element() * f32::EPSILON).max(5e-4),
            map,
        }
    }

    /// A voxel's side in metres.
    pub fn voxel(&self) -> f32 {
        self.map
            .as_ref()
            .map_or(NO_VOXEL, |map| map.1.to_metres(1.0))
    }

    /// Whether the agent is nearer to a solid than it would fly, as one that rests on a floor is.
    pub fn is_touching(&self) -> bool {
        self.nearest < self.radius + 0.05
            || self
                .sky
                .as_ref()
                .is_some_and(|(sky, _)| sky.is_low(self.position))
    }

    /// The move that takes an agent which is too near a solid well clear of it. Zero for any other.
    pub fn way_off(&self) -> Vec3 {
        let is_near = self.nearest < self.radius + 0.085;
        let Some((_, placement)) = self.map.as_ref().filter(|_| is_near) else {
            return Vec3::ZERO;
        };
        let way = self.away.normalize_or_zero() * (self.radius + 0.2 - self.nearest);
        placement
            .world_from_map()
            .transform_vector3(way.as_dvec3())
            .as_vec3()
    }

    /// Whether a short way meets nothing but the voxels' rim: no baked face, and nothing that casts can't see.
    pub fn is_only_in_rim(&self, point: Vec3) -> bool {
        self.map.as_ref().is_some_and(|(map, placement)| {
            let [from, to] = [self.position, point].map(|end| placement.to_map(WorldPoint(end)));
            !map.has_sources()
                && !map.facets().separates(from, to)
                && map
                    .added()
                    .is_none_or(|added| added.is_clear(from, to, self.radius))
        })
    }

    pub fn is_inside(&self) -> bool {
        self.map.as_ref().is_none_or(|(map, placement)| {
            let at = placement.to_map(WorldPoint(self.position));
            map.dimensions().clamp(at).distance(at) <= BORDER_SLACK
        })
    }

    /// Whether a point is about inside the volume, or no farther outside than the agent is.
    /// Nothing is known of what lies out there.
    pub fn is_within_border(&self, point: Vec3) -> bool {
        if let Some((sky, _)) = &self.sky {
            return sky.outside(point) <= sky.outside(self.position).max(BORDER_SLACK) + 1e-3;
        }
        self.map.as_ref().is_none_or(|(map, placement)| {
            let outside = |point| {
                let at = placement.to_map(WorldPoint(point)).0;
                (-at)
                    .max(at - map.dimensions().size().as_vec3a())
                    .max(Vec3A::splat(BORDER_SLACK))
            };
            outside(point).max_element() <= outside(self.position).max_element() + self.rounding
        })
    }

    pub fn reaches(&self, point: Vec3, margin: Margin) -> bool {
        if let Some((sky, radius)) = &self.sky {
            let share = match margin {
                Margin::Roomy => 0.95,
                Margin::Path => 0.75,
                Margin::Least => 0.5,
            };
            return sky.allows_move((self.position, point), *radius, share);
        }
        let Some((map, placement)) = &self.map else {
            return true;
        };
        let is_to_path = !matches!(margin, Margin::Least);
        let (margin, slack) = match margin {
            Margin::Roomy => (self.room, 0.0),
            Margin::Path => (0.096, self.rounding),
            Margin::Least => (0.09, 2.0 * self.rounding),
        };
        let clearance = (self.radius + margin).min(self.nearest - slack);
        if let Some(floors) = &self.floors {
            let [from, to] = [self.position, point].map(|end| placement.to_map(WorldPoint(end)));
            return floors.span_at(from).is_none_or(|foot| {
                let end = floors.sweep(foot, (from.0.xz(), to.0.xz()), clearance.max(0.0));
                end.is_some_and(|end| {
                    !is_to_path || floors.span_at(to).is_some_and(|wanted| wanted.at == end.at)
                })
            });
        }
        // From inside a solid, every way is a way out.
        if clearance <= 0.0 {
            return true;
        }
        let (from, to) = (WorldPoint(self.position), WorldPoint(point));
        placement
            .clip(from, to, map.dimensions(), clearance)
            .is_none_or(|(from, to)| map.solid().is_clear(from, to, clearance))
    }
}
