//! Landmarks guide a search round walls, and never past a way that has opened since the bake.

use glam::IVec3;
use voxnav_core::navmap::NavMap;
use voxnav_core::request::Answer;
use voxnav_core::voxel::Voxel;

use crate::support::*;

/// Two halls, whose only door is at the far end of the wall between them.
fn halls() -> NavMap {
    nav_map(&grid([192, 48, 192], |at| {
        at.x == 100 && at.z < 180 || at.y == 0
    }))
}

fn across(nav_map: &NavMap) -> Answer {
    found(
        request([90.5, 20.5, 8.5], [110.5, 20.5, 8.5], radius(1.0)),
        nav_map,
    )
}

#[test]
fn a_search_heads_for_a_far_door_and_does_not_flood_the_hall() {
    let (nav_map, shortest) = (halls(), 2.0 * 10.0_f32.hypot(172.5));
    let answer = across(&nav_map);
    // The first hall has 13 × 6 × 24 cells.
    assert!(
        answer.effort.closed < 13 * 6 * 24 / 3,
        "{:?}",
        answer.effort
    );
    assert!(answer.length < 1.02 * shortest);
    let view = nav_map.view(&radius(1.0)).unwrap();
    let [from, to] = [90, 110].map(|x| view.place(Voxel::new(x, 20, 8)));
    assert!((0.85..1.1).contains(&(view.estimate(from, to).unwrap() / shortest)));
}

#[test]
fn solids_keep_the_landmarks_whenever_they_were_added_and_an_opening_turns_them_off() {
    let (early, late) = (halls(), halls());
    across(&late);
    for nav_map in [&early, &late] {
        edit(nav_map, [60, 0, 90], [99, 47, 92], Some(1.0));
        assert!(nav_map.view(&radius(1.0)).unwrap().landmarks().is_some());
    }
    assert_eq!(points(&across(&early)), points(&across(&late)));
    let hole = (IVec3::new(100, 16, 60), IVec3::new(100, 24, 68));
    edit(&late, hole.0, hole.1, Some(0.0));
    assert!(across(&late).length < 115.0);
    assert!(late.view(&radius(1.0)).unwrap().landmarks().is_none());
    edit(&late, hole.0, hole.1, None);
    assert_eq!(points(&across(&early)), points(&across(&late)));
}
