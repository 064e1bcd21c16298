//! Finds the gaps that are too narrow for a body.

use glam::{IVec3, Vec2, Vec3};
use rustc_hash::FxHashSet;

use super::islands::Islands;
use crate::bake::{Cancelled, Progress};
use crate::floor::{Cell, Floors, HazardKind, Segment, WALL_SKIN};
use crate::geometry::Gap;
use crate::map::Snapshot;
use crate::plan::measure_gap;
use crate::view::View;
use crate::voxel::{MapPoint, Voxel, box_coords};

/// A slit under this share of the width that the body needs is not worth a mark.
const LEAST_SHARE: f32 = 0.25;
/// How far from a gap room for the body is looked for, in clearances, and in steps of what share of one.
const REACH: f32 = 4.0;
const STRIDE: f32 = 0.25;
/// The least distance between two marks in the air, and between two that give the same width, in clearances.
const SPACING: f32 = 4.0;
const SPACING_OF_TWINS: f32 = 10.0;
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
            for (line, needed, walls) in narrow_lines(floors, cell) {
                let (middle, way) = (line.at(0.5), line.delta().perp().normalize());
                let height = floors.height(cell, middle);
                let mut gap = FloorGap {
                    ends: [line.from, line.to].map(|at| Vec3::new(at.x, height, at.y)),
                    width: line.length() + walls as f32 * WALL_SKIN,
                    needed: needed + walls as f32 * WALL_SKIN,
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
                    // The top of a wall or a kerb is no bridge unless it leads somewhere.
                    _ if walls < 2 && gap.islands.contains(&None) => {}
                    Some(twin) => gaps[twin] = gap,
                    None => gaps.push(gap),
                }
            }
        }
    }
    Ok(gaps)
}

/// The lines from a corner to the wall or ledge opposite that are too short for the body, and whose middle is in
/// the cell. Each comes with the length that it would need, and with how many of its ends are at walls.
fn narrow_lines(floors: &Floors, cell: Cell) -> Vec<(Segment, f32, usize)> {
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
                let walls = [corner.kind, hazard.kind]
                    .into_iter()
                    .filter(|it| *it == HazardKind::Wall);
                lines.push((line, needed, walls.count()));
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

/// The gaps that have a flyer's free space at both mouths. One that holds no empty voxel is missed.
pub(super) fn in_air(
    view: &View,
    map: &Snapshot,
    clearance: f32,
    progress: &Progress,
) -> Result<Vec<Gap>, Cancelled> {
    let (solid, mut gaps, mut tried) = (map.solid(), Vec::<Gap>::new(), FxHashSet::default());
    let is_empty = |at: IVec3| solid.dimensions().contains(at) && !solid.get(Voxel(at));
    let ray = |from: IVec3, way: IVec3, length: f32| {
        (1..=length as i32 + 2)
            .map(move |step| from + way * step)
            .take_while(|at| is_empty(*at))
    };
    // Beside a wall, the free space is not straight ahead of the gap.
    let leads_out = |from: IVec3, way: IVec3, across: IVec3| {
        let line = || ray(from, way, REACH * clearance);
        let bends = line().skip(clearance as usize).step_by(2);
        let beside = bends
            .flat_map(|bend| ray(bend, across, clearance).chain(ray(bend, -across, clearance)));
        line().chain(beside).any(|at| view.is_free(Voxel(at)))
    };
    // The directions across a gap, each with two that are square to it.
    let frames = Vec::from_iter((0..3).flat_map(|axis| {
        let [u, v, w] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
        [[u, v, w], [u + v, u - v, w], [u - v, u + v, w]]
    }));
    for brick in box_coords(IVec3::ZERO, (solid.dimensions().size() - 1) >> 3) {
        progress.check()?;
        let voxels = solid.brick(brick).ones().map(|at| brick * 8 + at);
        for (wall, [across, u, v]) in voxels.flat_map(|at| frames.iter().map(move |it| (at, *it))) {
            let most = (2.0 * clearance) as i32 + 2;
            let width = (1..=most)
                .take_while(|step| is_empty(wall + across * *step))
                .count() as i32;
            let middle = wall + across * ((width + 1) / 2);
            let is_far = |at: MapPoint| {
                gaps.iter()
                    .all(|it| it.middle.distance(at) > SPACING * clearance)
            };
            if (1..most).contains(&width)
                && gaps.len() < MOST_GAPS
                && !view.is_free(Voxel(middle))
                && ([u, v, u + v, u - v].into_iter())
                    .any(|way| leads_out(middle, way, across) && leads_out(middle, -way, across))
                && is_far(Voxel(middle).centre())
                && tried.insert(middle / clearance.ceil() as i32)
                && let Some(gap) = measure_gap(map.geometry(), Voxel(middle).centre(), clearance)
                && gap.width > LEAST_SHARE * 2.0 * clearance
                && is_far(gap.middle)
                && !gaps.iter().any(|it| {
                    (it.width - gap.width).abs() < 0.3
                        && it.middle.distance(gap.middle) < SPACING_OF_TWINS * clearance
                })
            {
                gaps.push(gap);
            }
        }
    }
    Ok(gaps)
}
