//! Jumps between platforms, against a brute-force search over ballistic arcs. Lengths are metres.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, FloatExt, Vec3, Vec3Swizzles, vec3};
use voxnav_core::agent::JumpEvent;
use voxnav_core::agent::steering::DriverParams;
use voxnav_core::bake::{Collider, LinkRules, Progress, Shape};
use voxnav_core::links::{self, Traversal};
use voxnav_core::map::Owner;
use voxnav_core::plan::ManualLink;
use voxnav_core::request::{Outcome, Settings};
use voxnav_core::voxel::WorldPoint;
use voxnav_core::world::{AgentKey, ObstacleKey, ObstacleShapes};

use crate::buildings::walker;
use crate::opening_shapes::{cuboid, room_among};
use crate::sim::{SCENE, Sim};
use crate::support::*;
use crate::yards::{baked, ground, person};

/// What the bake makes links for: the height, distance and drop.
const BAKED: [f32; 3] = [2.0, 4.5, 4.0];

fn sim_with(colliders: &[Collider], [jump_height, jump_distance, drop_height]: [f32; 3]) -> Sim {
    let mut placed = baked(colliders, DVec3::new(44.0, 16.0, 44.0), false);
    let rules = LinkRules {
        drop_height: 4.0 * drop_height,
        jump_distance: 4.0 * jump_distance,
        jump_height: 4.0 * jump_height,
        radius: 1.6,
        height: 7.2,
    };
    placed.baked =
        Arc::new(links::generate((*placed.baked).clone(), rules, &Progress::default()).unwrap());
    let sim = Sim::new(&grid([1; 3], |_| false));
    sim.nav_map.update(Ok(placed));
    sim
}

fn limited(
    body: Settings,
    [max_jump_height, max_jump_distance, max_drop_height]: [f32; 3],
) -> Settings {
    Settings {
        max_jump_height,
        max_jump_distance,
        max_drop_height,
        ..body
    }
}

fn follower(sim: &mut Sim, from: Vec3, to: Vec3, settings: Settings) -> AgentKey {
    let key = sim.add(from, to, settings);
    sim.agent(key).set_driver(DriverParams::default(), true);
    key
}

fn reaches(sim: &Sim, from: Vec3, to: Vec3, settings: Settings) -> bool {
    request(from, to, settings).answer_now(&sim.nav_map).outcome == Outcome::Found
}

/// How deep a capsule is in any collider.
fn depth(colliders: &[Collider], feet: Vec3, body: &Settings) -> f32 {
    let (radius, height) = (body.agent_radius, body.agent_height);
    let centres = (0..=4).map(|it| feet + Vec3::Y * radius.lerp(height - radius, it as f32 / 4.0));
    centres
        .map(|at| radius - room_among(colliders, at))
        .fold(f32::MIN, f32::max)
}

struct Platform {
    top: Vec3,
    half: Vec3,
    turn: glam::Quat,
}

impl Platform {
    fn collider(&self) -> Collider {
        let centre = self.top - Vec3::Y * self.half.y;
        Collider::new(
            Shape::Box {
                half_extents: self.half.as_dvec3(),
            },
            DAffine3::from_rotation_translation(
                DQuat::from_array(self.turn.to_array().map(f64::from)),
                centre.as_dvec3(),
            ),
        )
    }

    /// Points round the top, at which the feet are `inset` from the edge, and farther in.
    fn standings(&self, inset: f32) -> Vec<Vec3> {
        let ring = |inset: f32| {
            let (x, z) = (self.half.x - inset, self.half.z - inset);
            let corners = [
                vec3(x, 0.0, z),
                vec3(-x, 0.0, z),
                vec3(-x, 0.0, -z),
                vec3(x, 0.0, -z),
            ];
            (0..40).map(move |it| {
                corners[it / 10].lerp(corners[(it / 10 + 1) % 4], (it % 10) as f32 / 10.0)
            })
        };
        ring(inset)
            .chain(ring(inset + 0.35))
            .map(|it| self.top + self.turn * it)
            .collect()
    }
}

/// Slabs and pillars over nothing. Each is put near an earlier one, and about half are beyond a jump.
fn course(rng: &mut Rng) -> Vec<Platform> {
    let mut platforms = Vec::<Platform>::new();
    while platforms.len() < 15 {
        let half = vec3(
            0.8 + 1.2 * rng.f32(),
            [0.15, 0.5, 1.5][rng.usize(0..3)],
            0.8 + 1.2 * rng.f32(),
        );
        let top = platforms
            .get(
                rng.usize(0..platforms.len().max(1))
                    .max(platforms.len().saturating_sub(3)),
            )
            .map_or(Vec3::Y * 5.0, |near| {
                let way = glam::Quat::from_rotation_y(6.3 * rng.f32()) * Vec3::X;
                near.top + way * (3.0 + 3.5 * rng.f32()) + Vec3::Y * (3.8 * rng.f32() - 1.8)
            });
        let is_apart = |other: &Platform| {
            other.top.xz().distance(top.xz())
                > 0.85 * (other.half.xz().length() + half.xz().length())
        };
        if top.xz().abs().max_element() < 18.0
            && (3.0..10.0).contains(&top.y)
            && platforms.iter().all(is_apart)
        {
            let turn = glam::Quat::from_rotation_y(if rng.bool() { 6.3 * rng.f32() } else { 0.0 });
            platforms.push(Platform { top, half, turn });
        }
    }
    platforms
}

/// Which platforms a body can get to from the first, by any parabola within its limits.
fn brute_force(platforms: &[Platform], colliders: &[Collider], body: &Settings) -> Vec<bool> {
    let is_jump = |from: Vec3, to: Vec3| {
        let rise = to.y - from.y;
        let is_clear = |peak: f32| {
            let top = rise.max(0.0) + peak;
            let (up, down) = (top.sqrt(), (top - rise).sqrt());
            (0..=24).map(|it| it as f32 / 24.0).all(|share| {
                let y = from.y + top - (share * (up + down) - up).powi(2);
                depth(colliders, from.lerp(to, share).with_y(y + 0.01), body) <= 0.0
            })
        };
        from.xz().distance(to.xz()) < body.max_jump_distance
            && (-body.max_drop_height..=body.max_jump_height).contains(&rise)
            && [0.3, 0.15, 0.5].into_iter().any(is_clear)
    };
    let standings: Vec<_> = platforms
        .iter()
        .map(|it| it.standings(body.agent_radius + 0.03))
        .collect();
    let (mut reached, mut open) = (vec![false; platforms.len()], vec![0]);
    reached[0] = true;
    while let Some(from) = open.pop() {
        for to in 0..platforms.len() {
            if !reached[to]
                && standings[from]
                    .iter()
                    .any(|a| standings[to].iter().any(|b| is_jump(*a, *b)))
            {
                reached[to] = true;
                open.push(to);
            }
        }
    }
    reached
}

#[test]
fn a_follower_reaches_the_platforms_that_a_brute_force_search_does_and_never_falls() {
    let bodies = [
        limited(person(), BAKED),
        limited(walker(0.2, 0.5), [1.6, 2.8, 4.0]),
        limited(walker(0.5, 2.0), [1.2, 3.6, 2.0]),
    ];
    let (mut possible, mut missed) = (0, Vec::new());
    for seed in 0..60 {
        let platforms = course(&mut Rng::with_seed(seed));
        let colliders: Vec<_> = platforms.iter().map(Platform::collider).collect();
        let mut sim = sim_with(&colliders, BAKED);
        let mut trips = Vec::new();
        for body in bodies {
            let reached = brute_force(&platforms, &colliders, &body);
            for to in (1..platforms.len()).filter(|it| reached[*it]) {
                trips.push((
                    follower(&mut sim, platforms[0].top, platforms[to].top, body),
                    to,
                ));
            }
        }
        while sim.time < 40.0
            && (sim.time < 0.1 || trips.iter().any(|it| !sim.state(it.0).is_finished()))
        {
            sim.step();
            for (key, to) in &trips {
                let (feet, body) = (sim[*key].position, &sim[*key].settings);
                if !sim.state(*key).is_finished() {
                    let is_held =
                        sim.state(*key).link().is_some() || room_among(&colliders, feet) < 0.1;
                    // A plain node rises through the edge of a step.
                    let most = if sim.state(*key).link().is_some() {
                        0.02
                    } else {
                        0.4
                    };
                    assert!(
                        is_held && depth(&colliders, feet, body) < most,
                        "seed {seed}, to {to}, {} wide, at {feet}",
                        body.agent_radius
                    );
                }
            }
        }
        possible += trips.len();
        for (key, to) in trips {
            for jump in &sim[key].jumps {
                let (body, JumpEvent::TookOff { link, .. } | JumpEvent::Landed { link, .. }) =
                    (sim[key].settings, jump);
                let way = link.end - link.start;
                assert!(
                    (-body.max_drop_height - 0.01..body.max_jump_height + 0.01).contains(&way.y)
                );
                assert!(
                    way.xz().length() < body.max_jump_distance,
                    "seed {seed}: {way}"
                );
                assert!(!matches!(
                    jump,
                    JumpEvent::Landed {
                        has_missed: true,
                        ..
                    }
                ));
            }
            missed.extend((!sim.state(key).is_target_reached()).then_some((
                seed,
                to,
                sim[key].settings.agent_radius,
            )));
        }
    }
    println!(
        "{} of {possible} platforms were not reached: {missed:?}",
        missed.len()
    );
    assert!(possible > 1000 && 50 * missed.len() <= possible);
}

#[test]
fn a_follower_makes_each_jump_that_its_search_has_found_between_platforms_that_lean() {
    let mut count = 0;
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let mut platforms = course(rng);
        (platforms.iter_mut())
            .for_each(|it| it.turn *= glam::Quat::from_rotation_x(0.5 * rng.f32() - 0.25));
        let mut sim = sim_with(
            &platforms.iter().map(Platform::collider).collect::<Vec<_>>(),
            BAKED,
        );
        for (body, to) in [person(), walker(0.6, 2.2)]
            .into_iter()
            .flat_map(|it| (1..15).map(move |to| (it, to)))
        {
            if reaches(&sim, platforms[0].top, platforms[to].top, body) {
                follower(&mut sim, platforms[0].top, platforms[to].top, body);
            }
        }
        sim.run(30.0);
        for key in sim.keys() {
            assert!(
                sim.state(key).is_target_reached(),
                "seed {seed}: left at {}",
                sim[key].position
            );
            count += 1;
        }
    }
    assert!(count > 200);
}

#[test]
fn a_jump_is_a_parabola_under_gravity_as_its_take_off_says() {
    let colliders = [ground(), cuboid([0.0, 0.0, -30.0], [30.0, 1.7, 30.0])];
    let mut sim = sim_with(&colliders, [2.0, 0.0, 0.0]);
    let key = follower(
        &mut sim,
        vec3(-5.0, 0.0, 0.0),
        vec3(5.0, 1.7, 0.0),
        person(),
    );
    let mut velocities = Vec::new();
    while !sim.state(key).is_target_reached() && sim.time < 6.0 {
        sim.step();
        velocities.extend((sim[key].jumps.len() == 1).then_some(sim[key].velocity));
    }
    let [
        JumpEvent::TookOff {
            velocity,
            duration,
            height,
            position,
            ..
        },
        JumpEvent::Landed { position: end, .. },
    ] = sim[key].jumps[..]
    else {
        panic!("{:?}", sim[key].jumps);
    };
    assert!(
        (position + velocity * duration - Vec3::Y * 4.9 * duration * duration).distance(end) < 1e-3
    );
    assert!((end - position).xz().length() < 1.55);
    assert!((velocity.y * velocity.y / 19.6 - height).abs() < 1e-3 && (1.7..2.6).contains(&height));
    assert!((velocities.len() as f32 * sim.tick - duration).abs() < 2.0 * sim.tick);
    for pair in velocities[1..].windows(2) {
        assert!(
            ((pair[1] - pair[0]) / sim.tick).distance(Vec3::NEG_Y * 9.8) < 0.1,
            "{pair:?}"
        );
    }
}

#[test]
fn each_walker_takes_only_what_its_limits_allow() {
    // A gap of 2 m, whose far side is 1 m higher. The body stands 0.425 m from each edge.
    let colliders = [
        cuboid([-9.0, 1.0, -3.0], [-1.0, 2.0, 3.0]),
        cuboid([1.0, 1.0, -3.0], [9.0, 3.0, 3.0]),
    ];
    let (sim, low, high) = (
        sim_with(&colliders, BAKED),
        vec3(-5.0, 2.0, 0.0),
        vec3(5.0, 3.0, 0.0),
    );
    for (limits, expected) in [
        ([-1.0; 3], [true, true]),
        ([1.0, 2.9, 1.0], [true, true]),
        ([0.9, -1.0, -1.0], [false, true]),
        ([-1.0, -1.0, 0.9], [true, false]),
        ([-1.0, 2.8, -1.0], [false, false]),
    ] {
        let ways = [(low, high), (high, low)]
            .map(|(from, to)| reaches(&sim, from, to, limited(person(), limits)));
        assert_eq!(ways, expected, "{limits:?}");
    }
    // A narrower body stands nearer to the edges.
    assert!(reaches(
        &sim,
        low,
        high,
        limited(walker(0.15, 0.4), [1.0, 2.4, 1.0])
    ));
}

fn raft(sim: &mut Sim) -> (ObstacleKey, Arc<ObstacleShapes>) {
    let shapes = ObstacleShapes::new(vec![cuboid([-1.2, -0.4, -1.2], [1.2, 0.0, 1.2])]);
    (sim.world.obstacles().add(Owner(999)), Arc::new(shapes))
}

#[test]
fn links_lead_over_an_obstacle_wherever_it_stands() {
    let colliders = [ground(), cuboid([0.0, 0.0, -30.0], [30.0, 3.0, 30.0])];
    let mut sim = sim_with(&colliders, [1.8, 3.0, 0.0]);
    let ((key, shapes), low, high) = (raft(&mut sim), vec3(-8.0, 0.0, 0.0), vec3(5.0, 3.0, 0.0));
    assert!(!reaches(&sim, low, high, person()));
    for (at, expected) in [
        ([-1.5, 1.5, 4.0], true),
        ([-9.0, 1.5, 8.0], false),
        ([-2.5, 1.4, -9.0], true),
    ] {
        sim.put_obstacle(key, &shapes, at.into());
        sim.run(0.2);
        assert_eq!(
            [
                reaches(&sim, low, high, person()),
                reaches(&sim, high, low, person())
            ],
            [expected; 2],
            "{at:?}"
        );
    }
    let listed = links::on_platforms(&sim.nav_map.snapshot().unwrap().0);
    assert!(listed.len() >= 2, "{listed:?}");
    sim.world.obstacles().remove(key);
    assert!(!reaches(&sim, low, high, person()));
}

#[test]
fn a_follower_boards_a_ferry_rides_it_and_jumps_off() {
    let colliders = [
        cuboid([-20.0, 1.0, -3.0], [-8.0, 2.0, 3.0]),
        cuboid([8.0, 1.0, -3.0], [20.0, 3.0, 3.0]),
    ];
    for phase in [0.0, 1.5, 3.0, 4.5] {
        let mut sim = sim_with(&colliders, [1.5, 3.5, 2.0]);
        let (ferry, shapes) = raft(&mut sim);
        let key = follower(
            &mut sim,
            vec3(-12.0, 2.0, 1.0),
            vec3(12.0, 3.0, 0.0),
            person(),
        );
        while !sim.state(key).is_target_reached() {
            let swing = (0.4 * sim.time + phase).sin();
            let at = vec3(5.8 * swing, 2.4 + 0.5 * swing, 0.0);
            sim.put_obstacle(ferry, &shapes, at);
            sim.step();
            let (feet, is_in_link) = (sim[key].position, sim.state(key).link().is_some());
            let is_aboard = (feet - at).abs().cmplt(vec3(1.2, 0.25, 1.2)).all();
            assert!(
                is_in_link || is_aboard || feet.x.abs() > 8.0,
                "{phase}: at {feet}, the ferry at {at}"
            );
            assert!(sim.time < 32.0, "{phase}: left at {feet}");
        }
    }
}

#[test]
fn each_traversal_has_its_own_way_and_the_automatic_one_meets_no_solid() {
    use Traversal::*;
    let ledge = |height| cuboid([0.0, 0.0, -30.0], [30.0, height, 30.0]);
    let fence = |height| cuboid([0.0, 0.0, -30.0], [0.3, height, 30.0]);
    // Each has the exit's height, and whether the body jumps, meets a solid, and is teleported.
    for (solid, exit, traversal, expected) in [
        (ledge(1.3), 1.3, Auto, [true, false, false]),
        (ledge(6.0), 6.0, Auto, [false, false, false]),
        (fence(1.2), 0.0, Auto, [true, false, false]),
        (fence(40.0), 0.0, Auto, [false, false, true]),
        (ledge(2.0), 2.0, Straight, [false, true, false]),
        (ledge(2.0), 2.0, Climb, [false, false, false]),
        (fence(1.2), 0.0, Climb, [false, false, false]),
        (ledge(4.0), 4.0, Jump, [true, false, false]),
        (ledge(2.0), 2.0, Teleport, [false, false, true]),
    ] {
        let colliders = [ground(), solid];
        let mut sim = sim_with(&colliders, [0.0; 3]);
        let link = ManualLink {
            owner: Owner(99),
            start: WorldPoint(vec3(-1.0, 0.0, 0.0)),
            end: WorldPoint(vec3(1.5, exit, 0.0)),
            is_two_way: true,
            enter_cost: 0.0,
            travel_cost: 1.0,
            layers: 1,
            traversal,
        };
        let slot = sim.world.maps_mut().add_link();
        sim.world.maps_mut().set_link(slot, Some((SCENE, link)));
        let ends = [vec3(-5.0, 0.0, 0.0), vec3(5.0, exit, 0.0)];
        for [from, to] in [ends, [ends[1], ends[0]]] {
            let (key, mut seen) = (follower(&mut sim, from, to, person()), [false; 3]);
            for _ in 0..360 {
                let before = sim[key].position;
                sim.step();
                seen[1] |= depth(&colliders, sim[key].position, &person()) > 0.01;
                seen[2] |= sim[key].position.distance(before) > 1.0;
            }
            seen[0] = !sim[key].jumps.is_empty();
            assert_eq!(
                (sim.state(key).is_target_reached(), seen),
                (true, expected),
                "{traversal:?} from {from} to {to}"
            );
        }
    }
}
