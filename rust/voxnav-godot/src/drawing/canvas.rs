//! Keeps sketches on screen, and makes them again only when they change.

use std::collections::HashMap;
use std::fmt::Debug;

use glam::DAffine3;
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{ArrayMesh, RenderingServer};
use godot::prelude::*;
use voxnav_core::bake::{Cancelled, Progress};
use voxnav_core::debug::DebugMesh;

use super::mesh::Paints;
use crate::mapper::Work;
use crate::{convert, runtime};

/// The editor's render layer for gizmos, which its View menu switches.
const GIZMO_LAYER: u32 = 1 << 26;

/// One sketch of one node.
struct Layer {
    instance: Rid,
    mesh: Option<Gd<ArrayMesh>>,
    /// The scenario and the transform that the server was last given. Each call would make the editor draw a frame.
    placed: Option<(Rid, Transform3D)>,
    /// What it shows: a small sketch itself, or what a large one was made from.
    sketch: DebugMesh,
    basis: String,
    work: Option<Work<DebugMesh>>,
    is_used: bool,
}

impl Layer {
    fn new() -> Self {
        let mut server = RenderingServer::singleton();
        let instance = server.instance_create();
        server.instance_geometry_set_cast_shadows_setting(instance, ShadowCastingSetting::OFF);
        if runtime::is_editor() {
            server.instance_set_layer_mask(instance, GIZMO_LAYER);
        }
        Self {
            instance,
            mesh: None,
            placed: None,
            sketch: DebugMesh::default(),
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

pub(super) struct Canvas {
    layers: HashMap<(InstanceId, &'static str), Layer>,
    /// For large sketches, and for the small ones that must show through those.
    paints: [Paints; 2],
}

/// Where one node draws in one frame. What it doesn't draw again goes away.
pub struct DebugDraw<'a> {
    canvas: &'a mut Canvas,
    node: InstanceId,
    scenario: Rid,
}

impl Canvas {
    pub fn new() -> Self {
        Self {
            layers: HashMap::new(),
            paints: [0, 1].map(Paints::new),
        }
    }

    pub fn easel(&mut self, node: &Gd<Node3D>) -> Option<DebugDraw<'_>> {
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
        world_from_sketch: DAffine3,
    ) -> (&mut Layer, &[Paints; 2]) {
        let layer = self
            .canvas
            .layers
            .entry((self.node, name))
            .or_insert_with(Layer::new);
        let placed = (self.scenario, convert::transform(world_from_sketch));
        if placed.1.is_finite() && layer.placed.replace(placed) != Some(placed) {
            RenderingServer::singleton().instance_set_scenario(layer.instance, placed.0);
            RenderingServer::singleton().instance_set_transform(layer.instance, placed.1);
        }
        layer.is_used = true;
        (layer, &self.canvas.paints)
    }

    /// Shows a small sketch.
    pub fn draw(&mut self, name: &'static str, world_from_sketch: DAffine3, sketch: DebugMesh) {
        let (layer, paints) = self.layer(name, world_from_sketch);
        if layer.sketch != sketch {
            layer.show(paints[1].mesh(&sketch));
            layer.sketch = sketch;
        }
    }

    /// Shows a large one, which a worker makes whenever its `basis` has changed. One that has been begun is
    /// finished first, or a map that changes in every frame would never be drawn.
    pub fn draw_later(
        &mut self,
        name: &'static str,
        world_from_sketch: DAffine3,
        basis: impl Debug,
        make: impl FnOnce(&Progress) -> Result<DebugMesh, Cancelled> + Send + 'static,
    ) {
        let ((layer, paints), basis) = (self.layer(name, world_from_sketch), format!("{basis:?}"));
        if let Some(outcome) = layer.work.as_ref().and_then(Work::outcome) {
            layer.work = None;
            layer.show(paints[0].mesh(&outcome.unwrap_or_default()));
        }
        if layer.work.is_none() && layer.basis != basis {
            (layer.basis, layer.work) = (
                basis,
                Work::spawned(true, move |progress| Ok(make(progress)?)).ok(),
            );
        }
    }
}
