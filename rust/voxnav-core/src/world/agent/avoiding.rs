//! An agent among others: its input to avoidance, its turn at a link, and whether it is stuck.

use glam::{Vec3, Vec3A};

use super::AgentMut;
use crate::agent::{
    ASKING_RANGE, Avoider, Headway, Intent, LinkUser, Peer, RouteLink, Turn, stand_back,
};
use crate::bake::LinkKind;
use crate::world::{AgentEvent, Pose};

/// The speed that is assumed for an agent whose script doesn't say, in metres a second.
const UNKNOWN_SPEED: f32 = 0.5;

impl AgentMut<'_> {
    /// The agent's input to avoidance. `None` if its position or radius is not finite, which would
    /// spoil its neighbours' velocities.
    pub(in crate::world) fn avoider(&mut self, pose: Pose, seconds: f32) -> Option<Avoider> {
        self.keep_map(seconds);
        let (size, index) = (self.size(), self.body_surroundings());
        let (centre, tick) = (pose.position + size.centre_offset(), self.world.now.tick);
        let slot = &mut *self.slot;
        let around = &self.world.surroundings.all[index];
        let before = slot.last_seen.replace((around.to_map(centre), tick));
        // A teleport says nothing about the next tick.
        let observed = (before.filter(|(_, then)| then + 1 == tick))
            .map(|(before, _)| (centre - around.to_world(before)) / seconds)
            .filter(|moved| moved.length_squared() <= 4.0 * slot.velocity.length_squared());
        let (agent, params) = (&slot.agent, slot.params.avoidance?);
        let driver = slot.driver.as_ref().filter(|_| slot.is_driver_running);
        let desired = driver.map_or(slot.preferred_velocity, |it| it.desired_velocity());
        let route = agent.route().filter(|_| agent.has_target());
        let mut avoider = Avoider {
            centre,
            size,
            velocity: slot.velocity,
            wanted: slot.preferred_velocity,
            observed: observed.unwrap_or_default(),
            top_speed: driver.map_or(f32::INFINITY, |driver| driver.top_speed()),
            params,
            intent: Intent {
                velocity: Vec3A::from(desired * size.freedom()).clamp_length_max(params.max_speed),
                stalled: agent.headway.stalled,
                is_arrived: agent.has_target() && agent.is_finished(),
                is_returning: agent.has_arrived,
                is_patient: slot.params.blocking.block_after_duration,
                ..Intent::default()
            },
            goal: route.map(|route| route.end()),
            left: route.map_or(f32::INFINITY, |it| it.length_from(pose.position)),
            right_of_way: slot.right_of_way,
            is_in_link: agent.link().is_some(),
            map: Some(index),
        };
        if let Some((driver, limits)) = driver.and_then(|it| Some((it, it.flight_limits()?))) {
            avoider.widen_for_turns(limits.radius, driver.params.steering.min_speed);
        }
        (centre.is_finite() && size.radius.is_finite()).then_some(avoider)
    }

    /// The agent's place in the queue, if it is at a link or in one. An agent that must wait there
    /// stops. `id` is its index among the avoiders.
    pub(in crate::world) fn link_user(
        &mut self,
        avoider: &mut Avoider,
        id: usize,
    ) -> Option<LinkUser<usize>> {
        let (slot, size) = (&mut *self.slot, avoider.size);
        let (known, feet) = (slot.turn.take(), avoider.centre - size.centre_offset());
        let peer = Peer {
            mask: avoider.params.mask,
            ..avoider.peer(id as u32)
        };
        let user = |[start, end]: [Vec3A; 2], may_follow, turn| LinkUser {
            key: id,
            peer,
            start,
            end,
            may_follow,
            turn,
        };
        let ends_of = |link: RouteLink| {
            [link.start, link.end].map(|at| Vec3A::from(at + size.centre_offset()))
        };
        if let Some(link) = slot.agent.link() {
            return Some(user(
                ends_of(link),
                link.kind == LinkKind::Manual,
                Turn::Crossing,
            ));
        }
        let route = slot.agent.route().filter(|_| !slot.agent.is_finished());
        let range = ASKING_RANGE * size.radius + slot.params.following.path_desired_distance / 2.0;
        let Some((link, distance)) =
            route
                .and_then(|it| it.next_link_from(feet))
                .filter(|(link, distance)| {
                    *distance < range.max(0.1)
                        || known.is_some_and(|(ends, turn)| {
                            matches!(turn, Turn::Approaching { .. })
                                && ends[1].distance(ends_of(*link)[1]) <= size.radius
                        })
                })
        else {
            let (ends, turn) = known.filter(|_| !slot.agent.is_target_reached())?;
            return Some(user(
                ends,
                false,
                turn.after_landing(peer.centre.distance(ends[1]), size.radius)?,
            ));
        };
        let ends = ends_of(link);
        let known = known
            .filter(|it| it.0[1].distance(ends[1]) <= size.radius.max(0.1))
            .map(|it| it.1);
        let turn = known.filter(|it| it.is_waiting() || matches!(it, Turn::Approaching { .. }));
        let intent = &mut avoider.intent;
        match turn {
            Some(turn) if turn.is_waiting() => {
                intent.is_waiting = true;
                intent.retreat = stand_back(peer.centre, ends, size.radius, peer.freedom());
            }
            Some(Turn::Approaching { is_clear, .. }) => {
                (intent.is_urgent, intent.is_waiting) = (true, !is_clear && distance < size.radius);
            }
            // An agent that has only just come may get its turn at once, so it doesn't brake yet.
            _ => {}
        }
        Some(user(
            ends,
            link.kind == LinkKind::Manual,
            turn.unwrap_or_default(),
        ))
    }

    /// Whether the agent must not enter its next link yet.
    #[inline]
    pub(super) fn awaits_turn(&self) -> bool {
        self.slot.is_avoiding() && !self.slot.turn.is_some_and(|(_, turn)| turn.may_enter())
    }

    /// Times the agent's headway, and announces when it has become stuck.
    #[inline]
    pub(super) fn watch_headway(&mut self, seconds: f32) {
        let (size, slot) = (self.size(), &mut *self.slot);
        let is_avoiding = slot.is_avoiding();
        let speed = match slot.driver.as_ref().filter(|_| slot.is_driver_running) {
            Some(driver) => driver.params.steering.speed,
            None if is_avoiding => (slot.preferred_velocity * size.freedom()).length(),
            None => UNKNOWN_SPEED,
        };
        let (agent, stance) = (&mut slot.agent, slot.right_of_way.stance);
        let has_had_its_turn = is_avoiding && stance.is_settled && agent.has_arrived;
        // One that can't stop gets on as long as it flies, also away from its target.
        let flies_on = (slot.driver.as_ref()).is_some_and(|it| {
            it.params.steering.min_speed > 0.0
                && it.flight_limits().is_some()
                && it.velocity != Vec3::ZERO
        });
        if speed == 0.0 || flies_on || !agent.is_on_its_way() || has_had_its_turn {
            agent.headway = Headway::default();
        } else if !(is_avoiding && slot.turn.is_some_and(|(_, turn)| turn.is_waiting())) {
            let advance = std::mem::take(&mut agent.advance);
            agent
                .headway
                .record(advance, Headway::step(size.radius, speed), seconds);
        }
        agent.advance = 0.0;
        let (own, limit) = (agent.headway.stalled, slot.params.following.stuck_time);
        let still_for = if is_avoiding {
            own.min(stance.still_for)
        } else {
            own
        };
        // Once stuck, it stays so until it moves on itself.
        let is_stuck = limit > 0.0 && if slot.is_stuck { own } else { still_for } >= limit;
        if !std::mem::replace(&mut slot.is_stuck, is_stuck) && is_stuck {
            self.emit(AgentEvent::Stuck);
        }
    }
}
