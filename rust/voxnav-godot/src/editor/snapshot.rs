//! The values that an editor action can change, kept for its undo.

use godot::prelude::*;

use super::undo::Action;
use crate::nodes::mapper::NavigationMapper3D;
use crate::resources::map_data::NavigationMapData;
use crate::support::node_ref::NodeRef;

/// The values of some properties.
#[derive(Clone)]
pub struct State(Vec<(NodeRef<Object>, &'static str, Variant)>);

pub fn data_of(node: &Gd<Node3D>) -> Option<Gd<NavigationMapData>> {
    node.get("data").try_to().ok()
}

/// A mapper's data, which is first copied if a change would reach another mapper or be lost.
pub fn own_data(node: &Gd<Node3D>) -> Option<Gd<NavigationMapData>> {
    node.clone()
        .try_cast::<NavigationMapper3D>()
        .ok()?
        .bind_mut()
        .own_data()
        .ok()
}

impl State {
    /// Everything that a button or a handle can change, except the bake.
    pub fn of(node: &Gd<Node3D>) -> Self {
        let own = [
            "data",
            "position",
            "size",
            "start_position",
            "end_position",
            "target_position",
            "test_path",
            "test_path_start",
            "test_path_end",
        ]
        .map(|name| (node.clone().upcast::<Object>(), name));
        let properties = own
            .into_iter()
            .chain(data_of(node).map(|data| (data.upcast(), "size")));
        Self(
            properties
                .map(|(object, name)| (NodeRef::to(&object), name, object.get(name)))
                .filter(|(_, name, value)| {
                    !value.is_nil() || *name == "data" && node.is_class("NavHeightMapper3D")
                })
                .collect(),
        )
    }

    pub fn with_bake(node: &Gd<Node3D>) -> Self {
        let mut state = Self::of(node);
        state.0.extend(
            node.get("data")
                .try_to::<Gd<Object>>()
                .ok()
                .map(|data| (NodeRef::to(&data), "baked_bytes", data.get("baked_bytes"))),
        );
        state
    }

    fn values(&self) -> impl Iterator<Item = (Gd<Object>, &'static str, &Variant)> {
        self.0
            .iter()
            .filter_map(|(object, name, value)| Some((object.get()?, *name, value)))
    }

    pub fn restore(&self) {
        self.values()
            .for_each(|(mut object, name, value)| object.set(name, value));
    }

    /// Records the change from this state to `after`, which the node already has.
    pub fn record(&self, after: &Self, title: &str, node: &Gd<Node3D>) {
        if !self.values().eq(after.values())
            && let Some(mut action) = Action::begin_in(node.clone().upcast(), title, false)
        {
            (after.values()).for_each(|(object, name, value)| action.on_redo(&object, name, value));
            (self.values()).for_each(|(object, name, value)| action.on_undo(&object, name, value));
            action.record();
        }
    }
}
