//! Plans a walker's path, and says why it falls short.

use crate::plan::{Journey, PreparedMap, ShapedPath, Stretch, Walker};
use crate::request::{Answer, Barrier, End, Outcome, Request};
use crate::search::NoPath;
use crate::voxel::MapPoint;

impl Request {
    pub(super) async fn walk(
        &self,
        prepared: &PreparedMap,
        walker: Walker<'_>,
        (from, to): (MapPoint, MapPoint),
        answer: &mut Answer,
    ) -> Result<ShapedPath, Outcome> {
        let (settings, grid) = (&self.settings, self.settings.grid_type);
        let barrier = prepared
            .map
            .closure()
            .map_or(Barrier::NoFloor, |_| Barrier::ClosedArea);
        let start = walker.anchor(from).await;
        let start = start.ok_or_else(|| prepared.explain_blocked(End::Start, self.from, grid))?;
        let target = walker.anchor(to).await;
        if target.is_none() && !settings.accept_incomplete_path {
            return Err(prepared.explain_blocked(End::Target, self.to, grid));
        }
        let journey = walker.journey(start, target, to, &mut answer.effort).await;
        let Journey { stages, end } = journey.map_err(|reason| match reason {
            NoPath::TooManySteps => Outcome::TooDeep {
                depth: settings.search_depth,
            },
            _ => Outcome::Unreachable(barrier),
        })?;
        answer.start_adjusted |= start.point != from;
        answer.target_adjusted |= target.is_some_and(|target| target.point != to);
        let gap = prepared.placement.to_metres(end.point.distance(to));
        answer.outcome = match target {
            Some(target) if target == end => Outcome::Found,
            Some(_) => Outcome::Incomplete { gap, barrier },
            None => Outcome::NoRoomAtTarget { gap },
        };
        let mut shaped = ShapedPath::default();
        for (walk, exit) in stages {
            let mut stretch = Stretch::new(walk.path, exit);
            if !walk.is_draped {
                Box::pin(async {
                    let roomy = walker.floors.roomy();
                    let mut sight = walker.sight;
                    sight.space = &roomy;
                    stretch
                        .refine(sight, settings, prepared.metrics.avoidance)
                        .await;
                    sight.drape(&mut stretch.smoothed).await;
                    sight.drape(&mut stretch.path).await;
                })
                .await;
            }
            shaped.0.push(stretch);
        }
        Ok(shaped)
    }
}
