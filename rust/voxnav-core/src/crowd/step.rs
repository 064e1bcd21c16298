//! A crowd's part of a physics tick: it takes its map, shows its agents to everybody, and moves them.

use super::Crowd;
use super::member::{Footing, Member, Verdict};
use super::motion::{Scratch, Tick};
use super::stage::Stage;
use crate::agent::{LinkUser, ProximityGrid, RIGHT_OF_WAY_RANGE, Turn};
use crate::bake::LinkKind;
use crate::exec::for_each_chunk;
use crate::navmap::NavMap;
use crate::request::Outcome;

/// The number of agents in one thread's piece of work.
const CHUNK: usize = 256;
/// The agents are sorted by position after this many ticks.
const SORT_TICKS: u64 = 64;
/// The share of the floor, and of the air, that agents at rest fill.
const PACKING: (f32, f32) = (0.6, 0.4);

impl Crowd {
    pub(crate) fn has_map(&self) -> bool {
        self.stage.is_some()
    }

    /// Takes the map as it is now, or the reason why there will be none.
    pub(crate) fn enter(&mut self, nav_map: Result<Option<&NavMap>, Outcome>) {
        if matches!(nav_map, Ok(Some(_))) && self.stage.as_ref().is_some_and(Stage::is_current) {
            return;
        }
        let stage =
            nav_map.and_then(|it| it.map_or(Ok(None), |it| Stage::new(it, &self.params.settings)));
        self.refusal = stage.as_ref().err().cloned();
        let before = std::mem::replace(&mut self.stage, stage.ok().flatten());
        let Some(stage) = &self.stage else {
            return;
        };
        self.has_had_map = true;
        let old_frame = std::mem::replace(&mut self.frame, stage.frame);
        let motion = before
            .as_ref()
            .and_then(|it| stage.status.motion_since(&it.status));
        match before.filter(|it| it.status.bake == stage.status.bake) {
            Some(before) => self.has_new_ground |= !before.is_like(stage),
            None => {
                let motion = motion.unwrap_or_default().as_affine3a();
                let carried = |at| {
                    stage
                        .frame
                        .to_map(motion.transform_point3a(old_frame.to_world(at)))
                };
                self.groups.carry(carried);
                self.spawn
                    .iter_mut()
                    .for_each(|it| it.centre = carried(it.centre));
                for member in &mut self.members {
                    member.at = carried(
                        member
                            .link
                            .as_ref()
                            .filter(|_| member.is_in_link())
                            .map_or(member.at, |it| it.link.end),
                    );
                    member.unplace();
                }
            }
        }
    }

    /// Sorts the agents into a grid for this tick. Their peers' ids count from `first_id`.
    pub(crate) fn publish(&mut self, grid: &mut ProximityGrid, first_id: u32, seconds: f32) {
        self.ticks += 1;
        if self.ticks % SORT_TICKS == 2 && grid.order().len() == self.members.len() {
            self.sort_like(grid.order_mut());
        }
        self.groups.drop_empty();
        let Some(stage) = &self.stage else {
            return grid.clear();
        };
        let (model, members) = (self.params.model(first_id), &self.members);
        self.groups
            .pass_time(seconds, stage, |count| match model.is_walker {
                true => model.radius * (count as f32 / PACKING.0).sqrt(),
                false => model.radius * (count as f32 / PACKING.1).cbrt(),
            });
        if !self.params.avoids && !self.params.flocks() {
            return grid.clear();
        }
        let gap = (2.0 * RIGHT_OF_WAY_RANGE * model.radius).max(2.0 * self.params.speed * seconds);
        let range = (2.0 * model.radius + gap).max(0.05);
        let groups = &self.groups.all;
        grid.fill(
            members.len(),
            &model,
            if model.is_walker { range } else { 1.5 * range },
            |index| {
                members[index]
                    .footing
                    .is_placed()
                    .then(|| Member::centre(members[index].at, stage, &model))
            },
            |index| members[index].peer(stage, &model, &groups[members[index].group as usize]),
        );
    }

    /// Puts the agent at `order[index]` at each `index`. That uses `order` up.
    fn sort_like(&mut self, order: &mut [u32]) {
        for first in 0..order.len() {
            let mut index = first;
            loop {
                let source = std::mem::replace(&mut order[index], index as u32) as usize;
                if source == first || source == index {
                    break;
                }
                self.members.swap(index, source);
                index = source;
            }
        }
        for (index, member) in (0..).zip(&self.members) {
            self.indices[member.row as usize] = index;
        }
    }

    /// The agents that are at a link, each with its row as its key.
    pub(crate) fn link_users(&self, first_id: u32) -> impl Iterator<Item = LinkUser<u32>> {
        let model = self.params.model(first_id);
        self.at_links.iter().filter_map(move |&row| {
            let member = &self.members[*self.indices.get(row as usize)? as usize];
            let (stage, usage) = (self.stage.as_ref()?, member.link.as_ref()?);
            let mut peer = member.peer(stage, &model, &self.groups.all[member.group as usize]);
            peer.mask = model.mask;
            Some(LinkUser {
                key: row,
                peer,
                start: Member::centre(usage.link.start, stage, &model),
                end: Member::centre(usage.link.end, stage, &model),
                may_follow: usage.link.kind != LinkKind::Jump,
                turn: usage.turn?,
            })
        })
    }

    pub(crate) fn set_turn(&mut self, row: u32, turn: Turn) {
        if let Some(usage) = &mut self.members[self.indices[row as usize] as usize].link {
            usage.turn = Some(turn);
        }
    }

    /// Moves the agents. `grids[own_grid]` is the one that this crowd has just published.
    pub(crate) fn step(
        &mut self,
        grids: &[ProximityGrid],
        own_grid: usize,
        first_id: u32,
        seconds: f32,
    ) {
        if let Some(stage) = &self.stage {
            let groups = &self.groups.all;
            let tick = Tick {
                stage,
                params: &self.params,
                groups,
                model: self.params.model(first_id),
                seconds,
                number: self.ticks as u32,
                has_new_ground: std::mem::take(&mut self.has_new_ground),
                grids,
                own_grid,
                has_strangers: grids.iter().filter(|it| !it.is_empty()).count() > 1
                    || groups.iter().filter(|it| it.count > 0).nth(1).is_some(),
            };
            for_each_chunk(&mut self.members, CHUNK, |_, members| {
                let mut scratch = Scratch::default();
                members
                    .iter_mut()
                    .for_each(|member| member.tick(&tick, &mut scratch));
            });
        }
        self.take_stock();
    }

    /// Collects the agents that need more than their own tick.
    fn take_stock(&mut self) {
        self.waiting.clear();
        self.at_links.clear();
        let mut is_refused = false;
        for member in &mut self.members {
            let group = &mut self.groups.all[member.group as usize];
            group.settled += u32::from(member.right_of_way.stance.is_settled);
            if self.stage.is_none() {
                member.velocity = glam::Vec3A::ZERO;
                if self.refusal.is_some() && group.target.is_some() {
                    member.announce(Verdict::Failed);
                    is_refused = true;
                }
            }
            if member.wants_field || member.footing == Footing::Unplaced {
                self.waiting.push(member.row);
            }
            if member.link.is_some() {
                self.at_links.push(member.row);
            }
            if member.has_news {
                member.has_news = false;
                let id = self.ids[member.row as usize];
                match member.announced {
                    Some(Verdict::Arrived) => self.news.arrived.push(id),
                    Some(Verdict::Failed) => self.news.failed.push(id),
                    None => {}
                }
            }
        }
        // A map that has gone is no mistake: the level may be being replaced.
        let is_mistake = |it: &&Outcome| !(self.has_had_map && matches!(it, Outcome::NoMap(_)));
        let refusal = self
            .refusal
            .as_ref()
            .filter(|it| is_refused && is_mistake(it));
        if refusal != self.announced_refusal.as_ref() {
            (self.announced_refusal, self.news.refusal) = (refusal.cloned(), refusal.cloned());
        }
    }
}
