//! NavPathSolver: one search at a time, spread over frames.

use godot::global::Error;
use godot::prelude::*;
use voxnav_core::exec::Ticket;

use crate::complaints::complain;
use crate::map_link::MapLink;
use crate::optional::Optional;
use crate::path_result::NavPathResult;
use crate::path_settings::NavPathSettings;
use crate::registry::Registry;
use crate::requests::{self, Delivery};
use crate::{signals, threads};

/// Searches for one path at a time, within the frame budget that all searches share.
///
/// ```gdscript
/// var solver := NavPathSolver.new()
/// solver.solve(mapper, global_position, target)
/// var result: NavPathResult = await solver.path_ready
/// ```
///
/// A solver that is running keeps itself alive. Searches go on while the tree is paused.
#[derive(GodotClass)]
#[class(base = RefCounted)]
pub struct NavPathSolver {
    base: Base<RefCounted>,
    ticket: Option<Ticket>,
    /// Kept for when it is dropped, and can no longer be asked.
    id: InstanceId,
}

pub(crate) static SOLVERS: Registry<NavPathSolver> = Registry::new();

/// For a game that quits: a script that still awaited a solver would be leaked with it.
pub(crate) fn cancel_all() {
    SOLVERS
        .nodes()
        .for_each(|mut solver| solver.bind_mut().cancel());
}

#[godot_api]
impl IRefCounted for NavPathSolver {
    fn init(base: Base<RefCounted>) -> Self {
        // The binding's safe way to the id holds a reference until the next frame, and panics off
        // the main thread.
        // SAFETY: the engine has made the base object, and this only reads its id.
        let id = unsafe { godot::sys::interface_fn!(object_get_instance_id)(base.obj_sys()) };
        let id = InstanceId::from_i64(id as i64);
        SOLVERS.add(id);
        Self {
            base,
            ticket: None,
            id,
        }
    }
}

impl Drop for NavPathSolver {
    fn drop(&mut self) {
        SOLVERS.remove(self.id);
    }
}

#[godot_api]
impl NavPathSolver {
    /// Answers each request that [method solve] accepted, exactly once, and never inside that call.
    #[signal]
    fn path_ready(result: Gd<NavPathResult>);

    /// Begins a search on [param mapper]'s map. [param settings] is copied; without it, the
    /// mapper's [member NavigationMapper3D.default_settings] apply. A request that is made while the
    /// first bake runs waits for it.
    ///
    /// Returns [code]OK[/code] if [signal path_ready] will follow, and [code]ERR_BUSY[/code] while a
    /// search is running.
    #[func]
    fn solve(
        &mut self,
        mapper: Option<Gd<Node3D>>,
        from: Vector3,
        to: Vector3,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
    ) -> Error {
        if !threads::require_main("NavPathSolver.solve()") {
            return Error::ERR_UNAVAILABLE;
        }
        if self.is_running() {
            return Error::ERR_BUSY;
        }
        let Some(mapper) = mapper.and_then(MapLink::to) else {
            complain!(
                "NavPathSolver: solve() needs a NavigationMapper3D or a NavHeightMapper3D as its first argument."
            );
            return Error::ERR_INVALID_PARAMETER;
        };
        let options = MapLink::options(Some(&mapper), settings.0.as_ref());
        let mut this = self.to_gd();
        let ticket = requests::submit(
            Some(mapper),
            (from, to),
            options,
            move |Delivery { ticket, result, .. }| {
                this.bind_mut().ticket.take_if(|running| *running == ticket);
                signals::emit(&this, "path_ready", vslice![result]);
            },
        );
        self.ticket = Some(ticket);
        Error::OK
    }

    /// Stops the search. [signal path_ready] answers [constant NavPathResult.CANCELLED] in the next
    /// frame, before the answer to any request that is made in the meantime.
    #[func]
    fn cancel(&mut self) {
        if let Some(ticket) = self
            .ticket
            .take_if(|_| threads::require_main("NavPathSolver.cancel()"))
        {
            requests::cancel(ticket);
        }
    }

    /// Whether a search is under way: from [method solve] until its answer or [method cancel].
    #[func]
    fn is_running(&self) -> bool {
        self.ticket.is_some()
    }
}
