//! The settings of one bake.

use godot::prelude::*;
use voxnav_core::bake::{Climb, LinkRules, LinkRulesError, Resolution};
use voxnav_core::store;

use crate::physics::ColliderFilter;
use crate::support::convert;

/// What walkers can climb, and which links are made for them. In metres and degrees.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Walking {
    pub step_height: f64,
    pub max_slope: f64,
    pub drop_height: f64,
    pub jump_distance: f64,
    pub jump_height: f64,
    pub link_agent_radius: f64,
    pub link_agent_height: f64,
}

impl Walking {
    pub fn has_links(&self) -> bool {
        self.drop_height > 0.0 || self.jump_distance > 0.0 || self.jump_height > 0.0
    }
}

/// A copy of the settings, taken when a bake begins.
#[derive(Clone)]
pub(crate) struct BakeSettings {
    pub size: Vector3,
    pub is_size_set: bool,
    pub resolution: Resolution,
    pub filter: ColliderFilter,
    pub walking: Walking,
}

impl BakeSettings {
    /// Equal for settings that bake the same map. Saved maps hold it, so it must never change.
    pub fn fingerprint(&self) -> u32 {
        let Resolution {
            voxel_size,
            probe_size,
        } = self.resolution;
        let voxels = self
            .resolution
            .voxels_in(convert::vec3(self.size).as_dvec3());
        let probe_size = if probe_size == 0.0 {
            voxel_size
        } else {
            probe_size
        };
        let numbers = [voxels.x, voxels.y, voxels.z, voxel_size, probe_size];
        let mut bytes = numbers.map(|number| (number as f32).to_le_bytes()).concat();
        bytes.extend(self.filter.mask.to_le_bytes());
        bytes.push(self.filter.dynamic_bodies.into());
        let mut groups: Vec<_> = self
            .filter
            .excluded_groups
            .iter()
            .map(StringName::to_string)
            .collect();
        groups.sort();
        bytes.extend(groups.join("\0").bytes());
        // These count only where they matter.
        let Walking {
            step_height,
            max_slope,
            drop_height,
            jump_distance,
            jump_height,
            link_agent_radius,
            link_agent_height,
        } = self.walking;
        let [step_height, max_slope] = [step_height, max_slope].map(|number| number as f32);
        if self.walking.has_links()
            || [step_height, max_slope] != [Climb::DEFAULT_STEP as f32, Climb::DEFAULT_SLOPE as f32]
        {
            bytes.extend([0.0, step_height, max_slope].map(f32::to_le_bytes).concat());
        }
        if self.walking.has_links() {
            bytes.extend(
                [
                    drop_height,
                    jump_distance,
                    link_agent_radius,
                    link_agent_height,
                ]
                .map(|number| (number as f32).to_le_bytes())
                .concat(),
            );
            bytes.extend(self.filter.link_group.to_string().bytes());
        }
        if jump_height > 0.0 {
            bytes.extend((jump_height as f32).to_le_bytes());
        }
        store::fingerprint(&bytes)
    }

    pub fn climb(&self) -> Climb {
        Climb::new(
            self.walking.step_height,
            self.walking.max_slope,
            self.resolution.voxel_size,
            self.resolution.probe().unwrap_or(1.0),
        )
    }

    pub fn link_rules(&self) -> Result<LinkRules, LinkRulesError> {
        let (walking, voxels) = (self.walking, |metres: f64| {
            (metres / self.resolution.voxel_size) as f32
        });
        match walking.has_links() {
            true => LinkRules {
                drop_height: voxels(walking.drop_height),
                jump_distance: voxels(walking.jump_distance),
                jump_height: voxels(walking.jump_height),
                radius: voxels(walking.link_agent_radius),
                height: voxels(walking.link_agent_height),
            }
            .check(),
            false => Ok(LinkRules::default()),
        }
    }
}
