//! Finds and shapes the path between two anchors of one component.

use super::snap::Anchor;
use super::{GridType, Settings};
use crate::path::{self, Sight};
use crate::search::{self, Effort, FineOptions, NoPath};
use crate::view::View;
use crate::voxel::{MapPoint, Voxel};

/// Regions are too coarse for short paths, in voxels, so those get a second look…
const SHORT: f32 = 96.0;

/// …unless they are surely within this factor of the best that the grid allows.
const GOOD_ENOUGH: f32 = 1.12;

/// The most expansions that the second look spends on single voxels.
const SECOND_LOOK_EXPANSIONS: u64 = 2_000;

pub(super) struct Planner<'a> {
    pub view: &'a View,
    pub sight: Sight<'a>,
    pub settings: &'a Settings,
    pub effort: &'a mut Effort,
}

impl Planner<'_> {
    /// At least two points, from `start.point` to `end.point`.
    pub async fn plan(&mut self, start: Anchor, end: Anchor) -> Result<Vec<MapPoint>, NoPath> {
        let may_go_straight =
            self.settings.los_optimization || start.place.voxel == end.place.voxel;
        if may_go_straight && self.sight.is_clear(start.point, end.point).await {
            return Ok(vec![start.point, end.point]);
        }
        let mut path = match self.settings.grid_type {
            GridType::Normal => {
                let options = FineOptions {
                    heuristic_weight: self.settings.heuristic_weight,
                    longest: f32::INFINITY,
                    most_expansions: u64::MAX,
                };
                self.by_voxels(start, end, options).await?
            }
            GridType::Hybrid => self.hybrid(start, end).await?,
        };
        path.dedup();
        path.resize(path.len().max(2), end.point);
        Ok(path)
    }

    async fn hybrid(&mut self, start: Anchor, end: Anchor) -> Result<Vec<MapPoint>, NoPath> {
        let mut best = self.by_regions(start, end).await?;
        let least = search::octile_distance(start.place.voxel, end.place.voxel);
        let is_suspect =
            |path: &[MapPoint]| (least * GOOD_ENOUGH..SHORT).contains(&path::length(path));
        let keep_shorter = |best: &mut Vec<MapPoint>, other: Vec<MapPoint>| {
            if path::length(&other) < path::length(best) {
                *best = other;
            }
        };
        if self.settings.los_optimization && is_suspect(&best) {
            let mut backward = self.by_regions(end, start).await?;
            backward.reverse();
            keep_shorter(&mut best, backward);
        }
        if self.settings.los_optimization && is_suspect(&best) {
            let options = FineOptions {
                heuristic_weight: self.settings.heuristic_weight,
                longest: path::length(&best) / GOOD_ENOUGH,
                most_expansions: SECOND_LOOK_EXPANSIONS,
            };
            if let Ok(exact) = self.by_voxels(start, end, options).await {
                keep_shorter(&mut best, exact);
            }
        }
        Ok(best)
    }

    async fn by_regions(&mut self, start: Anchor, end: Anchor) -> Result<Vec<MapPoint>, NoPath> {
        let Self {
            view,
            sight,
            settings,
            ..
        } = *self;
        let (ends, weight) = ((start.place, end.place), settings.heuristic_weight);
        let entries =
            search::search_regions(view.regions(), ends, weight, self.effort, sight.meter).await?;
        let corridor = between(start, &entries, end);
        let mut path = path::pull_corridor(view, sight, &corridor, settings.los_optimization).await;
        if settings.los_optimization {
            path::tighten(sight, &mut path).await;
        }
        Ok(path)
    }

    async fn by_voxels(
        &mut self,
        start: Anchor,
        end: Anchor,
        options: FineOptions,
    ) -> Result<Vec<MapPoint>, NoPath> {
        let Self {
            view,
            sight,
            settings,
            ..
        } = *self;
        let ends = (start.place.voxel, end.place.voxel);
        let voxels =
            search::search_voxels(view.blocked(), ends, options, self.effort, sight.meter).await?;
        let raw = between(start, &voxels, end);
        if !settings.los_optimization {
            return Ok(raw);
        }
        let mut path = vec![start.point];
        path::pull_path(sight, &raw, &mut path).await;
        path::tighten(sight, &mut path).await;
        Ok(path)
    }
}

fn between(start: Anchor, voxels: &[Voxel], end: Anchor) -> Vec<MapPoint> {
    let centres = voxels.iter().map(|voxel| voxel.centre());
    [start.point]
        .into_iter()
        .chain(centres)
        .chain([end.point])
        .collect()
}
