//! NavigatorManager: the budget that all searches share.

use godot::classes::notify::NodeNotification;
use godot::classes::{INode, Node, Performance};
use godot::prelude::*;
use voxnav_core::world::Requests;

use super::path_solver::{NavPathSolver, SOLVERS};
use crate::server::{self, ManagerSettings};
use crate::support::validate::Validator;
use crate::support::{engine, threads};

const CHECK: Validator = Validator("NavigatorManager");

type Change = Box<dyn Fn(&mut ManagerSettings)>;

/// Controls the frame budget: the time limit that all searches share.
///
/// You don't need a node, because [method get_singleton] always returns a manager. Add a node to a scene if you want to
/// set and see the same shared values in the inspector. The values that you changed on the node apply when the node
/// enters the tree. The manager's statistics also appear in the debugger's Monitors tab.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct NavigatorManager {
    base: Base<Node>,

    /// If [code]true[/code], all navigation is drawn in the running game: where agents can go, their paths and their
    /// velocities. Until you set this property, it follows Debug > Visible Navigation in the editor.
    #[export]
    #[var(get, set)]
    debug_enabled: PhantomVar<bool>,

    /// If [code]true[/code], the searches of navigators and solvers are paused. Immediate queries, such as
    /// [method NavigationMapper3D.find_path], still work.
    #[export]
    #[var(get, set)]
    halt_solvers: PhantomVar<bool>,

    /// If [code]true[/code], searches stay within [member max_compute_load]. When time is short, every search's batch
    /// shrinks by the same proportion. If [code]false[/code], only [member NavPathSettings.batch_size] and
    /// [member max_frame_time_usec] limit searches.
    #[export_group(name = "Budget")]
    #[export]
    #[var(get, set)]
    dynamic_load_balancing: PhantomVar<bool>,

    /// The largest share of a frame that navigation may use on the main thread, in percent. This limit applies while
    /// [member dynamic_load_balancing] is on.
    #[export(range = (0.0, 100.0, 0.1, suffix = "%"))]
    #[var(get, set)]
    max_compute_load: PhantomVar<f64>,

    /// The longest time that navigation may use in one frame, in microseconds. 0 turns this limit off.
    #[export(range = (0.0, 100_000.0, 1.0, or_greater, suffix = "µs"))]
    #[var(get, set)]
    max_frame_time_usec: PhantomVar<i64>,

    /// If [code]true[/code], searches run on worker threads. The paths are the same, and signals are still emitted on
    /// the main thread.
    #[export]
    #[var(get, set)]
    use_threads: PhantomVar<bool>,

    /// The number of searches that are running or waiting. See [method get_active_count].
    #[export_group(name = "Statistics")]
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    active_count: PhantomVar<i64>,

    /// The number of [NavPathSolver] objects that exist. See [method get_solver_count].
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    solver_count: PhantomVar<i64>,

    /// The time that navigation used in the last frame, in microseconds. See [method get_solver_time_usec].
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    solver_time_usec: PhantomVar<i64>,

    /// The length of the last frame, in microseconds. See [method get_frame_time_usec].
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    frame_time_usec: PhantomVar<i64>,

    /// The share of the last frame that navigation used, in percent. See [method get_compute_load].
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    compute_load: PhantomVar<f64>,

    /// The recent average of [member compute_load], in percent. See [method get_average_compute_load].
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    average_compute_load: PhantomVar<f64>,

    /// Values that were set but don't apply yet, by property. A scene that is only instantiated,
    /// or is open in the editor, must not change the game that is running.
    held: Vec<(&'static str, Change)>,
    is_singleton: bool,
}

#[godot_api]
impl INode for NavigatorManager {
    fn init(base: Base<Node>) -> Self {
        Self {
            base,
            debug_enabled: PhantomVar::default(),
            halt_solvers: PhantomVar::default(),
            dynamic_load_balancing: PhantomVar::default(),
            max_compute_load: PhantomVar::default(),
            max_frame_time_usec: PhantomVar::default(),
            use_threads: PhantomVar::default(),
            active_count: PhantomVar::default(),
            solver_count: PhantomVar::default(),
            solver_time_usec: PhantomVar::default(),
            frame_time_usec: PhantomVar::default(),
            compute_load: PhantomVar::default(),
            average_compute_load: PhantomVar::default(),
            held: Vec::new(),
            is_singleton: false,
        }
    }

    fn on_notification(&mut self, what: NodeNotification) {
        if what == NodeNotification::ENTER_TREE && !engine::is_editor() {
            self.held
                .drain(..)
                .for_each(|(_, change)| server::with(|state| state.change_settings(change)));
        }
    }
}

#[godot_api]
impl NavigatorManager {
    /// Returns the shared manager, which exists even if no scene has a NavigatorManager node. The shared manager is not
    /// in the scene tree.
    #[func]
    fn get_singleton() -> Gd<Self> {
        let known =
            server::with(|state| state.manager).and_then(|id| Gd::try_from_instance_id(id).ok());
        known.unwrap_or_else(|| {
            let mut manager = Self::new_alloc();
            manager.bind_mut().is_singleton = true;
            server::with(|state| state.manager = Some(manager.instance_id()));
            manager
        })
    }

    /// Returns every [NavPathSolver] that exists. Navigators don't use solvers, so their searches are not listed.
    #[func]
    fn get_solvers(&self) -> Array<Gd<NavPathSolver>> {
        SOLVERS.nodes().collect()
    }

    /// Returns the number of solvers in [method get_solvers].
    #[func]
    fn get_solver_count(&self) -> i64 {
        SOLVERS.len() as i64
    }

    /// Returns the number of searches that are running or waiting, from both solvers and navigators.
    #[func]
    fn get_active_count(&self) -> i64 {
        figure("get_active_count", Requests::active_count) as i64
    }

    /// Returns the time that navigation used on the main thread in the last frame, in microseconds. This includes
    /// searching, preparing maps, following paths, delivering results, and your handlers for those results.
    #[func]
    fn get_solver_time_usec(&self) -> i64 {
        figure("get_solver_time_usec", |requests| {
            requests.budget().solver_time()
        })
        .as_micros() as i64
    }

    /// Returns the length of the last frame in microseconds, including the time that the engine spent waiting.
    #[func]
    fn get_frame_time_usec(&self) -> i64 {
        figure("get_frame_time_usec", |requests| {
            requests.budget().frame_time()
        })
        .as_micros() as i64
    }

    /// Returns [method get_solver_time_usec] as a percentage of [method get_frame_time_usec].
    #[func]
    fn get_compute_load(&self) -> f64 {
        figure("get_compute_load", |requests| requests.budget().load()).into()
    }

    /// Returns the mean of the last 120 values of [method get_compute_load] that were not zero.
    #[func]
    fn get_average_compute_load(&self) -> f64 {
        figure("get_average_compute_load", |requests| {
            requests.budget().average_load()
        })
        .into()
    }

    #[func]
    fn get_debug_enabled(&self) -> bool {
        self.settings().draws_all()
    }

    #[func]
    fn set_debug_enabled(&mut self, value: bool) {
        self.change("debug_enabled", move |settings| {
            settings.set_draws_all(value)
        });
    }

    #[func]
    fn get_halt_solvers(&self) -> bool {
        self.settings().halt_solvers
    }

    #[func]
    fn set_halt_solvers(&mut self, value: bool) {
        self.change("halt_solvers", move |settings| {
            settings.halt_solvers = value
        });
    }

    #[func]
    fn get_dynamic_load_balancing(&self) -> bool {
        self.settings().dynamic_load_balancing
    }

    #[func]
    fn set_dynamic_load_balancing(&mut self, value: bool) {
        self.change("dynamic_load_balancing", move |settings| {
            settings.dynamic_load_balancing = value
        });
    }

    #[func]
    fn get_max_compute_load(&self) -> f64 {
        self.settings().max_compute_load
    }

    #[func]
    fn set_max_compute_load(&mut self, value: f64) {
        if CHECK.is_within("max_compute_load", value, 0.0, 100.0) {
            self.change("max_compute_load", move |settings| {
                settings.max_compute_load = value
            });
        }
    }

    #[func]
    fn get_max_frame_time_usec(&self) -> i64 {
        self.settings().max_frame_time_usec
    }

    #[func]
    fn set_max_frame_time_usec(&mut self, value: i64) {
        if CHECK.is_within("max_frame_time_usec", value as f64, 0.0, 1e9) {
            self.change("max_frame_time_usec", move |settings| {
                settings.max_frame_time_usec = value
            });
        }
    }

    #[func]
    fn get_use_threads(&self) -> bool {
        self.settings().use_threads
    }

    #[func]
    fn set_use_threads(&mut self, value: bool) {
        self.change("use_threads", move |settings| settings.use_threads = value);
    }
}

impl NavigatorManager {
    fn settings(&self) -> ManagerSettings {
        let mut settings = if engine::is_editor() && !self.is_singleton {
            ManagerSettings::default()
        } else {
            server::with(|state| state.settings())
        };
        self.held
            .iter()
            .for_each(|(_, change)| change(&mut settings));
        settings
    }

    fn change(&mut self, name: &'static str, change: impl Fn(&mut ManagerSettings) + 'static) {
        if self.is_singleton || self.base().is_inside_tree() && !engine::is_editor() {
            server::with(|state| state.change_settings(change));
        } else {
            self.held.retain(|(other, _)| *other != name);
            self.held.push((name, Box::new(change)));
        }
    }
}

/// Reads a statistic of the searches. Main thread only.
fn figure<T: Default>(getter: &str, read: impl FnOnce(&Requests) -> T) -> T {
    match threads::require_main(format_args!("NavigatorManager.{getter}()")) {
        true => server::with(|state| read(state.world.requests())),
        false => T::default(),
    }
}

/// Each monitor's name, and the manager's getter for it.
const MONITORS: [(&str, &str); 6] = [
    ("VoxNav/Active searches", "get_active_count"),
    ("VoxNav/Solvers", "get_solver_count"),
    ("VoxNav/Solver time (usec)", "get_solver_time_usec"),
    ("VoxNav/Frame time (usec)", "get_frame_time_usec"),
    ("VoxNav/Compute load (%)", "get_compute_load"),
    (
        "VoxNav/Average compute load (%)",
        "get_average_compute_load",
    ),
];

/// Puts the manager's figures among the engine's monitors. They are read through `reader`, which
/// must pass its argument on to [`read_figure`].
pub fn add_monitors(reader: &Callable) {
    for (name, getter) in MONITORS {
        Performance::singleton().call(
            "add_custom_monitor",
            vslice![name, reader.bind(vslice![getter])],
        );
    }
}

pub fn remove_monitors() {
    let mut performance = Performance::singleton();
    for (name, _) in MONITORS {
        if performance.has_custom_monitor(name) {
            performance.remove_custom_monitor(name);
        }
    }
}

pub fn read_figure(getter: &StringName) -> Variant {
    NavigatorManager::get_singleton().call(getter, &[])
}

pub fn free_singleton() {
    let id = server::with(|state| state.manager.take());
    if let Some(singleton) = id.and_then(|id| Gd::<NavigatorManager>::try_from_instance_id(id).ok())
    {
        singleton.free();
    }
}
