//! The 26 moves between voxels, as bits of a 3 × 3 × 3 neighbourhood: x + 3y + 9z.

use glam::IVec3;

use crate::voxel::Voxel;

/// The lengths of an axial move and the two diagonal ones. These integers are in the ratios
/// 1 : √2 : √3 to a millionth, and being integers they make equally long paths tie exactly.
pub(super) const UNIT: u32 = 4109;
const LENGTHS: [u32; 4] = [0, UNIT, 5811, 7117];

/// The bit of the voxel itself.
pub(super) const STAY: usize = 13;
pub(super) const ALL: u32 = (1 << 27) - 1 - (1 << STAY);

pub(super) const AXIAL: u32 = 1 << 4 | 1 << 10 | 1 << 12 | 1 << 14 | 1 << 16 | 1 << 22;

pub(super) const STEPS: [IVec3; 27] = {
    let mut steps = [IVec3::ZERO; 27];
    let mut bit = 0;
    while bit < 27 {
        steps[bit as usize] = IVec3::new(bit % 3 - 1, bit / 3 % 3 - 1, bit / 9 - 1);
        bit += 1;
    }
    steps
};

pub(super) const COSTS: [u32; 27] = {
    let mut costs = [0; 27];
    let mut bit = 0;
    while bit < 27 {
        let step = STEPS[bit];
        costs[bit] = LENGTHS[(step.x.abs() + step.y.abs() + step.z.abs()) as usize];
        bit += 1;
    }
    costs
};

/// For each move into a voxel, the moves out of it that end at no neighbour of the previous voxel.
/// In free space, the previous voxel had a shorter way to all the other neighbours.
pub(super) const ONWARD: [u32; 27] = {
    let mut onward = [0; 27];
    let mut pair = 0;
    while pair < 27 * 27 {
        let (a, b) = (STEPS[pair / 27], STEPS[pair % 27]);
        if a.x * b.x == 1 || a.y * b.y == 1 || a.z * b.z == 1 {
            onward[pair / 27] |= 1 << (pair % 27);
        }
        pair += 1;
    }
    onward[STAY] = ALL;
    onward
};

/// For each move into a voxel and each move out of it, the bounding box of the previous and the
/// next voxel.
const SPANS: [[u32; 27]; 27] = {
    const fn is_between(a: i32, at: i32, b: i32) -> bool {
        (at - a) * (at - b) <= 0
    }
    let mut spans = [[0; 27]; 27];
    let mut triple = 0;
    while triple < 27 * 27 * 27 {
        let (arrival, step, bit) = (triple / 729, triple / 27 % 27, triple % 27);
        let (a, at, b) = (STEPS[26 - arrival], STEPS[bit], STEPS[step]);
        if is_between(a.x, at.x, b.x) && is_between(a.y, at.y, b.y) && is_between(a.z, at.z, b.z) {
            spans[arrival][step] |= 1 << bit;
        }
        triple += 1;
    }
    spans
};

/// For each move into a voxel, the moves out of it that keep some of its axes and add none.
const NATURAL: [u32; 27] = {
    let mut natural = [0; 27];
    let mut pair = 0;
    while pair < 27 * 27 {
        let (a, b) = (STEPS[pair / 27], STEPS[pair % 27]);
        if a.x * b.x == b.x.abs() && a.y * b.y == b.y.abs() && a.z * b.z == b.z.abs() {
            natural[pair / 27] |= 1 << (pair % 27) & ALL;
        }
        pair += 1;
    }
    natural[STAY] = ALL;
    natural
};

/// The moves that a shortest path needs after `arrival`, if it makes its most diagonal moves first.
/// This is the pruning rule of jump point search: any other turn has an equally short alternative,
/// unless that alternative is blocked.
#[inline]
pub(super) fn canonical(arrival: usize, blocked: u32) -> u32 {
    if blocked == 0 {
        return NATURAL[arrival];
    }
    let forced = (0..27).fold(0, |moves, step| {
        moves | u32::from(SPANS[arrival][step] & blocked != 0) << step
    });
    (NATURAL[arrival] | forced) & allowed(blocked)
}

/// The moves whose whole box is free, given the blocked voxels of the neighbourhood.
#[inline]
pub(super) fn allowed(mut blocked: u32) -> u32 {
    // A blocked voxel in an axis's middle plane also blocks the moves on either side of it.
    for (middle, stride) in [(0o222_222_222, 1), (0o070_070_070, 3), (0o000_777_000, 9)] {
        blocked |= (blocked & middle) << stride | (blocked & middle) >> stride;
    }
    !blocked & ALL
}

/// The length of the shortest chain of moves across `offset` in free space.
#[inline]
pub(super) fn octile(offset: IVec3) -> u32 {
    let offset = offset.abs().as_uvec3();
    let (most, least) = (offset.max_element(), offset.min_element());
    let middle = offset.element_sum() - most - least;
    least * LENGTHS[3] + (middle - least) * LENGTHS[2] + (most - middle) * LENGTHS[1]
}

/// The length, in voxels, of the shortest chain of moves between two voxels in free space.
pub fn octile_distance(a: Voxel, b: Voxel) -> f32 {
    octile(a.0 - b.0) as f32 / UNIT as f32
}
