//! Thins out the links along an edge, keeping enough that a walker is never far from one.

use glam::IVec3;
use rustc_hash::FxHashMap;

use crate::bake::{Cancelled, Link, LinkKind, LinkRules, Progress};
use crate::floor::Floors;
use crate::voxel::{MapPoint, box_coords};

/// The approximate distance between links, in voxels.
pub(super) fn distance(rules: LinkRules) -> f32 {
    (5.0 * rules.radius).max(6.0)
}

/// `links`, plus each candidate that no earlier link can replace.
pub(super) fn thinned(
    floors: &Floors,
    rules: LinkRules,
    mut links: Vec<Link>,
    mut candidates: Vec<Link>,
    progress: &Progress,
) -> Result<Vec<Link>, Cancelled> {
    // Sort jumps by length, shortest first, and otherwise by position, which follows the edges.
    candidates.sort_by_key(|link| {
        let (at, length) = (link.start.voxel().0, link.start.distance(link.end) as u32);
        (
            if link.kind == LinkKind::Jump {
                length
            } else {
                0
            },
            at.x,
            at.z,
            at.y,
        )
    });
    let mut index = LinkIndex {
        floors,
        distance: distance(rules),
        by_start: FxHashMap::default(),
    };
    links.iter().for_each(|link| index.add(link));
    for link in candidates {
        progress.check()?;
        if !index.has(&link) {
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
        let back = link.is_two_way.then_some((link.end, link.start));
        for way in [(link.start, link.end)].into_iter().chain(back) {
            self.by_start.entry(self.cube(way.0)).or_default().push(way);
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
