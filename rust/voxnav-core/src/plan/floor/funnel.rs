//! The shortest line for a point through a corridor of cells.

use glam::Vec2;

use crate::floor::{Cell, Corner, Floors, Segment};

/// A corner is tested as if it were this far inside its wall, in voxels, to tell which side of a line
/// it is on.
const SUNK: f32 = 0.01;

/// A point where the line bends, or one of its ends.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    pub at: Vec2,
    /// 1 if the line goes round something on its left, -1 on its right, and 0 at an end.
    pub side: f32,
    /// Whether that is a wall or a ledge, and not just the corner of a tile.
    is_solid: bool,
    /// A cell that has this point.
    cell: usize,
    /// The cells that the leg before it passes through.
    pub leg: (usize, usize),
}

pub(super) struct TautLine<'a> {
    pub bends: Vec<Bend>,
    pub cells: Vec<Cell<'a>>,
}

impl<'a> TautLine<'a> {
    /// `portals` lead from each of the cells to the next.
    pub fn new(
        floors: &'a Floors,
        cells: Vec<Cell<'a>>,
        portals: &[Segment],
        ends: Segment,
    ) -> Self {
        let mut line = Self {
            bends: Vec::with_capacity(16),
            cells,
        };
        line.funnel(floors, portals, ends);
        let (mut index, mut releases) = (1, 4 * line.bends.len());
        while index + 1 < line.bends.len() {
            let bend = line.bends[index];
            if bend.is_solid && line.turn_at(index) * bend.side >= 0.0 || releases == 0 {
                index += 1;
            } else {
                line.release(floors, index);
                (index, releases) = ((index - 1).max(1), releases - 1);
            }
        }
        line
    }

    /// The simple stupid funnel algorithm (Mononen).
    fn funnel(&mut self, floors: &Floors, portals: &[Segment], ends: Segment) {
        let (mut apex, mut first) = (ends.from, 0);
        self.add(ends.from, 0.0, false, (0, 0));
        let (mut left, mut right, mut index) = ((apex, 0), (apex, 0), 0);
        while index <= portals.len() {
            let portal = portals
                .get(index)
                .copied()
                .unwrap_or(Segment::new(ends.to, ends.to));
            let side = |of: Vec2, point: Vec2| (of - apex).perp_dot(point - apex);
            let corner = if side(left.0, portal.from) > 0.0 {
                Some((left, 1.0))
            } else if side(right.0, portal.to) < 0.0 {
                Some((right, -1.0))
            } else {
                if side(right.0, portal.from) >= 0.0 {
                    right = (portal.from, index);
                }
                if side(left.0, portal.to) <= 0.0 {
                    left = (portal.to, index);
                }
                None
            };
            if let Some(((at, last), side)) = corner {
                let near = floors.clearance(self.cells[last]).corners.iter();
                let is_solid = near
                    .take_while(|it| it.distance < SUNK)
                    .any(|it| it.at == at);
                self.add(at, side, is_solid, (first, last));
                (apex, first, index, left, right) = (at, last, last, (at, last), (at, last));
            }
            index += 1;
        }
        self.add(ends.to, 0.0, false, (first, portals.len()));
    }

    fn add(&mut self, at: Vec2, side: f32, is_solid: bool, (first, last): (usize, usize)) {
        self.bends.push(Bend {
            at,
            side,
            is_solid,
            cell: last,
            leg: (first, (last + 2).min(self.cells.len())),
        });
    }

    /// Positive for a turn to the left.
    fn turn_at(&self, index: usize) -> f32 {
        let [before, at, after] = [index - 1, index, index + 1].map(|it| self.bends[it].at);
        (at - before).perp_dot(after - at)
    }

    /// Lets go of a bend that nothing holds. The line then catches on the corners inside the triangle
    /// that the bend makes with its neighbours, if there are any.
    fn release(&mut self, floors: &'a Floors, index: usize) {
        let [before, bend, after] = [index - 1, index, index + 1].map(|it| self.bends[it]);
        let side = self.turn_at(index).signum();
        let triangle =
            [(before, bend), (bend, after), (after, before)].map(|(from, to)| match side > 0.0 {
                true => Segment::new(from.at, to.at),
                false => Segment::new(to.at, from.at),
            });
        let (first, mut caught) = (self.cells.len(), Vec::new());
        let enters = |portal: Segment| {
            let sides = triangle.map(|edge| portal.side(edge.from));
            (triangle.iter()).all(|edge| edge.side(portal.from).max(edge.side(portal.to)) >= 0.0)
                && sides.iter().any(|it| *it >= 0.0)
                && sides.iter().any(|it| *it <= 0.0)
        };
        floors.flood(self.cells[bend.cell], bend.at, enters, |cell| {
            let is_inside = |corner: &&Corner| {
                triangle[2].side(corner.at) > 0.0
                    && triangle.iter().all(|it| {
                        it.side(corner.at - corner.normal() * SUNK) > -1e-6 || it == &triangle[2]
                    })
                    && [before.at, bend.at, after.at]
                        .iter()
                        .all(|it| *it != corner.at)
            };
            let own = floors
                .clearance(cell)
                .corners
                .iter()
                .take_while(|it| it.distance < SUNK);
            caught.extend(own.filter(is_inside).map(|it| (it.at, self.cells.len())));
            self.cells.push(cell);
        });
        let leg = (first, self.cells.len());
        self.bends.remove(index);
        self.bends[index].leg = leg;
        // Gift wrapping.
        let (mut from, mut index) = (before.at, index);
        loop {
            let outermost = caught.iter().fold((after.at, None), |best, &(at, cell)| {
                match (best.0 - from).perp_dot(at - from) * side < 0.0 {
                    true => (at, Some(cell)),
                    false => best,
                }
            });
            let (at, Some(cell)) = outermost else {
                return;
            };
            caught.retain(|it| it.0 != at);
            let bend = Bend {
                at,
                side,
                is_solid: true,
                cell,
                leg,
            };
            self.bends.insert(index, bend);
            (from, index) = (at, index + 1);
        }
    }
}
