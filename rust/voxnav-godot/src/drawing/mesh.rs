//! Turns the core's debug mesh into one of the engine's.

use glam::Vec3;
use godot::classes::base_material_3d::{Flags, ShadingMode, Transparency};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Material, Shader, ShaderMaterial, StandardMaterial3D};
use godot::prelude::*;
use voxnav_core::debug::{DebugColor, DebugMesh, Face};

use crate::support::convert;

pub(super) struct Materials {
    lines: Gd<Material>,
    faces: Gd<Material>,
}

#[derive(Default)]
struct Vertices {
    points: Vec<Vector3>,
    colors: Vec<Color>,
}

impl Vertices {
    fn add(&mut self, points: &[Vec3], DebugColor([r, g, b, a]): DebugColor) {
        self.points
            .extend(points.iter().copied().map(convert::vector));
        self.colors
            .resize(self.points.len(), Color::from_rgba(r, g, b, a.min(1.0)));
    }

    fn add_to(
        self,
        mesh: &mut Gd<ArrayMesh>,
        (primitive, material): (PrimitiveType, &Gd<Material>),
        more: &[(ArrayType, Variant)],
    ) {
        if self.points.is_empty() || !self.points.iter().all(|point| point.is_finite()) {
            return;
        }
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        let own = [
            (
                ArrayType::VERTEX,
                PackedVector3Array::from(self.points).to_variant(),
            ),
            (
                ArrayType::COLOR,
                PackedColorArray::from(self.colors).to_variant(),
            ),
        ];
        own.iter()
            .chain(more)
            .for_each(|(slot, array)| arrays.set(slot.ord() as usize, array));
        let surface = mesh.get_surface_count();
        mesh.add_surface_from_arrays(primitive, &arrays);
        mesh.surface_set_material(surface, material);
    }
}

impl Materials {
    /// Materials with a higher `priority` are drawn over those with a lower one.
    pub fn new(priority: i32) -> Self {
        let mut lines = StandardMaterial3D::new_gd();
        lines.set_shading_mode(ShadingMode::UNSHADED);
        lines.set_transparency(Transparency::ALPHA);
        [
            Flags::ALBEDO_FROM_VERTEX_COLOR,
            Flags::SRGB_VERTEX_COLOR,
            Flags::DISABLE_FOG,
        ]
        .into_iter()
        .for_each(|flag| lines.set_flag(flag, true));
        let (mut shader, mut faces) = (Shader::new_gd(), ShaderMaterial::new_gd());
        shader.set_code(include_str!("faces.gdshader"));
        faces.set_shader(&shader);
        faces.set_render_priority(priority);
        lines.set_render_priority(priority);
        Self {
            lines: lines.upcast(),
            faces: faces.upcast(),
        }
    }

    pub fn mesh(&self, debug_mesh: &DebugMesh) -> Gd<ArrayMesh> {
        let (mut mesh, mut lines, mut faces) = (
            ArrayMesh::new_gd(),
            Vertices::default(),
            Vertices::default(),
        );
        debug_mesh
            .lines
            .iter()
            .for_each(|(ends, color)| lines.add(ends, *color));
        let (mut grid, mut indices) = (Vec::new(), Vec::new());
        for &Face {
            corner,
            sides: [u, v],
            grid: [low, high],
            color,
        } in &debug_mesh.faces
        {
            indices.extend([0, 1, 2, 0, 2, 3].map(|offset| faces.points.len() as i32 + offset));
            faces.add(&[corner, corner + u, corner + u + v, corner + v], color);
            grid.extend(
                [
                    (low.x, low.y),
                    (high.x, low.y),
                    (high.x, high.y),
                    (low.x, high.y),
                ]
                .map(|corner| convert::vector2(corner.into())),
            );
        }
        for (corners, color) in &debug_mesh.triangles {
            indices.extend([0, 1, 2].map(|offset| faces.points.len() as i32 + offset));
            faces.add(corners, *color);
            grid.extend([Vector2::splat(0.5); 3]);
        }
        let more = [
            (
                ArrayType::TEX_UV,
                PackedVector2Array::from(grid).to_variant(),
            ),
            (
                ArrayType::INDEX,
                PackedInt32Array::from(indices).to_variant(),
            ),
        ];
        faces.add_to(&mut mesh, (PrimitiveType::TRIANGLES, &self.faces), &more);
        lines.add_to(&mut mesh, (PrimitiveType::LINES, &self.lines), &[]);
        mesh
    }
}
