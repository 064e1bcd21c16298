//! A best-first search for places, over a lattice of points.
//!
//! The lattice is an octree for a flyer and a quadtree for a walker. It is fine near the agent and the
//! subject, and coarser away from both. A block is split only when its best rank comes up, and rays are
//! cast only for the points that would be the next result.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::criteria::{Bounds, Criteria, nearest};
use crate::floor::Segment;
use crate::flow::{Cost, Stop, Travel};
use crate::geometry::Geometry;
use crate::plan::{QueryContext, Searcher, Walker};
use crate::request::Preference;
use crate::voxel::MapPoint;

/// A block is at most this share of its distance from the agent or the subject: a walker's, and a flyer's.
const COARSENESS: (f32, f32) = (1.0 / 10.0, 1.0 / 5.0);
/// A flood's costs may be this many times too low.
const FLOOD_ERROR: f32 = 1.06;
/// A point is put this far inside the limits of distance and height, in voxels.
const INSIDE: f32 = 0.05;

#[derive(Clone, Copy)]
enum Entry {
    Block {
        low: Vec3A,
        side: f32,
    },
    /// It is ranked by the least that it may cost.
    Unpriced(Stop),
    Candidate(Stop),
}

/// Lengths are in voxels.
pub(super) struct Limits {
    /// The side of the smallest blocks.
    pub grain: f32,
    pub max_travel: f32,
    pub spacing: f32,
    pub count: usize,
}

pub(super) struct PlaceSearch<'a> {
    travel: Travel<'a>,
    criteria: &'a Criteria,
    limits: Limits,
    random: fastrand::Rng,
    entries: Vec<Entry>,
    /// Each has a rank's bits, in the order of the ranks, and then an index.
    open: BinaryHeap<Reverse<(i32, u32)>>,
    size: Vec3A,
    is_walker: bool,
}

/// Maps the bits of floats to integers of the same order, and back.
fn ordered(bits: i32) -> i32 {
    bits ^ (bits >> 31) & i32::MAX
}

impl<'a> PlaceSearch<'a> {
    pub fn new(travel: Travel<'a>, criteria: &'a Criteria, limits: Limits, seed: u64) -> Self {
        Self {
            size: travel.searcher.sight().map.dimensions().size().as_vec3a(),
            is_walker: matches!(travel.searcher, Searcher::Walker(_)),
            travel,
            criteria,
            limits,
            random: fastrand::Rng::with_seed(seed),
            entries: Vec::with_capacity(512),
            open: BinaryHeap::with_capacity(256),
        }
    }

    /// The best places that keep their spacing from each other and from those that are `taken`.
    pub async fn run(mut self, geometry: &Geometry, mut taken: Vec<Vec3A>) -> Vec<MapPoint> {
        let (sight, mut found) = (*self.travel.searcher.sight(), Vec::new());
        let blocks = (self.size.max_element() / self.limits.grain).ceil() as u32;
        self.offer_block(
            Vec3A::ZERO,
            self.limits.grain * blocks.next_power_of_two() as f32,
            0.0,
        );
        let start = self.travel.start;
        if matches!(
            self.criteria.prefer,
            Preference::Nearest | Preference::Highest
        ) {
            self.offer(start, 0.0);
        }
        let (spacing, most) = (
            self.limits.spacing.max(0.01),
            self.limits.max_travel / FLOOD_ERROR,
        );
        while found.len() < self.limits.count
            && let Some(Reverse((bits, index))) = self.open.pop()
        {
            let rank = f32::from_bits(ordered(bits) as u32);
            let is_free = |at: Vec3A| {
                taken
                    .iter()
                    .all(|it| it.distance_squared(at) >= spacing * spacing)
            };
            match self.entries[index as usize] {
                Entry::Block { low, side } => self.open_block(low, side, rank).await,
                Entry::Unpriced(stop) if is_free(stop.point.0) => {
                    match self.travel.cost_to(&stop, most.min(1.2 * rank + 4.0)).await {
                        Cost::Known(cost) if cost <= most => {
                            self.push(cost, Entry::Candidate(stop))
                        }
                        Cost::AtLeast(cost) if cost <= most => {
                            self.push(cost, Entry::Unpriced(stop))
                        }
                        _ => {}
                    }
                }
                Entry::Candidate(stop) if is_free(stop.point.0) => {
                    if self.criteria.has_sight_right(geometry, stop.point.0, true)
                        && matches!(self.travel.cost_to(&stop, most).await, Cost::Known(it) if it <= most)
                    {
                        found.push(stop);
                        taken.push(stop.point.0);
                    }
                }
                Entry::Unpriced(_) | Entry::Candidate(_) => {}
            }
            sight.counter.step().await;
        }
        if !self.is_walker && self.criteria.prefer == Preference::Nearest && found.len() > 1 {
            self.sort_by_paths(&mut found).await;
        }
        found.iter().map(|it| it.point).collect()
    }

    /// Regions are so large that a flyer's flood may have near places in the wrong order.
    async fn sort_by_paths(&mut self, found: &mut Vec<Stop>) {
        self.travel.search_each();
        let mut priced = Vec::with_capacity(found.len());
        for stop in found.drain(..) {
            let (Cost::Known(cost) | Cost::AtLeast(cost)) =
                self.travel.cost_to(&stop, f32::INFINITY).await;
            priced.push((cost, stop));
        }
        priced.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.extend(priced.into_iter().map(|it| it.1));
    }

    fn push(&mut self, rank: f32, entry: Entry) {
        let key = (ordered(rank.to_bits() as i32), self.entries.len() as u32);
        self.open.push(Reverse(key));
        self.entries.push(entry);
    }

    fn bounds(&self, low: Vec3A, side: f32) -> Bounds {
        let high = if self.is_walker {
            (low + side).with_y(self.size.y)
        } else {
            low + side
        };
        (low, high.min(self.size))
    }

    /// The rank of a box, unless no point of it can be a result. `drawn` is its rank by chance.
    fn rank(&self, bounds: Bounds, drawn: f32) -> Option<f32> {
        let distance = nearest(self.travel.start.point.0, bounds);
        let least = self.travel.least_rate * distance;
        (least <= self.limits.max_travel && self.criteria.is_in_range(bounds)).then(|| {
            match self.criteria.prefer {
                Preference::Random => drawn,
                Preference::Nearest => least,
                _ => self.criteria.rank(bounds, distance),
            }
        })
    }

    fn offer_block(&mut self, low: Vec3A, side: f32, drawn: f32) {
        if low.cmplt(self.size).all()
            && let Some(rank) = self.rank(self.bounds(low, side), drawn)
        {
            self.push(rank, Entry::Block { low, side });
        }
    }

    fn offer(&mut self, stop: Stop, drawn: f32) {
        if let Some(rank) = self.rank((stop.point.0, stop.point.0), drawn) {
            let is_by_cost = self.criteria.prefer == Preference::Nearest;
            self.push(
                rank,
                if is_by_cost {
                    Entry::Unpriced(stop)
                } else {
                    Entry::Candidate(stop)
                },
            );
        }
    }

    async fn open_block(&mut self, low: Vec3A, side: f32, rank: f32) {
        let bounds = self.bounds(low, side);
        let distance =
            nearest(self.travel.start.point.0, bounds).min(nearest(self.criteria.subject, bounds));
        let (share, children) = if self.is_walker {
            (COARSENESS.0, 4)
        } else {
            (COARSENESS.1, 8)
        };
        if side > self.limits.grain.max(share * distance) {
            // Each block has an exponential clock whose rate is its size, and one child's is its
            // parent's. So blocks come up in a uniformly random order, and few are ever split.
            let (heir, half) = (self.random.u32(..children), side / 2.0);
            let size = half * half * if self.is_walker { 1.0 } else { half };
            for child in 0..children {
                let is_drawn = self.criteria.prefer == Preference::Random && child != heir;
                let wait = if is_drawn {
                    -(1.0 - self.random.f32()).ln() / size
                } else {
                    0.0
                };
                let [x, z, y] = [0, 1, 2].map(|bit| (child >> bit & 1) as f32);
                self.offer_block(low + Vec3A::new(x, y, z) * half, half, rank + wait);
            }
            return;
        }
        let share = match self.criteria.prefer {
            Preference::Random => Vec3A::from([(); 3].map(|()| self.random.f32())),
            _ => Vec3A::splat(0.5),
        };
        let at = bounds.0 + (bounds.1 - bounds.0) * share;
        match self.travel.searcher {
            Searcher::Walker(walker) => self.offer_floors(walker, at.xz(), side, rank).await,
            Searcher::Flyer(context) => self.offer_air(context, at, side, rank).await,
        }
    }

    /// The distance from the subject that a point at `distance` should be moved to.
    fn wanted(&self, distance: f32) -> f32 {
        let (least, most) = self.criteria.distances;
        distance.max(least + INSIDE).min(most - INSIDE).max(0.0)
    }

    async fn offer_air(
        &mut self,
        context: &QueryContext<'_>,
        middle: Vec3A,
        side: f32,
        drawn: f32,
    ) {
        let Criteria {
            subject,
            up,
            heights,
            ..
        } = *self.criteria;
        let offset = middle - subject;
        let height = up
            .dot(offset)
            .max(heights.0 + INSIDE)
            .min(heights.1 - INSIDE);
        let level = offset - up * up.dot(offset);
        let distance = self.wanted((level + up * height).length());
        let height = height.clamp(-distance, distance);
        let across = (distance * distance - height * height).sqrt();
        let at = MapPoint(subject + up * height + level.normalize_or_zero() * across);
        if at.0.distance(middle) <= side
            && context.view.dimensions().holds(at)
            && let Some(anchor) = context.own_voxel(at).await
            && let Some(stop) = self.travel.in_air(anchor)
        {
            self.offer(stop, drawn);
        }
    }

    async fn offer_floors(&mut self, walker: &Walker<'_>, middle: Vec2, side: f32, drawn: f32) {
        let (floors, subject) = (walker.floors, self.criteria.subject);
        let (middle, keep) = (floors.inside(middle), floors.roomy_keep());
        if !walker.sight.counter.may_block() {
            let range = side + floors.measuring_range();
            Box::pin(walker.prepare(middle - range, middle + range)).await;
        }
        for cell in floors.cells_at(middle) {
            let (level, rise) = (
                middle - subject.xz(),
                cell.ground(middle).height - subject.y,
            );
            let distance = level.extend(rise).length();
            let mut place = Some((cell, middle));
            if self.wanted(distance) != distance {
                let across = (self.wanted(distance).powi(2) - rise * rise)
                    .max(0.0)
                    .sqrt();
                let to = floors.inside(subject.xz() + level.normalize_or_zero() * across);
                let line = Some(Segment::new(middle, to)).filter(|it| it.length() <= side);
                place = line.and_then(|it| floors.walk_to(cell, it)).zip(Some(to));
            }
            let spot = place.and_then(|(cell, at)| match floors.fits(cell, at, keep) {
                true => Some(floors.spot(cell, at)),
                // Most such points are on ledges and the tops of walls.
                false
                    if (floors.clearance(cell).gates.iter())
                        .all(|it| it.clearance < floors.needed()) =>
                {
                    None
                }
                false => Some(floors.pushed_in(cell, at, keep))
                    .filter(|moved| moved.distance(at) <= side && floors.fits(cell, *moved, keep))
                    .map(|moved| floors.spot(cell, moved)),
            });
            if let Some(spot) = spot {
                self.offer(Travel::on_floor(floors, spot), drawn);
            }
        }
    }
}
