//! Paths that have a turn radius, a steepest climb or a preferred height. Lengths are metres.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec3, Vec3Swizzles, vec3};
use voxnav_core::request::{Code, Outcome, Settings};

use crate::skies::*;
use crate::support::*;

#[test]
fn a_path_in_open_air_obeys_its_limits_and_heading_wherever_the_target_is() {
    let (nav_map, rng) = (
        nav_map(&grid([160, 120, 160], |_| false)),
        &mut Rng::with_seed(1),
    );
    for case in 0..300 {
        let (from, heading) = (vec3(80.0, 60.0, 80.0), level_heading(rng));
        let to = from + (vec3(rng.f32(), rng.f32(), rng.f32()) - 0.5) * [8.0, 30.0, 90.0][case % 3];
        let settings =
            aircraft(2.0 + 10.0 * rng.f32(), [10.0, 25.0, 45.0, 90.0][case % 4]).heading(heading);
        let answer = request(from, to, settings).answer_now(&nav_map);
        let path = points(&answer);
        assert_eq!(
            (&answer.outcome, path[0], path[path.len() - 1]),
            (&Outcome::Found, from, to),
            "case {case}"
        );
        check_limits(&path, &settings, &format!("case {case}"));
        assert!((path[1] - from).angle_between(heading) < 0.07);
        let least = from
            .distance(to)
            .max((to.y - from.y).abs() / settings.flight.max_climb_angle.to_radians().sin());
        assert!(
            answer.length < 1.3 * least + 2.5 * TAU * settings.flight.min_turn_radius,
            "case {case}: {} for {least}",
            answer.length
        );
    }
}

#[test]
fn a_path_among_towers_obeys_its_limits_and_touches_nothing() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..4 {
        let solid = city(rng);
        let nav_map = nav_map(&solid);
        for case in 0..40 {
            let settings = aircraft(4.0 + 6.0 * rng.f32(), 15.0 + 30.0 * rng.f32())
                .heading(level_heading(rng));
            let [from, to] = [21.0, 4.0].map(|room| in_the_open(rng, &solid, room));
            let path = points(&found(request(from, to, settings), &nav_map));
            check_limits(&path, &settings, &format!("case {case}"));
            assert!(
                samples(&path)
                    .step_by(5)
                    .all(|(at, _)| !touches(&solid, at))
            );
        }
    }
}

#[test]
fn a_path_over_terrain_obeys_its_limits_and_keeps_the_flight_height() {
    let (nav_map, rng) = (terrain(), &mut Rng::with_seed(3));
    for case in 0..60 {
        let settings =
            aircraft(10.0 + 20.0 * rng.f32(), 12.0 + 20.0 * rng.f32()).heading(level_heading(rng));
        let path = points(&found(
            request(over_hills(rng), over_hills(rng), settings),
            &nav_map,
        ));
        check_limits(&path, &settings, &format!("case {case}"));
        assert!(
            samples(&path)
                .step_by(20)
                .all(|(at, _)| at.y > hills(at.xz()) + 4.8)
        );
    }
}

#[test]
fn where_only_the_turns_do_not_fit_the_result_says_so() {
    // A corridor 6 m wide and high, with a right-angled bend.
    let solid = grid([60, 8, 60], |at| {
        !((1..7).contains(&at.y) && ((1..7).contains(&at.x) || (1..7).contains(&at.z)))
    });
    let (nav_map, from, to) = (nav_map(&solid), vec3(55.0, 4.0, 4.0), vec3(4.0, 4.0, 55.0));
    let path = points(&found(
        request(from, to, aircraft(8.0, 30.0).heading(Vec3::NEG_X)),
        &nav_map,
    ));
    assert!(samples(&path).all(|(at, _)| !touches(&solid, at)));
    for (settings, code) in [
        (aircraft(20.0, 30.0), Code::Incomplete),
        (aircraft(4.0, 30.0).heading(Vec3::X), Code::Incomplete),
        (
            Settings {
                accept_incomplete_path: false,
                ..aircraft(20.0, 30.0)
            },
            Code::Unreachable,
        ),
    ] {
        let answer = request(from, to, settings).answer_now(&nav_map);
        assert!(
            matches!(answer.outcome, Outcome::NoRoomToTurn { .. }),
            "{:?}",
            answer.outcome
        );
        assert!(answer.outcome.code() == code || answer.path.is_empty());
        check_limits(&points(&answer), &settings, "an incomplete path");
        assert_eq!(
            request(from, to, settings).is_reachable(&nav_map),
            Ok(false)
        );
    }
}

#[test]
fn a_flyer_that_can_hardly_climb_gets_an_answer_in_few_steps() {
    let (nav_map, from) = (
        nav_map(&grid([100, 60, 100], |_| false)),
        vec3(30.0, 10.0, 50.0),
    );
    for (climb, rise, code) in [
        (0.0, 0.0, Code::Found),
        (0.0, 2.0, Code::Incomplete),
        (0.5, 40.0, Code::Incomplete),
    ] {
        let settings = aircraft(5.0, climb).heading(Vec3::NEG_X);
        let answer = request(from, vec3(80.0, 10.0 + rise, 50.0), settings).answer_now(&nav_map);
        assert!(
            answer.outcome.code() == code && answer.steps < 1_500_000,
            "{climb}: {:?}, {} steps",
            answer.outcome,
            answer.steps
        );
        check_limits(&points(&answer), &settings, "a flat path");
        assert!(climb > 0.0 || points(&answer).last() == Some(&vec3(80.0, 10.0, 50.0)));
    }
}

#[test]
fn a_path_keeps_its_preferred_height_where_it_can() {
    let at_height = |preferred_height, mut settings: Settings| {
        settings.flight.preferred_height = preferred_height;
        settings
    };
    // A plateau 10 m high from x = 80 to 140, and a roof at 20 m from x = 190.
    let ground = |x: f32| {
        if (80.0..140.0).contains(&x) {
            11.0
        } else {
            1.0
        }
    };
    let solid = grid([300, 60, 20], |at| {
        (at.y as f32) < ground(at.x as f32) || at.y == 20 && at.x >= 190
    });
    let voxels = nav_map(&solid);
    for settings in [radius(RADIUS), aircraft(5.0, 50.0)] {
        for (height, expected) in [(3.0, [4.0, 14.0, 4.0]), (25.0, [26.0, 36.0, 16.0])] {
            let request = request(
                [5.0, 15.0, 10.0],
                [295.0, 15.0, 10.0],
                at_height(height, settings),
            );
            let path = points(&found(request, &voxels));
            assert!(samples(&path).all(|(at, _)| !touches(&solid, at)));
            for (x, y) in [45.0, 110.0, 240.0].into_iter().zip(expected) {
                let (at, _) = samples(&path).find(|(at, _)| at.x >= x).unwrap();
                assert!((at.y - y).abs() < 0.5 + 0.12 * height, "{height}: {at}");
            }
        }
    }
    let (land, ends) = (
        terrain(),
        [vec3(100.0, 120.0, 100.0), vec3(900.0, 120.0, 850.0)],
    );
    for height in [15.0, 150.0] {
        let path = points(&found(
            request(ends[0], ends[1], at_height(height, radius(RADIUS))),
            &land,
        ));
        let middle = samples(&path)
            .filter(|(at, _)| ends.iter().all(|end| end.xz().distance(at.xz()) > 200.0));
        let errors: Vec<_> = middle
            .map(|(at, _)| (at.y - hills(at.xz()) - height).abs())
            .collect();
        let mean = errors.iter().sum::<f32>() / errors.len() as f32;
        assert!(mean < 4.0 + 0.05 * height, "{height}: {mean}");
    }
}
