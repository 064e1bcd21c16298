//! Takes a driven agent along with a map that moves, or with the platform that it stands on.
//!
//! Steering and avoidance work with velocities relative to the carrier. Before them, a body that physics
//! doesn't move is put where the carrier has taken it. A rigid body gets the carrier's velocity on top of its
//! own. The engine has already moved a child of the carrier. That suits any body but a rigid one, which it moves
//! only in some ticks, so that is put back.

use glam::{DAffine3, Quat, Vec3};

use super::AgentMut;
use super::ride::Ride;
use crate::agent::steering::{BodyKind, Gait, Move};
use crate::world::AgentEvent;

/// A carrier that is faster than this, in metres a second, was teleported.
const TELEPORT_SPEED: f32 = 300.0;
/// The share of its lag behind its carrier that a rigid body makes up in a tick.
const CATCH_UP: f32 = 0.3;
/// An agent rides a map until it is this many voxels outside it, as in a jump.
const OUTSIDE: f32 = 8.0;

impl AgentMut<'_> {
    /// The agent's turn before steering, while any carrier is under way.
    pub(in crate::world) fn ride(&mut self, seconds: f32) {
        let before = self.slot.ride.take().map(|it| *it).unwrap_or_default();
        let Some(position) = self.pose().map(|it| it.position).filter(|_| seconds > 0.0) else {
            return;
        };
        let mut ride = Ride {
            last_velocity: before.velocity,
            ..Ride::default()
        };
        let carrier = self.carrier(before.last.unwrap_or(position), position, seconds);
        if let Some(((motion, is_on_platform), last)) = carrier.zip(before.last)
            && let Some(body) = self.host.body_state(self.key, position)
        {
            let shift =
                |at: Vec3| (motion.transform_point3(at.as_dvec3()) - at.as_dvec3()).as_vec3();
            let own = body
                .velocity
                .filter(|_| body.kind == BodyKind::Rigid)
                .unwrap_or_default();
            let moved = position - last - own * seconds;
            let is_left_behind = moved.distance(shift(last)) > moved.length();
            (ride.is_carried, ride.is_on_platform) = (true, is_on_platform);
            let listed = &mut self.world.carriers.with_characters;
            if body.kind == BodyKind::Character && !is_on_platform {
                listed.extend(self.slot.map.filter(|it| !listed.contains(it)));
            }
            let turn = motion
                .to_scale_rotation_translation()
                .1
                .as_quat()
                .normalize();
            let turns = (self.slot.driver.as_ref()).is_some_and(|it| it.params.turning.is_some());
            let by = |offset: Vec3, turn: Option<Quat>| {
                AgentEvent::Move(Move {
                    pivot: position,
                    velocity: offset / seconds,
                    gait: Gait::Riding,
                    turn: body.rotation.zip(turn).map(|(own, turn)| (own, turn * own)),
                    seconds,
                    is_riding: true,
                })
            };
            match body.kind {
                _ if shift(position).length() > TELEPORT_SPEED * seconds => {}
                BodyKind::Rigid => {
                    let back = motion
                        .inverse()
                        .transform_point3(position.as_dvec3())
                        .as_vec3();
                    let at = if is_left_behind { position } else { back };
                    ride.lag = before.lag + shift(last) - before.velocity * seconds;
                    (ride.velocity, ride.turn) =
                        ((shift(at) + CATCH_UP * ride.lag) / seconds, turn);
                    if !is_left_behind && shift(last) != Vec3::ZERO {
                        self.emit(by(back - position, Some(turn.inverse())));
                    }
                }
                _ if is_left_behind => self.emit(by(shift(position), turns.then_some(turn))),
                _ => {}
            }
        }
        if carrier.is_some() || ride.last_velocity != Vec3::ZERO {
            ride.last = carrier.map(|_| position);
            (self.slot.ride, self.slot.cruise) = (Some(Box::new(ride)), None);
        }
    }

    /// The agent's turn after all bodies have moved.
    pub(in crate::world) fn note_ride(&mut self) {
        if self.slot.ride.as_ref().is_some_and(|it| it.last.is_some()) {
            let position = self.pose().map(|it| it.position);
            self.slot
                .ride
                .iter_mut()
                .for_each(|it| (it.last, it.is_due) = (position, true));
        }
    }

    /// Whether the agent's map has moved on, and has yet to take the agent along. Its path and its target have
    /// gone ahead, so its place along them can't be judged.
    #[inline]
    pub(super) fn awaits_ride(&self, position: Vec3) -> bool {
        (self.slot.ride.as_ref()).is_some_and(|it| it.is_due && it.last == Some(position))
            && self.is_driven()
            && (self.world.carriers).has_moved(self.slot.map, &self.world.maps)
    }

    /// The motion of what carries the agent, and whether that is a platform. Also moves the path with its carriers.
    fn carrier(&mut self, last: Vec3, position: Vec3, seconds: f32) -> Option<(DAffine3, bool)> {
        self.keep_map(seconds);
        self.watch_map();
        let (is_walker, index) = (self.size().is_walker(), self.body_surroundings());
        let (slot, carriers) = (&mut *self.slot, &self.world.carriers);
        let map = carriers.map(slot.map).map(|it| it.motion);
        // A platform that only goes along with the map is none.
        let platforms = carriers.platforms(slot.scene).filter(|it| {
            is_walker && map.is_none_or(|map| !map.abs_diff_eq(it.carrier.motion, 1e-4))
        });
        let under = |feet| {
            platforms
                .clone()
                .find(|it| it.held(feet))
                .map(|it| it.carrier.motion)
        };
        let platform = under(last).filter(|_| slot.agent.link().is_none());
        if platform.is_some() || slot.agent.route().is_some_and(|it| it.has_links()) {
            // The path has moved with the map already.
            let back = map.unwrap_or(DAffine3::IDENTITY).inverse();
            slot.agent.carry_on_platforms(|point| {
                let before = back.transform_point3(point.as_dvec3());
                Some(under(before.as_vec3())?.transform_point3(before).as_vec3())
            });
        }
        let is_aboard = |_: &_| self.world.surroundings.all[index].overshoot(position) < OUTSIDE;
        (platform.map(|it| (it, true))).or(map.filter(is_aboard).map(|it| (it, false)))
    }
}
