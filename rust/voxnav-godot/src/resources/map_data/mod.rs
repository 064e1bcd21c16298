//! NavigationMapData: bake settings, and the baked map. This file has the settings.

mod bake;
mod settings;
mod stored;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use godot::classes::{IResource, Resource};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
pub(crate) use settings::{BakeSettings, Walking};
use stored::Bake;
use voxnav_core::bake::{Climb, Resolution};
use voxnav_core::store::StoreError;
use voxnav_core::view::Layout;

use crate::physics::ColliderFilter;
use crate::support::log::log_error;
use crate::support::names::Names;
use crate::support::{convert, engine};

const DEFAULT_SIZE: Vector3 = Vector3::splat(40.0);

/// Stores the bake settings, and the map that a [NavigationMapper3D] baked with them.
///
/// Saving this resource saves the map. If you change a setting, the old map still works, and [method is_stale] returns
/// [code]true[/code] until you bake again.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct NavigationMapData {
    base: Base<Resource>,

    /// The size of the volume to bake in metres, centred on the mapper. The size is rounded up to whole voxels. If you
    /// have never set the size, each bake grows the volume to cover the level.
    #[export_group(name = "Volume")]
    #[export]
    #[var(set)]
    #[init(val = DEFAULT_SIZE)]
    size: Vector3,

    /// The width of one voxel, in metres. A flyer or a walker passes an opening that is 0.4 voxels wider than its body,
    /// at any angle. A crawler needs 6 voxels of spare room, or 3.25 voxels if the opening is aligned with the grid.
    #[export(range = (0.01, 10.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.25)]
    voxel_size: f64,

    /// The width of the box that is tested for colliders at each voxel's centre, in metres. At 0, the bake uses
    /// [member voxel_size], which suits most games.
    ///
    /// A box larger than a voxel makes walls thicker. A smaller box can miss thin walls, so agents may touch them. In
    /// both cases the map has only whole voxels, and flyers need wider openings.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    probe_size: f64,

    /// The physics layers whose colliders are baked.
    #[export_group(name = "Colliders")]
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = u32::MAX.into())]
    collision_mask: i64,

    /// If [code]true[/code], the bake also includes animatable, rigid, character and bone bodies, at their positions
    /// during the bake.
    #[export]
    #[var(set)]
    include_dynamic_bodies: bool,

    /// The groups to leave out of the bake. A collider is not baked if it or one of its ancestors is in one of these
    /// groups.
    #[var(set, hint = ARRAY_TYPE, hint_string = "StringName", usage_flags = [DEFAULT])]
    exclusion_groups: Names,

    /// If [code]true[/code], the bake leaves out the colliders in [member exclusion_groups]. If [code]false[/code],
    /// those groups are ignored.
    #[export]
    #[var(set)]
    #[init(val = true)]
    use_exclusion_groups: bool,

    /// The width of a coarse cell in voxels: 2, 4, 8 or 16. A coarse cell is a block of voxels that a search can cross
    /// in one step. You don't need to bake again after a change.
    #[export_group(name = "Coarse Grid")]
    #[var(set, hint = ENUM, hint_string = "2:2,4:4,8:8,16:16", usage_flags = [DEFAULT])]
    #[init(val = Layout::default().lod_ratio().into())]
    lod_ratio: i64,

    /// If [code]true[/code], searches use only one crossing between two neighbouring regions of coarse cells, which is
    /// faster. If [code]false[/code], searches consider every opening between the regions, which gives shorter paths.
    /// You don't need to bake again after a change.
    #[export]
    #[var(set)]
    #[init(val = Layout::default().single_crossings)]
    hybrid_optimization: bool,

    /// The highest step that a walker can go up or down, in metres. Steps are measured between the colliders' true
    /// surfaces, not between voxels.
    #[export_group(name = "Walkers")]
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Climb::DEFAULT_STEP)]
    step_height: f64,

    /// The steepest slope that a walker can stand on, in degrees.
    #[export(range = (0.0, 90.0, 0.01, suffix = "°"))]
    #[var(set)]
    #[init(val = Climb::DEFAULT_SLOPE)]
    max_slope: f64,

    /// The height limit for drops, in metres. The bake adds a drop from each ledge to a floor that is less than this
    /// far below. At 0, the bake adds no drops.
    #[export_group(name = "Links")]
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    drop_height: f64,

    /// The distance limit for jumps across gaps, in metres. The bake adds a jump across each gap that is shorter than
    /// this distance. The distance is measured between the places where the walker can stand, so it includes the
    /// walker's width. At 0, the bake adds no jumps across gaps.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    jump_distance: f64,

    /// The height limit for jumps, in metres. Above 0, the bake also adds hops onto ledges up to this height, and jumps
    /// across gaps between different heights. These jumps go down by at most this height or [member drop_height],
    /// whichever is larger.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    jump_height: f64,

    /// The radius of the walker for which the bake makes drops and jumps, in metres. Set this for your smallest walker.
    /// A larger walker uses only the links where it fits.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.4)]
    link_agent_radius: f64,

    /// The height of the walker for which the bake makes drops and jumps, in metres. See [member link_agent_radius].
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.8)]
    link_agent_height: f64,

    /// If this is set, drops and jumps start only on colliders that are in this group, or that have an ancestor in this
    /// group. If this is empty, they can start on any collider.
    #[export]
    #[var(set)]
    link_source_group: StringName,

    /// The baked map in the binary form in which it is saved.
    #[var(get, set, usage_flags = [STORAGE])]
    baked_bytes: PhantomVar<PackedByteArray>,

    is_size_set: bool,
    bake: Option<Bake>,
    /// Stored bytes that could not be read, and why. They are saved again as they came.
    unreadable: Option<(PackedByteArray, StoreError)>,
    /// Counts the changes of the map and its coarse grid. Each mapper that uses this resource holds a clone.
    revision: Arc<AtomicU64>,
}

#[godot_api]
impl IResource for NavigationMapData {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        // Otherwise `duplicate()` would mark the copy's size as set.
        if property.property_name == "size" && !self.is_size_set {
            property.usage = PropertyUsageFlags::EDITOR;
        }
    }
}

#[godot_api]
impl NavigationMapData {
    #[func]
    fn set_size(&mut self, size: Vector3) {
        let is_valid = size.is_finite() && convert::vec3(size).min_element() > 0.0;
        // The default is never saved, so in the editor it can only mean that the size is not set.
        if is_valid {
            self.is_size_set = size != DEFAULT_SIZE || !engine::is_editor();
        }
        self.change(
            is_valid,
            "size",
            "finite and above 0 along each axis",
            |this| &mut this.size,
            size,
        );
    }

    #[func]
    fn set_voxel_size(&mut self, value: f64) {
        let is_valid = (1e-4..=1e6).contains(&value);
        self.change(
            is_valid,
            "voxel_size",
            "from 0.0001 to 1000000",
            |this| &mut this.voxel_size,
            value,
        );
    }

    #[func]
    fn set_probe_size(&mut self, value: f64) {
        self.change_length("probe_size", |this| &mut this.probe_size, value);
    }

    #[func]
    fn set_step_height(&mut self, value: f64) {
        self.change_length("step_height", |this| &mut this.step_height, value);
    }

    #[func]
    fn set_drop_height(&mut self, value: f64) {
        self.change_length("drop_height", |this| &mut this.drop_height, value);
    }

    #[func]
    fn set_jump_distance(&mut self, value: f64) {
        self.change_length("jump_distance", |this| &mut this.jump_distance, value);
    }

    #[func]
    fn set_jump_height(&mut self, value: f64) {
        self.change_length("jump_height", |this| &mut this.jump_height, value);
    }

    #[func]
    fn set_link_agent_radius(&mut self, value: f64) {
        self.change_length(
            "link_agent_radius",
            |this| &mut this.link_agent_radius,
            value,
        );
    }

    #[func]
    fn set_link_agent_height(&mut self, value: f64) {
        self.change_length(
            "link_agent_height",
            |this| &mut this.link_agent_height,
            value,
        );
    }

    #[func]
    fn set_max_slope(&mut self, value: f64) {
        self.change(
            (0.0..=90.0).contains(&value),
            "max_slope",
            "from 0 to 90",
            |this| &mut this.max_slope,
            value,
        );
    }

    #[func]
    fn set_link_source_group(&mut self, group: StringName) {
        self.link_source_group = group;
        self.base_mut().emit_changed();
    }

    #[func]
    fn set_collision_mask(&mut self, mask: i64) {
        self.collision_mask = convert::layers(mask);
        self.base_mut().emit_changed();
    }

    #[func]
    fn set_include_dynamic_bodies(&mut self, value: bool) {
        self.include_dynamic_bodies = value;
        self.base_mut().emit_changed();
    }

    #[func]
    fn set_exclusion_groups(&mut self, groups: Names) {
        let names: Array<_> = groups.iter().collect();
        if names.len() == groups.0.len() {
            self.exclusion_groups = Names(names.upcast_any_array());
            self.base_mut().emit_changed();
        } else {
            log_error!(
                "NavigationMapData: exclusion_groups can't be {}: it must hold only strings.",
                groups.0
            );
        }
    }

    #[func]
    fn set_use_exclusion_groups(&mut self, value: bool) {
        self.use_exclusion_groups = value;
        self.base_mut().emit_changed();
    }

    #[func]
    fn set_lod_ratio(&mut self, value: i64) {
        self.layout_changed();
        let is_valid = value
            .try_into()
            .is_ok_and(|ratio| Layout::new(ratio, true).is_some());
        self.change(
            is_valid,
            "lod_ratio",
            "2, 4, 8 or 16",
            |this| &mut this.lod_ratio,
            value,
        );
    }

    #[func]
    fn set_hybrid_optimization(&mut self, value: bool) {
        self.layout_changed();
        self.hybrid_optimization = value;
        self.base_mut().emit_changed();
    }

    #[func]
    fn get_baked_bytes(&self) -> PackedByteArray {
        self.encoded()
    }

    #[func]
    fn set_baked_bytes(&mut self, bytes: PackedByteArray) {
        self.decode(bytes);
    }
}

impl NavigationMapData {
    fn change<T: std::fmt::Display>(
        &mut self,
        is_valid: bool,
        name: &str,
        rule: &str,
        field: fn(&mut Self) -> &mut T,
        value: T,
    ) {
        if is_valid {
            *field(self) = value;
            self.base_mut().emit_changed();
        } else {
            log_error!("NavigationMapData: {name} can't be {value}: it must be {rule}.");
        }
    }

    fn change_length(&mut self, name: &str, field: fn(&mut Self) -> &mut f64, value: f64) {
        self.change(
            (0.0..=1e6).contains(&value),
            name,
            "from 0 to 1000000",
            field,
            value,
        );
    }

    pub(crate) fn settings(&self) -> BakeSettings {
        let groups = self
            .exclusion_groups
            .iter()
            .filter(|_| self.use_exclusion_groups);
        BakeSettings {
            size: self.size,
            is_size_set: self.is_size_set,
            resolution: Resolution {
                voxel_size: self.voxel_size,
                probe_size: self.probe_size,
            },
            filter: ColliderFilter {
                mask: self.collision_mask as u32,
                dynamic_bodies: self.include_dynamic_bodies,
                excluded_groups: groups.collect(),
                link_group: self.link_source_group.clone(),
            },
            walking: Walking {
                step_height: self.step_height,
                max_slope: self.max_slope,
                drop_height: self.drop_height,
                jump_distance: self.jump_distance,
                jump_height: self.jump_height,
                link_agent_radius: self.link_agent_radius,
                link_agent_height: self.link_agent_height,
            },
        }
    }

    /// The number of voxels along each axis. It may exceed the limits.
    pub(crate) fn planned_voxels(&self) -> glam::DVec3 {
        self.settings()
            .resolution
            .voxels_in(convert::vec3(self.size).as_dvec3())
    }

    pub(crate) fn layout(&self) -> Layout {
        Layout::new(self.lod_ratio as i32, self.hybrid_optimization).unwrap_or_default()
    }
}
