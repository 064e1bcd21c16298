//! Bends a path among costs: moves its corners for as long as that makes it cheaper.
//!
//! Pulling a path taut only shortens it. The cheapest path crosses mud squarely and joins a road at a
//! slant, as light does between two media, and so it needs corners where the rate changes.

use glam::Vec3A;
use smallvec::SmallVec;

use super::{Sight, length, pull_path, tighten};
use crate::air::MARGIN;
use crate::voxel::MapPoint;

/// The moves that are tried for a corner, in voxels, and how often each is repeated while it helps.
const STRIDES: [f32; 3] = [7.0, 2.5, 0.8];
const MOST_SWEEPS: usize = 6;
/// A sweep that saves less than this share of the cost is the last of its stride.
const NEGLIGIBLE: f32 = 0.004;

/// Drops the points of a safe path that it doesn't need, and moves the others to where it costs least.
pub async fn straighten(sight: Sight<'_>, raw: &[MapPoint]) -> Vec<MapPoint> {
    let padded =
        (sight.costs.filter(|it| it.areas.is_some())).map(|it| it.padded(sight.clearance - MARGIN));
    let sight = Sight {
        costs: padded.as_ref().or(sight.costs),
        ..sight
    };
    let mut path = pull_path(sight, raw).await;
    tighten(sight, &mut path).await;
    if sight.costs.is_some() && Box::pin(relax(sight, &mut path)).await {
        path = pull_path(sight, &path).await;
    }
    path
}

/// Returns whether it changed the path.
async fn relax(sight: Sight<'_>, path: &mut Vec<MapPoint>) -> bool {
    let (mut points, mut uneven) = (vec![path[0]], 0.0);
    for leg in path.windows(2) {
        let excess = (sight.cost(leg) - length(leg)).abs();
        uneven += excess;
        let bends = sight
            .costs
            .filter(|_| excess > 0.01)
            .map(|it| it.bends(leg[0], leg[1]));
        let on_leg = |share| sight.space.toward(leg[0], leg[0].lerp(leg[1], share));
        points.extend(bends.into_iter().flatten().map(on_leg).chain([leg[1]]));
    }
    if uneven < 4.0 * NEGLIGIBLE * length(path) {
        return false;
    }
    let mut legs: Vec<_> = points.windows(2).map(|leg| sight.cost(leg)).collect();
    let (negligible, mut has_moved) = (NEGLIGIBLE * legs.iter().sum::<f32>(), false);
    for stride in STRIDES {
        for _ in 0..MOST_SWEEPS {
            let mut saved = 0.0;
            for index in 1..points.len() - 1 {
                let corner = [points[index - 1], points[index], points[index + 1]];
                let cost = legs[index - 1] + legs[index];
                if (cost - length(&corner)).abs() > 0.01
                    && let Some((at, costs)) = cheaper(sight, corner, cost, stride).await
                {
                    saved += cost - costs[0] - costs[1];
                    (points[index], [legs[index - 1], legs[index]]) = (at, costs);
                    has_moved = true;
                }
            }
            if saved < negligible {
                break;
            }
        }
    }
    if has_moved {
        *path = points;
    }
    has_moved
}

/// A point near a corner by way of which its two legs cost less than `cost`, and what each then costs.
async fn cheaper(
    sight: Sight<'_>,
    [before, at, after]: [MapPoint; 3],
    cost: f32,
    stride: f32,
) -> Option<(MapPoint, [f32; 2])> {
    let [arriving, leaving] = [at.0 - before.0, after.0 - at.0].map(Vec3A::normalize_or_zero);
    let along = (arriving + leaving).normalize_or(arriving);
    let side = along.cross(Vec3A::Y).normalize_or(Vec3A::X);
    let mut ways = SmallVec::<[Vec3A; 4]>::from_elem(side, 1);
    ways.extend(sight.space.floors().is_none().then(|| along.cross(side)));
    ways.extend(
        [arriving, leaving]
            .into_iter()
            .filter(|_| arriving.dot(leaving) < 0.99),
    );
    sight.counter.step().await;
    for way in ways.into_iter().flat_map(|way| [way, -way]) {
        let moved = sight.map.dimensions().clamp(MapPoint(at.0 + way * stride));
        let moved = sight.space.toward(at, moved);
        let first = sight.cost(&[before, moved]);
        if first < cost
            && let costs = [first, sight.cost(&[moved, after])]
            && costs[0] + costs[1] < cost - 0.01
            && sight.is_clear(before, moved).await
            && sight.is_clear(moved, after).await
        {
            return Some((moved, costs));
        }
    }
    None
}
