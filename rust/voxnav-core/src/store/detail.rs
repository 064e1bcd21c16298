//! Reads and writes the polygons of a chunk.

use std::sync::Arc;

use super::StoreError;
use super::bricks::{read_brick, write_brick};
use super::reader::Reader;
use crate::bake::{DetailChunk, FacetKind, PackedPolygon};
use crate::voxel::Brick;

/// Added to a polygon's count of corners if it is a face of a solid.
const SOLID: u8 = 128;

pub(super) fn write(out: &mut Vec<u8>, chunk: &DetailChunk) {
    write_brick(out, chunk.occupied());
    for brick in chunk.occupied().ones() {
        for polygon in PackedPolygon::all(chunk.brick(brick)) {
            let kind = SOLID * u8::from(polygon.kind() == FacetKind::Solid);
            out.push(kind + polygon.corners().len() as u8);
            out.extend(
                polygon
                    .corners()
                    .iter()
                    .flat_map(|corner| corner.to_le_bytes()),
            );
        }
        out.push(0);
    }
}

pub(super) fn read(reader: &mut Reader) -> Result<Option<Arc<DetailChunk>>, StoreError> {
    let mut bricks = vec![Vec::new(); 512];
    for brick in read_brick(reader)?.ones() {
        let words = &mut bricks[Brick::index(brick)];
        while let [head @ 1..=255] = reader.array()? {
            let bytes = reader.take(usize::from(head % SOLID) * 4)?.as_chunks().0;
            let corners: Vec<_> = bytes.iter().copied().map(u32::from_le_bytes).collect();
            if corners.is_empty() || corners.iter().any(|corner| corner >> 30 != 0) {
                return Err(StoreError::Damaged("a polygon is malformed"));
            }
            let kind = if head < SOLID {
                FacetKind::Sheet
            } else {
                FacetKind::Solid
            };
            PackedPolygon::append_corners(&corners, kind, words);
            if words.len() > DetailChunk::MAX_WORDS {
                return Err(StoreError::Damaged("a brick has too many polygons"));
            }
        }
    }
    Ok(DetailChunk::pack(|brick, words| {
        words.append(&mut bricks[Brick::index(brick)])
    }))
}
