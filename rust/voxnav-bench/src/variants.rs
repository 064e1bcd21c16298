//! The table of speed options: each alone and combined, against the peer's plain A*.

use voxnav_bench::maps::Map;
use voxnav_bench::subject::{Subject, default_search, exact_search};
use voxnav_core::request::{GridType, Settings};
use voxnav_core::view::Layout;

use crate::measure::{mean, seconds};

/// A title, whether hybrid optimisation is on, and the settings.
fn variants() -> Vec<(&'static str, bool, Settings)> {
    let hybrid = Settings {
        grid_type: GridType::Hybrid,
        ..exact_search()
    };
    let weighted = |settings| Settings {
        heuristic_weight: default_search().heuristic_weight,
        ..settings
    };
    let axial = |settings| Settings {
        reduce_directions: true,
        ..settings
    };
    vec![
        ("None: exact", false, exact_search()),
        ("Weight", false, weighted(exact_search())),
        ("Fewer directions", false, axial(exact_search())),
        (
            "Fewer directions, weight",
            false,
            weighted(axial(exact_search())),
        ),
        ("Hybrid", false, hybrid),
        ("Hybrid, optimisation", true, hybrid),
        ("Hybrid, weight", false, weighted(hybrid)),
        ("Hybrid, optimisation, weight", true, weighted(hybrid)),
        ("All four", true, weighted(axial(hybrid))),
        ("The defaults, with sight", true, default_search()),
        ("All four, with sight", true, axial(default_search())),
    ]
}

/// A map's name, and its entry for each variant.
pub struct Column(String, Vec<String>);

/// `peer_times` are those of the map's first scenarios.
pub fn measure(map: &Map, peer_times: &[f64]) -> Column {
    let subjects = [false, true].map(|single| {
        let layout = Layout::new(Layout::default().lod_ratio(), single).unwrap_or_default();
        Subject::new(&map.solid, layout)
    });
    let scenarios = &map.scenarios[..peer_times.len()];
    let entries = variants().into_iter().map(|(_, is_optimised, settings)| {
        let subject = &subjects[usize::from(is_optimised)];
        // The first use builds the view.
        subject.search(scenarios[0].start, scenarios[0].start, settings);
        let mut ratios = Vec::new();
        let time = seconds(|| {
            let lengths = scenarios.iter().map(|scenario| {
                (
                    subject
                        .search(scenario.start, scenario.goal, settings)
                        .length,
                    scenario.optimum,
                )
            });
            ratios.extend(
                lengths
                    .filter(|(_, optimum)| *optimum > 0.0)
                    .map(|(length, optimum)| f64::from(length) / optimum),
            );
        });
        let speed_up = peer_times.iter().sum::<f64>() / time;
        format!(
            "{speed_up:.0$}×, {1:.2}",
            usize::from(speed_up < 10.0),
            mean(&ratios)
        )
    });
    Column(map.name.clone(), entries.collect())
}

pub fn print_table(columns: &[Column]) {
    let row =
        |entry: &dyn Fn(&Column) -> &str| columns.iter().map(entry).collect::<Vec<_>>().join(" | ");
    println!(
        "\nSpeed options: the speed-up over the peer's plain A*, and the mean length over the optimum, on\n\
         the scenarios that the peer began. The weight is 1.2 instead of 1. Sight is off unless named.\n"
    );
    println!("| Options | {} |", row(&|column| &column.0));
    println!("|---|{}", "--:|".repeat(columns.len()));
    for (index, (title, ..)) in variants().into_iter().enumerate() {
        println!("| {title} | {} |", row(&|column| &column.1[index]));
    }
}
