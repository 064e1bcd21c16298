//! Finds points at which an agent fits: the closest one, and a random reachable one.

use glam::Vec3A;

use crate::exec;
use crate::navmap::{Freshness, NavMap};
use crate::plan::{Anchor, QueryContext, Searcher};
use crate::request::{End, Outcome, Request, Settings, SettingsError};
use crate::view::ComponentVoxels;
use crate::voxel::{MapPoint, NearestFirst, WorldPoint};

/// The number of random points to try. If all fail, the result is the reachable point nearest to a
/// random point.
const RANDOM_TRIES: usize = 256;

impl NavMap {
    /// The nearest point at which the agent fits. A point within the snap distance and on the same
    /// side of the walls is preferred.
    pub fn closest_point(
        &self,
        point: WorldPoint,
        settings: &Settings,
    ) -> Result<WorldPoint, Outcome> {
        End::Target.require_finite(point)?;
        let prepared = self.prepared(settings, Freshness::Newest)?;
        let (at, clamp) = prepared.locate(End::Target, point, settings)?;
        let closest = prepared.probe(settings, async |searcher| match searcher.snap(at).await {
            None => searcher.anywhere(at).await,
            snapped => snapped,
        });
        match closest {
            None => Err(prepared.explain_blocked(End::Target, point, settings.grid_type)),
            Some(closest) if closest != at || clamp.is_some() => {
                Ok(prepared.placement.to_world(closest))
            }
            Some(_) => Ok(point),
        }
    }

    /// A random point within `radius` of `from` that the agent can reach from there. `random` gives
    /// numbers from 0 to 1. If no point is so near, the result is where a path from `from` would
    /// begin.
    pub fn random_reachable_point(
        &self,
        from: WorldPoint,
        radius: f32,
        settings: &Settings,
        random: impl FnMut() -> f32,
    ) -> Result<WorldPoint, Outcome> {
        End::Start.require_finite(from)?;
        SettingsError::check("radius", radius, 0.0, f32::INFINITY).map_err(Outcome::BadSetting)?;
        let prepared = self.prepared(settings, Freshness::Newest)?;
        let request = Request {
            from,
            to: from,
            settings: *settings,
        };
        let (at, _) =
            exec::finish(async |counter| request.open_start(self, &prepared, counter).await)?;
        let ball = (
            prepared.placement.to_map(from),
            prepared.placement.to_voxels(radius),
        );
        let point = prepared.probe(settings, async |searcher| match searcher {
            Searcher::Flyer(context) => {
                let start = context.anchor(at).await?;
                Some(
                    context
                        .random_point(start, ball, random)
                        .await
                        .unwrap_or(start.point),
                )
            }
            Searcher::Walker(walker) => {
                let start = walker.anchor(at).await?;
                Some(
                    walker
                        .random_spot(start, ball.0, ball.1, random)
                        .await
                        .unwrap_or(start)
                        .point,
                )
            }
        });
        let blocked = || prepared.explain_blocked(End::Start, from, settings.grid_type);
        Ok(prepared.placement.to_world(point.ok_or_else(blocked)?))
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
            let endpoints = self.endpoints(start.point, point).await.ok()?;
            (point.distance(centre) <= radius
                && endpoints.is_connected
                && endpoints.start.place == start.place)
                .then_some(point)
        };
        for _ in 0..RANDOM_TRIES {
            if let Some(point) = accepted(sample()).await {
                return Some(point);
            }
        }
        let labels = [start.place.label];
        let mut nearest = NearestFirst::new(
            ComponentVoxels::new(self.view, &labels),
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
