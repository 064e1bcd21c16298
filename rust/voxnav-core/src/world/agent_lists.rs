//! Which agents take part in each phase, so that an idle agent costs nothing.

use slotmap::SlotMap;

use super::{Activity, AgentKey, AgentSlot};

/// Agents that take turns when time is short.
#[derive(Default)]
pub(super) struct Round {
    pub keys: Vec<AgentKey>,
    /// The index at which the next round begins.
    pub cursor: usize,
}

/// Each list is in the order of the agents' owners, so a run doesn't depend on which slots were free.
#[derive(Default)]
pub(super) struct AgentLists {
    /// The agents that have a target.
    pub searching: Round,
    /// The agents that have a target and no running driver. A driven agent's progress is updated
    /// when it is steered.
    pub following: Round,
    /// The agents that have a running driver, or avoid.
    pub steered: Vec<AgentKey>,
    pub blocking: Vec<AgentKey>,
    pub running: Vec<AgentKey>,
    /// The running agents that patrol, leave a closed area or have a place query.
    pub with_errands: Vec<AgentKey>,
}

impl AgentLists {
    pub fn update(&mut self, agents: &SlotMap<AgentKey, AgentSlot>) {
        let mut active: Vec<_> = agents
            .iter()
            .filter(|(_, slot)| slot.activity != Activity::Inactive)
            .collect();
        active.sort_by_key(|(_, slot)| slot.owner.0);
        let those = |is_in: fn(&AgentSlot) -> bool| {
            active
                .iter()
                .filter(|(_, slot)| is_in(slot))
                .map(|(key, _)| *key)
                .collect()
        };
        self.searching.keys = those(AgentSlot::is_seeking);
        self.following.keys = those(|slot| slot.is_seeking() && !slot.is_driven());
        self.steered = those(|slot| slot.is_driven() || slot.is_avoiding());
        self.running = those(|slot| slot.activity == Activity::Running);
        self.with_errands = those(AgentSlot::has_errands);
        self.blocking = those(AgentSlot::may_block);
    }
}
