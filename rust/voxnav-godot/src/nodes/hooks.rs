//! The nodes' part in the server's tick.

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::prelude::*;

use super::{
    area, crowd, debug_draw, follower, height_mapper, manager, mapper, mappers, navigator,
    obstacle, path_solver,
};
use crate::drawing::Canvas;
use crate::physics::arrivals::TreeChanges;
use crate::server::Hooks;

#[derive(Default)]
pub struct NodeHooks {
    canvas: Mutex<Option<Canvas>>,
    tree_changes: Mutex<TreeChanges>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Hooks for NodeHooks {
    fn serve_marked_maps(&self) {
        mappers::serve_marked();
    }

    fn serve_maps(&self) {
        mappers::serve_all();
    }

    fn gather_obstacles(&self, checks_shapes: bool) {
        obstacle::gather_all(checks_shapes);
        area::gather_all(checks_shapes);
    }

    fn frame(&self) {
        let changes = std::mem::take(&mut *lock(&self.tree_changes));
        mapper::tick(&changes);
        height_mapper::tick();
        area::warn_of_unknown_names();
    }

    fn physics_tick(&self) {
        navigator::publish_read_patrols();
        mapper::physics_tick();
        height_mapper::physics_tick();
    }

    fn attach_drivers(&self) {
        follower::attach_waiting();
    }

    fn draw_crowds(&self) {
        crowd::draw_all();
    }

    fn draw(&self) {
        let before = lock(&self.canvas).take();
        let canvas = debug_draw::draw_all(before);
        *lock(&self.canvas) = canvas;
    }

    fn node_entered(&self, node: Gd<Node>) {
        mapper::note_terrain(&node);
        lock(&self.tree_changes).note_entered(node);
    }

    fn node_left(&self, node: Gd<Node>) {
        let vacated = mapper::vacated_by(&node);
        let changes = &mut *lock(&self.tree_changes);
        changes.vacated.extend(vacated);
        changes.note_left(node);
    }

    fn add_monitors(&self, reader: &Callable) {
        manager::add_monitors(reader);
    }

    fn read_monitor(&self, name: &StringName) -> Variant {
        manager::read_figure(name)
    }

    fn remove_monitors(&self) {
        manager::remove_monitors();
    }

    fn cancel_requests(&self) {
        path_solver::cancel_all();
    }

    /// Most bakes were cancelled when their mappers were freed. This is for the mappers that a game leaks.
    fn release(&self) {
        mapper::cancel_all();
        height_mapper::cancel_all();
        lock(&self.canvas).take();
        manager::free_singleton();
    }
}
