//! A tile: the spans of one brick, each with its connections to neighbouring spans.

use std::sync::OnceLock;

use glam::{IVec2, IVec3, Vec2, Vec3Swizzles};

use super::hazard_table::HazardTable;
use super::span::Span;
use crate::voxel::Brick;

/// The directions to a column's neighbours, as x and z. Side `s ^ 1` is opposite side `s`.
pub const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

/// Special values of `SpanNode::joins`: no span is connected on that side, or the neighbouring
/// column is outside the map.
pub(super) const CLOSED: i8 = i8::MIN;
pub(super) const OUTSIDE: i8 = i8::MAX;

pub(super) struct SpanNode {
    pub span: Span,
    pub layer: i16,
    /// How many layers higher the neighbour on each side is.
    pub joins: [i8; 4],
}

pub(super) struct FloorTile {
    /// The index of each column's first node, followed by the total count. A column's nodes are in
    /// order of height, lowest first.
    pub first: [u16; 65],
    pub nodes: Box<[SpanNode]>,
    /// Masks with a bit for each column. `edges` marks spans with a closed side, `uneven` those
    /// with a neighbour at another height, and `low` those with a ceiling that could obstruct a
    /// walker on such a neighbour.
    pub edges: u64,
    pub uneven: u64,
    pub low: u64,
    pub hazard_table: OnceLock<HazardTable>,
}

/// A reference to a span, with the coordinates of its voxel of air.
#[derive(Clone, Copy)]
pub struct SpanRef<'a> {
    pub(super) tile: &'a FloorTile,
    pub(super) index: usize,
    pub at: IVec3,
}

impl<'a> SpanRef<'a> {
    #[inline]
    pub fn span(self) -> &'a Span {
        &self.tile.nodes[self.index].span
    }

    /// The centre of the span's column, as x and z.
    #[inline]
    pub fn middle(self) -> Vec2 {
        self.at.xz().as_vec2() + 0.5
    }

    /// The layer of the connected span on one of the [`SIDES`].
    #[inline]
    pub(super) fn layer_beside(self, side: usize) -> Option<i32> {
        let by = self.tile.nodes[self.index].joins[side];
        (by != CLOSED && by != OUTSIDE).then(|| self.at.y + i32::from(by))
    }

    /// Whether a wall or ledge is on this side. The volume's border doesn't count.
    #[inline]
    pub fn is_closed(self, side: usize) -> bool {
        self.tile.nodes[self.index].joins[side] == CLOSED
    }

    /// Whether the floor ends partway across the span's column.
    #[inline]
    pub(super) fn is_partial_edge(self) -> bool {
        !self.span().is_whole && self.tile.nodes[self.index].joins.contains(&CLOSED)
    }
}

/// The index, 0 to 63, of a column within its tile.
#[inline]
fn column_of(at: IVec2) -> usize {
    (at.y as usize & 7) * 8 + (at.x as usize & 7)
}

/// A column's bit in a tile's masks.
#[inline]
pub(super) fn column_bit(at: IVec2) -> u64 {
    1 << column_of(at)
}

impl FloorTile {
    /// The tile's spans in the column that contains `at`, lowest first.
    #[inline]
    pub fn column(&self, at: IVec3) -> impl DoubleEndedIterator<Item = SpanRef<'_>> {
        let column = column_of(at.xz());
        (usize::from(self.first[column])..usize::from(self.first[column + 1])).map(move |index| {
            SpanRef {
                tile: self,
                index,
                at: at.with_y(self.nodes[index].layer.into()),
            }
        })
    }

    /// Whether no column has two spans, and no step between two of the tile's columns leaves the
    /// brick.
    pub fn is_single_layer(&self, brick: IVec3) -> bool {
        let stays = |span_ref: SpanRef, side: usize| {
            (span_ref.at.xz() + SIDES[side]) >> Brick::SHIFT != brick.xz()
                || (span_ref.layer_beside(side))
                    .is_none_or(|layer| layer >> Brick::SHIFT == brick.y)
        };
        self.first.windows(2).all(|ends| ends[1] - ends[0] <= 1)
            && (self.spans(brick)).all(|span_ref| (0..4).all(|side| stays(span_ref, side)))
    }

    /// The lowest span of a column, which must have a span.
    #[inline]
    pub fn span_in(&self, column: IVec2) -> SpanRef<'_> {
        let at = IVec3::new(column.x, 0, column.y);
        let index = usize::from(self.first[column_of(column)]);
        SpanRef {
            tile: self,
            index,
            at: at.with_y(self.nodes[index].layer.into()),
        }
    }

    /// All the tile's spans, in the order of its nodes.
    pub fn spans(&self, brick: IVec3) -> impl Iterator<Item = SpanRef<'_>> {
        (0..64).flat_map(move |column| {
            self.column(brick * Brick::SIDE + IVec3::new(column & 7, 0, column >> 3))
        })
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.nodes)
            + self.hazard_table.get().map_or(0, HazardTable::memory_bytes)
    }
}
