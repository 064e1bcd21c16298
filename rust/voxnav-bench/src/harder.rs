//! The table of harder requests, each beside a point agent's plain one, and of a map's size.

use std::sync::Arc;

use anyhow::Result;
use fastrand::Rng;
use glam::{DAffine3, IVec3};
use voxnav_bench::maps::{Map, Scenario};
use voxnav_bench::subject::{Subject, default_search};
use voxnav_core::bake::BakedMap;
use voxnav_core::map::Selection;
use voxnav_core::request::{Outcome, Settings};
use voxnav_core::store::{self, StoredMap};
use voxnav_core::view::Layout;
use voxnav_core::voxel::{Voxel, box_coords};

use crate::measure::{mean, seconds, times};

/// The side of each costly box, in voxels.
const COST_SIDE: i32 = 12;

pub const HEADER: &str = "\
| Map | Radius 2 | Costs on a twentieth | Unreachable | Two threads | With one view | On disk |\n|---|--:|--:|--:|--:|--:|--:|";

fn edit(subject: &Subject, map: &Map, (low, high): (IVec3, IVec3), value: Option<f32>) {
    Selection::between(Voxel(low), Voxel(high), map.solid.dimensions()).inspect(|selection| {
        subject.nav_map().edit(selection, value);
    });
}

/// Adds boxes that cost 4 per metre. They are placed only where nothing is solid, because an edit
/// would free those voxels.
fn scatter_costs(subject: &Subject, map: &Map) {
    let (mut rng, size, mut left) = (
        Rng::with_seed(1),
        map.solid.dimensions().size(),
        map.solid.dimensions().count() as i64 / 20,
    );
    while left > 0 {
        let low = size.map(|side| rng.i32(0..side));
        for z in low.z..low.z + COST_SIDE {
            let layer = (low.with_z(z), (low + COST_SIDE - 1).with_z(z));
            if !box_coords(layer.0, layer.1).any(|at| map.solid.get(Voxel(at))) {
                edit(subject, map, layer, Some(0.75));
                left -= i64::from(COST_SIDE * COST_SIDE);
            }
        }
    }
}

pub fn row(map: &Map, count: usize) -> Result<String> {
    let (subject, timed) = (
        Subject::new(&map.solid, Layout::default()),
        &map.scenarios[..count.min(map.scenarios.len())],
    );
    let time = |scenarios: &[Scenario], settings| {
        mean(&times(scenarios, |it| {
            subject.search(it.start, it.goal, settings)
        }))
    };
    let plain = time(timed, default_search());
    let view = subject.nav_map().view(&default_search())?;
    let stored = StoredMap {
        is_from_version_1: false,
        map: Arc::new(BakedMap::from_solid(map.solid.clone())),
        anchor_from_map: DAffine3::IDENTITY,
        settings: 0,
        level: None,
    };
    let (memory, disk) = (
        view.memory_bytes() + stored.map.memory_bytes(),
        store::encode(&stored)?.len(),
    );

    let wide = Settings {
        agent_radius: 2.0,
        ..default_search()
    };
    let fitting: Vec<_> = timed
        .iter()
        .copied()
        .filter(|it| subject.search(it.start, it.goal, wide).outcome == Outcome::Found)
        .collect();
    let radius = match time(&fitting, wide) / time(&fitting, default_search()) {
        _ if fitting.is_empty() => "-".into(),
        ratio => format!("{ratio:.1}×"),
    };

    let all = || {
        timed
            .iter()
            .cycle()
            .take(4 * timed.len())
            .for_each(|it| drop(subject.search(it.start, it.goal, default_search())))
    };
    let both = || {
        std::thread::scope(|scope| {
            scope.spawn(all);
            all()
        })
    };
    // Measure in pairs, because a machine's speed drifts.
    let mut gains = [(); 7].map(|()| 2.0 * seconds(all) / seconds(both));
    gains.sort_by(f64::total_cmp);
    let threads = gains[gains.len() / 2];

    // Each target in turn is walled in.
    let sealed = timed
        .iter()
        .filter(|it| (it.goal.0 - it.start.0).abs().max_element() > 3)
        .flat_map(|it| {
            let cell = (it.goal.0 - 2, it.goal.0 + 2);
            edit(&subject, map, cell, Some(1.0));
            edit(&subject, map, (cell.0 + 1, cell.1 - 1), None);
            let time = times(&[*it], |it| {
                subject.search(it.start, it.goal, default_search())
            });
            edit(&subject, map, cell, None);
            time
        });
    let unreachable = mean(&sealed.collect::<Vec<_>>()) / plain;

    scatter_costs(&subject, map);
    let costs = time(timed, default_search()) / plain;
    Ok(format!(
        "| {} | {radius} | {costs:.1}× | {unreachable:.1}× | {threads:.2}× | {:.2} MB | {:.2} MB |",
        map.name,
        memory as f64 / 1e6,
        disk as f64 / 1e6
    ))
}
