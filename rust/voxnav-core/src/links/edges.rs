//! Finds the candidate links at the ledges of one cell. Whether a body has room on them is tested later.

use glam::{IVec3, Vec2, Vec3A, Vec3Swizzles};
use smallvec::SmallVec;

use super::limits::{HOP_LENGTHS, JumpLimits, LEVEL, hop_length};
use crate::bake::{Link, LinkKind, LinkRules};
use crate::floor::{Beyond, Cell, Floors, HazardKind, Segment, last_that};
use crate::voxel::{MapPoint, Voxel};

/// The step of the search for the far side of a gap, in voxels.
const GAP_STEP: f32 = 0.5;
/// A link starts this much farther from the ledge than the walker must stand, in voxels. The later
/// values are for a jagged ledge.
const STAND_BACK: [f32; 4] = [0.012, 0.4, 0.8, 1.2];
/// A ledge that turns by an angle with at least this sine has a corner.
const CORNER: f32 = 0.25;

/// How far out from the edge a drop lands, in voxels.
fn drop_reach(rules: LinkRules) -> f32 {
    2.0 * rules.radius + 4.0
}

fn jump_reach(rules: LinkRules) -> f32 {
    let hop = HOP_LENGTHS[2] * hop_length(rules.radius + 0.1) + GAP_STEP;
    (rules.jump_distance).max(if rules.jump_height > 0.0 { hop } else { 0.0 })
}

/// No link is longer than this, as seen from above.
pub(super) fn reach(rules: LinkRules) -> f32 {
    jump_reach(rules).max(drop_reach(rules))
}

/// Adds the links that are perpendicular to each voxel of ledge, and the shortest jumps from each corner.
pub(super) fn links_from(floors: &Floors, rules: LinkRules, cell: Cell, links: &mut Vec<Link>) {
    let mut finder = Finder {
        floors,
        rules,
        limits: JumpLimits::of(rules),
        links,
    };
    let ledges = floors.sides(cell).iter();
    for side in ledges.filter(|side| side.beyond == Beyond::Hazard(HazardKind::Ledge)) {
        let out = -side.segment.delta().perp().normalize_or_zero();
        let count = side.segment.length().ceil();
        for at in (0..count as u32).map(|index| side.segment.at((index as f32 + 0.5) / count)) {
            if let Some(edge) = finder.behind(cell, at, out) {
                finder.drop(edge, out);
                finder.jumps_along(edge, out);
            }
        }
        if let Some(corner) = finder.corner_after(cell, side.segment) {
            finder.jumps_round(corner);
        }
    }
}

struct Finder<'a> {
    floors: &'a Floors,
    rules: LinkRules,
    limits: JumpLimits,
    links: &'a mut Vec<Link>,
}

impl Finder<'_> {
    /// Where the walker last stands behind a point of a ledge. `out` is the unit direction over the ledge.
    fn behind(&self, cell: Cell, ledge: Vec2, out: Vec2) -> Option<MapPoint> {
        let (floors, keep) = (self.floors, self.floors.keep());
        STAND_BACK.into_iter().find_map(|spare| {
            let at = ledge - out * (keep.clearance + spare);
            let cell = floors.walk_to(cell, Segment::new(ledge, at))?;
            (floors.fits(cell, at, keep)).then(|| floors.spot(cell, at).point)
        })
    }

    /// Where the walker stands in the corner at which a ledge ends, if there is a corner.
    fn corner_after(&self, cell: Cell, ledge: Segment) -> Option<MapPoint> {
        let (floors, way) = (self.floors, ledge.delta().normalize_or_zero());
        let mut hazards = floors.clearance(cell).hazards_within(0.1);
        let next = hazards.find(|it| it.segment.from.distance(ledge.to) < 0.05)?;
        if jump_reach(self.rules) == 0.0
            || way.perp_dot(next.segment.delta().normalize_or_zero()) < CORNER
        {
            return None;
        }
        let (tip, keep) = (floors.spot(cell, ledge.to).point, floors.keep());
        let is_level =
            |it: MapPoint| (it.0.y - tip.0.y).abs() <= floors.step_height() + keep.clearance;
        let spot = floors.nearest_spot(tip, 3.0 * keep.clearance, keep, |it| is_level(it.point));
        Some(spot?.point)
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

    /// Where the walker can stand over or under a point of the ground plan, on any storey.
    fn standings(&self, at: Vec2) -> impl Iterator<Item = MapPoint> {
        let floors = self.floors;
        let cells = (floors.inside(at) == at).then(|| floors.cells_at(at));
        (cells.into_iter().flatten())
            .filter(move |cell| floors.fits(*cell, at, floors.keep()))
            .map(move |cell| floors.spot(cell, at).point)
    }

    /// The same, on the storey that has about this height.
    fn standing_near(&self, at: Vec2, height: f32, within: f32) -> Option<MapPoint> {
        self.standings(at)
            .find(|it| (it.0.y - height).abs() <= within)
    }

    fn drop(&mut self, start: MapPoint, out: Vec2) {
        let (floors, most) = (self.floors, self.rules.drop_height);
        let at = start.0.xz() + out * drop_reach(self.rules);
        let above = MapPoint::new(at.x, start.0.y, at.y);
        if most > 0.0
            && floors.map().dimensions().holds(above)
            && let Some(cell) = floors.cell_under(above, most + 1.0)
            && floors.fits(cell, at, floors.keep())
            && let end = floors.spot(cell, at).point
            && (floors.step_height().next_up()..most).contains(&(start.0.y - end.0.y))
            && self.starts_links(start)
        {
            self.links.push(Link {
                kind: LinkKind::Drop,
                start,
                end,
                is_two_way: false,
            });
        }
    }

    /// The most by which the ends of a jump differ in height.
    fn height_range(&self) -> f32 {
        LEVEL.max(self.limits.drop + 0.1)
    }

    /// The jumps to where each floor begins, along a line.
    fn jumps_along(&mut self, edge: MapPoint, out: Vec2) {
        let (floors, range) = (self.floors, self.height_range());
        let (at, reach) = (|by: f32| edge.0.xz() + out * by, jump_reach(self.rules));
        let same_floor = floors.step_height().max(1.0);
        let mut before = SmallVec::<[f32; 4]>::new();
        let strides = (1..).map(|count| count as f32 * GAP_STEP);
        for by in strides.take_while(|by| reach > 0.0 && *by < reach + GAP_STEP) {
            // The far side of a wall that is too high to jump on to is out of reach.
            let over = edge.0.y + self.limits.height + floors.body().height / 2.0 + 1.0;
            let is_wall = |y: f32| {
                let point = MapPoint::new(at(by).x, y, at(by).y);
                let radius = GAP_STEP.min(self.rules.radius + 0.05);
                !floors.map().geometry().is_clear(point, point, radius)
            };
            if is_wall(over - self.limits.height) && is_wall(over) {
                break;
            }
            let heights = self.standings(at(by)).map(|it| it.0.y);
            let here: SmallVec<[f32; 4]> =
                heights.filter(|y| (y - edge.0.y).abs() <= range).collect();
            for &height in &here {
                if before.iter().all(|y| (y - height).abs() > same_floor) {
                    let landing = |by| self.standing_near(at(by), height, same_floor);
                    let first = last_that(by, by - GAP_STEP, |by| landing(by).is_some());
                    if let Some(end) = landing(first + STAND_BACK[0]).or_else(|| landing(first)) {
                        self.offer(edge, out, end);
                    }
                }
            }
            before = here;
        }
    }

    /// The jumps to the nearest point of each floor round a corner.
    fn jumps_round(&mut self, corner: MapPoint) {
        let (floors, at) = (self.floors, corner.0.xz());
        let (reach, range) = (jump_reach(self.rules), self.height_range());
        let tiles = floors.floor_map().tiles_in(at - reach, at + reach);
        let is_near = |cell: &Cell| {
            let ((low, high), (lowest, highest)) = (cell.bounds(), cell.heights());
            at.distance(at.clamp(low, high)) < reach
                && (lowest - range..=highest + range).contains(&corner.0.y)
        };
        let cells = tiles.flat_map(|tile| floors.cells_of(tile)).filter(is_near);
        let fit = |cell| Some(floors.spot(cell, floors.fit_in(cell, at, floors.keep(), |_| true)?));
        let mut ends: Vec<_> = cells.filter_map(fit).map(|it| it.point).collect();
        ends.retain(|it| it.0.xz().distance(at) < reach);
        ends.sort_by_key(|it| it.0.xz().distance(at).to_bits());
        let mut nearer = vec![corner];
        for end in ends {
            if !nearer.iter().any(|it| leads_straight(floors, *it, end)) {
                nearer.push(end);
                if let Some(out) = (end.0.xz() - at).try_normalize() {
                    self.offer(corner, out, end);
                }
            }
        }
    }

    /// Adds the jumps between an edge and a floor that begins at `first`, in the direction `out`.
    fn offer(&mut self, edge: MapPoint, out: Vec2, first: MapPoint) {
        let nearest = edge.0.xz().distance(first.0.xz());
        self.offer_between(edge, first);
        if (first.0.y - edge.0.y).abs() > LEVEL {
            // An arc that is too short would have to be very high to clear the ledge.
            for length in HOP_LENGTHS.map(|it| it * hop_length(self.floors.body().clearance)) {
                let within = self.floors.step_height() + length - nearest;
                if length > nearest
                    && let Some(end) =
                        self.standing_near(edge.0.xz() + out * length, first.0.y, within)
                {
                    self.offer_between(edge, end);
                }
            }
        }
    }

    fn offer_between(&mut self, a: MapPoint, b: MapPoint) {
        if a.0.xz().distance(b.0.xz()) <= 2.0 * self.rules.radius
            || leads_straight(self.floors, a, b)
        {
            return;
        }
        let [there, back] = [(a, b), (b, a)].map(|(start, end)| {
            Some(Link {
                kind: LinkKind::Jump,
                start,
                end,
                is_two_way: false,
            })
            .filter(|link| self.limits.allow(self.floors, link) && self.starts_links(start))
        });
        self.links.extend(there.or(back).map(|link| Link {
            is_two_way: there.is_some() && back.is_some(),
            ..link
        }));
    }
}

/// Whether the floor leads straight from one point to the other.
fn leads_straight(floors: &Floors, from: MapPoint, to: MapPoint) -> bool {
    (floors.toward(from, to)).is_some_and(|it| (it.0.y - to.0.y).abs() <= 0.5 * LEVEL)
}
