//! Keeps a height mapper's site up to date.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec3Swizzles};
use godot::prelude::*;
use voxnav_core::bake::Bounds;
use voxnav_core::debug::{self, DebugColor, DebugMesh};
use voxnav_core::map::Placement;
use voxnav_core::query::{NavMap, NoMap};
use voxnav_core::terrain::{CostGrid, Lattice, Terrain, Weights};

use super::{MAPPERS, NavHeightMapper3D};
use crate::drawing::DebugDraw;
use crate::map_link::{self, Rank, Seen};
use crate::physics::MapperCaster;
use crate::{convert, runtime, threads};

pub(super) struct Serving {
    pub nav_map: NavMap,
    seen: Seen,
    /// Where the grid was last seen. Godot tells that only to the main thread.
    pub corner: Vec3,
    /// The heights, which are over the node.
    pub cost_grid: Option<Arc<CostGrid>>,
    /// The cells that are not walkable, for a grid of so many along a side.
    pub closed: Option<(i32, Arc<Vec<bool>>)>,
    /// `None` if it has to be made again.
    terrain: Option<Arc<Terrain>>,
}

impl Serving {
    pub fn new(mapper: InstanceId) -> Self {
        Self {
            nav_map: NavMap::for_terrain(Some(Arc::new(MapperCaster(mapper)))),
            seen: Seen::default(),
            corner: Vec3::ZERO,
            cost_grid: None,
            closed: None,
            terrain: None,
        }
    }

    pub fn outdate(&mut self) {
        self.terrain = None;
        self.seen.set(None);
    }
}

impl NavHeightMapper3D {
    pub(crate) fn serve(&mut self) -> (NavMap, Seen) {
        (self.refreshed_nav_map().clone(), self.serving.seen.clone())
    }

    pub(super) fn refreshed_nav_map(&mut self) -> &NavMap {
        MAPPERS.add(self.base().instance_id());
        self.serving.corner = self.corner();
        let grid = self.terrain().ok_or(if self.is_baking() {
            NoMap::Baking
        } else {
            NoMap::NotBaked
        });
        let placement = Placement::new(DAffine3::from_translation(self.corner().as_dvec3()))
            .map_err(NoMap::Misplaced);
        self.serving
            .nav_map
            .update_terrain(grid.and_then(|terrain| Ok((terrain, placement?))));
        &self.serving.nav_map
    }

    pub(crate) fn terrain(&mut self) -> Option<Arc<Terrain>> {
        if self.serving.terrain.is_none() {
            let (weights, serving) = (self.weights(), &mut self.serving);
            let cost_grid = serving.cost_grid.as_mut()?;
            if cost_grid.weights != weights {
                *cost_grid = Arc::new(CostGrid::new(cost_grid.heights.clone(), weights));
                cost_grid.build_landmarks_on(&runtime::workers_handle());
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
        self.serving.terrain.clone()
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
            false => self.serving.corner,
        }
    }

    /// The one that the next bake will have.
    pub(super) fn planned_lattice(&self) -> Lattice {
        Lattice {
            count: self.samples_per_dimension as i32,
            cell: Vec2::from(self.size.to_array()) / self.samples_per_dimension as f32,
        }
    }

    /// That of the heights or, with none, the planned one.
    pub(crate) fn lattice(&self) -> Lattice {
        self.serving.cost_grid.as_ref().map_or_else(
            || self.planned_lattice(),
            |cost_grid| cost_grid.heights.lattice,
        )
    }

    pub(crate) fn draw(&mut self, easel: &mut DebugDraw) {
        let (world_from_grid, mut outline) = (
            DAffine3::from_translation(self.corner().as_dvec3()),
            DebugMesh::default(),
        );
        outline.outline(
            Bounds::new(
                DVec3::ZERO,
                self.planned_lattice().size().extend(0.0).xzy().as_dvec3(),
            ),
            DAffine3::IDENTITY,
            DebugColor::VOLUME,
        );
        easel.draw("outline", world_from_grid, outline);
        if let Some(terrain) = self.terrain().filter(|_| self.show_grid) {
            easel.draw_later(
                "cells",
                world_from_grid,
                self.serve().0.status().map(|status| status.revision),
                move |_| Ok(debug::heights(&terrain)),
            );
        }
    }

    pub(crate) fn rank(&self, from: Vector3, to: Vector3) -> Rank {
        let points = [from, to].map(|point| (convert::vec3(point) - self.corner()).xz());
        map_link::rank(
            self.is_baked() || self.is_baking(),
            points.map(|at| {
                at.distance(at.max(Vec2::ZERO).min(self.lattice().size()))
                    .into()
            }),
        )
    }
}
