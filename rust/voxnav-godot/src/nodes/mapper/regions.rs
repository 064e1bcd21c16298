//! NavigationMapper3D's members for baking a region again.

use glam::{DAffine3, DVec3};
use godot::global::Error;
use godot::prelude::*;
use voxnav_core::bake::{Bounds, Patch, Progress, Region, Volume};
use voxnav_core::links;

use super::NavigationMapper3D;
use super::rebakes::Rebakes;
use crate::baking::{BackgroundWork, BakeError, ReadColliders};
use crate::physics::{self, ColliderReader};
use crate::server::Registry;
use crate::support::{convert, threads};

/// The Terrain3D nodes that have been in the tree.
const TERRAINS: Registry<Node> = Registry::new("Terrain3D");

pub fn note_terrain(node: &Gd<Node>) {
    if physics::is_terrain(node) {
        TERRAINS.add(node.instance_id());
    }
}

fn terrains() -> Vec<InstanceId> {
    let alive: Vec<_> = TERRAINS.nodes().map(|it| it.instance_id()).collect();
    TERRAINS.clear();
    alive.iter().for_each(|it| TERRAINS.add(*it));
    alive
}

#[godot_api(secondary)]
impl NavigationMapper3D {
    /// Bakes the colliders inside [param aabb] again. The box is in global coordinates. Call this method after
    /// something was destroyed or built there. Nodes that are queued for deletion are ignored. The rebake takes a few
    /// frames, and then [signal region_rebaked] is emitted. Calls are queued and merged, and wait for a running bake to
    /// end.
    ///
    /// The rebake changes only this mapper's map, never [member data]. Edits and obstacles are kept. If the box is
    /// outside the map, this method returns [code]ERR_PARAMETER_RANGE_ERROR[/code], and the signal is not emitted.
    ///
    /// With [member streaming], you rarely need this method. It makes the mapper read the colliders in the box again
    /// without delay.
    #[func]
    fn rebake_region(&mut self, aabb: Aabb) -> Error {
        if !threads::require_main("NavigationMapper3D.rebake_region()") {
            return Error::ERR_UNAVAILABLE;
        }
        let queued = self.queue_rebake(aabb);
        self.error_code("bake a region", queued)
    }

    /// Returns [code]true[/code] if a call to [method rebake_region] has not emitted [signal region_rebaked] yet. With
    /// [member streaming], returns [code]true[/code] if a tile is missing or out of date.
    #[func]
    fn is_rebaking(&mut self) -> bool {
        let Rebakes {
            fresh,
            ready,
            begun,
            ..
        } = &self.rebakes;
        self.stream
            .as_ref()
            .is_some_and(|it| it.is_busy() || !it.regions.is_empty())
            || !begun.is_empty()
            || fresh.iter().chain(ready).any(|(aabb, ..)| aabb.is_some())
    }
}

impl NavigationMapper3D {
    fn queue_rebake(&mut self, aabb: Aabb) -> Result<(), BakeError> {
        let bounds = convert::bounds(aabb).map_err(BakeError::BadArgument)?;
        let plan = self.plan()?;
        if !self.base().is_inside_tree() {
            return Err(BakeError::NotInTree);
        } else if let Some(streaming) = &mut self.stream {
            streaming.queue_rebake(aabb, bounds);
            return Ok(());
        } else if !self.is_baking() {
            Region::round(bounds, &self.map_volume()?).ok_or(BakeError::Outside(aabb))?;
        }
        self.rebakes
            .fresh
            .push((Some(aabb), bounds, plan.world_from_anchor));
        Ok(())
    }

    /// The volume that the map fills now.
    pub(super) fn map_volume(&self) -> Result<Volume, BakeError> {
        let grid = self.grid().filter(|_| self.is_baked());
        let (world_from_map, dimensions) = grid.ok_or(BakeError::NoMap)?;
        let probe = self.plan()?.settings.resolution.probe()?;
        Ok(Volume::of_map(dimensions, world_from_map, probe))
    }

    pub(super) fn tick_rebakes(&mut self) {
        let is_idle = self.rebakes.running.is_none()
            && !self.is_baking()
            && !self.refreshed_nav_map().is_unchecked();
        if is_idle && !self.rebakes.ready.is_empty() && self.base().is_inside_tree() {
            let begun = self.begin_rebake();
            self.error_code("bake a region", begun);
        }
        self.advance_rebake();
        let Rebakes { fresh, ready, .. } = &mut self.rebakes;
        ready.append(fresh);
    }

    fn begin_rebake(&mut self) -> Result<(), BakeError> {
        let asked = std::mem::take(&mut self.rebakes.ready);
        self.rebakes
            .begun
            .extend(asked.iter().filter_map(|(aabb, ..)| *aabb));
        // The map may have been cleared or swapped since.
        if !self.is_baked() || self.streaming {
            return Ok(());
        }
        let (plan, volume) = (self.plan()?, self.map_volume()?);
        let status = self.refreshed_nav_map().status().ok_or(BakeError::NoMap)?;
        let mut regions: Vec<Region> = Vec::new();
        for (_, bounds, then) in asked {
            let now = bounds.transformed(plan.world_from_anchor * then.inverse());
            if let Some(region) = Region::round(now, &volume)
                && !regions.iter().any(|other| other.contains(region))
            {
                regions.push(region);
            }
        }
        let reaches = regions.iter().map(|region| region.reach(&volume));
        let Some(reach) = reaches.reduce(Bounds::union) else {
            return Ok(());
        };
        let baked = self
            .refreshed_nav_map()
            .snapshot()
            .ok_or(BakeError::NoMap)?
            .0
            .baked()
            .clone();
        // No query finds a body that is disabled.
        let is_disabled = self
            .base()
            .get_parent()
            .and_then(physics::disabled_by)
            .is_some();
        let (filter, region) = (plan.settings.filter, column(reach, &volume));
        let reader = match is_disabled || self.upkeep.has_disabled_bodies() {
            true => ColliderReader::new(&self.base(), filter, region),
            false => ColliderReader::within(&self.base(), filter, region)
                .map(|it| it.with_terrains(terrains(), region)),
        };
        let draw = move |read: ReadColliders, progress: &Progress| {
            let patch = Patch::bake(
                &read.colliders,
                &volume.with_climb(baked.climb()),
                regions,
                progress,
            )?;
            Ok(links::renew(
                patch.with_sources(read.has_sources()),
                &baked,
                progress,
            )?)
        };
        let reader = reader.ok_or(BakeError::NotInTree)?;
        let work = BackgroundWork::new(reader, plan.world_from_anchor, true, draw);
        self.rebakes.running = Some((work, status.bake));
        Ok(())
    }

    pub(super) fn advance_rebake(&mut self) {
        let in_tree = self.base().is_inside_tree();
        let Some((mut work, bake)) = self.rebakes.running.take_if(|_| in_tree) else {
            return;
        };
        match self.advance(&mut work) {
            Some(outcome) => {
                let applied = outcome.map(|patch| {
                    let nav_map = self.refreshed_nav_map().clone();
                    nav_map.rebake(bake, &patch);
                    self.upkeep.note_rebake(&nav_map, bake, &patch);
                });
                self.error_code("bake a region", applied);
            }
            None => self.rebakes.running = Some((work, bake)),
        }
    }
}

/// The transform from the cube between -1 and 1 to a box of map space plus the column above it. A
/// height map fills the space under it, but a physics query finds only its surface.
fn column(reach: Bounds, volume: &Volume) -> DAffine3 {
    let up = volume.world_from_map().matrix3.inverse() * DVec3::Y;
    let rise = up.normalize() * 2.0 * volume.reach().size();
    let column = reach.union(Bounds::new(reach.low + rise, reach.high + rise));
    volume.world_from_map()
        * DAffine3::from_translation(column.centre())
        * DAffine3::from_scale(column.size() / 2.0)
}
