//! Crowds that cross a field of pillars, beside DetourCrowd.

use std::fmt::Write as _;
use std::time::Instant;

use anyhow::{Result, bail};
use cpu_time::ProcessTime;
use glam::Vec3;
use voxnav_bench::pillars::{Crossing, Field, TICK};
use voxnav_core::crowd::CrowdParams;
use voxnav_core::exec::Workers;
use voxnav_core::navmap::NavMap;
use voxnav_core::request::AgentType;

use crate::recast::Program;

const WARM_TICKS: u32 = 120;
const TICKS: u32 = 240;
/// The rows are measured in turn this often, and each keeps its fastest run.
const PASSES: usize = 2;

/// Times are in microseconds, for one agent and one tick.
#[derive(Clone, Copy)]
struct Run {
    cpu: f64,
    wall: f64,
    /// The agents' mean speed toward the target.
    progress: f64,
    bytes: Option<usize>,
}

fn per_agent(seconds: f64, field: &Field) -> f64 {
    1e6 * seconds / f64::from(TICKS) / field.starts.len() as f64
}

fn run_voxnav(field: &Field, nav_map: &NavMap, threads: usize) -> Result<Run> {
    let workers = Workers::new(threads)?;
    let mut crossing = field.begin(nav_map, workers.handle())?;
    let mean_distance = |crossing: &mut Crossing| {
        let distances = crossing
            .crowd()
            .positions()
            .map(|at| f64::from(at.distance(field.target)));
        distances.sum::<f64>() / field.starts.len() as f64
    };
    (0..WARM_TICKS).for_each(|_| crossing.step());
    let (before, cpu, wall) = (
        mean_distance(&mut crossing),
        ProcessTime::now(),
        Instant::now(),
    );
    (0..TICKS).for_each(|_| crossing.step());
    let [cpu, wall] = [cpu.elapsed(), wall.elapsed()].map(|it| per_agent(it.as_secs_f64(), field));
    Ok(Run {
        cpu,
        wall,
        progress: (before - mean_distance(&mut crossing)) / f64::from(TICKS as f32 * TICK),
        bytes: Some(crossing.memory_bytes()),
    })
}

fn run_detour(field: &Field, detour: &Program) -> Result<Run> {
    let CrowdParams {
        speed,
        acceleration,
        ..
    } = CrowdParams::default();
    let (Vec3 { x, y, z }, count) = (field.target, field.starts.len());
    let mut numbers =
        format!("{speed} {acceleration} {TICK} {WARM_TICKS} {TICKS} {x} {y} {z} {count}");
    for Vec3 { x, y, z } in &field.starts {
        write!(numbers, " {x} {y} {z}")?;
    }
    let [seconds, progress] = detour.run(&field.level, &field.settings, &numbers)?[..] else {
        bail!("DetourCrowd printed no result");
    };
    let cpu = per_agent(seconds, field);
    Ok(Run {
        cpu,
        wall: cpu,
        progress,
        bytes: None,
    })
}

pub fn print_tables() -> Result<()> {
    let [walkers, flyers, many] = [
        (10_000, AgentType::Walker),
        (10_000, AgentType::Flyer),
        (100_000, AgentType::Walker),
    ]
    .map(|(count, kind)| Field::new(count, kind));
    let (floor, air, wide) = (walkers.bake()?, flyers.bake()?, many.bake()?);
    let detour = Program::build("crowds/detour_crowd")?;
    type Row<'a> = (&'a str, usize, &'a dyn Fn() -> Option<Result<Run>>);
    let rows: [Row; 5] = [
        ("10,000 walkers", 1, &|| {
            Some(run_voxnav(&walkers, &floor, 1))
        }),
        ("10,000 walkers", 2, &|| {
            Some(run_voxnav(&walkers, &floor, 2))
        }),
        ("10,000 flyers", 1, &|| Some(run_voxnav(&flyers, &air, 1))),
        ("100,000 walkers", 1, &|| Some(run_voxnav(&many, &wide, 1))),
        ("DetourCrowd, 10,000", 1, &|| {
            Some(run_detour(&walkers, detour.as_ref()?))
        }),
    ];
    let mut best = [None::<Run>; 5];
    for _ in 0..PASSES {
        for ((.., measure), best) in rows.iter().zip(&mut best) {
            let runs = best.iter().copied().chain(measure().transpose()?);
            *best = runs.min_by(|a, b| a.wall.total_cmp(&b.wall));
        }
    }
    println!("| Crowd | Threads | CPU time an agent | Wall time an agent | Progress | Memory |");
    println!("|---|--:|--:|--:|--:|--:|");
    for ((name, threads, _), run) in rows.iter().zip(best) {
        if let Some(Run {
            cpu,
            wall,
            progress,
            bytes,
        }) = run
        {
            let memory = bytes.map_or(String::new(), |it| format!("{:.1} MB", it as f64 / 1e6));
            println!(
                "| {name} | {threads} | {cpu:.3} µs | {wall:.3} µs | {progress:.2} m/s | {memory} |"
            );
        }
    }
    let [Some(one), Some(two), Some(flying), Some(tenfold), peer] = best else {
        bail!("a row is missing");
    };
    match peer {
        Some(peer) => println!(
            "\nAgainst DetourCrowd, in CPU time: {:.1}× as fast on one thread, and {:.1}× on two.",
            peer.cpu / one.cpu,
            peer.cpu / two.cpu
        ),
        None => {
            println!("\nDetourCrowd is left out: it needs a C++ compiler and Recast's libraries.")
        }
    }
    println!(
        "Flyers take {:.2}× the time of walkers.",
        flying.cpu / one.cpu
    );
    let [few_bytes, many_bytes] = [one, tenfold].map(|it| it.bytes.unwrap_or_default() as f64);
    println!(
        "Ten times the walkers take {:.1}× the time and {:.1}× the memory.",
        10.0 * tenfold.cpu / one.cpu,
        many_bytes / few_bytes
    );
    println!(
        "Two threads are {:.2}× as fast as one.",
        one.wall / two.wall
    );
    Ok(())
}
