//! Measures a cell's [`Clearance`] from the walls and ledges round it.

use glam::Vec2;
use smallvec::SmallVec;

use super::body::{Body, Sizes};
use super::cell::{
    BORDER_MARGIN, Beyond, Cell, CellId, Clearance, Corner, Gate, Hazard, HazardKind, Pinch, Side,
    room_among,
};
use super::floors::Floors;
use super::segment::Segment;

/// A gate's widest place is found to within this many voxels.
const PRECISION: f32 = 0.004;
/// A pinch that cuts less than this off a cell, in voxels, runs along a portal. The gates stand for it.
const GRAZE: f32 = 0.003;

type Hazards = SmallVec<[Hazard; 32]>;

impl Floors {
    #[inline]
    pub fn clearance<'a>(&'a self, cell: Cell<'a>) -> &'a Clearance {
        let cache = &cell.cache.clearance;
        &cache.get_or_make(&self.body, || self.measure(cell)).value
    }

    /// The [clearance](Self::clearance), if it is known already.
    #[inline]
    pub fn known_clearance<'a>(&self, cell: Cell<'a>) -> Option<&'a Clearance> {
        Some(&cell.cache.clearance.get(&self.body)?.value)
    }

    /// How far from a cell [`Self::clearance`] needs tiles, in voxels.
    pub fn measuring_range(&self) -> f32 {
        2.0 * self.body.reach + 1.0
    }

    fn measure(&self, cell: Cell) -> (Sizes, Clearance) {
        let (body, mut sizes) = (&self.body, Sizes::graded_like(&self.body));
        let hazards = self.hazards_round(cell, &mut sizes);
        let mut corners = corners(&hazards, cell, body);
        let pinches = pinches(&hazards, &corners, cell, body);
        corners.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let mut gates = SmallVec::<[Gate; 8]>::new();
        for side in self.sides(cell) {
            if let Beyond::Cell(to) = side.beyond {
                let is_near = |it: &&Hazard| {
                    it.distance < body.reach
                        && it.segment.gap_squared(side.segment) < body.reach.powi(2)
                };
                let portal = Portal {
                    segment: side.segment,
                    to,
                    hazards: hazards.iter().filter(is_near).copied().collect(),
                    body,
                };
                gates.extend(portal.gates(&corners, cell));
            }
        }
        let clearance = Clearance {
            gates: gates[..].into(),
            pinches,
            hazards: hazards[..].into(),
            corners: corners[..].into(),
        };
        (sizes, clearance)
    }

    /// Whether a hazard on a side of another cell is one for a body on this cell. It was seen through a
    /// portal that is `seen_from` away from it.
    fn concerns(&self, cell: Cell, other: Cell, its: &Side, seen_from: f32) -> bool {
        let sheet = |it: Cell| (it.id.tile, it.polygon.sheet);
        if other.polygon.is_winding && its.beyond == Beyond::Hazard(HazardKind::Border) {
            // The floor goes on there, in another span of the same column.
            return sheet(cell) == sheet(other);
        }
        let (heights, two_steps) = ([cell, other].map(Cell::heights), 2.0 * self.step_height());
        if (heights[0].1 - heights[1].0).max(heights[1].1 - heights[0].0) <= two_steps {
            return true;
        }
        // Round the axis of spiral stairs, a straight line goes up or down much of a turn.
        let (its, gap) = (its.segment, |at: &Vec2| cell.nearest(*at).distance(*at));
        let places = [its.from, its.to, its.nearest(cell.nearest(its.at(0.5)))].into_iter();
        let there = places
            .min_by(|a, b| gap(a).total_cmp(&gap(b)))
            .unwrap_or(its.from);
        let slope = match seen_from <= gap(&there) + 0.05 {
            true => 1.0 + self.map().baked().climb().max_gradient().max(1.0) * seen_from,
            // If it matters where it is nearest, it is seen from there too.
            false => 0.0,
        };
        (cell.ground(cell.nearest(there)).height - other.ground(there).height).abs()
            <= two_steps + slope
    }

    /// The hazards within twice the reach, nearest first. From each portal, only the cells that a
    /// straight line could enter are searched. So the search never winds round to another storey. Nor does it
    /// cross the axis of spiral stairs.
    fn hazards_round(&self, cell: Cell, sizes: &mut Sizes) -> Hazards {
        let (range, mut hazards) = (2.0 * self.body.reach, Hazards::new());
        let mut add = |side: &Side, kind, distance: f32| match hazards
            .iter_mut()
            .find(|it| it.segment == side.segment && it.kind == kind)
        {
            Some(known) => known.distance = known.distance.min(distance),
            None => hazards.push(Hazard {
                segment: side.segment,
                kind,
                distance,
            }),
        };
        let mut sides_of = |cell| {
            let (sides, own) = self.sides_and_sizes(cell);
            sizes.keep(own);
            sides
        };
        for own in sides_of(cell) {
            let (portal, mut cells) = match own.beyond {
                Beyond::Cell(first) => (own.segment, SmallVec::<[CellId; 32]>::from_elem(first, 1)),
                Beyond::Hazard(kind) => {
                    add(own, kind, 0.0);
                    continue;
                }
            };
            let (low, high) = (
                portal.from.min(portal.to) - range,
                portal.from.max(portal.to) + range,
            );
            let mut next = 0;
            while let Some(&id) = cells.get(next) {
                next += 1;
                let near = self.cell(id);
                for side in sides_of(near) {
                    let Segment { from, to } = side.segment;
                    if (from.min(to).cmpgt(high) | from.max(to).cmplt(low)).any() {
                        continue;
                    }
                    match side.beyond {
                        Beyond::Hazard(kind) => {
                            let gap = side.segment.gap_squared(portal);
                            if gap < range * range && self.concerns(cell, near, side, gap.sqrt()) {
                                add(side, kind, gap.sqrt());
                            }
                        }
                        Beyond::Cell(beyond) => {
                            let faces = side
                                .segment
                                .side(portal.from)
                                .max(side.segment.side(portal.to));
                            if faces > 0.0
                                && beyond != cell.id
                                && !cells.contains(&beyond)
                                && (!near.polygon.is_winding
                                    || self.cell(beyond).polygon.is_winding)
                                && (side.segment.left_of(portal.reversed()))
                                    .is_some_and(|it| it.gap_squared(portal) < range * range)
                            {
                                cells.push(beyond);
                            }
                        }
                    }
                }
            }
        }
        hazards.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hazards
    }
}

/// The ends of hazards that no other hazard covers.
fn corners(hazards: &[Hazard], cell: Cell, body: &Body) -> SmallVec<[Corner; 16]> {
    let directions: SmallVec<[Vec2; 32]> = hazards
        .iter()
        .map(|it| it.segment.delta().normalize_or_zero())
        .collect();
    // Where a wall and a ledge meet, the corner is of the kind that is given the wider berth.
    let share = |hazard: &Hazard| hazard.kind.share(body.ledge_share - 0.01);
    let mut corners = SmallVec::new();
    let mut add = |at: Vec2, kind, before, after| {
        let distance = cell.nearest(at).distance(at);
        if kind != HazardKind::Border && distance < 2.0 * body.reach {
            corners.push(Corner {
                at,
                kind,
                distance,
                before,
                after,
            });
        }
    };
    for (hazard, &own) in hazards.iter().zip(&directions) {
        let Segment { from, to } = hazard.segment;
        let others = || hazards.iter().zip(&directions);
        let is_next = |it: &(&Hazard, _)| it.0.segment.from.abs_diff_eq(to, 1e-3);
        match others()
            .filter(is_next)
            .max_by(|a, b| own.perp_dot(*a.1).total_cmp(&own.perp_dot(*b.1)))
        {
            Some((next, its)) if next.kind == hazard.kind => {
                if own.perp_dot(*its) < -1e-5 {
                    add(to, hazard.kind, own, *its);
                }
            }
            Some((next, its)) if share(next) > share(hazard) => {
                add(to, next.kind, Vec2::ZERO, *its)
            }
            _ => add(to, hazard.kind, own, Vec2::ZERO),
        }
        if !hazards
            .iter()
            .any(|it| it.segment.to.abs_diff_eq(from, 1e-3))
        {
            add(from, hazard.kind, Vec2::ZERO, own);
        }
    }
    corners
}

/// The local minima of the distance between hazards that lie across a cell, narrowest first.
fn pinches(hazards: &[Hazard], corners: &[Corner], cell: Cell, body: &Body) -> Box<[Pinch]> {
    let mut pinches = SmallVec::<[Pinch; 8]>::new();
    let mut add = |corner: &Corner, end: Vec2, kind: HazardKind| {
        let segment = Segment::new(corner.at, end);
        let shares = corner.kind.share(body.ledge_share) + kind.share(body.ledge_share);
        let length = segment.length();
        let margin = if kind == HazardKind::Border {
            4.0 * BORDER_MARGIN
        } else {
            0.0
        };
        let sides = cell.outline().map(|edge| segment.side(edge.from));
        let (right, left) =
            sides.fold((0.0_f32, 0.0_f32), |all, it| (all.0.min(it), all.1.max(it)));
        let inside = || cell.outline().try_fold(segment, Segment::left_of);
        if length < shares * body.reach
            && left.min(-right) > GRAZE * length
            && inside().is_some_and(|part| part.length() > GRAZE)
        {
            let clearance = (length - margin) / shares;
            pinches.push(Pinch { clearance, segment });
        }
    };
    let range = 4.0 * body.reach * body.reach;
    for (index, corner) in corners.iter().enumerate() {
        for other in &corners[..index] {
            let way = other.at - corner.at;
            if way.length_squared() < range && corner.faces(way) && other.faces(-way) {
                add(corner, other.at, other.kind);
            }
        }
        for hazard in hazards.iter().filter(|it| it.segment.side(corner.at) > 0.0) {
            let share = hazard.segment.share_of(corner.at);
            let way = hazard.segment.at(share) - corner.at;
            if (-1e-3..=1.001).contains(&share) && way.length_squared() < range && corner.faces(way)
            {
                add(corner, corner.at + way, hazard.kind);
            }
        }
    }
    pinches.sort_by(|a, b| a.clearance.total_cmp(&b.clearance));
    pinches[..].into()
}

struct Portal<'a> {
    segment: Segment,
    to: CellId,
    /// Those within reach.
    hazards: SmallVec<[Hazard; 16]>,
    body: &'a Body,
}

impl Portal<'_> {
    fn most(&self) -> f32 {
        self.body.reach / self.body.ledge_share.max(1.0)
    }

    fn clearance_at(&self, share: f32) -> f32 {
        room_among(
            &self.hazards,
            self.segment.at(share),
            self.most(),
            self.body.ledge_share,
        )
    }

    /// Splits the portal wherever it passes a corner, so that each part has one widest place.
    fn gates(&self, corners: &[Corner], cell: Cell) -> impl Iterator<Item = Gate> {
        let (length, mut splits) = (self.segment.length(), SmallVec::<[f32; 8]>::new());
        for corner in corners {
            let share = self.segment.share_of(corner.at);
            let clearance = self.segment.at(share).distance(corner.at)
                / corner.kind.share(self.body.ledge_share);
            if share.min(1.0 - share) * length > 0.05
                && clearance < self.most()
                && clearance <= self.clearance_at(share) + PRECISION
            {
                splits.push(share);
            }
        }
        splits.extend([0.0, 1.0]);
        splits.sort_by(f32::total_cmp);
        splits.dedup_by(|a, b| (*a - *b) * length < 0.01 && *a != 1.0);
        (1..splits.len()).map(move |index| {
            let (first, last) = (splits[index - 1], splits[index]);
            let (clearance, share) = self.widest(first, last, PRECISION / length);
            let best = self.segment.at(share);
            Gate {
                clearance,
                best,
                height: cell.ground(best).height,
                rise: (cell.ground(self.segment.to).height - cell.ground(self.segment.from).height)
                    / length,
                room: room_among(&self.hazards, best, self.body.reach, 1.0),
                to: self.to,
                way: self.segment.delta() / length,
                extent: ((first - share) * length, (last - share) * length),
                portal: self.segment,
            }
        })
    }

    /// A golden-section search for the greatest clearance. Returns that, and its share of the portal.
    fn widest(&self, mut first: f32, mut last: f32, precision: f32) -> (f32, f32) {
        const GOLDEN: f32 = 0.381_966;
        let mut best = (
            self.clearance_at(first.midpoint(last)),
            first.midpoint(last),
        );
        while best.0 < self.most() - PRECISION && last - first > precision.max(1e-6) {
            let is_ahead = last - best.1 > best.1 - first;
            let share = best.1 + GOLDEN * (if is_ahead { last } else { first } - best.1);
            let mut other = (self.clearance_at(share), share);
            if other.0 > best.0 {
                std::mem::swap(&mut best, &mut other);
            }
            *(if other.1 > best.1 {
                &mut last
            } else {
                &mut first
            }) = other.1;
        }
        best
    }
}
