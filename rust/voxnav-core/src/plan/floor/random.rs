//! Finds a random spot that a walker can get to.

use glam::Vec2;
use rustc_hash::FxHashSet;

use super::Walker;
use super::search::{Search, Status};
use crate::floor::Spot;
use crate::voxel::MapPoint;

/// The number of random points to try in the whole range, and then in the cells round the start.
const TRIES: usize = 256;
/// Up to this many cells round the start are listed at once. Others need a search each.
const NEAR_CELLS: u64 = 512;

impl Walker<'_> {
    /// A spot within `radius` of `centre`. `random` gives numbers from 0 to 1.
    pub async fn random_spot(
        &self,
        start: Spot,
        centre: MapPoint,
        radius: f32,
        mut random: impl FnMut() -> f32,
    ) -> Option<Spot> {
        let floors = self.floors;
        let mut flood = Search::new(*self, start, None, start.point, None);
        let is_whole = flood.run(NEAR_CELLS).await == Status::Exhausted;
        let near: FxHashSet<_> = flood.keys().collect();
        let range = [-radius, radius].map(|by| floors.inside(start.plan() + by));
        for attempt in 0..2 * TRIES {
            let mut pick =
                |count: usize| ((random() * count as f32) as usize).min(count.max(1) - 1);
            let (low, high) = match attempt < TRIES {
                true => range.into(),
                false => floors
                    .cell(flood.nodes[pick(flood.nodes.len().min(attempt - TRIES + 1))].cell)
                    .bounds(),
            };
            let at = low + (high - low) * Vec2::new(random(), random());
            let fitting = floors
                .cells_at(at)
                .filter(|cell| floors.fits(*cell, at, floors.roomy_keep()));
            let mut spots: Vec<_> = fitting.map(|cell| floors.spot(cell, at)).collect();
            spots.retain(|spot| spot.point.distance(centre) <= radius);
            if let Some(&spot) = spots.get((random() * 0.999 * spots.len() as f32) as usize)
                && (near.contains(&self.key_of(spot)) || !is_whole && self.leads(start, spot).await)
            {
                return Some(spot);
            }
        }
        None
    }
}
