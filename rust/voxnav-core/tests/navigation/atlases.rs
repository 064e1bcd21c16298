//! Paths between maps that no joint holds: a ship and a quay, voxels and a height grid, and maps whose rules differ.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec2, Vec3, vec3};
use voxnav_core::bake::{Climb, Collider, LinkRules, Volume};
use voxnav_core::links::Traversal;
use voxnav_core::map::{Owner, Placement};
use voxnav_core::navmap::{Coverage, NavMap};
use voxnav_core::places::PlaceRequest;
use voxnav_core::plan::ManualLink;
use voxnav_core::request::{Answer, Code, Options, Outcome, PlaceQuery, Preference, Settings};
use voxnav_core::terrain::{CostGrid, Heights, Lattice, Terrain, Weights};
use voxnav_core::voxel::WorldPoint;
use voxnav_core::world::{AgentKey, Event, LinkKey, ObstacleShapes};

use crate::buildings::walker;
use crate::dungeons::*;
use crate::opening_shapes::cuboid;
use crate::sim::{SCENE, Sim};
use crate::support::*;
use crate::zones::{Zone, put};

/// One step of a flyer's search in each frame.
fn slowly() -> Options {
    let mut options = Options {
        search: radius(0.4),
        ..Options::default()
    };
    options.task.batch_size = 1;
    options
}

impl Sim {
    /// Runs until the only request is answered.
    /// Asks for a flyer's path that takes many frames.
    fn request_slowly(&mut self, room: &Added, from: Vec3, to: Vec3) {
        self.world
            .request_path(Some(room.key), WorldPoint(from), WorldPoint(to), slowly());
    }

    fn await_answer(&mut self) -> Answer {
        for _ in 0..1_000_000 {
            self.step();
            if let Some(Event::Answered(_, reply)) = self.other_events.pop() {
                return Answer::clone(&reply.answer);
            }
        }
        panic!("the request is never answered");
    }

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

/// The soak's rooms do this: one that has the level's wall goes, and a saved one that lacks it comes in its place.
#[test]
fn a_search_under_way_takes_no_path_over_a_room_that_has_yet_to_get_its_surroundings() {
    let ground = [cuboid([-30.0, -1.0, -9.0], [30.0, 0.0, 9.0])];
    let wall = [cuboid([4.9, 0.0, -9.0], [5.1, 9.0, 2.0])];
    let room =
        |colliders: &[Collider], x: f64| Piece::sized(colliders, [x, 2.0, 0.0], [10.0, 6.0, 10.0]);
    let volume = Volume::new(
        DAffine3::from_translation(DVec3::new(-5.0, 2.0, 0.0)),
        DVec3::new(10.0, 6.0, 10.0),
        resolution(0.25),
    );
    let other_rules = Climb {
        step: 0.5,
        ..Climb::default_for(0.25)
    };
    let apart = Piece::of(
        &ground,
        &volume.unwrap().with_climb(other_rules),
        LinkRules::default(),
    );
    let (walled, unaware, last) = (
        room(&[&ground[..], &wall].concat(), 5.0),
        room(&ground, 5.0),
        room(&ground, 15.0),
    );
    let [from, to] = [vec3(-8.0, 1.0, -3.0), vec3(9.0, 1.0, -3.0)];

    let mut sim = Sim::bare();
    let [asked, leaving, _] = [&apart, &walled, &last].map(|it| sim.add_piece(it));
    assert_clear(
        &wall,
        &radius(0.4),
        &sim.find(&asked.nav_map, from, to, radius(0.4)),
    );
    sim.request_slowly(&asked, from, to);
    sim.step();
    sim.world.maps_mut().remove(leaving.key);
    let coming = sim.add_piece(&unaware);
    coming.nav_map.set_unchecked(true);
    sim.world.maps_mut().sync_all(true);
    (0..2000).for_each(|_| sim.step());
    assert!(sim.other_events.is_empty(), "it didn't wait for the room");

    sim.move_piece(&coming, &walled);
    coming.nav_map.set_unchecked(false);
    sim.world.maps_mut().sync_all(true);
    let answer = sim.await_answer();
    assert_eq!(answer.outcome, Outcome::Found);
    assert_clear(&wall, &radius(0.4), &answer);
}

#[test]
fn a_portal_that_is_covered_during_a_search_leads_through_no_wall_beside_it() {
    let wall = [cuboid([-30.0, -1.0, -0.15], [30.0, 3.2, 0.15])];
    let pieces = [(-5.0, 0.5), (5.0, 1.6)].map(|(x, step)| {
        let place = DAffine3::from_translation(DVec3::new(x, 2.0, 0.0));
        let volume = Volume::new(place, DVec3::new(10.0, 6.0, 10.0), resolution(0.25)).unwrap();
        let climb = Climb {
            step,
            ..Climb::default_for(0.25)
        };
        Piece::of(&wall, &volume.with_climb(climb), LinkRules::default())
    });
    let [from, to] = [vec3(-8.0, 4.0, -0.5), vec3(8.0, 4.0, 0.5)];
    for delay in (0..).map(|it| it * it) {
        let mut sim = Sim::bare();
        let [west, east] = pieces.each_ref().map(|it| sim.add_piece(it));
        assert!(sim.find(&west.nav_map, from, to, radius(0.4)).is_complete());
        sim.request_slowly(&west, from, to);
        (0..delay).for_each(|_| sim.step());
        if !sim.other_events.is_empty() {
            return assert!(delay > 4, "the search takes several frames");
        }
        // Each room is left with free space near the portal only under the wall's top, on its own side.
        for (room, side) in [(&west, -1.0), (&east, 1.0)] {
            let placement = room.nav_map.status().unwrap().placement;
            for corners in [
                [vec3(0.1, 3.4, -4.0), vec3(4.0, 4.9, 4.0)],
                [vec3(0.1, 0.0, -4.0), vec3(4.0, 4.9, -0.1)],
            ] {
                let [a, b] = corners.map(|it| {
                    placement
                        .to_map(WorldPoint(it * vec3(side, 1.0, side)))
                        .voxel()
                        .0
                });
                edit(&room.nav_map, a.min(b), a.max(b), Some(1.0));
            }
        }
        assert_clear(&wall, &radius(0.4), &sim.await_answer());
    }
}

#[test]
fn a_search_for_places_begins_again_if_its_joint_takes_in_a_room_that_lacked_a_wall() {
    let ground = [cuboid([-30.0, -1.0, -9.0], [30.0, 0.0, 9.0])];
    let wall = [cuboid([4.9, -9.0, -9.0], [5.1, 9.0, 9.0])];
    let room =
        |colliders: &[Collider], x: f64| Piece::sized(colliders, [x, 2.0, 0.0], [10.0, 6.0, 10.0]);
    let mut sim = Sim::bare();
    let [_, asked] = [-15.0, -5.0].map(|x| sim.add_piece(&room(&ground, x)));
    let coming = sim.add_piece(&room(&ground, 5.0));
    let from = vec3(-8.0, 1.0, 0.0);
    assert!(
        sim.find(&asked.nav_map, from, vec3(9.0, 1.0, 0.0), radius(0.4))
            .is_complete()
    );
    let request = PlaceRequest {
        query: PlaceQuery {
            prefer: Preference::Farthest,
            min_height: 0.0,
            ..PlaceQuery::default()
        },
        from: WorldPoint(from),
        subject: WorldPoint(from),
        settings: radius(0.4),
        owner: None,
        seed: 1,
    };
    sim.world.request_places(Some(asked.key), request, slowly());
    sim.step();
    coming.nav_map.set_unchecked(true);
    sim.world.maps_mut().sync_all(true);
    (0..100_000).for_each(|_| sim.step());
    assert!(sim.other_events.is_empty(), "it didn't wait for the room");

    sim.move_piece(&coming, &room(&[&ground[..], &wall].concat(), 5.0));
    coming.nav_map.set_unchecked(false);
    sim.world.maps_mut().sync_all(true);
    let places = sim.await_answer().places;
    assert!(matches!(places[..], [at] if at.0.x < 4.9), "{places:?}");
}
