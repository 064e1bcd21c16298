//! The options of a search and of its shaping, alone and in any combination.

use std::time::Instant;

use fastrand::Rng;
use glam::Vec3;
use proptest::prelude::*;
use voxnav_core::exec::{Scheduler, TaskOptions, Workers};
use voxnav_core::request::{Answer, Code, GridType, Outcome, Settings, SightBy};
use voxnav_core::voxel::BitGrid;

use crate::support::*;
use crate::twins;

fn random_settings(rng: &mut Rng) -> Settings {
    let mut rarely = || rng.u8(0..4) == 0;
    let flags = [(); 7].map(|()| rarely());
    Settings {
        grid_type: [
            GridType::Normal,
            GridType::Hybrid,
            GridType::LowLod,
            GridType::Surface,
        ][rng.usize(0..4)],
        heuristic_weight: [0.5, 1.0, 1.2, 4.0][rng.usize(0..4)],
        reduce_directions: flags[0],
        search_depth: if flags[1] {
            0.01 + 0.2 * rng.f32()
        } else {
            1.0
        },
        accept_incomplete_path: !flags[2],
        max_snap_distance: 5.0 * rng.f32(),
        los_optimization: !flags[3],
        los_half_extents: Vec3::new(rng.f32(), rng.f32(), rng.f32())
            * if flags[4] { 3.0 } else { 0.0 },
        obstacle_avoidance_distance: if flags[5] { 4.0 * rng.f32() } else { 0.0 },
        include_smoothed_path: rng.bool(),
        smoothness: rng.i32(1..12),
        include_start: !flags[6],
        ..radius(random_radius(rng))
    }
}

proptest! {
    #![proptest_config(cases(250))]

    #[test]
    fn with_any_options_and_edits_the_agent_touches_nothing(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let baked = random_grid(rng);
        let nav_map = nav_map_with(&baked, random_layout(rng));
        if rng.bool() {
            scatter_edits(rng, &nav_map, &[0.0, 0.6, 0.9, 1.0]);
        }
        let map = nav_map.snapshot().unwrap().0;
        let mut paths = 0;
        for _ in 0..6 {
            let settings = random_settings(rng);
            let request = request(random_point(rng, &baked), random_point(rng, &baked), settings);
            let answer = request.answer_now(&nav_map);
            paths += usize::from(answer.outcome.has_path());
            let is_conflict = settings.grid_type == GridType::Surface && settings.obstacle_avoidance_distance > 0.0;
            prop_assert_eq!(answer.outcome.code() == Code::InvalidRequest, is_conflict);
            prop_assert_eq!(answer.path.is_empty(), !answer.outcome.has_path());
            prop_assert_eq!(answer.smoothed.is_empty(), answer.path.is_empty() || !settings.include_smoothed_path);
            if answer.outcome.code() != Code::SearchLimit {
                prop_assert_eq!(request.is_reachable(&nav_map) == Ok(true), answer.outcome == Outcome::Found);
            }
            for path in [points(&answer), smoothed(&answer)] {
                twins::assert_touches_nothing(map.solid(), &path, settings.agent_radius);
                prop_assert!(path.iter().all(|at| at.clamp(Vec3::ZERO, baked.dimensions().size().as_vec3()) == *at));
            }
        }
        prop_assume!(paths > 0);
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn immediate_sliced_and_threaded_searches_give_the_same_answer(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (solid, layout, edits) = (random_grid(rng), random_layout(rng), rng.u64(..));
        // Each mode has its own map, so each also builds the views in its own way.
        let [now, sliced, threaded] = [(); 3].map(|()| {
            let nav_map = nav_map_with(&solid, layout);
            scatter_edits(&mut Rng::with_seed(edits), &nav_map, &[0.0, 0.6, 1.0]);
            nav_map
        });
        let requests = [(); 6].map(|()| request(random_point(rng, &solid), random_point(rng, &solid), random_settings(rng)));
        let (workers, clock, mut scheduler) = (Workers::new(3).unwrap(), Instant::now(), Scheduler::default());
        let tickets = requests.map(|request| {
            let terms = TaskOptions { batch_size: [0, 50][rng.usize(0..2)], priority: 0 };
            scheduler.submit(request.into_task(threaded.clone()), terms, &clock)
        });
        let expected = requests.map(|request| request.answer_now(&now));
        for (request, expected) in requests.iter().zip(&expected) {
            prop_assert_eq!(&run_to_end(&mut request.into_task(sliced.clone()), 1 << rng.u8(0..9)), expected);
        }
        let mut answered = 0;
        while !scheduler.is_empty() {
            scheduler.begin_threaded_frame(&workers.handle());
            while let Some(finished) = scheduler.run(None, &clock) {
                answered += 1;
                let index = tickets.iter().position(|ticket| *ticket == finished.ticket).unwrap();
                prop_assert_eq!(finished.value.as_ref(), Some(&expected[index]));
            }
        }
        prop_assert_eq!(answered, requests.len());
        prop_assume!(expected.iter().any(|answer| answer.outcome.has_path()));
    }
}

/// A floor, and on it a wall at x = 30 that is open from z = 30.
fn yard() -> BitGrid {
    grid([60, 24, 60], |at| at.y < 2 || at.x == 30 && at.z < 30)
}

fn across_yard(settings: Settings) -> Answer {
    request([10.5, 12.5, 10.5], [50.5, 12.5, 8.5], settings).answer_now(&nav_map(&yard()))
}

fn raw(grid_type: GridType) -> Settings {
    Settings {
        grid_type,
        los_optimization: false,
        heuristic_weight: 1.0,
        ..radius(0.0)
    }
}

#[test]
fn a_higher_weight_expands_less() {
    for settings in [
        raw(GridType::Normal),
        raw(GridType::Hybrid),
        raw(GridType::LowLod),
    ] {
        let [plain, greedy] = [1.0, 3.0].map(|heuristic_weight| {
            across_yard(Settings {
                heuristic_weight,
                ..settings
            })
        });
        assert_eq!([&plain.outcome, &greedy.outcome], [&Outcome::Found; 2]);
        assert!(greedy.effort.closed < plain.effort.closed, "{settings:?}");
        assert!(plain.steps >= plain.effort.closed && plain.effort.open > 0);
    }
}

#[test]
fn with_fewer_directions_a_path_runs_along_the_axes() {
    for settings in [raw(GridType::Normal), raw(GridType::Hybrid)] {
        let answer = across_yard(Settings {
            reduce_directions: true,
            ..settings
        });
        assert!(
            points(&answer)
                .windows(2)
                .all(|leg| (leg[1] - leg[0]).abs().element_sum() == 1.0)
        );
        assert!(
            answer.length >= 82.0
                && (answer.length == 82.0 || settings.grid_type == GridType::Hybrid)
        );
    }
}

#[test]
fn a_search_gives_up_at_its_depth() {
    for (grid_type, share_of) in [
        (GridType::Normal, 60 * 24 * 60),
        (GridType::Hybrid, 8 * 3 * 8),
        (GridType::LowLod, 8 * 3 * 8),
    ] {
        let answer = across_yard(Settings {
            search_depth: 0.02,
            ..raw(grid_type)
        });
        assert!(
            answer.outcome.code() == Code::SearchLimit
                && answer.outcome.to_string().contains("search_depth")
        );
        assert_eq!(answer.effort.closed, u64::div_ceil(share_of, 50));
        assert_eq!(
            across_yard(Settings {
                search_depth: 0.9,
                ..raw(grid_type)
            })
            .outcome,
            Outcome::Found
        );
    }
}

#[test]
fn a_box_sweep_refuses_the_lines_that_the_box_would_touch() {
    let nav_map = nav_map(&yard());
    let sees = |los_half_extents| {
        let settings = Settings {
            los_half_extents,
            ..radius(0.5)
        };
        request([10.0, 12.0, 33.0], [50.0, 12.0, 33.0], settings)
            .has_line_of_sight(&nav_map)
            .unwrap()
    };
    assert_eq!(
        [[0.0; 3], [9.0, 9.0, 2.8], [0.0, 0.0, 3.0], [0.0, 10.0, 0.0]]
            .map(Vec3::from)
            .map(sees),
        [true, true, false, false]
    );
    let boxed = across_yard(Settings {
        los_half_extents: Vec3::splat(3.0),
        ..radius(0.5)
    });
    assert_eq!(boxed.outcome, Outcome::Found);
    assert!(boxed.path.len() > across_yard(radius(0.5)).path.len());
}

#[test]
fn corners_are_pushed_from_walls_as_far_as_there_is_room() {
    let answer = across_yard(Settings {
        obstacle_avoidance_distance: 4.0,
        ..radius(1.0)
    });
    let path = points(&answer);
    assert!(
        path.len() > 2
            && path[1..path.len() - 1]
                .iter()
                .all(|at| twins::clearance(&yard(), *at, *at, 9.0) >= 5.0)
    );
    // A bend in a corridor six voxels wide has no such room.
    let bend = grid([30, 8, 30], |at| {
        !(1..7).contains(&at.y) || at.min_element() == 0 || at.x > 6 && at.z > 6
    });
    let settings = Settings {
        obstacle_avoidance_distance: 9.0,
        ..radius(0.5)
    };
    let path =
        points(&request([28.0, 4.0, 4.0], [4.0, 4.0, 28.0], settings).answer_now(&nav_map(&bend)));
    assert!(
        path.len() > 2
            && path[1..path.len() - 1]
                .iter()
                .all(|at| twins::clearance(&bend, *at, *at, 9.0) >= 2.5),
        "{path:?}"
    );
}

#[test]
fn smoothing_gives_each_corner_its_points_and_turns_gently() {
    let sharpest = |path: &[Vec3]| {
        path.windows(3)
            .map(|p| (p[1] - p[0]).angle_between(p[2] - p[1]))
            .fold(0.0, f32::max)
    };
    for smoothness in [4, 10] {
        let answer = across_yard(Settings {
            include_smoothed_path: true,
            smoothness,
            obstacle_avoidance_distance: 3.0,
            ..radius(1.0)
        });
        let (path, curve) = (points(&answer), smoothed(&answer));
        assert_eq!(curve.len(), 2 + (path.len() - 2) * smoothness as usize);
        assert_eq!((curve.first(), curve.last()), (path.first(), path.last()));
        assert!(sharpest(&curve) < sharpest(&path) * 3.0 / smoothness as f32);
    }
}

#[test]
fn both_paths_can_be_floored_and_can_leave_out_their_start() {
    let settings = Settings {
        include_smoothed_path: true,
        ..radius(1.0)
    };
    let plain = across_yard(settings);
    let changed = across_yard(Settings {
        floor_path: true,
        include_start: false,
        ..settings
    });
    for (plain, changed) in [
        (points(&plain), points(&changed)),
        (smoothed(&plain), smoothed(&changed)),
    ] {
        assert_eq!(changed.len(), plain.len() - 1);
        assert!(
            plain[1..]
                .iter()
                .zip(changed)
                .all(|(above, below)| above.with_y(2.0).distance(below) < 1e-4)
        );
    }
    let void = request(
        [1.0; 3],
        [5.0; 3],
        Settings {
            floor_path: true,
            ..settings
        },
    )
    .answer_now(&nav_map(&grid([9; 3], |_| false)));
    assert_eq!(points(&void), [Vec3::ONE, Vec3::splat(5.0)]);
}

#[test]
fn settings_that_contradict_each_other_are_refused_with_the_reason() {
    let crawler = Settings {
        grid_type: GridType::Surface,
        obstacle_avoidance_distance: 1.0,
        ..radius(0.5)
    };
    let blind = Settings {
        sight_by: SightBy::Layers(0),
        ..radius(0.5)
    };
    for (settings, name) in [
        (crawler, "obstacle_avoidance_distance"),
        (blind, "los_collision_mask"),
    ] {
        let outcome = across_yard(settings).outcome;
        assert!(outcome.code() == Code::InvalidRequest && outcome.to_string().contains(name));
    }
}
