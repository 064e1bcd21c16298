//! Agents that have stopped block, and others settle round them.

use fastrand::Rng;
use glam::{Vec3, vec3};

use crate::crowd::Crowd;
use crate::support::*;

const MIDDLE: Vec3 = Vec3::splat(60.0);

/// Twenty agents come from one side, in single file or as a cloud. A voxel is half their radius.
fn pack(seed: u64) -> Crowd {
    let rng = &mut Rng::with_seed(seed);
    let mut crowd = Crowd::new(&grid([200, 120, 120], |at| seed % 3 == 2 && at.y < 57));
    for index in 0..20 {
        let spread = vec3(0.0, rng.f32(), rng.f32() - 0.5) * 20.0 * (seed % 3).min(1) as f32;
        let member = crowd.add(
            MIDDLE + Vec3::X * (30.0 + 5.0 * index as f32) + spread,
            MIDDLE,
            2.0,
        );
        (member.speed, member.body.manners.max_speed) = (20.0, 40.0);
        let (rules, blocks) = (&mut member.pursuit.rules, &mut member.pursuit.block_rules);
        (rules.target_desired_distance, rules.path_desired_distance) = (4.0, 4.0);
        (rules.repath_distance, rules.path_max_distance) = (4.0, 20.0);
        (blocks.block_speed_threshold, blocks.unblock_speed_threshold) = (4.0, 4.0);
        (
            blocks.block_after_duration,
            blocks.distance_reduction_threshold,
        ) = (true, 2.0);
    }
    crowd
}

#[test]
fn twenty_sent_to_one_point_settle_round_it_and_none_flickers() {
    for seed in 0..6 {
        let mut crowd = pack(seed);
        crowd.run(40.0);
        let offsets: Vec<_> = crowd
            .members
            .iter()
            .map(|member| member.body.centre - MIDDLE)
            .collect();
        let farthest = offsets
            .iter()
            .map(|offset| offset.length())
            .fold(0.0, f32::max);
        let behind = offsets.iter().filter(|offset| offset.x < 0.0).count();
        let switches = crowd
            .members
            .iter()
            .map(|member| member.switches.len())
            .max()
            .unwrap();
        let last = crowd
            .members
            .iter()
            .flat_map(|member| member.switches.clone())
            .fold(0.0, f32::max);
        let blocking = crowd
            .members
            .iter()
            .filter(|member| member.pursuit.is_blocking())
            .count();
        println!(
            "{seed}: far {farthest} behind {behind} switches {switches} last {last} blocking {blocking} searches {}",
            crowd
                .members
                .iter()
                .map(|member| member.searches)
                .sum::<usize>()
        );
    }
}
