//! Paths between maps that no joint holds: a ship and a quay, voxels and a height grid, and maps whose rules differ.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec2, Vec3, vec3};
use voxnav_core::bake::{Climb, Collider, LinkRules, Volume};
use voxnav_core::links::Traversal;
use voxnav_core::map::{Owner, Placement};
use voxnav_core::navmap::{Coverage, NavMap};
use voxnav_core::plan::ManualLink;
use voxnav_core::request::{Code, Outcome, Settings};
use voxnav_core::terrain::{CostGrid, Heights, Lattice, Terrain, Weights};
use voxnav_core::voxel::WorldPoint;
use voxnav_core::world::{AgentKey, LinkKey, ObstacleShapes};

use crate::buildings::walker;
use crate::dungeons::*;
use crate::opening_shapes::cuboid;
use crate::sim::{SCENE, Sim};
use crate::support::*;
use crate::zones::{Zone, put};

impl Sim {
    fn put_link(&mut self, key: LinkKey, [start, end]: [Vec3; 2], travel_cost: f32) {
        let link = ManualLink {
            owner: Owner(77),
            start: WorldPoint(start),
            end: WorldPoint(end),
            is_two_way: true,
            enter_cost: 0.0,
            travel_cost,
            layers: 1,
            traversal: Traversal::Auto,
        };
        self.world.maps_mut().set_link(key, Some((SCENE, link)));
    }

    /// A level plain of 400 m about the origin, in cells of 10 m.
    fn add_plain(&mut self) -> NavMap {
        let lattice = Lattice::new(Vec2::splat(400.0), 40).unwrap();
        let weights = Weights {
            altitude: 1.0,
            climb: 1.0,
            descent: 0.3,
        };
        let terrain = Terrain::new(
            Arc::new(CostGrid::new(
                Heights::new(lattice, vec![0.0; 1600]),
                weights,
            )),
            None,
            2.0,
        );
        let (nav_map, world_from_box) = (
            NavMap::for_terrain(None),
            DAffine3::from_translation(DVec3::new(-200.0, 0.0, -200.0)),
        );
        nav_map.update_terrain(Ok((
            Arc::new(terrain),
            Placement::new(world_from_box).unwrap(),
        )));
        let (low, high) = (
            DVec3::ZERO.with_y(f64::NEG_INFINITY),
            DVec3::new(400.0, f64::INFINITY, 400.0),
        );
        self.world.maps_mut().add(
            nav_map.clone(),
            joining(Coverage {
                world_from_box,
                low,
                high,
            }),
        );
        nav_map
    }

    /// Runs until the agent has arrived, and checks in each tick that it touches nothing.
    #[track_caller]
    fn run_to_arrival(&mut self, key: AgentKey, colliders: &[Collider], seconds: u32) {
        for _ in 0..60 * seconds {
            self.step();
            let body = &self[key];
            assert!(
                spare_room(colliders, &body.settings, body.position) > 0.0,
                "it touches a solid at {}",
                body.position
            );
            if body.arrivals > 0 {
                return assert_eq!(body.finishes, 1);
            }
        }
        panic!("it got to {}", self[key].position);
    }
}

#[test]
fn rooms_with_different_step_heights_are_crossed_through_portals() {
    for seed in 0..6 {
        let (rng, mut sim) = (&mut Rng::with_seed(seed), Sim::bare());
        let (mut rooms, mut colliders) = (Vec::new(), Vec::new());
        let turn = DAffine3::from_rotation_y(rng.f64() * 6.0);
        for (index, doors) in [
            [0.0, 1.2, 0.0, 0.0],
            [1.2, 1.2, 0.0, 0.0],
            [1.2, 0.0, 0.0, 0.0],
            [0.0; 4],
        ]
        .into_iter()
        .enumerate()
        {
            let size = DVec3::new(SIDE + (seed % 3) as f64, 5.0, SIDE);
            let volume = Volume::new(
                DAffine3::from_translation(DVec3::Y * 1.5),
                size,
                resolution(0.25),
            )
            .unwrap();
            let climb = Climb::new(0.2 + 0.1 * index as f64, 45.0, 0.25, 1.0);
            let pose = turn * DAffine3::from_translation(DVec3::X * SIDE * index as f64);
            rooms.push(
                sim.add_piece(
                    &Piece::of(
                        &room(doors),
                        &volume.with_climb(climb),
                        LinkRules::default(),
                    )
                    .at(pose),
                ),
            );
            colliders.extend(moved(&room(doors), pose));
        }
        for (settings, lift) in [(radius(0.4), Vec3::Y), (walker(0.4, 1.8), Vec3::ZERO)] {
            let [from, to, walled] = [-2.0, 18.0, 24.0]
                .map(|x| turn.transform_point3(DVec3::new(x, 0.0, 2.5)).as_vec3() + lift);
            let answer = sim.find(&rooms[0].nav_map, from, to, settings);
            assert!(
                answer.is_complete() && answer.legs.len() == 3,
                "seed {seed}: {}",
                answer.outcome
            );
            assert!(answer.length < 23.0, "{} m", answer.length);
            assert_clear(&colliders, &settings, &answer);
            assert_eq!(
                sim.find(&rooms[0].nav_map, from, walled, settings)
                    .outcome
                    .code(),
                Code::Incomplete
            );
            let key = sim.add_driven(from, to, settings);
            sim.run_to_arrival(key, &colliders, 12);
        }
    }
}

#[test]
fn a_link_leads_from_a_quay_on_to_a_ship_that_rolls_and_the_walker_then_rides_it() {
    let mut sim = Sim::bare();
    let quay = sim.add_piece(&Piece::fitted(
        &[cuboid([-10.0, -1.0, -5.0], [0.0, 0.0, 5.0])],
        DAffine3::IDENTITY,
        0.25,
    ));
    let deck = [
        cuboid([0.0, -1.0, -5.0], [10.0, 0.0, 5.0]),
        cuboid([4.0, 0.0, -2.0], [6.0, 2.5, 2.0]),
    ];
    let piece = Piece::fitted(&deck, DAffine3::IDENTITY, 0.25);
    let pose = |time: f32| {
        DAffine3::from_translation(DVec3::new(
            4.0,
            0.2 * f64::from(time).sin(),
            f64::from((time - 12.0).max(0.0)),
        ))
    };
    let aboard = |time, at: Vec3| pose(time).transform_point3(at.as_dvec3()).as_vec3();
    let (ship, link, settings) = (
        sim.add_piece(&piece.at(pose(0.0))),
        sim.world.maps_mut().add_link(),
        walker(0.4, 1.8),
    );
    let (start, bow) = (vec3(-8.0, 0.0, 3.0), vec3(9.0, 0.0, 0.0));
    assert!(
        !sim.find(&quay.nav_map, start, aboard(0.0, bow), settings)
            .is_complete()
    );
    let key = sim.add_driven(start, aboard(0.0, bow), settings);
    while sim.time < 20.0 {
        sim.move_piece(&ship, &piece.at(pose(sim.time)));
        if (3.0..12.0).contains(&sim.time) {
            sim.put_link(link, [vec3(-1.0, 0.0, 0.0), aboard(sim.time, Vec3::X)], 1.0);
        } else {
            sim.world.maps_mut().set_link(link, None);
        }
        sim[key].target = aboard(sim.time, bow);
        sim.step();
        assert!(
            spare_room(
                &moved(&deck[1..], pose(sim.time)),
                &settings,
                sim[key].position
            ) > -0.02
        );
    }
    assert!(
        sim[key].position.distance(aboard(sim.time, bow)) < 1.1,
        "{}",
        sim[key].position
    );
}

#[test]
fn a_flyer_passes_between_a_height_grid_and_a_house_and_flies_round_the_house() {
    let mut sim = Sim::bare();
    let (plain, mut house) = (sim.add_plain(), room([0.0, 1.6, 0.0, 0.0]));
    let voxels = sim.add_piece(&Piece::sized(&house, [0.0, 2.5, 0.0], [14.0, 7.0, 14.0]));
    house.push(cuboid([-300.0, -1.0, -300.0], [300.0, 0.0, 300.0]));
    let (far, inside, beyond, settings) = (
        vec3(-120.0, 2.0, 3.0),
        vec3(-2.0, 1.5, 2.0),
        vec3(90.0, 2.0, 2.0),
        radius(0.5),
    );
    for (from, to) in [(far, inside), (inside, far), (far, beyond)] {
        for asked in [&plain, &voxels.nav_map] {
            let answer = sim.find(asked, from, to, settings);
            assert!(
                answer.is_complete() && answer.length < 1.25 * from.distance(to),
                "{}, {} m",
                answer.outcome,
                answer.length
            );
            assert_eq!(
                [0, answer.path.len() - 1].map(|it| answer.path[it].position.0),
                [from, to]
            );
            assert_clear(&house, &settings, &answer);
        }
        let key = sim.add_driven(from, to, settings);
        sim.run_to_arrival(key, &house, 70);
    }
}

#[test]
fn a_path_over_a_height_grid_passes_obstacles_at_their_true_heights() {
    let (mut sim, settings) = (Sim::bare(), radius(0.5));
    let (plain, key) = (sim.add_plain(), sim.world.obstacles().add(Owner(99)));
    let (from, to) = (vec3(-100.0, 2.0, 5.0), vec3(100.0, 2.0, 5.0));
    let cases = [
        // A balloon, a tower, a wall beside the start, and a roof and a wall about the start.
        (
            vec![cuboid([-20.0, 30.0, -20.0], [20.0, 60.0, 20.0])],
            200.1,
        ),
        (
            vec![cuboid([-20.0, 0.0, -20.0], [20.0, 300.0, 20.0])],
            215.0,
        ),
        (vec![cuboid([-98.0, 0.0, 0.0], [-97.0, 8.0, 10.0])], 225.0),
        (
            vec![
                cuboid([-115.0, 5.0, -10.0], [-85.0, 6.0, 20.0]),
                cuboid([-86.0, 0.0, -10.0], [-85.0, 5.0, 20.0]),
            ],
            245.0,
        ),
    ];
    for (colliders, longest) in cases {
        sim.put_obstacle(
            key,
            &Arc::new(ObstacleShapes::new(colliders.clone())),
            Vec3::ZERO,
        );
        sim.step();
        for (from, to) in [(from, to), (to, from)] {
            let answer = sim.find(&plain, from, to, settings);
            assert!(
                answer.is_complete() && answer.length < longest,
                "{}, {} m",
                answer.outcome,
                answer.length
            );
            assert_eq!(
                [0, answer.path.len() - 1].map(|it| answer.path[it].position.0),
                [from, to]
            );
            assert_clear(&colliders, &settings, &answer);
        }
    }
}

#[test]
fn a_follower_over_a_height_grid_goes_round_an_obstacle_that_appears() {
    let mut sim = Sim::bare();
    sim.add_plain();
    let key = sim.add_driven([-50.0, 2.0, 5.0], [50.0, 2.0, 5.0], radius(0.5));
    sim.run(2.0);
    let (tower, obstacle) = (
        vec![cuboid([-8.0, 0.0, -8.0], [8.0, 90.0, 12.0])],
        sim.world.obstacles().add(Owner(99)),
    );
    sim.put_obstacle(
        obstacle,
        &Arc::new(ObstacleShapes::new(tower.clone())),
        Vec3::ZERO,
    );
    sim.run_to_arrival(key, &tower, 40);
}

#[test]
fn areas_close_price_and_confine_flights_over_a_height_grid() {
    let (mut sim, settings) = (Sim::bare(), radius(0.5));
    let plain = sim.add_plain();
    sim.step();
    let (from, to) = (vec3(-100.0, 2.0, 5.0), vec3(100.0, 2.0, 5.0));
    let fly = |zones: &[Zone], settings: Settings| {
        put(&plain, zones);
        request(from, to, settings).answer_across_now(&plain)
    };
    for cost in [f32::INFINITY, 5.0] {
        let storm = Zone::new("storm", [0.0, 0.0, 0.0], [60.0, 900.0, 60.0], cost);
        let answer = fly(std::slice::from_ref(&storm), settings);
        assert!(
            answer.is_complete() && answer.length < 225.0 && answer.areas.is_empty(),
            "{cost}: {} m",
            answer.length
        );
        assert_clear(
            &[storm.collider()],
            &radius(if cost > 5.0 { 0.5 } else { 0.0 }),
            &answer,
        );
    }
    let (cloud, band) = (
        Zone::new("cloud", [0.0, 80.0, 0.0], [60.0; 3], 5.0),
        Zone::new("band", Vec3::ZERO, [20.0, 900.0, 900.0], 3.0),
    );
    let under = fly(&[cloud, band], settings);
    assert!(
        (under.cost() - 240.0).abs() < 12.0 && under.areas.len() == 1,
        "{}",
        under.cost()
    );
    let lane = Zone::new("lane", [0.0, 0.0, 35.0], [220.0, 50.0, 30.0], 0.2);
    assert!(fly(&[lane], settings).cost() < 110.0);
    let legs = [
        ([-100.0, 40.0], [40.0, 120.0]),
        ([0.0, 80.0], [240.0, 40.0]),
        ([100.0, 40.0], [40.0, 120.0]),
    ];
    let route = legs
        .map(|([x, z], [width, depth])| Zone::new("route", [x, 0.0, z], [width, 50.0, depth], 1.0));
    let confined = fly(
        &route,
        Settings {
            areas: settings.areas.confined_to("route").unwrap(),
            ..settings
        },
    );
    assert!(confined.outcome == Outcome::Found && points(&confined).iter().any(|it| it.z > 60.0));
}

#[test]
fn a_flyer_takes_a_portal_link_over_a_height_grid() {
    let mut sim = Sim::bare();
    let (plain, link) = (sim.add_plain(), sim.world.maps_mut().add_link());
    sim.put_link(link, [vec3(-160.0, 4.0, 10.0), vec3(160.0, 4.0, 10.0)], 0.0);
    let (from, to) = (vec3(-150.0, 2.0, 0.0), vec3(150.0, 2.0, 0.0));
    let answer = sim.find(&plain, from, to, radius(0.5));
    assert!(
        answer.links.len() == 1 && answer.cost() < 35.0,
        "{}",
        answer.cost()
    );
    assert!(
        sim.find(&plain, from, [-100.0, 2.0, 0.0], radius(0.5))
            .links
            .is_empty()
    );
    let key = sim.add_driven(from, to, radius(0.5));
    sim.run_to_arrival(key, &[], 12);
}
