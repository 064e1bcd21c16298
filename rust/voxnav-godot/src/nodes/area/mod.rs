//! NavArea3D: water, a road, a gate or a danger. This file has its properties.

mod gathering;
mod names;

use std::sync::Arc;

pub use gathering::gather_all;
use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Node3D};
use godot::prelude::*;
pub use names::{unknown_names, warn_of_unknown_names};
use voxnav_core::area::{AreaName, AreaParams, AreaShape};
use voxnav_core::world::AreaKey;

use super::parent_shapes::Source;
use crate::drawing;
use crate::server::{self, Registry};
use crate::support::validate::Validator;
use crate::support::{convert, threads};

const CHECK: Validator = Validator("NavArea3D");
const IN_WORLD: Registry<NavArea3D> = Registry::new("NavArea3D");

/// A named volume that costs more or less to cross, or that is closed to some agents.
///
/// Use an area for mud, a road, a gate for one team, or the water that fish stay in. An area needs no bake, and you can
/// move or disable it while the game runs.
///
/// A flyer is inside an area when its centre is inside. A walker is inside when any point from its feet to its head is
/// inside. A closed area acts as a wall. See also [member NavPathSettings.area_costs] and
/// [member NavPathSettings.confine_to_areas].
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct NavArea3D {
    base: Base<Node3D>,

    /// The name that settings and signals use for this area. Several areas can share a name. Areas with the same name
    /// are drawn in the same colour.
    #[export]
    #[var(set)]
    area_name: StringName,
    /// The size of the area's box in metres, centred on this node. If the size is zero, the area uses its parent's
    /// collision shapes instead, which must be convex. The parent can be an [Area3D].
    #[export]
    #[var(set)]
    size: Vector3,
    /// If [code]false[/code], the area has no effect.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,
    /// The navigation layers that may enter this area. The area is closed to an agent that has none of these layers in
    /// its [member NavPathSettings.navigation_layers].
    #[export(flags_3d_navigation)]
    #[var(set)]
    #[init(val = 1)]
    navigation_layers: i64,
    /// The cost of each metre inside the area. A normal metre costs 1, so paths prefer an area with a lower cost and
    /// avoid an area with a higher cost. Values under 0.01 count as 0.01. [constant @GDScript.INF] closes the area.
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    travel_cost: f64,
    /// The extra cost of entering the area, in metres. Moving between two areas with the same name has no extra cost.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    enter_cost: f64,
    /// The priority of this area where areas overlap. Only the areas with the highest priority count. Among those
    /// areas, a closed or costly area wins over a cheap area.
    #[export]
    #[var(set)]
    priority: i64,

    #[init(val = AreaName::new(""))]
    name: AreaName,
    /// What `shape` was read from. `None` if it must be read again.
    source: Option<Source>,
    shape: Arc<AreaShape>,
    /// Why it has no shape.
    problem: Option<String>,
    /// `None` unless the area is in a world.
    key: Option<AreaKey>,
}

#[godot_api]
impl INode3D for NavArea3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => drawing::register(&self.to_gd().upcast(), false),
            Node3DNotification::EXIT_TREE => drawing::unregister(&self.to_gd().upcast()),
            Node3DNotification::ENTER_WORLD => {
                IN_WORLD.add(self.base().instance_id());
                self.key = Some(server::with(|state| state.world.maps_mut().add_area()));
                server::links_changed();
            }
            Node3DNotification::EXIT_WORLD => {
                IN_WORLD.remove(self.base().instance_id());
                if let Some(key) = self.key.take() {
                    server::with(|state| state.world.maps_mut().remove_area(key));
                }
                self.source = None;
                server::links_changed();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings().iter().map(GString::from).collect()
    }
}

#[godot_api]
impl NavArea3D {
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
        if threads::require_access(self, "NavArea3D.set_navigation_layer_value()") {
            self.set_navigation_layers(CHECK.with_layer(
                self.navigation_layers,
                layer_number,
                value,
            ));
        }
    }

    #[func]
    fn set_area_name(&mut self, name: StringName) {
        self.change("area_name", |this| &mut this.area_name, name);
        self.name = AreaName::new(&self.area_name.to_string());
    }

    #[func]
    fn set_size(&mut self, size: Vector3) {
        if CHECK.is_size("size", size) && self.change("size", |this| &mut this.size, size) {
            self.source = None;
        }
    }

    #[func]
    fn set_enabled(&mut self, value: bool) {
        self.change("enabled", |this| &mut this.enabled, value);
    }

    #[func]
    fn set_navigation_layers(&mut self, layers: i64) {
        let layers = convert::layers(layers);
        self.change(
            "navigation_layers",
            |this| &mut this.navigation_layers,
            layers,
        );
    }

    #[func]
    fn set_travel_cost(&mut self, value: f64) {
        if value == f64::INFINITY || CHECK.is_amount("travel_cost", value) {
            self.change("travel_cost", |this| &mut this.travel_cost, value);
        }
    }

    #[func]
    fn set_enter_cost(&mut self, value: f64) {
        if CHECK.is_amount("enter_cost", value) {
            self.change("enter_cost", |this| &mut this.enter_cost, value);
        }
    }

    #[func]
    fn set_priority(&mut self, value: i64) {
        if CHECK.is_within("priority", value as f64, -2e9, 2e9) {
            self.change("priority", |this| &mut this.priority, value);
        }
    }
}

impl NavArea3D {
    /// Returns whether the field has changed.
    fn change<T: PartialEq>(
        &mut self,
        name: &str,
        field: fn(&mut Self) -> &mut T,
        value: T,
    ) -> bool {
        let is_new = *field(self) != value
            && threads::require_access(self, format_args!("NavArea3D.{name}"));
        if is_new {
            *field(self) = value;
            server::links_changed();
        }
        is_new
    }

    fn params(&self) -> AreaParams {
        AreaParams {
            name: self.name.clone(),
            layers: self.navigation_layers as u32,
            travel_cost: self.travel_cost as f32,
            enter_cost: self.enter_cost as f32,
            priority: self.priority as i32,
        }
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        let is_idle = self.params() == AreaParams::default();
        let idle = "This area changes nothing. Give the area an area_name, a cost or different navigation_layers.";
        self.problem
            .iter()
            .cloned()
            .chain(is_idle.then(|| idle.into()))
            .collect()
    }
}
