//! A baked map as one byte array, and back. `docs/map-format.md` describes the bytes.
//!
//! Decoding trusts nothing: no length is used before it is checked against the bytes that are there.

mod envelope;
mod reader;
mod sections;
mod walking;

use std::sync::Arc;

use glam::DAffine3;

use crate::bake::BakedMap;

/// The newest version of the format, and the one that is written.
pub const VERSION: u32 = 1;
/// The most that a map may unpack to.
pub const MAX_BYTES: u64 = 1 << 30;

/// A bake, with all that is needed to use it again.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredMap {
    pub map: Arc<BakedMap>,
    /// From map space to the space of whatever the map is anchored to.
    pub anchor_from_map: DAffine3,
    /// The [`fingerprint`] of the settings that it was baked with.
    pub settings: u32,
    /// The [`crate::bake::digest`] of the colliders that it was baked from, if it was.
    pub level: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    #[error("it does not begin as a VoxNav map does")]
    NotAMap,
    #[error("it is cut short: {found} bytes of {expected}")]
    CutShort { found: u64, expected: u64 },
    #[error("it has format version {0}, and this VoxNav reads up to {VERSION}: update VoxNav")]
    Newer(u32),
    #[error(
        "it unpacks to {0} bytes, and the limit is {MAX_BYTES}: use larger voxels or several maps"
    )]
    Oversized(u64),
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
}

/// The same map always gives the same bytes. Fails only if it is [`StoreError::Oversized`].
pub fn encode(stored: &StoredMap) -> Result<Vec<u8>, StoreError> {
    envelope::seal(&sections::write(stored))
}

pub fn decode(bytes: &[u8]) -> Result<StoredMap, StoreError> {
    sections::read(&envelope::open(bytes)?)
}

/// A short digest of some settings, the same in every release.
pub fn fingerprint(settings: &[u8]) -> u32 {
    crc32fast::hash(settings)
}
