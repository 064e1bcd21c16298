//! Emits signals while no object is borrowed, so that a handler may call, change or free anything.

use godot::classes::object::ConnectFlags;
use godot::obj::EngineBitfield;
use godot::prelude::*;
use voxnav_core::request::Answer;

use crate::support::{convert, threads};

/// Does nothing if an earlier handler has freed the emitter. From another thread, it is deferred to the main one.
pub fn emit<T: Inherits<Object>>(emitter: &Gd<T>, signal: &str, arguments: &[Variant]) {
    if !emitter.is_instance_valid() {
        return;
    }
    let mut emitter = emitter.clone().upcast::<Object>();
    if threads::is_main() {
        emitter.emit_signal(signal, arguments);
    } else {
        emitter.call_deferred("emit_signal", &[vslice![signal], arguments].concat());
    }
}

/// Connects a closure. In the editor, the binding's own `connect` would warn about hot reloading at
/// each exit, although this extension doesn't allow hot reloading.
pub fn connect<T: Inherits<Object>>(
    emitter: &Gd<T>,
    signal: &str,
    closure: &Callable,
    is_one_shot: bool,
) {
    emitter.clone().upcast::<Object>().call(
        "connect",
        vslice![
            signal,
            *closure,
            if is_one_shot {
                ConnectFlags::ONE_SHOT.ord() as i64
            } else {
                0
            }
        ],
    );
}

/// The arguments of `boundary_violated` for each end of a request that was clamped into the map.
pub fn clamps(answer: &Answer) -> impl Iterator<Item = [Variant; 2]> {
    let ends = answer.clamps.iter();
    ends.map(|clamp| [clamp.original, clamp.clamped].map(|at| convert::vector(at.0).to_variant()))
}
