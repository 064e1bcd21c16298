//! The colliders of a streamed level, in the grid's space, sorted by place.

use std::sync::Arc;

use glam::{DAffine3, DVec3, IVec2, IVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::bake::{Bounds, Collider, Mesh, Shape};
use crate::voxel::{Chunk, box_coords};

/// The side of a cell of the index, in voxels.
const CELL: f64 = 256.0;

/// A body that spreads over more cells than this is looked at for every tile.
const MOST_CELLS: f64 = 64.0;

/// A mesh of more triangles than this is divided by tile. Baking a tile then reads only the triangles
/// near it, and a change of the mesh makes only the tiles stale in which it differs.
const MOST_TRIANGLES: usize = 2048;

/// Stands for infinity, and can be computed with.
const FAR: f64 = 1e12;

/// Identifies a body, or whatever else has colliders that come and go together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BodyId(pub u64);

struct Piece {
    collider: Collider,
    bounds: Bounds,
}

impl Piece {
    fn new(collider: Collider) -> Option<Self> {
        let (all, own) = (
            Bounds::new(DVec3::splat(-FAR), DVec3::splat(FAR)),
            collider.bounds(DAffine3::IDENTITY),
        );
        let is_upright = collider.world_from_shape.y_axis.normalize().y > 1.0 - 1e-9;
        let bounds = match *collider.shape {
            // These two fill the space under them.
            Shape::HeightMap(_) if is_upright => {
                own.map(|it| Bounds::new(it.low.with_y(-FAR), it.high))?
            }
            Shape::HeightMap(_) | Shape::HalfSpace { .. } if collider.is_valid() => all,
            _ => own?,
        };
        Some(Self { collider, bounds })
    }

    fn key(&self) -> [[u64; 3]; 2] {
        [self.bounds.low, self.bounds.high].map(|it| it.to_array().map(f64::to_bits))
    }

    fn is_same(&self, other: &Self) -> bool {
        let (own, its) = (&self.collider, &other.collider);
        let has_same_shape = match (&*own.shape, &*its.shape) {
            _ if Arc::ptr_eq(&own.shape, &its.shape) => true,
            (Shape::Mesh(a), Shape::Mesh(b)) => {
                a.is_two_sided() == b.is_two_sided() && a.triangles() == b.triangles()
            }
            (Shape::HeightMap(a), Shape::HeightMap(b)) => a.is_same(b),
            (Shape::Box { half_extents: a }, Shape::Box { half_extents: b }) => a == b,
            _ => false,
        };
        has_same_shape
            && (own.world_from_shape, own.starts_links) == (its.world_from_shape, its.starts_links)
    }
}

fn divided(collider: Collider) -> Vec<Collider> {
    let Shape::Mesh(mesh) = &*collider.shape else {
        return vec![collider];
    };
    let mut by_tile = FxHashMap::<IVec3, Vec<[Vec3; 3]>>::default();
    let is_large = |it: Bounds| it.size().max_element() > f64::from(Chunk::SIDE) / 2.0;
    if mesh.triangles().len() > MOST_TRIANGLES
        && collider.bounds(DAffine3::IDENTITY).is_some_and(is_large)
    {
        for corners in mesh.triangles() {
            let at = collider
                .world_from_shape
                .transform_point3(corners[0].as_dvec3());
            by_tile
                .entry((at / f64::from(Chunk::SIDE)).floor().as_ivec3())
                .or_default()
                .push(*corners);
        }
    }
    let mut parts: Vec<_> = by_tile.into_iter().collect();
    parts.sort_unstable_by_key(|it| it.0.to_array());
    let part = |(_, triangles)| Collider {
        shape: Arc::new(Shape::Mesh(Mesh::new(triangles, mesh.is_two_sided()))),
        ..collider.clone()
    };
    match parts.len() {
        0 | 1 => vec![collider],
        _ => parts.into_iter().map(part).collect(),
    }
}

#[derive(Default)]
pub(super) struct Level {
    bodies: FxHashMap<BodyId, (Bounds, Vec<Piece>)>,
    /// The key `None` has the bodies that spread far.
    cells: FxHashMap<Option<IVec2>, Vec<BodyId>>,
}

fn cells_under(bounds: Bounds) -> impl Iterator<Item = Option<IVec2>> {
    let [low, high] =
        [bounds.low, bounds.high].map(|it| (it.xz() / CELL).floor().map(|it| it.clamp(-1e9, 1e9)));
    box_coords(low.as_ivec2().extend(0), high.as_ivec2().extend(0)).map(|at| Some(at.truncate()))
}

fn cells_of_body(bounds: Bounds) -> Vec<Option<IVec2>> {
    match (bounds.size().xz() / CELL + 1.0).element_product() <= MOST_CELLS {
        true => cells_under(bounds).collect(),
        false => vec![None],
    }
}

impl Level {
    /// Replaces a body's colliders, and adds the boxes in which they differ to `changed`. Returns the
    /// box round the body, if it has any.
    pub fn set(
        &mut self,
        id: BodyId,
        colliders: Vec<Collider>,
        changed: &mut Vec<Bounds>,
    ) -> Option<Bounds> {
        let mut old = FxHashMap::<_, Vec<Piece>>::default();
        if let Some((bounds, pieces)) = self.bodies.remove(&id) {
            for cell in cells_of_body(bounds) {
                let ids = self.cells.entry(cell).or_default();
                ids.retain(|it| *it != id);
                if ids.is_empty() {
                    self.cells.remove(&cell);
                }
            }
            pieces
                .into_iter()
                .for_each(|it| old.entry(it.key()).or_default().push(it));
        }
        let pieces: Vec<_> = colliders
            .into_iter()
            .flat_map(divided)
            .filter_map(Piece::new)
            .collect();
        for piece in &pieces {
            let same = old
                .get_mut(&piece.key())
                .and_then(|all| all.extract_if(.., |it| it.is_same(piece)).next());
            changed.extend(same.is_none().then_some(piece.bounds));
        }
        changed.extend(old.values().flatten().map(|it| it.bounds));
        let bounds = pieces.iter().map(|it| it.bounds).reduce(Bounds::union)?;
        cells_of_body(bounds)
            .into_iter()
            .for_each(|cell| self.cells.entry(cell).or_default().push(id));
        self.bodies.insert(id, (bounds, pieces));
        Some(bounds)
    }

    /// The colliders that may reach one of some boxes, in an order that doesn't depend on the boxes.
    pub fn colliders_in(&self, boxes: &[Bounds]) -> Vec<Collider> {
        let cells = boxes.iter().flat_map(|it| cells_under(*it)).chain([None]);
        let mut ids: Vec<_> = cells
            .filter_map(|cell| self.cells.get(&cell))
            .flatten()
            .collect();
        ids.sort_unstable();
        ids.dedup();
        let is_near = |bounds: Bounds| boxes.iter().any(|it| it.overlaps(bounds));
        let bodies = ids
            .into_iter()
            .map(|id| &self.bodies[id])
            .filter(|it| is_near(it.0));
        let pieces = bodies.flat_map(|it| &it.1).filter(|it| is_near(it.bounds));
        pieces.map(|it| it.collider.clone()).collect()
    }
}
