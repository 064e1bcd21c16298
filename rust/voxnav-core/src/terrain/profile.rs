//! Turns a 2D track into a flight over the ground: gives its corners heights, and adds points where
//! the ground requires them.

use std::collections::BinaryHeap;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Airspace;
use crate::exec::StepCounter;

/// A point of a path. `along` is its position on the track: the leg's index plus the fraction of
/// that leg.
#[derive(Clone, Copy)]
pub struct Corner {
    pub point: Vec3,
    pub along: f32,
}

/// A path along `track` that stays `clearance` metres above the ground. `ends` are the heights of
/// its two ends, which must be high enough. The path never dips under the straight slope between
/// them. Unless `follows_ground` is set, each leg is straight where the ground allows.
pub async fn lifted(
    air: &Airspace,
    track: &[Vec2],
    ends: (f32, f32),
    (clearance, follows_ground): (f32, bool),
    counter: &StepCounter,
) -> Vec<Corner> {
    let total: f32 = track.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
    let slack = air.terrain.lattice().cell.max_element().max(clearance);
    let mut path = vec![Corner {
        point: track[0].extend(ends.0).xzy(),
        along: 0.0,
    }];
    let (mut flown, mut ground) = (0.0, GroundProfile::default());
    for (index, leg) in track.windows(2).enumerate() {
        let (from, length) = (path[path.len() - 1].point, leg[0].distance(leg[1]));
        let glide =
            |share: f32| ends.0 + (ends.1 - ends.0) * (flown + share * length) / total.max(1e-9);
        let height = match track.get(index + 2) {
            None => ends.1,
            Some(_) if follows_ground => (air.ground(leg[1], leg[1]) + clearance).max(glide(1.0)),
            Some(next) => (air.ground(leg[0], leg[1]).max(air.ground(leg[1], *next)) + clearance)
                .max(glide(1.0)),
        };
        let to = leg[1].extend(height).xzy();
        if follows_ground || !air.is_clear(from, to, clearance - 1e-3) {
            ground.trace_ground(air, leg[0], leg[1]);
            ground
                .line
                .iter_mut()
                .for_each(|point| point.y = (point.y + clearance).max(glide(point.x)));
            ground.line.push(Vec2::new(1.0, height));
            simplify(
                Vec2::new(0.0, from.y),
                &ground.line,
                slack,
                |Vec2 { x: share, y }| {
                    path.push(Corner {
                        point: leg[0].lerp(leg[1], share).extend(y).xzy(),
                        along: index as f32 + share,
                    });
                },
            );
        }
        path.push(Corner {
            point: to,
            along: index as f32 + 1.0,
        });
        flown += length;
        counter.step().await;
    }
    path
}

#[derive(Default)]
struct GroundProfile {
    /// For each cell under the leg: where the agent enters it, where the agent leaves it, and its
    /// height.
    spans: Vec<[f32; 3]>,
    /// A max-heap of the cells entered so far. Each entry has the float bits of the cell's height
    /// above the lowest ground, and of where the agent leaves it.
    under: BinaryHeap<(u32, u32)>,
    /// Points of (fraction of the leg, height), in order. No ground is above the polyline through
    /// them.
    line: Vec<Vec2>,
}

impl GroundProfile {
    fn trace_ground(&mut self, air: &Airspace, from: Vec2, to: Vec2) {
        let (Self { spans, under, line }, heights) = (self, air.terrain.heights());
        spans.clear();
        under.clear();
        line.clear();
        air.all_under(from, to, |cell, enter, leave| {
            spans.extend((!heights.values[cell].is_nan()).then_some([
                enter,
                leave,
                heights.values[cell],
            ]));
            true
        });
        spans.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        // The highest ground under the agent changes only where the agent enters a cell, or leaves
        // the highest cell.
        let mut add = |share: f32, over: u32| {
            let point = Vec2::new(share, heights.lowest + f32::from_bits(over));
            match line.last_mut() {
                Some(last) if last.x >= share => last.y = last.y.max(point.y),
                _ if share > 0.0 && share < 1.0 => line.push(point),
                _ => {}
            }
        };
        for [enter, leave, height] in spans.iter().copied().chain([[1.0, 1.0, heights.lowest]]) {
            let mut passed = 0.0;
            while let Some(&(over, left)) = under
                .peek()
                .filter(|(_, left)| f32::from_bits(*left) < enter)
            {
                if f32::from_bits(left) > passed {
                    passed = f32::from_bits(left);
                    add(passed, over);
                }
                under.pop();
            }
            let over = (height - heights.lowest).to_bits();
            if under.peek().is_none_or(|(highest, _)| over > *highest) {
                add(enter, over);
            }
            under.push((over, leave.to_bits()));
        }
    }
}

/// Simplifies a polyline from `first` through `points`, so that it stays above every point by at
/// most `slack`. Calls `keep` with each point that remains, except the last.
fn simplify(mut first: Vec2, mut points: &[Vec2], slack: f32, mut keep: impl FnMut(Vec2)) {
    loop {
        let (mut least, mut most, mut reached) = (f32::NEG_INFINITY, f32::INFINITY, 0);
        for (index, point) in points.iter().enumerate() {
            let run = (point.x - first.x).max(1e-12).recip();
            let slope = (point.y - first.y) * run;
            if slope >= least - 1e-4 && slope <= most {
                reached = index;
            }
            (least, most) = (least.max(slope), most.min(slope + slack * run));
            if least > most {
                break;
            }
        }
        if reached + 1 == points.len() {
            return;
        }
        (first, points) = (points[reached], &points[reached + 1..]);
        keep(first);
    }
}
