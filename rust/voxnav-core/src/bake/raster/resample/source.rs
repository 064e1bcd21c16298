//! One bake, read in the space of the map that it is drawn on.

use std::sync::Arc;

use glam::{DAffine3, DVec3, IVec3, Vec3A};

use crate::bake::{BakedMap, Bounds, FacetKind, FloorSample, Outline, TOUCH, Volume};
use crate::voxel::{BitGrid, Brick, MapPoint, Polygon, Voxel, box_coords};

/// How far a stored corner may be from the true surface, in its own map's voxels.
const ROUNDING: f64 = 0.008;

/// A polygon that lies this near to a side of its brick, in voxels, is the rim of one in the next brick.
const RIM: f32 = 0.0125;

/// A map must enter a voxel by this share of its width to know it. So maps that touch leave no gap.
const KNOWN_FROM: f64 = 0.02;

#[derive(Clone)]
pub struct PlacedSource {
    pub baked: Arc<BakedMap>,
    map_from_source: DAffine3,
    source_from_map: DAffine3,
    /// How far beyond its border the bake saw geometry, in its own voxels.
    border: i32,
}

/// A polygon in map space.
pub(super) struct Face {
    pub outline: Outline,
    pub kind: FacetKind,
    /// False for a sliver, whose direction is rounding noise.
    pub has_plane: bool,
    pub starts_links: bool,
}

fn sides() -> impl Iterator<Item = IVec3> {
    IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis])
}

impl PlacedSource {
    /// `voxel_size` is the source's, in metres.
    pub fn new(baked: Arc<BakedMap>, map_from_source: DAffine3, voxel_size: f64) -> Self {
        let metres = DAffine3::from_scale(DVec3::splat(voxel_size));
        Self {
            border: Volume::of_map(baked.solid().dimensions(), metres, 1.0).border() as i32,
            source_from_map: map_from_source.inverse(),
            map_from_source,
            baked,
        }
    }

    /// The same source, for a map that lies elsewhere.
    pub fn moved(&self, new_from_old: DAffine3) -> Self {
        let map_from_source = new_from_old * self.map_from_source;
        Self {
            map_from_source,
            source_from_map: map_from_source.inverse(),
            ..self.clone()
        }
    }

    /// Whether a bake loses nothing on another grid. One that has floor heights and no surfaces would.
    pub fn suits(baked: &BakedMap) -> bool {
        baked.unknown().is_none()
            && (!baked.detail().is_empty()
                || baked
                    .floor_samples()
                    .is_none_or(|it| it.chunks().is_empty()))
    }

    pub fn map_from_source(&self) -> DAffine3 {
        self.map_from_source
    }

    fn size(&self) -> IVec3 {
        self.baked.solid().dimensions().size()
    }

    /// The box, in map space, that holds all that the source has an effect on.
    pub fn reach(&self) -> Bounds {
        self.reach_of((IVec3::ZERO, self.size() - 1))
    }

    /// The same for some of its voxels, from the lowest to the highest. They may explain another
    /// source's border.
    pub fn reach_of(&self, (low, high): (IVec3, IVec3)) -> Bounds {
        let own = Bounds::new(low.as_dvec3(), (high + 1).as_dvec3());
        own.grown(f64::from(self.border) + 1.0)
            .transformed(self.map_from_source)
    }

    /// In the map's voxels.
    pub(super) fn rounding(&self) -> f64 {
        ROUNDING * self.map_from_source.matrix3.x_axis.length()
    }

    /// The voxels of one of the map's bricks that the source's box enters.
    pub(super) fn voxels_entered(&self, brick: IVec3) -> Brick {
        let width = self.source_from_map.matrix3.abs() * DVec3::ONE;
        self.voxels_within(brick, width * (0.5 - KNOWN_FROM))
    }

    /// Those whose centres are in it.
    pub(super) fn voxels_centred(&self, brick: IVec3) -> Brick {
        self.voxels_within(brick, DVec3::splat(-1e-3))
    }

    fn voxels_within(&self, brick: IVec3, margin: DVec3) -> Brick {
        let (own, first) = (
            Bounds::new(-margin, self.size().as_dvec3() + margin),
            (brick * Brick::SIDE).as_dvec3() + 0.5,
        );
        let centres = Bounds::new(first, first + 7.0).transformed(self.source_from_map);
        if own.holds(centres) {
            return Brick::FULL;
        } else if !own.overlaps(centres) {
            return Brick::EMPTY;
        }
        Brick::FULL.filtered(|at| {
            let centre = self.source_from_map.transform_point3(first + at.as_dvec3());
            own.overlaps(Bounds::new(centre, centre))
        })
    }

    /// The source's bricks that have solid voxels, and may be in a box of map space.
    fn bricks_in(&self, bounds: Bounds, margin: f64) -> impl Iterator<Item = IVec3> {
        let own = bounds.transformed(self.source_from_map).grown(margin);
        let low = own.low.floor().as_ivec3().max(IVec3::ZERO) >> Brick::SHIFT;
        let high = own.high.floor().as_ivec3().min(self.size() - 1) >> Brick::SHIFT;
        box_coords(low, high).filter(|brick| !self.baked.solid().brick(*brick).is_empty())
    }

    pub(super) fn is_empty_in(&self, bounds: Bounds) -> bool {
        self.bricks_in(bounds, -TOUCH).next().is_none()
    }

    /// Whether some of the map's voxels, which no surface parts, are inside a solid.
    pub(super) fn is_inside(&self, voxels: impl Iterator<Item = Voxel>) -> bool {
        let points = voxels.map(|it| {
            self.source_from_map
                .transform_point3(it.centre().0.as_dvec3())
        });
        let (mut first, mut is_in_cube) = (None, false);
        for point in points.map(|it| MapPoint(it.as_vec3a())) {
            if !self.baked.solid().get(point.voxel()) {
                return false;
            }
            is_in_cube =
                is_in_cube || self.is_cube(point.voxel().0) && !self.is_stand_in(point.voxel().0);
            first.get_or_insert(point);
        }
        is_in_cube || first.is_some_and(|point| self.is_behind_nearest_face(point))
    }

    /// For a point in a solid voxel. With no face near, that voxel is solid all through.
    fn is_behind_nearest_face(&self, MapPoint(at): MapPoint) -> bool {
        let (detail, voxel) = (self.baked.detail(), at.floor().as_ivec3());
        let mut nearest = None::<(f32, f32, FacetKind)>;
        for brick in box_coords((voxel - 1) >> Brick::SHIFT, (voxel + 1) >> Brick::SHIFT) {
            let local = voxel - brick * Brick::SIDE;
            for packed in detail
                .polygons(brick)
                .filter(|it| it.may_touch(local - 1, local + 1))
            {
                let face = packed.unpacked(brick);
                let (distance, height) = (face.nearest(at).distance(at), face.height(at));
                // At an edge, the face that the point is most squarely before or behind decides.
                let rank = distance - 0.05 * height.abs();
                if nearest.is_none_or(|it| rank < it.0) {
                    nearest = Some((rank, height, packed.kind()));
                }
            }
        }
        match nearest {
            Some((_, height, kind)) => kind == FacetKind::Solid && height < 0.0,
            None => !self.is_stand_in(voxel),
        }
    }

    fn cubes(&self, brick: IVec3) -> Brick {
        self.baked
            .detail()
            .cubes_among(self.baked.solid().brick(brick), brick)
    }

    fn is_cube(&self, voxel: IVec3) -> bool {
        self.baked.solid().get(Voxel(voxel)) && self.cubes(voxel >> Brick::SHIFT).get(voxel)
    }

    /// Whether a voxel is a cube only to stand in for geometry just beyond the border.
    fn is_stand_in(&self, voxel: IVec3) -> bool {
        let inner = voxel.min(self.size() - 2).max(IVec3::ONE);
        inner != voxel
            && self.baked.floor_samples().is_some()
            && self.is_cube(voxel)
            && !self.is_cube(inner)
    }

    /// Visits the boxes, in map space, that stand in for geometry beyond the border that no other source has.
    pub(super) fn for_each_stand_in(
        &self,
        bounds: Bounds,
        all: &[&Self],
        mut visit: impl FnMut(Bounds),
    ) {
        let dimensions = self.baked.solid().dimensions();
        let is_solid_in = |other: &&Self, voxel: IVec3| {
            let cube = Bounds::new(voxel.as_dvec3(), (voxel + 1).as_dvec3());
            let there = cube
                .transformed(other.source_from_map * self.map_from_source)
                .grown(-TOUCH);
            let low = there.low.floor().as_ivec3().max(IVec3::ZERO);
            box_coords(low, there.high.floor().as_ivec3().min(other.size() - 1))
                .any(|it| other.baked.solid().get(Voxel(it)))
        };
        for brick in self.bricks_in(bounds, 2.0) {
            let origin = brick * Brick::SIDE;
            let rim = self.cubes(brick) & !Brick::filled(1 - origin, self.size() - 2 - origin);
            for voxel in rim
                .ones()
                .map(|it| origin + it)
                .filter(|it| self.is_stand_in(*it))
            {
                let outward = sides().filter(|side| !dimensions.contains(voxel + side));
                let is_explained = |side: IVec3| {
                    (1..=self.border)
                        .any(|depth| all.iter().any(|it| is_solid_in(it, voxel + side * depth)))
                };
                // On an edge of the box, the cube doesn't tell on which side the geometry is.
                let outward: Vec<_> = outward.collect();
                if !outward.iter().copied().any(is_explained) {
                    for beyond in outward.iter().map(|side| (voxel + side).as_dvec3()) {
                        let half = DVec3::splat(0.5 - TOUCH);
                        visit(
                            Bounds::new(beyond + 0.5 - half, beyond + 0.5 + half)
                                .transformed(self.map_from_source),
                        );
                    }
                }
            }
        }
    }

    /// Visits at least the faces that are in a box of map space.
    pub(super) fn for_each_face(&self, bounds: Bounds, mut visit: impl FnMut(Face)) {
        let is_mirrored = self.map_from_source.matrix3.determinant() < 0.0;
        let mut place = |polygon: Polygon, kind| {
            let placed = (polygon.corners.iter())
                .map(|it| self.map_from_source.transform_point3(it.as_dvec3()));
            let mut outline = Outline(placed.collect());
            if is_mirrored {
                outline.0.reverse();
            }
            visit(Face {
                outline,
                kind,
                has_plane: polygon.normal != Vec3A::ZERO,
                starts_links: self.starts_links(&polygon),
            });
        };
        for brick in self.bricks_in(bounds, 0.1) {
            for packed in self.baked.detail().polygons(brick) {
                let polygon = packed.unpacked(brick);
                if !is_rim(&polygon, brick) {
                    place(polygon, packed.kind());
                }
            }
            self.for_each_cube_face(brick, |polygon| place(polygon, FacetKind::Solid));
        }
    }

    fn starts_links(&self, polygon: &Polygon) -> bool {
        let (low, high) = polygon.bounds();
        let [low, high] = [low - 0.01, high].map(|it| it.floor().as_ivec3());
        self.baked.links().rules.makes_any()
            && self.baked.floor_samples().is_none_or(|samples| {
                let plane = |at| samples.get(Voxel(at)).and_then(FloorSample::walkable_plane);
                let middle = polygon.corners.iter().sum::<Vec3A>() / polygon.corners.len() as f32;
                let column = middle.floor().as_ivec3();
                (low.y..=high.y)
                    .filter_map(|y| plane(column.with_y(y)))
                    .any(|it| it.1.starts_links)
            })
    }

    /// Visits the faces of a brick's cubes that are open to the air. In a map that was made from
    /// voxels, those on the border are too.
    fn for_each_cube_face(&self, brick: IVec3, mut visit: impl FnMut(Polygon)) {
        let (solid, origin) = (self.baked.solid(), brick * Brick::SIDE);
        let cubes = self.cubes(brick);
        for side in sides().take_while(|_| !cubes.is_empty()) {
            let covered = |brick: IVec3| match self.baked.floor_samples() {
                Some(_) => *solid.brick(brick) | !BitGrid::inside(solid.dimensions(), brick),
                None => *solid.brick(brick),
            };
            let shifted = |bits: Brick, by: IVec3| bits.shifted_x(by.x).shifted_yz(by.y, by.z);
            let bare = cubes
                & !(shifted(covered(brick), -side) | shifted(covered(brick + side), side * 7));
            let axis = side.abs().max_position();
            for (low, high) in bare.filtered(|at| !self.is_stand_in(origin + at)).boxes() {
                let (mut low, mut high) =
                    ((origin + low).as_vec3a(), (origin + high + 1).as_vec3a());
                let level = if side[axis] > 0 {
                    high[axis]
                } else {
                    low[axis]
                };
                (low[axis], high[axis]) = (level, level);
                let (mut second, mut fourth) = (low, low);
                second[(axis + 1) % 3] = high[(axis + 1) % 3];
                fourth[(axis + 2) % 3] = high[(axis + 2) % 3];
                let corners = if side[axis] > 0 {
                    [low, fourth, high, second]
                } else {
                    [low, second, high, fourth]
                };
                visit(Polygon::new(corners[..].into()));
            }
        }
    }
}

/// Whether a polygon is only a thin strip along a side of its brick. The next brick's polygon covers it.
fn is_rim(polygon: &Polygon, brick: IVec3) -> bool {
    let (low, high) = polygon.bounds();
    let origin = (brick * Brick::SIDE).as_vec3a();
    let is_at_side = (high - origin).cmplt(Vec3A::splat(RIM))
        & (low - origin).cmplt(Vec3A::splat(-RIM))
        | (low - origin).cmpgt(Vec3A::splat(8.0 - RIM))
            & (high - origin).cmpgt(Vec3A::splat(8.0 + RIM));
    is_at_side.any()
        && polygon.normal.abs().cmplt(Vec3A::splat(0.9)).bitmask() & is_at_side.bitmask() != 0
}
