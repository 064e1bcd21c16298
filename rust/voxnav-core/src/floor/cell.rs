//! A cell: one convex polygon of the floor, and what is known about its border and its surroundings.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::body::{Body, Sizes};
use super::segment::Segment;
use super::tile::{Edge, Ground, Polygon, Tile};
use super::variants::Variants;
use crate::voxel::MapPoint;

/// The distance that every walker keeps from the border of the map, in voxels.
pub(super) const BORDER_MARGIN: f32 = 0.004;

/// Identifies a cell among the floors of one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellId {
    pub tile: u32,
    pub polygon: u32,
}

/// A point on the floor, with its cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub cell: CellId,
    pub point: MapPoint,
}

impl Spot {
    /// The x and the z.
    #[inline]
    pub fn plan(self) -> Vec2 {
        self.point.0.xz()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HazardKind {
    Wall,
    /// The floor ends, and the body may reach over the edge.
    Ledge,
    /// The floor ends, and nothing need be kept clear of: the side of the map, or of a part of the axis of spiral stairs.
    Border,
}

impl HazardKind {
    /// The share of its clearance that a body keeps from this kind, given the share for ledges.
    #[inline]
    pub fn share(self, ledge_share: f32) -> f32 {
        match self {
            Self::Wall => 1.0,
            Self::Ledge => ledge_share,
            Self::Border => 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Beyond {
    Cell(CellId),
    Hazard(HazardKind),
}

/// A part of a cell's border. The cell is on its left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Side {
    pub segment: Segment,
    pub beyond: Beyond,
}

/// A wall or a ledge near a cell. The floor is on its left.
#[derive(Clone, Copy, Debug)]
pub struct Hazard {
    pub segment: Segment,
    pub kind: HazardKind,
    /// From the cell.
    pub distance: f32,
}

/// The distances that a line must keep, in voxels.
#[derive(Clone, Copy, Debug)]
pub struct Keep {
    pub clearance: f32,
    /// The share of `clearance` that applies to ledges.
    pub ledge_share: f32,
}

impl Keep {
    #[inline]
    pub fn from(self, hazard: &Hazard) -> f32 {
        self.clearance * hazard.kind.share(self.ledge_share)
    }

    #[inline]
    pub fn most(self) -> f32 {
        self.clearance * self.ledge_share.max(1.0)
    }
}

/// A point where walls or ledges jut out. Shortest paths bend only round these.
#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub at: Vec2,
    pub kind: HazardKind,
    /// From the cell.
    pub distance: f32,
    /// The unit directions of the hazards that end and start here, or zero.
    pub(super) before: Vec2,
    pub(super) after: Vec2,
}

impl Corner {
    /// Whether the corner is the nearest point of its hazards, for points in this direction.
    #[inline]
    pub fn faces(&self, way: Vec2) -> bool {
        let most = self.after.dot(way).max(-self.before.dot(way));
        most <= 0.0 || most * most <= 0.003 * way.length_squared()
    }

    /// Points away from the hazards.
    pub fn normal(&self) -> Vec2 {
        ((self.before + self.after).perp() + self.before - self.after).normalize_or_zero()
    }
}

/// A part of a portal that has one widest place.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    /// The greatest clearance that a body can have in the gate, up to its reach.
    pub clearance: f32,
    /// The point with that clearance, and the floor's height there.
    pub best: Vec2,
    pub height: f32,
    /// The floor's mean rise along the portal.
    pub rise: f32,
    /// The distance from `best` to the nearest wall or ledge.
    pub room: f32,
    pub to: CellId,
    /// The portal's unit direction, and how far the gate reaches along it from `best`.
    pub way: Vec2,
    pub extent: (f32, f32),
    pub portal: Segment,
}

impl Gate {
    /// The point of the floor at a distance along the gate from its widest place.
    #[inline]
    pub fn point(&self, place: f32) -> Vec3A {
        let at = self.best + self.way * place;
        Vec3A::new(at.x, self.height + self.rise * place, at.y)
    }
}

/// A line across a cell between two hazards, where they are nearest to each other.
///
/// A body can get from one point to another if it fits at both, and need cross no pinch that is too
/// narrow for it. So one search serves every radius.
#[derive(Clone, Copy, Debug)]
pub struct Pinch {
    pub clearance: f32,
    pub segment: Segment,
}

/// How much room there is in a cell.
pub struct Clearance {
    pub gates: Box<[Gate]>,
    /// Narrowest first.
    pub pinches: Box<[Pinch]>,
    /// The hazards and their corners within twice the body's reach, nearest first.
    pub hazards: Box<[Hazard]>,
    pub corners: Box<[Corner]>,
}

impl Clearance {
    /// Identifies the part of the cell that a point is in, when pinches too narrow for `clearance`
    /// divide it. It is 0 for a cell in one part.
    #[inline]
    pub fn part_of(&self, point: Vec2, clearance: f32) -> u32 {
        let closed = self
            .pinches
            .iter()
            .take_while(|it| it.clearance < clearance);
        closed.fold(0_u32, |part, pinch| {
            let is_left = pinch.segment.side(point) > 0.0;
            (part.wrapping_mul(0x9e37_79b1).rotate_left(7)) ^ (2 + u32::from(is_left))
        })
    }

    /// The hazards that may be within `distance` of the cell.
    #[inline]
    pub fn hazards_within(&self, distance: f32) -> impl Iterator<Item = &Hazard> + Clone {
        self.hazards
            .iter()
            .take_while(move |it| it.distance < distance)
    }

    /// The greatest clearance that a body can have at a point of the cell, up to `most`.
    #[inline]
    pub fn room(&self, point: Vec2, most: f32, ledge_share: f32) -> f32 {
        room_among(
            self.hazards_within(most * ledge_share.max(1.0)),
            point,
            most,
            ledge_share,
        )
    }

    /// The distance to keep from a corner. From a ledge it is the roomy one, unless that would leave
    /// too little on the other side.
    pub fn berth(&self, corner: &Corner, clearance: f32, body: &Body) -> f32 {
        let least = clearance * corner.kind.share(body.ledge_share);
        let mut berth = clearance * corner.kind.share(body.roomy_ledge_share);
        if berth > least {
            for hazard in self.hazards_within(3.0 * clearance) {
                let way = hazard.segment.nearest(corner.at) - corner.at;
                let (width, its) = (
                    way.length(),
                    clearance * hazard.kind.share(body.ledge_share),
                );
                if width >= least + its && corner.faces(way) {
                    let is_ledge = hazard.kind == HazardKind::Ledge;
                    berth = berth.min(if is_ledge { width / 2.0 } else { width - its } - 0.03);
                }
            }
        }
        berth.max(least).max(2.0 * BORDER_MARGIN)
    }

    pub(super) fn memory_bytes(&self) -> usize {
        size_of_val(&*self.gates)
            + size_of_val(&*self.pinches)
            + size_of_val(&*self.hazards)
            + size_of_val(&*self.corners)
    }
}

#[inline]
pub(super) fn room_among<'a>(
    hazards: impl IntoIterator<Item = &'a Hazard>,
    point: Vec2,
    most: f32,
    ledge_share: f32,
) -> f32 {
    let mut least = most * most;
    for hazard in hazards {
        let square = hazard.segment.distance_squared(point);
        least = match hazard.kind {
            HazardKind::Wall => least.min(square),
            HazardKind::Ledge => least.min(square / (ledge_share * ledge_share)),
            HazardKind::Border if square < BORDER_MARGIN * BORDER_MARGIN => 0.0,
            HazardKind::Border => least,
        };
    }
    least.sqrt()
}

/// What is derived for one cell from the tiles round it.
#[derive(Default)]
pub(super) struct CellCache {
    pub sides: Variants<Box<[Side]>>,
    pub clearance: Variants<Clearance>,
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub id: CellId,
    pub(super) tile: &'a Tile,
    pub(super) polygon: &'a Polygon,
    pub(super) cache: &'a CellCache,
    pub(super) sizes: &'a Sizes,
}

impl<'a> Cell<'a> {
    #[inline]
    pub(super) fn edges(self) -> &'a [Edge] {
        self.tile.edges(self.polygon)
    }

    pub fn outline(self) -> impl Iterator<Item = Segment> + Clone {
        self.edges().iter().map(|edge| edge.segment)
    }

    /// The corners of the bounding box, as seen from above.
    #[inline]
    pub fn bounds(self) -> (Vec2, Vec2) {
        (self.polygon.low, self.polygon.high)
    }

    /// Whether a line passes within `reach` of the bounding box, or may. `way` is its unit direction.
    #[inline]
    pub fn may_meet(self, line: Segment, way: Vec2, reach: f32) -> bool {
        let (low, high) = (self.polygon.low - reach, self.polygon.high + reach);
        (line.from.min(line.to).cmple(high) & line.from.max(line.to).cmpge(low)).all()
            && way.perp_dot(low + high - 2.0 * line.from).abs() <= way.perp().abs().dot(high - low)
    }

    /// Bounds for the floor's height.
    #[inline]
    pub fn heights(self) -> (f32, f32) {
        self.polygon.heights
    }

    /// The floor's height, if that is the same everywhere.
    #[inline]
    pub fn level(self) -> Option<f32> {
        let (low, high) = self.polygon.heights;
        (low == high).then_some(low)
    }

    #[inline(always)]
    pub fn ground(self, at: Vec2) -> Ground {
        self.tile.ground(self.polygon, at)
    }

    /// Whether an area may hold a walker on it, or nearly. Cells are cut along the borders of areas.
    #[inline]
    pub fn is_by_area(self) -> bool {
        self.polygon.is_by_area
    }

    pub fn middle(self) -> Vec2 {
        self.tile.middle(self.polygon)
    }

    /// Whether a point is in the cell or on its border.
    #[inline]
    pub fn holds(self, at: Vec2) -> bool {
        (at.cmpge(self.polygon.low) & at.cmple(self.polygon.high)).all()
            && self
                .edges()
                .iter()
                .all(|edge| edge.segment.side(at) >= -self.polygon.slack)
    }

    pub fn nearest(self, at: Vec2) -> Vec2 {
        let on_border = self.outline().map(|edge| edge.nearest(at));
        let nearer = |a: &Vec2, b: &Vec2| a.distance_squared(at).total_cmp(&b.distance_squared(at));
        match self.holds(at) {
            true => at,
            false => on_border.min_by(nearer).unwrap_or(at),
        }
    }

    /// The least distance that a point can have from the cell.
    pub fn least_distance(self, point: MapPoint) -> f32 {
        let ((low, high), at) = (self.bounds(), point.0.xz());
        let rise = point.0.y - point.0.y.max(self.heights().0).min(self.heights().1);
        (at - at.clamp(low, high)).extend(rise).length()
    }
}
