//! Ends the server's work in time when a game quits.
//!
//! The extension is shut down only after the script languages. Freeing an object that has a script
//! or a lambda would then corrupt the heap. So the server releases all objects when the tree's root
//! is freed.

use std::mem::take;

use godot::classes::Window;
use godot::prelude::*;

use super::emit::Outbox;
use super::held;
use super::instance::{SERVER, hook, lock, with};
use crate::support::signals;

const CLOSURE_NAME: &str = "voxnav_on_quit";

/// Is dropped with the tree's root.
struct ReleaseOnDrop;

impl Drop for ReleaseOnDrop {
    fn drop(&mut self) {
        SERVER.tasks.release();
        release_objects();
    }
}

/// Releases every request, and the engine objects that the requests and the node classes keep
/// alive.
pub(super) fn release_objects() {
    hook(|hooks| hooks.release());
    let _dropped_outside_the_lock = with(|state| {
        state.world.requests().abandon_all();
        (
            take(&mut state.receivers),
            take(&mut state.held),
            take(&mut state.held_answers),
        )
    });
}

pub(super) fn watch(root: &Gd<Window>) {
    lock(&SERVER.running)
        .iter_mut()
        .for_each(|running| running.root = Some(root.instance_id()));
    let release = ReleaseOnDrop;
    let on_quit = Callable::from_sync_fn(CLOSURE_NAME, move |_| {
        let _kept_until_the_root_is_freed = &release;
        hook(|hooks| hooks.cancel_requests());
        with(|state| {
            state.world.flush_deferred();
            Outbox::take(state)
        })
        .send();
        held::release_answers(u64::MAX);
        SERVER.tasks.close();
    });
    signals::connect(root, "tree_exiting", &on_quit, false);
}

/// For an extension that is unloaded while the game continues: the closure's code is about to be
/// unloaded too.
pub(super) fn unwatch(mut root: Gd<Window>) {
    for connection in root
        .get_signal_connection_list("tree_exiting")
        .iter_shared()
    {
        let callable = connection
            .get("callable")
            .and_then(|it| it.try_to::<Callable>().ok());
        if let Some(closure) = callable.filter(|it| it.to_string().contains(CLOSURE_NAME)) {
            root.disconnect("tree_exiting", &closure);
        }
    }
}
