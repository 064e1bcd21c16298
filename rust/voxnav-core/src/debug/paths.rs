//! Debug meshes of paths and links.

use glam::Vec3;

use super::{DebugColor, DebugMesh};
use crate::bake::LinkKind;
use crate::links::jump_apex;

const ARC_PIECES: u32 = 12;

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
        let (own_color, apex) = match kind {
            LinkKind::Manual => (DebugColor::MANUAL, jump_apex(start.distance(end))),
            LinkKind::Jump => (DebugColor::JUMP, jump_apex(start.distance(end))),
            // This apex makes a drop's arc start horizontally.
            LinkKind::Drop => (DebugColor::DROP, (start.y - end.y) / 4.0),
        };
        let shares = (0..=ARC_PIECES).map(|piece| piece as f32 / ARC_PIECES as f32);
        let arc: Vec<_> = shares
            .map(|share| start.lerp(end, share) + Vec3::Y * 4.0 * apex * share * (1.0 - share))
            .collect();
        let color = color.unwrap_or(own_color);
        self.polyline(&arc, width, color);
        self.dot(start, 3.0 * width, color);
        for (tip, before) in [(end, arc[arc.len() - 2])]
            .into_iter()
            .chain(is_two_way.then_some((start, arc[1])))
        {
            let back = (before - tip).normalize_or(Vec3::Y);
            let (a, b) = back.any_orthonormal_pair();
            [a, -a, b, -b].into_iter().for_each(|aside| {
                self.beam(tip, tip + (back * 8.0 + aside * 3.5) * width, width, color)
            });
        }
    }
}
