//! The true heights and slopes of the upward faces, which walkers stand on.

mod sample;

use std::sync::Arc;

use glam::IVec3;
pub use sample::{FloorSample, WalkablePlane};

use crate::voxel::{Brick, Chunk, Dimensions, Table, Voxel};

/// What a walker can climb. Lengths are in voxels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Climb {
    pub step: f32,
    /// In degrees.
    pub max_slope: f32,
    /// How many extra layers of voxels a large probe may have blocked above a surface.
    pub padding: u32,
}

// No field is NaN: the values come from validated settings or a validated file.
impl Eq for Climb {}

impl Climb {
    /// The default step height, in metres.
    pub const DEFAULT_STEP: f64 = 0.4;
    pub const DEFAULT_SLOPE: f64 = 45.0;
    pub const MAX_STEP: f32 = 64.0;
    pub const MAX_PADDING: u32 = 16;

    /// `step` and `voxel_size` are in metres, and `probe` in voxels.
    pub fn new(step: f64, max_slope: f64, voxel_size: f64, probe: f64) -> Self {
        Self {
            step: ((step / voxel_size) as f32).min(Self::MAX_STEP),
            max_slope: max_slope as f32,
            padding: (probe / 2.0 - 0.501).ceil() as u32,
        }
    }

    pub fn default_for(voxel_size: f64) -> Self {
        Self::new(Self::DEFAULT_STEP, Self::DEFAULT_SLOPE, voxel_size, 1.0)
    }

    /// The steepest walkable gradient, with a tolerance for a ramp that is built exactly at the
    /// limit.
    pub fn max_gradient(self) -> f32 {
        libm::tanf((self.max_slope + 0.05).min(89.9).to_radians())
    }
}

/// The floor samples of one chunk's bricks. A chunk has at least one sample.
#[derive(Debug, PartialEq, Eq)]
pub struct FloorSampleChunk {
    /// Each brick's index in `voxels` plus 1, or 0 if it has no samples.
    slots: [u16; 512],
    voxels: Box<[Brick]>,
    /// The index of each brick's first sample, followed by the total count. A brick whose samples
    /// are all equal, as on a level floor, stores only one.
    starts: Box<[u32]>,
    floor_samples: Box<[FloorSample]>,
}

impl FloorSampleChunk {
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.voxels)
            + size_of_val(&*self.starts)
            + size_of_val(&*self.floor_samples)
    }

    /// Calls `fill` with each [`Brick::index`]. It must append that brick's samples in voxel order,
    /// and return the voxels that have them.
    pub fn pack(mut fill: impl FnMut(usize, &mut Vec<FloorSample>) -> Brick) -> Option<Arc<Self>> {
        let (mut slots, mut voxels, mut starts, mut floor_samples) =
            ([0; 512], Vec::new(), vec![0], Vec::new());
        for (index, slot) in slots.iter_mut().enumerate() {
            let first = floor_samples.len();
            let brick = fill(index, &mut floor_samples);
            if floor_samples.len() > first {
                if floor_samples[first..]
                    .iter()
                    .all(|sample| *sample == floor_samples[first])
                {
                    floor_samples.truncate(first + 1);
                }
                voxels.push(brick);
                starts.push(floor_samples.len() as u32);
                *slot = voxels.len() as u16;
            }
        }
        (!voxels.is_empty()).then(|| {
            Arc::new(Self {
                slots,
                voxels: voxels.into(),
                starts: starts.into(),
                floor_samples: floor_samples.into(),
            })
        })
    }

    /// For the brick with this [`Brick::index`], the voxels that have samples, and those samples:
    /// one for each voxel, or one that all share.
    #[inline]
    pub fn brick(&self, index: usize) -> (&Brick, &[FloorSample]) {
        match usize::from(self.slots[index]) {
            0 => (&Brick::EMPTY, &[]),
            slot => (
                &self.voxels[slot - 1],
                &self.floor_samples[self.starts[slot - 1] as usize..self.starts[slot] as usize],
            ),
        }
    }
}

/// The floor samples of a whole map. Copies share their chunks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FloorSamples(Table<FloorSampleChunk>);

impl FloorSamples {
    pub fn empty(dimensions: Dimensions) -> Self {
        Self(Table::empty(dimensions.coarser(Chunk::SHIFT)))
    }

    /// Takes one entry for each chunk, in the order of [`Dimensions::index`].
    pub fn from_chunks(dimensions: Dimensions, chunks: Vec<Option<Arc<FloorSampleChunk>>>) -> Self {
        Self(Table::from_entries(
            dimensions.coarser(Chunk::SHIFT),
            chunks,
        ))
    }

    pub fn chunks(&self) -> &Table<FloorSampleChunk> {
        &self.0
    }

    /// Replaces the chunk at these chunk coordinates, which must be inside.
    pub fn set_chunk(&mut self, at: IVec3, chunk: Option<Arc<FloorSampleChunk>>) {
        self.0.set(at, chunk);
    }

    /// As [`FloorSampleChunk::brick`], for these brick coordinates. Bricks outside the map have no
    /// samples.
    #[inline]
    pub fn brick(&self, at: IVec3) -> (&Brick, &[FloorSample]) {
        self.0
            .get(at >> 3)
            .map_or((&Brick::EMPTY, &[]), |chunk| chunk.brick(Brick::index(at)))
    }

    #[inline]
    pub fn get(&self, Voxel(at): Voxel) -> Option<FloorSample> {
        match self.brick(at >> Brick::SHIFT) {
            (voxels, _) if !voxels.get(at) => None,
            (_, [all]) => Some(*all),
            (voxels, floor_samples) => Some(floor_samples[voxels.count_before(at) as usize]),
        }
    }

    /// Boxes of voxels that hold all the differences from `other`, which has the same dimensions.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = (IVec3, IVec3)> {
        self.0.unshared(&other.0).flat_map(move |at| {
            let differing = Brick::FULL
                .filtered(|brick| self.brick(at * 8 + brick) != other.brick(at * 8 + brick));
            Chunk::boxes_round(at, differing, |_| Brick::FULL)
        })
    }

    pub fn memory_bytes(&self) -> usize {
        self.0.memory_bytes(FloorSampleChunk::memory_bytes)
    }
}
