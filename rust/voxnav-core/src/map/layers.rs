//! Blocking values that lie over the bake, brick by brick.

use std::sync::Arc;

use glam::IVec3;

use super::{Owner, Selection};
use crate::voxel::{Brick, Chunk, Dimensions, Table, box_coords};

/// The voxels of one brick that share one blocking value.
#[derive(Clone, Copy, PartialEq)]
pub struct Layer {
    pub voxels: Brick,
    /// The blocking value: 0 is free, 1 is solid, and a value in between is a cost.
    pub value: f32,
    /// The obstacle that occupies these voxels. Edits and trails have no owner.
    pub owner: Option<Owner>,
    /// Whether an obstacle's value replaces that of the bake and the edits.
    pub carves: bool,
}

pub(super) fn is_cost(value: f32) -> bool {
    value > 0.0 && value < 1.0
}

impl Layer {
    pub fn is_cost(&self) -> bool {
        is_cost(self.value)
    }

    /// Whether an edit with this value replaces the layer. A cost never changes which voxels are
    /// solid or free.
    pub(super) fn yields_to(&self, edit: Option<f32>) -> bool {
        !edit.is_some_and(is_cost) || self.is_cost() && !self.carves
    }

    /// Adds this layer to a brick's layers, merging it with a layer that differs only in its
    /// voxels.
    pub(super) fn join(self, layers: &mut Vec<Self>) {
        let kind = |layer: &Self| (layer.value, layer.owner, layer.carves);
        match layers.iter_mut().find(|layer| kind(layer) == kind(&self)) {
            Some(layer) => layer.voxels |= self.voxels,
            None => layers.push(self),
        }
    }
}

#[derive(Clone)]
struct LayerChunk {
    bricks: [Option<Arc<[Layer]>>; 512],
    occupied: Brick,
    /// The bricks that have a cost.
    costly: Brick,
}

impl LayerChunk {
    const EMPTY: Self = Self {
        bricks: [const { None }; 512],
        occupied: Brick::EMPTY,
        costly: Brick::EMPTY,
    };

    fn layers(&self, brick: IVec3) -> &[Layer] {
        self.bricks[Brick::index(brick)]
            .as_deref()
            .unwrap_or_default()
    }

    fn put(&mut self, brick: IVec3, layers: Option<Arc<[Layer]>>) {
        self.occupied.put(brick, layers.is_some());
        self.bricks[Brick::index(brick)] = layers;
        let is_costly = self.layers(brick).iter().any(Layer::is_cost);
        self.costly.put(brick, is_costly);
    }
}

/// The layers of a whole map. Copies share their chunks.
#[derive(Clone)]
pub struct Layers(Table<LayerChunk>);

impl Layers {
    pub fn none(dimensions: Dimensions) -> Self {
        Self(Table::empty(dimensions.coarser(Chunk::SHIFT)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The layers of the brick at these brick coordinates.
    pub fn of(&self, brick: IVec3) -> &[Layer] {
        self.0
            .get(brick >> 3)
            .map_or(&[], |chunk| chunk.layers(brick))
    }

    /// The bricks with a layer, in the chunk at these chunk coordinates.
    pub(super) fn occupied(&self, at: IVec3) -> Brick {
        self.0.get(at).map_or(Brick::EMPTY, |chunk| chunk.occupied)
    }

    fn costly(&self, at: IVec3) -> Brick {
        self.0.get(at).map_or(Brick::EMPTY, |chunk| chunk.costly)
    }

    /// The bricks of a chunk that have layers, but no cost.
    pub(super) fn costless(&self, at: IVec3) -> Brick {
        self.occupied(at) & !self.costly(at)
    }

    /// The bricks with a cost, from `low` to `high` in brick coordinates.
    pub fn costly_bricks(&self, low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
        box_coords(low >> 3, high >> 3).flat_map(move |at| {
            let wanted = self.costly(at) & Brick::filled(low - at * 8, high - at * 8);
            wanted.ones().map(move |brick| at * 8 + brick)
        })
    }

    /// Boxes of voxels that hold every brick whose costs differ from those of `other`.
    pub fn cost_differences(&self, other: &Self) -> impl Iterator<Item = (IVec3, IVec3)> {
        self.0.unshared(&other.0).flat_map(move |at| {
            let differing = (self.costly(at) | other.costly(at))
                .filtered(|brick| self.of(at * 8 + brick) != other.of(at * 8 + brick));
            Chunk::boxes_round(at, differing, |_| Brick::FULL)
        })
    }

    /// Shares the chunk at these chunk coordinates with `other` if that chunk has a cost, and
    /// otherwise clears it.
    pub(super) fn share_costs(&mut self, at: IVec3, other: &Self) {
        let chunk = other.0.at(at).filter(|chunk| !chunk.costly.is_empty());
        self.0.set(at, chunk.cloned());
    }

    /// Lets `change` rewrite the layers of some `bricks` of the chunk at these chunk coordinates.
    /// Returns the bricks that changed.
    pub(super) fn rewrite(
        &mut self,
        at: IVec3,
        bricks: Brick,
        mut change: impl FnMut(IVec3, &mut Vec<Layer>),
    ) -> Brick {
        let (mut changes, mut layers) = (Vec::<(_, Option<Arc<[Layer]>>)>::new(), Vec::new());
        for brick in bricks.ones().map(|brick| at * 8 + brick) {
            layers.clear();
            layers.extend(self.of(brick));
            change(brick, &mut layers);
            layers.retain(|layer| !layer.voxels.is_empty());
            if layers != self.of(brick) {
                // A run of equal bricks shares one copy, so that a large box takes little memory.
                let last = changes.last().and_then(|(_, last)| last.as_ref());
                let shared = last.filter(|last| ***last == *layers).cloned();
                let own = || (!layers.is_empty()).then(|| layers[..].into());
                changes.push((brick, shared.or_else(own)));
            }
        }
        let mut changed = Brick::EMPTY;
        if !changes.is_empty() {
            let taken = self.0.set(at, None);
            let mut chunk = taken.unwrap_or_else(|| Arc::new(LayerChunk::EMPTY));
            let own = Arc::make_mut(&mut chunk);
            for (brick, layers) in changes {
                changed.set(brick);
                own.put(brick, layers);
            }
            self.0
                .set(at, (!chunk.occupied.is_empty()).then_some(chunk));
        }
        changed
    }

    /// Gives the selected voxels one value, or clears their value with `None`. A cost replaces only
    /// other costs. Calls `changed` for each chunk, with the bricks that may have changed.
    pub(super) fn paint(
        &mut self,
        selection: &Selection,
        value: Option<f32>,
        mut changed: impl FnMut(IVec3, Brick),
    ) {
        let mut whole_chunk = None;
        for (at, bricks) in selection.chunks() {
            let bricks = value.map_or(bricks & self.occupied(at), |_| bricks);
            let is_whole = selection.covers(at * Chunk::SIDE, Chunk::SIDE)
                && (!value.is_some_and(is_cost) || self.occupied(at).is_empty());
            if is_whole && let Some(shared) = &whole_chunk {
                self.0.set(at, Option::clone(shared));
                changed(at, bricks);
                continue;
            }
            let repaint = |brick, layers: &mut Vec<Layer>| {
                let voxels = selection.voxels_in(brick);
                for layer in layers.iter_mut().filter(|layer| layer.yields_to(value)) {
                    layer.voxels = layer.voxels & !voxels;
                }
                if let Some(value) = value {
                    let layer = Layer {
                        voxels,
                        value,
                        owner: None,
                        carves: false,
                    };
                    layer.join(layers);
                }
            };
            changed(at, self.rewrite(at, bricks, repaint));
            if is_whole {
                whole_chunk = Some(self.0.at(at).cloned());
            }
        }
    }
}
