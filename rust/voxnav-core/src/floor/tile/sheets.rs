//! Groups the spans of a tile into sheets: connected floors that have at most one span in a column.

use glam::IVec2;

use super::columns::SIDE;
use super::nodes::{Nodes, Pair};
use super::span::Relief;

#[derive(Default)]
pub struct Sheet {
    /// In order.
    pub nodes: Vec<u32>,
    /// The pairs of its nodes that are side by side, with no step between them.
    pub cliffs: Vec<Pair>,
}

/// Planes stay whole, and are joined from the top down, so that the seams between sheets are short.
pub fn sheets(nodes: &Nodes) -> Vec<Sheet> {
    let mut sets = Sets {
        nodes,
        parents: (0..nodes.all.len() as u32).collect(),
        masks: vec![
            None;
            if nodes.has_storeys {
                nodes.all.len()
            } else {
                0
            }
        ],
    };
    let mut steps = nodes.steps.clone();
    if nodes.has_storeys {
        steps.sort_by_cached_key(|pair| !nodes.all[pair[0] as usize].span.top.to_bits());
    }
    nodes
        .coplanar
        .iter()
        .chain(&steps)
        .for_each(|pair| sets.merge(*pair));
    let mut roots: Vec<_> = (0..nodes.all.len() as u32)
        .map(|node| sets.root(node))
        .collect();
    // A cliff is cut into its sheet. That would also close a seam with another sheet there, so then the
    // node that is in the way leaves the sheet.
    for cliff in &nodes.cliffs {
        let [a, b] = cliff.pair.map(|node| node as usize);
        if roots[a] == roots[b]
            && let Some(index) = cliff.is_bypassed.iter().position(|it| *it)
        {
            roots[cliff.pair[index] as usize] = roots.len() as u32 + cliff.pair[index];
        }
    }
    let (mut sheets, mut numbers) = (Vec::<Sheet>::new(), vec![u32::MAX; 2 * roots.len()]);
    for (node, root) in (0..).zip(&roots) {
        let number = &mut numbers[*root as usize];
        if *number == u32::MAX {
            *number = sheets.len() as u32;
            sheets.push(Sheet::default());
        }
        sheets[*number as usize].nodes.push(node);
    }
    for cliff in &nodes.cliffs {
        let [a, b] = cliff.pair.map(|node| roots[node as usize]);
        if a == b {
            sheets[numbers[a as usize] as usize].cliffs.push(cliff.pair);
        }
    }
    sheets
}

/// A bit for each column of a tile.
type ColumnMask = [u32; SIDE as usize];

/// Disjoint sets of nodes, each with the columns that it has taken.
struct Sets<'a> {
    nodes: &'a Nodes<'a>,
    parents: Vec<u32>,
    /// `None` for a set of one node. It is empty if no sets can share a column.
    masks: Vec<Option<Box<ColumnMask>>>,
}

impl Sets<'_> {
    #[inline]
    fn root(&mut self, mut node: u32) -> u32 {
        while self.parents[node as usize] != node {
            let above = self.parents[self.parents[node as usize] as usize];
            (self.parents[node as usize], node) = (above, above);
        }
        node
    }

    /// Merges the sets of two nodes, unless they share a column.
    #[inline]
    fn merge(&mut self, pair: Pair) {
        let [a, b] = pair.map(|node| self.root(node) as usize);
        if a == b {
            return;
        }
        let [first, second] = pair.map(|node| &self.nodes.all[node as usize]);
        if first.is_fork != second.is_fork
            || first.span.relief == Relief::Winding
            || second.span.relief == Relief::Winding
        {
            return;
        }
        if let Ok([own, other]) = self.masks.get_disjoint_mut([a, b]) {
            let bit = |column: IVec2| (column.y as usize, 1 << column.x);
            let [first, second] = [a, b].map(|node| bit(self.nodes.all[node].column));
            let own = own.get_or_insert_with(|| {
                let mut mask = Box::<ColumnMask>::default();
                mask[first.0] = first.1;
                mask
            });
            match other {
                None if own[second.0] & second.1 == 0 => own[second.0] |= second.1,
                Some(other) if own.iter().zip(&**other).all(|(a, b)| a & b == 0) => {
                    own.iter_mut().zip(&**other).for_each(|(a, b)| *a |= b);
                }
                _ => return,
            }
        }
        self.parents[b] = a as u32;
    }
}
