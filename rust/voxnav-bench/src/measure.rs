//! Times the default and the exact search and their peers on a map, and prints a row of the table.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use voxnav_bench::flat::Flat;
use voxnav_bench::maps::{Map, Scenario};
use voxnav_bench::peer::Peer;
use voxnav_bench::subject::{Subject, default_search, exact_search};
use voxnav_core::request::Outcome;
use voxnav_core::view::Layout;
use voxnav_core::voxel::Voxel;

use crate::options::Options;

/// Passes over the scenarios. Each scenario's time is its median, so one interruption doesn't count.
pub const PASSES: usize = 3;

/// A map's mean times: VoxNav's, the flat-array A*'s and `pathfinding`'s.
pub struct Means {
    pub name: String,
    pub seconds: [f64; 3],
}

pub fn print_header(options: &Options) {
    println!(
        "Voxel maps, for a point: the radius is 0.\n\
Times are over the first {} scenarios of each map, on one thread; lengths are over all.\n\
Each peer gets {} s a map, and a speed-up compares the scenarios that it began in that time, whose\nnumber is in brackets.\n",
        options.count,
        options.peer_time.as_secs_f64()
    );
    println!(
        "| Map | First use | Median | Mean | 99th | Expansions | Length over optimum: mean, 99.9th, worst | Against `pathfinding` | Against flat A* | Exact search against flat A* |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
}

/// Prints a map's row. Returns its means, and the times of the `pathfinding` crate.
pub fn print_row(map: &Map, options: &Options) -> Result<(Means, Vec<f64>)> {
    let subject = Subject::new(&map.solid, Layout::default());
    let search =
        |scenario: &Scenario| subject.search(scenario.start, scenario.goal, default_search());
    let timed = &map.scenarios[..options.count.min(map.scenarios.len())];
    let first_use = seconds(|| search(&timed[0]));
    let own = times(timed, search);
    let expansions =
        timed.iter().map(|it| search(it).effort.closed).sum::<u64>() / timed.len() as u64;
    let mut ratios = Vec::new();
    for scenario in map
        .scenarios
        .iter()
        .filter(|scenario| scenario.optimum > 0.0)
    {
        let answer = search(scenario);
        ensure!(
            answer.outcome == Outcome::Found,
            "{}: {scenario:?}: {}",
            map.name,
            answer.outcome
        );
        ratios.push(f64::from(answer.length) / scenario.optimum);
    }
    let (mut library, mut flat) = (Vec::new(), Vec::new());
    if !options.peer_time.is_zero() {
        let peer = Peer::new(&map.solid);
        library = time_peer(map, timed, options, |start, goal, deadline| {
            peer.search(start, goal, deadline)
        })?;
        let mut baseline = Flat::new(&peer);
        flat = time_peer(map, timed, options, |start, goal, deadline| {
            baseline.search(start, goal, deadline)
        })?;
    }
    let exact: Vec<_> = timed[..flat.len()]
        .iter()
        .map(|it| seconds(|| subject.search(it.start, it.goal, exact_search())))
        .collect();
    println!(
        "| {} | {} | {} | {} | {} | {expansions} | {:.3}, {:.3}, {:.3} | {} | {} | {} |",
        map.name,
        duration(first_use),
        duration(quantile(&own, 0.5)),
        duration(mean(&own)),
        duration(quantile(&own, 0.99)),
        mean(&ratios),
        quantile(&ratios, 0.999),
        quantile(&ratios, 1.0),
        speed_up(&library, &own),
        speed_up(&flat, &own),
        speed_up(&flat, &exact)
    );
    Ok((
        Means {
            name: map.name.clone(),
            seconds: [mean(&own), mean(&flat), mean(&library)],
        },
        library,
    ))
}

/// How many times faster VoxNav is over the cases that a peer began, and their number.
pub fn speed_up(peer: &[f64], own: &[f64]) -> String {
    match mean(peer) / mean(&own[..peer.len()]) {
        _ if peer.is_empty() => String::new(),
        ratio => format!("{ratio:.0$}× ({1})", usize::from(ratio < 10.0), peer.len()),
    }
}

/// A peer's time and length for each case that it starts. A search that is cut off counts with the
/// time that it had used, and has no length.
pub fn run_peer<C>(
    cases: &[C],
    options: &Options,
    mut search: impl FnMut(&C, Instant) -> Option<f64>,
) -> (Vec<f64>, Vec<Option<f64>>) {
    let deadline = Instant::now() + options.peer_time;
    let begun = cases.iter().take_while(|_| Instant::now() < deadline);
    begun
        .map(|case| {
            let mut length = None;
            (seconds(|| length = search(case, deadline)), length)
        })
        .unzip()
}

/// The times of [`run_peer`], if its lengths are the listed ones.
fn time_peer(
    map: &Map,
    scenarios: &[Scenario],
    options: &Options,
    mut search: impl FnMut(Voxel, Voxel, Instant) -> Option<f64>,
) -> Result<Vec<f64>> {
    let (times, lengths) = run_peer(scenarios, options, |it, deadline| {
        search(it.start, it.goal, deadline)
    });
    for (scenario, length) in scenarios.iter().zip(lengths) {
        ensure!(
            length.is_none_or(|length| (length - scenario.optimum).abs() < 0.01),
            "{}: from {} to {} a peer's length is {}, not {}: correct the scenario",
            map.name,
            scenario.start.0,
            scenario.goal.0,
            length.unwrap_or_default(),
            scenario.optimum
        );
    }
    Ok(times)
}

/// The time of each case.
pub fn times<C, T>(cases: &[C], work: impl Fn(&C) -> T) -> Vec<f64> {
    let passes = [(); PASSES].map(|()| {
        cases
            .iter()
            .map(|case| seconds(|| work(case)))
            .collect::<Vec<_>>()
    });
    (0..cases.len())
        .map(|index| quantile(&passes.each_ref().map(|pass| pass[index]), 0.5))
        .collect()
}

pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let began = Instant::now();
    black_box(work());
    began.elapsed().as_secs_f64()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let index = (sorted.len().saturating_sub(1) as f64 * share).round() as usize;
    sorted.get(index).copied().unwrap_or(f64::NAN)
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}
