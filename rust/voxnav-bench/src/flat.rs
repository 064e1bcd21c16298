//! The stricter baseline: A* written for this one grid. It keeps flat arrays between searches, never clears
//! them, and breaks ties toward the goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Instant;

use voxnav_core::voxel::Voxel;

use crate::peer::{COSTS, Peer, octile};

pub struct Flat<'a> {
    grid: &'a Peer,
    /// Each voxel's cost and state. The state is twice the number of the search that last reached
    /// the voxel, plus 1 if that search closed it.
    nodes: Vec<[u32; 2]>,
    open: BinaryHeap<Reverse<(u64, u32)>>,
    searches: u32,
}

impl<'a> Flat<'a> {
    pub fn new(grid: &'a Peer) -> Self {
        Self {
            grid,
            nodes: vec![[0; 2]; grid.len()],
            open: BinaryHeap::new(),
            searches: 0,
        }
    }

    /// The shortest length, or `None` if there is no path or `deadline` has passed.
    pub fn search(&mut self, start: Voxel, goal: Voxel, deadline: Instant) -> Option<f64> {
        self.searches += 1;
        let (grid, reached, closed) = (self.grid, 2 * self.searches, 2 * self.searches + 1);
        self.open.clear();
        self.open.push(Reverse((0, grid.index(start))));
        self.nodes[grid.index(start) as usize] = [0, reached];
        let mut expansions = 0_u32;
        while let Some(Reverse((_, at))) = self.open.pop() {
            let [cost, mark] = self.nodes[at as usize];
            if mark == closed {
                continue;
            }
            if at == grid.index(goal) {
                return Some(f64::from(cost) / f64::from(COSTS[1]));
            }
            expansions += 1;
            if expansions.is_multiple_of(4096) && Instant::now() > deadline {
                return None;
            }
            self.nodes[at as usize][1] = closed;
            let to_goal = goal.0 - grid.voxel(at);
            for (next, step) in grid.moves_from(at) {
                let (node, cost) = (&mut self.nodes[next as usize], cost + step.cost);
                if node[1] < reached || node[1] == reached && cost < node[0] {
                    *node = [cost, reached];
                    let rest = octile(to_goal - step.step);
                    self.open.push(Reverse((
                        u64::from(cost + rest) << 32 | u64::from(rest),
                        next,
                    )));
                }
            }
        }
        None
    }
}
