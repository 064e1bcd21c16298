//! What it surely costs, beyond the length, to reach a goal that is deep in a costly area.
//!
//! Without this in its estimate, a walker's search covers all the cheaper ground before it enters.

use glam::Vec3A;

use super::convex::height;
use super::{AreaCosts, Convex};

pub struct Surcharge<'a> {
    solid: &'a Convex,
    /// The solid's rate, less 1.
    extra: f32,
    goal_depth: f32,
}

/// How far a point is within the upright sides of a solid.
#[inline]
fn depth(solid: &Convex, at: Vec3A) -> f32 {
    let sides = solid.planes.iter().filter(|it| it.y.abs() < 0.7);
    (sides.fold(f32::MAX, |least, it| least.min(-height(*it, at)))).max(0.0)
}

impl AreaCosts {
    /// `None` unless the goal is in a costly area that no other overrides anywhere.
    pub fn surcharge(&self, goal: Vec3A) -> Option<Surcharge<'_>> {
        let (areas, mut best) = (&self.rates.areas, None::<Surcharge>);
        areas.for_each_near((goal, goal), self.reach, |area, solid| {
            let priority = |area: u32| areas.list[area as usize].params.priority;
            let (extra, goal_depth) =
                (self.rates.prices[area as usize].0 - 1.0, depth(solid, goal));
            let mut counts = solid.holds(goal, self.reach)
                && extra * goal_depth > best.as_ref().map_or(0.0, |it| it.extra * it.goal_depth);
            areas.for_each_near((solid.low, solid.high), self.reach, |other, _| {
                counts &= priority(other) <= priority(area);
            });
            if counts {
                best = Some(Surcharge {
                    solid,
                    extra,
                    goal_depth,
                });
            }
        });
        best
    }
}

impl Surcharge<'_> {
    #[inline]
    pub fn from(&self, at: Vec3A) -> f32 {
        self.extra * (self.goal_depth - depth(self.solid, at)).max(0.0)
    }
}
