//! Takes the solids of carving obstacles out of one brick's baked polygons.

use glam::IVec3;

use crate::bake::{Bounds, Cutter, CutterFace, FacetKind, Outline, PackedPolygon};
use crate::voxel::{Brick, box_coords};

/// Appends what is left of the `baked` polygons of a brick, and the sides of the hole within the
/// `carved` voxels.
pub(super) fn carve(
    brick: IVec3,
    baked: &[u32],
    cutters: &[&Cutter],
    carved: Brick,
    words: &mut Vec<u32>,
) {
    let origin = brick * Brick::SIDE;
    let bounds = Bounds::new(origin.as_dvec3(), (origin + Brick::SIDE).as_dvec3());
    let cutters: Vec<_> = cutters.iter().map(|it| it.within(bounds)).collect();
    let mut cut_normals = Vec::new();
    for polygon in PackedPolygon::all(baked) {
        let outline = polygon.outline(brick);
        let normal = outline.normal();
        let (parts, is_cut) = outside(cutters.iter(), outline);
        cut_normals.extend(is_cut.then_some(normal));
        for part in parts {
            PackedPolygon::append(&part, polygon.kind(), brick, words);
        }
    }
    // How far the solid reaches into a voxel is not known, so a side spans the whole voxel. A face
    // that is parallel to a cut surface would then close the hole, and is left out.
    let is_side = |face: &&CutterFace| {
        !cut_normals.is_empty() && !cut_normals.iter().any(|it| face.is_parallel_to(*it))
    };
    for (index, cutter) in cutters.iter().enumerate() {
        for face in cutter.0.iter().filter(is_side) {
            let others = cutters[..index].iter().chain(&cutters[index + 1..]);
            let side = Outline(face.corners[..].into()).in_brick(brick);
            for part in outside(others, side).0 {
                for_each_piece(&part, brick, carved, |_, piece| {
                    PackedPolygon::append(&piece, FacetKind::Sheet, brick, words);
                });
            }
        }
    }
}

/// The parts of a polygon that are outside all cutters, and whether any part was inside one.
fn outside<'a>(
    cutters: impl Iterator<Item = &'a Cutter>,
    outline: Outline,
) -> (Vec<Outline>, bool) {
    let (mut parts, mut is_cut) = (
        Vec::from_iter((!outline.is_empty()).then_some(outline)),
        false,
    );
    for cutter in cutters {
        for part in std::mem::take(&mut parts) {
            is_cut |= cutter.subtract_from(part, &mut parts);
        }
    }
    (parts, is_cut)
}

/// Those of some `voxels` of a brick that its polygons touch.
pub(super) fn touched(brick: IVec3, words: &[u32], voxels: Brick) -> Brick {
    let mut touched = Brick::EMPTY;
    for polygon in PackedPolygon::all(words) {
        let left = voxels & !touched;
        for_each_piece(&polygon.outline(brick), brick, left, |at, _| {
            touched.set(at)
        });
    }
    touched
}

/// Visits the part of a polygon in each of some `voxels` of its brick.
fn for_each_piece(
    outline: &Outline,
    brick: IVec3,
    voxels: Brick,
    mut visit: impl FnMut(IVec3, Outline),
) {
    let Some(bounds) = Bounds::around(outline.0.iter().copied()) else {
        return;
    };
    let (origin, bounds) = (brick * Brick::SIDE, bounds.grown(0.02));
    let [low, high] =
        [bounds.low, bounds.high].map(|at| at.floor().as_ivec3().clamp(origin, origin + 7));
    for at in box_coords(low, high).filter(|at| voxels.get(*at)) {
        let piece = outline.clone().in_cube(at, 1);
        if !piece.is_empty() {
            visit(at, piece);
        }
    }
}
