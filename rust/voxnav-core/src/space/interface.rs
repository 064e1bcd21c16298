//! The [`Space`] trait, and the values that its methods take.

use glam::Vec3A;

use crate::floor::Floors;
use crate::view::CostField;
use crate::voxel::{Dimensions, MapPoint};

/// The rounding that avoidance allows for at a wall, in voxels.
pub const WALL_TOLERANCE: f32 = 0.01;

/// The gap that an agent keeps from obstacles. All but `Wide` are less than a path's own margin, so
/// that rounding never stops an agent that is on its path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Margin {
    /// Just enough not to touch. This leaves room to round a corner without passing through its waypoint.
    Graze,
    /// For a follower's braking distance.
    Braking,
    /// For avoidance. With default voxels it is more than the 2 cm within which Jolt reports a contact.
    Avoidance,
    /// For heading to a point of the path: just under the path's own margin.
    Path,
    /// For leaving the path to cut a corner, in voxels.
    Wide(f32),
}

/// Why a straight line is tested. It decides how ends that are not quite valid are treated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A segment of a path. Both ends must be valid positions.
    Path,
    /// A move from where a body is. It may start too near a wall or too low, but must get no nearer.
    Move,
    /// A move to a follower's aim point. If the start is no valid position on the map, any move is
    /// allowed, to let the body out.
    Aim,
    /// As `Aim`, but it leaves the path. So a walker keeps well away from ledges.
    Shortcut,
    /// As `Aim`, but only the horizontal position of a walker's end counts.
    Brake,
}

/// A straight move of one body.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub from: MapPoint,
    pub to: MapPoint,
    pub radius: f32,
    /// The least distance from solids or the ground. It includes the radius.
    pub clearance: f32,
    pub purpose: Purpose,
}

/// A body for which avoidance looks for walls.
#[derive(Clone, Copy, Debug)]
pub struct WallProbe {
    pub at: MapPoint,
    pub radius: f32,
    /// The clearance to keep. For a body that is already too near a wall, it shrinks to the current
    /// distance.
    pub clearance: f32,
}

/// A plane that a body must stay behind.
#[derive(Clone, Copy, Debug)]
pub struct Wall {
    /// Points from the wall to the body. Its length doesn't matter.
    pub away: Vec3A,
    /// How much nearer the body may come.
    pub gap: f32,
}

/// Where one kind of agent can be. Points are in map space: a flyer's centre, or a walker's feet.
///
/// The provided methods are right for an agent that moves freely on all three axes.
pub trait Space: Send + Sync {
    /// Whether the body can go straight. Searches, path following and steering all ask this.
    fn is_clear(&self, sweep: Sweep) -> bool;

    /// The nearest wall whose plane a `step` crosses, or `None` if the step is safe.
    fn wall_ahead(&self, probe: &mut WallProbe, step: Vec3A) -> Option<Wall>;

    /// The voxels, if the space is made of any.
    fn volume(&self) -> Option<Dimensions> {
        None
    }

    /// The clearance of a body that keeps a margin.
    fn clearance(&self, radius: f32, margin: Margin) -> f32 {
        radius
            + match margin {
                Margin::Graze => 0.02,
                Margin::Braking => 0.09,
                Margin::Avoidance => 0.095,
                Margin::Path => 0.096,
                Margin::Wide(voxels) => voxels,
            }
    }

    /// The offset of a point from the nearest obstacle, if one is within `reach`.
    fn nearest_obstacle(&self, _at: MapPoint, _reach: f32) -> Option<Vec3A> {
        None
    }

    /// Whether a body is lower over the ground than paths fly.
    fn is_too_low(&self, _at: MapPoint, _radius: f32) -> bool {
        false
    }

    /// How far a point is beyond the border, on the axis where it is farthest. Negative inside.
    fn overshoot(&self, at: MapPoint) -> f32 {
        self.volume()
            .map_or(f32::NEG_INFINITY, |volume| volume.overshoot(at))
    }

    /// Where a body at this point comes to rest. `None` if there is no such place.
    fn settle(&self, point: MapPoint) -> Option<MapPoint> {
        Some(point)
    }

    /// Where a body is when it has gone straight from `from` toward `to`.
    fn toward(&self, _from: MapPoint, to: MapPoint) -> MapPoint {
        to
    }

    /// Whether a body can go straight without following the ground up or down.
    fn is_level(&self, _from: MapPoint, _to: MapPoint) -> bool {
        true
    }

    /// Appends the points of one segment after its first, with any that keep it on the ground.
    fn shape_leg(&self, _from: MapPoint, to: MapPoint, _radius: f32, path: &mut Vec<MapPoint>) {
        path.push(to);
    }

    /// The mean cost of a unit of length along a segment.
    fn mean_rate(&self, costs: &CostField, from: MapPoint, to: MapPoint) -> f32 {
        costs.mean_rate(from, to)
    }

    /// The floors, for what only walkers do: climb steps, fall, and take drops and jumps.
    fn floors(&self) -> Option<&Floors> {
        None
    }
}

/// A space in which nothing is in the way.
pub struct Void;

impl Space for Void {
    fn is_clear(&self, _: Sweep) -> bool {
        true
    }

    fn wall_ahead(&self, _: &mut WallProbe, _: Vec3A) -> Option<Wall> {
        None
    }
}
