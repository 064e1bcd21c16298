//! Keeps a stopped agent's block on the agent's map.

use super::AgentMut;
use crate::agent::Block;
use crate::world::{AgentEvent, MapKey};

impl AgentMut<'_> {
    /// The agent's turn in the phase [`Block`](crate::world::Phase::Block): measures how far it has moved.
    pub(in crate::world) fn watch_speed(&mut self, seconds: f32) {
        self.keep_map(seconds);
        self.track_target();
        let Some(block) = self.block().filter(|block| block.position.is_finite()) else {
            return;
        };
        self.slot.agent.watch_speed(block.position, seconds);
        let is_blocking = self.slot.agent.is_blocking();
        match self.slot.map.filter(|_| is_blocking) {
            Some(map) => self.place_block(map, block),
            None => self.lift_block(),
        }
        if std::mem::replace(&mut self.slot.announced_blocking, is_blocking) != is_blocking {
            self.world.are_lists_outdated |= !self.slot.may_block();
            self.emit(AgentEvent::BlockingChanged(is_blocking));
        }
    }

    fn block(&mut self) -> Option<Block> {
        Some(Block {
            position: self.pose()?.position,
            size: self.size(),
        })
    }

    fn place_block(&mut self, map: MapKey, block: Block) {
        let (owner, value) = (self.slot.owner, self.slot.params.blocking.block_value);
        let Some(nav_map) = self.world.maps.get(Some(map)).cloned() else {
            return self.lift_block();
        };
        if self
            .slot
            .placed_block
            .as_ref()
            .is_some_and(|placed| !placed.0.is(&nav_map))
        {
            self.lift_block();
        }
        self.world
            .blocks
            .insert(owner, (self.world.maps.serving_key(map), block));
        if self
            .slot
            .placed_block
            .as_deref()
            .is_some_and(|(_, old, old_value)| *old_value == value && old.stands_for(block))
        {
            return;
        }
        let placed = nav_map.place(owner, Some(block.obstacle(value)));
        self.slot.placed_block = Some(Box::new((nav_map, block, value)));
        if let Err(refusal) = placed {
            self.emit(AgentEvent::BlockRefused(refusal));
        }
    }

    pub(super) fn lift_block(&mut self) {
        if let Some(placed) = self.slot.placed_block.take() {
            self.world.blocks.remove(&self.slot.owner);
            // Taking an obstacle away is never refused.
            let _ = placed.0.place(self.slot.owner, None);
        }
    }

    /// Lets a blocking agent decide whether its new path is worth unblocking for.
    pub(super) fn weigh_path(&mut self) {
        if self.slot.agent.is_blocking()
            && let Some(block) = self.block()
        {
            let others = self.world.blocks.iter().filter(|(owner, (map, _))| {
                Some(*map) == self.slot.map.map(|it| self.world.maps.serving_key(it))
                    && !self.slot.agent.ignored.contains(&Some(**owner))
            });
            let others: Vec<_> = others.map(|(_, (_, block))| *block).collect();
            self.slot.agent.weigh_path(block, &others);
        }
    }
}
