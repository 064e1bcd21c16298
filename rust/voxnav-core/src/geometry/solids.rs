//! Tests segments and points against a map's cubes and polygons.

use glam::{IVec3, Vec3A};
use smallvec::SmallVec;

use super::piece::Piece;
use crate::bake::{Detail, Facet, FacetKind, PackedPolygon, Unknown};
use crate::voxel::{
    BitGrid, Brick, Chunk, HALF_DIAGONAL, MapPoint, Polygon, box_coords, distance_squared,
};

/// A point within this many voxels of a face is on it.
const ON_FACE: f32 = 0.01;

/// A point that is nearer to a surface than this, in voxels, may be on either side of it.
pub(crate) const ON_SURFACE: f32 = Facet::CONTACT;

/// How far a point on a surface is moved off it, to look from, in voxels.
pub(crate) const LIFT: f32 = 0.25;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// The voxels that hold anything solid.
    pub voxels: BitGrid,
    pub detail: Detail,
    /// The same voxels, without those that only an obstacle under way covers.
    pub settled: BitGrid,
    /// The lowest and the highest voxel of each solid obstacle that is under way.
    pub moving: Vec<(IVec3, IVec3)>,
    pub unknown: Option<Unknown>,
}

/// The voxels of one brick that a sweep has come near, and whose polygons are yet to be tested.
struct NearVoxels<'a> {
    brick: IVec3,
    has_polygons: bool,
    cubes: &'a Brick,
    low: IVec3,
    high: IVec3,
}

impl Geometry {
    /// Whether every point from `from` to `to` is at least `clearance`, which must be above 0, away
    /// from every surface. A segment that stays inside a solid may be: see [`Self::is_buried`].
    ///
    /// Polygons are read only where the sweep comes near a solid voxel, so open space costs no more
    /// than it does without them.
    #[inline]
    pub fn is_clear(&self, from: MapPoint, to: MapPoint, clearance: f32) -> bool {
        match self.detail.is_empty() {
            true => self.voxels.is_clear(from, to, clearance),
            false => !self.is_touched(from, to, clearance),
        }
    }

    /// Whether a flyer that keeps `clearance` from walls stays in what is known, all along a segment.
    #[inline]
    pub fn is_known(&self, from: MapPoint, to: MapPoint, clearance: f32) -> bool {
        (self.unknown.as_ref()).is_none_or(|it| it.lets_pass(from, to, clearance))
    }

    /// Boxes of voxels that are unknown in only one of two geometries.
    pub fn unknown_differences(&self, other: &Self) -> impl Iterator<Item = (IVec3, IVec3)> {
        let both = self.unknown.iter().zip(&other.unknown);
        both.flat_map(|(own, its)| own.voxels.differences(&its.voxels))
    }

    fn is_touched(&self, from: MapPoint, to: MapPoint, clearance: f32) -> bool {
        let delta = to.0 - from.0;
        let along = delta / delta.length_squared().max(1e-12);
        let surely_missed = (clearance + HALF_DIAGONAL).powi(2);
        let surely_hit = (clearance - HALF_DIAGONAL - 0.03).max(0.0).powi(2);
        let may_touch_box = |(low, high): (Vec3A, Vec3A)| {
            let (start, half) = (from.0 - low.midpoint(high), (high - low) / 2.0);
            let nearest = start + delta * (-start.dot(along)).clamp(0.0, 1.0);
            // The box is on one side of the plane across `nearest`, and the segment on the other.
            let gap = nearest.length_squared() - nearest.abs().dot(half);
            gap <= 0.0 || gap * gap < clearance * clearance * nearest.length_squared()
        };
        let touches_polygon = |near: &NearVoxels| {
            near.low.x <= near.high.x
                && self.detail.polygons(near.brick).any(|packed| {
                    packed.may_touch(near.low, near.high)
                        && may_touch_box(packed.bounds(near.brick))
                        && (packed
                            .unpacked(near.brick)
                            .approach(from.0, to.0, clearance))
                        .is_some()
                })
        };
        let mut near = NearVoxels {
            brick: IVec3::MIN,
            has_polygons: false,
            cubes: &Brick::EMPTY,
            low: IVec3::MAX,
            high: IVec3::MIN,
        };
        let reach = Vec3A::splat(clearance);
        // A sweep gives one brick's voxels after another's.
        self.voxels.any_in_sweep(from, to, reach, |voxel| {
            let start = from.0 - voxel.centre().0;
            let nearest = start + delta * (-start.dot(along)).clamp(0.0, 1.0);
            match nearest.length_squared() {
                far if far >= surely_missed => return false,
                close if close < surely_hit => return true,
                _ => {}
            }
            let brick = voxel.0 >> Brick::SHIFT;
            if brick != near.brick {
                if touches_polygon(&near) {
                    return true;
                }
                near = NearVoxels {
                    brick,
                    has_polygons: !self.detail.words(brick).is_empty(),
                    cubes: self.detail.marked_cubes().brick(brick),
                    low: IVec3::MAX,
                    high: IVec3::MIN,
                };
            }
            if near.has_polygons && !near.cubes.get(voxel.0) {
                (near.low, near.high) = (near.low.min(voxel.0 & 7), near.high.max(voxel.0 & 7));
                return false;
            }
            distance_squared(start, delta, Vec3A::splat(0.5)) < clearance * clearance
        }) || touches_polygon(&near)
    }

    /// The offset of a point from the nearest surface, if one is within `reach`.
    pub fn offset_from_nearest(&self, at: MapPoint, reach: f32) -> Option<Vec3A> {
        let (mut least, mut away) = (reach * reach, None);
        self.for_each_offset(at, reach, |offset| {
            if offset.length_squared() < least {
                (least, away) = (offset.length_squared(), Some(offset));
            }
        });
        away
    }

    /// The nearest point of the surfaces in the brick at these brick coordinates.
    pub fn nearest_in_brick(&self, brick: IVec3, MapPoint(at): MapPoint) -> Option<Vec3A> {
        let [low, high] = [0.5, 7.5].map(|by| MapPoint((brick * Brick::SIDE).as_vec3a() + by));
        let mut best = None::<Vec3A>;
        self.for_each_piece(low, high, 0.0, |piece| {
            let both = best.into_iter().chain([piece.nearest(at)]);
            best = both.min_by_key(|it| it.distance_squared(at).to_bits());
        });
        best
    }

    /// Visits a point's offset from each convex piece of the surfaces within `reach`.
    #[inline]
    pub fn for_each_offset(&self, at: MapPoint, reach: f32, mut visit: impl FnMut(Vec3A)) {
        self.for_each_piece(at, at, reach, |piece| {
            if !piece.is_surely_beyond(at.0, reach)
                && let offset = at.0 - piece.nearest(at.0)
                && offset.length_squared() < reach * reach
            {
                visit(offset);
            }
        });
    }

    /// Visits at least those edges of upward polygons that are within `reach` of a point.
    pub fn for_each_top_edge(
        &self,
        at: MapPoint,
        reach: f32,
        mut visit: impl FnMut([MapPoint; 2]),
    ) {
        self.for_each_piece(at, at, reach, |piece| {
            if let Piece::Polygon(polygon) = piece
                && polygon.faces_up()
            {
                (polygon.edges()).for_each(|(from, to)| visit([from, to].map(MapPoint)));
            }
        });
    }

    /// The direction that leads off the fronts of the polygons within `reach` of a point, if there is one.
    pub fn front_at(&self, at: MapPoint, reach: f32) -> Option<Vec3A> {
        let mut normals = SmallVec::<[Vec3A; 4]>::new();
        self.for_each_piece(at, at, reach, |piece| {
            if let Piece::Polygon(polygon) = piece
                && polygon.nearest(at.0).distance(at.0) < reach
                && normals.iter().all(|known| known.dot(polygon.normal) < 0.9)
            {
                normals.push(polygon.normal);
            }
        });
        // Where two faces lie back to back, the polygons don't tell which side is open.
        let is_seam = normals
            .iter()
            .any(|a| normals.iter().any(|b| a.dot(*b) < -0.9));
        normals
            .into_iter()
            .sum::<Vec3A>()
            .try_normalize()
            .filter(|_| !is_seam)
    }

    /// The point itself if it is clear of all surfaces, or a point just in front of those that it is on.
    pub(crate) fn off_surface(&self, point: MapPoint) -> Option<MapPoint> {
        if self.is_clear(point, point, ON_SURFACE) {
            return (!self.is_buried(point)).then_some(point);
        }
        let front = self.front_at(point, ON_SURFACE)?;
        let [first, lifted] = [3.0 * ON_SURFACE, LIFT].map(|by| MapPoint(point.0 + front * by));
        (self.is_clear(first, lifted, ON_SURFACE / 2.0) && !self.is_buried(lifted))
            .then_some(lifted)
    }

    /// Whether a point is inside a solid: it is in a whole cube, or in a solid voxel that is far from any
    /// surface, or it can go straight out through a face and passes no other surface on the way. Deep
    /// in solids that touch or overlap, the answer may be false.
    pub fn is_buried(&self, at: MapPoint) -> bool {
        self.is_behind_face(at, 2.0)
    }

    /// As [`Self::is_buried`], which misses a point that is two to three voxels deep. This doesn't, but
    /// it can take a gap among overlapping solids, as on spiral stairs, for their inside.
    pub fn may_be_buried(&self, at: MapPoint) -> bool {
        self.is_behind_face(at, 6.0)
    }

    /// A face counts as a way out if it is within `depth` voxels.
    fn is_behind_face(&self, at: MapPoint, depth: f32) -> bool {
        let voxel = at.voxel();
        if !self.voxels.get(voxel) {
            return false;
        }
        let cubes = self
            .detail
            .cubes_among(&Brick::FULL, voxel.0 >> Brick::SHIFT);
        if cubes.get(voxel.0) {
            return true;
        }
        let (low, high) = (voxel.0 - 2, voxel.0 + 2);
        let mut near = SmallVec::<[(FacetKind, Polygon); 8]>::new();
        for brick in box_coords(low >> Brick::SHIFT, high >> Brick::SHIFT) {
            let origin = brick * Brick::SIDE;
            let is_near = |it: &PackedPolygon| it.may_touch(low - origin, high - origin);
            let polygons = self.detail.polygons(brick).filter(is_near);
            near.extend(polygons.map(|it| (it.kind(), it.unpacked(brick))));
        }
        let is_way_out = |(kind, face): &(FacetKind, Polygon)| {
            let (height, foot) = (face.height(at.0), face.nearest(at.0));
            let is_passed = |(kind, other): &(FacetKind, Polygon)| {
                let faces_point = other.normal != Vec3A::ZERO && other.height(at.0) > -ON_FACE;
                (*kind == FacetKind::Sheet || faces_point)
                    && other.approach(at.0, foot, 2.0 * ON_FACE).is_some()
            };
            *kind == FacetKind::Solid
                && (-depth..-ON_FACE).contains(&height)
                && foot.distance(at.0) < ON_FACE - height
                && !near.iter().any(is_passed)
        };
        near.is_empty() || near.iter().any(is_way_out)
    }

    /// Visits at least the polygons and boxes of cubes that are within `reach` of the box between
    /// two points.
    #[inline]
    pub(super) fn for_each_piece(
        &self,
        a: MapPoint,
        b: MapPoint,
        reach: f32,
        mut visit: impl FnMut(Piece),
    ) {
        let last = (self.voxels.dimensions().size() - 1).as_vec3a();
        let (low, high) = (a.0.min(b.0) - reach, a.0.max(b.0) + reach);
        let [low, high] = [low, high].map(|at| at.clamp(Vec3A::ZERO, last).as_ivec3());
        for brick in box_coords(low >> Brick::SHIFT, high >> Brick::SHIFT) {
            let (solid, origin) = (self.voxels.brick(brick), brick * Brick::SIDE);
            let solid = *solid & Brick::filled(low - origin, high - origin);
            let Some((first, last)) = solid.bounds() else {
                continue;
            };
            for polygon in self.detail.polygons(brick) {
                if polygon.may_touch(first, last) {
                    visit(Piece::Polygon(polygon.unpacked(brick)));
                }
            }
            for (low, high) in self.detail.cubes_among(&solid, brick).boxes() {
                visit(Piece::Box(
                    (origin + low).as_vec3a(),
                    (origin + high + 1).as_vec3a(),
                ));
            }
        }
    }

    /// Boxes of voxels that contain every difference from `other`, which has the same dimensions.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (IVec3, IVec3)> {
        (self.voxels.differences(&other.voxels))
            .chain(self.detail.polygon_differences(&other.detail))
            .chain(self.cube_differences(other))
    }

    /// Boxes of voxels that contain every voxel that is a whole cube in only one of the two, among the bricks that
    /// have polygons. A brick's marks all change with its first polygon, but its cubes don't.
    pub fn cube_differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (IVec3, IVec3)> {
        let [own, others] = [self, other].map(|it| it.detail.marked_cubes().chunks());
        own.unshared(others).flat_map(move |at| {
            let marked =
                [own, others].map(|it| it.at(at).map_or(Brick::EMPTY, |it| *it.occupied()));
            let changed = move |brick: IVec3| {
                let brick = at * 8 + brick;
                let cubes = |of: &Self| of.detail.cubes_among(of.voxels.brick(brick), brick);
                cubes(self) ^ cubes(other)
            };
            let bricks = (marked[0] | marked[1]).filtered(|it| !changed(it).is_empty());
            Chunk::boxes_round(at, bricks, changed)
        })
    }
}
