//! Which tiles the anchors want, and which anchors share a window.

use glam::{DVec3, IVec3, Vec3Swizzles};

use crate::bake::Bounds;
use crate::tiled::window::TileBox;
use crate::voxel::Chunk;

/// The largest radius, and the most that is baked above and below an anchor, in tiles. With these,
/// a window that has room to spare is as large as a map can be.
pub(super) const MOST_RADIUS: f64 = 16.0;
const MOST_HEIGHT: f64 = 5.0;

/// A tile is kept until it is this much farther away than those that are wanted, in tiles.
const SLACK: f64 = 1.0;

/// The room to spare round a new window's tiles.
pub(super) const MARGIN: IVec3 = IVec3::new(12, 2, 12);

/// The upright cylinder round an anchor, in tiles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Range {
    centre: DVec3,
    radius: f64,
}

impl Range {
    /// `centre` and `radius` are in voxels. The centre is rounded, so that most moves change nothing.
    pub fn new(centre: DVec3, radius: f64) -> Self {
        const STEP: f64 = 0.125;
        let side = f64::from(Chunk::SIDE);
        Self {
            centre: (centre / side / STEP).round() * STEP,
            radius: (radius / side).min(MOST_RADIUS) + STEP,
        }
    }

    fn extents(self, slack: f64) -> DVec3 {
        DVec3::splat(self.radius).with_y(self.radius.min(MOST_HEIGHT)) + slack
    }

    fn offset(self, tile: IVec3) -> DVec3 {
        (self.centre - self.centre.clamp(tile.as_dvec3(), (tile + 1).as_dvec3())).abs()
    }

    fn reaches(self, tile: IVec3, slack: f64) -> bool {
        let (offset, extents) = (self.offset(tile), self.extents(slack));
        offset.xz().length_squared() < extents.x * extents.x && offset.y < extents.y
    }

    /// The box round the tiles that it wants.
    pub fn tiles(self) -> TileBox {
        let [low, high] = [-1.0, 1.0]
            .map(|side| (self.centre + side * self.extents(0.0)) * f64::from(Chunk::SIDE));
        TileBox::round(Bounds::new(low, high))
    }
}

/// Anchors whose tiles are near each other.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cluster {
    ranges: Vec<Range>,
    pub tiles: TileBox,
}

impl Cluster {
    /// Ranges that would make a cluster too large for a map go into another one.
    pub fn all(ranges: &[Range]) -> Vec<Self> {
        let mut clusters = Vec::<Self>::new();
        for range in ranges {
            let (mut own, mut place) = (
                Self {
                    ranges: vec![*range],
                    tiles: range.tiles(),
                },
                clusters.len(),
            );
            while let Some(index) = clusters.iter().position(|it| it.may_merge(&own)) {
                let mut other = clusters.remove(index);
                other.ranges.append(&mut own.ranges);
                (own, place) = (
                    Self {
                        tiles: other.tiles.union(own.tiles),
                        ..other
                    },
                    place.min(index),
                );
            }
            clusters.insert(place.min(clusters.len()), own);
        }
        clusters
    }

    fn may_merge(&self, other: &Self) -> bool {
        self.tiles
            .grown(IVec3::splat(2))
            .intersection(other.tiles)
            .is_some()
            && self
                .tiles
                .union(other.tiles)
                .grown(IVec3::new(2, 1, 2))
                .dimensions()
                .is_some()
    }

    pub fn keeps(&self, tile: IVec3) -> bool {
        self.ranges.iter().any(|it| it.reaches(tile, SLACK))
    }

    /// The wanted tiles that pass a test, nearest first. Those of one column are together.
    pub fn wanted(&self, test: impl Fn(IVec3) -> bool) -> Vec<IVec3> {
        let of_range = |range: Range| {
            range
                .tiles()
                .tiles()
                .filter(move |at| range.reaches(*at, 0.0))
        };
        let mut tiles: Vec<_> = self
            .ranges
            .iter()
            .copied()
            .flat_map(of_range)
            .filter(|at| test(*at))
            .collect();
        tiles.sort_by_cached_key(|at| {
            let distances = self
                .ranges
                .iter()
                .map(|it| it.offset(*at).xz().length_squared().to_bits());
            (distances.min(), at.x, at.z, at.y)
        });
        tiles.dedup();
        tiles
    }
}
