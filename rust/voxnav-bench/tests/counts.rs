//! Guards speed without a clock: by the expansions, steps and allocations of seeded searches.
//!
//! Each bound is about a fifth over what is measured. Lower it when the search gets better.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use voxnav_bench::generate;
use voxnav_bench::subject::{Subject, default_search};
use voxnav_core::request::Outcome;
use voxnav_core::view::Layout;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const SCENARIOS: usize = 60;

/// For each generated map, the most expansions, steps and allocations of a mean search.
const BOUNDS: [[usize; 3]; 2] = [[28, 66, 10], [175, 300, 21]];

// The only test of this file, as the allocator counts for all threads.
#[test]
fn the_default_search_does_no_more_work_than_it_did() {
    let counts = [0, 1].map(|index| {
        let map = generate::map(index, SCENARIOS);
        let subject = Subject::new(&map.solid, Layout::default());
        subject.prepare(&default_search());
        let (allocations, mut expansions, mut steps) = (Region::new(ALLOCATOR), 0, 0);
        for scenario in &map.scenarios {
            let answer = subject.search(scenario.start, scenario.goal, default_search());
            assert_eq!(answer.outcome, Outcome::Found, "{scenario:?}");
            (expansions, steps) = (
                expansions + answer.effort.closed as usize,
                steps + answer.steps as usize,
            );
        }
        let allocations = allocations.change();
        [
            expansions,
            steps,
            allocations.allocations + allocations.reallocations,
        ]
        .map(|total| total / SCENARIOS)
    });
    assert!(
        counts
            .as_flattened()
            .iter()
            .zip(BOUNDS.as_flattened())
            .all(|(count, bound)| count <= bound),
        "{counts:?} is over {BOUNDS:?}"
    );
}
