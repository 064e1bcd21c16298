//! The world's data, and how a host reaches it.

use slotmap::SlotMap;

use super::agent_lists::AgentLists;
use super::phase::{Planned, Run};
use super::shared::Shared;
use super::{
    AgentKey, AgentMut, AgentSlot, CrowdKey, CrowdSlot, Event, Host, MapKey, Maps, Obstacles,
    RequestKey, Requests,
};
use crate::agent::Moment;
use crate::map::Owner;
use crate::places::PlaceRequest;
use crate::request::Options;
use crate::voxel::WorldPoint;

#[derive(Default)]
pub struct NavWorld {
    pub(super) agents: SlotMap<AgentKey, AgentSlot>,
    pub(super) crowds: SlotMap<CrowdKey, CrowdSlot>,
    pub(super) obstacles: Obstacles,
    pub(super) shared: Shared,
    pub(super) lists: AgentLists,
    pub(super) run: Run,
    pub(super) planned: Planned,
}

impl NavWorld {
    pub fn maps(&self) -> &Maps {
        &self.shared.maps
    }

    pub fn maps_mut(&mut self) -> &mut Maps {
        &mut self.shared.maps
    }

    pub fn obstacles(&mut self) -> &mut Obstacles {
        &mut self.obstacles
    }

    pub fn requests(&mut self) -> &mut Requests {
        &mut self.shared.requests
    }

    /// The frames and physics ticks so far.
    pub fn now(&self) -> Moment {
        self.shared.now
    }

    /// Adds an agent that is in no scene yet. `owner` names its block on maps.
    pub fn add_agent(&mut self, owner: Owner) -> AgentKey {
        self.agents.insert(AgentSlot::new(owner))
    }

    pub fn remove_agent(&mut self, key: AgentKey, host: &mut dyn Host) {
        if let Some(mut agent) = self.agent_mut(key, host) {
            agent.abandon_search();
            agent.set_scene(None);
        }
        self.agents.remove(key);
    }

    #[inline]
    pub fn agent(&self, key: AgentKey) -> Option<&AgentSlot> {
        self.agents.get(key)
    }

    #[inline]
    pub fn agent_mut<'a>(
        &'a mut self,
        key: AgentKey,
        host: &'a mut dyn Host,
    ) -> Option<AgentMut<'a>> {
        Some(AgentMut {
            key,
            slot: self.agents.get_mut(key)?,
            world: &mut self.shared,
            host,
        })
    }

    /// Agents' bodies are measured again whenever this number changes.
    #[inline]
    pub fn set_size_revision(&mut self, revision: u64) {
        self.shared.size_revision = revision;
    }

    /// Begins a search. However it ends, exactly one [`Event::Answered`] follows in a later phase.
    pub fn request_path(
        &mut self,
        map: Option<MapKey>,
        from: WorldPoint,
        to: WorldPoint,
        options: Options,
    ) -> RequestKey {
        let map = map.map(|it| self.shared.maps.named(it, from.0, to.0).unwrap_or(it));
        self.shared
            .requests
            .submit(&self.shared.maps, map, [from, to], options, None, None)
    }

    /// As [`Self::request_path`], for places.
    pub fn request_places(
        &mut self,
        map: Option<MapKey>,
        request: PlaceRequest,
        options: Options,
    ) -> RequestKey {
        let map = map.map(|it| {
            self.shared
                .maps
                .named(it, request.from.0, request.subject.0)
                .unwrap_or(it)
        });
        (self.shared.requests).submit_places(&self.shared.maps, map, request, options, None)
    }

    /// Seeds the random choices of patrols and place queries.
    pub fn seed(&mut self, seed: u64) {
        self.shared.random.0.seed(seed);
    }

    /// Queues the events that were waiting for the next phase: cancellations, and searches that ran at once.
    pub fn flush_deferred(&mut self) {
        let Shared {
            requests,
            events,
            deferred,
            ..
        } = &mut self.shared;
        events.extend(
            requests
                .take_cancelled()
                .into_iter()
                .map(|ended| Event::Answered(ended.key, ended.reply)),
        );
        events.append(deferred);
    }

    #[inline]
    pub fn has_events(&self) -> bool {
        !self.shared.events.is_empty()
    }

    /// Hands over the events so far, oldest first.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.shared.events)
    }
}
