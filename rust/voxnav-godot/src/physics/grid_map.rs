//! Reads a GridMap's colliders from its cells. A GridMap doesn't expose its bodies, and they exist
//! only a frame after the cells were set.

use std::collections::HashMap;
use std::rc::Rc;

use godot::classes::{GridMap, Shape3D};
use godot::prelude::*;

use super::filter::is_never_baked;
use super::findings::{Findings, Part};
use crate::support::convert;
use crate::support::node_ref::NodeRef;

type ItemShapes = Vec<(Gd<Shape3D>, Transform3D)>;

/// Cells in one step.
const BATCH: usize = 128;

#[derive(Clone)]
pub(super) struct GridMapCells {
    grid_map: NodeRef<GridMap>,
    is_baked: bool,
    cells: Vec<Vector3i>,
    items: Rc<HashMap<i32, ItemShapes>>,
}

impl GridMapCells {
    /// It has no cells to read yet.
    pub fn none_of(grid_map: &Gd<GridMap>, is_excluded: bool, findings: &Findings) -> Self {
        let is_baked = !is_excluded
            && !is_never_baked(&grid_map.clone().upcast())
            && grid_map.get_collision_layer() & findings.filter.mask != 0;
        let mut items = HashMap::new();
        if let Some(library) = grid_map.get_mesh_library() {
            for item in library.get_item_list().to_vec() {
                let pairs: Vec<_> = library.get_item_shapes(item).iter_shared().collect();
                let shapes = pairs.as_chunks().0.iter();
                let shapes = shapes.filter_map(|[shape, transform]| {
                    Some((shape.try_to().ok()?, transform.try_to().ok()?))
                });
                items.insert(item, shapes.collect());
            }
        }
        Self {
            grid_map: NodeRef::to(grid_map),
            is_baked,
            cells: Vec::new(),
            items: Rc::new(items),
        }
    }

    pub fn with_cells(self, cells: Vec<Vector3i>) -> Self {
        Self { cells, ..self }
    }

    /// Returns false once there is nothing left to do.
    pub fn step(&mut self, findings: &mut Findings) -> bool {
        let Some(grid_map) = self
            .grid_map
            .get()
            .filter(|node| !self.cells.is_empty() && node.is_inside_tree())
        else {
            return false;
        };
        let world_from_grid = convert::affine(grid_map.get_global_transform());
        let scale = Vector3::splat(convert::real(grid_map.get_cell_scale()));
        let cells = self.cells.drain(self.cells.len().saturating_sub(BATCH)..);
        let parts = cells.flat_map(|cell| {
            let basis = grid_map.get_cell_item_basis(cell).scaled(scale);
            let grid_from_cell = Transform3D::new(basis, grid_map.map_to_local(cell));
            let shapes = self
                .items
                .get(&grid_map.get_cell_item(cell))
                .into_iter()
                .flatten();
            let is_baked = self.is_baked;
            shapes.map(move |(shape, transform)| Part {
                rid: shape.get_rid(),
                resource: Some(shape.clone()),
                body_from_shape: convert::affine(grid_from_cell * *transform),
                is_baked,
            })
        });
        let colliders =
            findings.read_parts(Some(grid_map.clone().upcast()), world_from_grid, parts);
        findings.found.colliders.extend(colliders);
        true
    }
}
