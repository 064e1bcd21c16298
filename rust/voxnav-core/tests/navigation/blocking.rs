//! Agents that have stopped block, and others settle round them.

use fastrand::Rng;
use glam::{Vec3, vec3};

use crate::sim::Sim;
use crate::support::*;

const MIDDLE: Vec3 = Vec3::splat(60.0);

/// Twenty agents come from one side, in single file or as a cloud. A voxel is half their radius.
fn pack(seed: u64) -> Sim {
    let rng = &mut Rng::with_seed(seed);
    let mut crowd = Sim::new(&grid([200, 120, 120], |at| seed % 3 == 2 && at.y < 57));
    for index in 0..20 {
        let spread = vec3(0.0, rng.f32(), rng.f32() - 0.5) * 20.0 * (seed % 3).min(1) as f32;
        let key = crowd.add_avoiding(
            MIDDLE + Vec3::X * (30.0 + 5.0 * index as f32) + spread,
            MIDDLE,
            radius(2.0),
        );
        crowd[key].speed = Some(20.0);
        crowd.configure(key, |params| {
            params.avoidance.as_mut().unwrap().max_speed = 40.0;
            let (rules, blocks) = (&mut params.following, &mut params.blocking);
            (rules.target_desired_distance, rules.path_desired_distance) = (4.0, 4.0);
            (rules.repath_distance, rules.path_max_distance) = (4.0, 20.0);
            (blocks.block_speed_threshold, blocks.unblock_speed_threshold) = (4.0, 4.0);
            (
                blocks.block_after_duration,
                blocks.distance_reduction_threshold,
            ) = (true, 2.0);
        });
    }
    crowd
}

#[test]
fn twenty_sent_to_one_point_settle_round_it_and_none_flickers() {
    for seed in 0..3 {
        let mut crowd = pack(seed);
        crowd.run(22.0);
        let centres = crowd
            .keys()
            .into_iter()
            .map(|key| crowd[key].position - MIDDLE);
        // A queue would be 80 long.
        assert!(centres.clone().all(|offset| offset.length() < 12.0));
        assert!((5..=15).contains(&centres.filter(|offset| offset.x < 0.0).count()));
        for key in crowd.keys() {
            let switches = &crowd[key].switches;
            assert!(
                crowd.state(key).is_blocking() && switches.len() <= 9,
                "{switches:?}"
            );
            assert!(switches.iter().all(|time| *time < 18.0), "{switches:?}");
        }
    }
}

#[test]
fn only_changes_that_bear_on_its_path_bring_an_agent_to_search() {
    let mut crowd = Sim::new(&grid([40, 10, 60], |at| at.x == 20 && at.z < 40));
    let key = crowd.add([5.0, 5.0, 20.0], [35.0, 5.0, 20.0], radius(1.0));
    crowd.run(1.0);
    let mut searches_after = |low: [i32; 3], high: [i32; 3], value| {
        let before = crowd[key].searches;
        edit(&crowd.nav_map, low, high, value);
        crowd.run(2.0);
        crowd[key].searches - before
    };
    assert_eq!(
        searches_after([12, 0, 16], [14, 9, 18], Some(1.0)),
        0,
        "near, but off the path"
    );
    for value in [1.0, 0.9] {
        assert_eq!(
            searches_after([2, 0, 55], [4, 9, 57], Some(value)),
            0,
            "far away"
        );
        assert_eq!(
            searches_after([2, 0, 55], [4, 9, 57], None),
            0,
            "gone from far away"
        );

        assert_eq!(
            searches_after([20, 0, 40], [20, 9, 44], Some(value)),
            1,
            "on the path"
        );
        assert_eq!(
            searches_after([20, 0, 40], [20, 9, 44], None),
            1,
            "gone from the shorter way"
        );
    }
    assert_eq!(
        searches_after([20, 0, 17], [20, 9, 23], Some(0.0)),
        1,
        "a hole in the wall"
    );
    assert!(crowd.state(key).route().unwrap().length() < 35.0);
}
