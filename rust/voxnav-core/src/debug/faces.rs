//! The outer faces of a set of voxels, merged into rectangles within each brick.

use glam::{IVec3, Vec2};

use super::{DebugColor, Face};
use crate::bake::{Cancelled, Progress};
use crate::voxel::{BitGrid, Brick, Dimensions, Voxel, box_coords};

/// Past this many faces, a set is drawn with a cube for each brick instead.
const MOST_FACES: usize = 120_000;

/// How far faces are offset outward, in voxels, to avoid z-fighting with the level's own faces.
const FACE_OFFSET: f32 = 0.03;

/// The brightness of faces perpendicular to x, y and z. Debug meshes are unlit.
const SHADES: [f32; 3] = [0.8, 1.0, 0.62];

pub(super) struct FaceMesher<'a> {
    /// The lowest and the highest voxel to draw.
    pub window: (IVec3, IVec3),
    /// The colour of a voxel of the set. Neighbours have the same.
    pub color: &'a dyn Fn(IVec3) -> DebugColor,
    /// Whether the faces on the window's sides are drawn.
    pub has_walls: bool,
    /// The distance between grid lines, in voxels.
    pub pitch: f32,
    pub progress: &'a Progress,
}

impl FaceMesher<'_> {
    /// The outer faces of a set of voxels. `set` returns the voxels of the brick at the given brick
    /// coordinates.
    pub fn faces(&self, set: &dyn Fn(IVec3) -> Brick) -> Result<Vec<Face>, Cancelled> {
        let (low, high) = self.window;
        let shown = |at: IVec3| {
            let window = Brick::filled(low - at * 8, high - at * 8);
            if window.is_empty() {
                window
            } else {
                window & set(at)
            }
        };
        let mut faces = Vec::new();
        for at in box_coords(low >> 3, high >> 3) {
            self.progress.check()?;
            self.add_brick(at, &shown, &mut faces);
            if faces.len() > MOST_FACES {
                return self.coarse_faces(&shown);
            }
        }
        Ok(faces)
    }

    fn coarse_faces(&self, set: &dyn Fn(IVec3) -> Brick) -> Result<Vec<Face>, Cancelled> {
        let window = (self.window.0 >> 3, self.window.1 >> 3);
        let Ok(dimensions) = Dimensions::new(window.1 + 1) else {
            return Ok(Vec::new());
        };
        // Free space reaches into nearly every brick, so its cubes are the bricks that are mostly free.
        let least = if self.has_walls { 1 } else { 384 };
        let bricks = box_coords(window.0, window.1)
            .take_while(|_| self.progress.check().is_ok())
            .filter(|at| set(*at).count() >= least);
        let bricks = BitGrid::from_voxels(dimensions, bricks.map(Voxel));
        let color = |at: IVec3| (self.color)(at * 8 + set(at).ones().next().unwrap_or_default());
        let faces = FaceMesher {
            window,
            pitch: 1.0,
            color: &color,
            ..*self
        }
        .faces(&|at| *bricks.brick(at))?;
        Ok(faces
            .into_iter()
            .map(|face| Face {
                corner: face.corner * 8.0,
                sides: face.sides.map(|side| side * 8.0),
                ..face
            })
            .collect())
    }

    fn add_brick(&self, at: IVec3, set: &dyn Fn(IVec3) -> Brick, faces: &mut Vec<Face>) {
        let own = set(at);
        for (axis, sign) in (0..3)
            .flat_map(|axis| [(axis, 1), (axis, -1)])
            .take_while(|_| !own.is_empty())
        {
            let shifted = |brick: Brick, by: i32| {
                let by = IVec3::AXES[axis] * by;
                brick.shifted_x(by.x).shifted_yz(by.y, by.z)
            };
            let mut bare = own
                & !(shifted(own, -sign) | shifted(set(at + IVec3::AXES[axis] * sign), 7 * sign));
            let across = [(axis + 1) % 3, (axis + 2) % 3];
            while let Some(first) = bare.ones().next() {
                let mut last = first;
                for along in across {
                    while last[along] < 7
                        && (Brick::filled(first, last + IVec3::AXES[along]) & !bare).is_empty()
                    {
                        last[along] += 1;
                    }
                }
                bare = bare & !Brick::filled(first, last);
                let edge = if sign > 0 {
                    self.window.1
                } else {
                    self.window.0
                };
                if !self.has_walls && (at * 8 + first)[axis] == edge[axis] {
                    continue;
                }
                let (mut corner, size) = ((at * 8 + first).as_vec3(), (last - first + 1).as_vec3());
                corner[axis] += if sign > 0 {
                    1.0 + FACE_OFFSET
                } else {
                    -FACE_OFFSET
                };
                faces.push(Face {
                    corner,
                    sides: across.map(|along| IVec3::AXES[along].as_vec3() * size),
                    color: (self.color)(at * 8 + first).shaded(SHADES[axis]),
                    grid: [corner, corner + size]
                        .map(|point| Vec2::from(across.map(|along| point[along])) / self.pitch),
                });
            }
        }
    }
}
