//! What the editor draws of a map: islands, and gaps that are too narrow. Lengths are metres.

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec3Swizzles, vec3};
use voxnav_core::bake::{Collider, Progress};
use voxnav_core::debug::{self, DebugColor, DebugMesh};
use voxnav_core::exec::WorkersHandle;
use voxnav_core::navmap::NavMap;
use voxnav_core::request::{Barrier, Settings};
use voxnav_core::voxel::WorldPoint;

use crate::opening_shapes::cuboid;
use crate::support::radius;
use crate::yards::{RADIUS, baked, drone, ground, person, wall_with_gap};

const TURNS: [f64; 4] = [0.0, 0.3, 0.785, 2.0];

struct Level {
    nav_map: NavMap,
    turn: DAffine3,
}

impl Level {
    fn new(mut colliders: Vec<Collider>, angle: f64) -> Self {
        let turn = DAffine3::from_rotation_y(angle);
        colliders
            .iter_mut()
            .for_each(|it| it.world_from_shape = turn * it.world_from_shape);
        let nav_map = NavMap::new(WorkersHandle::default(), None);
        nav_map.update(Ok(baked(&colliders, DVec3::new(16.0, 5.0, 16.0), false)));
        Self { nav_map, turn }
    }

    fn world(&self, at: Vec3) -> WorldPoint {
        WorldPoint(self.turn.transform_point3(at.as_dvec3()).as_vec3())
    }

    fn drawn(&self, settings: Settings) -> DebugMesh {
        let [islands, gaps] = [debug::islands, debug::narrow_gaps]
            .map(|draw| draw(&self.nav_map, &settings, None, &Progress::default()).unwrap());
        DebugMesh {
            labels: gaps.labels,
            ..islands
        }
    }

    /// The colour that is drawn on the floor at a point.
    fn color_at(&self, mesh: &DebugMesh, at: Vec3) -> Option<DebugColor> {
        let at = self.nav_map.snapshot().unwrap().1.to_map(self.world(at)).0;
        let holds = |corners: [Vec2; 3]| {
            (0..3).all(|it| {
                (corners[(it + 1) % 3] - corners[it]).perp_dot(at.xz() - corners[it]) >= -1e-4
            })
        };
        let is_level = |corners: &[Vec3; 3]| (corners[0].y - at.y).abs() < 1.0;
        let mut triangles = mesh.triangles.iter().filter(|it| is_level(&it.0));
        triangles
            .find(|it| holds(it.0.map(Vec3::xz)))
            .map(|it| it.1)
    }
}

/// The width that each label gives, and the width that it asks for.
fn widths(mesh: &DebugMesh) -> Vec<Vec<f32>> {
    let numbers = |text: &str| {
        text.split_whitespace()
            .filter_map(|it| it.parse().ok())
            .collect()
    };
    mesh.labels.iter().map(|it| numbers(&it.text)).collect()
}

#[test]
fn a_door_joins_two_islands_or_is_marked_with_its_width() {
    for (angle, width) in TURNS
        .into_iter()
        .flat_map(|it| [0.3, 0.6, 0.78, 0.9].map(|width| (it, width)))
    {
        let level = Level::new(wall_with_gap(width, 2.2, 0.3), angle);
        let (mesh, ends) = (
            level.drawn(person()),
            [vec3(-3.0, 0.0, 1.0), vec3(3.0, 0.0, 1.0)],
        );
        let [near, far] = ends.map(|at| level.color_at(&mesh, at).expect("the floor is drawn"));
        let ends = ends.map(|at| level.world(at));
        let barrier = debug::walker_barrier(&level.nav_map, &person(), ends, &Progress::default());
        let (marks, case) = (widths(&mesh), format!("{width} m at {angle}"));
        if width as f32 > 2.0 * RADIUS {
            assert!(
                near == far && marks.is_empty() && barrier.is_none(),
                "{case}: {marks:?}"
            );
            assert_eq!(
                level.color_at(&mesh, vec3(0.0, 0.0, 0.0)),
                Some(near),
                "{case}"
            );
            continue;
        }
        assert!(near != far && marks.len() == 1, "{case}: {marks:?}");
        assert!(
            (marks[0][0] - width as f32).abs() < 0.021,
            "{case}: {marks:?}"
        );
        assert!(
            (2.0 * RADIUS..0.9).contains(&marks[0][1]),
            "{case}: {marks:?}"
        );
        let is_door = matches!(barrier, Some(Barrier::NarrowGap { at, .. }) if at.length() < 0.3);
        assert!(is_door, "{case}: {barrier:?}");
    }
}

#[test]
fn the_floor_is_drawn_up_to_the_radius_from_a_wall_and_round_a_corner() {
    for angle in TURNS {
        let level = Level::new(vec![ground(), cuboid([0.0; 3], [3.0, 3.0, 3.0])], angle);
        let mesh = level.drawn(person());
        for (from, way) in [(Vec3::Z, -Vec3::X), (Vec3::ZERO, vec3(-0.6, 0.0, -0.8))] {
            assert!(
                level
                    .color_at(&mesh, from + way * (RADIUS - 0.01))
                    .is_none()
            );
            assert!(
                level
                    .color_at(&mesh, from + way * (RADIUS + 0.06))
                    .is_some()
            );
        }
        assert!(mesh.labels.is_empty(), "{:?}", mesh.labels);
    }
}

#[test]
fn a_window_that_is_too_narrow_for_a_flyer_parts_its_islands_and_is_marked() {
    for (angle, width) in TURNS
        .into_iter()
        .flat_map(|it| [0.72, 0.95].map(|width| (it, width)))
    {
        let mesh = Level::new(wall_with_gap(width, 2.0, 0.3), angle).drawn(drone());
        let is_largest = |color: DebugColor| color.0[1] > 2.0 * color.0[0].max(color.0[2]);
        let is_one = mesh.faces.iter().all(|it| is_largest(it.color));
        let (marks, fits) = (widths(&mesh), width as f32 > 2.0 * RADIUS);
        assert_eq!(
            [is_one, marks.is_empty()],
            [fits; 2],
            "{width} m at {angle}: {marks:?}"
        );
        assert!(
            marks.iter().all(|it| (it[0] - width as f32).abs() < 0.03),
            "{marks:?}"
        );
    }
}

#[test]
fn a_door_beside_a_wall_is_marked_for_a_flyer_that_is_far_too_wide() {
    let mut colliders = wall_with_gap(0.7, 2.2, 0.2);
    colliders.push(cuboid([0.0, 0.0, 0.5], [20.0, 20.0, 0.7]));
    let marks = widths(&Level::new(colliders, 0.0).drawn(radius(0.9)));
    assert!(
        marks.len() == 1 && (marks[0][0] - 0.7).abs() < 0.03,
        "{marks:?}"
    );
}
