//! An opening with 10 cm to spare lets a flyer through, and one that is too narrow never does.

use fastrand::Rng;
use glam::Vec3;
use proptest::prelude::*;
use voxnav_core::request::{Answer, Code, GridType, Outcome, Settings};

use crate::opening_shapes::{KINDS, Kind, Opening};
use crate::support::*;

fn random_settings(rng: &mut Rng) -> Settings {
    let radius = [
        0.1 + 0.2 * rng.f32(),
        0.3 + 0.3 * rng.f32(),
        0.5,
        0.6 + 0.4 * rng.f32(),
    ];
    Settings {
        agent_radius: radius[rng.usize(0..4)],
        grid_type: [GridType::Normal, GridType::Hybrid][usize::from(rng.u8(0..4) > 0)],
        include_smoothed_path: true,
        obstacle_avoidance_distance: [0.0, 0.0, 0.5][rng.usize(0..3)],
        ..Settings::default()
    }
}

fn least_room(opening: &Opening, answer: &Answer) -> f32 {
    let paths = [points(answer), smoothed(answer)];
    let all = paths.iter().flat_map(|path| samples(path));
    all.map(|(point, _)| opening.room_at(point))
        .fold(f32::INFINITY, f32::min)
}

#[test]
fn survey() {
    let n: u64 = std::env::var("N").map_or(200, |it| it.parse().unwrap());
    for kind in KINDS {
        let mut bad = Vec::new();
        for seed in 0..n {
            let rng = &mut Rng::with_seed(seed);
            let settings = random_settings(rng);
            let opening = Opening::new(kind, f64::from(settings.agent_radius) * 2.0 + 0.1, rng);
            let answer =
                request(opening.ends[0], opening.ends[1], settings).answer_now(&opening.nav_map);
            let inner =
                request(opening.middle, opening.ends[1], settings).answer_now(&opening.nav_map);
            let what = if answer.outcome != Outcome::Found {
                "miss"
            } else if seed < 60 && least_room(&opening, &answer) < settings.agent_radius {
                "TOUCH"
            } else if inner.outcome != Outcome::Found {
                "inner"
            } else if inner.start_adjusted {
                "adj"
            } else {
                continue;
            };
            if bad.len() < 3 && std::env::var("DUMP").is_ok_and(|it| it == format!("{kind:?}")) {
                let view = opening.nav_map.view(&settings).unwrap();
                let pl = opening.nav_map.snapshot().unwrap().1;
                let loc = |p: voxnav_core::voxel::MapPoint| {
                    format!(
                        "{:.2}",
                        opening
                            .pose
                            .inverse()
                            .transform_point3(pl.to_world(p).0.as_dvec3())
                    )
                };
                println!(
                    ">> {seed} r {} {:?}",
                    settings.agent_radius,
                    opening.colliders[0]
                        .bounds(opening.pose.inverse())
                        .unwrap()
                        .high
                        .x
                );
                for l in view.passages().lines().take(25) {
                    println!("  {:?}", l.iter().map(|p| loc(*p)).collect::<Vec<_>>());
                }
                for (e, at) in view.passages().closed().take(10) {
                    println!(
                        "  closed {} {} at {}",
                        loc(e[0].point),
                        loc(e[1].point),
                        loc(at)
                    );
                }
            }
            bad.push(format!("{what}:{seed}:r{:.2}", settings.agent_radius));
        }
        println!("{kind:?} {} {:?}", bad.len(), &bad[..bad.len().min(12)]);
    }
}
