//! The outer layer of a stored map: magic number, version, checksum, lengths and compression.

use super::reader::Reader;
use super::{MAX_BYTES, StoreError, VERSION};

/// The magic number of a voxel map, and that of a height grid.
pub const MAP: &[u8; 4] = b"VXNV";
pub const HEIGHTS: &[u8; 4] = b"VXNH";
const HEADER_BYTES: usize = 20;
/// The checksum covers everything from here on.
const CHECKED_FROM: usize = 12;
/// No LZ4 block unpacks to more than this many times its size.
const MAX_RATIO: u64 = 255;

pub fn pack(magic: &[u8; 4], version: u32, contents: &[u8]) -> Result<Vec<u8>, StoreError> {
    if contents.len() as u64 > MAX_BYTES {
        return Err(StoreError::Oversized(contents.len() as u64));
    }
    let packed = lz4_flex::block::compress(contents);
    let mut bytes = Vec::with_capacity(HEADER_BYTES + packed.len());
    bytes.extend(magic);
    for word in [version, 0, packed.len() as u32, contents.len() as u32] {
        bytes.extend(word.to_le_bytes());
    }
    bytes.extend(packed);
    let checksum = crc32fast::hash(&bytes[CHECKED_FROM..]);
    bytes[CHECKED_FROM - 4..CHECKED_FROM].copy_from_slice(&checksum.to_le_bytes());
    Ok(bytes)
}

/// The format's version, and the contents.
pub fn open(magic: &[u8; 4], bytes: &[u8]) -> Result<(u32, Vec<u8>), StoreError> {
    let cut_short = |expected: u64| StoreError::CutShort {
        found: bytes.len() as u64,
        expected,
    };
    if bytes
        .iter()
        .zip(magic)
        .any(|(found, expected)| found != expected)
    {
        return Err(StoreError::NotAMap);
    }
    if bytes.len() < HEADER_BYTES {
        return Err(cut_short(HEADER_BYTES as u64));
    }
    let mut reader = Reader(&bytes[magic.len()..]);
    let version = match reader.u32()? {
        0 => return Err(StoreError::Damaged("its version is 0")),
        known @ 1..=VERSION => known,
        newer => return Err(StoreError::Newer(newer)),
    };
    let checksum = reader.u32()?;
    let (packed, unpacked) = (u64::from(reader.u32()?), u64::from(reader.u32()?));
    if (reader.0.len() as u64) < packed {
        return Err(cut_short(HEADER_BYTES as u64 + packed));
    }
    if reader.0.len() as u64 > packed {
        return Err(StoreError::Damaged("it is longer than its header says"));
    }
    if checksum != crc32fast::hash(&bytes[CHECKED_FROM..]) {
        return Err(StoreError::Damaged("its checksum does not match"));
    }
    if unpacked > MAX_BYTES {
        return Err(StoreError::Oversized(unpacked));
    }
    let unpacks_badly = StoreError::Damaged("it does not unpack to the length in its header");
    if unpacked > packed * MAX_RATIO {
        return Err(unpacks_badly);
    }
    let mut contents = vec![0; unpacked as usize];
    match lz4_flex::block::decompress_into(reader.0, &mut contents) {
        Ok(length) if length == contents.len() => Ok((version, contents)),
        _ => Err(unpacks_badly),
    }
}
