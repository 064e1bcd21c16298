//! Where a crowd's agent wants to go: its aim from the flow field, and when it has arrived.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::CrowdParams;
use super::member::{Aim, Footing, LinkUse, Member, Verdict};
use super::stage::Stage;
use super::targets::Group;
use crate::agent::{ASKING_RANGE, Intent, Turn, stand_back};
use crate::floor::Keep;
use crate::request::BodySize;
use crate::voxel::MapPoint;

/// Seconds between an agent's looks at its field. A walker also looks in each new cell.
const AIM_INTERVAL: f32 = 0.25;
/// Seconds between its looks while the field doesn't reach it.
const WAIT_INTERVAL: f32 = 0.1;
/// An agent that is this near a corner, in voxels, looks for the next.
const AT_CORNER: f32 = 0.3;
/// How far an agent in a crowd swings wide of a corner: in radians, and as a share of the room there.
const WIDEST_SWING: (f32, f32) = (0.9, 0.6);
/// An aim within this many voxels is near.
const NEAR_AIM: f32 = 12.0;
/// How far past a corner a flyer may swing, in metres.
const CORNER_ROOM: f32 = 0.05;
/// The least distance at which an agent is at its target, in metres.
const LEAST_DESIRED_DISTANCE: f32 = 0.02;

impl Member {
    pub(super) fn lose_way(&mut self, verdict: Verdict) {
        if !self.is_in_link() {
            (self.aim, self.link) = (Aim::Nothing, None);
            self.announce(verdict);
        }
    }

    /// Reads the field again.
    fn take_aim(&mut self, group: &Group, target: Vec3A, stage: &Stage, params: &CrowdParams) {
        let cell = match self.footing {
            Footing::Standing(cell) => stage.floors.as_ref().map(|floors| (floors, cell)),
            _ => None,
        };
        let guidance;
        (guidance, self.wants_field) = group.fields.guide(MapPoint(self.at), cell);
        let interval = if self.wants_field {
            WAIT_INTERVAL
        } else {
            AIM_INTERVAL
        };
        self.aim_in = interval * (0.6 + 0.4 * self.phase());
        let Some((guidance, field_target)) = guidance else {
            return;
        };
        let sink = guidance.sink;
        // A field that is about to be replaced may be for a target that has been given up.
        let is_for_target = !self.wants_field || field_target == target;
        // A walker's body reaches up from its feet.
        let height = BodySize::of(&params.settings).height / stage.frame.voxel;
        let nearest = field_target.clamp(sink.point, sink.point + Vec3A::Y * height);
        let falls_short = !sink.is_target
            && nearest.distance(field_target) * stage.frame.voxel > params.target_desired_distance;
        let before = std::mem::replace(&mut self.dead_end, falls_short.then(|| sink.point.into()));
        if before.is_some_and(|it| !falls_short || sink.point.distance(it.into()) > NEAR_AIM) {
            self.set_out();
        }
        if falls_short && !is_for_target {
            self.aim = Aim::Nothing;
            return;
        } else if falls_short && !params.settings.accept_incomplete_path {
            return self.lose_way(Verdict::Failed);
        } else if falls_short {
            self.announce(Verdict::Failed);
        }
        if self.knows_better(guidance.left, stage) {
            return;
        }
        self.aim_point = guidance
            .other_side
            .map_or(guidance.aim, |other| self.swung_wide(guidance.aim, other));
        self.beyond_aim = (guidance.left - guidance.aim.distance(self.at)).max(0.0);
        self.aim = match guidance.link {
            Some(_) => Aim::Link,
            None if guidance.aim == sink.point && !falls_short => {
                (self.aim_point, self.beyond_aim) = (sink.point - field_target, 0.0);
                Aim::Target
            }
            None => Aim::Corner,
        };
        if self.aim != Aim::Target && !falls_short {
            self.beyond_aim += field_target.distance(target);
        }
        let range = 2.0 * ASKING_RANGE * stage.keep + 8.0;
        let link = guidance
            .link
            .filter(|it| it.start.distance(self.at) < range);
        let is_leaving = link.is_none() && matches!(self.turn(), Some(Turn::Leaving(_)));
        if self.link.as_ref().map(|it| it.link) != link && !is_leaving {
            self.link = link.map(|link| {
                Box::new(LinkUse {
                    link,
                    turn: None,
                    traversal: None,
                })
            });
        }
    }

    /// An aim beside a corner, for an agent in a crowd. If all made for the corner itself, they would
    /// queue there however wide the way is.
    fn swung_wide(&self, corner: Vec3A, other_side: Vec3A) -> Vec3A {
        let [to_corner, to_other] = [corner, other_side].map(|it| (it - self.at).xz());
        let room = to_corner.angle_to(to_other) * WIDEST_SWING.1;
        let most = self.crowding * WIDEST_SWING.0;
        match room.is_finite() && most > 0.01 {
            true => {
                let way = Vec2::from_angle(room.clamp(-most, most)).rotate(to_corner);
                Vec3A::new(self.at.x + way.x, corner.y, self.at.z + way.y)
            }
            false => corner,
        }
    }

    /// A field lacks some of the ways between cells that are about as far from the target. So a walker
    /// that swings into such a cell keeps its aim, if that is near and leads on sooner than `left`.
    fn knows_better(&self, left: f32, stage: &Stage) -> bool {
        let (Some(floors), Footing::Standing(cell)) = (&stage.floors, self.footing) else {
            return false;
        };
        let line = floors.line(MapPoint(self.at), MapPoint(self.aim_point));
        let keep = Keep {
            clearance: stage.keep / 2.0,
            ..floors.keep()
        };
        self.aim == Aim::Corner
            && (1.0..NEAR_AIM).contains(&line.length())
            && (0.5..NEAR_AIM).contains(&(left - line.length() - self.beyond_aim))
            && floors.sweep(floors.cell(cell), line, keep).is_some()
    }

    /// Sets the agent's heading and the length of its way, and returns what it wants.
    #[inline]
    pub(super) fn intend(
        &mut self,
        group: &Group,
        (stage, params): (&Stage, &CrowdParams),
        speed: f32,
        seconds: f32,
    ) -> Intent {
        let mut intent = Intent {
            stalled: self.headway.stalled,
            is_returning: self.has_rested,
            ..Intent::default()
        };
        (self.heading, self.left) = (Vec3A::ZERO, f32::INFINITY);
        let Some(target) = group.target else {
            (self.aim, self.link, self.wants_field) = (Aim::Nothing, None, false);
            return intent;
        };
        self.aim_in -= seconds;
        let has_turn = matches!(self.turn(), Some(Turn::Approaching { .. }));
        if self.aim_in <= 0.0 && !has_turn {
            self.take_aim(group, target, stage, params);
        }
        let mut way = match self.aim {
            Aim::Nothing => return intent,
            Aim::Target => target + self.aim_point,
            Aim::Corner | Aim::Link => self.aim_point,
        } - self.at;
        if stage.floors.is_some() {
            way.y = 0.0;
        }
        let (voxel, distance) = (stage.frame.voxel, way.length());
        self.left = (distance + self.beyond_aim) * voxel;
        let spare = self.left - params.target_desired_distance.max(LEAST_DESIRED_DISTANCE);
        if spare <= 0.0 && self.aim != Aim::Link {
            intent.is_arrived = true;
            return intent;
        }
        // The distance within which it must be able to stop.
        let mut room = spare
            + params
                .target_desired_distance
                .min(params.settings.agent_radius)
                / 2.0
            + 0.01;
        if self.aim == Aim::Link {
            room = distance * voxel;
            if let Some(link) = self
                .link
                .as_mut()
                .filter(|it| !matches!(it.turn, Some(Turn::Leaving(_))))
            {
                let asks =
                    room < ASKING_RANGE * params.settings.agent_radius + 2.0 * speed * seconds;
                link.turn = link
                    .turn
                    .or(asks.then(Turn::default))
                    .filter(|it| asks || !it.is_waiting());
                intent.is_urgent = has_turn;
                intent.is_waiting = link.turn.is_some_and(Turn::is_waiting);
                if intent.is_waiting {
                    let [at, start, end] = [self.at, link.link.start, link.link.end]
                        .map(|it| stage.frame.to_world(it));
                    let size = BodySize::of(&params.settings);
                    intent.retreat =
                        stand_back(at, [start, end], size.radius, size.freedom().into());
                }
            }
        } else if self.aim == Aim::Corner && distance < AT_CORNER + speed * seconds / voxel {
            self.aim_in = 0.0;
        } else if self.aim == Aim::Corner && stage.floors.is_none() {
            // A flyer aims as far as it sees. So it must be able to turn there, and look again before.
            room = room.min(distance * voxel + CORNER_ROOM);
            self.aim_in = self.aim_in.min(0.3 * distance * voxel / speed.max(0.1));
        }
        let way = stage.frame.world_from_map.matrix3 * way;
        self.heading = match stage.floors {
            Some(_) => way.with_y(0.0),
            None => way,
        }
        .normalize_or_zero();
        let braked = (1.6 * params.acceleration * room)
            .sqrt()
            .min(room / seconds);
        intent.velocity = self.heading * speed.min(braked);
        intent.is_near_enough = spare < group.spread;
        intent
    }
}
