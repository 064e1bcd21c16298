//! The grid of free cells, the grid beside surfaces, and the layout of the coarse grid.

use fastrand::Rng;
use glam::{IVec3, Vec3};
use voxnav_core::places::CellState;
use voxnav_core::request::{Code, GridType, Outcome, Settings};
use voxnav_core::view::Layout;
use voxnav_core::voxel::{BitGrid, Voxel};

use crate::support::*;
use crate::twins;

fn on(grid_type: GridType, agent_radius: f32) -> Settings {
    Settings {
        grid_type,
        ..radius(agent_radius)
    }
}

/// A wall at x = 36 with a hole of 3 × 3 voxels, and open from `wide_from` on z.
fn hole_and_gateway(wide_from: i32) -> BitGrid {
    grid([72, 24, 80], |at| {
        at.x == 36 && at.z < wide_from && ((at.y - 12).abs() > 1 || (at.z - 12).abs() > 1)
    })
}

const WEST: [f32; 3] = [10.5, 12.5, 12.5];
const EAST: [f32; 3] = [60.5, 12.5, 12.5];

#[test]
fn low_lod_keeps_to_wide_spaces_and_says_so_when_there_are_none() {
    let (open, shut) = (
        nav_map(&hole_and_gateway(56)),
        nav_map(&hole_and_gateway(80)),
    );
    assert_eq!(
        request(WEST, EAST, on(GridType::Hybrid, 0.0))
            .answer_now(&open)
            .length,
        50.0
    );
    let round = request(WEST, EAST, on(GridType::LowLod, 0.0)).answer_now(&open);
    assert!(round.outcome == Outcome::Found && round.points().any(|point| point.0.z >= 56.0));
    let short = request(WEST, EAST, on(GridType::LowLod, 0.0)).answer_now(&shut);
    assert!(
        short.outcome.code() == Code::Incomplete
            && short
                .outcome
                .to_string()
                .contains("completely free coarse cells")
    );
    assert!((31.0..36.0).contains(&points(&short).last().unwrap().x));
    let fine_cells = nav_map_with(&hole_and_gateway(80), Layout::new(2, true).unwrap());
    assert_eq!(
        request(WEST, EAST, on(GridType::LowLod, 0.0)).is_reachable(&fine_cells),
        Ok(true)
    );
}

#[test]
fn low_lod_runs_through_cell_centres_and_its_ends_join_them_round_walls() {
    let solid = hole_and_gateway(56);
    let settings = Settings {
        los_optimization: false,
        ..on(GridType::LowLod, 1.0)
    };
    let (from, to) = (Vec3::new(34.5, 3.0, 30.0), Vec3::new(38.5, 3.0, 30.0));
    let answer = request(from, to, settings).answer_now(&nav_map(&solid));
    let path = points(&answer);
    assert_eq!((path[0], path[path.len() - 1]), (from, to));
    twins::assert_touches_nothing(&solid, &path, 1.0);
    let centres = answer
        .path
        .iter()
        .filter(|node| node.is_coarse && node.position.0 % 8.0 == Vec3::splat(4.0));
    assert!(centres.count() >= 9 && !answer.path[0].is_coarse);
    let tunnel = nav_map(&grid([80, 8, 8], |at| at.y == 0));
    assert_eq!(
        request([4.0; 3], [70.0, 4.0, 4.0], settings)
            .answer_now(&tunnel)
            .outcome
            .code(),
        Code::StartBlocked
    );
}

#[test]
fn a_crawler_goes_by_floor_wall_and_ceiling_and_its_shortcuts_and_curves_stay_there() {
    let room = grid([40, 30, 40], |at| at.y == 0 || at.y == 29 || at.x == 0);
    for agent_radius in [0.0, 1.7] {
        let settings = Settings {
            include_smoothed_path: true,
            ..on(GridType::Surface, agent_radius)
        };
        let answer =
            request([30.0, 1.0, 10.0], [30.0, 29.0, 30.0], settings).answer_now(&nav_map(&room));
        assert!(
            answer.outcome == Outcome::Found && answer.length > 72.0 && answer.path.len() < 9,
            "{answer:?}"
        );
        for path in [points(&answer), smoothed(&answer)] {
            twins::assert_touches_nothing(&room, &path, agent_radius);
            let farthest = samples(&path)
                .map(|(at, _)| twins::clearance(&room, at, at, 6.0))
                .fold(0.0, f32::max);
            assert!(farthest <= agent_radius + 1.61, "{farthest}");
        }
    }
}

#[test]
fn a_crawler_rounds_a_block_but_crosses_no_gap_and_needs_a_surface() {
    let cube = |at: IVec3, x| (at - IVec3::new(x, 20, 20)).abs().max_element() <= 4;
    let nav_map = nav_map(&grid([60, 40, 40], |at| cube(at, 10) || cube(at, 45)));
    let outcome = |to: [f32; 3]| {
        request([10.5, 25.5, 20.5], to, on(GridType::Surface, 0.0))
            .answer_now(&nav_map)
            .outcome
    };
    assert_eq!(outcome([10.5, 15.5, 20.5]), Outcome::Found);
    assert_eq!(outcome([45.5, 25.5, 20.5]).code(), Code::Incomplete);
    assert!(matches!(
        outcome([28.0, 20.0, 20.0]),
        Outcome::NoRoomAtTarget { .. }
    ));
}

#[test]
fn without_hybrid_optimisation_there_are_more_crossings_and_shorter_paths() {
    // Walls on cell faces, each with two holes to a face.
    let solid = grid([64, 16, 64], |at| {
        at.x % 16 == 8 && !(at.y % 8 < 3 && at.z % 8 < 3 || at.y % 8 > 5 && at.z % 8 > 5)
    });
    let [single, all] = [true, false].map(|single| {
        let (nav_map, rng) = (
            nav_map_with(&solid, Layout::new(8, single).unwrap()),
            &mut Rng::with_seed(2),
        );
        let settings = Settings {
            los_optimization: false,
            ..radius(0.0)
        };
        let lengths = (0..200).map(|_| {
            let (from, to) = (random_point(rng, &solid), random_point(rng, &solid));
            found(request(from, to, settings), &nav_map).length
        });
        (
            lengths.sum::<f32>(),
            nav_map
                .cell_info(Voxel::new(4, 4, 20), &settings)
                .unwrap()
                .unwrap()
                .portals
                .len(),
        )
    });
    assert!(
        all.0 < single.0 && all.1 == single.1 + 1,
        "{all:?} against {single:?}"
    );
}

#[test]
fn without_hybrid_optimisation_no_path_is_longer() {
    let rng = &mut Rng::with_seed(6);
    let mut paths = 0;
    for _ in 0..40 {
        let (solid, ratio) = (random_grid(rng), 2 << rng.u8(0..4));
        let maps =
            [true, false].map(|single| nav_map_with(&solid, Layout::new(ratio, single).unwrap()));
        for _ in 0..10 {
            let settings = Settings {
                los_optimization: rng.bool(),
                ..radius(0.0)
            };
            let request = request(
                random_point(rng, &solid),
                random_point(rng, &solid),
                settings,
            );
            let [single, all] = maps.each_ref().map(|nav_map| request.answer_now(nav_map));
            paths += usize::from(all.outcome == Outcome::Found);
            assert_eq!(all.outcome.code(), single.outcome.code());
            assert!(all.length <= single.length, "{all:?} against {single:?}");
        }
    }
    assert!(paths > 100, "only {paths} of 400 requests had a path");
}

#[test]
fn a_voxel_knows_its_cell_and_that_cells_crossings_at_every_ratio() {
    let solid = grid([64, 48, 48], |at| at.x == 17 || at.x >= 48);
    for ratio in [2, 4, 8, 16] {
        let nav_map = nav_map_with(&solid, Layout::new(ratio, true).unwrap());
        let info = |x| {
            nav_map
                .cell_info(Voxel::new(x, 20, 20), &radius(0.0))
                .unwrap()
        };
        let (free, wall, rock) = (info(40).unwrap(), info(17).unwrap(), info(50).unwrap());
        assert_eq!(
            [free.state, wall.state, rock.state],
            [CellState::Free, CellState::Mixed, CellState::Solid]
        );
        assert_eq!(
            (free.cell.0, free.region, wall.region),
            (IVec3::new(40, 20, 20) / ratio, Some(0), None)
        );
        // Each side of the wall leads on in five directions. At ratio 2 the far side is the next cell.
        assert_eq!(
            (wall.portals.len(), rock.portals.len()),
            (if ratio == 2 { 5 } else { 10 }, 0)
        );
        assert_eq!(info(64), None);
    }
}
