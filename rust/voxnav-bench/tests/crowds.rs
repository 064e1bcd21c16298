//! A crowd's step allocates nothing once warm, and gives one result on any number of threads.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use voxnav_bench::pillars::Field;
use voxnav_core::exec::Workers;
use voxnav_core::request::AgentType;
use voxnav_core::world::Phase;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

// The only test of this file, as the allocator counts for all threads.
#[test]
fn the_step_is_the_same_on_any_number_of_threads_and_allocates_nothing() {
    for kind in [AgentType::Walker, AgentType::Flyer] {
        let field = Field::new(1500, kind);
        let nav_map = field.bake().unwrap();
        // The first run also builds the tiles of the floor.
        let ends = [3, 2, 1].map(|threads| {
            let workers = Workers::new(threads).unwrap();
            let (mut crossing, mut allocations) =
                (field.begin(&nav_map, workers.handle()).unwrap(), 0);
            for tick in 0..200 {
                for phase in Phase::ALL {
                    let region = Region::new(ALLOCATOR);
                    crossing.run(phase);
                    if tick >= 60 && phase == Phase::Steer {
                        allocations += region.change().allocations + region.change().reallocations;
                    }
                }
            }
            assert!(
                threads > 1 || allocations == 0,
                "{kind:?}: {allocations} allocations"
            );
            crossing.crowd().positions().collect::<Vec<_>>()
        });
        assert!(ends[0] == ends[1] && ends[1] == ends[2], "{kind:?}");
        let gains = ends[0]
            .iter()
            .zip(&field.starts)
            .map(|(end, start)| start.distance(field.target) - end.distance(field.target));
        assert!(gains.sum::<f32>() / 1500.0 > 12.0, "{kind:?}");
    }
}
