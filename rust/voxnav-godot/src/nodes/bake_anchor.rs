//! NavBakeAnchor3D: where a streaming mapper bakes.

use std::f32::consts::TAU;

use glam::{DAffine3, Vec2, Vec3Swizzles};
use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Node3D};
use godot::prelude::*;
use voxnav_core::debug::{DebugColor, DebugMesh};
use voxnav_core::request::SettingsError;
use voxnav_core::tiled::Anchor;
use voxnav_core::world::SceneId;

use crate::drawing::{self, DebugDraw};
use crate::server::Registry;
use crate::support::convert;
use crate::support::validate::{self, Validator};

const CHECK: Validator = Validator("NavBakeAnchor3D");
const IN_WORLD: Registry<NavBakeAnchor3D> = Registry::new("NavBakeAnchor3D");

/// Marks the place around which a streaming mapper bakes the land.
///
/// Every [NavigationMapper3D] with [member NavigationMapper3D.streaming] on bakes the land around each anchor. Add an
/// anchor as a child of the player or the camera. An agent that travels farther away than [member radius] needs its own
/// anchor.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct NavBakeAnchor3D {
    base: Base<Node3D>,

    /// The distance around this node within which the land is baked, in metres. The range is from 1 m to 1024
    /// voxels, which is 256 m with the default voxel size. A mapper bakes at most 1024 voxels to each side, and at most
    /// 320 voxels up and down.
    #[export(range = (1.0, 256.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 64.0)]
    radius: f64,

    /// If [code]false[/code], mappers ignore this anchor, and drop the tiles that no other anchor needs.
    #[export]
    #[init(val = true)]
    enabled: bool,
}

#[godot_api]
impl INode3D for NavBakeAnchor3D {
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
impl NavBakeAnchor3D {
    #[func]
    fn set_radius(&mut self, radius: f64) {
        if CHECK.is_within("radius", radius, 1.0, SettingsError::LONGEST) {
            self.radius = radius;
        }
    }
}

impl NavBakeAnchor3D {
    pub(crate) fn draw(&self, draw: &mut DebugDraw) {
        const STEPS: u8 = 64;
        let (mut mesh, radius) = (DebugMesh::default(), self.radius as f32);
        let color = if self.enabled {
            DebugColor::VOLUME
        } else {
            DebugColor::OFF
        };
        let on_ring = |step: u8| {
            (Vec2::from_angle(TAU * f32::from(step) / f32::from(STEPS)) * radius)
                .extend(0.0)
                .xzy()
        };
        (0..STEPS)
            .for_each(|step| mesh.beam(on_ring(step), on_ring(step + 1), radius / 200.0, color));
        let centre = convert::global_transform(&self.to_gd().upcast()).origin;
        draw.draw(
            "ring",
            DAffine3::from_translation(convert::vec3(centre).as_dvec3()),
            mesh,
        );
    }
}

/// The anchors of a scene that are enabled.
pub fn all_in(scene: Option<SceneId>) -> Vec<Anchor> {
    let here = IN_WORLD
        .nodes()
        .filter(|node| scene.is_some() && convert::scene_of(node) == scene);
    here.filter_map(|node| {
        let (position, anchor) = (node.get_global_position(), node.bind());
        (anchor.enabled && validate::is_position(position)).then(|| Anchor {
            position: convert::vec3(position).as_dvec3(),
            radius: anchor.radius,
        })
    })
    .collect()
}
