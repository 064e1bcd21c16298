//! How much a bake takes on, so that no level can use up a machine's memory.

/// The triangles of the meshes that reach into the volume. A mesh counts once for each use.
pub const MAX_TRIANGLES: usize = 50_000_000;

/// In bytes. A larger map could not be saved.
pub const MAX_MEMORY: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the bake was cancelled")]
pub struct Cancelled;

/// Why a bake gave no map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RasteriseError {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(
        "it has {0} triangles, and the limit is {MAX_TRIANGLES}: use simpler colliders, or several maps"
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
