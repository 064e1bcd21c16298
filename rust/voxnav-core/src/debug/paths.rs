//! Debug meshes of paths and links.

use glam::Vec3;

use super::{DebugColor, DebugMesh};
use crate::bake::LinkKind;
use crate::links::Trajectory;

impl DebugMesh {
    /// A polyline with a dot on each point.
    pub fn path(&mut self, points: &[Vec3], width: f32, dot_width: f32, color: DebugColor) {
        self.polyline(points, width, color);
        points
            .iter()
            .for_each(|point| self.dot(*point, dot_width, color));
    }

    pub fn polyline(&mut self, points: &[Vec3], width: f32, color: DebugColor) {
        points
            .windows(2)
            .for_each(|leg| self.beam(leg[0], leg[1], width, color));
    }

    /// An arc, with an arrow at each end that it leads to.
    pub fn link(
        &mut self,
        (start, end): (Vec3, Vec3),
        kind: LinkKind,
        is_two_way: bool,
        width: f32,
        color: Option<DebugColor>,
    ) {
        let jump = Trajectory::jump(start.distance(end));
        let (own_color, trajectory) = match kind {
            LinkKind::Manual => (DebugColor::MANUAL, jump),
            LinkKind::Jump => (DebugColor::JUMP, jump),
            LinkKind::Drop => (
                DebugColor::DROP,
                Trajectory::Ballistic {
                    run_up: 0.4,
                    peak: 0.0,
                },
            ),
        };
        let points = trajectory.points(start.into(), end.into());
        let mut arc: Vec<_> = points.into_iter().map(Vec3::from).collect();
        arc.dedup();
        arc.resize(arc.len().max(2), end);
        let color = color.unwrap_or(own_color);
        self.polyline(&arc, width, color);
        self.dot(start, 3.0 * width, color);
        for (tip, before) in [(end, arc[arc.len() - 2])]
            .into_iter()
            .chain(is_two_way.then_some((start, arc[1])))
        {
            self.arrowhead(before, tip, width, color);
        }
    }

    /// An arrow to where a body will be in half a second.
    pub fn velocity(&mut self, at: Vec3, velocity: Vec3, width: f32) {
        let tip = at + velocity / 2.0;
        if at.distance(tip) > 2.0 * width {
            self.beam(at, tip, width, DebugColor::VELOCITY);
            self.arrowhead(at, tip, width, DebugColor::VELOCITY);
        }
    }

    fn arrowhead(&mut self, before: Vec3, tip: Vec3, width: f32, color: DebugColor) {
        let back = (before - tip).normalize_or(Vec3::Y);
        let (a, b) = back.any_orthonormal_pair();
        for aside in [a, -a, b, -b] {
            self.beam(tip, tip + (back * 8.0 + aside * 3.5) * width, width, color);
        }
    }
}
