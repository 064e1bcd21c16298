//! The limits that keep a bake from using up a machine's memory, and the ways a bake can fail.

/// The most triangles in the meshes that reach into the volume. A mesh counts once for each
/// instance.
pub const MAX_TRIANGLES: usize = 50_000_000;

/// The most memory for a bake, in bytes. A larger map could not be saved.
pub const MAX_MEMORY: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the bake was cancelled")]
pub struct Cancelled;

/// Why a bake produced no map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RasteriseError {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(
        "the geometry has {0} triangles, and the limit is {MAX_TRIANGLES}: use simpler colliders, or several maps"
    )]
    Triangles(usize),
    #[error(
        "the bake would take more than its limit of {} MiB of memory: use larger voxels, or several maps",
        .0 >> 20
    )]
    Memory(u64),
}

pub fn check_triangles(count: usize) -> Result<(), RasteriseError> {
    match count {
        ..=MAX_TRIANGLES => Ok(()),
        _ => Err(RasteriseError::Triangles(count)),
    }
}
