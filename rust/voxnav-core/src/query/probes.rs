//! The immediate queries that need no search.

use glam::Vec3A;

use super::{Answer, End, Outcome, Request, Settings, SettingsError, Site};
use crate::steps;
use crate::view::Component;
use crate::voxel::{MapPoint, NearestFirst, WorldPoint};

/// Random points tried before settling for the reachable one nearest a random point.
const RANDOM_TRIES: usize = 256;

impl Request {
    /// Whether the answer would be a complete path.
    pub fn is_reachable(&self, site: &Site) -> Result<bool, Outcome> {
        let ground = self.ground(site)?;
        let unused = &mut Answer::from(Outcome::Found);
        let from = ground.locate(End::Start, self.from, &self.settings, unused)?;
        let to = ground.locate(End::Target, self.to, &self.settings, unused)?;
        steps::finish(async |meter| {
            let snapper = ground.snapper(ground.view(meter).await, meter);
            let (start, end) = self.anchors(&ground, &snapper, from, to).await?;
            Ok(start.place.label == end.place.label)
        })
    }

    /// Whether the agent can go straight from one end to the other, as they are: neither is
    /// snapped. Outside the volume nothing is in the way, unless such ends are refused.
    pub fn has_line_of_sight(&self, site: &Site) -> Result<bool, Outcome> {
        End::Start.require_finite(self.from)?;
        End::Target.require_finite(self.to)?;
        let (map, placement) = site.snapshot().map_err(Outcome::NoMap)?;
        let clearance = self.settings.body(&placement)?.clearance;
        if !self.settings.clamp_out_of_bounds {
            for (end, at) in [(End::Start, self.from), (End::Target, self.to)] {
                if !map.dimensions().holds(placement.to_map(at)) {
                    return Err(Outcome::OutOfBounds { end, at: at.0 });
                }
            }
        }
        let near = placement.clip(self.from, self.to, map.dimensions(), clearance);
        Ok(near.is_none_or(|(from, to)| map.solid().is_clear(from, to, clearance)))
    }
}

impl Site {
    /// The nearest point at which the agent fits: on the same side of the walls if there is one
    /// within the snap distance, else anywhere.
    pub fn closest_point(
        &self,
        point: WorldPoint,
        settings: &Settings,
    ) -> Result<WorldPoint, Outcome> {
        End::Target.require_finite(point)?;
        let ground = self.ground(settings)?;
        let mut notes = Answer::from(Outcome::Found);
        let at = ground.locate(End::Target, point, settings, &mut notes)?;
        let anchor = steps::finish(async |meter| {
            let snapper = ground.snapper(ground.view(meter).await, meter);
            match snapper.anchor(at).await {
                Some(anchor) => Some(anchor),
                None => snapper.anywhere(at).await,
            }
        });
        match anchor.ok_or_else(|| ground.blocked(End::Target, point))? {
            anchor if anchor.moved || notes.target_adjusted => {
                Ok(ground.placement.to_world(anchor.point))
            }
            _ => Ok(point),
        }
    }

    /// A point within `radius` of `from` that the agent can get to from there. `random` gives
    /// numbers from 0 to 1. If there is none so near, it is where a path from `from` would begin.
    pub fn random_reachable_point(
        &self,
        from: WorldPoint,
        radius: f32,
        settings: &Settings,
        mut random: impl FnMut() -> f32,
    ) -> Result<WorldPoint, Outcome> {
        End::Start.require_finite(from)?;
        SettingsError::check("radius", radius, 0.0, f32::INFINITY).map_err(Outcome::BadSetting)?;
        let ground = self.ground(settings)?;
        let at = ground.locate(End::Start, from, settings, &mut Outcome::Found.into())?;
        let (centre, radius) = (
            ground.placement.to_map(from),
            ground.placement.to_voxels(radius),
        );
        let point = steps::finish(async |meter| {
            let view = ground.view(meter).await;
            let snapper = ground.snapper(view, meter);
            let start = snapper.anchor(at).await?;
            let dimensions = view.dimensions();
            let [low, high] = [-radius, radius].map(|by| dimensions.clamp(MapPoint(at.0 + by)).0);
            let mut sample =
                || MapPoint(low + (high - low) * Vec3A::new(random(), random(), random()));
            for _ in 0..RANDOM_TRIES {
                let point = sample();
                if point.distance(centre) <= radius
                    && let Some(anchor) = snapper.own_voxel(point).await
                    && anchor.place.label == start.place.label
                {
                    return Some(point);
                }
            }
            let component = Component(view, start.place.label);
            let mut nearest = NearestFirst::new(component, dimensions, sample(), f32::INFINITY);
            for _ in 0..RANDOM_TRIES {
                match nearest.next(meter).await {
                    Some((voxel, _)) if voxel.centre().distance(centre) <= radius => {
                        return Some(voxel.centre());
                    }
                    Some(_) => {}
                    None => break,
                }
            }
            Some(start.point)
        });
        let point = point.ok_or_else(|| ground.blocked(End::Start, from))?;
        Ok(ground.placement.to_world(point))
    }
}
