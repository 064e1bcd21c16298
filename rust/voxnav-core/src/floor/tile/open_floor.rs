//! Squares that need not be cut into columns, because nothing stands on their floor.

use glam::{IVec2, Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::faces::{ALL_CORNERS, Facing, Piece, Pieces, Square};
use super::hull::Hull;
use super::span::{ROUNDING, Relief, Span, Surface};

/// The most pieces over a square that is tried as a whole.
const MOST_PIECES: usize = 40;

/// Whether an area is that of a square, or of several.
fn layers(area: f32, square: Square) -> Option<f32> {
    let layers = area / (square.side * square.side) as f32;
    ((layers - layers.round()).abs() * square.side as f32 <= 0.03 && layers > 0.5)
        .then_some(layers.round())
}

/// Whether all the columns of a square are alike: the pieces are level planes that cover all of it, or
/// one sloping plane.
pub fn is_plain(store: &Pieces, pieces: &[Piece], square: Square) -> bool {
    let facing = |piece| store.face(piece).facing;
    let is_flat = |piece| match facing(piece) {
        Facing::Upright => false,
        Facing::Steep => piece.low.y == piece.high.y,
        _ => true,
    };
    if pieces.len() > MOST_PIECES || !pieces.iter().all(is_flat) {
        return false;
    }
    let (mut left, mut is_first) = ((1_u64 << pieces.len()) - 1, true);
    while left != 0 {
        let first = &pieces[left.trailing_zeros() as usize];
        let (plane, mut area, mut corners) = (store.face(first).plane, 0.0, 0);
        for (index, piece) in pieces.iter().enumerate() {
            let points = store.points(piece);
            if left >> index & 1 == 1
                && facing(piece) == facing(first)
                && (points.iter()).all(|at| (at.y - plane.at(at.xz())).abs() <= 1.5 * ROUNDING)
            {
                left ^= 1 << index;
                area += store.area(piece);
                corners |= square.corners_among(points);
            }
        }
        let is_alone = std::mem::take(&mut is_first) && left == 0;
        if corners != ALL_CORNERS
            || layers(area, square).is_none()
            || !(plane.is_level() || is_alone)
        {
            return false;
        }
    }
    true
}

/// Whether the pieces are all walkable, and cover the square exactly once.
pub fn is_terrain(store: &Pieces, pieces: &[Piece], square: Square, sky: f32) -> bool {
    let is_floor =
        |it: &Piece| store.face(it).facing == Facing::Walkable && it.high.y < sky - ROUNDING;
    // A piece that is apart from the others in height is a floor of its own.
    let meets = |(index, piece): (usize, &Piece)| {
        let others = || pieces[..index].iter().chain(&pieces[index + 1..]);
        others().any(|other| {
            piece.low.y <= other.high.y + ROUNDING && other.low.y <= piece.high.y + ROUNDING
        })
    };
    pieces.len() <= MOST_PIECES
        && pieces.iter().all(is_floor)
        && layers(pieces.iter().map(|it| store.area(it)).sum(), square) == Some(1.0)
        && pieces
            .iter()
            .fold(0, |bits, it| bits | square.corners_among(store.points(it)))
            == ALL_CORNERS
        && pieces.iter().enumerate().all(meets)
}

/// Gives each column of [terrain](is_terrain) the span of the piece that has most of it. `assign` gets
/// each column with an index into `spans`.
pub fn add_terrain(
    store: &Pieces,
    pieces: &[Piece],
    square: Square,
    spans: &mut Vec<Span>,
    mut assign: impl FnMut(IVec2, u32),
) {
    // For each column, how deep it is inside a piece, and which. At 1, all of it is.
    let mut best = [(f32::NEG_INFINITY, 0); 64];
    let index_of = |column: IVec2| (column - square.low).dot(IVec2::new(1, 8)) as usize;
    for (index, piece) in pieces.iter().enumerate() {
        let points = store.points(piece);
        let edges = points.iter().zip(points.iter().cycle().skip(1));
        let inward = |(from, to): (&glam::Vec3A, &glam::Vec3A)| {
            let normal = (*to - *from).xz().perp();
            (normal.length_squared() > 0.002)
                .then(|| (from.xz(), normal * 2.0 / normal.abs().element_sum()))
        };
        let sides: SmallVec<[(Vec2, Vec2); 8]> = edges.filter_map(inward).collect();
        for column in square.columns() {
            let centre = column.as_vec2() + 0.5;
            if (centre.cmpge(piece.low.xz() - 0.5) & centre.cmple(piece.high.xz() + 0.5)).all()
                && sides.len() > 2
            {
                let depths = sides
                    .iter()
                    .map(|(from, normal)| normal.dot(centre - *from));
                let (depth, known) = (
                    depths.fold(f32::INFINITY, f32::min),
                    &mut best[index_of(column)],
                );
                *known = if depth > known.0 {
                    (depth, index)
                } else {
                    *known
                };
            }
        }
    }
    let mut made = [[None; 2]; MOST_PIECES];
    for column in square.columns() {
        let (depth, index) = best[index_of(column)];
        let (piece, is_whole) = (&pieces[index], depth >= 0.95);
        let span = made[index][usize::from(is_whole)].get_or_insert_with(|| {
            let plane = store.face(piece).plane;
            spans.push(Span {
                plane,
                low: piece.low.y,
                top: piece.high.y,
                relief: if is_whole {
                    Relief::Planar
                } else {
                    Relief::Creased
                },
                support: None,
                obstacle: Hull::default(),
                crest: Surface::Whole(plane),
                ceiling: None,
            });
            spans.len() as u32 - 1
        });
        assign(column, *span);
    }
}
