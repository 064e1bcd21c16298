//! The server's one instance, and access to its parts. Each part has its own lock.
//!
//! While the world is locked, no script may run, and only resources and a casting mapper may be bound.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use godot::obj::InstanceId;
use voxnav_core::exec::{Workers, WorkersHandle};
use voxnav_core::world::LEAST_FOR_THREADS;

use super::Hooks;
use super::pools::{Pool, Pools};
use super::state::State;
use super::task_gate::TaskGate;
use crate::resources::path_settings;
use crate::support::threads;

/// The members of one registry, each with its node once that has been looked up.
pub(super) type Members = BTreeMap<InstanceId, Option<Box<dyn Any + Send>>>;

/// What exists only between the start of the extension and its end.
pub(super) struct Running {
    pub hooks: Arc<dyn Hooks>,
    pub pools: Pools,
    pub ticker: InstanceId,
    /// The tree's root, once the server watches it for the game's end.
    pub root: Option<InstanceId>,
}

pub(super) struct Server {
    pub state: Mutex<Option<State>>,
    is_locked_by_main: AtomicBool,
    pub running: Mutex<Option<Running>>,
    pub registries: Mutex<BTreeMap<&'static str, Members>>,
    pub tasks: TaskGate,
    /// Whether a mapper, a link or an area has changed in a way that no transform and no revision shows.
    pub are_maps_outdated: AtomicBool,
    /// Whether some mappers have marked their own maps as outdated.
    pub has_marked_maps: AtomicBool,
    links_revision: AtomicU64,
    is_settling_defaults: AtomicBool,
}

pub(super) static SERVER: Server = Server {
    state: Mutex::new(None),
    is_locked_by_main: AtomicBool::new(false),
    running: Mutex::new(None),
    registries: Mutex::new(BTreeMap::new()),
    tasks: TaskGate::new(),
    are_maps_outdated: AtomicBool::new(false),
    has_marked_maps: AtomicBool::new(false),
    links_revision: AtomicU64::new(0),
    is_settling_defaults: AtomicBool::new(false),
};

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` with the world locked.
#[inline]
pub fn with<R>(work: impl FnOnce(&mut State) -> R) -> R {
    struct Unlock;
    impl Drop for Unlock {
        fn drop(&mut self) {
            SERVER.is_locked_by_main.store(false, Relaxed);
        }
    }
    let is_main = threads::is_main();
    let mut state = match SERVER.state.try_lock() {
        Ok(state) => state,
        Err(TryLockError::Poisoned(state)) => state.into_inner(),
        Err(TryLockError::WouldBlock) => {
            assert!(
                !(is_main && SERVER.is_locked_by_main.load(Relaxed)),
                "VoxNav was called from inside its own work"
            );
            lock(&SERVER.state)
        }
    };
    SERVER.is_locked_by_main.store(is_main, Relaxed);
    let _unlock = Unlock;
    let state = state.get_or_insert_with(|| State::new(handle));
    state
        .world
        .set_size_revision(path_settings::size_revision());
    work(state)
}

/// Calls a hook, unless the extension has shut down.
pub(super) fn hook<R>(call: impl FnOnce(&dyn Hooks) -> R) -> Option<R> {
    let hooks = lock(&SERVER.running).as_ref()?.hooks.clone();
    Some(call(&*hooks))
}

/// The pool for bakes and views. `None` if the system starts no threads.
pub fn workers() -> Option<Arc<Workers>> {
    lock(&SERVER.running).as_mut()?.pools.get(Pool::Baking)
}

pub fn workers_handle() -> WorkersHandle {
    handle(Pool::Baking)
}

/// The threads for work on this many agents of crowds.
pub fn crowd_workers(agents: usize) -> WorkersHandle {
    match agents >= LEAST_FOR_THREADS {
        true => handle(Pool::Crowds),
        false => WorkersHandle::default(),
    }
}

fn handle(pool: Pool) -> WorkersHandle {
    let workers = lock(&SERVER.running)
        .as_mut()
        .and_then(|running| running.pools.get(pool));
    workers.map(|workers| workers.handle()).unwrap_or_default()
}

/// Runs a query that uses a mapper. On another thread, returns `None` instead once the game is
/// quitting.
pub fn guarded<T>(query: impl FnOnce() -> T) -> Option<T> {
    match threads::is_main() {
        true => Some(query()),
        false => SERVER.tasks.pass(query),
    }
}

/// Makes every mapper publish its map again before an agent next uses a map.
pub fn outdate_maps() {
    SERVER.are_maps_outdated.store(true, Relaxed);
}

/// As [`outdate_maps`], for only the mappers that have marked themselves.
pub fn outdate_marked_maps() {
    SERVER.has_marked_maps.store(true, Relaxed);
}

/// Has each map take the links and the areas again before it is next used.
pub fn links_changed() {
    SERVER.links_revision.fetch_add(1, Relaxed);
    outdate_maps();
}

pub fn links_revision() -> u64 {
    SERVER.links_revision.load(Relaxed)
}

/// Runs `work`, during which [`is_settling_defaults`] is true.
pub fn settling_defaults(work: impl FnOnce()) {
    SERVER.is_settling_defaults.store(true, Relaxed);
    work();
    SERVER.is_settling_defaults.store(false, Relaxed);
}

/// Whether the engine is reading the default values of the classes' properties.
pub fn is_settling_defaults() -> bool {
    SERVER.is_settling_defaults.load(Relaxed)
}
