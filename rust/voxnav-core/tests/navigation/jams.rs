//! Everybody gets through doors, corridors, crossings, stairs and jumps, whatever moves them.

use glam::{Vec3, vec3};

use crate::opening_shapes::cuboid;
use crate::yards::*;

/// Each mover with each seed. `VOXNAV_SEEDS` asks for more than one.
fn runs() -> impl Iterator<Item = (Mover, u64)> {
    let count = std::env::var("VOXNAV_SEEDS").map_or(1, |it| it.parse().unwrap());
    MOVERS
        .into_iter()
        .flat_map(move |mover| (0..count).map(move |seed| (mover, seed)))
}

fn all_get_through(yard: Yard, limit: f32) {
    for (mover, seed) in runs() {
        let outcome = yard.clone().shaken(seed).begin(mover).finish(limit);
        assert!(outcome.is_ok(), "{mover:?}, seed {seed}: {outcome:?}");
    }
}

fn both_ways(count: usize, x: f32, y: f32) -> impl Iterator<Item = [Vec3; 2]> {
    // The two sides' targets are not each other's starts.
    let back = ranks(count, x, y).map(|trip| trip.map(|at| at + Vec3::Z * 0.3));
    ranks(count, -x, y).chain(back)
}

/// People pass a door at 1.3 a second for each metre of its width. The farthest have 9 s to walk.
#[test]
fn a_hundred_pass_a_door_as_fast_as_people_do() {
    let yard = Yard::new(
        wall_with_gap(1.9, 2.2, 0.3),
        ranks(100, -4.0, 0.0),
        person(),
    );
    all_get_through(yard, 100.0 / (1.3 * 1.9) + 5.0);
}

#[test]
fn thirty_pass_a_door_that_holds_one() {
    let yard = Yard::new(wall_with_gap(0.9, 2.2, 0.2), ranks(30, -4.0, 0.0), person());
    all_get_through(yard, 30.0 / (1.3 * 0.9) + 5.0);
}

#[test]
fn two_crowds_pass_one_door() {
    let yard = Yard::new(
        wall_with_gap(1.5, 2.2, 0.3),
        both_ways(20, 4.0, 0.0),
        person(),
    );
    all_get_through(yard, 60.0);
}

#[test]
fn two_crowds_pass_in_a_corridor() {
    let yard = Yard::new(
        wall_with_gap(2.8, 3.0, 12.0),
        both_ways(24, 10.0, 0.0),
        person(),
    );
    all_get_through(yard, 60.0);
}

#[test]
fn two_files_take_turns_in_a_passage() {
    for count in [3, 10] {
        let yard = Yard::new(
            wall_with_gap(1.1, 3.0, 8.0),
            both_ways(count, 7.0, 0.0),
            person(),
        );
        all_get_through(yard, 20.0 + 5.0 * count as f32);
    }
}

#[test]
fn four_crowds_pass_a_crossing() {
    let block = |x: f64, z: f64| cuboid([x - 3.0, 0.0, z - 3.0], [x + 3.0, 9.0, z + 3.0]);
    let fence = |x: f64, z: f64| cuboid([x - 15.0, 0.0, z - 15.0], [x + 15.0, 9.0, z + 15.0]);
    let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
    let blocks = corners
        .into_iter()
        .flat_map(|(x, z)| [block(4.5 * x, 4.5 * z), fence(22.0 * x, 22.0 * z)]);
    let trips =
        both_ways(12, 10.0, 0.0).flat_map(|trip| [trip, trip.map(|at| vec3(at.z, 0.0, at.x))]);
    all_get_through(
        Yard::new(blocks.chain([ground()]).collect(), trips, person()),
        60.0,
    );
}

#[test]
fn two_crowds_pass_on_open_stairs() {
    let step = |index: u32| {
        let x = 0.3 * f64::from(index) - 2.1;
        cuboid([x, 0.0, -1.2], [2.2, 0.18 * f64::from(index + 1), 1.2])
    };
    let landing = cuboid([2.1, 0.0, -40.0], [40.0, 2.52, 40.0]);
    let colliders = (0..14).map(step).chain([ground(), landing]).collect();
    let raised = |at: Vec3| at.with_y(if at.x > 0.0 { 2.52 } else { 0.0 });
    let trips = both_ways(14, 6.0, 0.0).map(|trip| trip.map(raised));
    all_get_through(Yard::new(colliders, trips, person()), 60.0);
}

#[test]
fn two_crowds_jump_one_gap_and_nobody_meets_in_the_air() {
    for width in [2.0, 14.0] {
        let banks = [-1.0, 1.0].into_iter().flat_map(|side: f64| {
            let bank = |x: f64, half: f64| {
                let (a, b) = (side * x, side * 40.0);
                cuboid([a.min(b), -1.0, -half], [a.max(b), 0.0, half])
            };
            [bank(0.8, width / 2.0), bank(3.5, 40.0)]
        });
        let mut yard = Yard::new(banks.collect(), both_ways(20, 6.0, 0.0), person());
        yard.has_links = true;
        // On a narrow pier, jumps that land on its sides get in the way of those at its end.
        all_get_through(yard, if width < 3.0 { 240.0 } else { 60.0 });
    }
}

#[test]
fn flyers_pass_a_window() {
    let yard = Yard::new(wall_with_gap(1.9, 1.9, 0.3), ranks(64, -4.0, 2.0), drone());
    all_get_through(yard, 30.0);
}

#[test]
fn flyers_take_turns_in_a_duct() {
    for (side, count) in [(1.1, 4), (2.0, 16)] {
        let yard = Yard::new(
            wall_with_gap(side, side, 8.0),
            both_ways(count, 7.0, 1.5),
            drone(),
        );
        all_get_through(yard, 50.0);
    }
}

#[test]
fn one_who_has_arrived_in_a_passage_makes_way_and_returns() {
    let stays = [vec3(-1.0, 0.0, 0.0); 2];
    let trips = ranks(2, -7.0, 0.0)
        .map(|[from, to]| [from, to + Vec3::X * 4.0])
        .chain([stays]);
    all_get_through(
        Yard::new(wall_with_gap(1.1, 3.0, 6.0), trips, person()),
        25.0,
    );
}

#[test]
fn many_that_go_to_one_point_gather_round_it_and_stand_still() {
    for settings in [person(), drone()] {
        for (mover, seed) in runs() {
            let y = if settings == drone() { 3.0 } else { 0.0 };
            let trips = ranks(48, -6.0, y).map(|[from, _]| [from, vec3(4.0, y, 0.0)]);
            let mut yard = Yard::new(vec![ground()], trips, settings).shaken(seed);
            let target = yard.trips[0][1];
            yard.trips.iter_mut().for_each(|trip| trip[1] = target);
            let mut traffic = yard.begin(mover);
            (0..25 * 60).for_each(|_| drop(traffic.step().unwrap()));
            let rest = traffic.positions();
            let farthest = rest
                .iter()
                .map(|at| at.distance(target))
                .fold(0.0, f32::max);
            let mut most = 0.0_f32;
            for _ in 0..120 {
                let moves = traffic.step().unwrap().into_iter().zip(&rest);
                most = moves
                    .map(|(now, then)| now.distance(*then))
                    .fold(most, f32::max);
            }
            // Packed as tightly as can be, the walkers need a radius of 2.9 m.
            assert!(
                farthest < 7.5 && most < 1e-3,
                "{mover:?}: {farthest} m away, moved {most} m"
            );
        }
    }
}

#[test]
fn an_agent_is_stuck_behind_one_that_never_moves_but_not_in_a_queue_that_does() {
    for mover in [Mover::Follower, Mover::Script] {
        let yard = Yard::new(wall_with_gap(0.9, 2.2, 0.2), ranks(30, -4.0, 0.0), person());
        let mut queue = yard.begin(mover);
        queue.finish(30.0).unwrap();
        assert!(
            queue.keys.iter().all(|key| queue.sim[*key].jams == 0),
            "{mover:?}"
        );

        let mut traffic = Yard::new(yard.colliders, ranks(1, -4.0, 0.0), person()).begin(mover);
        let (key, sim) = (traffic.keys[0], &mut traffic.sim);
        let guard = sim.add_avoiding(Vec3::ZERO, Vec3::ZERO, person());
        sim.configure(guard, |it| it.avoidance.as_mut().unwrap().mask = 0);
        sim.run(2.0);
        assert_eq!(sim[key].jams, 0);
        sim.run(6.0);
        assert!(sim[key].jams == 1 && sim.agent(key).is_stuck(), "{mover:?}");
        sim.configure(guard, |it| it.avoidance.as_mut().unwrap().mask = 1);
        sim.run(5.0);
        assert!(sim.state(key).is_target_reached() && !sim.agent(key).is_stuck());
    }
}

/// A single file at full speed would take 54 s.
#[test]
fn a_large_crowd_uses_the_whole_street_to_turn_a_corner() {
    let block = cuboid([-40.0, 0.0, -40.0], [0.0, 9.0, 0.0]);
    let outer = [
        cuboid([10.0, 0.0, -40.0], [40.0, 9.0, 40.0]),
        cuboid([-40.0, 0.0, 10.0], [40.0, 9.0, 40.0]),
    ];
    let starts =
        (0..300).map(|index| vec3(-4.0 - (index / 9) as f32, 0.0, 1.0 + (index % 9) as f32));
    let colliders: Vec<_> = outer.into_iter().chain([block, ground()]).collect();
    let mut sim = sim_of(&colliders, [78.0, 4.0, 78.0], false);
    let key = sim.add_crowd(person(), &starts.collect::<Vec<_>>());
    sim.crowd(key).set_target(Some(vec3(5.0, 0.0, -36.0)));
    while sim.positions(key).iter().any(|at| at.z > 0.0) {
        sim.step();
        assert!(sim.time < 33.0);
    }
}

#[test]
fn two_hordes_with_a_target_each_pass_a_door_that_holds_one() {
    let yard = Yard::new(
        wall_with_gap(1.0, 2.2, 0.2),
        both_ways(20, 3.0, 0.0),
        person(),
    );
    for (mover, seed) in runs() {
        let mut yard = yard.clone().shaken(seed);
        let targets = [4, 24].map(|index| yard.trips[index][1] * 4.0);
        (0..40).for_each(|index| yard.trips[index][1] = targets[index / 20]);
        let mut traffic = yard.begin(mover);
        let is_late = |(at, trip): (Vec3, &[Vec3; 2])| at.distance(trip[1]) > 7.0;
        while traffic
            .step()
            .unwrap()
            .into_iter()
            .zip(&yard.trips)
            .any(is_late)
        {
            assert!(traffic.sim.time < 70.0, "{mover:?}, seed {seed}");
        }
    }
}
