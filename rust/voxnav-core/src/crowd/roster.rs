//! A crowd's data, and how agents join it, leave it and get their orders.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::member::{Aim, Member};
use super::spawning::Spawn;
use super::stage::{Frame, Stage};
use super::targets::Groups;
use super::{CrowdError, CrowdParams, MOST_AGENTS};
use crate::request::{BodySize, Outcome};
use crate::voxel::box_coords;

/// The distance between agents that are added round a point, in their radii.
const SPACING: f32 = 2.6;

pub type AgentId = i64;

/// What a crowd has to tell its host.
#[derive(Default)]
pub struct News {
    pub arrived: Vec<AgentId>,
    pub failed: Vec<AgentId>,
    /// Why no agent can move.
    pub refusal: Option<Outcome>,
}

pub struct Crowd {
    pub(super) params: CrowdParams,
    /// Sorted by position from time to time, so that neighbours are near in memory.
    pub(super) members: Vec<Member>,
    /// For each row: its agent's id, and that agent's index in `members`.
    pub(super) ids: Vec<AgentId>,
    pub(super) indices: Vec<u32>,
    rows: FxHashMap<AgentId, u32>,
    last_id: AgentId,
    pub(super) groups: Groups,

    pub(super) stage: Option<Stage>,
    /// That of the last stage. It stays while there is no map.
    pub(super) frame: Frame,
    /// Whether the map has changed since the agents last found their footing.
    pub(super) has_new_ground: bool,
    /// Why there is no stage, and the last such reason that was passed on.
    pub(super) refusal: Option<Outcome>,
    pub(super) announced_refusal: Option<Outcome>,
    pub(super) has_had_map: bool,
    pub(super) news: News,
    pub(super) spawn: Option<Spawn>,

    /// The rows of the agents that wait for [`Self::plan`], and of those that are at a link.
    pub(super) waiting: Vec<u32>,
    pub(super) at_links: Vec<u32>,
    pub(super) ticks: u64,
}

impl Default for Crowd {
    fn default() -> Self {
        Self {
            params: CrowdParams::default(),
            members: Vec::new(),
            ids: Vec::new(),
            indices: Vec::new(),
            rows: FxHashMap::default(),
            last_id: 0,
            groups: Groups::default(),
            stage: None,
            frame: Frame::WORLD,
            has_new_ground: false,
            refusal: None,
            announced_refusal: None,
            has_had_map: false,
            news: News::default(),
            spawn: None,
            waiting: Vec::new(),
            at_links: Vec::new(),
            ticks: 0,
        }
    }
}

impl Crowd {
    pub fn params(&self) -> &CrowdParams {
        &self.params
    }

    pub fn set_params(&mut self, params: CrowdParams) {
        if std::mem::replace(&mut self.params, params).settings != params.settings {
            self.leave_map();
        }
    }

    /// The next stage will be taken for another map's.
    pub(crate) fn leave_map(&mut self) {
        (self.stage, self.refusal) = (None, None);
        self.spawn.iter_mut().for_each(|it| it.field = None);
    }

    /// Adds all, or none if they are too many. The positions must be finite. Returns the first id,
    /// which the others follow.
    pub fn add(
        &mut self,
        positions: impl ExactSizeIterator<Item = Vec3>,
    ) -> Result<AgentId, CrowdError> {
        let (total, first) = (self.members.len() + positions.len(), self.last_id + 1);
        if total > MOST_AGENTS {
            return Err(CrowdError::TooMany(total));
        }
        self.members.reserve(positions.len());
        for position in positions {
            let row = self.ids.len() as u32;
            self.last_id += 1;
            self.members
                .push(Member::new(self.frame.to_map(position), row));
            self.ids.push(self.last_id);
            self.indices.push(row);
            self.rows.insert(self.last_id, row);
            self.groups.all[0].count += 1;
        }
        Ok(first)
    }

    /// Adds agents in a disc or a ball about a point, with a little room between them. Those that
    /// would be cut off from the point are put nearer to it.
    pub fn add_round(&mut self, centre: Vec3, count: usize) -> Result<AgentId, CrowdError> {
        let size = BodySize::of(&self.params.settings);
        let side = (count as f32).powf(if size.is_walker() {
            1.0 / 2.0
        } else {
            1.0 / 3.0
        });
        let half = (size.freedom() * (0.63 * side + 1.0)).as_ivec3();
        let mut places: Vec<_> = box_coords(-half, half).collect();
        places.sort_by_key(|it| it.length_squared());
        let spacing = SPACING * size.radius.max(0.01);
        let first = self.add(
            places
                .into_iter()
                .take(count)
                .map(|it| centre + it.as_vec3() * spacing),
        )?;
        let added = self.members.iter_mut().rev().take(count);
        added.for_each(|member| member.is_spawning = true);
        self.spawn = Some(Spawn {
            centre: self.frame.to_map(centre),
            field: None,
        });
        Ok(first)
    }

    /// The agent in the last row takes the removed one's row.
    pub fn remove(&mut self, id: AgentId) -> Result<(), CrowdError> {
        let row = self.row_of(id)?;
        let index = self.indices[row] as usize;
        let gone = self.members.swap_remove(index);
        self.groups.all[gone.group as usize].count -= 1;
        if let Some(moved) = self.members.get(index) {
            self.indices[moved.row as usize] = index as u32;
        }
        self.rows.remove(&self.ids.swap_remove(row));
        self.indices.swap_remove(row);
        if let Some(moved) = self.ids.get(row) {
            self.rows.insert(*moved, row as u32);
            self.members[self.indices[row] as usize].row = row as u32;
        }
        Ok(())
    }

    /// Removes every agent, and frees their memory.
    pub fn clear(&mut self) {
        (self.members, self.ids, self.indices, self.rows) = Default::default();
        (self.waiting, self.at_links) = Default::default();
        self.groups.all.iter_mut().for_each(|group| group.count = 0);
    }

    /// An agent's place in the order of [`Self::ids`].
    pub fn row_of(&self, id: AgentId) -> Result<usize, CrowdError> {
        match self.rows.get(&id) {
            Some(row) => Ok(*row as usize),
            None if (1..=self.last_id).contains(&id) => Err(CrowdError::Removed(id)),
            None => Err(CrowdError::Unknown(id)),
        }
    }

    fn member_mut(&mut self, id: AgentId) -> Result<&mut Member, CrowdError> {
        let index = self.indices[self.row_of(id)?];
        Ok(&mut self.members[index as usize])
    }

    pub fn teleport(&mut self, id: AgentId, position: Vec3) -> Result<(), CrowdError> {
        let (at, member) = (self.frame.to_map(position), self.member_mut(id)?);
        *member = Member {
            group: member.group,
            speed: member.speed,
            facing: member.facing,
            ..Member::new(at, member.row)
        };
        Ok(())
    }

    /// Adds to an agent's velocity. It loses that again at its acceleration.
    pub fn push(&mut self, id: AgentId, velocity: Vec3) -> Result<(), CrowdError> {
        self.member_mut(id)?.velocity += glam::Vec3A::from(velocity);
        Ok(())
    }

    /// `None` for the crowd's speed.
    pub fn set_speed(&mut self, id: AgentId, speed: Option<f32>) -> Result<(), CrowdError> {
        self.member_mut(id)?.speed = speed.unwrap_or(-1.0);
        Ok(())
    }

    /// Gives an agent a target of its own, or with `None` the crowd's.
    pub fn set_agent_target(&mut self, id: AgentId, point: Option<Vec3>) -> Result<(), CrowdError> {
        let index = self.indices[self.row_of(id)?] as usize;
        let member = &mut self.members[index];
        let is_order = member.group == 0 || !self.groups.all[member.group as usize].is_streamed();
        let group = point.map_or(0, |point| {
            self.groups.for_point(point, self.frame.to_map(point))
        });
        self.groups
            .transfer(std::mem::replace(&mut member.group, group), group);
        if is_order || point.is_none() {
            member.announced = None;
            member.take_order();
        }
        Ok(())
    }

    /// The target of the agents that have none of their own.
    pub fn target(&self) -> Option<Vec3> {
        Some(self.frame.to_world(self.groups.all[0].target?).into())
    }

    /// Assigns that target. If the level moves, the target moves with it.
    pub fn set_target(&mut self, point: Option<Vec3>) {
        if self
            .groups
            .assign_own(point.map(|it| self.frame.to_map(it)))
        {
            let own = self.members.iter_mut().filter(|it| it.group == 0);
            own.for_each(Member::take_order);
        }
    }

    /// Follows a target that moves by itself.
    pub fn move_target(&mut self, point: Vec3) {
        self.groups.all[0].target = Some(self.frame.to_map(point));
    }

    /// What has happened since the last call, if anything has.
    pub(crate) fn take_news(&mut self) -> Option<News> {
        let news = std::mem::take(&mut self.news);
        (!news.arrived.is_empty() || !news.failed.is_empty() || news.refusal.is_some())
            .then_some(news)
    }

    /// The memory of the agents and their fields, in bytes.
    pub fn memory_bytes(&self) -> usize {
        let of_group =
            |group: &super::targets::Group| size_of_val(group) + group.fields.memory_bytes();
        self.members.capacity() * size_of::<Member>()
            + self.ids.capacity() * 8
            + self.rows.capacity() * 17
            + (self.indices.capacity() + self.waiting.capacity()) * 4
            + self.groups.all.iter().map(of_group).sum::<usize>()
    }
}

impl Member {
    fn take_order(&mut self) {
        if !self.is_in_link() {
            (self.aim, self.link) = (Aim::Nothing, None);
        }
        (self.aim_in, self.has_rested, self.dead_end) = (0.0, false, None);
        (self.headway, self.right_of_way) = Default::default();
    }
}
