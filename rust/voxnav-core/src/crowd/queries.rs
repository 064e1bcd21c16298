//! What a host reads from a crowd. Lists are in the order of the rows.

use glam::{Vec3, Vec3A};
use parry3d::query::{Ray, RayCast};
use parry3d::shape::Capsule;

use super::member::Member;
use super::{AgentId, Crowd, CrowdError};
use crate::exec::for_each_chunk;
use crate::request::BodySize;

/// The number of transforms in one thread's piece of work.
const CHUNK: usize = 4096;

impl Crowd {
    pub fn ids(&self) -> &[AgentId] {
        &self.ids
    }

    pub fn has_agent(&self, id: AgentId) -> bool {
        self.row_of(id).is_ok()
    }

    fn in_rows(&self) -> impl ExactSizeIterator<Item = &Member> {
        self.indices
            .iter()
            .map(|index| &self.members[*index as usize])
    }

    /// Flyers' centres, or walkers' feet.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.in_rows().map(|it| self.frame.to_world(it.at).into())
    }

    pub fn velocities(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.in_rows().map(|it| it.velocity.into())
    }

    pub fn position(&self, id: AgentId) -> Result<Vec3, CrowdError> {
        let member = &self.members[self.indices[self.row_of(id)?] as usize];
        Ok(self.frame.to_world(member.at).into())
    }

    /// An agent's body, about its position.
    fn body(&self) -> Capsule {
        let BodySize { radius, height, .. } = BodySize::of(&self.params.settings);
        let (middle, half) = match self.params.settings.walker_height() {
            Some(_) => (height / 2.0, (height / 2.0 - radius).max(0.0)),
            None => (0.0, 0.0),
        };
        let [a, b] = [middle - half, middle + half].map(|y| [0.0, y, 0.0].into());
        Capsule::new(a, b, radius)
    }

    /// The agents whose bodies touch a sphere.
    pub fn in_sphere(&self, centre: Vec3, radius: f32) -> impl Iterator<Item = AgentId> {
        let body = self.body();
        let touches = move |position: Vec3| {
            let offset = centre - position;
            let on_axis = Vec3::Y * offset.y.clamp(body.segment.a.y, body.segment.b.y);
            offset.distance(on_axis) <= radius + body.radius
        };
        (self.ids.iter().zip(self.positions()))
            .filter_map(move |(id, at)| touches(at).then_some(*id))
    }

    /// The first agent whose body a segment meets, and where it does.
    pub fn intersect_ray(&self, from: Vec3, to: Vec3) -> Option<(AgentId, Vec3)> {
        let (body, (direction, length)) = (self.body(), (to - from).normalize_and_length());
        let reach = body.segment.b.y + body.radius;
        let hits = self.members.iter().filter_map(|member| {
            let offset = Vec3::from(self.frame.to_world(member.at)) - from;
            let along = offset.dot(direction).clamp(0.0, length);
            if offset.distance_squared(direction * along) > reach * reach {
                return None;
            }
            // Start near the body, where the cast is precise.
            let skipped = (along - 2.0 * reach).max(0.0);
            let ray = Ray::new(
                (direction * skipped - offset).to_array().into(),
                direction.to_array().into(),
            );
            Some((
                skipped + body.cast_local_ray(&ray, length - skipped, true)?,
                member.row,
            ))
        });
        let (distance, row) = hits.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
        Some((self.ids[row as usize], from + direction * distance))
    }

    /// Writes each agent's transform, as the three rows of a 3 × 4 matrix, to the start of its `stride`
    /// numbers. The agent's front is -Z. It is where it was `ago` seconds before, going by its velocity.
    pub fn write_transforms(
        &self,
        local_from_world: glam::Affine3A,
        ago: f32,
        buffer: &mut [f32],
        stride: usize,
    ) {
        let is_walker = self.params.settings.walker_height().is_some();
        let up = Vec3A::from(if is_walker { self.frame.up() } else { Vec3::Y });
        for_each_chunk(buffer, CHUNK * stride, |first, numbers| {
            let indices = self.indices.iter().skip(first / stride);
            for (numbers, index) in numbers.chunks_exact_mut(stride).zip(indices) {
                let member = &self.members[*index as usize];
                let right = member.facing.cross(up).normalize_or(Vec3A::X);
                let (top, back) = match is_walker {
                    true => (up, right.cross(up)),
                    false => (right.cross(member.facing), -member.facing),
                };
                let own = glam::Affine3A::from_cols(
                    right,
                    top,
                    back,
                    self.frame.to_world(member.at) - member.velocity * ago,
                );
                let rows = glam::Mat4::from(local_from_world * own)
                    .transpose()
                    .to_cols_array();
                numbers[..12].copy_from_slice(&rows[..12]);
            }
        });
    }
}
