//! Seeded maps, for a machine that has no benchmark maps.

use fastrand::Rng;
use glam::IVec3;
use voxnav_core::request::Outcome;
use voxnav_core::view::Layout;
use voxnav_core::voxel::{BitGrid, Dimensions, Voxel, box_coords};

use crate::maps::{Map, Scenario};
use crate::subject::{Subject, exact_search};

type Generator = fn(&mut Rng) -> BitGrid;

pub const NAMES: [&str; 2] = ["debris", "rooms"];
const GENERATORS: [Generator; 2] = [debris, rooms];

/// The map that `NAMES[index]` names. Its optima come from VoxNav's exact search; the benchmark
/// checks them against the peer's.
pub fn map(index: usize, scenario_count: usize) -> Map {
    let mut rng = Rng::with_seed(index as u64);
    let solid = GENERATORS[index](&mut rng);
    let subject = Subject::new(&solid, Layout::default());
    let scenarios = std::iter::repeat_with(|| {
        let [start, goal] = [(); 2].map(|()| Voxel(below(&mut rng, solid.dimensions().size())));
        if solid.get(start) || solid.get(goal) || start == goal {
            return None;
        }
        let answer = subject.search(start, goal, exact_search());
        let optimum = answer.length.into();
        (answer.outcome == Outcome::Found).then_some(Scenario {
            start,
            goal,
            optimum,
        })
    });
    Map {
        name: NAMES[index].into(),
        scenarios: scenarios.flatten().take(scenario_count).collect(),
        solid,
    }
}

fn below(rng: &mut Rng, limit: IVec3) -> IVec3 {
    IVec3::from_array(limit.to_array().map(|limit| rng.i32(0..limit)))
}

fn grid(size: IVec3, voxels: impl Iterator<Item = IVec3>) -> BitGrid {
    let dimensions = Dimensions::new(size).expect("the generated sizes are small");
    BitGrid::from_voxels(dimensions, voxels.map(Voxel))
}

/// Plates that drift in open space.
fn debris(rng: &mut Rng) -> BitGrid {
    let size = IVec3::new(200, 120, 200);
    let plates = (0..240).flat_map(|plate| {
        let low = below(rng, size);
        let mut extent = below(rng, IVec3::splat(40)) + 4;
        extent[plate % 3] = 1;
        box_coords(low, low + extent)
    });
    grid(size, plates)
}

/// Four storeys of rooms, with a door in most walls and a hatch in a few floors.
fn rooms(rng: &mut Rng) -> BitGrid {
    let (room, rooms) = (IVec3::new(19, 11, 19), IVec3::new(6, 4, 6));
    let mut voxels = Vec::new();
    for corner in box_coords(IVec3::ZERO, rooms - 1).map(|at| at * room) {
        for (axis, chance) in [0.7, 0.06, 0.7].into_iter().enumerate() {
            let mut opening = corner + 1 + below(rng, room - 5);
            opening[axis] = corner[axis];
            let is_open = rng.f32() < chance;
            let mut far = corner + room - 1;
            far[axis] = corner[axis];
            let in_opening =
                |at: &IVec3| is_open && at.cmpge(opening).all() && at.cmple(opening + 3).all();
            voxels.extend(box_coords(corner, far).filter(|at| !in_opening(at)));
        }
    }
    grid(room * rooms, voxels.into_iter())
}
