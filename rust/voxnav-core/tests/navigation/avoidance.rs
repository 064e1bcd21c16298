//! Agents pass each other, and keep off the map while they do.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec3, vec3};
use proptest::prelude::*;
use voxnav_core::agent::{self, Avoider, Surroundings};
use voxnav_core::request::{AgentType, BodySize, Settings};
use voxnav_core::voxel::{BitGrid, MapPoint, WorldPoint};

use crate::sim::Sim;
use crate::support::*;

const MIDDLE: Vec3 = Vec3::splat(30.0);

fn open() -> BitGrid {
    grid([60; 3], |_| false)
}

fn avoider(centre: impl Into<Vec3>, radius: f32, wanted: impl Into<Vec3>) -> Avoider {
    Avoider {
        map: Some(0),
        ..Avoider::new(centre.into(), BodySize::flyer(radius), wanted.into())
    }
}

/// One tick for agents that have no past.
fn avoid(agents: &[Avoider], maps: &[Arc<Surroundings>], seconds: f32) -> Vec<Vec3> {
    agent::avoid(&mut agents.to_vec(), &[], maps, seconds)
}

fn surroundings(solid: &BitGrid, radius: f32) -> [Arc<Surroundings>; 1] {
    [Arc::new(Surroundings::new(
        Some(&nav_map(solid)),
        BodySize::flyer(radius),
        &Default::default(),
    ))]
}

fn unmapped(agents: &[Avoider]) -> Vec<Vec3> {
    let agents: Vec<_> = agents
        .iter()
        .map(|agent| Avoider {
            map: None,
            ..*agent
        })
        .collect();
    avoid(&agents, &[], 1.0 / 60.0)
}

fn head_on() -> [Avoider; 2] {
    [-1.0, 1.0].map(|side| avoider(Vec3::X * 2.0 * side, 0.5, Vec3::X * -3.0 * side))
}

/// Runs until all have arrived, which must be within `seconds` and with no one touching the map or another.
fn finish(crowd: &mut Sim, seconds: f32) {
    let ((map, _), keys) = (crowd.nav_map.snapshot().unwrap(), crowd.keys());
    while !keys.iter().all(|key| crowd.state(*key).is_target_reached()) {
        crowd.step();
        assert!(crowd.time < seconds, "not all have arrived");
        for (index, body) in keys.iter().map(|key| &crowd[*key]).enumerate() {
            let size = BodySize::of(&body.settings);
            let at = MapPoint((body.position + size.centre_offset()).into());
            assert!(map.solid().is_clear(at, at, size.radius));
            for other in &keys[..index] {
                let overlap = 2.0 - body.position.distance(crowd[*other].position) / size.radius;
                assert!(overlap < 0.1, "they overlapped by {overlap} of a radius");
            }
        }
    }
}

#[test]
fn two_that_meet_exactly_head_on_pass_along_any_axis() {
    for axis in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE.normalize()] {
        for (tick, priority) in [(1.0 / 60.0, 1.0), (0.1, 1.0), (1.0 / 60.0, 0.5)] {
            let mut crowd = Sim::new(&open());
            crowd.tick = tick;
            crowd.add_avoiding(MIDDLE - axis * 10.0, MIDDLE + axis * 10.0, radius(0.5));
            let other = crowd.add_avoiding(MIDDLE + axis * 10.0, MIDDLE - axis * 10.0, radius(0.5));
            crowd.configure(other, |params| {
                params.avoidance.as_mut().unwrap().priority = priority
            });
            finish(&mut crowd, 5.0);
        }
    }
}

#[test]
fn forty_swap_sides_from_a_ring_and_from_two_ranks() {
    let ring = |index: usize| {
        let (sine, cosine) = (index as f32 * std::f32::consts::TAU / 40.0).sin_cos();
        let offset = vec3(cosine, 0.0, sine) * 10.0;
        (offset, -offset)
    };
    let ranks = |index: usize| {
        let [side, row, column] = [index % 2, index / 2 % 4, index / 8].map(|at| at as f32);
        let offset = vec3(20.0 * side - 10.0, 1.5 * row, 1.5 * column);
        (offset, offset * vec3(-1.0, 1.0, 1.0))
    };
    for (layout, agent_type) in [
        (&ring as &dyn Fn(usize) -> (Vec3, Vec3), AgentType::Flyer),
        (&ranks, AgentType::Flyer),
        (&ring, AgentType::Walker),
    ] {
        let is_walker = agent_type == AgentType::Walker;
        for tick in [1.0 / 60.0, 0.1] {
            let mut crowd = Sim::new(&grid([60; 3], |at| is_walker && at.y < 30));
            crowd.tick = tick;
            for (from, to) in (0..40).map(layout) {
                crowd.add_avoiding(
                    MIDDLE + from,
                    MIDDLE + to,
                    Settings {
                        agent_type,
                        ..radius(0.5)
                    },
                );
            }
            finish(&mut crowd, if is_walker { 60.0 } else { 15.0 });
        }
    }
}

#[test]
fn an_agent_gets_through_a_wall_of_idle_ones() {
    let mut crowd = Sim::new(&open());
    for index in 0..49 {
        let at = MIDDLE + vec3(0.0, (index % 7 - 3) as f32, (index / 7 - 3) as f32) * 1.1;
        crowd.add_avoiding(at, at, radius(0.5));
    }
    let gap = MIDDLE + vec3(0.0, 0.55, 0.55);
    crowd.add_avoiding(gap - Vec3::X * 0.8, gap + Vec3::X * 5.0, radius(0.5));
    finish(&mut crowd, 15.0);
}

#[test]
fn two_streams_pass_in_a_tunnel_without_touching_it() {
    let solid = grid([80, 24, 24], |at| {
        (30..50).contains(&at.x) && !((8..16).contains(&at.y) && (8..16).contains(&at.z))
    });
    let mut crowd = Sim::new(&solid);
    for index in 0..18 {
        let [side, row, column] = [index % 2, index / 2 % 3, index / 6].map(|at| at as f32);
        let from = vec3(10.0 + 60.0 * side, 6.0 + 6.0 * row, 6.0 + 6.0 * column);
        crowd.add_avoiding(from, from.with_x(80.0 - from.x), radius(1.2));
    }
    finish(&mut crowd, 40.0);
}

#[test]
fn an_agent_slides_along_a_wall_even_from_too_near_it() {
    let map = surroundings(&grid([60; 3], |at| at.y < 10), 2.0);
    for height in [12.06, 12.0, 11.5] {
        let agent = avoider([30.3, height, 30.0], 2.0, [6.0, -3.0, 0.0]);
        let velocity = avoid(&[agent], &map, 1.0 / 60.0)[0];
        assert!(
            velocity.distance(Vec3::X * 6.0) < 0.1,
            "{velocity} at {height}"
        );
    }
}

#[test]
fn nobody_is_pushed_out_of_the_volume_but_anyone_may_leave() {
    let map = surroundings(&open(), 0.5);
    let edge = avoider([0.0, 30.0, 30.0], 0.5, Vec3::ZERO);
    let pusher = avoider([1.1, 30.0, 30.0], 0.5, Vec3::NEG_X * 5.0);
    assert!(avoid(&[edge, pusher], &map, 0.1)[0].x > -1e-3);
    let leaver = avoider(edge.centre, 0.5, Vec3::NEG_X);
    assert_eq!(avoid(&[leaver], &map, 0.1), [Vec3::NEG_X]);
}

#[test]
fn each_setting_decides_who_gives_way() {
    let gives_way = |change: fn(&mut Avoider)| {
        let mut agents = head_on();
        change(&mut agents[0]);
        let safe = unmapped(&agents);
        [0, 1].map(|index| safe[index] != agents[index].wanted)
    };
    assert_eq!(gives_way(|_| ()), [true, true]);
    assert_eq!(gives_way(|first| first.params.mask = 2), [false, true]);
    assert_eq!(gives_way(|first| first.params.layers = 2), [true, false]);
    assert_eq!(
        gives_way(|first| first.params.priority = 0.5),
        [true, false]
    );
    assert_eq!(
        gives_way(|first| first.params.max_neighbors = 0),
        [false, true]
    );
    assert_eq!(
        gives_way(|first| first.params.neighbor_distance = 3.9),
        [false, true]
    );
    assert_eq!(
        gives_way(|first| first.params.time_horizon = 0.4),
        [false, true]
    );
    assert_eq!(
        unmapped(&[avoider(Vec3::ZERO, 0.5, Vec3::X * 20.0)]),
        [Vec3::X * 10.0]
    );
}

#[test]
fn a_tight_queue_keeps_its_speed_and_stops_without_contact_when_its_leader_does() {
    const GAP: f32 = 0.05;
    let mut queue: Vec<_> = (0..30)
        .map(|index| Avoider {
            size: BodySize::walker(0.5, 2.0),
            ..avoider(Vec3::X * -(1.0 + GAP) * index as f32, 0.5, Vec3::X * 5.0)
        })
        .collect();
    assert!(unmapped(&queue).iter().all(|velocity| velocity.x > 4.9));

    // The others still see the leader move, and expect it to go on.
    queue[0].params.max_speed = 0.0;
    let moved: Vec<_> = (queue.iter().zip(unmapped(&queue)))
        .map(|(agent, velocity)| agent.centre + velocity / 60.0)
        .collect();
    assert!(
        moved
            .windows(2)
            .all(|pair| pair[0].distance(pair[1]) > 0.999)
    );
}

#[test]
fn walkers_that_swerve_at_random_in_a_crush_never_overlap() {
    let rng = &mut Rng::with_seed(1);
    let mut crowd: Vec<_> = (0..100)
        .map(|index| Vec3::new((index % 10) as f32, 0.0, (index / 10) as f32) * 1.05)
        .map(|centre| Avoider {
            size: BodySize::walker(0.5, 2.0),
            ..avoider(centre, 0.5, Vec3::ZERO)
        })
        .collect();
    for tick in 0..600 {
        let middle = Vec3::new(5.0 + tick as f32 / 20.0, 0.0, 5.0);
        for agent in &mut crowd {
            let swerve = Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 8.0;
            agent.wanted = (middle - agent.centre).normalize_or_zero() * 5.0 + swerve;
        }
        let velocities = unmapped(&crowd);
        for (agent, velocity) in crowd.iter_mut().zip(velocities) {
            (agent.velocity, agent.observed) = (velocity, velocity);
            agent.centre += velocity / 60.0;
        }
        for (index, agent) in crowd.iter().enumerate() {
            assert!(
                crowd[..index]
                    .iter()
                    .all(|other| other.centre.distance(agent.centre) > 0.995)
            );
        }
    }
    assert!(
        crowd.iter().all(|agent| agent.centre.x > 15.0),
        "the crowd has stuck"
    );
}

#[test]
fn agents_in_one_place_part() {
    let safe = unmapped(&[avoider(Vec3::ZERO, 0.5, Vec3::ZERO); 2]);
    assert!(safe[0].length() > 1.0 && safe[0].dot(safe[1]) < -1.0);
}

#[test]
fn upright_agents_avoid_in_the_plane_and_only_on_their_own_storey() {
    let mut agents = head_on().map(|agent| Avoider {
        size: BodySize::walker(0.5, 1.8),
        ..agent
    });
    (agents[0].centre.y, agents[0].wanted.y) = (1.5, -20.0);
    let safe = unmapped(&agents);
    assert_eq!([safe[0].y, safe[1].y], [-20.0, 0.0]);
    assert!(safe[0].z * safe[1].z < 0.0);
    agents[0].centre.y = 1.9;
    assert_eq!(unmapped(&agents), agents.map(|agent| agent.wanted));
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn agents_that_want_to_crash_touch_neither_the_map_nor_each_other(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        let (nav_map, tick) = (nav_map(&solid), [1.0 / 60.0, 0.1][rng.usize(0..2)]);
        let (size, mut agents) = (0.3 + 1.5 * rng.f32(), Vec::<Avoider>::new());
        for _ in 0..10 {
            if let Ok(at) = nav_map.closest_point(WorldPoint(random_point(rng, &solid)), &radius(size))
                && agents.iter().all(|other| other.centre.distance(at.0) > 2.0 * size)
            {
                agents.push(avoider(at.0, size, Vec3::ZERO));
            }
        }
        prop_assume!(agents.len() > 1);
        let (map, goal) = (surroundings(&solid, size), random_point(rng, &solid));
        for _ in 0..300 {
            for agent in &mut agents {
                agent.wanted = (goal - agent.centre) * 10.0;
            }
            let velocities = avoid(&agents, &map, tick);
            prop_assert_eq!(&velocities, &avoid(&agents, &map, tick));
            for (agent, velocity) in agents.iter_mut().zip(velocities) {
                let from = MapPoint(agent.centre.into());
                (agent.centre, agent.velocity) = (agent.centre + velocity * tick, velocity);
                agent.observed = velocity;
                prop_assert!(velocity.length() <= 10.01);
                prop_assert!(solid.is_clear(from, MapPoint(agent.centre.into()), size));
            }
            for (index, agent) in agents.iter().enumerate() {
                let is_apart = |other: &Avoider| other.centre.distance(agent.centre) > 1.99 * size;
                prop_assert!(agents[..index].iter().all(is_apart));
            }
        }
    }
}
