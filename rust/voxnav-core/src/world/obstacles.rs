//! A world's obstacles. Each is kept drawn on every map of its scene that it is near.

use std::sync::Arc;

use glam::DAffine3;
use slotmap::SlotMap;
use smallvec::SmallVec;

use super::tracker::ObstacleTracker;
use super::{Event, MapInfo, MapKey, Maps, ObstacleKey, ObstacleParams, ObstacleShapes, SceneId};
use crate::map::Owner;

/// An obstacle as it is now.
#[derive(Clone)]
pub struct ObstacleState {
    pub scene: SceneId,
    /// Pass the same `Arc` for as long as the shapes stay the same.
    pub shapes: Arc<ObstacleShapes>,
    pub params: ObstacleParams,
    pub world_from_obstacle: DAffine3,
    /// Time doesn't pass for a paused obstacle, but the maps still follow it.
    pub is_paused: bool,
}

struct ObstacleEntry {
    owner: Owner,
    state: Option<ObstacleState>,
    trackers: Vec<(MapKey, ObstacleTracker)>,
}

#[derive(Default)]
pub struct Obstacles(SlotMap<ObstacleKey, ObstacleEntry>);

impl Obstacles {
    pub fn add(&mut self, owner: Owner) -> ObstacleKey {
        self.0.insert(ObstacleEntry {
            owner,
            state: None,
            trackers: Vec::new(),
        })
    }

    /// The maps show a new state from the next phase that updates obstacles. `None` takes the obstacle off them at once.
    pub fn set(&mut self, key: ObstacleKey, state: Option<ObstacleState>) {
        let Some(entry) = self.0.get_mut(key) else {
            return;
        };
        match (&entry.state, &state) {
            (_, None) => entry.trackers.clear(),
            (Some(old), Some(new))
                if Arc::ptr_eq(&old.shapes, &new.shapes)
                    && old.params.effect == new.params.effect => {}
            _ => entry
                .trackers
                .iter_mut()
                .for_each(|(_, tracker)| tracker.invalidate()),
        }
        entry.state = state;
    }

    pub fn remove(&mut self, key: ObstacleKey) {
        self.0.remove(key);
    }

    pub fn owner(&self, key: ObstacleKey) -> Option<Owner> {
        Some(self.0.get(key)?.owner)
    }

    /// Those that can be stood on.
    pub(super) fn solid(&self) -> impl Iterator<Item = (ObstacleKey, &ObstacleState)> {
        (self
            .0
            .iter()
            .filter_map(|(key, entry)| Some((key, entry.state.as_ref()?))))
        .filter(|(_, state)| state.params.effect.value == 1.0)
    }

    /// Draws the obstacles that have moved or changed. `seconds` is 0 except once in each tick.
    pub(super) fn update(&mut self, maps: &Maps, seconds: f32, events: &mut Vec<Event>) {
        for (
            key,
            ObstacleEntry {
                owner,
                state,
                trackers,
            },
        ) in &mut self.0
        {
            let Some(state) = state else {
                continue;
            };
            let bounds = state.shapes.bounds().map(|it| {
                it.transformed(state.world_from_obstacle)
                    .grown(state.params.move_threshold)
            });
            // A trail is filled in from the last pose, which may be off the map.
            let is_near = |info: &MapInfo| {
                let both = bounds
                    .zip(info.coverage)
                    .filter(|_| !state.params.effect.leaves_trail);
                both.is_none_or(|(bounds, coverage)| {
                    bounds.overlaps(coverage.world_bounds().grown(coverage.unit()))
                })
            };
            let here: SmallVec<[_; 4]> = maps
                .all_in(state.scene)
                .filter(|it| is_near(it.2))
                .collect();
            trackers.retain(|(known, _)| here.iter().any(|it| it.0 == *known));
            for (map, nav_map, _) in here {
                if !trackers.iter().any(|(known, _)| *known == map) {
                    trackers.push((map, ObstacleTracker::new(nav_map.clone(), *owner)));
                }
            }
            let seconds = if state.is_paused { 0.0 } else { seconds.into() };
            for (_, tracker) in trackers {
                if let Err(refusal) = tracker.follow(
                    &state.shapes,
                    &state.params,
                    state.world_from_obstacle,
                    seconds,
                ) {
                    events.push(Event::ObstacleRefused(key, refusal));
                }
            }
        }
    }
}
