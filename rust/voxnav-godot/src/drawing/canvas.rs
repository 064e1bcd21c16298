//! Keeps debug meshes on screen, and makes them again only when they change.

use std::collections::HashMap;
use std::fmt::Debug;

use glam::DAffine3;

use godot::classes::{ArrayMesh, RenderingServer};
use godot::prelude::*;
use voxnav_core::bake::{Cancelled, Progress};
use voxnav_core::debug::{DebugMesh, Label};

use super::instance::Instance;
use super::label::ShownLabel;
use super::mesh::Materials;
use crate::baking::BackgroundWork;
use crate::support::convert;

/// One debug mesh of one node.
struct Layer {
    instance: Instance,
    mesh: Option<Gd<ArrayMesh>>,
    labels: Vec<(Label, ShownLabel)>,
    /// What the layer shows: a small mesh itself, or in `basis` the inputs of a large mesh.
    debug_mesh: DebugMesh,
    basis: String,
    work: Option<BackgroundWork<DebugMesh>>,
    is_used: bool,
}

impl Layer {
    fn new() -> Self {
        Self {
            instance: Instance::new(),
            mesh: None,
            labels: Vec::new(),
            debug_mesh: DebugMesh::default(),
            basis: String::new(),
            work: None,
            is_used: true,
        }
    }

    fn show(&mut self, debug_mesh: &DebugMesh, materials: &Materials) {
        let mesh = materials.mesh(debug_mesh);
        RenderingServer::singleton().instance_set_base(self.instance.rid, mesh.get_rid());
        self.mesh = Some(mesh);
        if !self.labels.iter().map(|it| &it.0).eq(&debug_mesh.labels) {
            let labels = debug_mesh.labels.iter();
            self.labels = labels
                .map(|it| (it.clone(), ShownLabel::new(it, debug_mesh.labels.len())))
                .collect();
        }
    }

    fn place(&mut self, scenario: Rid, world_from_debug_mesh: DAffine3) {
        let transform = convert::transform(world_from_debug_mesh);
        self.instance.place(scenario, transform);
        for (_, label) in &mut self.labels {
            label.place(scenario, transform);
        }
    }
}

pub struct Canvas {
    layers: HashMap<(InstanceId, &'static str), Layer>,
    /// The materials for large meshes, and for small meshes, which must show through the large
    /// ones.
    materials: [Materials; 2],
    /// Large meshes take turns, so that bakes keep the other workers.
    is_building: bool,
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
            is_building: false,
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
        self.is_building = self.layers.values().any(|layer| layer.work.is_some());
    }
}

impl DebugDraw<'_> {
    fn layer(&mut self, name: &'static str) -> (&mut Layer, &[Materials; 2]) {
        let layer = self
            .canvas
            .layers
            .entry((self.node, name))
            .or_insert_with(Layer::new);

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
        let (scenario, (layer, materials)) = (self.scenario, self.layer(name));
        if layer.debug_mesh != debug_mesh {
            layer.show(&debug_mesh, &materials[1]);
            layer.debug_mesh = debug_mesh;
        }
        layer.place(scenario, world_from_debug_mesh);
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
        let can_begin = !self.canvas.is_building;
        let (scenario, (layer, materials)) = (self.scenario, self.layer(name));
        let (basis, was_building) = (format!("{basis:?}"), layer.work.is_some());
        if let Some(outcome) = layer.work.as_ref().and_then(BackgroundWork::outcome) {
            layer.work = None;
            layer.show(&outcome.unwrap_or_default(), &materials[0]);
        } else if can_begin && layer.basis != basis {
            layer.basis = basis;
            layer.work = BackgroundWork::spawned(true, move |progress| Ok(make(progress)?)).ok();
        }
        layer.place(scenario, world_from_debug_mesh);
        let is_building = layer.work.is_some();
        if was_building != is_building {
            self.canvas.is_building = is_building;
        }
    }
}
