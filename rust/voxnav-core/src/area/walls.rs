//! Builds a closure into a map's geometry, so that a flyer takes it for a solid.
//!
//! The polygons are the parts of the areas' faces that have open space on one side only.

use glam::{DVec3, IVec3, Vec3A, Vec4};

use super::closure::{Local, middle};
use super::{Closure, Reach};
use crate::bake::{FacetKind, Outline, PackedPolygon};
use crate::geometry::Geometry;
use crate::voxel::{BitGrid, Brick, Chunk};

/// How far from a face its two sides are tested, in voxels.
const BESIDE: f64 = 0.005;

/// The geometry of `base` with a closure, given that `earlier` is right for all but the `stale` bricks.
/// `None` if it is right for those too.
pub fn with_walls(
    base: &Geometry,
    closure: &Closure,
    earlier: &Geometry,
    stale: Vec<(IVec3, Brick)>,
) -> Option<Geometry> {
    let (mut geometry, mut has_changed) = (earlier.clone(), earlier.moving != base.moving);
    has_changed |= earlier.unknown_differences(base).next().is_some();
    geometry.moving.clone_from(&base.moving);
    geometry.unknown.clone_from(&base.unknown);
    let within = |low: IVec3, side: i32| {
        let bounds = (low.as_vec3a() - 0.02, (low + side).as_vec3a() + 0.02);
        closure.within(bounds, Reach::POINT)
    };
    let with_polygons = |of: &Geometry, at| {
        let chunk = of.detail.chunks().at(at);
        chunk.map_or(Brick::EMPTY, |it| *it.occupied())
    };
    let (dimensions, mut closed) = (base.voxels.dimensions(), vec![Brick::EMPTY; 512]);
    for (at, bricks) in stale {
        let all = within(at * Chunk::SIDE, Chunk::SIDE).all();
        closed.fill(if all == Some(true) {
            Brick::FULL
        } else {
            Brick::EMPTY
        });
        let rewritten = match all {
            Some(_) => bricks & (with_polygons(base, at) | with_polygons(earlier, at)),
            None => bricks,
        };
        has_changed |= geometry.detail.rewrite(at, rewritten, |brick, words| {
            let local = within(brick * Brick::SIDE, Brick::SIDE);
            let (inside, touched) = match local.all() {
                Some(true) => (Brick::FULL, Brick::EMPTY),
                Some(false) => (Brick::EMPTY, Brick::EMPTY),
                None => (local.centres(brick), local.add_walls(brick, words)),
            };
            closed[Brick::index(brick)] = inside | touched;
            if !(inside & !touched).is_full() {
                words.extend(base.detail.words(brick));
            }
            let cubes = base.detail.cubes_among(base.voxels.brick(brick), brick);
            (cubes | inside & !touched) & BitGrid::inside(dimensions, brick)
        });
        for (grid, open) in [
            (&mut geometry.voxels, &base.voxels),
            (&mut geometry.settled, &base.settled),
        ] {
            let chunk = Chunk::patched(grid.chunk(at), bricks, |local| {
                let brick = at * 8 + local;
                *open.brick(brick)
                    | closed[Brick::index(brick)] & BitGrid::inside(dimensions, brick)
            });
            if chunk.as_ref() != grid.chunk(at) {
                grid.set_chunk(at, chunk);
                has_changed = true;
            }
        }
    }
    has_changed.then_some(geometry)
}

impl Local<'_> {
    /// The voxels of a brick whose centres are closed.
    fn centres(&self, brick: IVec3) -> Brick {
        let closure = self.closure;
        let masks = self.solids.iter().map(|(area, _, planes)| {
            let inside = (planes.iter()).fold(Brick::FULL, |all, it| all & behind(*it, brick));
            let priority = closure.areas.list[*area as usize].params.priority;
            (priority, closure.roles[*area as usize], inside)
        });
        let mut masks: Vec<_> = masks.collect();
        masks.sort_by_key(|(priority, role, _)| (*priority, role.is_closed));
        let (mut closed, mut allowed) = (Brick::EMPTY, Brick::EMPTY);
        for (_, role, inside) in masks {
            closed = if role.is_closed {
                closed | inside
            } else {
                closed & !inside
            };
            allowed |= if role.confines { inside } else { Brick::EMPTY };
        }
        if closure.is_confined() {
            closed | !allowed
        } else {
            closed
        }
    }

    /// Appends the walls in a brick, and returns the voxels that they touch.
    fn add_walls(&self, brick: IVec3, words: &mut Vec<u32>) -> Brick {
        let mut touched = Brick::EMPTY;
        for (index, (_, solid, cutting)) in self.solids.iter().enumerate() {
            let faces = solid.planes.iter().zip(&solid.faces);
            for (plane, face) in faces.filter(|it| cutting.contains(&Reach::POINT.widen(*it.0))) {
                let (face, outward) = (face.clone().in_brick(brick), plane.truncate().as_dvec3());
                if face.0.len() < 3 {
                    continue;
                }
                for mut part in self.split(face, index) {
                    let [front, back] =
                        [BESIDE, -BESIDE].map(|by| self.holds(middle(&part) + outward * by));
                    if front != back {
                        touched |= touched_by(&part, outward, brick);
                        if front {
                            part.0.reverse();
                        }
                        PackedPolygon::append(&part, FacetKind::Solid, brick, words);
                    }
                }
            }
        }
        touched
    }
}

/// The voxels of a brick that a polygon touches, and at its corners perhaps a few more.
fn touched_by(polygon: &Outline, normal: DVec3, brick: IVec3) -> Brick {
    let edges = polygon.0.iter().zip(polygon.0.iter().cycle().skip(1));
    let sides = edges.filter_map(|(a, b)| normal.cross(*b - *a).try_normalize());
    let axes = DVec3::AXES
        .into_iter()
        .chain([normal])
        .flat_map(|it| [it, -it]);
    axes.chain(sides).fold(Brick::FULL, |touched, axis| {
        let farthest = (polygon.0.iter()).fold(f64::MIN, |most, at| most.max(axis.dot(*at)));
        let plane = axis.extend(farthest + axis.abs().element_sum() / 2.0);
        touched & behind(plane.as_vec4(), brick)
    })
}

/// The voxels of a brick whose centres are behind a plane.
fn behind(plane: Vec4, brick: IVec3) -> Brick {
    let first = Vec3A::from_vec4(plane).dot((brick * Brick::SIDE).as_vec3a() + 0.5) - plane.w;
    let mut voxels = Brick::EMPTY;
    for (z, y) in (0..8).flat_map(|z| (0..8).map(move |y| (z, y))) {
        let start = first + plane.y * y as f32 + plane.z * z as f32;
        let bit = |x: u8| u8::from(start + plane.x * f32::from(x) < 0.0) << x;
        voxels.add_row(y, z, (0..8).fold(0, |bits, x| bits | bit(x)));
    }
    voxels
}
