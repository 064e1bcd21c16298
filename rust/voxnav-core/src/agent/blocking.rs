//! When a stopped agent starts to block other agents' paths, and when it stops blocking.

use glam::{DAffine3, Vec3};

use super::route::carried;
use crate::bake::{Collider, Shape};
use crate::map::{Effect, Obstacle};
use crate::request::BodySize;

/// How deep into a block a path may dip without entering it, as a share of the two radii.
const BRUSH: f32 = 0.02;

/// Times are in seconds, and speeds in metres a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlockingParams {
    pub block_after_duration: bool,
    pub time_to_block: f32,
    pub block_speed_threshold: f32,
    pub unblock_after_duration: bool,
    pub time_to_unblock: f32,
    pub distance_reduction_threshold: f32,
    pub unblock_at_speed: bool,
    pub unblock_speed_threshold: f32,
    /// The blocking value of the block, below 1.
    pub block_value: f32,
}

impl Default for BlockingParams {
    fn default() -> Self {
        Self {
            block_after_duration: false,
            time_to_block: 1.0,
            block_speed_threshold: 1.0,
            unblock_after_duration: true,
            time_to_unblock: 1.0,
            distance_reduction_threshold: 0.5,
            unblock_at_speed: true,
            unblock_speed_threshold: 1.0,
            block_value: 0.95,
        }
    }
}

/// The body of an agent that blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    /// A flyer's centre or a walker's feet.
    pub position: Vec3,
    pub size: BodySize,
}

impl Block {
    /// What the block puts on the map. `value` is below 1.
    pub fn obstacle(self, value: f32) -> Obstacle {
        let radius = f64::from(self.size.radius).max(1e-3);
        let shape = match self.size.is_walker() {
            true => Shape::Capsule {
                radius,
                height: f64::from(self.size.height).max(2.0 * radius),
            },
            false => Shape::Sphere { radius },
        };
        let centre = self.position + self.size.centre_offset();
        Obstacle {
            colliders: vec![Collider::new(
                shape,
                DAffine3::from_translation(centre.as_dvec3()),
            )],
            effect: Effect::plain(value),
            margin: 0.0,
        }
    }

    /// Whether two blocks are so alike that the map needs no update.
    pub fn stands_for(self, other: Self) -> bool {
        self.position.distance(other.position) + (self.size.radius - other.size.radius).abs()
            <= self.size.radius / 5.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum BlockState {
    Free { slow_for: f32 },
    Blocking { since_look: f32 },
}

impl Default for BlockState {
    fn default() -> Self {
        Self::Free { slow_for: 0.0 }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Blocking {
    state: BlockState,
    position: Option<Vec3>,
    /// The target's position when it was last new, or when blocking began.
    destination: Option<Vec3>,
}

impl Blocking {
    pub fn is_blocking(&self) -> bool {
        matches!(self.state, BlockState::Blocking { .. })
    }

    /// Stops blocking. The agent must be slow for the whole `time_to_block` before it blocks again.
    pub fn release(&mut self) {
        self.state = BlockState::default();
    }

    /// Stops blocking if the target is at least `far` from the destination.
    pub fn aim(&mut self, target: Vec3, far: f32) {
        if self
            .destination
            .is_none_or(|old| old.distance(target) >= far)
        {
            self.destination = Some(target);
            self.release();
        }
    }

    pub fn forget_destination(&mut self) {
        self.destination = None;
    }

    /// Measures a tick's movement, and returns whether a search for a better path is due.
    pub fn observe(
        &mut self,
        params: &BlockingParams,
        position: Vec3,
        target: Option<Vec3>,
        seconds: f32,
    ) -> bool {
        if !params.block_after_duration {
            *self = Self::default();
            return false;
        }
        let Some(before) = self.position.replace(position).filter(|_| seconds > 0.0) else {
            return false;
        };
        let speed = before.distance(position) / seconds;
        let is_fast = params.unblock_at_speed && speed > params.unblock_speed_threshold;
        match &mut self.state {
            // This also applies to a free agent. Otherwise, with the unblock threshold below the
            // block threshold, a speed between them would switch blocking on and off.
            _ if is_fast => self.release(),
            BlockState::Free { .. } if speed >= params.block_speed_threshold => self.release(),
            BlockState::Free { slow_for } => {
                *slow_for += seconds;
                if *slow_for >= params.time_to_block {
                    (self.state, self.destination) =
                        (BlockState::Blocking { since_look: 0.0 }, target);
                }
            }
            BlockState::Blocking { since_look } => {
                *since_look += seconds;
                if *since_look >= params.time_to_unblock {
                    *since_look = 0.0;
                    return params.unblock_after_duration;
                }
            }
        }
        false
    }

    pub fn carry(&mut self, motion: &DAffine3) {
        for point in self.position.iter_mut().chain(&mut self.destination) {
            *point = carried(motion, *point);
        }
    }
}

/// The point where an agent that follows `path` first enters one of `blocks`. The agent may leave,
/// or pass along, a block that it already overlaps.
pub(super) fn first_entry(agent: Block, path: &[Vec3], blocks: &[Block]) -> Option<Vec3> {
    let starts = [agent.position].into_iter().chain(path.iter().copied());
    starts.zip(path).find_map(|(from, to)| {
        let (direction, length) = (*to - from).normalize_and_length();
        let entries = blocks.iter().filter_map(|block| {
            let (offset, touching) = (block.position - from, block.size.radius + agent.size.radius);
            let along = offset.dot(direction);
            let aside = offset.length_squared() - along * along;
            if along <= 0.0 || aside >= touching * touching {
                return None;
            }
            let reach = touching.min(block.position.distance(agent.position)) - touching * BRUSH;
            (reach > 0.0 && aside < reach * reach).then(|| along - (reach * reach - aside).sqrt())
        });
        let first = entries.fold(f32::INFINITY, f32::min);
        (first < length).then(|| from + direction * first.max(0.0))
    })
}
