//! A mapper as queries see it: its newest map, that map's views, and where it lies.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::ground::Ground;
use super::network::Networks;
use super::{AgentType, ManualLink, NoMap, Outcome, Settings};
use crate::air::{Dilation, MAX_RADIUS};
use crate::bake::{BakedMap, Footprint, MAX_WALKER_HEIGHT, Patch, TooLarge, Volume};
use crate::exec::WorkersHandle;
use crate::floor::Floors;
use crate::map::{
    Change, LiveMap, Obstacle, Owner, Placement, PlacementError, Revision, Selection, Snapshot,
};
use crate::path::Caster;
use crate::terrain::Terrain;
use crate::view::{CostField, Layout, Views};
use crate::voxel::Voxel;

/// What a mapper has to offer now.
pub struct PlacedBake {
    pub baked: Arc<BakedMap>,
    pub layout: Layout,
    pub placement: Result<Placement, PlacementError>,
}

/// A handle that the mapper keeps up to date and that requests hold. It is locked only to look
/// something up, never during a search.
#[derive(Clone)]
pub struct NavMap {
    state: Arc<Mutex<State>>,
    /// It is a height mapper's, and never has voxels.
    is_of_terrain: bool,
}

struct State {
    workers: WorkersHandle,
    caster: Option<Arc<dyn Caster>>,
    /// Kept while the map is misplaced, for when that is put right.
    map: Option<(LiveMap, Views)>,
    /// With its revision.
    terrain: Option<(Arc<Terrain>, Revision)>,
    placement: Result<Placement, NoMap>,
    /// The last placement that was usable.
    last_placement: Option<Placement>,
    bake: Revision,
    links: Arc<[ManualLink]>,
    /// Counts the changes of `links`.
    links_revision: u64,
    networks: Networks,
    /// Whether a walker has asked for a path.
    has_walkers: bool,
    /// Whether a saved map has yet to be compared with its level.
    is_unchecked: bool,
    /// Kept for the next bake, each with where the map lay when it was placed.
    obstacles: FxHashMap<Owner, (Obstacle, Option<Placement>)>,
}

impl State {
    /// Draws an obstacle on the map, if there is one to use.
    fn stamp(&mut self, owner: Owner, obstacle: &Obstacle) -> Result<(), TooLarge> {
        let (Some((live, _)), Ok(placement)) = (&mut self.map, self.placement) else {
            return Ok(());
        };
        let volume = Volume::of_map(
            live.original().solid().dimensions(),
            placement.world_from_map(),
            1.0 + 2.0 * obstacle.margin,
        );
        let footprint = Footprint::of(&obstacle.colliders, &volume);
        let outcome = footprint.as_ref().map(drop).map_err(|error| *error);
        live.place(
            owner,
            footprint.ok().map(|footprint| (footprint, obstacle.effect)),
        );
        outcome
    }

    /// Draws every obstacle, as far along as the level had carried it `before` this update.
    fn stamp_all(&mut self, before: Option<Placement>) {
        let mut obstacles = std::mem::take(&mut self.obstacles);
        for (owner, (obstacle, then)) in &mut obstacles {
            if let Some((before, then)) = before.zip(*then).filter(|(before, then)| before != then)
            {
                let carry = before.world_from_map() * then.map_from_world();
                for collider in &mut obstacle.colliders {
                    collider.world_from_shape = carry * collider.world_from_shape;
                }
            }
            *then = self.placement.ok();
            // Its owner hears of a refusal when it next places it.
            let _ = self.stamp(*owner, obstacle);
        }
        self.obstacles = obstacles;
    }

    fn costs(&mut self, overlap: Dilation, ignored: [Option<Owner>; 2]) -> Option<CostField> {
        let (live, views) = self.map.as_mut()?;
        let shared = views.costs(live.snapshot(), overlap)?;
        let ignored = ignored
            .into_iter()
            .flatten()
            .filter_map(|owner| Some((owner, live.bounds_of(owner)?)));
        Some(CostField::new(shared, ignored))
    }

    fn status(&self) -> Option<MapStatus> {
        Some(MapStatus {
            placement: self.placement.ok()?,
            bake: self.bake,
            revision: match &self.terrain {
                Some((_, revision)) => *revision,
                None => self.map.as_ref()?.0.changes.revision(),
            },
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapStatus {
    pub placement: Placement,
    /// Changes with the bake. Points in map space mean nothing across such a change.
    pub bake: Revision,
    /// Changes whenever anything in the map does.
    pub revision: Revision,
}

impl NavMap {
    /// Without a `caster`, sight by physics falls back on the voxels.
    pub fn new(workers: WorkersHandle, caster: Option<Arc<dyn Caster>>) -> Self {
        let state = Arc::new(Mutex::new(State {
            workers,
            caster,
            map: None,
            terrain: None,
            placement: Err(NoMap::NotBaked),
            last_placement: None,
            bake: Revision::now(),
            links: Arc::default(),
            links_revision: 0,
            networks: Networks::default(),
            has_walkers: false,
            is_unchecked: false,
            obstacles: FxHashMap::default(),
        }));
        Self {
            state,
            is_of_terrain: false,
        }
    }

    pub fn for_terrain(caster: Option<Arc<dyn Caster>>) -> Self {
        Self {
            is_of_terrain: true,
            ..Self::new(WorkersHandle::default(), caster)
        }
    }

    pub fn is_of_terrain(&self) -> bool {
        self.is_of_terrain
    }

    /// `placement` must only move the grid.
    pub fn update_terrain(&self, grid: Result<(Arc<Terrain>, Placement), NoMap>) {
        let state = &mut *self.lock();
        state.placement = grid
            .as_ref()
            .map(|(_, placement)| *placement)
            .map_err(|reason| *reason);
        let before = state.terrain.take();
        state.terrain = grid.ok().map(|(terrain, _)| {
            before
                .filter(|(old, _)| Arc::ptr_eq(old, &terrain))
                .unwrap_or_else(|| (terrain, Revision::now()))
        });
    }

    pub fn terrain(&self) -> Result<(Arc<Terrain>, Placement), NoMap> {
        let state = self.lock();
        let placement = state.placement?;
        Ok((
            state.terrain.as_ref().ok_or(NoMap::NotBaked)?.0.clone(),
            placement,
        ))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A new bake drops the edits and the trails, and keeps the obstacles.
    pub fn update(&self, map: Result<PlacedBake, NoMap>) {
        let state = &mut *self.lock();
        let PlacedBake {
            baked,
            layout,
            placement,
        } = match map {
            Ok(map) => map,
            Err(reason) => return (state.map, state.placement) = (None, Err(reason)),
        };
        let was_usable =
            std::mem::replace(&mut state.placement, placement.map_err(NoMap::Misplaced)).is_ok();
        let is_new = match &mut state.map {
            Some((live, views)) if Arc::ptr_eq(live.original(), &baked) => {
                if views.layout() != layout {
                    *views = Views::new(layout);
                    live.changes.forget();
                }
                false
            }
            map => {
                *map = Some((LiveMap::new(baked), Views::new(layout)));
                state.bake = Revision::now();
                true
            }
        };
        if let Ok(placement) = placement {
            let before = state.last_placement.replace(placement);
            if is_new || !was_usable {
                state.stamp_all(before);
            }
        }
    }

    /// Moves an obstacle, adds it, or with `None` takes it away. One that is too large is left off the map.
    pub fn place(&self, owner: Owner, obstacle: Option<Obstacle>) -> Result<(), TooLarge> {
        let state = &mut *self.lock();
        let Some(obstacle) = obstacle else {
            state.obstacles.remove(&owner);
            state
                .map
                .iter_mut()
                .for_each(|(live, _)| live.place(owner, None));
            return Ok(());
        };
        let outcome = state.stamp(owner, &obstacle);
        state
            .obstacles
            .insert(owner, (obstacle, state.placement.ok()));
        outcome
    }

    /// Puts newly baked regions in the place of the old ones, unless the map is no longer of that `bake`.
    pub fn rebake(&self, bake: Revision, patch: &Patch) {
        let state = &mut *self.lock();
        if let Some((live, _)) = state.map.as_mut().filter(|_| state.bake == bake) {
            live.rebake(patch);
        }
    }

    /// Replaces the manual links. Those that differ count as changes, unless they have only moved with the level.
    pub fn set_links(&self, links: Arc<[ManualLink]>, has_level_moved: bool) {
        let state = &mut *self.lock();
        let before = std::mem::replace(&mut state.links, links.clone());
        let (Some((live, _)), Ok(placement)) = (&mut state.map, state.placement) else {
            return;
        };
        let by_owner = |links: &[ManualLink]| {
            links
                .iter()
                .map(|link| (link.owner, *link))
                .collect::<FxHashMap<_, _>>()
        };
        for (these, others, is_new) in [
            (&before, by_owner(&links), false),
            (&links, by_owner(&before), true),
        ] {
            let differs = |link: &&ManualLink| {
                others
                    .get(&link.owner)
                    .is_none_or(|other| other != *link && !has_level_moved)
            };
            for link in these.iter().filter(differs) {
                if link.is_on(&placement, live.original().solid().dimensions()) {
                    state.links_revision += 1;
                    live.changes.add_link(link.owner, is_new);
                }
            }
        }
    }

    pub fn link(&self, owner: Owner) -> Option<ManualLink> {
        self.lock()
            .links
            .iter()
            .find(|link| link.owner == owner)
            .copied()
    }

    pub(super) fn caster(&self) -> Option<Arc<dyn Caster>> {
        self.lock().caster.clone()
    }

    /// Whether the map holds edits, which a new bake would drop.
    pub fn has_edits(&self) -> bool {
        self.lock()
            .map
            .as_ref()
            .is_some_and(|(live, _)| live.has_edits())
    }

    /// Whether the map may lack colliders, which will be known soon. Agents wait for that.
    pub fn is_unchecked(&self) -> bool {
        self.lock().is_unchecked
    }

    pub fn set_unchecked(&self, is_unchecked: bool) {
        self.lock().is_unchecked = is_unchecked;
    }

    pub fn has_walkers(&self) -> bool {
        self.lock().has_walkers
    }

    /// What has changed since a [`MapStatus::revision`], oldest first. `None` if that may be anything.
    pub fn changes_since(&self, revision: Revision) -> Option<Vec<Change>> {
        Some(
            self.lock()
                .map
                .as_ref()?
                .0
                .changes
                .since(revision)?
                .collect(),
        )
    }

    /// The box round all that has changed in this bake since this was last called.
    pub fn take_changed(&self) -> Option<(Voxel, Voxel)> {
        self.lock().map.as_mut()?.0.changes.take_changed_bounds()
    }

    /// The costs, if there are any, for an agent that ignores some obstacles. Its radius, and a walker's
    /// height, are in metres.
    pub fn costs(
        &self,
        (radius, height): (f32, Option<f32>),
        ignored: [Option<Owner>; 2],
    ) -> Option<CostField> {
        let state = &mut *self.lock();
        let placement = state.placement.ok()?;
        let overlap = Dilation::for_overlap(placement.to_voxels(radius).min(MAX_RADIUS));
        let height = height.map(|height| placement.to_voxels(height).min(MAX_WALKER_HEIGHT));
        state.costs(height.into_iter().fold(overlap, Dilation::upright), ignored)
    }

    /// The newest floors of a walker of this size in metres, unless the map has none for it.
    pub fn floors(&self, agent_radius: f32, agent_height: f32) -> Option<(Arc<Floors>, Placement)> {
        let state = &mut *self.lock();
        let placement = state.placement.ok()?;
        let settings = Settings {
            agent_type: AgentType::Walker,
            agent_radius,
            agent_height,
            ..Settings::default()
        };
        let (room, (live, views)) = (settings.body(&placement).ok()?.room, state.map.as_mut()?);
        Some((
            views
                .get(live.snapshot(), room, &state.workers)
                .floors()?
                .clone(),
            placement,
        ))
    }

    /// Gives voxels a blocking value from 0 to 1, or with `None` their baked one again. It returns
    /// whether anything may have changed.
    pub fn edit(&self, selection: &Selection, value: Option<f32>) -> bool {
        self.lock()
            .map
            .as_mut()
            .is_some_and(|(live, _)| live.edit(selection, value))
    }

    /// From 0, free, to 1, solid. Outside the map, and with none, it is 0.
    pub fn blocking(&self, voxel: Voxel) -> f32 {
        self.lock()
            .map
            .as_ref()
            .map_or(0.0, |(live, _)| live.blocking(voxel))
    }

    /// Lets time pass, for dropping the views that go unused.
    pub fn age(&self, seconds: f32) {
        if let Some((_, views)) = &mut self.lock().map {
            views.age(seconds);
        }
    }

    /// `None` while there is no map to use.
    pub fn status(&self) -> Option<MapStatus> {
        self.lock().status()
    }

    /// `None` while there is no map to use.
    pub fn snapshot(&self) -> Option<(Snapshot, Placement)> {
        let state = &mut *self.lock();
        Some((
            state.map.as_mut()?.0.snapshot().clone(),
            state.placement.ok()?,
        ))
    }

    pub(super) fn ground(&self, settings: &Settings) -> Result<Ground, Outcome> {
        let state = &mut *self.lock();
        state.has_walkers |= settings.agent_type == AgentType::Walker;
        let placement = state.placement.map_err(Outcome::NoMap)?;

        let body = settings.body(&placement)?;
        let (live, views) = state.map.as_mut().ok_or(Outcome::NoMap(NoMap::NotBaked))?;
        let map = live.snapshot().clone();
        let build = views.get(&map, body.room, &state.workers).clone();
        let network = (body.layers != 0).then(|| {
            state.networks.get(
                (&build, body),
                map.baked().links(),
                (&state.links, placement),
            )
        });
        Ok(Ground {
            build,
            network: network.flatten(),
            links_revision: state.links_revision,
            revision: live.changes.revision(),
            costs: state.costs(body.overlap, settings.ignored),
            caster: body.cast.and_then(|_| state.caster.clone()),
            map,
            placement,
            body,
            bake: state.bake,
        })
    }
}
