//! Handles geometry on or just beyond a volume's border, which an agent inside could touch or stand
//! on.
//!
//! Geometry beyond a side blocks the voxels along that side. A floor needs its true height, so the
//! volume is first extended down to include a floor that lies just under it.

use glam::{DAffine3, DVec3, IVec3};

use super::cell_axis::CellBox;
use super::plan;
use super::rasteriser::ChunkRasteriser;
use super::scene::Scene;
use crate::bake::{Bounds, Cancelled, Collider, Detail, Progress, Volume};
use crate::exec::parallel::{ParallelIterator, ParallelSlice};
use crate::voxel::{BitGrid, Brick, Chunk, Dimensions};

/// One layer of cells perpendicular to `axis`, with a cell for each column of the volume. Along
/// that axis the layer begins at `low` and is `depth` thick, in voxels.
struct BorderLayer {
    axis: usize,
    low: f64,
    depth: f64,
}

impl BorderLayer {
    /// The cells that colliders enter, in the chunks under `window`.
    fn draw(
        &self,
        colliders: &[Collider],
        volume: &Volume,
        window: CellBox,
        progress: &Progress,
    ) -> Result<BitGrid, Cancelled> {
        let along = DVec3::AXES[self.axis];
        let size = with(volume.dimensions().size(), self.axis, 1);
        let dimensions = Dimensions::new(size).expect("a layer of a valid volume is valid");
        let map_from_layer_volume = DAffine3::from_translation(along * self.low)
            * DAffine3::from_scale(DVec3::ONE + along * (self.depth - 1.0));
        let layer_volume = Volume::of_map(
            dimensions,
            volume.world_from_map() * map_from_layer_volume,
            volume.probe().min(1.0),
        );
        let mut scene = Scene::new(colliders, &layer_volume, progress);
        scene.window = CellBox::new(
            with(window.low, self.axis, 0),
            with(window.high, self.axis, 0),
        );
        let tasks = plan::plan(&scene)?;
        let chunks = tasks
            .par_chunk_by(|a, b| a.chunk == b.chunk)
            .map_init(
                || ChunkRasteriser::new(&scene, None),
                |rasteriser, tasks| {
                    Ok((
                        scene.chunk_of(tasks),
                        rasteriser.draw_all(tasks, |_| {})?.voxels,
                    ))
                },
            )
            .collect::<Result<Vec<_>, Cancelled>>()?;
        let mut cells = BitGrid::empty(dimensions);
        chunks
            .into_iter()
            .for_each(|(at, chunk)| cells.set_chunk(at, chunk));
        Ok(cells)
    }
}

fn with(mut at: IVec3, axis: usize, value: i32) -> IVec3 {
    at[axis] = value;
    at
}

/// `volume`, extended down if geometry lies just under it in a column whose lowest voxel is free.
pub fn lowered_to_floor(
    colliders: &[Collider],
    volume: &Volume,
    progress: &Progress,
) -> Result<Volume, Cancelled> {
    let everywhere = CellBox::new(
        IVec3::ZERO,
        (volume.dimensions().size() - 1) >> Chunk::SHIFT,
    );
    let draw = |low, depth| {
        BorderLayer {
            axis: 1,
            low,
            depth,
        }
        .draw(colliders, volume, everywhere, progress)
    };
    let under = draw(-volume.border(), volume.border())?;
    if under.chunks().is_empty() || draw(0.0, 1.0)?.includes(&under) {
        return Ok(*volume);
    }
    let Bounds { low, high } = volume.bounds();
    Ok(volume
        .part(Bounds::new(low.with_y(-volume.border()), high))
        .unwrap_or(*volume))
}

/// Blocks the outermost voxels of `solid`, in the chunks of `window`, that have a collider just beyond
/// them. They are whole cubes, as no polygon describes that collider.
pub(super) fn close(
    (solid, detail): (&mut BitGrid, &mut Detail),
    colliders: &[Collider],
    volume: &Volume,
    window: CellBox,
    progress: &Progress,
) -> Result<(), Cancelled> {
    let (size, depth) = (volume.dimensions().size(), volume.border());
    for axis in 0..3 {
        for (layer, low) in [(0, -depth), (size[axis] - 1, size[axis].into())] {
            if !(window.low[axis]..=window.high[axis]).contains(&(layer >> Chunk::SHIFT)) {
                continue;
            }
            let beyond =
                BorderLayer { axis, low, depth }.draw(colliders, volume, window, progress)?;
            for (index, cells) in beyond.chunks().iter() {
                let at = with(
                    beyond.chunk_dimensions().coords(index),
                    axis,
                    layer >> Chunk::SHIFT,
                );
                let moved = |bits: &Brick, to: i32| {
                    let mut moved = Brick::EMPTY;
                    bits.ones().for_each(|bit| moved.set(with(bit, axis, to)));
                    moved
                };
                let bricks = moved(cells.occupied(), layer >> Brick::SHIFT);
                let closed = Chunk::patched(solid.chunk(at), bricks, |brick| {
                    let own = *solid.brick(at * 8 + brick);
                    match own.is_full() {
                        true => own,
                        false => own | moved(cells.brick(with(brick, axis, 0)), layer),
                    }
                });
                solid.set_chunk(at, closed);
                detail.mark_cubes(at, bricks, |brick| {
                    moved(cells.brick(with(brick, axis, 0)), layer)
                });
            }
        }
    }
    Ok(())
}
