//! A way from one map of an atlas into another.

use glam::Vec3;

use crate::plan::ManualLink;

/// A point of the world at which the agent fits, on the chart with this index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Point {
    pub chart: usize,
    pub at: Vec3,
}

#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub from: Point,
    pub to: Point,
    /// `None` for a portal.
    pub link: Option<ManualLink>,
}

impl Crossing {
    /// In metres.
    pub fn cost(&self) -> f32 {
        let length = self.from.at.distance(self.to.at);
        self.link
            .map_or(length, |it| it.enter_cost + it.travel_cost * length)
    }
}
