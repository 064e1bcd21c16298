//! A debug mesh of the floor on which a walker can stand, in its map's space.

use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::islands::Islands;
use super::maps::Window;
use super::{DebugColor, DebugMesh};
use crate::bake::{Cancelled, Progress};
use crate::floor::{Cell, Floors, Hazard, Relief};

/// How far over the floor it is drawn, in voxels.
const LIFT: f32 = 0.15;
/// The longest side of a piece at a rounded corner, and of one on uneven ground, in voxels.
const AT_CORNERS: f32 = 0.6;
const ON_SLOPES: f32 = 2.0;
/// On a map that is wider than this many voxels, the pieces grow with it, so that their number stays bounded.
const DETAILED_WIDTH: f32 = 800.0;

/// Where a walker's feet may be, with a colour for each island.
pub(super) fn walkable(
    floors: &Floors,
    window: Window,
    progress: &Progress,
) -> Result<DebugMesh, Cancelled> {
    let mut islands = Islands::new(floors);
    let mut patches = Vec::<Patch>::new();
    for tile in floors.floor_map().tiles() {
        progress.check()?;
        for cell in floors.cells_of(tile) {
            let over = |at: Vec2| {
                let ground = cell.ground(at);
                // On stairs, the ground is a slope from which the edges of the steps stick out.
                let steps = if ground.relief >= Relief::Stepped {
                    floors.step_height() / 4.0
                } else {
                    0.0
                };
                Vec3::new(at.x, ground.height + steps + LIFT, at.y)
            };
            for_each_piece(floors, cell, window.is_slice, |piece| {
                if window.shows(over(piece.middle()) + Vec3::Y * 0.8) {
                    let island = islands.at(cell, piece.middle());
                    patches.resize_with(patches.len().max(island + 1), Default::default);
                    patches[island].add(piece, over);
                }
            });
        }
    }
    patches.sort_by(|a, b| b.area.total_cmp(&a.area));
    let mut all = DebugMesh::default();
    for (rank, patch) in patches.into_iter().enumerate() {
        let color = DebugColor::of_island(rank);
        let triangles = patch.triangles.into_iter();
        all.triangles
            .extend(triangles.map(|it| (it, color.faded(0.45))));
        all.lines
            .extend(patch.border.into_iter().map(|it| (it, color)));
    }
    Ok(all)
}

/// Cuts a cell into pieces that are flat enough to draw, and takes off what is too near a wall or a ledge.
fn for_each_piece(floors: &Floors, cell: Cell, is_fine: bool, mut visit: impl FnMut(&Piece)) {
    let keep = floors.keep();
    let columns = floors.map().dimensions().size().xz().as_vec2();
    let scale = (columns.element_product().sqrt() / DETAILED_WIDTH).max(1.0);
    let hazards = floors.clearance(cell).hazards_within(keep.most());
    let mut open = vec![Piece(cell.outline().map(|it| (it.from, false)).collect())];
    while let Some(piece) = open.pop() {
        let (low, high) = piece.bounds();
        let (size, centre) = (high - low, (low + high) / 2.0);
        let spare = |it: &Hazard, at| it.segment.distance_squared(at).sqrt() - keep.from(it);
        let radius = size.length() / 2.0;
        let near: SmallVec<[&Hazard; 8]> = (hazards.clone())
            .filter(|it| keep.from(it) > 0.0 && spare(it, centre) < radius)
            .collect();
        if near.iter().any(|it| spare(it, centre) < -radius) {
            continue;
        }
        let longest = match () {
            () if !near.iter().all(|it| piece.is_beside(it)) => AT_CORNERS,
            () if is_fine || cell.level().is_none() => ON_SLOPES,
            () => f32::INFINITY,
        };
        if size.max_element() > longest * scale {
            let axis = Vec2::AXES[size.max_position()];
            let halves = [axis, -axis].map(|way| piece.clipped(false, |at| way.dot(at - centre)));
            open.extend(halves.into_iter().flatten());
        } else if let Some(piece) =
            (near.iter()).try_fold(piece, |piece, it| piece.clipped(true, |at| spare(it, at)))
        {
            visit(&piece);
        }
    }
}

/// A convex polygon. Each corner says whether the edge after it is on the border of where the walker fits.
struct Piece(SmallVec<[(Vec2, bool); 8]>);

impl Piece {
    fn corners(&self) -> impl Iterator<Item = Vec2> {
        self.0.iter().map(|it| it.0)
    }

    fn edges(&self) -> impl Iterator<Item = (Vec2, Vec2, bool)> {
        let next = self.0.iter().cycle().skip(1);
        self.0.iter().zip(next).map(|(a, b)| (a.0, b.0, a.1))
    }

    fn bounds(&self) -> (Vec2, Vec2) {
        let none = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        self.corners()
            .fold(none, |(low, high), at| (low.min(at), high.max(at)))
    }

    fn middle(&self) -> Vec2 {
        self.corners().sum::<Vec2>() / self.0.len() as f32
    }

    /// Whether the distance from the hazard is linear all over the piece.
    fn is_beside(&self, Hazard { segment, .. }: &Hazard) -> bool {
        self.corners()
            .all(|at| segment.side(at) >= -1e-3 && (-1e-3..=1.001).contains(&segment.share_of(at)))
    }

    /// The part in which `value` is positive, taking that to be linear along each edge.
    fn clipped(&self, is_border: bool, value: impl Fn(Vec2) -> f32) -> Option<Self> {
        let mut corners = SmallVec::new();
        for (from, to, was_border) in self.edges() {
            let (first, last) = (value(from), value(to));
            if first > 0.0 {
                corners.push((from, was_border));
            }
            if (first > 0.0) != (last > 0.0) {
                let crossing = from.lerp(to, first / (first - last));
                corners.push((crossing, if first > 0.0 { is_border } else { was_border }));
            }
        }
        (corners.len() >= 3).then_some(Self(corners))
    }
}

/// The pieces of one island. Its colour depends on how its area ranks.
#[derive(Default)]
struct Patch {
    area: f32,
    triangles: Vec<[Vec3; 3]>,
    border: Vec<[Vec3; 2]>,
}

impl Patch {
    fn add(&mut self, piece: &Piece, over: impl Fn(Vec2) -> Vec3) {
        let first = piece.0[0].0;
        for (from, to, is_border) in piece.edges() {
            if from != first && to != first {
                self.area += (from - first).perp_dot(to - first).abs() / 2.0;
                self.triangles.push([first, from, to].map(&over));
            }
            if is_border {
                self.border.push([from, to].map(&over));
            }
        }
    }
}
