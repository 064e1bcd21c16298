//! What a Navigator3D shows of itself: its path, its figures and its warnings.

use glam::{DAffine3, Vec3};
use godot::prelude::*;
use voxnav_core::debug::{DebugColor, DebugMesh};

use super::Navigator3D;
use crate::drawing::DebugDraw;
use crate::mapper::NavigationMapper3D;
use crate::path_result::NavPathResult;
use crate::path_settings::Options;
use crate::{convert, requests, runtime};

/// A path's width as a share of the agent's radius, and its least width in metres.
const WIDTH: (f32, f32) = (0.08, 0.04);

/// The `debug_path_custom_point_size` at which waypoints are three times as wide as their path.
pub(super) const USUAL_POINT_SIZE: f64 = 4.0;

impl Navigator3D {
    pub(crate) fn draw(&mut self, easel: &mut DebugDraw) {
        if runtime::is_editor() {
            self.preview();
        }
        let (mut sketch, width) = (
            DebugMesh::default(),
            (WIDTH.0 * self.agent_size().0).max(WIDTH.1),
        );
        let Some((result, target)) = self.result.as_ref().zip(self.target()) else {
            return;
        };
        let result = result.bind();
        let points: Vec<_> = match runtime::is_editor() {
            true => result.points(),
            false => self
                .pursuit
                .route()
                .map_or(Vec::new(), |route| route.points().to_vec()),
        };
        let Color { r, g, b, a } = self.debug_path_custom_color;
        let (color, scale) = match self.debug_use_custom {
            true => (
                DebugColor([r, g, b, a]),
                self.debug_path_custom_point_size / USUAL_POINT_SIZE,
            ),
            false => (DebugColor::PATH, 1.0),
        };
        sketch.path(&points, width, 3.0 * width * scale as f32, color);
        sketch.polyline(&result.smoothed_points(), width, DebugColor::SMOOTHED);
        for [from, to] in result.pushes() {
            sketch.beam(from, to, width, DebugColor::PUSH);
            sketch.dot(from, 2.0 * width, DebugColor::PUSH);
        }
        sketch.dot(
            target,
            4.0 * width,
            if result.is_found() {
                DebugColor::TRAVELABLE.faded(3.0)
            } else {
                DebugColor::PUSH
            },
        );
        easel.draw("path", DAffine3::IDENTITY, sketch);
    }

    fn target(&self) -> Option<Vec3> {
        let node = self
            .followed_node
            .peek()
            .filter(|node| node.is_inside_tree());
        node.map(|node| convert::vec3(node.get_global_position() + self.target_offset))
            .or(self.pursuit.has_target().then_some(self.pursuit.target()))
    }

    /// Where its target is, if that is a position and not a node.
    pub(crate) fn movable_target(&self) -> Option<Vector3> {
        (self.pursuit.has_target() && !self.followed_node.is_set())
            .then(|| self.get_target_position())
    }

    /// In the editor, searches whenever anything that the path depends on has changed. It emits no signal.
    fn preview(&mut self) {
        self.body = None;
        let Some((from, to)) = self.centre().zip(self.target().map(convert::vector)) else {
            return self.previewed.clear();
        };
        let map = self.choose_mapper(from, to);
        let options = self.options(map.as_ref());
        let basis = format!(
            "{:?}",
            (
                from,
                to,
                options.search,
                map.as_ref().map(|map| map.nav_map().status())
            )
        );
        if self.search.is_none() && basis != self.previewed {
            let mut this = self.to_gd();
            let options = Options {
                debug: false,
                clamp_warnings: false,
                ..options
            };
            self.previewed = basis;
            self.search = Some(requests::submit(
                map,
                (from, to),
                options,
                move |delivery| {
                    if this.is_instance_valid() {
                        let mut navigator = this.bind_mut();
                        (navigator.search, navigator.result) = (None, Some(delivery.result));
                    }
                },
            ));
        }
    }

    pub(super) fn state(&self) -> &'static str {
        let pursuit = &self.pursuit;
        match () {
            () if self.target().is_none() => "No target",
            () if runtime::is_editor() => "Preview",
            () if pursuit.link().is_some() => "In a link",
            () if pursuit.is_blocking() => "Blocking",
            () if pursuit.is_target_reached() => "At the target",
            () if pursuit.is_finished() => "Gave up",
            () if pursuit.route().is_none() => "Waiting for a path",
            () => "Under way",
        }
    }

    pub(super) fn figure<T: Default>(&self, read: impl FnOnce(&NavPathResult) -> T) -> T {
        self.result
            .as_ref()
            .map(|result| read(&result.bind()))
            .unwrap_or_default()
    }

    pub(crate) fn warnings(&mut self) -> Vec<String> {
        self.warned = self.find_warnings();
        self.warned.clone()
    }

    /// A scene that has no mapper gets none: it may be an agent's own, to be put into a level.
    fn find_warnings(&mut self) -> Vec<String> {
        self.body = None;
        let Some((at, map)) = self
            .centre()
            .and_then(|at| Some((at, self.choose_mapper(at, at)?)))
        else {
            return Vec::new();
        };
        let radius = self.options(Some(&map)).search.agent_radius;
        let voxels = map
            .valid_node()
            .and_then(|node| node.try_cast::<NavigationMapper3D>().ok());
        let voxel_size = voxels
            .and_then(|mapper| mapper.bind().voxel_size())
            .unwrap_or(0.0) as f32;
        let mut warnings = Vec::new();
        if !map.holds(at) {
            warnings.push("The agent is outside every map that it may use. Move it, or make a mapper's volume larger.".into());
        }
        if radius > 0.0 && voxel_size >= 2.0 * radius {
            warnings.push(format!(
                "Voxels of {voxel_size} m are too coarse for an agent of radius {radius:.2} m: \
                 openings that it fits through will be closed. \
                 Bake with a voxel_size of {radius:.2} m or less."
            ));
        }
        warnings
    }
}
