use std::sync::Arc;

use fastrand::Rng;
use glam::IVec3;
use proptest::prelude::*;
use rustc_hash::FxHashMap;
use voxnav_core::air::Dilation;
use voxnav_core::bake::BakedMap;
use voxnav_core::exec::WorkersHandle;
#[cfg(feature = "threads")]
use voxnav_core::exec::{Scheduler, Task, TaskOptions, Workers};
use voxnav_core::map::Snapshot;
use voxnav_core::view::{Layout, RegionStats, View, ViewBuild, ViewKind, Views};
use voxnav_core::voxel::{BitGrid, Voxel};

use crate::support::*;
use crate::twins;

fn snapshot(solid: &BitGrid) -> Snapshot {
    Snapshot::new(Arc::new(BakedMap::from_solid(solid.clone())))
}

pub fn view(solid: &BitGrid, radius: f32, layout: Layout) -> Arc<View> {
    ViewBuild::new(
        snapshot(solid),
        ViewKind::Open(Dilation::for_radius(radius)),
        layout,
    )
    .finish()
    .clone()
}

fn assert_blocks_what_is_near(solid: &BitGrid, radius: f32, samples: impl Iterator<Item = Voxel>) {
    let view = view(solid, radius, Layout::default());
    let solids: Vec<_> = voxels(solid.dimensions())
        .filter(|voxel| solid.get(*voxel))
        .collect();
    for voxel in samples {
        let gaps = solids
            .iter()
            .map(|solid| ((solid.0 - voxel.0).abs().as_vec3() - 0.5).max(glam::Vec3::ZERO));
        let distance = gaps.map(glam::Vec3::length).fold(f32::MAX, f32::min);
        match view.is_free(voxel) {
            true => assert!(
                distance >= radius + 0.1,
                "{voxel:?} is free at {distance}, radius {radius}"
            ),
            false => assert!(
                distance < radius + 0.111,
                "{voxel:?} is blocked at {distance}, radius {radius}"
            ),
        }
    }
}

proptest! {
    #![proptest_config(cases(80))]

    #[test]
    fn a_voxel_is_free_when_the_agent_and_its_margin_fit_at_its_centre(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        let radius = random_radius(rng) * rng.u8(1..4) as f32;
        assert_blocks_what_is_near(&solid, radius, (0..500).map(|_| Voxel(below(rng, solid.dimensions().size()))));
    }

    #[test]
    fn labels_are_equal_exactly_when_a_flood_connects_the_voxels(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let view = view(&random_grid(rng), random_radius(rng), random_layout(rng));
        let mut labels = FxHashMap::default();
        for (voxel, component) in twins::components(view.blocked()).into_iter().take(4000) {
            let label = view.place(voxel).label;
            prop_assert_eq!(*labels.entry(component).or_insert(label), label);
        }
        prop_assume!(!labels.is_empty());
        let labels: Vec<_> = labels.into_values().collect();
        prop_assert!((0..labels.len()).all(|index| !labels[..index].contains(&labels[index])));
    }

    #[test]
    fn a_view_updated_after_a_change_equals_one_built_from_nothing(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (before, radius, layout) = (random_grid(rng), random_radius(rng), random_layout(rng));
        let size = before.dimensions().size();
        let (centre, half, fill) = (below(rng, size), rng.i32(0..9), rng.bool());
        let after = grid(size.into(), |at| match (at - centre).abs().max_element() <= half {
            true => fill,
            false => before.get(Voxel(at)),
        });
        let earlier = ViewBuild::new(snapshot(&before), ViewKind::Open(Dilation::for_radius(radius)), layout);
        let updated = earlier.followed_by(snapshot(&after));
        prop_assert!(updated.finish().has_same_content(&view(&after, radius, layout)));
    }
}

#[test]
fn a_radius_wider_than_a_chunk_grows_true() {
    let solid = grid([260, 100, 9], |at| {
        at == IVec3::new(130, 3, 4) || at == IVec3::new(0, 99, 0)
    });
    assert_blocks_what_is_near(&solid, 70.3, voxels(solid.dimensions()));
}

#[cfg(feature = "threads")]
#[test]
fn threads_that_help_build_the_same_view() {
    let solid = grid([200, 130, 130], |at| {
        (at.x * 7 + at.y * 13 + at.z * 29) % 211 == 0 || at.y == 64
    });
    let workers = Workers::new(4).unwrap();
    let build = ViewBuild::new(
        snapshot(&solid),
        ViewKind::Open(Dilation::for_radius(1.0)),
        Layout::default(),
    );
    build.start_on(&workers.handle(), true);
    assert!(
        build
            .finish()
            .has_same_content(&view(&solid, 1.0, Layout::default()))
    );
}

#[cfg(feature = "threads")]
#[test]
fn sliced_work_leaves_the_long_pieces_of_a_wide_agent_to_the_workers() {
    let solid = grid([130, 20, 20], |at| at.y == 0);
    let workers = Workers::new(1).unwrap();
    let (release, held) = std::sync::mpsc::channel::<()>();
    workers.spawn(move || _ = held.recv());
    let [mut narrow, mut wide] = [2.0, 12.0].map(|radius| {
        let build = ViewBuild::new(
            snapshot(&solid),
            ViewKind::Open(Dilation::for_radius(radius)),
            Layout::default(),
        );
        build.start_on(&workers.handle(), true);
        Task::new(async move |counter| build.finished(&counter).await.clone())
    });
    assert!((0..100).any(|_| narrow.advance(1).is_some()));
    assert!((0..100).all(|_| wide.advance(1).is_none()));
    drop(release);
    let built = std::iter::repeat_with(|| wide.advance(1))
        .flatten()
        .next()
        .unwrap();
    assert!(built.has_same_content(&view(&solid, 12.0, Layout::default())));
}

#[test]
fn statistics_count_cells_regions_and_crossings() {
    let stats = |solid| view(&solid, 0.0, Layout::default()).regions().stats();
    let open = RegionStats {
        free_cells: 10 * 2 * 3,
        mixed_cells: 0,
        regions: 60,
        crossings: 9 * 2 * 3 + 10 * 3 + 10 * 2 * 2,
    };
    assert_eq!(stats(grid([80, 16, 20], |_| false)), open);
    // A free cell, one split by a wall, another free one, and a solid one.
    let walled = RegionStats {
        free_cells: 2,
        mixed_cells: 1,
        regions: 4,
        crossings: 2,
    };
    assert_eq!(
        stats(grid([32, 8, 8], |at| at.x == 12 || at.x >= 24)),
        walled
    );
}

#[test]
fn radii_that_block_the_same_voxels_share_a_view_and_unused_ones_are_dropped() {
    let (map, mut views) = (
        snapshot(&grid([8, 8, 8], |_| false)),
        Views::new(Layout::default()),
    );
    let mut use_radii = |radii: &[f32], seconds| {
        for radius in radii {
            views.get(
                &map,
                ViewKind::Open(Dilation::for_radius(*radius)),
                &WorkersHandle::default(),
            );
        }
        views.age(seconds);
        views.count()
    };
    assert_eq!(use_radii(&[0.0, 0.2, 0.38], 0.0), 1);
    assert_eq!(use_radii(&[0.8, 1.3], 0.0), 2);
    assert_eq!(use_radii(&[2.0, 3.0, 4.0, 5.0, 6.0, 7.0], 20.0), 8);
    assert_eq!(use_radii(&[0.0, 2.0, 3.0, 4.0, 5.0], 20.0), 5);
}

/// The frames that a search waits for a wide agent's view while the only worker is busy.
#[cfg(feature = "threads")]
fn frames_waited(limit: Option<std::time::Duration>, batch_size: u32) -> Option<usize> {
    let (workers, clock) = (Workers::new(1).unwrap(), std::time::Instant::now());
    let (_release, held) = std::sync::mpsc::channel::<()>();
    workers.spawn(move || _ = held.recv());
    let build = ViewBuild::new(
        snapshot(&grid([130, 20, 20], |at| at.y == 0)),
        ViewKind::Open(Dilation::for_radius(12.0)),
        Layout::default(),
    );
    build.start_on(&workers.handle(), true);
    let task = Task::new(async move |counter| _ = build.finished(&counter).await);
    let options = TaskOptions {
        batch_size,
        priority: 0,
    };
    let mut scheduler = Scheduler::default();
    scheduler.submit(task, options, &clock);
    (0..20).position(|_| {
        scheduler.begin_frame();
        scheduler.run(limit, &clock).is_some()
    })
}

#[cfg(feature = "threads")]
#[test]
fn only_a_search_with_no_limit_takes_the_workers_pieces_and_ends_in_its_first_frame() {
    assert_eq!(frames_waited(None, 0), Some(0));
    assert_eq!(frames_waited(Some(std::time::Duration::MAX), 0), None);
    assert_eq!(frames_waited(None, 1000), None);
}
