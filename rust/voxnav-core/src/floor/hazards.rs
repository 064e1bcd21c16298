//! Finds a span's hazards: the nearby columns that a walker's body must keep out of.

use glam::{I8Vec2, IVec2, IVec3, Vec2, Vec3Swizzles, Vec4};
use smallvec::SmallVec;

use super::hazard_table::HazardTable;
use super::tile::{FloorTile, column_bit};
use super::walker::WalkerMetrics;
use super::{Floors, SpanRef};
use crate::air::MARGIN;
use crate::voxel::{Brick, box_coords};

pub type Hazards = SmallVec<[I8Vec2; 8]>;

impl HazardTable {
    /// Adds the list of all hazards, if the tile has a single layer.
    fn with_single_layer(mut self, tile: &FloorTile, brick: IVec3) -> Self {
        if tile.is_single_layer(brick) {
            let mut all = Vec::with_capacity(self.hazards.len());
            for span_ref in tile.spans(brick) {
                all.extend(
                    (self.of(span_ref.index).iter()).map(|by| span_ref.at.xz() + by.as_ivec2()),
                );
            }
            all.sort_unstable_by_key(IVec2::to_array);
            all.dedup();
            let lanes = |some: &[IVec2], axis: usize| {
                Vec4::from_array(std::array::from_fn(|lane| {
                    some[lane % some.len()][axis] as f32 + 0.5
                }))
            };
            self.single_layer = Some(
                all.chunks(4)
                    .map(|some| [0, 1].map(|axis| lanes(some, axis)))
                    .collect(),
            );
        }
        self
    }
}

/// The squared distance between the nearest points of two columns.
fn gap_squared(offset: IVec2) -> f32 {
    (offset.abs() - 1).max(IVec2::ZERO).length_squared() as f32
}

impl Floors {
    /// Every hazard that is within the clearance of some point of a span's column, and is the
    /// nearest to that point.
    #[inline]
    pub(super) fn hazards<'a>(&self, span_ref: SpanRef<'a>) -> &'a [I8Vec2] {
        self.hazard_table(span_ref).of(span_ref.index)
    }

    #[inline]
    pub(super) fn hazard_table<'a>(&self, span_ref: SpanRef<'a>) -> &'a HazardTable {
        let (tile, brick) = (span_ref.tile, span_ref.at >> Brick::SHIFT);
        (tile.hazard_table).get_or_init(|| {
            self.hazard_table_of(tile, brick)
                .with_single_layer(tile, brick)
        })
    }

    /// The lowest x and z of the column of each of a span's hazards.
    pub fn hazard_corners<'a>(
        &self,
        span_ref: SpanRef<'a>,
    ) -> impl Iterator<Item = Vec2> + use<'a> {
        self.hazards(span_ref)
            .iter()
            .map(move |offset| (span_ref.at.xz() + offset.as_ivec2()).as_vec2())
    }

    /// The nearest point of a hazard, if one is within `limit` voxels. `limit` may exceed the
    /// clearance.
    pub fn nearest_hazard(&self, span_ref: SpanRef, point: Vec2, limit: f32) -> Option<Vec2> {
        let corners = self
            .scan(span_ref, limit.min(64.0), |_, _| true)
            .into_iter()
            .chain(self.hazards(span_ref).iter().copied());
        corners
            .map(|offset| (span_ref.at.xz() + offset.as_ivec2()).as_vec2())
            .map(|low| point.clamp(low, low + 1.0))
            .filter(|nearest| nearest.distance(point) < limit)
            .min_by(|a, b| {
                a.distance_squared(point)
                    .total_cmp(&b.distance_squared(point))
            })
    }

    /// The direction from a span to the edge of its floor, averaged to smooth out the steps of the
    /// grid.
    pub fn outward(&self, span_ref: SpanRef) -> Option<Vec2> {
        let hazards = self
            .scan(span_ref, self.metrics.clearance + 2.5, |_, _| true)
            .into_iter()
            .map(|offset| offset.as_vec2());
        hazards
            .map(|offset| offset / offset.length_squared().max(1.0))
            .sum::<Vec2>()
            .try_normalize()
    }

    fn hazard_table_of(&self, tile: &FloorTile, brick: IVec3) -> HazardTable {
        let WalkerMetrics {
            reach,
            vertical_reach,
            ..
        } = self.metrics;
        let (origin, around) = (
            brick * Brick::SIDE,
            IVec3::new(reach, vertical_reach, reach),
        );
        let (low, high) = (
            (origin - around).max(IVec3::ZERO) >> Brick::SHIFT,
            (origin + 7 + around) >> Brick::SHIFT,
        );
        // Most spans have no hazard near them, which these masks show without a scan.
        let mut near = [0; 3];
        for at in box_coords(low, high) {
            let Some(other) = self.tile(at) else {
                continue;
            };
            let offset = (at * Brick::SIDE - origin).xz();
            for (near, mut columns) in near.iter_mut().zip([other.edges, other.uneven, other.low]) {
                while columns != 0 && *near != u64::MAX {
                    let column = offset
                        + IVec2::new(
                            columns.trailing_zeros() as i32 & 7,
                            columns.trailing_zeros() as i32 >> 3,
                        );
                    columns &= columns - 1;
                    let (low, high) = (
                        (column - reach).max(IVec2::ZERO),
                        (column + reach).min(IVec2::splat(7)),
                    );
                    if low.cmple(high).all() {
                        *near |= Brick::rectangle(low.x, high.x, low.y, high.y);
                    }
                }
            }
        }
        let [edges, uneven, low] = near;
        if edges | uneven & low == 0 {
            return HazardTable::default();
        }
        let (mut first, mut hazards) = (vec![0], Vec::new());
        for span_ref in tile.spans(brick) {
            let column = column_bit(span_ref.at.xz());
            if uneven & low & column != 0 {
                hazards.extend(self.scan_with_ceilings(span_ref));
            } else if edges & column != 0 {
                hazards.extend(self.scan(span_ref, self.metrics.clearance, |_, _| true));
            }
            first.push(hazards.len() as u32);
        }
        match hazards.is_empty() {
            true => HazardTable::default(),
            false => HazardTable {
                first: first.into(),
                hazards: hazards.into(),
                single_layer: None,
            },
        }
    }

    /// As [`Self::scan`], and also treats low ceilings as hazards. On stairs and slopes a capsule
    /// rests higher than the floor under its axis, and its round top needs less headroom away from
    /// the axis.
    fn scan_with_ceilings(&self, from: SpanRef) -> Hazards {
        let WalkerMetrics {
            clearance, height, ..
        } = self.metrics;
        let round = (clearance - MARGIN).min(height / 2.0);
        let sag = |offset: IVec2| {
            let out = (offset.as_vec2().abs() - 0.5).max(Vec2::ZERO).length() - (clearance - round);
            round - (round * round - out.max(0.0).powi(2)).max(0.0).sqrt()
        };
        let (mut rest, mut lowest) = (from.span().top, f32::INFINITY);
        let hazards = self.scan(from, clearance, |span_ref, offset| {
            rest = rest.max(span_ref.span().top - sag(offset));
            lowest = lowest.min(f32::from(span_ref.span().ceiling) + sag(offset));
            true
        });
        let head = rest + height - 0.01;
        match lowest < head {
            true => self.scan(from, clearance, |span_ref, offset| {
                f32::from(span_ref.span().ceiling) + sag(offset) >= head
            }),
            false => hazards,
        }
    }

    /// Spreads outward over connected spans, and lists the columns at which it stops. Columns
    /// behind those are left out, because they are farther from every point of the starting column.
    fn scan(
        &self,
        from: SpanRef,
        reach: f32,
        mut has_room: impl FnMut(SpanRef, IVec2) -> bool,
    ) -> Hazards {
        let mut hazards = Hazards::new();
        let mut row = SmallVec::<[SpanRef; 8]>::new();
        for (along_x, along_z) in [(0, 2), (1, 2), (0, 3), (1, 3)] {
            let signs = IVec2::new(along_x as i32 * 2 - 1, along_z as i32 * 2 - 5);
            let mut width = usize::MAX;
            row.clear();
            for z in 0.. {
                let mut x = 0;
                while x < width {
                    let offset = IVec2::new(x as i32, z) * signs;
                    if gap_squared(offset) >= reach * reach
                        || !self
                            .map
                            .dimensions()
                            .contains(from.at + IVec3::new(offset.x, 0, offset.y))
                    {
                        break;
                    }
                    let next = match (x, z) {
                        (0, 0) => Some(from),
                        (0, _) => self.step(row[0], along_z),
                        (_, 0) => self.step(row[x - 1], along_x),
                        // The steps along x and along z must reach the same span. Otherwise the
                        // edge of a higher floor runs between them.
                        _ => self
                            .step(row[x - 1], along_x)
                            .filter(|next| row[x].layer_beside(along_z) == Some(next.at.y)),
                    };
                    let Some(next) =
                        next.filter(|next| !next.is_partial_edge() && has_room(*next, offset))
                    else {
                        if !hazards.contains(&offset.as_i8vec2()) {
                            hazards.push(offset.as_i8vec2());
                        }
                        break;
                    };
                    match row.get_mut(x) {
                        Some(slot) => *slot = next,
                        None => row.push(next),
                    }
                    x += 1;
                }
                width = x;
                if width == 0 {
                    break;
                }
            }
        }
        hazards
    }
}
