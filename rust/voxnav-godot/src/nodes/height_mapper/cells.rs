//! NavHeightMapper3D's members for cells and paths.

use std::sync::Arc;

use glam::{IVec2, Vec3Swizzles};
use godot::prelude::*;

use super::NavHeightMapper3D;
use crate::nodes::{area, link};
use crate::resources::path_result::NavPathResult;
use crate::resources::path_settings::{NavPathSettings, options_of};
use crate::server;
use crate::support::log::log_error;
use crate::support::optional::Optional;
use crate::support::{convert, threads};
use voxnav_core::request::Request;

#[godot_api(secondary)]
impl NavHeightMapper3D {
    /// Finds a path between two global positions immediately, ignoring the frame budget. A start or a target that is
    /// too close to the ground is lifted. The agent's size comes from [param settings]: this method doesn't measure a
    /// navigator's collision shapes.
    ///
    /// [param heading] is the starting direction of a flyer that has a [member NavPathSettings.min_turn_radius]. A zero
    /// vector allows any direction.
    #[func(gd_self)]
    fn find_path(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
        #[opt(default = Vector3::ZERO)] heading: Vector3,
    ) -> Gd<NavPathResult> {
        let prepare = |this: &mut Gd<Self>| {
            let mut mapper = this.bind_mut();
            let options = options_of(settings.0.as_ref().or(mapper.default_settings.as_ref()));
            let nav_map = mapper.refreshed_nav_map().clone();
            drop(mapper);
            if threads::is_main() {
                link::publish_all();
                area::gather_all(false);
            }
            server::join_maps();
            (nav_map, options)
        };
        let [from, to] = [from, to].map(convert::world_point);
        server::answer_now(this, prepare, |map, settings| {
            let settings = settings.heading(convert::vec3(heading));
            Request { from, to, settings }.answer_across_now(map)
        })
    }

    /// Returns the cell under a global position. The cell's X follows the world's X axis, and the cell's Y follows the
    /// world's Z axis. For a position outside the grid, returns the nearest cell.
    #[func]
    fn world_to_cell(&mut self, position: Vector3) -> Vector2i {
        Vector2i::from_array(
            self.lattice()
                .cell_at((convert::vec3(position) - self.corner()).xz())
                .into(),
        )
    }

    /// Returns the global position of a cell's centre, at the height from [method get_cell_height]. If the cell has no
    /// height, the position is at the height of this node.
    #[func]
    fn cell_to_world(&mut self, cell: Vector2i) -> Vector3 {
        let height = Some(self.height(cell))
            .filter(|height| !height.is_nan())
            .unwrap_or(0.0);
        convert::vector(self.corner() + self.lattice().centre(coords(cell)).extend(height).xzy())
    }

    /// Returns the size of one cell along X and Z, in metres.
    #[func]
    fn get_cell_size(&mut self) -> Vector2 {
        convert::vector2(self.lattice().cell)
    }

    /// Returns the global height of the highest ground in a cell. Returns [code]NAN[/code] if the cell has no ground,
    /// is outside the grid, or is not baked.
    #[func]
    fn get_cell_height(&mut self, cell: Vector2i) -> f32 {
        self.corner().y + self.height(cell)
    }

    /// Returns the cost of one metre of horizontal flight over a cell. The cost is from 1 to 1 plus
    /// [member altitude_weight]. Returns [code]NAN[/code] if the cell has no height.
    #[func]
    fn get_cell_cost(&mut self, cell: Vector2i) -> f32 {
        self.terrain().map_or(f32::NAN, |terrain| {
            terrain.cost_grid.rate(self.height(cell))
        })
    }

    /// Opens a cell to flyers if [param walkable] is [code]true[/code]. Otherwise, closes the cell at all heights. The
    /// change lasts until a bake changes the number of cells.
    #[func]
    fn set_cell_walkable(&mut self, cell: Vector2i, walkable: bool) {
        if !threads::require_access(self, "NavHeightMapper3D.set_cell_walkable()") {
            return;
        }
        let lattice = self.lattice();
        if !lattice.contains(coords(cell)) {
            return log_error!(
                "NavHeightMapper3D: the cell {cell} is outside the grid: each number must be from 0 to {}.",
                lattice.count - 1
            );
        }
        if self.is_closed(cell) == walkable {
            self.grid.outdate();
            self.grid
                .closed
                .take_if(|(count, _)| *count != lattice.count);
            let (_, cells) = self
                .grid
                .closed
                .get_or_insert_with(|| (lattice.count, Arc::new(vec![false; lattice.area()])));
            Arc::make_mut(cells)[lattice.index(coords(cell))] = !walkable;
        }
    }

    /// Returns [code]true[/code] if paths may cross a cell. Paths can't cross a cell that has no ground or is outside
    /// the grid.
    #[func]
    fn is_cell_walkable(&mut self, cell: Vector2i) -> bool {
        self.lattice().contains(coords(cell))
            && !self.is_closed(cell)
            && !(self.is_baked() && self.height(cell).is_nan())
    }

    /// Returns the box around the grid in global coordinates, from the lowest cell to the highest cell.
    #[func]
    fn get_bounds(&mut self) -> Aabb {
        let (low, high) = self
            .grid
            .cost_grid
            .as_ref()
            .map_or((0.0, 0.0), |cost_grid| {
                (cost_grid.heights.lowest, cost_grid.heights.highest)
            });
        Aabb::new(
            convert::vector(self.corner()) + Vector3::UP * convert::real(low),
            convert::vector(self.lattice().size().extend(high - low).xzy()),
        )
    }
}

fn coords(cell: Vector2i) -> IVec2 {
    cell.to_array().into()
}

impl NavHeightMapper3D {
    fn height(&self, cell: Vector2i) -> f32 {
        self.grid
            .cost_grid
            .as_ref()
            .map_or(f32::NAN, |cost_grid| cost_grid.heights.at(coords(cell)))
    }

    /// Whether a cell is not walkable. The cell must be in the grid.
    fn is_closed(&self, cell: Vector2i) -> bool {
        let lattice = self.lattice();
        self.grid.closed.as_ref().is_some_and(|(count, cells)| {
            *count == lattice.count && cells[lattice.index(coords(cell))]
        })
    }
}
