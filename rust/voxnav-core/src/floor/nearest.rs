//! Finds the nearest point of the floor at which a body fits.

use glam::{Vec2, Vec3Swizzles};

use super::cell::{BORDER_MARGIN, Cell, Keep, Spot};
use super::floors::Floors;
use super::segment::Segment;
use crate::voxel::MapPoint;

/// A point that is moved gets this much more room than it needs, in voxels.
const SPARE: f32 = 0.012;
/// The most times that a point is pushed off one hazard after another.
const PUSHES: usize = 12;

/// Bisects for the last value at which `holds` is true. It must be true at `good` and false at `bad`.
pub fn last_that(mut good: f32, mut bad: f32, holds: impl Fn(f32) -> bool) -> f32 {
    for _ in 0..10 {
        let middle = good.midpoint(bad);
        *(if holds(middle) { &mut good } else { &mut bad }) = middle;
    }
    good
}

impl Floors {
    /// Whether a body fits at a point of a cell.
    #[inline]
    pub fn fits(&self, cell: Cell, at: Vec2, keep: Keep) -> bool {
        let most = keep.clearance + 1.0;
        self.clearance(cell).room(at, most, keep.ledge_share) >= keep.clearance
    }

    /// A point that is moved off the walls of a cell. The body may still not fit there.
    pub fn pushed_in(&self, cell: Cell, to: Vec2, keep: Keep) -> Vec2 {
        let (mut at, clearance) = (cell.nearest(to), self.clearance(cell));
        for _ in 0..PUSHES {
            let shortfalls = clearance.hazards_within(keep.most() + SPARE).map(|hazard| {
                let (away, wanted) = (
                    at - hazard.segment.nearest(at),
                    keep.from(hazard).max(BORDER_MARGIN),
                );
                (wanted - away.length(), away, hazard.segment)
            });
            let worst = shortfalls.max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((shortfall, away, segment)) = worst.filter(|worst| worst.0 > 0.0) else {
                break;
            };
            let way = if away.length() > 1e-3 {
                away
            } else {
                segment.delta().perp()
            };
            at = cell.nearest(at + way.normalize_or_zero() * (shortfall + SPARE));
        }
        at
    }

    /// About the nearest point of a cell to `to` at which a body fits, and which `is_wanted`.
    pub fn fit_in(
        &self,
        cell: Cell,
        to: Vec2,
        keep: Keep,
        is_wanted: impl Fn(Vec2) -> bool,
    ) -> Option<Vec2> {
        let (nearest, clearance) = (cell.nearest(to), self.clearance(cell));
        let is_good = |at: Vec2| self.fits(cell, at, keep) && is_wanted(at);
        let at = self.pushed_in(cell, to, keep);
        if is_good(at) {
            return Some(at);
        }
        // Pushes fail in a narrow wedge. Come from the roomy places instead.
        let gates = clearance
            .gates
            .iter()
            .filter(|it| it.clearance >= keep.clearance);
        let roomy = gates.map(|gate| gate.best).chain([cell.middle()]);
        let approach = |good: Vec2| {
            let line = Segment::new(good, nearest);
            line.at(last_that(0.0, 1.0, |share| is_good(line.at(share))))
        };
        (roomy.filter(|at| is_good(*at)).map(approach))
            .min_by(|a, b| a.distance_squared(to).total_cmp(&b.distance_squared(to)))
    }

    /// The nearest spot within `limit` of a point at which a body fits, among those that are wanted.
    pub fn nearest_spot(
        &self,
        point: MapPoint,
        limit: f32,
        keep: Keep,
        is_wanted: impl Fn(Spot) -> bool,
    ) -> Option<Spot> {
        let at = point.0.xz();
        let tiles = self.floor_map.tiles_in(at - limit, at + limit);
        let cells = tiles.flat_map(|tile| self.cells_of(tile));
        let near = cells.filter(|cell| cell.least_distance(point) <= limit);
        self.nearest_among(near, point, limit, |cell, _| {
            let spot = self.spot(cell, self.fit_in(cell, at, keep, |_| true)?);
            (spot.point.distance(point) <= limit && is_wanted(spot)).then_some((spot, ()))
        })
        .map(|(spot, ())| spot)
    }

    /// The nearest of the spots that `fit` gives for some cells. It gets each cell with its index, and
    /// is not called for those that are too far away.
    pub fn nearest_among<'a, T>(
        &'a self,
        cells: impl Iterator<Item = Cell<'a>>,
        point: MapPoint,
        mut limit: f32,
        fit: impl Fn(Cell<'a>, usize) -> Option<(Spot, T)>,
    ) -> Option<(Spot, T)> {
        let distances = cells
            .enumerate()
            .map(|(index, it)| (it.least_distance(point), index, it));
        let (mut cells, mut best): (Vec<_>, _) = (distances.collect(), None);
        cells.sort_unstable_by_key(|(distance, index, _)| (distance.to_bits(), *index));
        for (least, index, cell) in cells {
            if least > limit {
                break;
            }
            let at = point.0.xz();
            if cell.nearest(at).distance(at) <= limit
                && let Some(found) = fit(cell, index)
                && (best.is_none() || found.0.point.distance(point) < limit)
            {
                (limit, best) = (found.0.point.distance(point), Some(found));
            }
        }
        best
    }
}
