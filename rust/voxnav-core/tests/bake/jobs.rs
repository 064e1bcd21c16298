//! A bake as a job: on several threads, watched and cancelled.

use std::thread;

use glam::IVec3;
use voxnav_core::bake::{Cancelled, Collider, Progress, RasteriseError, Shape, rasterise};
use voxnav_core::exec::Workers;

use crate::support::*;

#[cfg(feature = "threads")]
#[test]
fn any_number_of_threads_gives_the_same_map() {
    let colliders = clutter(1, 150.0, 2000);
    let [one, four] = [1, 4].map(|n| Workers::new(n).unwrap().run(|| bake(150, &colliders)));
    assert!(one.solid().count() > 10_000);
    assert!(one == four);
}

#[test]
fn a_bake_stops_when_its_plan_or_its_map_outgrows_its_allowance() {
    let ball = Collider::new(Shape::Sphere { radius: 400.0 }, at([500.0; 3]));
    let volume = volume(IVec3::splat(1000), 0.0);
    // One ball has a large map and a small plan.
    for count in [1, 200] {
        let (colliders, progress) = (vec![ball.clone(); count], Progress::allowing(1 << 20));
        let outcome = rasterise(&colliders, &volume, &progress);
        assert_eq!(outcome.err(), Some(RasteriseError::Memory(1 << 20)));
        assert_eq!(progress.ratio() > 0.0, count == 1);
    }
}

#[test]
fn shapes_together_block_what_each_blocks_alone() {
    let colliders = clutter(2, 70.0, 60);
    let alone = colliders.chunks(1).flat_map(|one| blocked(&bake(70, one)));
    let mut alone: Vec<_> = alone.collect();
    alone.sort_by_key(|at| (at.z, at.y, at.x));
    alone.dedup();
    assert!(blocked(&bake(70, &colliders)) == alone);
}

#[test]
fn progress_rises_from_nought_to_one() {
    let (colliders, progress) = (clutter(3, 300.0, 3000), Progress::default());
    let volume = volume(IVec3::splat(300), 0.0);
    let mut last = progress.ratio();
    assert_eq!(last, 0.0);
    thread::scope(|scope| {
        let job = scope.spawn(|| rasterise(&colliders, &volume, &progress));
        while !job.is_finished() {
            let now = progress.ratio();
            assert!((last..=1.0).contains(&now));
            last = now;
            thread::yield_now();
        }
        job.join().unwrap().unwrap();
    });
    assert_eq!(progress.ratio(), 1.0);
}

#[test]
fn a_bake_that_is_cancelled_stops_early() {
    // Enough work, so that it can't end before the cancel is seen.
    let ball = Shape::Sphere { radius: 900.0 };
    let colliders = vec![Collider::new(ball, at([1000.0; 3])); 40];
    let (volume, progress) = (volume(IVec3::splat(2000), 0.0), Progress::default());
    let workers = Workers::new(2).unwrap();
    thread::scope(|scope| {
        let job = scope.spawn(|| workers.run(|| rasterise(&colliders, &volume, &progress)));
        while progress.ratio() == 0.0 && !job.is_finished() {
            thread::yield_now();
        }
        progress.cancel();
        assert_eq!(job.join().unwrap().err(), Some(Cancelled.into()));
    });
    assert!(progress.ratio() < 1.0);
}

#[cfg(not(feature = "threads"))]
#[test]
fn without_threads_a_job_runs_at_once_on_the_calling_thread() {
    let (workers, (sender, receiver)) = (Workers::new(4).unwrap(), std::sync::mpsc::channel());
    workers.spawn(move || sender.send(thread::current().id()).unwrap());
    assert_eq!(receiver.try_recv(), Ok(thread::current().id()));
    assert_eq!(
        workers.run(|| thread::current().id()),
        thread::current().id()
    );
    assert_eq!(workers.handle().spare_threads(), 0);
}
