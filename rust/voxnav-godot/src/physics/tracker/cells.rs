//! Divides a GridMap into blocks of cells, so that a change of one cell has only its block read again.

use std::collections::HashMap;

use godot::prelude::*;
use voxnav_core::tiled::BodyId;

use super::fingerprint::hash_of;

/// A block has two to this power of cells along a side.
const SHIFT: i32 = 4;
/// A look at this many cells is as much work as one at a body.
const CELLS_PER_LOOK: usize = 48;

#[derive(Default)]
pub(super) struct Blocks {
    /// The cells as scenes store them: two numbers for the place, and one for the item and its turn.
    stored: PackedInt32Array,
    hashes: HashMap<BodyId, u64>,
}

fn stored(grid_map: &Gd<Node3D>) -> PackedInt32Array {
    let data = grid_map.get("data").try_to::<VarDictionary>().ok();
    data.and_then(|it| it.get("cells")?.try_to().ok())
        .unwrap_or_default()
}

impl Blocks {
    pub fn cost(&self) -> usize {
        self.stored.len() / 3 / CELLS_PER_LOOK
    }

    pub fn matches(&self, grid_map: &Gd<Node3D>) -> bool {
        stored(grid_map).as_slice() == self.stored.as_slice()
    }

    pub fn ids(&self) -> impl Iterator<Item = BodyId> {
        self.hashes.keys().copied()
    }

    /// Takes the present cells, and returns those of each block that differs, or of `all` blocks.
    pub fn update(&mut self, grid_map: &Gd<Node3D>, all: bool) -> Vec<(BodyId, Vec<Vector3i>)> {
        self.stored = stored(grid_map);
        let mut blocks = HashMap::<[i32; 3], (u64, Vec<Vector3i>)>::new();
        for numbers @ [xy, z, _] in self.stored.as_slice().as_chunks().0 {
            let cell = [*xy, *xy >> 16, *z].map(|it| i32::from(it as i16));
            let block = blocks.entry(cell.map(|it| it >> SHIFT)).or_default();
            block.0 = block.0.wrapping_add(hash_of(numbers));
            block.1.push(Vector3i::from_array(cell));
        }
        let (mut before, mut changed) = (std::mem::take(&mut self.hashes), Vec::new());
        for (at, (hash, cells)) in blocks {
            let id = BodyId(hash_of((grid_map.instance_id(), at)));
            self.hashes.insert(id, hash);
            changed.extend((before.remove(&id) != Some(hash) || all).then_some((id, cells)));
        }
        changed.extend(before.into_keys().map(|id| (id, Vec::new())));
        changed
    }
}
