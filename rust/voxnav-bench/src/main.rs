//! The command behind `cargo xtask bench`.

mod chart;
mod harder;
mod measure;
mod obstacles;
mod options;
mod scaling;
mod variants;

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use options::Options;
use voxnav_bench::maps::{self, Map};
use voxnav_bench::{exact, generate};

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
    let maps = chosen_maps(options)?;
    if options.verify {
        return verify(maps);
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

fn chosen_maps(options: &Options) -> Result<Box<dyn Iterator<Item = Result<Map>> + '_>> {
    let folder = options.folder.clone().or_else(maps::shared_folder);
    let files = folder.as_deref().map(maps::list).unwrap_or_default();
    let names: Vec<String> = match files.is_empty() {
        true => generate::NAMES.map(String::from).into(),
        false => files.iter().map(|file| maps::name_of(file)).collect(),
    };
    match folder {
        _ if !files.is_empty() => {}
        Some(folder) if options.verify && options.folder.is_some() => bail!(
            "there is no .3dmap file in {}: give a folder that has some",
            folder.display()
        ),
        Some(folder) => println!(
            "There is no .3dmap file in {}: generating maps.",
            folder.display()
        ),
        None => println!("No folder of maps was given: generating some."),
    }
    for name in &options.maps {
        ensure!(
            names.contains(name),
            "there is no map `{name}`: choose from {}",
            names.join(", ")
        );
    }
    let chosen = (0..names.len())
        .filter(move |index| options.maps.is_empty() || options.maps.contains(&names[*index]));
    Ok(Box::new(chosen.map(move |index| match files.get(index) {
        Some(file) => maps::load(file),
        None => Ok(generate::map(index, options.count)),
    })))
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
