//! The map on which a crowd moves in one tick.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use super::member::{Footing, LinkUse, Member};
use crate::agent::RouteLink;
use crate::agent::steering::LinkTraversal;
use crate::air::MARGIN;
use crate::area::Reach;
use crate::bake::{Link, LinkKind};
use crate::floor::Floors;
use crate::flow::FieldLink;
use crate::links::{Mover, Trajectory, Traversal};
use crate::map::Snapshot;
use crate::navmap::{Freshness, MapKind, MapStatus, NavMap};
use crate::request::{BodySize, GridType, Outcome, Settings};
use crate::voxel::MapPoint;

/// The transform between a crowd's map space and the world.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Frame {
    pub world_from_map: Affine3A,
    /// For directions.
    pub map_from_world: Mat3A,
    /// A voxel's side, in metres.
    pub voxel: f32,
}

impl Frame {
    pub const WORLD: Self = Self {
        world_from_map: Affine3A::IDENTITY,
        map_from_world: Mat3A::IDENTITY,
        voxel: 1.0,
    };

    fn of(status: &MapStatus) -> Self {
        let world_from_map = status.placement.world_from_map().as_affine3a();
        Self {
            world_from_map,
            map_from_world: world_from_map.matrix3.inverse(),
            voxel: status.placement.to_metres(1.0),
        }
    }

    #[inline]
    pub fn to_world(self, at: Vec3A) -> Vec3A {
        self.world_from_map.transform_point3a(at)
    }

    #[inline]
    pub fn to_map(self, at: impl Into<Vec3A>) -> Vec3A {
        self.map_from_world * (at.into() - self.world_from_map.translation)
    }

    /// Drops and jumps are shaped in metres along the map's own axes.
    pub fn in_metres(self, link: &FieldLink) -> RouteLink {
        RouteLink {
            kind: link.kind,
            owner: link.owner,
            start: (link.start * self.voxel).into(),
            end: (link.end * self.voxel).into(),
        }
    }

    /// The map's own up, in the world.
    pub fn up(self) -> Vec3 {
        self.world_from_map.y_axis.normalize().into()
    }
}

pub(super) struct Stage {
    pub nav_map: NavMap,
    pub map: Snapshot,
    /// `None` for flyers.
    pub floors: Option<Floors>,
    /// Its revision is the newest that the floors are right for.
    pub status: MapStatus,
    pub frame: Frame,
    /// The least distance between an agent's centre and a wall, in voxels. It is less than a path's
    /// clearance, so that an agent gets through whatever its field leads through.
    pub keep: f32,
    version: u64,
}

impl Stage {
    pub fn new(nav_map: &NavMap, settings: &Settings) -> Result<Option<Self>, Outcome> {
        if settings.grid_type == GridType::Surface {
            return Err(Outcome::Conflict(
                "a crowd flies or walks, so give it a grid_type other than GRID_SURFACE",
            ));
        } else if settings.shapes_flight() {
            return Err(Outcome::Conflict(
                "a crowd can't obey min_turn_radius, max_climb_angle or preferred_height, so leave them at their defaults",
            ));
        } else if nav_map.kind() == MapKind::Terrain {
            return Err(Outcome::Conflict(
                "a crowd can't use a NavHeightMapper3D, so give it a NavigationMapper3D",
            ));
        }
        let version = nav_map.version();
        let (size, access) = (BodySize::of(settings), settings.access());
        let map = nav_map.snapshot_for(&access, size.is_walker());
        let Some((mut status, map)) = nav_map.status().zip(map) else {
            return Ok(None);
        };
        if map.closure().is_some_and(|it| it.leaves_nothing()) {
            return Err(Outcome::NoSuchArea);
        }
        let metrics = settings.metrics(&status.placement)?;
        let Some((space, revision)) = nav_map.space(size, &access) else {
            return Ok(None);
        };
        status.revision = revision.unwrap_or(status.revision);
        Ok(Some(Self {
            nav_map: nav_map.clone(),
            map,
            floors: space.floors().cloned(),
            frame: Frame::of(&status),
            status,
            keep: metrics.clearance - MARGIN / 2.0,
            version,
        }))
    }

    pub fn is_current(&self) -> bool {
        self.nav_map.version() == self.version
    }

    /// Whether agents' cells and leeway hold on a later stage too.
    pub fn is_like(&self, later: &Self) -> bool {
        match self.floors.as_ref().zip(later.floors.as_ref()) {
            Some((own, its)) => Arc::ptr_eq(own.floor_map(), its.floor_map()),
            None => self.map.has_same_geometry(&later.map),
        }
    }

    /// Finds an agent's footing again after a change of the map.
    #[inline]
    pub fn refoot(&self, member: &mut Member) {
        member.leeway = 0.0;
        if member.is_in_link() {
            return;
        }
        let at = MapPoint(member.at);
        let footing = match (&self.floors, member.footing) {
            (_, Footing::Unplaced | Footing::Stranded) => None,
            _ if self.is_closed(at) => None,
            (Some(floors), _) => floors.cell_at(at).map(|cell| Footing::Standing(cell.id)),
            (None, _) => (!self.map.geometry().is_buried(at)).then_some(Footing::Flying),
        };
        match footing {
            Some(footing) => member.footing = footing,
            None => member.unplace(),
        }
    }

    fn is_closed(&self, at: MapPoint) -> bool {
        match &self.floors {
            Some(floors) => floors.is_closed(at),
            None => self
                .map
                .closure()
                .is_some_and(|it| it.holds(at.0, Reach::POINT)),
        }
    }

    /// Sends an agent that is in a closed area along the first leg of its way out, as if through a link.
    /// Returns whether it did.
    pub fn lead_out(&self, member: &mut Member, settings: &Settings) -> bool {
        let at = MapPoint(member.at);
        let way = self
            .is_closed(at)
            .then(|| self.nav_map.way_out(at, settings));
        let Some(next) = way
            .flatten()
            .into_iter()
            .flatten()
            .find(|it| it.distance(at) > 0.05)
        else {
            return false;
        };
        let link = FieldLink {
            kind: LinkKind::Manual,
            owner: None,
            start: at.0,
            end: next.0,
            rate: 1.0,
        };
        let traversal = LinkTraversal::begin(
            &self.frame.in_metres(&link),
            (at.0 * self.frame.voxel).into(),
            Trajectory::Straight,
        );
        member.link = Some(Box::new(LinkUse {
            link,
            turn: None,
            traversal: Some(traversal),
        }));
        member.footing = Footing::Flying;
        true
    }

    /// An agent's way through a link, in metres.
    pub fn trajectory(&self, way: &FieldLink) -> Trajectory {
        let mover = match &self.floors {
            Some(floors) => Mover::walker(floors, self.keep),
            None => Mover::flyer(self.map.geometry(), self.keep),
        };
        let link = Link {
            kind: way.kind,
            start: MapPoint(way.start),
            end: MapPoint(way.end),
            is_two_way: false,
        };
        let manual = way.owner.and_then(|owner| self.nav_map.link(owner));
        let traversal = manual.map_or(Traversal::Auto, |it| it.traversal());
        mover.through(&link, traversal).0.scaled(self.frame.voxel)
    }

    /// Puts an agent at the nearest point at which it fits. A walker in the air is put on the floor
    /// under it.
    pub fn place(&self, member: &mut Member, settings: &Settings) {
        let (at, dimensions) = (MapPoint(member.at), self.map.dimensions());
        let (inside, reach) = (
            dimensions.clamp(at),
            settings.max_snap_distance / self.frame.voxel,
        );
        let placed = match &self.floors {
            _ if inside.distance(at) > reach.max(0.01) => None,
            Some(floors) => {
                let below = || {
                    let cell = floors.cell_under(inside, f32::INFINITY)?;
                    floors.snap(
                        floors.spot(cell, floors.line(inside, inside).from).point,
                        reach,
                    )
                };
                let spot = floors.snap(inside, reach).or_else(below);
                spot.map(|it| {
                    (
                        floors.spot(floors.cell(it.cell), it.plan()).point,
                        Footing::Standing(it.cell),
                    )
                })
            }
            None => self
                .room_in_air(inside, settings)
                .map(|at| (at, Footing::Flying)),
        };
        (MapPoint(member.at), member.footing) = placed.unwrap_or((at, Footing::Stranded));
    }

    fn room_in_air(&self, at: MapPoint, settings: &Settings) -> Option<MapPoint> {
        let geometry = self.map.geometry();
        if geometry.is_clear(at, at, self.keep)
            && !geometry.voxels.get(self.map.dimensions().voxel_of(at))
        {
            return Some(at);
        }
        let prepared = self.nav_map.prepared(settings, Freshness::Ready);
        prepared
            .ok()?
            .probe(settings, async |searcher| searcher.snap(at).await)
    }
}
