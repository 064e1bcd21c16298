//! Spans: the floors over one square of the ground plan, each with what stands in a walker's way there.

use glam::{Vec2, Vec3A};
use smallvec::SmallVec;

use super::faces::{Piece, Pieces, Plane, Square};
use super::hull::Hull;

/// The tolerance for the rounding of stored heights, in voxels.
pub const ROUNDING: f32 = 0.02;
/// A floor that leaves its plane by more than this, in voxels, is creased.
pub const CREASED: f32 = 0.04;
/// A floor that leaves its plane by more than this, in voxels, is stepped.
pub const STEPPED: f32 = 0.3;
/// The planes of creased floors may be this far apart where the floors meet, in voxels.
const CREASE_GAP: f32 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relief {
    /// The plane is the surface.
    Planar,
    /// The plane is near the surface.
    Creased,
    /// The surface is anywhere from `low` to `top`. The plane is that of its highest part.
    Stepped,
    /// As `Stepped`, on the axis of spiral stairs. The column has more treads than one span can hold, so
    /// several spans share it, and their borders with each other are no hazards.
    Winding,
    /// No floor, but the slanted front of a step from `low` to `top`.
    Riser,
}

/// Whether a walker can step between two ranges of height. `relief` is the rougher of their two.
#[inline]
pub fn joins([own, its]: [(f32, f32); 2], relief: Relief, step: f32) -> bool {
    match relief {
        Relief::Riser => own.1.max(its.1) - own.0.min(its.0) <= step + ROUNDING,
        Relief::Creased => (own.1 - its.1).abs() <= step.max(CREASE_GAP) + ROUNDING,
        _ => (own.0 - its.1).max(its.0 - own.1) <= step + ROUNDING,
    }
}

/// A surface over a span's square.
#[derive(Clone)]
pub enum Surface {
    Whole(Plane),
    /// The corners of its pieces.
    Points(Box<[Vec3A]>),
}

impl Surface {
    pub fn of(store: &Pieces, group: &[&Piece]) -> Self {
        Self::Points(
            group
                .iter()
                .flat_map(|piece| store.points(piece))
                .copied()
                .collect(),
        )
    }

    pub fn points_over(&self, column: Square) -> SmallVec<[Vec3A; 8]> {
        match self {
            Self::Whole(plane) => column.corners_on(*plane)[..].into(),
            Self::Points(points) => points[..].into(),
        }
    }
}

pub struct Support {
    /// It bridges cracks and gratings.
    pub hull: Hull,
    /// The pieces themselves, if the hull spans a real gap. Otherwise empty.
    pub parts: Vec<Hull>,
}

pub struct Span {
    pub plane: Plane,
    pub low: f32,
    pub top: f32,
    pub relief: Relief,
    /// The part of the square that has floor, unless that is all of it.
    pub support: Option<Support>,
    /// The part that walls and low ceilings take.
    pub obstacle: Hull,
    /// The highest part of the floor.
    pub crest: Surface,
    /// The lowest ceiling that the body fits under, and the height of its lowest point.
    pub ceiling: Option<(Surface, f32)>,
}

impl Span {
    #[inline]
    pub fn has_steps(&self) -> bool {
        matches!(self.relief, Relief::Stepped | Relief::Winding)
    }

    /// The lowest and the highest that the floor may be at a point.
    #[inline]
    pub fn heights_at(&self, at: Vec2) -> (f32, f32) {
        match self.relief {
            Relief::Planar | Relief::Creased => (self.plane.at(at), self.plane.at(at)),
            _ => (self.low, self.top),
        }
    }

    /// Whether a walker can step to a span of the next column, at a point between the two.
    #[inline]
    pub fn joins(&self, other: &Self, at: Vec2, step: f32) -> bool {
        joins(
            [self.heights_at(at), other.heights_at(at)],
            self.relief.max(other.relief),
            step,
        )
    }

    #[inline]
    pub fn is_coplanar_with(&self, other: &Self, at: Vec2) -> bool {
        (self.relief, other.relief) == (Relief::Planar, Relief::Planar)
            && (self.plane.gradient).abs_diff_eq(other.plane.gradient, 0.02)
            && (self.plane.at(at) - other.plane.at(at)).abs() <= CREASED
    }
}
