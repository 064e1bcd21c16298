//! Detail finer than a voxel: the level's true surfaces, cut into one list of polygons per brick.
//!
//! The solid voxels of a brick that has polygons only say where to look, and the polygons say what
//! is there. Any other solid voxel is a whole cube.

mod outline;
mod packed;

use std::sync::Arc;

use glam::IVec3;
pub use outline::Outline;
pub use packed::PackedPolygon;

use crate::voxel::{BitGrid, Brick, Chunk, Dimensions, Table};

/// The polygons of one chunk's bricks. A chunk has at least one.
#[derive(Debug, PartialEq, Eq)]
pub struct DetailChunk {
    occupied: Brick,
    /// Brick `i` has `words[starts[i]..starts[i + 1]]`.
    starts: [u32; 513],
    words: Box<[u32]>,
}

impl DetailChunk {
    /// The most words of one brick, enough for 4,096 triangles. This bounds the time of a test of
    /// sight. A brick that has more keeps whole cubes.
    pub const MAX_WORDS: usize = 16_384;

    /// Packs the words that `append` adds for each brick from (0, 0, 0) to (7, 7, 7). Returns `None`
    /// if there are none.
    pub fn pack(mut append: impl FnMut(IVec3, &mut Vec<u32>)) -> Option<Arc<Self>> {
        let (mut occupied, mut starts, mut words) = (Brick::EMPTY, [0; 513], Vec::new());
        for index in 0..512 {
            let first = words.len();
            append(Brick::coords(index), &mut words);
            match words.len() - first {
                0 => {}
                1..=Self::MAX_WORDS => occupied.set(Brick::coords(index)),
                _ => words.truncate(first),
            }
            starts[index + 1] = words.len() as u32;
        }
        (!words.is_empty()).then(|| {
            Arc::new(Self {
                occupied,
                starts,
                words: words.into(),
            })
        })
    }

    /// The bricks that have polygons.
    pub fn occupied(&self) -> &Brick {
        &self.occupied
    }

    /// The words of the brick for the low three bits of each of a brick's coordinates.
    #[inline]
    pub fn brick(&self, at: IVec3) -> &[u32] {
        let index = Brick::index(at);
        &self.words[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.words)
    }
}

/// The detail of a whole map. Copies share their chunks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detail {
    polygons: Table<DetailChunk>,
    /// The solid voxels that are whole cubes although their brick has polygons.
    cubes: BitGrid,
}

impl Detail {
    /// No detail: every solid voxel is a whole cube.
    pub fn empty(dimensions: Dimensions) -> Self {
        Self::new(
            Table::empty(dimensions.coarser(Chunk::SHIFT)),
            BitGrid::empty(dimensions),
        )
    }

    pub fn new(polygons: Table<DetailChunk>, cubes: BitGrid) -> Self {
        Self { polygons, cubes }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.polygons.is_empty()
    }

    pub fn chunks(&self) -> &Table<DetailChunk> {
        &self.polygons
    }

    /// The solid voxels that are whole cubes although their brick has polygons.
    #[inline]
    pub fn marked_cubes(&self) -> &BitGrid {
        &self.cubes
    }

    pub fn marked_cubes_mut(&mut self) -> &mut BitGrid {
        &mut self.cubes
    }

    /// Replaces the polygons of the chunk at these chunk coordinates, which must be inside.
    pub fn set_chunk(&mut self, at: IVec3, chunk: Option<Arc<DetailChunk>>) {
        self.polygons.set(at, chunk);
    }

    /// The words of the brick at these brick coordinates. Bricks outside the map have none.
    #[inline]
    pub fn words(&self, brick: IVec3) -> &[u32] {
        let chunk = self.polygons.get(brick >> 3);
        chunk.map_or(&[], |chunk| chunk.brick(brick))
    }

    #[inline]
    pub fn polygons(&self, brick: IVec3) -> impl Iterator<Item = PackedPolygon<'_>> + Clone {
        PackedPolygon::all(self.words(brick))
    }

    /// Which of a brick's `solid` voxels are whole cubes.
    #[inline]
    pub fn cubes_among(&self, solid: &Brick, brick: IVec3) -> Brick {
        match self.words(brick) {
            [] => *solid,
            _ => *solid & *self.cubes.brick(brick),
        }
    }

    /// Replaces some `bricks` of the chunk at these chunk coordinates. `fill` gets a brick's
    /// coordinates, appends its polygons, and returns its whole cubes. Chunks that come out the
    /// same stay shared. Returns whether anything changed.
    pub fn rewrite(
        &mut self,
        at: IVec3,
        bricks: Brick,
        mut fill: impl FnMut(IVec3, &mut Vec<u32>) -> Brick,
    ) -> bool {
        let (mut words, mut cubes) = (Vec::new(), Vec::new());
        for brick in bricks.ones().map(|brick| at * 8 + brick) {
            let mut own = Vec::new();
            let whole = fill(brick, &mut own);
            if own.len() > DetailChunk::MAX_WORDS {
                own.clear();
            }
            let whole = if own.is_empty() { Brick::EMPTY } else { whole };
            cubes.extend((whole != *self.cubes.brick(brick)).then_some((brick & 7, whole)));
            words.extend((own != self.words(brick)).then_some((brick & 7, own)));
        }
        let has_changed = !(words.is_empty() && cubes.is_empty());
        if !words.is_empty() {
            let mut words = words.iter().peekable();
            let chunk = DetailChunk::pack(|brick, all| {
                let new = words.next_if(|(at, _)| *at == brick);
                all.extend(new.map_or(self.words(at * 8 + brick), |(_, own)| own));
            });
            self.polygons.set(at, chunk);
        }
        if !cubes.is_empty() {
            let mut mask = Brick::EMPTY;
            cubes.iter().for_each(|(brick, _)| mask.set(*brick));
            let new = |brick| cubes[mask.count_before(brick) as usize].1;
            let chunk = Chunk::patched(self.cubes.chunk(at), mask, new);
            self.cubes.set_chunk(at, chunk);
        }
        has_changed
    }

    /// Makes whole cubes of the `voxels` of some `bricks` of the chunk at these chunk coordinates.
    pub fn mark_cubes(&mut self, at: IVec3, bricks: Brick, voxels: impl Fn(IVec3) -> Brick) {
        if let Some(chunk) = self.polygons.at(at) {
            let more = |brick| *self.cubes.brick(at * 8 + brick) | voxels(brick);
            let cubes = Chunk::patched(self.cubes.chunk(at), bricks & chunk.occupied, more);
            self.cubes.set_chunk(at, cubes);
        }
    }

    /// Boxes of voxels that contain every polygon that differs in `other`, which has the same dimensions.
    pub fn polygon_differences(&self, other: &Self) -> impl Iterator<Item = (IVec3, IVec3)> {
        self.polygons.unshared(&other.polygons).flat_map(move |at| {
            let occupied = |of: &Self| of.polygons.at(at).map_or(Brick::EMPTY, |it| it.occupied);
            let differing = (occupied(self) | occupied(other))
                .filtered(|brick| self.words(at * 8 + brick) != other.words(at * 8 + brick));
            Chunk::boxes_round(at, differing, |_| Brick::FULL)
        })
    }

    pub fn memory_bytes(&self) -> usize {
        self.polygons.memory_bytes(DetailChunk::memory_bytes) + self.cubes.memory_bytes()
    }
}
