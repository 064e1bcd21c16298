//! NavigationMapper3D: bakes a map and puts it in the world. This file has its properties and signals.

mod baking;
mod extent;
mod job;
mod queries;
mod rebakes;
mod regions;
mod serving;
mod showing;
mod sources;
mod staleness;
mod state;
mod streaming;
mod tactics;
mod ticking;
mod upkeep;
mod voxels;
mod walking;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Node3D};
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use job::Job;
use rebakes::Rebakes;
pub use regions::note_terrain;
use state::{MapHandle, StalenessCheck};
pub use ticking::{cancel_all, physics_tick, tick};
pub use upkeep::vacated_by;
use voxnav_core::bake::Collider;
use voxnav_core::map::Revision;
use voxnav_core::request::SettingsError;

use super::own_resource;
use super::path_preview::PathPreview;
use super::shown_agent::ShownAgent;
use crate::baking::{AutoBake, BakeDriver};
use crate::drawing;
use crate::resources::map_data::NavigationMapData;
use crate::resources::own_settings;
use crate::resources::path_settings::NavPathSettings;
use crate::server::{self, Registry};
use crate::support::node_ref::NodeRef;
use crate::support::threads;
use crate::support::validate::Validator;

/// The mappers that have been in the tree or were asked for a path, until they are freed.
pub const MAPPERS: Registry<NavigationMapper3D> = Registry::new("NavigationMapper3D");

const CHECK: Validator = Validator("NavigationMapper3D");

/// Bakes a level's colliders into voxels, and finds paths through them.
///
/// Press Bake, or let it bake when the game starts. Its volume covers the level unless you size it in [member data]. The map is
/// anchored to the mapper's parent: moving the mapper leaves the map where it was baked, and moving,
/// turning or instancing the whole level carries the map along.
///
/// Its queries answer at once. To spread searches over frames, use a [Navigator3D] or a [NavPathSolver].
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct NavigationMapper3D {
    base: Base<Node3D>,

    /// The kind of agent for which the map is drawn: one of the [code]PREVIEW_[/code] constants. It changes no path of
    /// the game. While a [Navigator3D] or its body is selected in the editor, the map is drawn for that agent instead.
    #[var(set, hint = ENUM, hint_string = "Automatic,Walker,Flyer", usage_flags = [DEFAULT])]
    preview_agent: i64,

    /// The radius of the agent for which the map is drawn, unless [member preview_agent] is [constant PREVIEW_AUTOMATIC].
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    preview_radius: f64,

    /// The height of the walker for which the map is drawn, if [member preview_agent] is [constant PREVIEW_WALKER].
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    preview_height: f64,

    /// If on, the editor draws a path from [member test_path_start] to [member test_path_end], or says why there
    /// is none. The toolbar's Test Path button switches it.
    #[export]
    test_path: bool,

    /// Where the editor's test path starts, relative to the mapper. You can drag this point in the 3D view.
    #[export]
    #[var(set)]
    test_path_start: Vector3,

    /// Where the editor's test path ends, relative to the mapper. You can drag this point in the 3D view.
    #[export]
    #[var(set)]
    test_path_end: Vector3,

    /// The bake's settings, and the baked map. A new mapper has its own. A bake first duplicates
    /// it if another mapper uses it too: in the editor, another mapper of the same scene.
    #[export]
    #[var(set)]
    data: Option<Gd<NavigationMapData>>,

    /// Used by the queries that are given no settings.
    #[export]
    #[var(set)]
    default_settings: Option<Gd<NavPathSettings>>,

    /// Paths continue into the other maps that touch or overlap this one, or that a [NavLink3D] leads to, if their
    /// mappers have this too. Where two overlap, what is solid in either is solid.
    #[export]
    #[var(set)]
    join_maps: bool,

    /// The map has no box. While the game runs, it is baked in tiles round each [NavBakeAnchor3D], and follows the
    /// static colliders as they come, go, move and change. It takes its settings from [member data], and
    /// neither uses nor changes the map and the size there.
    #[export]
    #[var(set)]
    streaming: bool,

    /// Whether to bake when the game starts: [constant BAKE_IF_MISSING], [constant BAKE_NEVER] or
    /// [constant BAKE_ALWAYS].
    #[export_group(name = "Baking")]
    #[var(set, hint = ENUM, hint_string = "If Missing,Never,Always", usage_flags = [DEFAULT])]
    auto_bake: i64,

    /// Fit the volume to the colliders before each bake, as [method fit_to_colliders] does.
    #[export]
    auto_fit: bool,

    /// How far under the feet [method pick] still takes a floor of the building that they are in.
    #[export_group(name = "Picking")]
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    pick_max_below_feet: f64,

    /// Draw the blocked voxels, in red. A map with very many is drawn in cubes of 8 voxels: use a slice to see it all.
    #[export_group(name = "Debug")]
    #[export]
    show_blocked: bool,

    /// Draws where the agent of [member preview_agent] can go. Each island has its own colour, and each gap that is too
    /// narrow has a red mark with its width.
    #[export]
    show_travelable: bool,

    /// The grid that [member show_travelable] and [member test_node] show: a [code]GRID_[/code] constant of [NavPathSettings].
    #[var(set, hint = ENUM, hint_string = "Normal,Hybrid,Low LOD,Surface", usage_flags = [DEFAULT])]
    show_grid_type: i64,

    /// Draw the bake's drops in orange, and its jumps in blue.
    #[export]
    show_links: bool,

    /// Draw the voxel that [member test_node] is in, its coarse cell and that cell's crossings.
    #[export]
    show_test_position: bool,

    /// The node that [member show_test_position] follows.
    #[export]
    #[var(get, set)]
    test_node: PhantomVar<Option<Gd<Node3D>>>,

    /// Draw only a slice of the voxels, across the map's x (1), y (2) or z (3). 0 draws all.
    #[var(set, hint = ENUM, hint_string = "Off,X,Y,Z", usage_flags = [DEFAULT])]
    slice_axis: i64,

    /// Where the slice is, from 0 at the map's low side to 1 at its high one.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    slice_position: f64,

    /// The layers of voxels in the slice.
    #[export(range = (1.0, 64.0, 1.0, or_greater))]
    #[var(set)]
    slice_thickness: i64,

    /// Draw it in the running game too. The editor's Debug > Visible Navigation does so for all nodes.
    #[export]
    #[var(set)]
    debug_enabled: bool,

    tested: NodeRef<Node3D>,
    preview: PathPreview,
    /// The agent for which the map was last drawn.
    shown_agent: Option<ShownAgent>,
    staleness_check: StalenessCheck,
    /// The revision counter of `data`. Holding it shows `data` that this mapper uses it.
    data_use: Option<Arc<AtomicU64>>,
    /// Geometry that has no collider, in the space of the mapper's parent, so that it moves with the level.
    sources: Vec<Collider>,
    bakes: BakeDriver<Job>,
    rebakes: Rebakes,
    upkeep: upkeep::Upkeep,
    stream: Option<Box<streaming::Streaming>>,
    map: MapHandle,
    /// The bake that `map_changed` last announced.
    announced: Option<Revision>,
}

#[godot_api]
impl INode3D for NavigationMapper3D {
    fn init(base: Base<Node3D>) -> Self {
        let mut mapper = Self {
            base,
            preview_agent: Self::PREVIEW_AUTOMATIC,
            preview_radius: 0.5,
            preview_height: 1.8,
            test_path: false,
            test_path_start: Vector3::ZERO,
            test_path_end: Vector3::ZERO,
            preview: PathPreview::default(),
            shown_agent: None,
            data: None,
            default_settings: None,
            join_maps: true,
            streaming: false,
            auto_bake: Self::BAKE_IF_MISSING,
            auto_fit: false,
            pick_max_below_feet: 2.0,
            show_blocked: false,
            show_travelable: true,
            show_grid_type: 1,
            show_links: true,
            show_test_position: true,
            test_node: PhantomVar::default(),
            slice_axis: 0,
            slice_position: 0.5,
            slice_thickness: 1,
            debug_enabled: false,
            tested: NodeRef::NONE,
            staleness_check: StalenessCheck::default(),
            data_use: None,
            sources: Vec::new(),
            bakes: BakeDriver::default(),
            rebakes: Rebakes::default(),
            upkeep: upkeep::Upkeep::default(),
            stream: None,
            map: MapHandle::default(),
            announced: None,
        };
        mapper.use_data(Some(NavigationMapData::new_gd()));
        mapper
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings().iter().map(GString::from).collect()
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        own_resource::hide_from_defaults(property, "data");
        own_settings::prepare_for_copy(property, "default_settings", &self.default_settings);
    }

    // A script's own `_enter_tree` would replace the virtual method, but not this.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                self.bakes.enter_tree();
                self.map.outdate();
                self.note_anchor();
                MAPPERS.add(self.base().instance_id());
                drawing::register(&self.to_gd().upcast(), self.debug_enabled);
            }
            Node3DNotification::EXIT_TREE => {
                self.stream.iter_mut().for_each(|it| it.was_away = true);
                self.map.outdate();
                drawing::unregister(&self.to_gd().upcast());
            }
            Node3DNotification::PREDELETE => self.unregister(),
            _ => {}
        }
    }
}

#[godot_api]
impl NavigationMapper3D {
    /// Bake when the game starts if [member data] holds no map. A saved map is compared with the level instead, and
    /// gets the colliders that it lacks. Static colliders that enter the tree later are added to either.
    #[constant]
    const BAKE_IF_MISSING: i64 = AutoBake::IF_MISSING;

    /// Bake only when [method bake] is called.
    #[constant]
    const BAKE_NEVER: i64 = AutoBake::NEVER;

    /// Bake whenever the game starts. A saved map serves until the new one is ready. Static colliders that enter the
    /// tree later are added.
    #[constant]
    const BAKE_ALWAYS: i64 = AutoBake::ALWAYS;

    /// The map is drawn for the agent of [member default_settings]. Without those, it is drawn for the scene's first walker,
    /// else its first flyer, else a walker of the default size.
    #[constant]
    pub const PREVIEW_AUTOMATIC: i64 = 0;

    /// The map is drawn for a walker of [member preview_radius] and [member preview_height].
    #[constant]
    pub const PREVIEW_WALKER: i64 = 1;

    /// The map is drawn for a flyer of [member preview_radius].
    #[constant]
    pub const PREVIEW_FLYER: i64 = 2;

    /// A coarse cell in which the agent fits everywhere. See [method get_voxel_info].
    #[constant]
    const CELL_FREE: i64 = 0;

    /// A coarse cell in which it fits somewhere.
    #[constant]
    const CELL_MIXED: i64 = 1;

    /// A coarse cell in which it fits nowhere.
    #[constant]
    const CELL_SOLID: i64 = 2;

    /// How far the bake is, from 0 to 1.
    #[signal]
    fn bake_progress(ratio: f64);

    /// A bake has ended: with [code]OK[/code], with [code]ERR_SKIP[/code] if it was cancelled, or with
    /// another error that [method get_bake_message] explains.
    #[signal]
    fn bake_finished(error: Error);

    /// The map changed within this box, which is in global coordinates. All the edits, obstacles
    /// and region rebakes of a frame give one signal.
    #[signal]
    fn map_changed(aabb: Aabb);

    /// A call of [method rebake_region] has ended, and queries see its result. Each call that
    /// returned [code]OK[/code] gives one, with the box that it was given, also if the rebake failed
    /// or the mapper is being freed. [signal map_changed] follows.
    #[signal]
    fn region_rebaked(aabb: Aabb);

    /// An end of a search on this map was outside it, and was moved into it.
    #[signal]
    fn boundary_violated(original: Vector3, clamped: Vector3);

    #[func]
    fn set_data(&mut self, data: Option<Gd<NavigationMapData>>) {
        if !threads::require_access(self, "NavigationMapper3D.data") {
            return;
        }
        if self.data != data {
            self.stop_job("the mapper was given other data");
            self.use_data(data);
            if self.stream.is_some() {
                self.end_stream();
                self.bakes.start_over();
            }
        }
    }

    #[func]
    fn set_join_maps(&mut self, joins: bool) {
        self.join_maps = joins;
        self.map.outdate();
    }

    #[func]
    fn set_streaming(&mut self, streams: bool) {
        if self.streaming != streams
            && threads::require_access(self, "NavigationMapper3D.streaming")
        {
            self.stop_job("streaming was switched");
            self.end_stream();
            (self.streaming, self.upkeep, self.map.inputs) =
                (streams, upkeep::Upkeep::default(), None);
            self.bakes.start_over();
            self.map.outdate();
            self.base_mut().update_configuration_warnings();
        }
    }

    #[func]
    fn set_pick_max_below_feet(&mut self, value: f64) {
        if CHECK.is_amount("pick_max_below_feet", value) {
            self.pick_max_below_feet = value;
        }
    }

    #[func]
    fn set_default_settings(&mut self, settings: Option<Gd<NavPathSettings>>) {
        let own = own_settings::for_instance(&self.base(), settings);
        self.default_settings = own;
        server::outdate_maps();
    }

    #[func]
    fn set_debug_enabled(&mut self, enabled: bool) {
        self.debug_enabled = enabled;
        drawing::register(&self.to_gd().upcast(), enabled);
    }

    #[func]
    fn set_preview_agent(&mut self, value: i64) {
        if CHECK.is_within("preview_agent", value as f64, 0.0, 2.0) {
            self.preview_agent = value;
        }
    }

    #[func]
    fn set_preview_radius(&mut self, value: f64) {
        if CHECK.is_amount("preview_radius", value) {
            self.preview_radius = value;
        }
    }

    #[func]
    fn set_preview_height(&mut self, value: f64) {
        if CHECK.is_amount("preview_height", value) {
            self.preview_height = value;
        }
    }

    #[func]
    fn set_test_path_start(&mut self, value: Vector3) {
        if CHECK.is_position("test_path_start", value) {
            self.test_path_start = value;
        }
    }

    #[func]
    fn set_test_path_end(&mut self, value: Vector3) {
        if CHECK.is_position("test_path_end", value) {
            self.test_path_end = value;
        }
    }

    #[func]
    fn set_show_grid_type(&mut self, value: i64) {
        if CHECK.is_within("show_grid_type", value as f64, 0.0, 3.0) {
            self.show_grid_type = value;
        }
    }

    #[func]
    fn set_slice_axis(&mut self, value: i64) {
        if CHECK.is_within("slice_axis", value as f64, 0.0, 3.0) {
            self.slice_axis = value;
        }
    }

    #[func]
    fn set_slice_position(&mut self, value: f64) {
        if CHECK.is_within("slice_position", value, 0.0, 1.0) {
            self.slice_position = value;
        }
    }

    #[func]
    fn set_slice_thickness(&mut self, value: i64) {
        if CHECK.is_within("slice_thickness", value as f64, 1.0, SettingsError::LONGEST) {
            self.slice_thickness = value;
        }
    }

    #[func]
    fn get_test_node(&self) -> Option<Gd<Node3D>> {
        self.tested.get()
    }

    #[func]
    fn set_test_node(&mut self, node: Option<Gd<Node3D>>) {
        self.tested.set(node.as_ref());
    }

    #[func]
    fn set_auto_bake(&mut self, mode: i64) {
        if AutoBake::is_valid(CHECK.0, mode) {
            self.auto_bake = mode;
        }
    }
}

impl NavigationMapper3D {
    fn use_data(&mut self, data: Option<Gd<NavigationMapData>>) {
        self.data_use = data.as_ref().map(|data| data.bind().revision().clone());
        self.data = data;
        self.map.outdate();
    }
}
