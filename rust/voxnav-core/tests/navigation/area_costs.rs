//! Paths among areas that cost more or less than open ground.

use std::collections::BinaryHeap;

use fastrand::Rng;
use glam::{IVec3, Vec3, vec3};
use proptest::prelude::*;
use rustc_hash::FxHashMap;
use voxnav_core::area::AreaFilter;
use voxnav_core::request::{GridType, Settings};
use voxnav_core::voxel::box_coords;

use crate::support::*;
use crate::yards::*;
use crate::zones::*;

const SIDE: f32 = 32.0;
const COSTS: [f32; 6] = [0.2, 0.5, 0.7, 2.0, 4.0, 20.0];

/// Dijkstra's algorithm over a lattice that has `from` on it. A walker's moves include a knight's.
fn cheapest(zones: &[Zone], walls: &[Zone], settings: &Settings, from: Vec3) -> Vec<(Vec3, f32)> {
    let (step, reach) = settings
        .walker_height()
        .map_or((0.6, IVec3::ONE), |_| (0.3, IVec3::new(2, 0, 2)));
    let moves: Vec<_> = box_coords(-reach, reach)
        .filter(|it| it.abs().cmpeq(IVec3::ONE).any())
        .collect();
    let (point, mut costs) = (|at: IVec3| from + at.as_vec3() * step, FxHashMap::default());
    let fits = |at: Vec3| {
        at.abs().max_element() < SIDE / 2.0 - 0.5
            && (at.y == 0.0 || (0.5..6.8).contains(&at.y))
            && walls.iter().all(|it| it.distance(at) > RADIUS + 0.08)
    };
    let mut open = BinaryHeap::from([(!0.0_f32.to_bits(), [0; 3])]);
    while let Some((key, at)) = open.pop() {
        let (spent, at) = (f32::from_bits(!key), IVec3::from(at));
        if costs.contains_key(&at) {
            continue;
        }
        costs.insert(at, spent);
        let near: Vec<_> = zones
            .iter()
            .filter(|it| it.distance(point(at)) < 1.1)
            .cloned()
            .collect();
        for next in moves
            .iter()
            .map(|it| at + it)
            .filter(|it| !costs.contains_key(it))
        {
            let [a, b] = [at, next].map(point);
            if fits(b) && fits(a.midpoint(b)) {
                let price = if near.is_empty() {
                    a.distance(b)
                } else {
                    cost(&near, a, b)
                };
                open.push((!(spent + price).to_bits(), next.to_array()));
            }
        }
    }
    let mut all: Vec<_> = costs.into_iter().collect();
    all.sort_by_key(|it| it.0.to_array());
    all.into_iter()
        .map(|(at, cost)| (point(at), cost))
        .collect()
}

/// The costs of paths from one point of a random yard, each over the twin's.
fn ratios(seed: u64, settings: Settings) -> Vec<f32> {
    let rng = &mut Rng::with_seed(seed);
    let (sim, walls) = yard(rng, SIDE, 8);
    let zone = |_| {
        let cost = COSTS[rng.usize(..COSTS.len())];
        Zone::random(rng, SIDE, cost)
    };
    let zones: Vec<_> = (0..10).map(zone).collect();
    put(&sim.nav_map, &zones);
    let from = free_point(rng, SIDE, &settings, &walls);
    let twin = cheapest(&zones, &walls, &settings, from);
    let trips = (0..25)
        .map(|_| twin[rng.usize(..twin.len())])
        .filter(|it| it.1 > 3.0);
    let ratio = |(to, least): (Vec3, f32)| {
        let answer = found(request(from, to, settings), &sim.nav_map);
        let path = points(&answer);
        // A path may run along the very edge of an area.
        let [most, least_sampled] = [0.02, -0.02].map(|by| {
            let resized = |it: &Zone| Zone {
                size: it.size + by * (it.params.travel_cost - 1.0).signum(),
                ..it.clone()
            };
            let zones: Vec<_> = zones.iter().map(resized).collect();
            path.windows(2)
                .map(|leg| cost(&zones, leg[0], leg[1]))
                .sum::<f32>()
        });
        assert!(
            (0.97 * least_sampled - 1.0..1.03 * most + 1.0).contains(&answer.cost()),
            "{} for {most}",
            answer.cost()
        );
        for (at, _) in samples(&path) {
            assert!(
                walls.iter().all(|it| it.distance(at) >= RADIUS),
                "{at} touches a wall"
            );
        }
        answer.cost() / least
    };
    trips.map(ratio).collect()
}

proptest! {
    #![proptest_config(cases(4))]

    #[test]
    fn a_path_among_areas_costs_little_more_than_the_cheapest(seed: u64) {
        for settings in [person(), drone()] {
            let worst = ratios(seed, settings).into_iter().fold(0.0, f32::max);
            prop_assert!(worst <= 1.15, "{:?}: {worst}", settings.agent_type);
        }
    }
}

fn ends(settings: &Settings) -> [Vec3; 2] {
    let y = settings.walker_height().map_or(1.5, |_| 0.0);
    [vec3(-28.0, y, -10.0), vec3(28.0, y, -10.0)]
}

#[test]
fn a_road_draws_a_path_from_as_far_as_it_pays_on_every_grid() {
    let sim = sim_of(&[ground()], [60.0, 5.0, 60.0], false);
    let exact = |it| Settings {
        grid_type: GridType::Normal,
        ..it
    };
    for settings in [person(), drone(), exact(person()), exact(drone())] {
        let [from, to] = ends(&settings);
        // By way of a road at a distance d, the cost is 56 × 0.25 + 2 d √(1 - 0.25²).
        for (distance, pays) in [(4.0, true), (17.0, true), (24.0, false)] {
            put(
                &sim.nav_map,
                &[Zone::new(
                    "road",
                    [0.0, 0.0, distance - 9.0],
                    [60.0, 6.0, 2.0],
                    0.25,
                )],
            );
            let answer = found(request(from, to, settings), &sim.nav_map);
            let least = (14.0 + 1.9365 * distance).min(56.0);
            assert_eq!(
                answer.areas.len(),
                usize::from(pays),
                "{distance} m: {:?}",
                points(&answer)
            );
            assert!(
                (0.99..1.08).contains(&(answer.cost() / least)),
                "{} for {least}",
                answer.cost()
            );
        }
    }
}

#[test]
fn a_toll_is_paid_once_for_a_name_and_only_where_the_way_round_costs_more() {
    let sim = sim_of(&[ground()], [60.0, 5.0, 60.0], false);
    for settings in [person(), drone()] {
        let [from, to] = ends(&settings);
        // The way round is 24 m longer.
        for (toll, is_paid) in [(10.0, true), (40.0, false)] {
            let halves = [-1.0, 1.0].map(|x| {
                let mut zone = Zone::new("toll", [x, 0.0, -10.0], [2.0, 12.0, 54.0], 1.0);
                zone.params.enter_cost = toll;
                zone
            });
            put(&sim.nav_map, &halves);
            let answer = found(request(from, to, settings), &sim.nav_map);
            let paid = answer.cost() - answer.length;
            assert!(
                (paid - if is_paid { toll } else { 0.0 }).abs() < 0.01,
                "{paid} of {toll}: {:?}",
                points(&answer)
            );
            assert!(
                answer.cost() < 1.05 * (56.0 + toll).min(79.0),
                "{}",
                answer.cost()
            );
        }
    }
}

#[test]
fn the_highest_priority_counts_and_an_agent_has_costs_of_its_own() {
    let sim = sim_of(&[ground()], [60.0, 5.0, 60.0], false);
    let mud = Zone::new("mud", [0.0; 3], [10.0, 12.0, 70.0], 3.0);
    let mut planks = Zone::new("planks", [0.0, 0.0, -10.0], [10.0, 12.0, 2.0], 0.5);
    for settings in [person(), drone()] {
        let [from, to] = ends(&settings);
        let boots = AreaFilter::default().with_cost("mud", 1.5).unwrap();
        for (priority, areas, extra) in [
            (0, AreaFilter::default(), 20.0),
            (1, AreaFilter::default(), -5.0),
            (-1, boots, 5.0),
        ] {
            planks.params.priority = priority;
            put(&sim.nav_map, &[mud.clone(), planks.clone()]);
            let answer = found(
                request(from, to, Settings { areas, ..settings }),
                &sim.nav_map,
            );
            assert!(
                (answer.cost() - 56.0 - extra).abs() < 0.3,
                "{} for {extra}",
                answer.cost()
            );
        }
    }
}

#[test]
fn followers_and_crowds_keep_to_a_road_and_out_of_mud() {
    for (settings, is_crowd) in [
        (person(), false),
        (person(), true),
        (drone(), false),
        (drone(), true),
    ] {
        let mut sim = sim_of(&[ground()], [60.0, 5.0, 60.0], false);
        let road = Zone::new("road", [0.0, 0.0, -3.0], [50.0, 12.0, 3.0], 0.25).turned(0.1);
        let mud = Zone::new("mud", [0.0, 0.0, -3.0], [4.0, 12.0, 5.0], 20.0).turned(0.5);
        sim.add_zone(&road);
        sim.add_zone(&mud);
        let [from, to] = ends(&settings);
        let track = sim.track(settings, is_crowd, [from, to], 20.0);
        let on_road = track.iter().filter(|at| road.distance(**at) < 0.1).count();
        let deepest = track.iter().map(|at| mud.distance(*at)).fold(0.0, f32::min);
        assert!(
            2 * on_road > track.len() && deepest > -0.2,
            "{is_crowd}: {on_road} of {}, {deepest}",
            track.len()
        );
    }
}
