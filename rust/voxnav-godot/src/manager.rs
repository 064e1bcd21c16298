//! NavigatorManager: the budget that all searches share.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use godot::classes::notify::NodeNotification;
use godot::classes::{INode, Node, Performance};
use godot::prelude::*;
use voxnav_core::exec::{Budget, Limits};

use crate::path_solver::{NavPathSolver, SOLVERS};
use crate::vetting::Validator;
use crate::{requests, runtime, threads};

const VET: Validator = Validator("NavigatorManager");

#[derive(Clone, Copy)]
pub struct Controls {
    pub halt_solvers: bool,
    pub use_threads: bool,
    dynamic_load_balancing: bool,
    max_compute_load: f64,
    pub max_frame_time_usec: i64,
}

impl Controls {
    const DEFAULT: Self = Self {
        halt_solvers: false,
        use_threads: false,
        dynamic_load_balancing: true,
        max_compute_load: Limits::DEFAULT_LOAD as f64,
        max_frame_time_usec: 0,
    };

    pub fn limits(&self) -> Limits {
        Limits {
            load: self
                .dynamic_load_balancing
                .then_some(self.max_compute_load as f32),
            time: (self.max_frame_time_usec > 0)
                .then(|| Duration::from_micros(self.max_frame_time_usec as u64)),
        }
    }
}

type Change = Box<dyn Fn(&mut Controls)>;

struct Shared {
    controls: Controls,
    singleton: Option<InstanceId>,
}

impl Shared {
    fn singleton(&self) -> Option<Gd<NavigatorManager>> {
        Gd::try_from_instance_id(self.singleton?).ok()
    }
}

static SHARED: Mutex<Shared> = Mutex::new(Shared {
    controls: Controls::DEFAULT,
    singleton: None,
});

fn shared() -> MutexGuard<'static, Shared> {
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn controls() -> Controls {
    shared().controls
}

/// The budget that all searches share.
///
/// It works with no node: [method get_singleton] always answers. Adding one to a scene is optional,
/// and sets and shows the same shared state in the inspector: the values that were
/// changed on it apply when it enters the tree. Its figures are among the debugger's
/// monitors too.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct NavigatorManager {
    base: Base<Node>,

    /// While this is on, requests wait. Immediate queries still work.
    #[export]
    #[var(get, set)]
    halt_solvers: PhantomVar<bool>,

    /// Keeps searches within [member max_compute_load]. When time is short, all batches shrink by the
    /// same proportion. Off, only [member NavPathSettings.batch_size] and [member max_frame_time_usec]
    /// limit them.
    #[export_group(name = "Budget")]
    #[export]
    #[var(get, set)]
    dynamic_load_balancing: PhantomVar<bool>,

    /// The most of a frame that navigation may take on the main thread, in percent.
    #[export(range = (0.0, 100.0, 0.1, suffix = "%"))]
    #[var(get, set)]
    max_compute_load: PhantomVar<f64>,

    /// The most time in one frame, in microseconds, or 0 for no such limit.
    #[export(range = (0.0, 100_000.0, 1.0, or_greater, suffix = "µs"))]
    #[var(get, set)]
    max_frame_time_usec: PhantomVar<i64>,

    /// Runs searches on worker threads. They give the same paths, and signals still come on the main thread.
    #[export]
    #[var(get, set)]
    use_threads: PhantomVar<bool>,

    /// As [method get_active_count].
    #[export_group(name = "Statistics")]
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    active_count: PhantomVar<i64>,

    /// As [method get_solver_count].
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    solver_count: PhantomVar<i64>,

    /// As [method get_solver_time_usec].
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    solver_time_usec: PhantomVar<i64>,

    /// As [method get_frame_time_usec].
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    frame_time_usec: PhantomVar<i64>,

    /// As [method get_compute_load].
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    compute_load: PhantomVar<f64>,

    /// As [method get_average_compute_load].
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
        if what == NodeNotification::ENTER_TREE && !runtime::is_editor() {
            self.held
                .drain(..)
                .for_each(|(_, change)| change(&mut shared().controls));
        }
    }
}

#[godot_api]
impl NavigatorManager {
    /// The manager, whether or not a scene has a node for it. It is not in the tree.
    #[func]
    fn get_singleton() -> Gd<Self> {
        let known = shared().singleton();
        known.unwrap_or_else(|| {
            let mut manager = Self::new_alloc();
            manager.bind_mut().is_singleton = true;
            shared().singleton = Some(manager.instance_id());
            manager
        })
    }

    /// Every [NavPathSolver] that exists. Navigators search without one.
    #[func]
    fn get_solvers(&self) -> Array<Gd<NavPathSolver>> {
        SOLVERS.nodes().collect()
    }

    /// The size of [method get_solvers].
    #[func]
    fn get_solver_count(&self) -> i64 {
        SOLVERS.len() as i64
    }

    /// The searches that are under way or waiting: those of solvers and those of navigators.
    #[func]
    fn get_active_count(&self) -> i64 {
        figure("get_active_count", requests::active_count) as i64
    }

    /// What navigation took on the main thread in the last frame, in microseconds: searching, preparing
    /// maps, following paths, and delivering results, with their signal handlers.
    #[func]
    fn get_solver_time_usec(&self) -> i64 {
        figure("get_solver_time_usec", || {
            requests::read_budget(Budget::solver_time)
        })
        .as_micros() as i64
    }

    /// How long the last frame took, waiting included, in microseconds.
    #[func]
    fn get_frame_time_usec(&self) -> i64 {
        figure("get_frame_time_usec", || {
            requests::read_budget(Budget::frame_time)
        })
        .as_micros() as i64
    }

    /// [method get_solver_time_usec] as a percentage of [method get_frame_time_usec].
    #[func]
    fn get_compute_load(&self) -> f64 {
        figure("get_compute_load", || requests::read_budget(Budget::load)).into()
    }

    /// The mean of the last 120 loads that were not zero.
    #[func]
    fn get_average_compute_load(&self) -> f64 {
        figure("get_average_compute_load", || {
            requests::read_budget(Budget::average_load)
        })
        .into()
    }

    #[func]
    fn get_halt_solvers(&self) -> bool {
        self.controls().halt_solvers
    }

    #[func]
    fn set_halt_solvers(&mut self, value: bool) {
        self.change("halt_solvers", move |controls| {
            controls.halt_solvers = value
        });
    }

    #[func]
    fn get_dynamic_load_balancing(&self) -> bool {
        self.controls().dynamic_load_balancing
    }

    #[func]
    fn set_dynamic_load_balancing(&mut self, value: bool) {
        self.change("dynamic_load_balancing", move |controls| {
            controls.dynamic_load_balancing = value
        });
    }

    #[func]
    fn get_max_compute_load(&self) -> f64 {
        self.controls().max_compute_load
    }

    #[func]
    fn set_max_compute_load(&mut self, value: f64) {
        if VET.is_within("max_compute_load", value, 0.0, 100.0) {
            self.change("max_compute_load", move |controls| {
                controls.max_compute_load = value
            });
        }
    }

    #[func]
    fn get_max_frame_time_usec(&self) -> i64 {
        self.controls().max_frame_time_usec
    }

    #[func]
    fn set_max_frame_time_usec(&mut self, value: i64) {
        if VET.is_within("max_frame_time_usec", value as f64, 0.0, 1e9) {
            self.change("max_frame_time_usec", move |controls| {
                controls.max_frame_time_usec = value
            });
        }
    }

    #[func]
    fn get_use_threads(&self) -> bool {
        self.controls().use_threads
    }

    #[func]
    fn set_use_threads(&mut self, value: bool) {
        self.change("use_threads", move |controls| controls.use_threads = value);
    }
}

impl NavigatorManager {
    fn controls(&self) -> Controls {
        let mut controls = if runtime::is_editor() && !self.is_singleton {
            Controls::DEFAULT
        } else {
            controls()
        };
        self.held
            .iter()
            .for_each(|(_, change)| change(&mut controls));
        controls
    }

    fn change(&mut self, name: &'static str, change: impl Fn(&mut Controls) + 'static) {
        if self.is_singleton || self.base().is_inside_tree() && !runtime::is_editor() {
            change(&mut shared().controls);
        } else {
            self.held.retain(|(other, _)| *other != name);
            self.held.push((name, Box::new(change)));
        }
    }
}

/// The searches and their budget live on the main thread.
fn figure<T: Default>(getter: &str, read: impl FnOnce() -> T) -> T {
    match threads::is_main() || threads::require_main(&format!("NavigatorManager.{getter}()")) {
        true => read(),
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

pub fn shut_down() {
    let ended = std::mem::replace(
        &mut *shared(),
        Shared {
            controls: Controls::DEFAULT,
            singleton: None,
        },
    );
    if let Some(singleton) = ended.singleton() {
        singleton.free();
    }
}
