//! Paths for agents that chase one target, from a field that they share.
//!
//! When a target has moved a little, most of a path to it is as good as before. So an agent keeps its
//! path and only changes the end, for as long as the field shows no shorter way. If it does, the new
//! path is read from the field. Whatever this can't answer gets a search of its own.

use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::Vec3A;

use super::{FlowField, Growth};
use crate::exec;
use crate::path::{self, Legs, Sight};
use crate::plan::{PreparedMap, Searcher, Stretch};
use crate::request::Settings;
use crate::voxel::MapPoint;

/// A path is kept while it is at most this many times as long as the field's way. A new one may
/// be a little longer, as that way doesn't keep a margin round corners.
const TOLERANCE: f32 = 1.05;
const NEW_TOLERANCE: f32 = 1.1;
/// The field is of no use to an agent that is nearer than this many times the distance by which
/// the target has moved since the field began.
const LEAST_DISTANCE: f32 = 7.0;
/// The nodes by which a field grows between pauses.
const STRIDE: u32 = 16;
/// The most points that are taken off a path's end.
const MOST_DROPPED: usize = 4;

/// A field that the first request to need it begins, and that each grows as far as it must.
pub(crate) struct SharedField {
    /// The box round the chasers, in map space.
    bounds: (Vec3A, Vec3A),
    state: Mutex<State>,
}

struct State {
    field: Option<FlowField>,
    /// The number of nodes by which it may still grow. That keeps it from costing more than it saves.
    allowance: u32,
}

/// A chaser's request, on a map that has no costs.
pub(crate) struct Chaser<'a> {
    pub prepared: &'a PreparedMap,
    pub settings: &'a Settings,
    pub sight: Sight<'a>,
    /// Points at which the agent fits.
    pub start: MapPoint,
    pub end: MapPoint,
    /// The waypoints that are left of its last path, which are still clear.
    pub previous: Vec<MapPoint>,
}

impl SharedField {
    pub fn new(bounds: (Vec3A, Vec3A), allowance: u32) -> Self {
        let field = None;
        let state = Mutex::new(State { field, allowance });
        Self { bounds, state }
    }

    pub fn allow(&self, nodes: u32) {
        let allowance = &mut self.lock().allowance;
        *allowance = allowance.saturating_add(nodes);
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` if the request needs a search of its own.
    pub async fn path(&self, mut chaser: Chaser<'_>) -> Option<Stretch> {
        let (start, previous) = (chaser.start, std::mem::take(&mut chaser.previous));
        let mut kept = None;
        if !previous.is_empty() {
            kept = chaser
                .led_on([start].into_iter().chain(previous).collect(), true)
                .await;
        }
        // No way is shorter than the straight line.
        let straight = TOLERANCE * start.distance(chaser.end);
        let path = match kept.take_if(|it| path::length(it) <= straight) {
            Some(path) => path,
            None => {
                let way = self.way(&chaser).await?;
                match kept.filter(|it| way.admits(it, TOLERANCE)) {
                    Some(path) => path,
                    None => {
                        let path = chaser.led_on(self.trace(&chaser)?, false).await;
                        path.filter(|it| way.admits(it, NEW_TOLERANCE))?
                    }
                }
            }
        };
        let mut stretch = Stretch::new(path, None);
        if chaser.settings.include_smoothed_path {
            stretch.refine(chaser.sight, chaser.settings, 0.0).await;
            chaser.sight.drape(&mut stretch.smoothed).await;
        }
        Some(stretch)
    }

    async fn way(&self, chaser: &Chaser<'_>) -> Option<Way> {
        loop {
            if let Some(way) = self.grow(chaser)? {
                return Some(way);
            }
            chaser.sight.counter.yield_now().await;
        }
    }

    /// The inner value is `None` if the field must grow further.
    fn grow(&self, chaser: &Chaser) -> Option<Option<Way>> {
        let State { field, allowance } = &mut *self.lock();
        let field = field.get_or_insert_with(|| {
            let (prepared, settings) = (chaser.prepared.clone(), *chaser.settings);
            exec::finish(async |counter| {
                FlowField::begin(prepared, settings, chaser.end, self.bounds, counter).await
            })
        });
        let is_near =
            chaser.start.distance(chaser.end) < LEAST_DISTANCE * field.target.distance(chaser.end);
        if is_near || field.prepared.bake != chaser.prepared.bake {
            return None;
        }
        let last = allowance.saturating_sub(STRIDE);
        let growth = field.grow(chaser.start, || {
            *allowance = allowance.saturating_sub(1);
            *allowance > last
        });
        match growth {
            Growth::Covered => {
                let (length, target) = (field.cost_from(chaser.start)?, field.target);
                Some(Some(Way { length, target }))
            }
            Growth::Paused if *allowance > 0 => Some(None),
            _ => None,
        }
    }

    /// The field's path, if it is clear on the request's map.
    fn trace(&self, chaser: &Chaser) -> Option<Vec<MapPoint>> {
        let state = self.lock();
        let field = state.field.as_ref()?;
        let is_clear = |leg: &[MapPoint]| chaser.sight.is_still_clear(leg[0], leg[1]);
        let path = field.path_from(chaser.start);
        path.filter(|it| field.prepared.is_like(chaser.prepared) || it.windows(2).all(is_clear))
    }
}

/// The field's way from a chaser to where the target was.
struct Way {
    length: f32,
    target: MapPoint,
}

impl Way {
    /// Whether a path is at most `tolerance` times as long. The target's move lengthens the way by as
    /// much as it does a line from some way back along the path.
    fn admits(&self, path: &[MapPoint], tolerance: f32) -> bool {
        let end = path[path.len() - 1];
        let is_far = |point: &&MapPoint| point.distance(end) > 2.0 * self.target.distance(end);
        let before = path.iter().rev().find(is_far).unwrap_or(&path[0]);
        path::length(path)
            <= tolerance * self.length + before.distance(end) - before.distance(self.target)
    }
}

impl Chaser<'_> {
    /// A path that leaves `path` at its earliest point from which the end is in sight. With
    /// `has_new_start`, its first leg is yet to be tested and laid on the ground.
    async fn led_on(&self, mut path: Vec<MapPoint>, has_new_start: bool) -> Option<Vec<MapPoint>> {
        let (sight, mut last) = (self.sight, None);
        for index in (0..path.len() - 1).rev().take(MOST_DROPPED) {
            match sight.fits(path[index], self.end).await {
                true => last = Some(index),
                false => break,
            }
        }
        let last = match last {
            Some(last) => last,
            None => sight
                .fits(path[path.len() - 1], self.end)
                .await
                .then_some(path.len() - 1)?,
        };
        path.truncate(last + 1);
        if has_new_start && last > 0 {
            sight.fits(path[0], path[1]).await.then_some(())?;
            let mut leg = Vec::new();
            sight
                .space
                .shape_leg(path[0], path[1], sight.clearance, &mut leg);
            path.splice(1..2, leg);
        }
        (sight.space).shape_leg(path[path.len() - 1], self.end, sight.clearance, &mut path);
        Some(path)
    }
}

impl FlowField {
    fn cost_from(&self, at: MapPoint) -> Option<f32> {
        Some(match self.graph.find(self.locate(at, None)?.key) {
            Some(node) => self.graph.best_exit(node, at.0).cost,
            // It is covered, so it sees the target.
            None => at.distance(self.target),
        })
    }

    /// The shaped path from a point at which the agent fits. `None` if the way takes a link.
    fn path_from(&self, start: MapPoint) -> Option<Vec<MapPoint>> {
        let (graph, location) = (&self.graph, self.locate(start, None)?);
        let (node, sink) = (
            graph.find(location.key)?,
            MapPoint(graph.sinks.first()?.point),
        );
        let (settings, avoidance) = (&self.settings, self.prepared.metrics.avoidance);
        self.prepared.probe(settings, async |searcher| {
            let (roomy, mut sight, mut path);
            match searcher {
                Searcher::Walker(walker) => {
                    let (cells, portals) = graph.corridor_on_floor(walker.floors, node, start.0)?;
                    path = walker.taut_through(cells, &portals, [start, sink], avoidance == 0.0)?;
                    (roomy, sight) = (walker.floors.roomy(), walker.sight);
                    sight.space = &roomy;
                }
                Searcher::Flyer(context) => {
                    let (first, last) = (context.anchor(start).await?, context.anchor(sink).await?);
                    let is_on_way =
                        Some(first.place) == location.place && graph.ends_in(last.place.region);
                    let ends = is_on_way
                        .then(|| [first, last].map(|it| context.view.point_of(it.place)))?;
                    let corridor = graph
                        .corridor_in_air(node, ends)?
                        .between(first.point, last.point);
                    sight = context.sight;
                    path = path::pull_corridor(context.view, sight, corridor, Legs::Pulled).await;
                    path::tighten(sight, &mut path).await;
                }
            }
            if avoidance > 0.0 {
                path::push_from_walls(sight, &mut path, avoidance).await;
                sight.drape(&mut path).await;
            }
            Some(path).filter(|it| it.len() > 1 && it[0] == start)
        })
    }
}
