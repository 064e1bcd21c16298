//! Starts the server with the extension, and shuts it down.

use std::sync::Arc;

use godot::prelude::*;

use super::instance::{Running, SERVER, hook, lock};
use super::tick::VoxNavTicker;
use super::{Hooks, quit};

pub fn start(hooks: impl Hooks + 'static) {
    let mut ticker = VoxNavTicker::new_alloc();
    // There is no scene tree yet, but there will be when deferred calls run.
    ticker.call_deferred("attach", &[]);
    *lock(&SERVER.running) = Some(Running {
        hooks: Arc::new(hooks),
        pools: Default::default(),
        ticker: ticker.instance_id(),
        root: None,
    });
}

/// Joins the threads, so that the library can be unloaded.
pub fn shut_down() {
    quit::release_objects();
    hook(|hooks| hooks.remove_monitors());
    let Some(ended) = lock(&SERVER.running).take() else {
        return;
    };
    if let Some(root) = ended
        .root
        .and_then(|root| Gd::try_from_instance_id(root).ok())
    {
        quit::unwatch(root);
    }
    if let Ok(ticker) = Gd::<Object>::try_from_instance_id(ended.ticker) {
        ticker.free();
    }
    let state = lock(&SERVER.state).take();
    drop(state);
}
