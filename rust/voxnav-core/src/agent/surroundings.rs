//! The sight tests that an agent makes between searches.

use std::sync::Arc;

use glam::{Vec3, Vec3A, Vec3Swizzles};

use super::RouteLink;
use crate::bake::{Link, LinkKind};
use crate::floor::Floors;
use crate::links;
use crate::map::{Placement, Snapshot};
use crate::query::NavMap;
use crate::terrain::Airspace;
use crate::voxel::{MapPoint, WorldPoint};

/// Kept beyond the radius, in voxels, so that an agent doesn't graze what it passes. It is far
/// less than a path's margin, which leaves room to round a corner without hitting its waypoint.
const GRAZE: f32 = 0.02;

/// An agent of some size on the newest map of a site. With no map, nothing is in the way.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub nav_map: Option<&'a NavMap>,
    /// `None` for an agent whose paths are not meant to keep off the voxels.
    pub radius: Option<f32>,
    /// `None` for a flyer.
    pub height: Option<f32>,
}

/// A map as one kind of agent meets it.
#[derive(Clone)]
#[expect(
    clippy::large_enum_variant,
    reason = "it is made for each agent in each tick, so it must not allocate"
)]
pub enum Space {
    Voxels {
        map: Snapshot,
        /// For a walker.
        floors: Option<Arc<Floors>>,
        placement: Placement,
    },
    Sky(Sky),
}

impl From<(Snapshot, Placement)> for Space {
    fn from((map, placement): (Snapshot, Placement)) -> Self {
        Self::Voxels {
            map,
            floors: None,
            placement,
        }
    }
}

/// The air over a height grid, in the world.
#[derive(Clone)]
pub struct Sky {
    air: Airspace,
    corner: Vec3,
}

impl Sky {
    /// Whether an agent of this radius may go straight, and keep this share of the flight height or what it has of that.
    pub(super) fn allows_move(&self, (from, to): (Vec3, Vec3), radius: f32, share: f32) -> bool {
        let air = Airspace {
            radius,
            ..self.air.clone()
        };
        air.allows_move(
            from - self.corner,
            to - self.corner,
            radius.max(share * air.terrain.flight_height),
        )
    }

    /// How far beyond the grid's border a point is.
    pub(super) fn outside(&self, point: Vec3) -> f32 {
        let at = (point - self.corner).xz();
        (-at)
            .max(at - self.air.terrain.lattice().size())
            .max_element()
            .max(0.0)
    }

    /// Whether it is lower than paths fly.
    pub(super) fn is_low(&self, position: Vec3) -> bool {
        self.air.altitude(position - self.corner)
            < self.air.terrain.flight_height.max(self.air.radius)
    }
}

impl Surroundings<'_> {
    pub fn space(&self) -> Option<Space> {
        let (nav_map, radius) = self.nav_map.zip(self.radius)?;
        if nav_map.is_of_terrain() {
            let (terrain, placement) = nav_map.terrain().ok()?;
            return Some(Space::Sky(Sky {
                air: Airspace { terrain, radius },
                corner: placement.world_from_map().translation.as_vec3(),
            }));
        }
        match self.height {
            None => nav_map.snapshot().map(Space::from),
            Some(_) => self.floors().map(|(floors, placement)| Space::Voxels {
                map: floors.map().clone(),
                floors: Some(floors),
                placement,
            }),
        }
    }

    pub(super) fn floors(&self) -> Option<(Arc<Floors>, Placement)> {
        self.nav_map?.floors(self.radius?, self.height?)
    }

    /// 1 on the axes along which the agent steers, and 0 on the other.
    pub fn freedom(&self) -> Vec3 {
        Vec3::new(1.0, f32::from(self.height.is_none()), 1.0)
    }

    /// Whether the agent can go straight from one point to the other.
    pub fn can_move(&self, from: Vec3, to: Vec3) -> bool {
        self.is_clear(from, to, self.radius.unwrap_or(0.0))
    }

    /// Whether no wall, and for a walker no ledge, is between two points.
    pub fn can_see(&self, from: Vec3, to: Vec3) -> bool {
        self.is_clear(from, to, 0.0)
    }

    fn is_clear(&self, from: Vec3, to: Vec3, radius: f32) -> bool {
        let (map, floors, placement) = match self.space() {
            None => return true,
            Some(Space::Sky(sky)) => return sky.allows_move((from, to), radius, 0.0),
            Some(Space::Voxels {
                map,
                floors,
                placement,
            }) => (map, floors, placement),
        };
        let clearance = placement.to_voxels(radius) + GRAZE;
        let near = placement.clip(
            WorldPoint(from),
            WorldPoint(to),
            map.dimensions(),
            clearance,
        );
        near.is_none_or(|(from, to)| match floors {
            None => map.solid().is_clear(from, to, clearance),
            // Nothing holds a walker back from a ledge, or from a wall's voxels, so it is often too near one.
            Some(floors) => {
                let end = floors
                    .span_at(from)
                    .and_then(|foot| floors.sweep_away(foot, (from.0.xz(), to.0.xz()), clearance));
                end.is_some_and(|end| floors.span_at(to).is_some_and(|wanted| wanted.at == end.at))
            }
        })
    }

    /// Whether the agent has room on the way through a link.
    pub fn can_take(&self, link: &RouteLink) -> bool {
        let Some(((floors, placement), radius)) = self
            .floors()
            .zip(self.radius)
            .filter(|_| link.kind != LinkKind::Manual)
        else {
            return true;
        };
        let [start, end] = [link.start, link.end].map(|end| placement.to_map(WorldPoint(end)));
        links::is_clear(
            &floors,
            &Link {
                kind: link.kind,
                start,
                end,
                is_two_way: false,
            },
            placement.to_voxels(radius) + GRAZE,
        )
    }

    /// For a walker on a step, a slope or in a hop, the point of the floor under it.
    pub fn settled(&self, position: Vec3) -> Vec3 {
        let on_floor = self.floors().and_then(|(floors, placement)| {
            Some(placement.to_world(floors.settled(placement.to_map(WorldPoint(position)))?))
        });
        on_floor.map_or(position, |point| position.with_y(point.0.y))
    }

    /// The height of the first floor under a walker's feet, where it leads to if the walker goes `ahead`.
    pub fn floor_height(&self, feet: Vec3, ahead: Vec3) -> Option<f32> {
        let (floors, placement) = self.floors()?;
        let [from, to] = [feet, feet + ahead].map(|point| placement.to_map(WorldPoint(point)));
        let under = floors.span_under(MapPoint(from.0 + Vec3A::Y * 0.01), from.0.y)?;
        let reached = floors.walk(under, (from.0.xz(), to.0.xz()), |_, _, _| true);
        let point = reached.map_or_else(
            || floors.surface(under, from.0.xz()),
            |foot| floors.surface(foot, to.0.xz()),
        );
        Some(placement.to_world(point).0.y)
    }

    /// How far from a point on a surface a flyer's path can end, if it comes as near as it may.
    pub(super) fn resting_distance(&self) -> f32 {
        let Some(nav_map) = self.nav_map.filter(|_| self.height.is_none()) else {
            return 0.0;
        };
        if nav_map.is_of_terrain() {
            return f32::INFINITY;
        }
        // The surface lies somewhere in a blocked voxel, and the path keeps a margin from that.
        let rounding = nav_map
            .status()
            .map_or(0.0, |status| status.placement.to_metres(1.5));
        self.radius.unwrap_or(0.0) + rounding
    }

    /// Whether a walker's feet are more than a step over the ground, and there is ground to fall on.
    pub fn is_airborne(&self, feet: Vec3) -> bool {
        let Some((floors, placement)) = self.floors() else {
            return false;
        };
        let (solid, at) = (floors.map().solid(), placement.to_map(WorldPoint(feet)));
        let inside = solid.dimensions().clamp(at);
        let radius = placement.to_voxels(self.radius.unwrap_or(0.0)).max(GRAZE);
        let is_free_down_to = |y: f32| {
            let centre = |y: f32| MapPoint(inside.0.with_y(y.min(inside.0.y).max(0.0) + radius));
            solid.is_clear(centre(at.0.y), centre(y), radius / 2.0)
        };
        inside.0.xz() == at.0.xz()
            && is_free_down_to(at.0.y - floors.step_height() - radius)
            && !solid.is_clear(inside, MapPoint(inside.0.with_y(0.0)), radius)
    }

    /// The highest step that a walker takes, in metres.
    pub fn step_height(&self) -> f32 {
        self.floors().map_or(0.0, |(floors, placement)| {
            placement.to_metres(floors.step_height())
        })
    }
}
