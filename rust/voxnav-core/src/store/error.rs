//! The format's limits, and the reasons why bytes are refused.

/// The newest version of the format. New bakes are written in this version.
pub const VERSION: u32 = 2;

/// The largest uncompressed size of a map, in bytes.
pub const MAX_BYTES: u64 = 1 << 30;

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
