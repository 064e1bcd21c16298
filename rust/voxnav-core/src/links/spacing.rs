//! Thins out the links along an edge, keeping enough that a walker is never far from one.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::Mover;
use super::limits::{LEVEL, hop_length, level_length};
use crate::bake::{Cancelled, Link, LinkKind, LinkRules, Progress};
use crate::floor::Floors;
use crate::voxel::{MapPoint, box_coords};

/// Jumps whose lengths differ by less than a voxel over this are equally easy.
const EFFORT_STEPS: f32 = 16.0;

/// The approximate distance between links, in voxels.
pub(super) fn distance(rules: LinkRules) -> f32 {
    (5.0 * rules.radius).max(6.0)
}

/// `links`, plus each direction of a candidate that is clear and that no earlier link can replace.
pub(super) fn thinned(
    floors: &Floors,
    rules: LinkRules,
    mut links: Vec<Link>,
    mut candidates: Vec<Link>,
    progress: &Progress,
) -> Result<Vec<Link>, Cancelled> {
    // Drops come first, and then jumps from the easiest on. Otherwise the order is by position, which
    // follows the edges.
    let (clearance, mover) = (
        floors.body().clearance,
        Mover::walker(floors, floors.body().clearance),
    );
    candidates.sort_by_cached_key(|link| {
        let (at, length) = (link.start.voxel().0, level_length(link));
        let effort = match link.kind {
            LinkKind::Drop => 0.0,
            _ if (link.start.0.y - link.end.0.y).abs() <= LEVEL => length,
            _ => length.max(2.0 * hop_length(clearance) - length),
        };
        ((effort * EFFORT_STEPS).round() as u32, at.x, at.z, at.y)
    });
    let mut index = LinkIndex {
        floors,
        distance: distance(rules),
        by_start: FxHashMap::default(),
    };
    links.iter().for_each(|link| index.add(link));
    for link in candidates {
        progress.check()?;
        let [there, back] = [Some(link), link.way_back()]
            .map(|way| way.filter(|way| !index.has(way) && mover.leap(way).is_some()));
        if let Some(mut link) = there.or(back) {
            link.is_two_way = there.is_some() && back.is_some();
            index.add(&link);
            links.push(link);
        }
    }
    Ok(links)
}

struct LinkIndex<'a> {
    floors: &'a Floors,
    distance: f32,
    by_start: FxHashMap<IVec3, Vec<(MapPoint, MapPoint)>>,
}

impl LinkIndex<'_> {
    fn cube(&self, point: MapPoint) -> IVec3 {
        (point.0 / self.distance).as_ivec3()
    }

    fn add(&mut self, link: &Link) {
        for way in link.ways() {
            let cube = self.cube(way.start);
            self.by_start
                .entry(cube)
                .or_default()
                .push((way.start, way.end));
        }
    }

    /// Whether an indexed link, with a short walk at each end, can replace `link`.
    fn has(&self, link: &Link) -> bool {
        // Links end at the very limit of the clearance, and a straight line along a jagged edge
        // cuts slightly past that limit.
        let (floors, mut keep) = (self.floors, self.floors.keep());
        keep.clearance -= 0.75;
        let is_near = |a: MapPoint, b| {
            let end = || floors.sweep(floors.cell_at(a)?, floors.line(a, b), keep);
            a.distance(b) < self.distance && end().is_some_and(|end| floors.is_on(end, b))
        };
        let cube = self.cube(link.start);
        let mut ways = box_coords(cube - 1, cube + 1)
            .filter_map(|at| self.by_start.get(&at))
            .flatten();
        ways.any(|(start, end)| is_near(link.start, *start) && is_near(*end, link.end))
    }
}
