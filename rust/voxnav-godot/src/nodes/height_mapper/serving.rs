//! Keeps a height mapper's map up to date, and publishes it to the world.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles};
use godot::prelude::*;
use voxnav_core::bake::Bounds;
use voxnav_core::debug::{self, DebugColor, DebugMesh};
use voxnav_core::map::Placement;
use voxnav_core::navmap::{Coverage, NavMap};
use voxnav_core::request::NoMap;
use voxnav_core::terrain::{CostGrid, Lattice, Terrain, Weights};
use voxnav_core::world::{MapInfo, MapKey};

use super::{MAPPERS, NavHeightMapper3D};
use crate::drawing::DebugDraw;
use crate::server;
use crate::server::MapSource;
use crate::support::{convert, threads};

impl NavHeightMapper3D {
    /// Brings the map up to date in the world. Main thread only.
    pub(crate) fn serve(&mut self) -> MapKey {
        self.refreshed_nav_map();
        // A flyer may be at any height over the grid.
        let coverage = Coverage {
            world_from_box: DAffine3::from_translation(self.grid.corner.as_dvec3()),
            low: DVec3::ZERO.with_y(f64::NEG_INFINITY),
            high: self.lattice().size().as_dvec2().extend(f64::INFINITY).xzy(),
        };
        let info = MapInfo {
            scene: convert::scene_of(&self.base()),
            coverage: Some(coverage),
            is_expected: self.is_baked() || self.is_baking(),
            joins: self.join_maps,
            stands_for: None,
        };
        let source = MapSource::of(&self.to_gd().upcast(), self.default_settings.clone(), None);
        let key = server::publish_map(self.grid.key, &self.grid.nav_map, info, source);
        *self.grid.key.insert(key)
    }

    pub(super) fn refreshed_nav_map(&mut self) -> &NavMap {
        MAPPERS.add(self.base().instance_id());
        self.follow_data();
        self.grid.corner = self.corner();
        let grid = self.terrain().ok_or(if self.is_baking() {
            NoMap::Baking
        } else {
            NoMap::NotBaked
        });
        let placement = Placement::new(DAffine3::from_translation(self.corner().as_dvec3()))
            .map_err(NoMap::Misplaced);
        self.grid
            .nav_map
            .update_terrain(grid.and_then(|terrain| Ok((terrain, placement?))));
        &self.grid.nav_map
    }

    pub(crate) fn terrain(&mut self) -> Option<Arc<Terrain>> {
        if self.grid.terrain.is_none() {
            let (weights, serving) = (self.weights(), &mut self.grid);
            let cost_grid = serving.cost_grid.as_mut()?;
            if cost_grid.weights != weights {
                *cost_grid = Arc::new(CostGrid::new(cost_grid.heights.clone(), weights));
                cost_grid.build_landmarks_on(&server::workers_handle());
            }
            let closed = serving
                .closed
                .as_ref()
                .filter(|(count, _)| *count == cost_grid.heights.lattice.count);
            serving.terrain = Some(Arc::new(Terrain::new(
                cost_grid.clone(),
                closed.map(|(_, cells)| cells.clone()),
                self.flight_height as f32,
            )));
        }
        self.grid.terrain.clone()
    }

    pub(super) fn weights(&self) -> Weights {
        Weights {
            altitude: self.altitude_weight as f32,
            climb: self.climb_weight as f32,
            descent: self.descent_weight as f32,
        }
    }

    pub(crate) fn corner(&self) -> Vec3 {
        match threads::is_main() || !self.base().is_inside_tree() {
            true => convert::vec3(convert::global_transform(&self.to_gd().upcast()).origin),
            false => self.grid.corner,
        }
    }

    /// The lattice that the next bake will have.
    pub(super) fn planned_lattice(&self) -> Lattice {
        Lattice {
            count: self.samples_per_dimension as i32,
            cell: convert::vec2(self.size) / self.samples_per_dimension as f32,
        }
    }

    /// The lattice of the current heights, or the planned lattice if there are no heights.
    pub(crate) fn lattice(&self) -> Lattice {
        self.grid.cost_grid.as_ref().map_or_else(
            || self.planned_lattice(),
            |cost_grid| cost_grid.heights.lattice,
        )
    }

    pub(crate) fn draw(&mut self, draw: &mut DebugDraw) {
        let (world_from_grid, mut mesh) = (
            DAffine3::from_translation(self.corner().as_dvec3()),
            DebugMesh::default(),
        );
        mesh.outline(
            Bounds::new(
                DVec3::ZERO,
                self.planned_lattice().size().extend(0.0).xzy().as_dvec3(),
            ),
            DAffine3::IDENTITY,
            DebugColor::VOLUME,
        );
        draw.draw("outline", world_from_grid, mesh);
        if let Some(terrain) = self.terrain().filter(|_| self.show_grid) {
            draw.draw_later(
                "cells",
                world_from_grid,
                self.refreshed_nav_map()
                    .status()
                    .map(|status| status.revision),
                move |_| Ok(debug::heights(&terrain)),
            );
        }
    }
}
