//! NavPathSolver: one search at a time, spread over frames.

use godot::global::Error;
use godot::prelude::*;
use voxnav_core::world::RequestKey;

use super::mappers;
use crate::resources::path_result::NavPathResult;
use crate::resources::path_settings::NavPathSettings;
use crate::server::{self, Delivery, Registry};
use crate::support::log::log_error;
use crate::support::optional::Optional;
use crate::support::{signals, threads};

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
    request: Option<RequestKey>,
    /// The solver's own id. It is stored because a solver that is being dropped can't be asked for
    /// it.
    id: InstanceId,
}

pub(crate) const SOLVERS: Registry<NavPathSolver> = Registry::new("NavPathSolver");

/// Cancels all solvers when the game quits. A script that still awaited a solver would be leaked
/// with it.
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
            request: None,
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
        let Some((mapper, map)) = mapper.clone().zip(mapper.and_then(mappers::serve)) else {
            log_error!(
                "NavPathSolver: solve() needs a NavigationMapper3D or a NavHeightMapper3D as its first argument."
            );
            return Error::ERR_INVALID_PARAMETER;
        };
        let options = mappers::options(&mapper, settings.0);
        let mut this = self.to_gd();
        let request = server::submit(
            Some(map),
            from,
            to,
            options,
            move |Delivery {
                      request, result, ..
                  }| {
                this.bind_mut()
                    .request
                    .take_if(|running| *running == request);
                signals::emit(&this, "path_ready", vslice![result]);
            },
        );
        self.request = Some(request);
        Error::OK
    }

    /// Stops the search. [signal path_ready] answers [constant NavPathResult.CANCELLED] in the next
    /// frame, before the answer to any request that is made in the meantime.
    #[func]
    fn cancel(&mut self) {
        if let Some(request) = self
            .request
            .take_if(|_| threads::require_main("NavPathSolver.cancel()"))
        {
            server::with(|state| state.world.requests().cancel(request));
        }
    }

    /// Whether a search is under way: from [method solve] until its answer or [method cancel].
    #[func]
    fn is_running(&self) -> bool {
        self.request.is_some()
    }
}
