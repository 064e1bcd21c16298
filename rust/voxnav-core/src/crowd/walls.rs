//! The walls round a crowd's agent in one tick, and its move along them.

use arrayvec::ArrayVec;
use glam::{Vec3A, Vec3Swizzles};

use super::member::{Footing, Member};
use super::stage::Stage;
use crate::floor::{HazardKind, Segment};
use crate::voxel::MapPoint;

const MOST_WALLS: usize = 12;
/// Seconds in which an agent that is too near a wall moves away.
const PARTING_TIME: f32 = 0.1;
/// The distance that agents keep from the border of the map, in voxels.
const BORDER: f32 = 0.02;
/// How far beyond its step a flyer looks for walls, in voxels. It need not look again until it has
/// gone that far.
const FAR_LOOK: f32 = 3.0;
const NEAR_LOOK: f32 = 0.7;

/// A plane that an agent may approach at no more than `speed`.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    /// A unit vector in the world.
    pub toward: Vec3A,
    pub speed: f32,
}

impl Limit {
    #[inline]
    pub fn apply(&self, velocity: Vec3A) -> Vec3A {
        velocity - self.toward * (velocity.dot(self.toward) - self.speed).max(0.0)
    }
}

/// Each wall is convex, so an agent that stays behind the plane through its nearest point can't
/// touch it.
#[derive(Default)]
pub(super) struct Walls {
    pub limits: ArrayVec<Limit, MOST_WALLS>,
    /// The velocity that takes the agent out of the walls that it is too near.
    pub way_out: Vec3A,
}

impl Walls {
    /// Finds the walls that are within `step` voxels of an agent's body.
    #[inline]
    pub fn find(&mut self, member: &mut Member, stage: &Stage, step: f32, seconds: f32) {
        self.limits.clear();
        self.way_out = Vec3A::ZERO;
        let is_walker = stage.floors.is_some();
        let add = |away: Vec3A, gap: f32| {
            let mut toward = stage.frame.world_from_map.matrix3 * -away;
            if is_walker {
                toward.y = 0.0;
            }
            self.add(toward.normalize_or_zero(), gap * stage.frame.voxel, seconds);
        };
        match (&stage.floors, member.footing) {
            (Some(floors), Footing::Standing(cell)) => {
                let (at, share, mut add) = (member.at.xz(), floors.body().ledge_share, add);
                let near = floors.clearance(floors.cell(cell));
                for hazard in near.hazards_within(stage.keep * share.max(1.0) + step) {
                    let kept = (stage.keep * hazard.kind.share(share)).max(BORDER);
                    let mut away = at - hazard.segment.nearest(at);
                    if away.length_squared() < (kept + step).powi(2) {
                        let gap = away.length() - kept;
                        if gap + kept < 1e-3 || hazard.kind == HazardKind::Border && gap < 0.0 {
                            away = hazard.segment.delta().perp();
                        }
                        add(Vec3A::new(away.x, 0.0, away.y), gap);
                    }
                }
            }
            _ if member.leeway < step => member.leeway = in_air(member.at, stage, step, add),
            _ => {}
        }
    }

    fn add(&mut self, toward: Vec3A, gap: f32, seconds: f32) {
        if gap < 0.0 {
            let speed = -gap / PARTING_TIME.max(seconds);
            self.way_out -= toward * (speed + self.way_out.dot(toward)).max(0.0);
        }
        let limit = Limit {
            toward,
            speed: gap.max(0.0) / seconds,
        };
        let is_full = self.limits.len() == MOST_WALLS;
        let same = self
            .limits
            .iter()
            .position(|it| it.toward.dot(toward) > 0.9999);
        let loosest = || (0..MOST_WALLS).max_by_key(|it| self.limits[*it].speed.to_bits());
        match same.or_else(|| is_full.then(loosest).flatten()) {
            Some(index) if limit.speed < self.limits[index].speed => self.limits[index] = limit,
            Some(_) => {}
            None => self.limits.push(limit),
        }
    }

    #[inline]
    pub fn slide(&self, velocity: Vec3A) -> Vec3A {
        self.limits
            .iter()
            .fold(velocity, |velocity, wall| wall.apply(velocity))
    }
}

/// Passes each wall's direction and gap to `add`, and returns the least gap.
fn in_air(at: Vec3A, stage: &Stage, step: f32, mut add: impl FnMut(Vec3A, f32)) -> f32 {
    let (geometry, point, mut leeway) = (stage.map.geometry(), MapPoint(at), step + FAR_LOOK);
    if !geometry.voxels.is_clear(point, point, stage.keep + leeway) {
        leeway = step + NEAR_LOOK;
        geometry.for_each_offset(point, stage.keep + leeway, |away| {
            let gap = away.length() - stage.keep;
            leeway = leeway.min(gap);
            if gap < step {
                add(away, gap);
            }
        });
    }
    let beyond = stage.map.dimensions().size().as_vec3a() - at;
    for (gaps, sign) in [(at - BORDER, 1.0), (beyond - BORDER, -1.0)] {
        leeway = leeway.min(gaps.min_element());
        for axis in (0..3).filter(|axis| gaps[*axis] < step) {
            add(Vec3A::AXES[axis] * sign, gaps[axis]);
        }
    }
    leeway
}

impl Member {
    /// Moves by a step that the walls allow, in map space. A walker keeps to the floor.
    #[inline]
    pub(super) fn advance(&mut self, step: Vec3A, stage: &Stage) {
        let (Some(floors), Footing::Standing(id)) = (&stage.floors, self.footing) else {
            self.at += step;
            self.leeway -= step.length();
            return;
        };
        let (mut cell, to) = (floors.cell(id), self.at.xz() + step.xz());
        if !cell.holds(to) {
            let Some(next) = floors.walk_to(cell, Segment::new(self.at.xz(), to)) else {
                return;
            };
            (cell, self.footing, self.aim_in) = (next, Footing::Standing(next.id), 0.0);
        }
        let height = cell.level().unwrap_or_else(|| floors.height(cell, to));
        self.at = Vec3A::new(to.x, height, to.y);
    }
}
