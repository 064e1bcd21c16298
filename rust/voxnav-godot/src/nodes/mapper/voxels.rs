//! NavigationMapper3D's members for reading and editing voxels.

use glam::{DAffine3, IVec3};
use godot::prelude::*;
use voxnav_core::bake::Bounds;
use voxnav_core::map::{Edit, Selection};
use voxnav_core::places::CellState;
use voxnav_core::request::{Settings, SettingsError};
use voxnav_core::voxel::Voxel;

use super::NavigationMapper3D;
use crate::resources::path_settings::NavPathSettings;
use crate::support::convert;
use crate::support::log::log_error;
use crate::support::optional::Optional;

const EVERYWHERE: Aabb = Aabb::new(Vector3::splat(-1e9), Vector3::splat(2e9));

#[godot_api(secondary)]
impl NavigationMapper3D {
    /// Returns the coordinates of the voxel that contains a global position. For a position outside the map, the
    /// coordinates are outside [method NavigationMapData.get_dimensions].
    #[func]
    fn world_to_voxel(&mut self, position: Vector3) -> Vector3i {
        if !position.is_finite() {
            log_error!(
                "{}: the position {position} has no voxel: it must be finite.",
                self.title()
            );
        }
        self.world_from_voxels()
            .filter(|_| position.is_finite())
            .map_or(-Vector3i::ONE, |world_from_map| {
                let at = world_from_map
                    .inverse()
                    .transform_point3(convert::vec3(position).as_dvec3());
                convert::vector_i(at.floor().as_ivec3())
            })
    }

    /// Returns the global position of a voxel's centre.
    #[func]
    fn voxel_to_world(&mut self, voxel: Vector3i) -> Vector3 {
        self.world_from_voxels()
            .map_or(Vector3::ZERO, |world_from_map| {
                let centre = convert::ivec3(voxel).as_dvec3() + 0.5;
                convert::vector(world_from_map.transform_point3(centre).as_vec3())
            })
    }

    /// Returns a voxel's blocking value, from 0 (free) to 1 (solid). Returns 0 if the voxel is outside the map, or if
    /// there is no map. With [member streaming], returns 1 for land that is not baked.
    #[func]
    fn get_blocking(&mut self, voxel: Vector3i) -> f64 {
        let (nav_map, voxel) = (
            self.refreshed_nav_map().clone(),
            Voxel(convert::ivec3(voxel)),
        );
        self.stream
            .as_ref()
            .map_or_else(|| nav_map.blocking(voxel), |it| it.blocking(voxel))
            .into()
    }

    /// Sets a voxel's blocking value. 0 opens the voxel, and 1 makes it solid. A value in between is a cost: each metre
    /// then costs [code]1 / (1 - value)[/code]. A cost never opens a solid voxel. The next query sees the edit.
    ///
    /// Edits change only this mapper's map, never [member data]. The next bake removes all edits. With
    /// [member streaming], edits can be anywhere, and are kept when their tiles are dropped.
    #[func]
    fn set_blocking(&mut self, voxel: Vector3i, value: f32) {
        self.edit(
            "set_blocking",
            Some(value),
            Edited::Voxel(Voxel(convert::ivec3(voxel))),
        );
    }

    /// Sets the blocking value of every voxel that [param aabb] overlaps. The box is in global coordinates. See
    /// [method set_blocking].
    #[func]
    fn set_blocking_in_box(&mut self, aabb: Aabb, value: f32) {
        self.edit("set_blocking_in_box", Some(value), Edited::Box(aabb));
    }

    /// Restores the baked value of every voxel that [param aabb] overlaps, and removes the trails of obstacles there.
    /// The box is in global coordinates. If you omit the box, the whole map is restored.
    #[func]
    fn clear_edits(&mut self, #[opt(default = EVERYWHERE)] aabb: Aabb) {
        if self.is_baked() || self.stream.is_some() {
            self.edit("clear_edits", None, Edited::Box(aabb));
        }
    }

    /// Returns information about the map at a global position, or an empty dictionary if the position is outside the
    /// map.
    ///
    /// [code]voxel[/code], [code]center[/code] and [code]blocking[/code] describe the voxel. [code]cell[/code] is the
    /// coarse cell that contains the voxel. [code]cell_state[/code] is [constant CELL_FREE], [constant CELL_MIXED] or
    /// [constant CELL_SOLID]. [code]region[/code] is the connected part of the cell that contains the voxel, or -1 if
    /// the voxel is in no region.
    ///
    /// [code]crossings[/code] lists the ways out of the cell. Each crossing leads from its [code]region[/code] to the
    /// region [code]to_region[/code] in the cell [code]to_cell[/code], through the voxels from [code]first_voxel[/code]
    /// to [code]last_voxel[/code].
    ///
    /// Cells are described for the agent in [param settings]. Without settings, they are described for an agent with a
    /// radius of 0.
    #[func]
    fn get_voxel_info(
        &mut self,
        position: Vector3,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
    ) -> VarDictionary {
        let point = Settings {
            agent_radius: 0.0,
            ..Settings::default()
        };
        let settings = settings
            .0
            .map_or(point, |settings| self.options(Some(&settings)).search);
        let voxel = self.world_to_voxel(position);
        let nav_map = self.nav_map_at(position);
        // A stream's map is a window on its grid.
        let status = nav_map.status().filter(|_| self.stream.is_some());
        let first = status.map_or(IVec3::ZERO, |it| it.first_voxel());
        let first_cell = first / nav_map.layout().lod_ratio();
        let info = nav_map.cell_info(Voxel(convert::ivec3(voxel).wrapping_sub(first)), &settings);
        let Some(info) = self.answer_or_complain("get_voxel_info", info).flatten() else {
            return VarDictionary::new();
        };
        let crossings = info.portals.iter().map(|(from, portal)| {
            vdict! {
                "region" => from.number,
                "to_cell" => convert::vector_i(portal.into.cell.0 + first_cell),
                "to_region" => portal.into.number,
                "first_voxel" => convert::vector_i(portal.low.0 + first),
                "last_voxel" => convert::vector_i(portal.high.0 + first),
            }
        });
        vdict! {
            "voxel" => voxel,
            "center" => self.voxel_to_world(voxel),
            "blocking" => self.get_blocking(voxel),
            "cell" => convert::vector_i(info.cell.0 + first_cell),
            "cell_state" => match info.state {
                CellState::Free => Self::CELL_FREE,
                CellState::Mixed => Self::CELL_MIXED,
                CellState::Solid => Self::CELL_SOLID,
            },
            "region" => info.region.map_or(-1, i32::from),
            "crossings" => &crossings.collect::<Array<VarDictionary>>(),
        }
    }

    /// Returns the box around the map, in global coordinates. If there is no map, returns the box around the volume
    /// that would be baked.
    #[func]
    fn get_bounds(&mut self) -> Aabb {
        self.bounds().map(convert::aabb).unwrap_or_default()
    }
}

/// What an edit applies to.
#[derive(Clone, Copy)]
enum Edited {
    Voxel(Voxel),
    /// In global coordinates.
    Box(Aabb),
}

impl NavigationMapper3D {
    fn edit(&mut self, name: &str, value: Option<f32>, edited: Edited) {
        if let Err(problem) = self.try_edit(value, edited) {
            log_error!(
                "{}: {name}() changed nothing, because {problem}.",
                self.title()
            );
        }
    }

    fn try_edit(&mut self, value: Option<f32>, edited: Edited) -> Result<(), String> {
        SettingsError::check("the value", value.unwrap_or(0.0), 0.0, 1.0)
            .map_err(|error| error.to_string())?;
        let nav_map = self.refreshed_nav_map().clone();
        if let Some(streaming) = &mut self.stream {
            let (bounds, box_from_grid) = match edited {
                Edited::Voxel(Voxel(at)) => (
                    Bounds::new(at.as_dvec3(), at.as_dvec3() + 1.0),
                    DAffine3::IDENTITY,
                ),
                Edited::Box(aabb) => (convert::bounds(aabb)?, streaming.world_from_grid()),
            };
            streaming
                .stream
                .edit(Edit::new(bounds, box_from_grid, value));
            return Ok(());
        }
        let grid = self.grid().filter(|_| self.is_baked());
        let (world_from_map, dimensions) =
            grid.ok_or("there is no map yet: bake first, or await bake_finished")?;
        let selection = match edited {
            Edited::Voxel(voxel) => {
                Some(Selection::between(voxel, voxel, dimensions).ok_or_else(|| {
                    format!(
                        "the voxel {} is outside the map's dimensions {}",
                        voxel.0,
                        dimensions.size()
                    )
                })?)
            }
            Edited::Box(aabb) => {
                Selection::entered_by(convert::bounds(aabb)?, world_from_map, dimensions)
            }
        };
        selection.inspect(|it| _ = nav_map.edit(it, value));
        Ok(())
    }
}
