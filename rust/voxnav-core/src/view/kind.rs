//! Which voxels are free for a kind of agent.

use std::sync::Arc;

use glam::IVec3;

use super::passages::sieve;
use crate::air::{Dilation, FlyerSize};

use crate::map::Snapshot;
use crate::voxel::{BitGrid, Brick, Chunk};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewKind {
    /// A flyer's view: [`Self::Open`], with passages where it fits between the voxels' centres.
    Flight(FlyerSize),
    /// Free wherever the agent fits among whole cubes.
    Open(Dilation),
    /// Free wherever a point may get through, to find the gaps that a flyer is too wide for.
    Sieve,
    /// A crawler's view: free where the agent fits, but doesn't fit at one of the 26 neighbours.
    /// That is a shell, one voxel thick, that stays connected round edges and corners.
    Surface(Dilation),
}

impl ViewKind {
    /// How many voxels along an axis a solid voxel's effect reaches.
    pub(super) fn reach(self) -> i32 {
        match self {
            Self::Open(dilation) | Self::Flight(FlyerSize { dilation, .. }) => dilation.reach(),
            Self::Surface(dilation) => dilation.padded().reach(),
            Self::Sieve => 0,
        }
    }

    /// The blocked voxels of the chunk at these chunk coordinates. Only the `stale` bricks are
    /// recomputed; the others come from `old`.
    pub(super) fn blocked_chunk(
        self,
        map: &Snapshot,
        at: IVec3,
        old: Option<&Arc<Chunk>>,
        stale: Brick,
    ) -> Option<Arc<Chunk>> {
        let Some(unknown) = &map.geometry().unknown else {
            return self.blocked_by_solids(map, at, old, stale);
        };
        let own = unknown.voxels.chunk(at);
        if own.is_some_and(|it| it.is_full()) {
            return own.cloned();
        }
        let closed = match self {
            Self::Open(dilation)
            | Self::Surface(dilation)
            | Self::Flight(FlyerSize { dilation, .. })
                if unknown.is_unbaked =>
            {
                dilation.grow_chunk(&unknown.voxels, at, stale)
            }
            _ => own.cloned(),
        };
        let blocked = self.blocked_by_solids(map, at, old, stale);
        Chunk::patched(old, stale, |local| {
            brick(&blocked, local) | brick(&closed, local)
        })
    }

    fn blocked_by_solids(
        self,
        map: &Snapshot,
        at: IVec3,
        old: Option<&Arc<Chunk>>,
        stale: Brick,
    ) -> Option<Arc<Chunk>> {
        let (geometry, solid) = (map.geometry(), &map.geometry().voxels);
        match self {
            Self::Flight(size) => Self::Open(size.dilation).blocked_by_solids(map, at, old, stale),
            Self::Sieve if geometry.detail.is_empty() => solid.chunk(at).cloned(),
            Self::Sieve => Chunk::patched(old, stale, |local| sieve(geometry, at * 8 + local)),
            Self::Open(Dilation::NONE) => solid.chunk(at).cloned(),
            Self::Open(dilation) => {
                let grown = dilation.grow_chunk(solid, at, stale);
                match old {
                    None => grown,
                    _ => Chunk::patched(old, stale, |local| brick(&grown, local)),
                }
            }
            Self::Surface(dilation) => {
                // The side of a closed area is nothing to crawl on.
                let surfaces = map.closure().map_or(solid, |_| map.solid());
                let padded = dilation.padded().grow_chunk(surfaces, at, stale);
                let grown = padded
                    .as_ref()
                    .and_then(|_| dilation.grow_chunk(solid, at, stale));
                Chunk::patched(old, stale, |local| {
                    (brick(&grown, local) | !brick(&padded, local))
                        & BitGrid::inside(solid.dimensions(), at * 8 + local)
                })
            }
        }
    }
}

fn brick(chunk: &Option<Arc<Chunk>>, local: IVec3) -> Brick {
    chunk
        .as_ref()
        .map_or(Brick::EMPTY, |chunk| *chunk.brick(local))
}
