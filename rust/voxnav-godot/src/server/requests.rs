//! Requests that belong to no agent's target: those of solvers and mappers.

use std::time::Instant;

use godot::prelude::*;
use voxnav_core::exec::Usage;
use voxnav_core::navmap::NavMap;
use voxnav_core::request::{Answer, NoMap, Options, Outcome, Settings};
use voxnav_core::world::{MapKey, RequestKey};

use super::Delivery;
use super::instance::{guarded, with};
use super::maps::{map_of, refresh_maps};
use crate::resources::path_result::NavPathResult;
use crate::support::{convert, signals, threads};
use voxnav_core::places::PlaceRequest;

/// Begins a search. `receive` is called in a later tick, however the search ends.
pub fn submit(
    map: Option<MapKey>,
    from: Vector3,
    to: Vector3,
    options: Options,
    receive: impl FnOnce(Delivery) + 'static,
) -> RequestKey {
    with(|state| {
        let key = state.world.request_path(
            map,
            convert::world_point(from),
            convert::world_point(to),
            options,
        );
        state.receivers.insert(key, Box::new(receive));
        key
    })
}

/// As [`submit`], for places.
pub fn submit_places(
    map: MapKey,
    request: PlaceRequest,
    options: Options,
    receive: impl FnOnce(Delivery) + 'static,
) -> RequestKey {
    with(|state| {
        let key = state.world.request_places(Some(map), request, options);
        state.receivers.insert(key, Box::new(receive));
        key
    })
}

/// Searches at once, outside the budget and the world's lock. `prepare` gives the map of `mapper`, and the options.
pub fn answer_now<T: Inherits<Object>>(
    mut mapper: Gd<T>,
    prepare: impl FnOnce(&mut Gd<T>) -> (NavMap, Options),
    search: impl FnOnce(&NavMap, Settings) -> Answer,
) -> Gd<NavPathResult> {
    let answered = guarded(|| {
        let (began, id) = (Instant::now(), mapper.instance_id());
        let (map, options) = prepare(&mut mapper);
        let answer = search(&map, options.search);
        let other_map = |point| {
            threads::is_main().then(refresh_maps)?;
            let key = map_of(id)?;
            with(|state| state.other_map(key, point))
        };
        let result = NavPathResult::report(
            &answer,
            &options,
            Usage::at_once(began.elapsed()),
            other_map,
        );
        for arguments in signals::clamps(&answer) {
            signals::emit(&mapper, "boundary_violated", &arguments);
        }
        result
    });
    answered.unwrap_or_else(|| {
        NavPathResult::report(
            &Outcome::NoMap(NoMap::Gone).into(),
            &Options::default(),
            Usage::default(),
            |_| None,
        )
    })
}
