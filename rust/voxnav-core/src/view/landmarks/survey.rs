//! Chooses the landmarks and measures their distances, a little at a time.
//!
//! Each component's next landmark is its region that is farthest from those before. Distances spread
//! by the fast marching method, which follows straight lines at any angle, as paths do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::{COUNT, Landmarks, STEPS, UNKNOWN};
use crate::bake::Unknown;
use crate::view::{ComponentId, Passages, RegionId, Regions};
use crate::voxel::{BitGrid, Cell};

/// A map of more cells than this gets no landmarks, which would take too long to measure.
const MOST_CELLS: u64 = 100_000;

/// Nor does a map in which less than one cell in this many is near a wall: there the straight line
/// is a good guide.
const OPENNESS: u64 = 12;

/// The cells that are listed, or the regions that are measured, in one piece of work.
const PIECE: usize = 2048;

/// A way from a region to a neighbour.
#[derive(Clone, Copy)]
struct Way {
    to: u32,
    /// The axis of a portal, or 3 for a passage.
    axis: u16,
    /// A passage's length, in steps.
    length: u16,
}

pub(in crate::view) struct Survey {
    landmarks: Landmarks,
    /// The regions and nodes that are not the first of their cell.
    others: Vec<RegionId>,
    /// The index of each region's first way, and then their number.
    first_way: Vec<u32>,
    ways: Vec<Way>,
    labels: Vec<Option<ComponentId>>,
    /// The landmark that is being measured. The first round only finds a far place to begin with.
    round: Option<usize>,
    fronts: Vec<Front>,
    open: BinaryHeap<Reverse<(u16, u32)>>,
}

/// How the front has come to a region.
#[derive(Clone, Copy)]
struct Front {
    /// The least distance of a finished neighbour along each axis.
    beside: [u16; 3],
    distance: u16,
    is_finished: bool,
}

const UNREACHED: Front = Front {
    beside: [UNKNOWN; 3],
    distance: UNKNOWN,
    is_finished: false,
};

impl Survey {
    /// Whether a view with these regions is worth its landmarks.
    pub fn is_wanted(regions: &Regions, unknown: Option<&Unknown>) -> bool {
        let all = regions.cell_dimensions().count();
        // A streaming map changes too often.
        if unknown.is_some_and(|it| it.is_unbaked || all > 16 * MOST_CELLS) {
            return false;
        }
        let cells =
            all - unknown.map_or(0, |it| it.voxels.count() >> (3 * regions.layout().shift()));
        cells <= MOST_CELLS && regions.cells_near_walls() * OPENNESS >= cells
    }

    pub fn new(solid: &BitGrid, blocked: &BitGrid, regions: &Regions) -> Self {
        Self {
            landmarks: Landmarks {
                solid: solid.clone(),
                blocked: blocked.clone(),
                regions: regions.clone(),
                distances: Vec::new(),
                others: FxHashMap::default(),
            },
            others: Vec::new(),
            first_way: vec![0],
            ways: Vec::new(),
            labels: Vec::new(),
            round: None,
            fronts: Vec::new(),
            open: BinaryHeap::new(),
        }
    }

    /// Does one piece of work, and returns whether that was the last.
    pub fn advance(
        &mut self,
        passages: &Passages,
        label_of: impl Fn(RegionId) -> Option<ComponentId>,
    ) -> bool {
        let cells = self.landmarks.regions.cell_dimensions().count() as usize;
        if self.labels.len() < cells + self.others.len() {
            for _ in 0..PIECE {
                if self.labels.len() < cells + self.others.len() {
                    self.list_next(cells, passages, &label_of);
                }
            }
        } else if !self.open.is_empty() {
            (0..2 * PIECE).for_each(|_| self.march());
        } else {
            return self.begin_round();
        }
        false
    }

    pub fn finish(mut self) -> Landmarks {
        self.landmarks.others.shrink_to_fit();
        self.landmarks
    }

    /// Lists the ways from one more region.
    fn list_next(
        &mut self,
        cells: usize,
        passages: &Passages,
        label_of: impl Fn(RegionId) -> Option<ComponentId>,
    ) {
        let (regions, index) = (&self.landmarks.regions, self.labels.len());
        let dimensions = regions.cell_dimensions();
        let region = match index.checked_sub(cells) {
            None => regions.in_cell(Cell(dimensions.coords(index))).next(),
            Some(other) => Some(self.others[other]),
        };
        let mut index_of = |region: RegionId| match region.number {
            0 => dimensions.index(region.cell.0) as u32,
            _ => *self
                .landmarks
                .others
                .entry(region.key())
                .or_insert_with(|| {
                    self.others.push(region);
                    (cells + self.others.len() - 1) as u32
                }),
        };
        if let Some(region) = region {
            let side = regions.layout().lod_ratio() as f32;
            if !region.is_node() {
                regions
                    .in_cell(region.cell)
                    .skip(1)
                    .for_each(|other| _ = index_of(other));
                regions.for_each_portal(region, |portal| {
                    self.ways.push(Way {
                        to: index_of(portal.into),
                        axis: (portal.into.cell.0 - region.cell.0).abs().max_position() as u16,
                        length: 0,
                    });
                });
            }
            self.ways
                .extend(passages.from(region).iter().map(|passage| Way {
                    to: index_of(passage.to().region),
                    axis: 3,
                    length: (passage.length() / side * STEPS) as u16 + 1,
                }));
        }
        self.first_way.push(self.ways.len() as u32);
        self.labels.push(region.and_then(label_of));
    }

    /// Records the last round, and puts a landmark in each component. Returns whether all are done.
    fn begin_round(&mut self) -> bool {
        let distances = &mut self.landmarks.distances;
        distances.resize(self.labels.len(), [UNKNOWN; COUNT]);
        for (all, front) in distances.iter_mut().zip(&self.fronts) {
            all[self.round.unwrap_or(0)] = front.distance;
        }
        let known = self.round.map_or(1, |round| round + 1);
        if !self.fronts.is_empty() {
            self.round = Some(self.round.map_or(0, |round| round + 1));
        }
        if self.round == Some(COUNT) {
            return true;
        }
        let mut farthest = FxHashMap::<ComponentId, (u16, u32)>::default();
        for (index, (label, all)) in (0..).zip(self.labels.iter().zip(distances)) {
            if let Some(label) = label {
                let distance = all[..known]
                    .iter()
                    .fold(UNKNOWN, |least, it| least.min(*it));
                let best = farthest.entry(*label).or_insert((distance, index));
                *best = (*best).max((distance, index));
            }
        }
        self.fronts.clear();
        self.fronts.resize(self.labels.len(), UNREACHED);
        for (_, index) in farthest.into_values() {
            self.fronts[index as usize].distance = 0;
            self.open.push(Reverse((0, index)));
        }
        false
    }

    /// Finishes the nearest region that the front has reached.
    #[inline]
    fn march(&mut self) {
        let Some(Reverse((distance, index))) = self.open.pop() else {
            return;
        };
        let index = index as usize;
        if std::mem::replace(&mut self.fronts[index].is_finished, true) {
            return;
        }
        for way in &self.ways[self.first_way[index] as usize..self.first_way[index + 1] as usize] {
            let front = &mut self.fronts[way.to as usize];
            let reached = match front.beside.get_mut(usize::from(way.axis)) {
                _ if front.is_finished => continue,
                None => distance.saturating_add(way.length),
                Some(beside) if *beside <= distance => continue,
                Some(beside) => {
                    *beside = distance;
                    arrival(front.beside)
                }
            };
            if reached.min(UNKNOWN - 1) < front.distance {
                front.distance = reached.min(UNKNOWN - 1);
                self.open.push(Reverse((front.distance, way.to)));
            }
        }
    }
}

/// The distance at a cell, of a flat front that has these distances at its neighbours.
#[inline]
fn arrival([a, b, c]: [u16; 3]) -> u16 {
    let (least, most) = (a.min(b).min(c), a.max(b).max(c));
    let [second, third] = [a ^ b ^ c ^ least ^ most, most].map(|it| f32::from(it - least));
    let mut ahead = STEPS;
    if ahead > second {
        ahead = (second + (2.0 * STEPS * STEPS - second * second).sqrt()) / 2.0;
    }
    if ahead > third {
        let (sum, squares) = (second + third, second * second + third * third);
        ahead = (sum
            + (sum * sum - 3.0 * (squares - STEPS * STEPS))
                .max(0.0)
                .sqrt())
            / 3.0;
    }
    least.saturating_add((ahead + 0.5) as u16)
}
