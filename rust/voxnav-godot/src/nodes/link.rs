//! NavLink3D: a ladder, a lift or a portal.

use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Node3D};
use godot::prelude::*;
use voxnav_core::bake::LinkKind;
use voxnav_core::debug::{DebugColor, DebugMesh};
use voxnav_core::plan::ManualLink;
use voxnav_core::world::LinkKey;

use crate::drawing::{self, DebugDraw};
use crate::server;
use crate::server::Registry;
use crate::support::log::log_error;
use crate::support::validate::Validator;
use crate::support::{convert, threads};
use voxnav_core::links::Traversal;

const CHECK: Validator = Validator("NavLink3D");

const IN_WORLD: Registry<NavLink3D> = Registry::new("NavLink3D");

/// In the order of the class's constants.
const TRAVERSALS: [Traversal; 5] = [
    Traversal::Auto,
    Traversal::Straight,
    Traversal::Jump,
    Traversal::Climb,
    Traversal::Teleport,
];

/// Connects two places for any type of agent, such as the ends of a ladder, a lift or a portal.
///
/// A link works on every map that contains both of its ends. A link can also connect two different maps, if both
/// mappers have [member NavigationMapper3D.join_maps] on. A link needs no bake, and you can move or disable it while
/// the game runs. Like the ends of a path, each end is snapped to a point where the agent fits.
///
/// A [NavFollower3D] crosses the link as set in [member traversal]. To move the agent across with your own script,
/// connect to [signal Navigator3D.link_reached].
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct NavLink3D {
    base: Base<Node3D>,
    /// If [code]false[/code], paths don't use this link. Navigators whose paths used the link search again.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,
    /// If [code]true[/code], agents can cross the link in both directions. If [code]false[/code], they can cross only
    /// from the start to the end.
    #[export]
    #[var(set)]
    #[init(val = true)]
    bidirectional: bool,
    /// The navigation layers that this link is on. An agent may use the link if its
    /// [member NavPathSettings.navigation_layers] contains at least one of these layers.
    #[export(flags_3d_navigation)]
    #[var(set)]
    #[init(val = 1)]
    navigation_layers: i64,
    /// The position of the link's start, relative to this node.
    #[export]
    #[var(set)]
    start_position: Vector3,
    /// The position of the link's end, relative to this node.
    #[export]
    #[var(set)]
    end_position: Vector3,
    /// The extra cost of using this link, in metres. This cost is added to the cost of the link's length.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    enter_cost: f64,
    /// The cost of each metre of the link. A normal metre costs 1. At 0, the link is a portal, and a [NavFollower3D]
    /// crosses it instantly.
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    travel_cost: f64,

    /// How a [NavFollower3D] or an agent of a [NavCrowd3D] crosses this link. Use one of the [code]TRAVERSE_[/code]
    /// constants.
    #[var(set, hint = ENUM, hint_string = "Auto,Straight,Jump,Climb,Teleport", usage_flags = [DEFAULT])]
    traversal: i64,

    /// `None` unless the link is in a world.
    key: Option<LinkKey>,
}

#[godot_api]
impl INode3D for NavLink3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => drawing::register(&self.to_gd().upcast(), false),
            Node3DNotification::EXIT_TREE => drawing::unregister(&self.to_gd().upcast()),
            Node3DNotification::ENTER_WORLD => {
                IN_WORLD.add(self.base().instance_id());
                self.key = Some(server::with(|state| state.world.maps_mut().add_link()));
                self.base_mut().set_notify_transform(true);
            }
            Node3DNotification::EXIT_WORLD => {
                IN_WORLD.remove(self.base().instance_id());
                if let Some(key) = self.key.take() {
                    server::with(|state| state.world.maps_mut().remove_link(key));
                }
            }
            Node3DNotification::TRANSFORM_CHANGED => {}
            _ => return,
        }
        server::links_changed();
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let problem = "This link leads nowhere, because both ends are at the same point. Move its start_position or \
         its end_position.";
        (self.start_position == self.end_position)
            .then(|| GString::from(problem))
            .into_iter()
            .collect()
    }
}

#[godot_api]
impl NavLink3D {
    /// The link is a NavLink3D node.
    #[constant]
    const LINK_MANUAL: i64 = LinkKind::Manual as i64;
    /// The link is a drop from a ledge, made by the bake.
    #[constant]
    const LINK_DROP: i64 = LinkKind::Drop as i64;
    /// The link is a jump across a gap, or a hop up onto a ledge or down from a ledge, made by the bake.
    #[constant]
    const LINK_JUMP: i64 = LinkKind::Jump as i64;

    /// The agent uses the first way that passes through no solid: a straight line, a jump or a climb. The agent is
    /// teleported if none of these is clear, or if [member travel_cost] is 0.
    #[constant]
    const TRAVERSE_AUTO: i64 = 0;

    /// The agent moves in a straight line, as in a lift, and passes through anything in the way.
    #[constant]
    const TRAVERSE_STRAIGHT: i64 = 1;

    /// The agent jumps on the lowest arc that is clear. If no arc is clear, the agent jumps on a low arc and passes
    /// through anything in the way.
    #[constant]
    const TRAVERSE_JUMP: i64 = 2;

    /// The agent moves straight up, then across, then straight down, as on a ladder or over a fence.
    #[constant]
    const TRAVERSE_CLIMB: i64 = 3;

    /// The agent moves to the other end instantly.
    #[constant]
    const TRAVERSE_TELEPORT: i64 = 4;

    /// Returns [member enabled]. This method has the same name as in [NavigationLink3D].
    #[func]
    fn is_enabled(&self) -> bool {
        self.enabled
    }

    /// Returns [member bidirectional]. This method has the same name as in [NavigationLink3D].
    #[func]
    fn is_bidirectional(&self) -> bool {
        self.bidirectional
    }

    /// Returns [code]true[/code] if [member navigation_layers] contains the layer [param layer_number], which is from 1
    /// to 32.
    #[func]
    fn get_navigation_layer_value(&self, layer_number: i64) -> bool {
        CHECK.has_layer(self.navigation_layers, layer_number)
    }

    /// Adds the layer [param layer_number] (from 1 to 32) to [member navigation_layers] if [param value] is
    /// [code]true[/code]. Otherwise, removes the layer.
    #[func]
    fn set_navigation_layer_value(&mut self, layer_number: i64, value: bool) {
        if !threads::require_access(self, "NavLink3D.set_navigation_layer_value()") {
            return;
        }
        self.set_navigation_layers(CHECK.with_layer(self.navigation_layers, layer_number, value));
    }

    /// Returns [member start_position] as a global position.
    #[func]
    fn get_global_start_position(&self) -> Vector3 {
        if !threads::require_access(self, "NavLink3D.get_global_start_position()") {
            return Vector3::ZERO;
        }
        self.frame() * self.start_position
    }

    /// Returns [member end_position] as a global position.
    #[func]
    fn get_global_end_position(&self) -> Vector3 {
        if !threads::require_access(self, "NavLink3D.get_global_end_position()") {
            return Vector3::ZERO;
        }
        self.frame() * self.end_position
    }

    /// Sets [member start_position] from a global position.
    #[func]
    fn set_global_start_position(&mut self, position: Vector3) {
        if !threads::require_access(self, "NavLink3D.set_global_start_position()") {
            return;
        }
        self.set_start_position(self.local(position));
    }

    /// Sets [member end_position] from a global position.
    #[func]
    fn set_global_end_position(&mut self, position: Vector3) {
        if !threads::require_access(self, "NavLink3D.set_global_end_position()") {
            return;
        }
        self.set_end_position(self.local(position));
    }

    #[func]
    fn set_enabled(&mut self, value: bool) {
        self.change("enabled", |this| &mut this.enabled, value);
    }

    #[func]
    fn set_bidirectional(&mut self, value: bool) {
        self.change("bidirectional", |this| &mut this.bidirectional, value);
    }

    #[func]
    fn set_navigation_layers(&mut self, layers: i64) {
        self.change(
            "navigation_layers",
            |this| &mut this.navigation_layers,
            convert::layers(layers),
        );
    }

    #[func]
    fn set_start_position(&mut self, position: Vector3) {
        if CHECK.is_finite("start_position", position) {
            self.change("start_position", |this| &mut this.start_position, position);
        }
    }

    #[func]
    fn set_end_position(&mut self, position: Vector3) {
        if CHECK.is_finite("end_position", position) {
            self.change("end_position", |this| &mut this.end_position, position);
        }
    }

    #[func]
    fn set_traversal(&mut self, value: i64) {
        match value {
            Self::TRAVERSE_AUTO..=Self::TRAVERSE_TELEPORT => {
                self.change("traversal", |this| &mut this.traversal, value)
            }
            _ => log_error!(
                "NavLink3D: traversal can't be {value}: use one of the TRAVERSE_ constants."
            ),
        }
    }

    #[func]
    fn set_enter_cost(&mut self, value: f64) {
        if CHECK.is_amount("enter_cost", value) {
            self.change("enter_cost", |this| &mut this.enter_cost, value);
        }
    }

    #[func]
    fn set_travel_cost(&mut self, value: f64) {
        if CHECK.is_amount("travel_cost", value) {
            self.change("travel_cost", |this| &mut this.travel_cost, value);
        }
    }
}

impl NavLink3D {
    pub(crate) fn draw(&self, draw: &mut DebugDraw) {
        let (mut mesh, [start, end]) = (
            DebugMesh::default(),
            [
                self.get_global_start_position(),
                self.get_global_end_position(),
            ]
            .map(convert::vec3),
        );
        mesh.link(
            (start, end),
            LinkKind::Manual,
            self.bidirectional,
            0.05,
            (!self.enabled).then_some(DebugColor::OFF),
        );
        draw.draw("link", glam::DAffine3::IDENTITY, mesh);
    }

    fn frame(&self) -> Transform3D {
        convert::global_transform(&self.to_gd().upcast())
    }

    fn local(&self, position: Vector3) -> Vector3 {
        convert::vector(
            convert::affine(self.frame())
                .inverse()
                .transform_point3(convert::vec3(position).as_dvec3())
                .as_vec3(),
        )
    }

    fn change<T: PartialEq>(&mut self, name: &str, field: fn(&mut Self) -> &mut T, value: T) {
        if *field(self) != value && threads::require_access(self, format_args!("NavLink3D.{name}"))
        {
            *field(self) = value;
            server::links_changed();
            self.base_mut().update_configuration_warnings();
        }
    }

    fn plain(&self) -> Option<ManualLink> {
        let [start, end] = [
            self.get_global_start_position(),
            self.get_global_end_position(),
        ]
        .map(convert::world_point);
        (self.enabled && start.0.is_finite() && end.0.is_finite()).then(|| ManualLink {
            owner: convert::owner(self.base().instance_id()),
            start,
            end,
            is_two_way: self.bidirectional,
            enter_cost: self.enter_cost as f32,
            travel_cost: self.travel_cost as f32,
            layers: self.navigation_layers as u32,
            traversal: TRAVERSALS[self.traversal as usize],
        })
    }
}

/// Sends each link's current state to the world. A link that moves with its level gets its
/// notification only later in the frame.
pub fn publish_all() {
    for node in IN_WORLD.nodes() {
        let link = node.bind();
        if let Some(key) = link.key {
            let placed = convert::scene_of(&link.base()).zip(link.plain());
            server::with(|state| state.world.maps_mut().set_link(key, placed));
        }
    }
}
