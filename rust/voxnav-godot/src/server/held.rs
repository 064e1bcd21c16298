//! Holds back the tick's signals of nodes that are outside the tree, until the next frame.
//!
//! A change of scene takes the old scene out of the tree at once, and frees it at the end of the
//! frame. Its scripts must not run in between: they would find no tree. A node that is still there
//! in the next frame was only removed, and gets its signals then.

use godot::classes::Engine;
use godot::prelude::*;

use super::instance::with;
use super::state::HeldSignal;
use crate::support::signals;

/// Emits a node's signal from the tick, or holds it back if the node is outside the tree.
pub fn announce<T: Inherits<Node>>(emitter: &Gd<T>, name: &'static str, arguments: &[Variant]) {
    if !emitter.is_instance_valid() {
        return;
    }
    let emitter = emitter.clone().upcast::<Node>();
    if emitter.is_inside_tree() {
        return signals::emit(&emitter, name, arguments);
    }
    let signal = HeldSignal {
        frame: Engine::singleton().get_process_frames(),
        emitter: emitter.instance_id(),
        name,
        arguments: arguments.to_vec(),
    };
    with(|state| state.held.push(signal));
}

/// Holds back an answer on a mapper that is outside the tree. Whoever asked is probably in the mapper's scene.
pub(super) fn hold_answer(deliver: impl FnOnce() + 'static) {
    let frame = Engine::singleton().get_process_frames();
    with(|state| state.held_answers.push((frame, Box::new(deliver))));
}

/// Delivers the answers that were held before a frame.
pub(super) fn release_answers(frame: u64) {
    let due: Vec<_> = with(|state| {
        state
            .held_answers
            .extract_if(.., |it| it.0 < frame)
            .collect()
    });
    due.into_iter().for_each(|(_, deliver)| deliver());
}

/// Takes the signals that are held for a node, for one that emits them as it is freed.
pub fn take_held(emitter: InstanceId) -> Vec<(&'static str, Vec<Variant>)> {
    let held = take(|signal| signal.emitter == emitter).into_iter();
    held.map(|signal| (signal.name, signal.arguments)).collect()
}

/// Emits the signals of earlier frames whose nodes still exist, and delivers their answers.
pub(super) fn release() {
    let frame = Engine::singleton().get_process_frames();
    for signal in take(|signal| signal.frame < frame) {
        if let Ok(emitter) = Gd::<Node>::try_from_instance_id(signal.emitter) {
            signals::emit(&emitter, signal.name, &signal.arguments);
        }
    }
    release_answers(frame);
}

fn take(is_wanted: impl Fn(&HeldSignal) -> bool) -> Vec<HeldSignal> {
    with(|state| state.held.extract_if(.., |it| is_wanted(it)).collect())
}
