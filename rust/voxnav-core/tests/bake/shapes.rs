//! Every shape, under any transform and probe, blocks what its twin says and no more.

use std::ops::Range;

use fastrand::Rng;
use glam::{DAffine3, DMat3, DVec3, IVec3, Vec3};
use voxnav_core::bake::{Collider, ConvexPoints, HeightMap, Mesh, Shape, Volume};
use voxnav_core::voxel::Voxel;

use crate::support::*;
use crate::twin::Twin;

/// A thin volume across a chunk's side, and a place for a shape in it: half the time on the grid.
fn stage(rng: &mut Rng) -> (Volume, DAffine3) {
    let probe = [0.0, 0.0, 0.0, 0.3, 0.8, 1.5, 3.0][rng.usize(..7)];
    let mut size = IVec3::new(19, 21, 17);
    size[rng.usize(..3)] = 75;
    let mut place = size.as_dvec3() - vector(rng, 2.0, 16.0);
    if rng.bool() {
        place = (place * 2.0).round() / 2.0;
    }
    let transform = DAffine3::from_mat3_translation(any_basis(rng), place);
    (volume(size, probe), transform)
}

fn agrees(kind: u8, seeds: Range<u64>) {
    let mut found = 0;
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed);
        let (volume, transform) = stage(rng);
        let collider = Collider::new(any_shape(rng, kind), transform);
        let case = format!("seed {seed}, probe {}, {collider:?}", volume.probe());
        let mut twin = Twin::new(&volume);
        twin.add(&collider);
        found += twin.check(&bake_in(&volume, &[collider]), &case);
    }
    assert!(found > 1000, "the shapes were hardly in the volume");
}

#[test]
fn half_spaces_agree_with_the_twin() {
    agrees(0, 0..100);
}

#[test]
fn spheres_agree_with_the_twin() {
    agrees(1, 0..400);
}

#[test]
fn boxes_agree_with_the_twin() {
    agrees(2, 0..400);
}

#[test]
fn capsules_agree_with_the_twin() {
    agrees(3, 0..400);
}

#[test]
fn cylinders_agree_with_the_twin() {
    agrees(4, 0..1000);
}

#[test]
fn convex_shapes_agree_with_the_twin() {
    agrees(5, 0..1000);
}

#[test]
fn meshes_agree_with_the_twin() {
    agrees(6, 0..1000);
}

#[test]
fn segments_agree_with_the_twin() {
    agrees(7, 0..1000);
}

#[test]
fn height_maps_agree_with_the_twin() {
    let mut found = 0;
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let (volume, mut transform) = stage(rng);
        transform.matrix3 *= between(rng, 1.0, 4.0);
        let (width, depth) = (rng.usize(2..12), rng.usize(2..12));
        let heights = heights(rng, width * depth);
        let mut twin = Twin::new(&volume);
        twin.add_ground(width, &heights, transform);
        let shape = Shape::HeightMap(HeightMap::new(width, depth, heights).unwrap());
        let map = bake_in(&volume, &[Collider::new(shape, transform)]);
        found += twin.check(&map, &format!("seed {seed}"));
    }
    assert!(found > 1000, "the shapes were hardly in the volume");
}

#[test]
fn large_shapes_in_a_turned_far_volume_agree_with_the_twin() {
    let mut found = 0;
    for seed in 0..14 {
        let rng = &mut Rng::with_seed(seed);
        let frame = DAffine3::from_mat3_translation(any_basis(rng), vector(rng, -1e4, 1e4));
        let volume = Volume::new(frame, DVec3::splat(17.5), resolution(0.25, 0.0)).unwrap();
        let place = frame.translation + vector(rng, -4.0, 4.0);
        let transform = DAffine3::from_mat3_translation(any_basis(rng) * 1.5, place);
        let collider = Collider::new(any_shape(rng, seed as u8 % 7), transform);
        let mut twin = Twin::new(&volume);
        twin.add(&collider);
        found += twin.check(&bake_in(&volume, &[collider]), &format!("seed {seed}"));
    }
    assert!(found > 1000, "the shapes were hardly in the volume");
}

#[test]
fn a_shape_far_larger_than_the_volume_fills_it() {
    let (radius, height) = (1e5, 3e5);
    let shapes = [
        Shape::Sphere { radius },
        Shape::Capsule { radius, height },
        Shape::Cylinder { radius, height },
        Shape::Convex(ConvexPoints::new(corners(Vec3::splat(1e5)))),
    ];
    for shape in shapes {
        let turned = DAffine3::from_mat3(turn(&mut Rng::with_seed(1)));
        let map = bake(200, &[Collider::new(shape, turned)]);
        assert_eq!(map.solid().count(), 200 * 200 * 200);
    }
}

#[test]
fn a_closed_mesh_is_hollow() {
    let map = bake(16, &[Collider::new(closed_mesh(4.5), at([8.0; 3]))]);
    assert_eq!(map.solid().count(), 10 * 10 * 10 - 8 * 8 * 8);
}

#[test]
fn what_is_not_finite_is_left_out() {
    let sphere = |radius| Shape::Sphere { radius };
    let middle = at([4.0; 3]);
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let (half_extents, corner) = (DVec3::new(1.0, bad, 1.0), Vec3::splat(bad as f32));
        let shapes = [
            sphere(bad),
            sphere(-1.0),
            Shape::Box { half_extents },
            Shape::Cylinder {
                radius: 1.0,
                height: bad,
            },
            Shape::Capsule {
                radius: bad,
                height: 1.0,
            },
            Shape::HalfSpace {
                normal: DVec3::Y,
                distance: bad,
            },
            Shape::HalfSpace {
                normal: DVec3::ZERO,
                distance: 1.0,
            },
            Shape::Convex(ConvexPoints::new(vec![corner; 5])),
            Shape::Mesh(Mesh::new(vec![[Vec3::ZERO, Vec3::X, corner]], true)),
            Shape::Mesh(Mesh::new(Vec::new(), true)),
            Shape::HeightMap(HeightMap::new(2, 2, vec![bad as f32; 4]).unwrap()),
        ];
        let mut colliders: Vec<_> = shapes.map(|shape| Collider::new(shape, middle)).into();
        colliders.push(Collider::new(sphere(1.0), at([bad; 3])));
        colliders.push(Collider::new(
            sphere(1.0),
            middle * DAffine3::from_mat3(DMat3::ZERO),
        ));
        colliders.push(cuboid([1.0; 3], [2.0; 3]));
        assert_eq!(blocked(&bake(8, &colliders)), [IVec3::ONE]);
    }
    assert!(HeightMap::new(1, 4, vec![0.0; 4]).is_none());
    assert!(HeightMap::new(2, 2, vec![0.0; 5]).is_none());
}

#[test]
fn a_shape_of_no_size_blocks_the_voxel_that_it_is_in() {
    let (radius, height, half_extents) = (0.0, 0.0, DVec3::ZERO);
    let shapes = [
        Shape::Sphere { radius },
        Shape::Box { half_extents },
        Shape::Capsule { radius, height },
        Shape::Cylinder { radius, height },
        Shape::Convex(ConvexPoints::new(vec![Vec3::ZERO; 4])),
        Shape::segment(Vec3::ZERO),
    ];
    for shape in shapes {
        let collider = Collider::new(shape, at([2.3, 3.5, 4.9]));
        let map = bake(8, std::slice::from_ref(&collider));
        assert_eq!(blocked(&map), [IVec3::new(2, 3, 4)], "{collider:?}");
    }
}

#[test]
fn a_triangle_far_larger_than_the_volume_blocks_one_layer() {
    for half in [1e3, 1e6, 1e9] {
        let map = bake(70, &[Collider::new(quad(half, false), at([0.0, 5.5, 0.0]))]);
        assert_eq!(map.solid().count(), 70 * 70);
        assert!(map.solid().get(Voxel::new(69, 5, 0)));
    }
}
