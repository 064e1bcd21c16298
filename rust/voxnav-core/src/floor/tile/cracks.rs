//! Bridges the cracks in a floor that lie on the sides and corners of columns.

use glam::IVec2;
use smallvec::SmallVec;

use super::columns::Columns;
use super::hull::{Hull, UNIT};
use super::nodes::{Node, middle_of_side};

/// Floors that all come this near a side or a corner are joined there, in grid steps.
const REACH: i32 = UNIT / 4;

type Points = SmallVec<[IVec2; 8]>;

/// A span's support, extended to where the floor of the next columns goes on.
pub fn over_cracks(columns: &Columns, node: &Node, support: &Hull) -> Hull {
    let mut more = Points::new();
    for (axis, sign) in [(0, -1), (0, 1), (1, -1), (1, 1)] {
        add_side(columns, node, support, (axis, sign), &mut more);
    }
    let corners = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|by| node.column + IVec2::from(by));
    more.extend(
        corners
            .into_iter()
            .filter(|it| is_in_crack(columns, node, support, *it))
            .map(|it| it * UNIT),
    );
    match more.is_empty() {
        true => support.clone(),
        false => Hull::of(support.0.iter().copied().chain(more)),
    }
}

/// The supports of the spans of another column that join a node. `None` is a whole column.
fn supports<'a>(
    columns: &'a Columns,
    node: &Node,
    offset: IVec2,
) -> impl Iterator<Item = Option<&'a Hull>> {
    let between = middle_of_side(node.column, offset);
    columns
        .spans(node.column + offset)
        .filter(move |other| node.span.joins(other, between, columns.step))
        .map(|other| other.support.as_ref().map(|it| &it.hull))
}

/// Adds the ends of the part of a side that has floor near it on both sides.
fn add_side(
    columns: &Columns,
    node: &Node,
    support: &Hull,
    (axis, sign): (usize, i32),
    more: &mut Points,
) {
    let line = (node.column[axis] + sign.max(0)) * UNIT;
    let Some(own) = support.extent_near(axis, line, REACH) else {
        return;
    };
    let touching = support.extent_near(axis, line, 0);
    if own.1 - own.0 <= touching.map_or(0, |it| it.1 - it.0) + 8 {
        return;
    }
    for other in supports(columns, node, IVec2::AXES[axis] * sign) {
        let its = other.map_or(Some(own), |hull| hull.extent_near(axis, line, REACH));
        if let Some((first, last)) = its
            .map(|its| (its.0.max(own.0), its.1.min(own.1)))
            .filter(|it| it.0 < it.1)
        {
            let is_new =
                |along: &i32| touching.is_none_or(|it| !(it.0 - 4..=it.1 + 4).contains(along));
            let point = |along| IVec2::AXES[axis] * line + IVec2::AXES[1 - axis] * along;
            more.extend([first, last].into_iter().filter(is_new).map(point));
        }
    }
}

/// Whether a corner of a column has no floor itself, but floor on opposite sides or all round.
fn is_in_crack(columns: &Columns, node: &Node, support: &Hull, corner: IVec2) -> bool {
    let at = (corner * UNIT).as_vec2();
    let own = support.nearest(at) - at;
    if own == glam::Vec2::ZERO || own.length() > 2.0 * REACH as f32 {
        return false;
    }
    let outward = (corner - node.column) * 2 - 1;
    let offsets = [outward, outward.with_x(0), outward.with_y(0)].into_iter();
    let is_near = |hull: &Hull| hull.nearest(at).distance(at) <= REACH as f32 / 2.0;
    let has_floor = |offset| supports(columns, node, offset).any(|it| it.is_none_or(is_near));
    is_near(support) && offsets.clone().all(has_floor)
        || offsets
            .flat_map(|offset| supports(columns, node, offset))
            .flatten()
            .any(|hull| {
                let its = hull.nearest(at) - at;
                (its - own).length() <= 2.0 * REACH as f32
                    && its.dot(own) < -0.5 * its.length() * own.length()
            })
}
