//! The lazily built tiles of a whole map, and look-ups of spans in them.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use glam::IVec3;

use super::tile::{FloorTile, SIDES, SpanRef};
use super::walker::{WalkerMetrics, WalkerSize};
use crate::map::Snapshot;
use crate::voxel::{Brick, Chunk, Masks, Table, Voxel};

/// What is known of the bricks of one chunk.
pub(super) struct ChunkTiles {
    tiles: [OnceLock<Option<Arc<FloorTile>>>; 512],
    /// Each brick's [open level](Floors::open_level), as the bits of an `f32`, or 0 if that is not known yet. These are
    /// kept apart from the tiles, so that a crowd on open floor reads little memory.
    pub open_levels: [AtomicU32; 512],
}

impl ChunkTiles {
    fn unknown() -> Box<Self> {
        Box::new(Self {
            tiles: [const { OnceLock::new() }; 512],
            open_levels: [const { AtomicU32::new(0) }; 512],
        })
    }

    fn without(&self, stale: Brick) -> Box<Self> {
        let mut copy = Box::new(Self {
            tiles: self.tiles.clone(),
            open_levels: std::array::from_fn(|index| self.open_levels[index].load(Relaxed).into()),
        });
        for index in stale.ones().map(Brick::index) {
            (copy.tiles[index], copy.open_levels[index]) = Default::default();
        }
        copy
    }
}

pub struct Floors {
    pub(super) map: Snapshot,
    pub(super) metrics: WalkerMetrics,
    /// `None` for a chunk that can't have a floor.
    chunks: Table<OnceLock<Box<ChunkTiles>>>,
}

impl Floors {
    pub fn new(map: Snapshot, walker_size: WalkerSize) -> Self {
        let climb = map.baked().climb();
        let [clearance, height] = [walker_size.clearance, walker_size.height]
            .map(|steps| steps as f32 / WalkerSize::STEPS);
        let rise = (climb.step + 1.5 * climb.max_gradient().min(4.0) + 0.05).min(height);
        let (layers, reach) = (
            rise.ceil() as i32 + climb.padding as i32,
            walker_size.reach(),
        );
        let vertical_reach = (1.5 * reach as f32 * rise).ceil() as i32 + 1 + climb.padding as i32;
        let mut chunks = Table::empty(map.solid().chunk_dimensions());
        for (index, _) in map.solid().chunks().iter() {
            let at = chunks.dimensions().coords(index);
            for at in [at, at + IVec3::Y] {
                if chunks.dimensions().contains(at)
                    && !map.solid().chunk(at).is_some_and(|chunk| chunk.is_full())
                {
                    chunks.set(at, Some(Arc::default()));
                }
            }
        }
        let metrics = WalkerMetrics {
            clearance,
            height,
            step: climb.step,
            rise,
            layers,
            reach,
            vertical_reach: vertical_reach.min(map.dimensions().size().y),
        };
        Self {
            map,
            metrics,
            chunks,
        }
    }

    /// The floors of a later snapshot of the same bake. Tiles that the differences can't affect are
    /// reused.
    pub(crate) fn updated_for(&self, map: Snapshot) -> Self {
        let mut updated = Self {
            map,
            metrics: self.metrics,
            chunks: self.chunks.clone(),
        };
        let stale = Masks::near(
            updated.differences(&self.map),
            0,
            self.map.dimensions(),
            Brick::SHIFT,
        );
        for (at, bricks) in stale.into_groups() {
            let known = self.chunks.at(at).and_then(|chunk| chunk.get());
            let kept = known.map_or_else(OnceLock::new, |known| known.without(bricks).into());
            updated.chunks.set(at, Some(Arc::new(kept)));
        }
        updated
    }

    /// Boxes of voxels that contain every span and free voxel that may be different on another
    /// snapshot.
    pub fn differences<'a>(
        &'a self,
        other: &'a Snapshot,
    ) -> impl Iterator<Item = (IVec3, IVec3)> + 'a {
        let WalkerMetrics {
            reach,
            vertical_reach,
            layers,
            height,
            ..
        } = self.metrics;
        let down = IVec3::new(
            reach + 2,
            2 * vertical_reach + layers + height.ceil() as i32 + 2,
            reach + 2,
        );
        let up = down.with_y(vertical_reach + 3 * layers + 3);
        self.map
            .floor_differences(other)
            .map(move |(low, high)| (low - down, high + up))
    }

    pub fn map(&self) -> &Snapshot {
        &self.map
    }

    /// The greatest rise from one column to the next, by a step and a slope together, in voxels.
    pub fn rise(&self) -> f32 {
        self.metrics.rise
    }

    pub fn step_height(&self) -> f32 {
        self.metrics.step.min(self.metrics.height)
    }

    /// The walker's radius plus the margin, rounded up, in voxels.
    pub fn clearance(&self) -> f32 {
        self.metrics.clearance
    }

    pub fn height(&self) -> f32 {
        self.metrics.height
    }

    #[inline]
    pub(super) fn chunk_of(&self, brick: IVec3) -> Option<&ChunkTiles> {
        Some(
            self.chunks
                .get(brick >> 3)?
                .get_or_init(ChunkTiles::unknown),
        )
    }

    #[inline]
    pub(super) fn tile(&self, brick: IVec3) -> Option<&FloorTile> {
        self.chunk_of(brick)?.tiles[Brick::index(brick)]
            .get_or_init(|| self.build_tile(brick).map(Arc::new))
            .as_deref()
    }

    /// The bricks of the chunk at these chunk coordinates that may have a span.
    pub fn candidates(&self, at: IVec3) -> Brick {
        let occupied = |at| {
            self.map
                .solid()
                .chunk(at)
                .map_or(Brick::EMPTY, |chunk: &Arc<Chunk>| *chunk.occupied())
        };
        match self.chunks.get(at) {
            None => Brick::EMPTY,
            Some(_) => {
                occupied(at)
                    | occupied(at).shifted_yz(1, 0)
                    | occupied(at - IVec3::Y).shifted_yz(-7, 0)
            }
        }
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.chunks.memory_bytes(|chunk| {
            chunk.get().map_or(0, |tiles| {
                let known = tiles.tiles.iter().filter_map(|tile| tile.get()?.as_deref());
                size_of_val(&**tiles) + known.map(FloorTile::memory_bytes).sum::<usize>()
            })
        })
    }

    /// The span that a walker steps onto, on one of the [`SIDES`].
    #[inline]
    pub fn step<'a>(&'a self, from: SpanRef<'a>, side: usize) -> Option<SpanRef<'a>> {
        let at = IVec3::new(
            from.at.x + SIDES[side].x,
            from.layer_beside(side)?,
            from.at.z + SIDES[side].y,
        );
        let moved = at ^ from.at;
        let tile = if (moved.x | moved.y | moved.z) >> Brick::SHIFT == 0 {
            from.tile
        } else {
            self.tile(at >> Brick::SHIFT)?
        };
        tile.column(at).find(|span_ref| span_ref.at.y == at.y)
    }

    /// The spans of a voxel's column, from that voxel's layer down to `lowest`.
    #[inline]
    pub fn column_down(&self, Voxel(at): Voxel, lowest: i32) -> impl Iterator<Item = SpanRef<'_>> {
        let highest = at.y.min(self.map.dimensions().size().y - 1);
        let bricks = (lowest.max(0) >> Brick::SHIFT..=highest >> Brick::SHIFT).rev();
        bricks
            .filter_map(move |y| self.tile((at >> Brick::SHIFT).with_y(y)))
            .flat_map(move |tile| tile.column(at).rev())
            .filter(move |span_ref| (lowest..=highest).contains(&span_ref.at.y))
    }

    /// The spans of the brick at these brick coordinates.
    pub fn spans_in(&self, brick: IVec3) -> impl Iterator<Item = SpanRef<'_>> {
        self.tile(brick)
            .into_iter()
            .flat_map(move |tile| tile.spans(brick))
    }
}
