//! Lays a map's edits and obstacles over the polygons of its bake.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{Effect, Layer, Layers, Owner, Snapshot, carving};
use crate::bake::{Cutter, Footprint};
use crate::geometry::Geometry;
use crate::voxel::{Brick, Chunk};

pub(super) struct LayeredGeometry<'a> {
    /// Its solid voxels are up to date, and its geometry is not.
    pub snapshot: &'a Snapshot,
    pub edits: &'a Layers,
    pub marks: &'a Layers,
    pub obstacles: &'a FxHashMap<Owner, (Footprint, Effect)>,
    /// Whether a voxel that has baked polygons may have been freed.
    pub has_cuts: bool,
}

impl LayeredGeometry<'_> {
    /// The geometry with the `dirty` bricks of each chunk made again, if that changes it.
    pub fn updated(&self, dirty: &[(IVec3, Brick)]) -> Option<Geometry> {
        let (mut geometry, mut has_changed) = (self.snapshot.geometry().clone(), false);
        for &(at, bricks) in dirty {
            let mut rims = FxHashMap::default();
            has_changed |= geometry.detail.rewrite(at, bricks, |brick, words| {
                let (cubes, rim) = self.baked_part(brick, words);
                rims.extend((!rim.is_empty()).then_some((brick, rim)));
                cubes | self.added_part(brick, words)
            });
            let (solid, old) = (self.snapshot.solid(), geometry.voxels.chunk(at));
            let voxels = match self.has_cuts {
                false => solid.chunk(at).cloned(),
                true => Chunk::patched(old, bricks, |brick| {
                    let brick = at * 8 + brick;
                    *solid.brick(brick) | rims.get(&brick).copied().unwrap_or_default()
                }),
            };
            let passing = |brick| self.passing(at * 8 + brick);
            let is_passed = self
                .marks
                .occupied(at)
                .ones()
                .any(|brick| !passing(brick).is_empty());
            let settled = match voxels.as_ref().filter(|_| is_passed) {
                None => voxels.clone(),
                Some(all) => Chunk::patched(geometry.settled.chunk(at), bricks, |brick| {
                    *all.brick(brick) & !passing(brick)
                }),
            };
            for (grid, chunk) in [
                (&mut geometry.voxels, voxels),
                (&mut geometry.settled, settled),
            ] {
                if chunk.as_ref() != grid.chunk(at) {
                    grid.set_chunk(at, chunk);
                    has_changed = true;
                }
            }
        }
        let moving = self.obstacles.values().filter(|(it, _)| it.has_margin());
        geometry.moving = moving
            .filter_map(|(it, _)| it.bounds())
            .map(|(low, high)| (low.0, high.0))
            .collect();
        (has_changed || geometry.moving != self.snapshot.geometry().moving).then_some(geometry)
    }

    fn footprint(&self, mark: &Layer) -> Option<&Footprint> {
        Some(&self.obstacles.get(&mark.owner?)?.0)
    }

    /// The voxels of a brick that only obstacles under way make solid.
    fn passing(&self, brick: IVec3) -> Brick {
        let (mut passing, mut settled) = (Brick::EMPTY, *self.snapshot.baked.solid().brick(brick));
        let layers = self.edits.of(brick).iter().chain(self.marks.of(brick));
        for layer in layers.filter(|layer| layer.value == 1.0) {
            match self.footprint(layer).is_some_and(Footprint::has_margin) {
                true => passing |= layer.voxels,
                false => settled |= layer.voxels,
            }
        }
        passing & !settled
    }

    /// The baked voxels of a brick that are no longer solid.
    fn freed(&self, brick: IVec3) -> Brick {
        *self.snapshot.baked.solid().brick(brick) & !*self.snapshot.solid().brick(brick)
    }

    /// Appends what is left of a brick's baked polygons. Returns the baked voxels that are whole
    /// cubes, and the rim: the freed voxels in which some surface is left.
    fn baked_part(&self, brick: IVec3, words: &mut Vec<u32>) -> (Brick, Brick) {
        let (baked, detail) = (
            self.snapshot.baked.solid().brick(brick),
            self.snapshot.baked.detail(),
        );
        let solid = *baked & *self.snapshot.solid().brick(brick);
        let (polygons, cubes) = (detail.words(brick), detail.cubes_among(&solid, brick));
        if !self.has_cuts || polygons.is_empty() {
            words.extend(polygons);
            return (cubes, Brick::EMPTY);
        }
        let freed = self.freed(brick);
        if freed.is_empty() {
            words.extend(polygons);
        } else if let Some(cutters) = self.cutters(brick, freed) {
            carving::carve(brick, polygons, &cutters, freed, words);
        } else {
            return (solid, Brick::EMPTY);
        }
        let beside = |step: IVec3| {
            let freed = self.freed(brick + step);
            freed
                .shifted_x(7 * step.x)
                .shifted_yz(7 * step.y, 7 * step.z)
        };
        let sides = IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let bare = solid & sides.fold(freed.widened(), |all, step| all | beside(step));
        let touched = carving::touched(brick, words, bare | freed);
        (cubes | bare & !touched, freed & touched)
    }

    /// The solids that were carved out of a brick, or `None` if whole voxels were.
    fn cutters(&self, brick: IVec3, freed: Brick) -> Option<Vec<&Cutter>> {
        let frees = |layer: &&Layer| layer.value < 1.0 && !(layer.voxels & freed).is_empty();
        if self
            .edits
            .of(brick)
            .iter()
            .filter(frees)
            .any(|edit| !edit.is_cost())
        {
            return None;
        }
        let mut all = Vec::new();
        for mark in self
            .marks
            .of(brick)
            .iter()
            .filter(frees)
            .filter(|it| it.carves)
        {
            all.extend(self.footprint(mark)?.cutters()?);
        }
        Some(all)
    }

    /// Appends the polygons of a brick's solid obstacles. Returns the added voxels that are whole
    /// cubes: those of edits, of trails, and of obstacles that have no polygons here.
    fn added_part(&self, brick: IVec3, words: &mut Vec<u32>) -> Brick {
        let mut cubes = Brick::EMPTY;
        let layers = self.edits.of(brick).iter().chain(self.marks.of(brick));
        for layer in layers.filter(|layer| layer.value == 1.0) {
            match self
                .footprint(layer)
                .map(|footprint| footprint.words(brick))
            {
                None | Some([]) => cubes |= layer.voxels,
                Some(own) => words.extend(own),
            }
        }
        cubes & *self.snapshot.solid().brick(brick)
    }
}
