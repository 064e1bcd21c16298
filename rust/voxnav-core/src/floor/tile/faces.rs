//! The level's faces over a square of the ground plan, and cutting them to smaller squares.
//!
//! In this module's folder, x and z are measured from the tile's corner.

use std::ops::Range;

use glam::{IVec2, IVec3, Vec2, Vec3A, Vec3Swizzles};

use smallvec::SmallVec;

use crate::bake::FacetKind;
use crate::voxel::Polygon;

/// A part of a face that is narrower than this, in voxels, is there only by rounding.
const SLIVER: f32 = 0.02;
/// How far beyond a square an upright face still counts, in voxels.
const TOUCH: f32 = 0.005;
/// The most that rounding changes the rise across a face, in voxels.
const RISE_ROUNDING: f32 = 0.012;

/// The mask of [`Square::corners_among`] that has all four.
pub const ALL_CORNERS: u8 = 15;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// The height at the tile's corner.
    pub base: f32,
    /// The rise for each voxel along x and z.
    pub gradient: Vec2,
}

impl Plane {
    pub fn through(point: Vec3A, gradient: Vec2) -> Self {
        Self {
            base: point.y - gradient.dot(point.xz()),
            gradient,
        }
    }

    #[inline]
    pub fn at(self, point: Vec2) -> f32 {
        self.base + self.gradient.dot(point)
    }

    #[inline]
    pub fn is_level(self) -> bool {
        self.gradient == Vec2::ZERO
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facing {
    Walkable,
    /// Upward, but too steep to stand on.
    Steep,
    Upright,
    Down,
}

/// What all the pieces of one polygon share.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub facing: Facing,
    /// It means nothing for an upright face.
    pub plane: Plane,
    pub low: f32,
    pub high: f32,
    /// Whether there is solid under the face.
    pub tops_solid: bool,
    /// Whether it leans downward at all, as an upright face may.
    pub is_underside: bool,
    /// For a face that is exactly upright, whether z grows with x along it.
    pub diagonal: Option<bool>,
}

impl Face {
    /// Whether it is steep, but no higher than a step.
    #[inline]
    pub fn is_riser(&self, step: f32) -> bool {
        self.facing == Facing::Steep && self.high - self.low <= step + SLIVER
    }
}

pub type Group<'a> = SmallVec<[&'a Piece; 8]>;

/// The part of a face that is over one square.
#[derive(Clone, Copy)]
pub struct Piece {
    pub low: Vec3A,
    pub high: Vec3A,
    face: u32,
    points: (u32, u32),
}

/// A stack of pieces. Cutting pushes new pieces, and [`Self::rewind`] drops them again.
#[derive(Default)]
pub struct Pieces {
    faces: Vec<Face>,
    points: Vec<Vec3A>,
    pub all: Vec<Piece>,
}

/// The heights of the stacks in a [`Pieces`].
pub type Mark = [usize; 3];

impl Pieces {
    #[inline]
    pub fn face(&self, piece: &Piece) -> &Face {
        &self.faces[piece.face as usize]
    }

    #[inline]
    pub fn points(&self, piece: &Piece) -> &[Vec3A] {
        &self.points[piece.points.0 as usize..piece.points.1 as usize]
    }

    /// Points whose hull is the piece as seen from above.
    #[inline]
    pub fn plan(&self, piece: &Piece) -> SmallVec<[Vec2; 8]> {
        let (low, high) = (piece.low.xz(), piece.high.xz());
        match self.face(piece).diagonal {
            Some(true) => [low, high][..].into(),
            Some(false) => [low.with_y(high.y), high.with_y(low.y)][..].into(),
            None => self.points(piece).iter().map(|at| at.xz()).collect(),
        }
    }

    /// The corners of a square that some pieces reach.
    pub fn corners_of(&self, square: Square, group: &[&Piece]) -> u8 {
        (group.iter()).fold(0, |bits, it| bits | square.corners_among(self.points(it)))
    }

    /// Pushes copies of those of some pieces that are wanted.
    #[inline]
    pub fn select(
        &mut self,
        pieces: Range<usize>,
        is_wanted: impl Fn(&Piece) -> bool,
    ) -> Range<usize> {
        let first = self.all.len();
        for index in pieces {
            if is_wanted(&self.all[index]) {
                self.all.push(self.all[index]);
            }
        }
        first..self.all.len()
    }

    /// As seen from above.
    pub fn area(&self, piece: &Piece) -> f32 {
        let points = self.points(piece);
        let fan = points.windows(2).skip(1);
        let twice = fan.map(|it| (it[0] - points[0]).xz().perp_dot((it[1] - points[0]).xz()));
        twice.sum::<f32>().abs() / 2.0
    }

    pub fn mark(&self) -> Mark {
        [self.faces.len(), self.points.len(), self.all.len()]
    }

    pub fn rewind(&mut self, [faces, points, pieces]: Mark) {
        self.faces.truncate(faces);
        self.points.truncate(points);
        self.all.truncate(pieces);
    }

    pub fn push(&mut self, face: Face, corners: impl IntoIterator<Item = Vec3A>) {
        let first = self.points.len();
        self.faces.push(face);
        self.points.extend(corners);
        self.finish_piece(self.faces.len() as u32 - 1, first);
    }

    /// Adds a polygon that was unpacked for a brick at its offset from the tile's corner.
    pub fn push_polygon(
        &mut self,
        polygon: &Polygon,
        kind: FacetKind,
        max_gradient: f32,
        step: f32,
    ) {
        let (normal, (low, high)) = (polygon.normal, polygon.bounds());
        let gradient = match high.y - low.y {
            0.0 => Vec2::ZERO,
            _ => normal.xz() / -normal.y,
        };
        let is_walkable = || {
            let (downhill, first) = (gradient.normalize_or_zero(), polygon.corners[0]);
            let runs = (polygon.corners.iter()).map(|at| (*at - first).xz().dot(downhill));
            let run = runs.clone().fold(0.0, f32::max) - runs.fold(0.0, f32::min);
            gradient.length() <= max_gradient + RISE_ROUNDING / run.max(0.1)
        };
        let facing = match normal.y {
            -0.02..=0.02 => Facing::Upright,
            ..0.0 => Facing::Down,
            _ if gradient.length() <= max_gradient || is_walkable() => Facing::Walkable,
            _ => Facing::Steep,
        };
        if facing == Facing::Steep
            && high.y - low.y > step
            && let Some(halves) = tapering_halves(polygon, step)
        {
            return (halves.iter()).for_each(|it| self.push_polygon(it, kind, max_gradient, step));
        }
        let middle = polygon.corners.iter().sum::<Vec3A>() / polygon.corners.len() as f32;
        let face = Face {
            facing,
            plane: match gradient == Vec2::ZERO {
                true => Plane::through(low, gradient),
                false => Plane::through(middle, gradient),
            },
            low: low.y,
            high: high.y,
            tops_solid: kind == FacetKind::Solid && normal.y > 0.02,
            is_underside: normal.y < -0.002,
            diagonal: (normal.y.abs() <= 0.002 && normal != Vec3A::ZERO)
                .then_some(normal.x * normal.z < 0.0),
        };
        self.push(face, polygon.corners.iter().copied());
    }

    /// Makes a piece of the points from `first` on.
    #[inline]
    fn finish_piece(&mut self, face: u32, first: usize) {
        let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        for point in &self.points[first..] {
            (low, high) = (low.min(*point), high.max(*point));
        }
        let least = match self.faces[face as usize].facing {
            Facing::Upright => 0.0,
            _ => SLIVER,
        };
        if (high - low).xz().min_element() >= least {
            self.all.push(Piece {
                low,
                high,
                face,
                points: (first as u32, self.points.len() as u32),
            });
        }
    }

    /// Pushes the parts of some pieces that are before or `BEYOND` a line across `AXIS`, which is 0
    /// for x and 2 for z.
    #[inline]
    pub fn cut<const AXIS: usize, const BEYOND: bool>(
        &mut self,
        pieces: Range<usize>,
        line: i32,
    ) -> Range<usize> {
        let (first, sign) = (self.all.len(), if BEYOND { -1.0 } else { 1.0 });
        for index in pieces {
            let piece = self.all[index];
            let is_upright = self.face(&piece).facing == Facing::Upright;
            let line = line as f32 + if is_upright { sign * TOUCH } else { 0.0 };
            let excess = |at: Vec3A| (at[AXIS] - line) * sign;
            let ends = (excess(piece.low), excess(piece.high));
            if ends.0.max(ends.1) <= 0.0 {
                self.all.push(piece);
            } else if ends.0.min(ends.1) < 0.0 {
                let (start, points) = (self.points.len(), piece.points);
                let mut before = self.points[points.1 as usize - 1];
                for index in points.0..points.1 {
                    let now = self.points[index as usize];
                    let (a, b) = (excess(before), excess(now));
                    if a * b < 0.0 {
                        self.points.push(before + (now - before) * (a / (a - b)));
                    }
                    if b <= 0.0 {
                        self.points.push(now);
                    }
                    before = now;
                }
                self.finish_piece(piece.face, start);
            }
        }
        first..self.all.len()
    }
}

/// A square of columns.
#[derive(Clone, Copy)]
pub struct Square {
    pub low: IVec2,
    pub side: i32,
}

impl Square {
    pub fn column(low: IVec2) -> Self {
        Self { low, side: 1 }
    }

    pub fn columns(self) -> impl Iterator<Item = IVec2> {
        (0..self.side).flat_map(move |z| (0..self.side).map(move |x| self.low + IVec2::new(x, z)))
    }

    pub fn corners(self) -> [Vec2; 4] {
        [(0, 0), (1, 0), (1, 1), (0, 1)]
            .map(|corner| (self.low + IVec2::from(corner) * self.side).as_vec2())
    }

    pub fn corners_on(self, plane: Plane) -> [Vec3A; 4] {
        (self.corners()).map(|at| Vec3A::new(at.x, plane.at(at), at.y))
    }

    /// A bit for each corner of the square that is among these points.
    #[inline]
    pub fn corners_among(self, points: &[Vec3A]) -> u8 {
        let half = self.side as f32 / 2.0;
        let middle = self.low.as_vec2() + half;
        points.iter().fold(0, |bits, point| {
            let offset = point.xz() - middle;
            let is_corner = offset.abs().min_element() >= half - 1.5 * SLIVER;
            bits | u8::from(is_corner) << offset.cmpgt(Vec2::ZERO).bitmask()
        })
    }
}

/// The coordinates of a voxel or a brick, from its place in the ground plan and its layer.
#[inline]
pub fn lifted(at: IVec2, y: i32) -> IVec3 {
    IVec3::new(at.x, y, at.y)
}

/// The corners of the part of a convex polygon in which `measure`, a linear function, is not negative.
pub fn kept_part(corners: &[Vec3A], measure: impl Fn(Vec3A) -> f32) -> impl Iterator<Item = Vec3A> {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    let kept = edges.flat_map(move |(from, to)| {
        let (first, last) = (measure(*from), measure(*to));
        [
            (first >= 0.0).then_some(*from),
            (first * last < 0.0).then(|| from.lerp(*to, first / (first - last))),
        ]
    });
    kept.flatten()
}

/// The two halves of a long, low and steep face. The side of a tapering heap is a step at one end, and a
/// wall at the other.
fn tapering_halves(polygon: &Polygon, step: f32) -> Option<[Polygon; 2]> {
    let (normal, level) = (polygon.normal, polygon.normal.cross(Vec3A::Y).normalize());
    let along = polygon.corners.iter().map(|at| at.dot(level));
    let (first, last) = (
        along.clone().fold(f32::MAX, f32::min),
        along.fold(f32::MIN, f32::max),
    );
    let half = |side: f32| {
        let beyond = |at: Vec3A| side * (at.dot(level) - first.midpoint(last));
        Polygon {
            corners: kept_part(&polygon.corners, beyond).collect(),
            normal,
        }
    };
    (last - first > 2.0 && longest_rise(polygon) <= 1.5 * step).then(|| [-1.0, 1.0].map(half))
}

/// The most that a sloping polygon rises along any line straight uphill.
fn longest_rise(polygon: &Polygon) -> f32 {
    let level = polygon.normal.cross(Vec3A::Y);
    let rise = |corner: Vec3A, (from, to): (Vec3A, Vec3A)| {
        let [first, last] = [from, to].map(|at| (at - corner).dot(level));
        (first * last <= 0.0 && first != last)
            .then(|| (from.lerp(to, first / (first - last)).y - corner.y).abs())
    };
    let rises = (polygon.corners.iter())
        .flat_map(|corner| polygon.edges().filter_map(|edge| rise(*corner, edge)));
    rises.fold(0.0, f32::max)
}
