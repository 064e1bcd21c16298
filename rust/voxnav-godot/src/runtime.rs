//! What VoxNav has once: its threads, and a tick in every frame that needs no autoload.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::classes::{Engine, SceneTree, Window};
use godot::prelude::*;
use voxnav_core::agent::Moment as Now;
use voxnav_core::exec::{Workers, WorkersHandle};

use crate::obstacle::{self, Moment};
use crate::{
    drawing, follower, height_mapper, manager, mapper, navigator, path_solver, quitting, requests,
    signals,
};

struct Runtime {
    ticker: InstanceId,
    /// The tree's root, once a [`Farewell`] is attached to it.
    root: Option<InstanceId>,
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
        root: None,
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
        quitting::release_tasks();
        let_go();
    }
}

impl Farewell {
    const NAME: &str = "voxnav_on_quit";

    /// For an extension that is unloaded while the game goes on. The closure's code is about to be gone.
    fn detach(mut root: Gd<Window>) {
        for connection in root
            .get_signal_connection_list("tree_exiting")
            .iter_shared()
        {
            let callable = connection
                .get("callable")
                .and_then(|it| it.try_to::<Callable>().ok());
            if let Some(closure) = callable.filter(|it| it.to_string().contains(Self::NAME)) {
                root.disconnect("tree_exiting", &closure);
            }
        }
    }

    fn attach(root: &Gd<Window>) {
        runtime()
            .iter_mut()
            .for_each(|runtime| runtime.root = Some(root.instance_id()));
        let farewell = Self;
        let on_quit = Callable::from_sync_fn(Self::NAME, move |_| {
            let _kept_until_the_root_is_freed = &farewell;
            path_solver::cancel_all();
            requests::deliver_waiting();
            quitting::hold_tasks();
        });
        signals::connect(root, "tree_exiting", &on_quit, false);
    }
}

/// Joins the threads.
pub fn shut_down() {
    let_go();
    manager::remove_monitors();
    let Some(ended) = runtime().take() else {
        return;
    };
    if let Some(root) = ended
        .root
        .and_then(|root| Gd::try_from_instance_id(root).ok())
    {
        Farewell::detach(root);
    }
    if let Ok(ticker) = Gd::<Object>::try_from_instance_id(ended.ticker) {
        ticker.free();
    }
}

static FRAMES: AtomicU64 = AtomicU64::new(0);
static TICKS: AtomicU64 = AtomicU64::new(0);

/// The frames and physics ticks so far. Every agent asks in every tick, and the engine is slower to answer.
pub fn now() -> Now {
    Now {
        frame: FRAMES.load(Relaxed),
        tick: TICKS.load(Relaxed),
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
            for signal in ["node_added", "node_removed"]
                .into_iter()
                .filter(|_| !is_editor())
            {
                tree.connect(signal, &this.callable(signal));
            }
            tree.get_root().inspect(Farewell::attach);
        }
        manager::add_monitors(&this.callable("read_figure"));
    }

    #[func]
    fn read_figure(getter: StringName) -> Variant {
        manager::read_figure(&getter)
    }

    #[func]
    fn node_added(node: Gd<Node>) {
        mapper::note_entered(node);
    }

    #[func]
    fn node_removed(node: Gd<Node>) {
        mapper::note_left(node);
    }

    #[func]
    fn process_frame() {
        FRAMES.fetch_add(1, Relaxed);
        obstacle::tick(Moment::BeforeProcess);
        mapper::tick();
        height_mapper::tick();
        requests::tick(navigator::begin_searches);
        drawing::tick();
    }

    #[func(gd_self)]
    fn physics_frame(this: Gd<Self>) {
        TICKS.fetch_add(1, Relaxed);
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
