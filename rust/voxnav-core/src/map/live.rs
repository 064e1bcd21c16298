//! The bake with its edits on top.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::FxHashSet;

use super::{Edits, Layer, Selection, Snapshot};
use crate::bake::BakedMap;
use crate::voxel::{BitGrid, Brick, Chunk, Voxel};

/// Edits only note what they changed, so any number of them cost one new snapshot.
pub struct LiveMap {
    snapshot: Snapshot,
    edits: Option<Arc<Edits>>,
    /// The chunks that were edited since the snapshot was taken.
    dirty: FxHashSet<IVec3>,
}

impl LiveMap {
    pub fn new(baked: Arc<BakedMap>) -> Self {
        Self {
            snapshot: Snapshot::new(baked),
            edits: None,
            dirty: FxHashSet::default(),
        }
    }

    pub fn baked(&self) -> &Arc<BakedMap> {
        &self.snapshot.baked
    }

    /// From 0, free, to 1, solid. Outside the map it is 0.
    pub fn blocking(&self, voxel: Voxel) -> f32 {
        let edited = self.edits.as_ref().and_then(|edits| edits.value(voxel));
        edited.unwrap_or_else(|| self.baked().solid().get(voxel).into())
    }

    /// Gives voxels a value from 0 to 1, or with `None` their baked one again. It returns whether
    /// anything may have changed.
    pub fn edit(&mut self, selection: &Selection, value: Option<f32>) -> bool {
        let dimensions = self.snapshot.dimensions();
        let edits = self
            .edits
            .get_or_insert_with(|| Arc::new(Edits::none(dimensions)));
        let changed = Arc::make_mut(edits).set(selection, value);
        self.dirty.extend(&changed);
        !changed.is_empty()
    }

    pub fn snapshot(&mut self) -> &Snapshot {
        if let Some(edits) = self.edits.as_ref().filter(|_| !self.dirty.is_empty()) {
            let Snapshot {
                baked,
                solid,
                added,
                costs,
            } = &mut self.snapshot;
            let (mut new_solid, mut new_added) = (
                solid.as_deref().unwrap_or(baked.solid()).clone(),
                added
                    .as_deref()
                    .cloned()
                    .unwrap_or_else(|| BitGrid::empty(baked.solid().dimensions())),
            );
            let mut solid_changed = false;
            for at in self.dirty.drain() {
                let voxels = |brick, wanted: fn(&&Layer) -> bool| {
                    let layers = edits.layers(at * 8 + brick).iter().filter(wanted);
                    layers.fold(Brick::EMPTY, |all, layer| all | layer.voxels)
                };
                let made_solid = |brick| voxels(brick, |layer| layer.value == 1.0);
                let chunk = Chunk::pack(|brick| {
                    *baked.solid().brick(at * 8 + brick) & !voxels(brick, |_| true)
                        | made_solid(brick)
                });
                // An edit of costs alone leaves the chunk, and with it the views, as they are.
                if chunk.as_ref() != new_solid.chunk(at) {
                    new_solid.set_chunk(at, chunk);
                    solid_changed = true;
                }
                new_added.set_chunk(at, Chunk::pack(made_solid));
            }
            if solid_changed {
                *solid = Some(Arc::new(new_solid));
            }
            *added = Some(Arc::new(new_added));
            *costs = edits.has_costs().then(|| edits.clone());
        }
        &self.snapshot
    }
}
