//! Agents that chase one target share a field, and their paths are as good as a search's.

use fastrand::Rng;
use glam::{Vec3, vec3};
use voxnav_core::agent::steering::DriverParams;
use voxnav_core::request::Outcome;

use crate::opening_shapes::{cuboid, room_among};
use crate::support::*;
use crate::yards::*;

#[test]
fn chasers_get_clear_and_short_paths_for_a_fraction_of_the_searching() {
    let block = |index: i32| {
        let [x, z] = [index % 6, index / 6].map(|it| 9.0 * f64::from(it) - 24.0);
        cuboid([x + f64::from(index % 4), 0.0, z], [x + 6.0, 9.0, z + 3.0])
    };
    let colliders: Vec<_> = (0..36).map(block).chain([ground()]).collect();
    for (settings, y, has_followers) in [
        (person(), 0.0, false),
        (person(), 0.0, true),
        (drone(), 1.5, true),
    ] {
        let (rng, mut sim) = (
            &mut Rng::with_seed(1),
            sim_of(&colliders, [60.0, 4.0, 60.0], false),
        );
        for _ in 0..120 {
            let from = vec3(56.0 * rng.f32() - 28.0, y, 9.0 * rng.i32(-2..3) as f32);
            let key = sim.add(from, Vec3::ZERO, settings);
            match has_followers {
                true => {
                    let mut params = DriverParams::default();
                    params.steering.speed = 2.0;
                    sim.agent(key).set_driver(params, true);
                }
                false => sim[key].speed = Some(2.0),
            }
        }
        let (mut expansions, mut lengths, mut worst) = ([0; 2], [0.0; 2], 1.0_f32);
        for tick in 0..480 {
            let target = vec3(tick as f32 / 12.0 - 20.0, y, 27.0);
            let before: Vec<_> = sim
                .keys()
                .into_iter()
                .map(|key| (key, sim[key].searches))
                .collect();
            before.iter().for_each(|(key, _)| sim[*key].target = target);
            sim.step();
            for (key, _) in before
                .iter()
                .filter(|(key, count)| tick > 30 && sim[*key].searches > *count)
            {
                let reply = sim.world.agent(*key).unwrap().reply().unwrap();
                let (answer, path) = (&reply.answer, points(&reply.answer));
                assert_eq!(
                    (&answer.outcome, path.last()),
                    (&Outcome::Found, Some(&target))
                );
                let own = found(request(path[0], target, reply.options.search), &sim.nav_map);
                expansions = [
                    expansions[0] + answer.effort.closed,
                    expansions[1] + own.effort.closed,
                ];
                (lengths, worst) = (
                    [lengths[0] + answer.length, lengths[1] + own.length],
                    worst.max(answer.length / own.length),
                );
                let room = |(at, _): (Vec3, _)| room_among(&colliders, at.with_y(1.0));
                assert!(tick % 8 > 0 || samples(&path).step_by(4).map(room).all(|it| it > RADIUS));
            }
        }
        assert!(10 * expansions[0] < expansions[1], "{expansions:?}");
        assert!(
            lengths[0] < 1.03 * lengths[1] && worst < 1.3,
            "{lengths:?}, at worst {worst}"
        );
    }
}
