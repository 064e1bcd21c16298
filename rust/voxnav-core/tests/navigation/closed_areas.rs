//! An area that is closed to an agent is a wall to it, and to no other agent.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, Vec3, vec3};
use proptest::prelude::*;
use voxnav_core::area::{AreaFilter, AreaShape};
use voxnav_core::bake::{Collider, Shape};
use voxnav_core::navmap::WorldArea;
use voxnav_core::request::{Barrier, GridType, Outcome, Settings};
use voxnav_core::voxel::WorldPoint;

use crate::opening_shapes::cuboid;
use crate::support::*;
use crate::yards::*;
use crate::zones::*;

const SIDE: f32 = 24.0;
const CLOSED: f32 = f32::INFINITY;

fn height(settings: &Settings) -> f32 {
    settings.walker_height().map_or(1.5, |_| 0.0)
}

fn confined(settings: Settings, name: &str) -> Settings {
    let areas = AreaFilter::default().confined_to(name).unwrap();
    Settings { areas, ..settings }
}

proptest! {
    #![proptest_config(cases(6))]

    #[test]
    fn closed_areas_give_the_paths_that_walls_in_their_place_do(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (sim, walls) = yard(rng, SIDE, 3);
        let mut zones = Vec::new();
        // The second round updates what the first has built.
        for _ in 0..2 {
            zones.truncate(zones.len() / 2);
            zones.extend((0..6).map(|_| Zone::random(rng, SIDE, CLOSED)));
            put(&sim.nav_map, &zones);
            let boxes = [&walls[..], &zones].concat();
            // With a margin for the rounding of each.
            let [thin, thick] = [-0.06, 0.06].map(|by| {
                let solid = |it: &Zone| Zone { size: it.size + by, ..it.clone() }.collider();
                let colliders: Vec<_> = boxes.iter().map(solid).chain([ground()]).collect();
                sim_of(&colliders, [SIDE.into(), 8.0, SIDE.into()], false).nav_map
            });
            for settings in [person(), drone()].repeat(10) {
                let [from, to] = [(); 2].map(|()| free_point(rng, SIDE, &settings, &boxes));
                let request = request(from, to, Settings { include_smoothed_path: true, ..settings });
                let (answer, walled) = (request.answer_now(&sim.nav_map), request.answer_now(&thick));
                let is_found = answer.outcome == Outcome::Found;
                prop_assert_eq!(request.is_reachable(&sim.nav_map), Ok(is_found));
                prop_assert!(!is_found || request.is_reachable(&thin) == Ok(true));
                if walled.outcome == Outcome::Found {
                    prop_assert!(is_found && answer.length < 1.25 * walled.length, "{answer:?}");
                }
                let random = sim.nav_map.random_reachable_point(WorldPoint(from), 9.0, &settings, || rng.f32());
                let closest = sim.nav_map.closest_point(WorldPoint(zones[0].centre.with_y(from.y)), &settings);
                let others = [random, closest].map(|it| it.unwrap().0);
                let paths = [points(&answer), smoothed(&answer)];
                for at in paths.iter().flat_map(|it| samples(it)).map(|it| it.0).chain(others) {
                    prop_assert!(zones.iter().all(|it| it.distance(at) >= RADIUS), "{at} touches an area");
                }
            }
        }
    }
}

#[test]
fn a_gate_lets_one_team_through_and_hides_nothing() {
    let sim = sim_of(&wall_with_gap(2.0, 3.0, 0.4), [20.0, 6.0, 20.0], false);
    let mut gate = Zone::new("gate", [0.0, 1.5, 0.0], [0.02, 3.0, 2.0], 1.0);
    gate.params.layers = 2;
    put(&sim.nav_map, &[gate]);
    let crawler = Settings {
        grid_type: GridType::Surface,
        ..drone()
    };
    for settings in [person(), drone(), crawler] {
        let [from, to] = [-6.0, 6.0].map(|x| vec3(x, height(&settings).min(0.6), 0.0));
        let answer = request(from, to, settings).answer_now(&sim.nav_map);
        assert!(
            matches!(
                answer.outcome,
                Outcome::Incomplete {
                    barrier: Barrier::ClosedArea,
                    ..
                }
            ),
            "{answer:?}"
        );
        assert!(points(&answer).iter().all(|at| at.x <= -RADIUS));
        assert_eq!(
            request(from, to, settings).has_line_of_sight(&sim.nav_map),
            Ok(false)
        );
        let passed = found(
            request(
                from,
                to,
                Settings {
                    navigation_layers: 3,
                    ..settings
                },
            ),
            &sim.nav_map,
        );
        assert_eq!(passed.areas[0].as_str(), "gate");
        assert_eq!(
            sim.nav_map.is_visible(WorldPoint(from), WorldPoint(to)),
            Ok(true)
        );
    }
}

#[test]
fn a_walker_neither_steps_on_to_a_flat_closed_area_nor_jumps_through_a_tall_one() {
    let banks = [
        cuboid([-9.0, -1.0, -9.0], [-1.0, 1.5, 9.0]),
        cuboid([1.0, -1.0, -9.0], [9.0, 1.5, 9.0]),
    ];
    let sim = sim_of(&banks, [16.0, 8.0, 16.0], true);
    let trip = request([-6.0, 1.5, 0.0], [6.0, 1.5, 0.0], person());
    assert_eq!(found(trip, &sim.nav_map).links.len(), 1);
    for (x, size) in [(0.0, [0.1, 8.0, 30.0]), (4.0, [0.1, 0.0, 30.0])] {
        put(&sim.nav_map, &[Zone::new("", [x, 1.5, 0.0], size, CLOSED)]);
        assert_eq!(trip.is_reachable(&sim.nav_map), Ok(false), "{size:?}");
    }
}

#[test]
fn a_bridge_of_a_higher_priority_opens_a_way_that_is_just_wide_enough() {
    let sim = sim_of(&[ground()], [24.0, 5.0, 24.0], false);
    let river = Zone::new("river", [0.0; 3], [6.0, 20.0, 60.0], CLOSED).turned(0.3);
    for settings in [person(), drone()] {
        let [from, to] = [-9.0, 9.0].map(|x| vec3(x, height(&settings), 0.0));
        for (priority, spare, is_open) in [(1, 0.12, true), (1, -0.02, false), (0, 2.0, false)] {
            let mut bridge = Zone::new(
                "bridge",
                [0.0, 0.0, 4.0],
                [12.0, 20.0, 2.0 * RADIUS + spare],
                1.0,
            )
            .turned(0.4);
            bridge.params.priority = priority;
            put(&sim.nav_map, &[river.clone(), bridge]);
            assert_eq!(
                request(from, to, settings).is_reachable(&sim.nav_map),
                Ok(is_open),
                "{priority}, {spare}"
            );
        }
    }
}

#[test]
fn a_confined_agent_stays_in_areas_that_only_touch_and_is_told_when_there_are_none() {
    let sim = sim_of(&[ground()], [24.0, 5.0, 24.0], false);
    let arms = [
        Zone::new("water", [-1.0, 0.5, -6.1], [12.2, 1.0, 1.0], 1.0),
        Zone::new("water", [5.6, 0.5, 0.0], [1.0, 1.0, 13.2], 1.0),
    ];
    for (settings, y) in [
        (confined(person(), "water"), 0.0),
        (confined(drone(), "water"), 0.5),
    ] {
        let trip = request([-6.0, y, -6.1], [5.6, y, 5.0], settings);
        put(&sim.nav_map, &[]);
        assert_eq!(trip.answer_now(&sim.nav_map).outcome, Outcome::NoSuchArea);
        put(&sim.nav_map, &arms);
        let answer = found(trip, &sim.nav_map);
        assert!(answer.length > 22.0, "{}", answer.length);
        for (at, _) in samples(&points(&answer)) {
            for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                assert!(
                    arms.iter()
                        .any(|it| it.distance(at + side * RADIUS) <= 0.01),
                    "{at}"
                );
            }
        }
    }
}

#[test]
fn a_fish_stays_in_a_round_pond_and_under_a_sea_that_has_no_end() {
    let (sim, rng) = (
        sim_of(&[ground()], [24.0, 8.0, 24.0], false),
        &mut Rng::with_seed(1),
    );
    let sea = Shape::HalfSpace {
        normal: glam::DVec3::Y,
        distance: 3.0,
    };
    let room: [fn(Vec3) -> f32; 2] = [|at| 5.1 - at.length(), |at| 3.01 - at.y];
    for (shape, room) in [Shape::Sphere { radius: 5.0 }, sea].into_iter().zip(room) {
        let shape = Arc::new(AreaShape::new(&[Collider::new(shape, DAffine3::IDENTITY)]).unwrap());
        let water = Zone::new("water", [0.0; 3], [1.0; 3], 1.0).area(1);
        sim.nav_map.set_areas([WorldArea { shape, ..water }].into());
        let fish = confined(drone(), "water");
        for _ in 0..20 {
            let answer = request(
                [0.0, 1.0, 0.0],
                free_point(rng, 24.0, &fish, &[]) + Vec3::Y * 3.0,
                fish,
            )
            .answer_now(&sim.nav_map);
            let path = points(&answer);
            assert!(path.iter().all(|at| room(*at) >= RADIUS), "{path:?}");
            assert!(room(path[path.len() - 1]) < RADIUS + 0.5 || answer.outcome == Outcome::Found);
        }
    }
}

/// A closed area whose nearest side is behind a wall. The way out is 3 m long, to the south.
fn trap() -> (crate::sim::Sim, Zone) {
    let wall = cuboid([1.0, 0.0, -9.0], [1.3, 9.0, 9.0]);
    let mut sim = sim_of(&[ground(), wall], [30.0, 4.0, 30.0], false);
    let fire = Zone::new("fire", [-3.0, 0.0, -2.0], [9.0, 20.0, 10.0], CLOSED);
    sim.add_zone(&fire);
    (sim, fire)
}

#[test]
fn an_agent_in_a_closed_area_leaves_by_the_shortest_way_and_then_goes_round() {
    for (settings, is_crowd) in [
        (person(), false),
        (person(), true),
        (drone(), false),
        (drone(), true),
    ] {
        let (mut sim, fire) = trap();
        let [from, to] = [0.0, -12.0].map(|z| vec3(0.0, height(&settings), z));
        let path = points(&found(request(from, to, settings), &sim.nav_map));
        for track in [path, sim.track(settings, is_crowd, [from, to], 20.0)] {
            let inside: f32 = samples(&track)
                .filter(|it| fire.distance(it.0) < 0.0)
                .map(|it| it.1)
                .sum();
            assert!(
                (2.9..3.6).contains(&inside),
                "{is_crowd}, {:?}: {inside} m",
                settings.agent_type
            );
        }
    }
}

#[test]
fn an_agent_that_rests_gets_out_of_an_area_that_closes_on_it() {
    for (settings, has_target) in [
        (person(), false),
        (person(), true),
        (drone(), false),
        (drone(), true),
    ] {
        let mut sim = sim_of(&[ground()], [30.0, 4.0, 30.0], false);
        let at = vec3(0.0, height(&settings), 0.0);
        let key = sim.add_follower(at, settings);
        if has_target {
            sim.agent(key).set_target(at);
        }
        sim.run(0.5);
        let fire = Zone::new("fire", [0.0, 0.0, -3.5], [12.0, 20.0, 8.0], CLOSED).turned(0.2);
        sim.add_zone(&fire);
        sim.run(3.0);
        let end = sim[key].position;
        assert!(
            fire.distance(end) > 0.0 && end.distance(at) < 1.5,
            "{has_target}: {end}"
        );
        assert_eq!(sim.state(key).has_target(), has_target);
    }
}

#[test]
fn an_agent_searches_again_when_an_area_moves_on_to_its_path_or_off_it() {
    for (settings, cost) in [
        (person(), CLOSED),
        (drone(), CLOSED),
        (person(), 9.0),
        (drone(), 9.0),
    ] {
        let mut sim = sim_of(&[ground()], [120.0, 4.0, 20.0], false);
        let [from, to] = [-55.0, 55.0].map(|x| vec3(x, height(&settings), 0.0));
        let (agent, mut zone) = (
            sim.add(from, to, settings),
            Zone::new("", [40.0, 0.0, 8.0], [0.5, 20.0, 3.0], cost),
        );
        let key = sim.add_zone(&zone);
        sim.run(1.0);
        for (z, searches, is_straight) in [(7.0, 1, true), (0.0, 2, false)] {
            zone.centre.z = z;
            sim.set_zone(key, Some(&zone));
            sim.run(1.0);
            let corners = sim.state(agent).route().unwrap().points().len();
            assert_eq!(
                (sim[agent].searches, corners == 2),
                (searches, is_straight),
                "{z}, {cost}"
            );
        }
    }
}
