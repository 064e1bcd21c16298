//! What a request comes back with.

use smallvec::SmallVec;

use super::ground::Ground;
use super::{End, GridType, Outcome, Request};
use crate::map::Placement;
use crate::path::{self, Sight};
use crate::search::Effort;
use crate::voxel::{MapPoint, Voxel, WorldPoint};

/// An end that was outside the map, and where it was put.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clamp {
    pub end: End,
    pub original: WorldPoint,
    pub clamped: WorldPoint,
}

/// A point of a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    pub position: WorldPoint,
    pub voxel: Voxel,
    /// Whether the search took the space round it as one wholly free cell.
    pub is_coarse: bool,
    /// The cost of the path up to it, in metres.
    pub cost: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub outcome: Outcome,
    /// Empty if there is no path.
    pub path: Vec<Node>,
    /// Empty unless it was asked for.
    pub smoothed: Vec<WorldPoint>,
    /// Of `path`, in metres.
    pub length: f32,
    pub start_adjusted: bool,
    pub target_adjusted: bool,
    pub clamps: SmallVec<[Clamp; 2]>,
    pub effort: Effort,
    /// Every step of the search: expansions, tests of sight, and looks for a free voxel.
    pub steps: u64,
    /// It falls short of the target, and the map has changed since it was searched.
    pub is_outdated: bool,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            path: Vec::new(),
            smoothed: Vec::new(),
            length: 0.0,
            start_adjusted: false,
            target_adjusted: false,
            clamps: SmallVec::new(),
            effort: Effort::default(),
            steps: 0,
            is_outdated: false,
        }
    }
}

/// A path and its smoothed form, in map space. Each is empty or has at least two points.
#[derive(Default)]
pub(super) struct Shaped {
    pub path: Vec<MapPoint>,
    pub smoothed: Vec<MapPoint>,
}

impl Shaped {
    /// The first leg of the path that is no longer clear. If only a curve isn't, the last.
    pub fn first_blocked_leg(&self, sight: &Sight) -> Option<usize> {
        let blocked = |points: &[MapPoint]| {
            points
                .windows(2)
                .position(|leg| !sight.is_still_clear(leg[0], leg[1]))
        };
        blocked(&self.path).or_else(|| blocked(&self.smoothed).map(|_| self.path.len() - 2))
    }

    /// Keeps the part before a leg, if there is one and it is wanted.
    pub fn cut_short(&mut self, leg: usize, is_wanted: bool) -> Outcome {
        let has_path = is_wanted && leg > 0;
        self.path.truncate(if has_path { leg + 1 } else { 0 });
        if !self.smoothed.is_empty() {
            self.smoothed.clone_from(&self.path);
        }
        Outcome::Overtaken { has_path }
    }
}

impl Answer {
    /// The cost of the whole path, in metres.
    pub fn cost(&self) -> f32 {
        self.path.last().map_or(0.0, |node| node.cost)
    }

    pub fn points(&self) -> impl ExactSizeIterator<Item = WorldPoint> {
        self.path.iter().map(|node| node.position)
    }

    /// Puts a path that was searched `on` some ground into the world, where that ground lies `now`.
    pub(super) fn with_path(
        mut self,
        shaped: Shaped,
        request: &Request,
        on: &Ground,
        now: &Placement,
    ) -> Self {
        let (
            Shaped {
                mut path,
                mut smoothed,
            },
            settings,
        ) = (shaped, &request.settings);
        let Some(view) = on.build.view().filter(|_| !path.is_empty()) else {
            return self;
        };
        if settings.floor_path {
            for point in path.iter_mut().chain(&mut smoothed) {
                *point = path::surface_below(&on.map, *point, now.down()).unwrap_or(*point);
            }
        }
        // The trip through map space rounds, and an end that wasn't moved is promised exactly.
        let is_unmoved = on.placement == *now && !settings.floor_path;
        let exact_start = (is_unmoved && !self.start_adjusted).then_some(request.from);
        let exact_end = (is_unmoved && !self.target_adjusted && self.outcome == Outcome::Found)
            .then_some(request.to);
        let position = |points: &[MapPoint], index: usize| {
            let exact = exact_start
                .filter(|_| index == 0)
                .or(exact_end.filter(|_| index + 1 == points.len()));
            exact.unwrap_or_else(|| now.to_world(points[index]))
        };
        let first = usize::from(!settings.include_start);
        self.smoothed = (first..smoothed.len())
            .map(|index| position(&smoothed, index))
            .collect();
        self.length = now.to_metres(path::length(&path[first..]));
        let has_cells = matches!(settings.grid_type, GridType::Hybrid | GridType::LowLod);
        let mut cost = 0.0;
        let nodes = (first..path.len()).map(|index| {
            let (from, to) = (path[index.saturating_sub(1).max(first)], path[index]);
            cost += f64::from(
                from.distance(to)
                    * on.costs
                        .as_ref()
                        .map_or(1.0, |costs| costs.mean_rate(from, to)),
            );
            let voxel = view.dimensions().voxel_of(to);
            Node {
                position: position(&path, index),
                voxel,
                is_coarse: has_cells && view.regions().is_whole(view.regions().cell_of(voxel)),
                cost: now.to_metres(cost as f32),
            }
        });
        self.path = nodes.collect();
        self
    }
}
