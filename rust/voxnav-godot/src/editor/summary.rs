//! The text at the top of the inspector.

use godot::prelude::*;
use voxnav_core::request::AgentType;

use super::shortcut::Holder;
use crate::nodes::mapper::NavigationMapper3D;
use crate::nodes::navigator::Navigator3D;
use crate::resources::map_data::NavigationMapData;

/// A bake's cost depends on the level's surface area, which isn't known beforehand. These are the
/// estimates: the area as a multiple of the volume's largest face, and the bytes and seconds for
/// each surface voxel.
const GUESS: (f64, f64, f64) = (3.0, 4.0, 6e-8);

/// Colliders are read over a few frames.
const READING_SECONDS: f64 = 0.1;

fn grouped(number: i64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

fn bytes(count: f64) -> String {
    if count < 1e6 {
        format!("{:.0} kB", (count / 1e3).ceil())
    } else {
        format!("{:.1} MB", count / 1e6)
    }
}

fn time(seconds: f64) -> String {
    if seconds < 1.0 {
        format!("{:.0} ms", (seconds * 1e3).ceil())
    } else {
        format!("{seconds:.1} s")
    }
}

pub(super) fn estimate(data: &NavigationMapData) -> String {
    let size = data.planned_voxels();
    let surface = GUESS.0 * size.element_product() / size.min_element();
    format!(
        "A bake would have {} × {} × {} = {} voxels.\nFor a usual level, roughly {} and {}.",
        size.x,
        size.y,
        size.z,
        grouped(size.element_product() as i64),
        bytes(surface * GUESS.1),
        time(READING_SECONDS + surface * GUESS.2)
    )
}

pub(super) fn of(object: &Gd<Object>) -> String {
    let lines = match_class! { object.clone(),
        mapper @ NavigationMapper3D => of_mapper(&mapper),
        navigator @ Navigator3D => {
            let (cap, navigator) = (speed_cap(&navigator.clone().upcast()), navigator.bind());
            vec![format!("This is {}. A size of 0 below is measured from the body's shapes.", navigator.shown_agent().describe()), navigator.verdict(), cap.unwrap_or_default()]
        },
        _ => Vec::new(),
    };
    Vec::from_iter(lines.into_iter().filter(|line| !line.is_empty())).join("\n")
}

fn speed_cap(navigator: &Gd<Node>) -> Option<String> {
    let speed = Holder::Follower
        .of(navigator)?
        .get("speed")
        .try_to::<f64>()
        .ok()?;
    let most = navigator.get("max_speed").try_to::<f64>().ok()?;
    (speed > most && navigator.get("avoidance_enabled").booleanize()).then(|| {
        format!("Avoidance limits its speed to {most} m/s. Raise Max Speed under Avoidance.")
    })
}

fn of_mapper(node: &Gd<NavigationMapper3D>) -> Vec<String> {
    let Some(data) = super::snapshot::data_of(&node.clone().upcast()) else {
        return vec!["This mapper has no Data. Give it a new NavigationMapData.".into()];
    };
    if node.get("streaming").booleanize() {
        return vec!["This mapper streams, so it bakes only while the game runs.".into()];
    }
    let (mapper, data) = (node.bind(), data.bind());
    if !data.is_baked() {
        return vec![
            "Not baked yet. Press Bake above the 3D view.".into(),
            estimate(&data),
        ];
    }
    let (stats, size, agent) = (
        data.get_stats(),
        data.get_dimensions(),
        mapper.shown_agent(),
    );
    let figure = |name: &str| stats.get_or_nil(name).try_to::<i64>().unwrap_or(0) as f64;
    let took = Some(figure("bake_usec"))
        .filter(|usec| *usec > 0.0)
        .map(|usec| format!(", baked in {}", time(usec / 1e6)));
    let name = agent.name.as_ref().map(|name| format!("{name}, "));
    let stale = mapper.stale_reason();
    vec![
        format!(
            "{} × {} × {} voxels, {}{}.",
            size.x,
            size.y,
            size.z,
            bytes(figure("memory_bytes")),
            took.unwrap_or_default()
        ),
        stale
            .map(|reason| format!("{reason}\n{}", estimate(&data)))
            .unwrap_or_default(),
        format!(
            "Drawn for {}{}.",
            name.unwrap_or_default(),
            agent.describe()
        ),
        match agent.settings.agent_type {
            AgentType::Walker => String::new(),
            AgentType::Flyer => {
                "The coloured shell is as near to the level as its centre can come.".into()
            }
        },
        mapper.test_path_verdict().unwrap_or_default(),
    ]
}
