//! What a request comes back with.

use smallvec::SmallVec;

use super::ground::Ground;
use super::shaped::{Exit, Shaped};
use super::{AgentType, End, GridType, Outcome, Request};
use crate::bake::LinkKind;
use crate::map::{Owner, Placement};
use crate::path;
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

/// A link that a path takes, from one of its points to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathLink {
    /// Of its start in the path.
    pub index: usize,
    /// The same in the smoothed path, if there is one.
    pub smoothed_index: usize,
    pub kind: LinkKind,
    /// Of a manual link.
    pub owner: Option<Owner>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub outcome: Outcome,
    /// Empty if there is no path.
    pub path: Vec<Node>,
    /// Empty unless it was asked for.
    pub smoothed: Vec<WorldPoint>,
    pub links: Vec<PathLink>,
    /// Where corners were before they were pushed from the walls, and after.
    pub pushes: Vec<[WorldPoint; 2]>,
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
            links: Vec::new(),
            pushes: Vec::new(),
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
        self.pushes.extend(
            shaped
                .0
                .iter()
                .flat_map(|stretch| &stretch.pushes)
                .map(|push| push.map(|point| now.to_world(point))),
        );
        let ((mut path, mut smoothed, exits), settings) = (shaped.joined(), &request.settings);
        let is_floored = settings.floor_path && settings.agent_type == AgentType::Flyer;
        let Some(view) = on.build.view().filter(|_| !path.is_empty()) else {
            return self;
        };
        if is_floored {
            for point in path.iter_mut().chain(&mut smoothed) {
                *point = path::surface_below(&on.map, *point, now.down()).unwrap_or(*point);
            }
        }
        // The trip through map space rounds, and an end that wasn't moved is promised exactly.
        let is_unmoved = on.placement == *now && !is_floored;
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
        let passage = |&(exit, index, smoothed_index): &(Exit, usize, usize)| PathLink {
            index: index - first,
            smoothed_index: smoothed_index.saturating_sub(first),
            kind: exit.link.kind,
            owner: exit.owner,
        };
        self.links = exits.iter().map(passage).collect();
        let has_cells = matches!(settings.grid_type, GridType::Hybrid | GridType::LowLod);
        let mut cost = 0.0;
        let nodes = (first..path.len()).map(|index| {
            let (from, to) = (path[index.saturating_sub(1).max(first)], path[index]);
            let floors = on.build.floors().map(|floors| &**floors);
            cost += f64::from(
                match exits.binary_search_by_key(&index, |(_, start, _)| start + 1) {
                    Ok(link) => exits[link].0.cost,
                    Err(_) => {
                        from.distance(to)
                            * on.costs
                                .as_ref()
                                .map_or(1.0, |costs| costs.mean_rate_on(floors, from, to))
                    }
                },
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
