//! NavigationMapper3D's members for single voxels.

use godot::prelude::*;
use voxnav_core::voxel::Voxel;

use super::NavigationMapper3D;
use crate::convert;

#[godot_api(secondary)]
impl NavigationMapper3D {
    /// The voxel that holds a global position. For one outside the map, it is outside
    /// [method NavigationMapData.get_dimensions] too.
    #[func]
    fn world_to_voxel(&self, position: Vector3) -> Vector3i {
        if !position.is_finite() {
            godot_error!(
                "{}: world_to_voxel() can't take {position}: it must be finite.",
                self.title()
            );
        }
        self.grid().filter(|_| position.is_finite()).map_or(
            -Vector3i::ONE,
            |(world_from_map, _)| {
                let at = world_from_map
                    .inverse()
                    .transform_point3(convert::vec3(position).as_dvec3());
                convert::vector_i(at.floor().as_ivec3())
            },
        )
    }

    /// The global position of a voxel's centre.
    #[func]
    fn voxel_to_world(&self, voxel: Vector3i) -> Vector3 {
        self.grid().map_or(Vector3::ZERO, |(world_from_map, _)| {
            let centre = convert::ivec3(voxel).as_dvec3() + 0.5;
            convert::vector(world_from_map.transform_point3(centre).as_vec3())
        })
    }

    /// How blocked a voxel is, from 0 (free) to 1 (solid). Outside the map, and with no map, it is 0.
    #[func]
    fn get_blocking(&mut self, voxel: Vector3i) -> f64 {
        let map = self.refreshed_site().content();
        map.is_some_and(|map| map.solid().get(Voxel(convert::ivec3(voxel))))
            .into()
    }

    /// The box round the map, in global coordinates. With no map, round the volume that would be baked.
    #[func]
    fn get_bounds(&self) -> Aabb {
        self.bounds().map(convert::aabb).unwrap_or_default()
    }
}
