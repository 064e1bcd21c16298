//! A crowd's agents get wherever a path leads: through tight places, clutter and random voxels.

use fastrand::Rng;
use glam::{Vec3, vec3};
use proptest::prelude::*;
use voxnav_core::navmap::NavMap;
use voxnav_core::request::{Outcome, Settings};
use voxnav_core::voxel::{MapPoint, WorldPoint};

use crate::buildings::{Building, LOW, NARROW, Part, walker};
use crate::floors::clutter;
use crate::opening_shapes::{KINDS, Opening, room_among};
use crate::sim::Sim;
use crate::support::*;
use crate::yards::*;

/// Sends agents that ignore each other to one target. `room` gives a position's distance from the level.
fn travel(
    nav_map: &NavMap,
    settings: Settings,
    (starts, target): (&[Vec3], Vec3),
    seconds: f32,
    room: impl Fn(Vec3) -> f32,
) -> Result<(), TestCaseError> {
    let mut sim = Sim::on(nav_map.clone());
    let key = sim.add_crowd(settings, starts);
    sim.change(key, |it| {
        (it.avoids, it.target_desired_distance) = (false, 0.2)
    });
    sim.crowd(key).set_target(Some(target));
    let mut arrived = 0;
    while arrived < starts.len() {
        sim.step();
        let ([ids, failed], positions) = (sim.verdicts(), sim.positions(key));
        arrived += ids.len();
        prop_assert!(
            failed.is_empty(),
            "{failed:?} failed at {positions:?} after {} s",
            sim.time
        );
        let late = positions.iter().find(|at| at.distance(target) > 0.5);
        prop_assert!(sim.time < seconds, "{late:?} is not at {target}");
        for at in positions {
            prop_assert!(room(at) >= settings.agent_radius, "{at} has {} m", room(at));
        }
    }
    prop_assert!(
        sim.positions(key)
            .iter()
            .all(|at| at.distance(target) < 1.0)
    );
    Ok(())
}

proptest! {
    #![proptest_config(cases(6))]

    #[test]
    fn a_walker_with_ten_centimetres_to_spare_gets_through_every_part_of_a_building(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        for part in NARROW.into_iter().chain(LOW) {
            let settings = walker(0.2 + 0.35 * rng.f32(), 1.5 + 0.6 * rng.f32());
            let building = Building::new(part, &settings, 0.1, rng);
            let head = Vec3::Y * (settings.agent_height - settings.agent_radius - 0.06);
            let room = |at| room_among(&building.colliders, at + head);
            for [from, to] in [building.ends, [building.ends[1], building.ends[0]]] {
                // A few spiral stairs need more room than this, for any search.
                if part == Part::Spiral && !request(from, to, settings).is_reachable(&building.nav_map).unwrap() {
 continue; }
                travel(&building.nav_map, settings, (&[from], to), 15.0, room)
                    .map_err(|fault| TestCaseError::fail(format!("{part:?}: {fault}")))?;
            }
        }
    }

    #[test]
    fn a_flyer_with_ten_centimetres_to_spare_gets_through_every_opening(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        for kind in KINDS {
            let settings = radius(0.15 + 0.6 * rng.f32());
            let opening = Opening::new(kind, 2.0 * f64::from(settings.agent_radius) + 0.1, rng);
            let [from, to] = opening.ends;
            prop_assume!(request(from, to, settings).is_reachable(&opening.nav_map).unwrap());
            travel(&opening.nav_map, settings, (&[from], to), 15.0, |at| opening.room_at(at))
                .map_err(|fault| TestCaseError::fail(format!("{kind:?}: {fault}")))?;
        }
    }

    #[test]
    fn among_clutter_agents_arrive_from_wherever_a_search_finds_a_path(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let building = Building::of(clutter(rng), [Vec3::ZERO; 2]);
        let size = 0.1 + 0.4 * rng.f32();
        for (settings, y) in [(walker(size, 1.8), 0.0), (radius(size), 2.0)] {
            let room = |at: Vec3| room_among(&building.colliders, at + Vec3::Y * (2.0 - y));
            let points = std::iter::repeat_with(|| vec3(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 15.0 + Vec3::Y * y);
            let mut points = points.filter(|at| room(*at) > size + 0.05);
            let target = points.next().unwrap();
            let has_path = |from: &Vec3| request(*from, target, settings).answer_now(&building.nav_map).outcome == Outcome::Found;
            let starts: Vec<_> = points.take(20).filter(has_path).collect();
            travel(&building.nav_map, settings, (&starts, target), 30.0, room)?;
        }
    }

    #[test]
    fn flyers_arrive_through_random_voxels(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (solid, settings) = (random_grid(rng), radius(0.1 + rng.f32()));
        let nav_map = nav_map_with(&solid, random_layout(rng));
        let mut place = || nav_map.closest_point(WorldPoint(random_point(rng, &solid)), &settings).ok().map(|it| it.0);
        let target = assume(place())?;
        let has_path = |from: &Vec3| request(*from, target, settings).answer_now(&nav_map).outcome == Outcome::Found;
        let starts: Vec<_> = (0..12).filter_map(|_| place()).filter(has_path).collect();
        prop_assume!(!starts.is_empty());
        let room = |at: Vec3| settings.agent_radius * f32::from(solid.is_clear(MapPoint(at.into()), MapPoint(at.into()), settings.agent_radius));
        travel(&nav_map, settings, (&starts, target), 200.0, room)?;
    }
}

#[test]
fn a_walker_that_turns_after_a_door_goes_round_the_jamb() {
    for width in [1.0, 2.0, 4.0] {
        let (colliders, jamb) = (wall_with_gap(width, 3.0, 0.4), width as f32 / 2.0);
        let nav_map = sim_of(&colliders, [30.0, 8.0, 30.0], false).nav_map;
        let starts = [0.62, 0.7, 2.0, 7.2].map(|x| [-jamb, 0.0, jamb].map(|z| vec3(x, 0.0, z)));
        for z in [-8.0, 8.0] {
            let ends = (starts.as_flattened(), vec3(-8.0, 0.0, z));
            let room = |at| room_among(&colliders, at + Vec3::Y);
            travel(&nav_map, person(), ends, 5.5, room).unwrap();
        }
    }
}
