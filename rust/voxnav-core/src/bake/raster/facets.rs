//! Gathers the faces in each brick of one chunk, and merges them into a few facets.

use std::sync::Arc;

use glam::Vec3A;

use super::cell_axis::{CellAxis, CellBox};
use super::triangle::Triangle;
use crate::bake::{Facet, FacetChunk, FacetKind};
use crate::voxel::Brick;

/// Faces within this many voxels of one plane are always merged.
const COPLANAR: f32 = 0.005;
/// A brick with this many facets also merges faces that are only roughly coplanar.
const CROWDED: usize = 8;
/// How far roughly coplanar faces may deviate from their plane, in voxels.
const ROUGH: f32 = 0.1;

/// A facet that can still absorb faces. Positions are in voxels, relative to the brick's centre.
#[derive(Clone, Copy)]
struct DraftFacet {
    normal: Vec3A,
    low: Vec3A,
    high: Vec3A,
    offset: f32,
    slack: f32,
    area: f32,
    kind: FacetKind,
}

impl DraftFacet {
    /// Merges `piece` into this facet, if no part of it is farther than `limit` from this facet's
    /// plane. Returns whether it did.
    #[inline]
    fn absorb(&mut self, piece: &Self, limit: f32) -> bool {
        let alignment = self.normal.dot(piece.normal);
        if alignment < if limit > ROUGH { 0.5 } else { 0.9 } || self.kind != piece.kind {
            return false;
        }
        let tilt = self.normal - piece.normal * alignment;
        let (centre, half) = (
            piece.low.midpoint(piece.high),
            (piece.high - piece.low) / 2.0,
        );
        let at_centre = tilt.dot(centre) + alignment * piece.offset - self.offset;
        let stray = at_centre.abs() + tilt.abs().dot(half) + piece.slack;
        if stray > limit.max(self.slack) {
            return false;
        }
        self.low = self.low.min(piece.low);
        self.high = self.high.max(piece.high);
        self.slack = self.slack.max(stray);
        self.area += piece.area;
        true
    }

    /// Whether a bounding box of both would be mostly open space, as for the bases of two walls
    /// that meet in a corner.
    #[inline]
    fn is_wasteful_to_merge(&self, piece: &Self) -> bool {
        let apart =
            largest_side_area(self.high - self.low) + largest_side_area(piece.high - piece.low);
        largest_side_area(self.high.max(piece.high) - self.low.min(piece.low)) > 2.0 * apart
    }

    fn facet(self) -> Facet {
        let bounds = [self.low, self.high];
        Facet::new(self.kind, self.normal, self.offset, bounds, self.slack)
    }
}

pub struct FacetBuilder {
    /// The facets of each brick, by [`Brick::index`].
    bricks: Vec<Vec<DraftFacet>>,
}

impl FacetBuilder {
    pub fn new() -> Self {
        Self {
            bricks: vec![Vec::new(); 512],
        }
    }

    /// Adds the parts of a triangle that lie in the bricks of the voxels of `window`.
    pub fn add(&mut self, triangle: &Triangle, kind: FacetKind, window: CellBox) {
        if !triangle.has_area() {
            return;
        }
        let length = triangle.normal.length();
        let normal = triangle.normal / length;
        let distance = normal.dot(triangle.corner());
        triangle.visit_cells(CellAxis::BRICKS, window.bricks(), |brick, part| {
            let centre = (brick * Brick::SIDE + Brick::SIDE / 2).as_dvec3();
            let low = (part.low - centre).as_vec3a().max(Vec3A::splat(-4.0));
            let high = (part.high - centre).as_vec3a().min(Vec3A::splat(4.0));
            let piece = DraftFacet {
                normal: normal.as_vec3a(),
                low,
                high,
                offset: (distance - normal.dot(centre)) as f32,
                slack: 0.0,
                area: largest_side_area(high - low).min(length as f32 / 2.0),
                kind,
            };
            merge(&mut self.bricks[Brick::index(brick)], piece);
        });
    }

    /// Packs the facets of each brick, and clears the builder.
    pub fn take(&mut self) -> Option<Arc<FacetChunk>> {
        let chunk = FacetChunk::pack(|brick| self.bricks[brick].iter().map(|draft| draft.facet()));
        self.bricks.iter_mut().for_each(Vec::clear);
        chunk
    }
}

/// The area of the largest side of a box.
#[inline]
fn largest_side_area(size: Vec3A) -> f32 {
    (size * Vec3A::new(size.y, size.z, size.x)).max_element()
}

#[inline]
fn merge(facets: &mut Vec<DraftFacet>, piece: DraftFacet) {
    let limit = match facets.len() {
        ..CROWDED => COPLANAR,
        _ => ROUGH,
    };
    // Only for solids: a mesh's small triangles are far apart at first, but later ones fill the box
    // in.
    let avoids_waste = facets.len() < CROWDED && piece.kind == FacetKind::Solid;
    // Neighbouring triangles are usually consecutive in a mesh, so try the newest facet first.
    if facets.iter_mut().rev().any(|draft| {
        !(avoids_waste && draft.is_wasteful_to_merge(&piece)) && draft.absorb(&piece, limit)
    }) {
        return;
    }
    if facets.len() < FacetChunk::MAX_PER_BRICK {
        return facets.push(piece);
    }
    // Prefer a thick facet to dropping one: a thick facet is only imprecise, but a hole in the
    // ground is wrong.
    facets.push(piece);
    let spare = [2.0 * ROUGH, Facet::MAX_SLACK]
        .into_iter()
        .find_map(|limit| merge_pair(facets, limit));
    let least = || (0..facets.len()).min_by(|a, b| facets[*a].area.total_cmp(&facets[*b].area));
    if let Some(index) = spare.or_else(least) {
        facets.remove(index);
    }
}

/// Merges one facet into another, and returns the index of the facet that was absorbed.
fn merge_pair(facets: &mut [DraftFacet], limit: f32) -> Option<usize> {
    (0..facets.len()).rev().find(|&taken| {
        let piece = facets[taken];
        let mut takers = facets
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| *index != taken);
        takers.any(|(_, draft)| draft.absorb(&piece, limit))
    })
}
