//! Finds the candidate links that start at one span on the edge of a floor.

use glam::{Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::trajectory;
use crate::air::MARGIN;
use crate::bake::{Link, LinkKind, LinkRules};
use crate::floor::{Floors, SIDES, SpanRef};
use crate::voxel::MapPoint;

/// The step of the search for the far side of a gap, in voxels.
const GAP_STEP: f32 = 0.5;

/// A direction within about 15° of an axis is taken as that axis.
const AXIS_SNAP_COSINE: f32 = 0.965;

/// How far out from the edge a drop lands, in voxels.
pub(super) fn drop_reach(rules: LinkRules) -> f32 {
    2.0 * rules.radius + 4.0
}

/// At most one link of each kind. A link is perpendicular to the edge if there is room for that,
/// and otherwise follows an axis.
pub(super) fn links_from(
    floors: &Floors,
    rules: LinkRules,
    span_ref: SpanRef,
) -> SmallVec<[Link; 2]> {
    if !span_ref.span().starts_links || !floors.fits_at_centre(span_ref) {
        return SmallVec::new();
    }
    let ends = |side: &usize| {
        span_ref.is_closed(*side)
            || floors
                .step(span_ref, *side)
                .is_some_and(|next| !floors.fits_at_centre(next))
    };
    let mut directions: SmallVec<[Vec2; 5]> = (0..4)
        .filter(ends)
        .map(|side| SIDES[side].as_vec2())
        .collect();
    if directions.is_empty() {
        return SmallVec::new();
    }
    if let Some(normal) = floors.outward(span_ref) {
        directions.sort_by(|a, b| b.dot(normal).total_cmp(&a.dot(normal)));
        if (0.0..AXIS_SNAP_COSINE).contains(&directions[0].dot(normal)) {
            directions.insert(0, normal);
        }
    }
    let edge = Edge {
        floors,
        rules,
        span_ref,
    };
    let starts: SmallVec<[_; 5]> = directions
        .into_iter()
        .filter_map(|out| Some((edge.limit(out)?, out)))
        .collect();
    let first = |make: &dyn Fn(MapPoint, Vec2) -> Option<Link>| {
        starts
            .iter()
            .filter_map(|(start, out)| make(*start, *out))
            .find(|link| trajectory::is_clear(floors, link, rules.radius + MARGIN))
    };
    first(&|start, out| edge.drop(start, out))
        .into_iter()
        .chain(first(&|start, out| edge.jump(start, out)))
        .collect()
}

struct Edge<'a> {
    floors: &'a Floors,
    rules: LinkRules,
    span_ref: SpanRef<'a>,
}

/// Bisects for the last value at which `holds` is true. It must be true at `good` and false at
/// `bad`.
fn boundary(mut good: f32, mut bad: f32, holds: impl Fn(f32) -> bool) -> f32 {
    for _ in 0..8 {
        let middle = good.midpoint(bad);
        *(if holds(middle) { &mut good } else { &mut bad }) = middle;
    }
    good
}

impl Edge<'_> {
    /// The last point in direction `out` at which the walker can stand, or `None` if the floor
    /// continues for 2 voxels.
    fn limit(&self, out: Vec2) -> Option<MapPoint> {
        const FAR: f32 = 2.0;
        let (floors, middle) = (self.floors, self.span_ref.middle());
        let reached = |by: f32| {
            floors.sweep(
                self.span_ref,
                (middle, middle + out * by),
                floors.clearance(),
            )
        };
        if reached(FAR).is_some() {
            return None;
        }
        let by = boundary(0.0, FAR, |by| reached(by).is_some());
        Some(floors.surface(reached(by)?, middle + out * by))
    }

    /// Where the walker lands under a point, and whether links may start there.
    fn landing(&self, at: Vec2, height: f32, depth: f32) -> Option<(MapPoint, bool)> {
        let (floors, above) = (self.floors, MapPoint::new(at.x, height, at.y));
        let span_ref = floors
            .span_under(above, depth + 1.0)
            .filter(|_| floors.map().dimensions().holds(above))?;
        (floors.room(span_ref, at) >= floors.clearance())
            .then(|| (floors.surface(span_ref, at), span_ref.span().starts_links))
    }

    fn drop(&self, start: MapPoint, out: Vec2) -> Option<Link> {
        let most = Some(self.rules.drop_height).filter(|most| *most > 0.0)?;
        let (end, _) =
            self.landing(start.0.xz() + out * drop_reach(self.rules), start.0.y, most)?;
        let fall = start.0.y - end.0.y;
        (fall > self.floors.step_height() && fall < most).then_some(Link {
            kind: LinkKind::Drop,
            start,
            end,
            is_two_way: false,
        })
    }

    fn jump(&self, start: MapPoint, out: Vec2) -> Option<Link> {
        let (
            floors,
            LinkRules {
                jump_distance,
                radius,
                ..
            },
        ) = (self.floors, self.rules);
        let at = |by: f32| start.0.xz() + out * by;
        let landing = |by| {
            self.landing(at(by), start.0.y, 1.0)
                .filter(|(end, _)| (end.0.y - start.0.y).abs() <= 1.0)
        };
        let is_open = |by: &f32| {
            !floors.map().solid().get(
                MapPoint::new(
                    at(*by).x,
                    start.0.y + floors.height() / 2.0 + 1.0,
                    at(*by).y,
                )
                .voxel(),
            )
        };
        let strides = (1..)
            .map(|count| count as f32 * GAP_STEP)
            .take_while(|by| *by < jump_distance + GAP_STEP);
        let over = strides
            .take_while(is_open)
            .find(|by| landing(*by).is_some())?;
        let gap = boundary(over, over - GAP_STEP, |by| landing(by).is_some());
        let (end, is_two_way) = landing(gap)?;
        let is_gap = gap > 2.0 * radius && gap < jump_distance && !floors.is_clear(start, end, 0.0);
        is_gap.then_some(Link {
            kind: LinkKind::Jump,
            start,
            end,
            is_two_way,
        })
    }
}
