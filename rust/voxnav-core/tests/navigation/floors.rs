//! A walker with 10 cm to spare gets through any part of a building, and touches nothing.

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, IVec2, Vec3};
use proptest::prelude::*;
use voxnav_core::bake::{Collider, Shape};
use voxnav_core::request::{Code, GridType, Outcome, Settings};

use crate::buildings::{Building, LOW, NARROW, Part, ground, spiral_under_landing, walker};
use crate::opening_shapes::{cuboid, room_among};
use crate::support::*;

fn random_walker(rng: &mut Rng) -> Settings {
    Settings {
        grid_type: [GridType::Normal, GridType::Hybrid][usize::from(rng.u8(0..4) > 0)],
        los_optimization: rng.u8(0..6) > 0,
        reduce_directions: rng.u8(0..3) == 0,
        include_smoothed_path: rng.bool(),
        obstacle_avoidance_distance: [0.0, 0.0, 0.5][rng.usize(0..3)],
        ..walker(0.2 + 0.35 * rng.f32(), 1.5 + 0.6 * rng.f32())
    }
}

/// Walls, posts and pillars on level ground. Half of them are turned off the grid.
pub fn clutter(rng: &mut Rng) -> Vec<Collider> {
    let obstacles = (0..rng.usize(10..70)).map(|_| {
        let shape = match rng.u8(0..3) {
            0 => Shape::Cylinder {
                radius: 0.02 + 0.6 * rng.f64().powi(2),
                height: 20.0,
            },
            _ => Shape::Box {
                half_extents: DVec3::new(
                    0.01 + 0.4 * rng.f64().powi(3),
                    10.0,
                    0.02 + 2.0 * rng.f64(),
                ),
            },
        };
        let place = DVec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * 16.0;
        let pose = match rng.bool() {
            true => {
                DAffine3::from_rotation_translation(DQuat::from_rotation_y(7.0 * rng.f64()), place)
            }
            false => DAffine3::from_translation(place.round()),
        };
        Collider::new(shape, pose)
    });
    obstacles.chain([ground()]).collect()
}

/// The points of a grid of 4 cm that a disc gets to from the first point where it fits.
fn flooded(colliders: &[Collider], radius: f32, rng: &mut Rng) -> Vec<Vec3> {
    const SIDE: i32 = 398;
    let point =
        |at: IVec2| Vec3::new(at.x as f32, 0.0, at.y as f32) * 0.04 - Vec3::new(7.94, 0.0, 7.94);
    let boxes: Vec<_> = colliders
        .iter()
        .map(|it| it.bounds(DAffine3::IDENTITY).unwrap().grown(radius.into()))
        .collect();
    let fits = |at: IVec2| {
        let chest = point(at) + Vec3::Y * 2.0;
        let near = colliders
            .iter()
            .zip(&boxes)
            .filter(|(_, it)| chest.as_dvec3().clamp(it.low, it.high) == chest.as_dvec3());
        near.map(|(it, _)| room_among(std::slice::from_ref(it), chest))
            .all(|room| room >= radius)
    };
    let starts = std::iter::repeat_with(|| IVec2::new(rng.i32(0..SIDE), rng.i32(0..SIDE)));
    let mut found = Vec::from_iter(starts.take(100).find(|at| fits(*at)));
    let (mut seen, mut next) = (vec![false; (SIDE * SIDE) as usize], 0);
    while let Some(&at) = found.get(next) {
        next += 1;
        for at in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|by| at + by) {
            if at.min_element() >= 0
                && at.max_element() < SIDE
                && !std::mem::replace(&mut seen[(at.y * SIDE + at.x) as usize], true)
                && fits(at)
            {
                found.push(at);
            }
        }
    }
    found.into_iter().map(point).collect()
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn ten_centimetres_to_spare_are_enough(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        for part in NARROW.into_iter().chain(LOW) {
            // Nothing makes up for a ledge that is too near.
            let mut settings = random_walker(rng);
            settings.ledge_margin = [-1.0, settings.agent_radius][rng.usize(0..2)];
            let building = Building::new(part, &settings, 0.1, rng);
            for [from, to] in [building.ends, [building.ends[1], building.ends[0]]] {
                let answer = request(from, to, settings).answer_now(&building.nav_map);
                prop_assert_eq!(&answer.outcome, &Outcome::Found, "{:?}: {:?} {:?}", part, settings, points(&answer).last());
                prop_assert!(!answer.start_adjusted && !answer.target_adjusted, "{part:?}");
                // A path's height is only within 5 cm of a slope's.
                let least = settings.agent_radius + if LOW.contains(&part) { -0.05 } else { 0.02 };
                let room = building.least_room(&settings, &answer);
                prop_assert!(room > least, "{part:?}: {room} for {settings:?}");
            }
        }
    }

    #[test]
    fn two_centimetres_too_few_never_are(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        for part in NARROW.into_iter().chain(LOW) {
            let mut settings = random_walker(rng);
            settings.ledge_margin = settings.agent_radius;
            // A body sinks a little between the edges of two stairs.
            let spare = if part == Part::LowStairs { -0.06 } else { -0.02 };
            let building = Building::new(part, &settings, spare, rng);
            let asked = request(building.ends[0], building.ends[1], settings);
            let answer = asked.answer_now(&building.nav_map);
            prop_assert_eq!(answer.outcome.code(), Code::Incomplete, "{:?}: {:?}", part, settings);
            prop_assert_eq!(asked.is_reachable(&building.nav_map), Ok(false));
        }
    }

    #[test]
    fn among_clutter_one_floor_gives_each_radius_a_clear_path_wherever_a_disc_gets(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let building = Building::of(clutter(rng), [Vec3::ZERO; 2]);
        for _ in 0..3 {
            let settings = Settings { agent_radius: 0.05 + rng.f32().powi(2), agent_height: 3.5, ..random_walker(rng) };
            let places = flooded(&building.colliders, settings.agent_radius + 0.05, rng);
            for _ in 0..places.len().min(12) {
                let [from, to] = [(); 2].map(|()| places[rng.usize(..places.len())]);
                let answer = request(from, to, settings).answer_now(&building.nav_map);
                prop_assert_eq!(&answer.outcome, &Outcome::Found, "{} to {}: {:?}", from, to, settings);
                prop_assert!(!answer.start_adjusted && !answer.target_adjusted);
                let anywhere = Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 16.0;
                for answer in [answer, request(from, anywhere, settings).answer_now(&building.nav_map)] {
                    let room = building.least_room(&settings, &answer);
                    prop_assert!(room > settings.agent_radius + 0.02, "{room} from {from} to {:?}: {settings:?}", points(&answer).last());
                }
            }
        }
    }
}

/// Their faults show in one pose of a hundred, where an edge passes a corner of the grid.
#[test]
fn spiral_stairs_and_boardwalks_are_walked_in_many_poses() {
    for (part, seed) in (0..150).flat_map(|seed| [(Part::Spiral, seed), (Part::Boardwalk, seed)]) {
        let rng = &mut Rng::with_seed(seed);
        let mut settings = walker(0.25 + 0.3 * rng.f32(), 1.5 + 0.6 * rng.f32());
        settings.ledge_margin = settings.agent_radius;
        let building = Building::new(part, &settings, 0.1, rng);
        let asked = request(building.ends[0], building.ends[1], settings);
        assert_eq!(
            asked.is_reachable(&building.nav_map),
            Ok(true),
            "{part:?} {seed}"
        );
    }
}

#[test]
fn a_tall_walker_keeps_its_head_off_the_landing_over_spiral_stairs() {
    for seed in 0..24 {
        let building = Building::posed(spiral_under_landing(), &mut Rng::with_seed(seed));
        for settings in [walker(0.34, 1.95), walker(0.4, 2.0), walker(0.25, 2.1)] {
            let [from, to] = building.ends;
            let answer = found(request(from, to, settings), &building.nav_map);
            // It is measured to the centimetre.
            let room = building.least_headroom(&settings, &answer);
            assert!(room > -0.01, "{room} in pose {seed} for {settings:?}");
        }
    }
}

#[test]
fn the_side_of_a_ramp_is_stepped_onto_only_where_it_is_as_low_as_a_step() {
    for turn in 0..12 {
        let heading = DQuat::from_rotation_y(0.3 * f64::from(turn));
        let tilt = DAffine3::from_quat(heading * DQuat::from_rotation_z(0.45));
        let ramp = cuboid([-1.0, -3.0, -3.0], [6.0, 0.0, 0.0]);
        let ramp = Collider::new(ramp.shape, tilt * ramp.world_from_shape);
        let ends = [
            DVec3::new(3.0, 0.0, 1.0),
            DVec3::new(3.0, 3.0 * 0.45_f64.tan(), -1.0),
        ];
        let ends = ends.map(|it| (heading * it).as_vec3());
        let building = Building::of(vec![ground(), ramp], ends);
        let path = points(&found(
            request(ends[0], ends[1], walker(0.05, 1.8)),
            &building.nav_map,
        ));
        let local = samples(&path).map(|(at, _)| heading.inverse() * at.as_dvec3());
        let rise = local.take_while(|at| at.z > 0.0).last().unwrap().x * 0.45_f64.tan();
        assert!((0.15..0.41).contains(&rise), "{rise} at turn {turn}");
    }
}

#[test]
fn a_path_round_a_corner_is_hardly_longer_than_its_tangents_and_arc() {
    let wall = cuboid([-0.001, -1.0, -20.0], [0.001, 9.0, 0.0]);
    let [from, to] = [-3.0, 3.0].map(|x| Vec3::new(x, 0.0, -4.0));
    let building = Building::of(vec![ground(), wall], [from, to]);
    for agent_radius in [0.1, 0.5, 1.5] {
        // Each end is 5 m from the wall's end, and paths keep a margin of 2.5 cm.
        let radius: f32 = agent_radius + 0.025;
        let turn = 2.0 * (0.8_f32.asin() + (radius / 5.0).asin());
        let shortest = 2.0 * (25.0 - radius * radius).sqrt() + radius * turn;
        let length = found(
            request(from, to, walker(agent_radius, 3.0)),
            &building.nav_map,
        )
        .length;
        assert!(
            (shortest..shortest * 1.02).contains(&length),
            "{length} for {shortest}"
        );
    }
}

/// The path round a bend of a walkway, and its least distance from the inner corner.
fn round_a_bend(width: f64, ledge_margin: f32) -> Option<f32> {
    let walkway = vec![
        cuboid([-7.0, -0.2, 0.0], [width, 0.0, width]),
        cuboid([0.0, -0.2, -7.0], [width, 0.0, 0.0]),
    ];
    let middle = width as f32 / 2.0;
    let [from, to] = [Vec3::new(-5.0, 0.0, middle), Vec3::new(middle, 0.0, -5.0)];
    let settings = Settings {
        ledge_margin,
        ..walker(0.4, 1.8)
    };
    let answer = request(from, to, settings).answer_now(&Building::of(walkway, [from, to]).nav_map);
    let path = points(&answer);
    (answer.outcome == Outcome::Found).then(|| {
        samples(&path)
            .map(|(at, _)| at.length())
            .fold(f32::INFINITY, f32::min)
    })
}

#[test]
fn a_walker_keeps_its_ledge_margin() {
    for (width, margin, kept) in [
        (3.0, -1.0, Some(0.425)),
        (0.6, -1.0, Some(0.3)),
        (0.4, -1.0, None),
        (3.0, 1.0, Some(1.025)),
        (2.0, 1.0, None),
        (3.0, 0.1, Some(0.125)),
        (0.1, 0.0, Some(0.025)),
    ] {
        let least = round_a_bend(width, margin);
        let is_right = least
            .zip(kept)
            .map_or(least == kept, |(least, kept)| (least - kept).abs() < 0.02);
        assert!(is_right, "{least:?} on {width} m with a margin of {margin}");
    }
}

#[test]
fn a_small_ledge_margin_brings_no_body_nearer_to_a_wall_beyond_the_ledge() {
    let level = vec![
        cuboid([-7.0, -0.2, -7.0], [7.0, 0.0, 0.0]),
        cuboid([-2.0, -1.0, 0.15], [2.0, 4.0, 1.0]),
    ];
    let ends = [-5.0, 5.0].map(|x| Vec3::new(x, 0.0, -0.05));
    let (building, settings) = (
        Building::of(level, ends),
        Settings {
            ledge_margin: 0.0,
            ..walker(0.4, 1.8)
        },
    );
    let answer = found(request(ends[0], ends[1], settings), &building.nav_map);
    assert!(!answer.start_adjusted && building.least_room(&settings, &answer) > 0.42);
}

#[test]
fn walkers_of_any_radius_and_of_heights_between_two_ceilings_share_their_floor() {
    let building = Building::new(
        Part::LowCeiling,
        &walker(0.3, 2.0),
        0.1,
        &mut Rng::with_seed(1),
    );
    let memory_after = |settings: Settings| {
        let floors = building.nav_map.floors(&settings).unwrap().unwrap();
        for cell in floors
            .floor_map()
            .tiles()
            .flat_map(|tile| floors.cells_of(tile))
        {
            floors.clearance(cell);
        }
        floors.floor_map().memory_bytes()
    };
    let first = memory_after(walker(0.3, 1.8));
    for size in 0..50 {
        let size = size as f32 / 50.0;
        assert_eq!(memory_after(walker(0.1 + 0.5 * size, 1.0 + size)), first);
    }
    assert!(memory_after(walker(0.3, 2.2)) > first);
}

/// A ray's hit gives such a point.
#[test]
fn an_end_on_the_face_of_a_wall_is_put_on_the_floor_before_it() {
    let rng = &mut Rng::with_seed(3);
    for case in 0..60 {
        let (thickness, height) = ([0.1, 0.5, 3.0][case % 3], [0.0, 0.3, 1.2, 1.9][case % 4]);
        let wall = cuboid([0.0, -1.0, -30.0], [thickness, 4.0, 30.0]);
        let ends = [DVec3::Y * height, DVec3::X * -4.0];
        let Building {
            nav_map,
            ends: [on_wall, open],
            ..
        } = Building::posed((vec![ground(), wall], ends), rng);
        for (from, to) in [(on_wall, open), (open, on_wall)] {
            let answer = request(from, to, walker(0.4, 1.8)).answer_now(&nav_map);
            assert_eq!(answer.outcome, Outcome::Found, "case {case}");
            assert!(
                (3.3..3.7).contains(&answer.length),
                "case {case}: {}",
                answer.length
            );
        }
    }
}
