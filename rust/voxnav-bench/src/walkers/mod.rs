//! The tables of walkers: beside Detour, in many sizes, and on a large map.

mod detour;
mod large;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use glam::{Vec3, Vec3Swizzles};
use voxnav_bench::levels::{self, Level, VOXEL_SIZE};
use voxnav_bench::maps;
use voxnav_bench::subject::Subject;
use voxnav_core::bake::BakedMap;
use voxnav_core::exec::Workers;
use voxnav_core::floor::Floors;
use voxnav_core::map::Placement;
use voxnav_core::request::{AgentType, Answer, Outcome, Request, Settings};
use voxnav_core::view::Layout;
use voxnav_core::voxel::WorldPoint;

use self::detour::Detour;
use crate::measure::{PASSES, duration, mean, quantile, seconds, times};

const PAIRS: usize = 1000;
const SIZES: usize = 100;

const PEER_HEADER: &str = "\
| Level | Bake + floor | Recast | Path | Detour | Ratio | Length | Found |
|---|--:|--:|--:|--:|--:|--:|--:|";
const SIZES_HEADER: &str = "\
| Level | Floor's memory | First path: new radius | New height too | 100 radii: time | Memory | 100 radii and heights: time | Memory |
|---|--:|--:|--:|--:|--:|--:|--:|";

fn walker() -> Settings {
    Settings {
        agent_type: AgentType::Walker,
        ..Settings::default()
    }
}

fn answer(subject: &Subject, [from, to]: [Vec3; 2], settings: Settings) -> Answer {
    let [from, to] = [from, to].map(WorldPoint);
    Request { from, to, settings }.answer_now(subject.nav_map())
}

fn floors(subject: &Subject) -> Result<Floors> {
    subject
        .nav_map()
        .floors(&walker())?
        .context("a walker has floors")
}

pub fn print_tables(folder: &Path) -> Result<()> {
    let files = maps::files_of(folder, "obj");
    ensure!(!files.is_empty(), "{} has no .obj file", folder.display());
    let levels: Vec<_> = files
        .iter()
        .map(|file| Baked::new(levels::load(file)?))
        .collect::<Result<_>>()?;
    match Detour::build()? {
        None => println!("Detour is left out: it needs a C++ compiler and Debian's librecast-dev."),
        Some(detour) => {
            println!(
                "The default walker at {VOXEL_SIZE} m, on one thread, between {PAIRS} pairs of points of Recast's mesh.\n\
                 Times and lengths are for the pairs that both find. \"Found\" is of those that Detour finds.\n\n{PEER_HEADER}"
            );
            for level in &levels {
                println!("{}", level.beside(&detour)?);
            }
        }
    }
    println!(
        "\nRadii of 0.2 to 0.6 m, and heights of 1.4 to 2.1 m. A first path is in times a later one, and 100 sizes are\n\
         in times one size, from a new bake on.\n\n{SIZES_HEADER}"
    );
    for level in &levels {
        println!("{}", level.in_sizes()?);
    }
    large::print_table()
}

struct Baked {
    level: Level,
    map: Arc<BakedMap>,
    placement: Placement,
}

impl Baked {
    fn new(level: Level) -> Result<Self> {
        let (map, placement) = level.bake()?;
        Ok(Self {
            level,
            map: Arc::new(map),
            placement,
        })
    }

    /// The map, with nothing derived from it yet.
    fn unused(&self) -> Subject {
        Subject::placed(self.map.clone(), self.placement, Layout::default())
    }

    fn beside(&self, detour: &Detour) -> Result<String> {
        let (peer, pool) = (detour.run(&self.level, &walker(), PAIRS)?, Workers::new(1)?);
        let bake = times(&[()], |()| pool.run(|| self.level.bake()))[0];
        let floor = times(&[()], |()| {
            let floors = floors(&self.unused()).ok()?;
            Some(
                floors
                    .floor_map()
                    .tiles()
                    .map(|tile| floors.cells_of(tile).count())
                    .sum::<usize>(),
            )
        });
        let subject = self.unused();
        let (mut own, mut its, mut lengths, mut routes) = (Vec::new(), Vec::new(), [0.0; 2], 0);
        for trip in &peer.trips {
            let (Some(length), found) = (trip.length, answer(&subject, trip.ends, walker())) else {
                continue;
            };
            routes += 1;
            if found.outcome == Outcome::Found {
                let legs = found
                    .path
                    .windows(2)
                    .map(|leg| (leg[1].position.0 - leg[0].position.0).xz().length());
                lengths = [
                    lengths[0] + f64::from(legs.sum::<f32>()),
                    lengths[1] + length,
                ];
                own.extend(times(&[trip.ends], |ends| {
                    answer(&subject, *ends, walker())
                }));
                its.push(trip.seconds);
            }
        }
        Ok(format!(
            "| {} | {} + {} | {} | {} | {} | {:.2} | {:.3} | {:.1}% |",
            self.level.name,
            duration(bake),
            duration(floor[0]),
            duration(peer.bake_seconds),
            duration(mean(&own)),
            duration(mean(&its)),
            mean(&own) / mean(&its),
            lengths[0] / lengths[1],
            100.0 * own.len() as f64 / f64::from(routes),
        ))
    }

    /// Pairs of points with a path between them, which are spread over the largest floors.
    fn pairs(&self) -> Result<Vec<[Vec3; 2]>> {
        let (subject, mut rng) = (self.unused(), Rng::with_seed(1));
        let mut point = || {
            let corners = self.level.triangles[rng.usize(..self.level.triangles.len())];
            let near = WorldPoint(corners.iter().sum::<Vec3>() / 3.0);
            let nav_map = subject.nav_map();
            let first = nav_map.closest_point(near, &walker()).ok()?;
            let mut random = || {
                nav_map
                    .random_reachable_point(first, 1e4, &walker(), || rng.f32())
                    .ok()
            };
            Some([random()?.0, random()?.0]).filter(|[from, to]| from.distance(*to) > 10.0)
        };
        let pairs: Vec<_> = (0..100 * PAIRS)
            .filter_map(|_| point())
            .take(PAIRS)
            .collect();
        ensure!(
            pairs.len() == PAIRS,
            "{} has too little floor",
            self.level.name
        );
        Ok(pairs)
    }

    fn in_sizes(&self) -> Result<String> {
        let (pairs, mut rng) = (self.pairs()?, Rng::with_seed(2));
        let sized = [(); SIZES].map(|()| Settings {
            agent_radius: 0.2 + 0.4 * rng.f32(),
            agent_height: 1.4 + 0.7 * rng.f32(),
            ..walker()
        });
        let radii = sized.map(|it| Settings {
            agent_radius: it.agent_radius,
            ..walker()
        });
        // Each walker asks for as many paths as a minute of a game might take.
        let crowd = |sizes: &[Settings]| {
            let runs = [(); PASSES].map(|()| {
                let (subject, asked) = (
                    self.unused(),
                    pairs.iter().cycle().zip(sizes.iter().cycle()),
                );
                let time = seconds(|| {
                    asked
                        .take(60 * SIZES)
                        .for_each(|(ends, size)| drop(answer(&subject, *ends, *size)))
                });
                (
                    time,
                    floors(&subject).map_or(0, |it| it.floor_map().memory_bytes()),
                )
            });
            (quantile(&runs.map(|run| run.0), 0.5), runs[0].1 as f64)
        };
        let first_path = |sizes: &[Settings]| {
            let subject = self.unused();
            pairs
                .iter()
                .for_each(|ends| drop(answer(&subject, *ends, walker())));
            let twice = |(ends, size): (&[Vec3; 2], &Settings)| {
                [(); 2].map(|()| seconds(|| answer(&subject, *ends, *size)))
            };
            let all: Vec<_> = pairs.iter().zip(sizes).map(twice).collect();
            all.iter().map(|it| it[0]).sum::<f64>() / all.iter().map(|it| it[1]).sum::<f64>()
        };
        let [one, by_radius, by_both] = [&[walker()][..], &radii, &sized].map(crowd);
        Ok(format!(
            "| {} | {:.2} MB | {:.1} | {:.1} | {:.2} | {:.2} | {:.2} | {:.2} |",
            self.level.name,
            one.1 / 1e6,
            first_path(&radii),
            first_path(&sized),
            by_radius.0 / one.0,
            by_radius.1 / one.1,
            by_both.0 / one.0,
            by_both.1 / one.1,
        ))
    }
}
