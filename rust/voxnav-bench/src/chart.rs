//! Draws each map's mean times as bars on a logarithmic axis.

use std::fmt::Write;

use crate::measure::{Means, duration};

const SERIES: [(&str, &str); 3] = [
    ("VoxNav", "#2a9d8f"),
    ("Flat-array A*", "#e9a23b"),
    ("pathfinding's A*", "#d65f5f"),
];

/// In pixels: the margin for the names, a power of ten, and a bar.
const LEFT: f64 = 80.0;
const DECADE: f64 = 100.0;
const BAR: usize = 14;

pub fn svg(maps: &[Means]) -> Result<String, std::fmt::Error> {
    let (mut svg, group) = (String::new(), BAR * (SERIES.len() + 1));
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{}" font-family="sans-serif" font-size="12">"#,
        44 + group * maps.len()
    )?;
    writeln!(
        svg,
        r#"<rect width="100%" height="100%" fill="white"/><text x="540" y="22">Mean time, on a logarithmic scale</text>"#
    )?;
    for (index, (name, colour)) in SERIES.iter().enumerate() {
        let x = LEFT as usize + 140 * index;
        writeln!(
            svg,
            r#"<rect x="{x}" y="12" width="12" height="12" fill="{colour}"/><text x="{}" y="22">{name}</text>"#,
            x + 18
        )?;
    }
    for (row, Means { name, seconds }) in maps.iter().enumerate() {
        writeln!(
            svg,
            r#"<text x="10" y="{}">{}</text>"#,
            40 + group * row + 2 * BAR - 3,
            name.replace('&', "&amp;").replace('<', "&lt;")
        )?;
        for (index, (seconds, (_, colour))) in seconds
            .iter()
            .zip(SERIES)
            .enumerate()
            .filter(|(_, (seconds, _))| seconds.is_finite())
        {
            let (y, width) = (
                40 + group * row + BAR * index,
                (seconds * 1e6).max(1.1).log10() * DECADE,
            );
            writeln!(
                svg,
                r#"<rect x="{LEFT}" y="{y}" width="{width:.0}" height="{}" fill="{colour}"/><text x="{:.0}" y="{}">{}</text>"#,
                BAR - 2,
                LEFT + width + 5.0,
                y + BAR - 4,
                duration(*seconds)
            )?;
        }
    }
    Ok(svg + "</svg>\n")
}
