//! Queries with many targets: the costs to all, and the path to the nearest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3A;

use crate::exec::{self, StepCounter};
use crate::flow::{Cost, Stop, Travel};
use crate::navmap::{Freshness, NavMap};
use crate::plan::{PreparedMap, Searcher};
use crate::request::{Answer, End, Outcome, Request, Settings};
use crate::voxel::{MapPoint, WorldPoint};

/// Costs from a flood may be this many times too high or too low, so targets that are so close are
/// compared by their paths. At most so many are.
const CLOSE: f32 = 1.04;
const MOST_COMPARED: usize = 3;
/// A flyer floods the map only for more targets than this.
const MOST_SEARCHED: usize = 128;

impl NavMap {
    /// The cost of a path to each target, in metres. It is infinite where there is none.
    pub fn path_costs(
        &self,
        from: WorldPoint,
        targets: &[WorldPoint],
        settings: &Settings,
    ) -> Result<Vec<f32>, Outcome> {
        exec::finish(async |counter| self.costs_to(from, targets, settings, counter).await)
    }

    /// As [`Self::path_costs`], as work that can pause.
    pub(crate) async fn costs_to(
        &self,
        from: WorldPoint,
        targets: &[WorldPoint],
        settings: &Settings,
        counter: &StepCounter,
    ) -> Result<Vec<f32>, Outcome> {
        let searches = if targets.len() <= MOST_SEARCHED {
            usize::MAX
        } else {
            0
        };
        let prepared = self.prepared_for(from, targets, settings)?;
        let placement = || prepared.placement;
        let searcher = prepared
            .searcher(settings, prepared.sight(&placement, counter))
            .await;
        let (mut travel, lead) = self
            .set_out(from, (&prepared, &searcher), settings, searches)
            .await?;
        let points = located(&prepared, targets, settings);
        let inside = points.iter().flatten().map(|it| (it.0, it.0));
        let reach = Vec3A::splat(prepared.metrics.snap_reach);
        if let Some((low, high)) = inside.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) {
            travel.head_for((low - reach, high + reach));
        }
        let mut costs = vec![f32::INFINITY; points.len()];
        for (cost, point) in costs.iter_mut().zip(points) {
            if let Some(point) = point
                && let Some(stop) = travel.stop_at(point, prepared.metrics.reach()).await
                && let Cost::Known(known) = travel.cost_to(&stop, f32::INFINITY).await
            {
                *cost = prepared.placement.to_metres(lead + known);
            }
        }
        Ok(costs)
    }

    /// The path to the target that costs least. If none can be reached, the answer is that for the
    /// one that is nearest in a straight line.
    pub fn path_to_nearest(
        &self,
        from: WorldPoint,
        targets: &[WorldPoint],
        settings: &Settings,
    ) -> Answer {
        let best = self
            .prepared_for(from, targets, settings)
            .and_then(|prepared| {
                prepared.probe(settings, async |searcher| {
                    let (mut travel, _) = self
                        .set_out(from, (&prepared, &searcher), settings, 16)
                        .await?;
                    Ok(nearest(
                        &mut travel,
                        &located(&prepared, targets, settings),
                        &prepared,
                    )
                    .await)
                })
            });
        let mut best = match best {
            Ok(best) => best,
            Err(outcome) => return outcome.into(),
        };
        let distance = |index: &usize| targets[*index].0.distance(from.0).to_bits();
        best.extend(
            (0..targets.len())
                .filter(|_| best.is_empty())
                .min_by_key(distance),
        );
        let answers = best.into_iter().map(|index| {
            let (to, settings) = (targets[index], *settings);
            let answer = Request { from, to, settings }.answer_now(self);
            Answer {
                target_index: answer.outcome.has_path().then_some(index),
                ..answer
            }
        });
        let rank = |it: &Answer| {
            (
                it.outcome != Outcome::Found,
                it.cost().to_bits(),
                it.target_index,
            )
        };
        answers
            .min_by_key(rank)
            .unwrap_or_else(|| Outcome::NoTargets.into())
    }

    fn prepared_for(
        &self,
        from: WorldPoint,
        targets: &[WorldPoint],
        settings: &Settings,
    ) -> Result<PreparedMap, Outcome> {
        End::Start.require_finite(from)?;
        targets
            .iter()
            .try_for_each(|it| End::Target.require_finite(*it))?;
        self.prepared(settings, Freshness::Newest)
    }

    /// Also gives the cost of first leaving a closed area.
    async fn set_out<'a>(
        &self,
        from: WorldPoint,
        (prepared, searcher): (&PreparedMap, &'a Searcher<'a>),
        settings: &'a Settings,
        searches: usize,
    ) -> Result<(Travel<'a>, f32), Outcome> {
        let request = Request {
            from,
            to: from,
            settings: *settings,
        };
        let (start, lead) = request
            .open_start(self, prepared, searcher.sight().counter)
            .await?;
        let travel = Travel::begin(searcher, settings, start, searches).await;
        let blocked = || prepared.explain_blocked(End::Start, from, settings.grid_type);
        Ok((travel.ok_or_else(blocked)?, lead))
    }
}

/// The targets in map space, without those that are refused.
fn located(
    prepared: &PreparedMap,
    targets: &[WorldPoint],
    settings: &Settings,
) -> Vec<Option<MapPoint>> {
    let locate = |it: &WorldPoint| Some(prepared.locate(End::Target, *it, settings).ok()?.0);
    targets.iter().map(locate).collect()
}

/// The indices of the cheapest target, and of any that are about as cheap. The targets are looked at
/// nearest first, and only as far as the flood has come.
async fn nearest(
    travel: &mut Travel<'_>,
    points: &[Option<MapPoint>],
    prepared: &PreparedMap,
) -> Vec<usize> {
    let snap_reach = prepared.metrics.snap_reach;
    let (start, rate) = (travel.start.point, travel.least_rate);
    let least = |at: MapPoint| rate * (at.distance(start) - snap_reach).max(0.0);
    let inside = (0..points.len()).filter_map(|index| Some((index, points[index]?)));
    let entry = |cost: f32, index: usize| Reverse((cost.to_bits(), index));
    let mut open: BinaryHeap<_> = inside.map(|(index, at)| entry(least(at), index)).collect();
    let (mut stops, mut found) = (vec![None::<Stop>; points.len()], Vec::<(f32, usize)>::new());
    let mut to_beat = f32::INFINITY;
    while let Some(Reverse((bits, index))) = open.pop()
        && let bound = f32::from_bits(bits)
        && bound <= to_beat
    {
        match (stops[index], points[index]) {
            (Some(stop), _) => match travel.cost_to(&stop, to_beat.min(1.25 * bound + 4.0)).await {
                Cost::AtLeast(cost) => open.push(entry(cost, index)),
                Cost::Known(f32::INFINITY) => {}
                Cost::Known(cost) => {
                    found.push((cost, index));
                    to_beat = to_beat.min(cost * CLOSE);
                }
            },
            (None, Some(point)) => {
                stops[index] = travel.stop_at(point, prepared.metrics.reach()).await;
                open.extend(stops[index].map(|it| entry(rate * it.point.distance(start), index)));
            }
            (None, None) => {}
        }
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let close = found.into_iter().take_while(|it| it.0 <= to_beat);
    close.take(MOST_COMPARED).map(|it| it.1).collect()
}
