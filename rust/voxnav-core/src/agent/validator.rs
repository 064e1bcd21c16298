//! Whether changes to the map matter to one agent's path.

use glam::{Vec3, Vec3A};

use super::{Route, RouteLink, Surroundings};
use crate::map::{Change, Owner, Revision};
use crate::navmap::{MapKind, MapStatus, NavMap};
use crate::voxel::{Voxel, WorldPoint};

/// A new search is worthwhile if the path's cost has risen by this share, or another path might be
/// cheaper by this share.
const WORTHWHILE: f32 = 0.05;

/// What changes mean for a path.
#[derive(Clone, Copy, Default)]
pub(super) struct PathChanges {
    /// The path is blocked, or its cost has risen.
    pub is_invalid: bool,
    /// Something has opened, anywhere.
    pub has_opening: bool,
    /// Something has opened where a cheaper path could lead.
    pub has_shortcut: bool,
}

pub(super) struct PathValidator<'a> {
    pub around: &'a Surroundings,
    pub nav_map: &'a NavMap,
    pub now: &'a MapStatus,
    /// The obstacles that the agent's searches ignore.
    pub ignored: [Option<Owner>; 2],
}

impl PathValidator<'_> {
    /// The effect of the changes since `revision`. `way` is the agent's route and position, if it
    /// has a route.
    pub fn since(&self, revision: Revision, way: Option<(&Route, Vec3)>) -> PathChanges {
        // A height grid keeps no list of its changes.
        if self.nav_map.kind() == MapKind::Terrain {
            return PathChanges {
                is_invalid: self.nav_map.is_reshaped_since(revision)
                    || way.is_some_and(|it| self.around.has_space && !it.0.is_clear(self.around)),
                has_opening: true,
                has_shortcut: way.is_some_and(|(route, at)| {
                    route.cost_from(at) > (1.0 + WORTHWHILE) * at.distance(route.end())
                }),
            };
        }
        let anything = || Change {
            low: Voxel::new(0, 0, 0),
            high: Voxel::new(1 << 20, 1 << 20, 1 << 20),
            owner: None,
            may_close: true,
            may_open: true,
            is_link: false,
            area: None,
        };
        let mut changes =
            (self.nav_map.changes_since(revision)).unwrap_or_else(|| vec![anything()]);
        self.weigh_areas(&mut changes);
        let changes = changes
            .iter()
            .filter(|change| change.owner.is_none() || !self.ignored.contains(&change.owner));
        let mut openings = changes.clone().filter(|change| change.may_open);
        // A new solid may be a step or a bridge.
        let has_platforms =
            (self.around.space.floors()).is_some_and(|it| it.map().added().is_some());
        let mut found = PathChanges {
            has_opening: openings.clone().next().is_some()
                || has_platforms && changes.clone().any(|it| !it.is_link && it.area.is_none()),
            ..PathChanges::default()
        };
        let size = self.around.size;
        let Some((route, position)) = way.filter(|_| self.around.has_space) else {
            return found;
        };
        let placement = &self.now.placement;
        let to_map = |point| placement.to_map(WorldPoint(point)).0;
        // A path keeps a margin, and a voxel's cost is judged at its centre. A drop curves away
        // from its segment.
        let reach = (self.around.radius + 1.0) * if route.has_link_ahead() { 4.0 } else { 1.0 };
        let height = Vec3A::Y * placement.to_voxels(2.0 * size.centre_offset().y);
        let bounds = |change: &Change| {
            let (low, high) = (change.low.0.as_vec3a(), change.high.0.as_vec3a() + 1.0);
            (low - reach - height, high + reach)
        };

        let (start, end) = (to_map(position), to_map(route.end()));
        let ahead = route.points()[route.index()..]
            .iter()
            .map(|point| to_map(*point));
        let mut legs = ahead.scan(start, |from, to| Some((std::mem::replace(from, to), to)));
        let is_touched = legs.any(|(from, to)| {
            let inverse = (to - from).recip();
            let mut closings = changes
                .clone()
                .filter(|change| change.may_close && !change.is_link);
            closings.any(|change| crosses(from, inverse, bounds(change)))
        });
        let has_area_change = changes.clone().any(|change| change.area.is_some());
        let is_withdrawn = |link: RouteLink| {
            link.owner.is_some_and(|owner| {
                self.nav_map.link(owner).is_none()
                    || changes.clone().any(|change| {
                        change.is_link && change.may_close && change.owner == Some(owner)
                    })
            })
        };
        found.is_invalid = route.links_ahead().any(is_withdrawn)
            || is_touched
                && (!route.is_clear(self.around) || self.is_costlier(route, has_area_change));

        let to_beat = placement.to_voxels(route.cost_from(position)) * (1.0 - WORTHWHILE) - 1.0;
        let least_rate = self
            .around
            .area_costs
            .as_ref()
            .map_or(1.0, |it| it.least_rate());
        let to_beat = to_beat / least_rate;
        found.has_shortcut = openings.clone().any(|change| change.is_link)
            || start.distance(end) < to_beat
                && openings.any(|change| {
                    let (low, high) = bounds(change);
                    let distance = |point: Vec3A| point.distance(point.max(low).min(high));
                    distance(start) + distance(end) < to_beat
                });
        found
    }

    /// Says of each change of an area what it may close or open for this agent.
    fn weigh_areas(&self, changes: &mut [Change]) {
        let changed = changes.iter().filter_map(|it| it.area.as_ref());
        let Some(lowest) = changed.map(|it| it.priority).min() else {
            return;
        };
        let all = self
            .around
            .with_areas
            .iter()
            .flat_map(|it| it.areas().iter());
        let lowest = all.fold(lowest, |lowest, it| it.params.priority.min(lowest));
        for change in changes {
            if let Some(area) = &change.area {
                let (is_bad, is_good) = self.around.access.effect(area, lowest);
                (change.may_close, change.may_open) = match change.may_close {
                    true => (is_bad, is_good),
                    false => (is_good, is_bad),
                };
            }
        }
    }

    /// An area on the path counts for the least rise: on a long path, a small fire adds a small share.
    fn is_costlier(&self, route: &Route, is_strict: bool) -> bool {
        let costs = (self.nav_map).costs(self.around.size, &self.around.access, self.ignored);
        let placement = &self.now.placement;
        let (points, known) = route.legs_ahead();

        let legs = points.windows(2).map(|leg| {
            let [from, to] = [leg[0], leg[1]].map(|end| placement.to_map(WorldPoint(end)));
            from.distance(to)
                * (costs.as_ref()).map_or(1.0, |it| self.around.space.mean_rate(it, from, to))
        });
        let known = placement.to_voxels(known);
        legs.sum::<f32>()
            > known
                + if is_strict {
                    0.5
                } else {
                    known * WORTHWHILE + 0.01
                }
    }
}

/// Whether a segment meets a box. `inverse` is 1 over the segment's extent on each axis.
fn crosses(from: Vec3A, inverse: Vec3A, (low, high): (Vec3A, Vec3A)) -> bool {
    let (a, b) = ((low - from) * inverse, (high - from) * inverse);
    a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(1.0)
}
