//! Faces for solid voxels that have no polygons: edits, moving obstacles, and bakes without detail.

use glam::{IVec2, IVec3, Vec2, Vec3A, Vec3Swizzles};

use super::faces::{Face, Facing, Pieces, Plane, Square, lifted};
use crate::bake::FloorSample;
use crate::map::Snapshot;
use crate::voxel::{Brick, Voxel};

/// The whole cubes of one stack of bricks, from the bottom up.
#[derive(Default)]
pub struct Cubes(pub Vec<(i32, Brick)>);

impl Cubes {
    pub fn any_in(&self, Square { low, side }: Square) -> bool {
        let within = Brick::filled(lifted(low & 7, 0), lifted((low & 7) + side - 1, 7));
        self.0
            .iter()
            .any(|(_, cubes)| !(*cubes & within).is_empty())
    }

    /// Pushes the bottom and the top of each run of cubes in a column of the tile at `origin`.
    pub fn push_faces(&self, map: &Snapshot, origin: IVec2, column: IVec2, pieces: &mut Pieces) {
        let mut run: Option<(i32, i32)> = None;
        let mut finish = |(low, end): (i32, i32)| {
            let bottom = level(Facing::Down, low as f32);
            let top = top_face(map, lifted(origin + column, end), column);
            // A walker looks only so far up, and must find the solid within that.
            let inside = ((low | 7) + 1..end).step_by(8).map(|y| no_floor(y as f32));
            for face in [bottom, top].into_iter().chain(inside) {
                pieces.push(face, Square::column(column).corners_on(face.plane));
            }
        };
        for (layer, cubes) in &self.0 {
            let mut bits =
                cubes.0[column.y as usize & 7] >> (column.x & 7) & Brick::rectangle(0, 0, 0, 7);
            while bits != 0 {
                let y = layer * Brick::SIDE + bits.trailing_zeros() as i32 / 8;
                bits &= bits - 1;
                match &mut run {
                    Some((_, end)) if *end == y => *end += 1,
                    _ => run.replace((y, y + 1)).into_iter().for_each(&mut finish),
                }
            }
        }
        run.into_iter().for_each(finish);
    }
}

/// Pushes the bottom and the top of a full brick that lies under more solid, for all its columns at once.
pub fn push_filling(square: Square, layer: i32, pieces: &mut Pieces) {
    let bottom = (layer * Brick::SIDE) as f32;
    for face in [
        level(Facing::Down, bottom),
        no_floor(bottom + Brick::SIDE as f32),
    ] {
        pieces.push(face, square.corners_on(face.plane));
    }
}

/// The top of a solid that nobody can stand on.
fn no_floor(height: f32) -> Face {
    Face {
        low: f32::NEG_INFINITY,
        ..level(Facing::Steep, height)
    }
}

fn level(facing: Facing, height: f32) -> Face {
    Face {
        facing,
        plane: Plane::through(Vec3A::Y * height, Vec2::ZERO),
        low: height,
        high: height,
        tops_solid: facing != Facing::Down,
        is_underside: facing == Facing::Down,
        diagonal: None,
    }
}

/// The top of the cubes under the voxel `air`. For baked cubes, the floor samples know the true
/// surface.
fn top_face(map: &Snapshot, air: IVec3, column: IVec2) -> Face {
    let (baked, under) = (map.baked(), air - IVec3::Y);
    let flat = level(Facing::Walkable, air.y as f32);
    let is_added = map.added().is_some_and(|added| added.get(Voxel(under)));
    let Some(samples) = baked.floor_samples().filter(|_| !is_added) else {
        return flat;
    };
    let sample_at = |y| samples.get(Voxel(air.with_y(y)));
    let is_cut = baked.solid().get(Voxel(air));
    if is_cut && (sample_at(under.y).and_then(FloorSample::walkable_plane)).is_none() {
        return flat;
    }
    // A small probe can leave a face's voxel free, and a large probe blocks voxels above the face.
    let first = air.y - i32::from(is_cut || sample_at(air.y).is_none());
    let (climb, middle) = (baked.climb(), column.as_vec2() + 0.5);
    let unpadded = first - climb.padding as i32;
    let (mut top, mut floor, mut corners) = (None, None, 0);
    for y in (unpadded - climb.step.ceil() as i32..=first).rev() {
        let base = y as f32;
        let Some(sample) = sample_at(y) else {
            top = top.or((y <= unpadded).then_some(base + 1.0));
            continue;
        };
        let top = *top.get_or_insert(base + sample.top());
        if let Some((height, plane)) = sample.walkable_plane()
            && top - (base + height) <= climb.step + plane.gradient.abs().element_sum() + 0.01
        {
            let centre = middle.extend(base + plane.centre).xzy();
            floor = floor.or(Some(Plane::through(centre.into(), plane.gradient)));
            corners |= plane.corners;
        }
    }
    let top = top.unwrap_or(air.y as f32);
    match floor {
        Some(plane) if corners == FloorSample::ALL_CORNERS => Face { plane, ..flat },
        // The floor ends somewhere in this column.
        Some(_) => no_floor(top),
        // A steep face may be the slanted front of a step, which starts at most this far down.
        None => Face {
            low: top - climb.step,
            ..level(Facing::Steep, top)
        },
    }
}
