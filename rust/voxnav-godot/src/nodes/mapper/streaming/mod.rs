//! A NavigationMapper3D's `streaming`: connects the tracker of colliders to the core's stream of tiles.

mod members;
mod ticking;

use std::time::Duration;

use glam::{DAffine3, DVec3};
use godot::prelude::*;
use voxnav_core::bake::{Bounds, Collider};
use voxnav_core::navmap::NavMap;
use voxnav_core::tiled::{Anchor, BodyId, Stream, StreamSettings, Wait};
use voxnav_core::voxel::Chunk;
use voxnav_core::world::MapKey;

use crate::baking::BakeError;
use crate::physics::{ColliderTracker, Reach};
use crate::resources::map_data::BakeSettings;

/// The body that holds the geometry of `add_source_faces()` and `add_source_heights()`. No node has this id.
const SOURCES: BodyId = BodyId(0);
/// How far beyond an anchor's radius a collider may reach a tile that is kept, in tiles.
const BEYOND: f64 = 2.5;

pub(super) struct Streaming {
    pub stream: Stream,
    pub tracker: ColliderTracker,
    /// In metres.
    pub voxel_size: f64,
    /// The maps of the windows after the first, as the world has them.
    pub further: Vec<(NavMap, MapKey)>,
    /// Whether the tiles round the first anchors have all been baked.
    pub is_filled: bool,
    /// Whether the stream has been given anchors. It gets none until all colliders have been read.
    has_begun: bool,
    /// Whether the mapper has left the tree, and so may have missed changes.
    pub was_away: bool,
    pub has_new_sources: bool,
    /// The boxes of `rebake_region()`, each with the frames for which physics may not know its colliders yet.
    pub regions: Vec<(Aabb, Bounds, Option<u8>)>,
}

impl Streaming {
    pub fn new(mapper: &Node3D, main: NavMap, settings: &BakeSettings) -> Result<Self, BakeError> {
        let voxel_size = settings.resolution.voxel_size;
        let own = StreamSettings {
            probe: settings.resolution.probe()?,
            climb: settings.climb(),
            rules: settings.link_rules()?,
        };
        let tracker = ColliderTracker::new(mapper, settings.filter.clone());
        Ok(Self {
            stream: Stream::new(main, own, tracker.world_from_level() * scaled(voxel_size)),
            tracker,
            voxel_size,
            further: Vec::new(),
            is_filled: false,
            has_begun: false,
            was_away: false,
            has_new_sources: true,
            regions: Vec::new(),
        })
    }

    pub fn world_from_grid(&self) -> DAffine3 {
        self.tracker.world_from_level() * scaled(self.voxel_size)
    }

    /// `colliders` are in the level's space.
    fn set_body(&mut self, id: BodyId, mut colliders: Vec<Collider>) {
        let grid_from_level = scaled(self.voxel_size.recip());
        colliders
            .iter_mut()
            .for_each(|it| it.world_from_shape = grid_from_level * it.world_from_shape);
        self.stream.set_body(id, colliders);
    }

    /// Tells the stream what has changed in the level. See [`ColliderTracker::advance`] for `slice`.
    fn read(&mut self, mapper: &Node3D, anchors: &[Anchor], slice: Option<Duration>) {
        let level_from_world = self.tracker.world_from_level().inverse();
        let reach = |it: &Anchor| -> Reach {
            let radius = it.radius.min(Stream::MAX_RADIUS * self.voxel_size);
            (
                level_from_world.transform_point3(it.position),
                radius + BEYOND * f64::from(Chunk::SIDE) * self.voxel_size,
            )
        };
        let reaches: Vec<_> = anchors.iter().map(reach).collect();
        for (id, colliders) in self.tracker.advance(mapper, &reaches, slice) {
            self.set_body(id, colliders);
        }
        // Land whose colliders have not been found would be baked as free.
        if self.tracker.covers(&reaches) && (self.has_begun || !self.tracker.has_unread()) {
            self.has_begun = true;
            self.stream.set_anchors(anchors.iter().copied());
        }
    }

    pub fn bake(&mut self, wait: Wait) {
        if self.has_begun {
            self.stream.advance(wait);
        }
        for (id, bounds) in self.stream.take_measured() {
            self.tracker
                .set_bounds(id, bounds.transformed(scaled(self.voxel_size)));
        }
    }

    /// Whether a tile is missing or stale, or may be.
    pub fn is_busy(&self) -> bool {
        !self.has_begun || self.stream.is_baking() || self.tracker.has_unread()
    }

    /// The map of the window that is nearest to a point.
    pub fn map_at(&self, point: glam::Vec3) -> Option<&NavMap> {
        let nearest = self
            .stream
            .maps()
            .min_by(|a, b| a.1.distance(point).total_cmp(&b.1.distance(point)));
        nearest.map(|it| it.0)
    }
}

fn scaled(by: f64) -> DAffine3 {
    DAffine3::from_scale(DVec3::splat(by))
}
