//! The baked and the manual links of a map, by the tiles of the floor in which they start and end.

use std::sync::Arc;

use glam::Vec3Swizzles;
use rustc_hash::FxHashMap;

use crate::bake::{Link, Links};
use crate::floor::FloorMap;
use crate::map::Placement;
use crate::plan::ManualLink;
use crate::voxel::MapPoint;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LinkEnd {
    Start,
    End,
}

impl LinkEnd {
    pub(super) fn of(self, link: &Link) -> MapPoint {
        match self {
            Self::Start => link.start,
            Self::End => link.end,
        }
    }
}

/// One direction of a link, before its ends are snapped.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub link: Link,
    pub manual: Option<ManualLink>,
    /// The radius that a drop or a jump was made for, unless that is the body's own.
    pub made_for: Option<f32>,
}

/// The links of a map, for bodies of any size.
pub(crate) struct LinkIndex {
    pub generated: Arc<Links>,
    manual: Arc<[ManualLink]>,
    pub placement: Placement,
    /// The drops and jumps, by the tile in which each end lies.
    pub(super) by_tile: FxHashMap<(u32, LinkEnd), Vec<Way>>,
    pub(super) manual_ways: Vec<Way>,
}

impl LinkIndex {
    pub fn new(
        floor_map: &FloorMap,
        generated: &Arc<Links>,
        manual: &Arc<[ManualLink]>,
        placement: Placement,
    ) -> Self {
        let ways = |link: Link, manual: Option<ManualLink>| {
            let made_for = manual.is_none().then_some(generated.rules.radius);
            link.ways().map(move |link| Way {
                link,
                manual,
                made_for,
            })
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
