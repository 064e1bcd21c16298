//! The islands of a floor: its parts between which a body can't walk.

use glam::Vec2;
use rustc_hash::FxHashMap;

use crate::floor::{Cell, CellId, Floors};

/// Islands are numbered in the order in which they are asked for.
pub(super) struct Islands<'a> {
    floors: &'a Floors,
    /// The island of each part of a cell.
    of_part: FxHashMap<(CellId, u32), usize>,
    count: usize,
}

impl<'a> Islands<'a> {
    pub fn new(floors: &'a Floors) -> Self {
        Self {
            floors,
            of_part: FxHashMap::default(),
            count: 0,
        }
    }

    /// The island of a point at which the body fits. It is flooded by the rules of a search without links.
    pub fn at(&mut self, cell: Cell, at: Vec2) -> usize {
        let (floors, needed) = (self.floors, self.floors.needed());
        let part_at = |id, at| (id, floors.clearance(floors.cell(id)).part_of(at, needed));
        let first = part_at(cell.id, at);
        if let Some(island) = self.of_part.get(&first) {
            return *island;
        }
        let (island, mut open) = (self.count, vec![first]);
        self.count += 1;
        self.of_part.insert(first, island);
        while let Some(part) = open.pop() {
            for gate in &floors.clearance(floors.cell(part.0)).gates {
                if gate.clearance >= needed && part_at(part.0, gate.best) == part {
                    let next = part_at(gate.to, gate.best);
                    self.of_part.entry(next).or_insert_with(|| {
                        open.push(next);
                        island
                    });
                }
            }
        }
        island
    }
}
