//! What a search over regions finds.

use crate::voxel::MapPoint;

/// A rough path. Each leg lies within one region but for its last step, or is part of a passage.
#[derive(Clone, Debug, Default)]
pub struct Corridor {
    pub points: Vec<MapPoint>,
    /// The legs that are parts of passages, and so known to be safe. Each is given as the number of
    /// legs that follow it, in rising order.
    pub passage_legs: Vec<usize>,
}

impl Corridor {
    /// The corridor with one more leg at each end.
    pub fn between(mut self, start: MapPoint, end: MapPoint) -> Self {
        self.points.insert(0, start);
        self.points.push(end);
        self.passage_legs.iter_mut().for_each(|leg| *leg += 1);
        self
    }

    /// Whether the leg from the point at `index` is part of a passage.
    #[inline]
    pub fn is_passage(&self, index: usize) -> bool {
        self.passage_legs
            .binary_search(&(self.points.len() - 2 - index))
            .is_ok()
    }
}
