//! One brick's polygons as a run of words. Each polygon is a header, and then its corners.
//!
//! A corner has 10 bits for each axis. A header has the polygon's box of voxels, so that most
//! polygons can be passed over without reading their corners.

use glam::{IVec3, UVec3, Vec3A};
use smallvec::SmallVec;

use super::Outline;
use crate::bake::FacetKind;
use crate::voxel::{Brick, Polygon};

/// Steps to a voxel, and the step of a brick's lowest corner.
const STEPS: i32 = 120;
const ZERO: i32 = 32;

/// The steps by which a polygon's box of voxels is widened, to take in a voxel that it only touches.
const TOUCH_STEPS: i32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackedPolygon<'a> {
    header: u32,
    corners: &'a [u32],
}

fn steps_of(corner: u32) -> IVec3 {
    UVec3::new(corner & 1023, corner >> 10 & 1023, corner >> 20).as_ivec3()
}

impl<'a> PackedPolygon<'a> {
    pub const MAX_CORNERS: usize = 127;

    /// The polygons of a brick's words.
    #[inline]
    pub fn all(mut words: &'a [u32]) -> impl Iterator<Item = Self> + Clone {
        std::iter::from_fn(move || {
            let (&header, rest) = words.split_first()?;
            let corners;
            (corners, words) = rest.split_at(header as usize >> 19);
            Some(Self { header, corners })
        })
    }

    /// Appends a polygon that lies in the brick at these brick coordinates.
    #[inline]
    pub fn append(outline: &Outline, kind: FacetKind, brick: IVec3, words: &mut Vec<u32>) {
        let origin = (brick * Brick::SIDE).as_dvec3();
        let packed = outline.0.iter().map(|corner| {
            let steps = (*corner - origin) * f64::from(STEPS) + (f64::from(ZERO) + 0.5);
            let steps = steps.as_uvec3().min(UVec3::splat(1023));
            steps.x | steps.y << 10 | steps.z << 20
        });
        let mut corners: SmallVec<[u32; 12]> = packed.collect();
        corners.dedup();
        while corners.len() > Self::MAX_CORNERS {
            let mut part: SmallVec<[u32; 12]> = corners.drain(corners.len() - 100..).collect();
            corners.push(part[0]);
            part.push(corners[0]);
            Self::append_corners(&part, kind, words);
        }
        if !corners.is_empty() {
            Self::append_corners(&corners, kind, words);
        }
    }

    /// Appends a polygon of 1 to [`Self::MAX_CORNERS`] packed corners, each under 2³⁰.
    #[inline]
    pub fn append_corners(corners: &[u32], kind: FacetKind, words: &mut Vec<u32>) {
        let steps = corners.iter().map(|corner| steps_of(*corner));
        let (low, high) = steps.fold((IVec3::MAX, IVec3::MIN), |(low, high), at| {
            (low.min(at), high.max(at))
        });
        let [low, high] = [low - TOUCH_STEPS, high + TOUCH_STEPS]
            .map(|at| Brick::index(((at - ZERO) / STEPS).min(IVec3::splat(7))) as u32);
        let is_solid = u32::from(kind == FacetKind::Solid);
        words.push(low | high << 9 | is_solid << 18 | (corners.len() as u32) << 19);
        words.extend(corners);
    }

    pub fn append_to(self, words: &mut Vec<u32>) {
        words.push(self.header);
        words.extend(self.corners);
    }

    pub fn corners(self) -> &'a [u32] {
        self.corners
    }

    pub fn kind(self) -> FacetKind {
        match self.header >> 18 & 1 {
            0 => FacetKind::Sheet,
            _ => FacetKind::Solid,
        }
    }

    /// The lowest and the highest voxel of the brick that the polygon may touch.
    #[inline]
    pub fn voxels(self) -> (IVec3, IVec3) {
        let header = self.header as usize;
        (
            Brick::coords(header & 511),
            Brick::coords(header >> 9 & 511),
        )
    }

    /// Whether the polygon may touch one of the brick's voxels from `low` to `high`.
    #[inline]
    pub fn may_touch(self, low: IVec3, high: IVec3) -> bool {
        let (first, last) = self.voxels();
        (first.cmple(high) & last.cmpge(low)).all()
    }

    /// The polygon in map space, given its brick's coordinates.
    #[inline]
    pub fn unpacked(self, brick: IVec3) -> Polygon {
        Polygon::new(self.points(brick).collect())
    }

    #[inline]
    fn points(self, brick: IVec3) -> impl Iterator<Item = Vec3A> {
        const STEP: f32 = 1.0 / STEPS as f32;
        let origin = (brick * Brick::SIDE).as_vec3a();
        (self.corners.iter())
            .map(move |corner| origin + (steps_of(*corner) - ZERO).as_vec3a() * STEP)
    }

    /// The lowest and the highest corner of the polygon's bounding box.
    #[inline]
    pub fn bounds(self, brick: IVec3) -> (Vec3A, Vec3A) {
        let none = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        self.points(brick)
            .fold(none, |(low, high), at| (low.min(at), high.max(at)))
    }

    pub fn outline(self, brick: IVec3) -> Outline {
        let corners = self.unpacked(brick).corners.into_iter();
        Outline(corners.map(Vec3A::as_dvec3).collect())
    }
}
