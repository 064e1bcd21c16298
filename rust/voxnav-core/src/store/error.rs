//! The format's limits, and the reasons why bytes are refused.

/// The newest version of the format. New bakes are written in this version.
pub const VERSION: u32 = 2;

/// The largest uncompressed size of a map, in bytes.
pub const MAX_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    #[error("the data is not a VoxNav map")]
    NotAMap,
    #[error("the data is cut short: it has {found} bytes of {expected}")]
    CutShort { found: u64, expected: u64 },
    #[error(
        "the data has format version {0}, and this VoxNav reads only up to version {VERSION}: update VoxNav"
    )]
    Newer(u32),
    #[error(
        "the data unpacks to {0} bytes, and the limit is {MAX_BYTES}: use larger voxels or several maps"
    )]
    Oversized(u64),
    #[error("the data is damaged: {0}")]
    Damaged(&'static str),
}
