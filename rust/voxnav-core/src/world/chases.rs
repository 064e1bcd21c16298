//! Notices when many agents search for one target, and gives them a field to share.

use std::sync::Arc;

use glam::{Vec3, Vec3A};

use super::MapKey;
use crate::flow::SharedField;
use crate::map::Revision;
use crate::navmap::MapStatus;
use crate::request::Settings;
use crate::voxel::WorldPoint;

/// The number of recent searches from which a field pays.
const LEAST_SEARCHES: u32 = 24;
/// The nodes by which a field may grow for each search that it may spare. A search expands more.
const NODES_PER_SEARCH: u32 = 24;
/// A field serves while the target is within this many metres of where it was.
const MOST_SHIFT: f32 = 2.5;
/// Targets within this many metres of each other are taken for one that has moved.
const SAME_TARGET: f32 = 2.0 * MOST_SHIFT;
/// Ticks for which a field serves after a change of the map, and after which an unused one is dropped.
const STALE_TICKS: u64 = 30;
const UNUSED_TICKS: u64 = 60;
/// The most targets that are watched. Each search is compared with all of them.
const MOST_TARGETS: usize = 32;

/// The searches for one target since its field began.
struct Quarry {
    map: MapKey,
    settings: Settings,
    target: Vec3,
    revision: Revision,
    began: u64,
    last_used: u64,
    searches: u32,
    /// The box round their starts, in map space.
    bounds: (Vec3A, Vec3A),
    field: Option<Arc<SharedField>>,
}

#[derive(Default)]
pub(super) struct Chases(Vec<Quarry>);

/// A search that may share a field.
pub(super) struct Sighting {
    pub map: MapKey,
    pub status: MapStatus,
    pub settings: Settings,
    pub from: Vec3,
    pub to: Vec3,
    pub tick: u64,
}

impl Chases {
    /// The field for a search, if there is one, and whether it has all the map's changes.
    pub fn field_for(&mut self, search: &Sighting) -> Option<(Arc<SharedField>, bool)> {
        let settings = Settings {
            ignored: [None; 2],
            ..search.settings
        };
        let start = search.status.placement.to_map(WorldPoint(search.from)).0;
        let fresh = |field| Quarry {
            map: search.map,
            settings,
            target: search.to,
            revision: search.status.revision,
            began: search.tick,
            last_used: search.tick,
            searches: 0,
            bounds: (start, start),
            field,
        };
        let is_same = |it: &&mut Quarry| {
            it.target.distance(search.to) < SAME_TARGET
                && it.map == search.map
                && it.settings == settings
        };
        let nearest = self
            .0
            .iter_mut()
            .filter(is_same)
            .min_by_key(|it| it.target.distance(search.to).to_bits());
        let Some(quarry) = nearest else {
            if self.0.len() == MOST_TARGETS {
                let least = (0..MOST_TARGETS)
                    .min_by_key(|it| (self.0[*it].field.is_some(), self.0[*it].searches))?;
                self.0.swap_remove(least);
            }
            self.0.push(fresh(None));
            return None;
        };
        let is_old = search.tick > quarry.began + STALE_TICKS;
        let is_stale = quarry.target.distance(search.to) > MOST_SHIFT
            || is_old && (quarry.revision != search.status.revision || quarry.field.is_none());
        let is_popular = quarry.searches >= LEAST_SEARCHES;
        if is_stale || is_popular && quarry.field.is_none() {
            let field = || {
                Arc::new(SharedField::new(
                    quarry.bounds,
                    quarry.searches.saturating_mul(NODES_PER_SEARCH),
                ))
            };
            *quarry = fresh(is_popular.then(field));
        }
        (quarry.searches, quarry.last_used) = (quarry.searches + 1, search.tick);
        quarry.bounds = (quarry.bounds.0.min(start), quarry.bounds.1.max(start));
        let field = quarry.field.clone()?;
        field.allow(NODES_PER_SEARCH);
        Some((field, quarry.revision == search.status.revision))
    }

    /// Frees the fields that nobody uses, and the maps that they hold.
    pub fn drop_unused(&mut self, tick: u64) {
        self.0.retain(|it| tick < it.last_used + UNUSED_TICKS);
    }
}
