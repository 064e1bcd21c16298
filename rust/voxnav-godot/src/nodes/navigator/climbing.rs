//! Navigator3D's member for a script that moves a walker itself.

use godot::classes::{CharacterBody3D, Engine};
use godot::prelude::*;

use super::Navigator3D;
use crate::physics::stairs;
use crate::server::{self, Maps};
use crate::support::log::log_error;
use crate::support::threads;

#[godot_api(secondary)]
impl Navigator3D {
    /// Calls [method CharacterBody3D.move_and_slide] on the parent, and also moves the parent up and down the steps
    /// that are walkable on the map. Set the parent's velocity first, including gravity. A flyer only slides, and
    /// doesn't climb steps. Returns [code]true[/code] if the parent collided.
    #[func(gd_self)]
    fn move_and_climb(this: Gd<Self>) -> bool {
        if !threads::require_main("Navigator3D.move_and_climb()") {
            return false;
        }
        let parent = this.get_parent().filter(|_| this.is_inside_tree());
        let Some(mut body) = parent.and_then(|parent| parent.try_cast::<CharacterBody3D>().ok())
        else {
            log_error!(
                "Navigator3D \"{}\": move_and_climb() moves its parent, which must be a CharacterBody3D in the \
                 scene tree. For another body, use a NavFollower3D.",
                this.get_name()
            );
            return false;
        };
        let seconds = match Engine::singleton().is_in_physics_frame() {
            true => body.get_physics_process_delta_time(),
            false => body.get_process_delta_time(),
        } as f32;
        // Don't keep the navigator borrowed: moving a node runs its script's notifications, which
        // may call the navigator.
        let key = this.bind().key;
        let footing = server::with_agent_on(Maps::Own, key, |agent| agent.footing(seconds));
        stairs::move_and_climb(&mut body, footing.as_ref(), seconds)
    }
}
