//! The groups of a crowd: the agents that share one target.

use glam::{Vec3, Vec3A};
use rustc_hash::FxHashMap;

use super::fields::Fields;
use super::stage::Stage;

/// A target that has moved this far, in metres, is a new one for those who have arrived.
const NEW_TARGET: f32 = 1.0;
/// Assignments that are at most this many seconds apart move one target. They are not new orders.
const STREAM: f32 = 0.1;

#[derive(Default)]
pub(super) struct Group {
    /// In map space.
    pub target: Option<Vec3A>,
    pub fields: Fields,
    pub count: u32,
    /// How many were at rest in the last tick, and the radius that those need, in metres.
    pub settled: u32,
    pub spread: f32,
    /// The box round its agents. It is measured when a field begins.
    pub bounds: Option<(Vec3A, Vec3A)>,
    /// Changes when the target is a new one, so that agents announce their arrival again.
    pub epoch: u16,
    epoch_target: Vec3A,
    /// Seconds for which another assignment counts as a move of the target.
    stream_left: f32,
    /// The point as it was given, and the group to which an agent last went from this one.
    key: [u32; 3],
    heir: Option<u32>,
}

impl Group {
    /// Whether a script has just assigned this target, and so may do that in every frame.
    pub fn is_streamed(&self) -> bool {
        self.stream_left > 0.0
    }

    fn renew(&mut self) {
        (self.epoch, self.epoch_target) =
            (self.epoch.wrapping_add(1), self.target.unwrap_or_default());
    }
}

/// The first group has the crowd's own target.
pub(super) struct Groups {
    pub all: Vec<Group>,
    by_point: FxHashMap<[u32; 3], u32>,
    free: Vec<u32>,
}

impl Default for Groups {
    fn default() -> Self {
        Self {
            all: vec![Group::default()],
            by_point: FxHashMap::default(),
            free: Vec::new(),
        }
    }
}

impl Groups {
    /// Sets the crowd's own target. Returns whether that is a new order.
    pub fn assign_own(&mut self, target: Option<Vec3A>) -> bool {
        let group = &mut self.all[0];
        let is_order = !group.is_streamed() || group.target.is_some() != target.is_some();
        (group.target, group.stream_left) = (target, STREAM);
        if is_order {
            group.renew();
        }
        is_order
    }

    /// The group for a point of the world, which is `target` in map space.
    pub fn for_point(&mut self, point: Vec3, target: Vec3A) -> u32 {
        let key = point.to_array().map(f32::to_bits);
        let known = self.by_point.get(&key).copied();
        let index = known
            .filter(|it| self.all[*it as usize].target == Some(target))
            .unwrap_or_else(|| {
                let index = self.free.pop().unwrap_or_else(|| {
                    self.all.push(Group::default());
                    self.all.len() as u32 - 1
                });
                let group = &mut self.all[index as usize];
                (group.target, group.epoch_target, group.key) = (Some(target), target, key);
                self.by_point.insert(key, index);
                index
            });
        self.all[index as usize].stream_left = STREAM;
        index
    }

    pub fn transfer(&mut self, from: u32, to: u32) {
        self.all[from as usize].count -= 1;
        self.all[from as usize].heir = Some(to);
        self.all[to as usize].count += 1;
    }

    /// Drops the groups that have no agents. One that all have left for a new group passes its fields
    /// on, so a target that is assigned in every frame needs no more searches than one that moves.
    pub fn drop_empty(&mut self) {
        for index in 1..self.all.len() {
            if self.all[index].count > 0 || self.all[index].target.is_none() {
                continue;
            }
            let old = std::mem::take(&mut self.all[index]);
            if self.by_point.get(&old.key) == Some(&(index as u32)) {
                self.by_point.remove(&old.key);
            }
            self.free.push(index as u32);
            if let Some(heir) = old.heir.map(|it| &mut self.all[it as usize])
                && heir.target.is_some()
                && heir.fields.is_empty()
                && old.is_streamed()
            {
                (heir.fields, heir.settled) = (old.fields, old.settled);
                (heir.epoch, heir.epoch_target) = (old.epoch, old.epoch_target);
            }
        }
    }

    /// `spread` gives the radius that a number of agents at rest need.
    pub fn pass_time(&mut self, seconds: f32, stage: &Stage, spread: impl Fn(u32) -> f32) {
        for group in &mut self.all {
            group.stream_left -= seconds;
            group.spread = spread(std::mem::take(&mut group.settled));
            if let Some(target) = group.target {
                group.fields.pass_time(seconds, stage, target);
                if target.distance(group.epoch_target) * stage.frame.voxel > NEW_TARGET {
                    group.renew();
                }
            }
        }
    }

    /// Drops the fields, and moves the targets into another map's space.
    pub fn carry(&mut self, carried: impl Fn(Vec3A) -> Vec3A) {
        for group in &mut self.all {
            (group.target, group.epoch_target) =
                (group.target.map(&carried), carried(group.epoch_target));
            group.fields = Fields::default();
        }
    }
}
