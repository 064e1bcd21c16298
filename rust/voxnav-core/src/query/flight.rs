//! Turns a flyer's plain path into one that has its preferred height, and obeys its limits of turn and climb.

use glam::Vec3A;

use crate::exec::StepCounter;
use crate::flight::{self, Airway, Attitude, Errand, Escape, Limits};
use crate::map::Placement;
use crate::path::{self, SegmentValidator};
use crate::plan::{PreparedMap, ShapedPath};
use crate::request::{Answer, Outcome, Request, Settings};

use crate::voxel::MapPoint;

/// A path's turns are this many times as wide as the flyer's tightest, and its climbs this share of the
/// steepest. That covers rounding.
const SLACK: (f32, f32) = (1.01, 0.998);
/// The same for a follower, which must be able to get back on to its path in a turn or a climb.
const FOLLOWER_SLACK: (f32, f32) = (1.12, 0.92);
/// A follower flies on while it waits, and soon searches again from elsewhere. So its search gives up sooner.
const FOLLOWER_EFFORT: f32 = 0.3;
/// A flyer that climbs less steeply than this, in radians, stays at the height of its start.
const LEVEL: f32 = 0.002;
/// A path keeps this much less than its clearance, in the map's units, so that the plain path's ends are clear.
const ROUNDING: f32 = 0.005;

/// Whether a stretch is the path's first, and whether it is the last.
#[derive(Clone, Copy)]
pub(super) struct Stretches(bool, bool);

impl Stretches {
    pub const ONLY: Self = Self(true, true);
}

pub(super) struct Shaper<'a> {
    pub airway: Airway<'a>,
    /// The point of the ground under a point.
    pub ground: &'a (dyn Fn(MapPoint) -> Option<MapPoint> + Sync),
    pub placement: &'a Placement,
    pub settings: &'a Settings,
    pub counter: &'a StepCounter,
}

impl Shaper<'_> {
    /// The new path, and whether it reaches the plain path's end. If not, the answer says why.
    pub async fn shape(
        &self,
        plain: Vec<MapPoint>,
        Stretches(is_first, is_last): Stretches,
        answer: &mut Answer,
    ) -> Result<(Vec<MapPoint>, bool), Outcome> {
        let (airway, wanted) = (&self.airway, &self.settings.flight);
        let mut points: Vec<_> = plain.iter().map(|it| airway.to_level(*it)).collect();
        let (wider, flatter) = if wanted.is_followed {
            FOLLOWER_SLACK
        } else {
            SLACK
        };
        let limits = Limits {
            radius: wider * self.placement.to_voxels(wanted.turn_radius()),
            max_climb: flatter * wanted.max_climb_angle.to_radians(),
        };
        if wanted.preferred_height > 0.0 {
            let ground = |at: Vec3A| Some(airway.to_level((self.ground)(airway.to_map(at))?).y);
            let height = self.placement.to_voxels(wanted.preferred_height);
            points =
                flight::at_height(airway, &points, (height, &ground), limits, self.counter).await;
        }
        let mut gap = 0.0;
        if wanted.is_limited() {
            let end = points[points.len() - 1];
            let mut heading = Attitude::along(wanted.heading.into()).filter(|_| is_first);
            if limits.max_climb < LEVEL {
                let height = points[0].y;
                points.iter_mut().for_each(|it| it.y = height);
                heading.iter_mut().for_each(|it| it.pitch = 0.0);
            }
            let aim = points[points.len() - 1];
            let mut errand = Errand {
                guide: &points,
                run_in: 0,
                heading,
                limits,
                keeps_to_guide: wanted.preferred_height > 0.0 || airway.costs.is_some(),
                has_margin: wanted.is_followed,
                flies_on: (wanted.flies_on && is_last).then_some(Limits {
                    radius: limits.radius / wider * Escape::SLACK,
                    max_climb: limits.max_climb / flatter,
                }),
                effort: self.settings.search_depth
                    * if wanted.is_followed {
                        FOLLOWER_EFFORT
                    } else {
                        1.0
                    },
            };
            let mut flown = flight::find(airway, &errand, &mut answer.effort, self.counter).await;
            if flown.last() != Some(&aim) && wanted.may_pivot && errand.heading.take().is_some() {
                flown = flight::find(airway, &errand, &mut answer.effort, self.counter).await;
            }
            gap = self
                .placement
                .to_metres(flown[flown.len() - 1].distance(end));
            points = flown;
        }
        let mut path: Vec<_> = points.iter().map(|it| airway.to_map(*it)).collect();
        path[0] = plain[0];
        if gap > self.placement.to_metres(ROUNDING) {
            let is_accepted = self.settings.accept_incomplete_path && path.len() > 1;
            answer.outcome = Outcome::NoRoomToTurn {
                radius: wanted.turn_radius(),
                climb: wanted.max_climb_angle,
                gap: is_accepted.then_some(gap),
            };
            return is_accepted
                .then_some((path, false))
                .ok_or(answer.outcome.clone());
        }
        path.truncate(path.len().max(2) - 1);
        path.push(plain[plain.len() - 1]);
        Ok((path, true))
    }

    /// Empty unless the request asks for it. A path that obeys limits is as smooth as it may be.
    pub async fn smoothed(
        &self,
        sight: &impl SegmentValidator,
        path: &[MapPoint],
    ) -> Vec<MapPoint> {
        match self.settings.include_smoothed_path {
            false => Vec::new(),
            true if self.settings.flight.is_limited() => path.to_vec(),
            true => path::smooth(sight, path, self.settings.smoothness as usize).await,
        }
    }
}

impl Request {
    /// Shapes each stretch of a path among voxels. One that leads out of a closed area stays as it is.
    pub(super) async fn shape_stretches(
        &self,
        prepared: &PreparedMap,
        shaped: &mut ShapedPath,
        answer: &mut Answer,
        counter: &StepCounter,
    ) -> Result<(), Outcome> {
        let (placement, metrics) = (&prepared.placement, &prepared.metrics);
        let (here, down) = (|| *placement, placement.down());
        let clearance = metrics.clearance.max(metrics.half_extents.length()) - ROUNDING;
        let mut airway = Airway::new(&prepared.map, placement, clearance, clearance);
        airway.costs = prepared.costs.as_ref();
        let shaper = Shaper {
            airway,
            ground: &|at| path::surface_below(prepared.as_seen(), at, down),
            placement,
            settings: &self.settings,
            counter,
        };
        let count = shaped.0.len();
        for index in 0..count {
            let stretch = &mut shaped.0[index];
            if stretch.trespassed > 0 {
                continue;
            }
            let (plain, is_whole);
            plain = std::mem::take(&mut stretch.path);
            let place = Stretches(index == 0, index + 1 == count);
            (stretch.path, is_whole) = shaper.shape(plain, place, answer).await?;
            stretch.smoothed = shaper
                .smoothed(&prepared.sight(&here, counter), &stretch.path)
                .await;
            if !is_whole {
                stretch.exit = None;
                shaped.0.truncate(index + 1);
                break;
            }
        }
        Ok(())
    }
}
