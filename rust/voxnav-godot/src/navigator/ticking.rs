//! What the runtime does for the navigators of a running game.
//!
//! When time is short they take turns, and each makes up for the ticks that it missed. A script
//! that asks a navigator for its next position brings it up to date in any case.

use std::time::Instant;

use godot::classes::Engine;
use godot::obj::Singleton;

use super::Navigator3D;
use crate::roster::{Cursor, Roster};

pub(super) static IN_TREE: Roster<Navigator3D> = Roster::new();

/// Runs the timers and follows the agents, for the navigators that are not paused. It returns
/// whether any is under way.
pub fn physics_tick(deadline: Option<Instant>) -> bool {
    static CURSOR: Cursor = Cursor::new();
    let tick = Engine::singleton().get_physics_frames();
    let mut is_busy = false;
    IN_TREE.round(&CURSOR, deadline, |mut navigator| {
        let last_tick = navigator.bind_mut().last_tick.replace(tick);
        if navigator.is_inside_tree() && navigator.can_process() {
            let ticks = last_tick.map_or(1, |last| tick.saturating_sub(last));
            let seconds = navigator.get_physics_process_delta_time() * ticks as f64;
            navigator.bind_mut().pass_time(seconds as f32);
            is_busy |= !navigator.bind().pursuit.is_finished();
            Navigator3D::update(&mut navigator);
        }
    });
    is_busy
}

/// Begins the searches that are due.
pub fn begin_searches(deadline: Option<Instant>) {
    static CURSOR: Cursor = Cursor::new();
    IN_TREE.round(&CURSOR, deadline, |mut navigator| {
        navigator.bind_mut().search_if_due()
    });
}
