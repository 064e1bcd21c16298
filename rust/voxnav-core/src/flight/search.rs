//! Hybrid A*: finds a path that obeys a flyer's limits, guided by the plain path.
//!
//! A node is a pose. It is first expanded by a *shot*, the [`Approach`] to the guide's next corner. Only
//! if the search comes back to it is it expanded by *primitives*, which are short turns in each
//! direction. So in open air a path costs a few shots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::TAU;
use std::ops::Range;

use glam::{IVec3, Vec3A};
use rustc_hash::FxHashMap;

use super::guide::Guide;
use super::{Airway, Approach, Attitude, Errand, Escape, Pose, TRACKING_MARGIN, Turn};
use crate::exec::StepCounter;
use crate::search::Effort;

/// The length of a leg in a turn, in radii. That is 7.5°.
const STEP: f32 = TAU / 48.0;
const PRIMITIVE_STEPS: usize = 4;
/// A shot gives up after this many legs, besides those that its climb needs, and after this many in all.
const MOST_STEPS: (f32, f32) = (120.0, 4000.0);
/// Poses are the same if they share a cell of this many radii, and bins of yaw and pitch of these angles.
const CELL: f32 = 0.35;
const BINS: (f32, f32) = (TAU / 16.0, 0.2);
const HEURISTIC_WEIGHT: f32 = 1.8;
/// The search ends after this many expansions that bring it no nearer, times the request's effort.
const PATIENCE: f32 = 6000.0;
/// The same once it is within this many radii of the target, where there is less left to try.
const PATIENCE_NEAR: (f32, u64) = (2.5, 1500);
/// The same once it has been at the target, but with too little room to fly on for a full circle.
const PATIENCE_AFTER_PASS: u64 = 150;
/// The least [`Escape::safety`] at the end of a path.
const LEAST_SAFETY: f32 = 0.25;
/// The most ends that are tried for a path that falls short.
const MOST_ENDS: usize = 300;
/// With no heading, the search starts toward the first corner and in this many level directions.
const START_DIRECTIONS: u32 = 8;

struct Node {
    pose: Pose,
    cost: f32,
    /// The guide's corner that it is heading for.
    next: usize,
    parent: Option<usize>,
    /// The points after the parent's, up to its own.
    points: Range<usize>,
    has_shot: bool,
}

pub(super) struct Search<'a> {
    airway: &'a Airway<'a>,
    errand: &'a Errand<'a>,
    guide: Guide,
    step: f32,
    /// The path's ends, each with the margin that it has.
    ends: [(Vec3A, f32); 2],
    nodes: Vec<Node>,
    points: Vec<Vec3A>,
    costs: FxHashMap<(IVec3, i32, i32), f32>,
    /// The bits of a priority, and a node.
    open: BinaryHeap<Reverse<(u32, usize)>>,
    /// The node at the target from which flying on is safest, and how safe that is.
    arrival: Option<(usize, f32)>,
    has_passed: bool,
    counter: &'a StepCounter,
}

/// Searches until the best pass of the guide's end is found, or the search gives up.
pub(super) async fn search<'a>(
    airway: &'a Airway<'a>,
    errand: &'a Errand<'a>,
    effort: &mut Effort,
    counter: &'a StepCounter,
) -> Search<'a> {
    let (start, end) = (errand.guide[0], errand.guide[errand.guide.len() - 1]);
    let mut search = Search {
        airway,
        errand,
        guide: Guide::new(airway, errand),
        step: STEP * errand.limits.radius,
        ends: [start, end].map(|at| {
            (
                at,
                if errand.has_margin {
                    airway.margin_at(at, TRACKING_MARGIN * errand.limits.radius)
                } else {
                    0.0
                },
            )
        }),
        nodes: Vec::new(),
        points: Vec::with_capacity(64),
        costs: FxHashMap::default(),
        open: BinaryHeap::new(),
        arrival: None,
        has_passed: false,
        counter,
    };
    search.begin(start);
    search.run(effort).await;
    search
}

impl Search<'_> {
    /// The path to the guide's end, if one was found after which flying on has at least this [`Escape::safety`].
    pub fn pass(&self, least_safety: f32) -> Option<Vec<Vec3A>> {
        let (node, _) = self.arrival.filter(|it| it.1 >= least_safety)?;
        Some(self.path_to(node))
    }

    /// The path to the safe pose that is nearest the guide's end. It has only one point if there is none.
    pub async fn nearest(&self) -> Vec<Vec3A> {
        self.path_to(self.closest(self.ends[1].0).await)
    }

    fn begin(&mut self, start: Vec3A) {
        let (limits, next) = (
            self.errand.limits,
            self.guide.advance(self.airway, start, 1),
        );
        let direct = Attitude::along(self.guide.corners[next] - start)
            .unwrap_or_default()
            .flattened(limits.max_climb);
        let count = self.errand.heading.map_or(START_DIRECTIONS, |_| 0);
        let others = (0..count).map(|index| Attitude {
            yaw: direct.yaw + TAU * index as f32 / count as f32,
            pitch: 0.0,
        });
        self.points.push(start);
        for attitude in [self.errand.heading.unwrap_or(direct)]
            .into_iter()
            .chain(others)
        {
            self.push(Node {
                pose: Pose::new(start, attitude),
                cost: 0.0,
                next,
                parent: None,
                points: 0..1,
                has_shot: false,
            });
        }
    }

    async fn run(&mut self, effort: &mut Effort) {
        let (mut nearest, mut fruitless) = (f32::INFINITY, 0);
        while let Some(Reverse((priority, index))) = self.open.pop() {
            let patience = match self.arrival {
                Some((_, 1.0)) => break,
                _ if self.has_passed => PATIENCE_AFTER_PASS,
                _ if nearest < PATIENCE_NEAR.0 * self.errand.limits.radius => PATIENCE_NEAR.1,
                _ => u64::MAX,
            };
            if fruitless > patience.min((PATIENCE * self.errand.effort) as u64) {
                break;
            }
            effort.closed += 1;
            let node = &mut self.nodes[index];
            if std::mem::replace(&mut node.has_shot, true) {
                self.expand(index).await;
            } else {
                if node.parent.is_some() {
                    node.next = self.guide.advance(self.airway, node.pose.at, node.next);
                }
                let estimate = self.guide.estimate(&node.pose, node.next);
                if estimate < nearest - self.step {
                    (nearest, fruitless) = (estimate, 0);
                }
                // A long helix counts as many expansions.
                let before = self.counter.taken();
                self.shoot(index).await;
                fruitless += (self.counter.taken() - before) / MOST_STEPS.0 as u64;
                self.open.push(Reverse((priority, index)));
            }
            fruitless += 1;
        }
        effort.open += self.open.len() as u64;
    }

    fn margin(&self, from: Vec3A, to: Vec3A) -> f32 {
        let radius = self.errand.limits.radius;
        let most = if self.errand.has_margin {
            TRACKING_MARGIN * radius
        } else {
            0.0
        };
        let is_near = |end: Vec3A| end.distance(from).min(end.distance(to)) < 0.6 * radius;
        (self.ends.iter().filter(|it| it.1 < most && is_near(it.0)))
            .fold(most, |least, it| least.min(it.1))
    }

    /// The cost of a leg, if it is clear.
    fn leg(&self, from: Vec3A, to: Vec3A) -> Option<f32> {
        (self.airway.is_clear(from, to, self.margin(from, to)))
            .then(|| from.distance(to) * self.airway.rate(from, to))
    }

    fn push(&mut self, node: Node) {
        let priority = node.cost + HEURISTIC_WEIGHT * self.guide.estimate(&node.pose, node.next);
        self.open
            .push(Reverse((priority.to_bits(), self.nodes.len())));
        self.nodes.push(node);
    }

    /// A child of `parent`, whose points are those from `first` on.
    fn child(&self, parent: usize, first: usize, pose: Pose, cost: f32) -> Node {
        Node {
            pose,
            cost,
            next: self.nodes[parent].next,
            parent: Some(parent),
            points: first..self.points.len(),
            has_shot: false,
        }
    }

    /// Opens a node, unless one like it is known that costs about as little.
    fn offer(&mut self, node: Node) {
        let (Pose { at, attitude, .. }, limits) = (node.pose, self.errand.limits);
        let height = limits.max_climb.sin().clamp(0.1, 0.5);
        let cell = at / (CELL * limits.radius * Vec3A::new(1.0, height, 1.0));
        let key = (
            cell.floor().as_ivec3(),
            (attitude.yaw.rem_euclid(TAU) / BINS.0) as i32,
            (attitude.pitch / BINS.1.min(limits.max_climb + 1e-3)).round() as i32,
        );
        let known = self.costs.entry(key).or_insert(f32::INFINITY);
        if node.cost < *known - 4.0 * self.step {
            *known = node.cost;
            self.push(node);
        }
    }

    async fn expand(&mut self, index: usize) {
        let (
            limits,
            Node {
                pose: from, cost, ..
            },
        ) = (self.errand.limits, &self.nodes[index]);
        let (from, spent) = (*from, *cost);
        let sweep = STEP * PRIMITIVE_STEPS as f32;
        let yaws = [0.0, 1.0, -1.0, 0.4, -0.4].map(|it| it * sweep);
        let level = from.attitude.pitch - from.attitude.pitch.clamp(-sweep, sweep);
        let pitches = [
            level,
            from.attitude.pitch + sweep,
            from.attitude.pitch - sweep,
        ];
        for (yaw, pitch) in pitches
            .into_iter()
            .flat_map(|pitch| yaws.map(|yaw| (yaw, pitch)))
        {
            if pitch != level && yaw.abs() == 0.4 * sweep {
                continue;
            }
            let (first, mut pose, mut cost) = (self.points.len(), from, Some(spent));
            let turn = Turn {
                yaw_by: yaw / PRIMITIVE_STEPS as f32,
                pitch_to: pitch,
            };
            for left in (1..=PRIMITIVE_STEPS).rev() {
                let wanted = pitch.clamp(-limits.max_climb, limits.max_climb) - pose.attitude.pitch;
                let pitch_to = pose.attitude.pitch + wanted / left as f32;
                let next = pose.stepped(Turn { pitch_to, ..turn }, self.step, limits);
                cost = cost.and_then(|sum| Some(sum + self.leg(pose.at, next.at)?));
                self.points.push(next.at);
                pose = next;
            }
            let known = self.nodes.len();
            if let Some(cost) = cost {
                self.offer(self.child(index, first, pose, cost));
            }
            if self.nodes.len() == known {
                self.points.truncate(first);
            }
            self.counter.step().await;
        }
    }

    /// Turns toward the next corner, and flies straight at it.
    async fn shoot(&mut self, index: usize) {
        let (limits, first) = (self.errand.limits, self.points.len());
        let Node {
            mut pose,
            mut cost,
            next,
            ..
        } = self.nodes[index];
        let (aim, mut approach) = (self.guide.corners[next], Approach::default());
        let climb = (aim.y - pose.at.y).abs() / (limits.max_climb.sin().max(1e-3) * self.step);
        // A climb that takes too many legs is only tried as a turn and a straight line.
        let most = Some(MOST_STEPS.0 + 1.3 * climb).filter(|it| *it <= MOST_STEPS.1);
        for _ in 0..most.unwrap_or(MOST_STEPS.0) as u32 {
            if let Some(direct) = Attitude::along(aim - pose.at)
                && direct.pitch.abs() <= limits.max_climb + 1e-5
                && pose.attitude.length_of(pose.attitude.turn_to(direct))
                    <= pose.allowance(self.step.min(aim.distance(pose.at)), limits)
            {
                let turned = self.child(index, first, pose, cost);
                self.nodes.push(turned);
                self.go_straight(self.nodes.len() - 1, direct);
                return self.counter.step().await;
            }
            let after = pose.stepped(approach.turn(&pose, aim, limits), self.step, limits);
            self.counter.step().await;
            // A corner is not worth a second try.
            let is_missed = approach.is_extending && next < self.guide.last();
            let Some(price) = self.leg(pose.at, after.at).filter(|_| !is_missed) else {
                break;
            };
            self.points.push(after.at);
            (pose, cost) = (after, cost + price);
        }
        self.points.truncate(first);
    }

    /// Opens nodes on the line from a node to its next corner: there, and where a turn before it would begin.
    fn go_straight(&mut self, index: usize, attitude: Attitude) {
        let Node {
            pose, cost, next, ..
        } = self.nodes[index];
        let (aim, radius) = (self.guide.corners[next], self.errand.limits.radius);
        let length = pose.at.distance(aim);
        let stops = [
            length,
            length - radius,
            length - 2.5 * radius,
            length / 2.0,
            length / 4.0,
        ];
        let mut opened = 0;
        for stop in stops {
            let at = if stop == length {
                aim
            } else {
                pose.at.lerp(aim, stop / length)
            };
            if stop < length.min(self.step) || opened == 3 {
                continue;
            }
            let Some(price) = self.leg(pose.at, at) else {
                continue;
            };
            let behind = stop.min(self.step);
            self.points.push(at);
            let node = self.child(
                index,
                self.points.len() - 1,
                Pose {
                    at,
                    attitude,
                    behind,
                },
                cost + price,
            );
            opened += 1;
            if stop < length || next < self.guide.last() {
                self.offer(node);
                continue;
            }
            let safety = self.errand.safety(self.airway, &node.pose);
            self.has_passed = true;
            if safety >= LEAST_SAFETY && self.arrival.is_none_or(|known| known.1 < safety) {
                self.arrival = Some((self.nodes.len(), safety));
                self.nodes.push(node);
            }
            if safety == 1.0 {
                return;
            }
        }
    }

    /// The node nearest to a point from which the flyer can safely go on, or else the start.
    async fn closest(&self, to: Vec3A) -> usize {
        let mut order: Vec<_> = (0..self.nodes.len()).collect();
        order.sort_by_cached_key(|it| self.nodes[*it].pose.at.distance(to).to_bits());
        // The nearest nodes are alike, so later tries skip more and more of them.
        for rank in (0..MOST_ENDS).map(|it| it + it * it / 8) {
            self.counter.step().await;
            if let Some(&index) = order.get(rank)
                && self.errand.safety(self.airway, &self.nodes[index].pose) >= Escape::MISSES_SOLIDS
            {
                return index;
            }
        }
        0
    }

    fn path_to(&self, last: usize) -> Vec<Vec3A> {
        let chain: Vec<_> =
            std::iter::successors(Some(last), |it| self.nodes[*it].parent).collect();
        let mut path = Vec::<Vec3A>::new();
        for index in chain.into_iter().rev() {
            for &point in &self.points[self.nodes[index].points.clone()] {
                if let [.., before, corner] = path[..]
                    && (corner - before)
                        .normalize()
                        .distance((point - corner).normalize())
                        < 1e-5
                {
                    path.pop();
                }
                path.push(point);
            }
        }
        path
    }
}
