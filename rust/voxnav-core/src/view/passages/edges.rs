//! Joins the nodes to each other, and to the free voxels round them.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Source;
use super::lists::BrickLists;
use super::nodes::{DRIFT, Node, SLAB_SPACING};
use super::passage::{Edge, PassageEnd};
use super::window::Window;
use crate::geometry::Contact;
use crate::voxel::{BitGrid, MapPoint, Voxel};

/// How much farther apart than their spacing allows two nodes may be joined, in voxels.
const SLACK: f32 = 2.0;

/// What two ways of measuring one line may differ by, in voxels.
const ROUNDING: f32 = 0.004;

/// The most steps through the voxels from a node to a free one.
const GATE_STEPS: usize = 7;

/// How far along an axis from a node the free voxels that it looks at may lie.
pub(super) const GATE_REACH: f32 = 9.0;

/// How many free voxels of one part are tried at a time.
const TRIES: usize = 4;

/// The most room that a straight line may lack and still be bent, in voxels.
pub(super) const MOST_BEND: f32 = 1.5;

/// The longest edge between two nodes, in voxels.
pub(super) const REACH: f32 = 2.0 * SLAB_SPACING + SLACK;

/// The corners between two points, or the point at which the way between them is too tight.
type Way = Result<Vec<MapPoint>, Option<MapPoint>>;

pub(super) struct Joiner<'a> {
    source: &'a Source,
    shut: &'a BitGrid,
    nodes: &'a BrickLists<Node>,
    /// The ways between nodes that have been tried, by the nodes' voxels.
    ways: FxHashMap<[Voxel; 2], Way>,
}

/// An order of nodes.
fn rank(node: &Node) -> [i32; 3] {
    node.voxel.0.to_array()
}

/// The farthest that a node's neighbours lie from it.
pub(super) fn reach_of(node: &Node) -> f32 {
    node.spacing + SLAB_SPACING + SLACK
}

/// An edge that no lasting change is near. It is suspended while a moving obstacle is in its way.
pub(super) fn checked(source: &Source, edge: &Arc<Edge>) -> Arc<Edge> {
    let (geometry, clearance) = (source.map.geometry(), source.size.clearance() - ROUNDING);
    let [from, mut to] = edge.ends;
    let is_covered = !to.region.is_node() && source.blocked.get(to.voxel);
    if !(to.region.is_node() || is_covered) {
        to.region = source.regions.region_of(&source.blocked, to.voxel);
    }
    let is_clear = |leg: &[MapPoint]| {
        let (low, high) = (
            leg[0].0.min(leg[1].0) - clearance - 1.0,
            leg[0].0.max(leg[1].0) + clearance,
        );
        let is_near = |(first, last): &(IVec3, IVec3)| {
            (first.as_vec3a().cmple(high) & last.as_vec3a().cmpge(low)).all()
        };
        !geometry.moving.iter().any(is_near) || geometry.is_clear(leg[0], leg[1], clearance)
    };
    let is_suspended =
        is_covered || edge.closed_at.is_none() && !edge.points.windows(2).all(is_clear);
    match (to, is_suspended) == (edge.ends[1], edge.is_suspended) {
        true => edge.clone(),
        false => Arc::new(Edge {
            ends: [from, to],
            is_suspended,
            ..Edge::clone(edge)
        }),
    }
}

impl<'a> Joiner<'a> {
    pub fn new(source: &'a Source, shut: &'a BitGrid, nodes: &'a BrickLists<Node>) -> Self {
        Self {
            source,
            shut,
            nodes,
            ways: FxHashMap::default(),
        }
    }

    /// Appends the edges that a node owns.
    pub fn join(&mut self, node: &Node, edges: &mut Vec<Arc<Edge>>) {
        let (at, reach) = (node.point.0, reach_of(node) + DRIFT);
        let distance = |other: &Node| other.point.distance(node.point);
        let is_near = |other: &&Node| {
            other.voxel != node.voxel && distance(other) < node.spacing + other.spacing + SLACK
        };
        let mut near: SmallVec<[&Node; 32]> = self
            .nodes
            .between(at - reach, at + reach)
            .filter(is_near)
            .collect();
        near.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        // The nodes that were tried, and whether there was a way to each.
        let mut tried = SmallVec::<[(&Node, bool); 16]>::new();
        for (index, &other) in near.iter().enumerate() {
            let is_between = |third: &Node| {
                distance(third).max(third.point.distance(other.point)) < distance(other) - 0.01
            };
            // A node in between has the better way to it. Two that have none are behind a wall.
            let between = tried.iter().filter(|(third, _)| is_between(third));
            if between
                .map(|(_, is_joined)| 1 + u32::from(*is_joined))
                .sum::<u32>()
                >= 2
            {
                continue;
            }
            let way = self.way(node, other);
            tried.push((other, way.is_ok()));
            // With no node in between, both ends get here, and only the first makes the edge.
            if rank(node) < rank(other) {
                edges.extend(self.edge(node, self.end_at(other), way));
            } else if near[..index].iter().any(|third| is_between(third)) {
                let way = way.map(|corners| corners.into_iter().rev().collect());
                edges.extend(self.edge(node, self.end_at(other), way));
            }
        }
        self.add_gates(node, edges);
    }

    fn bend(&self, from: MapPoint, to: MapPoint) -> Way {
        let (geometry, clearance) = (self.source.map.geometry(), self.source.size.clearance());
        if !geometry.is_known(from, to, clearance) {
            return Err(None);
        } else if geometry.is_clear(from, to, clearance) {
            return Ok(Vec::new());
        }
        // A line that runs this near a wall cuts a corner that other nodes lead round.
        if !geometry.is_clear(from, to, (clearance - MOST_BEND).max(clearance / 4.0)) {
            return Err(None);
        }
        let mut points = vec![from];
        (geometry.nearby(from, to, clearance + MOST_BEND + 0.5)).bend(
            [from, to],
            clearance,
            &mut points,
        )?;
        points.push(to);
        // The way may have bent out of the volume, or beyond the geometry that was gathered.
        let is_sound = |leg: &[MapPoint]| {
            geometry.voxels.dimensions().clamp(leg[1]) == leg[1]
                && geometry.is_known(leg[0], leg[1], clearance - ROUNDING)
                && geometry.is_clear(leg[0], leg[1], clearance - ROUNDING)
        };
        match points.windows(2).all(is_sound) {
            true => Ok(points[1..points.len() - 1].into()),
            false => Err(None),
        }
    }

    /// The way from the first of two nodes to the other.
    fn way(&mut self, a: &Node, b: &Node) -> Way {
        let (a, b) = if rank(a) < rank(b) { (a, b) } else { (b, a) };
        let key = [a.voxel, b.voxel];
        self.ways.remove(&key).unwrap_or_else(|| {
            let way = self.bend(a.point, b.point);
            self.ways.insert(key, way.clone());
            way
        })
    }

    fn end_at(&self, node: &Node) -> PassageEnd {
        PassageEnd {
            region: self.source.regions.layout().node_id(node.voxel),
            voxel: node.voxel,
            point: node.point,
        }
    }

    /// The edge for a way. A way that is too tight gives a closed edge, for messages.
    fn edge(&self, node: &Node, to: PassageEnd, way: Way) -> Option<Arc<Edge>> {
        let ends = [self.end_at(node), to];
        Some(Arc::new(match way {
            Ok(corners) => Edge::open(ends, corners),
            Err(at) => Edge::closed(ends, at?),
        }))
    }

    /// Joins a node to each part of the free space that is near it.
    fn add_gates(&self, node: &Node, edges: &mut Vec<Arc<Edge>>) {
        let Source {
            blocked, regions, ..
        } = self.source;
        let origin = (node.point.0 - 7.5).floor().as_ivec3();
        let mut free = Window::unset(blocked, origin);
        if free.is_empty() {
            return;
        }
        let open = Window::unset(self.shut, origin);
        let start = Window::single(node.point.voxel().0 - origin).grown(&!Window::EMPTY);
        let mut reached = vec![start & open];
        for step in 1..GATE_STEPS {
            reached.push(reached[step - 1].grown(&open));
        }
        let all = reached[GATE_STEPS - 1];
        let reach = self.source.size.clearance() + 0.6;
        let walls = (self
            .source
            .map
            .geometry()
            .nearby(node.point, node.point, reach))
        .contacts(node.point, reach);
        while let Some(seed) = { (all & free).ones().next() } {
            let part = free.flooded_from(seed);
            free = free & !part;
            let first = reached.partition_point(|it| (*it & part).is_empty());
            let near = reached[(first + 1).min(GATE_STEPS - 1)];
            let way_to = |gates: Window| {
                self.way_to_any(
                    (node.point, &walls),
                    gates.ones().map(|at| Voxel(origin + at)),
                )
            };
            let mut best = way_to(part & near);
            // The nearest voxels may be round the rim of a pipe, or beyond a thin wall.
            if best.as_ref().is_none_or(|(_, way)| way.is_err()) {
                best = way_to(part & reached[(first + 3).min(GATE_STEPS - 1)] & !near)
                    .filter(|(_, way)| way.is_ok())
                    .or(best);
            }
            if let Some((voxel, way)) = best {
                let end = PassageEnd {
                    region: regions.region_of(blocked, voxel),
                    voxel,
                    point: voxel.centre(),
                };
                edges.extend(self.edge(node, end, way));
            }
        }
    }

    /// The way to one of some free voxels, if there are any. The first to be tried are those that lie
    /// along the walls that are next to the node.
    fn way_to_any(
        &self,
        (from, walls): (MapPoint, &[Contact]),
        gates: impl Iterator<Item = Voxel>,
    ) -> Option<(Voxel, Way)> {
        let clearance = self.source.size.clearance();
        let unlikeliness = |gate: Voxel| {
            let way = gate.centre().0 - from.0;
            let lacks = walls
                .iter()
                .map(|it| clearance - it.distance - it.away.dot(way));
            (lacks.fold(0.0, f32::max) + 0.05 * way.length()).to_bits()
        };
        let mut gates: Vec<_> = gates
            .map(|gate| (unlikeliness(gate), gate.0.to_array()))
            .collect();
        if gates.len() > TRIES {
            gates.select_nth_unstable(TRIES);
            gates.truncate(TRIES);
        }
        gates.sort_unstable();
        let mut gates = gates.into_iter().map(|(_, at)| Voxel(at.into()));
        let first = gates.next()?;
        let mut best = (first, self.bend(from, first.centre()));
        for gate in gates {
            if best.1.is_ok() {
                break;
            }
            match self.bend(from, gate.centre()) {
                Err(None) => {}
                way if way.is_ok() || best.1 == Err(None) => best = (gate, way),
                _ => {}
            }
        }
        Some(best)
    }
}
