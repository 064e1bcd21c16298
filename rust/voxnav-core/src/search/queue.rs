//! A voxel search's open list, ordered by estimated total cost. Ties go to the node nearest the
//! goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::pages::NodeId;

const REST_BITS: u32 = 28;

type OpenEntry = (u64, NodeId);

pub(super) struct OpenList {
    heap: BinaryHeap<Reverse<OpenEntry>>,
    /// Nodes that tie with the last node taken and are nearer the goal, with the best at the end.
    /// They seldom wait long, so sorting them here is cheaper than using the heap.
    stack: Vec<OpenEntry>,
    /// The key of the last node that was taken from the heap.
    taken: u64,
    highest: u64,
}

impl OpenList {
    pub fn new(first: NodeId) -> Self {
        Self {
            heap: BinaryHeap::new(),
            stack: vec![(0, first)],
            taken: 0,
            highest: 0,
        }
    }

    #[inline]
    pub fn push(&mut self, node: NodeId, total: u64, rest: u32) {
        let entry = (total << REST_BITS | u64::from(rest >> 1), node);
        if entry.0 < self.taken && total == self.taken >> REST_BITS {
            let place = self.stack.iter().rposition(|other| *other > entry);
            self.stack.insert(place.map_or(0, |place| place + 1), entry);
        } else {
            self.heap.push(Reverse(entry));
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<NodeId> {
        let is_first =
            |entry: &mut OpenEntry| self.heap.peek().is_none_or(|other| *entry < other.0);
        if let Some((_, node)) = self.stack.pop_if(is_first) {
            return Some(node);
        }
        let Reverse((key, node)) = self.heap.pop()?;
        (self.taken, self.highest) = (key, self.highest.max(key));
        Some(node)
    }

    /// The highest estimate of any node that was taken so far.
    #[inline]
    pub fn highest_estimate(&self) -> u64 {
        self.highest >> REST_BITS
    }

    pub fn memory_bytes(&self) -> usize {
        (self.heap.len() + self.stack.len()) * size_of::<OpenEntry>()
    }
}
