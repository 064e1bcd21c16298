//! Applies scales as Jolt does. Jolt can't stretch a round shape or shear any shape, and makes such
//! a scale uniform.

use glam::{DAffine3, DMat3, DVec3};

use super::{Collider, Shape};

/// Relative differences under this are rounding.
const TOLERANCE: f64 = 1e-4;

/// Changes one body's shapes, given in the body's space, to the shapes that Jolt collides with
/// under `world_from_body`.
pub fn even_out_scales(shapes: &mut [Collider], world_from_body: DMat3) {
    let (turn, scale) = decompose(world_from_body);
    let is_plain = |matrix: DMat3| {
        let (turn, scale) = decompose(matrix);
        is_even(scale)
            && matrix.abs_diff_eq(
                turn * DMat3::from_diagonal(scale),
                TOLERANCE * scale.x.abs(),
            )
    };
    if !scale.recip().is_finite()
        || !turn.is_finite()
        || is_plain(world_from_body)
            && shapes
                .iter()
                .all(|it| is_plain(it.world_from_shape.matrix3))
    {
        return;
    }
    // First make each shape's own scale uniform, and then the body's scale for all shapes together.
    let parts: Vec<_> = shapes
        .iter()
        .map(|it| {
            let (turn, scale) = decompose(it.world_from_shape.matrix3);
            (turn, allowed(&it.shape, scale))
        })
        .collect();
    let mut wanted = shapes.iter().zip(&parts).map(|(it, (turn, own))| {
        let seen = along(*turn, scale)?;
        along(turn.transpose(), allowed(&it.shape, seen * *own) / *own)
    });
    let kept = match parts.len() {
        1 => wanted.next().flatten(),
        _ => wanted
            .all(|it| it.is_some_and(|it| is_same(it, scale)))
            .then_some(scale),
    };
    let applied = turn * DMat3::from_diagonal(kept.unwrap_or_else(|| evened(scale)));
    let correction = DAffine3::from_mat3(world_from_body.inverse() * applied);
    for (it, (turn, own)) in shapes.iter_mut().zip(parts) {
        let placed = DAffine3::from_mat3_translation(
            turn * DMat3::from_diagonal(own),
            it.world_from_shape.translation,
        );
        it.world_from_shape = correction * placed;
    }
}

/// A rotation and a scale, without the shear. A mirror makes the whole scale negative.
fn decompose(matrix: DMat3) -> (DMat3, DVec3) {
    let x = matrix.x_axis;
    let y = matrix.y_axis.reject_from(x);
    let z = matrix.z_axis.reject_from(x).reject_from(y);
    let scale = DVec3::new(x.length(), y.length(), z.length()) * matrix.determinant().signum();
    (
        DMat3::from_cols(x / scale.x, y / scale.y, z / scale.z),
        scale,
    )
}

/// Expresses a scale along the axes of a rotated frame. `None` if the scale would shear that frame.
fn along(turn: DMat3, scale: DVec3) -> Option<DVec3> {
    let seen = turn.transpose() * DMat3::from_diagonal(scale) * turn;
    let diagonal = DVec3::new(seen.x_axis.x, seen.y_axis.y, seen.z_axis.z);
    seen.abs_diff_eq(DMat3::from_diagonal(diagonal), TOLERANCE * scale.x.abs())
        .then_some(diagonal)
}

fn allowed(shape: &Shape, scale: DVec3) -> DVec3 {
    match shape {
        Shape::Sphere { .. } | Shape::Capsule { .. } => evened(scale),
        Shape::Cylinder { .. } => {
            let across = scale.x.midpoint(scale.z);
            DVec3::new(across, scale.y, across)
        }
        _ => scale,
    }
}

fn evened(scale: DVec3) -> DVec3 {
    DVec3::splat(scale.element_sum() / 3.0)
}

fn is_even(scale: DVec3) -> bool {
    is_same(scale, evened(scale))
}

fn is_same(a: DVec3, b: DVec3) -> bool {
    a.abs_diff_eq(b, TOLERANCE * b.x.abs())
}
