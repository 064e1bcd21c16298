//! The areas of one map, and which of them count at a point or along a line.

use std::sync::Arc;

use glam::{DAffine3, Vec3A};
use smallvec::SmallVec;

use super::slabs::Slabs;
use super::{AreaName, AreaShape, Convex, Reach};
use crate::voxel::Dimensions;

#[derive(Clone, Debug, PartialEq)]
pub struct AreaParams {
    pub name: AreaName,
    /// It is closed to an agent that shares none of these navigation layers.
    pub layers: u32,
    /// What a metre in it costs. At infinity it is closed.
    pub travel_cost: f32,
    /// In metres.
    pub enter_cost: f32,
    /// Where areas overlap, only those of the highest priority count.
    pub priority: i32,
}

impl Default for AreaParams {
    fn default() -> Self {
        Self {
            name: AreaName::new(""),
            layers: 1,
            travel_cost: 1.0,
            enter_cost: 0.0,
            priority: 0,
        }
    }
}

#[derive(Clone)]
pub struct Area {
    pub id: u64,
    pub params: AreaParams,
    pub solids: Arc<[Convex]>,
}

impl Area {
    pub fn solids_of(shape: &AreaShape, map_from_area: DAffine3, map: Dimensions) -> Arc<[Convex]> {
        let solids = shape.solids.iter();
        (solids.filter_map(|it| Convex::new(it, map_from_area, map))).collect()
    }
}

/// Indices of areas.
pub(super) type Indices = SmallVec<[u32; 4]>;

#[derive(Default)]
pub struct Areas {
    /// In the order of their ids.
    pub(super) list: Vec<Area>,
    /// The area and the solid for each box of the index.
    solids: Vec<(u32, u32)>,
    index: Slabs,
}

impl Areas {
    pub fn new(mut list: Vec<Area>) -> Self {
        list.retain(|area| !area.solids.is_empty());
        list.sort_unstable_by_key(|area| area.id);
        let solids = (0..).zip(&list).flat_map(|(area, it)| {
            let solids = (0..).zip(&*it.solids);
            solids.map(move |(solid, it)| ((area, solid), (it.low, it.high)))
        });
        let (solids, boxes): (Vec<_>, Vec<_>) = solids.unzip();
        Self {
            index: Slabs::new(&boxes),
            list,
            solids,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Area> {
        self.list.iter()
    }

    pub fn get(&self, id: u64) -> Option<&Area> {
        Some(&self.list[self.index_of(id)?])
    }

    pub(super) fn index_of(&self, id: u64) -> Option<usize> {
        self.list.binary_search_by_key(&id, |area| area.id).ok()
    }

    /// Visits the solids that may hold an agent in a box, each with its area's index.
    #[inline]
    pub fn for_each_near<'a>(
        &'a self,
        (low, high): (Vec3A, Vec3A),
        reach: Reach,
        mut visit: impl FnMut(u32, &'a Convex),
    ) {
        let (low, high) = (low - Vec3A::Y * reach.below, high + Vec3A::Y * reach.above);
        self.index.for_each_meeting((low, high), |index| {
            let (area, solid) = self.solids[index];
            let solid = &self.list[area as usize].solids[solid as usize];
            if (solid.low.cmple(high) & solid.high.cmpge(low)).all() {
                visit(area, solid);
            }
        });
    }

    /// Those of the highest priority among some areas.
    #[inline]
    pub(super) fn counting(&self, holding: impl Iterator<Item = u32>) -> Indices {
        let (mut top, mut counting) = (i32::MIN, Indices::new());
        for index in holding {
            let priority = self.list[index as usize].params.priority;
            if priority > top {
                (top, counting) = (priority, Indices::new());
            }
            if priority == top && !counting.contains(&index) {
                counting.push(index);
            }
        }
        counting
    }

    #[inline]
    pub(super) fn holding(&self, at: Vec3A, reach: Reach) -> Indices {
        let mut holding = Indices::new();
        self.for_each_near((at, at), reach, |area, solid| {
            holding.extend(solid.holds(at, reach).then_some(area));
        });
        holding
    }

    /// The names of the areas that count at a point.
    pub fn names_at(&self, at: Vec3A, reach: Reach) -> impl Iterator<Item = &AreaName> {
        let counting = self.counting(self.holding(at, reach).into_iter());
        (counting.into_iter()).map(|it| &self.list[it as usize].params.name)
    }

    /// Appends the names of the areas that count along a segment, in order, unless `names` has them.
    pub fn add_names_along(&self, ends: [Vec3A; 2], reach: Reach, names: &mut Vec<AreaName>) {
        self.traverse(ends, reach, |_, counting| {
            for area in counting.iter().map(|it| &self.list[*it as usize]) {
                if !names.contains(&area.params.name) {
                    names.push(area.params.name.clone());
                }
            }
        });
    }

    /// The parts of a segment, from 0 to 1, that the solids hold, each with its area.
    #[inline]
    pub(super) fn hits(
        &self,
        [from, to]: [Vec3A; 2],
        reach: Reach,
    ) -> SmallVec<[([f32; 2], u32); 8]> {
        let mut hits = SmallVec::new();
        self.for_each_near((from.min(to), from.max(to)), reach, |area, solid| {
            if let Some(part) = solid.clip([from, to], reach) {
                hits.push((part, area));
            }
        });
        hits
    }

    /// Unless a segment meets no area, visits its start and then each of its parts, from 0 to 1, with the
    /// areas that count there.
    #[inline]
    pub(super) fn traverse(
        &self,
        [from, to]: [Vec3A; 2],
        reach: Reach,
        mut visit: impl FnMut([f32; 2], &Indices),
    ) {
        let hits = self.hits([from, to], reach);
        if hits.is_empty() {
            return;
        }
        let at_start = hits.iter().filter(|it| it.0[0] < 0.0);
        visit([0.0; 2], &self.counting(at_start.map(|it| it.1)));
        let mut first = 0.0;
        while first < 1.0 {
            let ends = hits.iter().flat_map(|it| it.0);
            let last = ends.filter(|end| *end > first).fold(1.0, f32::min);
            let holding = hits.iter().filter(|it| it.0[0] <= first && it.0[1] >= last);
            visit([first, last], &self.counting(holding.map(|it| it.1)));
            first = last;
        }
    }
}
