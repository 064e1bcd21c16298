//! Maps and requests for the tests. A voxel is a metre unless a test says otherwise.

use std::sync::Arc;

use fastrand::Rng;
use glam::{IVec3, Vec3};
use proptest::test_runner::{Config, RngSeed, TestCaseError};
use voxnav_core::bake::BakedMap;
use voxnav_core::exec::{Task, WorkersHandle};
use voxnav_core::map::{Placement, Selection};
use voxnav_core::navmap::{NavMap, PlacedBake};
use voxnav_core::request::{Answer, Outcome, Request, Settings};
use voxnav_core::view::Layout;
use voxnav_core::voxel::{BitGrid, Dimensions, Voxel, WorldPoint, box_coords};

/// The same cases on every run, unless `PROPTEST_RNG_SEED` or `PROPTEST_CASES` says otherwise.
pub fn cases(count: u32) -> Config {
    let mut config = Config::default();
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = count;
    }
    if std::env::var_os("PROPTEST_RNG_SEED").is_none() {
        config.rng_seed = RngSeed::Fixed(1);
    }
    // `prop_assume!` discards a case that checked nothing. The test fails if most cases are discarded.
    config.max_global_rejects = 2 * config.cases + 16;
    // A case is a seed, and a smaller seed is no simpler.
    config.max_shrink_iters = 0;
    config.failure_persistence = None;
    config
}

pub fn grid(size: [i32; 3], is_solid: impl Fn(IVec3) -> bool) -> BitGrid {
    let dimensions = Dimensions::new(IVec3::from(size)).unwrap();
    BitGrid::from_voxels(
        dimensions,
        voxels(dimensions).filter(|voxel| is_solid(voxel.0)),
    )
}

pub fn voxels(dimensions: Dimensions) -> impl Iterator<Item = Voxel> {
    box_coords(IVec3::ZERO, dimensions.size() - 1).map(Voxel)
}

pub fn below(rng: &mut Rng, limit: IVec3) -> IVec3 {
    IVec3::from(limit.to_array().map(|limit| rng.i32(0..limit)))
}

/// Dust, plates and walls with a hole, in a box that is long on one axis so that it spans chunks.
pub fn random_grid(rng: &mut Rng) -> BitGrid {
    let mut size = below(rng, IVec3::splat(24)) + 1;
    size[rng.usize(0..3)] += rng.i32(0..130);
    let dust = [0.0, 0.001, 0.02, 0.45][rng.usize(0..4)];
    let dimensions = Dimensions::new(size).unwrap();
    let mut solid: Vec<_> = voxels(dimensions).filter(|_| rng.f32() < dust).collect();
    for _ in 0..rng.usize(0..14) {
        let (mut low, axis) = (below(rng, size), rng.usize(0..3));
        let mut high = low + below(rng, IVec3::splat(20));
        let (hole, half) = (low, rng.i32(0..6));
        if rng.u8(0..3) == 0 {
            (low, high) = (IVec3::ZERO, size);
            low[axis] = hole[axis];
        }
        high[axis] = low[axis] + rng.i32(0..2);
        solid.extend(
            box_coords(low, high)
                .filter(|at| (*at - hole).abs().max_element() >= half)
                .map(Voxel),
        );
    }
    BitGrid::from_voxels(dimensions, solid)
}

pub fn random_layout(rng: &mut Rng) -> Layout {
    Layout::new(2 << rng.u8(0..4), rng.bool()).unwrap()
}

pub fn random_radius(rng: &mut Rng) -> f32 {
    [0.0, 0.0, 0.4, 1.0, 3.0 * rng.f32()][rng.usize(0..5)]
}

pub fn random_point(rng: &mut Rng, solid: &BitGrid) -> Vec3 {
    solid.dimensions().size().as_vec3() * Vec3::new(rng.f32(), rng.f32(), rng.f32())
}

pub fn placed_bake(solid: &BitGrid, layout: Layout) -> PlacedBake {
    PlacedBake {
        baked: Arc::new(BakedMap::from_solid(solid.clone())),
        layout,
        placement: Ok(Placement::IDENTITY),
    }
}

pub fn nav_map_with(solid: &BitGrid, layout: Layout) -> NavMap {
    let nav_map = NavMap::new(WorkersHandle::default(), None);
    nav_map.update(Ok(placed_bake(solid, layout)));
    nav_map
}

pub fn nav_map(solid: &BitGrid) -> NavMap {
    nav_map_with(solid, Layout::default())
}

pub fn radius(agent_radius: f32) -> Settings {
    Settings {
        agent_radius,
        ..Settings::default()
    }
}

pub fn request(from: impl Into<Vec3>, to: impl Into<Vec3>, settings: Settings) -> Request {
    let (from, to) = (WorldPoint(from.into()), WorldPoint(to.into()));
    Request { from, to, settings }
}

/// Gives the voxels from `low` to `high` a value, or with `None` their baked one.
pub fn edit(nav_map: &NavMap, low: impl Into<IVec3>, high: impl Into<IVec3>, value: Option<f32>) {
    let dimensions = nav_map.snapshot().unwrap().0.dimensions();
    if let Some(selection) = Selection::between(Voxel(low.into()), Voxel(high.into()), dimensions) {
        nav_map.edit(&selection, value);
    }
}

/// Random boxes of the given values.
pub fn scatter_edits(rng: &mut Rng, nav_map: &NavMap, values: &[f32]) {
    let size = nav_map.snapshot().unwrap().0.dimensions().size();
    for _ in 0..rng.usize(1..8) {
        let low = below(rng, size) - 3;
        edit(
            nav_map,
            low,
            low + below(rng, IVec3::splat(14)),
            Some(values[rng.usize(0..values.len())]),
        );
    }
}

pub fn run_to_end(task: &mut Task<Answer>, steps: u32) -> Answer {
    std::iter::repeat_with(|| task.advance(steps))
        .flatten()
        .next()
        .unwrap()
}

/// Points at most a twentieth of a voxel apart, each with the length that it stands for.
pub fn samples(path: &[Vec3]) -> impl Iterator<Item = (Vec3, f32)> {
    path.windows(2).flat_map(|leg| {
        let count = (leg[0].distance(leg[1]) * 20.0).ceil();
        (0..count as usize).map(move |index| {
            (
                leg[0].lerp(leg[1], (index as f32 + 0.5) / count),
                leg[0].distance(leg[1]) / count,
            )
        })
    })
}

/// Answers a request that must find a whole path.
#[track_caller]
pub fn found(request: Request, nav_map: &NavMap) -> Answer {
    let answer = request.answer_now(nav_map);
    assert_eq!(answer.outcome, Outcome::Found);
    answer
}

pub fn smoothed(answer: &Answer) -> Vec<Vec3> {
    answer.smoothed.iter().map(|point| point.0).collect()
}

pub fn points(answer: &Answer) -> Vec<Vec3> {
    answer.points().map(|point| point.0).collect()
}

/// Discards a case whose setup is impossible. Too many of those fail the test.
pub fn assume<T>(setup: Option<T>) -> Result<T, TestCaseError> {
    setup.ok_or_else(|| TestCaseError::reject("the setup is impossible"))
}
