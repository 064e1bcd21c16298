//! The table of queries with many targets, and of paths among areas.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec3};
use voxnav_bench::levels::{self, Level};
use voxnav_bench::maps;
use voxnav_bench::subject::Subject;
use voxnav_core::area::{AreaName, AreaParams, AreaShape};
use voxnav_core::bake::{Collider, Shape};
use voxnav_core::navmap::{NavMap, WorldArea};
use voxnav_core::request::{AgentType, Request, Settings};
use voxnav_core::view::Layout;
use voxnav_core::voxel::WorldPoint;

use crate::measure::{duration, mean, times};

const TARGETS: usize = 100;
const STARTS: usize = 30;
const AREAS: usize = 50;
const TRIPS: usize = 300;
/// The costs that areas are given in turn: in a map that has only costly ones, and in one that has all kinds.
const COSTLY: &[f32] = &[2.0, 3.0, 5.0];
const MIXED: &[f32] = &[2.0, 0.5, 5.0, 0.7, f32::INFINITY];

const HEADER: &str = "\
| Level | Agent | Path to the farthest | Nearest | Costs to all | Path | Costly areas | Mixed areas |
|---|---|--:|--:|--:|--:|--:|--:|";

pub fn print_table(folder: &Path) -> Result<()> {
    let files = maps::files_of(folder, "obj");
    ensure!(!files.is_empty(), "{} has no .obj file", folder.display());
    println!(
        "{TARGETS} targets from each of {STARTS} starts, and {TRIPS} trips among {AREAS} areas of 2 to 6 m. Ratios are\n\
         to the time before them: of the means, and in brackets of the medians.\n\n{HEADER}"
    );
    for file in files {
        let level = levels::load(&file)?;
        let (baked, placement) = level.bake()?;
        let subject = Subject::placed(Arc::new(baked), placement, Layout::default());
        for (name, agent_type) in [("walker", AgentType::Walker), ("flyer", AgentType::Flyer)] {
            let settings = Settings {
                agent_type,
                ..Settings::default()
            };
            let points = points(&level, subject.nav_map(), &settings)?;
            let [targets, areas] =
                [many_targets, among_areas].map(|it| it(subject.nav_map(), &points, &settings));
            println!("| {} | {name} | {targets} | {areas} |", level.name);
        }
    }
    Ok(())
}

/// Points over the widest connected floor: on it for a walker, and a little over it for a flyer.
fn points(level: &Level, nav_map: &NavMap, settings: &Settings) -> Result<Vec<WorldPoint>> {
    let walker = Settings {
        agent_type: AgentType::Walker,
        ..*settings
    };
    let mut rng = Rng::with_seed(1);
    let mut spread = |count: usize, from: Option<WorldPoint>| {
        let corners = level.triangles[rng.usize(..level.triangles.len())];
        let near =
            || nav_map.closest_point(WorldPoint(corners.iter().sum::<Vec3>() / 3.0), &walker);
        let from = from.map_or_else(near, Ok)?;
        let points =
            (0..count).map(|_| nav_map.random_reachable_point(from, 1e4, &walker, || rng.f32()));
        points.collect::<Result<Vec<_>, _>>()
    };
    // A level may have hundreds of islands, and fewer tries would miss the widest.
    let samples = (0..400)
        .map(|_| spread(32, None))
        .collect::<Result<Vec<_>, _>>()?;
    let span = |it: &Vec<WorldPoint>| {
        it.windows(2)
            .map(|it| it[0].0.distance(it[1].0))
            .sum::<f32>() as u32
    };
    let points = spread(
        2 * TRIPS,
        samples.into_iter().max_by_key(span).map(|it| it[0]),
    )?;
    let rise = Vec3::Y * settings.walker_height().map_or(1.2, |_| 0.0);
    let placed = points
        .into_iter()
        .map(|it| nav_map.closest_point(WorldPoint(it.0 + rise), settings));
    Ok(placed.collect::<Result<_, _>>()?)
}

fn many_targets(nav_map: &NavMap, points: &[WorldPoint], settings: &Settings) -> String {
    let (starts, targets) = (&points[..STARTS], &points[STARTS..][..TARGETS]);
    let farthest = |from: &WorldPoint| {
        let costs = nav_map
            .path_costs(*from, targets, settings)
            .unwrap_or_default();
        let reachable = costs.into_iter().zip(targets).filter(|it| it.0.is_finite());
        let to = reachable
            .max_by_key(|it| it.0.to_bits())
            .map_or(*from, |it| *it.1);
        Request {
            from: *from,
            to,
            settings: *settings,
        }
    };
    let requests: Vec<_> = starts.iter().map(farthest).collect();
    let path = mean(&times(&requests, |it| it.answer_now(nav_map)));
    let nearest = mean(&times(starts, |it| {
        nav_map.path_to_nearest(*it, targets, settings)
    }));
    let costs = mean(&times(starts, |it| {
        nav_map.path_costs(*it, targets, settings)
    }));
    format!(
        "{} | {:.2} | {:.1}",
        duration(path),
        nearest / path,
        costs / path
    )
}

fn among_areas(nav_map: &NavMap, points: &[WorldPoint], settings: &Settings) -> String {
    let trip = |ends: &[WorldPoint]| Request {
        from: ends[0],
        to: ends[1],
        settings: *settings,
    };
    let requests: Vec<_> = points.chunks(2).map(trip).collect();
    let [costly, mixed, plain] = [COSTLY, MIXED, &[]].map(|costs| {
        let rng = &mut Rng::with_seed(2);
        let areas = (0..AREAS as u64)
            .zip(costs.iter().cycle())
            .map(|(id, cost)| {
                let (at, half_extents) = (
                    points[rng.usize(..points.len())],
                    DVec3::from([(); 3].map(|()| 1.0 + 2.0 * rng.f64())),
                );
                let cuboid = Collider::new(Shape::Box { half_extents }, DAffine3::IDENTITY);
                let aside = DVec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * 8.0;
                WorldArea {
                    id,
                    params: AreaParams {
                        name: AreaName::new("area"),
                        travel_cost: *cost,
                        ..AreaParams::default()
                    },
                    shape: Arc::new(AreaShape::new(&[cuboid]).unwrap_or_default()),
                    world_from_area: DAffine3::from_rotation_translation(
                        DQuat::from_rotation_y(rng.f64() * 6.3),
                        at.0.as_dvec3() + aside,
                    ),
                }
            });
        nav_map.set_areas(areas.collect());
        requests.iter().for_each(|it| drop(it.answer_now(nav_map)));
        let mut times = times(&requests, |it| it.answer_now(nav_map));
        times.sort_by(f64::total_cmp);
        [mean(&times), times[times.len() / 2]]
    });
    let ratios =
        |[mean, median]: [f64; 2]| format!("{:.1} ({:.1})", mean / plain[0], median / plain[1]);
    format!(
        "{} | {} | {}",
        duration(plain[0]),
        ratios(costly),
        ratios(mixed)
    )
}
