//! What agents may ride on: maps and solid obstacles, and how each has moved since the last tick.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use slotmap::SecondaryMap;

use super::{MapKey, Maps, ObstacleKey, ObstacleShapes, Obstacles, SceneId};
use crate::navmap::{MapStatus, NavMap};

/// A carrier counts as under way for this many seconds after a move. One that is moved in each frame
/// stands still in some ticks.
const UNDER_WAY: f32 = 0.5;
/// Feet are on a platform if its top is between these heights over them, in metres. A path is on the map,
/// which has a moving platform a little too large and too late.
const CONTACT: (f64, f64) = (-0.35, 0.2);
/// They may be this far beyond its sides.
const OVERHANG: f64 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct Carrier {
    /// Its pose at the end of the last tick.
    before: DAffine3,
    /// From there to its pose now, in the world.
    pub motion: DAffine3,
    still_for: f32,
}

impl Carrier {
    fn at(pose: DAffine3) -> Self {
        Self {
            before: pose,
            motion: DAffine3::IDENTITY,
            still_for: f32::INFINITY,
        }
    }

    fn move_to(&mut self, pose: DAffine3, seconds: f32) {
        (self.motion, self.still_for) = match pose == self.before || !pose.is_finite() {
            true => (DAffine3::IDENTITY, self.still_for + seconds),
            false => (pose * self.before.inverse(), 0.0),
        };
    }

    fn is_under_way(&self) -> bool {
        self.still_for < UNDER_WAY && self.motion.is_finite()
    }
}

/// A solid obstacle that is under way.
pub(super) struct Platform {
    pub carrier: Carrier,
    scene: SceneId,
    shapes: Arc<ObstacleShapes>,
    /// From the world to its own space, at the end of the last tick.
    from_world: DAffine3,
}

impl Platform {
    /// Whether feet were on it at the end of the last tick.
    pub fn held(&self, feet: Vec3) -> bool {
        let ends = [CONTACT.0, CONTACT.1].map(|y| {
            self.from_world
                .transform_point3(feet.as_dvec3() + DVec3::Y * y)
        });
        self.shapes
            .has_top_between(ends, OVERHANG * self.from_world.matrix3.x_axis.length())
    }
}

#[derive(Default)]
pub(super) struct Carriers {
    /// Each map's pose means nothing across a change of its grid.
    maps: SecondaryMap<MapKey, (MapStatus, Carrier)>,
    obstacles: SecondaryMap<ObstacleKey, Carrier>,
    platforms: Vec<Platform>,
    /// Whether any carrier is under way.
    pub has_any: bool,
    /// The maps that have taken a character along in this tick.
    pub with_characters: Vec<MapKey>,
}

impl Carriers {
    /// Measures each carrier's motion since [`Self::note_poses`].
    pub fn measure(&mut self, maps: &Maps, obstacles: &Obstacles, seconds: f32) {
        self.platforms.clear();
        self.has_any = false;
        for (key, status) in maps.statuses() {
            if let Some((_, carrier)) = self
                .maps
                .get_mut(key)
                .filter(|it| it.0.is_on_grid_of(&status))
            {
                carrier.move_to(status.world_from_grid(), seconds);
                self.has_any |= carrier.is_under_way();
            }
        }
        for (key, state) in obstacles.solid() {
            if let Some(carrier) = self.obstacles.get_mut(key) {
                carrier.move_to(state.world_from_obstacle, seconds);
                self.platforms
                    .extend(carrier.is_under_way().then(|| Platform {
                        carrier: *carrier,
                        scene: state.scene,
                        shapes: state.shapes.clone(),
                        from_world: carrier.before.inverse(),
                    }));
            }
        }
        self.has_any |= !self.platforms.is_empty();
    }

    /// Call it at the end of each tick.
    pub fn note_poses(&mut self, maps: &Maps, obstacles: &Obstacles) {
        let noted = |known: Option<Carrier>, pose| Carrier {
            before: pose,
            ..known.unwrap_or(Carrier::at(pose))
        };
        for (key, status) in maps.statuses() {
            let known = self
                .maps
                .get(key)
                .filter(|it| it.0.is_on_grid_of(&status))
                .map(|it| it.1);
            self.maps
                .insert(key, (status, noted(known, status.world_from_grid())));
        }
        for (key, state) in obstacles.solid() {
            let known = self.obstacles.get(key).copied();
            self.obstacles
                .insert(key, noted(known, state.world_from_obstacle));
        }
    }

    /// Whether a map has moved since [`Self::note_poses`].
    pub fn has_moved(&self, key: Option<MapKey>, maps: &Maps) -> bool {
        let now = maps.get(key).and_then(NavMap::status);
        (self.map(key).zip(now))
            .is_some_and(|(carrier, now)| carrier.before != now.world_from_grid())
    }

    /// A map, if it is under way.
    pub fn map(&self, key: Option<MapKey>) -> Option<&Carrier> {
        Some(&self.maps.get(key?)?.1).filter(|it| it.is_under_way())
    }

    pub fn platforms(&self, scene: Option<SceneId>) -> impl Iterator<Item = &Platform> + Clone {
        self.platforms
            .iter()
            .filter(move |it| Some(it.scene) == scene)
    }
}
