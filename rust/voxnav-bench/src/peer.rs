//! The `pathfinding` crate's A*, used as a game developer would: over a flat array, with the
//! octile heuristic and integer costs.

use std::time::Instant;

use glam::IVec3;
use pathfinding::directed::astar::astar;
use voxnav_core::voxel::{BitGrid, Voxel, box_coords};

pub(crate) const COSTS: [u32; 4] = [0, 100_000, 141_421, 173_205];

pub(crate) struct Move {
    pub step: IVec3,
    offset: isize,
    pub cost: u32,
    /// A mask of the moves whose voxels must be free: those in this move's bounding box.
    needs: u32,
}

pub struct Peer {
    /// The free voxels, padded with a blocked layer so that no move needs a bounds test.
    free: Vec<bool>,
    strides: IVec3,
    moves: Vec<Move>,
}

impl Peer {
    pub fn new(solid: &BitGrid) -> Self {
        let size = solid.dimensions().size();
        let is_free = |at| solid.dimensions().contains(at) && !solid.get(Voxel(at));
        let strides = IVec3::new(1, size.x + 2, (size.x + 2) * (size.y + 2));
        let steps: Vec<_> = box_coords(IVec3::NEG_ONE, IVec3::ONE)
            .filter(|step| *step != IVec3::ZERO)
            .collect();
        let moves = steps.iter().map(|step| {
            let in_box = |other: &IVec3| (other.cmpeq(*step) | other.cmpeq(IVec3::ZERO)).all();
            Move {
                step: *step,
                offset: step.dot(strides) as isize,
                cost: COSTS[step.abs().element_sum() as usize],
                needs: (0..26)
                    .filter(|bit| in_box(&steps[*bit]))
                    .map(|bit| 1 << bit)
                    .sum(),
            }
        });
        Self {
            free: box_coords(IVec3::NEG_ONE, size).map(is_free).collect(),
            strides,
            moves: moves.collect(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.free.len()
    }

    pub(crate) fn index(&self, voxel: Voxel) -> u32 {
        (voxel.0 + 1).dot(self.strides) as u32
    }

    #[inline]
    pub(crate) fn voxel(&self, index: u32) -> IVec3 {
        let (at, strides) = (index as i32, self.strides);
        IVec3::new(at % strides.y, at % strides.z / strides.y, at / strides.z) - 1
    }

    #[inline]
    pub(crate) fn moves_from(&self, at: u32) -> impl Iterator<Item = (u32, &Move)> {
        let next = move |step: &Move| (at as usize).wrapping_add_signed(step.offset);
        let free = self
            .moves
            .iter()
            .rev()
            .fold(0, |bits, step| bits << 1 | u32::from(self.free[next(step)]));
        self.moves
            .iter()
            .filter(move |step| step.needs & !free == 0)
            .map(move |step| (next(step) as u32, step))
    }

    /// The shortest length, or `None` if there is no path or `deadline` has passed.
    pub fn search(&self, start: Voxel, goal: Voxel, deadline: Instant) -> Option<f64> {
        let index = |voxel| self.index(voxel);
        let successors = |&at: &u32| self.moves_from(at).map(|(next, step)| (next, step.cost));
        let heuristic = |&at: &u32| octile(self.voxel(at) - goal.0);
        let mut expansions = 0_u32;
        let is_done = |&at: &u32| {
            expansions += 1;
            at == index(goal) || expansions.is_multiple_of(4096) && Instant::now() > deadline
        };
        let (path, cost) = astar(&index(start), successors, heuristic, is_done)?;
        (path.last() == Some(&index(goal))).then(|| f64::from(cost) / f64::from(COSTS[1]))
    }
}

#[inline]
pub(crate) fn octile(offset: IVec3) -> u32 {
    let offset = offset.abs().as_uvec3();
    let (most, least) = (offset.max_element(), offset.min_element());
    let middle = offset.element_sum() - most - least;
    least * COSTS[3] + (middle - least) * COSTS[2] + (most - middle) * COSTS[1]
}
