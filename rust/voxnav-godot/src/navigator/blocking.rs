//! Navigator3D's blocking: measures how agents move, and keeps their blocks on the map.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::CollisionObject3D;
use godot::prelude::*;
use voxnav_core::agent::Block;
use voxnav_core::map::Owner;

use super::Navigator3D;
use crate::convert::owner;
use crate::map_link::MapLink;
use crate::registry::Registry;
use crate::{convert, requests, runtime, signals};

/// The navigators in the tree that may block, or have yet to say that they ceased to.
pub(super) static WATCHED: Registry<Navigator3D> = Registry::new();

/// The blocks that are on a map, by navigator.
static BLOCKS: Mutex<BTreeMap<InstanceId, Standing>> = Mutex::new(BTreeMap::new());

fn blocks() -> MutexGuard<'static, BTreeMap<InstanceId, Standing>> {
    BLOCKS.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Standing {
    block: Block,
    mapper: InstanceId,
}

#[derive(Default)]
pub(super) struct Blockage {
    /// What `blocking_changed` last said.
    announced: bool,
    /// What a map was last told, with the block's value.
    placed: Option<(MapLink, Block, f32)>,
}

/// Comes after everything that moves agents in a physics tick.
pub fn watch_speeds() {
    let Some(seconds) = WATCHED
        .first()
        .map(|first| first.get_physics_process_delta_time())
    else {
        return;
    };
    let news: Vec<_> = requests::charged(|| {
        let running = WATCHED.nodes().filter(|node| node.can_process());
        let news = running.filter_map(|mut node| {
            let is_blocking = node.bind_mut().watch_speed(seconds as f32)?;
            Some((node, is_blocking))
        });
        news.collect()
    });
    for (navigator, is_blocking) in news {
        signals::emit(&navigator, "blocking_changed", vslice![is_blocking]);
    }
}

#[godot_api(secondary)]
impl Navigator3D {
    /// Whether the agent has stopped, and is a cost to the paths of others. While it is,
    /// [method get_next_path_position] is where it stands.
    #[func]
    fn is_blocking(&self) -> bool {
        self.pursuit.is_blocking()
    }
}

impl Navigator3D {
    pub(super) fn enrol_for_blocking(&mut self) {
        let has_work = self.block_after_duration || self.blockage.announced;
        if has_work && self.base().is_inside_tree() && !runtime::is_editor() {
            WATCHED.add(self.base().instance_id());
        }
    }

    /// For an agent that leaves the tree.
    pub(super) fn withdraw_block(&mut self) {
        WATCHED.remove(self.base().instance_id());
        self.pursuit.unblock();
        self.lift_block();
    }

    /// Returns whether it blocks, if that is news.
    fn watch_speed(&mut self, seconds: f32) -> Option<bool> {
        self.keep_map(seconds);
        self.track_target();
        let sphere = self.sphere().filter(|sphere| sphere.centre.is_finite())?;
        self.pursuit.watch_speed(sphere.centre, seconds);
        let is_blocking = self.pursuit.is_blocking();
        match self.map.clone().filter(|_| is_blocking) {
            Some(map) => self.place_block(map, sphere),
            None => self.lift_block(),
        }
        if !self.block_after_duration {
            WATCHED.remove(self.base().instance_id());
        }
        let before = std::mem::replace(&mut self.blockage.announced, is_blocking);
        (before != is_blocking).then_some(is_blocking)
    }

    fn sphere(&mut self) -> Option<Block> {
        let (radius, height) = self.agent_size();
        Some(Block {
            centre: convert::vec3(self.centre()?),
            radius,
            height,
        })
    }

    fn place_block(&mut self, map: MapLink, block: Block) {
        let (id, value) = (self.base().instance_id(), self.block_value as f32);
        let mapper = map.id();
        let is_elsewhere = |(old, ..): &(MapLink, _, _)| old.id() != mapper;
        if self.blockage.placed.as_ref().is_some_and(is_elsewhere) {
            self.lift_block();
        }
        blocks().insert(id, Standing { block, mapper });
        let is_current =
            |(_, old, old_value): &(_, Block, f32)| *old_value == value && old.stands_for(block);
        if !self.blockage.placed.as_ref().is_some_and(is_current) {
            if let Err(error) = map.nav_map().place(owner(id), Some(block.obstacle(value))) {
                godot_warn!("Navigator3D: its block is left off the map: {error}.");
            }
            self.blockage.placed = Some((map, block, value));
        }
    }

    fn lift_block(&mut self) {
        if let Some((map, ..)) = self.blockage.placed.take() {
            let id = self.base().instance_id();
            blocks().remove(&id);
            // Taking away is never refused.
            let _ = map.nav_map().place(owner(id), None);
        }
    }

    /// Its own block, and its target's.
    pub(super) fn ignored_blocks(&self) -> [Option<Owner>; 2] {
        let target = self.followed_node.get().filter(|_| WATCHED.len() > 0);
        let own = self.base().instance_id();
        [Some(own), target.and_then(navigator_of)].map(|id| id.map(owner))
    }

    /// Lets an agent that blocks judge the path that it has just taken.
    pub(super) fn weigh_path(&mut self) {
        let mapper = self.map.as_ref().map(|map| map.id());
        if self.pursuit.is_blocking()
            && let Some(sphere) = self.sphere()
        {
            let counts = |(id, standing): &(&InstanceId, &Standing)| {
                Some(standing.mapper) == mapper
                    && !self.pursuit.ignored.contains(&Some(owner(**id)))
            };
            let others: Vec<_> = blocks()
                .iter()
                .filter(counts)
                .map(|(_, standing)| standing.block)
                .collect();
            self.pursuit.weigh_path(sphere, &others);
        }
    }
}

/// The navigator that a target is, or has, or that the body which it is part of has.
fn navigator_of(target: Gd<Node3D>) -> Option<InstanceId> {
    let target = target.upcast::<Node>();
    let mut ancestors = std::iter::successors(target.get_parent(), |node| node.get_parent());
    let body = ancestors.find(|node| node.clone().try_cast::<CollisionObject3D>().is_ok());
    let children = |node: &Gd<Node>| node.get_children().iter_shared().collect::<Vec<_>>();
    let mut near = [target.clone()]
        .into_iter()
        .chain(children(&target))
        .chain(body.iter().flat_map(children));
    near.find_map(|node| Some(node.try_cast::<Navigator3D>().ok()?.instance_id()))
}
