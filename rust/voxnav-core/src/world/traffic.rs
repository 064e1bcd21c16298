//! Avoidance in one tick, among all of a scene that take part: agents with bodies, crowds, and the
//! places that are reserved at links.

use slotmap::SlotMap;

use super::{AgentKey, CrowdKey, CrowdSlot, SceneId};
use crate::agent::{self, Avoider, LinkUser, Near, Peer, ProximityGrid};

#[derive(Clone, Copy)]
pub(super) enum Traveller {
    /// An index into the scene's lists.
    Agent(usize),
    /// With the agent's row.
    Member(CrowdKey, u32),
}

/// The lists keep their memory from tick to tick.
#[derive(Default)]
pub(super) struct Traffic {
    scene: Option<SceneId>,
    pub keys: Vec<AgentKey>,
    pub avoiders: Vec<Avoider>,
    pub link_users: Vec<LinkUser<Traveller>>,
    /// The crowds' grids, which are borrowed for the tick. Then the reserved places, and the bodies.
    pub grids: Vec<ProximityGrid>,
    reserved: ProximityGrid,
    bodies: ProximityGrid,
    peers: Vec<Peer>,
}

impl Traffic {
    pub fn of(all: &mut Vec<Self>, scene: Option<SceneId>) -> &mut Self {
        let index = all
            .iter()
            .position(|it| it.scene == scene)
            .unwrap_or_else(|| {
                all.push(Self {
                    scene,
                    ..Self::default()
                });
                all.len() - 1
            });
        &mut all[index]
    }

    /// The crowds of the scene, each with the id of its first peer.
    pub fn crowds<'a>(
        &self,
        all: &'a mut SlotMap<CrowdKey, CrowdSlot>,
    ) -> impl Iterator<Item = (CrowdKey, &'a mut CrowdSlot, u32)> + use<'a> {
        let (scene, mut next) = (self.scene, self.avoiders.len() as u32);
        let here = all
            .iter_mut()
            .filter(move |(_, it)| it.is_active() && it.scene == scene);
        here.map(move |(key, slot)| {
            let first = next;
            next += slot.crowd.ids().len() as u32;
            (key, slot, first)
        })
    }

    /// Shows everybody where the others are, and gives out the turns at links.
    pub fn publish(&mut self, crowds: &mut SlotMap<CrowdKey, CrowdSlot>, seconds: f32) {
        for (key, slot, first_id) in self.crowds(crowds) {
            slot.crowd.publish(&mut slot.grid, first_id, seconds);
            self.grids.push(std::mem::take(&mut slot.grid));
            let users = slot.crowd.link_users(first_id);
            self.link_users
                .extend(users.map(|it| it.keyed(|row| Traveller::Member(key, row))));
        }
        self.peers.clear();
        if !self.grids.is_empty() || !self.link_users.is_empty() {
            self.peers
                .extend((0..).zip(&self.avoiders).map(|(id, it)| it.peer(id)));
        }
        self.bodies.fill_with(&self.peers);
        agent::take_turns(&mut self.link_users, seconds, |place| {
            let mut is_occupied = false;
            for grid in self.grids.iter().chain([&self.bodies]) {
                grid.for_each_near(place, 0.0, |other| {
                    is_occupied |= other.mask != 0 && Near::new(place, other).gap < 0.0;
                    !is_occupied
                });
            }
            is_occupied
        });
        self.peers.clear();
        self.peers
            .extend(self.link_users.iter().flat_map(LinkUser::reserved));
        self.reserved.fill_with(&self.peers);
        for user in &self.link_users {
            if let Traveller::Member(key, row) = user.key {
                crowds[key].crowd.set_turn(row, user.turn);
            }
        }
        self.grids
            .extend([&mut self.reserved, &mut self.bodies].map(std::mem::take));
    }

    pub fn move_crowds(&mut self, crowds: &mut SlotMap<CrowdKey, CrowdSlot>, seconds: f32) {
        for (index, (_, slot, first_id)) in self.crowds(crowds).enumerate() {
            slot.crowd.step(&self.grids, index, first_id, seconds);
        }
    }

    pub fn return_grids(&mut self, crowds: &mut SlotMap<CrowdKey, CrowdSlot>) {
        let homes = self.crowds(crowds).map(|(_, slot, _)| &mut slot.grid);
        for (home, grid) in homes
            .chain([&mut self.reserved, &mut self.bodies])
            .zip(self.grids.drain(..))
        {
            *home = grid;
        }
    }
}
