//! Where a ray goes down through the floor.

use glam::Vec3Swizzles;

use crate::floor::{Cell, Floors, Segment};
use crate::voxel::MapPoint;

/// The distance between the points of a ray that are compared with uneven floor, in voxels.
const STRIDE: f32 = 0.25;

/// Where a ray goes down through a floor, or into the face of a step, in order. Walls don't stop it.
pub(super) fn crossings(floors: &Floors, (from, to): (MapPoint, MapPoint)) -> Vec<MapPoint> {
    let (floor_map, line) = (floors.floor_map(), Segment::new(from.0.xz(), to.0.xz()));
    let tiles = floor_map.tiles_in(line.from.min(line.to), line.from.max(line.to));
    let crossed = tiles.filter(|tile| {
        let (low, high) = floor_map.bounds(*tile);
        line.distance_squared(low.midpoint(high)) <= low.distance_squared(high) / 4.0
    });
    let cells = crossed.flat_map(|tile| floors.cells_of(tile));
    let mut found: Vec<_> = cells
        .filter_map(|cell| crossing(floors, cell, from, to))
        .collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.into_iter().map(|(_, point)| point).collect()
}

/// The first crossing in a cell, with its share of the ray.
fn crossing(floors: &Floors, cell: Cell, from: MapPoint, to: MapPoint) -> Option<(f32, MapPoint)> {
    let ((low, high), step) = (cell.heights(), floors.step_height());
    let in_plan = (cell.outline()).map(|edge| [from, to].map(|end| edge.side(end.0.xz())));
    let in_height = [
        [from, to].map(|it| it.0.y - low + step + 0.1),
        [from, to].map(|it| high + 0.1 - it.0.y),
    ];
    // Each pair of values is positive inside, at the ray's two ends.
    let (first, last) =
        in_plan
            .chain(in_height)
            .try_fold((0.0_f32, 1.0_f32), |(first, last), [a, b]| {
                match (a < 0.0, b < 0.0) {
                    (true, true) => None,
                    (true, false) => Some((first.max(a / (a - b)), last)),
                    (false, true) => Some((first, last.min(a / (a - b)))),
                    (false, false) => Some((first, last)),
                }
                .filter(|(first, last)| first <= last)
            })?;
    let spot = |share: f32| floors.spot(cell, from.lerp(to, share).0.xz()).point;
    let is_over = |share: f32| from.lerp(to, share).0.y >= spot(share).0.y;
    let stride = STRIDE / from.distance(to);
    if !is_over(first) {
        // The ray hits a step's face if it comes from just over the floor before the step.
        let before = from.lerp(to, first - stride / 4.0);
        let floor = floors.toward(spot(first), before)?;
        return (floor.0.y <= before.0.y && floor.0.y < spot(first).0.y)
            .then(|| (first, spot(first)));
    }
    let count = ((last - first) / stride).ceil().max(1.0);
    let mut shares = (1..=count as u32).map(|index| first + (last - first) * index as f32 / count);
    let mut under = shares.find(|share| !is_over(*share))?;
    let mut over = (under - stride).max(first);
    for _ in 0..8 {
        let middle = over.midpoint(under);
        *(if is_over(middle) {
            &mut over
        } else {
            &mut under
        }) = middle;
    }
    Some((under, spot(under)))
}
