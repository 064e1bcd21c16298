//! Whether a face lies between a point and a free voxel near it.

use glam::{IVec3, Vec3A};
use smallvec::{SmallVec, smallvec};

use super::{Facet, FacetChunk, FacetKind, Facets};
use crate::voxel::{Brick, Dimensions, MapPoint};

/// How far outside its brick a facet may count, in voxels.
const REACH: f32 = Facet::CONTACT + Facet::MAX_SLACK + 0.01;
/// How far a point is lifted off the faces that it lies on, to clear the seams between them. In
/// voxels.
const LIFT: f32 = 0.25;
/// How much longer than the shortest exit from a solid another exit may be, in voxels.
const DETOUR: f32 = 0.25;
/// Two normals are parallel if the absolute value of their dot product is above this.
const PARALLEL: f32 = 0.9;
/// Normals whose dot product is above this belong to one side of a curved surface.
const SAME_WAY: f32 = 0.3;
/// How far above a curved surface the facet of a neighbouring triangle may pass, in voxels.
const OVERHANG: f32 = 1.5;
/// A segment that starts on a face and ends this many voxels behind it has passed through the face.
const BEHIND: f32 = 0.25;
/// Two opposed faces that are closer than this, in voxels, are a seam and not the two sides of a
/// thin wall.
const SEAM: f32 = 0.004;

/// A facet that a point lies on.
#[derive(Clone, Copy)]
struct Contact {
    normal: Vec3A,
    height: f32,
    /// Whether an opposed face lies in the same plane, as where a wall stands on a floor.
    seam: bool,
}

impl Contact {
    /// Chooses, of two opposed faces, the face that the point is more likely to be in front of.
    fn or_opposed(self, other: Self) -> Self {
        let seam = self.height + other.height >= -SEAM;
        let other_wins = match seam {
            true => other.normal.y > self.normal.y,
            false => other.height > self.height,
        };
        let winner = if other_wins { other } else { self };
        Self { seam, ..winner }
    }
}

impl Facets {
    /// Whether the segment from `from` to `to` crosses a sheet or enters a solid. `from` may be in
    /// a blocked voxel, and `to` is the centre of a free voxel.
    ///
    /// If `from` lies on a face, it counts as being in front of it. If `from` is inside a solid, it
    /// may leave by the nearest face only.
    ///
    /// Facets are bounding boxes of faces, so the answer may be `true` for a segment that just
    /// misses a face's edge. It may also be `true` for every segment from a point that is exactly
    /// on a slanted seam between two solids.
    ///
    /// The cost grows with the cube of the distance, so use this for some tens of voxels at most.
    pub fn separates(&self, from: MapPoint, to: MapPoint) -> bool {
        let (from, to) = (from.0, to.0);
        let away = self.away_from_contacts(from);
        let is_rough = self.is_rough(from);
        if is_rough && (to - from).dot(away) < -BEHIND {
            return true;
        }
        let start = from + away * LIFT;
        let (low, high) = (from.min(start).min(to), from.max(start).max(to));
        self.any_between(low, high, |facet, centre| {
            let (start, to) = (start - centre, to - centre);
            let height = facet.height(from - centre);
            let (first, last) = (facet.height(start), facet.height(to));
            let on_plane = height.abs() <= facet.tolerance();
            // The lift may be too short to leave a thick facet, which approximates a rough surface.
            let is_thick = facet.tolerance() > LIFT / 2.0;
            let in_front = match on_plane {
                true => first >= 0.0 || is_thick && facet.normal().dot(away) > SAME_WAY,
                false => {
                    height >= 0.0
                        || facet.normal().dot(away) >= 0.0
                            && self.is_overhang(from, facet, height, is_rough)
                }
            };
            if in_front == (last >= 0.0) {
                return false;
            }
            let lifted_through = in_front != (first >= 0.0);
            let share = if lifted_through {
                0.0
            } else {
                first / (first - last)
            };
            // Also test the unlifted segment, or the lift could carry it round the base of a wall.
            let unlifted = || (from - centre).lerp(to, height / (height - last));
            (facet.covers(start.lerp(to, share)) || !on_plane && facet.covers(unlifted()))
                && (in_front
                    || facet.kind() == FacetKind::Sheet
                    || !on_plane && self.has_exit_within(from, (-height - DETOUR).max(0.0)))
        })
    }

    /// Where a short segment first meets a face, from 0 at the segment's start to 1 at its end, and
    /// that face's normal.
    pub fn first_hit(&self, from: MapPoint, to: MapPoint) -> Option<(f32, Vec3A)> {
        let mut first = (f32::INFINITY, Vec3A::ZERO);
        self.any_between(from.0.min(to.0), from.0.max(to.0), |facet, centre| {
            let (from, to) = (from.0 - centre, to.0 - centre);
            let share = facet.height(from) / (facet.height(from) - facet.height(to));
            if (0.0..=1.0).contains(&share) && share < first.0 && facet.covers(from.lerp(to, share))
            {
                first = (share, facet.normal());
            }
            false
        });
        first.0.is_finite().then_some(first)
    }

    /// Whether a point's brick has reached the limit on facets. Its facets then have gaps and
    /// overhangs, so a point near the ground is assumed to be on it.
    fn is_rough(&self, point: Vec3A) -> bool {
        self.brick(self.brick_of(point)).len() == FacetChunk::MAX_PER_BRICK
    }

    /// The brick nearest a point.
    #[inline]
    fn brick_of(&self, point: Vec3A) -> IVec3 {
        let limit = Vec3A::splat(Dimensions::MAX_SIDE as f32);
        let brick = point.max(Vec3A::ZERO).min(limit).as_ivec3() >> Brick::SHIFT;
        brick.min(self.0.dimensions().size() * 8 - 1)
    }

    /// Whether `point` is behind `facet` only because the facet extends beyond its triangles. On a
    /// hill, such a facet hangs over its neighbours, which face the same way and have the point in
    /// front.
    fn is_overhang(&self, point: Vec3A, facet: &Facet, height: f32, is_rough: bool) -> bool {
        height > -OVERHANG
            && facet.normal().y > SAME_WAY
            && (is_rough
                || self.any_between(point - LIFT, point + LIFT, |other, centre| {
                    other.normal().dot(facet.normal()) > SAME_WAY
                        && (-other.tolerance()..LIFT).contains(&other.height(point - centre))
                        && other.covers(point - centre)
                }))
    }

    /// The direction that leads off every face that `point` lies on, or zero if there is none.
    fn away_from_contacts(&self, point: Vec3A) -> Vec3A {
        let mut contacts = SmallVec::<[Contact; 4]>::new();
        self.any_between(point, point, |facet, centre| {
            let (normal, height) = (facet.normal(), facet.height(point - centre));
            if height.abs() <= facet.tolerance() && facet.covers(point - centre) {
                let contact = Contact {
                    normal,
                    height,
                    seam: false,
                };
                let parallel = |other: &&mut Contact| other.normal.dot(normal).abs() > PARALLEL;
                match contacts.iter_mut().find(parallel) {
                    None => contacts.push(contact),
                    Some(other) if other.normal.dot(normal) < 0.0 => {
                        *other = other.or_opposed(contact);
                    }
                    Some(_) => {}
                }
            }
            false
        });
        let mut sums: SmallVec<[Vec3A; 8]> = smallvec![Vec3A::ZERO];
        for contact in contacts {
            let ways = sums.len();
            if contact.seam && ways < sums.inline_size() {
                sums.insert_from_slice(ways, &sums.clone());
            }
            for (index, sum) in sums.iter_mut().enumerate() {
                *sum += if index < ways {
                    contact.normal
                } else {
                    -contact.normal
                };
            }
        }
        if let [only] = sums[..] {
            return only.normalize_or_zero();
        }
        // In a corner, one face of a seam ends and the other continues. The open space is in front
        // of the face that continues.
        let ways = sums.iter().map(|sum| sum.normalize_or_zero());
        ways.min_by_key(|&way| self.largest_contact_over(point, way))
            .unwrap_or_default()
    }

    /// The [`Facet::size`] of the largest face whose plane contains `point`, and that the point
    /// ends up behind when it is lifted along `way`. Returns 0 if there is no such face.
    fn largest_contact_over(&self, point: Vec3A, way: Vec3A) -> u32 {
        let (lifted, mut largest) = (point + way * LIFT, 0);
        self.any_between(lifted - LIFT, lifted + LIFT, |facet, centre| {
            if facet.height(point - centre).abs() <= facet.tolerance()
                && facet.height(lifted - centre) < -facet.tolerance()
                && facet.covers(lifted - centre)
            {
                largest = largest.max(facet.size());
            }
            false
        });
        largest
    }

    /// Whether `point` is on the face of a solid, or less than `depth` behind one.
    fn has_exit_within(&self, point: Vec3A, depth: f32) -> bool {
        self.any_between(point - depth, point + depth, |facet, centre| {
            let near = -depth.max(facet.tolerance())..=facet.tolerance();
            facet.kind() == FacetKind::Solid
                && near.contains(&facet.height(point - centre))
                && facet.covers(point - centre)
        })
    }

    /// Calls `test` with each facet that may reach into a box, and the centre of the facet's brick,
    /// until `test` returns true.
    #[inline]
    fn any_between(
        &self,
        low: Vec3A,
        high: Vec3A,
        mut test: impl FnMut(&Facet, Vec3A) -> bool,
    ) -> bool {
        let (low, high) = (self.brick_of(low - REACH), self.brick_of(high + REACH));
        for z in low.z..high.z + 1 {
            for y in low.y..high.y + 1 {
                for x in low.x..high.x + 1 {
                    let at = IVec3::new(x, y, z);
                    let centre = (at * Brick::SIDE + Brick::SIDE / 2).as_vec3a();
                    if self.brick(at).iter().any(|facet| test(facet, centre)) {
                        return true;
                    }
                }
            }
        }
        false
    }
}
