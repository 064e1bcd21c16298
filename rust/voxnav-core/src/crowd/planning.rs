//! A crowd's searches, which share the frame's budget: placing agents, and growing their fields.

use glam::Vec3A;

use super::Crowd;
use super::fields::{Allowance, Need};
use super::member::{Footing, Verdict};
use crate::flow::Growth;
use crate::voxel::MapPoint;

/// The number of agents between reads of the clock.
const STRIDE: usize = 8;
/// Seconds after which an agent that has no way looks for one again.
const RETRY_AFTER: f32 = 1.0;

impl Crowd {
    /// Whether [`Self::plan`] has anything to do.
    pub(crate) fn has_waiting(&self) -> bool {
        !self.waiting.is_empty() && self.stage.is_some()
    }

    /// Serves the agents that wait, for as long as `has_time`. With no such limit it serves them all.
    pub(crate) fn plan(&mut self, has_time: Option<&dyn Fn() -> bool>) {
        let allowance = Allowance {
            has_time: has_time.unwrap_or(&|| true),
            is_unlimited: has_time.is_none(),
        };
        self.spawn
            .take_if(|_| !self.members.iter().any(|it| it.is_spawning));
        self.measure_groups();
        let Some(stage) = &self.stage else {
            return;
        };
        let (settings, mut paused) = (&self.params.settings, None);
        // Each call starts elsewhere, so that a group with a long search doesn't hold up the others.
        let first = (self.ticks as usize).wrapping_mul(0x9e37_79b9) % self.waiting.len().max(1);
        self.waiting.rotate_left(first);
        for (count, row) in self.waiting.drain(..).enumerate() {
            if count % STRIDE == STRIDE - 1 && !(allowance.has_time)() {
                break;
            }
            // A script may have removed agents since the tick.
            let Some(index) = self.indices.get(row as usize) else {
                continue;
            };
            let member = &mut self.members[*index as usize];
            if member.footing == Footing::Unplaced {
                match self.spawn.as_mut().filter(|_| member.is_spawning) {
                    Some(spawn) => spawn.place(member, stage, settings, allowance.has_time),
                    None if stage.lead_out(member, settings) => {}
                    None => stage.place(member, settings),
                }
                member.wants_field = member.footing.is_placed() && !member.is_in_link();
            }
            let group = &mut self.groups.all[member.group as usize];
            let Some(target) = group
                .target
                .filter(|_| member.wants_field && paused != Some(member.group))
            else {
                continue;
            };
            let need = Need {
                stage,
                settings,
                target,
                bounds: group.bounds.unwrap_or((member.at, member.at)),
            };
            match group.fields.serve(MapPoint(member.at), &need, &allowance) {
                Growth::Paused if (allowance.has_time)() => paused = Some(member.group),
                Growth::Paused => break,
                Growth::Covered => (member.wants_field, member.aim_in) = (false, 0.0),
                Growth::CutOff | Growth::Nowhere => {
                    (member.wants_field, member.aim_in) = (false, RETRY_AFTER);
                    member.lose_way(Verdict::Failed);
                }
            }
        }
    }

    /// Measures the box round each group that is about to begin a field.
    fn measure_groups(&mut self) {
        let groups = &mut self.groups.all;
        let begins = |row: &u32| {
            let index = self.indices.get(*row as usize);
            index.is_some_and(|it| {
                groups[self.members[*it as usize].group as usize]
                    .fields
                    .will_begin()
            })
        };
        if self.waiting.iter().any(begins) {
            groups.iter_mut().for_each(|group| group.bounds = None);
            for member in &self.members {
                let (bounds, at) = (&mut groups[member.group as usize].bounds, member.at);
                let grown = |(low, high): (Vec3A, Vec3A)| (low.min(at), high.max(at));
                *bounds = Some(bounds.map_or((at, at), grown));
            }
        }
    }
}
