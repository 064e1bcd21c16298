use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec3};
use proptest::prelude::*;
use voxnav_core::exec::WorkersHandle;
use voxnav_core::map::Placement;
use voxnav_core::navmap::{NavMap, PlacedBake};
use voxnav_core::request::{Code, GridType, NoMap, Outcome, Settings};
use voxnav_core::view::Layout;
use voxnav_core::voxel::{BitGrid, Voxel, WorldPoint};

use crate::support::*;
use crate::twins;
use crate::views::view;

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn hybrid_finds_a_path_exactly_when_normal_does_and_neither_touches_anything(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        let nav_map = nav_map_with(&solid, random_layout(rng));
        let settings = Settings {
            los_optimization: rng.u8(0..4) > 0,
            accept_incomplete_path: rng.bool(),
            heuristic_weight: [0.0, 1.0, 1.2, 5.0][rng.usize(0..4)],
            ..radius(random_radius(rng))
        };
        let mut paths = 0;
        for _ in 0..12 {
            let (from, to) = (random_point(rng, &solid), random_point(rng, &solid));
            let answers = [GridType::Hybrid, GridType::Normal]
                .map(|grid_type| request(from, to, Settings { grid_type, ..settings }).answer_now(&nav_map));
            prop_assert_eq!(answers[0].outcome.code(), answers[1].outcome.code());
            let found = answers[0].outcome == Outcome::Found;
            prop_assert_eq!(request(from, to, settings).is_reachable(&nav_map) == Ok(true), found);
            for answer in answers.iter().filter(|answer| answer.outcome.has_path()) {
                paths += 1;
                let path = points(answer);
                twins::assert_touches_nothing(&solid, &path, settings.agent_radius);
                prop_assert!(path.iter().all(|at| at.min_element() >= 0.0 && at.cmple(solid.dimensions().size().as_vec3()).all()));
                let reach = settings.agent_radius + settings.max_snap_distance;
                prop_assert_eq!(path[0] != from, answer.start_adjusted);
                prop_assert!(path[0].distance(from) <= reach);
                if found {
                    prop_assert_eq!(path[path.len() - 1] != to, answer.target_adjusted);
                    prop_assert!(path[path.len() - 1].distance(to) <= reach);
                }
            }
        }
        prop_assume!(paths > 0);
    }

    #[test]
    fn normal_at_weight_one_is_as_short_as_dijkstra_and_ends_as_close_as_can_be(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (solid, layout) = (random_grid(rng), random_layout(rng));
        let settings = Settings {
            grid_type: GridType::Normal,
            heuristic_weight: 1.0,
            los_optimization: false,
            ..radius(random_radius(rng))
        };
        let (nav_map, view) = (nav_map_with(&solid, layout), view(&solid, settings.agent_radius, layout));
        let ends = (0..30).map(|_| Voxel(below(rng, solid.dimensions().size())));
        let ends: Vec<_> = ends.filter(|voxel| view.is_free(*voxel)).collect();
        prop_assume!(ends.len() >= 2);
        let start = &ends[0];
        let lengths = twins::dijkstra(view.blocked(), *start, |a, b| Some(a.as_dvec3().distance(b.as_dvec3())));
        for goal in &ends {
            let answer = request(start.centre().0, goal.centre().0, settings).answer_now(&nav_map);
            let is_on_grid = |point: &Vec3| point.fract() == Vec3::splat(0.5);
            let path = points(&answer);
            let is_move = |leg: &[Vec3]| (leg[1] - leg[0]).abs().max_element() <= 1.0;
            if answer.outcome == Outcome::Found && !(path.iter().all(is_on_grid) && path.windows(2).all(is_move)) {
                // It takes a passage, which must be worth it.
                prop_assert!(settings.agent_radius > 0.0);
                twins::assert_touches_nothing(&solid, &path, settings.agent_radius);
                prop_assert!(lengths.get(goal).is_none_or(|length| f64::from(answer.length) < length + 1e-3));
            } else if let Some(length) = lengths.get(goal) {
                prop_assert_eq!(answer.outcome, Outcome::Found);
                prop_assert!((f64::from(answer.length) - length).abs() < 1e-3, "{} for {length}", answer.length);
            } else {
                prop_assert_eq!(answer.outcome.code(), Code::Incomplete);
                let closest = lengths.keys().map(|voxel| voxel.centre().distance(goal.centre())).fold(f32::MAX, f32::min);
                let gap = points(&answer).last().unwrap().distance(goal.centre().0.into());
                prop_assert!(gap <= closest + 1e-4, "{gap} for {closest}");
            }
        }
    }

    #[test]
    fn random_points_are_near_free_and_reachable(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        let (nav_map, settings) = (nav_map(&solid), radius(random_radius(rng)));
        let from = nav_map.closest_point(WorldPoint(random_point(rng, &solid)), &settings);
        prop_assume!(from.is_ok());
        let from = from.unwrap();
        twins::assert_touches_nothing(&solid, &[from.0, from.0], settings.agent_radius);
        for within in [0.0, 3.0, 30.0, f32::INFINITY] {
            let point = nav_map.random_reachable_point(from, within, &settings, || rng.f32()).unwrap().0;
            prop_assert!(point.distance(from.0) <= within + 1e-4);
            let answer = request(from.0, point, settings).answer_now(&nav_map);
            prop_assert!(answer.outcome == Outcome::Found && !answer.target_adjusted, "{answer:?}");
        }
    }
}

/// A wall at x = 20, with a square hole from 10 on y and z.
fn wall_with_hole(side: i32) -> BitGrid {
    let hole = 10..10 + side;
    grid([40, 40, 40], |at| {
        at.x == 20 && !(hole.contains(&at.y) && hole.contains(&at.z))
    })
}

#[test]
fn a_hole_lets_an_agent_through_when_it_is_wide_enough_and_never_when_it_is_too_narrow() {
    for side in 1..14 {
        let nav_map = nav_map(&wall_with_hole(side));
        for agent_radius in (0..70).map(|tenths| tenths as f32 / 10.0) {
            let passes = request([8.0, 30.0, 30.0], [32.0, 30.0, 30.0], radius(agent_radius))
                .is_reachable(&nav_map)
                .unwrap();
            // The documented 3.25 voxels of spare width, less the two voxels that a bake can round
            // away.
            let spare = side as f32 - 2.0 * agent_radius;
            assert!(passes || spare < 1.25, "radius {agent_radius}, hole {side}");
            assert!(
                !passes || spare >= 0.2,
                "radius {agent_radius}, hole {side}"
            );
        }
    }
}

#[test]
fn an_end_outside_the_map_is_clamped_and_reported_or_refused() {
    let nav_map = nav_map(&wall_with_hole(4));
    let answer = request([5.0, 5.0, 5.0], [1e30, 12.0, 12.0], radius(0.5)).answer_now(&nav_map);
    assert_eq!(
        (
            &answer.outcome,
            answer.start_adjusted,
            answer.target_adjusted
        ),
        (&Outcome::Found, false, true)
    );
    assert_eq!(answer.clamps[0].clamped.0, Vec3::new(40.0, 12.0, 12.0));
    assert_eq!(answer.points().last(), Some(answer.clamps[0].clamped));
    let strict = Settings {
        clamp_out_of_bounds: false,
        ..radius(0.5)
    };
    assert_eq!(
        request([5.0, -1.0, 5.0], [5.0; 3], strict)
            .answer_now(&nav_map)
            .outcome
            .code(),
        Code::OutOfBounds
    );
    assert_eq!(
        request([0.0; 3], [40.0; 3], strict)
            .answer_now(&nav_map)
            .outcome,
        Outcome::Found
    );
}

#[test]
fn sight_from_far_outside_the_map_still_meets_its_walls() {
    let nav_map = nav_map(&wall_with_hole(4));
    let sees = |y| {
        request([-1e6, y, 12.0], [1e6, y, 12.0], radius(1.0))
            .has_line_of_sight(&nav_map)
            .unwrap()
    };
    assert_eq!(
        [12.0, 20.0, 40.5, 42.0].map(sees),
        [true, false, false, true]
    );
}

#[test]
fn bad_requests_are_refused_by_name() {
    let nav_map = nav_map(&wall_with_hole(4));
    for (request, name) in [
        (
            request([f32::NAN, 0.0, 0.0], [1.0; 3], radius(0.5)),
            "start",
        ),
        (request([1.0; 3], [f32::INFINITY; 3], radius(0.5)), "target"),
        (
            request([1.0; 3], [2.0; 3], radius(-1.0)),
            "agent_radius can't be -1",
        ),
        (request([1.0; 3], [2.0; 3], radius(500.0)), "limit is 128 m"),
    ] {
        let outcome = request.answer_now(&nav_map).outcome;
        assert_eq!(outcome.code(), Code::InvalidRequest);
        assert!(outcome.to_string().contains(name), "{outcome}");
    }
}

#[test]
fn a_level_that_is_moved_turned_mirrored_and_scaled_gives_the_same_path() {
    let solid = wall_with_hole(5);
    let (from, to) = (Vec3::new(5.25, 30.25, 30.25), Vec3::new(33.25, 31.25, 4.25));
    let plain = found(request(from, to, radius(1.0)), &nav_map(&solid));
    let turn = DQuat::from_axis_angle(DVec3::ONE.normalize(), 1.0);
    let motion =
        DAffine3::from_scale_rotation_translation(DVec3::new(-3.0, 3.0, 3.0), turn, DVec3::X * 1e4);
    let moved = |point: Vec3| motion.transform_point3(point.as_dvec3()).as_vec3();
    let nav_map = nav_map(&solid);
    nav_map.update(Ok(PlacedBake {
        placement: Placement::new(motion),
        ..placed_bake(&solid, Layout::default())
    }));
    let answer = request(moved(from), moved(to), radius(3.0)).answer_now(&nav_map);
    assert_eq!(answer.path.len(), plain.path.len());
    assert!(
        points(&plain)
            .iter()
            .zip(points(&answer))
            .all(|(a, b)| moved(*a).distance(b) < 0.01)
    );
    assert!((answer.length - 3.0 * plain.length).abs() < 0.02);
}

#[test]
fn a_sliced_request_waits_for_the_first_bake_and_answers_for_the_newest_one() {
    let nav_map = NavMap::new(WorkersHandle::default(), None);
    nav_map.update(Err(NoMap::Baking));
    let request = request([5.0, 30.0, 30.0], [35.0, 30.0, 30.0], radius(0.5));
    assert_eq!(request.answer_now(&nav_map).outcome.code(), Code::NoMap);
    let mut task = request.into_task(nav_map.clone());
    assert!(task.advance(1000).is_none() && task.counter().is_waiting());
    nav_map.update(Ok(placed_bake(&wall_with_hole(4), Layout::default())));
    assert!((0..20).all(|_| task.advance(1).is_none()));
    nav_map.update(Ok(placed_bake(&wall_with_hole(0), Layout::default())));
    let answer = run_to_end(&mut task, 100);
    assert_eq!(answer.outcome.code(), Code::Incomplete);
}
