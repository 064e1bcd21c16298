//! What a world does round its agents: requests, links, obstacles, scenes, and the cost of idle agents.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use voxnav_core::agent::steering::DriverParams;
use voxnav_core::bake::{Collider, Shape};
use voxnav_core::map::Owner;
use voxnav_core::navmap::Coverage;
use voxnav_core::plan::ManualLink;
use voxnav_core::request::{AgentType, Code, Options, Settings};
use voxnav_core::voxel::{BitGrid, Voxel, WorldPoint};
use voxnav_core::world::*;

use crate::sim::{SCENE, Sim};
use crate::support::*;

const WEST: Vec3 = Vec3::new(5.0, 5.0, 10.0);
const EAST: Vec3 = Vec3::new(35.0, 5.0, 10.0);

fn open() -> BitGrid {
    grid([40, 10, 20], |_| false)
}

fn ask(sim: &mut Sim) -> RequestKey {
    sim.world.request_path(
        Some(sim.map),
        WorldPoint(WEST),
        WorldPoint(EAST),
        Options::default(),
    )
}

/// Runs a frame, and gives the requests that ended in it.
fn answers(sim: &mut Sim) -> Vec<(RequestKey, Code)> {
    sim.step();
    let answer = |event| match event {
        Event::Answered(key, reply) => (key, reply.answer.outcome.code()),
        _ => panic!("an event that is no answer"),
    };
    sim.other_events.drain(..).map(answer).collect()
}

#[test]
fn a_cancelled_request_is_answered_first_and_an_abandoned_one_never() {
    let mut sim = Sim::new(&open());
    let [kept, cancelled, abandoned] = [(); 3].map(|()| ask(&mut sim));
    sim.world.requests().cancel(cancelled);
    sim.world.requests().abandon(abandoned);
    assert_eq!(
        answers(&mut sim),
        [(cancelled, Code::Cancelled), (kept, Code::Found)]
    );
    assert_eq!(
        (answers(&mut sim), sim.world.requests().active_count()),
        (vec![], 0)
    );
}

#[test]
fn a_link_serves_the_maps_of_its_own_scene_while_it_exists() {
    let mut sim = Sim::new(&grid([40, 10, 20], |at| at.x == 20));
    let key = sim.world.maps_mut().add_link();
    let link = ManualLink {
        traversal: Default::default(),
        owner: Owner(99),
        start: WorldPoint(WEST + Vec3::X),
        end: WorldPoint(EAST - Vec3::X),
        is_two_way: false,
        enter_cost: 0.0,
        travel_cost: 1.0,
        layers: 1,
    };
    let code = |sim: &mut Sim| {
        sim.step();
        ask(sim);
        answers(sim)[0].1
    };
    sim.world.maps_mut().set_link(key, Some((SceneId(2), link)));
    assert_eq!(code(&mut sim), Code::Incomplete);
    sim.world.maps_mut().set_link(key, Some((SCENE, link)));
    assert_eq!(code(&mut sim), Code::Found);
    sim.world.maps_mut().remove_link(key);
    assert_eq!(code(&mut sim), Code::Incomplete);
}

#[test]
fn an_obstacle_is_on_the_map_where_it_is_until_it_is_removed() {
    let mut sim = Sim::new(&open());
    let key = sim.world.obstacles().add(Owner(99));
    let shapes = Arc::new(ObstacleShapes::new(vec![Collider::new(
        Shape::Box {
            half_extents: DVec3::ONE,
        },
        DAffine3::IDENTITY,
    )]));
    let blocked = |sim: &Sim| [10, 30].map(|x| sim.nav_map.blocking(Voxel::new(x, 5, 10)));
    for (x, expected) in [(10.0, [1.0, 0.0]), (30.0, [0.0, 1.0])] {
        sim.put_obstacle(key, &shapes, Vec3::new(x, 5.0, 10.0));
        sim.step();
        assert_eq!(blocked(&sim), expected);
    }
    sim.world.obstacles().remove(key);
    assert_eq!(blocked(&sim), [0.0; 2]);
}

#[test]
fn an_agent_takes_the_map_that_holds_it_and_finds_another_when_that_is_removed() {
    let mut sim = Sim::new(&open());
    let info = |x: f64| MapInfo {
        scene: Some(SCENE),
        is_expected: true,
        joins: false,
        stands_for: None,
        coverage: Some(Coverage {
            world_from_box: DAffine3::from_translation(DVec3::X * x),
            low: DVec3::ZERO,
            high: DVec3::splat(40.0),
        }),
    };
    sim.world.maps_mut().set_info(sim.map, info(100.0));
    let near = sim.world.maps_mut().add(nav_map(&open()), info(0.0));
    let key = sim.add(WEST, EAST, radius(1.0));
    sim.step();
    assert_eq!(sim.agent(key).map(), Some(near));
    sim.world.maps_mut().remove(near);
    sim.agent(key).repath();
    sim.step();
    assert_eq!(sim.agent(key).map(), Some(sim.map));
}

#[test]
fn an_agent_with_no_target_is_never_read_and_one_at_its_target_once_a_tick() {
    let mut sim = Sim::new(&open());
    let [idle, arrived] = [WEST, EAST].map(|at| sim.add_idle(at, radius(1.0)));
    sim.agent(arrived).set_target(EAST);
    sim.run(1.0);
    assert_eq!((sim[arrived].arrivals, sim[arrived].finishes), (1, 1));
    sim[arrived].reads = 0;
    sim.run(2.0);
    assert_eq!((sim[idle].reads, sim[arrived].reads), (0, 120));

    sim[arrived].position = WEST;
    sim.step();
    assert!(!sim.state(arrived).is_finished(), "it was pushed away");
}

#[test]
fn a_paused_agent_stands_and_a_removed_one_leaves_no_request_and_no_block() {
    let mut sim = Sim::new(&open());
    let key = sim.add_avoiding(WEST, EAST, radius(1.0));
    sim.configure(key, |params| params.blocking.block_after_duration = true);
    sim.agent(key).set_activity(Activity::Paused);
    sim.run(2.0);
    assert_eq!(
        (sim[key].position, sim.state(key).is_blocking()),
        (WEST, false)
    );

    sim[key].speed = None;
    sim.agent(key).set_preferred_velocity(Vec3::ZERO);
    sim.configure(key, |params| params.blocking.unblock_after_duration = false);
    sim.agent(key).set_activity(Activity::Running);
    sim.run(2.0);
    assert_eq!(sim.nav_map.blocking(Voxel(WEST.as_ivec3())), 0.95);
    sim.latency = 1000;
    sim.agent(key).repath();
    sim.step();
    assert_eq!(sim.world.requests().active_count(), 1);
    sim.world.remove_agent(key, &mut sim.bodies);
    sim.step();
    assert_eq!(
        (
            sim.world.requests().active_count(),
            sim.nav_map.blocking(Voxel(WEST.as_ivec3()))
        ),
        (0, 0.0)
    );
}

#[test]
fn ten_thousand_driven_walkers_go_round_a_wall_and_arrive() {
    let mut sim = Sim::new(&grid([60, 8, 60], |at| {
        at.y == 0 || at.x == 30 && at.z < 45
    }));
    let settings = Settings {
        agent_type: AgentType::Walker,
        ..radius(0.4)
    };
    for index in 0..10_000 {
        let offset = Vec3::new((index % 100) as f32, 0.0, (index / 100) as f32) / 10.0;
        let key = sim.add(
            Vec3::new(15.0, 1.0, 30.0) + offset,
            Vec3::new(35.0, 1.0, 30.0) + offset,
            settings,
        );
        sim.agent(key).set_driver(DriverParams::default(), true);
    }
    sim.tick = 0.1;
    sim.run(15.0);
    for key in sim.keys() {
        assert!(
            sim[key].position.distance(sim[key].target) <= 1.0 && sim[key].arrivals == 1,
            "at {}",
            sim[key].position
        );
    }
}
