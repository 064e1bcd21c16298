//! Sorts the colliders, and the triangles of meshes, into the chunks that they touch.

use glam::{DAffine3, IVec3, Vec3};

use super::cell_axis::CellAxis;
use super::ground::HeightMapFill;
use super::scene::{RasterTask, Scene};
use super::solid::Solid;
use super::triangle::TriangleTransform;
use crate::bake::{Cancelled, Collider, Mesh, Shape};
use crate::exec::parallel::{
    IntoParallelIterator, IntoParallelRefIterator, ParallelIterator, ParallelSliceMut,
};
use crate::voxel::box_coords;

/// A mesh is divided between threads in batches of this many triangles.
const BATCH: usize = 4096;

/// Every batch, as the index of its collider and of its first triangle.
fn batches(scene: &Scene) -> impl Iterator<Item = (usize, usize)> {
    scene
        .colliders
        .iter()
        .enumerate()
        .flat_map(|(index, collider)| {
            let triangles = match &*collider.shape {
                _ if !collider.is_valid() => 0,
                Shape::Mesh(mesh) => mesh.triangles().len(),
                _ => 1,
            };
            (0..triangles)
                .step_by(BATCH)
                .map(move |first| (index, first))
        })
}

fn reaches_window(scene: &Scene, mesh: &Mesh, map_from_mesh: DAffine3) -> bool {
    let chunks = [CellAxis::chunks(scene.volume.probe()); 3];
    mesh.bounds().is_some_and(|bounds| {
        !CellAxis::block(chunks, bounds.transformed(map_from_mesh))
            .intersection(scene.window)
            .is_empty()
    })
}

/// The number of triangles in the meshes that reach the chunks to draw.
pub fn triangle_count(scene: &Scene) -> usize {
    let count = |collider: &Collider| match &*collider.shape {
        Shape::Mesh(mesh)
            if collider.is_valid()
                && reaches_window(
                    scene,
                    mesh,
                    scene.map_from_world * collider.world_from_shape,
                ) =>
        {
            mesh.triangles().len()
        }
        _ => 0,
    };
    scene.colliders.par_iter().map(count).sum()
}

/// As [`plan`], on this thread.
pub fn plan_serially(scene: &Scene) -> Result<Vec<RasterTask>, Cancelled> {
    let mut tasks = Vec::new();
    for (collider, first) in batches(scene) {
        plan_batch(scene, collider, first, &mut tasks)?;
    }
    tasks.sort_unstable();
    Ok(tasks)
}

/// Every task, sorted by chunk, in an order that depends only on the colliders.
pub fn plan(scene: &Scene) -> Result<Vec<RasterTask>, Cancelled> {
    let lists: Vec<Vec<RasterTask>> = Vec::from_iter(batches(scene))
        .into_par_iter()
        .try_fold(Vec::new, |mut tasks, (collider, first)| {
            plan_batch(scene, collider, first, &mut tasks).map(|()| tasks)
        })
        .collect::<Result<_, _>>()?;
    scene.progress.check()?;
    let mut tasks = lists.concat();
    drop(lists);
    tasks.par_sort_unstable();
    Ok(tasks)
}

fn plan_batch(
    scene: &Scene,
    index: usize,
    first: usize,
    tasks: &mut Vec<RasterTask>,
) -> Result<(), Cancelled> {
    scene.progress.check()?;
    let (chunks, reach) = (CellAxis::chunks(scene.volume.probe()), scene.volume.reach());
    let window = scene.window;
    let mut add = |chunk: IVec3, first: usize, count: u32| {
        let task = RasterTask {
            chunk: scene.chunk_dimensions.index(chunk) as u32,
            collider: index as u32,
            first: first as u32,
            count,
        };
        match tasks.last_mut() {
            Some(last)
                if (last.chunk, last.collider) == (task.chunk, task.collider)
                    && last.triangles().end == first
                    && !first.is_multiple_of(BATCH) =>
            {
                last.count += count;
            }
            _ => {
                tasks.push(task);
                if tasks.len().is_multiple_of(BATCH) {
                    // If this exceeds the memory limit, the next `progress.check()` fails.
                    let _ = scene.progress.claim(BATCH * size_of::<RasterTask>());
                }
            }
        }
    };
    let collider = &scene.colliders[index];
    let transform = scene.map_from_world * collider.world_from_shape;
    match &*collider.shape {
        Shape::Mesh(mesh) => {
            if !reaches_window(scene, mesh, transform) {
                return Ok(());
            }
            let to_map = TriangleTransform::new(transform);
            for (number, corners) in mesh.triangles().iter().enumerate().skip(first).take(BATCH) {
                scene.progress.check()?;
                if let Some(triangle) = to_map.place(corners.map(Vec3::as_dvec3)) {
                    triangle.visit_cells(chunks, window, |chunk, _| add(chunk, number, 1));
                }
            }
        }
        Shape::HeightMap(heights) => {
            if let Some(bounds) = HeightMapFill::new(heights, transform).bounds(reach) {
                let block = CellAxis::block([chunks; 3], bounds).intersection(window);
                box_coords(block.low, block.high).for_each(|chunk| add(chunk, 0, 0));
            }
        }
        _ => {
            if let Some(solid) = Solid::new(collider, scene.map_from_world, reach) {
                solid.visit_cells(chunks, window, |chunk| add(chunk, 0, 0));
            }
        }
    }
    Ok(())
}
