//! What a NavigationMapper3D draws.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use voxnav_core::bake::{Bounds, Cancelled, Progress};
use voxnav_core::debug::{self, DebugColor, DebugMesh, Slice};
use voxnav_core::navmap::NavMap;
use voxnav_core::request::{AgentType, GridType, Options, Settings};
use voxnav_core::voxel::Dimensions;

use super::NavigationMapper3D;
use crate::drawing::DebugDraw;
use crate::nodes::shown_agent::ShownAgent;
use crate::resources::path_settings::GRID_TYPES;
use crate::support::{convert, engine};
use godot::prelude::*;

/// The width of the test path, in metres.
const PATH_WIDTH: f32 = 0.06;

type Make = fn(&NavMap, &Settings, Option<Slice>, &Progress) -> Result<DebugMesh, Cancelled>;

fn whole(dimensions: Dimensions) -> Bounds {
    Bounds::new(DVec3::ZERO, dimensions.size().as_dvec3())
}

impl NavigationMapper3D {
    /// `agent` is the one that is selected in the editor, or else one of the scene's.
    pub(crate) fn draw(&mut self, draw: &mut DebugDraw, agent: Option<&ShownAgent>) {
        let settings = self.shown_agent.insert(self.choose_agent(agent)).settings;
        self.draw_volumes(draw);
        if self.test_path && engine::selected_nodes().contains(&self.to_gd().upcast()) {
            self.draw_test_path(draw, settings);
        }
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
        let grid_type = match settings.grid_type {
            _ if settings.agent_type == AgentType::Walker => GridType::Hybrid,
            own if GRID_TYPES[self.show_grid_type as usize] == GridType::Hybrid => own,
            _ => GRID_TYPES[self.show_grid_type as usize],
        };
        // Only what decides where the agent can go is kept, so that other changes don't start the work again.
        let settings = Settings {
            grid_type,
            flight: Default::default(),
            obstacle_avoidance_distance: 0.0,
            ignored: [None; 2],
            ..settings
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
            // Gaps take far longer to find, so the islands don't wait for them.
            for (name, make) in [
                ("islands", debug::islands as Make),
                ("gaps", debug::narrow_gaps),
            ] {
                let (nav_map, basis) = (nav_map.clone(), (status.revision, slice, settings));
                draw.draw_later(name, world_from_map, basis, move |progress| {
                    make(&nav_map, &settings, slice, progress)
                });
            }
        }
        if self.show_links && !map.baked().links().list.is_empty() {
            let (nav_map, links) = (nav_map.clone(), Arc::as_ptr(map.baked().links()));
            draw.draw_later(
                "links",
                world_from_map,
                (status.bake, links, settings),
                move |_| Ok(debug::links(&nav_map, &settings)),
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

    fn choose_agent(&self, agent: Option<&ShownAgent>) -> ShownAgent {
        let usual = self.options(None).search;
        let walker = Settings {
            agent_type: AgentType::Walker,
            grid_type: GridType::Hybrid,
            ..usual
        };
        let sized = |settings| Settings {
            agent_radius: self.preview_radius as f32,
            agent_height: self.preview_height as f32,
            ..settings
        };
        let preview = if engine::is_editor() {
            self.preview_agent
        } else {
            Self::PREVIEW_AUTOMATIC
        };
        ShownAgent::of_settings(match (preview, agent) {
            (_, Some(agent)) if agent.is_selected => return agent.clone(),
            (Self::PREVIEW_WALKER, _) => sized(walker),
            (Self::PREVIEW_FLYER, _) => sized(Settings {
                agent_type: AgentType::Flyer,
                ..usual
            }),
            _ if self.default_settings.is_some() => usual,
            (_, Some(agent)) => return agent.clone(),
            (_, None) => walker,
        })
    }

    /// The agent for which the map is drawn.
    pub(crate) fn shown_agent(&self) -> ShownAgent {
        (self.shown_agent.clone()).unwrap_or_else(|| self.choose_agent(None))
    }

    /// The length of the test path, or why there is none.
    pub(crate) fn test_path_verdict(&self) -> Option<String> {
        self.test_path.then(|| self.preview.verdict())
    }

    fn draw_test_path(&mut self, draw: &mut DebugDraw, search: Settings) {
        let ends = [self.test_path_start, self.test_path_end];
        let [from, to] = ends.map(|end| convert::vec3(self.base().to_global(end)));
        let options = Options {
            search: Settings {
                include_start: true,
                ..search
            },
            ..Options::default()
        };
        self.preview.update(self.map.key, [from, to], options);
        let mut mesh = DebugMesh::default();
        let points = self.preview.result().map(|it| it.bind().points());
        mesh.path(
            &points.unwrap_or_default(),
            PATH_WIDTH,
            2.0 * PATH_WIDTH,
            DebugColor::TEST,
        );
        mesh.label(from, "Start".into(), DebugColor::TEST);
        self.preview.draw_failure(&mut mesh, to);
        if !self.preview.has_failed() {
            mesh.label(to, "End".into(), DebugColor::TEST);
        }
        draw.draw("test path", DAffine3::IDENTITY, mesh);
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
