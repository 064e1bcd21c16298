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
    /// Moves an end of a portal up to a point that is beside the way through it, so that a path doesn't turn back.
    pub fn shorten_to(&mut self, point: Vec3, is_start: bool) {
        let way = self.to.at - self.from.at;
        let share = (point - self.from.at).dot(way) / way.length_squared();
        let beside = self.from.at + way * share;
        if self.link.is_none()
            && (0.0..1.0).contains(&share)
            && beside.distance(point) < way.length() / 2.0
        {
            let end = if is_start {
                &mut self.from
            } else {
                &mut self.to
            };
            end.at = beside;
        }
    }

    /// In metres.
    pub fn cost(&self) -> f32 {
        let length = self.from.at.distance(self.to.at);
        self.link
            .map_or(length, |it| it.enter_cost + it.travel_cost * length)
    }
}
