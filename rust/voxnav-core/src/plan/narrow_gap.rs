//! Finds the gap that is too narrow for a flyer, to say why its target can't be reached.

use std::sync::Arc;

use glam::Vec3A;

use super::snap::THREAD;
use super::{Anchor, QueryContext};
use crate::geometry::{Bottleneck, Gap, Geometry, Nearby};
use crate::path::{self, Legs};
use crate::search::{self, Effort, Goal, SearchOptions};
use crate::view::{ComponentId, PassageEnd, Place, View, ViewBuild};
use crate::voxel::{MapPoint, NearestFirst, UnsetVoxels};

/// The most closed passages that are measured.
const MOST_MEASURED: usize = 16;

/// The most points before the end of the flyer's own space at which a gap is looked for.
const MOST_TRIES: usize = 24;

impl QueryContext<'_> {
    /// A gap that lies between two anchors that are not connected. `sieve` gives the view in which
    /// to look for one that is far too narrow. The answer is remembered for the two components.
    pub async fn narrow_gap(
        &self,
        [start, target]: [Anchor; 2],
        clearance: f32,
        sieve: impl FnOnce() -> Option<Arc<ViewBuild>>,
    ) -> Option<Bottleneck> {
        let key = [start.place.label, target.place.label];
        if let Some(known) = self.view.known_gaps().get(&key) {
            return *known;
        }
        let own = self.reachable(start.place.label, None).await;
        let mut gap = self
            .widest_closed_passage(&own, target.place.label, clearance)
            .map(Bottleneck::Measured);
        if gap.is_none()
            && let Some(sieve) = sieve()
        {
            let sieve = sieve.finished(self.sight.counter).await;
            gap = self
                .gap_on_the_way(sieve, [start, target], &own, clearance)
                .await;
        }
        self.view.known_gaps().insert(key, gap);
        gap
    }

    /// The widest of the closed passages that lead from the flyer's `own` components toward the target.
    fn widest_closed_passage(
        &self,
        own: &[ComponentId],
        target: ComponentId,
        clearance: f32,
    ) -> Option<Gap> {
        let label = |end: &PassageEnd| Some(self.view.place_of(end)?.label);
        let mut closed = Vec::new();
        for (ends, at) in self.view.passages().closed() {
            if let Some((a, b)) = label(&ends[0]).zip(label(&ends[1])).filter(|(a, b)| a != b) {
                closed.extend([(a, b, at), (b, a, at)]);
            }
        }
        closed.sort_by_key(|(from, ..)| *from);
        let (mut beyond, mut next, mut doors) = (vec![target], 0, Vec::new());
        while let Some(&label) = beyond.get(next).filter(|_| doors.is_empty()) {
            let first = closed.partition_point(|(from, ..)| *from < label);
            for (_, to, at) in closed[first..]
                .iter()
                .take_while(|(from, ..)| *from == label)
            {
                match own.contains(to) {
                    true => doors.push(*at),
                    false => beyond.extend((!beyond.contains(to)).then_some(*to)),
                }
            }
            next += 1;
        }
        let gaps = doors
            .into_iter()
            .take(MOST_MEASURED)
            .filter_map(|at| measure_gap(self.sight.map.geometry(), at, clearance));
        gaps.max_by(|a, b| a.width.total_cmp(&b.width))
    }

    /// The gap at which a point's path to the target leaves the flyer's `own` components.
    async fn gap_on_the_way(
        &self,
        sieve: &View,
        [start, target]: [Anchor; 2],
        own: &[ComponentId],
        clearance: f32,
    ) -> Option<Bottleneck> {
        let (from, to) = (
            self.place_in(sieve, start).await?,
            self.place_in(sieve, target).await?,
        );
        if from.label != to.label {
            return None;
        }
        let options = SearchOptions {
            heuristic_weight: 2.0,
            axial: false,
            every_crossing: false,
            most_expansions: u64::MAX,
        };
        let (ends, uncounted) = ((from, Goal::Place(to)), &mut Effort::default());
        let corridor =
            search::search_regions(sieve, ends, (options, None), uncounted, self.sight.counter);
        let corridor = corridor.await.ok()?.between(start.point, target.point);
        let way = path::pull_corridor(sieve, self.sight, corridor, Legs::Axial).await;
        let (mut inside, mut outside) = (0, way.len() - 1);
        while outside - inside > 1 {
            let middle = inside.midpoint(outside);
            match self
                .anchor(way[middle])
                .await
                .is_some_and(|it| own.contains(&it.place.label))
            {
                true => inside = middle,
                false => outside = middle,
            }
        }
        // The flyer can be snapped back from some way beyond the gap.
        for point in way[..way.len().min(outside + 2)]
            .iter()
            .rev()
            .take(MOST_TRIES)
        {
            self.sight.counter.step().await;
            if let Some(gap) = measure_gap(self.sight.map.geometry(), *point, clearance) {
                return Some(Bottleneck::Measured(gap));
            }
        }
        Some(Bottleneck::Near(way[inside]))
    }

    async fn place_in(&self, sieve: &View, anchor: Anchor) -> Option<Place> {
        let mut free = NearestFirst::new(
            UnsetVoxels(sieve.blocked()),
            sieve.dimensions(),
            anchor.point,
            2.0,
        );
        Some(sieve.place(free.next(self.sight.counter).await?.0))
    }
}

/// The gap at a point, if it is too narrow for a flyer.
pub(crate) fn measure_gap(geometry: &Geometry, point: MapPoint, clearance: f32) -> Option<Gap> {
    let reach = 2.0 * clearance + Nearby::WIDENING_REACH;
    let nearby = geometry.nearby(point, point, reach);
    // In a corner of a window, no wall is opposite another.
    let moved = Vec3A::AXES
        .into_iter()
        .map(|axis| nearby.widen(point, clearance, axis).point);
    let mut gaps = [point]
        .into_iter()
        .chain(moved)
        .filter_map(|start| nearby.gap_at(start, clearance));
    gaps.find(|gap| {
        gap.middle.distance(point) < 2.0 * clearance && geometry.is_clear(point, gap.middle, THREAD)
    })
}
