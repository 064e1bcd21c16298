//! A lower bound on the cost to a goal, where some areas are cheaper than open ground.
//!
//! To scale the distance by the least rate would be right too, but a search would then flood the map
//! for one small road. A path costs the least rate for all its length, and the rest of the full rate
//! for its length outside cheap areas. That length is at least the shortest way on which they are free.

use glam::Vec3A;

use super::AreaCosts;

/// With more cheap solids than this, the distance is only scaled.
const MOST_BOXES: usize = 256;

pub struct Discount {
    least: f32,
    /// The most that one path can save, if it crosses each cheap solid once.
    most_saved: f32,
    /// The boxes round the cheap solids, each with the least length outside them from there to the goal.
    boxes: Vec<(Vec3A, Vec3A, f32)>,
}

#[inline]
fn gap(a: (Vec3A, Vec3A), b: (Vec3A, Vec3A)) -> f32 {
    (a.0 - b.1).max(b.0 - a.1).max(Vec3A::ZERO).length()
}

impl Discount {
    /// `None` if no area is cheap.
    pub fn new(costs: &AreaCosts, goal: Vec3A) -> Option<Self> {
        let least = Some(costs.least_rate()).filter(|it| *it < 1.0)?;
        let (mut boxes, mut most_saved, reach) = (Vec::new(), 0.0, costs.reach);
        let areas = costs.rates.areas.iter().zip(&costs.rates.prices);
        for (area, (rate, _)) in areas.filter(|(_, price)| price.0 < 1.0) {
            for solid in &*area.solids {
                let low = solid.low - Vec3A::Y * reach.above;
                let high = solid.high + Vec3A::Y * reach.below;
                most_saved += (1.0 - rate) * solid.low.distance(solid.high);
                boxes.push((low, high, gap((low, high), (goal, goal))));
            }
        }
        if boxes.len() > MOST_BOXES {
            boxes = vec![(Vec3A::MIN, Vec3A::MAX, 0.0)];
        }
        // Dijkstra's algorithm from the goal. It leaves the boxes sorted.
        for first in 0..boxes.len() {
            let next = (first..boxes.len()).min_by_key(|it| boxes[*it].2.to_bits())?;
            boxes.swap(first, next);
            let (low, high, rest) = boxes[first];
            for other in &mut boxes[first + 1..] {
                other.2 = other.2.min(rest + gap((low, high), (other.0, other.1)));
            }
        }
        Some(Self {
            least,
            most_saved,
            boxes,
        })
    }

    /// The least cost from a point from which no way to the goal is shorter than `length`.
    #[inline]
    pub fn apply(&self, at: Vec3A, length: f32) -> f32 {
        let mut outside = length;
        for &(low, high, rest) in &self.boxes {
            if rest >= outside {
                break;
            }
            outside = outside.min(rest + gap((low, high), (at, at)));
        }
        (self.least * length + (1.0 - self.least) * outside).max(length - self.most_saved)
    }
}
