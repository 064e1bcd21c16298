//! Paths over height grids.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DVec2, IVec2, Vec2, Vec3, Vec3Swizzles};
use proptest::prelude::*;
use voxnav_core::bake::{self, Collider, HeightMap, Progress, Shape};
use voxnav_core::map::Placement;
use voxnav_core::navmap::NavMap;
use voxnav_core::request::{Code, Settings};
use voxnav_core::terrain::{CostGrid, Heights, Lattice, Terrain, Weights};

use crate::support::*;

const SOURCE: usize = 41;

struct Land {
    source: Arc<Shape>,
    terrain: Arc<Terrain>,
    nav_map: NavMap,
}

impl Land {
    /// Waves and noise, on any level, with closed cells in half of the cases.
    fn random(rng: &mut Rng) -> Self {
        let (level, scale, phase) = (
            2000.0 * rng.f32() - 1000.0,
            200.0 * rng.f32().powi(2),
            9.0 * rng.f32(),
        );
        let height = |index: usize| {
            level
                + scale
                    * (((index % SOURCE) as f32 * 0.3 + phase).sin()
                        * ((index / SOURCE) as f32 * 0.2).cos()
                        + 0.2 * rng.f32())
        };
        let source = Arc::new(Shape::HeightMap(
            HeightMap::new(SOURCE, SOURCE, (0..SOURCE * SOURCE).map(height).collect()).unwrap(),
        ));
        let lattice = Lattice::new(
            Vec2::new(rng.f32(), rng.f32()) * 400.0 + 100.0,
            rng.i64(1..50),
        )
        .unwrap();
        let cells = f64::from(lattice.count) / (SOURCE - 1) as f64;
        let placed = DAffine3::from_scale([cells, 1.0, cells].into())
            * DAffine3::from_translation([20.0, 0.0, 20.0].into());
        let values = bake::highest(
            &[Collider::new(source.clone(), placed)],
            DAffine3::IDENTITY,
            lattice.all(),
            &Progress::default(),
        )
        .unwrap();
        let weights = Weights {
            altitude: 3.0 * rng.f32(),
            climb: 2.0 * rng.f32(),
            descent: rng.f32(),
        };
        let share = 0.3 * rng.f32();
        let closed = rng
            .bool()
            .then(|| Arc::new(values.iter().map(|_| rng.f32() < share).collect()));
        let terrain = Arc::new(Terrain::new(
            Arc::new(CostGrid::new(Heights::new(lattice, values), weights).with_landmarks()),
            closed,
            5.0 * rng.f32(),
        ));
        let nav_map = NavMap::for_terrain(None);
        nav_map.update_terrain(Ok((terrain.clone(), Placement::IDENTITY)));
        Self {
            source,
            terrain,
            nav_map,
        }
    }

    fn ground(&self, at: Vec2) -> f32 {
        let Shape::HeightMap(map) = &*self.source else {
            unreachable!()
        };
        map.height_at(
            (at / self.terrain.lattice().size())
                .as_dvec2()
                .clamp(DVec2::ZERO, DVec2::ONE)
                * 40.0
                - 20.0,
        ) as f32
    }

    /// The least cost by the manual's formula, with no priority queue and no heuristic.
    fn least_cost(&self, start: IVec2, goal: IVec2) -> f64 {
        let (lattice, heights, weights) = (
            self.terrain.lattice(),
            self.terrain.heights(),
            self.terrain.cost_grid.weights,
        );
        let is_open = |cell| lattice.contains(cell) && self.terrain.is_open(lattice.index(cell));
        let (mut costs, mut open) = (vec![f64::INFINITY; lattice.area()], vec![start]);
        costs[lattice.index(start)] = 0.0;
        while let Some(best) = (0..open.len()).min_by(|a, b| {
            costs[lattice.index(open[*a])].total_cmp(&costs[lattice.index(open[*b])])
        }) {
            let cell = open.swap_remove(best);
            for next in (0..9).map(|step| cell + IVec2::new(step % 3 - 1, step / 3 - 1)) {
                if is_open(next) && is_open(next.with_x(cell.x)) && is_open(next.with_y(cell.y)) {
                    let (from, to, length) = (
                        heights.at(cell),
                        heights.at(next),
                        lattice.centre(cell).distance(lattice.centre(next)),
                    );
                    let altitude = ((from + to) / 2.0 - heights.lowest)
                        / (heights.highest - heights.lowest).max(lattice.cell.max_element());
                    let corner = heights
                        .at(next.with_x(cell.x))
                        .max(heights.at(next.with_y(cell.y)));
                    let cliff = corner - from.max(to) - lattice.cell.max_element();
                    let step = length * (1.0 + weights.altitude * altitude)
                        + weights.climb * (to - from).max(0.0)
                        + weights.descent * (from - to).max(0.0)
                        + (weights.climb + weights.descent) * cliff.max(0.0);
                    let total = costs[lattice.index(cell)] + f64::from(step);
                    if total < costs[lattice.index(next)] {
                        open.extend(costs[lattice.index(next)].is_infinite().then_some(next));
                        costs[lattice.index(next)] = total;
                    }
                }
            }
        }
        costs[lattice.index(goal)]
    }
}

/// Returns whether there was a path to check.
fn check_cost(rng: &mut Rng, land: &Land) -> Result<bool, TestCaseError> {
    let lattice = land.terrain.lattice();
    let [start, goal] =
        [(); 2].map(|()| IVec2::new(rng.i32(0..lattice.count), rng.i32(0..lattice.count)));
    let [from, to] = [start, goal].map(|cell| lattice.centre(cell).extend(-9999.0).xzy());
    let settings = Settings {
        heuristic_weight: 1.0,
        los_optimization: false,
        max_snap_distance: 0.0,
        ..radius(0.0)
    };
    let (answer, least) = (
        request(from, to, settings).answer_now(&land.nav_map),
        land.least_cost(start, goal),
    );
    let is_reached = least.is_finite() && land.terrain.is_open(lattice.index(start));
    prop_assert_eq!(answer.outcome.code() == Code::Found, is_reached);
    prop_assert!(
        !is_reached || (f64::from(answer.cost()) - least).abs() <= 1e-4 * least + 1e-3,
        "{} for {least}",
        answer.cost()
    );
    Ok(is_reached)
}

/// Returns whether there was a path to check.
fn check_clearance(rng: &mut Rng, land: &Land) -> Result<bool, TestCaseError> {
    let (lattice, heights) = (land.terrain.lattice(), land.terrain.heights());
    let [from, to] = [(); 2].map(|()| {
        ((Vec2::new(rng.f32(), rng.f32()) * 1.1 - 0.05) * lattice.size())
            .extend(heights.lowest + 300.0 * rng.f32().powi(3))
            .xzy()
    });
    let settings = Settings {
        los_optimization: rng.u8(0..3) > 0,
        reduce_directions: rng.u8(0..5) == 0,
        include_smoothed_path: true,
        max_snap_distance: 50.0,
        obstacle_avoidance_distance: f32::from(rng.bool()),
        ..radius(20.0 * rng.f32().powi(4))
    };
    let answer = request(from, to, settings).answer_now(&land.nav_map);
    prop_assert_eq!(
        &run_to_end(
            &mut request(from, to, settings).into_task(land.nav_map.clone()),
            5
        ),
        &answer
    );
    for line in [points(&answer), smoothed(&answer)] {
        for point in line
            .windows(2)
            .flat_map(|leg| (0..=12).map(|step| Vec3::lerp(leg[0], leg[1], step as f32 / 12.0)))
        {
            for rim in (0..8).map(|eighth| {
                point.xz() + Vec2::from_angle(eighth as f32 * 0.785) * settings.agent_radius
            }) {
                prop_assert!(
                    point.y >= land.ground(rim) + land.terrain.flight_height - 0.02,
                    "{point} is too low"
                );
                prop_assert!(
                    land.terrain.is_open(lattice.index(lattice.cell_at(rim))),
                    "{point} is over a closed cell"
                );
            }
        }
    }
    Ok(answer.outcome.has_path())
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn at_weight_one_the_cost_is_that_of_a_plain_dijkstra(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let land = Land::random(rng);
        let mut paths = 0;
        for _ in 0..4 {
            paths += usize::from(check_cost(rng, &land)?);
        }
        prop_assume!(paths > 0);
    }

    #[test]
    fn paths_keep_their_height_over_the_source_and_off_closed_cells(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let land = Land::random(rng);
        let mut paths = 0;
        for _ in 0..8 {
            paths += usize::from(check_clearance(rng, &land)?);
        }
        prop_assume!(paths > 0);
    }
}
