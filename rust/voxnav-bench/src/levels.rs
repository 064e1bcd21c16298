//! Reads levels from OBJ files, and bakes them as a mapper that fits its volume does.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::{DAffine3, Vec3};
use voxnav_core::bake::{self, BakedMap, Collider, Mesh, Progress, Resolution, Shape, Volume};
use voxnav_core::map::Placement;

use crate::maps;

/// In metres.
pub const VOXEL_SIZE: f64 = 0.25;

/// The metres in a unit, for the public levels that are not in metres.
const SCALES: [(&str, f32); 2] = [("dutility", 0.125), ("zdm2", 0.125)];

pub struct Level {
    pub name: String,
    /// In metres. The corners run clockwise as seen from the front, as in Godot.
    pub triangles: Vec<[Vec3; 3]>,
}

/// The `.obj` files, by name, of the folder `levels` beside a folder of voxel maps.
pub fn list_beside(voxel_maps: &Path) -> Vec<PathBuf> {
    maps::files_of(&voxel_maps.join("../levels"), "obj")
}

pub fn load(file: &Path) -> Result<Level> {
    File::open(file)
        .map_err(Into::into)
        .and_then(|opened| parse(&maps::name_of(file), BufReader::new(opened)))
        .with_context(|| format!("can't read {}", file.display()))
}

/// Reads the text of an OBJ file. The level's name gives its scale.
pub fn parse(name: &str, mut text: impl BufRead) -> Result<Level> {
    let scale = SCALES.iter().find(|it| it.0 == name).map_or(1.0, |it| it.1);
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let (models, _) = tobj::load_obj_buf(&mut text, &options, |_| Ok(Default::default()))?;
    let triangles = models.iter().flat_map(|tobj::Model { mesh, .. }| {
        let corner = |index: u32| Vec3::from_slice(&mesh.positions[3 * index as usize..]) * scale;
        let (faces, _) = mesh.indices.as_chunks();
        // Godot's front faces wind the other way.
        faces.iter().map(move |&[a, b, c]| [a, c, b].map(corner))
    });
    let triangles: Vec<_> = triangles.collect();
    ensure!(!triangles.is_empty(), "it has no face");
    Ok(Level {
        name: name.into(),
        triangles,
    })
}

impl Level {
    /// The level as one two-sided mesh.
    pub fn collider(&self) -> Collider {
        let mesh = Mesh::new(self.triangles.clone(), true);
        Collider::new(Shape::Mesh(mesh), DAffine3::IDENTITY)
    }

    /// Bakes the level on the current thread pool.
    pub fn bake(&self) -> Result<(BakedMap, Placement)> {
        let colliders = [self.collider()];
        let resolution = Resolution {
            voxel_size: VOXEL_SIZE,
            probe_size: 0.0,
        };
        let volume = Volume::fitted(DAffine3::IDENTITY, &colliders, resolution)?;
        let baked = bake::rasterise_level(&colliders, &volume, &Progress::default())?;
        Ok((baked, Placement::new(volume.world_from_map())?))
    }
}
