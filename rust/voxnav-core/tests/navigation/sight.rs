use fastrand::Rng;
use glam::Vec3;
use proptest::prelude::*;
use voxnav_core::exec;
use voxnav_core::voxel::UnsetVoxels;
use voxnav_core::voxel::{MapPoint, NearestFirst};

use crate::support::*;
use crate::twins;

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn a_segment_is_clear_exactly_when_its_true_distance_is_enough(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        for _ in 0..60 {
            let mut from = random_point(rng, &solid) * 1.2 - 2.0;
            let mut to = from.lerp(random_point(rng, &solid), rng.f32().powi(2));
            for axis in 0..3 {
                // Lines along faces, edges and centres are where a walk goes wrong.
                if rng.u8(0..3) == 0 {
                    from[axis] = (from[axis] * 2.0).round() / 2.0;
                    to[axis] = from[axis];
                }
            }
            let distance = twins::clearance(&solid, from, to, 5.0);
            let is_clear = |clearance| solid.is_clear(MapPoint(from.into()), MapPoint(to.into()), clearance);
            prop_assert!(distance < 0.003 || is_clear(distance - 0.002), "{from} {to} {distance}");
            prop_assert!(distance == 5.0 || !is_clear(distance + 0.002), "{from} {to} {distance}");
        }
    }

    #[test]
    fn voxels_are_listed_nearest_first_and_none_is_left_out(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        let (point, limit) = (random_point(rng, &solid), 20.0 * rng.f32());
        let distances = voxels(solid.dimensions())
            .filter(|voxel| !solid.get(*voxel))
            .map(|voxel| Vec3::from(voxel.centre().0).distance(point));
        let mut expected: Vec<_> = distances.filter(|distance| *distance <= limit).collect();
        expected.sort_by(f32::total_cmp);
        let listed = exec::finish(async |counter| {
            let mut nearest = NearestFirst::new(UnsetVoxels(&solid), solid.dimensions(), MapPoint(point.into()), limit);
            let mut listed = Vec::new();
            while let Some((_, distance)) = nearest.next(counter).await {
                listed.push(distance);
            }
            listed
        });
        prop_assert_eq!(listed.len(), expected.len());
        prop_assert!(listed.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4));
        prop_assume!(!listed.is_empty());
    }
}
