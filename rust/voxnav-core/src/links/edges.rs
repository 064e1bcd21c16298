//! Finds the candidate links that start along the ledges of one cell.

use glam::{IVec3, Vec2, Vec3A, Vec3Swizzles};

use crate::bake::{Link, LinkKind, LinkRules};
use crate::floor::{Beyond, Cell, Floors, HazardKind, Segment, last_that};
use crate::voxel::{MapPoint, Voxel};

/// The step of the search for the far side of a gap, in voxels.
const GAP_STEP: f32 = 0.5;
/// A link starts this much farther from the ledge than the walker must stand, in voxels. The later
/// values are for a jagged ledge.
const STAND_BACK: [f32; 4] = [0.012, 0.4, 0.8, 1.2];

/// How far out from the edge a drop lands, in voxels.
pub(super) fn drop_reach(rules: LinkRules) -> f32 {
    2.0 * rules.radius + 4.0
}

/// At most one link of each kind for each voxel of ledge. A link is perpendicular to its ledge.
pub(super) fn links_from(floors: &Floors, rules: LinkRules, cell: Cell, links: &mut Vec<Link>) {
    let ledges = floors.sides(cell).iter();
    for side in ledges.filter(|side| side.beyond == Beyond::Hazard(HazardKind::Ledge)) {
        let edge = Edge {
            floors,
            rules,
            out: -side.segment.delta().perp().normalize_or_zero(),
        };
        let count = side.segment.length().ceil();
        let points = (0..count as u32).map(|index| side.segment.at((index as f32 + 0.5) / count));
        for start in points.filter_map(|at| edge.start(cell, at)) {
            let found = edge.drop(start).into_iter().chain(edge.jump(start));
            links.extend(found);
        }
    }
}

struct Edge<'a> {
    floors: &'a Floors,
    rules: LinkRules,
    /// The unit direction over the ledge.
    out: Vec2,
}

impl Edge<'_> {
    /// Where the walker last stands behind a point of the ledge, if links may start there.
    fn start(&self, cell: Cell, ledge: Vec2) -> Option<MapPoint> {
        let (floors, keep) = (self.floors, self.floors.keep());
        let point = STAND_BACK.into_iter().find_map(|spare| {
            let at = ledge - self.out * (keep.clearance + spare);
            let cell = floors.walk_to(cell, Segment::new(ledge, at))?;
            floors
                .fits(cell, at, keep)
                .then(|| floors.spot(cell, at).point)
        });
        point.filter(|point| self.starts_links(*point))
    }

    /// Whether the collider under a point of the floor is a source of links.
    fn starts_links(&self, point: MapPoint) -> bool {
        let samples = self.floors.map().baked().floor_samples();
        let under = MapPoint(point.0 - Vec3A::Y * 0.05).voxel().0;
        let plane = |rise: i32| {
            samples?
                .get(Voxel(under + IVec3::Y * rise))?
                .walkable_plane()
        };
        [0, 1, -1]
            .into_iter()
            .find_map(plane)
            .is_none_or(|(_, plane)| plane.starts_links)
    }

    /// Where the walker lands under a point.
    fn landing(&self, at: Vec2, height: f32, depth: f32) -> Option<MapPoint> {
        let (floors, above) = (self.floors, MapPoint::new(at.x, height, at.y));
        let cell = (floors.map().dimensions().holds(above))
            .then(|| floors.cell_under(above, depth + 1.0))??;
        floors
            .fits(cell, at, floors.keep())
            .then(|| floors.spot(cell, at).point)
    }

    fn drop(&self, start: MapPoint) -> Option<Link> {
        let most = Some(self.rules.drop_height).filter(|most| *most > 0.0)?;
        let end = self.landing(
            start.0.xz() + self.out * drop_reach(self.rules),
            start.0.y,
            most,
        )?;
        let fall = start.0.y - end.0.y;
        (fall > self.floors.step_height() && fall < most).then_some(Link {
            kind: LinkKind::Drop,
            start,
            end,
            is_two_way: false,
        })
    }

    fn jump(&self, start: MapPoint) -> Option<Link> {
        let (
            floors,
            LinkRules {
                jump_distance,
                radius,
                ..
            },
        ) = (self.floors, self.rules);
        let at = |by: f32| start.0.xz() + self.out * by;
        let landing = |by| {
            self.landing(at(by), start.0.y, 1.0)
                .filter(|end| (end.0.y - start.0.y).abs() <= 1.0)
        };
        let is_open = |by: &f32| {
            let chest = MapPoint::new(
                at(*by).x,
                start.0.y + floors.body().height / 2.0 + 1.0,
                at(*by).y,
            );
            floors
                .map()
                .geometry()
                .is_clear(chest, chest, GAP_STEP.min(radius + 0.05))
        };
        let strides = (1..)
            .map(|count| count as f32 * GAP_STEP)
            .take_while(|by| *by < jump_distance + GAP_STEP);
        let over = strides
            .take_while(is_open)
            .find(|by| landing(*by).is_some())?;
        let gap = last_that(over, over - GAP_STEP, |by| landing(by).is_some());
        let end = landing(gap + STAND_BACK[0]).or_else(|| landing(gap))?;
        let is_gap =
            gap > 2.0 * radius && gap < jump_distance && floors.toward(start, end).is_none();
        is_gap.then_some(Link {
            kind: LinkKind::Jump,
            start,
            end,
            is_two_way: self.starts_links(end),
        })
    }
}
