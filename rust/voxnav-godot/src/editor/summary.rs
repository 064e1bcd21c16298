//! A map's figures, in words.

use godot::prelude::*;

use crate::nodes::mapper::NavigationMapper3D;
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

pub(super) fn of(mapper: &Gd<NavigationMapper3D>) -> String {
    let Some(data) = super::snapshot::data_of(&mapper.clone().upcast()) else {
        return "It has no data. Give it a new NavigationMapData.".into();
    };
    let data = data.bind();
    if !data.is_baked() {
        return format!("Not baked. {}", estimate(&data));
    }
    let (stats, size) = (data.get_stats(), data.get_dimensions());
    let figure = |name: &str| stats.get_or_nil(name).try_to::<i64>().unwrap_or(0);
    let [voxels, blocked, free, mixed, regions, crossings, links] = [
        "voxels",
        "blocked",
        "free_cells",
        "mixed_cells",
        "regions",
        "crossings",
        "links",
    ]
    .map(|name| grouped(figure(name)));
    let took = Some(figure("bake_usec"))
        .filter(|usec| *usec > 0)
        .map(|usec| format!(", baked in {}", time(usec as f64 / 1e6)));
    let stale = mapper
        .bind()
        .stale_reason()
        .map(|reason| format!("\n\nStale: {reason}\n{}", estimate(&data)));
    format!(
        "{} × {} × {} = {voxels} voxels, {blocked} blocked\n{free} free cells, {mixed} mixed\n{regions} regions, {crossings} crossings, {links} links\n{}{}{}",
        size.x,
        size.y,
        size.z,
        bytes(figure("memory_bytes") as f64),
        took.unwrap_or_default(),
        stale.unwrap_or_default()
    )
}
