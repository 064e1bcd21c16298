//! The table of levels: the default flyer on real geometry, with a point beside it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use voxnav_bench::levels::{self, VOXEL_SIZE};
use voxnav_bench::pairs;
use voxnav_bench::peer::Peer;
use voxnav_bench::subject::{Subject, default_search};
use voxnav_core::exec::Workers;
use voxnav_core::request::{Outcome, Settings};
use voxnav_core::store::{self, StoredMap};
use voxnav_core::view::Layout;
use voxnav_core::voxel::Voxel;

use crate::measure::{PASSES, duration, mean, quantile, run_peer, seconds, speed_up, times};
use crate::options::Options;

const HEADER: &str = "\
| Level | Bake | Map memory | On disk | First use: flyer | First use: point | Flyer's view | Flyer: median | Mean | 99th | Point: mean | Length over the peer's | Against `pathfinding` |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|";

pub fn print_table(files: &[PathBuf], options: &Options) -> Result<()> {
    println!(
        "Levels at {VOXEL_SIZE} m, for a flyer of radius {} m and for a point, on one thread. Both fly between {}\n\
pairs of points that are 1 to 2 m from a surface. The peer searches the voxels where the flyer fits,\n\
for {} s a level. Lengths compare the pairs that it finished, and a speed-up those that it began;\n\
their numbers are in brackets.\n\n{HEADER}",
        Settings::default().agent_radius,
        options.count,
        options.peer_time.as_secs_f64()
    );
    for file in files {
        let row = row(file, options).with_context(|| format!("in {}", file.display()))?;
        println!("{row}");
    }
    Ok(())
}

fn row(file: &Path, options: &Options) -> Result<String> {
    let (level, pool) = (levels::load(file)?, Workers::new(1)?);
    let (baked, placement) = pool.run(|| level.bake())?;
    let bake_time = times(&[()], |()| pool.run(|| level.bake()))[0];
    let stored = StoredMap {
        is_from_version_1: false,
        map: Arc::new(baked),
        anchor_from_map: placement.world_from_map(),
        settings: 0,
        level: None,
    };

    let (flyer, point) = (Settings::default(), default_search());
    let unused = || Subject::placed(stored.map.clone(), placement, Layout::default());
    let subject = unused();
    let view = subject.nav_map().view(&flyer)?;
    let pairs = pairs::draw(&level, placement, view.blocked(), options.count)?;
    let first_use = |settings| {
        let passes = [(); PASSES].map(|()| {
            let (subject, [start, goal]) = (unused(), pairs[0]);
            seconds(|| subject.search(start, goal, settings))
        });
        quantile(&passes, 0.5)
    };
    let first_uses = [flyer, point].map(first_use);

    let (own, lengths) = fly(&subject, &pairs, flyer)?;
    let (point_times, _) = fly(&subject, &pairs, point)?;
    let (mut peer_times, mut peer_lengths) = (Vec::new(), Vec::new());
    if !options.peer_time.is_zero() {
        let peer = Peer::new(view.blocked());
        (peer_times, peer_lengths) = run_peer(&pairs, options, |&[start, goal], deadline| {
            peer.search(start, goal, deadline)
        });
    }
    Ok(format!(
        "| {} | {} | {} | {} | {} | {} | {} | {} | {} | {} | {} | {} | {} |",
        level.name,
        duration(bake_time),
        megabytes(stored.map.memory_bytes()),
        megabytes(store::encode(&stored)?.len()),
        duration(first_uses[0]),
        duration(first_uses[1]),
        megabytes(view.memory_bytes()),
        duration(quantile(&own, 0.5)),
        duration(mean(&own)),
        duration(quantile(&own, 0.99)),
        duration(mean(&point_times)),
        length_ratio(&lengths, &peer_lengths),
        speed_up(&peer_times, &own)
    ))
}

/// The time for each pair, and the length of its path in metres. Each pair must have a path.
fn fly(
    subject: &Subject,
    pairs: &[[Voxel; 2]],
    settings: Settings,
) -> Result<(Vec<f64>, Vec<f64>)> {
    let search = |&[start, goal]: &[Voxel; 2]| subject.search(start, goal, settings);
    let lengths = pairs.iter().map(|pair| {
        let answer = search(pair);
        ensure!(
            answer.outcome == Outcome::Found,
            "from voxel {} to {} at a radius of {} m: {}",
            pair[0].0,
            pair[1].0,
            settings.agent_radius,
            answer.outcome
        );
        Ok(f64::from(answer.length))
    });
    let lengths = lengths.collect::<Result<_>>()?;
    Ok((times(pairs, search), lengths))
}

/// The mean ratio over the pairs that the peer finished, and their number.
fn length_ratio(metres: &[f64], peer_voxels: &[Option<f64>]) -> String {
    let ratios: Vec<_> = (metres.iter().zip(peer_voxels))
        .filter_map(|(own, peer)| peer.map(|voxels| own / (voxels * VOXEL_SIZE)))
        .collect();
    match ratios.len() {
        0 => String::new(),
        count => format!("{:.3} ({count})", mean(&ratios)),
    }
}

fn megabytes(bytes: usize) -> String {
    format!("{:.2} MB", bytes as f64 / 1e6)
}
