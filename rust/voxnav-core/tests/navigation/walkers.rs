//! Walkers on random levels of blocks and ramps.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, IVec3, Vec3, Vec3A};
use proptest::prelude::*;
use voxnav_core::bake::{self, BakedMap, Climb, Collider, LinkRules, Progress, Shape, Volume};
use voxnav_core::exec::WorkersHandle;
use voxnav_core::floor::{Floors, Side};
use voxnav_core::links;
use voxnav_core::map::Placement;
use voxnav_core::navmap::{NavMap, PlacedBake};
use voxnav_core::request::{AgentType, Code, GridType, Settings};
use voxnav_core::store::{self, StoredMap};
use voxnav_core::view::Layout;
use voxnav_core::voxel::{Dimensions, MapPoint, Voxel};

use crate::support::*;

const SIZE: IVec3 = IVec3::new(80, 32, 40);
const STEP: f32 = 1.6;
const RULES: LinkRules = LinkRules {
    drop_height: 12.0,
    jump_distance: 10.0,
    jump_height: 0.0,
    radius: 1.2,
    height: 5.0,
};

fn level(rng: &mut Rng) -> BakedMap {
    let block = |half_extents, turn, at| {
        Collider::new(
            Shape::Box { half_extents },
            DAffine3::from_rotation_translation(turn, at),
        )
    };
    let mut colliders = vec![block(
        DVec3::new(99.0, 1.0 + rng.f64(), 99.0),
        DQuat::IDENTITY,
        DVec3::ZERO,
    )];
    for _ in 0..rng.usize(4..30) {
        let mut vector = || DVec3::new(rng.f64(), rng.f64().powi(3), rng.f64());
        let (half, at) = (
            vector() * DVec3::new(12.0, 5.0, 8.0) + 0.1,
            vector() * SIZE.as_dvec3() * DVec3::new(1.0, 0.6, 1.0),
        );
        let turn = DQuat::from_rotation_y(rng.f64() * 7.0)
            * DQuat::from_rotation_z(rng.f64() * f64::from(rng.bool()));
        colliders.push(block(half, turn, at));
    }
    let volume = Volume::of_map(Dimensions::new(SIZE).unwrap(), DAffine3::IDENTITY, 1.0)
        .with_climb(Climb::new(STEP.into(), 45.0, 1.0, 1.0));
    let map = bake::rasterise(&colliders, &volume, &Progress::default()).unwrap();
    links::generate(map, RULES, &Progress::default()).unwrap()
}

fn nav_map_of(map: BakedMap, layout: Layout) -> NavMap {
    let nav_map = NavMap::new(WorkersHandle::default(), None);
    nav_map.update(Ok(PlacedBake {
        baked: Arc::new(map),
        layout,
        placement: Ok(Placement::IDENTITY),
    }));
    nav_map
}

fn walker(rng: &mut Rng) -> Settings {
    Settings {
        agent_type: AgentType::Walker,
        agent_height: 5.0,
        max_snap_distance: 12.0,
        use_links: rng.bool(),
        ..radius([0.0, 0.3, 1.2, 2.0][rng.usize(0..4)])
    }
}

fn point(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), 0.05 + 0.5 * rng.f32().powi(2), rng.f32()) * SIZE.as_vec3()
}

/// Each cell's sides, and the clearances of its gates and pinches.
fn content(floors: &Floors) -> Vec<(Vec<Side>, Vec<f32>)> {
    let cells = floors
        .floor_map()
        .tiles()
        .flat_map(|tile| floors.cells_of(tile));
    let each = cells.map(|cell| {
        let clearance = floors.clearance(cell);
        let gates = clearance.gates.iter().map(|gate| gate.clearance);
        (
            floors.sides(cell).to_vec(),
            gates
                .chain(clearance.pinches.iter().map(|it| it.clearance))
                .collect(),
        )
    });
    each.collect()
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn paths_keep_to_the_floor_and_off_the_walls_and_both_grids_agree(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let nav_map = nav_map_of(level(rng), random_layout(rng));
        let mut paths = 0;
        for _ in 0..12 {
            paths += usize::from(check_one_request(rng, &nav_map)?);
        }
        prop_assume!(paths > 0);
    }

    #[test]
    fn an_updated_floor_equals_a_rebuild(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let nav_map = nav_map_of(level(rng), Layout::default());
        let sizes = [(); 3].map(|()| Settings { agent_height: 2.0 + 5.0 * rng.f32(), ..walker(rng) });
        for _ in 0..3 {
            for settings in &sizes {
                let floors = nav_map.floors(settings).unwrap().unwrap();
                let rebuilt = Floors::of(nav_map.snapshot().unwrap().0, *floors.body());
                prop_assert!(content(&floors) == content(&rebuilt));
            }
            scatter_edits(rng, &nav_map, &[0.0, 1.0]);
        }
    }

    #[test]
    fn a_floor_does_not_depend_on_the_sizes_that_came_before(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let nav_map = nav_map_of(level(rng), Layout::default());
        for _ in 0..6 {
            let settings = Settings { agent_height: 5.0 + 3.0 * rng.f32(), agent_radius: 2.4 * rng.f32(), ..walker(rng) };
            let floors = nav_map.floors(&settings).unwrap().unwrap();
            let alone = Floors::of(nav_map.snapshot().unwrap().0, *floors.body());
            prop_assert!(content(&floors) == content(&alone), "{settings:?}");
        }
    }

    #[test]
    fn a_search_in_slices_ends_though_the_map_changes_after_each(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let nav_map = nav_map_of(level(rng), Layout::default());
        let mut task = request(point(rng), point(rng), walker(rng)).into_task(nav_map.clone());
        let mut ticks = (0..2000).map(|tick| {
            let at = below(rng, SIZE);
            edit(&nav_map, at, at, (tick % 2 == 0).then_some(0.0));
            nav_map.tick_floors(false);
            task.advance(50)
        });
        prop_assert!(ticks.any(|answer| answer.is_some()));
    }

    #[test]
    fn floors_and_links_are_stored_whole(seed: u64) {
        let map = Arc::new(level(&mut Rng::with_seed(seed)));
        let stored = StoredMap { is_from_version_1: false, level: Some(7), map, anchor_from_map: DAffine3::IDENTITY, settings: 0 };
        prop_assert!(store::decode(&store::encode(&stored).unwrap()).unwrap().map == stored.map);
    }
}

#[cfg(feature = "threads")]
#[test]
fn any_number_of_threads_gives_the_same_bytes_and_paths() {
    use voxnav_core::exec::Workers;
    use voxnav_core::exec::parallel::{IntoParallelRefIterator, ParallelIterator};

    let run = |threads| {
        let (workers, rng) = (Workers::new(threads).unwrap(), &mut Rng::with_seed(8));
        let mut outcomes = Vec::new();
        for _ in 0..6 {
            let baked = Arc::new(workers.run(|| level(rng)));
            let stored = StoredMap {
                is_from_version_1: false,
                map: baked.clone(),
                anchor_from_map: DAffine3::IDENTITY,
                settings: 0,
                level: None,
            };
            let nav_map = NavMap::new(workers.handle(), None);
            nav_map.update(Ok(PlacedBake {
                baked,
                layout: Layout::default(),
                placement: Ok(Placement::IDENTITY),
            }));
            let requests = [(); 40].map(|()| {
                let settings = if rng.bool() { walker(rng) } else { radius(0.3) };
                request(point(rng), point(rng), settings)
            });
            // The requests race to build the views and floors that they share.
            let paths: Vec<_> = workers.run(|| {
                requests
                    .par_iter()
                    .map(|it| points(&it.answer_now(&nav_map)))
                    .collect()
            });
            assert!(paths.iter().any(|path| path.len() > 2));
            outcomes.push((store::encode(&stored).unwrap(), paths));
        }
        outcomes
    };
    let one = run(1);
    assert!([2, 3, 8].into_iter().all(|threads| run(threads) == one));
}

/// Returns whether there was a path to check.
fn check_one_request(rng: &mut Rng, nav_map: &NavMap) -> Result<bool, TestCaseError> {
    let settings = Settings {
        include_smoothed_path: true,
        los_optimization: rng.u8(0..4) > 0,
        obstacle_avoidance_distance: f32::from(rng.bool()),
        ..walker(rng)
    };
    let asked = request(point(rng), point(rng), settings);
    let answer = asked.answer_now(nav_map);
    prop_assert_eq!(
        &run_to_end(&mut asked.into_task(nav_map.clone()), 7).path,
        &answer.path
    );
    prop_assert_eq!(
        asked.is_reachable(nav_map).unwrap_or(false),
        answer.outcome.code() == Code::Found
    );
    let exact = request(
        asked.from.0,
        asked.to.0,
        Settings {
            grid_type: GridType::Normal,
            ..settings
        },
    )
    .answer_now(nav_map);
    prop_assert_eq!(exact.outcome.code(), answer.outcome.code());
    let (map, path, curve) = (
        nav_map.snapshot().unwrap().0,
        points(&answer),
        smoothed(&answer),
    );
    let walked = |line: &[Vec3], links: Vec<usize>| -> Vec<[Vec3; 2]> {
        line.windows(2)
            .enumerate()
            .filter(|(leg, _)| !links.contains(leg))
            .map(|(_, leg)| [leg[0], leg[1]])
            .collect()
    };
    let mut legs = walked(&path, answer.links.iter().map(|link| link.index).collect());
    legs.extend(walked(
        &curve,
        answer
            .links
            .iter()
            .map(|link| link.smoothed_index)
            .collect(),
    ));
    let floors = nav_map.floors(&settings).unwrap().unwrap();
    for (feet, _) in legs.iter().flat_map(|leg| samples(leg).step_by(10)) {
        let column = |low: f32, high: f32| {
            ((feet.y + low) as i32..=(feet.y + high) as i32)
                .map(|y| Voxel(feet.as_ivec3().with_y(y).min(SIZE - 1)))
        };
        prop_assert!(
            column(-STEP - 2.0, 0.0).any(|voxel| map.solid().get(voxel)),
            "{feet} is in the air"
        );
        // Steps and slopes don't reach up to a head of this size.
        let radius = settings.agent_radius.clamp(0.01, 1.0);
        let head = assume(floors.settled(MapPoint(feet.into())))?.0
            + Vec3A::Y * (settings.agent_height - settings.agent_radius.max(radius));
        prop_assert!(
            map.geometry()
                .is_clear(MapPoint(head), MapPoint(head), radius),
            "{feet} touches something: {settings:?}"
        );
    }
    Ok(!legs.is_empty())
}

#[test]
fn an_edited_wall_of_any_height_stops_a_walker() {
    use crate::buildings::{Building, ground};
    for (low, high) in [(32, 36), (32, 63), (20, 63)] {
        let level = Building::of(vec![ground()], [-5.0, 5.0].map(|x| Vec3::X * x));
        edit(&level.nav_map, [33, low, 0], [34, high, 63], Some(1.0));
        let settings = crate::buildings::walker(0.4, 1.8);
        let answer = request(level.ends[0], level.ends[1], settings).answer_now(&level.nav_map);
        assert!(!answer.is_complete(), "from layer {low} to {high}");
    }
}
