//! NavRoof3D: the space under a roof, for picking.

use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Node3D};
use godot::prelude::*;
use voxnav_core::bake::Bounds;
use voxnav_core::debug::{DebugColor, DebugMesh};
use voxnav_core::pick::Roof;
use voxnav_core::world::SceneId;

use crate::drawing::{self, DebugDraw};
use crate::server::Registry;
use crate::support::validate::Validator;
use crate::support::{convert, threads};

const CHECK: Validator = Validator("NavRoof3D");

const IN_WORLD: Registry<NavRoof3D> = Registry::new("NavRoof3D");

/// Marks the space under a roof, for [method NavigationMapper3D.pick].
///
/// Make the box reach from the building's lowest floor up to its roof. If the walker is outside, a click on the
/// building then reaches the ground behind the building. If the walker is inside, a click stays on the walker's storey.
/// A roof doesn't affect paths.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct NavRoof3D {
    base: Base<Node3D>,
    /// The size of the box in metres, centred on this node.
    #[export]
    #[var(set)]
    #[init(val = Vector3::new(10.0, 4.0, 10.0))]
    size: Vector3,
}

#[godot_api]
impl INode3D for NavRoof3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => drawing::register(&self.to_gd().upcast(), false),
            Node3DNotification::EXIT_TREE => drawing::unregister(&self.to_gd().upcast()),
            Node3DNotification::ENTER_WORLD => IN_WORLD.add(self.base().instance_id()),
            Node3DNotification::EXIT_WORLD => IN_WORLD.remove(self.base().instance_id()),
            _ => {}
        }
    }
}

#[godot_api]
impl NavRoof3D {
    /// Returns [code]true[/code] if feet at the global [param position] are under the roof. Feet at the height of the
    /// box's bottom count as under the roof. Feet on top of the box don't.
    #[func]
    fn covers(&self, position: Vector3) -> bool {
        if !threads::require_access(self, "NavRoof3D.covers()") {
            return false;
        }
        self.plain().covers(convert::world_point(position))
    }

    #[func]
    fn set_size(&mut self, size: Vector3) {
        if CHECK.is_size("size", size) {
            self.size = size;
        }
    }
}

impl NavRoof3D {
    pub(crate) fn draw(&self, draw: &mut DebugDraw) {
        let (mut mesh, half) = (
            DebugMesh::default(),
            convert::vec3(self.size).as_dvec3() / 2.0,
        );
        mesh.solid(
            Bounds::new(-half, half),
            glam::DAffine3::IDENTITY,
            DebugColor::ROOF,
        );
        draw.draw("box", self.plain().world_from_box, mesh);
    }

    fn plain(&self) -> Roof {
        Roof {
            owner: convert::owner(self.base().instance_id()),
            world_from_box: convert::affine(convert::global_transform(&self.to_gd().upcast())),
            size: convert::vec3(self.size),
        }
    }
}

pub fn all_in(scene: Option<SceneId>) -> Vec<Roof> {
    let here = IN_WORLD
        .nodes()
        .filter(|roof| scene.is_some() && convert::scene_of(roof) == scene);
    here.map(|roof| roof.bind().plain()).collect()
}
