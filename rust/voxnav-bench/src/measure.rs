//! Times the default search and its peer on a map, and prints a row of the table.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use voxnav_bench::maps::{Map, Scenario};
use voxnav_bench::peer::Peer;
use voxnav_bench::subject::{Subject, default_search};
use voxnav_core::query::Outcome;
use voxnav_core::view::Layout;

use crate::options::Options;

/// Passes over the scenarios. Each scenario's time is its median, so one interruption doesn't count.
const PASSES: usize = 3;

pub fn print_header(options: &Options) {
    println!(
        "Times are over the first {} scenarios of each map, on one thread; lengths are over all.\n\
         The peer gets {} s a map, and the speed-up compares the scenarios that it began in that time.\n",
        options.count,
        options.peer_time.as_secs(),
    );
    println!(
        "| Map | First use | Median | Mean | 99th | Length over optimum: mean, worst | `pathfinding` mean (scenarios) | Speed-up |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
}

/// It returns the peer's times.
pub fn print_row(map: &Map, options: &Options) -> Result<Vec<f64>> {
    let subject = Subject::new(&map.solid, Layout::default());
    let search =
        |scenario: &Scenario| subject.search(scenario.start, scenario.goal, default_search());
    let timed = &map.scenarios[..options.count.min(map.scenarios.len())];
    let first_use = seconds(|| search(&timed[0]));

    let passes = [(); PASSES].map(|()| {
        timed
            .iter()
            .map(|scenario| seconds(|| search(scenario)))
            .collect::<Vec<_>>()
    });
    let times: Vec<_> = (0..timed.len())
        .map(|index| quantile(&passes.each_ref().map(|pass| pass[index]), 0.5))
        .collect();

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

    let peer = time_peer(map, timed, options)?;
    let comparison = match peer.len() {
        0 => "| ".into(),
        count => format!(
            "{} ({count}) | {:.0}×",
            duration(mean(&peer)),
            mean(&peer) / mean(&times[..count])
        ),
    };
    println!(
        "| {} | {} | {} | {} | {} | {:.3}, {:.3} | {comparison} |",
        map.name,
        duration(first_use),
        duration(quantile(&times, 0.5)),
        duration(mean(&times)),
        duration(quantile(&times, 0.99)),
        mean(&ratios),
        quantile(&ratios, 1.0),
    );
    Ok(peer)
}

/// The peer's times, for as many scenarios as it begins. One that is cut off counts as far as it got.
fn time_peer(map: &Map, scenarios: &[Scenario], options: &Options) -> Result<Vec<f64>> {
    let mut times = Vec::new();
    if options.peer_time.is_zero() {
        return Ok(times);
    }
    let peer = Peer::new(&map.solid);
    let deadline = Instant::now() + options.peer_time;
    for scenario in scenarios.iter().take_while(|_| Instant::now() < deadline) {
        let mut length = None;
        times.push(seconds(|| {
            length = peer.search(scenario.start, scenario.goal, deadline)
        }));
        let agrees = length.is_none_or(|length| (length - scenario.optimum).abs() < 0.01);
        ensure!(
            agrees,
            "{}: the peer's length for {scenario:?} is {length:?}",
            map.name
        );
    }
    Ok(times)
}

pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let began = Instant::now();
    black_box(work());
    began.elapsed().as_secs_f64()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let index = (sorted.len().saturating_sub(1) as f64 * share).round() as usize;
    sorted.get(index).copied().unwrap_or(f64::NAN)
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}
