//! What the runtime does for the navigators of a running game.
//!
//! When time is short they take turns, and each makes up for the ticks that it missed. A script
//! that asks a navigator for its next position brings it up to date in any case.

use std::time::Instant;

use godot::classes::Engine;
use godot::obj::Singleton;

use super::Navigator3D;
use crate::registry::{Cursor, Registry};
use crate::requests;

pub(super) static IN_TREE: Registry<Navigator3D> = Registry::new();

/// Runs the timers and follows the agents, for the navigators that are not paused. It returns
/// whether any is under way.
pub fn physics_tick(deadline: Option<Instant>) -> bool {
    static CURSOR: Cursor = Cursor::new();
    let tick = Engine::singleton().get_physics_frames();
    let seconds = IN_TREE
        .first()
        .map_or(0.0, |first| first.get_physics_process_delta_time());
    let mut is_busy = false;
    IN_TREE.round(&CURSOR, deadline, |mut node| {
        let can_process = node.is_inside_tree() && node.can_process();
        let mut navigator = node.bind_mut();
        let last_tick = navigator.last_tick.replace(tick);
        if can_process {
            navigator.pass_time(
                (seconds * last_tick.map_or(1, |last| tick.saturating_sub(last)) as f64) as f32,
            );
            is_busy |= !navigator.pursuit.is_finished();
            // One that was asked since its last turn will be asked again.
            let events = if std::mem::take(&mut navigator.was_asked) {
                Vec::new()
            } else {
                navigator.follow()
            };
            drop(navigator);
            Navigator3D::announce(&node, events);
        }
    });
    is_busy
}

/// Begins the searches that are due, as far as there is room for them.
pub fn begin_searches(deadline: Option<Instant>) {
    static CURSOR: Cursor = Cursor::new();
    IN_TREE.round(&CURSOR, deadline, |mut navigator| {
        if navigator.bind().pursuit.is_search_due() && !requests::is_full() {
            navigator.bind_mut().begin_search();
        }
    });
}
