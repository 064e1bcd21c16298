//! NavigationMapData's map: its bytes, and its figures.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use godot::prelude::*;
use voxnav_core::air::Dilation;
use voxnav_core::exec::Workers;
use voxnav_core::map::Snapshot;
use voxnav_core::store::{self, StoreError, StoredMap};
use voxnav_core::view::{RegionStats, ViewBuild, ViewKind};

use super::NavigationMapData;
use super::stored::Bake;
use crate::support::convert;

#[godot_api(secondary)]
impl NavigationMapData {
    /// Returns [code]true[/code] if this resource holds a baked map.
    #[func]
    pub(crate) fn is_baked(&self) -> bool {
        self.bake.is_some()
    }

    /// Returns [code]true[/code] if this resource holds a map, and the settings have changed since that map was baked.
    #[func]
    pub(crate) fn is_stale(&self) -> bool {
        self.stored()
            .is_some_and(|stored| stored.settings != self.settings().fingerprint())
    }

    /// Removes the baked map, and keeps the settings.
    #[func]
    fn clear(&mut self) {
        self.replace_bake(None, Duration::ZERO);
    }

    /// Returns the number of voxels along each axis of the map. If there is no map, returns the numbers for the map
    /// that would be baked.
    #[func]
    pub(crate) fn get_dimensions(&self) -> Vector3i {
        let planned = || self.planned_voxels().as_ivec3();
        convert::vector_i(
            self.stored()
                .map_or_else(planned, |stored| stored.map.solid().dimensions().size()),
        )
    }

    /// Returns the number of coarse cells along each axis of the map. See [member lod_ratio].
    #[func]
    fn get_coarse_dimensions(&self) -> Vector3i {
        let voxels = convert::ivec3(self.get_dimensions());
        convert::vector_i((voxels - 1) / self.layout().lod_ratio() + 1)
    }

    /// Returns statistics about the map. All values are 0 if there is no map.
    ///
    /// [code]voxels[/code], [code]blocked[/code] and [code]links[/code] count all voxels, the blocked voxels and the
    /// baked links. [code]bake_usec[/code] is the time that the bake took in microseconds, or 0 for a map that was
    /// loaded from a file. [code]free_cells[/code], [code]mixed_cells[/code], [code]regions[/code],
    /// [code]crossings[/code] and [code]memory_bytes[/code] describe the map for an agent with a radius of 0.
    #[func]
    pub(crate) fn get_stats(&self) -> VarDictionary {
        let of = |figure: fn(&Bake) -> u64| self.bake.as_ref().map_or(0, figure);
        let (regions, view_bytes) = self
            .bake
            .as_ref()
            .map(|bake| self.region_stats(bake))
            .unwrap_or_default();
        let figures = [
            (
                "voxels",
                of(|bake| bake.stored.map.solid().dimensions().count()),
            ),
            ("blocked", of(|bake| bake.stored.map.solid().count())),
            ("free_cells", regions.free_cells),
            ("mixed_cells", regions.mixed_cells),
            ("regions", regions.regions),
            ("crossings", regions.crossings),
            (
                "links",
                of(|bake| bake.stored.map.links().list.len() as u64),
            ),
            (
                "memory_bytes",
                of(|bake| bake.stored.map.memory_bytes() as u64) + view_bytes as u64,
            ),
            (
                "bake_usec",
                of(|bake| bake.time.as_nanos().div_ceil(1000) as u64),
            ),
        ];
        let mut stats = VarDictionary::new();
        for (name, figure) in figures {
            stats.set(name, figure as i64);
        }
        stats
    }
}

impl NavigationMapData {
    /// Whether its map was baked from colliders before maps kept their true surfaces.
    pub(crate) fn has_old_precision(&self) -> bool {
        self.stored().is_some_and(|stored| {
            stored.is_from_version_1 && !stored.map.facets().chunks().is_empty()
        })
    }

    pub(super) fn encoded(&self) -> PackedByteArray {
        match self.stored().map(store::encode) {
            None => (self.unreadable.as_ref())
                .map_or_else(PackedByteArray::new, |(bytes, _)| bytes.clone()),
            Some(Ok(bytes)) => bytes.into(),
            Some(Err(error)) => {
                godot_error!("NavigationMapData: the map can't be saved, because {error}.");
                PackedByteArray::new()
            }
        }
    }

    pub(super) fn decode(&mut self, bytes: PackedByteArray) {
        match (!bytes.is_empty())
            .then(|| store::decode(bytes.as_slice()))
            .transpose()
        {
            Ok(stored) => self.replace_bake(stored, Duration::ZERO),
            Err(error) => {
                let path = self.base().get_path();
                godot_error!(
                    "NavigationMapData {path}: the saved map can't be read, because {error}. Restore the file, or bake again."
                );
                self.unreadable = Some((bytes, error));
            }
        }
    }

    /// Why the saved map could not be read.
    pub(crate) fn refusal(&self) -> Option<StoreError> {
        self.unreadable.as_ref().map(|(_, error)| *error)
    }

    pub(super) fn layout_changed(&mut self) {
        self.revision.fetch_add(1, Relaxed);
        self.bake
            .iter_mut()
            .for_each(|bake| bake.regions = OnceLock::new());
    }

    pub(crate) fn stored(&self) -> Option<&StoredMap> {
        self.bake.as_ref().map(|bake| &bake.stored)
    }

    pub(crate) fn revision(&self) -> &Arc<AtomicU64> {
        &self.revision
    }

    pub(crate) fn replace_bake(&mut self, stored: Option<StoredMap>, time: Duration) {
        let regions = OnceLock::new();
        self.bake = stored.map(|stored| Bake {
            stored,
            time,
            regions,
        });
        self.unreadable = None;
        self.revision.fetch_add(1, Relaxed);
        self.base_mut().emit_changed();
    }

    fn region_stats(&self, bake: &Bake) -> (RegionStats, usize) {
        *bake.regions.get_or_init(|| {
            let snapshot = Snapshot::new(bake.stored.map.clone());
            let build = ViewBuild::new(snapshot, ViewKind::Open(Dilation::NONE), self.layout());
            let workers = Workers::new(0);
            workers
                .iter()
                .for_each(|workers| build.start_on(&workers.handle(), true));
            let view = build.finish();
            (view.regions().stats(), view.memory_bytes())
        })
    }
}
