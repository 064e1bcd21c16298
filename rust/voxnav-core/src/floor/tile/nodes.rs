//! The spans of a tile's columns, and which of them a walker can step between.

use std::ops::Range;

use glam::{IVec2, Vec2};

use super::columns::{Columns, SIDE};
use super::span::{Relief, STEPPED, Span};

/// One span of one column.
pub struct Node<'a> {
    pub column: IVec2,
    pub span: &'a Span,
    /// Whether lower floor is next to it, or may be.
    pub is_crest: bool,
    /// Whether it or a span that it joins has a step in it, or there is one between them.
    pub is_by_step: bool,
    /// Whether it leads to several spans of one column. It then needs seams with them all.
    pub is_fork: bool,
}

/// Two nodes of neighbouring columns. The first is the one with the lower x or z.
pub type Pair = [u32; 2];

/// Two nodes of neighbouring columns that no step joins.
pub struct Cliff {
    pub pair: Pair,
    /// For each of them, whether the other joins a different span of its column.
    pub is_bypassed: [bool; 2],
}

pub struct Nodes<'a> {
    /// In rows along x.
    pub all: Vec<Node<'a>>,
    /// The joined pairs that are in one plane, and the others.
    pub coplanar: Vec<Pair>,
    pub steps: Vec<Pair>,
    pub cliffs: Vec<Cliff>,
    /// Whether a column has several spans.
    pub has_storeys: bool,
}

pub fn middle_of_side(column: IVec2, side: IVec2) -> Vec2 {
    column.as_vec2() + 0.5 + side.as_vec2() / 2.0
}

impl<'a> Nodes<'a> {
    pub fn new(columns: &'a Columns) -> Self {
        let mut nodes = Self {
            all: Vec::with_capacity((2 * SIDE * SIDE) as usize),
            coplanar: Vec::with_capacity((2 * SIDE * SIDE) as usize),
            steps: Vec::new(),
            cliffs: Vec::new(),
            has_storeys: false,
        };
        // The nodes of the latest column at each x.
        let mut row = [const { 0..0 }; SIDE as usize];
        for (z, x) in (0..SIDE).flat_map(|z| (0..SIDE).map(move |x| (z, x))) {
            let (column, first) = (IVec2::new(x, z), nodes.all.len() as u32);
            nodes.all.extend(columns.spans(column).map(|span| Node {
                column,
                span,
                is_crest: span.relief != Relief::Planar || !span.plane.is_level(),
                is_by_step: false,
                is_fork: false,
            }));
            let own = first..nodes.all.len() as u32;
            nodes.has_storeys |= own.len() > 1;
            let behind = std::mem::replace(&mut row[x as usize], own.clone());
            if x > 0 {
                let at = middle_of_side(column, IVec2::NEG_X);
                nodes.link([row[x as usize - 1].clone(), own.clone()], at, columns.step);
            }
            nodes.link(
                [behind, own],
                middle_of_side(column, IVec2::NEG_Y),
                columns.step,
            );
        }
        nodes
    }

    /// The nodes of a column, with their indices.
    pub fn at(&self, column: IVec2) -> impl Iterator<Item = (usize, &Node<'a>)> {
        let first =
            (self.all).partition_point(|it| (it.column.y, it.column.x) < (column.y, column.x));
        (first..)
            .zip(&self.all[first..])
            .take_while(move |(_, it)| it.column == column)
    }

    /// `None` for a span of another tile.
    pub fn index_of(&self, column: IVec2, span: &Span) -> Option<usize> {
        (self.at(column)).find_map(|(index, it)| std::ptr::eq(it.span, span).then_some(index))
    }

    /// Compares the nodes of two neighbouring columns.
    #[inline]
    fn link(&mut self, [before, after]: [Range<u32>; 2], at: Vec2, step: f32) {
        let span = |nodes: &Self, index: u32| nodes.all[index as usize].span;
        let pairs = before.clone().zip(after.clone());
        // Mostly each span goes on in its own plane. The others are cliffs to it, but not in its sheet.
        let goes_on = |(a, b)| {
            std::ptr::eq(span(self, a), span(self, b))
                || span(self, a).is_coplanar_with(span(self, b), at)
        };
        if before.len() == after.len() && pairs.clone().all(goes_on) {
            return self.coplanar.extend(pairs.map(<[u32; 2]>::from));
        }
        let joins = |nodes: &Self, a, b| span(nodes, a).joins(span(nodes, b), at, step);
        for (a, b) in before
            .clone()
            .flat_map(|a| after.clone().map(move |b| (a, b)))
        {
            let is_bypassed = [
                before
                    .clone()
                    .any(|other| other != a && joins(self, other, b)),
                after
                    .clone()
                    .any(|other| other != b && joins(self, a, other)),
            ];
            let (first, second) = (span(self, a), span(self, b));
            if !first.joins(second, at, step) {
                self.cliffs.push(Cliff {
                    pair: [a, b],
                    is_bypassed,
                });
                continue;
            }
            let rise = first.heights_at(at).1 - second.heights_at(at).1;
            if first.relief.max(second.relief) > Relief::Creased || rise.abs() > STEPPED {
                (
                    self.all[a as usize].is_by_step,
                    self.all[b as usize].is_by_step,
                ) = (true, true);
            }
            self.all[b as usize].is_fork |= is_bypassed[0];
            self.all[a as usize].is_fork |= is_bypassed[1];
            if is_bypassed != [false; 2] {
                // Should the two come to be in one sheet, one must leave it.
                self.cliffs.push(Cliff {
                    pair: [a, b],
                    is_bypassed,
                });
                [a, b]
                    .into_iter()
                    .for_each(|it| self.all[it as usize].is_crest = true);
            } else if first.is_coplanar_with(second, at) {
                self.coplanar.push([a, b]);
            } else {
                self.steps.push([a, b]);
                self.all[if rise > 0.0 { a } else { b } as usize].is_crest = true;
            }
        }
    }
}
