//! The shortest way out of a closed area, for an agent that starts in one.
//!
//! Paths that may trespass are searched to the nearest open point, and unless that one is straight, to
//! open points on every side. Each is cut where the body is first clear of all that is closed.

use glam::Vec3A;

use super::Chase;
use crate::exec::{self, StepCounter};
use crate::navmap::{Freshness, NavMap};
use crate::path;
use crate::plan::{PreparedMap, Searcher, ShapedPath, Stretch};
use crate::request::{Answer, End, Outcome, Request, Settings};
use crate::voxel::MapPoint;

/// The distance between the points of a path at which the body is tried, in voxels.
const STRIDE: f32 = 0.5;
/// A way that is this many times the distance to the nearest open point, or less, is the shortest.
const STRAIGHT: f32 = 1.05;

impl PreparedMap {
    /// Whether an agent at a point is in a closed area.
    pub(crate) fn is_closed(&self, at: MapPoint) -> bool {
        (self.map.closure()).is_some_and(|it| it.holds(at.0, self.metrics.reach()))
    }
}

impl NavMap {
    /// The first points of the way out from a point of a closed area, up to any link.
    pub(crate) fn way_out(&self, from: MapPoint, settings: &Settings) -> Option<Vec<MapPoint>> {
        let prepared = self.prepared(settings, Freshness::Ready).ok()?;
        let (at, settings) = (prepared.placement.to_world(from), *settings);
        let request = Request {
            from: at,
            to: at,
            settings: Settings {
                use_links: false,
                ..settings
            },
        };
        let way = exec::finish(async |counter| request.way_out(self, &prepared, counter).await);
        Some(way.ok()?.joined().0)
    }
}

impl Request {
    /// Where the start is, or if that is closed, where the way out ends.
    pub(crate) async fn open_start(
        &self,
        nav_map: &NavMap,
        prepared: &PreparedMap,
        counter: &StepCounter,
    ) -> Result<(MapPoint, f32), Outcome> {
        let (from, _) = prepared.locate(End::Start, self.from, &self.settings)?;
        if !prepared.is_closed(from) {
            return Ok((from, 0.0));
        }
        let (points, ..) = Box::pin(self.way_out(nav_map, prepared, counter))
            .await?
            .joined();
        Ok((points[points.len() - 1], path::length(&points)))
    }

    /// As [`Self::shape`], from a start that may be in a closed area.
    pub(super) async fn shape_from_anywhere(
        &self,
        nav_map: &NavMap,
        prepared: &PreparedMap,
        chase: Option<Chase>,
        answer: &mut Answer,
        counter: &StepCounter,
    ) -> Result<ShapedPath, Outcome> {
        let from = prepared
            .map
            .dimensions()
            .clamp(prepared.placement.to_map(self.from));
        if !prepared.is_closed(from) {
            return self.shape(nav_map, prepared, chase, answer, counter).await;
        }
        Box::pin(async {
            let (_, clamp) = prepared.locate(End::Start, self.from, &self.settings)?;
            let mut way = self.way_out(nav_map, prepared, counter).await?;
            let (first, Some(last)) = (way.0[0].path[0], way.0.last_mut()) else {
                return Err(Outcome::Fault);
            };
            let exit = last.path[last.path.len() - 1];
            let rest = Self {
                from: prepared.placement.to_world(exit),
                ..*self
            };
            // An agent that is sent to where it stands only has to get out.
            if self.from.0.distance(self.to.0) < self.settings.agent_radius.max(0.1) {
                answer.target_adjusted = true;
            } else {
                let mut rest = rest
                    .shape(nav_map, prepared, None, answer, counter)
                    .await?
                    .0
                    .into_iter();
                if let Some(next) = rest.next() {
                    for (own, its) in [
                        (&mut last.path, next.path),
                        (&mut last.smoothed, next.smoothed),
                    ] {
                        own.extend(its.into_iter().skip_while(|at| at.distance(exit) < 0.01));
                    }
                    (last.pushes, last.exit) = (next.pushes, next.exit);
                }
                way.0.extend(rest);
            }
            answer.clamps.extend(clamp);
            answer.start_adjusted = first != from || clamp.is_some();
            Ok(way)
        })
        .await
    }

    async fn way_out(
        &self,
        nav_map: &NavMap,
        prepared: &PreparedMap,
        counter: &StepCounter,
    ) -> Result<ShapedPath, Outcome> {
        let shut_in = Outcome::ShutIn { at: self.from.0 };
        let settings = Settings {
            accept_incomplete_path: true,
            include_smoothed_path: false,
            obstacle_avoidance_distance: 0.0,
            ..self.settings.trespassing()
        };
        let open = PreparedMap {
            placement: prepared.placement,
            ..nav_map.prepared(&settings, Freshness::Newest)?
        };
        let (placement, dimensions) = (|| prepared.placement, prepared.map.dimensions());
        let searcher = prepared
            .searcher(&self.settings, prepared.sight(&placement, counter))
            .await;
        let from = dimensions.clamp(prepared.placement.to_map(self.from));
        let mut best = None::<(f32, ShapedPath)>;
        let mut try_toward = async |to: MapPoint| {
            let request = Self {
                from: self.from,
                to: prepared.placement.to_world(to),
                settings,
            };
            let unused = &mut Answer::from(Outcome::Found);
            let path = request
                .shape(nav_map, &open, None, unused, counter)
                .await
                .ok();
            if let Some(path) = path
                && let Some(way) = up_to_exit(path, prepared, &searcher).await
                && best.as_ref().is_none_or(|known| way.0 < known.0)
            {
                best = Some(way);
            }
            best.as_ref().map(|it| it.0)
        };
        let nearest = searcher
            .anywhere(from)
            .await
            .filter(|_| open.bake == prepared.bake);
        let nearest = nearest.ok_or_else(|| shut_in.clone())?;
        let (least, size) = (
            nearest.distance(from),
            dimensions.size().as_vec3a().length(),
        );
        let mut length = try_toward(nearest).await;
        let mut range = least + 4.0;
        while length.is_none_or(|it| it > STRAIGHT * least + 1.0 && range < 3.0 * it)
            && range < 3.0 * size
        {
            let level =
                (0..8).map(|it| glam::Vec2::from_angle(it as f32 * std::f32::consts::FRAC_PI_4));
            let sides = level.map(|it| Vec3A::new(it.x, 0.0, it.y));
            for side in sides.chain([Vec3A::Y, Vec3A::NEG_Y]) {
                let toward = dimensions.clamp(MapPoint(from.0 + side * range));
                if let Some(point) = searcher.anywhere(toward).await {
                    length = try_toward(point).await;
                }
            }
            range *= 3.0;
        }
        let (_, mut way) = best.ok_or(shut_in)?;
        for stretch in &mut way.0 {
            stretch.trespassed = stretch.path.len() - 1;
            if self.settings.include_smoothed_path {
                stretch.smoothed.clone_from(&stretch.path);
            }
        }
        Ok(way)
    }
}

/// The part of a path up to its first point at which the agent fits on the closed map, and its length.
async fn up_to_exit(
    mut shaped: ShapedPath,
    prepared: &PreparedMap,
    searcher: &Searcher<'_>,
) -> Option<(f32, ShapedPath)> {
    let mut length = 0.0;
    for (index, stretch) in shaped.0.iter().enumerate() {
        for (leg, ends) in stretch.path.windows(2).enumerate() {
            let count = (ends[0].distance(ends[1]) / STRIDE).ceil().max(1.0);
            for step in 1..=count as u32 {
                let at = ends[0].lerp(ends[1], step as f32 / count);
                if !prepared.is_closed(at) && searcher.sight().fits(at, at).await {
                    let at = searcher.sight().space.settle(at).unwrap_or(at);
                    let points = stretch.path[..=leg].iter().copied().chain([at]).collect();
                    length += ends[0].distance(at);
                    shaped.0.truncate(index);
                    shaped.0.push(Stretch::new(points, None));
                    return Some((length, shaped));
                }
            }
            length += ends[0].distance(ends[1]);
        }
        length += stretch.exit.map_or(0.0, |it| it.cost);
    }
    None
}
