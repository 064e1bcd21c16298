//! Finds what is in a body's way on a span: walls, and ceilings that are too low.

use glam::{Vec2, Vec3A, Vec3Swizzles};
use smallvec::SmallVec;

use super::faces::{ALL_CORNERS, Facing, Group, Piece, kept_part};
use super::hull::{Hull, UNIT, on_grid};
use super::span::{ROUNDING, Relief, Span, Surface};
use super::span_finder::SpanFinder;
use crate::floor::body::Sizes;
use crate::floor::segment::Segment;

/// A steep face counts from this height over the floor, in voxels. A round foot is clear of what is lower.
const TOE: f32 = 0.6;

type Outline = SmallVec<[Vec3A; 12]>;

impl SpanFinder<'_> {
    /// Adds the obstacle and the ceiling to a span. `None` if the obstacle leaves nothing of it.
    pub fn obstructed(&self, mut span: Span, sizes: &mut Sizes) -> Option<Span> {
        let most = self.step + ROUNDING;
        let (mut walls, mut overhangs) = (Group::new(), SmallVec::<[(f32, &Piece); 8]>::new());
        for piece in (self.pieces.iter()).take_while(|it| it.high.y > span.low + TOE.min(most)) {
            let (low, high) = match span.relief > Relief::Creased || span.plane.is_level() {
                true => (
                    piece.low.y - span.heights_at(Vec2::ZERO).1,
                    piece.high.y - span.heights_at(Vec2::ZERO).1,
                ),
                false => (self
                    .store
                    .points(piece)
                    .iter()
                    .map(|at| at.y - span.plane.at(at.xz())))
                .fold((f32::INFINITY, f32::NEG_INFINITY), |all, it| {
                    (all.0.min(it), all.1.max(it))
                }),
            };
            // A slope that goes on to rise past a step is a wall from its foot.
            let face = self.store.face(piece);
            let is_bank = face.facing == Facing::Steep && high > TOE && face.high > span.top + most;
            if low > self.body.overhead() {
                sizes.keep_overhead(self.body);
            } else if span.relief == Relief::Winding && !self.is_over_treads(piece, &span) {
                continue;
            } else if low > most {
                overhangs.push((low, piece));
            } else if high > most || is_bank {
                walls.push(piece);
            }
        }
        overhangs.sort_by(|a, b| a.0.total_cmp(&b.0));
        // The top of a solid with no underside over this floor is the top of a wall.
        let all = (self.pieces.iter()).take_while(|it| it.high.y > span.top + TOE.min(most));
        let undersides = all.filter(|piece| self.store.face(piece).is_underside);
        let underside = undersides.fold(f32::INFINITY, |least, piece| least.min(piece.low.y));
        let tops = overhangs.iter().map(|(_, piece)| *piece);
        walls.extend(
            tops.filter(|it| self.store.face(it).tops_solid && it.high.y < underside - ROUNDING),
        );

        let is_whole = |piece: &&Piece| {
            self.store.face(piece).facing != Facing::Steep || piece.low.y > span.top + TOE
        };
        let mut corners = self.store.corners_of(
            self.square,
            &walls.iter().copied().filter(is_whole).collect::<Group>(),
        );
        let grid_points = |piece| self.store.plan(piece).into_iter().map(on_grid);
        if !walls.is_empty() && corners != ALL_CORNERS {
            span.obstacle = Hull::of(
                walls
                    .iter()
                    .flat_map(|piece| self.above_toe(piece, &span))
                    .map(on_grid)
                    .chain(span.obstacle.0.iter().copied()),
            );
        }
        for (index, &(headroom, piece)) in overhangs.iter().enumerate() {
            if corners == ALL_CORNERS {
                break;
            } else if !span.obstacle.is_empty()
                && grid_points(piece).all(|at| span.obstacle.holds(at))
            {
                continue;
            } else if sizes.fits_under(self.body, headroom) {
                span.ceiling = span.ceiling.or_else(|| self.ceiling(&overhangs[index..]));
                break;
            }
            let mut parts = SmallVec::<[Outline; 1]>::new();
            if span.has_steps() {
                // It may be over the lower treads only. `headroom` then judges the step up.
                let mut is_ceiling = false;
                for (part, headroom) in self.over_treads(piece, &span) {
                    match sizes.fits_under(self.body, headroom) {
                        true => is_ceiling = true,
                        false => parts.push(part),
                    }
                }
                if is_ceiling && span.ceiling.is_none() {
                    span.ceiling = self.ceiling(&overhangs[index..]);
                }
            } else {
                parts.push(self.store.points(piece).into());
            }
            for part in parts {
                corners |= self.square.corners_among(&part);
                let points = part.iter().map(|at| on_grid(at.xz()));
                span.obstacle = Hull::of(span.obstacle.0.iter().copied().chain(points));
            }
        }
        (corners != ALL_CORNERS).then_some(span)
    }

    /// The parts of a piece that are over each tread of a span, with their heights over it.
    fn over_treads(&self, piece: &Piece, span: &Span) -> impl Iterator<Item = (Outline, f32)> {
        let is_tread = |it: &&Piece| {
            (self.store.face(it).facing == Facing::Walkable || self.is_riser(it))
                && (span.low..=span.top + self.step).contains(&it.high.y)
                && it.low.y <= span.top
        };
        self.pieces.iter().filter(is_tread).filter_map(|tread| {
            let mut part = Outline::from(self.store.points(piece));
            for (from, to) in self.outline(tread).grown(2).edges() {
                let edge = Segment::new(from.as_vec2(), to.as_vec2());
                part = kept_part(&part, |at| edge.side(at.xz() * UNIT as f32)).collect();
            }
            let lowest = part.iter().map(|at| at.y).reduce(f32::min)?;
            Some((part, lowest - tread.high.y))
        })
    }

    fn outline(&self, piece: &Piece) -> Hull {
        Hull::of(self.store.points(piece).iter().map(|at| on_grid(at.xz())))
    }

    /// A piece as seen from above, without the foot of a slope.
    fn above_toe(&self, piece: &Piece, span: &Span) -> SmallVec<[Vec2; 8]> {
        if self.store.face(piece).facing != Facing::Steep {
            return self.store.plan(piece);
        }
        let (points, toe) = (self.store.points(piece), TOE.min(self.step));
        let height = |at: Vec3A| at.y - span.heights_at(at.xz()).1 - toe;
        kept_part(points, height).map(Vec3Swizzles::xz).collect()
    }

    /// The first of some overhangs that is not upright, with those that are about as low, and its lowest height.
    fn ceiling(&self, overhangs: &[(f32, &Piece)]) -> Option<(Surface, f32)> {
        let flat =
            (overhangs.iter()).filter(|(_, it)| self.store.face(it).facing != Facing::Upright);
        let &(least, lowest) = flat.clone().next()?;
        let face = self.store.face(lowest);
        let group: Group = flat
            .take_while(|it| it.0 < least + 0.5)
            .map(|it| it.1)
            .collect();
        let is_whole = group
            .iter()
            .all(|it| self.store.face(it).plane == face.plane)
            && self.store.corners_of(self.square, &group) == ALL_CORNERS;
        let low = group
            .iter()
            .fold(f32::INFINITY, |low, it| low.min(it.low.y));
        match self.square.side > 1 || is_whole {
            true => Some((Surface::Whole(face.plane), low)),
            false => Some((Surface::of(self.store, &group), low)),
        }
    }

    /// Whether a piece over a winding span is a wall, or over the span's own treads. Any other is just
    /// the next stairs.
    fn is_over_treads(&self, piece: &Piece, span: &Span) -> bool {
        let face = self.store.face(piece);
        let points = self.store.points(piece);
        let middle = on_grid((points.iter().sum::<Vec3A>() / points.len() as f32).xz());
        // The lowest may be the ground, which is under all of them.
        let is_tread = |it: &&Piece| {
            self.store.face(it).facing == Facing::Walkable
                && (span.low + ROUNDING..=span.top).contains(&it.high.y)
        };
        match face.facing {
            Facing::Upright => face.high - face.low > 2.0 * self.step,
            _ => self
                .pieces
                .iter()
                .filter(is_tread)
                .map(|it| self.outline(it))
                .any(|hull| {
                    hull.holds(middle)
                        && hull.nearest(middle.as_vec2()).distance(middle.as_vec2()) > 8.0
                }),
        }
    }
}
