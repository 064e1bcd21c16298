//! Facets tell which side of a face a point in a blocked voxel is on.
//!
//! Lengths are voxels: at the default voxel size, a centimetre is 0.04.

use fastrand::Rng;
use glam::{DAffine3, DMat3, DVec3, Vec3};
use voxnav_core::bake::{BakedMap, Collider, ConvexPoints, HeightMap, Shape};
use voxnav_core::voxel::MapPoint;

use crate::support::*;

/// A scene in one pose. Points are given in the scene's own space.
struct Posed {
    seed: u64,
    slanted: bool,
    pose: DAffine3,
    map: BakedMap,
}

impl Posed {
    #[track_caller]
    fn expect(&self, from: [f64; 3], open: &[[f64; 3]], shut: &[[f64; 3]]) {
        let place = |p: [f64; 3]| MapPoint(self.pose.transform_point3(p.into()).as_vec3a());
        for (targets, expected) in [(open, false), (shut, true)] {
            for &to in targets {
                let found = self.map.facets().separates(place(from), place(to));
                assert_eq!(found, expected, "seed {}: {from:?} to {to:?}", self.seed);
            }
        }
    }
}

/// The scene turned and mirrored, on and off the sides of bricks and chunks.
fn poses(scene: &[Collider]) -> impl Iterator<Item = Posed> {
    (0..120).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let slanted = seed % 3 == 0;
        let basis = match seed % 3 {
            0 => turn(rng) * square_turn(rng),
            1 => DMat3::from_rotation_y(between(rng, 0.0, 6.0)),
            _ => square_turn(rng),
        };
        let shift = vector(rng, -4.0, 4.0) * f64::from(rng.u8(..2));
        let pose = DAffine3::from_mat3_translation(basis, shift + 64.0);
        let moved =
            |part: &Collider| Collider::new(part.shape.clone(), pose * part.world_from_shape);
        let map = bake(80, &scene.iter().map(moved).collect::<Vec<_>>());
        Posed {
            seed,
            slanted,
            pose,
            map,
        }
    })
}

fn alone(shape: Shape) -> [Collider; 1] {
    [Collider::new(shape, DAffine3::IDENTITY)]
}

const ABOVE: &[[f64; 3]] = &[[0.0, 2.0, 0.0], [3.0, 2.0, -2.0], [-5.0, 1.0, 4.0]];
const BELOW: &[[f64; 3]] = &[[0.0, -4.0, 0.0], [3.0, -4.0, -2.0], [-5.0, -4.0, 4.0]];

#[test]
fn a_point_a_centimetre_from_a_thin_wall_stays_on_its_side() {
    let wall = [cuboid([-12.0, -0.02, -12.0], [12.0, 0.02, 12.0])];
    let scenes = [
        (wall, 0.06),
        (alone(quad(12.0, false)), 0.04),
        (alone(quad(12.0, true)), 0.04),
    ];
    for (scene, gap) in scenes {
        for posed in poses(&scene) {
            posed.expect([0.0, gap, 0.0], ABOVE, BELOW);
            posed.expect([0.3, -gap, 0.2], BELOW, ABOVE);
        }
    }
}

#[test]
fn a_point_on_a_floor_is_above_it() {
    let slab = corners(Vec3::new(12.0, 1.0, 12.0))
        .into_iter()
        .map(|p| p - Vec3::Y);
    let disc = Shape::Cylinder {
        radius: 12.0,
        height: 2.0,
    };
    let floors = [
        [cuboid([-12.0, -2.0, -12.0], [12.0, 0.0, 12.0])],
        [cuboid([-12.0, -0.04, -12.0], [12.0, 0.0, 12.0])],
        [Collider::new(disc, at([0.0, -1.0, 0.0]))],
        alone(Shape::Convex(ConvexPoints::new(slab.collect()))),
        alone(quad(12.0, false)),
        alone(Shape::HalfSpace {
            normal: DVec3::Y,
            distance: 0.0,
        }),
        alone(Shape::HeightMap(
            HeightMap::new(25, 25, vec![0.0; 625]).unwrap(),
        )),
    ];
    for floor in floors {
        for posed in poses(&floor) {
            posed.expect([0.0; 3], ABOVE, BELOW);
            posed.expect([0.7, -0.005, 0.4], ABOVE, BELOW);
        }
    }
}

#[test]
fn a_point_sunk_into_a_slab_leaves_by_the_nearer_face() {
    for posed in poses(&[cuboid([-12.0, -2.0, -12.0], [12.0, 0.0, 12.0])]) {
        posed.expect([0.0, -0.3, 0.0], ABOVE, BELOW);
        posed.expect([0.0, -1.7, 0.0], BELOW, ABOVE);
    }
}

#[test]
fn a_point_in_a_corner_of_a_room_stays_in_the_room() {
    let room = [
        cuboid([-8.0, -0.1, -8.0], [8.0, 0.0, 8.0]),
        cuboid([-0.1, 0.0, -0.1], [0.0, 8.0, 8.0]),
        cuboid([-0.1, 0.0, -0.1], [8.0, 8.0, 0.0]),
    ];
    let inside = [[2.0, 2.0, 2.0], [5.0, 1.0, 1.0]];
    let outside = [
        [-2.0, 2.0, 2.0],
        [2.0, -2.0, 2.0],
        [2.0, 2.0, -2.0],
        [-2.0, 2.0, -2.0],
    ];
    for posed in poses(&room) {
        posed.expect([0.04; 3], &inside, &outside);
        for from in [[0.0; 3], [0.04, 0.0, 0.04]] {
            // Exactly on a slanted seam, facets can't tell the open side, and may shut both.
            posed.expect(from, if posed.slanted { &[] } else { &inside }, &outside);
        }
    }
}

#[test]
fn a_point_on_a_closed_mesh_is_outside_it() {
    for posed in poses(&alone(closed_mesh(4.0))) {
        for from in [[0.0, 4.0, 0.0], [4.0, 4.0, 0.0], [4.0; 3], [1.0, 4.04, 1.0]] {
            posed.expect(from, &[[5.0, 7.0, 5.0]], &[[0.0; 3], [2.0; 3]]);
        }
        posed.expect([0.0, 3.9, 0.0], &[[0.0; 3]], &[[0.0, 6.0, 0.0]]);
    }
}

#[test]
fn a_way_that_passes_well_beside_a_face_is_open() {
    for posed in poses(&alone(quad(2.0, false))) {
        posed.expect([6.0, 0.5, 0.0], &[[6.0, -2.0, 0.0]], &[]);
    }
}
