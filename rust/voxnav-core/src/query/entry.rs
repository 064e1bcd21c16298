//! Checks the segment into the map from a start that is outside it. No map covers that segment, so
//! a physics cast tests it.

use glam::Vec3;

use crate::bake::Climb;
use crate::exec::StepCounter;
use crate::navmap::NavMap;
use crate::path::Cast;
use crate::request::{Answer, End, Outcome, Request};
use crate::voxel::WorldPoint;

/// The share of the agent's radius that is cast, so that a body which rests against something can leave it.
const CAST_SHARE: f32 = 0.9;

/// The radius that is cast for a point, in metres.
const LEAST_RADIUS: f32 = 0.01;

impl Request {
    /// Passes an answer on, unless its path begins behind a collider as seen from the true start.
    pub(crate) async fn check_entry(
        &self,
        nav_map: &NavMap,
        answer: Answer,
        counter: &StepCounter,
    ) -> Answer {
        let radius = self.settings.agent_radius.max(LEAST_RADIUS);
        // Nothing fits between the border and a body that already reaches over it.
        let is_outside = answer.clamps.iter().any(|clamp| {
            clamp.end == End::Start && clamp.original.0.distance(clamp.clamped.0) > radius
        });
        let entry = answer.path.first().filter(|_| is_outside);
        let Some((entry, caster)) =
            entry.and_then(|entry| Some((entry.position, nav_map.caster()?)))
        else {
            return answer;
        };
        let at = self.from.0;
        let refused = |outcome: Outcome| Answer {
            clamps: answer.clamps.clone(),
            ..outcome.into()
        };
        if !counter.until_ready(|| caster.is_ready()).await {
            return refused(Outcome::EntryUnchecked { at });
        }
        // A walker is cast above the steps that it can climb.
        let lift = self
            .settings
            .walker_height()
            .map_or(0.0, |_| Climb::DEFAULT_STEP as f32 + radius);
        let [from, to] = [at, entry.0].map(|end| WorldPoint(end + Vec3::Y * lift));
        let cast = Cast {
            radius: radius * CAST_SHARE,
            half_extents: Vec3::ZERO,
            mask: None,
        };
        match caster.is_clear(from, to, &cast) {
            Some(false) => refused(Outcome::EntryBlocked { at }),
            _ => answer,
        }
    }
}
