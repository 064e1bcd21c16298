//! Finds the parts of a sheet that are closed to a walker.

use glam::{IVec2, Vec2, Vec3A, Vec3Swizzles};

use super::columns::{Columns, SIDE};
use super::faces::Square;
use super::hull::{Hull, on_grid};
use super::nodes::Node;
use crate::area::Reach;
use crate::bake::Outline;

#[derive(Default)]
pub struct ClosedFloor {
    /// A bit for each column that is closed as a whole.
    pub rows: [u32; SIDE as usize],
    pub parts: Vec<Hull>,
}

impl ClosedFloor {
    pub fn new<'a>(columns: &Columns, nodes: impl Iterator<Item = &'a Node<'a>>) -> Self {
        let (mut closed, origin) = (Self::default(), columns.origin.as_vec2());
        let Some(closure) = columns.map.closure() else {
            return closed;
        };
        let (reach, far) = (Reach::walker(columns.body.height), origin + SIDE as f32);
        let top = columns.map.dimensions().size().y as f32 + 1.0;
        let bounds = (
            Vec3A::new(origin.x, -1.0, origin.y),
            Vec3A::new(far.x, top, far.y),
        );
        let local = closure.within(bounds, reach);
        if let Some(is_closed) = local.all() {
            closed.rows.fill(if is_closed { u32::MAX } else { 0 });
            return closed;
        }
        let mut sizes = columns.sizes.get();
        sizes.keep_height_of(columns.body);
        columns.sizes.set(sizes);
        for Node { column, span, .. } in nodes {
            let lifted = |at: Vec2| (at + origin).extend(span.heights_at(at).1).xzy().as_dvec3();
            let square = Outline(Square::column(*column).corners().map(lifted)[..].into());
            for part in local.closed_parts(square.clone()) {
                if part.0 == square.0 {
                    closed.close(*column);
                } else {
                    let corners = part.0.iter().map(|at| at.xz() - origin.as_dvec2());
                    (closed.parts).push(Hull::of(corners.map(|at| on_grid(at.as_vec2()))));
                }
            }
            columns.work.update(|work| work + 1);
        }
        closed
    }

    fn close(&mut self, column: IVec2) {
        self.rows[column.y as usize] |= 1 << column.x;
    }
}
