//! The nodes and exits of a flow field, and the order in which its search visits them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Vec2, Vec3A, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::bake::LinkKind;
use crate::floor::{Segment, last_that};
use crate::map::Owner;
use crate::view::Passage;

const NONE: u32 = u32::MAX;
/// A way that divides a cost by this opens a node again.
const NOTICEABLE: f32 = 1.02;

/// A part of a cell, or a region.
pub(super) type Key = (u64, u32);

/// One direction of a link, in map space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FieldLink {
    pub kind: LinkKind,
    pub owner: Option<Owner>,
    pub start: Vec3A,
    pub end: Vec3A,
    /// The cost of a unit of its length.
    pub rate: f32,
}

/// Where a field's ways end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sink {
    pub point: Vec3A,
    /// If not, it is the nearest point to the target for those who can't reach that.
    pub is_target: bool,
}

/// What a field tells an agent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guidance {
    /// The point to head for.
    pub aim: Vec3A,
    /// The cost from the agent to the sink, in voxels.
    pub left: f32,
    pub sink: Sink,
    /// If `aim` is a corner that a walker goes round, a point on its other side: the walker may head
    /// anywhere between the two.
    pub other_side: Option<Vec3A>,
    /// The link that starts at `aim`.
    pub link: Option<FieldLink>,
    /// Whether the search has finished with this place. If not, a better way may yet be found.
    pub is_final: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Way {
    /// The part of this portal from `low` to `high`.
    Gate(Segment),
    /// The box from `low` to `high`.
    Portal,
    /// Each of these starts at `low`. The number is an index into the graph's list.
    Passage(u32),
    Link(u32),
    Sink,
}

/// A way out of a node, toward the target.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub low: Vec3A,
    pub high: Vec3A,
    /// Where a gate meets a wall or a ledge, beside `low` and beside `high`.
    pub posts: [Option<Vec2>; 2],
    pub beyond: Beyond,
    pub way: Way,
    /// The node that it leads to.
    pub next: u32,
}

/// The first corner after an exit.
#[derive(Clone, Copy)]
pub(super) struct Beyond {
    pub corner: Vec3A,
    /// The cost from the corner to the sink.
    pub cost: f32,
    /// The cost of a unit of length on the way to the corner.
    pub rate: f32,
}

/// The best way out of a node from one point.
#[derive(Clone, Copy)]
pub(super) struct Crossing<'a> {
    pub exit: &'a Exit,
    pub at: Vec3A,
    /// From that point to the sink.
    pub cost: f32,
}

impl Exit {
    /// For a way that starts at one point, from which the rest costs `cost`.
    pub fn at_point(corner: Vec3A, cost: f32, way: Way, next: u32) -> Self {
        let rate = 1.0;
        Self {
            low: corner,
            high: corner,
            posts: [None; 2],
            beyond: Beyond { corner, cost, rate },
            way,
            next,
        }
    }

    /// The point of the exit that makes the way from `from` to the corner shortest.
    #[inline]
    pub fn crossing(&self, from: Vec3A) -> Vec3A {
        let (low, span, to) = (self.low, self.high - self.low, self.beyond.corner);
        match self.way {
            Way::Gate(_) => {
                let (way, from, to) = (span.xz(), (from - low).xz(), (to - low).xz());
                let (before, after) = (way.perp_dot(from).abs(), way.perp_dot(to).abs() + 1e-6);
                let place = (way.dot(from) * after + way.dot(to) * before) / (before + after);
                low + span * (place / way.length_squared().max(1e-9)).clamp(0.0, 1.0)
            }
            Way::Portal => {
                let axis = span.min_position();
                let (before, after) = ((from - low)[axis].abs(), (to - low)[axis].abs() + 1e-6);
                (from.lerp(to, before / (before + after)))
                    .max(low)
                    .min(self.high)
            }
            _ => low,
        }
    }

    /// As [`Self::crossing`], from a node in which a unit of length costs `rate`. This is Snell's law.
    #[inline]
    fn refracted(&self, from: Vec3A, rate: f32) -> Vec3A {
        if rate == self.beyond.rate || !matches!(self.way, Way::Gate(_)) {
            return self.crossing(from);
        }
        let span = self.high - self.low;
        let falls = |share: f32| {
            let pull = |end: Vec3A| {
                (end - self.low - span * share)
                    .normalize_or_zero()
                    .dot(span)
            };
            rate * pull(from) + self.beyond.rate * pull(self.beyond.corner) > 0.0
        };
        self.low + span * last_that(0.0, 1.0, falls)
    }
}

impl Crossing<'_> {
    /// Whether the way from a point passes the exit without a bend.
    #[inline]
    pub fn is_straight(&self, from: Vec3A) -> bool {
        let (mut before, mut after) = (self.at - from, self.exit.beyond.corner - self.at);
        if let Way::Gate(_) = self.exit.way {
            (before.y, after.y) = (0.0, 0.0);
        }
        before.dot(after) >= 0.9995 * (before.length_squared() * after.length_squared()).sqrt()
    }
}

pub(super) struct Node {
    pub key: Key,
    /// The cost of a unit of length in it.
    pub rate: f32,
    pub sink: u32,
    pub is_closed: bool,
    /// If so, it has its rate.
    was_closed: bool,
    last_exit: u32,
    priority: f32,
}

/// Unless it is outward, an exit leads only to a node that was closed earlier, so no chain of exits is a loop.
#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub sinks: Vec<Sink>,
    pub links: Vec<FieldLink>,
    pub passages: Vec<Passage>,
    /// Each with the index of its node's previous exit.
    exits: Vec<(Exit, u32)>,
    indices: FxHashMap<Key, u32>,
    /// The bits of a node's priority, and then its index.
    open: BinaryHeap<Reverse<u64>>,
    /// The box round the agents, toward which the search is drawn.
    pub toward: Option<(Vec3A, Vec3A)>,
    /// Whether its ways lead from the sink, and are only measured. A closed node is then opened again
    /// for a way by which its far side is nearer.
    pub is_outward: bool,
}

impl Graph {
    pub fn outward() -> Self {
        Self {
            is_outward: true,
            ..Self::default()
        }
    }

    /// No node that is not closed has a point that costs less.
    #[inline]
    pub fn frontier(&self) -> f32 {
        (self.open.peek()).map_or(f32::INFINITY, |it| f32::from_bits((it.0 >> 32) as u32))
    }

    #[inline]
    pub fn find(&self, key: Key) -> Option<u32> {
        self.indices.get(&key).copied()
    }

    pub fn is_closed(&self, key: Key) -> bool {
        self.find(key)
            .is_some_and(|it| self.nodes[it as usize].is_closed)
    }

    /// Closes the next node, whose neighbours must then be offered their exits into it.
    pub fn pop(&mut self) -> Option<u32> {
        loop {
            let index = self.open.pop()?.0 as u32;
            let node = &mut self.nodes[index as usize];
            if !std::mem::replace(&mut node.is_closed, true) {
                node.was_closed = true;
                return Some(index);
            }
        }
    }

    pub fn add_sink(&mut self, key: Key, sink: Sink) {
        self.sinks.push(sink);
        let exit = Exit::at_point(sink.point, 0.0, Way::Sink, NONE);
        self.attach(key, exit, self.sinks.len() as u32 - 1);
    }

    /// Gives a node that is not closed an exit.
    pub fn offer(&mut self, key: Key, exit: Exit) {
        self.attach(key, exit, self.nodes[exit.next as usize].sink);
    }

    fn attach(&mut self, key: Key, exit: Exit, sink: u32) {
        let index = *self.indices.entry(key).or_insert_with(|| {
            self.nodes.push(Node {
                key,
                rate: 1.0,
                sink,
                is_closed: false,
                was_closed: false,
                last_exit: NONE,
                priority: f32::INFINITY,
            });
            self.nodes.len() as u32 - 1
        });
        let Beyond { corner, cost, rate } = exit.beyond;
        let nearest = |at: Vec3A| self.toward.map_or(at, |(low, high)| at.clamp(low, high));
        let at = exit.crossing(nearest(corner));
        let priority = cost + at.distance(corner) * rate + at.distance(nearest(at));
        let node = &mut self.nodes[index as usize];
        self.exits.push((exit, node.last_exit));
        node.last_exit = self.exits.len() as u32 - 1;
        if priority < node.priority || node.is_closed {
            node.is_closed = false;
            node.priority = priority;
            (self.open).push(Reverse(
                u64::from(priority.to_bits()) << 32 | u64::from(index),
            ));
        }
    }

    #[inline]
    pub fn best_exit(&self, node: u32, from: Vec3A) -> Crossing<'_> {
        let node = &self.nodes[node as usize];
        let cross = |index: u32| {
            let (exit, previous) = &self.exits[index as usize];
            let (at, Beyond { corner, cost, rate }) =
                (exit.refracted(from, node.rate), exit.beyond);
            let cost = from.distance(at) * node.rate + at.distance(corner) * rate + cost;
            (Crossing { exit, at, cost }, *previous)
        };
        let (mut best, mut index) = cross(node.last_exit);
        while index != NONE {
            let other;
            (other, index) = cross(index);
            if other.cost < best.cost {
                best = other;
            }
        }
        best
    }

    /// Whether all of a node's exits lead into the one of this key.
    pub fn leads_only_to(&self, node: u32, key: Key) -> bool {
        let first = self.exits.get(self.nodes[node as usize].last_exit as usize);
        let mut exits = std::iter::successors(first, |it| self.exits.get(it.1 as usize));
        exits.all(|it| (self.nodes.get(it.0.next as usize)).is_some_and(|next| next.key == key))
    }

    /// Whether a way of some cost to a point of a node is worth another exit.
    #[inline]
    pub fn improves(&self, key: Key, at: Vec3A, cost: impl FnOnce() -> f32) -> bool {
        let known = self
            .find(key)
            .filter(|it| self.nodes[*it as usize].was_closed);
        known.is_none_or(|node| cost() * NOTICEABLE + 0.5 < self.best_exit(node, at).cost)
    }

    /// The first corner of the way from a point on a node's border.
    pub fn beyond(&self, node: u32, from: Vec3A) -> Beyond {
        let (best, rate) = (self.best_exit(node, from), self.nodes[node as usize].rate);
        match best.is_straight(from) && best.exit.beyond.rate == rate {
            true => best.exit.beyond,
            false => Beyond {
                corner: best.at,
                cost: best.cost - from.distance(best.at) * rate,
                rate,
            },
        }
    }

    /// The exits on the way from a point of a node, up to the sink or a link.
    pub fn crossings(&self, node: u32, from: Vec3A) -> impl Iterator<Item = Crossing<'_>> {
        let mut next = Some((node, from));
        std::iter::from_fn(move || {
            let (node, from) = next?;
            let crossing = self.best_exit(node, from);
            let at = match crossing.exit.way {
                Way::Gate(_) | Way::Portal => Some(crossing.at),
                Way::Passage(index) => Some(self.passages[index as usize].from().point.0),
                Way::Link(_) | Way::Sink => None,
            };
            next = at.map(|at| (crossing.exit.next, at));
            Some(crossing)
        })
    }

    /// `exit` is the one that starts at `aim`, if any does.
    pub fn guidance(&self, node: u32, aim: Vec3A, left: f32, exit: Option<&Exit>) -> Guidance {
        let node = &self.nodes[node as usize];
        Guidance {
            aim,
            left,
            other_side: None,
            sink: self.sinks[node.sink as usize],
            link: exit.and_then(|exit| match exit.way {
                Way::Link(index) => Some(self.links[index as usize]),
                _ => None,
            }),
            is_final: node.is_closed,
        }
    }

    /// Offers the node at a link's start the way through the link, which ends in `next`.
    pub fn offer_link(&mut self, key: Key, link: FieldLink, price: f32, next: u32) {
        let cost = || self.best_exit(next, link.end).cost + price;
        if !self.is_closed(key) || self.is_outward && self.improves(key, link.start, cost) {
            let (way, cost) = (Way::Link(self.links.len() as u32), cost());
            self.links.push(link);
            self.offer(key, Exit::at_point(link.start, cost, way, next));
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
            + self.exits.capacity() * size_of::<(Exit, u32)>()
            + self.indices.capacity() * size_of::<(Key, u32)>()
            + self.open.capacity() * size_of::<u64>()
    }
}
