//! The immediate queries that need no search.

use glam::Vec3A;

use super::ground::Ground;
use super::snap::{Anchor, QueryContext};
use super::{End, NavMap, Outcome, Request, Settings, SettingsError};
use crate::exec;
use crate::view::ComponentVoxels;
use crate::voxel::{MapPoint, NearestFirst, WorldPoint};

/// Random points tried before settling for the reachable one nearest a random point.
const RANDOM_TRIES: usize = 256;

impl Ground {
    pub fn probe<T>(
        &self,
        settings: &Settings,
        work: impl AsyncFnOnce(QueryContext<'_>) -> T,
    ) -> T {
        let placement = || self.placement;
        exec::finish(async |counter| {
            work(
                self.context(settings.grid_type, self.sight(&placement, counter))
                    .await,
            )
            .await
        })
    }
}

impl Request {
    /// Whether the answer would be a complete path, given all the depth that it needs.
    pub fn is_reachable(&self, nav_map: &NavMap) -> Result<bool, Outcome> {
        let (ground, settings) = (self.ground(nav_map)?, &self.settings);
        let (from, clamp) = ground.locate(End::Start, self.from, settings)?;
        if clamp.is_some() {
            // Whether the way into the map is clear depends on where the path begins.
            return Ok(self.answer_now(nav_map).outcome == Outcome::Found);
        }
        let (to, _) = ground.locate(End::Target, self.to, settings)?;
        let course = ground.probe(settings, async |context| context.course(from, to).await);
        let course = course
            .map_err(|reason| ground.explain(reason, (self.from, self.to), settings.grid_type))?;
        Ok(course.is_connected)
    }

    /// Whether the agent can go straight from one end to the other, as they are: neither is
    /// snapped. Outside the volume nothing is in the way, unless such ends are refused.
    pub fn has_line_of_sight(&self, nav_map: &NavMap) -> Result<bool, Outcome> {
        let ground = self.ground(nav_map)?;
        ground.locate(End::Start, self.from, &self.settings)?;
        ground.locate(End::Target, self.to, &self.settings)?;
        let reach = ground.body.clearance + ground.body.half_extents.max_element();
        let Some((from, to)) =
            ground
                .placement
                .clip(self.from, self.to, ground.map.dimensions(), reach)
        else {
            return Ok(true);
        };
        let placement = || ground.placement;
        Ok(exec::finish(async |counter| {
            ground.sight(&placement, counter).is_clear(from, to).await
        }))
    }
}

impl NavMap {
    /// The nearest point at which the agent fits: on the same side of the walls if there is one
    /// within the snap distance, else anywhere.
    pub fn closest_point(
        &self,
        point: WorldPoint,
        settings: &Settings,
    ) -> Result<WorldPoint, Outcome> {
        End::Target.require_finite(point)?;
        let ground = self.ground(settings)?;
        let (at, clamp) = ground.locate(End::Target, point, settings)?;
        let anchor = ground.probe(settings, async |context| match context.anchor(at).await {
            Some(anchor) => Some(anchor),
            None => context.anywhere(at).await,
        });
        match anchor {
            None => Err(ground.explain_blocked(End::Target, point, settings.grid_type)),
            Some(anchor) if anchor.moved || clamp.is_some() => {
                Ok(ground.placement.to_world(anchor.point))
            }
            Some(_) => Ok(point),
        }
    }

    /// A point within `radius` of `from` that the agent can get to from there. `random` gives
    /// numbers from 0 to 1. If there is none so near, it is where a path from `from` would begin.
    pub fn random_reachable_point(
        &self,
        from: WorldPoint,
        radius: f32,
        settings: &Settings,
        random: impl FnMut() -> f32,
    ) -> Result<WorldPoint, Outcome> {
        End::Start.require_finite(from)?;
        SettingsError::check("radius", radius, 0.0, f32::INFINITY).map_err(Outcome::BadSetting)?;
        let ground = self.ground(settings)?;
        let (at, _) = ground.locate(End::Start, from, settings)?;
        let ball = (
            ground.placement.to_map(from),
            ground.placement.to_voxels(radius),
        );
        let point = ground.probe(settings, async |context| {
            let start = context.anchor(at).await?;
            Some(
                context
                    .random_point(start, ball, random)
                    .await
                    .unwrap_or(start.point),
            )
        });
        let blocked = || ground.explain_blocked(End::Start, from, settings.grid_type);
        Ok(ground.placement.to_world(point.ok_or_else(blocked)?))
    }
}

impl QueryContext<'_> {
    async fn random_point(
        &self,
        start: Anchor,
        (centre, radius): (MapPoint, f32),
        mut random: impl FnMut() -> f32,
    ) -> Option<MapPoint> {
        let dimensions = self.view.dimensions();
        let [low, high] =
            [-radius, radius].map(|by| dimensions.clamp(MapPoint(start.point.0 + by)).0);
        let mut sample = || MapPoint(low + (high - low) * Vec3A::new(random(), random(), random()));
        let accepted = async |point: MapPoint| {
            let point = self.own_voxel(point).await?.point;
            let course = self.course(start.point, point).await.ok()?;
            (point.distance(centre) <= radius
                && course.is_connected
                && course.start.place == start.place)
                .then_some(point)
        };
        for _ in 0..RANDOM_TRIES {
            if let Some(point) = accepted(sample()).await {
                return Some(point);
            }
        }
        let labels = [start.place.label];
        let mut nearest = NearestFirst::new(
            ComponentVoxels(self.view, &labels),
            dimensions,
            sample(),
            f32::INFINITY,
        );
        for _ in 0..RANDOM_TRIES {
            if let Some(point) = accepted(nearest.next(self.sight.counter).await?.0.centre()).await
            {
                return Some(point);
            }
        }
        None
    }
}
