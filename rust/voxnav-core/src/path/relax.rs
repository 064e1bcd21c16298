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
/// How far a path keeps from the edge of an area at most, in voxels, and the share that this may add to its cost.
const MOST_BERTH: f32 = 1.5;
const BERTH_SHARE: f32 = 0.025;
/// More than the floor's cells are off a straight border of an area, in voxels.
const HAIR: f32 = 0.08;

/// Drops the points of a safe path that it doesn't need, and moves the others to where it costs least.
pub async fn straighten(sight: Sight<'_>, raw: &[MapPoint]) -> Vec<MapPoint> {
    let mut path = pull_path(sight, raw).await;
    tighten(sight, &mut path).await;
    if sight.costs.is_some() && Box::pin(relax(sight, &mut path)).await {
        path = pull_path(sight, &path).await;
    }
    if sight.costs.is_some_and(|it| it.areas.is_some()) {
        Box::pin(keep_off_edges(sight, &mut path)).await;
    }
    path
}

/// A leg along the very edge of an area is in it or not by rounding. This moves each to the cheaper side.
pub async fn take_cheap_sides(sight: Sight<'_>, path: &mut [MapPoint]) {
    let Some(costs) = sight.costs.filter(|it| it.areas.is_some()) else {
        return;
    };
    let price = |[from, to]: [MapPoint; 2]| from.distance(to) * costs.mean_rate(from, to);
    for index in 1..path.len().saturating_sub(2) {
        let [before, from, to, after] = std::array::from_fn(|it| path[index - 1 + it]);
        let side = (to.0 - from.0).cross(Vec3A::Y).normalize_or_zero() * HAIR;
        let cost = price([from, to]);
        for side in [side, -side] {
            let moved = [from, to].map(|it| MapPoint(it.0 + side));
            if price(moved) < cost - 0.1
                && sight.is_clear(moved[0], moved[1]).await
                && sight.is_clear(before, moved[0]).await
                && sight.is_clear(moved[1], after).await
            {
                path[index..=index + 1].copy_from_slice(&moved);
                break;
            }
        }
    }
}

/// The cheapest path runs along the very edges of areas. This moves the corners that an edge holds
/// outward, so that the body is beside the mud, and on the road.
async fn keep_off_edges(sight: Sight<'_>, path: &mut [MapPoint]) {
    let (berth, mut allowance) = ((sight.clearance - MARGIN).min(MOST_BERTH), None);
    for index in 1..path.len() - 1 {
        let corner @ [before, at, after] = [path[index - 1], path[index], path[index + 1]];
        let [arriving, leaving] = [at.0 - before.0, after.0 - at.0].map(Vec3A::normalize_or_zero);
        let outward = (arriving - leaving).normalize_or_zero() * berth;
        let moved = |by: Vec3A| {
            sight
                .space
                .toward(at, sight.map.dimensions().clamp(MapPoint(at.0 + by)))
        };
        let surcharge = |corner: &[MapPoint]| sight.cost(corner) - length(corner);
        let cost = sight.cost(&corner);
        if surcharge(&[before, moved(-outward), after]) > cost - length(&corner) + 0.05 {
            let (at, allowance) = (
                moved(outward),
                allowance.get_or_insert_with(|| BERTH_SHARE * sight.cost(path)),
            );
            let extra = sight.cost(&[before, at, after]) - cost;
            if extra < allowance.min(1.5 * berth)
                && sight.is_clear(before, at).await
                && sight.is_clear(at, after).await
            {
                (path[index], *allowance) = (at, *allowance - extra);
            }
        }
    }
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
    // To follow the floor is slow. Where straight lines cost the same, they rule out most moves.
    let by_air = |at: MapPoint| {
        let costs = sight.costs.filter(|_| sight.space.floors().is_some())?;
        Some(
            [before, after]
                .map(|end| end.distance(at) * costs.mean_rate(end, at))
                .iter()
                .sum::<f32>(),
        )
    };
    let to_beat = by_air(at).filter(|it| (it - cost).abs() < 0.02 * cost);
    for way in ways.into_iter().flat_map(|way| [way, -way]) {
        let moved = sight.map.dimensions().clamp(MapPoint(at.0 + way * stride));
        if to_beat.is_some_and(|it| by_air(moved) >= Some(it - 0.01)) {
            continue;
        }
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
