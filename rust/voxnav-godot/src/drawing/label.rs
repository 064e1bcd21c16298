//! Shows a debug mesh's text.

use godot::classes::base_material_3d::BillboardMode;
use godot::classes::label_3d::DrawFlags;
use godot::classes::rendering_server::VisibilityRangeFadeMode;
use godot::classes::text_server::AutowrapMode;
use godot::classes::{Label3D, RenderingServer};
use godot::global::VerticalAlignment;
use godot::prelude::*;
use voxnav_core::debug::Label;

use super::instance::Instance;
use crate::support::convert;

/// Text shows through walls. So if a mesh has more than a few labels, they are drawn only this many metres from the
/// camera.
const RANGE: f32 = 30.0;
const FEW: usize = 4;

/// The node only makes the mesh, and is never in the tree, where the user's scripts and the editor would find it.
pub(super) struct ShownLabel {
    node: Gd<Label3D>,
    instance: Instance,
    at: Vector3,
}

impl ShownLabel {
    /// `count` is the number of its mesh's labels.
    pub fn new(Label { at, text, color }: &Label, count: usize) -> Self {
        let (mut node, [r, g, b, a]) = (Label3D::new_alloc(), color.0);
        node.set_text(text);
        node.set_modulate(Color::from_rgba(r, g, b, a));
        node.set_billboard_mode(BillboardMode::ENABLED);
        node.set_draw_flag(DrawFlags::FIXED_SIZE, true);
        node.set_draw_flag(DrawFlags::DISABLE_DEPTH_TEST, true);
        node.set_pixel_size(0.0009);
        node.set_vertical_alignment(VerticalAlignment::BOTTOM);
        node.set_offset(Vector2::new(0.0, 16.0));
        node.set_autowrap_mode(AutowrapMode::WORD);
        node.set_width(700.0);
        node.set_render_priority(3);
        node.set_outline_render_priority(2);
        let (instance, mut server) = (Instance::new(), RenderingServer::singleton());
        server.instance_set_base(instance.rid, node.get_base());
        let fade = VisibilityRangeFadeMode::DISABLED;
        if count > FEW {
            server.instance_geometry_set_visibility_range(instance.rid, 0.0, RANGE, 0.0, 0.0, fade);
        }
        let at = convert::vector(*at);
        Self { node, instance, at }
    }

    /// `transform` is that of the label's mesh.
    pub fn place(&mut self, scenario: Rid, transform: Transform3D) {
        self.instance.place(
            scenario,
            Transform3D::new(Basis::IDENTITY, transform * self.at),
        );
    }
}

impl Drop for ShownLabel {
    fn drop(&mut self) {
        self.node.clone().free();
    }
}
