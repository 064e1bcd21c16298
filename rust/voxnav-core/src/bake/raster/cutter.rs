//! The convex solids that a carving obstacle takes out of a map's polygons.

use glam::{DAffine3, DVec3};

use super::solid::Solid;
use super::tessellation::Tessellation;
use crate::bake::{Bounds, Collider, Outline, Shape};

/// A solid with more faces than this carves whole voxels.
const MOST_FACES: usize = 4096;

/// A face within this many voxels of a cutter's face lies in it.
const COPLANAR: f64 = 0.03;

/// Two unit normals are parallel if the absolute value of their dot product is above this.
const PARALLEL: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CutterFace {
    pub corners: [DVec3; 3],
    /// The outward unit normal.
    pub normal: DVec3,
}

impl CutterFace {
    pub fn is_parallel_to(&self, normal: DVec3) -> bool {
        self.normal.dot(normal).abs() > PARALLEL
    }
}

/// A convex solid in map space.
#[derive(Debug, PartialEq)]
pub struct Cutter(pub Vec<CutterFace>);

impl Cutter {
    /// `None` unless the collider is a finite convex solid with few enough faces.
    pub(super) fn new(collider: &Collider, map_from_world: DAffine3) -> Option<Self> {
        let reach = collider.bounds(map_from_world)?.grown(1.0);
        let solid = Solid::new(collider, map_from_world, reach)?;
        // Don't make the faces of a ball that surely has too many.
        let is_huge = !matches!(*collider.shape, Shape::Cylinder { .. })
            && solid.is_round()
            && reach.size().max_element() > (MOST_FACES / 64) as f64;
        let mut faces = Vec::new();
        let mut add = |corners| {
            let triangle = solid.to_map.place(corners).filter(|it| it.has_area());
            faces.extend(triangle.map(|triangle| CutterFace {
                corners: triangle.corners(),
                normal: triangle.normal.normalize(),
            }));
        };
        match Tessellation::new(&collider.shape, map_from_world * collider.world_from_shape) {
            _ if is_huge => return None,
            Some(round) => round.visit(reach, &mut add),
            None => solid.faces.iter().copied().for_each(add),
        }
        (4..=MOST_FACES)
            .contains(&faces.len())
            .then_some(Self(faces))
    }

    /// The same solid within a box: without the faces whose planes have all of the box behind them.
    pub fn within(&self, bounds: Bounds) -> Self {
        let (centre, half) = (bounds.centre(), bounds.size() / 2.0 + COPLANAR);
        let cuts = |face: &&CutterFace| {
            face.normal.dot(centre - face.corners[0]) + face.normal.abs().dot(half) > 0.0
        };
        Self(self.0.iter().filter(cuts).copied().collect())
    }

    /// Appends the parts of a polygon that are outside the solid, and returns whether any was inside.
    pub fn subtract_from(&self, outline: Outline, outside: &mut Vec<Outline>) -> bool {
        let normal = outline.normal();
        // A wall's face that the cutter ends in is removed. A floor that it stands on is kept.
        let height = |face: &CutterFace, at: DVec3| {
            let grown = match face.is_parallel_to(normal) {
                true => COPLANAR.copysign(face.normal.dot(normal)),
                false => 0.0,
            };
            face.normal.dot(at - face.corners[0]) - grown
        };
        let (first, mut inside) = (outside.len(), outline.clone());
        for face in &self.0 {
            if inside.0.iter().all(|at| height(face, *at) > -1e-6) {
                outside.truncate(first);
                outside.push(outline);
                return false;
            }
            if inside.0.iter().any(|at| height(face, *at) > 1e-6) {
                outside.push(inside.under(|at| -height(face, at)));
                inside = inside.under(|at| height(face, at));
            }
        }
        true
    }
}
