//! The points of a node that can be dragged, and what dragging them does.

use godot::classes::Camera3D;
use godot::prelude::*;

use super::snapshot::{data_of, own_data};
use super::test_path;
use crate::nodes::navigator::Navigator3D;

/// Handles move in steps of this many metres.
const SNAP: real = 0.05;

#[derive(Clone, Copy)]
enum Grip {
    /// A side of the box that is centred on the node. The opposite side stays where it is.
    Side { axis: usize, sign: real },
    /// A far side of a height grid.
    Edge { axis: usize },
    /// A property that is a position.
    Point { is_global: bool },
    /// An end of a mapper's test path. It is put on the surface under the mouse, if there is one.
    OnSurface,
}

pub(super) struct Handle {
    /// The property that the handle changes.
    pub name: &'static str,
    /// In the node's space.
    pub position: Vector3,
    grip: Grip,
}

fn unit(axis: usize) -> Vector3 {
    [Vector3::RIGHT, Vector3::UP, Vector3::BACK][axis]
}

/// The object that holds the node's `size` property.
fn sized(node: &Gd<Node3D>) -> Gd<Object> {
    data_of(node).map_or_else(|| node.clone().upcast(), Gd::upcast)
}

/// The space in which a node's size is measured. A mapper's volume ignores the node's scale, and a
/// height grid ignores its rotation.
fn frame(node: &Gd<Node3D>) -> Transform3D {
    let own = node.get_global_transform();
    match () {
        () if node.is_class("NavHeightMapper3D") => Transform3D::new(Basis::IDENTITY, own.origin),
        () if node.is_class("NavigationMapper3D") => own.orthonormalized(),
        () => own,
    }
}

pub(super) fn of(node: &Gd<Node3D>) -> Vec<Handle> {
    if !node.is_inside_tree() || !node.get_global_basis().determinant().is_normal() {
        return Vec::new();
    }
    let (size, to_local) = (
        sized(node).get("size"),
        node.get_global_transform().affine_inverse(),
    );
    let of_size = |position: Vector3, grip| Handle {
        name: "size",
        position: to_local * (frame(node) * position),
        grip,
    };
    if let Ok(size) = size.try_to::<Vector3>() {
        let sides = (0..3)
            .flat_map(|axis| [(axis, 1.0), (axis, -1.0)])
            .filter(|_| size != Vector3::ZERO);
        let ends = test_path::ENDS.into_iter().filter_map(|name| {
            Some(Handle {
                name,
                position: node.get(name).try_to().ok()?,
                grip: Grip::OnSurface,
            })
        });
        sides
            .map(|(axis, sign)| of_size(unit(axis) * size * sign / 2.0, Grip::Side { axis, sign }))
            .chain(ends.filter(|_| node.get("test_path").booleanize()))
            .collect()
    } else if let Ok(size) = size.try_to::<Vector2>() {
        let size = Vector3::new(size.x, 0.0, size.y);
        [0, 2]
            .map(|axis| of_size((size + unit(axis) * size) / 2.0, Grip::Edge { axis }))
            .into()
    } else if let Ok(navigator) = node.clone().try_cast::<Navigator3D>() {
        Vec::from_iter(navigator.bind().movable_target().map(|target| Handle {
            name: "target_position",
            position: to_local * target,
            grip: Grip::Point { is_global: true },
        }))
    } else {
        let point = |name| {
            Some(Handle {
                name,
                position: node.get(name).try_to().ok()?,
                grip: Grip::Point { is_global: false },
            })
        };
        ["start_position", "end_position"]
            .into_iter()
            .filter_map(point)
            .collect()
    }
}

impl Handle {
    pub fn value(&self, node: &Gd<Node3D>) -> Variant {
        if self.name == "size" {
            sized(node).get("size")
        } else {
            node.get(self.name)
        }
    }

    pub fn drag(&self, node: &mut Gd<Node3D>, camera: &Camera3D, pixel: Vector2) {
        let (eye, ray) = (
            camera.project_ray_origin(pixel),
            camera.project_ray_normal(pixel),
        );
        let (frame, at) = (frame(node), node.get_global_transform() * self.position);
        // The position along an axis of the frame at which the handle's line is nearest to the ray.
        let slide = |axis: usize| {
            let along = frame.basis * unit(axis);
            let across = along - ray * along.dot(ray);
            Some((eye - at).dot(across) / across.length_squared()).filter(|by| by.is_finite())
        };
        let resized = |length: real, by: real| (((length + by) / SNAP).round() * SNAP).max(SNAP);
        // The mouse's point in the plane through the handle that faces the camera.
        let ahead = camera.get_global_basis().col_c();
        let facing = eye + ray * ((at - eye).dot(ahead) / ray.dot(ahead));
        match self.grip {
            Grip::Side { axis, sign } => {
                if let (Some(by), Ok(size)) = (slide(axis), self.value(node).try_to::<Vector3>()) {
                    let growth = unit(axis)
                        * (resized(size.to_array()[axis], by * sign) - size.to_array()[axis]);
                    own_data(node);
                    sized(node).set("size", &(size + growth).to_variant());
                    node.set_global_position(frame * (growth * sign / 2.0));
                }
            }
            Grip::Edge { axis } => {
                if let (Some(by), Ok(size)) = (slide(axis), self.value(node).try_to::<Vector2>()) {
                    let mut size = size.to_array();
                    size[axis / 2] = resized(size[axis / 2], by);
                    node.set("size", &Vector2::from_array(size).to_variant());
                }
            }
            Grip::OnSurface => {
                let point = test_path::place_at(node, camera, pixel).unwrap_or(facing);
                let point = node.to_local(point);
                if point.is_finite() {
                    node.set(self.name, &point.to_variant());
                }
            }
            Grip::Point { is_global } => {
                let point = if is_global {
                    facing
                } else {
                    frame.affine_inverse() * facing
                };
                if point.is_finite() {
                    node.set(self.name, &point.snapped(Vector3::splat(SNAP)).to_variant());
                }
            }
        }
    }
}
