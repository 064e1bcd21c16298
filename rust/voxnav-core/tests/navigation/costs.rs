//! Blocking values between 0 and 1.

use fastrand::Rng;
use glam::{IVec3, Vec3};
use proptest::prelude::*;
use rustc_hash::FxHashMap;
use voxnav_core::navmap::NavMap;
use voxnav_core::request::{GridType, Outcome, Settings};
use voxnav_core::voxel::{Voxel, box_coords};

use crate::support::*;
use crate::twins;
use crate::views::view;

const VALUES: [f32; 4] = [0.2, 0.5, 0.75, 0.95];

/// `1 / (1 - value)`, for the highest cost that a body at a voxel's centre overlaps.
fn rate(nav_map: &NavMap, at: IVec3, radius: f32) -> f64 {
    let reach = radius.ceil() as i32;
    let overlaps = |other: &IVec3| {
        *other == at
            || ((*other - at).abs().as_vec3() - 0.5)
                .max(Vec3::ZERO)
                .length()
                < radius
    };
    let values = box_coords(at - reach, at + reach)
        .filter(overlaps)
        .map(|other| nav_map.blocking(Voxel(other)));
    1.0 / (1.0 - f64::from(values.filter(|value| *value < 1.0).fold(0.0, f32::max)))
}

fn sampled_cost(nav_map: &NavMap, path: &[Vec3], radius: f32) -> f64 {
    samples(path)
        .map(|(at, length)| rate(nav_map, at.floor().as_ivec3(), radius) * f64::from(length))
        .sum()
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn normal_at_weight_one_is_as_cheap_as_dijkstra(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (solid, agent_radius) = (random_grid(rng), [0.0, 0.8, 1.3][rng.usize(0..3)]);
        let nav_map = nav_map(&solid);
        scatter_edits(rng, &nav_map, &VALUES);
        let view = view(nav_map.snapshot().unwrap().0.solid(), agent_radius, Default::default());
        let reduce_directions = rng.bool();
        let settings = Settings { grid_type: GridType::Normal, heuristic_weight: 1.0, los_optimization: false, reduce_directions, ..radius(agent_radius) };
        let ends = (0..12).map(|_| Voxel(below(rng, solid.dimensions().size())));
        let ends: Vec<_> = ends.filter(|voxel| view.is_free(*voxel)).collect();
        prop_assume!(ends.len() >= 2);
        let start = &ends[0];
        let rates: FxHashMap<_, _> = voxels(solid.dimensions()).map(|voxel| (voxel.0, rate(&nav_map, voxel.0, agent_radius))).collect();
        let costs = twins::dijkstra(view.blocked(), *start, |a, b| {
            let length = a.as_dvec3().distance(b.as_dvec3());
            (length == 1.0 || !reduce_directions).then(|| length * (rates[&a] + rates[&b]) / 2.0)
        });
        let reachable: Vec<_> = ends[1..].iter().filter_map(|goal| Some((goal, costs.get(goal)?))).collect();
        prop_assume!(!reachable.is_empty());
        for (goal, cost) in reachable {
            let answer = found(request(start.centre().0, goal.centre().0, settings), &nav_map);
            prop_assert!((f64::from(answer.cost()) - cost).abs() <= 2e-4 * cost, "{} for {cost}", answer.cost());
        }
    }

    #[test]
    fn the_cost_is_true_and_no_shortcut_or_curve_raises_it(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        let nav_map = nav_map_with(&solid, random_layout(rng));
        scatter_edits(rng, &nav_map, &VALUES);
        let mut paths = 0;
        for grid_type in [GridType::Normal, GridType::Hybrid, GridType::LowLod, GridType::Surface] {
            let settings = Settings { grid_type, include_smoothed_path: true, ..radius([0.0, 0.8][rng.usize(0..2)]) };
            let (from, to) = (random_point(rng, &solid), random_point(rng, &solid));
            let pulled = request(from, to, settings).answer_now(&nav_map);
            let raw = request(from, to, Settings { los_optimization: false, ..settings }).answer_now(&nav_map);
            prop_assert_eq!(pulled.outcome.code(), raw.outcome.code());
            paths += usize::from(pulled.outcome.has_path());
            prop_assert!(pulled.cost() <= raw.cost() * 1.001, "{grid_type:?}: {} for {}", pulled.cost(), raw.cost());
            let [plain, curved] = [points(&pulled), smoothed(&pulled)].map(|path| sampled_cost(&nav_map, &path, settings.agent_radius));
            // A sample at the edge of the most costly value can be off by half its length times 20.
            let error = 2.0 + 0.02 * plain;
            prop_assert!((plain - f64::from(pulled.cost())).abs() <= error, "{plain} for {}", pulled.cost());
            prop_assert!(curved <= plain + error, "{grid_type:?}: {curved} for {plain}");
        }
        prop_assume!(paths > 0);
    }
}

#[test]
fn every_grid_goes_round_a_costly_patch_and_through_a_cheap_one() {
    let solid = grid([96, 24, 96], |at| at.y == 0);
    for grid_type in [
        GridType::Normal,
        GridType::Hybrid,
        GridType::LowLod,
        GridType::Surface,
    ] {
        let nav_map = nav_map(&solid);
        let request = request(
            [8.5, 1.5, 48.5],
            [88.5, 1.5, 48.5],
            Settings {
                grid_type,
                ..radius(0.0)
            },
        );
        edit(&nav_map, [32, 1, 24], [63, 23, 71], Some(0.9));
        let round = found(request, &nav_map);
        assert!(
            round.length > 98.0 && round.cost() < 125.0,
            "{grid_type:?}: {} {}",
            round.length,
            round.cost()
        );
        edit(&nav_map, [32, 1, 24], [63, 23, 71], Some(0.1));
        let through = found(request, &nav_map);
        assert!(
            through.length < 95.0 && through.cost() > through.length + 3.0,
            "{grid_type:?}: {through:?}"
        );
    }
}

#[test]
fn a_cost_never_seals_the_only_way() {
    let nav_map = nav_map(&grid([30, 9, 9], |_| false));
    edit(&nav_map, [10, 0, 0], [19, 8, 8], Some(0.999));
    let answer = request([0.5, 4.5, 4.5], [29.5, 4.5, 4.5], radius(0.0)).answer_now(&nav_map);
    assert_eq!((&answer.outcome, answer.length), (&Outcome::Found, 29.0));
    assert!((answer.cost() - 10_019.0).abs() < 1.0, "{}", answer.cost());
}

#[test]
fn hybrid_stays_near_the_cheapest_cost_among_scattered_patches() {
    let (rng, solid) = (&mut Rng::with_seed(4), grid([70, 30, 70], |_| false));
    let nav_map = nav_map(&solid);
    (0..30).for_each(|_| scatter_edits(rng, &nav_map, &VALUES));
    let exact = Settings {
        grid_type: GridType::Normal,
        heuristic_weight: 1.0,
        los_optimization: false,
        ..radius(0.0)
    };
    let ratios: Vec<_> = (0..200)
        .map(|_| {
            let (from, to) = (random_point(rng, &solid), random_point(rng, &solid));
            let [hybrid, exact] = [radius(0.0), exact]
                .map(|settings| found(request(from, to, settings), &nav_map).cost());
            hybrid / exact
        })
        .collect();
    let (mean, worst) = (
        ratios.iter().sum::<f32>() / 200.0,
        ratios.iter().copied().fold(0.0, f32::max),
    );
    assert!(mean <= 1.0 && worst <= 1.15, "mean {mean}, worst {worst}");
}

#[test]
fn an_end_deep_in_a_cost_floods_neither_the_map_nor_the_cost() {
    let nav_map = nav_map(&grid([400, 40, 400], |_| false));
    edit(&nav_map, [300, 0, 300], [339, 39, 339], Some(0.99));
    let (outside, inside) = ([20.5, 20.5, 20.5], [315.5, 20.5, 320.5]);
    for (from, to) in [(outside, inside), (inside, outside)] {
        let answer = found(request(from, to, radius(0.0)), &nav_map);
        assert_eq!(points(&answer)[0], from.into());
        // The inner end is 15.5 voxels from the nearest side, at a cost of 100 each.
        assert!(answer.cost() < 1.1 * (1550.0 + 411.0), "{}", answer.cost());
        assert!(answer.effort.closed < 500, "{:?}", answer.effort);
    }
}

#[test]
fn a_cost_far_from_the_exact_path_adds_no_work() {
    let nav_map = nav_map(&grid([60, 20, 60], |at| at.x == 30 && at.z < 45));
    let exact = Settings {
        grid_type: GridType::Normal,
        heuristic_weight: 1.0,
        ..radius(0.0)
    };
    let search = || found(request([5.5, 9.5, 5.5], [55.5, 3.5, 5.5], exact), &nav_map);
    let before = search();
    edit(&nav_map, [0, 0, 59], [0, 0, 59], Some(0.1));
    assert_eq!(search().effort, before.effort);
}
