//! A crowd as a whole: its target, its members and its flocking, in a world that changes.

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec3, vec3};
use voxnav_core::bake::Collider;
use voxnav_core::crowd::{CrowdError, MOST_AGENTS};
use voxnav_core::map::{Owner, Placement};
use voxnav_core::navmap::PlacedBake;
use voxnav_core::plan::ManualLink;
use voxnav_core::request::Settings;
use voxnav_core::voxel::WorldPoint;
use voxnav_core::world::CrowdKey;

use crate::buildings::walker;
use crate::opening_shapes::cuboid;
use crate::sim::{SCENE, Sim};
use crate::support::*;
use crate::yards::*;

/// Twenty agents before a wall with a door at z = 0 and another at z = 8, and their target behind it.
fn two_doors(settings: Settings) -> (Sim, CrowdKey, Vec<Collider>) {
    let parts = [(-20.0, -1.0), (1.0, 7.0), (9.0, 20.0)];
    let walls = parts.map(|(low, high)| cuboid([-0.2, 0.0, low], [0.2, 20.0, high]));
    let colliders: Vec<_> = walls.into_iter().chain([ground()]).collect();
    let (mut sim, y) = (
        sim_of(&colliders, [28.0, 4.0, 24.0], false),
        height_of(&settings),
    );
    let key = sim.add_crowd(
        settings,
        &ranks(20, -7.0, y).map(|it| it[0]).collect::<Vec<_>>(),
    );
    sim.crowd(key).set_target(Some(vec3(8.0, y, 0.0)));
    (sim, key, colliders)
}

fn height_of(settings: &Settings) -> f32 {
    settings.walker_height().map_or(1.5, |_| 0.0)
}

fn everybody() -> Vec<i64> {
    (1..=20).collect()
}

#[test]
fn a_crowd_goes_round_a_door_that_shuts_waits_when_both_are_shut_and_goes_on_when_one_opens() {
    for settings in [person(), drone()] {
        let (mut sim, key, mut colliders) = two_doors(settings);
        let set_door = |sim: &Sim, z: f32, value| {
            sim.fill(vec3(-0.1, 0.1, z - 1.0), vec3(0.1, 9.0, z + 1.0), value)
        };
        sim.run(0.5);
        set_door(&sim, 0.0, Some(1.0));
        colliders.push(cuboid([-0.2, 0.0, -1.0], [0.2, 20.0, 1.0]));
        sim.run_clear_of(key, &colliders, 15.0);
        assert_eq!(sim.verdicts(), [everybody(), vec![]]);

        set_door(&sim, 8.0, Some(1.0));
        sim.crowd(key)
            .set_target(Some(vec3(-8.0, height_of(&settings), -4.0)));
        sim.run_clear_of(key, &colliders, 10.0);
        assert_eq!(sim.verdicts(), [vec![], everybody()]);
        assert!(sim.positions(key).iter().all(|at| at.x > 0.0 && at.x < 5.0));
        assert!(sim.crowd(key).velocities().all(|it| it == Vec3::ZERO));

        set_door(&sim, 8.0, None);
        sim.run_clear_of(key, &colliders, 20.0);
        assert_eq!(sim.verdicts(), [everybody(), vec![]]);
    }
}

#[test]
fn a_crowd_follows_a_target_that_moves_and_one_that_is_assigned_in_every_tick() {
    for (settings, is_assigned) in [
        (person(), false),
        (person(), true),
        (drone(), false),
        (drone(), true),
    ] {
        let (mut sim, key, colliders) = two_doors(settings);
        let at = |time: f32| {
            vec3(0.0, height_of(&settings), 4.0) + vec3(time.sin() * 1.5, 0.0, -time.cos()) * 4.0
        };
        for tick in 0..900 {
            let target = at(tick as f32 / 150.0);
            match is_assigned {
                true => (1..=20)
                    .for_each(|id| sim.crowd(key).set_agent_target(id, Some(target)).unwrap()),
                false => sim.crowd(key).move_target(target),
            }
            sim.run_clear_of(key, &colliders, 1.01 / 60.0);
        }
        sim.run(8.0);
        let positions = sim.positions(key);
        assert!(
            positions.iter().all(|it| it.distance(at(6.0)) < 4.5),
            "{positions:?}"
        );
        assert_eq!(sim.verdicts()[1], []);
    }
}

#[test]
fn a_crowd_keeps_going_through_a_new_bake_and_moves_with_its_level() {
    let (mut sim, key, mut colliders) = two_doors(person());
    sim.run(0.5);
    colliders.push(cuboid([-0.2, 0.0, -1.0], [0.2, 20.0, 1.0]));
    let bake = baked(&colliders, DVec3::new(31.0, 5.0, 27.0), false);
    let (placement, map) = (bake.placement.unwrap(), bake.baked.clone());
    sim.nav_map.update(Ok(bake));
    sim.run_clear_of(key, &colliders, 15.0);
    assert_eq!(sim.verdicts(), [everybody(), vec![]]);

    let before = sim.positions(key);
    let motion =
        DAffine3::from_rotation_translation(DQuat::from_rotation_y(1.0), DVec3::splat(40.0));
    sim.nav_map.update(Ok(PlacedBake {
        baked: map,
        layout: Default::default(),
        placement: Placement::new(motion * placement.world_from_map()),
    }));
    sim.run(1.0);
    for (now, before) in sim.positions(key).into_iter().zip(before) {
        assert!(now.distance(motion.transform_point3(before.as_dvec3()).as_vec3()) < 0.01);
    }
}

#[test]
fn a_crowd_takes_a_link_only_in_its_direction() {
    for settings in [person(), drone()] {
        let (mut sim, y) = (
            sim_of(&wall_with_gap(0.0, 0.0, 0.4), [28.0, 4.0, 20.0], false),
            height_of(&settings),
        );
        let link = ManualLink {
            traversal: Default::default(),
            owner: Owner(9),
            start: WorldPoint(vec3(-2.0, y, 3.0)),
            end: WorldPoint(vec3(2.0, y, 3.0)),
            is_two_way: false,
            enter_cost: 0.0,
            travel_cost: 1.0,
            layers: 1,
        };
        let id = sim.world.maps_mut().add_link();
        sim.world.maps_mut().set_link(id, Some((SCENE, link)));
        let key = sim.add_crowd(
            settings,
            &ranks(20, -7.0, y).map(|it| it[0]).collect::<Vec<_>>(),
        );
        sim.crowd(key).set_target(Some(vec3(9.0, y, 0.0)));
        sim.run_clear_of(key, &[], 25.0);
        assert_eq!(sim.verdicts(), [everybody(), vec![]]);
        sim.crowd(key).set_target(Some(vec3(-9.0, y, 0.0)));
        sim.run(2.0);
        assert_eq!(sim.verdicts(), [vec![], everybody()]);
    }
}

#[test]
fn a_crowd_goes_round_a_costly_door() {
    for settings in [person(), drone()] {
        let (mut sim, key, _) = two_doors(settings);
        sim.fill(vec3(-1.5, 0.0, -1.5), vec3(1.5, 9.0, 1.5), Some(0.97));
        for _ in 0..900 {
            sim.step();
            assert!(
                sim.positions(key)
                    .iter()
                    .all(|at| at.x.abs() > 0.3 || at.z > 6.0)
            );
        }
        assert_eq!(sim.verdicts(), [everybody(), vec![]]);
    }
}

#[test]
fn agents_that_are_added_at_one_point_part_and_one_in_a_solid_fails_alone() {
    for settings in [person(), drone()] {
        let colliders = [ground(), cuboid([3.0, 0.0, -20.0], [20.0, 20.0, 20.0])];
        let mut sim = sim_of(&colliders, [30.0, 6.0, 30.0], false);
        let key = sim.add_crowd(settings, &[vec3(2.0, height_of(&settings), 0.0); 100]);
        let buried = sim
            .crowd(key)
            .add([vec3(10.0, 1.0, 0.0)].into_iter())
            .unwrap();
        sim.run(5.0);
        check_contacts(&colliders, &settings, &sim.positions(key)[..100]).unwrap();
        assert_eq!(sim.verdicts(), [vec![], vec![buried]]);
    }
}

#[test]
fn crowds_and_followers_pass_through_each_other_without_touching() {
    let mut yard = Yard::new(wall_with_gap(3.0, 3.0, 4.0), ranks(16, 6.0, 0.0), person());
    yard.trips.iter_mut().for_each(|trip| trip[1].x -= 6.0);
    let mut traffic = yard.begin(Mover::Follower);
    let crowds = [-5.0, -9.0].map(|x| {
        let key = traffic.sim.add_crowd(
            person(),
            &ranks(16, x, 0.0).map(|it| it[0]).collect::<Vec<_>>(),
        );
        traffic
            .sim
            .crowd(key)
            .set_target(Some(vec3(12.0, 0.0, x + 7.0)));
        key
    });
    for _ in 0..25 * 60 {
        let mut all = traffic.step().unwrap();
        crowds
            .iter()
            .for_each(|key| all.extend(traffic.sim.positions(*key)));
        check_contacts(&yard.colliders, &person(), &all).unwrap();
    }
    assert_eq!(traffic.sim.verdicts()[0].len(), 32);
    traffic.finish(0.0).unwrap();
}

#[test]
fn cohesion_draws_a_flock_together_and_alignment_evens_its_directions() {
    let flown = |cohesion: f32, alignment: f32| {
        let (rng, mut sim) = (
            &mut Rng::with_seed(1),
            sim_of(&[ground()], [60.0, 20.0, 60.0], false),
        );
        let starts: Vec<_> = (0..64)
            .map(|it| {
                vec3(
                    -25.0 + (it / 16) as f32 * 2.0,
                    6.0 + (it % 4) as f32 * 2.0,
                    (it / 4 % 4) as f32 * 2.0,
                )
            })
            .collect();
        let key = sim.add_crowd(drone(), &starts);
        sim.change(key, |it| {
            (it.cohesion, it.alignment) = (cohesion, alignment)
        });
        for id in 1..=64 {
            let target = vec3(25.0, 9.0, 40.0 * rng.f32() - 20.0);
            sim.crowd(key).set_agent_target(id, Some(target)).unwrap();
        }
        sim.run_clear_of(key, &[], 1.5);
        let positions = sim.positions(key);
        let middle = positions.iter().sum::<Vec3>() / 64.0;
        let directions = sim
            .crowd(key)
            .velocities()
            .map(Vec3::normalize)
            .sum::<Vec3>();
        (
            positions.iter().map(|at| at.distance(middle)).sum::<f32>(),
            1.0 - directions.length() / 64.0,
        )
    };
    let (plain, cohesive, aligned) = (flown(0.0, 0.0), flown(1.0, 0.0), flown(0.0, 1.0));
    assert!(cohesive.0 < 0.92 * plain.0, "{cohesive:?} {plain:?}");
    assert!(aligned.1 < 0.7 * plain.1, "{aligned:?} {plain:?}");
}

#[test]
fn ids_stay_with_their_agents_and_are_never_used_again() {
    let (rng, mut sim) = (
        &mut Rng::with_seed(1),
        sim_of(&[ground()], [40.0, 4.0, 40.0], false),
    );
    let (key, mut known) = (sim.add_crowd(person(), &[]), Vec::new());
    let mut places: Vec<_> = (0..600)
        .map(|it| vec3((it % 25) as f32 - 12.0, 0.0, (it / 25) as f32 - 12.0) * 1.5)
        .collect();
    rng.shuffle(&mut places);
    for (count, place) in (1..).zip(places) {
        assert_eq!(sim.crowd(key).add([place].into_iter()), Ok(count));
        known.push((count, place));
        if rng.u8(0..3) == 0 {
            let (id, _) = known.swap_remove(rng.usize(..known.len()));
            assert_eq!(sim.crowd(key).remove(id), Ok(()));
            assert_eq!(sim.crowd(key).remove(id), Err(CrowdError::Removed(id)));
        }
        if count % 2 == 0 {
            sim.run(0.1);
        }
    }
    let crowd = sim.crowd(key);
    assert!(crowd.ids().iter().eq(known.iter().map(|(id, _)| id)));
    assert!(
        crowd
            .positions()
            .zip(&known)
            .all(|(at, (_, place))| at.distance(*place) < 1e-3)
    );
    assert_eq!(crowd.position(601), Err(CrowdError::Unknown(601)));
    let too_many = crowd.add(std::iter::repeat_n(Vec3::ZERO, MOST_AGENTS));
    assert_eq!(
        too_many,
        Err(CrowdError::TooMany(MOST_AGENTS + known.len()))
    );
    crowd.clear();
    assert_eq!(crowd.add([Vec3::ZERO].into_iter()), Ok(601));
}

#[test]
fn a_blast_throws_nobody_through_a_wall_or_off_a_ledge() {
    let colliders = [
        cuboid([-3.0, -1.0, -3.0], [3.0, 0.0, 3.0]),
        cuboid([1.0, 0.0, -3.0], [1.05, 3.0, 3.0]),
    ];
    let mut sim = sim_of(&colliders, [12.0, 5.0, 12.0], false);
    let key = sim.add_crowd(person(), &[vec3(-1.0, 0.0, -1.0), vec3(-1.0, 0.0, 1.0)]);
    let rng = &mut Rng::with_seed(1);
    for round in 0..60 {
        let blast = vec3(rng.f32() - 0.5, 1.0, rng.f32() - 0.5) * 10.0_f32.powi(round % 4 + 1);
        sim.crowd(key)
            .push(i64::from(round % 2) + 1, blast)
            .unwrap();
        sim.run_clear_of(key, &colliders, 0.2);
        let positions = sim.positions(key);
        assert!(
            positions
                .iter()
                .all(|at| at.x < 1.0 && at.abs().max_element() < 2.9 && at.y.abs() < 0.01)
        );
    }
    assert!(sim.positions(key)[0].distance(vec3(-1.0, 0.0, -1.0)) > 0.1);
}

/// The jambs lie in line with the edges of cells, so a straight line between those meets a wall head-on.
/// Two closed rooms of 20 by 20 m, with a door between them.
fn two_rooms() -> Sim {
    let mut colliders = wall_with_gap(1.6, 2.5, 0.4);
    for side in [-1.0, 1.0] {
        colliders.push(cuboid(
            [-21.0, 0.0, side * 10.0 - 0.2],
            [21.0, 9.0, side * 10.0 + 0.2],
        ));
        colliders.push(cuboid(
            [side * 20.0 - 0.2, 0.0, -10.0],
            [side * 20.0 + 0.2, 9.0, 10.0],
        ));
    }
    sim_of(&colliders, [50.0, 4.0, 30.0], false)
}

#[test]
fn a_crowd_that_has_come_to_rest_at_a_shut_door_all_goes_on_when_that_opens() {
    let (mut sim, target) = (two_rooms(), vec3(15.0, 0.0, -3.0));
    let key = sim.add_crowd(walker(0.3, 1.8), &[]);
    sim.crowd(key).add_round(vec3(-8.0, 0.0, 0.0), 200).unwrap();
    sim.crowd(key).set_target(Some(target));
    for (door, seconds) in [(Some(1.0), 15.0), (None, 45.0)] {
        assert!(sim.verdicts()[0].is_empty());
        sim.fill(vec3(-0.3, 0.0, -1.0), vec3(0.3, 2.6, 1.0), door);
        sim.run_clear_of(key, &[], seconds);
    }
    assert_eq!(sim.verdicts()[0].len(), 200);
    let farthest = sim
        .positions(key)
        .iter()
        .map(|at| at.distance(target))
        .fold(0.0, f32::max);
    assert!(farthest < 11.0, "{farthest} m");
}

#[test]
fn agents_that_are_added_round_a_point_are_not_put_behind_its_walls() {
    for (settings, y) in [(walker(0.3, 1.8), 0.0), (radius(0.3), 1.5)] {
        let mut sim = two_rooms();
        let key = sim.add_crowd(settings, &[]);
        sim.crowd(key).add_round(vec3(-18.0, y, 8.0), 400).unwrap();
        sim.step();
        sim.step();
        let is_outside =
            |at: &&Vec3| at.x < -20.0 || at.z > 10.0 || !(0.0..4.0).contains(&(at.y + 0.01));
        assert_eq!(sim.positions(key).iter().find(is_outside), None);
        assert_eq!(sim.verdicts(), [[], []]);
    }
}

#[test]
fn a_crowd_arrives_at_a_large_body_that_stands_on_its_target() {
    let (mut sim, target) = (two_rooms(), vec3(10.0, 0.0, 0.0));
    let giant = sim.add_crowd(walker(1.2, 3.0), &[target]);
    sim.change(giant, |it| it.mask = 0);
    let key = sim.add_crowd(person(), &[]);
    sim.crowd(key).add_round(vec3(5.0, 0.0, 5.0), 30).unwrap();
    sim.crowd(key).set_target(Some(target));
    sim.run_clear_of(key, &[], 15.0);
    assert_eq!(sim.verdicts()[0].len(), 30);
    assert!(sim.crowd(key).velocities().all(|it| it == Vec3::ZERO));
}
