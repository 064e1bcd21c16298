//! Finds the path between two connected anchors, and pulls it taut.

use glam::IVec3;

use super::anchor::between;
use super::cells::CellGrid;
use super::{Anchor, QueryContext};
use crate::path::{self, Constraint, Legs, Sight};
use crate::request::{GridType, Settings};
use crate::search::{self, Effort, FineOptions, Goal, NoPath, Rate, SearchOptions};
use crate::view::CostField;
use crate::voxel::{Dimensions, MapPoint, Voxel};

/// Regions are too coarse for paths shorter than this, in voxels, so such paths get a second
/// search.
const SHORT: f32 = 96.0;

/// A path that is surely within this factor of the grid's best path needs no second search.
const GOOD_ENOUGH: f32 = 1.15;

/// The most voxels that the second search expands.
const SHORT_LOOK_EXPANSIONS: u64 = 2_000;

/// The same limit for a path that crosses a costly area: regions don't show a narrow way round the
/// area.
const COSTLY_LOOK_EXPANSIONS: u64 = 20_000;

/// A low estimate of the voxels that the second search expands, for each region that the first
/// search expanded.
const VOXELS_PER_REGION: u64 = 64;

/// From this many voxels inside a costly area, the second search would reach its limit before it
/// got out.
const DEEP: i32 = 12;

/// An end in an area of a lower rate than this needs no second search.
const MILD: f32 = 6.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Raw,
    /// Optimised by line of sight, if the request asks for that.
    Pulled,
}

type Planned = Result<Vec<MapPoint>, NoPath>;

/// The best path so far, with its cost, which is worked out once.
struct Best {
    path: Vec<MapPoint>,
    cost: f32,
}

impl Best {
    fn new(sight: &Sight, path: Vec<MapPoint>) -> Self {
        Self {
            cost: sight.cost(&path),
            path,
        }
    }

    fn offer(&mut self, sight: &Sight, path: Vec<MapPoint>) {
        let other = Self::new(sight, path);
        if other.cost < self.cost {
            *self = other;
        }
    }
}

pub(crate) struct Planner<'a> {
    pub context: QueryContext<'a>,
    pub settings: &'a Settings,
    pub effort: &'a mut Effort,
}

impl Planner<'_> {
    /// At least two points, from `start.point` to `end.point`.
    pub async fn plan(&mut self, start: Anchor, end: Anchor) -> Planned {
        let (sight, straight) = (self.context.sight, [start.point, end.point]);
        let may_go_straight = self.settings.los_optimization
            && self.settings.grid_type != GridType::LowLod
            || start.place == end.place;
        let is_clear = may_go_straight && sight.is_clear(start.point, end.point).await;
        if is_clear && sight.is_cheapest(&straight) {
            return Ok(straight.into());
        }
        let mut path = match (self.context.cells(), self.settings.grid_type) {
            (Some(cells), _) => self.by_cells(cells, start, end).await?,
            (None, GridType::Normal) => {
                let raw = self.by_voxels_and_passages(start, end).await?;
                self.shaped(sight, raw, Form::Pulled).await
            }
            (None, _) => self.hybrid(start, end).await?,
        };
        if is_clear && sight.cost(&straight) < sight.cost(&path) {
            path = straight.into();
        }

        path.dedup();
        path.resize(path.len().max(2), end.point);
        Ok(path)
    }

    /// The request's options, for a search over a grid of this size.
    pub fn options(&self, grid: Dimensions) -> SearchOptions {
        SearchOptions {
            heuristic_weight: self.settings.heuristic_weight,
            axial: self.settings.reduce_directions,
            every_crossing: false,
            most_expansions: match self.settings.search_depth {
                1.0 => u64::MAX,
                share => (grid.count() as f64 * f64::from(share)).ceil() as u64,
            },
        }
    }

    async fn hybrid(&mut self, start: Anchor, end: Anchor) -> Planned {
        let (sight, settings) = (self.context.sight, self.settings);
        let first = match sight.costs {
            None => self.by_regions(start, end, Form::Pulled).await?,
            Some(costs) => {
                // Choose the route by cost before taking any shortcut, so that no shortcut can
                // raise the path's cost.
                let raw = self.among_costs(costs, start, end).await?;
                self.shaped(sight, raw, Form::Pulled).await
            }
        };
        let mut best = Best::new(&sight, first);
        if settings.los_optimization && !settings.reduce_directions {
            let least = search::octile_distance(start.place.voxel, end.place.voxel);
            // The landmarks see no detail within a cell, so they err on the short side of a detour.
            let least = least.max(
                self.context
                    .view
                    .estimate(start.place, end.place)
                    .unwrap_or(0.0),
            );
            let has_cheap = sight.costs.is_some_and(|it| it.least_rate() < 1.0);
            let is_suspect =
                |best: &Best| !has_cheap && (least * GOOD_ENOUGH..SHORT).contains(&best.cost);
            if is_suspect(&best) {
                self.look_back(&mut best, (start, end), Form::Pulled).await;
            }
            if is_suspect(&best) {
                self.look_closer(&mut best, (start, end), Form::Pulled, SHORT_LOOK_EXPANSIONS)
                    .await;
            }
        }
        // Extra crossings mislead a greedy search about as often as they help, so they get a
        // separate search.
        if !self.context.view.regions().layout().single_crossings
            && let Ok(other) = self.by_crossings(start, end, Form::Pulled, true).await
        {
            best.offer(&sight, other);
        }
        Ok(best.path)
    }

    /// A raw path over regions. If costs add much to the path, a second search runs where it can
    /// help.
    async fn among_costs(&mut self, costs: &CostField, start: Anchor, end: Anchor) -> Planned {
        let sight = self.context.sight;
        let [first_rate, last_rate] = [start, end].map(|end| costs.rate(end.place.voxel));
        // A search floods all cheaper space before it enters a costly area, so it begins at the
        // costlier end.
        let is_reversed = last_rate > first_rate;
        let ends = if is_reversed {
            (end, start)
        } else {
            (start, end)
        };
        let before = self.effort.closed;
        let mut raw = Best::new(&sight, self.by_regions(ends.0, ends.1, Form::Raw).await?);
        let is_hopeless = (self.effort.closed - before) * VOXELS_PER_REGION
            > COSTLY_LOOK_EXPANSIONS
            || is_deep_in_cost(costs, ends.0.place.voxel)
            // Bending the path finds the way into an area, unless that is very costly.
            || costs.blocking.is_none() && (1.0..MILD).contains(&first_rate.max(last_rate).next_down());

        let is_suspect = |best: &Best| best.cost > path::length(&best.path) * GOOD_ENOUGH;
        let may_miss_road = |best: &Best| {
            best.cost
                > costs.least_cost(start.point, end.point, path::length(&best.path)) * GOOD_ENOUGH
        };
        if first_rate == last_rate && is_suspect(&raw)
            || costs.least_rate() < 1.0 && may_miss_road(&raw)
        {
            self.look_back(&mut raw, ends, Form::Raw).await;
        }
        if !is_hopeless && is_suspect(&raw) {
            self.look_closer(&mut raw, ends, Form::Raw, COSTLY_LOOK_EXPANSIONS)
                .await;
        }
        if is_reversed {
            raw.path.reverse();
        }
        Ok(raw.path)
    }

    /// Looks for a cheaper path than `best` from the other end.
    async fn look_back(&mut self, best: &mut Best, (start, end): (Anchor, Anchor), form: Form) {
        if let Ok(mut backward) = self.by_regions(end, start, form).await {
            backward.reverse();
            best.offer(&self.context.sight, backward);
        }
    }

    /// Looks for a much cheaper path than `best` by voxels.
    async fn look_closer(
        &mut self,
        best: &mut Best,
        (start, end): (Anchor, Anchor),
        form: Form,
        most_expansions: u64,
    ) {
        if !self
            .context
            .view
            .is_joined_by_voxels(start.place, end.place)
        {
            return;
        }
        let mut options = self.options(self.context.view.dimensions());
        options.most_expansions = options.most_expansions.min(most_expansions);
        if self.context.sight.costs.is_none() {
            // The cost bound keeps this search small, and at weight 1 it can prune most moves.
            options.heuristic_weight = 1.0;
        }
        let max_cost = best.cost / GOOD_ENOUGH;
        let costs = self.context.sight.costs;
        if let Ok(raw) = self.by_voxels((start, end), costs, options, max_cost).await {
            let exact = self.shaped(self.context.sight, raw, form).await;
            best.offer(&self.context.sight, exact);
        }
    }

    /// A raw path. The search over regions chooses the passages, if any help, and the way between
    /// them is searched by voxels.
    async fn by_voxels_and_passages(&mut self, start: Anchor, end: Anchor) -> Planned {
        let QueryContext { view, sight, .. } = self.context;
        if view.passages().is_empty() {
            return self.by_all_voxels(start, end).await;
        }
        let options = SearchOptions {
            most_expansions: u64::MAX,
            ..self.options(view.dimensions())
        };
        let (ends, how) = (
            (start.place, Goal::Place(end.place)),
            (options, sight.costs),
        );
        let corridor = search::search_regions(view, ends, how, self.effort, sight.counter).await?;
        let is_optional = view.is_joined_by_voxels(start.place, end.place);
        if is_optional && corridor.passage_legs.is_empty() {
            return self.by_all_voxels(start, end).await;
        }
        let (points, mut raw, mut first) = (&corridor.points, vec![start.point], 0);
        for last in
            (0..points.len()).filter(|it| it + 1 == points.len() || corridor.is_passage(*it))
        {
            let anchor = |point: MapPoint| Anchor {
                point,
                place: view.place(point.voxel()),
                moved: false,
            };
            match first == last {
                true => raw.push(points[last]),
                false => raw.extend(
                    self.by_all_voxels(anchor(points[first]), anchor(points[last]))
                        .await?,
                ),
            }
            first = last + 1;
        }
        raw.push(end.point);
        let mut best = Best::new(&sight, raw);
        if is_optional && let Ok(other) = self.by_all_voxels(start, end).await {
            best.offer(&sight, other);
        }
        Ok(best.path)
    }

    /// A raw path. A search that ignores costs can prune most moves, and if its shortest path meets
    /// no cost, that path is also the cheapest.
    async fn by_all_voxels(&mut self, start: Anchor, end: Anchor) -> Planned {
        let (sight, options) = (
            self.context.sight,
            self.options(self.context.view.dimensions()),
        );
        let Some(costs) = sight.costs else {
            return self
                .by_voxels((start, end), None, options, f32::INFINITY)
                .await;
        };
        let is_costly = |point: &MapPoint| costs.rate(point.voxel()) > 1.0;
        if options.heuristic_weight == 1.0
            && self.settings.search_depth == 1.0
            && costs.areas.is_none()
            && !is_costly(&start.point)
            && !is_costly(&end.point)
        {
            let raw = self
                .by_voxels((start, end), None, options, f32::INFINITY)
                .await?;
            if !raw.iter().any(is_costly) {
                return Ok(raw);
            }
        }
        self.by_voxels((start, end), Some(costs), options, f32::INFINITY)
            .await
    }

    async fn by_regions(&mut self, start: Anchor, end: Anchor, form: Form) -> Planned {
        self.by_crossings(start, end, form, false).await
    }

    async fn by_crossings(
        &mut self,
        start: Anchor,
        end: Anchor,
        form: Form,
        every_crossing: bool,
    ) -> Planned {
        let QueryContext { view, sight, .. } = self.context;
        let ends = (start.place, Goal::Place(end.place));
        let options = SearchOptions {
            every_crossing,
            ..self.options(view.regions().cell_dimensions())
        };
        let how = (options, sight.costs);
        let corridor = search::search_regions(view, ends, how, self.effort, sight.counter).await?;
        let corridor = corridor.between(start.point, end.point);
        // With costs, a shortcut is weighed against a path that is safe already, whose cost is known.
        if form == Form::Pulled && self.settings.los_optimization && sight.costs.is_none() {
            let mut path = path::pull_corridor(view, sight, corridor, Legs::Pulled).await;
            path::tighten(sight, &mut path).await;
            return Ok(path);
        }
        let legs = if self.settings.reduce_directions {
            Legs::Axial
        } else {
            Legs::Straight
        };
        let raw = path::pull_corridor(view, sight, corridor, legs).await;
        Ok(self.shaped(sight, raw, form).await)
    }

    /// A raw path.
    async fn by_voxels(
        &mut self,
        (start, end): (Anchor, Anchor),
        costs: Option<&CostField>,
        search: SearchOptions,
        max_cost: f32,
    ) -> Planned {
        let QueryContext { view, sight, .. } = self.context;
        // The search needs rates of at least 1.
        let least = costs.map_or(1.0, CostField::least_rate);
        let rate = costs.map(|costs| move |from, to| costs.move_rate(from, to) / least);
        let options = FineOptions {
            search,
            max_cost: max_cost / least,
            rate: rate.as_ref().map(|rate| rate as Rate),
        };
        let ends = (start.place.voxel, end.place.voxel);
        let voxels =
            search::search_voxels(view.blocked(), ends, options, self.effort, sight.counter)
                .await?;
        Ok(between(start.point, &voxels, end.point))
    }

    async fn by_cells(&mut self, cells: CellGrid<'_>, start: Anchor, end: Anchor) -> Planned {
        let QueryContext { view, sight, .. } = self.context;
        let first = cells.join(start).await.ok_or(NoPath::Exhausted)?;
        let last = cells.join(end).await.ok_or(NoPath::Exhausted)?;
        let rate = sight.costs.map(|costs| {
            move |from, to| {
                costs.mean_rate(cells.centre(from), cells.centre(to)) / costs.least_rate()
            }
        });
        let options = FineOptions {
            search: self.options(cells.view.dimensions()),
            max_cost: f32::INFINITY,
            rate: rate.as_ref().map(|rate| rate as Rate),
        };
        let (not_whole, ends) = (cells.view.blocked(), (first.cell.voxel, last.cell.voxel));
        let between =
            search::search_voxels(not_whole, ends, options, self.effort, sight.counter).await?;
        let mut raw = cells.join_path(start, &first).await;
        raw.extend(between.iter().map(|cell| cells.centre(*cell)));
        raw.extend(cells.join_path(end, &last).await.iter().rev());
        raw.dedup();
        let near_ends = (first.corridor.points.iter().chain(&last.corridor.points))
            .chain([&start.point, &end.point])
            .map(|point| point.voxel());
        let also: Vec<_> = near_ends
            .map(|voxel| view.regions().cell_of(voxel))
            .collect();
        let constraint = Constraint::Cells {
            not_whole,
            shift: view.regions().layout().shift(),
            also: &also,
        };
        Ok(self
            .shaped(
                Sight {
                    constraint,
                    ..sight
                },
                raw,
                Form::Pulled,
            )
            .await)
    }

    async fn shaped(&self, sight: Sight<'_>, raw: Vec<MapPoint>, form: Form) -> Vec<MapPoint> {
        if form == Form::Raw || !self.settings.los_optimization {
            return raw;
        }
        path::straighten(sight, &raw).await
    }
}

fn is_deep_in_cost(costs: &CostField, voxel: Voxel) -> bool {
    let rate = costs.rate(voxel);
    let mut around = IVec3::AXES
        .into_iter()
        .flat_map(|axis| [axis * DEEP, axis * -DEEP]);
    rate > 1.0 && around.all(|offset| costs.rate(Voxel(voxel.0 + offset)) >= rate)
}
