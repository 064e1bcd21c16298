//! NavigationMapper3D's immediate queries.

use godot::prelude::*;
use voxnav_core::navmap::NavMap;
use voxnav_core::request::{Code, Options, Outcome, Request, Settings};

use super::NavigationMapper3D;
use crate::nodes::mappers;
use crate::resources::path_result::NavPathResult;
use crate::resources::path_settings::{NavPathSettings, options_of};
use crate::server;
use crate::support::convert;
use crate::support::log::{Level, Once, log_once};
use crate::support::optional::Optional;

#[godot_api(secondary)]
impl NavigationMapper3D {
    /// Finds a path between two global positions immediately, ignoring the frame budget. The first query for each agent
    /// size is slower, because it also prepares the map for that size.
    ///
    /// The agent's type and size come from [param settings], or from [member default_settings] if you pass none. A
    /// mapper's queries don't measure collision shapes. If you pass a navigator's settings, set
    /// [member NavPathSettings.agent_radius] and [member NavPathSettings.agent_height] in them.
    ///
    /// [param heading] is the starting direction of a flyer that has a [member NavPathSettings.min_turn_radius]. A zero
    /// vector allows any direction.
    #[func(gd_self)]
    fn find_path(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
        #[opt(default = Vector3::ZERO)] heading: Vector3,
    ) -> Gd<NavPathResult> {
        server::answer_now(
            this,
            Self::map_and_options(from, settings),
            |nav_map, settings| {
                request(from, to, settings.heading(convert::vec3(heading)))
                    .answer_across_now(nav_map)
            },
        )
    }

    /// Returns [code]true[/code] if [method find_path] would give [constant NavPathResult.FOUND]. For a flyer without
    /// turn limits, this method is faster than [method find_path], because it needs no search.
    #[func(gd_self)]
    fn is_reachable(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
    ) -> bool {
        let ask = |own: &NavMap, settings| request(from, to, settings).is_reachable_across(own);
        Self::ask_across(this, "is_reachable", from, settings, ask).unwrap_or(false)
    }

    /// Returns [code]true[/code] if a global position is inside this map or a joined map. With [member streaming],
    /// returns [code]true[/code] if the land at that position is baked.
    #[func(gd_self)]
    fn is_known(this: Gd<Self>, position: Vector3) -> bool {
        let ask = |nav_map: &NavMap| {
            Ok(position.is_finite() && nav_map.knows(convert::world_point(position)))
        };
        Self::ask_map(this, "is_known", position, ask).unwrap_or(false)
    }

    /// Returns [code]true[/code] if the agent's body can move in a straight line between two global positions. The
    /// positions are not snapped, so the agent must fit at both. To test a thin ray instead, use [method is_visible].
    #[func(gd_self)]
    fn has_line_of_sight(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
    ) -> bool {
        let ask =
            |nav_map: &NavMap, settings| request(from, to, settings).has_line_of_sight(nav_map);
        Self::ask(this, "has_line_of_sight", from, settings, ask).unwrap_or(false)
    }

    /// Returns the point nearest to [param position] where the agent fits. A point on the same side of the walls is
    /// preferred, if it is within [member NavPathSettings.max_snap_distance]. Returns [param position] if the agent
    /// fits nowhere on the map.
    #[func(gd_self)]
    fn get_closest_point(
        this: Gd<Self>,
        position: Vector3,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
    ) -> Vector3 {
        let ask = |nav_map: &NavMap, settings| {
            nav_map.closest_point(convert::world_point(position), &settings)
        };
        Self::ask(this, "get_closest_point", position, settings, ask)
            .map_or(position, |point| convert::vector(point.0))
    }

    /// Returns a random point within [param radius] metres of [param from] that the agent can reach from there. Returns
    /// [param from] if the agent fits nowhere near that position. Call [method @GlobalScope.seed] to get repeatable
    /// results.
    #[func(gd_self)]
    fn get_random_reachable_point(
        this: Gd<Self>,
        from: Vector3,
        radius: f32,
        #[opt(default = Optional::NONE)] settings: Optional<NavPathSettings>,
    ) -> Vector3 {
        let random = || godot::global::randf() as f32;
        let ask = |nav_map: &NavMap, settings| {
            nav_map.random_reachable_point(convert::world_point(from), radius, &settings, random)
        };
        Self::ask(this, "get_random_reachable_point", from, settings, ask)
            .map_or(from, |point| convert::vector(point.0))
    }
}

impl NavigationMapper3D {
    pub(crate) fn options(&self, settings: Option<&Gd<NavPathSettings>>) -> Options {
        options_of(settings.or(self.default_settings.as_ref()))
    }

    /// For [`server::answer_now`].
    pub(super) fn map_and_options(
        at: Vector3,
        settings: Optional<NavPathSettings>,
    ) -> impl FnOnce(&mut Gd<Self>) -> (NavMap, Options) {
        move |this| {
            let both = Self::read_map(this, at, |mapper| mapper.options(settings.0.as_ref()));
            mappers::join_for_query();
            both
        }
    }

    fn read_map<S>(this: &mut Gd<Self>, at: Vector3, read: impl FnOnce(&Self) -> S) -> (NavMap, S) {
        let mut mapper = this.bind_mut();
        (mapper.nav_map_at(at), read(&mapper))
    }

    /// Runs a query on the map that serves at a point. The mapper is not borrowed meanwhile, because a physics cast borrows it.
    pub(super) fn ask<T>(
        this: Gd<Self>,
        name: &'static str,
        at: Vector3,
        settings: Optional<NavPathSettings>,
        query: impl FnOnce(&NavMap, Settings) -> Result<T, Outcome>,
    ) -> Option<T> {
        let on_serving =
            |own: &NavMap, settings| query(&own.serving_at(convert::world_point(at)), settings);
        Self::ask_across(this, name, at, settings, on_serving)
    }

    /// As [`Self::ask`], for a query that takes the mapper's own map, and finds its way through the neighbours.
    pub(super) fn ask_across<T>(
        this: Gd<Self>,
        name: &'static str,
        at: Vector3,
        settings: Optional<NavPathSettings>,
        query: impl FnOnce(&NavMap, Settings) -> Result<T, Outcome>,
    ) -> Option<T> {
        let read = |mapper: &Self| mapper.options(settings.0.as_ref()).search;
        Self::ask_with(this, name, at, read, query)
    }

    /// As [`Self::ask`], for a query that is the same for every agent.
    pub(super) fn ask_map<T>(
        this: Gd<Self>,
        name: &'static str,
        at: Vector3,
        query: impl FnOnce(&NavMap) -> Result<T, Outcome>,
    ) -> Option<T> {
        Self::ask_with(
            this,
            name,
            at,
            |_| (),
            |own, ()| query(&own.serving_at(convert::world_point(at))),
        )
    }

    fn ask_with<S, T>(
        mut this: Gd<Self>,
        name: &'static str,
        at: Vector3,
        read: impl FnOnce(&Self) -> S,
        query: impl FnOnce(&NavMap, S) -> Result<T, Outcome>,
    ) -> Option<T> {
        server::guarded(|| {
            let (nav_map, settings) = Self::read_map(&mut this, at, read);
            mappers::join_for_query();
            let answer = query(&nav_map, settings);
            // The main thread may have freed the mapper meanwhile.
            match answer.is_err() && this.is_instance_valid() {
                true => this.bind_mut().answer_or_complain(name, answer),
                false => answer.ok(),
            }
        })?
    }

    /// For a query whose result can't explain a failure. A caller's mistake is logged instead, once
    /// for each bake, as the query may run in every frame.
    pub(super) fn answer_or_complain<T>(
        &mut self,
        name: &'static str,
        answer: Result<T, Outcome>,
    ) -> Option<T> {
        let outcome = match answer {
            Ok(value) => return Some(value),
            Err(outcome) => outcome,
        };
        if matches!(outcome.code(), Code::NoMap | Code::InvalidRequest) {
            let bake = self.map.inputs.map(|inputs| inputs.data);
            let once = Once::per((self.base().instance_id(), bake, name, outcome.code() as u8));
            log_once(
                Level::Error,
                once,
                format!("{}: {name}() has no answer. {outcome}", self.title()),
            );
        }
        None
    }
}

fn request(from: Vector3, to: Vector3, settings: Settings) -> Request {
    Request {
        from: convert::world_point(from),
        to: convert::world_point(to),
        settings,
    }
}
