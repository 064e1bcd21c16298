//! The outline of a sheet: its floor less its obstacles, as simple polygons.

use glam::IVec2;
use i_triangle::i_overlay::core::fill_rule::FillRule;
use i_triangle::i_overlay::core::overlay::{Overlay, ShapeType};
use i_triangle::i_overlay::core::overlay_rule::OverlayRule;
use i_triangle::i_overlay::i_float::int::point::IntPoint;

use super::closed_floor::ClosedFloor;
use super::columns::Columns;
use super::cracks::over_cracks;
use super::hull::{Hull, UNIT};
use super::nodes::{Node, Nodes};
use super::sheets::Sheet;
use super::span::Support;
use crate::floor::segment::Segment;

/// Obstacles are grown by this many grid steps, so that a wall with no thickness has some. It is more
/// than `TOLERANCE`, so that simplifying never removes a wall.
const SKIN: i32 = 8;
/// The same, in voxels.
pub const WALL_SKIN: f32 = SKIN as f32 / UNIT as f32;
/// How far a simplified outline may be from the true one, in grid steps.
const TOLERANCE: f32 = 6.5;

pub type Contour = Vec<IntPoint<i32>>;
/// An outer contour, and then those of its holes.
pub type Shape = Vec<Contour>;

/// The shapes of a sheet. `cramped` may also list nodes of other sheets.
pub fn shapes(
    columns: &Columns,
    nodes: &Nodes,
    sheet: &Sheet,
    cramped: &[(usize, Hull)],
) -> Vec<Shape> {
    let own = sheet.nodes.iter().map(|index| &nodes.all[*index as usize]);
    let closed = ClosedFloor::new(columns, own.clone());
    if closed.rows == [u32::MAX; 32] {
        return Vec::new();
    }
    let mut overlay = Overlay::new(64);
    let mut add = |hull: &Hull, role| {
        let points = hull.0.iter().map(|at| IntPoint::new(at.x, at.y));
        overlay.add_path_iter(points, role);
        columns.work.update(|work| work + 2 * hull.0.len());
    };
    let with_skin = |obstacle: &Hull, node: &Node| {
        // By a step it stays in its column: it may be none to the next tread.
        match node.is_by_step || meets_other_storey(nodes, sheet, node, columns.step) {
            true => obstacle.grown(SKIN).within(node.column),
            false => obstacle.grown(SKIN),
        }
    };
    let mut rows = [0_u32; 32];
    for node in own {
        match &node.span.support {
            None => rows[node.column.y as usize] |= 1 << node.column.x,
            Some(Support { hull, parts }) => {
                for part in parts.iter().chain(parts.is_empty().then_some(hull)) {
                    add(&over_cracks(columns, node, part), ShapeType::Subject);
                }
            }
        }
        if !node.span.obstacle.is_empty() {
            add(&with_skin(&node.span.obstacle, node), ShapeType::Clip);
        }
    }
    for (low, end) in rectangles(rows) {
        add(&Hull::rectangle(low * UNIT, end * UNIT), ShapeType::Subject);
    }
    let whole = rectangles(closed.rows).map(|(low, end)| Hull::rectangle(low * UNIT, end * UNIT));
    for hull in whole.chain(closed.parts) {
        add(&hull.grown(SKIN), ShapeType::Clip);
    }
    let is_own = |node: u32| sheet.nodes.binary_search(&node).is_ok();
    for (index, hull) in cramped.iter().filter(|it| is_own(it.0 as u32)) {
        add(&with_skin(hull, &nodes.all[*index]), ShapeType::Clip);
    }
    for pair in &sheet.cliffs {
        let [before, after] = pair.map(|node| nodes.all[node as usize].column);
        let skin = (after - before) * SKIN;
        let side = Hull::rectangle(after * UNIT - skin, (before + 1) * UNIT + skin);
        add(&side, ShapeType::Clip);
    }
    let mut shapes = overlay.overlay(OverlayRule::Difference, FillRule::NonZero);
    for shape in &mut shapes {
        shape.iter_mut().for_each(|it| *it = simplified(it));
    }
    shapes.retain(|shape| shape[0].len() > 2);
    shapes
}

/// Whether a node shares a corner with a far higher or lower one of its sheet, as round spiral stairs.
fn meets_other_storey(nodes: &Nodes, sheet: &Sheet, node: &Node, step: f32) -> bool {
    let is_other = |offset: (i32, i32)| {
        let mut there = nodes.at(node.column + IVec2::from(offset));
        there.any(|(index, it)| {
            (it.span.top - node.span.top).abs() > 2.0 * step
                && sheet.nodes.binary_search(&(index as u32)).is_ok()
        })
    };
    nodes.has_storeys
        && !nodes.steps.is_empty()
        && [(-1, -1), (-1, 1), (1, -1), (1, 1)]
            .into_iter()
            .any(is_other)
}

/// Covers the set bits of some rows with rectangles, each from its first column to past its last.
fn rectangles(mut rows: [u32; 32]) -> impl Iterator<Item = (IVec2, IVec2)> {
    std::iter::from_fn(move || {
        let z = rows.iter().position(|row| *row != 0)?;
        let x = rows[z].trailing_zeros();
        let width = (rows[z] >> x).trailing_ones();
        let run = u32::MAX >> (32 - width) << x;
        let depth = rows[z..].iter().take_while(|row| *row & run == run).count();
        rows[z..z + depth].iter_mut().for_each(|row| *row &= !run);
        let low = IVec2::new(x as i32, z as i32);
        Some((low, low + IVec2::new(width as i32, depth as i32)))
    })
}

/// Douglas-Peucker simplification. Edges along the side of a column stay as they are, because
/// another sheet or tile may continue there.
fn simplified(contour: &Contour) -> Contour {
    let count = contour.len();
    let point = |index: usize| IVec2::new(contour[index % count].x, contour[index % count].y);
    let is_seam = |index: usize| {
        let (a, b) = (point(index), point(index + 1));
        (0..2).any(|axis| a[axis] == b[axis] && a[axis] % UNIT == 0)
            && (b - a).abs().max_element() > 2 * SKIN
    };
    let mut kept: Vec<_> = (0..count)
        .map(|index| is_seam(index) || is_seam(index + count - 1))
        .collect();
    let first = kept.iter().position(|it| *it).unwrap_or(0);
    kept[first] = true;
    let (mut from, mut to) = (first, first + 1);
    while from < first + count {
        while !kept[to % count] {
            to += 1;
        }
        let chord = Segment::new(point(from).as_vec2(), point(to).as_vec2());
        let distances = (from + 1..to).map(|it| (chord.distance_squared(point(it).as_vec2()), it));
        match distances.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((most, index)) if most > TOLERANCE * TOLERANCE => {
                (kept[index % count], to) = (true, index);
            }
            _ => (from, to) = (to, to + 1),
        }
    }
    let points = contour.iter().zip(kept);
    points
        .filter_map(|(at, is_kept)| is_kept.then_some(*at))
        .collect()
}
