//! What the runtime does for every navigator in a running game.

use super::Navigator3D;
use crate::roster::Roster;

pub(super) static IN_TREE: Roster<Navigator3D> = Roster::new();

/// Runs the timers and follows the agents, for the navigators that are not paused.
pub fn physics_tick() {
    for mut navigator in IN_TREE
        .nodes()
        .filter(|node| node.is_inside_tree() && node.can_process())
    {
        let seconds = navigator.get_physics_process_delta_time() as f32;
        navigator.bind_mut().pass_time(seconds);
        Navigator3D::update(&mut navigator);
    }
}

/// Begins the searches that are due.
pub fn begin_searches() {
    IN_TREE
        .nodes()
        .for_each(|mut navigator| navigator.bind_mut().search_if_due());
}
