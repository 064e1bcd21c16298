//! The background work of a stream: it takes the level's changes, and bakes and drops tiles.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::IVec3;

use super::level::{BodyId, Level};
use super::range::Cluster;
use crate::bake::{self, BakedMap, Bounds, Collider, Progress, RasteriseError, Volume};
use crate::exec::parallel;
use crate::links;
use crate::tiled::window::{TileBox, Window};

/// A round bakes no more new tiles once it has taken this long, so that a change need not wait long.
const ROUND_TIME: Duration = Duration::from_millis(6);

pub(super) struct Round {
    pub level: Level,
    pub bodies: Vec<(BodyId, Vec<Collider>)>,
    /// Boxes of the grid to bake again, whatever has changed.
    pub stale: Vec<Bounds>,
    /// Each window, with the anchors that it is for.
    pub windows: Vec<(Window, Cluster)>,
    /// In voxels.
    pub probe: f64,
    pub has_sources: bool,
    /// Whether it goes on until no tile is missing.
    pub is_thorough: bool,
}

pub(super) struct Baked {
    pub level: Level,
    /// The box round each body that has changed.
    pub bodies: Vec<(BodyId, Bounds)>,
    pub windows: Vec<Window>,
    /// Why some tiles could not be baked. They are left unknown.
    pub refusal: Option<RasteriseError>,
}

impl Round {
    pub fn run(mut self, progress: &Progress) -> Baked {
        let began = Instant::now();
        let bodies = (std::mem::take(&mut self.bodies).into_iter())
            .filter_map(|(id, colliders)| {
                Some((id, self.level.set(id, colliders, &mut self.stale)?))
            })
            .collect();
        let mut refusal = None;
        let windows = (self.windows.iter())
            .map(|(window, cluster)| self.updated(window, cluster, (began, progress), &mut refusal))
            .collect();
        Baked {
            level: self.level,
            bodies,
            windows,
            refusal,
        }
    }

    fn updated(
        &self,
        window: &Window,
        cluster: &Cluster,
        (began, progress): (Instant, &Progress),
        refusal: &mut Option<RasteriseError>,
    ) -> Window {
        let (mut baked, first) = (
            BakedMap::clone(&window.baked).with_sources(self.has_sources),
            window.tiles.low,
        );
        let known: Vec<_> = window.tiles.tiles().filter(|at| window.has(*at)).collect();
        let (mut stale, dropped): (Vec<_>, Vec<_>) =
            known.into_iter().partition(|at| cluster.keeps(*at));
        dropped.iter().for_each(|at| baked.drop_tile(*at - first));
        let reach = cluster.tiles.grown(IVec3::splat(2)).bounds();
        let changes: Vec<_> = self.stale.iter().filter(|it| it.overlaps(reach)).collect();
        stale.retain(|at| changes.iter().any(|it| it.overlaps(self.reach_of(*at))));
        // Stale tiles are served as soon as possible, so most new ones wait for the next round.
        let is_urgent = !stale.is_empty() && !self.is_thorough;
        let mut bake = |tiles: &[IVec3]| {
            let outcome = self.bake(&mut baked, window, tiles);
            if let Err(error) = outcome {
                tiles.iter().for_each(|at| baked.drop_tile(*at - first));
                *refusal = Some(error);
            }
            outcome.is_ok() && progress.check().is_ok()
        };
        bake(&stale);
        let missing =
            cluster.wanted(|at| window.tiles.holds(TileBox::of_tile(at)) && !window.has(at));
        let columns: Vec<_> = missing.chunk_by(|a, b| (a.x, a.z) == (b.x, b.z)).collect();
        for batch in columns.chunks(parallel::current_num_threads()) {
            if !bake(&batch.concat())
                || !self.is_thorough && (is_urgent || began.elapsed() > ROUND_TIME)
            {
                break;
            }
        }
        let baked = links::renew_tiles(baked, &window.baked, progress);
        Window {
            tiles: window.tiles,
            baked: baked.map_or_else(|_| window.baked.clone(), Arc::new),
        }
    }

    /// The box that a shape must enter to have an effect on a tile.
    fn reach_of(&self, tile: IVec3) -> Bounds {
        TileBox::of_tile(tile)
            .bounds()
            .grown((self.probe / 2.0 - 0.5).max(0.0) + 0.05)
    }

    fn bake(
        &self,
        baked: &mut BakedMap,
        window: &Window,
        tiles: &[IVec3],
    ) -> Result<(), RasteriseError> {
        if tiles.is_empty() {
            return Ok(());
        }
        let boxes: Vec<_> = tiles.iter().map(|at| self.reach_of(*at)).collect();
        let own: Vec<_> = tiles.iter().map(|at| *at - window.tiles.low).collect();

        let volume = Volume::of_map(
            baked.solid().dimensions(),
            window.grid_from_map(),
            self.probe,
        )
        .with_climb(baked.climb());
        let drawn = bake::rasterise_tiles(
            &self.level.colliders_in(&boxes),
            &volume,
            &own,
            &Progress::default(),
        )?;
        own.into_iter()
            .for_each(|at| baked.copy_tile(at, &drawn, at));
        Ok(())
    }
}
