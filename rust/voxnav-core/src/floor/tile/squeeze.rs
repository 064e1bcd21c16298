//! Squeezes: pairs of a point of the floor and a point of a ceiling, which a body must get between.
//!
//! A capsule of radius r and height h gets between two points that are g apart in height and d apart in
//! plan, if h is at most g + 2r - √(4r² - d²). If it is taller, its axis must stay out of a disc round
//! their middle.

use glam::{IVec2, Vec2, Vec3A, Vec3Swizzles};
use smallvec::SmallVec;

use super::columns::Columns;
use super::faces::Square;
use super::hull::{UNIT, on_grid};
use super::nodes::middle_of_side;
use super::span::{Relief, Span};

type Spans<'a> = SmallVec<[(IVec2, &'a Span); 64]>;

#[derive(Clone, Copy)]
pub struct Squeeze {
    pub floor: Vec3A,
    pub ceiling: Vec3A,
}

impl Squeeze {
    fn across_squared(&self) -> f32 {
        (self.ceiling - self.floor).xz().length_squared()
    }

    /// The height of the tallest body that gets through.
    #[inline]
    pub fn headroom(&self, dome: f32) -> f32 {
        match 4.0 * dome * dome - self.across_squared() {
            ..=0.0 => f32::INFINITY,
            spare => self.ceiling.y - self.floor.y + 2.0 * dome - spare.sqrt(),
        }
    }

    /// The middle and the radius of the disc that the axis of a taller body must stay out of.
    pub fn disc(&self, height: f32, dome: f32) -> (Vec2, f32) {
        let excess = (height - (self.ceiling.y - self.floor.y)).min(2.0 * dome);
        let squared = dome * excess - (excess * excess + self.across_squared()) / 4.0;
        let middle = self.floor.midpoint(self.ceiling).xz();
        (middle, squared.max(0.0).sqrt())
    }
}

/// The highest part of a span, and the spans round it whose ceilings may be in the way of a body on it.
pub struct Crest<'a> {
    pub column: IVec2,
    pub span: &'a Span,
    pub points: SmallVec<[Vec3A; 8]>,
    top: f32,
    pub near: Spans<'a>,
}

impl<'a> Crest<'a> {
    /// It serves bodies whose round ends have a radius of up to `dome`.
    pub fn new(columns: &'a Columns, column: IVec2, span: &'a Span, dome: f32) -> Self {
        let points = span.crest.points_over(Square::column(column));
        let top = points.iter().fold(0.0, |top: f32, at| top.max(at.y));
        let reach = (2.0 * dome).ceil() as i32;
        let near = downhill(columns, column, span, top, reach);
        columns.work.update(|work| work + 2 * near.len());
        Self {
            column,
            span,
            points,
            top,
            near,
        }
    }

    /// The height of the tallest body that can stand all over it, up to `most`.
    pub fn headroom(&self, dome: f32, most: f32) -> f32 {
        self.near.iter().fold(most, |least, near| {
            (self.squeezes_under(*near, dome, least))
                .fold(least, |least, it| least.min(it.headroom(dome)))
        })
    }

    /// The squeezes that a body is too tall for.
    pub fn squeezes(&self, dome: f32, height: f32) -> impl Iterator<Item = Squeeze> {
        (self.near.iter())
            .flat_map(move |near| self.squeezes_under(*near, dome, height))
            .filter(move |it| it.headroom(dome) < height)
    }

    /// The squeezes with one span's ceiling, unless all have a headroom of `height` or more.
    #[inline]
    fn squeezes_under(
        &self,
        (at, span): (IVec2, &Span),
        dome: f32,
        height: f32,
    ) -> impl Iterator<Item = Squeeze> {
        let may_be_low = move |(_, lowest): &&(_, f32)| {
            let apart = ((at - self.column).abs() - 1).max(IVec2::ZERO).as_vec2();
            let tightest = Squeeze {
                floor: Vec3A::Y * self.top,
                ceiling: Vec3A::new(apart.x, *lowest, apart.y),
            };
            tightest.headroom(dome) < height
                && span.heights_at(at.as_vec2() + 0.5).0 < self.top - 0.05
        };
        (span.ceiling.iter().filter(may_be_low))
            .flat_map(move |(ceiling, _)| ceiling.points_over(Square::column(at)))
            .flat_map(|ceiling| (self.points.iter()).map(move |&floor| Squeeze { floor, ceiling }))
    }

    pub fn is_by_wall(&self) -> bool {
        self.near.iter().any(|(_, it)| !it.obstacle.is_empty())
    }

    /// The nearest point of a wall, if it is by one.
    pub fn wall_near(&self, point: Vec2) -> Vec2 {
        (self.near.iter().filter(|(_, it)| !it.obstacle.is_empty()))
            .map(|(_, it)| match it.obstacle.holds(on_grid(point)) {
                true => point,
                false => it.obstacle.nearest(point * UNIT as f32) / UNIT as f32,
            })
            .min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))
            .unwrap_or(point)
    }
}

/// The spans within `reach` columns that steps lead to from a span, none higher than `top`. The search
/// stops at walls, and never turns back, so it can't wind down to another storey.
fn downhill<'a>(
    columns: &'a Columns,
    column: IVec2,
    span: &'a Span,
    top: f32,
    reach: i32,
) -> Spans<'a> {
    let (mut open, mut next, mut seen) = (Spans::from_elem((column, span), 1), 0, [0_u32; 17]);
    while let Some(&(at, span)) = open.get(next) {
        next += 1;
        if !span.obstacle.is_empty() {
            continue;
        }
        for side in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
            let (offset, between) = (at + side - column, middle_of_side(at, side));
            let (row, bit) = ((offset.y + 8) as usize, 1 << ((offset.x + 8) & 31));
            if (offset.abs() - 1).max(IVec2::ZERO).length_squared() >= reach * reach
                || offset.dot(side) <= 0
                || seen[row] & bit != 0
            {
                continue;
            }
            let leads_down = |other: &&Span| {
                span.joins(other, between, columns.step)
                    && (other.relief == Relief::Riser || other.heights_at(between).0 <= top + 0.05)
            };
            if let Some(other) = columns.spans(at + side).find(leads_down) {
                seen[row] |= bit;
                open.push((at + side, other));
            }
        }
    }
    open
}
