//! Stores the hazards of one tile's spans.

use glam::{I8Vec2, Vec2, Vec4};

/// The hazards of each span of a tile, as offsets from the span's column. The table is empty if no
/// span has any.
#[derive(Default)]
pub(super) struct HazardTable {
    pub first: Box<[u32]>,
    pub hazards: Box<[I8Vec2]>,
    /// Only for a single-layer tile: the x and z of the centres of all its spans' hazards, in
    /// groups of four for SIMD.
    pub single_layer: Option<Box<[[Vec4; 2]]>>,
}

impl HazardTable {
    pub fn memory_bytes(&self) -> usize {
        size_of_val(&*self.first)
            + size_of_val(&*self.hazards)
            + self.single_layer.as_deref().map_or(0, size_of_val)
    }

    /// The hazards of the span with this index.
    #[inline]
    pub fn of(&self, index: usize) -> &[I8Vec2] {
        match self.first.get(index..index + 2) {
            Some(&[first, end]) => &self.hazards[first as usize..end as usize],
            _ => &[],
        }
    }

    /// Whether the tile has a single layer, and no hazard's centre is within `width` of the
    /// infinite line through `point` with this `normal`.
    #[inline]
    pub fn is_line_clear(&self, point: Vec2, normal: Vec2, width: f32) -> bool {
        let is_near = |[x, z]: &[Vec4; 2]| {
            let aside = (*x - point.x) * normal.x + (*z - point.y) * normal.y;
            aside.abs().cmplt(Vec4::splat(width)).any()
        };
        (self.single_layer.as_ref()).is_some_and(|single_layer| !single_layer.iter().any(is_near))
    }
}
