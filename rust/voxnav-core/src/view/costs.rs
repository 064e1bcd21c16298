//! The cost per unit of length for an agent of one size, voxel by voxel.
//!
//! A voxel's rate is `1 / (1 - value)`, for the highest blocking value that the agent's body
//! overlaps at the voxel's centre. A path's cost is the integral of the rates along it. Rates are
//! computed one brick at a time, when a search first needs them.

use std::sync::{Arc, OnceLock};

use glam::IVec3;

use super::rates::{RateGroup, Rates, Segment};
use crate::air::Dilation;
use crate::map::{Layer, Layers, Owner};
use crate::voxel::{
    Brick, Chunk, Dimensions, MapPoint, Masks, Table, Voxel, box_coords, for_each_brick,
};

type ChunkRates = OnceLock<Box<[OnceLock<Rates>; 512]>>;

/// The rates for all the agents of one size.
pub struct SharedCosts {
    layers: Arc<Layers>,
    overlap: Dilation,
    dimensions: Dimensions,
    /// `None` for a chunk with no cost near it.
    chunks: Table<ChunkRates>,
}

impl SharedCosts {
    pub fn none(overlap: Dilation, dimensions: Dimensions) -> Self {
        Self {
            layers: Arc::new(Layers::none(dimensions)),
            overlap,
            dimensions,
            chunks: Table::empty(dimensions.coarser(Chunk::SHIFT)),
        }
    }

    pub(super) fn is_for(&self, layers: &Arc<Layers>) -> bool {
        Arc::ptr_eq(&self.layers, layers)
    }

    pub(super) fn overlap(&self) -> Dilation {
        self.overlap
    }

    /// The rates for changed layers. Computed rates that the differences can't affect are reused.
    pub(super) fn updated_for(&self, layers: Arc<Layers>) -> Self {
        let changes = layers.cost_differences(&self.layers);
        let stale = Masks::near(changes, self.overlap.reach(), self.dimensions, Brick::SHIFT);
        let mut updated = Self {
            layers,
            chunks: self.chunks.clone(),
            ..*self
        };
        for (at, bricks) in stale.into_groups() {
            let kept = || {
                let known = self.chunks.at(at).and_then(|chunk| chunk.get());
                Arc::new(known.cloned().map_or_else(OnceLock::new, |mut known| {
                    for brick in bricks.ones() {
                        known[Brick::index(brick)].take();
                    }
                    known.into()
                }))
            };
            let near = updated.costly_near(at * Chunk::SIDE, Chunk::SIDE).next();
            updated.chunks.set(at, near.map(|_| kept()));
        }
        updated
    }

    #[inline(always)]
    fn rates(&self, brick: IVec3) -> &Rates {
        let Some(chunk) = self.chunks.get(brick >> 3) else {
            return &Rates::Plain;
        };
        let bricks = chunk.get_or_init(|| Box::new([const { OnceLock::new() }; 512]));
        bricks[Brick::index(brick)].get_or_init(|| self.compute_rates(brick, |_| true))
    }

    /// The bricks with a cost that the agent can overlap from a cube of voxels.
    fn costly_near(&self, origin: IVec3, side: i32) -> impl Iterator<Item = IVec3> {
        let reach = self.overlap.reach();
        self.layers.costly_bricks(
            (origin - reach) >> Brick::SHIFT,
            (origin + side - 1 + reach) >> Brick::SHIFT,
        )
    }

    fn compute_rates(&self, brick: IVec3, counts: impl Fn(&Layer) -> bool) -> Rates {
        let mut layers: Vec<(IVec3, &Layer)> = Vec::new();
        for at in self.costly_near(brick * Brick::SIDE, Brick::SIDE) {
            let costs =
                (self.layers.of(at).iter()).filter(|layer| layer.is_cost() && counts(layer));
            layers.extend(costs.map(|layer| ((at - brick) * Brick::SIDE, layer)));
        }
        // The most costly layers first, and among those the nearest, which often covers the whole
        // brick.
        layers.sort_by_key(|(offset, layer)| (!layer.value.to_bits(), offset.length_squared()));
        let (mut groups, mut unset) = (Vec::new(), Brick::FULL);
        for alike in layers.chunk_by(|a, b| a.1.value == b.1.value) {
            let before = unset;
            for (offset, layer) in alike {
                if !unset.is_empty() {
                    unset = unset & !self.overlap.grow_brick(&layer.voxels, *offset);
                }
            }
            groups.extend(RateGroup::new(
                before & !unset,
                1.0 / (1.0 - alike[0].1.value),
            ));
        }
        Rates::of(groups)
    }
}

/// The bricks round an obstacle that one request ignores. They have their own rates, without that
/// obstacle.
#[derive(Clone)]
struct IgnoredObstacle {
    owner: Owner,
    low: IVec3,
    size: Dimensions,
    rates: Box<[OnceLock<Rates>]>,
}

/// The rates for one request.
#[derive(Clone)]
pub struct BlockingCosts {
    shared: Arc<SharedCosts>,
    ignored: Vec<IgnoredObstacle>,
}

impl BlockingCosts {
    /// `ignored` has the obstacles that cost nothing, each with its lowest and its highest voxel.
    pub fn new(
        shared: Arc<SharedCosts>,
        ignored: impl IntoIterator<Item = (Owner, (Voxel, Voxel))>,
    ) -> Self {
        let reach = shared.overlap.reach();
        let obstacle = |(owner, (Voxel(low), Voxel(high)))| {
            let (low, high): (IVec3, IVec3) = (
                (low - reach) >> Brick::SHIFT,
                (high + reach) >> Brick::SHIFT,
            );
            let size = Dimensions::new(high - low + 1).ok()?;
            Some(IgnoredObstacle {
                owner,
                low,
                size,
                rates: (0..size.count()).map(|_| OnceLock::new()).collect(),
            })
        };
        Self {
            ignored: ignored.into_iter().filter_map(obstacle).collect(),
            shared,
        }
    }

    #[inline]
    pub fn rate(&self, Voxel(at): Voxel) -> f32 {
        self.rates(at >> Brick::SHIFT).at(at)
    }

    /// Whether any rate in a box may be above 1.
    pub fn may_cost(&self, low: MapPoint, high: MapPoint) -> bool {
        let [low, high] = [low, high].map(|at| at.voxel().0 >> Brick::SHIFT);
        box_coords(low, high).any(|brick| !matches!(self.rates(brick), Rates::Plain))
    }

    /// The mean rate along a segment.
    pub fn mean_rate(&self, from: MapPoint, to: MapPoint) -> f32 {
        let (segment, mut sum) = (Segment::new(from, to), 1.0);
        for_each_brick(from, to, |brick| {
            sum += self.rates(brick).excess(brick, &segment);
        });
        sum as f32
    }

    #[inline(always)]
    fn rates(&self, brick: IVec3) -> &Rates {
        match self.ignored.is_empty() {
            true => self.shared.rates(brick),
            false => self.rates_with_ignored(brick),
        }
    }

    fn rates_with_ignored(&self, brick: IVec3) -> &Rates {
        let holds = |obstacle: &&IgnoredObstacle| obstacle.size.contains(brick - obstacle.low);
        let Some(obstacle) = self.ignored.iter().find(holds) else {
            return self.shared.rates(brick);
        };
        let counts = |layer: &Layer| {
            !self
                .ignored
                .iter()
                .any(|obstacle| layer.owner == Some(obstacle.owner))
        };
        obstacle.rates[obstacle.size.index(brick - obstacle.low)]
            .get_or_init(|| self.shared.compute_rates(brick, counts))
    }
}
