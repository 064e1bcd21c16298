//! The links that start or end on each tile of the floor, with their ends snapped for one body.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use glam::{Vec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::bake::{Link, LinkKind, Links};
use crate::floor::{FloorMap, Floors, Spot};
use crate::links;
use crate::map::{Owner, Placement};
use crate::plan::manual_link::{GENERATED_LAYERS, ManualLink};
use crate::voxel::MapPoint;

/// How far back from a link's end a walker may stand, if it is wider than the links were made for.
/// The limit is the larger of this many voxels and this share of the links' radius.
const STAND_BACK: (f32, f32) = (2.0, 0.5);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LinkEnd {
    Start,
    End,
}

impl LinkEnd {
    fn of(self, link: &Link) -> MapPoint {
        match self {
            Self::Start => link.start,
            Self::End => link.end,
        }
    }
}

/// One direction of a link, before its ends are snapped.
#[derive(Clone, Copy)]
struct Way {
    link: Link,
    manual: Option<ManualLink>,
}

/// The links of a map, for bodies of any size.
pub(crate) struct LinkIndex {
    generated: Arc<Links>,
    manual: Arc<[ManualLink]>,
    placement: Placement,
    /// The drops and jumps, by the tile in which each end lies.
    by_tile: FxHashMap<(u32, LinkEnd), Vec<Way>>,
    manual_ways: Vec<Way>,
}

impl LinkIndex {
    pub fn new(
        floor_map: &FloorMap,
        generated: &Arc<Links>,
        manual: &Arc<[ManualLink]>,
        placement: Placement,
    ) -> Self {
        let ways = |link: Link, manual| {
            let back = Link {
                start: link.end,
                end: link.start,
                ..link
            };
            [link]
                .into_iter()
                .chain(link.is_two_way.then_some(back))
                .map(move |link| Way { link, manual })
        };
        let mut by_tile = FxHashMap::<_, Vec<Way>>::default();
        for way in generated.list.iter().flat_map(|link| ways(*link, None)) {
            for end in [LinkEnd::Start, LinkEnd::End] {
                let at = end.of(&way.link).0.xz();
                (floor_map.tiles_in(at, at))
                    .for_each(|tile| by_tile.entry((tile, end)).or_default().push(way));
            }
        }
        let here = manual
            .iter()
            .filter(|it| it.is_on(&placement, floor_map.map().dimensions()));
        Self {
            generated: generated.clone(),
            manual: manual.clone(),
            placement,
            by_tile,
            manual_ways: here
                .flat_map(|it| ways(it.in_map(&placement), Some(*it)))
                .collect(),
        }
    }

    pub fn is_for(
        &self,
        generated: &Arc<Links>,
        manual: &Arc<[ManualLink]>,
        placement: Placement,
    ) -> bool {
        Arc::ptr_eq(&self.generated, generated)
            && (self.manual.is_empty() && manual.is_empty()
                || Arc::ptr_eq(&self.manual, manual) && self.placement == placement)
    }
}

/// One direction of a link, for one body.
pub(crate) struct FloorLink {
    pub kind: LinkKind,
    pub owner: Option<Owner>,
    pub start: Spot,
    pub end: Spot,
    /// In voxels, without the map's costs.
    pub cost: f32,
    layers: u32,
    /// Whether the body has room on a drop or a jump. It is tested when first needed.
    is_clear: OnceLock<bool>,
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

    /// Whether a request may take this link: it shares a navigation layer, and the body has room.
    pub fn is_open(&self, floors: &Floors, layers: u32) -> bool {
        let is_clear = || links::is_clear(floors, &self.link(), floors.body().clearance);
        self.layers & layers != 0
            && (self.kind == LinkKind::Manual || *self.is_clear.get_or_init(is_clear))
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
}

impl FloorLinks {
    pub fn new(floors: Floors, index: Arc<LinkIndex>, snap_reach: f32) -> Self {
        Self {
            floors,
            index,
            snap_reach,
            by_tile: RwLock::default(),
            cheap: OnceLock::new(),
        }
    }

    fn reach_of(&self, way: &Way) -> f32 {
        let stand_back = STAND_BACK
            .0
            .max(STAND_BACK.1 * self.index.generated.rules.radius);
        way.manual.map_or(stand_back, |_| self.snap_reach)
    }

    fn snap(&self, way: &Way, point: MapPoint) -> Option<Spot> {
        let (point, reach) = (
            self.floors.map().dimensions().clamp(point),
            self.reach_of(way),
        );
        match way.manual {
            _ if self.floors.is_closed(point) => None,
            Some(_) => self.floors.snap(point, reach),
            None => self.floors.snap_on_own_floor(point, reach),
        }
    }

    fn joined(&self, way: &Way, start: Spot) -> Option<FloorLink> {
        let end = self.snap(way, way.link.end)?;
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
            is_clear: OnceLock::new(),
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
            let near = generated.chain(&self.index.manual_ways).filter(|way| {
                let at = end.of(&way.link).0.xz();
                at.distance(at.clamp(low, high)) <= self.reach_of(way)
            });
            let links = near.filter_map(|way| {
                let start = self
                    .snap(way, way.link.start)
                    .filter(|it| end == LinkEnd::End || it.cell.tile == tile)?;
                self.joined(way, start)
                    .filter(|it| end == LinkEnd::Start || it.end.cell.tile == tile)
                    .map(Arc::new)
            });
            let links: TileLinks = links.collect();
            let mut by_tile = self.by_tile.write().unwrap_or_else(PoisonError::into_inner);
            by_tile.entry((tile, end)).or_insert(links).clone()
        })
    }

    /// The links that cost less than their length.
    pub fn cheap(&self) -> &[FloorLink] {
        self.cheap.get_or_init(|| {
            let ways = self.index.manual_ways.iter();
            ways.filter(|way| way.manual.is_some_and(|it| it.travel_cost < 1.0))
                .filter_map(|way| self.joined(way, self.snap(way, way.link.start)?))
                .filter(|link| link.cost < link.start.point.distance(link.end.point))
                .collect()
        })
    }

    /// Whether a link may end in a rectangle of the ground plan.
    pub fn may_enter(&self, low: Vec2, high: Vec2) -> bool {
        let mut ways = self
            .index
            .by_tile
            .iter()
            .filter(|((_, end), _)| *end == LinkEnd::End)
            .flat_map(|(_, ways)| ways)
            .chain(&self.index.manual_ways);
        ways.any(|way| {
            let at = way.link.end.0.xz();
            at.distance(at.clamp(low, high)) <= self.reach_of(way)
        })
    }
}
