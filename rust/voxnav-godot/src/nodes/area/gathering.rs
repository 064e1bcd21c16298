//! Tells the world where each area is, and what shape it has.

use std::sync::Arc;

use godot::prelude::*;
use voxnav_core::area::AreaShape;
use voxnav_core::debug::{DebugColor, DebugMesh};
use voxnav_core::navmap::WorldArea;

use super::{IN_WORLD, NavArea3D};
use crate::drawing::DebugDraw;
use crate::nodes::parent_shapes::{self, Source};
use crate::server;
use crate::support::log::{Level, Once, log_once};
use crate::support::{convert, engine};

/// With `checks_shapes`, it also looks for changes in the shapes of the areas' parents.
pub fn gather_all(checks_shapes: bool) {
    for mut area in IN_WORLD.nodes() {
        area.bind_mut().gather(checks_shapes);
    }
}

impl NavArea3D {
    fn gather(&mut self, checks_shapes: bool) {
        self.update_shape(checks_shapes);
        let is_on = self.enabled && !self.shape.is_empty();
        let area = convert::scene_of(&self.base())
            .filter(|_| is_on)
            .map(|scene| {
                let area = WorldArea {
                    id: convert::owner(self.base().instance_id()).0,
                    params: self.params(),
                    shape: self.shape.clone(),
                    world_from_area: parent_shapes::pose(&self.base(), self.size),
                };
                (scene, area)
            });
        if let Some(key) = self.key {
            let area = area.filter(|it| it.1.world_from_area.is_finite());
            server::with(|state| state.world.maps_mut().set_area(key, area));
        }
    }

    fn update_shape(&mut self, checks_parent: bool) {
        let is_current = |source: &Source| {
            !checks_parent
                || self.size != Vector3::ZERO
                || source.is_current(self.base().get_parent())
        };
        if self.source.as_ref().is_some_and(is_current) {
            return;
        }
        let parent = self.base().get_parent();
        let colliders = parent_shapes::colliders(parent.as_ref(), self.size).map_err(String::from);
        let shape =
            colliders.and_then(|it| AreaShape::new(&it).map_err(|error| format!("{error}.")));
        (self.source, self.problem) = (Some(Source::new(parent)), shape.as_ref().err().cloned());
        self.shape = Arc::new(shape.unwrap_or_default());
        if let Some(problem) = self.problem.as_ref().filter(|_| !engine::is_editor()) {
            let text = format!("NavArea3D \"{}\": {problem}", self.base().get_name());
            log_once(
                Level::Warning,
                Once::per((self.base().instance_id(), problem)),
                text,
            );
        }
    }

    pub(crate) fn draw(&mut self, draw: &mut DebugDraw) {
        self.update_shape(engine::is_editor());
        let mut mesh = DebugMesh::default();
        let color = match self.enabled {
            true => DebugColor::of_name(&self.name),
            false => DebugColor::OFF,
        };
        self.shape.faces().for_each(|face| mesh.facet(face, color));
        if !self.area_name.is_empty() && !self.shape.is_empty() {
            mesh.label(glam::Vec3::ZERO, self.area_name.to_string(), color);
        }
        let pose = parent_shapes::pose(&self.base(), self.size);
        draw.draw("shape", pose, mesh);
    }
}
