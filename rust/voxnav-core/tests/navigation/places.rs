//! Queries with many targets, queries for places, and rays.

use fastrand::Rng;
use glam::{Vec3, vec3};
use proptest::prelude::*;
use voxnav_core::places::PlaceRequest;
use voxnav_core::request::{Outcome, PlaceQuery, Preference, Settings, Visibility};
use voxnav_core::voxel::WorldPoint;

use crate::support::*;
use crate::yards::*;
use crate::zones::*;

const SIDE: f32 = 32.0;

/// The least distance from a segment to the boxes and the ground. It is negative in one.
fn room(boxes: &[Zone], from: Vec3, to: Vec3) -> f32 {
    let room = |at: Vec3| boxes.iter().map(|it| it.distance(at)).fold(at.y, f32::min);
    samples(&[from, to])
        .map(|it| room(it.0))
        .fold(room(from).min(room(to)), f32::min)
}

fn places(query: PlaceQuery, from: Vec3, subject: Vec3, settings: Settings) -> PlaceRequest {
    let [from, subject] = [from, subject].map(WorldPoint);
    PlaceRequest {
        query,
        from,
        subject,
        settings,
        owner: None,
        seed: 1,
    }
}

proptest! {
    #![proptest_config(cases(4))]

    #[test]
    fn the_costs_to_many_targets_and_the_nearest_are_those_of_a_path_to_each(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (sim, walls) = yard(rng, SIDE, 16);
        let zones = [0.5, 3.0, f32::INFINITY].map(|cost| Zone::random(rng, SIDE, cost));
        for (settings, count, zones) in [(person(), 60, &zones[..0]), (drone(), 60, &zones[..0]), (drone(), 200, &zones[..0]), (person(), 60, &zones), (drone(), 20, &zones)] {
            put(&sim.nav_map, zones);
            let boxes = [&walls[..], zones].concat();
            let mut point = || WorldPoint(free_point(rng, SIDE, &settings, &boxes));
            let (from, targets): (_, Vec<_>) = (point(), (0..count).map(|_| point()).collect());
            let answers = targets.iter().map(|to| request(from.0, to.0, settings).answer_now(&sim.nav_map));
            let paths: Vec<_> = answers.map(|it| if it.outcome == Outcome::Found { it.cost() } else { f32::INFINITY }).collect();
            let costs = sim.nav_map.path_costs(from, &targets, &settings).unwrap();
            let most = if count > 128 { 1.2 } else { 1.04 };
            for (cost, path) in costs.iter().zip(&paths) {
                // A path is itself some percent longer than the shortest.
                prop_assert!(cost == path || (0.85 * path..most * path + 0.3).contains(cost), "{count}, {:?}: {cost} for {path}", settings.agent_type);
            }
            let nearest = sim.nav_map.path_to_nearest(from, &targets, &settings);
            let least = paths.iter().copied().fold(f32::INFINITY, f32::min);
            prop_assert!(paths[nearest.target_index.unwrap()] <= 1.02 * least);
        }
    }

    #[test]
    fn every_place_suits_its_query_and_few_points_are_better_than_the_first(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (sim, walls) = yard(rng, SIDE, 10);
        for settings in [person(), drone()] {
            for (visibility, prefer) in [Visibility::Hidden, Visibility::Visible].into_iter().flat_map(|it| {
                [Preference::Nearest, Preference::Farthest, Preference::Highest, Preference::Random].map(|prefer| (it, prefer))
            }) {
                let (from, subject) = (free_point(rng, SIDE, &settings, &walls), free_point(rng, SIDE, &drone(), &walls));
                let query = PlaceQuery { visibility, prefer, min_distance: 4.0, max_distance: 14.0, max_travel: 25.0, count: 5, ..PlaceQuery::default() };
                let request = places(query, from, subject, settings);
                let found_places = request.answer_now(&sim.nav_map).unwrap();
                prop_assert_eq!(&run_to_end(&mut request.into_task_across(sim.nav_map.clone()), 7).places, &found_places);
                let eyes = Vec3::Y * settings.walker_height().map_or(0.0, |_| query.eye_height);
                let rank = |at: Vec3, margin: f32| {
                    let answer = crate::support::request(from, at, settings).answer_now(&sim.nav_map);
                    let (sight, distance) = (room(&walls, at + eyes, subject), at.distance(subject));
                    let is_seen_right = if visibility == Visibility::Hidden { sight < -margin / 10.0 } else { sight > margin };
                    let suits = answer.outcome == Outcome::Found && !answer.target_adjusted && is_seen_right
                        && answer.length <= 25.0 - 4.0 * margin && (4.0 + margin..=14.0 - margin).contains(&distance);
                    suits.then(|| match prefer {
                        Preference::Nearest => answer.length,
                        Preference::Farthest => -distance,
                        Preference::Highest => -at.y,
                        Preference::Random => 0.0,
                    })
                };
                for (index, at) in found_places.iter().enumerate() {
                    prop_assert!(rank(at.0, 0.0).is_some(), "{at:?} doesn't suit {request:?}");
                    prop_assert!(found_places[..index].iter().all(|it| it.0.distance(at.0) >= 1.499));
                }
                let first = found_places.first().map_or(f32::INFINITY, |it| rank(it.0, 0.0).unwrap());
                let others = (0..100).filter_map(|_| rank(free_point(rng, SIDE, &settings, &walls), 0.8));
                let better = others.filter(|it| *it < first - 1.5).count();
                prop_assert!(better <= 2, "{better} points beat {first} for {request:?}");
            }
        }
    }

    #[test]
    fn rays_casts_and_the_nearest_surface_agree_with_the_boxes(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (sim, walls) = yard(rng, SIDE, 12);
        let (map, distance) = (&sim.nav_map, |at: Vec3| room(&walls, at, at));
        for _ in 0..150 {
            let [from, to] = [(); 2].map(|()| free_point(rng, SIDE, &drone(), &walls));
            let (gap, [start, end]) = (room(&walls, from, to), [from, to].map(WorldPoint));
            prop_assert!(gap.abs() < 0.03 || map.is_visible(start, end) == Ok(gap > 0.0), "{from} {to} {gap}");
            for radius in [0.0, 0.3] {
                let hit = map.cast(start, end, radius).unwrap();
                prop_assert!((gap - radius).abs() < 0.03 || hit.is_some() == (gap < radius));
                if let Some(hit) = hit {
                    let centre = from.move_towards(to, hit.distance);
                    prop_assert!((distance(centre) - radius).abs() < 0.02 && room(&walls, from, centre) > radius - 0.02);
                    prop_assert!((hit.position.0 + hit.normal * radius).distance(centre) < 0.02 && hit.normal.dot(from - to) > -0.5);
                    prop_assert_eq!(map.is_visible(start, hit.position), Ok(true));
                }
            }
            let nearest = map.closest_surface(start, 10.0).unwrap().unwrap();
            prop_assert!(nearest.distance > distance(from) - 0.01 && distance(nearest.position.0).abs() < 0.01);
            // A wall's nearest part may be outside the map.
            prop_assert!(nearest.distance < distance(from) + 0.01 || from.abs().max_element() + nearest.distance > SIDE / 2.0);
            prop_assert!((nearest.position.0 + nearest.normal * nearest.distance).distance(from) < 0.01);
            prop_assert_eq!(map.closest_surface(start, nearest.distance - 0.02), Ok(None));
        }
    }
}

#[test]
fn ends_on_a_floor_see_each_other_and_a_point_in_a_solid_finds_its_surface() {
    let block = Zone::new("", [0.0, 2.0, 0.0], [6.0, 4.0, 6.0], 1.0).turned(0.4);
    let cubes = nav_map(&grid([20, 8, 20], |at| at.y < 1));
    let sim = sim_of(&[ground(), block.collider()], [20.0, 6.0, 20.0], false);
    for (map, y) in [(&sim.nav_map, 0.0), (&cubes, 1.0)] {
        for sunk in [0.0, 0.01] {
            let [from, to] = [vec3(8.0, y - sunk, 1.0), vec3(9.0, y - sunk, 9.0)].map(WorldPoint);
            assert_eq!(map.is_visible(from, to), Ok(true));
            assert_eq!(map.cast(from, to, 0.0), Ok(None));
            let hit = map
                .cast(
                    WorldPoint(from.0 + Vec3::Y),
                    WorldPoint(to.0 - Vec3::Y),
                    0.0,
                )
                .unwrap()
                .unwrap();
            assert!(
                hit.normal.y > 0.99 && (hit.position.0.y - y).abs() < 0.01,
                "{hit:?}"
            );
        }
    }
    for depth in (1..=18).map(|it| it as f32 / 10.0) {
        let nearest = sim
            .nav_map
            .closest_surface(WorldPoint(vec3(0.0, 4.0 - depth, 0.0)), 10.0)
            .unwrap()
            .unwrap();
        assert!(
            (nearest.distance - depth).abs() < 0.02 && nearest.normal.y > 0.99,
            "{depth}: {nearest:?}"
        );
    }
}
