//! Checks the exact search against the listed lengths.

use voxnav_core::request::Outcome;
use voxnav_core::view::Layout;

use crate::maps::{Map, Scenario};
use crate::subject::{Subject, exact_search};

/// Lengths are listed to eight decimals, and a result holds an `f32`.
const TOLERANCE: f64 = 1e-3;

/// A line for each of these scenarios whose length is not the listed one.
pub fn mismatches(map: &Map, scenarios: &[Scenario]) -> Vec<String> {
    let subject = Subject::new(&map.solid, Layout::default());
    let check = |scenario: &Scenario| {
        let answer = subject.search(scenario.start, scenario.goal, exact_search());
        let error = (f64::from(answer.length) - scenario.optimum).abs();
        (answer.outcome != Outcome::Found || error > TOLERANCE).then(|| {
            format!(
                "{}: from {} to {} the length is {}, not {}. {}",
                map.name,
                scenario.start.0,
                scenario.goal.0,
                answer.length,
                scenario.optimum,
                answer.outcome
            )
        })
    };
    scenarios.iter().filter_map(check).collect()
}
