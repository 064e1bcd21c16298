//! The command behind `cargo xtask bench`.

mod aircraft;
mod chart;
mod chosen;
mod crowds;
mod flyer;
mod harder;
mod measure;
mod obstacles;
mod options;
mod recast;
mod scaling;
mod tactics;
mod variants;
mod walkers;

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use chosen::Chosen;
use options::Options;
use voxnav_bench::exact;
use voxnav_bench::maps::Map;

fn main() -> ExitCode {
    match Options::parse().and_then(|options| run(&options)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    if let Some(folder) = &options.walkers {
        return walkers::print_tables(folder);
    }
    if let Some(folder) = &options.tactics {
        return tactics::print_table(folder);
    }
    if options.aircraft {
        return aircraft::print_table();
    }
    if options.crowds {
        return crowds::print_tables();
    }
    let chosen = Chosen::new(options)?;
    let maps = chosen.maps.iter().map(|source| source.load(options));
    if options.verify {
        return verify(maps);
    }
    if !chosen.levels.is_empty() {
        flyer::print_table(&chosen.levels, options)?;
        if chosen.maps.is_empty() {
            return Ok(());
        }
        println!();
    }
    measure::print_header(options);
    let (mut columns, mut moves, mut harder, mut means) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for map in maps {
        let map = map?;
        let (mean, peer_times) = measure::print_row(&map, options)?;
        means.push(mean);
        if options.only_search {
            continue;
        }
        harder.push(harder::row(&map, options.count)?);
        columns.extend((!peer_times.is_empty()).then(|| variants::measure(&map, &peer_times)));
        moves.extend((!map.scenarios.is_empty()).then(|| obstacles::row(&map, options.count)));
    }
    if let Some(file) = &options.chart {
        std::fs::write(file, chart::svg(&means)?)
            .with_context(|| format!("can't write {}", file.display()))?;
    }
    if options.only_search {
        return Ok(());
    }
    println!(
        "\nHarder requests, as times the mean of a point agent's plain one.\n\n{}\n{}",
        harder::HEADER,
        harder.join("\n")
    );
    if !columns.is_empty() {
        variants::print_table(&columns);
    }
    obstacles::print_table(&moves);
    scaling::print_table()
}

fn verify(maps: impl Iterator<Item = Result<Map>>) -> Result<()> {
    let mut wrong = 0;
    for map in maps {
        let map = map?;
        let mismatches = exact::mismatches(&map, &map.scenarios);
        mismatches.iter().for_each(|line| println!("{line}"));
        let count = map.scenarios.len();
        println!(
            "{}: {} of {count} lengths are as listed",
            map.name,
            count - mismatches.len()
        );
        wrong += mismatches.len();
    }
    ensure!(wrong == 0, "{wrong} lengths differ from the listed ones");
    Ok(())
}
