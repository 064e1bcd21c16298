//! What agents and queries read from a map.

use std::sync::Arc;

use super::published::{Derived, Published};
use super::{Freshness, MapKind, NavMap};
use crate::air::{Dilation, MAX_RADIUS};
use crate::area::{Access, AreaCosts, AreaRates};
use crate::bake::MAX_WALKER_HEIGHT;
use crate::map::{Change, Owner, Placement, Revision, Snapshot};
use crate::plan::{ManualLink, Medium, PreparedMap};
use crate::request::{AgentMetrics, AgentType, BodySize, Mode, NoMap, Outcome, Settings};
use crate::space::{Sky, Space};

use crate::view::BlockingCosts;
use crate::view::{CostField, Layout, SharedCosts, ViewBuild, ViewKind};
use crate::voxel::Voxel;

impl NavMap {
    /// `None` while there is no voxel map to use.
    pub fn snapshot(&self) -> Option<(Snapshot, Placement)> {
        let state = self.published().ok()?;
        Some((state.snapshot.clone(), state.status.placement))
    }

    /// Lets `work` read the map, without the cost of a copy.
    pub(crate) fn read<T>(
        &self,
        work: impl FnOnce(&Snapshot, &Placement) -> T,
    ) -> Result<T, Outcome> {
        let state = self.published().map_err(Outcome::NoMap)?;
        Ok(work(&state.snapshot, &state.status.placement))
    }

    /// The map with what is closed to a kind of agent.
    pub fn snapshot_for(&self, access: &Access, is_walker: bool) -> Option<Snapshot> {
        let (state, _) = self.seen_by(&self.published().ok()?, access, is_walker);
        Some(state.snapshot.clone())
    }

    /// The costs of the areas, if there are any, for a kind of agent.
    pub fn area_costs(&self, size: BodySize, access: &Access) -> Option<AreaCosts> {
        let (state, rates) = self.seen_by(&self.published().ok()?, access, size.is_walker());
        Some(AreaCosts::new(rates?, size.reach(&state.status.placement)))
    }

    /// The space for an agent of this size, if the map has one. A walker's may lag behind the map's
    /// changes, and comes with the newest revision that it is right for.
    pub fn space(
        &self,
        size: BodySize,
        access: &Access,
    ) -> Option<(Arc<dyn Space>, Option<Revision>)> {
        match (self.kind(), size.agent_type) {
            (MapKind::Terrain, _) => {
                let (terrain, features) =
                    (self.terrain().ok()?.0, self.features(*access, [None; 2]));
                Some((Arc::new(Sky { terrain, features }), None))
            }
            (MapKind::Voxels, AgentType::Flyer) => {
                Some((Arc::new(self.snapshot_for(access, false)?), None))
            }
            (MapKind::Voxels, AgentType::Walker) => {
                let (floors, revision) = self.ready_floors(&Settings {
                    agent_type: size.agent_type,
                    agent_radius: size.radius,
                    agent_height: size.height,
                    ledge_margin: size.ledge_margin,
                    navigation_layers: access.layers,
                    areas: access.filter,
                    ..Settings::default()
                })?;
                Some((Arc::new(floors), Some(revision)))
            }
        }
    }

    /// The newest view of some kind, unless the map's bake is not `bake` any more.
    pub(crate) fn view_build(&self, bake: Revision, kind: ViewKind) -> Option<Arc<ViewBuild>> {
        let state = &mut *self.editor_mut();
        let (live, views) = state.map.as_mut().filter(|_| state.bake == bake)?;
        Some(views.get(live.snapshot(), kind, self.workers()).clone())
    }

    /// The costs, if there are any, for an agent that ignores some obstacles.
    pub fn costs(
        &self,
        size: BodySize,
        access: &Access,
        ignored: [Option<Owner>; 2],
    ) -> Option<CostField> {
        let blocking = self.blocking_costs(size, ignored);
        CostField::new(blocking, self.area_costs(size, access), size.is_walker())
    }

    fn blocking_costs(&self, size: BodySize, ignored: [Option<Owner>; 2]) -> Option<BlockingCosts> {
        let mut state = self.editor_mut();
        let placement = state.placement.ok()?;
        let mut overlap = Dilation::for_overlap(placement.to_voxels(size.radius).min(MAX_RADIUS));
        if size.is_walker() {
            overlap = overlap.upright(placement.to_voxels(size.height).min(MAX_WALKER_HEIGHT));
        }
        let (live, views) = state.map.as_mut()?;
        let shared = views.costs(live.snapshot(), overlap)?;
        drop(state);
        Some(self.costs_without(shared, ignored))
    }

    fn costs_without(
        &self,
        shared: Arc<SharedCosts>,
        ignored: [Option<Owner>; 2],
    ) -> BlockingCosts {
        let bounds_of = |owner| self.editor().map.as_ref()?.0.bounds_of(owner);
        BlockingCosts::new(
            shared,
            ignored
                .into_iter()
                .flatten()
                .filter_map(|owner| Some((owner, bounds_of(owner)?))),
        )
    }

    /// All that a query with these settings needs. Only the first such call after a change takes
    /// the editor's lock.
    pub(crate) fn prepared(
        &self,
        settings: &Settings,
        freshness: Freshness,
    ) -> Result<PreparedMap, Outcome> {
        let mut open = self.published().map_err(|reason| {
            if settings.agent_type == AgentType::Walker {
                self.note_walker();
            }
            Outcome::NoMap(reason)
        })?;
        loop {
            let metrics = settings.metrics(&open.status.placement)?;
            let (state, rates) = self.seen_by(&open, &settings.access(), metrics.body().is_some());
            if state
                .snapshot
                .closure()
                .is_some_and(|it| it.leaves_nothing())
            {
                return Err(Outcome::NoSuchArea);
            }
            let kind = match metrics.mode {
                Mode::View(kind) => kind,
                Mode::Floor(body) => {
                    let (medium, revision) = self.floor_medium(&state, &metrics, body, freshness);
                    let costs = state.snapshot.costs().and_then(|_| {
                        let mut editor = self.editor_mut();
                        let is_same_bake = editor.bake == state.status.bake;
                        let (_, views) = editor.map.as_mut().filter(|_| is_same_bake)?;
                        views.costs(&state.snapshot, metrics.overlap)
                    });
                    let prepared =
                        self.assembled(&state, settings, metrics, medium, (costs, rates));
                    return Ok(PreparedMap {
                        revision,
                        ..prepared
                    });
                }
            };
            let Derived {
                build,
                costs,
                network,
            } = match state.derived_for(&metrics) {
                Some(derived) => derived,
                None => {
                    let editor = &mut *self.editor_mut();
                    // The map may have changed before the lock was taken.
                    let newest = self.publish(editor).map_err(Outcome::NoMap)?;
                    if !Arc::ptr_eq(&open, &newest) {
                        open = newest;
                        continue;
                    }
                    let derived = (editor.derive(&state, metrics, kind, self.workers()))
                        .map_err(Outcome::NoMap)?;
                    state.remember(metrics, derived.clone());
                    derived
                }
            };
            return Ok(self.assembled(
                &state,
                settings,
                metrics,
                Medium::Air { build, network },
                (costs, rates),
            ));
        }
    }

    fn assembled(
        &self,
        state: &Published,
        settings: &Settings,
        metrics: AgentMetrics,
        medium: Medium,
        (costs, rates): (Option<Arc<SharedCosts>>, Option<Arc<AreaRates>>),
    ) -> PreparedMap {
        PreparedMap {
            map: state.snapshot.clone(),
            open: state.snapshot.closure().map(|_| state.open.clone()),
            medium,
            costs: CostField::new(
                costs.map(|shared| self.costs_without(shared, settings.ignored)),
                rates.map(|rates| AreaCosts::new(rates, metrics.reach())),
                metrics.body().is_some(),
            ),
            caster: metrics.cast.and_then(|_| self.caster()),
            placement: state.status.placement,
            metrics,
            bake: state.status.bake,
            revision: state.status.revision,
            links_revision: state.links_revision,
        }
    }

    /// Why there is no map to use, if there is none.
    pub(crate) fn missing(&self) -> Option<NoMap> {
        self.editor().placement.err()
    }

    /// How the voxels are grouped into cells.
    pub fn layout(&self) -> Layout {
        self.editor().layout()
    }

    pub fn link(&self, owner: Owner) -> Option<ManualLink> {
        self.editor()
            .links
            .iter()
            .find(|link| link.owner == owner)
            .copied()
    }

    /// Whether the map holds edits, which a new bake would drop.
    pub fn has_edits(&self) -> bool {
        self.editor()
            .map
            .as_ref()
            .is_some_and(|(live, _)| live.has_edits())
    }

    /// What has changed since a [`MapStatus::revision`], oldest first. `None` if anything may have
    /// changed.
    pub fn changes_since(&self, revision: Revision) -> Option<Vec<Change>> {
        Some(
            self.editor()
                .map
                .as_ref()?
                .0
                .changes
                .since(revision)?
                .collect(),
        )
    }

    /// A voxel's blocking value, from 0 (free) to 1 (solid). It is 0 outside the map, and when
    /// there is no map.
    pub fn blocking(&self, voxel: Voxel) -> f32 {
        self.editor()
            .map
            .as_ref()
            .map_or(0.0, |(live, _)| live.blocking(voxel))
    }
}
