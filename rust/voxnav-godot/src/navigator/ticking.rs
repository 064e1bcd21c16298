//! What the runtime does for every navigator in a running game.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use super::Navigator3D;
use crate::roster::Roster;

pub(super) static IN_TREE: Roster<Navigator3D> = Roster::new();

/// The navigator at which the last round of beginning searches ran out of time.
static RESUME_AT: AtomicUsize = AtomicUsize::new(0);

/// Runs the timers and follows the agents, for the navigators that are not paused. It returns
/// whether any is under way.
pub fn physics_tick() -> bool {
    let mut is_busy = false;
    for mut navigator in IN_TREE
        .nodes()
        .filter(|node| node.is_inside_tree() && node.can_process())
    {
        let seconds = navigator.get_physics_process_delta_time() as f32;
        navigator.bind_mut().pass_time(seconds);
        is_busy |= !navigator.bind().pursuit.is_finished();
        Navigator3D::update(&mut navigator);
    }
    is_busy
}

/// Begins the searches that are due, as far as there is time.
pub fn begin_searches(deadline: Option<Instant>) {
    let mut navigators: Vec<_> = IN_TREE.nodes().collect();
    let first = RESUME_AT.swap(0, Relaxed).min(navigators.len());
    for index in (first..navigators.len()).chain(0..first) {
        let began_one = navigators[index].bind_mut().search_if_due();
        if began_one && deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return RESUME_AT.store(index + 1, Relaxed);
        }
    }
}
