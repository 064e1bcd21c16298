//! Moves a taut line off its corners: the shortest line that keeps a body's distance from them.
//!
//! Each corner is a disc on one side of the line. The line is tangent to the discs that it bends round.

use glam::Vec2;

use super::funnel::TautLine;
use crate::floor::{Cell, Clearance, Floors, Keep, Segment};

/// The line may enter a disc by this much, in voxels.
const TOLERANCE: f32 = 0.002;
/// A corner that is this near the taut line, in voxels, is put on the side that its walls are on.
const ON_LINE: f32 = 0.02;
/// The polygon that stands for an arc reaches beyond it by at most this share of the radius, and by at
/// least this many voxels.
const MOST_OVERSHOOT: f32 = 0.12;
const LEAST_OVERSHOOT: f32 = 0.002;

#[derive(Clone, Copy)]
struct Disc<'a> {
    at: Vec2,
    /// Positive on the left of the line, and negative on its right.
    radius: f32,
    /// Of a cell near it.
    near: &'a Clearance,
}

/// A disc that the line bends round, or an end.
#[derive(Clone, Copy)]
struct Pivot<'a> {
    disc: Disc<'a>,
    /// The discs that the leg before it may meet.
    leg: (usize, usize),
    /// That leg's unit direction.
    way: Vec2,
}

pub(super) struct Band<'a> {
    floors: &'a Floors,
    keep: Keep,
    discs: Vec<Disc<'a>>,
    pivots: Vec<Pivot<'a>>,
}

impl<'a> Band<'a> {
    /// With `is_roomy`, ledges are given a wide berth where there is room.
    pub fn new(floors: &'a Floors, line: &TautLine<'a>, keep: Keep, is_roomy: bool) -> Self {
        let mut band = Self {
            floors,
            keep,
            discs: Vec::with_capacity(32),
            pivots: Vec::with_capacity(2 * line.bends.len()),
        };
        for index in 0..line.bends.len() {
            band.add_leg(line, index, is_roomy);
        }
        band.settle();
        band
    }

    /// Adds a bend's pivot, and the discs near the leg before it.
    fn add_leg(&mut self, line: &TautLine<'a>, index: usize, is_roomy: bool) {
        let (from, to) = (line.bends[index.saturating_sub(1)], line.bends[index]);
        let ends = [line.bends[0].at, line.bends[line.bends.len() - 1].at];
        let (leg, first) = (Segment::new(from.at, to.at), self.discs.len());
        let (length, range) = (leg.length(), 2.0 * self.keep.most());
        let way = leg.delta() / length.max(1e-9);
        let mut own = Disc {
            at: to.at,
            radius: 0.0,
            near: self.floors.clearance(line.cells[to.leg.0]),
        };
        // Each cell knows all the corners near it.
        let is_met = |cell: &&Cell| index > 0 && cell.may_meet(leg, way, ON_LINE);
        for cell in line.cells[to.leg.0..to.leg.1].iter().filter(is_met) {
            let near = self.floors.clearance(*cell);
            for corner in near.corners.iter().take_while(|it| it.distance < range) {
                let (along, across) = (
                    way.dot(corner.at - from.at),
                    way.perp_dot(corner.at - from.at),
                );
                let beyond = (-along).max(along - length).max(0.0);
                if across * across + beyond * beyond >= range * range
                    || self.discs[first..].iter().any(|it| it.at == corner.at)
                {
                    continue;
                }
                let side = if corner.at == to.at {
                    to.side
                } else if corner.at == from.at {
                    from.side
                } else if beyond > 0.0 && (if along < 0.0 { from } else { to }).side != 0.0 {
                    side_at_bend(line, if along < 0.0 { index - 1 } else { index }, corner.at)
                } else if across.abs() < ON_LINE && beyond == 0.0 {
                    -way.perp_dot(corner.normal()).signum()
                } else {
                    across.signum()
                };
                let berth = match is_roomy {
                    true => near.berth(corner, self.keep.clearance, self.floors.body()),
                    false => self.keep.clearance * corner.kind.share(self.keep.ledge_share),
                };
                let to_ends = ends[0]
                    .distance_squared(corner.at)
                    .min(ends[1].distance_squared(corner.at));
                let radius = if to_ends < berth * berth {
                    to_ends.sqrt()
                } else {
                    berth
                };
                let disc = Disc {
                    at: corner.at,
                    radius: side * radius,
                    near,
                };
                own = if corner.at == to.at { disc } else { own };
                self.discs.push(disc);
            }
        }
        self.pivots.push(Pivot {
            disc: own,
            leg: (first, self.discs.len()),
            way,
        });
    }

    /// Adds the discs that the line enters, and drops those that it no longer bends round.
    fn settle(&mut self) {
        let (mut index, mut changes) = (1, 16 + 4 * self.discs.len());
        while index < self.pivots.len() {
            let (from, to) = (self.pivots[index - 1].disc, self.pivots[index].disc);
            let (delta, across) = (to.at - from.at, to.radius - from.radius);
            let square = delta.length_squared() - across * across;
            let length = square.max(0.0).sqrt();
            let way = (delta * length - delta.perp() * across).normalize_or(self.pivots[index].way);
            self.pivots[index].way = way;
            let before = self.pivots[index - 1].way;
            let idle = if square < 0.0 && from.radius * to.radius > 0.0 {
                // One disc is inside the other.
                Some(if from.radius.abs() < to.radius.abs() {
                    index - 1
                } else {
                    index
                })
            } else {
                let is_unbent = before.perp_dot(way) * from.radius < 0.0 && before.dot(way) > -0.5;
                is_unbent.then_some(index - 1)
            };
            if changes == 0 {
                index += 1;
            } else if let Some(idle) = idle {
                let (gone, next) = (self.pivots.remove(idle).leg, &mut self.pivots[idle].leg);
                *next = (gone.0.min(next.0), gone.1.max(next.1));
                (index, changes) = (idle, changes - 1);
            } else if let Some(disc) = self.deepest(index, length) {
                self.pivots.insert(
                    index,
                    Pivot {
                        disc,
                        ..self.pivots[index]
                    },
                );
                changes -= 1;
            } else {
                index += 1;
            }
        }
    }

    /// The disc that the leg before a pivot enters most deeply, if any.
    fn deepest(&self, index: usize, length: f32) -> Option<Disc<'a>> {
        let (from, Pivot { disc: to, leg, way }) =
            (self.pivots[index - 1].disc, self.pivots[index]);
        let (mut depth, mut deepest) = (TOLERANCE, None);
        for disc in &self.discs[leg.0..leg.1] {
            let offset = disc.at - from.at;
            let own = (disc.radius - from.radius - way.perp_dot(offset)) * disc.radius.signum();
            if own > depth
                && (0.0..length).contains(&way.dot(offset))
                && disc.at != from.at
                && disc.at != to.at
            {
                (depth, deepest) = (own, Some(*disc));
            }
        }
        deepest
    }

    /// The line's points, with a polygon round each arc.
    pub fn points(&self) -> Vec<Vec2> {
        let mut points = Vec::with_capacity(2 * self.pivots.len());
        points.push(self.pivots[0].disc.at);
        for pair in self.pivots[1..].windows(2) {
            let (disc, ways) = (pair[0].disc, [pair[0].way, pair[1].way]);
            let [first, last] = ways.map(|way| -way.perp() * disc.radius.signum());
            let (radius, middle) = (
                disc.radius.abs(),
                (first + last + ways[0] - ways[1]).normalize_or(first),
            );
            let ratio = |overshoot: f32| 2.0 * (radius / (radius + overshoot)).powi(2) - 1.0;
            let least_cosine = match first.dot(last) >= ratio(LEAST_OVERSHOOT) {
                true => -1.0,
                false => ratio(self.overshoot(disc, middle)),
            };
            arc(
                disc.at,
                radius,
                [first, middle, last],
                least_cosine,
                &mut points,
            );
        }
        points.push(self.pivots[self.pivots.len() - 1].disc.at);
        points
    }

    /// How far the line may swing out beyond a disc, on the side that `outward` points to.
    fn overshoot(&self, disc: Disc, outward: Vec2) -> f32 {
        let radius = disc.radius.abs();
        let mut overshoot = MOST_OVERSHOOT * radius;
        for hazard in disc.near.hazards_within(2.0 * radius + self.keep.most()) {
            let way = hazard.segment.nearest(disc.at) - disc.at;
            if way.dot(outward) > 0.0 {
                let spare = way.length() - radius - self.keep.from(hazard);
                overshoot = if spare > -0.1 {
                    overshoot.min(spare)
                } else {
                    overshoot
                };
            }
        }
        overshoot.max(LEAST_OVERSHOOT)
    }
}

/// The side of the line that a point near one of its bends is on.
fn side_at_bend(line: &TautLine, index: usize, point: Vec2) -> f32 {
    let [before, bend, after] = [index - 1, index, index + 1].map(|it| line.bends[it]);
    let legs = [
        Segment::new(before.at, bend.at),
        Segment::new(bend.at, after.at),
    ];
    match legs.iter().all(|leg| leg.side(point) * bend.side >= -1e-3) {
        true => bend.side,
        false => -bend.side,
    }
}

/// Appends the corners of a polygon that is tangent to an arc. The arc is given by the unit normals at
/// its start, middle and end, and is halved until the cosine of each part is at least `least_cosine`.
fn arc(
    centre: Vec2,
    radius: f32,
    [first, middle, last]: [Vec2; 3],
    least_cosine: f32,
    points: &mut Vec<Vec2>,
) {
    let cosine = first.dot(last);
    if cosine >= least_cosine.max(0.0) && first.dot(middle) > 0.0 {
        points.push(centre + (first + last) * (radius / (1.0 + cosine)));
    } else {
        for (from, to) in [(first, middle), (middle, last)] {
            let middle = (from + to).normalize_or(from.perp());
            arc(
                centre,
                radius,
                [from, middle, to],
                least_cosine.min(0.9999),
                points,
            );
        }
    }
}
