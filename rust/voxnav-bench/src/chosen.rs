//! Finds the levels and maps that the command line asks for, and says which are missing.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use voxnav_bench::maps::{self, Map};
use voxnav_bench::{generate, levels};

use crate::options::Options;

pub struct Chosen {
    pub levels: Vec<PathBuf>,
    pub maps: Vec<Source>,
}

/// A voxel map that is not in memory yet.
pub enum Source {
    File(PathBuf),
    /// An index into [`generate::NAMES`].
    Generated(usize),
}

impl Source {
    fn name(&self) -> String {
        match self {
            Self::File(file) => maps::name_of(file),
            Self::Generated(index) => generate::NAMES[*index].into(),
        }
    }

    pub fn load(&self, options: &Options) -> Result<Map> {
        match self {
            Self::File(file) => maps::load(file),
            Self::Generated(index) => Ok(generate::map(*index, options.count)),
        }
    }
}

impl Chosen {
    pub fn new(options: &Options) -> Result<Self> {
        let folder = options.folder.clone().or_else(maps::shared_folder);
        let mut levels = all_levels(folder.as_deref(), options)?;
        let mut maps = all_maps(folder.as_deref(), options)?;
        let level_names = levels.iter().map(|file| maps::name_of(file));
        let mut names: Vec<_> = level_names.chain(maps.iter().map(Source::name)).collect();
        names.sort();
        names.dedup();
        for name in &options.maps {
            ensure!(
                names.contains(name),
                "there is no map `{name}`: choose from {}",
                names.join(", ")
            );
        }
        let is_chosen = |name| options.maps.is_empty() || options.maps.contains(&name);
        levels.retain(|file| is_chosen(maps::name_of(file)));
        maps.retain(|source| is_chosen(source.name()));
        ensure!(
            options.chart.is_none() || !maps.is_empty(),
            "--chart draws the voxel maps, and these options leave them all out"
        );
        Ok(Self { levels, maps })
    }
}

fn all_levels(folder: Option<&Path>, options: &Options) -> Result<Vec<PathBuf>> {
    if options.verify || options.only_search {
        return Ok(Vec::new());
    }
    let files = folder.map(levels::list_beside).unwrap_or_default();
    if files.is_empty() {
        let place = folder.map_or("a folder of voxel maps".into(), |it| it.to_string_lossy());
        let reason = format!("there is no folder `levels` with .obj files beside {place}");
        ensure!(!options.only_levels, reason);
        println!("THE TABLE OF LEVELS IS LEFT OUT: {reason}.\n");
    }
    Ok(files)
}

fn all_maps(folder: Option<&Path>, options: &Options) -> Result<Vec<Source>> {
    if options.only_levels {
        return Ok(Vec::new());
    }
    let files = folder.map(maps::list).unwrap_or_default();
    match folder {
        _ if !files.is_empty() => return Ok(files.into_iter().map(Source::File).collect()),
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
    Ok((0..generate::NAMES.len()).map(Source::Generated).collect())
}
