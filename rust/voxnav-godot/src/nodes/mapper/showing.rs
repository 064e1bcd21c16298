//! What a NavigationMapper3D draws.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use voxnav_core::bake::{Bounds, Progress};
use voxnav_core::debug::{self, DebugColor, DebugMesh, Slice};
use voxnav_core::request::Settings;
use voxnav_core::voxel::Dimensions;

use super::NavigationMapper3D;
use crate::drawing::DebugDraw;
use crate::resources::path_settings::GRID_TYPES;
use crate::support::convert;

/// The width of a drawn link, in voxels.
const LINK_WIDTH: f32 = 0.15;

fn whole(dimensions: Dimensions) -> Bounds {
    Bounds::new(DVec3::ZERO, dimensions.size().as_dvec3())
}

impl NavigationMapper3D {
    pub(crate) fn draw(&mut self, draw: &mut DebugDraw) {
        self.draw_volumes(draw);
        let nav_map = self.refreshed_nav_map().clone();
        let Some(((map, placement), status)) = nav_map.snapshot().zip(nav_map.status()) else {
            return;
        };
        let world_from_map = placement.world_from_map();
        let slice = usize::try_from(self.slice_axis - 1).ok().map(|axis| Slice {
            axis,
            position: self.slice_position as f32,
            thickness: self.slice_thickness as i32,
        });
        let settings = Settings {
            grid_type: GRID_TYPES[self.show_grid_type as usize],
            ..self.options(None).search
        };
        if self.show_blocked {
            let map = map.clone();
            draw.draw_later(
                "blocked",
                world_from_map,
                (status.revision, slice),
                move |progress| debug::blocked(map.solid(), slice, progress),
            );
        }
        if self.show_travelable {
            let (nav_map, grid) = (nav_map.clone(), settings.grid_type);
            let make = move |progress: &Progress| {
                if let Ok(Some(floors)) = nav_map.floors(&settings) {
                    return debug::walkable(&floors, slice, progress);
                }
                nav_map
                    .view(&settings)
                    .map_or(Ok(DebugMesh::default()), |view| {
                        debug::travelable(&view, grid, slice, progress)
                    })
            };
            draw.draw_later(
                "travelable",
                world_from_map,
                (status.revision, slice, settings),
                make,
            );
        }
        if self.show_links && !map.baked().links().list.is_empty() {
            let links = map.baked().links().clone();
            draw.draw_later(
                "links",
                world_from_map,
                (status.bake, Arc::as_ptr(&links)),
                move |_| {
                    let mut mesh = DebugMesh::default();
                    links.list.iter().for_each(|link| {
                        mesh.link(
                            (link.start.0.into(), link.end.0.into()),
                            link.kind,
                            link.is_two_way,
                            LINK_WIDTH,
                            None,
                        )
                    });
                    Ok(mesh)
                },
            );
        }
        if let Some(node) = self
            .tested
            .get()
            .filter(|node| self.show_test_position && node.is_inside_tree())
        {
            let voxel = placement
                .to_map(convert::world_point(node.get_global_position()))
                .voxel();
            let side = self
                .data
                .as_ref()
                .map_or(1, |data| data.bind().layout().lod_ratio());
            draw.draw_later(
                "test",
                world_from_map,
                (status.revision, voxel, settings),
                move |_| {
                    Ok(nav_map
                        .cell_info(voxel, &settings)
                        .ok()
                        .flatten()
                        .map(|info| debug::cell(voxel, &info, side))
                        .unwrap_or_default())
                },
            );
        }
    }

    /// Draws the volume that would be baked now, and the baked volume if it differs.
    fn draw_volumes(&self, draw: &mut DebugDraw) {
        if self.streaming {
            return;
        }
        let planned = self
            .plan()
            .ok()
            .and_then(|plan| plan.volume().given().ok())
            .map(|volume| (volume.world_from_map(), volume.dimensions()));
        let baked = self.grid().filter(|(_, dimensions)| {
            self.has_moved() || planned.is_none_or(|(_, other)| other != *dimensions)
        });
        for (name, grid, color) in [
            ("volume", planned, DebugColor::VOLUME),
            ("baked volume", baked, DebugColor::BAKED_VOLUME),
        ] {
            if let Some((world_from_map, dimensions)) = grid {
                let mut mesh = DebugMesh::default();
                mesh.outline(whole(dimensions), DAffine3::IDENTITY, color);
                draw.draw(name, world_from_map, mesh);
            }
        }
    }
}
