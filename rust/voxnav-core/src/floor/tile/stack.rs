//! Finds the spans of one stack of bricks. Each storey is divided as a quadtree, until a square is
//! open floor or a single column.

use std::ops::Range;

use glam::{IVec2, IVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::cubes::{Cubes, push_filling};
use super::faces::{Facing, Pieces, Square, lifted};
use super::open_floor;
use super::span::{ROUNDING, Span};
use super::span_finder::SpanFinder;
use crate::floor::body::{Body, Sizes};
use crate::map::Snapshot;
use crate::voxel::Brick;

/// Floors that are near each other in height. The columns of open floor share their spans.
pub struct Storey {
    columns: [(u32, u32); 64],
    pub all: Vec<Span>,
}

/// The index of a column among those of its brick.
#[inline]
pub fn column_index(column: IVec2) -> usize {
    ((column.y & 7) * 8 + (column.x & 7)) as usize
}

impl Storey {
    #[inline]
    pub fn spans(&self, column: IVec2) -> &[Span] {
        let (first, end) = self.columns[column_index(column)];
        &self.all[first as usize..end as usize]
    }
}

pub struct Stack {
    pub storeys: Vec<Storey>,
    /// For the ceilings that the body fits under: the lowest floor under each, and its own lowest
    /// point. They are merged where they are about equal.
    pub ceilings: SmallVec<[(f32, f32); 4]>,
}

pub struct StackReader<'a> {
    map: &'a Snapshot,
    body: &'a Body,
    origin: IVec2,
    step: f32,
    cubes: Cubes,
    sizes: Sizes,
    work: usize,
}

impl<'a> StackReader<'a> {
    pub fn new(map: &'a Snapshot, body: &'a Body, origin: IVec2, sizes: Sizes) -> Self {
        Self {
            map,
            body,
            origin,
            step: map.baked().climb().step,
            cubes: Cubes::default(),
            sizes,
            work: 0,
        }
    }

    /// The stack at an offset in bricks from the tile's corner, the bodies that it is right for, and
    /// the work that it took.
    pub fn read(mut self, offset: IVec2, pieces: &mut Pieces) -> (Stack, Sizes, usize) {
        let square = Square {
            low: offset * Brick::SIDE,
            side: Brick::SIDE,
        };
        pieces.rewind([0; 3]);
        self.gather(offset, square, pieces);
        pieces.all.sort_by(|a, b| b.high.y.total_cmp(&a.high.y));
        let (all, mut storeys) = (pieces.mark(), Vec::new());
        self.work += 4 * pieces.all.len();
        let bands = match self.cubes.0.is_empty() {
            true => self.bands(pieces, 0..all[2]),
            false => SmallVec::from_elem((f32::NEG_INFINITY, f32::INFINITY), 1),
        };
        for band in bands {
            let mut storey = Storey {
                columns: [(0, 0); 64],
                all: Vec::new(),
            };
            let range = pieces.select(0..all[2], |piece| {
                piece.high.y >= band.0 && piece.low.y <= band.1
            });
            self.divide(pieces, range, square, &mut storey);
            pieces.rewind(all);
            storeys.extend((!storey.all.is_empty()).then_some(storey));
        }
        let mut ceilings = SmallVec::<[(f32, f32); 4]>::new();
        for span in storeys.iter().flat_map(|storey| &storey.all) {
            if let Some((_, lowest)) = span.ceiling {
                match ceilings.iter_mut().find(|it| (it.1 - lowest).abs() < 1.0) {
                    Some(known) => *known = (known.0.min(span.low), known.1.min(lowest)),
                    None => ceilings.push((span.low, lowest)),
                }
            }
        }
        (Stack { storeys, ceilings }, self.sizes, self.work)
    }

    /// Collects the stack's polygons and cubes.
    fn gather(&mut self, offset: IVec2, square: Square, pieces: &mut Pieces) {
        let (geometry, first) = (self.map.geometry(), (self.origin >> Brick::SHIFT) + offset);
        let max_gradient = self.map.baked().climb().max_gradient();
        let in_stack = Brick::filled(lifted(first & 7, 0), lifted(first & 7, 7));
        for layer in 0..geometry.voxels.chunk_dimensions().size().y {
            let at = lifted(first >> 3, layer);
            let solid = geometry.voxels.chunk(at).map(|chunk| *chunk.occupied());
            for brick in (solid.unwrap_or_default() & in_stack)
                .ones()
                .map(|it| at * 8 + it)
            {
                for packed in geometry.detail.polygons(brick) {
                    let polygon = packed.unpacked(lifted(offset, brick.y));
                    pieces.push_polygon(&polygon, packed.kind(), max_gradient, self.step);
                }
                let whole = (geometry.detail).cubes_among(geometry.voxels.brick(brick), brick);
                let above = || geometry.voxels.brick(brick + IVec3::Y).0;
                if whole.is_full() && above().iter().all(|rows| *rows as u8 == u8::MAX) {
                    push_filling(square, brick.y, pieces);
                } else if !whole.is_empty() {
                    self.cubes.0.push((brick.y, whole));
                }
            }
        }
    }

    /// The separate ranges of height in which faces matter to the floors among some pieces, highest first.
    fn bands(&mut self, pieces: &Pieces, range: Range<usize>) -> SmallVec<[(f32, f32); 4]> {
        let mut bands = SmallVec::<[(f32, f32); 4]>::new();
        for piece in &pieces.all[range.clone()] {
            let face = pieces.face(piece);
            if face.facing == Facing::Walkable || face.is_riser(self.step) {
                bands.push((piece.low.y - ROUNDING, piece.high.y + self.body.overhead()));
                while let [.., above, own] = bands[..]
                    && own.1 >= above.0
                {
                    bands.truncate(bands.len() - 2);
                    bands.push((own.0.min(above.0), own.1.max(above.1)));
                }
            }
        }
        // A taller body may reach what is left out.
        let highest = pieces.all[range]
            .iter()
            .fold(0.0, |all: f32, it| all.max(it.low.y));
        if bands.last().is_some_and(|lowest| highest > lowest.1) {
            self.sizes.keep_overhead(self.body);
        }
        bands
    }

    /// `range` is at the top of the stack of pieces.
    fn divide(
        &mut self,
        pieces: &mut Pieces,
        mut range: Range<usize>,
        square: Square,
        storey: &mut Storey,
    ) {
        let room = self.map.dimensions().size().xz() - self.origin - square.low;
        let has_cubes = !self.cubes.0.is_empty() && self.cubes.any_in(square);
        self.work += range.len() + 1;
        if room.min_element() <= 0 {
            return;
        } else if square.side == 1 {
            (self.cubes).push_faces(self.map, self.origin, square.low, pieces);
            return self.add_spans(pieces, range.start, square, storey);
        } else if !has_cubes {
            let bands = self.bands(pieces, range.clone());
            range = pieces.select(range, |it| {
                bands
                    .iter()
                    .any(|band| it.high.y >= band.0 && it.low.y <= band.1)
            });
            if range.is_empty() {
                return;
            }
            let (own, sky) = (
                &pieces.all[range.clone()],
                self.map.dimensions().size().y as f32,
            );
            if room.min_element() >= square.side && open_floor::is_plain(pieces, own, square) {
                return self.add_spans(pieces, range.start, square, storey);
            } else if room.min_element() >= square.side
                && open_floor::is_terrain(pieces, own, square, sky)
            {
                self.work += (square.side * square.side) as usize;
                return open_floor::add_terrain(
                    pieces,
                    own,
                    square,
                    &mut storey.all,
                    |column, index| {
                        storey.columns[column_index(column)] = (index, index + 1);
                    },
                );
            }
        }
        let (side, outer) = (square.side / 2, pieces.mark());
        let middle = square.low + side;
        for x in [square.low.x, middle.x] {
            let half = match x == middle.x {
                false => pieces.cut::<0, false>(range.clone(), middle.x),
                true => pieces.cut::<0, true>(range.clone(), middle.x),
            };
            let inner = pieces.mark();
            for z in [square.low.y, middle.y] {
                let quarter = match z == middle.y {
                    false => pieces.cut::<2, false>(half.clone(), middle.y),
                    true => pieces.cut::<2, true>(half.clone(), middle.y),
                };
                let low = IVec2::new(x, z);
                self.divide(pieces, quarter, Square { low, side }, storey);
                pieces.rewind(inner);
            }
            pieces.rewind(outer);
        }
    }

    fn add_spans(
        &mut self,
        pieces: &mut Pieces,
        first: usize,
        square: Square,
        storey: &mut Storey,
    ) {
        pieces.all[first..].sort_by(|a, b| b.high.y.total_cmp(&a.high.y));
        let finder = SpanFinder {
            store: pieces,
            pieces: &pieces.all[first..],
            square,
            body: self.body,
            step: self.step,
            sky: self.map.dimensions().size().y as f32,
        };
        let first = storey.all.len() as u32;
        finder.find(&mut self.sizes, &mut storey.all);
        self.work += 2 * finder.pieces.len();
        for column in square.columns() {
            storey.columns[column_index(column)] = (first, storey.all.len() as u32);
        }
    }
}
