//! A map's edits as boxes, so that they can be made again on another grid.

use glam::DAffine3;
use rustc_hash::FxHashSet;

use super::layers::is_cost;
use super::{Revision, Selection};
use crate::bake::Bounds;
use crate::voxel::Dimensions;

/// Gives the voxels that a box enters a blocking value, or with `None` their baked one.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub bounds: Bounds,
    /// `None` if the box is in map space.
    box_from_map: Option<Box<DAffine3>>,
    pub value: Option<f32>,
}

impl Edit {
    pub fn new(bounds: Bounds, box_from_map: DAffine3, value: Option<f32>) -> Self {
        let box_from_map = (box_from_map != DAffine3::IDENTITY).then(|| Box::new(box_from_map));
        Self {
            bounds,
            box_from_map,
            value,
        }
    }

    pub fn of(selection: &Selection, value: Option<f32>) -> Self {
        let (bounds, box_from_map) = selection.as_box();
        Self::new(bounds, box_from_map, value)
    }

    fn box_from_map(&self) -> DAffine3 {
        self.box_from_map.as_deref().copied().unwrap_or_default()
    }

    /// Its voxels on another grid, if it has any there.
    pub fn selection(&self, map_from_other: DAffine3, dimensions: Dimensions) -> Option<Selection> {
        Selection::entered_by(
            self.bounds,
            self.box_from_map() * map_from_other,
            dimensions,
        )
    }

    /// Whether nothing is left of an earlier edit after this one.
    fn replaces(&self, earlier: &Self) -> bool {
        !self.value.is_some_and(is_cost)
            && self.bounds.holds(
                earlier
                    .bounds
                    .transformed(self.box_from_map() * earlier.box_from_map().inverse()),
            )
    }
}

#[derive(Default)]
pub struct Journal {
    /// Oldest first.
    edits: Vec<(Revision, Edit)>,
    /// The length at which edits that later ones have replaced are next dropped.
    compact_at: usize,
}

impl Journal {
    /// How many of the newest edits each older one is compared with.
    const COMPARED: usize = 16;

    pub fn add(&mut self, edit: Edit) {
        self.edits.push((Revision::now(), edit));
        if self.edits.len() >= self.compact_at {
            self.compact();
            self.compact_at = 2 * self.edits.len() + 16;
        }
    }

    /// Keeps the journal short in a game that edits the same boxes over and over, or clears them.
    fn compact(&mut self) {
        let (mut boxes, mut kept) = (FxHashSet::default(), Vec::<(Revision, Edit)>::new());
        for (revision, edit) in std::mem::take(&mut self.edits).into_iter().rev() {
            let Bounds { low, high } = edit.bounds;
            let numbers = (
                edit.box_from_map().to_cols_array().map(f64::to_bits),
                [low, high].map(|it| it.to_array().map(f64::to_bits)),
            );
            let is_replaced = boxes.contains(&(numbers, false))
                || !boxes.insert((numbers, edit.value.is_some_and(is_cost)))
                || kept
                    .iter()
                    .take(Self::COMPARED)
                    .any(|(_, later)| later.replaces(&edit));
            kept.extend((!is_replaced).then_some((revision, edit)));
        }
        kept.reverse();
        self.edits = kept;
    }

    /// The edits after a revision, or all of them, oldest first.
    pub fn since(&self, revision: Option<Revision>) -> impl Iterator<Item = &(Revision, Edit)> {
        let first = self.edits.partition_point(|it| Some(it.0) <= revision);
        self.edits[first..].iter()
    }
}
