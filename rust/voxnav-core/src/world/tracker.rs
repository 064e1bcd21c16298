//! Keeps one moving obstacle drawn on one map.
//!
//! Movement is measured against the map, so an obstacle that a level carries along stands still.
//!
//! The map always covers a solid obstacle. At rest it is drawn exactly. While it moves it is drawn
//! with a margin, and again whenever it has used that margin up.

use glam::{DAffine3, DMat3, DVec3};

use crate::bake::{Bounds, Collider, Resolution, Shape, TooLarge};
use crate::map::{Effect, Obstacle, Owner, Placement, Revision};
use crate::navmap::NavMap;

/// The most steps in which a trail is filled in between two updates. A longer move counts as a
/// teleport.
const TRAIL_STEPS: f64 = 64.0;
/// Less movement than this, in voxels, is rounding.
const NOISE: f64 = 0.01;
/// The widest margin, in voxels, that the rasteriser's probe can give.
const MAX_MARGIN: f64 = (Resolution::MAX_PROBE - 1.0) / 2.0;

/// An obstacle's shapes, in its own space.
#[derive(Default)]
pub struct ObstacleShapes {
    colliders: Vec<Collider>,
    bounds: Option<Bounds>,
}

impl ObstacleShapes {
    pub fn new(colliders: Vec<Collider>) -> Self {
        let boxes = colliders.iter().map(|it| it.bounds(DAffine3::IDENTITY));
        Self {
            bounds: boxes.flatten().reduce(Bounds::union),
            colliders,
        }
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        self.bounds
    }

    pub fn is_empty(&self) -> bool {
        self.colliders.is_empty()
    }

    /// The box round each shape, in the shape's own space, and that space in the obstacle's.
    pub fn boxes(&self) -> impl Iterator<Item = (Bounds, DAffine3)> {
        self.colliders.iter().filter_map(|it| {
            Some((
                it.bounds(it.world_from_shape.inverse())?,
                it.world_from_shape,
            ))
        })
    }

    /// Replaces the shapes with their bounding box, if they have one.
    pub fn boxed(self) -> Self {
        let Some(bounds) = self.bounds else {
            return self;
        };
        let half_extents = bounds.size() / 2.0;
        Self::new(vec![Collider::new(
            Shape::Box { half_extents },
            DAffine3::from_translation(bounds.centre()),
        )])
    }

    /// Whether a segment that goes up ends outside a shape's box, after it has been inside. Each box is
    /// widened by `margin` across the segment.
    pub(super) fn has_top_between(&self, ends @ [low, high]: [DVec3; 2], margin: f64) -> bool {
        let reach = Bounds::new(low.min(high), low.max(high)).grown(margin);
        self.bounds.is_some_and(|all| all.overlaps(reach))
            && self.boxes().any(|(bounds, pose)| {
                let [from, to] = ends.map(|it| pose.inverse().transform_point3(it));
                let spare = (1.0 - (to - from).normalize_or_zero().abs()) * margin;
                let [a, b] =
                    [bounds.low - spare, bounds.high + spare].map(|it| (it - from) / (to - from));
                let leaves = a.max(b).min_element();
                a.min(b).max_element().max(0.0) <= leaves && leaves < 1.0
            })
    }

    /// The farthest that any part of the obstacle moves between two poses.
    fn distance(&self, a: DAffine3, b: DAffine3) -> f64 {
        let unit = Bounds::new(DVec3::NEG_ONE, DVec3::ONE);
        let corners = (0..8).map(|index| self.bounds.unwrap_or(unit).corner(index));
        let squares = corners.map(|at| {
            a.transform_point3(at)
                .distance_squared(b.transform_point3(at))
        });
        squares.fold(0.0, f64::max).sqrt()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ObstacleParams {
    pub effect: Effect,
    /// How far any part of a moving obstacle may move before the obstacle is drawn again, in
    /// metres.
    pub move_threshold: f64,
    /// If set, the obstacle is on the map only after it has been still for this many seconds.
    pub time_to_stationary: Option<f64>,
}

/// A pose is a transform from the obstacle's own space to map space. Dropping the tracker takes the
/// obstacle off the map.
pub(super) struct ObstacleTracker {
    nav_map: NavMap,
    owner: Owner,
    bake: Option<Revision>,
    /// The pose after the last move beyond the threshold, and the seconds since that move.
    anchor: Option<(DAffine3, f64)>,
    /// The pose in the last tick, and whether the obstacle moved in that tick.
    last_tick: Option<(DAffine3, bool)>,
    /// The pose that is drawn, and how far the obstacle may move from it, in voxels.
    drawn: Option<(DAffine3, f64)>,
    is_stale: bool,
}

impl Drop for ObstacleTracker {
    fn drop(&mut self) {
        self.erase();
    }
}

impl ObstacleTracker {
    pub fn new(nav_map: NavMap, owner: Owner) -> Self {
        Self {
            nav_map,
            owner,
            bake: None,
            anchor: None,
            last_tick: None,
            drawn: None,
            is_stale: false,
        }
    }

    /// Marks the obstacle to be drawn again, because its shapes or its effect have changed.
    pub fn invalidate(&mut self) {
        self.is_stale = true;
    }

    /// Updates the obstacle's pose after `seconds`, which may be 0, and draws it again if needed.
    pub fn follow(
        &mut self,
        shapes: &ObstacleShapes,
        params: &ObstacleParams,
        world_from_obstacle: DAffine3,
        seconds: f64,
    ) -> Result<(), TooLarge> {
        let status = self.nav_map.status();
        let placement = status.map_or(Placement::IDENTITY, |status| status.placement);
        let pose = placement.map_from_world() * world_from_obstacle;
        let (anchor, still_for) = self.anchor.get_or_insert((pose, 0.0));
        let bake = status.map(|status| status.bake);
        if std::mem::replace(&mut self.bake, bake) != bake {
            (*anchor, self.last_tick, self.is_stale) = (pose, None, true);
            self.drawn = self.drawn.map(|_| (pose, NOISE));
        }
        let threshold = (params.move_threshold / placement.voxel_size()).max(NOISE);
        let has_moved = shapes.distance(*anchor, pose) > threshold;
        if has_moved {
            (*anchor, *still_for) = (pose, 0.0);
        } else {
            *still_for += seconds;
        }
        // A move in one tick is a nudge or a teleport. The obstacle counts as moving from the
        // second tick on.
        let (last, was_moving) = self.last_tick.unwrap_or((pose, false));
        let has_stepped = shapes.distance(last, pose) > NOISE;
        let is_under_way = was_moving && (has_stepped || seconds == 0.0);
        if seconds > 0.0 {
            self.last_tick = Some((pose, has_stepped));
        }
        let is_moving = |time| has_moved || *still_for < time;
        if params.time_to_stationary.is_some_and(is_moving) || !pose.is_finite() {
            self.anchor.take_if(|_| !pose.is_finite());
            self.erase();
            return Ok(());
        }
        let is_due = self.drawn.is_none_or(|(drawn, slack)| {
            shapes.distance(drawn, pose) > slack || slack > NOISE && !is_under_way
        });
        if !(std::mem::take(&mut self.is_stale) || is_due) {
            return Ok(());
        }
        let is_solid = params.effect.value == 1.0;
        // A trail gets no margin, as the margin would stay on the map.
        let slack = if is_under_way && !(is_solid && params.effect.leaves_trail) {
            threshold.min(MAX_MARGIN)
        } else {
            NOISE
        };
        let draw = |pose: DAffine3| {
            let world_from_obstacle = placement.world_from_map() * pose;
            let placed = |it: &Collider| {
                Collider::new(it.shape.clone(), world_from_obstacle * it.world_from_shape)
            };
            let obstacle = Obstacle {
                colliders: shapes.colliders.iter().map(placed).collect(),
                effect: params.effect,
                margin: if is_solid && slack > NOISE {
                    slack
                } else {
                    0.0
                },
            };
            self.nav_map.place(self.owner, Some(obstacle))
        };
        if let Some((from, _)) = self
            .drawn
            .replace((pose, slack))
            .filter(|_| params.effect.leaves_trail)
        {
            let steps = shapes.distance(from, pose).ceil();
            for step in (1..steps as u32).take_while(|_| steps <= TRAIL_STEPS) {
                draw(between(from, pose, f64::from(step) / steps))?;
            }
        }
        draw(pose)
    }

    fn erase(&mut self) {
        if self.drawn.take().is_some() {
            // Removing an obstacle is never refused.
            let _ = self.nav_map.place(self.owner, None);
        }
    }
}

fn between(from: DAffine3, to: DAffine3, share: f64) -> DAffine3 {
    let (scale, turn, _) = (to * from.inverse()).to_scale_rotation_translation();
    let turn = glam::DQuat::IDENTITY.slerp(turn.normalize(), share);
    let scale = DMat3::from_diagonal(DVec3::ONE.lerp(scale, share));
    DAffine3::from_mat3_translation(
        DMat3::from_quat(turn) * scale * from.matrix3,
        from.translation.lerp(to.translation, share),
    )
}
