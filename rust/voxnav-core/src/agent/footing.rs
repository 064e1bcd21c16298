//! Queries about the floor round a walker's feet. A flyer has no floor.

use std::sync::Arc;

use glam::{Vec3, Vec3A, Vec3Swizzles};

use super::{RouteLink, Surroundings};
use crate::bake::{Link, LinkKind};
use crate::floor::Floors;
use crate::links::{Mover, Trajectory, Traversal};
use crate::space::Margin;
use crate::voxel::MapPoint;

/// How far beyond a step's edge its tread is looked for, in voxels.
const ON_TREAD: f32 = 0.3;

impl Surroundings {
    /// The highest step that a walker takes, in metres.
    pub fn step_height(&self) -> f32 {
        self.space
            .floors()
            .map_or(0.0, |floors| self.placement.to_metres(floors.step_height()))
    }

    /// The height of the floor under a walker after it has moved by `ahead`, or where it is if the floor ends first.
    pub fn floor_height(&self, feet: Vec3, ahead: Vec3) -> Option<f32> {
        (self.floor_ahead(feet, ahead)).or_else(|| self.floor_ahead(feet, Vec3::ZERO))
    }

    /// The same, but `None` if the floor ends first.
    pub(super) fn floor_ahead(&self, feet: Vec3, ahead: Vec3) -> Option<f32> {
        let floors = self.space.floors()?;
        let [from, to] = [feet, feet + ahead].map(|point| self.to_map(point));
        let (under, line) = (
            floors.cell_under(from, f32::INFINITY)?,
            floors.line(from, to),
        );
        let reached = if ahead == Vec3::ZERO {
            under
        } else {
            floors.walk_to(under, line)?
        };
        Some(self.to_world(floors.spot(reached, line.to).point).y)
    }

    /// The edges of the upward surfaces near a walker's feet, as offsets from those.
    pub(super) fn edges_near(&self, feet: Vec3, reach: f32) -> Vec<[Vec3; 2]> {
        let mut edges = Vec::new();
        if let Some(floors) = self.space.floors() {
            let (at, reach) = (self.to_map(feet), self.placement.to_voxels(reach));
            let keep = |ends: [MapPoint; 2]| edges.push(ends.map(|it| self.to_world(it) - feet));
            floors.map().geometry().for_each_top_edge(at, reach, keep);
        }
        edges
    }

    /// Whether a walker's feet are more than a step over the ground, and there is ground to fall on.
    pub fn is_airborne(&self, feet: Vec3) -> bool {
        let Some(floors) = self.space.floors() else {
            return false;
        };
        let (solid, at) = (floors.map().solid(), self.to_map(feet));
        let inside = solid.dimensions().clamp(at);
        let radius = self.radius.max(self.space.clearance(0.0, Margin::Graze));
        let is_free_down_to = |y: f32| {
            let centre = |y: f32| MapPoint(inside.0.with_y(y.min(inside.0.y).max(0.0) + radius));
            solid.is_clear(centre(at.0.y), centre(y), radius / 2.0)
        };
        inside.0.xz() == at.0.xz()
            && is_free_down_to(at.0.y - floors.step_height() - radius)
            && !solid.is_clear(inside, MapPoint(inside.0.with_y(0.0)), radius)
    }

    /// Whether the agent has room on the way through a drop or a jump. Manual links are never checked.
    pub fn can_take(&self, link: &RouteLink) -> bool {
        let floors = self
            .space
            .floors()
            .filter(|_| link.kind != LinkKind::Manual);
        floors.is_none_or(|it| {
            self.walkers(it)
                .iter()
                .any(|it| it.leap(&self.link_in_map(link)).is_some())
        })
    }

    /// The agent with the room that its searches give it, and with the least that it needs.
    fn walkers<'a>(&self, floors: &'a Floors) -> [Mover<'a>; 2] {
        [
            Mover::searching(floors),
            Mover::walker(floors, self.space.clearance(self.radius, Margin::Graze)),
        ]
    }

    /// The agent's way through a link, in metres, and whether it is clear.
    pub(super) fn trajectory(&self, link: &RouteLink, traversal: Traversal) -> (Trajectory, bool) {
        let (link, snapshot) = (
            self.link_in_map(link),
            self.map.as_ref().and_then(|it| it.snapshot()),
        );
        let [roomy, tight] = match (self.space.floors(), &snapshot) {
            (Some(floors), _) => self.walkers(floors),
            (None, Some((map, _))) => [Margin::Path, Margin::Graze].map(|margin| {
                Mover::flyer(map.geometry(), self.space.clearance(self.radius, margin))
            }),
            (None, None) => return (Trajectory::Straight, false),
        };
        let first = Some(roomy.through(&link, traversal)).filter(|(_, is_clear)| *is_clear);
        let (trajectory, is_clear) = first.unwrap_or_else(|| tight.through(&link, traversal));
        (trajectory.scaled(self.placement.to_metres(1.0)), is_clear)
    }

    fn link_in_map(&self, link: &RouteLink) -> Link {
        Link {
            kind: link.kind,
            start: self.to_map(link.start),
            end: self.to_map(link.end),
            is_two_way: false,
        }
    }
}

/// The floor at one position, for a character controller that takes steps.
pub struct Footing {
    around: Arc<Surroundings>,
    feet: Vec3,
    /// The height of the first floor under the feet.
    floor: Option<f32>,
}

impl Footing {
    /// `None` for a flyer, and with no map.
    pub fn at(around: &Arc<Surroundings>, feet: Vec3) -> Option<Self> {
        around.space.floors().map(|_| Self {
            around: around.clone(),
            feet,
            floor: around.floor_height(feet, Vec3::ZERO),
        })
    }

    /// In metres.
    pub fn step_height(&self) -> f32 {
        self.around.step_height()
    }

    /// The map's own up, along which steps rise.
    pub fn up(&self) -> Vec3 {
        self.around.up()
    }

    /// Whether the feet are on the floor, or on the edge of a step over it.
    pub fn is_near_floor(&self) -> bool {
        self.floor
            .is_some_and(|floor| self.feet.y - floor <= 2.0 * self.step_height())
    }

    /// Where the walker rests after it has `moved` along `way`, given the point that physics reports. For a flat
    /// sole that may be any corner of the face under it, and then the front of the sole counts.
    pub fn contact(&self, reported: Vec3, moved: Vec3, way: Vec3) -> Vec3 {
        let (feet, radius) = (self.feet + moved, self.around.size.radius);
        match reported.distance(feet) > 2.0 * radius {
            true => feet + way.reject_from_normalized(self.up()).normalize_or_zero() * radius,
            false => reported,
        }
    }

    /// Whether the walker may be lifted on to a point that its body hits. The lift may exceed the
    /// step height by `spare`.
    pub fn may_step_on(&self, point: Vec3, spare: f32) -> bool {
        let is_within_step = |base: f32| point.y - base <= self.step_height() + spare;
        if self.is_near_floor() && self.floor.is_some_and(is_within_step) {
            return true;
        }
        // On stairs, a round body rests on the edges, high over the floor under its centre. So the
        // map must have the next step, or the body could climb any steep slope.
        let [from, edge] = [self.feet, point].map(|at| self.around.to_map(at));
        let ahead = ((edge.0 - from.0) * Vec3A::new(1.0, 0.0, 1.0)).normalize_or_zero();
        let beyond = MapPoint(edge.0 + ahead * ON_TREAD);
        let tread =
            self.around
                .space
                .floors()
                .and_then(|floors| match is_within_step(self.feet.y) {
                    true => floors.settled(beyond),
                    false => floors.toward(from, beyond),
                });
        tread.is_some_and(|tread| tread.0.y + self.around.placement.to_voxels(spare) >= edge.0.y)
    }
}
