//! The map as an agent of one size sees it between searches.

use std::sync::Arc;

use glam::{Vec3, Vec3A};

use crate::area::{Access, AreaCosts, AreaName};
use crate::map::{Placement, Snapshot};
use crate::navmap::{MapKind, MapStatus, NavMap};
use crate::request::BodySize;
use crate::space::{Margin, Purpose, Space, Sweep, Void};
use crate::terrain::Features;
use crate::voxel::{MapPoint, WorldPoint};

/// A walker stops this far from a solid that its floor lacks, in voxels.
const SHORT_OF_CHANGE: f32 = 0.4;

/// A [`Space`] with its transform in the world. It is a snapshot, which agents of one size share.
pub struct Surroundings {
    pub size: BodySize,
    pub(super) access: Access,
    pub(super) area_costs: Option<AreaCosts>,
    /// The agent's radius in the units of the space.
    pub(super) radius: f32,
    pub(super) space: Arc<dyn Space>,
    pub(super) placement: Placement,
    /// False if the space is [`Void`].
    pub(super) has_space: bool,
    pub(super) map: Option<NavMap>,
    pub(super) status: Option<Arc<MapStatus>>,
    /// The map as it is now, if a walker's floor has yet to catch up with it.
    pub(super) newer: Option<Snapshot>,
    /// The newest map with what is closed to the agent, if it has any areas.
    pub(super) with_areas: Option<Snapshot>,
    /// A flyer's map, if any of it is unknown.
    with_unknown: Option<Snapshot>,
    /// Empty on a voxel map.
    over_terrain: Features,
    version: u64,
}

impl Surroundings {
    /// With no map, nothing is in the way.
    pub fn new(map: Option<&NavMap>, size: BodySize, access: &Access) -> Self {
        let mut this = Self::passable(map, size, access);
        this.with_areas = (map.filter(|it| it.kind() == MapKind::Voxels))
            .and_then(|map| map.snapshot_for(access, size.is_walker()))
            .filter(|it| !it.areas().is_empty());
        this.with_unknown = (map
            .filter(|it| !size.is_walker() && it.baked().is_some_and(|it| it.unknown().is_some())))
        .and_then(|map| Some(map.snapshot()?.0));
        if let Some(map) = map.filter(|it| it.kind() == MapKind::Terrain) {
            this.over_terrain = map.features(*access, [None; 2]);
        }
        this.area_costs = map.and_then(|map| map.area_costs(size, access));
        if let Some(((space, revision), status)) = map
            .and_then(|map| map.space(size, access))
            .zip(this.status.as_mut())
        {
            (this.space, this.placement, this.has_space) = (space, status.placement, true);
            this.radius = this.placement.to_voxels(size.radius);
            Arc::make_mut(status).revision = revision.unwrap_or(status.revision);
        }
        this.newer = (map.zip(this.space.floors())).and_then(|(map, floors)| {
            Some(map.snapshot()?.0).filter(|now| !now.has_same_geometry(floors.map()))
        });
        this
    }

    /// Surroundings with no obstacles, for an agent whose paths may pass through solids, as with
    /// `floor_path`.
    pub fn passable(map: Option<&NavMap>, size: BodySize, access: &Access) -> Self {
        Self {
            // Read the version first, so that a change on another thread outdates this snapshot
            // instead of being missed.
            version: map.map_or(0, NavMap::version),
            status: map.and_then(NavMap::status).map(Arc::new),
            map: map.cloned(),
            size,
            access: *access,
            area_costs: None,
            radius: size.radius,
            space: Arc::new(Void),
            placement: Placement::IDENTITY,
            has_space: false,
            newer: None,
            with_areas: None,
            with_unknown: None,
            over_terrain: Features::default(),
        }
    }

    /// Whether the map is unchanged since this snapshot was taken.
    #[inline]
    pub fn is_current(&self) -> bool {
        self.map
            .as_ref()
            .is_none_or(|map| map.version() == self.version)
    }

    #[inline]
    pub(crate) fn to_map(&self, point: Vec3) -> MapPoint {
        self.placement.to_map(WorldPoint(point))
    }

    /// The names of the areas that an agent at a position is in.
    pub fn areas_at(&self, position: Vec3) -> impl Iterator<Item = &AreaName> {
        let (at, reach) = (self.to_map(position).0, self.size.reach(&self.placement));
        (self.with_areas.iter())
            .flat_map(move |map| map.areas().names_at(at, reach))
            .chain(self.over_terrain.names_along([at.into(); 2]).map(|it| it.0))
    }

    /// Whether an agent at a position is in a closed area.
    pub fn is_closed(&self, position: Vec3) -> bool {
        let closure = self.with_areas.as_ref().and_then(Snapshot::closure);
        closure
            .is_some_and(|it| it.holds(self.to_map(position).0, self.size.reach(&self.placement)))
    }

    /// Whether any of the body is in a closed area.
    pub fn touches_closed(&self, position: Vec3) -> bool {
        let side = |turn: u8| {
            let (x, z) = (f32::from(turn) * std::f32::consts::FRAC_PI_8).sin_cos();
            position + Vec3::new(x, 0.0, z) * (0.97 * self.size.radius)
        };
        !self.can_move(position, position) || (0..16).map(side).any(|at| self.is_closed(at))
    }

    /// Where a point of the map is now.
    pub(crate) fn to_world(&self, point: MapPoint) -> Vec3 {
        self.placement.to_world(point).0
    }

    /// How far a position is beyond the map's border, in the units of the space. Negative inside.
    pub(crate) fn overshoot(&self, position: Vec3) -> f32 {
        self.space.overshoot(self.to_map(position))
    }

    /// The map's own up, in the world.
    pub(super) fn up(&self) -> Vec3 {
        self.placement.world_from_map().y_axis.normalize().as_vec3()
    }

    /// Whether the agent can go straight from one point to the other.
    pub fn can_move(&self, from: Vec3, to: Vec3) -> bool {
        self.is_clear(
            from,
            to,
            self.radius,
            self.space.clearance(self.radius, Margin::Graze),
            Purpose::Move,
        )
    }

    /// Whether a flyer's segment passes only through what its map knows.
    pub(super) fn is_known(&self, from: Vec3, to: Vec3) -> bool {
        let map = self.with_unknown.as_ref();
        map.is_none_or(|map| {
            let [from, to] = [from, to].map(|end| map.dimensions().clamp(self.to_map(end)));
            map.geometry().is_known(from, to, 0.0)
        })
    }

    /// Whether a walker would run into a solid that its floor doesn't have yet.
    pub(super) fn meets_change(&self, feet: Vec3, way: Vec3) -> bool {
        let Some((now, floors)) = self.newer.as_ref().zip(self.space.floors()) else {
            return false;
        };
        let (end, feet, radius) = (self.to_map(feet + way), self.to_map(feet), self.radius);
        let way = end.0 - feet.0;
        let way = way + way.normalize_or_zero() * SHORT_OF_CHANGE;
        let head = self.placement.to_voxels(self.size.height) - radius;
        [head.min(floors.step_height() + radius), head]
            .into_iter()
            .any(|height| {
                let from = MapPoint(feet.0 + Vec3A::Y * height);
                let reaches = |map: &Snapshot, by| {
                    map.geometry().is_clear(from, MapPoint(from.0 + by), radius)
                };
                // A body that a solid has run into is free to leave.
                !reaches(now, way) && reaches(now, Vec3A::ZERO) && reaches(floors.map(), way)
            })
    }

    /// Whether no wall, and for a walker no ledge, is between two points.
    pub fn can_see(&self, from: Vec3, to: Vec3) -> bool {
        self.is_clear(
            from,
            to,
            0.0,
            self.space.clearance(0.0, Margin::Graze),
            Purpose::Move,
        )
    }

    /// Tests the part of a line that is near the volume. `radius` and `clearance` are in the units of the space.
    pub(super) fn is_clear(
        &self,
        from: Vec3,
        to: Vec3,
        radius: f32,
        clearance: f32,
        purpose: Purpose,
    ) -> bool {
        let mut ends = Some((self.to_map(from), self.to_map(to)));
        if let Some(volume) = self.space.volume()
            && ends.is_some_and(|(from, to)| {
                from.0.min(to.0).min_element() < 0.0
                    || from.0.max(to.0).cmpgt(volume.size().as_vec3a()).any()
            })
        {
            ends =
                self.placement
                    .clip(WorldPoint(from), WorldPoint(to), volume, clearance.max(0.0));
        }
        ends.is_none_or(|(from, to)| {
            self.space.is_clear(Sweep {
                from,
                to,
                radius,
                clearance,
                purpose,
            })
        })
    }

    /// For a walker on a step, on a slope or in a hop, the point of the floor under it.
    pub fn settled(&self, position: Vec3) -> Vec3 {
        let at = self.to_map(position);
        match self.space.settle(at) {
            Some(point) if point != at => position.with_y(self.placement.to_world(point).0.y),
            _ => position,
        }
    }

    /// How far from a point on a surface a flyer's path may end, when the path comes as near as it
    /// can.
    pub(super) fn resting_distance(&self) -> f32 {
        match self
            .map
            .as_ref()
            .filter(|_| !self.size.is_walker())
            .map(NavMap::kind)
        {
            None => 0.0,
            Some(MapKind::Terrain) => f32::INFINITY,
            // The surface lies somewhere in a blocked voxel, and the path keeps a margin from that
            // voxel.
            Some(MapKind::Voxels) => {
                self.size.radius
                    + self
                        .status
                        .as_ref()
                        .map_or(0.0, |status| status.placement.to_metres(1.5))
            }
        }
    }
}
