//! Keeps debug meshes on screen, and makes them again only when they change.

use std::collections::HashMap;
use std::fmt::Debug;

use glam::DAffine3;
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{ArrayMesh, RenderingServer};
use godot::prelude::*;
use voxnav_core::bake::{Cancelled, Progress};
use voxnav_core::debug::DebugMesh;

use super::mesh::Materials;
use crate::baking::BackgroundWork;
use crate::support::{convert, engine};

/// The editor's render layer for gizmos, which its View menu switches.
const GIZMO_LAYER: u32 = 1 << 26;

/// One debug mesh of one node.
struct Layer {
    instance: Rid,
    mesh: Option<Gd<ArrayMesh>>,
    /// The scenario and the transform last sent to the rendering server. Sending them again would
    /// make the editor redraw.
    placed: Option<(Rid, Transform3D)>,
    /// What the layer shows: a small mesh itself, or in `basis` the inputs of a large mesh.
    debug_mesh: DebugMesh,
    basis: String,
    work: Option<BackgroundWork<DebugMesh>>,
    is_used: bool,
}

impl Layer {
    fn new() -> Self {
        let mut server = RenderingServer::singleton();
        let instance = server.instance_create();
        server.instance_geometry_set_cast_shadows_setting(instance, ShadowCastingSetting::OFF);
        if engine::is_editor() {
            server.instance_set_layer_mask(instance, GIZMO_LAYER);
        }
        Self {
            instance,
            mesh: None,
            placed: None,
            debug_mesh: DebugMesh::default(),
            basis: String::new(),
            work: None,
            is_used: true,
        }
    }

    fn show(&mut self, mesh: Gd<ArrayMesh>) {
        RenderingServer::singleton().instance_set_base(self.instance, mesh.get_rid());
        self.mesh = Some(mesh);
    }
}

impl Drop for Layer {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.instance);
    }
}

pub struct Canvas {
    layers: HashMap<(InstanceId, &'static str), Layer>,
    /// The materials for large meshes, and for small meshes, which must show through the large
    /// ones.
    materials: [Materials; 2],
}

/// Where one node draws in one frame. A mesh that the node doesn't draw again is removed.
pub struct DebugDraw<'a> {
    canvas: &'a mut Canvas,
    node: InstanceId,
    scenario: Rid,
}

// SAFETY: only the main thread makes, uses and drops a canvas. It is `Send` so that the server's hooks can own it.
unsafe impl Send for Canvas {}

impl Canvas {
    pub fn new() -> Self {
        Self {
            layers: HashMap::new(),
            materials: [0, 1].map(Materials::new),
        }
    }

    pub fn draw(&mut self, node: &Gd<Node3D>) -> Option<DebugDraw<'_>> {
        Some(DebugDraw {
            scenario: node.get_world_3d()?.get_scenario(),
            node: node.instance_id(),
            canvas: self,
        })
    }

    pub fn drop_unused(&mut self) {
        self.layers
            .retain(|_, layer| std::mem::take(&mut layer.is_used));
    }
}

impl DebugDraw<'_> {
    fn layer(
        &mut self,
        name: &'static str,
        world_from_debug_mesh: DAffine3,
    ) -> (&mut Layer, &[Materials; 2]) {
        let layer = self
            .canvas
            .layers
            .entry((self.node, name))
            .or_insert_with(Layer::new);
        let placed = (self.scenario, convert::transform(world_from_debug_mesh));
        if placed.1.is_finite() && layer.placed.replace(placed) != Some(placed) {
            RenderingServer::singleton().instance_set_scenario(layer.instance, placed.0);
            RenderingServer::singleton().instance_set_transform(layer.instance, placed.1);
        }
        layer.is_used = true;
        (layer, &self.canvas.materials)
    }

    /// Shows a small debug mesh.
    pub fn draw(
        &mut self,
        name: &'static str,
        world_from_debug_mesh: DAffine3,
        debug_mesh: DebugMesh,
    ) {
        let (layer, materials) = self.layer(name, world_from_debug_mesh);
        if layer.debug_mesh != debug_mesh {
            layer.show(materials[1].mesh(&debug_mesh));
            layer.debug_mesh = debug_mesh;
        }
    }

    /// Shows a large debug mesh, which a worker builds whenever `basis` has changed. A running
    /// build is finished first, or a map that changes in every frame would never be drawn.
    pub fn draw_later(
        &mut self,
        name: &'static str,
        world_from_debug_mesh: DAffine3,
        basis: impl Debug,
        make: impl FnOnce(&Progress) -> Result<DebugMesh, Cancelled> + Send + 'static,
    ) {
        let ((layer, materials), basis) = (
            self.layer(name, world_from_debug_mesh),
            format!("{basis:?}"),
        );
        if let Some(outcome) = layer.work.as_ref().and_then(BackgroundWork::outcome) {
            layer.work = None;
            layer.show(materials[0].mesh(&outcome.unwrap_or_default()));
        }
        if layer.work.is_none() && layer.basis != basis {
            (layer.basis, layer.work) = (
                basis,
                BackgroundWork::spawned(true, move |progress| Ok(make(progress)?)).ok(),
            );
        }
    }
}
