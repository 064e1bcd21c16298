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

/// Bakes a level's colliders into a map of voxels, and finds paths on that map.
///
/// Press Bake, or let the mapper bake when the game starts. The volume covers the whole level, unless you set a size in
/// [member data].
///
/// The map is attached to the mapper's parent. If you move, rotate or instance the whole level, the map follows. If you
/// move only the mapper, the map stays where it was baked.
///
/// The mapper's queries answer immediately. To spread searches over several frames, use a [Navigator3D] or a
/// [NavPathSolver]. Queries take the agent's size from the [NavPathSettings] that you pass, and don't measure a
/// navigator's collision shapes.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct NavigationMapper3D {
    base: Base<Node3D>,

    /// The type of agent for which the editor draws the map. Use one of the [code]PREVIEW_[/code] constants. This has
    /// no effect in the game. While a [Navigator3D] or its body is selected in the editor, the map is drawn for that
    /// agent instead.
    #[var(set, hint = ENUM, hint_string = "Automatic,Walker,Flyer", usage_flags = [DEFAULT])]
    preview_agent: i64,

    /// The radius of the agent for which the map is drawn, in metres. This has no effect if [member preview_agent] is
    /// [constant PREVIEW_AUTOMATIC].
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    preview_radius: f64,

    /// The height of the walker for which the map is drawn, in metres. This is used only if [member preview_agent] is
    /// [constant PREVIEW_WALKER].
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    preview_height: f64,

    /// If [code]true[/code], the editor draws a path from [member test_path_start] to [member test_path_end], or
    /// explains why there is no path, while the mapper is selected.
    /// The Test Path button in the toolbar toggles this property.
    #[export]
    test_path: bool,

    /// The start of the editor's test path, relative to the mapper. You can drag this point in the 3D view.
    #[export]
    #[var(set)]
    test_path_start: Vector3,

    /// The end of the editor's test path, relative to the mapper. You can drag this point in the 3D view.
    #[export]
    #[var(set)]
    test_path_end: Vector3,

    /// The bake settings and the baked map. A new mapper has its own resource. If another mapper shares the resource, a
    /// bake duplicates the resource first. In the editor, only mappers in the same scene count as sharing.
    #[export]
    #[var(set)]
    data: Option<Gd<NavigationMapData>>,

    /// The settings that a query uses if you don't pass any settings to the query.
    #[export]
    #[var(set)]
    default_settings: Option<Gd<NavPathSettings>>,

    /// If [code]true[/code], paths continue into other maps that touch or overlap this map, or that a [NavLink3D] leads
    /// to. The other mappers must also have this property on. Where two maps overlap, anything that is solid in either
    /// map is solid.
    #[export]
    #[var(set)]
    join_maps: bool,

    /// If [code]true[/code], the map has no fixed volume. While the game runs, the mapper bakes tiles around each
    /// [NavBakeAnchor3D]. It updates the tiles when static colliders are added, removed, moved or changed.
    ///
    /// A streaming mapper uses the settings in [member data], but doesn't use or change the size and the baked map in
    /// that resource.
    #[export]
    #[var(set)]
    streaming: bool,

    /// Whether the mapper bakes when the game starts: [constant BAKE_IF_MISSING], [constant BAKE_NEVER] or
    /// [constant BAKE_ALWAYS].
    #[export_group(name = "Baking")]
    #[var(set, hint = ENUM, hint_string = "If Missing,Never,Always", usage_flags = [DEFAULT])]
    auto_bake: i64,

    /// If [code]true[/code], the mapper calls [method fit_to_colliders] before each bake.
    #[export]
    auto_fit: bool,

    /// How far below the walker's feet [method pick] can choose a floor, in metres. This applies only to floors in the
    /// building that the walker is in.
    #[export_group(name = "Picking")]
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    pick_max_below_feet: f64,

    /// If [code]true[/code], the blocked voxels are drawn in red. A map with very many blocked voxels is drawn in cubes
    /// that are 8 voxels wide. Use [member slice_axis] to see the single voxels of such a map.
    #[export_group(name = "Debug")]
    #[export]
    show_blocked: bool,

    /// If [code]true[/code], the mapper draws where the agent of [member preview_agent] can go. Each island has its own
    /// colour. Each gap that is too narrow has a red mark that shows its width.
    #[export]
    show_travelable: bool,

    /// The grid that is drawn for [member show_travelable] and [member test_node]. Use one of the [code]GRID_[/code]
    /// constants of [NavPathSettings].
    #[var(set, hint = ENUM, hint_string = "Normal,Hybrid,Low LOD,Surface", usage_flags = [DEFAULT])]
    show_grid_type: i64,

    /// If [code]true[/code], the baked links are drawn: drops in orange, and jumps in blue.
    #[export]
    show_links: bool,

    /// If [code]true[/code], the mapper draws the voxel that contains [member test_node], the coarse cell around that
    /// voxel, and the crossings from that cell to its neighbours.
    #[export]
    show_test_position: bool,

    /// The node whose position [member show_test_position] shows.
    #[export]
    #[var(get, set)]
    test_node: PhantomVar<Option<Gd<Node3D>>>,

    /// The axis of the map across which a slice is cut: 1 for X, 2 for Y, or 3 for Z. Only the voxels in the slice are
    /// drawn. At 0, all voxels are drawn.
    #[var(set, hint = ENUM, hint_string = "Off,X,Y,Z", usage_flags = [DEFAULT])]
    slice_axis: i64,

    /// The position of the slice along [member slice_axis], from 0 at the map's low side to 1 at its high side.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    slice_position: f64,

    /// The thickness of the slice, in voxels.
    #[export(range = (1.0, 64.0, 1.0, or_greater))]
    #[var(set)]
    slice_thickness: i64,

    /// If [code]true[/code], the map is also drawn in the running game. To draw all navigation nodes, turn on Debug >
    /// Visible Navigation in the editor.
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
    /// The mapper bakes when the game starts if [member data] holds no map. If there is a saved map, the mapper
    /// compares it with the level, and adds the colliders that are missing from the map. In both cases, the mapper also
    /// adds static colliders that enter the tree later.
    #[constant]
    const BAKE_IF_MISSING: i64 = AutoBake::IF_MISSING;

    /// The mapper bakes only when you call [method bake].
    #[constant]
    const BAKE_NEVER: i64 = AutoBake::NEVER;

    /// The mapper bakes every time the game starts. Searches use the saved map until the new map is ready. The mapper
    /// also adds static colliders that enter the tree later.
    #[constant]
    const BAKE_ALWAYS: i64 = AutoBake::ALWAYS;

    /// The map is drawn for the agent that [member default_settings] describes. Without those settings, the map is
    /// drawn for the first of these that exists: the scene's first walker, the scene's first flyer, or a walker of the
    /// default size.
    #[constant]
    pub const PREVIEW_AUTOMATIC: i64 = 0;

    /// The map is drawn for a walker with [member preview_radius] and [member preview_height].
    #[constant]
    pub const PREVIEW_WALKER: i64 = 1;

    /// The map is drawn for a flyer with [member preview_radius].
    #[constant]
    pub const PREVIEW_FLYER: i64 = 2;

    /// The agent fits everywhere in the coarse cell. See [method get_voxel_info].
    #[constant]
    const CELL_FREE: i64 = 0;

    /// The agent fits in only a part of the coarse cell.
    #[constant]
    const CELL_MIXED: i64 = 1;

    /// The agent fits nowhere in the coarse cell.
    #[constant]
    const CELL_SOLID: i64 = 2;

    /// Emitted while a bake runs. [param ratio] is the progress, from 0 to 1.
    #[signal]
    fn bake_progress(ratio: f64);

    /// Emitted when a bake ends. [param error] is [code]OK[/code] on success, or [code]ERR_SKIP[/code] if the bake was
    /// cancelled. For any other error, [method get_bake_message] explains the cause.
    #[signal]
    fn bake_finished(error: Error);

    /// Emitted when the map has changed inside [param aabb], which is in global coordinates. All edits, obstacles and
    /// region rebakes of one frame are reported in one signal.
    #[signal]
    fn map_changed(aabb: Aabb);

    /// Emitted when the work of a call to [method rebake_region] has ended, and queries see the result. [param aabb] is
    /// the box that you passed. The signal is emitted once for each call that returned [code]OK[/code], even if the
    /// rebake failed or the mapper is being freed. [signal map_changed] is emitted afterwards.
    #[signal]
    fn region_rebaked(aabb: Aabb);

    /// Emitted when the start or the target of a search was outside this map, and was moved into the map.
    #[signal]
    fn boundary_violated(original: Vector3, clamped: Vector3);

    #[func]
    fn set_data(&mut self, data: Option<Gd<NavigationMapData>>) {
        if !threads::require_access(self, "NavigationMapper3D.data") {
            return;
        }
        if self.data != data {
            self.stop_job("the mapper's data was replaced");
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
            self.stop_job("streaming was turned on or off");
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
