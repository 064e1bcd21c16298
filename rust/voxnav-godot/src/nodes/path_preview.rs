//! A path that the editor keeps up to date, and why it ends short of its target.

use std::cell::RefCell;
use std::rc::Rc;

use glam::Vec3;
use godot::prelude::*;
use voxnav_core::debug::{self, DebugColor, DebugMesh};
use voxnav_core::request::{AgentType, Options};
use voxnav_core::voxel::WorldPoint;
use voxnav_core::world::MapKey;

use crate::baking::BackgroundWork;
use crate::resources::path_result::NavPathResult;
use crate::server;
use crate::support::convert;

#[derive(Default)]
pub(super) struct PathPreview(Rc<RefCell<State>>);

#[derive(Default)]
struct State {
    /// The inputs of the last search.
    basis: String,
    is_searching: bool,
    result: Option<Gd<NavPathResult>>,
    /// Finds a better reason than the result's own.
    explaining: Option<BackgroundWork<Option<String>>>,
    reason: Option<String>,
}

impl PathPreview {
    /// Searches if anything that the path depends on has changed. It emits no signal.
    pub fn update(&self, map: Option<MapKey>, [from, to]: [Vec3; 2], options: Options) {
        let state = &mut *self.0.borrow_mut();
        if let Some(outcome) = state.explaining.as_ref().and_then(BackgroundWork::outcome) {
            (state.explaining, state.reason) = (None, outcome.ok().flatten());
        }
        let nav_map = server::with(|state| state.world.maps().get(map).cloned());
        let basis = format!(
            "{:?}",
            (
                from,
                to,
                options.search,
                nav_map.as_ref().map(|it| it.status())
            )
        );
        if state.is_searching || basis == state.basis {
            return;
        }
        (state.basis, state.is_searching) = (basis, true);
        let (state, settings) = (Rc::downgrade(&self.0), options.search);
        let receive = move |delivery: server::Delivery| {
            let Some(state) = state.upgrade() else {
                return;
            };
            let state = &mut *state.borrow_mut();
            let stops_short = {
                let result = delivery.result.bind();
                !result.is_found() && !result.points().is_empty()
            };
            let nav_map =
                nav_map.filter(|_| stops_short && settings.agent_type == AgentType::Walker);
            state.explaining = nav_map.and_then(|nav_map| {
                let ends = [from, to].map(WorldPoint);
                BackgroundWork::spawned(true, move |progress| {
                    let barrier = debug::walker_barrier(&nav_map, &settings, ends, progress);
                    Ok(barrier.map(|it| format!("The target can't be reached. {it}.")))
                })
                .ok()
            });
            state.reason.take_if(|_| state.explaining.is_none());
            (state.is_searching, state.result) = (false, Some(delivery.result));
        };
        let options = Options {
            debug: false,
            clamp_warnings: false,
            ..options
        };
        server::submit(
            map,
            convert::vector(from),
            convert::vector(to),
            options,
            receive,
        );
    }

    pub fn result(&self) -> Option<Gd<NavPathResult>> {
        self.0.borrow().result.clone()
    }

    /// The path's length, or why there is none. Empty before the first answer.
    pub fn verdict(&self) -> String {
        let state = self.0.borrow();
        match (state.result.as_ref().map(Gd::bind), &state.reason) {
            (None, _) => String::new(),
            (Some(result), _) if result.is_found() => {
                format!("The path is {:.1} m long.", result.length)
            }
            (_, Some(reason)) => reason.clone(),
            (Some(result), None) => result.get_description().to_string(),
        }
    }

    pub fn has_failed(&self) -> bool {
        self.result().is_some_and(|it| !it.bind().is_found())
    }

    /// Marks a target that is not reached. The reason is too long for the 3D view.
    pub fn draw_failure(&self, mesh: &mut DebugMesh, target: Vec3) {
        if self.has_failed() {
            mesh.label(
                target,
                "Not reached: see the inspector".into(),
                DebugColor::TEST,
            );
        }
    }
}
