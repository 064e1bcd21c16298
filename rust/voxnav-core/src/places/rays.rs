//! What is there, whoever asks: sight lines, casts and the nearest surface. Areas are not in the way.

use glam::{Vec3, Vec3A};

use crate::air::MAX_RADIUS;
use crate::exec;
use crate::geometry::Geometry;
use crate::map::Placement;
use crate::navmap::NavMap;
use crate::request::{End, Outcome, SettingsError};

use crate::voxel::{HALF_DIAGONAL, MapPoint, NearestFirst, SetVoxels, UnsetVoxels, WorldPoint};

/// A cast finds its hit to within this many voxels. A ball that is so little into a surface can slide along it.
const PRECISION: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfacePoint {
    pub position: WorldPoint,
    pub normal: Vec3,
    /// In metres: how far a cast went, or how far away the surface is.
    pub distance: f32,
}

/// A point that is this near a surface, in voxels, is on it.
pub(super) fn on_surface(placement: &Placement) -> f32 {
    placement.to_voxels(0.04).clamp(0.02, 0.16)
}

fn surface_point(
    placement: &Placement,
    at: MapPoint,
    normal: Vec3A,
    distance: f32,
) -> SurfacePoint {
    let normal = placement
        .world_from_map()
        .transform_vector3(normal.as_dvec3());
    SurfacePoint {
        position: placement.to_world(at),
        normal: normal.normalize_or_zero().as_vec3(),
        distance,
    }
}

impl NavMap {
    /// Whether nothing solid is between two points, which may lie on surfaces.
    pub fn is_visible(&self, from: WorldPoint, to: WorldPoint) -> Result<bool, Outcome> {
        End::Start.require_finite(from)?;
        End::Target.require_finite(to)?;
        self.read(|map, placement| {
            placement
                .clip(from, to, map.dimensions(), 1.0)
                .is_none_or(|(from, to)| {
                    !map.geometry().blocks_ray(from, to, on_surface(placement))
                })
        })
    }

    /// What a ball first touches on its way from one point to another. At a radius of 0 it is a ray.
    pub fn cast(
        &self,
        from: WorldPoint,
        to: WorldPoint,
        radius: f32,
    ) -> Result<Option<SurfacePoint>, Outcome> {
        End::Start.require_finite(from)?;
        End::Target.require_finite(to)?;
        self.read(|map, placement| {
            let most = placement.to_metres(MAX_RADIUS);
            SettingsError::check("radius", radius, 0.0, most).map_err(Outcome::BadSetting)?;
            let (geometry, radius) = (map.geometry(), placement.to_voxels(radius));
            let Some((start, end)) = placement.clip(from, to, map.dimensions(), radius + 1.0)
            else {
                return Ok(None);
            };
            let hit = match radius > 4.0 * PRECISION {
                true => cast_ball(geometry, [start, end], radius),
                false => (geometry.cast_ray(start, end, on_surface(placement)))
                    .map(|(share, normal)| (start.lerp(end, share), normal, 0.0)),
            };
            Ok(hit.map(|(centre, normal, gap)| {
                let distance = placement.to_world(centre).0.distance(from.0);
                surface_point(
                    placement,
                    MapPoint(centre.0 - normal * gap),
                    normal,
                    distance,
                )
            }))
        })?
    }

    /// The nearest point of any surface within some metres.
    pub fn closest_surface(
        &self,
        point: WorldPoint,
        max_distance: f32,
    ) -> Result<Option<SurfacePoint>, Outcome> {
        End::Start.require_finite(point)?;
        SettingsError::check("max_distance", max_distance, 0.0, f32::INFINITY)
            .map_err(Outcome::BadSetting)?;
        self.read(|map, placement| {
            let (at, limit) = (placement.to_map(point), placement.to_voxels(max_distance));
            let (foot, normal) = closest(map.geometry(), at, limit)?;
            Some(surface_point(
                placement,
                foot,
                normal,
                placement.to_metres(foot.distance(at)),
            ))
        })
    }
}

/// The ball's centre at its first touch, the normal, and the distance to the surface.
fn cast_ball(
    geometry: &Geometry,
    [from, to]: [MapPoint; 2],
    radius: f32,
) -> Option<(MapPoint, Vec3A, f32)> {
    let back = (from.0 - to.0).normalize_or(Vec3A::Y);
    if geometry.may_be_buried(from) {
        return Some((from, back, 0.0));
    } else if geometry.is_clear(from, to, radius - 2.0 * PRECISION) {
        return None;
    }
    let (mut free, mut touching) = (from, to);
    for _ in 0..(from.distance(to) / PRECISION)
        .log2()
        .ceil()
        .clamp(0.0, 24.0) as u32
    {
        let middle = free.lerp(touching, 0.5);
        match geometry.is_clear(free, middle, radius - 2.0 * PRECISION) {
            true => free = middle,
            false => touching = middle,
        }
    }
    // A ball that slides along a floor is as near to that as to the wall that it runs into.
    let mut contact = (f32::INFINITY, back * radius);
    geometry.for_each_offset(free, radius + PRECISION, |offset| {
        let ahead = offset.length() - 4.0 * PRECISION * offset.normalize_or_zero().dot(back);
        contact = if ahead < contact.0 {
            (ahead, offset)
        } else {
            contact
        };
    });
    Some((free, contact.1.normalize_or(back), contact.1.length()))
}

/// The nearest point of a surface, and the normal on the open side.
fn closest(geometry: &Geometry, at: MapPoint, limit: f32) -> Option<(MapPoint, Vec3A)> {
    let (voxels, dimensions) = (&geometry.voxels, geometry.voxels.dimensions());
    let reach = limit.min(1e9) + HALF_DIAGONAL;
    let is_buried = geometry.may_be_buried(at);
    let found = exec::finish(async |counter| {
        let mut eye = at;
        if is_buried {
            let mut free = NearestFirst::new(UnsetVoxels(voxels), dimensions, at, reach + 2.0);
            let outside = free.next(counter).await?.0.centre();
            // Just over the surface, from where the nearest is that on the way out.
            let (share, normal) = geometry.cast_ray(outside, at, 0.0)?;
            eye = MapPoint(outside.lerp(at, share).0 + normal * 0.05);
        }
        let mut solid = NearestFirst::new(SetVoxels(voxels), dimensions, eye, reach);
        let (mut best, mut bricks) = (None::<Vec3A>, Vec::new());
        while let Some((voxel, distance)) = solid.next(counter).await
            && best.is_none_or(|it| distance - HALF_DIAGONAL < it.distance(eye.0))
        {
            if !bricks.contains(&(voxel.0 >> 3)) {
                bricks.push(voxel.0 >> 3);
                let all = best
                    .into_iter()
                    .chain(geometry.nearest_in_brick(voxel.0 >> 3, eye));
                best = all.min_by_key(|it| it.distance(eye.0).to_bits());
            }
        }
        Some((best?, eye))
    });
    let (mut foot, eye) = found?;
    let normal = match eye.0.distance(foot) > 2.0 * PRECISION {
        true => (eye.0 - foot).normalize(),
        false => geometry.front_at(eye, 4.0 * PRECISION).unwrap_or(Vec3A::Y),
    };
    if is_buried {
        foot = at.0 + normal * normal.dot(foot - at.0);
    }
    (foot.distance(at.0) <= limit).then_some((MapPoint(foot), normal))
}
