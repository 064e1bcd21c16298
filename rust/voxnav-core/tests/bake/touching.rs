//! Merely touching a voxel doesn't block it, and yet no wall leaks.

use fastrand::Rng;
use glam::{DAffine3, DMat3, DVec3, IVec3, Vec3};
use voxnav_core::bake::{BakedMap, Collider, ConvexPoints, HeightMap, Shape, Volume};
use voxnav_core::voxel::{Voxel, box_coords};

use crate::support::*;

/// Every kind of level wall through the origin, wider than the volumes here.
fn walls() -> Vec<Shape> {
    let mut walls = vec![quad(60.0, false), quad(60.0, true), level_ground()];
    for half in [0.0, 0.004, 0.008, 0.015, 0.02] {
        let half_extents = DVec3::new(60.0, half, 60.0);
        walls.extend([
            Shape::Box { half_extents },
            Shape::Convex(ConvexPoints::new(corners(half_extents.as_vec3()))),
            Shape::Cylinder {
                radius: 60.0,
                height: 2.0 * half,
            },
        ]);
    }
    walls
}

fn level_ground() -> Shape {
    Shape::HeightMap(HeightMap::new(61, 61, vec![0.0; 61 * 61]).unwrap())
}

/// Whether two free voxels that share a face lie on either side of a plane in map space.
fn leak(map: &BakedMap, point: DVec3, normal: DVec3) -> Option<IVec3> {
    let dimensions = map.solid().dimensions();
    let free = |at: IVec3| dimensions.contains(at) && !map.solid().get(Voxel(at));
    let above = |at: IVec3| normal.dot(at.as_dvec3() + 0.5 - point) > 0.0;
    box_coords(IVec3::ZERO, dimensions.size() - 1).find(|&at| {
        let crosses = |step: &IVec3| free(at + step) && above(at) != above(at + step);
        free(at) && IVec3::AXES.iter().any(crosses)
    })
}

#[test]
fn a_box_on_the_grid_blocks_exactly_its_own_voxels() {
    let rng = &mut Rng::with_seed(0);
    let expected: Vec<_> = box_coords(IVec3::splat(58), IVec3::splat(63)).collect();
    for _ in 0..20 {
        let place = DAffine3::from_mat3_translation(square_turn(rng), DVec3::splat(61.0));
        let half_extents = DVec3::splat(3.0);
        let hull = ConvexPoints::new(corners(Vec3::splat(3.0)));
        for shape in [Shape::Box { half_extents }, Shape::Convex(hull)] {
            assert_eq!(blocked(&bake(66, &[Collider::new(shape, place)])), expected);
        }
        let shell = blocked(&bake(66, &[Collider::new(closed_mesh(3.0), place)]));
        assert_eq!(shell.len(), 6 * 6 * 6 - 4 * 4 * 4);
        assert!(shell.iter().all(|at| expected.contains(at)));
    }
}

#[test]
fn a_floor_on_the_grid_leaves_the_layer_above_it_free() {
    let plane = Shape::HalfSpace {
        normal: DVec3::Y,
        distance: 0.0,
    };
    for (floor, layers) in [(plane, 8), (level_ground(), 8), (quad(60.0, true), 1)] {
        let map = bake(16, &[Collider::new(floor, at([8.0; 3]))]);
        assert_eq!(map.solid().count(), 16 * 16 * layers);
        assert!(blocked(&map).iter().all(|at| at.y < 8));
    }
}

#[test]
fn a_face_between_two_layers_blocks_exactly_one() {
    let rng = &mut Rng::with_seed(0);
    for _ in 0..40 {
        let half_extents = DVec3::new(200.0, 0.0, 200.0);
        for shape in [quad(200.0, rng.bool()), Shape::Box { half_extents }] {
            let place = DAffine3::from_mat3_translation(square_turn(rng), DVec3::splat(64.0));
            let map = bake(70, &[Collider::new(shape, place)]);
            assert_eq!(map.solid().count(), 70 * 70, "{place}");
        }
    }
}

#[test]
fn no_wall_leaks_however_it_lies() {
    let walls: Vec<_> = walls().into_iter().map(std::sync::Arc::new).collect();
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let tilt = match seed % 5 {
            0 => DMat3::IDENTITY,
            1 => DMat3::from_rotation_x(std::f64::consts::FRAC_PI_4),
            2 => DMat3::from_rotation_x(10_f64.powf(between(rng, -7.0, -0.5))),
            3 => DMat3::from_axis_angle(turn(rng).x_axis, 10_f64.powf(between(rng, -5.0, -0.5))),
            _ => turn(rng),
        };
        let basis = square_turn(rng) * tilt;
        let centre = DVec3::splat([0.0, 1e4][rng.usize(..2)]);
        let volume = Volume::new(at(centre), DVec3::splat(4.0), resolution(0.25, 0.0)).unwrap();
        let shift = vector(rng, -0.004, 0.004) * f64::from(rng.u8(..2));
        let place = DAffine3::from_mat3_translation(basis * 0.25, centre + shift);
        for wall in &walls {
            let map = bake_in(&volume, &[Collider::new(wall.clone(), place)]);
            let leak = leak(&map, shift * 4.0 + 8.0, basis.y_axis);
            assert_eq!(leak, None, "seed {seed}: {wall:.3?}");
        }
    }
}

#[test]
fn a_wall_of_tiles_does_not_leak_at_its_seams() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let tilt = DMat3::from_rotation_x([0.0, 1e-4, 0.01, 0.3][seed as usize % 4]);
        let basis = square_turn(rng) * tilt;
        let side = [0.5, 1.0, 2.0][seed as usize % 3];
        let half_extents = DVec3::new(side / 2.0, 0.002, side / 2.0);
        for tile in [quad(side as f32 / 2.0, false), Shape::Box { half_extents }] {
            let tile = std::sync::Arc::new(tile);
            let places = box_coords(IVec3::new(-14, 0, -14), IVec3::new(13, 0, 13))
                .map(|at| basis * ((at.as_dvec3() + 0.5).with_y(0.0) * side) + 4.0)
                .map(|place| DAffine3::from_mat3_translation(basis, place));
            let tiles: Vec<_> = places.map(|at| Collider::new(tile.clone(), at)).collect();
            let leak = leak(&bake(8, &tiles), DVec3::splat(4.0), basis.y_axis);
            assert_eq!(leak, None, "seed {seed}: {tile:?}");
        }
    }
}

#[test]
fn a_wire_along_the_voxels_edges_blocks_its_whole_length() {
    let rng = &mut Rng::with_seed(0);
    for _ in 0..30 {
        let (radius, height) = (0.002, 40.0);
        let wires = [
            Shape::Cylinder { radius, height },
            Shape::Capsule { radius, height },
            Shape::Box {
                half_extents: DVec3::new(radius, 20.0, radius),
            },
            Shape::segment(Vec3::Y * 20.0),
        ];
        let basis = square_turn(rng);
        let place = DAffine3::from_mat3_translation(basis, 4.0 - basis.y_axis * 6.0);
        for wire in wires.map(|wire| Collider::new(wire, place)) {
            let map = bake(8, std::slice::from_ref(&wire));
            assert_eq!(map.solid().count(), 8, "{wire:?}");
        }
    }
}
