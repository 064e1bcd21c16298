//! The links that start or end on each tile of the floor, with their ends snapped for one body.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use glam::{Vec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::link_index::{LinkEnd, LinkIndex, Way};
use crate::air::MARGIN;
use crate::bake::{Link, LinkKind};
use crate::floor::{Floors, Spot};
use crate::links::{self, Mover, PlatformLinks, Trajectory};
use crate::map::Owner;
use crate::plan::manual_link::GENERATED_LAYERS;
use crate::request::AgentMetrics;
use crate::voxel::MapPoint;

/// How far from where it should be an end of a drop or a jump may be snapped.
/// The limit is the larger of this many voxels and this share of the links' radius.
const STAND_BACK: (f32, f32) = (2.0, 0.5);
/// At the foot of a ledge, a wider body needs this many times its extra radius more room.
const AT_FOOT: f32 = 2.5;
/// A narrower body stands nearest to a point that is this many times the difference in radius toward the other end.
const INTO_CORNER: f32 = 3.0;

/// One direction of a link, for one body.
pub(crate) struct FloorLink {
    pub kind: LinkKind,
    pub owner: Option<Owner>,
    pub start: Spot,
    pub end: Spot,
    /// In voxels, without the map's costs.
    pub cost: f32,
    layers: u32,
    /// The way through a drop or a jump, if the body has room on one. It is found when first needed.
    trajectory: OnceLock<Option<Trajectory>>,
}

impl FloorLink {
    pub fn link(&self) -> Link {
        Link {
            kind: self.kind,
            start: self.start.point,
            end: self.end.point,
            is_two_way: false,
        }
    }

    /// Whether a request may take this link: it shares a navigation layer, the agent is able to make it,
    /// and the body has room.
    pub fn is_open(&self, floors: &Floors, metrics: &AgentMetrics) -> bool {
        let (link, mover) = (self.link(), Mover::searching(floors));
        let is_low_enough = |trajectory: Trajectory| {
            let ends = [link.start.0, link.end.0];
            let top = ends[0].y + mover.highest_top(ends, metrics.jumps.height) + 0.01;
            !matches!(trajectory, Trajectory::Ballistic { peak, .. } if ends[0].y.max(ends[1].y) + peak > top)
        };
        self.layers & metrics.layers != 0
            && (self.kind == LinkKind::Manual
                || metrics.jumps.allow(floors, &link)
                    && self
                        .trajectory
                        .get_or_init(|| mover.leap(&link))
                        .is_some_and(is_low_enough))
    }
}

pub(crate) type TileLinks = Arc<[Arc<FloorLink>]>;

/// The links for one body on one snapshot. A tile's are snapped when a search first comes there.
pub(crate) struct FloorLinks {
    pub floors: Floors,
    pub index: Arc<LinkIndex>,
    /// How far the ends of manual links may be moved.
    pub snap_reach: f32,
    by_tile: RwLock<FxHashMap<(u32, LinkEnd), TileLinks>>,
    cheap: OnceLock<Vec<FloorLink>>,
    platforms: Option<PlatformLinks>,
}

impl FloorLinks {
    /// `earlier` is for the same body on another floor of the same bake.
    pub fn new(
        floors: Floors,
        index: Arc<LinkIndex>,
        snap_reach: f32,
        earlier: Option<&Self>,
    ) -> Self {
        Self {
            platforms: PlatformLinks::new(&floors, earlier.and_then(|it| it.platforms.as_ref())),
            floors,
            index,
            snap_reach,
            by_tile: RwLock::default(),
            cheap: OnceLock::new(),
        }
    }

    fn stand_back(&self) -> f32 {
        (STAND_BACK.0).max(STAND_BACK.1 * self.index.generated.rules.radius)
    }

    /// How much wider the body's radius is than the one that a way was made for.
    fn excess(&self, way: &Way) -> f32 {
        (way.made_for).map_or(0.0, |radius| self.floors.body().clearance - MARGIN - radius)
    }

    /// How far the ends of a way may be moved.
    fn reach_of(&self, way: &Way) -> f32 {
        match way.manual {
            Some(_) => self.snap_reach,
            None => self.stand_back() + AT_FOOT * self.excess(way).abs(),
        }
    }

    /// A way's ends for this body: a wider one stands farther from each ledge, and a narrower one nearer.
    fn ends_of(&self, way: &Way) -> [MapPoint; 2] {
        let (link, excess) = (&way.link, self.excess(way));
        let ends = [link.start, link.end];
        if excess.abs() < 0.05 {
            return ends;
        }
        let is_hop = link.kind == LinkKind::Drop || links::is_hop(&self.floors, link);
        [ends, [link.end, link.start]].map(|[own, other]| {
            let by = excess
                * if is_hop && own.0.y < other.0.y {
                    AT_FOOT
                } else {
                    1.0
                };
            let away = (own.0 - other.0).with_y(0.0).normalize_or_zero();
            let floors = &self.floors;
            let moved = floors
                .toward(own, MapPoint(own.0 + away * by))
                .unwrap_or(own);
            if is_hop || excess > 0.0 {
                return moved;
            }
            // A narrower body also gets farther into a corner, and to a ledge that lies aslant.
            let beyond = MapPoint(own.0 + away * INTO_CORNER * excess);
            let is_own = |it: Spot| {
                it.point.distance(own) <= AT_FOOT * -excess
                    && (floors.toward(own, it.point))
                        .is_some_and(|end| end.distance(it.point) < 0.1)
            };
            let nearest =
                floors.nearest_spot(beyond, INTO_CORNER * -excess, floors.roomy_keep(), is_own);
            nearest.map_or(moved, |it| it.point)
        })
    }

    fn snap(&self, way: &Way, point: MapPoint) -> Option<Spot> {
        let point = self.floors.map().dimensions().clamp(point);
        match way.manual {
            _ if self.floors.is_closed(point) => None,
            Some(_) => self.floors.snap(point, self.snap_reach),
            None => self.floors.snap_on_own_floor(point, self.stand_back()),
        }
    }

    fn joined(&self, way: &Way) -> Option<FloorLink> {
        let [start, end] = self.ends_of(way);
        let (start, end) = (self.snap(way, start)?, self.snap(way, end)?);
        // A much wider body may not jump farther than the bake's walker does.
        let most = self.index.generated.rules.jump_distance;
        let link = Link {
            start: start.point,
            end: end.point,
            ..way.link
        };
        if link.kind == LinkKind::Jump
            && self.excess(way) > self.stand_back()
            && links::level_length(&link) >= most
            && !links::is_hop(&self.floors, &link)
        {
            return None;
        }
        let length = start.point.distance(end.point);
        Some(FloorLink {
            kind: way.link.kind,
            owner: way.manual.map(|it| it.owner),
            start,
            end,
            cost: way
                .manual
                .map_or(length, |it| it.cost(length, &self.index.placement)),
            layers: way.manual.map_or(GENERATED_LAYERS, |it| it.layers),
            trajectory: OnceLock::new(),
        })
    }

    /// The links that have one end on a tile.
    pub fn on_tile(&self, tile: u32, end: LinkEnd) -> TileLinks {
        let known = self
            .by_tile
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&(tile, end))
            .cloned();
        known.unwrap_or_else(|| {
            let floor_map = self.floors.floor_map();
            let (low, high) = floor_map.bounds(tile);
            let generated = (floor_map.tiles_in(low - 1.0, high + 1.0))
                .filter_map(|near| self.index.by_tile.get(&(near, end)))
                .flatten();
            let on_platforms = self.platform_ways((low - 1.0, high + 1.0));
            let near = generated
                .chain(&on_platforms)
                .chain(&self.index.manual_ways)
                .filter(|way| {
                    let at = end.of(&way.link).0.xz();
                    at.distance(at.clamp(low, high)) <= self.reach_of(way)
                });
            let is_here = |it: &FloorLink| match end {
                LinkEnd::Start => it.start.cell.tile == tile,
                LinkEnd::End => it.end.cell.tile == tile,
            };
            let links = near.filter_map(|way| self.joined(way)).filter(is_here);
            let links: TileLinks = links.map(Arc::new).collect();
            let mut by_tile = self.by_tile.write().unwrap_or_else(PoisonError::into_inner);
            by_tile.entry((tile, end)).or_insert(links).clone()
        })
    }

    fn platform_ways(&self, rectangle: (Vec2, Vec2)) -> Vec<Way> {
        let links = self.platforms.iter().flat_map(|it| it.near(rectangle));
        (links.flat_map(Link::ways))
            .map(|link| Way {
                link,
                manual: None,
                made_for: None,
            })
            .collect()
    }

    /// The links that cost less than their length.
    pub fn cheap(&self) -> &[FloorLink] {
        self.cheap.get_or_init(|| {
            let ways = self.index.manual_ways.iter();
            ways.filter(|way| way.manual.is_some_and(|it| it.travel_cost < 1.0))
                .filter_map(|way| self.joined(way))
                .filter(|link| link.cost < link.start.point.distance(link.end.point))
                .collect()
        })
    }

    /// Whether a link may end in a rectangle of the ground plan.
    pub fn may_enter(&self, low: Vec2, high: Vec2) -> bool {
        let on_platforms = self.platform_ways((low, high));
        let mut ways = self
            .index
            .by_tile
            .iter()
            .filter(|((_, end), _)| *end == LinkEnd::End)
            .flat_map(|(_, ways)| ways)
            .chain(&on_platforms)
            .chain(&self.index.manual_ways);
        ways.any(|way| {
            let at = way.link.end.0.xz();
            at.distance(at.clamp(low, high)) <= self.reach_of(way)
        })
    }
}
