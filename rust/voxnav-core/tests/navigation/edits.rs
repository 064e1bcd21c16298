//! Edits of the live map, and the searches that they overtake.

use fastrand::Rng;
use glam::{DAffine3, DVec3, IVec3};
use voxnav_core::bake::{Bounds, Collider, Shape};
use voxnav_core::map::{Effect, Obstacle, Owner, Selection};
use voxnav_core::request::{Code, GridType, Outcome, Settings};

use crate::support::*;
use crate::twins;

#[test]
fn a_box_takes_the_voxels_that_it_enters() {
    let solid = grid([140, 140, 140], |_| false);
    let count = |low: [f64; 3], high: [f64; 3], world_from_map| {
        let (nav_map, bounds) = (nav_map(&solid), Bounds::new(low.into(), high.into()));
        if let Some(selection) = Selection::entered_by(bounds, world_from_map, solid.dimensions()) {
            nav_map.edit(&selection, Some(1.0));
        }
        nav_map.snapshot().unwrap().0.solid().count()
    };
    assert_eq!(count([2.0; 3], [4.0, 4.5, 2.0], DAffine3::IDENTITY), 2 * 3);
    assert_eq!(
        count([-1e30; 3], [1e30; 3], DAffine3::IDENTITY),
        140 * 140 * 140
    );
    assert_eq!(count([200.0; 3], [210.0; 3], DAffine3::IDENTITY), 0);
    // Rotated, the box selects its own volume plus a shell of about a voxel, not its whole bounding
    // box.
    let askew = DAffine3::from_rotation_y(0.7) * DAffine3::from_translation(DVec3::splat(-70.0));
    assert!((40 * 40 * 40..42 * 40 * 42).contains(&count([-20.0; 3], [20.0; 3], askew)));
}

#[test]
fn an_edit_of_costs_keeps_the_views_and_a_new_bake_drops_the_edits() {
    let solid = grid([20, 20, 20], |at| at.x == 10);
    let nav_map = nav_map(&solid);
    let before = nav_map.snapshot().unwrap().0;
    edit(&nav_map, [0; 3], [5; 3], Some(0.5));
    let after = nav_map.snapshot().unwrap().0;
    assert!(after.has_same_geometry(&before) && after.has_same_floors(&before));
    edit(&nav_map, [10, 3, 3], [10, 8, 8], Some(0.0));
    assert_eq!(
        request([2.0; 3], [18.0; 3], radius(1.0)).is_reachable(&nav_map),
        Ok(true)
    );
    nav_map.update(Ok(placed_bake(&solid, Default::default())));
    assert_eq!(
        request([2.0; 3], [18.0; 3], radius(1.0)).is_reachable(&nav_map),
        Ok(false)
    );
}

fn slow_request() -> voxnav_core::request::Request {
    let settings = Settings {
        grid_type: GridType::Normal,
        heuristic_weight: 1.0,
        ..radius(0.5)
    };
    request([2.0, 10.0, 5.0], [58.0, 10.0, 5.0], settings)
}

#[test]
fn a_map_that_changes_at_every_step_off_the_path_does_not_delay_the_answer() {
    let nav_map = nav_map(&grid([60, 20, 40], |at| at.x == 30 && at.z < 20));
    let expected = found(slow_request(), &nav_map);
    let mut task = slow_request().into_task(nav_map.clone());
    let answer = (0..).find_map(|frame| {
        edit(&nav_map, [5, 5, 38], [5, 5, 38], Some((frame % 2) as f32));
        task.advance(50)
    });
    assert_eq!(answer.unwrap(), expected);
    assert_eq!(task.counter().taken(), expected.steps);
}

#[test]
fn a_path_is_clear_on_the_newest_map_however_often_edits_land_across_it() {
    let mut paths = 0;
    for (seed, every) in [(1, 1), (2, 3), (3, 40), (4, 1), (5, 2)] {
        let rng = &mut Rng::with_seed(seed);
        let nav_map = nav_map(&grid([60, 20, 40], |at| at.x == 30 && at.z < 20));
        let mut task = slow_request().into_task(nav_map.clone());
        let answer = (0..20_000).find_map(|frame| {
            if frame % every == 0 {
                // A wall with a gap that keeps moving.
                let gap = rng.i32(0..34);
                edit(&nav_map, [45, 0, 0], [45, 19, 39], Some(1.0));
                edit(&nav_map, [45, 0, gap], [45, 19, gap + 5], None);
            }
            task.advance(20)
        });
        let answer = answer.expect("the search was starved");
        assert!(matches!(
            answer.outcome.code(),
            Code::Found | Code::Incomplete | Code::SearchLimit
        ));
        paths += usize::from(answer.outcome.has_path());
        assert_eq!(answer.is_outdated, answer.outcome != Outcome::Found);
        twins::assert_touches_nothing(
            nav_map.snapshot().unwrap().0.solid(),
            &points(&answer),
            0.49,
        );
    }
    // A search may give up if the gap keeps moving, but most must return a path to check.
    assert!(paths >= 3, "only {paths} of 5 searches returned a path");
}

#[test]
fn an_opening_that_is_made_during_a_search_is_found() {
    let nav_map = nav_map(&grid([60, 20, 40], |at| at.x == 30));
    slow_request().answer_now(&nav_map);
    let mut task = slow_request().into_task(nav_map.clone());
    assert!(task.advance(2).is_none());
    edit(&nav_map, [30, 5, 20], [30, 10, 25], Some(0.0));
    assert_eq!(run_to_end(&mut task, 100).outcome, Outcome::Found);
}

/// Otherwise the narrow passages near a moving obstacle would be made again whenever it entered a brick.
#[test]
fn an_obstacle_changes_no_cube_that_only_shares_its_brick() {
    let nav_map = nav_map(&grid([16, 16, 16], |at| at.y == 0));
    let geometry = || nav_map.snapshot().unwrap().0.geometry().clone();
    let bare = geometry();
    let ball = Collider::new(
        Shape::Sphere { radius: 0.3 },
        DAffine3::from_translation(DVec3::splat(5.5)),
    );
    let obstacle = Obstacle {
        colliders: vec![ball],
        effect: Effect::plain(1.0),
        margin: 0.1,
    };
    nav_map.place(Owner(1), Some(obstacle)).unwrap();
    let passed = geometry();
    assert_eq!(passed.detail.marked_cubes().count(), 64);
    assert_eq!(passed.cube_differences(&bare).count(), 0);

    let voxel = IVec3::splat(5);
    edit(&nav_map, voxel, voxel, Some(1.0));
    assert_eq!(
        Vec::from_iter(geometry().cube_differences(&passed)),
        [(voxel, voxel)]
    );
}
