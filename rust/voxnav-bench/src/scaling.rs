//! The table of a town at three sizes, each with ten times the volume and the buildings of the one before.

use anyhow::{Context, Result};
use fastrand::Rng;
use glam::IVec3;
use voxnav_bench::maps::Scenario;
use voxnav_bench::subject::{Subject, default_search};
use voxnav_bench::town;
use voxnav_core::exec::Workers;
use voxnav_core::map::Selection;
use voxnav_core::view::Layout;
use voxnav_core::voxel::Voxel;

use crate::measure::{duration, mean, seconds, times};

pub fn print_table() -> Result<()> {
    println!(
        "\nA town, 128 m high at 0.5 m. Searches cross it 5 m over the ground, and an edit is a box of 6 voxels.\n"
    );
    println!(
        "| Side | Voxels | Bake | On two threads | First use | Memory | Search | Edit |\n|--:|--:|--:|--:|--:|--:|--:|--:|"
    );
    let pools = [Workers::new(1)?, Workers::new(2)?];
    for side in [100.0, 316.0, town::SIDE] {
        let bakes = pools
            .each_ref()
            .map(|pool| times(&[()], |()| pool.run(|| town::bake(side)))[0]);
        let map = pools[1].run(|| town::bake(side))?;
        let (subject, dimensions, mut rng) = (
            Subject::new(map.solid(), Layout::default()),
            map.solid().dimensions(),
            Rng::with_seed(1),
        );
        let first_use = seconds(|| subject.prepare(&default_search()));
        let memory = map.memory_bytes() + subject.nav_map().view(&default_search())?.memory_bytes();
        let last = dimensions.size().x - 1;
        let crossings: Vec<_> = (0..100)
            .map(|_| Scenario {
                start: Voxel::new(0, 12, rng.i32(0..last)),
                goal: Voxel::new(last, 12, rng.i32(0..last)),
                optimum: 0.0,
            })
            .collect();
        let search = mean(&times(&crossings, |it| {
            subject.search(it.start, it.goal, default_search())
        }));
        let boxes = (0..100).map(|_| {
            let low = IVec3::new(rng.i32(0..last), 12, rng.i32(0..last));
            Selection::between(Voxel(low), Voxel(low + 5), dimensions)
                .context("an edit is outside the town")
        });
        let edits = times(&boxes.collect::<Result<Vec<_>>>()?, |selection| {
            for value in [Some(1.0), None] {
                subject.nav_map().edit(selection, value);
                subject.prepare(&default_search());
            }
        });
        println!(
            "| {side} m | {:.0} million | {} | {:.2}× | {} | {:.1} MB | {} | {} |",
            dimensions.count() as f64 / 1e6,
            duration(bakes[0]),
            bakes[0] / bakes[1],
            duration(first_use),
            memory as f64 / 1e6,
            duration(search),
            duration(mean(&edits) / 2.0)
        );
    }
    Ok(())
}
