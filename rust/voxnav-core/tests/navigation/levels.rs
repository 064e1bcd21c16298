//! A level's border, and adding colliders to a map that lacks them.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, IVec3};
use proptest::prelude::*;
use voxnav_core::bake::{
    self, BakedMap, Bounds, Collider, Overlay, Patch, Progress, Region, Shape, Volume,
};
use voxnav_core::map::Snapshot;
use voxnav_core::voxel::{Dimensions, MapPoint, Voxel, box_coords};

use crate::support::cases;

/// Voxels of 0.25 m, so that geometry counts for three of them beyond the border.
fn volume(low: IVec3, size: IVec3) -> Volume {
    let world_from_map =
        DAffine3::from_scale(DVec3::splat(0.25)) * DAffine3::from_translation(low.as_dvec3());
    Volume::of_map(Dimensions::new(size).unwrap(), world_from_map, 1.0)
}

fn random_size(rng: &mut Rng) -> IVec3 {
    IVec3::new(rng.i32(2..90), rng.i32(2..30), rng.i32(2..30))
}

fn random_boxes(rng: &mut Rng, size: IVec3) -> Vec<Collider> {
    let mut random = || DVec3::new(rng.f64(), rng.f64(), rng.f64());
    let mut cuboid = || {
        let centre = (random() * (size + 12).as_dvec3() - 6.0) / 4.0;
        let pose =
            DAffine3::from_rotation_translation(DQuat::from_scaled_axis(random() * 3.0), centre);
        Collider::new(
            Shape::Box {
                half_extents: random() + 0.1,
            },
            pose,
        )
    };
    (0..8).map(|_| cuboid()).collect()
}

fn baked(colliders: &[Collider], volume: &Volume) -> BakedMap {
    bake::rasterise_level(colliders, volume, &Progress::default()).unwrap()
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn a_border_voxel_is_blocked_when_one_straight_beyond_it_would_be(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let size = random_size(rng);
        let colliders = random_boxes(rng, size);
        let map = baked(&colliders, &volume(IVec3::ZERO, size));
        let wider = bake::rasterise(&colliders, &volume(IVec3::splat(-4), size + 8), &Progress::default()).unwrap();
        let is_blocked_within = |at: IVec3, depth: i32| {
            let outward = IVec3::from(at.cmpeq(size - 1)) - IVec3::from(at.cmpeq(IVec3::ZERO));
            let mut cells = IVec3::AXES.into_iter().flat_map(|axis| (0..=depth).map(move |by| at + axis * outward * by));
            cells.any(|cell| wider.solid().get(Voxel(cell + 4)))
        };
        // At the far end of the three voxels, a shape has to enter a little deeper to count.
        for at in box_coords(IVec3::ZERO, size - 1) {
            let is_blocked = map.solid().get(Voxel(at));
            prop_assert!(is_blocked || !is_blocked_within(at, 2), "{at} is missed");
            prop_assert!(!is_blocked || is_blocked_within(at, 3), "{at} has nothing near");
        }
    }

    #[test]
    fn an_overlay_gives_the_voxels_of_one_bake_of_all_and_takes_its_own_back(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let size = random_size(rng);
        let (volume, old) = (volume(IVec3::ZERO, size), random_boxes(rng, size));
        let mut map = baked(&old, &volume);
        let mut overlay = Overlay::over(Arc::new(map.clone()));
        for late in [random_boxes(rng, size), random_boxes(rng, size), old[..4].to_vec(), Vec::new()] {
            if let Some(patch) = overlay.update(&late, &map, &volume, &Progress::default()).unwrap() {
                map = patch.applied_to(&map);
            }
            prop_assert!(map.solid() == baked(&[old.clone(), late].concat(), &volume).solid());
        }
        prop_assert!(overlay.is_empty());
    }
}

#[test]
fn an_overlay_adds_a_surface_that_lies_within_solid_voxels_and_none_that_only_rounding_moved() {
    let slab = |x: f64| {
        let half_extents = DVec3::new(0.01, 1.0, 1.0);
        Collider::new(
            Shape::Box { half_extents },
            DAffine3::from_translation(DVec3::new(x, 2.1, 2.1)),
        )
    };
    let volume = volume(IVec3::ZERO, IVec3::splat(16));
    let map = baked(&[slab(1.03)], &volume);
    let added = |late: Collider| {
        Overlay::over(Arc::new(map.clone()))
            .update(&[late], &map, &volume, &Progress::default())
            .unwrap()
    };
    assert!(added(slab(1.033)).is_none());
    let thicker = added(slab(1.2)).unwrap().applied_to(&map);
    assert!(thicker.solid() == map.solid());
    let point = MapPoint::new(5.5, 8.0, 8.0);
    let is_clear = |map: &BakedMap| {
        Snapshot::new(Arc::new(map.clone()))
            .geometry()
            .is_clear(point, point, 1.0)
    };
    assert!(is_clear(&map) && !is_clear(&thicker));
}

#[test]
fn a_region_that_is_baked_again_gets_its_new_surfaces_and_loses_its_old() {
    let volume = volume(IVec3::ZERO, IVec3::splat(48));
    let part = |low: f64, high: f64| {
        let half_extents = DVec3::new(0.05, 9.0, (high - low) / 2.0);
        let centre = DVec3::new(6.1, 6.0, low.midpoint(high));
        Collider::new(
            Shape::Box { half_extents },
            DAffine3::from_translation(centre),
        )
    };
    let (wall, with_slit) = ([part(-3.0, 15.0)], [part(-3.0, 5.07), part(5.77, 15.0)]);
    let slit = Bounds::new(DVec3::new(6.0, 0.0, 5.0), DVec3::new(6.2, 12.0, 5.8));
    let passes = |map: &BakedMap, radius: f32| {
        let [from, to] = [10.0, 40.0].map(|x| MapPoint::new(x, 24.0, 5.42 * 4.0));
        Snapshot::new(Arc::new(map.clone()))
            .geometry()
            .is_clear(from, to, radius * 4.0)
    };
    let rebaked = |map: &BakedMap, colliders: &[Collider]| {
        let regions = Vec::from_iter(Region::round(slit, &volume));
        Patch::bake(colliders, &volume, regions, &Progress::default())
            .unwrap()
            .applied_to(map)
    };
    let opened = rebaked(&baked(&wall, &volume), &with_slit);
    assert!(passes(&opened, 0.34) && !passes(&opened, 0.36));
    assert!(!passes(&rebaked(&opened, &wall), 0.01));
}

#[test]
fn a_point_just_inside_a_solid_is_buried_and_one_just_outside_is_not() {
    let (half_extents, turn) = (DVec3::new(0.1, 1.0, 1.5), DQuat::from_rotation_y(0.4));
    let pose = DAffine3::from_rotation_translation(turn, DVec3::splat(2.1));
    let map = baked(
        &[Collider::new(Shape::Box { half_extents }, pose)],
        &volume(IVec3::ZERO, IVec3::splat(18)),
    );
    let map = Snapshot::new(Arc::new(map));
    for x in [-0.12, -0.08, 0.0, 0.08, 0.12] {
        let point = MapPoint((pose.transform_point3(DVec3::new(x, 0.3, 0.2)) * 4.0).as_vec3a());
        assert_eq!(map.geometry().is_buried(point), x.abs() < 0.1, "{x}");
    }
}
