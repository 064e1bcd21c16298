//! The searches on benchmark maps, against published lengths and the `pathfinding` crate.

use std::io::Write;
use std::time::{Duration, Instant};

use voxnav_bench::maps::{self, Map};
use voxnav_bench::peer::Peer;
use voxnav_bench::subject::{Subject, default_search};
use voxnav_bench::{exact, generate};
use voxnav_core::request::Outcome;
use voxnav_core::view::Layout;

fn shared_maps(test: &str) -> impl Iterator<Item = Map> {
    let files = maps::shared_folder()
        .map(|folder| maps::list(&folder))
        .unwrap_or_default();
    if files.is_empty() {
        // Straight to the stream, which the test harness doesn't capture.
        let line = format!("\nSKIPPED {test}: the benchmark maps are not here\n");
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
    files.into_iter().map(|file| maps::load(&file).unwrap())
}

fn assert_default_search_beats_the_grid(map: &Map) {
    let subject = Subject::new(&map.solid, Layout::default());
    let ratios = map.scenarios.iter().map(|scenario| {
        let answer = subject.search(scenario.start, scenario.goal, default_search());
        assert_eq!(answer.outcome, Outcome::Found, "{}: {scenario:?}", map.name);
        f64::from(answer.length) / scenario.optimum
    });
    let mean = ratios.sum::<f64>() / map.scenarios.len() as f64;
    assert!(
        mean <= 1.0,
        "{}: paths are {mean} times the optimum",
        map.name
    );
}

#[test]
fn exact_search_gives_the_listed_lengths() {
    for map in shared_maps("exact_search_gives_the_listed_lengths") {
        let sample: Vec<_> = map
            .scenarios
            .iter()
            .copied()
            .step_by(map.scenarios.len().div_ceil(40))
            .collect();
        assert_eq!(exact::mismatches(&map, &sample), [""; 0]);
    }
}

#[test]
fn default_paths_are_on_average_no_longer_than_the_listed_ones() {
    for map in shared_maps("default_paths_are_on_average_no_longer_than_the_listed_ones") {
        assert_default_search_beats_the_grid(&map);
    }
}

#[test]
fn on_generated_maps_the_exact_search_agrees_with_the_peer() {
    for index in 0..generate::NAMES.len() {
        let map = generate::map(index, 20);
        let peer = Peer::new(&map.solid);
        let never = Instant::now() + Duration::from_secs(86_400);
        for scenario in &map.scenarios {
            let length = peer.search(scenario.start, scenario.goal, never).unwrap();
            assert!(
                (length - scenario.optimum).abs() < 0.002,
                "{scenario:?}: {length}"
            );
        }
        assert_default_search_beats_the_grid(&map);
    }
}

#[test]
fn map_files_are_read_as_people_save_them() {
    let solid = maps::parse_map("\u{feff}voxel 4 3 2\r\n\r\n1\t2 1 \r\n0 0 0").unwrap();
    assert_eq!((solid.dimensions().count(), solid.count()), (24, 2));
    let scenarios =
        maps::parse_scenarios("version 1\r\nm\r\n1 0 0 3 0 0 2.0 1\r\n\r\n", &solid).unwrap();
    assert_eq!((scenarios[0].goal.0.x, scenarios[0].optimum), (3, 2.0));
}

#[test]
fn a_wrong_line_in_a_map_is_named() {
    let error = |text| maps::parse_map(text).unwrap_err().to_string();
    assert!(error("voxel 4 4 4\n1 1 1\n1 x 1").contains("line 3"));
    assert!(error("voxel 4 4 4\n9 1 1").contains("outside"));
    assert!(error("1 1 1").contains("voxel X Y Z"));
}
