//! The spans of every column of a tile, and of the bricks round it as they are needed.

use std::cell::{Cell, OnceCell, RefCell};

use glam::{IVec2, IVec3, Vec3Swizzles};

use super::faces::{Pieces, lifted};
use super::span::Span;
use super::stack::{Stack, StackReader};
use crate::floor::body::{Body, Sizes};
use crate::map::Snapshot;
use crate::voxel::Brick;

/// A tile's side in voxels is 1 shifted by this.
pub const SHIFT: u32 = 5;
pub const SIDE: i32 = 1 << SHIFT;
/// The side of a tile with its halo, in bricks.
const BRICKS: i32 = SIDE / Brick::SIDE + 2;

pub struct Columns<'a> {
    pub map: &'a Snapshot,
    pub body: &'a Body,
    /// The tile's first column in the map.
    pub origin: IVec2,
    pub step: f32,
    /// The bodies for which all that was found so far is the same.
    pub sizes: Cell<Sizes>,
    /// A measure of the time spent: about the number of pieces that were looked at.
    pub work: Cell<usize>,
    /// The [`stack_bit`]s of the stacks that were read, or whose voxels were looked at.
    pub stacks_read: Cell<u64>,
    stacks: [OnceCell<Stack>; (BRICKS * BRICKS) as usize],
    pieces: RefCell<Pieces>,
}

/// The bit, in a mask of a tile and its halo, of the stack of bricks at an offset from the tile's
/// corner. `None` beyond the halo.
#[inline]
pub fn stack_bit(brick: IVec2) -> Option<usize> {
    let at = brick + 1;
    (at.as_uvec2().max_element() < BRICKS as u32).then(|| (at.y * BRICKS + at.x) as usize)
}

impl<'a> Columns<'a> {
    pub fn new(map: &'a Snapshot, body: &'a Body, origin: IVec2) -> Self {
        Self {
            map,
            body,
            origin,
            step: map.baked().climb().step,
            sizes: Cell::new(Sizes::ALL),
            work: Cell::new(0),
            stacks_read: Cell::new(0),
            stacks: std::array::from_fn(|_| OnceCell::new()),
            pieces: RefCell::default(),
        }
    }

    /// The solid voxels of a brick, whose x and z are counted from the tile's first.
    #[inline]
    pub fn voxels(&self, brick: IVec3) -> &Brick {
        let bit = stack_bit(brick.xz()).map_or(0, |bit| 1 << bit);
        self.stacks_read.update(|all| all | bit);
        let first = lifted(self.origin >> Brick::SHIFT, 0);
        self.map.geometry().voxels.brick(first + brick)
    }

    #[inline]
    pub fn stack(&self, brick: IVec2) -> Option<&Stack> {
        let bit = stack_bit(brick)?;
        Some(self.stacks[bit].get_or_init(|| {
            let reader = StackReader::new(self.map, self.body, self.origin, self.sizes.get());
            let (stack, sizes, work) = reader.read(brick, &mut self.pieces.borrow_mut());
            self.stacks_read.update(|all| all | 1 << bit);
            self.work.update(|all| all + work);
            self.sizes.set(sizes);
            stack
        }))
    }

    /// A column's spans.
    #[inline]
    pub fn spans(&self, column: IVec2) -> impl Iterator<Item = &Span> {
        let storeys = self
            .stack(column >> Brick::SHIFT)
            .map_or(&[][..], |it| &it.storeys);
        storeys.iter().flat_map(move |storey| storey.spans(column))
    }
}
