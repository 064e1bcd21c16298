//! Finds the floors over one square among the pieces there.

use glam::{IVec2, Vec2, Vec3A, Vec3Swizzles};
use smallvec::SmallVec;

use super::faces::{ALL_CORNERS, Facing, Group, Piece, Pieces, Plane, Square, kept_part};
use super::hull::{Hull, UNIT, on_grid, snapped};
use super::span::{CREASED, ROUNDING, Relief, STEPPED, Span, Support, Surface};
use crate::floor::body::{Body, Sizes};

/// A gap between floors is a crack, and is bridged, if its middle is this near to them, in grid steps.
const CRACK: f32 = 40.0;
/// Separate pieces are grown by this many grid steps, so that rounding leaves no slit between them.
const OVERLAP: i32 = 3;

/// A wall that tapers into a step ends this much sooner, in voxels. A body that is beside its end can step
/// onto it, so it needs no room there.
const WALL_END: f32 = 0.3;

/// Finds the spans of one square.
pub struct SpanFinder<'a> {
    pub store: &'a Pieces,
    /// The pieces over the square, highest first.
    pub pieces: &'a [Piece],
    pub square: Square,
    pub body: &'a Body,
    pub step: f32,
    /// The top of the map. Nothing stands on it.
    pub sky: f32,
}

impl<'a> SpanFinder<'a> {
    /// Appends the spans, and narrows `sizes` to the bodies that get the same.
    pub fn find(&self, sizes: &mut Sizes, spans: &mut Vec<Span>) {
        let (mut below, mut riser) = (self.sky - ROUNDING, None);
        let (mut is_continued, mut lowest) = (false, f32::INFINITY);
        let mut covered = SmallVec::new();
        for (index, piece) in self.pieces.iter().enumerate() {
            if piece.high.y >= below || covered.contains(&index) {
                continue;
            } else if self.is_riser(piece) {
                riser = riser.or((piece.high.y < lowest - self.step).then_some(piece));
            } else if self.store.face(piece).facing == Facing::Walkable {
                let (mut span, goes_on) = self.floor_from(index, &mut covered);
                if (std::mem::replace(&mut is_continued, goes_on) || goes_on) && self.is_winding() {
                    (span.relief, span.support) = (Relief::Winding, None);
                }
                // A whole floor hides what is just under it.
                let hidden = if span.support.is_none() && !goes_on {
                    self.step
                } else {
                    0.0
                };
                below = span.low - hidden - ROUNDING / 2.0;
                lowest = span.low;
                riser.take_if(|it: &mut &Piece| it.low.y <= span.top + self.step);
                if span.support.as_ref().is_none_or(|it| it.hull.0.len() > 2) {
                    spans.extend(self.obstructed(span, sizes));
                }
            }
        }
        spans.extend(riser.and_then(|piece| self.obstructed(self.riser(piece), sizes)));
    }

    pub fn is_riser(&self, piece: &Piece) -> bool {
        self.store.face(piece).is_riser(self.step)
    }

    /// The floor whose highest piece is at `first`. It takes in the lower pieces that show beside
    /// it, if steps lead down to them. Also returns whether more steps follow than it could take.
    /// The pieces that it hides are added to `covered`.
    fn floor_from(&self, first: usize, covered: &mut SmallVec<[usize; 8]>) -> (Span, bool) {
        let (highest, mut group) = (&self.pieces[first], Group::new());
        let (mut low, mut descent, mut corners) = (highest.low.y, 0.0, 0);
        let (mut main, mut upper, mut goes_on) = (highest, 0, false);
        let mut walls = SmallVec::<[IVec2; 8]>::new();
        for (index, piece) in self.pieces.iter().enumerate().skip(first) {
            let gap = (low - piece.high.y).max(0.0);
            if gap > ROUNDING && corners == ALL_CORNERS || gap > self.step + ROUNDING {
                break;
            } else if self.store.face(piece).facing != Facing::Walkable {
                continue;
            } else if gap > ROUNDING && self.is_hidden(piece, &group) {
                covered.push(index);
                continue;
            } else if gap > ROUNDING && group.iter().all(|it| self.is_all_above(it, piece)) {
                break;
            } else if descent + gap > 2.0 * self.step + ROUNDING {
                goes_on = true;
                break;
            }
            if gap > ROUNDING {
                walls.extend(group.iter().flat_map(|it| self.wall_between(it, piece)));
            }
            (low, descent) = (low.min(piece.low.y), descent + gap);
            corners |= self.square.corners_among(self.store.points(piece));
            group.push(piece);
            if descent <= ROUNDING {
                upper = group.len();
                let plane = |piece| self.store.face(piece).plane;
                if plane(piece) != plane(main) && self.store.area(piece) > self.store.area(main) {
                    main = piece;
                }
            }
        }
        let (plane, top) = (self.store.face(main).plane, highest.high.y);
        let points = group.iter().flat_map(|piece| self.store.points(piece));
        let deviation = points.fold(0.0, |most: f32, at| {
            most.max((at.y - plane.at(at.xz())).abs())
        });
        let mut relief = match deviation {
            ..CREASED => Relief::Planar,
            ..STEPPED => Relief::Creased,
            _ => Relief::Stepped,
        };
        let is_within_step = |piece: &&Piece| {
            self.is_riser(piece)
                && piece.high.y <= top + self.step + ROUNDING
                && piece.high.y
                    >= low
                        - if corners == ALL_CORNERS {
                            0.0
                        } else {
                            self.step
                        }
        };
        for piece in self.pieces.iter().filter(is_within_step) {
            relief = relief.max(Relief::Creased);
            group.push(piece);
        }
        let support = self.support(&group);
        let span = Span {
            plane,
            low,
            top,
            relief,
            crest: match support.is_none() && relief == Relief::Planar {
                true => Surface::Whole(plane),
                false => Surface::of(self.store, &group[..upper]),
            },
            support,
            obstacle: Hull::of(walls),
            ceiling: None,
        };
        (span, goes_on)
    }

    /// Whether all of one floor is more than a step above another. On slopes, their bounds don't tell.
    fn is_all_above(&self, upper: &Piece, lower: &Piece) -> bool {
        let foot = self.store.face(lower).plane;
        (self.store.points(upper).iter()).all(|at| at.y - foot.at(at.xz()) > self.step + ROUNDING)
    }

    /// The part of the edge between two floors that is higher than a step, as along the side of a ramp.
    fn wall_between(&self, upper: &Piece, lower: &Piece) -> SmallVec<[IVec2; 8]> {
        let [top, foot] = [upper, lower].map(|it| self.store.face(it).plane);
        if top.is_level() && foot.is_level() {
            return SmallVec::new();
        }
        let rise = |at: Vec3A| at.y - foot.at(at.xz());
        let mut edge: SmallVec<[Vec3A; 8]> = (self.pieces.iter())
            .filter(|it| self.store.face(it).facing == Facing::Upright)
            .flat_map(|it| self.store.points(it).iter().copied())
            .filter(|at| (at.y - top.at(at.xz())).abs() < ROUNDING)
            .collect();
        edge.sort_by(|a, b| rise(*a).total_cmp(&rise(*b)));
        let [low, .., high] = edge[..] else {
            return SmallVec::new();
        };
        let taper = (rise(high) - rise(low)) / low.xz().distance(high.xz()).max(ROUNDING);
        let most = self.step + ROUNDING + taper * WALL_END;
        kept_part(&edge, |at| rise(at) - most)
            .map(|at| on_grid(at.xz()))
            .collect()
    }

    /// Whether a piece lies under one floor of a group, as a lower shelf does. Nobody can step on it.
    fn is_hidden(&self, piece: &Piece, group: &[&Piece]) -> bool {
        let points = |piece| self.store.points(piece).iter().map(|at| on_grid(at.xz()));
        group
            .chunk_by(|a, b| a.high.y - b.high.y < ROUNDING)
            .any(|floor| {
                let hull = Hull::of(floor.iter().flat_map(|it| points(it)));
                points(piece).all(|at| hull.holds(at))
            })
    }

    /// Whether the upright faces run in three or more directions, as round the axis of spiral stairs.
    fn is_winding(&self) -> bool {
        let mut ways = SmallVec::<[Vec2; 4]>::new();
        for piece in self
            .pieces
            .iter()
            .filter(|it| self.store.face(it).facing == Facing::Upright)
        {
            let points = self.store.points(piece);
            let way = points
                .iter()
                .map(|at| (*at - points[0]).xz())
                .find(|way| way.length() > 0.15);
            if let Some(way) = way.map(Vec2::normalize)
                && ways.iter().all(|known| known.perp_dot(way).abs() > 0.15)
            {
                ways.push(way);
            }
        }
        ways.len() >= 3
    }

    fn riser(&self, highest: &'a Piece) -> Span {
        let face = self.store.face(highest);
        let is_same_step = |piece: &&Piece| {
            self.is_riser(piece) && (face.high - self.step..=face.high).contains(&piece.high.y)
        };
        let group: Group = self
            .pieces
            .iter()
            .filter(is_same_step)
            .chain([highest])
            .collect();
        let plane = Plane::through(highest.high.with_y(face.high), Vec2::ZERO);
        Span {
            plane,
            low: face.low,
            top: face.high,
            relief: Relief::Riser,
            support: self.support(&group),
            obstacle: Hull::default(),
            crest: Surface::Whole(plane),
            ceiling: None,
        }
    }

    /// `None` if some pieces reach all corners of the square.
    fn support(&self, group: &[&Piece]) -> Option<Support> {
        if self.store.corners_of(self.square, group) == ALL_CORNERS {
            return None;
        }
        let points = |piece| self.store.points(piece).iter().map(|at| snapped(at.xz()));
        let hull = Hull::of(group.iter().flat_map(|piece| points(piece)));
        let mut parts = Vec::new();
        if group.len() > 1 {
            parts.extend(group.iter().map(|piece| Hull::of(points(piece))));
            let is_bridged = |(a, b): (IVec2, IVec2)| {
                let middle = (a + b).as_vec2() / 2.0;
                parts
                    .iter()
                    .any(|part| part.nearest(middle).distance(middle) <= CRACK)
            };
            if hull.edges().all(is_bridged) {
                parts.clear();
            }
            for index in 1..parts.len() {
                let bridges: Vec<_> = parts[..index]
                    .iter()
                    .map(|it| it.bridge_to(&parts[index], 2.0 * CRACK))
                    .collect();
                parts.extend(bridges.into_iter().filter(|it| it.0.len() > 2));
            }
            let (low, high) = (self.square.low * UNIT, (self.square.low + 1) * UNIT);
            for part in &mut parts {
                *part = Hull::of(part.grown(OVERLAP).0.iter().map(|at| at.clamp(low, high)));
            }
        }
        Some(Support { hull, parts })
    }
}
