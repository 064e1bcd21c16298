//! Hears of the changes of shapes, mesh libraries and terrain data, and keeps the shapes that have been read.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use godot::classes::Shape3D;
use godot::prelude::*;

use crate::physics::findings::Shapes;
use crate::physics::terrain3d;

/// The engine ends the connections to it when it is freed. A shape may be changed on any thread.
#[derive(GodotClass)]
#[class(init, tool, internal, base = Object)]
struct VoxNavShapeListener {
    heard: Mutex<Vec<i64>>,
}

#[godot_api]
impl VoxNavShapeListener {
    #[func]
    fn hear(&self, id: i64) {
        self.heard
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(id);
    }
}

struct Watched {
    /// For a shape, its key in `shapes`.
    rid: Option<Rid>,
    users: HashSet<InstanceId>,
}

pub(super) struct Watch {
    listener: Gd<VoxNavShapeListener>,
    watched: HashMap<InstanceId, Watched>,
    /// Only those that are watched, so that many bodies share one copy.
    pub shapes: Shapes,
}

impl Default for Watch {
    fn default() -> Self {
        Self {
            listener: VoxNavShapeListener::new_alloc(),
            watched: HashMap::new(),
            shapes: Shapes::new(),
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.listener.clone().free();
    }
}

impl Watch {
    /// Each signal by which an object tells of its changes, with what hears it.
    fn connections(&self, object: &Gd<Object>) -> Vec<(&'static str, Callable)> {
        let hear = self
            .listener
            .callable("hear")
            .bind(vslice![object.instance_id().to_i64()]);
        let signals = if object.is_class("Resource") {
            &["changed"][..]
        } else {
            &terrain3d::SIGNALS
        };
        signals
            .iter()
            .filter(|it| object.has_signal(**it))
            .map(|it| (*it, hear.clone()))
            .collect()
    }

    pub fn add(&mut self, mut object: Gd<Object>, user: InstanceId) {
        let id = object.instance_id();
        if !self.watched.contains_key(&id) {
            self.connections(&object)
                .iter()
                .for_each(|(signal, hear)| _ = object.connect(*signal, hear));
        }
        let rid = object.try_cast::<Shape3D>().ok().map(|it| it.get_rid());
        self.watched
            .entry(id)
            .or_insert_with(|| Watched {
                rid,
                users: HashSet::new(),
            })
            .users
            .insert(user);
    }

    pub fn remove(&mut self, id: InstanceId, user: InstanceId) {
        if self
            .watched
            .get_mut(&id)
            .is_some_and(|it| it.users.remove(&user) && it.users.is_empty())
        {
            self.watched
                .remove(&id)
                .and_then(|it| self.shapes.remove(&it.rid?));
            if let Ok(mut object) = Gd::<Object>::try_from_instance_id(id) {
                self.connections(&object)
                    .iter()
                    .for_each(|(signal, hear)| object.disconnect(*signal, hear));
            }
        }
    }

    /// The users of what has changed since the last call.
    pub fn take_changed(&mut self) -> Vec<InstanceId> {
        let heard = std::mem::take(
            &mut *self
                .listener
                .bind()
                .heard
                .lock()
                .unwrap_or_else(PoisonError::into_inner),
        );
        let ids: HashSet<_> = heard
            .into_iter()
            .filter_map(InstanceId::try_from_i64)
            .collect();
        let mut users = Vec::new();
        for watched in ids.iter().filter_map(|id| self.watched.get(id)) {
            watched.rid.and_then(|rid| self.shapes.remove(&rid));
            users.extend(&watched.users);
        }
        users
    }
}
