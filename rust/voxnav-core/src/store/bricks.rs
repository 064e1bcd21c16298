//! Reads and writes bricks, which hold both voxels and masks of bricks.

use super::StoreError;
use super::reader::Reader;
use crate::voxel::Brick;

pub(super) fn write_brick(out: &mut Vec<u8>, brick: &Brick) {
    out.extend(brick.0.map(u64::to_le_bytes).as_flattened());
}

pub(super) fn read_brick(reader: &mut Reader) -> Result<Brick, StoreError> {
    let mut brick = Brick::EMPTY;
    for word in &mut brick.0 {
        *word = reader.u64()?;
    }
    Ok(brick)
}

/// A mask of the bricks of a chunk whose [`Brick::index`] passes `test`.
pub(super) fn mask(test: impl Fn(usize) -> bool) -> Brick {
    let mut mask = Brick::EMPTY;
    for index in (0..512).filter(|&index| test(index)) {
        mask.set(Brick::coords(index));
    }
    mask
}
