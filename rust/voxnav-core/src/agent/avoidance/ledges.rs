//! The velocities that a walker's floor rules out: those toward its walls and ledges.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::walls::{HORIZON, SKIN, TOLERANCE};
use super::{Avoider, HalfSpace};
use crate::floor::Floors;
use crate::map::Placement;
use crate::voxel::WorldPoint;

/// A limit that rules out this velocity, unless it is safe.
pub(super) fn in_the_way(
    agent: &Avoider,
    (floors, placement): (&Floors, &Placement),
    velocity: Vec3A,
    seconds: f32,
) -> Option<HalfSpace> {
    let (horizon, clearance) = (
        HORIZON.max(seconds),
        placement.to_voxels(agent.radius) + SKIN,
    );
    let feet = placement.to_map(WorldPoint(
        agent.centre.with_y(agent.centre.y - agent.half_height()),
    ));
    let step = placement
        .map_from_world()
        .transform_vector3((velocity * horizon).as_dvec3())
        .as_vec3()
        .xz();
    let (at, foot) = (feet.0.xz(), floors.span_at(feet)?);
    if floors
        .sweep_away(foot, (at, at + step), clearance - TOLERANCE)
        .is_some()
    {
        return None;
    }
    // The nearest hazard whose plane the step crosses. On a straight edge, that is the edge's own.
    let mut nearest = Vec2::INFINITY;
    floors.walk(foot, (at, at + step), |foot, _, _| {
        for away in floors
            .hazard_corners(foot)
            .map(|low| at - at.clamp(low, low + 1.0))
        {
            let gap = away.length();
            if gap < nearest.length() && -step.dot(away) > ((gap - clearance).max(0.0) + 1e-3) * gap
            {
                nearest = away;
            }
        }
        true
    });
    let normal = placement
        .world_from_map()
        .transform_vector3(Vec3A::new(nearest.x, 0.0, nearest.y).as_dvec3())
        .try_normalize()?;
    Some(HalfSpace {
        normal: normal.as_vec3a(),
        least: -placement.to_metres((nearest.length() - clearance).max(0.0)) / horizon,
    })
}
