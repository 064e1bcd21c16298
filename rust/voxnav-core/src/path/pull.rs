//! Drops the points of a raw path that a straight line can skip.

use super::Sight;
use crate::search::Corridor;
use crate::view::View;
use crate::voxel::{MapPoint, Voxel};

/// What to make of a corridor's segments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Legs {
    /// Skip as many segments as line of sight allows, whatever that costs.
    Pulled,
    /// Keep each segment, straight where the agent fits.
    Straight,
    /// Keep each segment, as steps along the axes.
    Axial,
}

/// The subset of `points` that the path needs. The agent must fit between each point and the next.
pub async fn pull_path(sight: Sight<'_>, points: &[MapPoint]) -> Vec<MapPoint> {
    let (mut path, mut at) = (vec![points[0]], 0);
    let legs = points.windows(2).filter(|_| sight.costs.is_some());
    let costs: Vec<_> = legs.map(|leg| sight.cost(leg)).collect();
    while at + 1 < points.len() {
        at += farthest_in_sight(sight, &points[at..], costs.get(at..).unwrap_or(&[]), 1).await;
        path.push(points[at]);
    }
    path
}

/// Turns a corridor into a safe path. Its points are the start, those from the region search, and
/// the end. Where a point can't see the next, a path between them is found inside its
/// cell.
pub async fn pull_corridor(
    view: &View,
    sight: Sight<'_>,
    mut corridor: Corridor,
    legs: Legs,
) -> Vec<MapPoint> {
    let mut path = Vec::with_capacity(16);
    path.push(corridor.points[0]);
    // The segments up to `safe_until` are known to be safe. So is the last segment: an end sees its
    // own voxel.
    let (mut at, mut safe_until) = (0, 1);
    while at + 1 < corridor.points.len() {
        let is_safe = at < safe_until || at + 2 == corridor.points.len() || corridor.is_passage(at);
        let points = &mut corridor.points;
        let steps = match legs {
            Legs::Pulled => farthest_in_sight(sight, &points[at..], &[], is_safe.into()).await,
            Legs::Straight => (is_safe || sight.fits(points[at], points[at + 1]).await).into(),
            Legs::Axial => is_safe.into(),
        };
        if steps == 0 {
            let way = way_through_cell(
                view,
                points[at].voxel(),
                points[at + 1].voxel(),
                legs == Legs::Axial,
            );
            safe_until = at + way.len() - 1;
            points.splice(at..=at + 1, way.into_iter().map(Voxel::centre));
            sight.counter.step().await;
        } else {
            at += steps;
            path.push(points[at]);
        }
    }
    path
}

/// A voxel path from `from` to `to`, which is in the same region or one step outside it.
fn way_through_cell(view: &View, from: Voxel, to: Voxel, is_axial: bool) -> Vec<Voxel> {
    let (low, high) = view.regions().cell_bounds(view.regions().cell_of(from));
    let exit = Voxel(to.0.clamp(low.0, high.0));
    let way = view.walk_in_cell(from, exit, is_axial);
    way.chain((exit != to).then_some(to)).collect()
}

/// The index of a far point that is in sight of the first point. It is at least `seen`, which is
/// known to be in sight. The search doubles its stride and then bisects, so it may miss a point
/// beyond a hidden stretch. If there are `costs` of the segments, no shortcut costs more than those it skips.
async fn farthest_in_sight(
    sight: Sight<'_>,
    points: &[MapPoint],
    costs: &[f32],
    mut seen: usize,
) -> usize {
    let last = points.len() - 1;
    let mut hidden = last + 1;
    while hidden - seen > 1 {
        let next = match hidden > last {
            true => (seen * 2).max(1).min(last),
            false => (seen + hidden) / 2,
        };
        let is_cheap = |skipped: &[f32]| {
            let old = skipped.iter().map(|it| f64::from(*it)).sum::<f64>();
            f64::from(sight.cost(&[points[0], points[next]])) <= old * (1.0 + 1e-6)
        };
        match sight.is_clear(points[0], points[next]).await
            && costs.get(..next).is_none_or(is_cheap)
        {
            true => seen = next,
            false => hidden = next,
        }
    }
    seen
}
