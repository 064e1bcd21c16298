//! What a Navigator3D shows of itself: its path, its figures and its warnings.

use glam::{DAffine3, Vec3};
use godot::classes::Engine;
use godot::prelude::*;
use voxnav_core::debug::{DebugColor, DebugMesh};

use super::{Navigator3D, USUAL_POINT_SIZE};
use crate::drawing::DebugDraw;
use crate::nodes::mapper::NavigationMapper3D;
use crate::nodes::path_preview::PathPreview;
use crate::nodes::shown_agent::ShownAgent;
use crate::resources::path_result::NavPathResult;
use crate::server::{self, Maps};
use crate::support::{convert, engine};

/// A path's width as a share of the agent's radius, and its least width in metres.
const WIDTH: (f32, f32) = (0.08, 0.04);

impl Navigator3D {
    pub(crate) fn draw(&mut self, draw: &mut DebugDraw) {
        if engine::is_editor() {
            self.update_preview();
        }
        let (mut mesh, width) = (
            DebugMesh::default(),
            (WIDTH.0 * server::with_agent(self.key, |agent| agent.size().radius)).max(WIDTH.1),
        );
        if !engine::is_editor() {
            self.draw_velocity(draw, width);
        }
        let Some((result, target)) = self.get_result().zip(self.target()) else {
            return;
        };
        let result = result.bind();
        let points: Vec<_> = match engine::is_editor() {
            true => result.points(),
            false => server::read_agent(self.key, |agent| {
                agent
                    .state()
                    .route()
                    .map_or(Vec::new(), |route| route.points().to_vec())
            }),
        };
        let Color { r, g, b, a } = self.debug_path_custom_color;
        let (color, scale) = match self.debug_use_custom {
            true => (
                DebugColor([r, g, b, a]),
                self.debug_path_custom_point_size / USUAL_POINT_SIZE,
            ),
            false => (DebugColor::PATH, 1.0),
        };
        mesh.path(&points, width, 3.0 * width * scale as f32, color);
        mesh.polyline(&result.smoothed_points(), width, DebugColor::SMOOTHED);
        for [from, to] in result.pushes() {
            mesh.beam(from, to, width, DebugColor::PUSH);
            mesh.dot(from, 2.0 * width, DebugColor::PUSH);
        }
        mesh.dot(
            target,
            4.0 * width,
            if result.is_found() {
                DebugColor::TRAVELABLE.faded(3.0)
            } else {
                DebugColor::PROBLEM
            },
        );
        // A scene with no map may be the agent's own, and is no mistake.
        if result.code != NavPathResult::NO_MAP {
            self.preview.draw_failure(&mut mesh, target);
        }
        draw.draw("path", DAffine3::IDENTITY, mesh);
    }

    fn target(&self) -> Option<Vec3> {
        let is_followed = self.place_query.is_none() || engine::is_editor();
        let node = self
            .followed_node
            .peek()
            .filter(|node| node.is_inside_tree() && is_followed);
        node.map(|node| convert::vec3(node.get_global_position() + self.target_offset))
            .or_else(|| {
                server::read_agent(self.key, |agent| {
                    (agent.state().has_target().then_some(agent.state().target()))
                        .or(agent.own_target())
                })
            })
    }

    /// The navigator's target, if it is a position and not a node.
    pub(crate) fn movable_target(&self) -> Option<Vector3> {
        (server::read_agent(self.key, |agent| agent.own_target().is_some())
            && !self.followed_node.is_set())
        .then(|| self.get_target_position())
    }

    fn update_preview(&mut self) {
        let Some(to) = self.target().filter(|_| self.place_query.is_none()) else {
            self.preview = PathPreview::default();
            return;
        };
        let (from, map, options) = server::with_agent_on(Maps::All, self.key, |agent| {
            agent.remeasure();
            let from = agent.position();
            let map = agent.map_for(from, to);
            (from, map, agent.options(map))
        });
        self.preview.update(map, [from, to], options);
    }

    /// The velocity is measured, so it is right however the body is moved.
    fn draw_velocity(&mut self, draw: &mut DebugDraw, width: f32) {
        let (engine, at) = (Engine::singleton(), self.base().get_global_position());
        let (frame, rate) = (
            engine.get_physics_frames(),
            engine.get_physics_ticks_per_second(),
        );
        let drawn = match self.last_drawn {
            Some(drawn) if drawn.0 == frame => drawn,
            Some((then, from, _)) => (
                frame,
                at,
                (at - from) * rate as real / (frame - then) as real,
            ),
            None => (frame, at, Vector3::ZERO),
        };
        self.last_drawn = Some(drawn);
        let mut mesh = DebugMesh::default();
        mesh.velocity(Vec3::ZERO, convert::vec3(drawn.2), width);
        draw.draw(
            "velocity",
            DAffine3::from_translation(convert::vec3(at).as_dvec3()),
            mesh,
        );
    }

    /// Its settings, with the size that its searches use.
    pub(crate) fn shown_agent(&self) -> ShownAgent {
        let options = server::with_agent(self.key, |agent| {
            engine::is_editor().then(|| agent.remeasure());
            let at = agent.position();
            let map = agent.map_for(at, at);
            agent.options(map)
        });
        ShownAgent {
            name: self.base().get_parent().map(|body| body.get_name()),
            ..ShownAgent::of_settings(options.search)
        }
    }

    /// For the editor: the length of its path, or why it has none.
    pub(crate) fn verdict(&self) -> String {
        match self.target() {
            None if self.patrol_paths.is_empty() => {
                "This navigator has no target yet. Set Target Node, or set a target from a script."
                    .into()
            }
            Some(_) if self.place_query.is_none() => self.preview.verdict(),
            _ => String::new(),
        }
    }

    pub(super) fn state(&self) -> &'static str {
        if self.target().is_none() {
            return "No target";
        }
        server::read_agent(self.key, |agent| match agent.state() {
            _ if engine::is_editor() => "Preview",
            agent if !agent.has_target() => "Has no place",
            agent if agent.is_trespassing => "Leaving a closed area",
            agent if agent.link().is_some() => "In a link",
            agent if agent.is_blocking() => "Blocking",
            agent if agent.is_target_reached() => "At the target",
            agent if agent.is_finished() => "Gave up",
            agent if agent.route().is_none() => "Waiting for a path",
            _ if agent.is_stuck() => "Stuck",
            _ => "Under way",
        })
    }

    pub(super) fn figure<T: Default>(&self, read: impl FnOnce(&NavPathResult) -> T) -> T {
        self.get_result()
            .map(|result| read(&result.bind()))
            .unwrap_or_default()
    }

    pub(crate) fn warnings(&mut self) -> Vec<String> {
        self.warned = self.find_warnings();
        self.warned.clone()
    }

    /// A scene with no mapper gets no warning: it may be an agent's own scene, to be put into a
    /// level.
    fn find_warnings(&mut self) -> Vec<String> {
        let placed = server::with_agent_on(Maps::All, self.key, |agent| {
            agent.remeasure();
            let at = agent.pose()?.position;
            let map = agent.map_for(at, at)?;
            Some((at, map, agent.options(Some(map)).search.agent_radius))
        });
        let mut warnings = self.errand_warnings(placed.is_some());
        let Some((at, map, radius)) = placed else {
            return warnings;
        };
        let (is_inside, mapper) =
            server::with(|state| (state.world.maps().holds(map, at), state.mapper(Some(map))));
        let voxel_size = mapper
            .and_then(|node| node.try_cast::<NavigationMapper3D>().ok())
            .and_then(|mapper| mapper.bind().voxel_size())
            .unwrap_or(0.0) as f32;

        if !is_inside {
            warnings.push("The agent is outside every map that it may use. Move the agent, or make a mapper's \
             volume larger.".into());
        }
        if radius > 0.0 && voxel_size >= 2.0 * radius {
            warnings.push(format!(
                "Voxels of {voxel_size} m are too coarse for an agent of radius {radius:.2} m: some openings that \
                 the agent fits through will be closed on the map. Bake with a voxel_size of {radius:.2} m or less."
            ));
        }
        warnings
    }
}
