//! A bake's bytes follow from its scene alone. `cargo xtask test-platforms` has each system write
//! them to the folder `$VOXNAV_KEEP_BAKES`, and compares them.
//!
//! The scenes are built with no trigonometry, whose last digits differ between systems.

use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, IVec3};
use voxnav_core::bake::{Climb, Collider, LinkRules, Progress, Shape, digest, rasterise_level};
use voxnav_core::links;
use voxnav_core::store::{StoredMap, encode};
use voxnav_core::voxel::box_coords;

use crate::support::*;

const SIZE: IVec3 = IVec3::new(96, 24, 96);

/// A floor with shapes of every kind on one half, and blocks to jump between on the other.
fn scene(rng: &mut Rng) -> Vec<Collider> {
    let mut colliders = vec![cuboid([0.0, -1.0, 0.0], [96.0, 1.3, 96.0])];
    for index in 0..160 {
        let place = vector(rng, 0.0, 1.0) * DVec3::new(48.0, 8.0, 96.0);
        let shape = any_shape(rng, 1 + index % (KINDS - 1));
        colliders.push(turned(rng, shape, place, f64::from(index % 3)));
    }
    for cell in box_coords(IVec3::new(5, 0, 0), IVec3::new(8, 0, 8)) {
        let half_extents = vector(rng, 2.5, 4.5);
        let place = cell.as_dvec3() * 10.0 + DVec3::new(7.0, 2.0, 7.0);
        colliders.push(turned(rng, Shape::Box { half_extents }, place, 0.1));
    }
    colliders
}

/// With a `tilt` of 0 it stays upright.
fn turned(rng: &mut Rng, shape: Shape, place: DVec3, tilt: f64) -> Collider {
    let axis = vector(rng, -1.0, 1.0) * DVec3::new(tilt, 1.0, tilt);
    let turn = DQuat::from_vec4(axis.extend(1.0)).normalize();
    let scale = vector(rng, 0.7, 1.3);
    Collider::new(
        shape,
        DAffine3::from_scale_rotation_translation(scale, turn, place),
    )
}

fn baked_bytes(seed: u64) -> Vec<u8> {
    let rng = &mut Rng::with_seed(seed);
    let colliders = scene(rng);
    let probe = (seed % 2) as f64;
    let climb = Climb::new(0.8, between(rng, 30.0, 60.0), 1.0, probe);
    let volume = volume(SIZE, probe).with_climb(climb);
    let rules = LinkRules {
        drop_height: 6.0,
        jump_distance: 5.0,
        jump_height: 0.0,
        radius: 0.7,
        height: 3.1,
    };
    let progress = Progress::default();
    let map = rasterise_level(&colliders, &volume, &progress).unwrap();
    let map = links::generate(map, rules, &progress).unwrap();
    let count = map.links().list.len();
    assert!(count > 50, "the scene has only {count} links");
    let stored = StoredMap {
        is_from_version_1: false,
        level: Some(digest(&colliders, &volume)),
        map: Arc::new(map),
        anchor_from_map: volume.world_from_map(),
        settings: 0,
    };
    encode(&stored).unwrap()
}

#[test]
fn a_scene_always_bakes_to_the_same_bytes() {
    for seed in 0..4 {
        let bytes = baked_bytes(seed);
        assert!(bytes == baked_bytes(seed), "seed {seed}");
        if let Some(folder) = env::var_os("VOXNAV_KEEP_BAKES") {
            fs::write(Path::new(&folder).join(format!("{seed}.vxnv")), bytes).unwrap();
        }
    }
}
