//! A baked map as one byte array, and back. `docs/map-format.md` describes the bytes.
//!
//! Decoding trusts nothing: no length is used before it is checked against the bytes that are there.

mod bricks;
mod detail;
mod envelope;
mod error;
mod heights;
mod reader;
mod sections;
mod stored_map;
mod walking;

pub use error::{MAX_BYTES, StoreError, VERSION};
pub use heights::{decode_heights, encode_heights};
pub use stored_map::StoredMap;

/// The same map always gives the same bytes. Fails only if it is [`StoreError::Oversized`].
pub fn encode(stored: &StoredMap) -> Result<Vec<u8>, StoreError> {
    let version = if stored.is_from_version_1 { 1 } else { VERSION };
    envelope::pack(envelope::MAP, version, &sections::write(stored))
}

pub fn decode(bytes: &[u8]) -> Result<StoredMap, StoreError> {
    let (version, contents) = envelope::open(envelope::MAP, bytes)?;
    sections::read(version, &contents)
}

/// A short hash of some settings, which is the same in every release.
pub fn fingerprint(settings: &[u8]) -> u32 {
    crc32fast::hash(settings)
}
