//! Reads maps and scenarios in the format of Moving AI's voxel benchmarks.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use glam::IVec3;
use voxnav_core::voxel::{BitGrid, Dimensions, Voxel};

pub struct Map {
    pub name: String,
    pub solid: BitGrid,
    pub scenarios: Vec<Scenario>,
}

#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    pub start: Voxel,
    pub goal: Voxel,
    /// The shortest length for a point that moves to 26 neighbours and cuts no corner.
    pub optimum: f64,
}

/// The public benchmark maps, if they are under `$VOXNAV_SHARED` or in `shared` beside the repository.
pub fn shared_folder() -> Option<PathBuf> {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    let shared = std::env::var_os("VOXNAV_SHARED").map_or_else(beside, PathBuf::from);
    shared.join("data/voxel").canonicalize().ok()
}

/// The `.3dmap` files of a folder, by name.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    files_of(folder, "3dmap")
}

pub fn files_of(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|ending| ending == extension));
    files.sort();
    files
}

pub fn name_of(file: &Path) -> String {
    file.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// Reads `NAME.3dmap` and the `NAME.3dscen` or `NAME.3dmap.3dscen` beside it.
pub fn load(file: &Path) -> Result<Map> {
    let solid = parse_file(file, parse_map)?;
    let published = Some(file.with_extension("3dmap.3dscen")).filter(|file| file.exists());
    let scenarios = published.unwrap_or_else(|| file.with_extension("3dscen"));
    Ok(Map {
        name: name_of(file),
        scenarios: parse_file(&scenarios, |text| parse_scenarios(text, &solid))?,
        solid,
    })
}

fn parse_file<T>(file: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let parsed = fs::read_to_string(file)
        .map_err(Into::into)
        .and_then(|text| parse(&text));
    parsed.with_context(|| format!("can't read {}", file.display()))
}

/// The words of each line that has any, with its number.
fn lines(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let lines = text.trim_start_matches('\u{feff}').lines();
    let words = lines.map(|line| line.split_whitespace().collect::<Vec<_>>());
    (1..).zip(words).filter(|(_, words)| !words.is_empty())
}

fn triple(line: usize, words: &[&str]) -> Result<IVec3> {
    match words
        .iter()
        .map(|word| word.parse().ok())
        .collect::<Vec<_>>()[..]
    {
        [Some(x), Some(y), Some(z)] => Ok(IVec3::new(x, y, z)),
        _ => bail!(
            "line {line} has `{}` where three whole numbers belong",
            words.join(" ")
        ),
    }
}

pub fn parse_map(text: &str) -> Result<BitGrid> {
    let mut lines = lines(text);
    let header = lines.next().filter(|(_, words)| words[0] == "voxel");
    let (line, words) = header.context("the first line must be `voxel X Y Z`")?;
    let dimensions = Dimensions::new(triple(line, &words[1..])?)?;
    let voxels = lines.map(|(line, words)| {
        let at = triple(line, &words)?;
        ensure!(
            dimensions.contains(at),
            "line {line}: {at} is outside the map"
        );
        Ok(Voxel(at))
    });
    Ok(BitGrid::from_voxels(
        dimensions,
        voxels.collect::<Result<Vec<_>>>()?,
    ))
}

pub fn parse_scenarios(text: &str, solid: &BitGrid) -> Result<Vec<Scenario>> {
    let scenarios = lines(text).skip(2).map(|(line, words)| {
        let optimum = words
            .get(6)
            .and_then(|word| word.parse().ok())
            .filter(|length| (0.0..f64::INFINITY).contains(length));
        let optimum =
            optimum.with_context(|| format!("line {line} must be `sx sy sz gx gy gz length`"))?;
        let (start, goal) = (
            Voxel(triple(line, &words[..3])?),
            Voxel(triple(line, &words[3..6])?),
        );
        for end in [start, goal] {
            let is_free = solid.dimensions().contains(end.0) && !solid.get(end);
            ensure!(
                is_free,
                "line {line}: {} is not a free voxel of the map",
                end.0
            );
        }
        Ok(Scenario {
            start,
            goal,
            optimum,
        })
    });
    let scenarios: Vec<_> = scenarios.collect::<Result<_>>()?;
    ensure!(
        scenarios.iter().any(|scenario| scenario.optimum > 0.0),
        "it has no scenario of any length after its two header lines"
    );
    Ok(scenarios)
}
