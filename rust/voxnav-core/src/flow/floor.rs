//! A walker's flow field, whose nodes are the parts of the floor's cells.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::graph::{Exit, FieldLink, Graph, Guidance, Key, Way};
use crate::area::Zone;
use crate::floor::{Cell, CellId, Floors, Gate, Keep, Segment, last_that};
use crate::plan::{LinkEnd, Walker};
use crate::space::{rate_in, zone_of};

/// A walker looks past an exit that is nearer than this, in voxels.
const NEAR: f32 = 0.4;
/// The most exits that it looks ahead.
const LOOK_AHEAD: usize = 6;
/// The most times that a point is moved off one wall after another.
const NUDGES: usize = 4;
/// Distances from a wall that differ by less than this, in voxels, are the same.
const SLACK: f32 = 0.05;
/// The least distance to an aim beside a post, in voxels.
const LEAST_TANGENT: f32 = 1.0;

/// Where costs are measured, a gate that is longer than this, in voxels, is halved if one corner can't
/// give them to within this share.
const LEAST_PART: f32 = 3.0;
const COST_ERROR: f32 = 0.015;

#[inline]
pub(super) fn key_at(floors: &Floors, cell: Cell, at: Vec2) -> Key {
    let part = floors.clearance(cell).part_of(at, floors.needed());
    (
        u64::from(cell.id.tile) << 32 | u64::from(cell.id.polygon),
        part,
    )
}

pub(super) fn cell_of(floors: &Floors, (id, _): Key) -> Cell<'_> {
    floors.cell(CellId {
        tile: (id >> 32) as u32,
        polygon: id as u32,
    })
}

/// The ends of the part of a gate in which the body fits.
fn usable(floors: &Floors, cell: Cell, gate: &Gate) -> [Vec3A; 2] {
    let is_roomy = floors.fits(cell, gate.best, floors.roomy_keep());
    let keep = if is_roomy {
        floors.roomy_keep()
    } else {
        floors.keep()
    };
    let fits = |place: f32| floors.fits(cell, gate.best + gate.way * place, keep);
    [gate.extent.0, gate.extent.1].map(|end| {
        // Most gates end in the open, or squarely at a wall.
        let square = (end.abs() - keep.clearance - 0.01).max(0.0).copysign(end);
        let place = [end, square].into_iter().find(|it| fits(*it));
        let place = place.unwrap_or_else(|| last_that(0.0, square, fits));
        gate.point(place)
    })
}

fn posts(floors: &Floors, cell: Cell, gate: &Gate) -> [Option<Vec2>; 2] {
    let touch = Keep {
        clearance: SLACK,
        ..floors.keep()
    };
    [gate.extent.0, gate.extent.1]
        .map(|end| Some(gate.best + gate.way * end).filter(|at| !floors.fits(cell, *at, touch)))
}

/// A line through the usable parts of gates can still cut the corner of a wall between them. This
/// gives a point on the tangent past the first post that it cuts, and the side that the post is on.
#[inline]
fn past_posts(from: Vec3A, aim: Vec3A, gates: &[&Exit], clearance: f32) -> Option<(Vec3A, usize)> {
    let (way, length) = (aim - from).xz().normalize_and_length();
    let cuts = gates.iter().flat_map(|gate| {
        [0, 1].map(|side| {
            let post = gate.posts[side]?;
            let (offset, end) = (post - from.xz(), [gate.low, gate.high][side].xz());
            let along = offset.dot(way);
            if along <= 0.0 || along >= length {
                return None;
            }
            let radius = [from.xz(), aim.xz(), end]
                .iter()
                .fold(clearance, |least, at| least.min(at.distance(post)));
            (way.perp_dot(offset).abs() < radius - SLACK).then_some((along, offset, radius, side))
        })
    });
    let (_, offset, radius, side) = cuts.flatten().min_by_key(|it| it.0.to_bits())?;
    let (toward, distance) = offset.normalize_and_length();
    let reach = (distance * distance - radius * radius).max(0.0).sqrt();
    let turn = Vec2::new(reach, [-radius, radius][side]) / distance;
    let way = turn.rotate(toward) * reach.max(LEAST_TANGENT);
    Some((from + Vec3A::new(way.x, 0.0, way.y), side))
}

/// The directions from a point that pass through a row of gates.
struct Funnel {
    from: Vec3A,
    /// The points that bound it: the ends of gates that come first and last along each.
    bounds: Option<[Vec3A; 2]>,
}

impl Funnel {
    fn new(from: Vec3A) -> Self {
        Self { from, bounds: None }
    }

    /// Whether `point` is beyond `bound` toward the last ends.
    #[inline]
    fn is_after(&self, point: Vec3A, bound: Vec3A) -> bool {
        (bound - self.from).xz().perp_dot((point - self.from).xz()) < 0.0
    }

    /// Adds a gate, unless all of it lies to one side. Returns whether it did.
    #[inline]
    fn narrow(&mut self, first: Vec3A, last: Vec3A) -> bool {
        let [low, high] = *self.bounds.get_or_insert([first, last]);
        if self.is_after(first, high) || self.is_after(low, last) {
            return false;
        }
        let low = if self.is_after(first, low) {
            first
        } else {
            low
        };
        let high = if self.is_after(high, last) {
            last
        } else {
            high
        };
        self.bounds = Some([low, high]);
        true
    }

    /// The corner that hides a point, if any does.
    #[inline]
    fn corner_before(&self, point: Vec3A) -> Option<Vec3A> {
        let [low, high] = self.bounds?;
        match (self.is_after(low, point), self.is_after(point, high)) {
            (false, false) => None,
            (true, true) if low.distance_squared(point) < high.distance_squared(point) => Some(low),
            (true, false) => Some(low),
            (_, true) => Some(high),
        }
    }
}

/// The key of the nearest place at which a walker has all its clearance. One that slides along a wall
/// has a little less, and may be in a cell that no path enters.
pub(super) fn key_beside<'a>(floors: &'a Floors, mut cell: Cell<'a>, mut at: Vec2) -> Key {
    let keep = Keep {
        clearance: floors.needed() + 0.02,
        ..floors.keep()
    };
    for _ in 0..NUDGES {
        let hazards = floors.clearance(cell).hazards_within(keep.most());
        let shortfalls = hazards.map(|hazard| {
            let (away, distance) = (at - hazard.segment.nearest(at)).normalize_and_length();
            away * (keep.from(hazard) - distance).max(0.0)
        });
        let worst = shortfalls.max_by_key(|it| it.length_squared().to_bits());
        let line = worst
            .filter(|it| it.length_squared() > 1e-6)
            .map(|it| Segment::new(at, at + it));
        match line.and_then(|line| Some((floors.walk_to(cell, line)?, line.to))) {
            Some(next) => (cell, at) = next,
            None => break,
        }
    }
    key_at(floors, cell, at)
}

impl Graph {
    pub(super) fn expand_on_floor(&mut self, walker: &Walker, node: u32) {
        let (floors, key) = (walker.floors, self.nodes[node as usize].key);
        let cell = cell_of(floors, key);
        let zone_of = |cell| {
            walker
                .sight
                .costs
                .map_or(Zone::PLAIN, |it| zone_of(cell, it))
        };
        let zone = zone_of(cell);
        self.nodes[node as usize].rate = zone.rate;
        if let Some(costs) = walker.sight.costs.filter(|it| it.blocking.is_some()) {
            let spokes = cell.outline().flat_map(|side| [side.from, side.at(0.5)]);
            let rates = spokes.map(|end| rate_in(cell, costs, Segment::new(cell.middle(), end)));
            let (sum, count) = rates.fold((0.0, 0.0), |all, rate| (all.0 + rate, all.1 + 1.0));
            self.nodes[node as usize].rate = sum / count;
        }
        for gate in &floors.clearance(cell).gates {
            if gate.clearance < floors.needed() || key_at(floors, cell, gate.best) != key {
                continue;
            }
            let before = key_at(floors, floors.cell(gate.to), gate.best);
            if self.is_outward || !self.is_closed(before) {
                let other = zone_of(floors.cell(gate.to));
                let is_better = |at: Vec3A| {
                    self.improves(before, at, || {
                        self.best_exit(node, at).cost + other.toll_from(zone)
                    })
                };
                // Near the ends of the part that the body fits in, which take long to find.
                let ends = [gate.extent.0, gate.extent.1].map(|end| {
                    let place = (end.abs() - floors.needed()).max(0.0).copysign(end);
                    gate.point(place)
                });
                let is_way_back = || zone.rate >= other.rate && self.leads_only_to(node, before);
                if self.is_outward && (is_way_back() || !ends.into_iter().any(is_better)) {
                    continue;
                }
                let [low, high] = usable(floors, cell, gate);
                if self.is_outward && !is_better(low) && !is_better(high) {
                    continue;
                }
                let mut exit = Exit {
                    low,
                    high,
                    posts: [None; 2],
                    beyond: self.beyond(node, low.midpoint(high)),
                    way: Way::Gate(gate.portal.reversed()),
                    next: node,
                };
                if self.is_outward {
                    self.offer_in_parts(before, exit, other.toll_from(zone));
                } else {
                    exit.beyond.cost += zone.toll_from(other);
                    exit.posts = posts(floors, cell, gate);
                    self.offer(before, exit);
                }
            }
        }
        let Some(links) = walker.links else {
            return;
        };
        let own_end = if self.is_outward {
            LinkEnd::Start
        } else {
            LinkEnd::End
        };
        for link in links.on_tile(cell.id.tile, own_end).iter() {
            let (far, near) = if self.is_outward {
                (link.end, link.start)
            } else {
                (link.start, link.end)
            };
            if near.cell == cell.id
                && key_at(floors, cell, near.plan()) == key
                && link.is_open(floors, walker.metrics)
            {
                let (start, end) = (far.point.0, near.point.0);
                let way = FieldLink {
                    kind: link.kind,
                    owner: link.owner,
                    start,
                    end,
                    rate: link.cost / start.distance(end).max(1e-3),
                };
                let before = key_at(floors, floors.cell(far.cell), far.plan());
                self.offer_link(before, way, walker.price(link), node);
            }
        }
    }

    /// Offers a gate as one exit if its corner gives the right cost at both of its ends, or else in halves.
    fn offer_in_parts(&mut self, key: Key, mut exit: Exit, toll: f32) {
        let (low, high, beyond) = (exit.low, exit.high, exit.beyond);
        let is_wrong = |at: Vec3A| {
            let cost = beyond.cost + at.distance(beyond.corner) * beyond.rate;
            (self.best_exit(exit.next, at).cost - cost).abs() > 0.5 + COST_ERROR * cost
        };
        if low.distance(high) > LEAST_PART && (is_wrong(low) || is_wrong(high)) {
            let middle = low.midpoint(high);
            for (low, high) in [(low, middle), (middle, high)] {
                let beyond = self.beyond(exit.next, low.midpoint(high));
                self.offer_in_parts(
                    key,
                    Exit {
                        low,
                        high,
                        beyond,
                        ..exit
                    },
                    toll,
                );
            }
        } else {
            exit.beyond.cost += toll;
            self.offer(key, exit);
        }
    }

    /// Aims at the first corner of the shortest line through the next few exits.
    #[inline]
    pub(super) fn guide_on_floor(&self, node: u32, from: Vec3A, clearance: f32) -> Guidance {
        let mut gates = ArrayVec::<_, LOOK_AHEAD>::new();
        let (mut left, mut funnel, mut last) = (None, Funnel::new(from), (from, None));
        for crossing in self.crossings(node, from).take(LOOK_AHEAD) {
            let exit = crossing.exit;
            left.get_or_insert(crossing.cost);
            last = (exit.beyond.corner, Some(exit));
            let is_gate = matches!(exit.way, Way::Gate(_));
            let is_near = crossing.at.xz().distance_squared(from.xz()) < NEAR * NEAR;
            if !is_gate || !is_near && !funnel.narrow(exit.low, exit.high) {
                last.0 = crossing.at;
                break;
            }
            gates.push(exit);
        }
        let (aim, exit) = funnel
            .corner_before(last.0)
            .map_or(last, |corner| (corner, None));
        if let Some((aim, side)) = past_posts(from, aim, &gates, clearance) {
            let is_open =
                |bounds: &[Vec3A; 2]| funnel.is_after(bounds[1 - side], aim) == (side == 0);
            return Guidance {
                other_side: funnel.bounds.filter(is_open).map(|it| it[1 - side]),
                ..self.guidance(node, aim, left.unwrap_or_default(), None)
            };
        }
        let opposite = |[low, high]: [Vec3A; 2]| {
            (aim == low)
                .then_some(high)
                .or((aim == high).then_some(low))
        };
        Guidance {
            other_side: funnel.bounds.and_then(opposite),
            ..self.guidance(node, aim, left.unwrap_or_default(), exit)
        }
    }

    /// The cells and portals on the way from a point to the sink. `None` if the way takes a link.
    pub(super) fn corridor_on_floor<'a>(
        &self,
        floors: &'a Floors,
        node: u32,
        from: Vec3A,
    ) -> Option<(Vec<Cell<'a>>, Vec<Segment>)> {
        let cell = |node: u32| cell_of(floors, self.nodes[node as usize].key);
        let (mut cells, mut portals) = (vec![cell(node)], Vec::new());
        for crossing in self.crossings(node, from) {
            match crossing.exit.way {
                Way::Gate(portal) => portals.push(portal),
                Way::Sink => break,
                _ => return None,
            }
            cells.push(cell(crossing.exit.next));
        }
        Some((cells, portals))
    }
}
