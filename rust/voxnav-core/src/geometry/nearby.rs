//! The geometry round one place, unpacked once for many measurements.

use glam::Vec3A;

use super::Geometry;
use super::piece::Piece;
use crate::voxel::MapPoint;

pub struct Nearby {
    /// Each piece, after the corners of its bounding box.
    pieces: Vec<(Vec3A, Vec3A, Piece)>,
}

/// A piece of geometry as seen from a point. The piece is convex, so all of it lies behind the
/// plane through its nearest point.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub distance: f32,
    /// The unit vector from the piece to the point, or zero if the point is on it.
    pub away: Vec3A,
}

impl Geometry {
    /// The geometry within `reach` of the box between two points.
    pub fn nearby(&self, a: MapPoint, b: MapPoint, reach: f32) -> Nearby {
        let (mut pieces, first, last) = (Vec::with_capacity(32), a.0.min(b.0), a.0.max(b.0));
        self.for_each_piece(a, b, reach, |piece| {
            let (low, high) = piece.bounds();
            if gap_squared((low, high), (first, last)) < reach * reach {
                pieces.push((low, high, piece));
            }
        });
        Nearby { pieces }
    }
}

/// The squared distance between two boxes.
#[inline]
fn gap_squared(a: (Vec3A, Vec3A), b: (Vec3A, Vec3A)) -> f32 {
    (a.0 - b.1).max(b.0 - a.1).max(Vec3A::ZERO).length_squared()
}

impl Nearby {
    #[inline]
    fn within(&self, a: Vec3A, b: Vec3A, reach: f32) -> impl Iterator<Item = &Piece> {
        let bounds = (a.min(b), a.max(b));
        let near =
            move |it: &&(Vec3A, Vec3A, Piece)| gap_squared((it.0, it.1), bounds) < reach * reach;
        self.pieces.iter().filter(near).map(|(.., piece)| piece)
    }

    /// The pieces that are within `reach` of a point.
    #[inline]
    pub fn contacts(&self, MapPoint(at): MapPoint, reach: f32) -> impl Iterator<Item = Contact> {
        self.within(at, at, reach).filter_map(move |piece| {
            let (away, distance) = (at - piece.nearest(at)).normalize_and_length();
            let away = if distance > 0.0 { away } else { Vec3A::ZERO };
            (distance < reach).then_some(Contact { distance, away })
        })
    }

    /// Whether any piece is within `reach` of a point.
    #[inline]
    pub fn is_within(&self, MapPoint(at): MapPoint, reach: f32) -> bool {
        (self.within(at, at, reach)).any(|it| it.nearest(at).distance_squared(at) < reach * reach)
    }

    /// The distance from a point to the nearest piece, or `reach` if that is less.
    pub fn room(&self, at: MapPoint, reach: f32) -> f32 {
        self.contacts(at, reach)
            .fold(reach, |least, it| least.min(it.distance))
    }

    pub fn is_clear(&self, from: MapPoint, to: MapPoint, clearance: f32) -> bool {
        !(self.within(from.0, to.0, clearance))
            .any(|it| it.approach(from.0, to.0, clearance).is_some())
    }

    /// The least distance from a segment to a piece, and where on the segment that is, from 0 to 1.
    /// `None` if the segment keeps `clearance`.
    pub fn tightest(&self, from: MapPoint, to: MapPoint, clearance: f32) -> Option<(f32, f32)> {
        let (mut least, mut share) = (clearance, None);
        for piece in self.within(from.0, to.0, clearance) {
            if let Some((distance, at)) = piece.approach(from.0, to.0, least) {
                (least, share) = (distance.sqrt(), Some(at));
                if least == 0.0 {
                    break;
                }
            }
        }
        Some((least, share?))
    }
}
