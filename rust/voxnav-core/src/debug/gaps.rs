//! Finds the gaps that are too narrow for a body.

use glam::{Vec2, Vec3, Vec3A};

use super::islands::Islands;
use crate::bake::{Cancelled, Progress};
use crate::floor::{Cell, Floors, HazardKind, Segment};
use crate::geometry::{Gap, Geometry};
use crate::plan::measure_gap;
use crate::view::View;
use crate::voxel::MapPoint;

/// A slit under this share of the width that the body needs is not worth a mark.
const LEAST_SHARE: f32 = 0.25;
/// How far from a gap the walker's floor is looked for, in clearances, and in steps of what share of one.
const REACH: f32 = 4.0;
const STRIDE: f32 = 0.25;
/// The most gaps that are listed.
const MOST_GAPS: usize = 500;

/// Lengths are in voxels.
#[derive(Clone, Copy)]
pub(super) struct FloorGap {
    /// From one side to the other, on the floor.
    pub ends: [Vec3; 2],
    pub width: f32,
    pub needed: f32,
    /// The island at each mouth, if the walker can stand near that.
    pub islands: [Option<usize>; 2],
}

impl FloorGap {
    pub fn middle(&self) -> Vec3 {
        self.ends[0].midpoint(self.ends[1])
    }
}

/// The gaps that a walker can come up to, and behind which the floor goes on.
pub(super) fn on_floor(
    floors: &Floors,
    islands: &mut Islands,
    progress: &Progress,
) -> Result<Vec<FloorGap>, Cancelled> {
    let mut gaps = Vec::<FloorGap>::new();
    for tile in floors.floor_map().tiles() {
        progress.check()?;
        for cell in floors.cells_of(tile) {
            for (line, needed) in narrow_lines(floors, cell) {
                let (middle, way) = (line.at(0.5), line.delta().perp().normalize());
                let height = floors.height(cell, middle);
                let mut gap = FloorGap {
                    ends: [line.from, line.to].map(|at| Vec3::new(at.x, height, at.y)),
                    width: line.length(),
                    needed,
                    islands: [None; 2],
                };
                // A door has a line at each face of its wall.
                let twin = (gaps.iter()).position(|it| it.middle().distance(gap.middle()) < needed);
                if twin.map_or(gaps.len() >= MOST_GAPS, |it| gaps[it].width <= gap.width) {
                    continue;
                }
                let [Some(before), Some(behind)] =
                    [way, -way].map(|way| mouth(floors, islands, cell, middle, way))
                else {
                    continue;
                };
                gap.islands = [before, behind];
                match twin {
                    _ if gap.islands == [None; 2] => {}
                    Some(twin) => gaps[twin] = gap,
                    None => gaps.push(gap),
                }
            }
        }
    }
    Ok(gaps)
}

/// The lines from a corner to the wall or ledge opposite that are too short for the body, and whose middle is in
/// the cell. Each comes with the length that it would need.
fn narrow_lines(floors: &Floors, cell: Cell) -> Vec<(Segment, f32)> {
    let (clearance, share) = (floors.clearance(cell), floors.keep().ledge_share);
    let mut lines = Vec::new();
    for corner in &clearance.corners {
        for hazard in clearance.hazards_within(floors.keep().most()) {
            let line = Segment::new(corner.at, hazard.segment.nearest(corner.at));
            let needed = floors.needed() * (corner.kind.share(share) + hazard.kind.share(share));
            if hazard.kind != HazardKind::Border
                && (LEAST_SHARE * needed..needed).contains(&line.length())
                && corner.faces(line.delta())
                && cell.holds(line.at(0.5))
                && (clearance.hazards.iter()).all(|it| {
                    it.segment.distance_squared(line.at(0.5)).sqrt() > 0.49 * line.length()
                })
            {
                lines.push((line, needed));
            }
        }
    }
    lines
}

/// Walks out of a gap. `None` if the floor soon ends, else the island that it has come to, if any.
fn mouth(
    floors: &Floors,
    islands: &mut Islands,
    cell: Cell,
    from: Vec2,
    way: Vec2,
) -> Option<Option<usize>> {
    let (keep, mut cell, mut at) = (floors.keep(), floors.cell(cell.id), from);
    for _ in 0..(REACH / STRIDE) as u32 {
        let next = at + way * STRIDE * keep.clearance;
        (cell, at) = (floors.walk_to(cell, Segment::new(at, next))?, next);
        let stand = floors.pushed_in(cell, at, keep);
        if (stand - from).dot(way) > 0.0 && floors.fits(cell, stand, keep) {
            return Some(Some(islands.at(cell, stand)));
        }
    }
    Some(None)
}

/// The gaps in which a flyer's view has tried for a passage, and found too little room.
pub(super) fn in_air(
    view: &View,
    geometry: &Geometry,
    clearance: f32,
    progress: &Progress,
) -> Result<Vec<Gap>, Cancelled> {
    let mut gaps = Vec::<Gap>::new();
    let mut tried = rustc_hash::FxHashSet::default();
    for (_, at) in view.passages().closed() {
        progress.check()?;
        let is_new = |at: MapPoint| {
            gaps.iter()
                .all(|it| it.middle.distance(at) > 4.0 * clearance)
        };
        if gaps.len() < MOST_GAPS
            && tried.insert((at.0 / Vec3A::splat(clearance)).as_ivec3())
            && is_new(at)
            && let Some(gap) = measure_gap(geometry, at, clearance).filter(|it| is_new(it.middle))
        {
            gaps.push(gap);
        }
    }
    Ok(gaps)
}
