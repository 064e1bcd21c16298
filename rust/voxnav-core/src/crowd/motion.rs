//! One agent's tick.

use arrayvec::ArrayVec;
use glam::Vec3A;

use super::member::{Aim, Footing, Member, Verdict};
use super::stage::Stage;
use super::targets::Group;
use super::walls::Walls;
use super::{CrowdParams, steering};
use crate::agent::steering::{LinkTraversal, TraversalSpeed};
use crate::agent::{
    AvoidanceParams, Headway, Intent, Near, Peer, ProximityGrid, RIGHT_OF_WAY_RANGE, RightOfWay,
    Turn, right_of,
};
use crate::request::BodySize;

/// The most neighbours that an agent heeds. Only agents that overlap have more within touching range.
const MOST_NEAR: usize = 48;
/// Seconds for which an agent looks ahead for those who cross its way.
const LOOK_AHEAD: f32 = 0.3;
/// The longest step, in voxels. A cell knows of no walls that are much farther away.
const LONGEST_STEP: f32 = 3.0;
/// The speed at which an agent with a lower one may still make way, in metres a second.
const LEAST_DODGE: f32 = 1.0;
/// The share of the way to its direction of travel that an agent turns in each of its radii.
const TURN_RATE: f32 = 0.7;
/// Seconds over which an agent judges how crowded it is.
const CROWDING_TIME: f32 = 1.0;
/// An agent flocks again after this many ticks.
const FLOCK_TICKS: u32 = 8;
/// For drops and jumps, in metres a second squared.
const GRAVITY: f32 = 9.8;

/// What all agents of a crowd read in one tick.
pub(super) struct Tick<'a> {
    pub stage: &'a Stage,
    pub params: &'a CrowdParams,
    pub groups: &'a [Group],
    /// A peer with all that the agents have in common. Its id is that of the first row.
    pub model: Peer,
    pub seconds: f32,
    pub number: u32,
    pub has_new_ground: bool,
    /// Everybody in the scene, and which of the grids is this crowd's.
    pub grids: &'a [ProximityGrid],
    pub own_grid: usize,
    /// Whether there is anybody with another target.
    pub has_strangers: bool,
}

/// Memory that one agent after another uses.
#[derive(Default)]
pub(super) struct Scratch<'a> {
    near: ArrayVec<Near<'a>, MOST_NEAR>,
    walls: Walls,
}

impl CrowdParams {
    pub(super) fn model(&self, first_id: u32) -> Peer {
        let size = BodySize::of(&self.settings);
        Peer {
            radius: size.radius,
            half_height: size.height / 2.0,
            layers: if self.avoids { self.layers } else { 0 },
            mask: if self.avoids { self.mask } else { 0 },
            priority: AvoidanceParams::default().priority,
            id: first_id,
            is_walker: size.is_walker(),
            ..Peer::default()
        }
    }
}

impl Member {
    #[inline]
    pub(super) fn centre(at: Vec3A, stage: &Stage, model: &Peer) -> Vec3A {
        stage.frame.to_world(at)
            + Vec3A::Y
                * if model.is_walker {
                    model.half_height
                } else {
                    0.0
                }
    }

    #[inline]
    pub(super) fn peer(&self, stage: &Stage, model: &Peer, group: &Group) -> Peer {
        let goal = self.dead_end.map(Vec3A::from).or(group.target);
        Peer {
            centre: Self::centre(self.at, stage, model),
            velocity: self.velocity,
            heading: self.heading,
            goal: goal.map_or(Vec3A::INFINITY, |it| stage.frame.to_world(it)),
            stance: self.right_of_way.stance,
            left: self.left,
            mask: if self.is_in_link() { 0 } else { model.mask },
            id: model.id + self.row,
            ..*model
        }
    }

    #[inline]
    pub(super) fn tick<'a>(&mut self, tick: &Tick<'a>, scratch: &mut Scratch<'a>) {
        let Tick {
            stage,
            params,
            seconds,
            ..
        } = *tick;
        let group = &tick.groups[self.group as usize];
        if tick.has_new_ground {
            stage.refoot(self);
        }
        if std::mem::replace(&mut self.epoch, group.epoch) != group.epoch {
            self.announced = None;
            self.set_out();
        }
        let speed = if self.speed < 0.0 {
            params.speed
        } else {
            self.speed
        };
        if self.footing == Footing::Stranded {
            self.velocity = Vec3A::ZERO;
            self.announce(Verdict::Failed);
        }
        if !self.footing.is_placed() || self.link.is_some() && self.take_link(tick, speed) {
            return;
        }
        let mut intent = self.intend(group, (stage, params), speed, seconds);
        let top_speed = (speed.max(LEAST_DODGE).max(self.velocity.length()))
            .min(LONGEST_STEP * stage.frame.voxel / seconds);
        scratch.walls.find(
            self,
            stage,
            top_speed * seconds / stage.frame.voxel,
            seconds,
        );
        // An aim may lie just behind a corner. The agent's true way is then along the wall.
        let slid = scratch.walls.slide(intent.velocity);
        if slid != intent.velocity && slid.length_squared() > 1e-4 {
            self.heading = slid.normalize();
            intent.velocity = (4.0 * slid).clamp_length_max(intent.velocity.length());
        }
        let agent = self.peer(stage, &tick.model, group);
        scratch.find_neighbours(&agent, top_speed, self.right_of_way.pressure(), tick);
        let Scratch { near, walls } = scratch;

        if tick.has_strangers && near.iter().any(|it| stands_on_goal(it, &agent)) {
            (intent.is_arrived, intent.velocity) = (true, Vec3A::ZERO);
        }
        let ease = 1.0 - self.right_of_way.pressure();
        let mut wanted = intent.velocity;
        if params.flocks() && !agent.stance.is_settled {
            if self
                .row
                .wrapping_add(tick.number)
                .is_multiple_of(FLOCK_TICKS)
            {
                self.flocking = steering::flock(&agent, &tick.grids[tick.own_grid], params, speed);
            }
            // The flock lets go where the way is tight.
            let pull = self.flocking * if walls.limits.is_empty() { ease } else { 0.0 };
            wanted = (self.heading + pull).normalize_or_zero() * wanted.length();
        }
        wanted = steering::sidestep(&agent, wanted, near, ease, self.crowding);
        wanted = (self.right_of_way)
            .decide(&agent, &intent, wanted, near, seconds, |it| walls.slide(it));
        let change =
            wanted.clamp_length_max(speed.max(LEAST_DODGE)) - self.velocity * agent.freedom();
        let mut velocity = self.velocity * agent.freedom()
            + change.clamp_length_max(params.acceleration * seconds);
        velocity += walls.way_out;
        velocity = steering::keep_apart(
            &agent,
            velocity.clamp_length_max(top_speed),
            near,
            walls,
            seconds,
        );

        let before = self.at;
        if velocity != Vec3A::ZERO {
            self.advance(stage.frame.map_from_world * velocity * seconds, stage);
        }
        // An agent that the floor has stopped has no velocity.
        self.velocity = if self.at == before {
            Vec3A::ZERO
        } else {
            velocity
        };
        let slowed = 1.0 - self.velocity.dot(self.heading) / speed.max(0.1);
        let crowding = if near.len() < 2 {
            0.0
        } else {
            (2.0 * slowed).clamp(0.0, 1.0)
        };
        self.crowding += (crowding - self.crowding) * (seconds / CROWDING_TIME).min(1.0);
        self.face(agent.radius, seconds);
        self.judge(&agent, &intent, speed, seconds);
    }

    /// Faces the way that it moves. An agent that is jostled keeps facing its own way.
    #[inline]
    fn face(&mut self, radius: f32, seconds: f32) {
        let way = self.velocity + self.heading * LEAST_DODGE;
        let share = TURN_RATE * self.velocity.length() * seconds / radius.max(0.2);
        if share > 0.0 && !self.right_of_way.stance.is_settled {
            let way = way.normalize_or_zero();
            // Straight behind, there would be no side to turn to.
            let way = if way.dot(self.facing) < -0.9 {
                right_of(self.facing)
            } else {
                way
            };
            self.facing = self
                .facing
                .lerp(way, share.min(0.5))
                .normalize_or(self.facing);
        }
    }

    /// Measures its headway, and announces its arrival. `before` is how it began the tick.
    #[inline]
    fn judge(&mut self, before: &Peer, intent: &Intent, speed: f32, seconds: f32) {
        let is_settled = self.right_of_way.stance.is_settled;
        if is_settled || intent.is_waiting || intent.velocity == Vec3A::ZERO {
            self.headway = Headway::default();
        } else {
            let advance = self.velocity.dot(self.heading) * seconds;
            self.headway
                .record(advance, Headway::step(before.radius, speed), seconds);
        }
        if is_settled && self.dead_end.is_none() {
            self.announce(Verdict::Arrived);
        }
        self.has_rested |= is_settled;
    }

    /// Enters its link when it may, and moves through it. Returns whether it is in the link.
    fn take_link(&mut self, tick: &Tick, speed: f32) -> bool {
        let (Some(usage), frame) = (&mut self.link, tick.stage.frame) else {
            return false;
        };

        let metres = |at: Vec3A| glam::Vec3::from(at * frame.voxel);
        let link = frame.in_metres(&usage.link);
        if let Some(turn @ Turn::Leaving(_)) = usage.turn {
            let leaving = turn.after_landing(link.end.distance(metres(self.at)), tick.model.radius);
            self.link.take_if(|_| leaving.is_none());
            return false;
        } else if usage.traversal.is_none() {
            let nearness = (tick.model.radius / 2.0)
                .max(1.5 * speed * tick.seconds)
                .max(0.05);
            if !usage.turn.is_some_and(Turn::may_enter)
                || link.start.distance(metres(self.at)) > nearness
            {
                return false;
            }
            (usage.turn, self.right_of_way) = (Some(Turn::Crossing), RightOfWay::alighting());
        }
        let pace = TraversalSpeed {
            speed,
            gravity: GRAVITY,
            travel_cost: usage.link.rate,
        };
        let traversal = usage.traversal.get_or_insert_with(|| {
            LinkTraversal::begin(&link, metres(self.at), tick.stage.trajectory(&usage.link))
        });
        let (next, is_over) = traversal.advance(&link, pace, tick.seconds);
        let next = Vec3A::from(next) / frame.voxel;
        self.velocity = frame.world_from_map.matrix3 * (next - self.at) / tick.seconds;
        self.at = next;
        if is_over {
            self.velocity = (self.velocity * tick.model.freedom()).clamp_length_max(speed);
            (usage.traversal, usage.turn) = (None, Some(Turn::Leaving(0.0)));
            (self.aim, self.aim_in) = (Aim::Nothing, 0.0);
            tick.stage.refoot(self);
        }
        self.face(tick.model.radius, tick.seconds);
        true
    }
}

/// Whether an agent is up against somebody who stands on its goal, such as the player that it chases.
fn stands_on_goal(near: &Near, agent: &Peer) -> bool {
    let (other, offset) = (near.peer, near.peer.centre - agent.goal);
    near.gap < agent.radius
        && other.heading == Vec3A::ZERO
        && !agent.shares_goal_with(other)
        && offset.with_y(0.0).length() < other.radius
        && offset.y.abs() < other.radius + other.half_height
}

impl<'a> Scratch<'a> {
    #[inline]
    fn find_neighbours(&mut self, agent: &Peer, top_speed: f32, pressure: f32, tick: &Tick<'a>) {
        let least = (2.0 * RIGHT_OF_WAY_RANGE * agent.radius).max(2.0 * top_speed * tick.seconds);
        let looks_ahead = tick.has_strangers && pressure < 0.5 && agent.heading != Vec3A::ZERO;
        let far = looks_ahead.then(|| least.max(agent.velocity.length() * LOOK_AHEAD));
        for gap in far.into_iter().chain([least]) {
            self.near.clear();
            for grid in tick.grids {
                grid.for_each_near(agent, gap, |other| {
                    let matters = gap == least
                        || other.heading.dot(agent.heading) < 0.7
                        || other.centre.distance_squared(agent.centre)
                            < (least + agent.radius + other.radius).powi(2);
                    if matters && self.near.len() < MOST_NEAR {
                        self.near.push(Near::new(agent, other));
                    }
                    self.near.len() < MOST_NEAR
                });
            }
            if self.near.len() < MOST_NEAR {
                return;
            }
        }
    }
}
