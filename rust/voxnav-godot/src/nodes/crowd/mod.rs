//! NavCrowd3D: thousands of agents with no nodes. This file has its properties.

mod agents;
mod drawing;
mod reading;
mod showing;

use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, MultiMeshInstance3D, Node3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use voxnav_core::crowd::CrowdParams;
use voxnav_core::world::CrowdKey;

use self::drawing::Drawing;
use super::{area, mapper};
use super::{mappers, own_resource};
use crate::resources::own_settings;
use crate::resources::path_settings::NavPathSettings;
use crate::server::{self, Registry};
use crate::support::convert::{self, decimal};
use crate::support::node_ref::NodeRef;
use crate::support::validate::Validator;
use crate::support::{engine, threads};

const CHECK: Validator = Validator("NavCrowd3D");

/// The crowds that are in the tree.
const CROWDS: Registry<NavCrowd3D> = Registry::new("crowds");

/// Call it after the crowds have moved.
pub fn draw_all() {
    for mut node in CROWDS.nodes().filter(|_| !engine::is_editor()) {
        let mut crowd = node.bind_mut();
        let key = crowd.key;
        crowd.drawing.draw(key);
    }
}

/// Moves thousands of walkers or flyers that have no nodes of their own.
///
/// Each agent is only an id, with no collider and no script. The crowd moves its agents in each physics tick, and a
/// [MultiMeshInstance3D] draws them. Agents with the same target share one search.
///
/// ```gdscript
/// crowd.settings.agent_type = NavPathSettings.AGENT_WALKER
/// crowd.multimesh_instance = $Zombies
/// crowd.target_node = player
/// crowd.add_agents(spawn_points)
/// ```
///
/// All positions are global. An agent's position is a walker's feet or a flyer's centre. Moving this node doesn't move
/// the agents.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct NavCrowd3D {
    base: Base<Node3D>,

    /// The speed of the agents, in metres per second. Use [method set_agent_speed] to give one agent a different speed.
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    speed: f64,

    /// The type and size of all agents in this crowd, and the links that they may use. A new crowd has its own
    /// settings. If this is [code]null[/code], the mapper's [member NavigationMapper3D.default_settings] apply. Crowd
    /// agents have no individual paths, so the settings that shape or schedule a path have no effect.
    #[export]
    #[var(set)]
    settings: Option<Gd<NavPathSettings>>,

    /// The [NavigationMapper3D] whose map all agents use. If this is not set, the crowd uses the mapper that contains
    /// the first agent, or otherwise the nearest mapper.
    #[var(get, set, hint = NODE_TYPE, hint_string = "NavigationMapper3D", usage_flags = [DEFAULT])]
    mapper: PhantomVar<Option<Gd<Node3D>>>,

    /// The node that draws the agents. Give its [MultiMesh] a mesh that faces -Z, with the origin at a walker's feet or
    /// a flyer's centre. In each physics tick, the crowd sets the number of instances and their transforms, in the
    /// order of [method get_ids]. Each agent keeps its colour and custom data when that order changes.
    #[export]
    #[var(get, set)]
    multimesh_instance: PhantomVar<Option<Gd<MultiMeshInstance3D>>>,

    /// The number of agents that the crowd adds around this node when the game starts.
    #[export(range = (0.0, 10000.0, 1.0, or_greater))]
    #[var(set)]
    initial_count: i64,

    /// How quickly the agents speed up, turn and slow down, in metres per second squared. An agent stops instantly if
    /// it would hit something.
    #[export_group(name = "Movement")]
    #[export(range = (0.01, 100.0, 0.01, or_greater, suffix = "m/s²"))]
    #[var(set)]
    acceleration: f64,

    /// The global position that the agents go to, unless [method set_agent_target] gave them their own target. If the
    /// level moves, the target moves with the level.
    #[export_group(name = "Target")]
    #[export]
    #[var(get, set)]
    target_position: PhantomVar<Vector3>,

    /// The node that the agents chase. This overrides [member target_position]. If you free the node or clear this
    /// property, the agents stop.
    #[export]
    #[var(get, set)]
    target_node: PhantomVar<Option<Gd<Node3D>>>,

    /// The distance from the target at which an agent stops, in metres, measured along the agent's route. An agent that
    /// finds no room there stops as close as it can.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    target_desired_distance: f64,

    /// If [code]true[/code], the agents avoid each other, other crowds, and every [Navigator3D] that has avoidance on.
    /// The agents always stay clear of walls, even without avoidance.
    #[export_group(name = "Avoidance")]
    #[export]
    #[var(set)]
    avoidance_enabled: bool,

    /// The avoidance layers that this crowd's agents are on. Other agents avoid them if their avoidance mask contains
    /// one of these layers.
    #[export]
    #[var(set, hint = LAYERS_AVOIDANCE)]
    avoidance_layers: i64,

    /// The avoidance layers that this crowd's agents avoid. They ignore an agent that is on none of these layers.
    #[export]
    #[var(set, hint = LAYERS_AVOIDANCE)]
    avoidance_mask: i64,

    /// How strongly a moving agent steers towards the centre of its neighbours, from 0 (not at all) to 1.
    #[export_group(name = "Flocking")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    cohesion: f64,

    /// How strongly a moving agent matches the direction of its neighbours, from 0 (not at all) to 1.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    alignment: f64,

    key: CrowdKey,
    chosen_mapper: NodeRef<Node3D>,
    drawing: Drawing,
    has_started: bool,
}

#[godot_api]
impl INode3D for NavCrowd3D {
    fn init(base: Base<Node3D>) -> Self {
        let (params, settings) = (CrowdParams::default(), Some(NavPathSettings::new_gd()));
        Self {
            key: server::add_crowd(&base.to_init_gd(), settings.clone()),
            base,
            settings,
            mapper: PhantomVar::default(),
            multimesh_instance: PhantomVar::default(),
            initial_count: 0,
            speed: decimal(params.speed),
            acceleration: decimal(params.acceleration),
            target_position: PhantomVar::default(),
            target_node: PhantomVar::default(),
            target_desired_distance: decimal(params.target_desired_distance),
            avoidance_enabled: params.avoids,
            avoidance_layers: params.layers.into(),
            avoidance_mask: params.mask.into(),
            cohesion: decimal(params.cohesion),
            alignment: decimal(params.alignment),
            chosen_mapper: NodeRef::NONE,
            drawing: Drawing::default(),
            has_started: false,
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let multimesh = self.drawing.instance.get().map(|it| it.get_multimesh());
        let warning = match multimesh {
            None => Some(
                "Nothing draws the agents. Add a MultiMeshInstance3D, and set multimesh_instance to it.",
            ),
            Some(Some(it)) if it.get_mesh().is_some() => None,
            Some(_) => Some(
                "The agents have no mesh. Give the MultiMeshInstance3D a MultiMesh, and give the MultiMesh a mesh.",
            ),
        };
        // A crowd's own scene lacks the level's areas.
        let names =
            area::unknown_names(self.settings.as_ref().filter(|_| mapper::MAPPERS.len() > 0));
        warning
            .into_iter()
            .chain(names.iter().map(String::as_str))
            .map(GString::from)
            .collect()
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        own_settings::prepare_for_copy(property, "settings", &self.settings);
        own_resource::hide_from_defaults(property, "settings");
        // Otherwise `duplicate()` of a crowd with no target would send the copy to the origin.
        if property.property_name == "target_position"
            && server::with_crowd_slot(self.key, |slot, _| slot.crowd.target()).is_none()
        {
            property.usage = PropertyUsageFlags::EDITOR;
        }
    }

    // A script's own `_enter_tree` would replace the virtual method, but not this.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                CROWDS.add(self.base().instance_id());
                crate::drawing::register(&self.to_gd().upcast(), false);
                self.publish_place(true);
                self.publish_mapper();
                if !engine::is_editor() && !std::mem::replace(&mut self.has_started, true) {
                    self.add_initial_agents();
                }
            }
            Node3DNotification::EXIT_TREE => {
                CROWDS.remove(self.base().instance_id());
                crate::drawing::unregister(&self.to_gd().upcast());
                self.publish_place(false);
            }
            _ if engine::changes_processing(what.into()) && self.base().is_inside_tree() => {
                self.publish_place(true)
            }
            _ => {}
        }
    }
}

impl NavCrowd3D {
    fn publish_place(&self, is_in_tree: bool) {
        let scene = is_in_tree
            .then(|| convert::scene_of(&self.base()))
            .flatten();
        let is_running = is_in_tree && !engine::is_editor() && self.base().can_process();
        server::with_crowd_slot(self.key, |slot, _| {
            (slot.scene, slot.is_running) = (scene, is_running)
        });
    }

    fn publish_mapper(&self) {
        let map = self.chosen_mapper.get().and_then(mappers::key_of);
        server::with_crowd_slot(self.key, |slot, _| slot.chosen_map = map);
    }

    /// Gives the crowd this node's properties. It reads the settings by itself.
    fn publish(&self) {
        server::with_crowd_slot(self.key, |slot, _| {
            slot.crowd.set_params(CrowdParams {
                settings: slot.crowd.params().settings,
                speed: self.speed as f32,
                acceleration: self.acceleration as f32,
                target_desired_distance: self.target_desired_distance as f32,
                avoids: self.avoidance_enabled,
                layers: self.avoidance_layers as u32,
                mask: self.avoidance_mask as u32,
                cohesion: self.cohesion as f32,
                alignment: self.alignment as f32,
            });
        });
    }

    /// Whether a member may be used from this thread. If not, says so.
    fn allows(&self, member: &str) -> bool {
        threads::require_access(self, format_args!("NavCrowd3D.{member}"))
    }
}

impl Drop for NavCrowd3D {
    fn drop(&mut self) {
        server::remove_crowd(self.key);
    }
}

// After the class, as its signals need a macro that the derive defines.
mod members;
