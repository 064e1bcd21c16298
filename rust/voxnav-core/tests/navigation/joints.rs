//! Maps that touch and stand still, which one joint serves.

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3, vec3};
use proptest::prelude::*;
use voxnav_core::bake::{BakedMap, Collider, LinkKind, LinkRules, Volume};
use voxnav_core::request::{Code, Outcome, Settings};
use voxnav_core::voxel::WorldPoint;
use voxnav_core::world::MapInfo;

use crate::buildings::walker;
use crate::dungeons::*;
use crate::opening_shapes::cuboid;
use crate::sim::Sim;
use crate::support::*;

fn bodies() -> [(Settings, Vec3); 2] {
    [(radius(0.4), Vec3::Y), (walker(0.4, 1.8), Vec3::ZERO)]
}

fn along_x(metres: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::X * metres)
}

/// Instances of one bake in a row, with doors between them.
fn row(sim: &mut Sim, count: usize) -> (Vec<Added>, Vec<Collider>, Piece) {
    let own = room([1.4, 1.4, 0.0, 0.0]);
    let piece = Piece::sized(&own, [0.0, 1.5, 0.0], [SIDE, 5.0, SIDE]);
    let poses = (0..count).map(|index| along_x(index as f64 * SIDE));
    let added = poses
        .clone()
        .map(|pose| sim.add_piece(&piece.at(pose)))
        .collect();
    (
        added,
        poses.flat_map(|pose| moved(&own, pose)).collect(),
        piece,
    )
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn joined_rooms_have_the_reach_and_the_lengths_of_one_bake_and_their_paths_touch_nothing(seed: u64) {
        let (dungeon, mut sim) = (Dungeon::random(&mut Rng::with_seed(seed)), Sim::bare());
        let rooms: Vec<_> = dungeon.pieces.iter().map(|it| sim.add_piece(it)).collect();
        let whole = Piece::fitted(&dungeon.colliders, DAffine3::IDENTITY, 0.25).nav_map();
        let (mut joined_length, mut whole_length) = (0.0, 0.0);
        for (settings, lift) in bodies() {
            for (first, second) in (0..6).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let [from, to] = [first, second].map(|it| dungeon.spots[it] + lift);
                let answer = sim.find(&rooms[first].nav_map, from, to, settings);
                let expected = request(from, to, settings).answer_now(&whole);
                prop_assert_eq!(answer.outcome.code(), expected.outcome.code(), "{} to {}, {:?}", from, to, settings.agent_type);
                assert_clear(&dungeon.colliders, &settings, &answer);
                if expected.outcome == Outcome::Found {
                    (joined_length, whole_length) = (joined_length + answer.length, whole_length + expected.length);
                }
            }
        }
        prop_assert!(joined_length <= 1.03 * whole_length, "{joined_length} m against {whole_length} m");
    }
}

#[test]
fn a_mirrored_or_tilted_instance_joins_too() {
    let (own, mut sim) = (room([1.4, 1.4, 0.0, 0.0]), Sim::bare());
    let tilted = DAffine3::from_rotation_x(0.5) * DAffine3::from_rotation_z(0.3);
    let first = sim.add_piece(&Piece::fitted(&own, tilted, 0.25));
    let mirror = along_x(SIDE) * DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    sim.add_piece(&Piece::fitted(&own, DAffine3::IDENTITY, 0.25).at(mirror));
    for (settings, lift) in bodies() {
        let answer = sim.find(
            &first.nav_map,
            vec3(-2.0, 0.0, 2.0) + lift,
            vec3(10.0, 0.0, 3.0) + lift,
            settings,
        );
        assert!(
            answer.is_complete() && !answer.target_adjusted,
            "{}",
            answer.outcome
        );
        assert_clear(
            &[own.clone(), moved(&own, mirror)].concat(),
            &settings,
            &answer,
        );
    }
}

#[test]
fn what_is_solid_in_either_map_is_solid_where_they_overlap() {
    let (ground, wall) = (
        cuboid([-30.0, -1.0, -9.0], [30.0, 0.0, 9.0]),
        cuboid([-0.1, 0.0, -9.0], [0.1, 9.0, 2.0]),
    );
    let mut sim = Sim::bare();
    let unaware = sim.add_piece(&Piece::sized(
        std::slice::from_ref(&ground),
        [-5.0, 2.0, 0.0],
        [20.0, 6.0, 10.0],
    ));
    sim.add_piece(&Piece::sized(
        &[ground, wall.clone()],
        [7.0, 2.0, 0.0],
        [20.0, 6.0, 10.0],
    ));
    for (settings, lift) in bodies() {
        let answer = sim.find(
            &unaware.nav_map,
            vec3(-4.0, 0.0, -3.0) + lift,
            vec3(4.0, 0.0, -3.0) + lift,
            settings,
        );
        assert!(
            answer.is_complete() && answer.length > 12.0,
            "{} m",
            answer.length
        );
        assert_clear(std::slice::from_ref(&wall), &settings, &answer);
    }
}

#[test]
fn a_wall_just_beyond_one_map_counts_though_the_next_map_lacks_it() {
    let (ground, wall) = (
        cuboid([-30.0, -1.0, -9.0], [30.0, 0.0, 9.0]),
        cuboid([0.2, 0.0, -9.0], [0.4, 9.0, 9.0]),
    );
    let mut sim = Sim::bare();
    let first = sim.add_piece(&Piece::sized(
        &[ground.clone(), wall],
        [-5.0, 2.0, 0.0],
        [10.0, 6.0, 10.0],
    ));
    sim.add_piece(&Piece::sized(&[ground], [5.0, 2.0, 0.0], [10.0, 6.0, 10.0]));
    for (settings, lift) in bodies() {
        let answer = sim.find(
            &first.nav_map,
            vec3(-4.0, 0.0, 0.0) + lift,
            vec3(4.0, 0.0, 0.0) + lift,
            settings,
        );
        assert_eq!(answer.outcome.code(), Code::Incomplete);
    }
}

#[test]
fn no_path_cuts_through_the_space_between_maps() {
    let mut sim = Sim::bare();
    let first = sim.add_piece(&Piece::sized(&[], [10.0, 0.0, 2.0], [20.0, 4.0, 4.0]));
    sim.add_piece(&Piece::sized(&[], [2.0, 0.0, 12.0], [4.0, 4.0, 16.0]));
    let answer = sim.find(
        &first.nav_map,
        [19.0, 0.0, 2.0],
        [2.0, 0.0, 19.0],
        radius(0.5),
    );
    assert!(answer.is_complete());
    assert!(samples(&points(&answer)).all(|(at, _)| at.x.min(at.z) < 4.01));
    let outside = sim.find(
        &first.nav_map,
        [19.0, 0.0, 2.0],
        [6.0, 0.0, 15.0],
        radius(0.5),
    );
    assert!(outside.clamps[0].clamped.0.distance(vec3(4.0, 0.0, 15.0)) < 0.2);
}

#[test]
fn maps_of_voxels_join_with_their_cubes() {
    let solid = grid([20, 8, 10], |at| at.y == 0 || at.x == 10 && at.z > 3);
    let piece = Piece {
        baked: BakedMap::from_solid(solid).into(),
        world_from_map: DAffine3::IDENTITY,
    };
    let mut sim = Sim::bare();
    let first = sim.add_piece(&piece);
    sim.add_piece(&piece.at(along_x(20.0)));
    let walls = [10.0, 30.0].map(|x| cuboid([x, 0.0, 4.0], [x + 1.0, 8.0, 10.0]));
    for (settings, lift) in bodies() {
        let answer = sim.find(
            &first.nav_map,
            vec3(2.0, 1.0, 8.0) + lift,
            vec3(38.0, 1.0, 8.0) + lift,
            settings,
        );
        assert!(
            answer.is_complete() && !answer.target_adjusted,
            "{}",
            answer.outcome
        );
        assert_clear(&walls, &settings, &answer);
    }
}

#[test]
fn a_jump_leads_over_a_gap_between_two_maps() {
    let slab = [cuboid([-4.0, -1.0, -3.0], [4.0, 0.0, 3.0])];
    let volume = Volume::new(
        DAffine3::IDENTITY,
        DVec3::new(10.0, 8.0, 8.0),
        resolution(0.25),
    )
    .unwrap();
    let rules = LinkRules {
        drop_height: 8.0,
        jump_distance: 12.0,
        jump_height: 0.0,
        radius: 1.6,
        height: 7.2,
    };
    let (piece, mut sim) = (Piece::of(&slab, &volume, rules), Sim::bare());
    let first = sim.add_piece(&piece);
    sim.add_piece(&piece.at(along_x(9.5)));
    let answer = sim.find(
        &first.nav_map,
        Vec3::ZERO,
        [9.5, 0.0, 0.0],
        walker(0.4, 1.8),
    );
    assert!(answer.is_complete());
    assert_eq!(
        Vec::from_iter(answer.links.iter().map(|it| it.kind)),
        [LinkKind::Jump]
    );
}

#[test]
fn maps_of_one_box_are_alternatives_and_a_map_may_refuse_to_join() {
    let (ground, wall) = (
        cuboid([-30.0, -1.0, -9.0], [30.0, 0.0, 9.0]),
        cuboid([-0.1, 0.0, -9.0], [0.1, 9.0, 9.0]),
    );
    let mut sim = Sim::bare();
    let for_ghosts = sim.add_piece(&Piece::sized(
        std::slice::from_ref(&ground),
        [0.0, 2.0, 0.0],
        [20.0, 6.0, 10.0],
    ));
    sim.add_piece(&Piece::sized(
        &[ground, wall],
        [0.0, 2.0, 0.0],
        [20.0, 6.0, 10.0],
    ));
    assert!(
        sim.find(
            &for_ghosts.nav_map,
            [-4.0, 1.0, 0.0],
            [4.0, 1.0, 0.0],
            radius(0.4)
        )
        .is_complete()
    );

    let mut sim = Sim::bare();
    let (rooms, ..) = row(&mut sim, 2);
    let crosses = |sim: &mut Sim| {
        sim.find(&rooms[0].nav_map, Vec3::Y, [8.0, 1.0, 0.0], radius(0.4))
            .is_complete()
    };
    assert!(crosses(&mut sim));
    sim.world
        .maps_mut()
        .set_info(rooms[1].key, MapInfo::default());
    assert!(!crosses(&mut sim));
}

#[test]
fn a_member_s_edits_count_on_the_joint_and_go_with_it() {
    let mut sim = Sim::bare();
    let (rooms, _, piece) = row(&mut sim, 3);
    let crosses = |sim: &mut Sim| {
        sim.find(&rooms[0].nav_map, Vec3::Y, [16.0, 1.0, 0.0], radius(0.4))
            .is_complete()
    };
    let shut = |value| edit(&rooms[1].nav_map, [15, 0, 0], [16, 99, 99], value);
    shut(Some(1.0));
    assert!(!crosses(&mut sim), "an edit from before the join");
    shut(None);
    assert!(crosses(&mut sim));
    shut(Some(1.0));
    assert!(!crosses(&mut sim));
    // So many rooms move the joint's window.
    (3..30).for_each(|index| _ = sim.add_piece(&piece.at(along_x(f64::from(index) * SIDE))));
    assert!(!crosses(&mut sim));
    sim.world.maps_mut().remove(rooms[1].key);
    sim.add_piece(&piece.at(along_x(SIDE)));
    assert!(crosses(&mut sim));
}

#[test]
fn a_follower_stops_where_a_room_is_freed_and_goes_on_when_another_takes_its_place() {
    for (settings, lift) in bodies() {
        let mut sim = Sim::bare();
        let (rooms, colliders, piece) = row(&mut sim, 5);
        let key = sim.add_driven(
            vec3(0.0, 0.0, 2.0) + lift,
            vec3(32.0, 0.0, -2.0) + lift,
            settings,
        );
        let run = |sim: &mut Sim, seconds: u32| {
            for _ in 0..60 * seconds {
                sim.step();
                assert!(
                    spare_room(&colliders, &settings, sim[key].position) > 0.0,
                    "{}",
                    sim[key].position
                );
            }
        };
        run(&mut sim, 2);
        sim.world.maps_mut().remove(rooms[0].key);
        sim.world.maps_mut().remove(rooms[3].key);
        run(&mut sim, 6);
        assert!(
            (18.0..20.1).contains(&sim[key].position.x),
            "{}",
            sim[key].position
        );
        assert_eq!(sim[key].arrivals, 0);
        sim.add_piece(&piece.at(along_x(3.0 * SIDE)));
        run(&mut sim, 6);
        assert_eq!(sim[key].arrivals, 1, "{}", sim[key].position);
    }
}

#[test]
fn a_room_that_is_moved_to_another_door_joins_there() {
    let mut sim = Sim::bare();
    let (rooms, _, piece) = row(&mut sim, 4);
    let reaches = |sim: &mut Sim, x: f32| {
        sim.find(
            &rooms[1].nav_map,
            [8.0, 1.0, 0.0],
            [x, 1.0, 0.0],
            radius(0.4),
        )
        .is_complete()
    };
    assert!(reaches(&mut sim, 0.0) && !reaches(&mut sim, 32.0));
    sim.move_piece(&rooms[0], &piece.at(along_x(32.0)));
    assert!(!reaches(&mut sim, 0.0) && reaches(&mut sim, 32.0) && reaches(&mut sim, 16.0));
}

#[test]
fn joined_maps_that_move_together_carry_their_agents() {
    let mut sim = Sim::bare();
    let (rooms, _, piece) = row(&mut sim, 3);
    let key = sim.add_idle(Vec3::ZERO, walker(0.4, 1.8));
    sim.agent(key).set_driver(Default::default(), true);
    sim.agent(key).set_target(vec3(16.0, 0.0, 2.0));
    sim.run(0.2);
    let mut pose = DAffine3::IDENTITY;
    for _ in 0..400 {
        pose =
            DAffine3::from_translation(DVec3::Z * 0.05) * DAffine3::from_rotation_y(0.001) * pose;
        for (index, room) in rooms.iter().enumerate() {
            sim.move_piece(room, &piece.at(pose * along_x(index as f64 * SIDE)));
        }
        sim.step();
        assert!(!rooms[0].nav_map.serving().is(&rooms[0].nav_map));
    }
    let aboard = pose
        .inverse()
        .transform_point3(sim[key].position.as_dvec3());
    assert!(
        sim[key].arrivals == 1 && aboard.distance(DVec3::new(16.0, 0.0, 2.0)) < 1.1,
        "{aboard}"
    );
}

#[test]
fn a_crowd_and_the_costs_of_many_targets_cross_the_seams() {
    for (settings, lift) in bodies() {
        let mut sim = Sim::bare();
        let (rooms, colliders, _) = row(&mut sim, 4);
        let starts = [
            vec3(0.0, 0.0, 2.0),
            vec3(-2.0, 0.0, -2.0),
            vec3(9.0, 0.0, 2.0),
        ]
        .map(|it| it + lift);
        let (crowd, target) = (
            sim.add_crowd(settings, &starts),
            vec3(25.0, 0.0, 0.0) + lift,
        );
        sim.crowd(crowd).set_target(Some(target));
        sim.run_clear_of(crowd, &colliders, 10.0);
        assert_eq!(sim.verdicts().map(|it| it.len()), [3, 0]);
        let costs = rooms[0]
            .nav_map
            .path_costs_across(WorldPoint(lift), &[WorldPoint(target)], &settings)
            .unwrap();
        assert!((costs[0] - 25.0).abs() < 1.0, "{costs:?}");
    }
}
