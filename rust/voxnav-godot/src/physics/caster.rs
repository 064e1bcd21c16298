//! Tests sight by casting an agent's shapes through a mapper's world.

use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, PhysicsDirectSpaceState3D, PhysicsServer3D,
    PhysicsShapeQueryParameters3D, Shape3D, SphereShape3D,
};
use godot::prelude::*;
use voxnav_core::path::{Cast, Caster};
use voxnav_core::voxel::WorldPoint;

use super::ColliderFilter;
use super::filter::is_never_baked;
use crate::support::{convert, threads};

pub struct MapperCaster {
    pub mapper: InstanceId,
    /// Gives the colliders that the mapper's map is baked from.
    pub filter_of: fn(Gd<Node3D>) -> Option<ColliderFilter>,
}

impl Caster for MapperCaster {
    fn is_ready(&self) -> bool {
        threads::is_main() && super::can_query_now()
    }

    fn is_clear(&self, from: WorldPoint, to: WorldPoint, cast: &Cast) -> Option<bool> {
        let mapper = Gd::<Node3D>::try_from_instance_id(self.mapper)
            .ok()
            .filter(|mapper| mapper.is_inside_tree())?;
        let filter = match cast.mask {
            Some(mask) => ColliderFilter {
                dynamic_bodies: true,
                ..ColliderFilter::statics(mask)
            },
            None => (self.filter_of)(mapper.clone())?,
        };
        let mut sweep = Sweep {
            state: mapper.get_world_3d()?.get_direct_space_state()?,
            ends: [from, to].map(|end| convert::vector(end.0)),
            ignored: Array::new(),
            filter,
        };
        let mut sphere = SphereShape3D::new_gd();
        sphere.set_radius(cast.radius);
        let mut shapes = vec![sphere.upcast::<Shape3D>()];
        if cast.half_extents != glam::Vec3::ZERO {
            let mut cuboid = BoxShape3D::new_gd();
            cuboid.set_size(convert::vector(
                cast.half_extents.max(glam::Vec3::splat(1e-3)) * 2.0,
            ));
            shapes.push(cuboid.upcast());
        }
        let reach = cast.radius.max(cast.half_extents.length());
        Some(sweep.is_clear(&shapes) || sweep.find_ignored(reach) && sweep.is_clear(&shapes))
    }
}

struct Sweep {
    state: Gd<PhysicsDirectSpaceState3D>,
    ends: [Vector3; 2],
    filter: ColliderFilter,
    ignored: Array<Rid>,
}

impl Sweep {
    fn query(&self, shape: &Gd<Shape3D>) -> Gd<PhysicsShapeQueryParameters3D> {
        // With physics on its own thread a shape's size is only queued, until a getter flushes it.
        PhysicsServer3D::singleton().shape_get_data(shape.get_rid());
        let mut query = PhysicsShapeQueryParameters3D::new_gd();
        query.set_shape(shape);
        query.set_collision_mask(self.filter.mask);
        query.set_exclude(&self.ignored);
        query
    }

    /// A cast ignores the shapes that it starts in and the backs of faces. So each cast goes both
    /// ways, and both ends are also tested for overlap.
    fn is_clear(&mut self, shapes: &[Gd<Shape3D>]) -> bool {
        let [from, to] = self.ends;
        shapes.iter().all(|shape| {
            let mut query = self.query(shape);
            [(from, to), (to, from)].into_iter().all(|(from, to)| {
                query.set_transform(Transform3D::new(Basis::IDENTITY, from));
                query.set_motion(Vector3::ZERO);
                if !self
                    .state
                    .intersect_shape_ex(&query)
                    .max_results(1)
                    .done()
                    .is_empty()
                {
                    return false;
                }
                query.set_motion(to - from);
                self.state
                    .cast_motion(&query)
                    .get(0)
                    .is_some_and(|safe| safe >= 1.0)
            })
        })
    }

    /// Finds the bodies within `reach` of the segment that the cast should ignore, and returns
    /// whether there are any.
    fn find_ignored(&mut self, reach: f32) -> bool {
        let [from, to] = self.ends;
        let mut capsule = CapsuleShape3D::new_gd();
        capsule.set_radius(reach * 1.05);
        capsule.set_height(convert::single(from.distance_to(to)) + reach * 2.1);
        let along = convert::vec3(to - from).normalize_or(glam::Vec3::Y);
        let turn = glam::Quat::from_rotation_arc(glam::Vec3::Y, along).normalize();
        let [x, y, z, w] = turn.to_array().map(convert::real);
        let basis = Basis::from_quaternion(Quaternion::new(x, y, z, w));
        let mut query = self.query(&capsule.upcast());
        query.set_transform(Transform3D::new(basis, from.lerp(to, 0.5)));
        // One mesh can fill the results, so ask again without the bodies that were seen.
        let mut seen = Array::new();
        loop {
            let known = seen.len();
            for hit in self.state.intersect_shape(&query).iter_shared() {
                if let Some(body) = hit.get("rid").and_then(|rid| rid.try_to().ok())
                    && !seen.contains(body)
                {
                    seen.push(body);
                    if !self.counts(
                        body,
                        hit.get("collider").and_then(|owner| owner.try_to().ok()),
                    ) {
                        self.ignored.push(body);
                    }
                }
            }
            if seen.len() == known {
                return !self.ignored.is_empty();
            }
            query.set_exclude(&seen);
        }
    }

    fn counts(&self, body: Rid, owner: Option<Gd<Node>>) -> bool {
        let is_a = |class| owner.as_ref().is_some_and(|owner| owner.is_class(class));
        let is_dynamic = || {
            is_a("SoftBody3D")
                || is_a("PhysicalBone3D")
                || PhysicsServer3D::singleton().body_get_mode(body) != BodyMode::STATIC
        };
        (self.filter.dynamic_bodies || !is_dynamic())
            && !owner.as_ref().is_some_and(is_never_baked)
            && !self.filter.excludes_under(owner)
    }
}
