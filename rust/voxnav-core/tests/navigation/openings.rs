//! An opening with 10 cm to spare lets a flyer through, and one that is too narrow never does.

use fastrand::Rng;
use glam::{DAffine3, IVec3, Vec3};
use proptest::prelude::*;
use voxnav_core::bake::{Collider, Shape};
use voxnav_core::map::{Effect, Obstacle, Owner};
use voxnav_core::request::{Answer, Barrier, Code, GridType, Outcome, Settings};
use voxnav_core::voxel::WorldPoint;

use crate::opening_shapes::{KINDS, Kind, Opening};
use crate::support::*;
use crate::twins;

fn random_settings(rng: &mut Rng) -> Settings {
    let radius = [
        0.1 + 0.2 * rng.f32(),
        0.3 + 0.3 * rng.f32(),
        0.5,
        0.6 + 0.4 * rng.f32(),
    ];
    Settings {
        agent_radius: radius[rng.usize(0..4)],
        grid_type: [GridType::Normal, GridType::Hybrid][usize::from(rng.u8(0..4) > 0)],
        include_smoothed_path: true,
        obstacle_avoidance_distance: [0.0, 0.0, 0.5][rng.usize(0..3)],
        ..Settings::default()
    }
}

fn least_room(opening: &Opening, answer: &Answer) -> f32 {
    let paths = [points(answer), smoothed(answer)];
    let all = paths.iter().flat_map(|path| samples(path));
    all.map(|(point, _)| opening.room_at(point))
        .fold(f32::INFINITY, f32::min)
}

/// An opening of each kind, `spare` metres wider than a random flyer.
fn each_kind(rng: &mut Rng, spare: f64) -> impl Iterator<Item = (Kind, Opening, Settings)> {
    KINDS.into_iter().map(move |kind| {
        let settings = random_settings(rng);
        let width = 2.0 * f64::from(settings.agent_radius) + spare;
        (kind, Opening::new(kind, width, rng), settings)
    })
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn ten_centimetres_to_spare_are_enough_from_outside_and_from_within(seed: u64) {
        for (kind, opening, settings) in each_kind(&mut Rng::with_seed(seed), 0.1) {
            let Opening { ends: [from, to], middle, ref nav_map, .. } = opening;
            for (from, to) in [(from, to), (middle, to), (from, middle)] {
                let answer = request(from, to, settings).answer_now(nav_map);
                prop_assert_eq!(&answer.outcome, &Outcome::Found, "{:?}, radius {}", kind, settings.agent_radius);
                prop_assert!(!answer.start_adjusted && !answer.target_adjusted, "{kind:?}");
                prop_assert!(least_room(&opening, &answer) > settings.agent_radius + 0.015, "{kind:?}");
                prop_assert_eq!(request(from, to, settings).is_reachable(nav_map), Ok(true));
            }
            prop_assert_eq!(nav_map.closest_point(WorldPoint(middle), &settings), Ok(WorldPoint(middle)));
        }
    }

    #[test]
    fn two_centimetres_too_few_never_are(seed: u64) {
        for (kind, opening, settings) in each_kind(&mut Rng::with_seed(seed), -0.02) {
            let [from, to] = opening.ends;
            let answer = request(from, to, settings).answer_now(&opening.nav_map);
            prop_assert_eq!(answer.outcome.code(), Code::Incomplete, "{:?}", kind);
            prop_assert!(least_room(&opening, &answer) > settings.agent_radius + 0.015, "{kind:?}");
            prop_assert_eq!(request(from, to, settings).is_reachable(&opening.nav_map), Ok(false));
            // From as near as it got, it must not be snapped through.
            let stuck = *points(&answer).last().unwrap();
            let nearest = request(from, opening.middle, settings).answer_now(&opening.nav_map);
            for from in [stuck, *points(&nearest).last().unwrap()] {
                if request(opening.ends[0], from, settings).answer_now(&opening.nav_map).outcome == Outcome::Found {
                    prop_assert_eq!(request(from, to, settings).is_reachable(&opening.nav_map), Ok(false), "{:?}", kind);
                }
            }
        }
    }

    #[test]
    fn a_gap_that_is_too_narrow_is_measured(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        for kind in [Kind::Door, Kind::Window, Kind::Porthole, Kind::Pipe, Kind::Pillars, Kind::Left, Kind::Carved] {
            let true_width = 0.75 + 0.6 * rng.f32();
            let settings = radius(true_width / 2.0 + [0.01, 0.1, 0.4][rng.usize(0..3)]);
            let opening = Opening::new(kind, true_width.into(), rng);
            let outcome = request(opening.ends[0], opening.ends[1], settings).answer_now(&opening.nav_map).outcome;
            let Outcome::Incomplete { barrier: Barrier::NarrowGap { at, width, needed, is_of_cubes: false }, .. } = outcome else {
                panic!("{kind:?} of {true_width} m, radius {}: {outcome}", settings.agent_radius);
            };
            prop_assert!((width - true_width).abs() < 0.05, "{kind:?} of {true_width} m: {outcome}");
            prop_assert!((opening.room_at(at) - true_width / 2.0).abs() < 0.1, "{kind:?}: {outcome}");
            prop_assert!((0.0..0.1).contains(&(needed - 2.0 * settings.agent_radius)));
        }
    }

    #[test]
    fn a_point_at_the_wall_of_a_tight_place_is_snapped_to_its_middle(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        // A point on a sheet is on neither side of it.
        for (kind, off_wall) in [(Kind::Pipe, 0.01), (Kind::Duct, 0.0), (Kind::Slot, 0.0), (Kind::Slot, 0.01)] {
            let settings = radius(0.15 + 0.4 * rng.f32());
            let opening = Opening::new(kind, 2.0 * f64::from(settings.agent_radius) + 0.1, rng);
            let mut point = opening.middle;
            for _ in 0..40 {
                point += opening.up * (opening.room_at(point) - off_wall);
            }
            let closest = opening.nav_map.closest_point(WorldPoint(point), &settings).unwrap().0;
            prop_assert!(closest.distance(opening.middle) < 0.15, "{kind:?}: {closest} for {}", opening.middle);
            prop_assert_eq!(request(point, opening.ends[1], settings).is_reachable(&opening.nav_map), Ok(true));
        }
    }

    #[test]
    fn a_body_between_two_solids_is_not_inside_them(seed: u64) {
        for (kind, opening, _) in each_kind(&mut Rng::with_seed(seed), 0.1) {
            let (map, placement) = opening.nav_map.snapshot().unwrap();
            prop_assert!(!map.geometry().is_buried(placement.to_map(WorldPoint(opening.middle))), "{kind:?}");
        }
    }

    #[test]
    fn sight_is_the_true_distance_to_the_surfaces(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let kind = KINDS[rng.usize(0..KINDS.len())];
        let opening = Opening::new(kind, 0.5 + rng.f64(), rng);
        let mut compared = 0;
        for _ in 0..60 {
            let mut near = |reach: f32| (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * reach;
            let from = opening.middle + near(2.0);
            let to = from + near(2.0);
            let finely = [from * 8.0, to * 8.0];
            let room = samples(&finely).map(|(at, _)| at / 8.0).chain([from, to]);
            let room = room.map(|at| opening.room_at(at)).fold(f32::INFINITY, f32::min);
            let sees = |agent_radius| request(from, to, radius(agent_radius)).has_line_of_sight(&opening.nav_map);
            // The margin is 2.5 cm.
            // Inside thick solids that touch or overlap, a point may see a little way.
            let is_in_overlap = room == 0.0 && opening.room_at(from) == 0.0 && opening.room_at(to) == 0.0;
            prop_assert!(is_in_overlap || sees((room - 0.015).max(0.0)) == Ok(false), "{kind:?} with {room} m");
            if room > 0.035 {
                // The sides of a carved hole reach to the ends of their voxels.
                prop_assert!(kind == Kind::Carved || sees(room - 0.035) == Ok(true), "{kind:?}");
                compared += 1;
            }
        }
        prop_assert!(compared > 0);
    }
}

#[test]
fn a_hole_between_whole_cubes_is_passed_off_the_voxels_centres() {
    let solid = grid([24, 16, 16], |at| {
        (10..13).contains(&at.x) && !((6..10).contains(&at.y) && (6..10).contains(&at.z))
    });
    let ask = |agent_radius| {
        request([3.0, 3.0, 3.0], [20.0, 13.0, 3.0], radius(agent_radius))
            .answer_now(&nav_map(&solid))
    };
    assert_eq!(ask(1.8).outcome, Outcome::Found);
    twins::assert_touches_nothing(&solid, &points(&ask(1.8)), 1.8);
    assert_eq!(ask(2.04).outcome.code(), Code::Incomplete);
}

#[test]
fn a_tight_window_is_taken_as_a_shortcut() {
    let is_open = |at: IVec3| (6..10).contains(&at.y) && (6..10).contains(&at.z) || at.z > 80;
    let nav_map = nav_map(&grid([24, 16, 100], |at| at.x == 12 && !is_open(at)));
    for grid_type in [GridType::Hybrid, GridType::Normal] {
        let settings = Settings {
            grid_type,
            ..radius(1.8)
        };
        assert!(
            found(
                request([3.0, 3.0, 3.0], [20.0, 13.0, 3.0], settings),
                &nav_map
            )
            .length
                < 30.0
        );
    }
}

#[test]
fn an_obstacle_that_moves_past_a_tight_window_shuts_it_only_while_it_is_in_the_way() {
    let (rng, settings) = (&mut Rng::with_seed(3), radius(0.3));
    let Opening {
        nav_map,
        ends: [from, to],
        middle,
        ..
    } = Opening::new(Kind::Window, 0.7, rng);
    let before = nav_map.view(&settings).unwrap();
    let mut codes = Vec::new();
    for step in -25..=25 {
        let centre = middle + Vec3::Y * 0.2 * step as f32;
        let ball = Collider::new(
            Shape::Sphere { radius: 0.3 },
            DAffine3::from_translation(centre.as_dvec3()),
        );
        let obstacle = Obstacle {
            colliders: vec![ball],
            effect: Effect::plain(1.0),
            margin: 0.4,
        };
        nav_map.place(Owner(2), Some(obstacle)).unwrap();
        let answer = request(from, to, settings).answer_now(&nav_map);
        assert!(
            samples(&points(&answer)).all(|(at, _)| at.distance(centre) > 0.6),
            "step {step}"
        );
        codes.push(answer.outcome.code());
    }
    assert_eq!(codes[25], Code::Incomplete);
    assert!(
        codes[..17]
            .iter()
            .chain(&codes[34..])
            .all(|code| *code == Code::Found),
        "{codes:?}"
    );
    nav_map.place(Owner(2), None).unwrap();
    assert!(nav_map.view(&settings).unwrap().has_same_content(&before));
}
