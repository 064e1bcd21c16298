//! What every stage of one walker's query works with.

use glam::Vec2;

use super::links::FloorLinks;
use crate::floor::{Cell, Floors, Keep};
use crate::path::Sight;
use crate::request::{AgentMetrics, Settings};

/// A gap counts as wide enough with this much more room than the clearance, in voxels. So rounding
/// never puts a path inside the clearance.
pub(super) const SLACK: f32 = 0.012;

#[derive(Clone, Copy)]
pub(crate) struct Walker<'a> {
    pub floors: &'a Floors,
    pub sight: Sight<'a>,
    pub metrics: &'a AgentMetrics,
    pub settings: &'a Settings,
    /// The links, if the request takes any.
    pub links: Option<&'a FloorLinks>,
}

impl Floors {
    /// The clearance that a gap must have.
    #[inline]
    pub(crate) fn needed(&self) -> f32 {
        self.body().clearance + SLACK
    }
}

impl Walker<'_> {
    /// The distances that a path always keeps.
    #[inline]
    pub(super) fn keep(&self) -> Keep {
        self.floors.keep()
    }

    #[inline]
    pub(super) fn needed(&self) -> f32 {
        self.floors.needed()
    }

    /// Builds the tiles of a rectangle of the ground plan, with a pause after each. Work that can't
    /// pause builds tiles as it meets them.
    pub async fn prepare(&self, low: Vec2, high: Vec2) {
        let (floor_map, body) = (self.floors.floor_map(), self.floors.body());
        if !self.sight.counter.may_block() {
            self.floors
                .await_builders(low, high, self.sight.counter)
                .await;
        }
        for tile in (floor_map.tiles_in(low, high)).take_while(|_| !self.sight.counter.may_block())
        {
            if !floor_map.has_tile(tile, body) {
                drop(self.floors.cells_of(tile));
                self.sight.counter.yield_now().await;
            }
        }
    }

    /// As [`Self::prepare`], for all that a cell's clearance needs.
    pub async fn prepare_round(&self, cell: Cell<'_>) {
        let ((low, high), range) = (cell.bounds(), self.floors.measuring_range());
        self.prepare(low - range, high + range).await;
    }
}
