//! Keeps a MultiMesh in step with a crowd, with one write of its buffer in each tick.

use std::collections::HashMap;

use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;
use voxnav_core::world::CrowdKey;

use crate::server;
use crate::support::convert;
use crate::support::node_ref::NodeRef;

/// The numbers in an instance's transform, and in its colour or its custom data.
const TRANSFORM: usize = 12;
const COLOUR: usize = 4;

#[derive(Default)]
pub(super) struct Drawing {
    pub instance: NodeRef<MultiMeshInstance3D>,
    /// The agents of the last write.
    ids: Vec<i64>,
    buffer: PackedFloat32Array,
    /// Colours and custom data that are yet to be written.
    pub pending: HashMap<(i64, Extra), Color>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Extra {
    Colour,
    CustomData,
}

impl Drawing {
    pub fn draw(&mut self, key: CrowdKey) -> Option<()> {
        let instance = self.instance.get().filter(|it| it.is_inside_tree())?;
        let mut multimesh = instance.get_multimesh()?;
        let place = convert::affine(instance.get_global_transform());
        let local_from_world = Some(place.inverse().as_affine3a()).filter(|it| it.is_finite())?;
        let stride = TRANSFORM
            + COLOUR
                * [
                    multimesh.is_using_colors(),
                    multimesh.is_using_custom_data(),
                ]
                .map(usize::from)
                .iter()
                .sum::<usize>();
        let ids = server::with_crowd_slot(key, |slot, _| {
            (slot.crowd.ids() != self.ids).then(|| slot.crowd.ids().to_vec())
        });
        if stride > TRANSFORM && multimesh.get_instance_count() > 0 {
            // A script may have set colours since the last write.
            self.buffer = multimesh.get_buffer();
        }
        let is_fit = multimesh.get_transform_format() == TransformFormat::TRANSFORM_3D
            && multimesh.get_instance_count() as usize == self.ids.len()
            && self.buffer.len() == stride * self.ids.len();
        let is_rearranged = ids.is_some() || !is_fit;
        if is_rearranged {
            self.rearrange(
                &mut multimesh,
                ids.unwrap_or_else(|| self.ids.clone()),
                stride,
            );
        }
        if self.ids.is_empty() {
            return None;
        }
        let numbers = self.buffer.as_mut_slice();
        for ((id, extra), Color { r, g, b, a }) in self.pending.drain() {
            let row = server::with_crowd_slot(key, |slot, _| slot.crowd.row_of(id).ok());
            let offset = match extra {
                Extra::Colour => multimesh.is_using_colors().then_some(TRANSFORM),
                Extra::CustomData => multimesh.is_using_custom_data().then_some(stride - COLOUR),
            };
            if let Some((row, offset)) = row.zip(offset) {
                numbers[row * stride + offset..][..COLOUR].copy_from_slice(&[r, g, b, a]);
            }
        }
        let workers = server::crowd_workers(self.ids.len());
        let write = |buffer: &mut PackedFloat32Array, ago: f32| {
            let numbers = buffer.as_mut_slice();
            server::with_crowd_slot(key, |slot, _| {
                let crowd = &slot.crowd;
                workers.run(|| crowd.write_transforms(local_from_world, ago, numbers, stride));
            });
        };
        write(&mut self.buffer, 0.0);
        if is_rearranged && instance.is_physics_interpolated_and_enabled() {
            // The engine would blend each instance with the agent that it showed before.
            let mut before = self.buffer.clone();
            write(
                &mut before,
                instance.get_physics_process_delta_time() as f32,
            );
            multimesh.set_buffer_interpolated(&self.buffer, &before);
        } else {
            multimesh.set_buffer(&self.buffer);
        }
        Some(())
    }

    /// Gives each agent an instance, which has the colour and custom data that the agent had.
    fn rearrange(&mut self, multimesh: &mut Gd<MultiMesh>, ids: Vec<i64>, stride: usize) {
        let mut buffer = vec![0.0; stride * ids.len()];
        if stride > TRANSFORM {
            // Before the first write, the instances are those that a script has made for the agents.
            let owners = if self.ids.is_empty() { &ids } else { &self.ids };
            let rows = self.buffer.as_slice().chunks_exact(stride);
            let known: HashMap<_, _> = owners.iter().zip(rows).collect();
            for (id, row) in ids.iter().zip(buffer.chunks_exact_mut(stride)) {
                match known.get(id) {
                    Some(old) => row.copy_from_slice(old),
                    None if multimesh.is_using_colors() => row[TRANSFORM..][..COLOUR].fill(1.0),
                    None => {}
                }
            }
        }
        // The format can be set only while there are no instances.
        if multimesh.get_transform_format() != TransformFormat::TRANSFORM_3D {
            multimesh.set_instance_count(0);
            multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        }
        multimesh.set_visible_instance_count(-1);
        multimesh.set_instance_count(ids.len() as i32);
        multimesh.set_visible_instance_count(ids.len() as i32);
        (self.ids, self.buffer) = (ids, buffer.as_slice().into());
    }
}
