//! Whether a point suits a place query, and how well. Lengths are in voxels.

use glam::Vec3A;

use super::rays::on_surface;
use crate::geometry::Geometry;
use crate::map::Placement;
use crate::request::{PlaceQuery, Preference, Settings, Visibility};
use crate::voxel::{MapPoint, WorldPoint};

/// A place that is chosen stays hidden or visible this far to each side, in metres. One that is hidden
/// does so for the agent's radius, if that is more.
const LEEWAY: f32 = 0.3;
/// Of places that are about as good, the nearer to the agent wins.
const TIE_BREAK: f32 = 2e-3;

pub(super) type Bounds = (Vec3A, Vec3A);

pub(super) struct Criteria {
    pub subject: Vec3A,
    /// The world's up.
    pub up: Vec3A,
    pub distances: (f32, f32),
    pub heights: (f32, f32),
    pub prefer: Preference,
    visibility: Visibility,
    /// From the agent's position to its eyes.
    eyes: Vec3A,
    leeway: f32,
    on_surface: f32,
}

pub(super) fn nearest(at: Vec3A, (low, high): Bounds) -> f32 {
    at.distance(at.max(low).min(high))
}

fn farthest(at: Vec3A, (low, high): Bounds) -> f32 {
    (at - low).max(high - at).length()
}

impl Criteria {
    pub fn new(
        query: &PlaceQuery,
        subject: WorldPoint,
        settings: &Settings,
        placement: &Placement,
    ) -> Self {
        let voxels = |metres: f32| placement.to_voxels(metres).clamp(-1e9, 1e9);
        let eye_height = settings.walker_height().map_or(0.0, |_| query.eye_height);
        Self {
            subject: placement.to_map(subject).0,
            up: -placement.down(),
            distances: (voxels(query.min_distance), voxels(query.max_distance)),
            heights: (voxels(query.min_height), voxels(query.max_height)),
            prefer: query.prefer,
            visibility: query.visibility,
            eyes: Vec3A::Y * voxels(eye_height),
            leeway: voxels(match query.visibility {
                Visibility::Hidden => LEEWAY.max(settings.agent_radius),
                _ => LEEWAY,
            }),
            on_surface: on_surface(placement),
        }
    }

    /// The lowest and the highest that a point of a box is over the subject.
    fn heights_of(&self, (low, high): Bounds) -> (f32, f32) {
        let middle = self.up.dot(low.midpoint(high) - self.subject);
        let half = self.up.abs().dot(high - low) / 2.0;
        (middle - half, middle + half)
    }

    /// Whether any point of a box may be at the right distance and height.
    pub fn is_in_range(&self, bounds: Bounds) -> bool {
        let heights = self.heights_of(bounds);
        nearest(self.subject, bounds) <= self.distances.1
            && farthest(self.subject, bounds) >= self.distances.0
            && heights.0 <= self.heights.1
            && heights.1 >= self.heights.0
    }

    /// The best rank of any point of a box. Less is better. `travel` is the least cost to get there.
    pub fn rank(&self, bounds: Bounds, travel: f32) -> f32 {
        match self.prefer {
            Preference::Nearest | Preference::Random => travel,
            Preference::Farthest => {
                TIE_BREAK * travel - farthest(self.subject, bounds).min(self.distances.1 - 0.1)
            }
            Preference::Highest => {
                TIE_BREAK * travel - self.heights_of(bounds).1.min(self.heights.1 - 0.1)
            }
        }
    }

    /// Whether the eyes of an agent at a point are hidden or visible, as is asked. With `has_leeway`,
    /// that must hold beside them too.
    pub fn has_sight_right(&self, geometry: &Geometry, at: Vec3A, has_leeway: bool) -> bool {
        let (eyes, subject) = (at + self.eyes, MapPoint(self.subject));
        let is_right = |offset: Vec3A| {
            let is_hidden = geometry.blocks_ray(MapPoint(eyes + offset), subject, self.on_surface);
            is_hidden == (self.visibility == Visibility::Hidden)
        };
        if self.visibility == Visibility::Any || !is_right(Vec3A::ZERO) {
            return self.visibility == Visibility::Any;
        }
        let way = (self.subject - eyes).normalize_or(Vec3A::X);
        let side = way.cross(Vec3A::Y).normalize_or(Vec3A::Z);
        // A walker's eyes stay at their height, so they need less.
        let top = side.cross(way) * if self.eyes.y > 0.0 { 0.15 } else { 1.0 };
        !has_leeway
            || [side, -side, top, -top]
                .into_iter()
                .all(|it| is_right(it * self.leeway))
    }
}
