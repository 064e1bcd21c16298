//! Some features, drawn on the cells of a height grid. A wall raises its cells to its top.

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::features::Solid;
use super::{Feature, Features, Lattice};
use crate::bake::Bounds;

/// What it costs to be in a cell, on top of its ground's own cost.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Price {
    /// A factor.
    pub rate: f32,
    /// In metres, for a step from a cell of another feature.
    pub enter_cost: f32,
    pub feature: usize,
    priority: i32,
}

#[derive(Default)]
pub struct Overlay {
    pub(super) tops: FxHashMap<IVec2, f32>,
    pub(super) prices: FxHashMap<IVec2, Price>,
    /// For an agent that is confined: which cells are outside its areas.
    pub(super) closed: Option<Vec<bool>>,
}

/// The cells that a solid may enter, each with the box of its column there.
fn cells_of(solid: &Solid, lattice: Lattice) -> impl Iterator<Item = (IVec2, Bounds)> {
    let (low, high) = (solid.bounds.low, solid.bounds.high);
    let cells = lattice.under(
        low.xz().as_vec2() + lattice.cell * 2e-3,
        high.xz().as_vec2() - lattice.cell * 1e-3,
    );
    let all = cells.into_iter().flat_map(|(low, high)| {
        (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z)))
    });
    let column = move |cell: IVec2| {
        let [first, end] = [cell, cell + 1].map(|it| (it.as_vec2() * lattice.cell).as_dvec2());
        (
            cell,
            Bounds::new(
                DVec3::new(first.x, low.y, first.y),
                DVec3::new(end.x, high.y, end.y),
            ),
        )
    };
    all.map(column).filter(|it| solid.may_enter(it.1))
}

impl Overlay {
    /// Draws the features with these indices.
    pub fn new(features: &Features, drawn: &[usize], lattice: Lattice) -> Self {
        let mut this = Self::default();
        for (index, feature) in drawn.iter().map(|it| (*it, &features.all[*it])) {
            let priority = feature.area().map_or(i32::MAX, |it| it.priority);
            let over: Vec<_> = (features
                .all
                .iter()
                .filter(|it| it.area().is_some_and(|it| it.priority > priority)))
            .collect();
            let is_overridden = |column: Bounds| {
                over.iter()
                    .flat_map(|it| &it.solids)
                    .any(|it| it.holds_square(column))
            };
            let cells = feature
                .solids
                .iter()
                .flat_map(|it| cells_of(it, lattice))
                .filter(|it| !is_overridden(it.1));
            for (cell, column) in cells {
                let Some(rate) = features.rate(feature) else {
                    let top = this.tops.entry(cell).or_insert(f32::MIN);
                    *top = top.max(column.high.y as f32);
                    continue;
                };
                let price = Price {
                    rate,
                    enter_cost: feature.area().map_or(0.0, |it| it.enter_cost),
                    feature: index,
                    priority,
                };
                let known = this.prices.entry(cell).or_insert(price);
                if (price.priority, price.rate) > (known.priority, known.rate) {
                    *known = price;
                }
            }
        }
        if features.access.is_confined() {
            let mut closed = vec![true; lattice.area()];
            let is_home = |it: &&Feature| it.area().is_some_and(|it| features.access.stays_in(it));
            for solid in features
                .all
                .iter()
                .filter(is_home)
                .flat_map(|it| &it.solids)
            {
                let inside = cells_of(solid, lattice).filter(|it| solid.holds_square(it.1));
                inside.for_each(|(cell, _)| closed[lattice.index(cell)] = false);
            }
            this.closed = Some(closed);
        }
        this
    }

    pub fn is_empty(&self) -> bool {
        self.tops.is_empty() && self.prices.is_empty() && self.closed.is_none()
    }

    /// Whether the agent is confined to no cell at all.
    pub fn leaves_nothing(&self) -> bool {
        self.closed.as_ref().is_some_and(|it| !it.contains(&false))
    }
}
