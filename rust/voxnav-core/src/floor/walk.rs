//! Follows the floor along a straight line, and tests the line against walls and ledges.

use glam::{Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::cell::{Beyond, Cell, CellId, Hazard, Keep, Side};
use super::floors::Floors;
use super::segment::Segment;
use crate::voxel::MapPoint;

/// A walk gives up after this many cells in a row in which it makes no headway.
const MOST_STALLS: u32 = 64;

/// The side through which a line leaves a cell. If rounding has it miss the cell, that is the nearest.
#[inline]
fn exit(sides: &[Side], line: Segment) -> Option<&Side> {
    let (mut nearest, mut least) = (None, f32::INFINITY);
    for side in sides {
        let (first, last) = (line.side(side.segment.from), line.side(side.segment.to));
        if first <= 0.0 && last > 0.0 {
            return Some(side);
        } else if first < last && first.abs().min(last.abs()) < least {
            (nearest, least) = (Some(side), first.abs().min(last.abs()));
        }
    }
    nearest
}

impl Floors {
    /// Follows a line that starts in `cell`, and returns the cell in which it ends.
    ///
    /// Calls `visit` with each cell and the part of the line in it, from 0 to 1. Returns `None` if
    /// `visit` returns false or the floor ends.
    #[inline]
    pub fn walk<'a>(
        &'a self,
        mut cell: Cell<'a>,
        line: Segment,
        mut visit: impl FnMut(Cell<'a>, f32, f32) -> bool,
    ) -> Option<Cell<'a>> {
        let (mut entered, mut stalls) = (0.0, 0);
        loop {
            let side = exit(self.sides(cell), line);
            let Some(side) = side.filter(|side| side.segment.side(line.to) < 0.0) else {
                return visit(cell, entered, 1.0).then_some(cell);
            };
            let (inside, outside) = (side.segment.side(line.from), side.segment.side(line.to));
            let left = (inside / (inside - outside)).max(entered).min(1.0);
            stalls = if left > entered { 0 } else { stalls + 1 };
            match side.beyond {
                Beyond::Cell(next) if stalls < MOST_STALLS && visit(cell, entered, left) => {
                    (cell, entered) = (self.cell(next), left);
                }
                _ => return None,
            }
        }
    }

    /// The cell that a straight walk to a point ends in, unless the floor ends first.
    #[inline]
    pub fn walk_to<'a>(&'a self, cell: Cell<'a>, line: Segment) -> Option<Cell<'a>> {
        self.walk(cell, line, |_, _, _| true)
    }

    /// The line between two points, kept inside the map.
    #[inline]
    pub fn line(&self, from: MapPoint, to: MapPoint) -> Segment {
        Segment::new(self.inside(from.0.xz()), self.inside(to.0.xz()))
    }

    /// The point of the floor at which a straight walk from `from` toward `to` ends, unless the
    /// floor ends first.
    pub fn toward(&self, from: MapPoint, to: MapPoint) -> Option<MapPoint> {
        let line = self.line(from, to);
        let cell = self.walk_to(self.cell_at(from)?, line)?;
        Some(MapPoint(to.0.with_y(self.height(cell, line.to))))
    }

    /// Whether a part of a line, which lies in a cell, keeps the distance from each hazard that `kept`
    /// gives. That is at most `most`.
    #[inline]
    pub fn keeps_clear(
        &self,
        cell: Cell,
        part: Segment,
        most: f32,
        kept: impl Fn(&Hazard) -> f32,
    ) -> bool {
        let (low, high) = (part.from.min(part.to) - most, part.from.max(part.to) + most);
        let aside = most * part.length();
        self.clearance(cell).hazards_within(most).all(|hazard| {
            let Segment { from, to } = hazard.segment;
            let (first, last) = (part.side(from), part.side(to));
            (from.min(to).cmpgt(high) | from.max(to).cmplt(low)).any()
                | (first.min(last) > aside)
                | (first.max(last) < -aside)
                || hazard.segment.gap_squared(part) >= kept(hazard).max(0.0).powi(2)
        })
    }

    /// As [`Self::walk_to`], but also `None` if the line comes too near a hazard.
    #[inline]
    pub fn sweep<'a>(&'a self, cell: Cell<'a>, line: Segment, keep: Keep) -> Option<Cell<'a>> {
        self.walk(cell, line, |cell, first, last| {
            keep.clearance <= 0.0
                || self.keeps_clear(cell, line.part(first, last), keep.most(), |it| {
                    keep.from(it)
                })
        })
    }

    /// As [`Self::sweep`], for a walker that may start too near a hazard. It may stay that near to
    /// the hazards round its start.
    pub fn sweep_away<'a>(&'a self, cell: Cell<'a>, line: Segment, keep: Keep) -> Option<Cell<'a>> {
        let room = self
            .clearance(cell)
            .room(line.from, keep.clearance + 1.0, keep.ledge_share)
            - 2e-3;
        if room >= keep.clearance {
            return self.sweep(cell, line, keep);
        }
        let (near, eased) = (
            keep.most().max(1.0) + 1.0,
            Keep {
                clearance: room,
                ..keep
            },
        );
        let kept = |hazard: &Hazard| match hazard.segment.distance_squared(line.from) < near * near
        {
            true => eased.from(hazard),
            false => keep.from(hazard),
        };
        self.walk(cell, line, |cell, first, last| {
            self.keeps_clear(cell, line.part(first, last), keep.most(), kept)
        })
    }

    /// Visits the cells that are in sight of a point of `first` or nearly so, through the portals
    /// that `is_wanted`.
    pub fn flood<'a>(
        &'a self,
        first: Cell<'a>,
        from: Vec2,
        is_wanted: impl Fn(Segment) -> bool,
        mut visit: impl FnMut(Cell<'a>),
    ) {
        let (mut cells, mut next) = (SmallVec::<[CellId; 64]>::from_elem(first.id, 1), 0);
        while let Some(&id) = cells.get(next) {
            let cell = self.cell(id);
            visit(cell);
            next += 1;
            for side in self.sides(cell) {
                if let Beyond::Cell(beyond) = side.beyond
                    && side.segment.side(from) >= -1e-3
                    && is_wanted(side.segment)
                    && !cells.iter().rev().any(|known| *known == beyond)
                {
                    cells.push(beyond);
                }
            }
        }
    }

    /// The nearest point of a wall or a ledge, if one is within `limit` of a point of a cell.
    pub fn nearest_hazard(&self, cell: Cell, at: Vec2, limit: f32) -> Option<Vec2> {
        let (least, mut nearest) = (std::cell::Cell::new(limit * limit), None);
        let is_near = |segment: Segment| segment.distance_squared(at) < least.get();
        self.flood(cell, at, is_near, |cell| {
            for side in self.sides(cell) {
                if matches!(side.beyond, Beyond::Hazard(kind) if kind.share(1.0) > 0.0)
                    && is_near(side.segment)
                {
                    least.set(side.segment.distance_squared(at));
                    nearest = Some(side.segment.nearest(at));
                }
            }
        });
        nearest
    }
}
