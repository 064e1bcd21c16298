//! A return value that is computed after the binding has released the navigator.
//!
//! Polling an agent may emit signals, and their handlers may free its node, so the node must not be
//! borrowed then. A method that takes `Gd<Self>` would work, but making the `Gd` costs three times
//! as much as the rest of the call. So the method borrows the node only to read its key, and the
//! poll happens when the binding converts the return value.

use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use voxnav_core::world::AgentKey;

use crate::support::threads;

#[derive(Debug)]
pub(super) struct Polled<T> {
    pub key: AgentKey,
    /// The method's name, for the message that refuses it on another thread.
    pub member: &'static str,
    pub poll: fn(AgentKey) -> Option<T>,
    /// The value if the call is refused, or a handler frees the navigator.
    pub fallback: T,
}

impl<T: GodotConvert> GodotConvert for Polled<T> {
    type Via = T::Via;

    fn godot_shape() -> GodotShape {
        T::godot_shape()
    }
}

impl<T: GodotConvert<Via = T> + godot::meta::GodotType + Copy> ToGodot for Polled<T> {
    type Pass = ByValue;

    #[inline]
    fn to_godot(&self) -> T {
        let polled = threads::require_main(self.member).then(|| (self.poll)(self.key));
        polled.flatten().unwrap_or(self.fallback)
    }
}
