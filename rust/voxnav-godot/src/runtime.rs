//! What VoxNav has once: its threads, and a tick in every frame that needs no autoload.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::classes::{Engine, SceneTree, Window};
use godot::prelude::*;
use voxnav_core::workers::{Workers, WorkersHandle};

use crate::obstacle::{self, Moment};
use crate::{
    drawing, follower, height_mapper, manager, mapper, navigator, path_solver, requests, signals,
};

struct Runtime {
    ticker: InstanceId,
    /// Started when first needed.
    workers: Option<Arc<Workers>>,
    /// Searches have their own, so that a long bake and a long queue never wait for each other.
    searchers: Option<Arc<Workers>>,
}

static RUNTIME: Mutex<Option<Runtime>> = Mutex::new(None);

fn runtime() -> MutexGuard<'static, Option<Runtime>> {
    RUNTIME.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn start() {
    let mut ticker = VoxNavTicker::new_alloc();
    // There is no scene tree yet. There is by the time that deferred calls are made.
    ticker.call_deferred("attach", &[]);
    *runtime() = Some(Runtime {
        ticker: ticker.instance_id(),
        workers: None,
        searchers: None,
    });
}

/// Lets go of every object of the engine's that VoxNav holds. Bakes were cancelled when their
/// mappers were freed, or are so here.
fn let_go() {
    mapper::cancel_all();
    height_mapper::cancel_all();
    drawing::shut_down();
    requests::shut_down();
    manager::shut_down();
}

/// Is dropped with the tree's root. The extension is shut down only after the script languages, and
/// freeing an object that has a script or a lambda then would corrupt the heap.
struct Farewell;

impl Drop for Farewell {
    fn drop(&mut self) {
        let_go();
    }
}

impl Farewell {
    fn attach(root: &Gd<Window>) {
        let farewell = Self;
        let on_quit = Callable::from_sync_fn("on_quit", move |_| {
            let _kept_until_the_root_is_freed = &farewell;
            path_solver::cancel_all();
            requests::deliver_cancelled();
        });
        signals::connect(root, "tree_exiting", &on_quit, false);
    }
}

/// Joins the threads.
pub fn shut_down() {
    let_go();
    let ended = runtime().take();
    if let Some(ticker) =
        ended.and_then(|ended| Gd::<Object>::try_from_instance_id(ended.ticker).ok())
    {
        ticker.free();
    }
}

/// `None` if the system starts no threads.
pub fn workers() -> Option<Arc<Workers>> {
    pool(|runtime| &mut runtime.workers)
}

pub fn searchers() -> WorkersHandle {
    pool(|runtime| &mut runtime.searchers)
        .map(|workers| workers.handle())
        .unwrap_or_default()
}

fn pool(field: fn(&mut Runtime) -> &mut Option<Arc<Workers>>) -> Option<Arc<Workers>> {
    let mut runtime = runtime();
    let workers = field(runtime.as_mut()?);
    if workers.is_none() {
        *workers = Workers::new(0).ok().map(Arc::new);
    }
    workers.clone()
}

pub fn workers_handle() -> WorkersHandle {
    workers()
        .map(|workers| workers.handle())
        .unwrap_or_default()
}

pub fn is_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = Object)]
struct VoxNavTicker {}

#[godot_api]
impl VoxNavTicker {
    #[func(gd_self)]
    fn attach(this: Gd<Self>) {
        let tree = Engine::singleton()
            .get_main_loop()
            .and_then(|main| main.try_cast::<SceneTree>().ok());
        if let Some(mut tree) = tree {
            tree.connect("process_frame", &this.callable("process_frame"));
            tree.connect("physics_frame", &this.callable("physics_frame"));
            tree.get_root().inspect(Farewell::attach);
        }
        manager::add_monitors(&this.callable("read_figure"));
    }

    #[func]
    fn read_figure(getter: StringName) -> Variant {
        manager::read_figure(&getter)
    }

    #[func]
    fn process_frame() {
        obstacle::tick(Moment::BeforeProcess);
        mapper::tick();
        height_mapper::tick();
        requests::tick(navigator::begin_searches);
        drawing::tick();
    }

    #[func(gd_self)]
    fn physics_frame(this: Gd<Self>) {
        obstacle::tick(Moment::BeforePhysics);
        mapper::physics_tick();
        height_mapper::physics_tick();
        requests::physics_tick(navigator::physics_tick);
        this.upcast::<Object>()
            .call_deferred("late_physics_frame", &[]);
    }

    /// Comes after every script's `_physics_process`, and still inside the physics step.
    #[func]
    fn late_physics_frame() {
        obstacle::tick(Moment::AfterPhysics);
        let plans = follower::plan();
        navigator::avoid();
        follower::drive(plans);
        navigator::watch_speeds();
    }
}
