//! A* over the floor's cells and links, for a body of one size.
//!
//! A node is a part of a cell, with the point at which the search entered it. Pinches that are too
//! narrow for the body divide a cell into parts. Where the cost changes, and for `GRID_NORMAL`, a row of
//! points along each gate are nodes of their own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{Vec2, Vec3A, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::LinkEnd;
use super::Walker;
use super::links::{FloorLink, TileLinks};
use super::node_points::{crossing, is_costly, point_key, rim_points, usable};
use crate::area::{Discount, Surcharge, Zone};
use crate::bake::LinkKind;
use crate::floor::{Cell, CellId, Clearance, Gate, Segment, Spot};
use crate::request::GridType;
use crate::search::{Effort, SearchOptions};
use crate::space::{rate_in, zone_of};
use crate::view::CostField;
use crate::voxel::MapPoint;

/// The distance between the points of a gate or a costly cell that are nodes, in voxels.
const SPACING: f32 = 3.0;
/// The same on the border of an area, where the cost on each side is even.
const BORDER_SPACING: f32 = 6.0;
/// What a gate costs if the body must come nearer to a ledge there than it likes, in clearances.
const LEDGE_TOLL: f32 = 8.0;
/// It costs that much if it lacks this share of the clearance. Links end at the very clearance, so a gate that
/// lacks a little must cost little.
const FULL_TOLL_SHORTFALL: f32 = 0.3;
/// A node that saves less than this over the first of its cell, in voxels, is dropped.
const NEGLIGIBLE: f32 = 1.0;
/// Cheap areas are ignored in choosing a point of a gate, unless they may bring the cost under this share of the distance.
const DRAWN: f32 = 0.9;
const GOAL: u32 = u32::MAX;

/// A cell, and which of its parts or points.
pub(super) type Key = (CellId, u32);

#[derive(Clone)]
pub(super) enum Via<'a> {
    /// From a point of the same cell.
    Cell,
    Gate(&'a Gate),
    Link(Arc<FloorLink>),
}

#[derive(Clone)]
pub(super) struct Node<'a> {
    /// The body may not quite fit at a point of a gate.
    pub at: Vec3A,
    pub cell: CellId,
    pub part: u32,
    pub via: Via<'a>,
    pub cost: f32,
    /// The cost with the estimate for the rest.
    total: f32,
    parent: u32,
    is_closed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    /// The index of the node from which the goal is reached.
    Found(u32),
    Exhausted,
    Paused,
}

pub(super) struct Search<'a> {
    walker: Walker<'a>,
    costs: Option<&'a CostField>,
    discount: Option<Discount>,
    /// The zones of the cells so far that are by an area.
    zones: FxHashMap<CellId, Zone>,
    /// Among areas, the point and the cost of the first node that was expanded in each part of a cell.
    firsts: FxHashMap<Key, (Vec2, f32)>,
    /// Set if the goal is in a costly area.
    surcharge: Option<Surcharge<'a>>,
    goal: Option<Key>,
    toward: Vec3A,
    weight: f32,
    pub nodes: Vec<Node<'a>>,
    indices: FxHashMap<Key, u32>,
    /// The bits of a node's total, and then its index.
    open: BinaryHeap<Reverse<u64>>,
    /// The cheapest way to the goal so far: its cost, and the last node.
    best: (f32, u32),
    /// The starts of the links that cost less than their length, and the least cost from any of them.
    bargains: (Vec<Vec3A>, f32),
    tile_links: Option<(u32, TileLinks)>,
    /// The [`rim_points`] of the costly cells so far.
    rims: FxHashMap<CellId, Arc<[Vec3A]>>,
    pub expansions: u64,
}

impl<'a> Walker<'a> {
    pub(super) fn key_of(&self, spot: Spot) -> Key {
        let clearance = self.floors.clearance(self.floors.cell(spot.cell));
        (spot.cell, clearance.part_of(spot.plan(), self.needed()))
    }

    /// A link's cost, in voxels. A manual link has its own cost, whatever it passes through.
    pub(crate) fn price(&self, link: &FloorLink) -> f32 {
        let costs = self.sight.costs.filter(|_| link.kind != LinkKind::Manual);

        link.cost
            * costs.map_or(1.0, |costs| {
                costs.mean_rate(link.start.point, link.end.point)
            })
    }
}

impl<'a> Search<'a> {
    /// With no `goal`, the search covers all that can be reached, starting with what is `toward`.
    pub fn new(
        walker: Walker<'a>,
        start: Spot,
        goal: Option<Spot>,
        toward: MapPoint,
        costs: Option<&'a CostField>,
    ) -> Self {
        let toward = goal.map_or(toward, |goal| goal.point).0;
        let cheap = walker.links.map_or(&[][..], |links| links.cheap());
        let rests = cheap
            .iter()
            .map(|link| link.cost + link.end.point.0.distance(toward));
        let mut search = Self {
            walker,
            costs,
            goal: goal.map(|goal| walker.key_of(goal)),
            toward,
            discount: costs.and_then(|it| it.discount(MapPoint(toward))),
            zones: FxHashMap::default(),
            firsts: FxHashMap::default(),
            surcharge: costs.and_then(|it| it.areas.as_ref()?.surcharge(toward)),
            weight: match costs {
                Some(_) => SearchOptions::weight_among_costs(walker.settings.heuristic_weight),
                None => walker.settings.heuristic_weight,
            },
            nodes: Vec::with_capacity(128),
            indices: FxHashMap::with_capacity_and_hasher(200, Default::default()),
            open: BinaryHeap::with_capacity(64),
            best: (f32::INFINITY, 0),
            bargains: (
                cheap.iter().map(|link| link.start.point.0).collect(),
                rests.fold(f32::INFINITY, f32::min),
            ),
            tile_links: None,
            rims: FxHashMap::default(),
            expansions: 0,
        };
        let key = walker.key_of(start);
        search.offer(key, key.1, start.point.0, 0.0, 0, || Via::Cell);
        search
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.nodes.iter().map(|node| (node.cell, node.part))
    }

    pub fn add_effort(&self, effort: &mut Effort) {
        effort.closed += self.expansions;
        effort.open += (self.nodes.len() as u64).saturating_sub(self.expansions);
    }

    /// The nodes from the start to this one.
    pub fn chain(&self, last: u32) -> Vec<&Node<'a>> {
        let parent = |index: &u32| Some(self.nodes[*index as usize].parent).filter(|_| *index != 0);
        let mut chain = Vec::with_capacity(32);
        chain.extend(
            std::iter::successors(Some(last), parent).map(|index| &self.nodes[index as usize]),
        );
        chain.reverse();
        chain
    }

    #[inline]
    fn estimate(&self, at: Vec3A) -> f32 {
        let (starts, rest) = &self.bargains;
        let by_link = starts.iter().map(|start| start.distance(at) + rest);
        let length = by_link.fold(at.distance(self.toward), f32::min);
        self.discount
            .as_ref()
            .map_or(length, |it| it.apply(at, length))
            + self.surcharge.as_ref().map_or(0.0, |it| it.from(at))
    }

    #[inline]
    fn zone(&mut self, cell: Cell) -> Zone {
        match self.costs.filter(|_| cell.is_by_area()) {
            Some(costs) => *(self.zones.entry(cell.id)).or_insert_with(|| zone_of(cell, costs)),
            None => Zone::PLAIN,
        }
    }

    #[inline]
    fn offer(
        &mut self,
        key: Key,
        part: u32,
        at: Vec3A,
        cost: f32,
        parent: u32,
        via: impl FnOnce() -> Via<'a>,
    ) {
        let estimate = self.estimate(at);
        let node = || Node {
            at,
            cell: key.0,
            part,
            via: via(),
            cost,
            total: cost + estimate,
            parent,
            is_closed: false,
        };
        let index = match self.indices.entry(key) {
            Entry::Occupied(entry) => {
                let known = &mut self.nodes[*entry.get() as usize];
                if known.is_closed || known.total <= cost + estimate {
                    return;
                }
                *known = node();
                *entry.get()
            }
            Entry::Vacant(entry) => {
                self.nodes.push(node());
                *entry.insert(self.nodes.len() as u32 - 1)
            }
        };
        self.push(cost + self.weight * estimate, index);
    }

    #[inline]
    fn push(&mut self, priority: f32, index: u32) {
        self.open.push(Reverse(
            u64::from(priority.to_bits()) << 32 | u64::from(index),
        ));
    }

    /// Searches until there have been `limit` expansions in all.
    pub async fn run(&mut self, limit: u64) -> Status {
        let (walker, floors) = (self.walker, self.walker.floors);
        let needed = walker.needed();
        let is_exact = walker.settings.grid_type == GridType::Normal && self.goal.is_some();
        let is_plain = !is_exact && self.costs.is_none_or(|it| it.blocking.is_none());
        while self.expansions < limit {
            let index = match self.open.pop() {
                None => return Status::Exhausted,
                Some(Reverse(entry)) if entry as u32 == GOAL => return Status::Found(self.best.1),
                Some(Reverse(entry)) => entry as u32,
            };
            let node = &mut self.nodes[index as usize];
            if std::mem::replace(&mut node.is_closed, true) {
                continue;
            }
            let (cell, part, back) = (floors.cell(node.cell), node.part, node.parent);
            let (at, cost, is_by_gate) = (node.at, node.cost, matches!(node.via, Via::Gate(_)));
            let from = Expansion {
                zone: self.zone(cell),
                index,
                cell,
                clearance: floors.clearance(cell),
                part,
                at,
                cost,
                costs: self.costs.filter(|costs| is_costly(cell, costs)),
            };
            if is_plain && self.costs.is_some() {
                let key = (cell.id, part);
                if is_outdone(
                    self.firsts.get(&key).copied(),
                    at.xz(),
                    cost,
                    from.zone.rate,
                ) && self.goal != Some(key)
                {
                    continue;
                }
                self.firsts.entry(key).or_insert((at.xz(), cost));
            }
            self.expansions += 1;
            let back = is_by_gate.then(|| &self.nodes[back as usize]);
            // It can pay to step on to a road and back off it.
            let back = back
                .map(|it| (it.cell, it.part))
                .filter(|it| self.zones.get(&it.0).unwrap_or(&Zone::PLAIN).rate <= from.zone.rate);
            // Where a cheap area may draw the path, that needn't head for the goal.
            let length = at.distance(self.toward);
            let is_drawn =
                (self.discount.as_ref()).is_some_and(|it| it.apply(at, length) < DRAWN * length);
            self.leave_inside(&from);
            for gate in &from.clearance.gates {
                if gate.clearance < needed
                    || is_plain && back == Some((gate.to, 0))
                    || from.clearance.part_of(gate.best, needed) != part
                {
                    continue;
                }
                let next = floors.cell(gate.to);
                let beyond = match floors.known_clearance(next) {
                    Some(known) => known,
                    None => {
                        Box::pin(walker.prepare_round(next)).await;
                        floors.clearance(next)
                    }
                };
                let key = (gate.to, beyond.part_of(gate.best, needed));
                let has_costs =
                    || from.costs.is_some() || self.costs.is_some_and(|it| is_costly(next, it));
                let is_fine = is_exact || has_costs();
                let zone = self.zone(next);
                let from = Expansion {
                    cost: from.cost + zone.toll_from(from.zone),
                    ..from
                };
                if is_fine {
                    self.leave_by_points(&from, gate, key, SPACING);
                } else if zone.rate != from.zone.rate || zone.rate > 1.0 {
                    self.leave_by_points(&from, gate, key, BORDER_SPACING);
                } else if is_drawn {
                    self.leave_by_points(&from, gate, key, 3.0 * BORDER_SPACING);
                } else {
                    let place = crossing(gate, from.at.xz(), self.toward.xz(), needed);
                    self.leave(&from, gate, key, key.1, place);
                }
            }
            if walker.links.is_some() {
                self.leave_by_links(&from);
            }
            walker.sight.counter.step().await;
        }
        Status::Paused
    }

    #[inline]
    fn leave(&mut self, from: &Expansion<'a>, gate: &'a Gate, key: Key, part: u32, place: f32) {
        let (body, at) = (self.walker.floors.body(), gate.point(place));
        let is_tight = gate.room < body.clearance && body.roomy_ledge_share > body.ledge_share;
        let toll = if is_tight {
            LEDGE_TOLL
                * body
                    .clearance
                    .min((body.clearance - gate.room) / FULL_TOLL_SHORTFALL)
        } else {
            0.0
        };
        self.offer(key, part, at, from.cost_to(at) + toll, from.index, || {
            Via::Gate(gate)
        });
    }

    /// Offers a row of points along a gate.
    fn leave_by_points(
        &mut self,
        from: &Expansion<'a>,
        gate: &'a Gate,
        (cell, part): Key,
        spacing: f32,
    ) {
        let (first, last) = usable(gate, self.walker.needed());
        let count = ((last - first) / spacing).ceil().max(1.0);
        let rate = self.zones.get(&cell).unwrap_or(&Zone::PLAIN).rate;
        let rival = self.firsts.get(&(cell, part)).copied();
        let places = (0..=count as u32).map(|index| first + (last - first) * index as f32 / count);
        for place in places.chain([0.0]) {
            let at = gate.best + gate.way * place;
            let key = (cell, point_key(at));
            let cost = from.cost + from.at.xz().distance(at) * from.zone.rate;
            if !is_outdone(rival, at, cost, rate)
                && self.is_worthwhile(key, from, at)
                && self.walker.floors.fits(from.cell, at, self.walker.keep())
            {
                self.leave(from, gate, key, part, place);
            }
        }
    }

    /// Whether a node is new, or may be cheaper by way of this one.
    fn is_worthwhile(&self, key: Key, from: &Expansion, at: Vec2) -> bool {
        self.indices.get(&key).is_none_or(|index| {
            let known = &self.nodes[*index as usize];
            !known.is_closed && from.cost + from.at.xz().distance(at) * from.zone.rate < known.cost
        })
    }

    /// Offers the goal, and in a costly cell the points on the cheap side of each change of cost.
    #[inline]
    fn leave_inside(&mut self, from: &Expansion<'a>) {
        if self.goal == Some((from.cell.id, from.part)) && from.cost_to(self.toward) < self.best.0 {
            self.best = (from.cost_to(self.toward), from.index);
            self.push(self.best.0, GOAL);
        }
        let Some(costs) = from.costs else {
            return;
        };
        let (walker, cell) = (self.walker, from.cell);
        let points = self
            .rims
            .entry(cell.id)
            .or_insert_with(|| rim_points(walker, cell, costs))
            .clone();
        for &at in points.iter() {
            let key = (cell.id, point_key(at.xz()));
            if from.clearance.part_of(at.xz(), walker.needed()) == from.part
                && self.is_worthwhile(key, from, at.xz())
            {
                self.offer(key, from.part, at, from.cost_to(at), from.index, || {
                    Via::Cell
                });
            }
        }
    }

    fn leave_by_links(&mut self, from: &Expansion<'a>) {
        let (walker, tile) = (self.walker, from.cell.id.tile);
        let known = self.tile_links.take().filter(|(known, _)| *known == tile);
        let Some((_, links)) =
            known.or_else(|| Some((tile, walker.links?.on_tile(tile, LinkEnd::Start))))
        else {
            return;
        };
        for link in links.iter().filter(|link| link.start.cell == from.cell.id) {
            if walker.key_of(link.start).1 == from.part
                && link.is_open(walker.floors, walker.metrics)
            {
                let (end, (cell, part)) = (link.end.point.0, walker.key_of(link.end));
                let cost = from.cost_to(link.start.point.0) + walker.price(link);
                let key = (cell, point_key(end.xz()));
                self.offer(key, part, end, cost, from.index, || Via::Link(link.clone()));
            }
        }
        self.tile_links = Some((tile, links));
    }
}

/// The node that is being expanded.
#[derive(Clone, Copy)]
struct Expansion<'a> {
    index: u32,
    zone: Zone,
    cell: Cell<'a>,
    clearance: &'a Clearance,
    part: u32,
    at: Vec3A,
    cost: f32,
    /// `None` unless the cell may have blocking values.
    costs: Option<&'a CostField>,
}

impl Expansion<'_> {
    /// The cost from the start to another point of the cell.
    #[inline]
    fn cost_to(&self, at: Vec3A) -> f32 {
        let rate = |costs| rate_in(self.cell, costs, Segment::new(self.at.xz(), at.xz()));
        self.cost + self.at.distance(at) * self.costs.map_or(self.zone.rate, rate)
    }
}

/// Whether a point of a cell costs about as little by way of the cell's first node.
#[inline]
fn is_outdone(first: Option<(Vec2, f32)>, at: Vec2, cost: f32, rate: f32) -> bool {
    first.is_some_and(|(from, spent)| spent + from.distance(at) * rate <= cost + NEGLIGIBLE)
}
