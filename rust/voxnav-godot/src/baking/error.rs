//! Why a bake may fail.

use godot::global::Error;
use godot::prelude::*;
use voxnav_core::bake::{Cancelled, LinkRulesError, RasteriseError, VolumeError};

#[derive(Debug, thiserror::Error)]
pub enum BakeError {
    #[error(transparent)]
    Volume(#[from] VolumeError),
    #[error(transparent)]
    Links(#[from] LinkRulesError),
    #[error("this mapper has no data: set its data property to a NavigationMapData")]
    NoData,
    #[error("this mapper is not in the scene tree: add the mapper to the tree first")]
    NotInTree,
    #[error("a bake is running already: await bake_finished, or call cancel_bake()")]
    Busy,
    #[error(
        "with physics on a separate thread, colliders can be listed only in _physics_process(): call this \
         method there, or use auto_fit"
    )]
    PhysicsThread,
    #[error("{0}")]
    BadArgument(String),
    #[error("a worker thread could not be started, or failed: see the log")]
    Worker,
    #[error(transparent)]
    RasteriseError(#[from] RasteriseError),
    #[error(
        "this mapper has streaming on, so it bakes only colliders around anchors while the game runs: turn \
         off streaming"
    )]
    Streaming,
    #[error("this mapper has no map: bake first")]
    NoMap,
    #[error("the box {0} is outside the map")]
    Outside(Aabb),
}

impl From<Cancelled> for BakeError {
    fn from(cancelled: Cancelled) -> Self {
        Self::RasteriseError(cancelled.into())
    }
}

impl BakeError {
    pub fn code(&self) -> Error {
        match self {
            Self::Volume(_) | Self::Links(_) | Self::BadArgument(_) => Error::ERR_INVALID_PARAMETER,
            Self::NoData | Self::NotInTree | Self::NoMap => Error::ERR_UNCONFIGURED,
            Self::Busy => Error::ERR_BUSY,
            Self::PhysicsThread | Self::Streaming => Error::ERR_UNAVAILABLE,
            Self::Worker => Error::FAILED,
            Self::RasteriseError(RasteriseError::Cancelled(_)) => Error::ERR_SKIP,
            Self::RasteriseError(RasteriseError::Triangles(_)) => Error::ERR_INVALID_PARAMETER,
            Self::RasteriseError(RasteriseError::Memory(_)) => Error::ERR_OUT_OF_MEMORY,
            Self::Outside(_) => Error::ERR_PARAMETER_RANGE_ERROR,
        }
    }
}
