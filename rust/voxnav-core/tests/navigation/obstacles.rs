//! Obstacles, edits and region rebakes together, against a map that is worked out voxel by voxel.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, IVec3};
use proptest::prelude::*;
use rustc_hash::FxHashMap;
use voxnav_core::air::{Dilation, FlyerSize};
use voxnav_core::bake::{self, Bounds, Collider, Patch, Progress, Region, Shape, Volume};
use voxnav_core::exec::WorkersHandle;
use voxnav_core::map::{Effect, Obstacle, Owner, Placement};
use voxnav_core::navmap::{NavMap, PlacedBake};
use voxnav_core::request::{Outcome, Settings};
use voxnav_core::view::{Layout, ViewBuild, ViewKind, Views};
use voxnav_core::voxel::{BitGrid, Dimensions, Voxel, box_coords};

use crate::support::*;

fn volume(dimensions: Dimensions) -> Volume {
    Volume::of_map(dimensions, DAffine3::IDENTITY, 1.0)
}

fn baked(colliders: &[Collider], dimensions: Dimensions) -> BitGrid {
    let map = bake::rasterise(colliders, &volume(dimensions), &Progress::default());
    map.unwrap().solid().clone()
}

fn cuboid(centre: impl Into<DVec3>, half: impl Into<DVec3>) -> Collider {
    let half_extents = half.into();
    Collider::new(
        Shape::Box { half_extents },
        DAffine3::from_translation(centre.into()),
    )
}

fn obstacle(collider: Collider, effect: Effect) -> Option<Obstacle> {
    let colliders = vec![collider];
    Some(Obstacle {
        colliders,
        effect,
        margin: 0.0,
    })
}

fn random_collider(rng: &mut Rng, size: IVec3) -> Collider {
    let mut random = || DVec3::new(rng.f64(), rng.f64(), rng.f64());
    let (centre, half_extents, turn) = (random() * size.as_dvec3(), random(), random());
    let shape = match rng.u8(0..3) {
        0 => Shape::Sphere {
            radius: half_extents.x * 6.0,
        },
        1 => Shape::Box {
            half_extents: half_extents * 7.0,
        },
        // A wall, which opens and closes connections.
        _ => return cuboid(centre, DVec3::splat(200.0).with_x(0.6)),
    };
    let turn = DQuat::from_scaled_axis(turn * 3.0);
    Collider::new(shape, DAffine3::from_rotation_translation(turn, centre))
}

fn is_cost(value: f32) -> bool {
    value > 0.0 && value < 1.0
}

/// The same map, kept the slow and obvious way.
struct Twin {
    baked: BitGrid,
    /// The edits with a value of 0 or 1.
    edits: FxHashMap<IVec3, f32>,
    costs: FxHashMap<IVec3, f32>,
    trails: FxHashMap<IVec3, Vec<Effect>>,
    obstacles: BTreeMap<u64, (BitGrid, Effect)>,
}

impl Twin {
    fn value(&self, voxel: Voxel, ignored: Option<u64>) -> f32 {
        let here = self.obstacles.iter().filter(|(_, (on, _))| on.get(voxel));
        let standing = here.map(|(owner, (_, effect))| Effect {
            value: effect.value * f32::from(Some(*owner) != ignored),
            ..*effect
        });
        let trails = self.trails.get(&voxel.0).into_iter().flatten().copied();
        let marks: Vec<_> = standing.chain(trails).collect();
        let solid = self
            .edits
            .get(&voxel.0)
            .copied()
            .unwrap_or(self.baked.get(voxel).into());
        let under = match marks.iter().any(|mark| mark.carves) {
            true => 0.0,
            false => solid.max(self.costs.get(&voxel.0).copied().unwrap_or(0.0)),
        };
        marks.iter().fold(under, |most, mark| most.max(mark.value))
    }

    fn change(&mut self, rng: &mut Rng, nav_map: &NavMap) {
        let dimensions = self.baked.dimensions();
        let low = below(rng, dimensions.size()) - 8;
        let high = low + below(rng, IVec3::splat(24));
        let value = [0.0, 0.5, 0.75, 1.0, 1.0][rng.usize(0..5)];
        let (owner, collider) = (rng.u64(0..3), random_collider(rng, dimensions.size()));
        let voxels_of_collider = baked(std::slice::from_ref(&collider), dimensions);
        match rng.u8(0..8) {
            0 | 1 => {
                let value = (rng.u8(0..3) > 0).then_some(value);
                edit(nav_map, low, high, value);
                for at in box_coords(low, high) {
                    if let Some(cost) = value.filter(|value| is_cost(*value)) {
                        self.costs.insert(at, cost);
                        self.trails
                            .entry(at)
                            .or_default()
                            .retain(|trail| trail.carves || !is_cost(trail.value));
                        continue;
                    }
                    self.trails.remove(&at);
                    self.costs.remove(&at);
                    self.edits.remove(&at);
                    self.edits.extend(value.map(|value| (at, value)));
                }
            }
            2 => {
                let (low, high) = (low.max(IVec3::ZERO), high.max(IVec3::ZERO));
                let bounds = Bounds::new(low.as_dvec3() + 0.5, high.as_dvec3() + 0.5);
                let (volume, colliders, progress) =
                    (volume(dimensions), [collider], Progress::default());
                let patch = Patch::bake(
                    &colliders,
                    &volume,
                    Vec::from_iter(Region::round(bounds, &volume)),
                    &progress,
                );
                nav_map.rebake(nav_map.status().unwrap().bake, &patch.unwrap());
                let whole = bake::rasterise_level(&colliders, &volume, &progress).unwrap();
                self.baked = grid(dimensions.size().into(), |at| {
                    match at.clamp(low, high) == at {
                        true => whole.solid().get(Voxel(at)),
                        false => self.baked.get(Voxel(at)),
                    }
                });
            }
            3 => {
                nav_map.place(Owner(owner), None).unwrap();
                self.obstacles.remove(&owner);
            }
            _ => {
                let effect = Effect {
                    value,
                    carves: rng.u8(0..4) == 0,
                    leaves_trail: owner == 0,
                };
                nav_map
                    .place(Owner(owner), obstacle(collider, effect))
                    .unwrap();
                let new = (voxels_of_collider.clone(), effect);
                if let Some((left, effect)) = self.obstacles.insert(owner, new)
                    && effect.leaves_trail
                    && left != voxels_of_collider
                {
                    for voxel in voxels(dimensions).filter(|voxel| left.get(*voxel)) {
                        self.trails.entry(voxel.0).or_default().push(effect);
                    }
                }
            }
        }
    }

    /// The rate at a voxel for a body that overlaps its six neighbours, unless one is solid.
    fn rate(&self, voxel: Voxel, ignored: Option<u64>) -> Option<f32> {
        let near = box_coords(voxel.0 - 1, voxel.0 + 1).filter(|at| {
            at.distance_squared(voxel.0) <= 1 && self.baked.dimensions().contains(*at)
        });
        let highest = near
            .map(|at| self.value(Voxel(at), ignored))
            .fold(0.0, f32::max);
        (highest < 1.0).then(|| 1.0 / (1.0 - highest))
    }
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn after_any_changes_the_voxels_views_regions_and_labels_equal_a_rebuild(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (solid, layout) = (random_grid(rng), random_layout(rng));
        let (nav_map, mut views, dimensions) = (nav_map(&solid), Views::new(layout), solid.dimensions());
        let size = FlyerSize::new(random_radius(rng));
        let room = [ViewKind::Flight(size), ViewKind::Surface(size.dilation)][rng.usize(0..2)];
        let mut twin = Twin { baked: solid, edits: FxHashMap::default(), costs: FxHashMap::default(), trails: FxHashMap::default(), obstacles: BTreeMap::new() };
        for _ in 0..8 {
            let (before, revision) = (nav_map.snapshot().unwrap().0, nav_map.status().unwrap().revision);
            for _ in 0..rng.usize(1..4) {
                twin.change(rng, &nav_map);
            }
            prop_assert!(voxels(dimensions).step_by(7).all(|voxel| nav_map.blocking(voxel) == twin.value(voxel, None)));
            let map = nav_map.snapshot().unwrap().0;
            prop_assert!(*map.solid() == grid(dimensions.size().into(), |at| twin.value(Voxel(at), None) == 1.0));
            let changes = nav_map.changes_since(revision).unwrap();
            for voxel in voxels(dimensions).filter(|voxel| map.solid().get(*voxel) != before.solid().get(*voxel)) {
                let mut here = changes.iter().filter(|change| voxel.0.clamp(change.low.0, change.high.0) == voxel.0);
                let is_closed = map.solid().get(voxel);
                prop_assert!(here.any(|change| is_closed && change.may_close || !is_closed && change.may_open));
            }
            let build = views.get(&map, room, &WorkersHandle::default()).clone();
            // Sometimes leave a view unfinished, so that the next build skips it.
            if rng.u8(0..4) > 0 {
                prop_assert!(build.finish().has_same_content(ViewBuild::new(map, room, layout).finish()));
            }
            for ignored in [None, Some(1)] {
                let costs = nav_map.costs(voxnav_core::request::BodySize::flyer(0.6), &Default::default(), [ignored.map(Owner), None]);
                let rate = |voxel| costs.as_ref().map_or(1.0, |costs| costs.rate(voxel));
                prop_assert!(voxels(dimensions).step_by(23).all(|voxel| twin.rate(voxel, ignored).is_none_or(|expected| rate(voxel) == expected)));
            }
        }
    }
}

#[test]
fn the_map_is_labelled_again_only_when_a_connection_opens_or_closes() {
    let is_door = |at: IVec3| (10..16).contains(&at.y) && (10..16).contains(&at.z);
    let nav_map = nav_map(&grid([200, 30, 140], |at| at.x == 100 && !is_door(at)));
    let mut views = Views::new(Layout::default());
    let mut view_with = |centre: [f64; 3]| {
        let crate_ = obstacle(cuboid(centre, [4.0; 3]), Effect::plain(1.0));
        nav_map.place(Owner(1), crate_).unwrap();
        let (map, room) = (
            nav_map.snapshot().unwrap().0,
            ViewKind::Open(Dilation::NONE),
        );
        let build = views.get(&map, room, &WorkersHandle::default());
        build.finish().clone()
    };
    let across = request([5.0; 3], [195.0, 5.0, 5.0], radius(0.0));
    let first = view_with([30.0, 13.0, 30.0]);
    assert!(view_with([63.0, 13.0, 63.0]).shares_labels_with(&first));
    assert_eq!(across.is_reachable(&nav_map), Ok(true));
    assert!(!view_with([100.0, 13.0, 13.0]).shares_labels_with(&first));
    assert_eq!(across.is_reachable(&nav_map), Ok(false));
}

#[test]
fn a_request_pays_nothing_for_the_obstacles_that_it_ignores() {
    let nav_map = nav_map(&grid([60, 6, 6], |_| false));
    for (owner, x) in [(1, 15.0), (2, 45.0)] {
        let plug = obstacle(cuboid([x, 3.0, 3.0], [2.0, 9.0, 9.0]), Effect::plain(0.9));
        nav_map.place(Owner(owner), plug).unwrap();
    }
    let cost = |ignored: [Option<u64>; 2]| {
        let settings = Settings {
            ignored: ignored.map(|owner| owner.map(Owner)),
            ..radius(0.0)
        };
        let answer = request([5.0, 3.0, 3.0], [55.0, 3.0, 3.0], settings).answer_now(&nav_map);
        assert_eq!(answer.outcome, Outcome::Found);
        answer.cost().round()
    };
    let costs = [[None; 2], [Some(2), None], [Some(2), Some(1)]].map(cost);
    assert_eq!(costs, [122.0, 86.0, 50.0]);
}

#[test]
fn obstacles_outlive_a_bake_and_move_with_the_level_but_their_trails_end() {
    let solid = grid([40, 10, 10], |_| false);
    let nav_map = NavMap::new(WorkersHandle::default(), None);
    let effect = Effect {
        leaves_trail: true,
        ..Effect::plain(1.0)
    };
    let place = |x| nav_map.place(Owner(1), obstacle(cuboid([x, 5.0, 5.0], [1.0; 3]), effect));
    let blocked = || [5, 15].map(|x| nav_map.blocking(Voxel::new(x, 5, 5)));
    place(5.0).unwrap();
    let first = placed_bake(&solid, Layout::default()).baked;
    let serve = |baked: &Arc<_>, x| {
        nav_map.update(Ok(PlacedBake {
            baked: Arc::clone(baked),
            layout: Layout::default(),
            placement: Placement::new(DAffine3::from_translation(DVec3::X * x)),
        }));
    };
    serve(&first, 0.0);
    place(15.0).unwrap();
    assert_eq!(blocked(), [1.0, 1.0]);
    serve(&first, 1000.0);
    serve(&placed_bake(&solid, Layout::default()).baked, 1000.0);
    assert_eq!(blocked(), [0.0, 1.0]);
}

#[test]
fn an_obstacle_that_is_too_large_is_refused_and_leaves_the_map() {
    let nav_map = nav_map(&BitGrid::empty(
        Dimensions::new(IVec3::splat(1024)).unwrap(),
    ));
    let place = |half| {
        nav_map.place(
            Owner(1),
            obstacle(cuboid([0.0; 3], [half; 3]), Effect::plain(1.0)),
        )
    };
    place(2.0).unwrap();
    assert!(place(2000.0).unwrap_err().to_string().contains("1024"));
    assert_eq!(nav_map.snapshot().unwrap().0.solid().count(), 0);
}
