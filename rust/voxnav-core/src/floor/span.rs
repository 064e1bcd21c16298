//! A span: the walkable floor under one voxel of air.

use glam::Vec2;

/// Heights are in map space.
#[derive(Clone, Copy)]
pub struct Span {
    /// The highest point of the floor in the column.
    pub top: f32,
    /// The floor's plane: its height at the column's centre, and its rise along x and z.
    pub(super) centre: f32,
    pub gradient: Vec2,
    /// The first solid layer above the span, or the height at which the search for one stopped.
    pub(super) ceiling: u16,
    /// Whether the plane is the surface over the whole column.
    pub(super) is_planar: bool,
    /// Whether there is floor under all of the column.
    pub(super) is_whole: bool,
    /// Whether the span is too steep, but within a step of a neighbouring floor. `centre` is then
    /// that floor's height.
    pub(super) is_riser: bool,
    pub starts_links: bool,
}

impl Span {
    pub(super) fn level(top: f32) -> Self {
        Self {
            top,
            centre: top,
            gradient: Vec2::ZERO,
            ceiling: 0,
            is_planar: true,
            is_whole: true,
            is_riser: false,
            starts_links: true,
        }
    }
}
