//! Runs the world's phases in every frame and physics tick, with no autoload.

use godot::prelude::*;
use voxnav_core::world::Phase;

use super::emit::Outbox;
use super::instance::{hook, with};
use super::maps::refresh_maps;
use super::{held, quit};
use crate::support::engine;

/// Gathers and steps with the world locked, and scatters and emits with the world unlocked.
fn run(phase: Phase) {
    let root = engine::scene_tree().and_then(|tree| tree.get_root());
    let seconds = root.map_or(0.0, |root| root.get_physics_process_delta_time());
    refresh_maps();
    with(|state| state.world.begin(phase, seconds as f32));
    while let Some(outbox) = with(|state| {
        state
            .world
            .step(&mut state.sources)
            .then(|| Outbox::take(state))
    }) {
        outbox.send();
        // A handler may have moved the level.
        refresh_maps();
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = Object)]
pub(super) struct VoxNavTicker {}

#[godot_api]
impl VoxNavTicker {
    #[func(gd_self)]
    fn attach(this: Gd<Self>) {
        if let Some(mut tree) = engine::scene_tree() {
            let of_games = ["node_added", "node_removed"]
                .into_iter()
                .filter(|_| !engine::is_editor());
            for signal in ["process_frame", "physics_frame"]
                .into_iter()
                .chain(of_games)
            {
                tree.connect(signal, &this.callable(signal));
            }
            let Some(root) = tree.get_root() else { return };
            quit::watch(&root);
            // Terrains are known by their entering, and the first scene may be there already.
            let terrains = root
                .find_children_ex("*")
                .type_("Terrain3D")
                .owned(false)
                .done();
            terrains
                .iter_shared()
                .filter(|_| !engine::is_editor())
                .for_each(Self::node_added);
        }
        hook(|hooks| hooks.add_monitors(&this.callable("read_monitor")));
    }

    #[func]
    fn read_monitor(name: StringName) -> Variant {
        hook(|hooks| hooks.read_monitor(&name)).unwrap_or_default()
    }

    #[func]
    fn node_added(node: Gd<Node>) {
        hook(|hooks| hooks.node_entered(node));
    }

    #[func]
    fn node_removed(node: Gd<Node>) {
        hook(|hooks| hooks.node_left(node));
    }

    #[func]
    fn process_frame() {
        hook(|hooks| {
            held::release();
            hooks.gather_obstacles(false);
            run(Phase::Frame);
            hooks.frame();
            run(Phase::Search);
            hooks.draw();
        });
    }

    /// Comes before every script's `_physics_process`.
    #[func(gd_self)]
    fn physics_frame(this: Gd<Self>) {
        hook(|hooks| {
            hooks.gather_obstacles(true);
            run(Phase::Tick);
            hooks.physics_tick();
            run(Phase::Follow);
        });
        this.upcast::<Object>()
            .call_deferred("late_physics_frame", &[]);
    }

    /// Comes after every script's `_physics_process`, and still inside the physics step.
    #[func]
    fn late_physics_frame() {
        hook(|hooks| {
            hooks.gather_obstacles(false);
            hooks.attach_drivers();
            run(Phase::Steer);
            run(Phase::Block);
            hooks.draw_crowds();
        });
    }
}
