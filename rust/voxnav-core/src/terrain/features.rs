//! What stands on a height grid or floats over it: obstacles, areas, and the solids of voxel maps.
//!
//! They keep their true heights, so a path may pass under or over one. Only those that a path
//! meets are drawn on the cells, for the next try: see [`Overlay`](super::Overlay).

use std::sync::Arc;

use glam::{DAffine3, DVec3, DVec4, Vec3};

use crate::area::{Access, AreaName, AreaParams, AreaShape};
use crate::bake::Bounds;
use crate::map::{Owner, Placement, Snapshot};
use crate::voxel::WorldPoint;

/// A convex solid, in the grid's space.
pub(super) struct Solid {
    /// Each is an outward unit normal and a distance.
    planes: Vec<DVec4>,
    pub bounds: Bounds,
}

impl Solid {
    /// The shares of a segment between which it is in the solid, when that is grown by `margin`.
    fn clip(&self, ends: [Vec3; 2], margin: f64) -> Option<[f64; 2]> {
        let [from, to] = ends.map(|it| it.as_dvec3());
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        let of_bounds = (0..3).flat_map(|axis| {
            [
                DVec3::AXES[axis].extend(self.bounds.high[axis]),
                (-DVec3::AXES[axis]).extend(-self.bounds.low[axis]),
            ]
        });
        for plane in of_bounds.chain(self.planes.iter().copied()) {
            let [first, last] = [from, to].map(|it| plane.dot(it.extend(-1.0)) - margin);
            match (first < 0.0, last < 0.0) {
                (true, true) => {}
                (false, false) => return None,
                (false, true) => enter = enter.max(first / (first - last)),
                (true, false) => leave = leave.min(first / (first - last)),
            }
        }
        (enter < leave).then_some([enter, leave])
    }

    /// Whether it may enter a box.
    pub fn may_enter(&self, bounds: Bounds) -> bool {
        let (centre, half) = (bounds.centre(), bounds.size() / 2.0);
        (self.planes.iter()).all(|it| it.dot(centre.extend(-1.0)) < it.truncate().abs().dot(half))
    }

    /// Whether it holds an upright rectangle's four corners at one height.
    pub fn holds_square(&self, bounds: Bounds) -> bool {
        let level = self.bounds.centre().y;
        (0..8).all(|it| {
            self.clip([bounds.corner(it).with_y(level).as_vec3(); 2], 0.01)
                .is_some()
        })
    }
}

pub enum FeatureKind {
    /// With its blocking value.
    Obstacle(Owner, f32),
    Area(AreaParams),
    /// With its place in the grid's space.
    Voxels(Snapshot, Box<Placement>),
}

pub struct Feature {
    pub kind: FeatureKind,
    pub(super) solids: Vec<Solid>,
}

impl Feature {
    pub fn new(
        kind: FeatureKind,
        shape: &AreaShape,
        grid_from_shape: DAffine3,
        margin: f64,
    ) -> Self {
        let solids = shape.placed(grid_from_shape).map(|(planes, bounds)| Solid {
            planes: planes
                .into_iter()
                .map(|it| it + DVec4::W * margin)
                .collect(),
            bounds: bounds.grown(margin),
        });
        Self {
            kind,
            solids: solids.collect(),
        }
    }

    fn parts(&self, ends: [Vec3; 2], margin: f64) -> impl Iterator<Item = [f64; 2]> {
        self.solids
            .iter()
            .filter_map(move |it| it.clip(ends, margin))
    }

    pub fn area(&self) -> Option<&AreaParams> {
        match &self.kind {
            FeatureKind::Area(params) => Some(params),
            _ => None,
        }
    }
}

/// The features as one kind of agent sees them.
#[derive(Clone, Default)]
pub struct Features {
    pub all: Arc<[Feature]>,
    pub access: Access,
    /// Obstacles whose costs don't count.
    pub ignored: [Option<Owner>; 2],
}

impl Features {
    /// What a metre in a feature costs, or `None` if it is a wall.
    pub fn rate(&self, feature: &Feature) -> Option<f32> {
        match &feature.kind {
            FeatureKind::Obstacle(owner, _) if self.ignored.contains(&Some(*owner)) => Some(1.0),
            FeatureKind::Obstacle(_, value) => (*value < 1.0).then(|| 1.0 / (1.0 - value)),
            FeatureKind::Area(params) => self.access.rate(params),
            FeatureKind::Voxels(..) => None,
        }
    }

    /// Whether a body of this radius meets a feature along a segment. A cost counts for its centre only.
    pub fn meets(&self, feature: &Feature, ends: [Vec3; 2], radius: f32) -> bool {
        let margin = self.rate(feature).map_or(radius.into(), |_| 0.0);
        let mut parts = feature.parts(ends, margin);
        match &feature.kind {
            FeatureKind::Obstacle(..) => parts.next().is_some(),
            FeatureKind::Area(own) => parts.any(|[enter, leave]| {
                let over = self
                    .all
                    .iter()
                    .filter(|it| it.area().is_some_and(|it| it.priority > own.priority));
                !over
                    .flat_map(|it| it.parts(ends, 0.0))
                    .any(|it| it[0] <= enter && leave <= it[1])
            }),
            FeatureKind::Voxels(map, placement) => {
                let clearance = placement.to_voxels(radius).max(0.02);
                let inside = parts.next().and_then(|_| {
                    placement.clip(
                        WorldPoint(ends[0]),
                        WorldPoint(ends[1]),
                        map.dimensions(),
                        clearance,
                    )
                });
                inside.is_some_and(|(from, to)| !map.geometry().is_clear(from, to, clearance))
            }
        }
    }

    /// Whether a segment meets no wall. A wall that the body is in at the start lets it out.
    pub fn is_clear(&self, ends: [Vec3; 2], radius: f32) -> bool {
        !self
            .walls()
            .any(|it| self.meets(it, ends, radius) && !self.meets(it, [ends[0]; 2], radius))
    }

    /// Whether a body at a point is in a wall.
    pub fn is_in_wall(&self, at: Vec3, radius: f32) -> bool {
        self.walls().any(|it| self.meets(it, [at; 2], radius))
    }

    fn walls(&self) -> impl Iterator<Item = &Feature> {
        self.all.iter().filter(|it| self.rate(it).is_none())
    }

    /// The names of the areas that a segment is in, each with where it enters.
    pub fn names_along(&self, ends: [Vec3; 2]) -> impl Iterator<Item = (&AreaName, f64)> {
        self.all
            .iter()
            .filter_map(move |it| Some((&it.area()?.name, it.parts(ends, 0.0).next()?[0])))
    }
}
