//! Converts a path from map space to world space, and computes the cost at each waypoint.

use crate::map::Placement;
use crate::path;
use crate::plan::{PreparedMap, ShapedPath, TakenLink};
use crate::request::{AgentType, Answer, GridType, Outcome, PathLink, Request, Waypoint};
use crate::voxel::MapPoint;

impl Answer {
    /// Adds a path that was searched `on` a map. `now` is the map's current placement.
    pub(crate) fn with_path(
        mut self,
        shaped: ShapedPath,
        request: &Request,
        on: &PreparedMap,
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
        if path.is_empty() {
            return self;
        }
        if is_floored {
            for point in path.iter_mut().chain(&mut smoothed) {
                *point = path::surface_below(&on.map, *point, now.down()).unwrap_or(*point);
            }
        }
        // Converting to map space and back rounds, but an end that wasn't moved must be returned
        // exactly.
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
        let passage = |&(exit, index, smoothed_index): &(TakenLink, usize, usize)| PathLink {
            index: index - first,
            smoothed_index: smoothed_index.saturating_sub(first),
            kind: exit.link.kind,
            owner: exit.owner,
        };
        self.links = exits.iter().map(passage).collect();
        for (index, leg) in (0..)
            .zip(path.windows(2))
            .take_while(|_| !on.map.areas().is_empty())
        {
            let is_link = |it: &(TakenLink, usize, usize)| it.1 == index && it.0.owner.is_some();
            if !exits.iter().any(is_link) {
                let ends = [leg[0].0, leg[1].0];
                (on.map.areas()).add_names_along(ends, on.metrics.reach(), &mut self.areas);
            }
        }
        let has_cells = matches!(settings.grid_type, GridType::Hybrid | GridType::LowLod);
        let view = on
            .build()
            .and_then(|build| build.view())
            .filter(|_| has_cells);
        let mut cost = 0.0;
        let nodes = (first..path.len()).map(|index| {
            let (from, to) = (path[index.saturating_sub(1).max(first)], path[index]);

            cost += f64::from(
                match exits.binary_search_by_key(&index, |(_, start, _)| start + 1) {
                    Ok(link) => exits[link].0.cost,
                    Err(_) => {
                        from.distance(to)
                            * on.costs
                                .as_ref()
                                .map_or(1.0, |costs| on.space().mean_rate(costs, from, to))
                    }
                },
            );
            let voxel = on.map.dimensions().voxel_of(to);
            Waypoint {
                position: position(&path, index),
                voxel,
                is_coarse: view
                    .is_some_and(|it| it.regions().is_whole(it.regions().cell_of(voxel))),
                cost: now.to_metres(cost as f32),
            }
        });
        self.path = nodes.collect();
        self
    }
}
