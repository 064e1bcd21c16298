//! Headroom on steps and slopes, where a body that stands on one span has its head over another.
//!
//! A capsule of radius r and height h gets between a point of the floor and a point of the ceiling
//! that are g apart in height and d apart in plan, if h is at most g + 2r - √(4r² - d²). Where it
//! doesn't, that part of the floor counts as an obstacle.

use glam::{IVec2, Vec2, Vec3A, Vec3Swizzles};
use smallvec::SmallVec;

use super::columns::{Columns, SIDE};
use super::faces::{Square, lifted};
use super::hull::{Hull, UNIT, on_grid};
use super::nodes::{Node, Nodes, middle_of_side};
use super::span::{Relief, Span};
use crate::floor::body::{Body, Sizes};
use crate::voxel::{Brick, Voxel, box_coords};

/// Ranges of round ends are tried from this many halvings above a single step. The widest covers people.
const HALVINGS: u32 = 4;
/// The answers also hold for bodies that are up to this many voxels taller.
const LOOK_ABOVE: f32 = 4.0;

/// The nodes on whose crest the body would hit a ceiling over lower floor, each with that part of it.
pub fn cramped(columns: &Columns, nodes: &Nodes) -> Vec<(usize, Hull)> {
    let body = columns.body;
    let domes = |halvings: u32| {
        let above = (body.dome - 1) >> halvings << halvings;
        [above, Body::MOST_DOME.min(above + (1 << halvings))]
    };
    let in_voxels = |dome: u32| dome as f32 * Body::DOME_STEP;
    let generous = domes(HALVINGS)[1];
    let (mut sizes, mut candidates) = (Sizes::ALL, Vec::new());
    // No body stands right beside a wall.
    let is_crest = |node: &Node| {
        node.span.obstacle.is_empty() && (node.is_crest || ends_with_tile(columns, node))
    };
    for (index, node) in nodes.all.iter().enumerate().filter(|(_, it)| is_crest(it)) {
        sizes.keep_heights(0.0, body.height + LOOK_ABOVE);
        sizes.keep_domes(0, generous);
        let surely_free = least_gap_near(columns, node.column, node.span, in_voxels(generous));
        match surely_free >= body.height {
            true => sizes.keep_heights(0.0, surely_free),
            false => candidates.push(index),
        }
    }
    let crest = |index: usize| {
        let Node { column, span, .. } = nodes.all[index];
        span.crest.points_over(Square::column(column))
    };
    let fits_on = |sizes: &mut Sizes, index: usize, points: &[Vec3A], [dome, berth]: [f32; 2]| {
        let Node { column, span, .. } = nodes.all[index];
        sizes.fits_under(body, headroom(columns, column, span, points, dome, berth))
    };
    let fits = |sizes: &mut Sizes, index, ends| fits_on(sizes, index, &crest(index), ends);
    // The range is narrowed until its best case and its worst agree.
    for halvings in (0..=HALVINGS).rev() {
        if candidates.is_empty() {
            break;
        }
        let [above, up_to] = domes(halvings);
        let [least, most] = [above, up_to].map(in_voxels);
        sizes.keep_domes(above, up_to);
        candidates.retain(|index| !fits(&mut sizes, *index, [most, least]));
        let is_cramped = |index: &usize| !fits(&mut sizes, *index, [in_voxels(above + 1), most]);
        if halvings == 0 || candidates.iter().all(is_cramped) {
            break;
        }
    }
    let part = |index: usize| {
        let mut points = crest(index);
        // On spiral stairs, only the narrow end of a tread may be too low.
        if nodes.all[index].span.relief == Relief::Stepped {
            let [above, up_to] = domes(0);
            sizes.keep_domes(above, up_to);
            points.retain(|at| !fits_on(&mut sizes, index, &[*at], [up_to, above].map(in_voxels)));
        }
        (index, Hull::of(points.iter().map(|at| on_grid(at.xz()))))
    };
    let cramped = candidates.into_iter().map(part).collect();
    sizes.keep(&columns.sizes.get());
    columns.sizes.set(sizes);
    cramped
}

/// Whether a level floor may end in a step on the tile's border. The bake tells that, so no brick of the
/// next tile need be read.
#[inline]
fn ends_with_tile(columns: &Columns, node: &Node) -> bool {
    let (baked, top) = (columns.map.baked(), node.span.top);
    let outward = IVec2::from(node.column.cmpeq(IVec2::splat(SIDE - 1)))
        - IVec2::from(node.column.cmpeq(IVec2::ZERO));
    let ends = |side: IVec2| {
        let voxel = Voxel(lifted(
            columns.origin + node.column + side,
            (top - 0.05) as i32,
        ));
        baked.solid().dimensions().contains(voxel.0)
            && match baked.floor_samples() {
                Some(samples) => samples
                    .get(voxel)
                    .is_none_or(|it| voxel.0.y as f32 + it.top() < top - 0.05),
                None => !baked.solid().get(voxel),
            }
    };
    outward != IVec2::ZERO
        && [outward.with_x(0), outward.with_y(0)]
            .into_iter()
            .any(|side| side != IVec2::ZERO && ends(side))
}

/// The least height of a ceiling over a span's top, among those of lower floors in the bricks within reach.
/// No brick is read unless something solid is up there.
fn least_gap_near(columns: &Columns, column: IVec2, span: &Span, dome: f32) -> f32 {
    let reach = (2.0 * dome).ceil() as i32;
    let top = span.top.min(
        span.heights_at(column.as_vec2() + 0.5).1 + span.plane.gradient.abs().element_sum() / 2.0,
    );
    let low = lifted(column - reach, (top + columns.step + 2.0) as i32);
    let high = lifted(
        column + reach,
        (top + columns.body.height + LOOK_ABOVE) as i32,
    );
    let is_near = |brick: &glam::IVec3| {
        let (corner, voxels) = (brick * 8, columns.voxels(*brick));
        !voxels.is_empty() && !(*voxels & Brick::filled(low - corner, high - corner)).is_empty()
    };
    box_coords(low >> Brick::SHIFT, high >> Brick::SHIFT)
        .filter(is_near)
        .filter_map(|brick| columns.stack(brick.xz()))
        .flat_map(|stack| &stack.ceilings)
        .filter(|(floor, lowest)| *floor < top - 0.05 && *lowest > top + columns.step)
        .fold(f32::INFINITY, |least, (_, lowest)| least.min(lowest - top))
}

/// The tallest body that can stand on some points of a span's crest, with its axis at least `berth` from all walls.
fn headroom(
    columns: &Columns,
    column: IVec2,
    span: &Span,
    crest: &[Vec3A],
    dome: f32,
    berth: f32,
) -> f32 {
    let width = 2.0 * dome;
    let top = crest.iter().fold(0.0, |top: f32, at| top.max(at.y));
    let near = downhill(columns, column, span, top, width.ceil() as i32);
    // How much taller than the gap between two points a body is that touches both.
    let rounding = |points: [Vec2; 2]| {
        let axis = axis_between(points, &near, berth)?;
        let [below, above] = points.map(|at| dome * dome - at.distance_squared(axis));
        (below.min(above) > 0.0).then(|| width - below.sqrt() - above.sqrt())
    };
    let mut least = columns.body.height + LOOK_ABOVE;
    for &(at, span) in &near {
        let is_lower = span.heights_at(at.as_vec2() + 0.5).0 < top - 0.05;
        let apart = ((at - column).abs() - 1).max(IVec2::ZERO).length_squared() as f32;
        let may_be_least =
            |it: &&(_, f32)| it.1 - top + width - (width * width - apart).sqrt() < least;
        let Some((ceiling, _)) = span
            .ceiling
            .as_ref()
            .filter(|it| is_lower && may_be_least(it))
        else {
            continue;
        };
        for above in ceiling.points_over(Square::column(at)) {
            for below in crest {
                let (rise, across) = (above.y - below.y, (above - *below).xz());
                let spare = width * width - across.length_squared();
                if spare > 0.0
                    && rise < least
                    && rise + width - spare.sqrt() < least
                    && let Some(rounding) = rounding([below.xz(), above.xz()])
                {
                    least = least.min(rise + rounding);
                }
            }
        }
    }
    columns.work.update(|work| work + near.len());
    least
}

/// The place nearest the middle of two points that is `berth` from the nearest wall. `None` if a wall is
/// between them, as the pole of spiral stairs may be.
fn axis_between([from, to]: [Vec2; 2], near: &[(IVec2, &Span)], berth: f32) -> Option<Vec2> {
    let (middle, unit) = (from.midpoint(to), UNIT as f32);
    let walls = near
        .iter()
        .map(|(_, it)| it.obstacle.nearest(middle * unit) / unit);
    let away =
        (walls.map(|wall| middle - wall)).min_by(|a, b| a.length().total_cmp(&b.length()))?;
    match away.length() {
        room if room <= from.distance(to) / 2.0 => None,
        room if room < berth => Some(middle + away * (berth / room - 1.0)),
        _ => Some(middle),
    }
}

/// The spans within `reach` columns that steps lead to from a span, none higher than `top`. The search
/// stops at walls, and never turns back, so it can't wind down to another storey.
fn downhill<'a>(
    columns: &'a Columns,
    column: IVec2,
    span: &'a Span,
    top: f32,
    reach: i32,
) -> SmallVec<[(IVec2, &'a Span); 64]> {
    let (mut open, mut next, mut seen) = (
        SmallVec::<[(IVec2, &Span); 64]>::from_elem((column, span), 1),
        0,
        [0_u32; 17],
    );
    while let Some(&(at, span)) = open.get(next) {
        next += 1;
        if !span.obstacle.is_empty() {
            continue;
        }
        for side in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
            let (offset, between) = (at + side - column, middle_of_side(at, side));
            let (row, bit) = ((offset.y + 8) as usize, 1 << ((offset.x + 8) & 31));
            if (offset.abs() - 1).max(IVec2::ZERO).length_squared() >= reach * reach
                || offset.dot(side) <= 0
                || seen[row] & bit != 0
            {
                continue;
            }
            let leads_down = |other: &&Span| {
                span.joins(other, between, columns.step)
                    && (other.relief == Relief::Riser || other.heights_at(between).0 <= top + 0.05)
            };
            if let Some(other) = columns.spans(at + side).find(leads_down) {
                seen[row] |= bit;
                open.push((at + side, other));
            }
        }
    }
    open
}
