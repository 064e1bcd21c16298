//! The slow twin of the rasteriser: parry's GJK between each convex piece and each voxel.

use glam::{DAffine3, DVec3, IVec3, Vec3, Vec3Swizzles};
use parry3d::math::Pose;
use parry3d::query::details::intersection_test_support_map_support_map as intersect;
use parry3d::shape::{Cuboid, SupportMap};
use voxnav_core::bake::{BakedMap, Collider, Shape, Volume};
use voxnav_core::voxel::{Voxel, box_coords};

/// How far, in voxels, the bake may differ from the true shape, either way.
const HAIR: f64 = 0.02;

/// Gives a convex piece's farthest point in a direction.
type Support = Box<dyn Fn(DVec3) -> DVec3>;

struct Seen<'a> {
    piece: &'a Support,
    from: DVec3,
}

impl SupportMap for Seen<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        ((self.piece)(direction.as_dvec3()) - self.from).as_vec3()
    }
}

fn hull(points: Vec<DVec3>) -> Support {
    Box::new(move |direction| {
        let farther = |a: &&DVec3, b: &&DVec3| a.dot(direction).total_cmp(&b.dot(direction));
        *points.iter().max_by(farther).unwrap()
    })
}

fn placed(piece: Support, transform: DAffine3) -> Support {
    Box::new(move |d| transform.transform_point3(piece(transform.matrix3.transpose() * d)))
}

fn pieces(shape: &Shape) -> Vec<Support> {
    let exact = |points: &[Vec3]| hull(points.iter().map(|point| point.as_dvec3()).collect());
    match *shape {
        Shape::Sphere { radius } => vec![Box::new(move |d| d.normalize_or_zero() * radius)],
        Shape::Box { half_extents } => vec![Box::new(move |d| d.signum() * half_extents)],
        Shape::Capsule { radius, height } => vec![Box::new(move |d| {
            let half = (height / 2.0 - radius).max(0.0);
            d.normalize_or_zero() * radius + DVec3::Y * half.copysign(d.y)
        })],
        Shape::Cylinder { radius, height } => vec![Box::new(move |d| {
            (d.with_y(0.0).normalize_or_zero() * radius).with_y((height / 2.0).copysign(d.y))
        })],
        Shape::Convex(ref convex) => vec![exact(convex.points())],
        Shape::Mesh(ref mesh) => mesh.triangles().iter().map(|face| exact(face)).collect(),
        Shape::HalfSpace { .. } | Shape::HeightMap(_) => unreachable!("these have no end"),
    }
}

/// What a shape does to each voxel, by [`voxnav_core::voxel::Dimensions::index`].
pub struct Twin {
    volume: Volume,
    must: Vec<bool>,
    may: Vec<bool>,
}

impl Twin {
    pub fn new(volume: &Volume) -> Self {
        let none = vec![false; volume.dimensions().count() as usize];
        Self {
            volume: *volume,
            must: none.clone(),
            may: none,
        }
    }

    pub fn add(&mut self, collider: &Collider) {
        let transform = self.volume.world_from_map().inverse() * collider.world_from_shape;
        if let Shape::HalfSpace { normal, distance } = *collider.shape {
            let back = transform.inverse();
            return self.mark(IVec3::ZERO, IVec3::MAX, |centre, half| {
                box_coords(IVec3::ZERO, IVec3::ONE).any(|corner| {
                    let corner = centre + (corner * 2 - 1).as_dvec3() * half;
                    normal.dot(back.transform_point3(corner)) <= distance
                })
            });
        }
        for piece in pieces(&collider.shape) {
            self.add_piece(&placed(piece, transform));
        }
    }

    /// The surface must block. What is under it must block if it holds a voxel's centre.
    pub fn add_ground(&mut self, width: usize, heights: &[f32], world_from_shape: DAffine3) {
        let transform = self.volume.world_from_map().inverse() * world_from_shape;
        let back = transform.inverse();
        let last = IVec3::new(width as i32 - 1, 0, (heights.len() / width) as i32 - 1);
        let sample = |at: IVec3| {
            let height = heights[at.z as usize * width + at.x as usize];
            (at.as_dvec3() - last.as_dvec3() / 2.0).with_y(height.into())
        };
        for cell in box_coords(IVec3::ZERO, (last - 1).with_y(0)) {
            for corner in [cell, cell + IVec3::new(1, 0, 1)] {
                let face = [corner, cell + IVec3::X, cell + IVec3::Z].map(sample);
                if face.iter().any(|corner| corner.is_nan()) {
                    continue;
                }
                self.add_piece(&placed(hull(face.into()), transform));
                let [a, b, c] = face;
                let normal = (b - a).cross(c - a);
                let under = |centre: DVec3, half: f64| {
                    let point = back.transform_point3(centre);
                    let sides = [(a, b), (b, c), (c, a)]
                        .map(|(from, to)| (to - from).xz().perp_dot((point - from).xz()));
                    // The sign of `half` less the probe's tells "must" from "may".
                    let margin = 1e-6_f64.copysign(half);
                    let sides = sides.map(|side| side * -normal.y.signum() + margin);
                    sides.iter().all(|side| *side > 0.0) && normal.dot(point - a) / normal.y < 0.0
                };
                let half = self.volume.probe() / 2.0;
                self.mark(IVec3::ZERO, IVec3::MAX, |at, h| under(at, h - half));
            }
        }
    }

    fn add_piece(&mut self, piece: &Support) {
        let reach = |sign: f64| {
            let side = |axis: usize| piece(DVec3::AXES[axis] * sign)[axis];
            (DVec3::from([0, 1, 2].map(side)) + sign * (self.volume.probe() + 1.0)).as_ivec3()
        };
        self.mark(reach(-1.0), reach(1.0), |from, half| {
            let probe = Cuboid::new(Vec3::splat(half as f32));
            intersect(&Pose::IDENTITY, &probe, &Seen { piece, from })
        });
    }

    fn mark(&mut self, low: IVec3, high: IVec3, hits: impl Fn(DVec3, f64) -> bool) {
        let (dimensions, half) = (self.volume.dimensions(), self.volume.probe() / 2.0);
        for at in box_coords(low.max(IVec3::ZERO), high.min(dimensions.size() - 1)) {
            let (centre, index) = (at.as_dvec3() + 0.5, dimensions.index(at));
            if !self.must[index] && hits(centre, half + HAIR) {
                self.may[index] = true;
                self.must[index] = hits(centre, half - HAIR);
            }
        }
    }

    /// Panics where they differ, and gives the number of voxels that had to be blocked.
    pub fn check(&self, map: &BakedMap, case: &str) -> usize {
        for (index, (&must, &may)) in self.must.iter().zip(&self.may).enumerate() {
            let at = self.volume.dimensions().coords(index);
            match map.solid().get(Voxel(at)) {
                true => assert!(may, "{at} is blocked, and nothing is near: {case}"),
                false => assert!(!must, "{at} was missed: {case}"),
            }
        }
        self.must.iter().filter(|must| **must).count()
    }
}
