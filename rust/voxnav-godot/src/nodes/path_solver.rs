//! NavPathSolver: one search at a time, spread over frames.

use godot::global::Error;
use godot::prelude::*;
use voxnav_core::world::RequestKey;

use super::mappers;
use crate::resources::path_result::NavPathResult;
use crate::resources::path_settings::NavPathSettings;
use crate::resources::place_query::NavPlaceQuery;
use crate::server::{self, Delivery, Registry};
use crate::support::convert;
use crate::support::log::log_error;
use crate::support::optional::Optional;
use crate::support::{signals, threads};
use voxnav_core::request::{Code, Options};
use voxnav_core::world::MapKey;

/// Runs one search at a time, for a path or for places, within the frame budget that all searches share.
///
/// ```gdscript
/// var solver := NavPathSolver.new()
/// solver.solve(mapper, global_position, target)
/// var result: NavPathResult = await solver.path_ready
/// ```
///
/// A solver is not freed while its search is running, so you don't need to keep a reference. Searches continue while
/// the tree is paused.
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
    /// Emitted exactly once for each request that [method solve] accepted, and never during that call.
    #[signal]
    fn path_ready(result: Gd<NavPathResult>);

    /// Emitted exactly once for each request that [method solve_places] accepted, and never during that call.
    /// [param places] is empty if no place matches, or if you called [method cancel].
    #[signal]
    fn places_ready(places: PackedVector3Array);

    /// Starts a search for a path on the map of [param mapper]. The solver copies [param settings]. If you pass no
    /// settings, the mapper's [member NavigationMapper3D.default_settings] apply. If the first bake is still running,
    /// the search waits for the bake.
    ///
    /// [param heading] is the starting direction of a flyer that has a [member NavPathSettings.min_turn_radius]. A zero
    /// vector allows any direction.
    ///
    /// Returns [code]OK[/code] if [signal path_ready] will be emitted. Returns [code]ERR_BUSY[/code] if this solver is
    /// already running a search.
    #[func]
    fn solve(
        &mut self,
        mapper: Option<Gd<Node3D>>,
        from: Vector3,
        to: Vector3,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
        #[opt(default = Vector3::ZERO)] heading: Vector3,
    ) -> Error {
        let (map, mut options) = match self.prepare("solve", mapper, settings) {
            Ok(prepared) => prepared,
            Err(error) => return error,
        };
        options.search = options.search.heading(convert::vec3(heading));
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

    /// Starts the same search as [method NavigationMapper3D.find_places], within the frame budget. The result arrives
    /// in [signal places_ready]. In other respects, this method works like [method solve].
    #[func]
    fn solve_places(
        &mut self,
        mapper: Option<Gd<Node3D>>,
        query: Option<Gd<NavPlaceQuery>>,
        from: Vector3,
        subject: Vector3,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
    ) -> Error {
        let (map, options) = match self.prepare("solve_places", mapper, settings) {
            Ok(prepared) => prepared,
            Err(error) => return error,
        };
        let Some(query) = query else {
            log_error!(
                "NavPathSolver: solve_places() needs a NavPlaceQuery as its second argument."
            );
            return Error::ERR_INVALID_PARAMETER;
        };
        let (mut this, request) = (
            self.to_gd(),
            query.bind().request(from, subject, options.search),
        );
        let receive = move |Delivery { request, reply, .. }| {
            this.bind_mut()
                .request
                .take_if(|running| *running == request);
            let (outcome, places) = (&reply.answer.outcome, reply.answer.places.iter());
            if matches!(outcome.code(), Code::NoMap | Code::InvalidRequest) {
                log_error!("NavPathSolver: solve_places() has no answer. {outcome}");
            }
            let places: PackedVector3Array = places.map(|it| convert::vector(it.0)).collect();
            signals::emit(&this, "places_ready", vslice![places]);
        };
        self.request = Some(server::submit_places(map, request, options, receive));
        Error::OK
    }

    /// Stops the search. In the next frame, [signal path_ready] is emitted with [constant NavPathResult.CANCELLED].
    /// That signal comes before the result of any new request.
    ///
    /// A search for places emits [signal places_ready] with an empty array instead.
    #[func]
    fn cancel(&mut self) {
        if let Some(request) = self
            .request
            .take_if(|_| threads::require_main("NavPathSolver.cancel()"))
        {
            server::with(|state| state.world.requests().cancel(request));
        }
    }

    /// Returns [code]true[/code] if a search is running. This lasts from [method solve] until the result arrives, or
    /// until you call [method cancel].
    #[func]
    fn is_running(&self) -> bool {
        self.request.is_some()
    }
}

impl NavPathSolver {
    /// The map and the options for a call of `method`, or why that is refused.
    fn prepare(
        &self,
        method: &str,
        mapper: Option<Gd<Node3D>>,
        settings: Optional<NavPathSettings>,
    ) -> Result<(MapKey, Options), Error> {
        if !threads::require_main(format_args!("NavPathSolver.{method}()")) {
            return Err(Error::ERR_UNAVAILABLE);
        } else if self.is_running() {
            return Err(Error::ERR_BUSY);
        }
        let Some((mapper, map)) = mapper.clone().zip(mapper.and_then(mappers::serve)) else {
            log_error!(
                "NavPathSolver: {method}() needs a NavigationMapper3D or a NavHeightMapper3D as its first argument."
            );
            return Err(Error::ERR_INVALID_PARAMETER);
        };
        Ok((map, mappers::options(&mapper, settings.0)))
    }
}
