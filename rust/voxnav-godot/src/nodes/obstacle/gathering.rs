//! Tells the world where each obstacle is, and what shapes it has.

use std::sync::Arc;

use glam::DAffine3;
use godot::prelude::*;
use voxnav_core::debug::{DebugColor, DebugMesh};
use voxnav_core::map::Effect;
use voxnav_core::world::{ObstacleParams, ObstacleState};

use super::NavObstacle3D;
use crate::drawing::DebugDraw;
use crate::nodes::parent_shapes::{self, Source};
use crate::server::{self, Registry};
use crate::support::log::{Level, Once, log_once};
use crate::support::{convert, engine};

const IN_WORLD: Registry<NavObstacle3D> = Registry::new("NavObstacle3D");

/// Runs several times in each tick, because tweens, physics and scripts move obstacles at different
/// times.
pub fn gather_all(checks_shapes: bool) {
    for mut obstacle in IN_WORLD.nodes() {
        obstacle.bind_mut().gather(checks_shapes);
    }
}

impl NavObstacle3D {
    pub(super) fn register(&mut self) {
        let id = self.base().instance_id();
        self.key = Some(server::with(|state| {
            state.world.obstacles().add(convert::owner(id))
        }));
        IN_WORLD.add(id);
    }

    pub(super) fn unregister(&mut self) {
        IN_WORLD.remove(self.base().instance_id());
        if let Some(key) = self.key.take() {
            server::with(|state| state.world.obstacles().remove(key));
        }
        (self.source, self.scene) = (None, None);
    }

    pub(super) fn publish(&self, obstacle: Option<ObstacleState>) {
        if let Some(key) = self.key {
            server::with(|state| state.world.obstacles().set(key, obstacle));
        }
    }

    fn gather(&mut self, checks_shapes: bool) {
        if !self.enabled {
            return;
        }
        if let Err(problem) = self.update_shapes(checks_shapes) {
            let text = format!("NavObstacle3D \"{}\": {problem}", self.base().get_name());
            log_once(
                Level::Warning,
                Once::per((self.base().instance_id(), problem)),
                text,
            );
        }
        self.scene = self.scene.or_else(|| convert::scene_of(&self.base()));
        self.publish(
            self.scene
                .filter(|_| !self.shapes.is_empty())
                .map(|scene| ObstacleState {
                    scene,
                    shapes: self.shapes.clone(),
                    params: self.params(),
                    world_from_obstacle: self.pose(),
                    is_paused: !self.base().can_process(),
                }),
        );
    }

    /// Reads the shapes again if a property has changed or, with `checks_parent`, if the parent's shapes have.
    fn update_shapes(&mut self, checks_parent: bool) -> Result<(), &'static str> {
        if self
            .source
            .as_ref()
            .is_some_and(|source| !checks_parent || source.is_current(self.base().get_parent()))
        {
            return Ok(());
        }
        (self.source, self.shapes) = (Some(Source::new(self.base().get_parent())), Arc::default());
        self.shapes = Arc::new(self.read_shapes()?);
        Ok(())
    }

    /// The global transform of the space that the obstacle's shapes are in.
    fn pose(&self) -> DAffine3 {
        parent_shapes::pose(&self.base(), self.size)
    }

    fn params(&self) -> ObstacleParams {
        ObstacleParams {
            effect: Effect {
                value: self.blocking_value as f32,
                carves: self.carve,
                leaves_trail: self.leave_trail,
            },
            move_threshold: self.move_threshold,
            time_to_stationary: self.only_when_stationary.then_some(self.time_to_stationary),
        }
    }

    /// Draws a box round each of the obstacle's shapes.
    pub(crate) fn draw(&mut self, draw: &mut DebugDraw) {
        if engine::is_editor() {
            // A problem shows as a configuration warning.
            let _ = self.update_shapes(true);
        }
        let mut mesh = DebugMesh::default();
        let color = match () {
            () if !self.enabled => DebugColor::OFF,
            () if self.blocking_value == 0.0 => DebugColor::TRAVELABLE.faded(3.0),
            () => DebugColor::OBSTACLE,
        };
        self.shapes
            .boxes()
            .for_each(|(bounds, placed)| mesh.solid(bounds.grown(0.02), placed, color));
        draw.draw("shapes", self.pose(), mesh);
    }
}
