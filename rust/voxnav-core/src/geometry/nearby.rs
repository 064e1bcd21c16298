//! The geometry round one place, unpacked once for many measurements.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3A;
use smallvec::SmallVec;

use super::Geometry;
use super::piece::Piece;
use crate::voxel::MapPoint;

/// The least cosine between the way off one wall and the way to another that is opposite it.
const OPPOSED: f32 = 0.3;

pub struct Nearby {
    /// Each piece, after the corners of its bounding box.
    pieces: Vec<(Vec3A, Vec3A, Piece)>,
    /// The index of the piece that was nearest to the last point.
    likely: AtomicUsize,
}

/// A piece of geometry as seen from a point. The piece is convex, so all of it lies behind the
/// plane through its nearest point.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub distance: f32,
    /// The unit vector from the piece to the point, or zero if the point is on it.
    pub away: Vec3A,
}

impl Contact {
    #[inline]
    fn at(offset: Vec3A) -> Self {
        let distance = offset.length();
        Self {
            distance,
            away: offset / distance.max(1e-9),
        }
    }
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
        Nearby {
            pieces,
            likely: AtomicUsize::new(0),
        }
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
    pub fn contacts(&self, MapPoint(at): MapPoint, reach: f32) -> SmallVec<[Contact; 16]> {
        let mut contacts = SmallVec::new();
        for piece in self.within(at, at, reach) {
            let offset = at - piece.nearest(at);
            if offset.length_squared() < reach * reach {
                contacts.push(Contact::at(offset));
            }
        }
        contacts
    }

    /// The nearest piece within `reach` of a point. The search stops at one that is within `enough`.
    #[inline]
    pub fn nearest(&self, MapPoint(at): MapPoint, enough: f32, mut reach: f32) -> Option<Contact> {
        let mut nearest = None;
        // Points are asked for in order, so the last point's piece is likely to rule most others out.
        let (before, after) = self.pieces.split_at(self.likely.load(Relaxed));
        for (index, (low, high, piece)) in (before.len()..).zip(after).chain((0..).zip(before)) {
            if gap_squared((*low, *high), (at, at)) < reach * reach
                && !piece.is_surely_beyond(at, reach)
                && let offset = at - piece.nearest(at)
                && offset.length_squared() < reach * reach
            {
                (reach, nearest) = (offset.length(), Some(offset));
                self.likely.store(index, Relaxed);
                if reach < enough {
                    break;
                }
            }
        }
        nearest.map(Contact::at)
    }

    /// The nearest piece within `reach` of a point that is on its other side than `wall` is.
    #[inline]
    pub fn opposite(
        &self,
        MapPoint(at): MapPoint,
        wall: Contact,
        mut reach: f32,
    ) -> Option<Contact> {
        let is_beyond = |offset: Vec3A, distance: f32| offset.dot(wall.away) > OPPOSED * distance;
        let (is_forward, mut nearest) = (wall.away.cmpgt(Vec3A::ZERO), None);
        for (low, high, piece) in &self.pieces {
            if is_beyond(Vec3A::select(is_forward, *high, *low) - at, wall.distance)
                && gap_squared((*low, *high), (at, at)) < reach * reach
                && !piece.is_surely_beyond(at, reach)
                && let contact = Contact::at(at - piece.nearest(at))
                && contact.distance < reach
                && is_beyond(-contact.away, 1.0)
            {
                (reach, nearest) = (contact.distance, Some(contact));
            }
        }
        nearest
    }

    /// The distance from a point to the nearest piece, or `reach` if that is less.
    pub fn room(&self, at: MapPoint, reach: f32) -> f32 {
        self.nearest(at, 0.0, reach).map_or(reach, |it| it.distance)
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
