//! The calls from the server to the nodes.

use godot::prelude::*;

/// All hooks except `node_entered` and `node_left` are called on the main thread, with the world
/// unlocked.
pub trait Hooks: Send + Sync {
    /// Brings every map up to date with its mapper.
    fn serve_maps(&self);

    fn serve_marked_maps(&self);

    /// Tells the world where each obstacle and each area is. Once in a tick, their shapes are checked too.
    fn gather_obstacles(&self, checks_shapes: bool);

    /// Advances the mappers' bakes in a frame, whether the tree is paused or not.
    fn frame(&self);

    /// Reads colliders, where that can be done only in a physics tick.
    fn physics_tick(&self);

    /// Lets each follower that has no navigator look for one.
    fn attach_drivers(&self);

    /// Shows the crowds' agents, which have just moved.
    fn draw_crowds(&self);

    fn draw(&self);

    fn node_entered(&self, node: Gd<Node>);

    fn node_left(&self, node: Gd<Node>);

    /// Adds the debugger's monitors. They are read through `reader`, which leads to [`Self::read_monitor`].
    fn add_monitors(&self, reader: &Callable);

    fn read_monitor(&self, name: &StringName) -> Variant;

    fn remove_monitors(&self);

    /// The game quits: cancels what scripts may be awaiting.
    fn cancel_requests(&self);

    /// Releases every engine object that the node classes hold.
    fn release(&self);
}
