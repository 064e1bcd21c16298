//! A grid of heights, one unit apart and centred on the origin, with holes.

use std::sync::OnceLock;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::Bounds;

#[derive(Debug)]
pub struct HeightMap {
    /// Samples along x and z.
    size: IVec2,
    heights: Vec<f32>,
    tiles: OnceLock<Vec<HeightRange>>,
}

/// Conservative bounds on the heights of some cells.
#[derive(Clone, Copy, Debug)]
pub struct HeightRange {
    pub low: f64,
    pub high: f64,
    pub has_hole: bool,
}

impl HeightRange {
    const NONE: Self = Self {
        low: f64::INFINITY,
        high: f64::NEG_INFINITY,
        has_hole: false,
    };

    fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            has_hole: self.has_hole || other.has_hole,
        }
    }
}

impl HeightMap {
    /// Cells along a tile's side.
    const TILE: i32 = 8;
    /// Engines mark a hole with NaN, or with the greatest `f32`.
    const HOLE: f32 = 1e30;

    /// Whether two have the same samples, and so the same holes.
    pub fn is_same(&self, other: &Self) -> bool {
        self.size == other.size
            && (self.heights.iter().zip(&other.heights)).all(|(a, b)| a.to_bits() == b.to_bits())
    }

    /// Takes `depth` rows of `width` heights. Returns `None` if the count is wrong, or the size is
    /// under 2 × 2.
    pub fn new(width: usize, depth: usize, heights: Vec<f32>) -> Option<Self> {
        let size = IVec2::new(width.try_into().ok()?, depth.try_into().ok()?);
        let sound = size.min_element() >= 2 && width.checked_mul(depth) == Some(heights.len());
        sound.then(|| Self {
            size,
            heights,
            tiles: OnceLock::new(),
        })
    }

    /// The samples that are not holes.
    pub fn points(&self) -> impl Iterator<Item = DVec3> {
        let points = rectangle(IVec2::ZERO, self.size - 1).map(|at| self.point(at));
        points.filter(|point| !point.y.is_nan())
    }

    /// The surface's bounding box, or `None` if every sample is a hole.
    pub fn bounds(&self) -> Option<Bounds> {
        let HeightRange { low, high, .. } =
            self.tiles().iter().copied().reduce(HeightRange::union)?;
        let half = self.half_size();
        let corners = [(-half).extend(low).xzy(), half.extend(high).xzy()];
        (low <= high).then(|| Bounds::new(corners[0], corners[1]))
    }

    /// The surface's height over `(x, z)`: NaN over a hole, or beyond the edge.
    #[inline]
    pub fn height_at(&self, place: DVec2) -> f64 {
        let half = self.half_size();
        if !place.abs().cmple(half).all() {
            return f64::NAN;
        }
        let cell = self.cell_at(place);
        let within = place + half - cell.as_dvec2();
        let (right, front) = (self.height(cell + IVec2::X), self.height(cell + IVec2::Y));
        if within.x + within.y <= 1.0 {
            let corner = self.height(cell);
            corner + (right - corner) * within.x + (front - corner) * within.y
        } else {
            let corner = self.height(cell + 1);
            corner + (front - corner) * (1.0 - within.x) + (right - corner) * (1.0 - within.y)
        }
    }

    /// The range of heights within a box's extent along x and z. Space beyond the edge counts as a
    /// hole.
    pub(in crate::bake) fn height_range(&self, bounds: Bounds) -> HeightRange {
        let reach = bounds.low.abs().max(bounds.high.abs()).xz();
        let beyond = HeightRange {
            has_hole: reach.cmpgt(self.half_size()).any(),
            ..HeightRange::NONE
        };
        let ranges = self
            .tiles_under(bounds)
            .map(|(_, height_range)| height_range);
        ranges.fold(beyond, HeightRange::union)
    }

    /// Visits each triangle that may touch a box, clockwise from above. Holes have NaN corners.
    pub(in crate::bake) fn visit_triangles(
        &self,
        bounds: Bounds,
        mut visit: impl FnMut([DVec3; 3]),
    ) {
        let (low, high) = (
            self.cell_at(bounds.low.xz()),
            self.cell_at(bounds.high.xz()),
        );
        for (tile, height_range) in self.tiles_under(bounds) {
            if height_range.high < bounds.low.y || height_range.low > bounds.high.y {
                continue;
            }
            let first = tile * Self::TILE;
            for cell in rectangle(first.max(low), (first + Self::TILE - 1).min(high)) {
                let (right, front) = (self.point(cell + IVec2::X), self.point(cell + IVec2::Y));
                visit([self.point(cell), right, front]);
                visit([right, self.point(cell + 1), front]);
            }
        }
    }

    fn half_size(&self) -> DVec2 {
        (self.size - 1).as_dvec2() / 2.0
    }

    /// The cell that is nearest `(x, z)`.
    #[inline]
    fn cell_at(&self, place: DVec2) -> IVec2 {
        let cell = (place + self.half_size()).as_ivec2();
        cell.clamp(IVec2::ZERO, self.size - 2)
    }

    #[inline]
    fn height(&self, at: IVec2) -> f64 {
        match self.heights[at.y as usize * self.size.x as usize + at.x as usize] {
            height if height.abs() < Self::HOLE => f64::from(height),
            _ => f64::NAN,
        }
    }

    #[inline]
    fn point(&self, at: IVec2) -> DVec3 {
        let place = at.as_dvec2() - self.half_size();
        DVec3::new(place.x, self.height(at), place.y)
    }

    fn last_tile(&self) -> IVec2 {
        (self.size - 2) / Self::TILE
    }

    fn tiles_under(&self, bounds: Bounds) -> impl Iterator<Item = (IVec2, HeightRange)> {
        let half = self.half_size();
        let overlaps = (bounds.low.xz().cmple(half) & bounds.high.xz().cmpge(-half)).all();
        let tile_at = |point: DVec3| self.cell_at(point.xz()) / Self::TILE;
        let last = if overlaps {
            tile_at(bounds.high)
        } else {
            IVec2::NEG_ONE
        };
        let (tiles, width) = (self.tiles(), self.last_tile().x as usize + 1);
        rectangle(tile_at(bounds.low), last)
            .map(move |tile| (tile, tiles[tile.y as usize * width + tile.x as usize]))
    }

    fn tiles(&self) -> &[HeightRange] {
        let measure = |tile: IVec2| {
            let first = tile * Self::TILE;
            let samples = rectangle(first, (first + Self::TILE).min(self.size - 1));
            let ranges = samples.map(|at| self.height(at)).map(|height| HeightRange {
                low: height,
                high: height,
                has_hole: height.is_nan(),
            });
            ranges.fold(HeightRange::NONE, HeightRange::union)
        };
        let all = || {
            rectangle(IVec2::ZERO, self.last_tile())
                .map(measure)
                .collect()
        };
        self.tiles.get_or_init(all)
    }
}

/// Every coordinate from `low` to `high`, both included, with x changing fastest.
fn rectangle(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..high.y + 1).flat_map(move |y| (low.x..high.x + 1).map(move |x| IVec2::new(x, y)))
}
