//! The mutable state of a map: its bake, edits, obstacles, links and caches.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::MapStatus;
use super::placed_areas::PlacedAreas;
use super::published::{Derived, Published};
use super::terrain_state::TerrainState;
use crate::bake::{BakedMap, Footprint, TooLarge};
use crate::exec::WorkersHandle;
use crate::map::Snapshot;
use crate::map::{LiveMap, Obstacle, Owner, Placement, PlacementError, Revision};
use crate::plan::{LinkNetworks, ManualLink};
use crate::request::{AgentMetrics, NoMap};

use crate::view::{Layout, ViewKind, Views};

/// A bake, and where it lies in the world.
pub struct PlacedBake {
    pub baked: Arc<BakedMap>,
    pub layout: Layout,
    pub placement: Result<Placement, PlacementError>,
}

/// What a map keeps for one closure from change to change.
pub(super) struct Restriction {
    pub is_for_walkers: bool,
    pub snapshot: Snapshot,
    /// The open map that `snapshot` was made from.
    pub base: Snapshot,
    pub views: Views,
    pub networks: LinkNetworks,
}

impl Restriction {
    pub fn serves(&self, other: &Snapshot) -> bool {
        self.snapshot.closure_key() == other.closure_key()
    }
}

pub(super) struct Editor {
    /// Kept while the placement is invalid, in case it becomes valid again.
    pub map: Option<(LiveMap, Views)>,
    pub terrain: TerrainState,
    pub placement: Result<Placement, NoMap>,
    /// The last placement that was usable.
    pub last_placement: Option<Placement>,
    pub bake: Revision,
    /// See [`MapStatus::grid`].
    pub grid: (Revision, IVec3),
    pub links: Arc<[ManualLink]>,
    /// Counts the changes of `links`.
    pub links_revision: u64,
    pub networks: LinkNetworks,
    pub areas: PlacedAreas,
    /// Most recently used first.
    pub restrictions: Vec<Restriction>,
    /// Kept for the next bake. Each has the map's placement at the time that the obstacle was
    /// placed.
    pub obstacles: FxHashMap<Owner, (Obstacle, Option<Placement>)>,
    /// Seconds since the views were last checked for use.
    pub since_use_check: f32,
}

impl Editor {
    pub fn new() -> Self {
        Self {
            map: None,
            terrain: TerrainState::default(),
            placement: Err(NoMap::NotBaked),
            last_placement: None,
            bake: Revision::now(),
            grid: (Revision::now(), IVec3::ZERO),
            links: Arc::default(),
            links_revision: 0,
            networks: LinkNetworks::default(),
            areas: PlacedAreas::default(),
            restrictions: Vec::new(),
            obstacles: FxHashMap::default(),
            since_use_check: 0.0,
        }
    }

    pub fn status(&self) -> Option<MapStatus> {
        Some(MapStatus {
            placement: self.placement.ok()?,
            bake: self.bake,
            grid: self.grid,
            revision: match &self.terrain.heights {
                Some(_) => self.terrain.revision,
                None => self.map.as_ref()?.0.changes.revision(),
            },
        })
    }

    pub fn publish(&mut self) -> Result<Published, NoMap> {
        self.placement?;
        let (status, (live, _)) = self
            .status()
            .zip(self.map.as_mut())
            .ok_or(NoMap::NotBaked)?;
        Ok(Published {
            status,
            snapshot: live.snapshot().clone(),
            open: live.snapshot().clone(),
            seen: Default::default(),
            links: self.links.clone(),
            links_revision: self.links_revision,
            derived: Default::default(),
        })
    }

    /// Brings a flyer's view, costs and links up to date. `state` must be the newest published
    /// state.
    pub fn derive(
        &mut self,
        state: &Published,
        metrics: AgentMetrics,
        kind: ViewKind,
        workers: &WorkersHandle,
    ) -> Result<Derived, NoMap> {
        let (_, views) = self.map.as_mut().ok_or(NoMap::NotBaked)?;
        let costs = views.costs(&state.snapshot, metrics.overlap);
        let mut all = self.restrictions.iter_mut();
        let (views, networks) = match state.snapshot.closure() {
            None => (views, &mut self.networks),
            Some(closure) => {
                match all.find(|it| !it.is_for_walkers && it.serves(&state.snapshot)) {
                    Some(own) => {
                        // Little of the open map's view is of use to an agent that is confined.
                        if !closure.is_confined() {
                            own.views
                                .seed(kind, || views.get(&state.open, kind, workers).clone());
                        }
                        (&mut own.views, &mut own.networks)
                    }
                    None => (
                        &mut Views::new(views.layout()),
                        &mut LinkNetworks::default(),
                    ),
                }
            }
        };
        let build = views.get(&state.snapshot, kind, workers).clone();
        let network = (metrics.layers != 0)
            .then(|| networks.get(&build, metrics, &self.links, state.status.placement));
        Ok(Derived {
            costs,
            network: network.flatten(),
            build,
        })
    }

    pub fn layout(&self) -> Layout {
        (self.map.as_ref()).map_or_else(Layout::default, |(_, views)| views.layout())
    }

    /// Puts the areas on the map, if there is one to use. Returns whether that changed it.
    pub fn place_areas(&mut self, is_tick: bool) -> bool {
        match (&mut self.map, self.placement) {
            (Some((live, _)), Ok(placement)) => self.areas.update(live, &placement, is_tick),
            _ => false,
        }
    }

    /// Draws an obstacle on the map, if there is one to use.
    pub fn rasterise(&mut self, owner: Owner, obstacle: &Obstacle) -> Result<(), TooLarge> {
        let (Some((live, _)), Ok(placement)) = (&mut self.map, self.placement) else {
            return Ok(());
        };
        let footprint = Footprint::with_margin(
            &obstacle.colliders,
            live.original().solid().dimensions(),
            placement.world_from_map(),
            obstacle.effect.true_shape(),
            obstacle.margin,
        );
        let outcome = footprint.as_ref().map(drop).map_err(|error| *error);
        live.place(
            owner,
            footprint.ok().map(|footprint| (footprint, obstacle.effect)),
        );
        outcome
    }

    /// Draws every obstacle. Each is first moved with the level, up to the placement `before` this
    /// update.
    pub fn rasterise_all(&mut self, before: Option<Placement>) {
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
            // The obstacle's owner gets the refusal when it next places the obstacle.
            let _ = self.rasterise(*owner, obstacle);
        }
        self.obstacles = obstacles;
    }
}
