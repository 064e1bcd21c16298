//! Faults that are common in navigation systems, as far as voxels alone can show them.

use glam::{IVec3, Vec3};
use voxnav_core::request::{Code, GridType, Outcome, Settings};
use voxnav_core::voxel::{BitGrid, Dimensions, Voxel, box_coords};

use crate::support::*;

fn on_every_grid(settings: Settings) -> [Settings; 2] {
    [GridType::Hybrid, GridType::Normal].map(|grid_type| Settings {
        grid_type,
        ..settings
    })
}

#[test]
fn nothing_slips_between_voxels_that_touch_at_an_edge_or_a_corner() {
    let edges = grid([20, 20, 20], |at| at.x + at.y == 20);
    let corners = grid([20, 20, 20], |at| at.element_sum() == 30);
    for nav_map in [nav_map(&edges), nav_map(&corners)] {
        for (from, to) in [(2.5, 17.5), (2.0, 18.0), (8.5, 11.5)] {
            for settings in on_every_grid(radius(0.0)) {
                let request = request([from; 3], [to; 3], settings);
                assert_eq!(
                    request.answer_now(&nav_map).outcome.code(),
                    Code::Incomplete
                );
                assert_eq!(request.has_line_of_sight(&nav_map), Ok(false));
            }
        }
    }
}

#[test]
fn an_empty_volume_gives_a_straight_path_and_a_full_one_a_clear_code() {
    let (empty, full) = (
        nav_map(&grid([70, 9, 130], |_| false)),
        nav_map(&grid([70, 64, 130], |_| true)),
    );
    let (from, to) = (Vec3::new(0.1, 0.2, 0.3), Vec3::new(69.0, 8.7, 129.9));
    for settings in on_every_grid(radius(2.0)) {
        assert_eq!(
            points(&request(from, to, settings).answer_now(&empty)),
            [from, to]
        );
        assert_eq!(
            request(from, to, settings).answer_now(&full).outcome.code(),
            Code::StartBlocked
        );
    }
}

#[test]
fn ends_in_one_voxel_are_joined_straight() {
    let nav_map = nav_map(&grid([9, 9, 9], |at| at.y == 0));
    let (from, to) = (Vec3::new(4.1, 4.2, 4.3), Vec3::new(4.9, 4.8, 4.7));
    for los_optimization in [true, false] {
        for settings in on_every_grid(Settings {
            los_optimization,
            ..radius(0.5)
        }) {
            assert_eq!(
                points(&request(from, to, settings).answer_now(&nav_map)),
                [from, to]
            );
            let still = request(from, from, settings).answer_now(&nav_map);
            assert_eq!((points(&still), still.length), (vec![from, from], 0.0));
        }
    }
}

#[test]
fn an_end_against_a_wall_stays_on_its_side_even_where_the_agent_does_not_fit() {
    // A slot two voxels wide, between thin walls, with open space beyond both.
    let nav_map = nav_map(&grid([30, 20, 20], |at| at.x == 10 || at.x == 13));
    for x in [11.0, 11.01, 12.99, 13.0] {
        let fits = request([x, 10.0, 10.0], [12.0, 3.0, 3.0], radius(0.3)).answer_now(&nav_map);
        assert!(
            fits.outcome == Outcome::Found && fits.start_adjusted,
            "{x}: {fits:?}"
        );
        let wide = Settings {
            max_snap_distance: 8.0,
            accept_incomplete_path: false,
            ..radius(1.5)
        };
        assert_eq!(
            request([x, 10.0, 10.0], [3.0; 3], wide)
                .answer_now(&nav_map)
                .outcome
                .code(),
            Code::StartBlocked
        );
        assert_eq!(
            request([3.0; 3], [x, 10.0, 10.0], wide)
                .answer_now(&nav_map)
                .outcome
                .code(),
            Code::TargetBlocked
        );
    }
}

#[test]
fn an_end_inside_a_solid_is_moved_no_farther_than_allowed() {
    let nav_map = nav_map(&grid([20, 20, 20], |at| at.y < 10));
    let code = |max_snap_distance| {
        let settings = Settings {
            max_snap_distance,
            accept_incomplete_path: false,
            ..radius(1.0)
        };
        request([5.5, 15.0, 5.5], [10.5, 7.0, 10.5], settings)
            .answer_now(&nav_map)
            .outcome
            .code()
    };
    assert_eq!(
        [0.0, 3.0, 3.4].map(code),
        [Code::TargetBlocked, Code::TargetBlocked, Code::Found]
    );
}

#[test]
fn a_sealed_room_in_a_huge_map_costs_about_as_many_steps_as_an_open_one() {
    let centre = IVec3::new(1500, 100, 1500);
    let steps = |sealed: bool, inside_out: bool| {
        let walls = box_coords(centre - 12, centre + 12).filter(|at| {
            let offset = *at - centre;
            offset.abs().max_element() == 12 && (sealed || offset.x < 12)
        });
        let dimensions = Dimensions::new(IVec3::new(2000, 200, 2000)).unwrap();
        let nav_map = nav_map(&BitGrid::from_voxels(dimensions, walls.map(Voxel)));
        let ends = [Vec3::new(1400.0, 90.0, 1480.0), centre.as_vec3()];
        let request = request(
            ends[usize::from(inside_out)],
            ends[usize::from(!inside_out)],
            radius(1.0),
        );
        let answer = request.answer_now(&nav_map);
        assert_eq!(
            answer.outcome.code(),
            if sealed {
                Code::Incomplete
            } else {
                Code::Found
            }
        );
        let mut task = request.into_task(nav_map);
        assert!(task.advance(u32::MAX).is_some());
        task.counter().taken()
    };
    for inside_out in [false, true] {
        let (sealed, open) = (steps(true, inside_out), steps(false, inside_out));
        assert!(sealed <= 3 * open, "{sealed} steps against {open}");
    }
}
