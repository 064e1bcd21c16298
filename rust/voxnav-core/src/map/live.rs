//! The mutable map: the bake, its edits and its obstacles. Each is a layer over the previous one,
//! so removing a layer restores what was under it.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::layered_geometry::LayeredGeometry;
use super::{Change, Changes, Effect, Journal, Layer, Layers, Owner, Selection, Snapshot};
use crate::area::{Area, Areas};
use crate::bake::{BakedMap, Footprint, Patch, voxels_of_tile};
use crate::voxel::{BitGrid, Brick, Chunk, Masks, Voxel, box_coords};

/// A change only marks bricks as dirty, so any number of changes cost one new snapshot.
pub struct LiveMap {
    /// The bake as it was before any region was rebaked.
    original: Arc<BakedMap>,
    snapshot: Snapshot,
    edits: Layers,
    /// The obstacles, and their trails.
    marks: Layers,
    obstacles: FxHashMap<Owner, (Footprint, Effect)>,
    /// The bricks that were touched since the snapshot was taken.
    dirty: Masks,
    /// Whether an edit or an obstacle has ever freed voxels.
    has_cuts: bool,
    pub changes: Changes,
    pub journal: Journal,
}

impl LiveMap {
    pub fn new(baked: Arc<BakedMap>) -> Self {
        let none = Layers::none(baked.solid().dimensions());
        Self {
            snapshot: Snapshot::new(baked.clone()),
            original: baked,
            edits: none.clone(),
            marks: none,
            obstacles: FxHashMap::default(),
            dirty: Masks::default(),
            has_cuts: false,
            changes: Changes::default(),
            journal: Journal::default(),
        }
    }

    pub fn original(&self) -> &Arc<BakedMap> {
        &self.original
    }

    /// The bake with its rebaked regions.
    pub fn baked(&self) -> &Arc<BakedMap> {
        &self.snapshot.baked
    }

    /// Whether the map has edits, which a new bake would discard.
    pub fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    /// A voxel's blocking value, from 0 (free) to 1 (solid). It is 0 outside the map.
    pub fn blocking(&self, voxel: Voxel) -> f32 {
        let brick = voxel.0 >> Brick::SHIFT;
        let is_here = |layer: &&Layer| layer.voxels.get(voxel.0);
        let marks = self.marks.of(brick).iter().filter(is_here);
        let edits = self.edits.of(brick).iter().filter(is_here);
        let under = if marks.clone().any(|mark| mark.carves) {
            0.0
        } else {
            let is_replaced = edits.clone().any(|edit| !edit.is_cost());
            let is_solid = !is_replaced && self.snapshot.baked.solid().get(voxel);
            edits.fold(f32::from(is_solid), |highest, edit| highest.max(edit.value))
        };
        marks.fold(under, |highest, mark| highest.max(mark.value))
    }

    /// Gives voxels a blocking value from 0 to 1, or restores their baked value with `None`, and
    /// erases the trails there. A cost leaves solid voxels solid. Returns whether anything may have
    /// changed.
    pub fn edit(&mut self, selection: &Selection, value: Option<f32>) -> bool {
        self.has_cuts |= value == Some(0.0);
        let mut has_changed = false;
        let mut touch = |at, bricks: Brick| {
            if !bricks.is_empty() {
                has_changed = true;
                self.dirty.add_group(at, bricks);
            }
        };
        self.edits.paint(selection, value, &mut touch);
        let has_marks = !self.marks.is_empty();
        for (at, bricks) in selection.chunks().take_while(|_| has_marks) {
            let wipe = |brick, layers: &mut Vec<Layer>| {
                let is_wiped = |mark: &&mut Layer| mark.owner.is_none() && mark.yields_to(value);
                for trail in layers.iter_mut().filter(is_wiped) {
                    trail.voxels = trail.voxels & !selection.voxels_in(brick);
                }
            };
            let marked = bricks & self.marks.occupied(at);
            touch(at, self.marks.rewrite(at, marked, wipe));
        }
        if has_changed {
            self.record_change(
                selection.bounds(),
                None,
                value != Some(0.0),
                value != Some(1.0),
            );
        }
        has_changed
    }

    /// Replaces regions by their rebaked contents. Edits and obstacles are kept.
    pub fn rebake(&mut self, patch: &Patch) {
        self.snapshot.baked = Arc::new(patch.applied_to(&self.snapshot.baked));

        for (at, bricks) in patch.bricks() {
            self.dirty.add_group(at, bricks);
        }
        self.record_change(patch.bounds(), None, true, true);
    }

    /// Replaces the bake by one of the same dimensions, which shares most of its tiles.
    pub fn replace_tiles(&mut self, baked: Arc<BakedMap>) {
        let before = std::mem::replace(&mut self.snapshot.baked, baked.clone());
        let (mut solid, mut geometry) = (
            BitGrid::clone(&self.snapshot.solid),
            self.snapshot.geometry().clone(),
        );
        for at in baked.unshared_tiles(&before) {
            let is_layered = |at| !(self.edits.occupied(at) | self.marks.occupied(at)).is_empty();
            // A cut lays bare the inside of a solid in the next tile too.
            let reach = i32::from(self.has_cuts);
            if box_coords(at - reach, at + reach).any(is_layered) {
                self.dirty.add_group(at, Brick::FULL);
            } else {
                for grid in [&mut solid, &mut geometry.voxels, &mut geometry.settled] {
                    grid.set_chunk(at, baked.solid().chunk(at).cloned());
                }
                let detail = baked.detail();
                geometry
                    .detail
                    .set_chunk(at, detail.chunks().at(at).cloned());
                (geometry.detail.marked_cubes_mut())
                    .set_chunk(at, detail.marked_cubes().chunk(at).cloned());
            }
            let (low, high) = voxels_of_tile(at);
            self.record_change((Voxel(low), Voxel(high)), None, true, baked.has_tile(at));
        }
        geometry.unknown = baked.unknown().cloned();
        (self.snapshot.solid, self.snapshot.geometry) = (Arc::new(solid), Arc::new(geometry));
        self.original = baked;
    }

    /// Adds or moves an obstacle, or removes it with `None`.
    pub fn place(&mut self, owner: Owner, new: Option<(Footprint, Effect)>) {
        if self.obstacles.get(&owner) == new.as_ref() {
            return;
        }
        if let Some((footprint, effect)) = self.obstacles.remove(&owner) {
            let leaves_trail = new.as_ref().is_some_and(|(to, new)| {
                effect.leaves_trail && new.leaves_trail && !to.has_same_voxels(&footprint)
            });
            self.mark(&footprint, |_, layers| {
                if let Some(index) = layers.iter().position(|mark| mark.owner == Some(owner)) {
                    let trail = Layer {
                        owner: None,
                        ..layers.remove(index)
                    };
                    if leaves_trail {
                        trail.join(layers);
                    }
                }
            });
            if let Some(bounds) = footprint.bounds().filter(|_| !leaves_trail) {
                self.record_change(bounds, Some(owner), effect.carves, effect.value > 0.0);
            }
        }
        if let Some((footprint, effect)) = new {
            self.has_cuts |= effect.carves;
            self.mark(&footprint, |voxels, layers| {
                layers.push(Layer {
                    voxels,
                    value: effect.value,
                    owner: Some(owner),
                    carves: effect.carves,
                });
            });
            if let Some(bounds) = footprint.bounds() {
                self.record_change(bounds, Some(owner), effect.value > 0.0, effect.carves);
            }
            self.obstacles.insert(owner, (footprint, effect));
        }
    }

    /// Replaces the areas, of which some have gone and some have come. One that has changed is among both.
    pub fn set_areas(&mut self, areas: Areas, gone: &[Area], come: &[Area]) {
        self.snapshot.areas = Arc::new(areas);
        for (areas, has_come) in [(gone, false), (come, true)] {
            for (area, solid) in areas
                .iter()
                .flat_map(|area| area.solids.iter().map(move |it| (area, it)))
            {
                let [low, high] = [solid.low, solid.high].map(|at| Voxel(at.floor().as_ivec3()));
                self.changes.add(Change {
                    low,
                    high,
                    owner: None,
                    may_close: has_come,
                    may_open: !has_come,
                    is_link: false,
                    area: Some(area.params.clone()),
                });
            }
        }
    }

    /// The lowest and the highest voxel of an obstacle that is on the map.
    pub fn bounds_of(&self, owner: Owner) -> Option<(Voxel, Voxel)> {
        self.obstacles.get(&owner)?.0.bounds()
    }

    /// Calls `change` with the voxels of each brick of a footprint, and that brick's obstacle
    /// layers.
    fn mark(&mut self, footprint: &Footprint, mut change: impl FnMut(Brick, &mut Vec<Layer>)) {
        for (at, chunk) in footprint.chunks() {
            let rewrite = |brick, layers: &mut _| change(*chunk.brick(brick), layers);
            let changed = self.marks.rewrite(at, *chunk.occupied(), rewrite);
            self.dirty.add_group(at, changed);
        }
    }

    fn record_change(
        &mut self,
        (low, high): (Voxel, Voxel),
        owner: Option<Owner>,
        may_close: bool,
        may_open: bool,
    ) {
        self.changes.add(Change {
            low,
            high,
            owner,
            may_close,
            may_open,
            is_link: false,
            area: None,
        });
    }

    pub fn snapshot(&mut self) -> &Snapshot {
        if !self.dirty.is_empty() {
            let dirty = std::mem::take(&mut self.dirty).into_groups();
            self.update_solid(&dirty);
            self.update_costs(&dirty);
            self.update_geometry(dirty);
        }
        &self.snapshot
    }

    fn carved(&self, brick: IVec3) -> Brick {
        union(self.marks.of(brick), |mark| mark.carves)
    }

    /// The voxels of a brick that edits and obstacles make solid.
    fn added(&self, brick: IVec3) -> Brick {
        let solid_of = |layers: &Layers| union(layers.of(brick), |layer| layer.value == 1.0);
        solid_of(&self.edits) & !self.carved(brick) | solid_of(&self.marks)
    }

    fn solid(&self, brick: IVec3) -> Brick {
        let replaced = union(self.edits.of(brick), |edit| !edit.is_cost()) | self.carved(brick);
        *self.snapshot.baked.solid().brick(brick) & !replaced | self.added(brick)
    }

    /// Keeps the same grids if only costs changed, so that the views stay valid.
    fn update_solid(&mut self, dirty: &[(IVec3, Brick)]) {
        let settled = |grid: &Arc<BitGrid>, voxels: fn(&Self, IVec3) -> Brick| {
            let mut grid = grid.clone();
            for &(at, bricks) in dirty {
                let chunk =
                    Chunk::patched(grid.chunk(at), bricks, |brick| voxels(self, at * 8 + brick));
                if chunk.as_ref() != grid.chunk(at) {
                    Arc::make_mut(&mut grid).set_chunk(at, chunk);
                }
            }
            grid
        };
        (self.snapshot.solid, self.snapshot.added) = (
            settled(&self.snapshot.solid, Self::solid),
            settled(&self.snapshot.added, Self::added),
        );
    }

    /// Keeps the same geometry if nothing in it changed, so that the views stay valid.
    fn update_geometry(&mut self, mut dirty: Vec<(IVec3, Brick)>) {
        let has_cuts = self.has_cuts && !self.snapshot.baked.detail().is_empty();
        if has_cuts {
            // A cut lays bare the inside of a solid, in the next brick too.
            let mut masks = Masks::default();
            dirty
                .into_iter()
                .for_each(|(at, bricks)| masks.add_group(at, bricks));
            dirty = masks
                .widened(self.snapshot.dimensions().coarser(Brick::SHIFT))
                .into_groups();
        }
        let layered = LayeredGeometry {
            snapshot: &self.snapshot,
            edits: &self.edits,
            marks: &self.marks,
            obstacles: &self.obstacles,
            has_cuts,
        };
        if let Some(geometry) = layered.updated(&dirty) {
            self.snapshot.geometry = Arc::new(geometry);
        }
    }

    fn update_costs(&mut self, dirty: &[(IVec3, Brick)]) {
        let mut costs = Layers::clone(&self.snapshot.costs);
        for &(at, bricks) in dirty {
            if self.marks.occupied(at).is_empty() {
                costs.share_costs(at, &self.edits);
                continue;
            }
            // The chunk may have been shared with the edits, in which case it also has layers that
            // are not costs.
            costs.rewrite(at, bricks | costs.costless(at), |brick, layers| {
                let uncarved = self.edits.of(brick).iter().map(|edit| Layer {
                    voxels: edit.voxels & !self.carved(brick),
                    ..*edit
                });
                let all = uncarved.chain(self.marks.of(brick).iter().copied());
                layers.clear();
                layers.extend(all.filter(Layer::is_cost));
            });
        }
        if costs
            .cost_differences(&self.snapshot.costs)
            .next()
            .is_some()
        {
            self.snapshot.costs = Arc::new(costs);
        }
    }
}

fn union(layers: &[Layer], is_wanted: impl Fn(&&Layer) -> bool) -> Brick {
    let wanted = layers.iter().filter(is_wanted);
    wanted.fold(Brick::EMPTY, |all, layer| all | layer.voxels)
}
