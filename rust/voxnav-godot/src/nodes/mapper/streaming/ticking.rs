//! What a streaming mapper does in each frame, and how its stream begins and ends.

use std::time::{Duration, Instant};

use godot::global::Error;
use godot::prelude::*;
use voxnav_core::bake::{Bounds, Collider};
use voxnav_core::request::NoMap;
use voxnav_core::tiled::{Stream, Wait};

use super::{SOURCES, Streaming};
use crate::baking::BakeError;
use crate::nodes::bake_anchor;
use crate::nodes::mapper::NavigationMapper3D;
use crate::physics::arrivals::TreeChanges;
use crate::support::log::{Level, Once, log_once};
use crate::support::{convert, engine};
use crate::{physics, server};

/// How long reading colliders may hold the main thread in one frame: until the first tiles are there, and after.
const SLICES: [Duration; 2] = [Duration::from_millis(2), Duration::from_millis(1)];

impl NavigationMapper3D {
    pub(in crate::nodes::mapper) fn begin_stream(
        &mut self,
        on_thread: bool,
        is_automatic: bool,
    ) -> Result<(), BakeError> {
        if engine::is_editor() {
            return Err(BakeError::Streaming);
        } else if !self.base().is_inside_tree() {
            return Err(BakeError::NotInTree);
        }
        let settings = self
            .data
            .as_ref()
            .ok_or(BakeError::NoData)?
            .bind()
            .settings();
        settings.resolution.probe()?;
        settings.link_rules()?;
        self.end_stream();
        self.stream = Some(Box::new(Streaming::new(
            &self.base(),
            self.nav_map().clone(),
            &settings,
        )?));
        self.bakes.start(None, 1, is_automatic);
        self.bakes.pass_start(true);
        if !on_thread {
            self.advance_stream(true);
        }
        Ok(())
    }

    pub(in crate::nodes::mapper) fn end_stream(&mut self) {
        let Some(mut streaming) = self.stream.take() else {
            return;
        };
        streaming.stream.end();
        streaming
            .further
            .iter()
            .for_each(|it| server::remove_map(it.1));
        self.rebakes
            .begun
            .extend(streaming.regions.iter().map(|it| it.0));
        self.nav_map().update(Err(NoMap::NotBaked));
        self.map.inputs = None;
        self.map.outdate();
    }

    pub(in crate::nodes::mapper) fn tick_stream(&mut self, changes: &TreeChanges) {
        let Some(streaming) = &mut self.stream else {
            return;
        };
        streaming.tracker.note_changes(changes);
        // With no budget, a game gives the same results on any machine.
        let waits = server::with(|state| state.world.requests().controls.is_unlimited());
        let began = Instant::now();
        self.advance_stream(waits);
        server::with(|state| state.world.requests().charge(began.elapsed()));
    }

    /// With physics on its own thread, colliders can be read only during a physics tick.
    pub(in crate::nodes::mapper) fn physics_tick_stream(&mut self) {
        if self.stream.is_some() && physics::has_own_thread() {
            self.tick_stream(&TreeChanges::default());
        }
    }

    /// If it `waits`, no tile is missing or stale afterwards.
    fn advance_stream(&mut self, waits: bool) {
        self.follow_level();
        let node = self.to_gd().upcast::<Node3D>();
        let Some(mut streaming) = self.stream.take_if(|_| node.is_inside_tree()) else {
            return;
        };
        if physics::can_query_now() {
            self.feed(&mut streaming, &node, waits);
        }
        streaming.bake(if waits { Wait::All } else { Wait::Nothing });
        if !streaming.stream.has_changes() && !streaming.tracker.has_unread() {
            self.rebakes.begun.extend(
                streaming
                    .regions
                    .extract_if(.., |it| it.2.is_none())
                    .map(|it| it.0),
            );
        }
        if let Some(error) = streaming.stream.take_refusal() {
            let text = format!(
                "{} can't bake some of the land, because {error}.",
                self.title()
            );
            log_once(Level::Error, Once::Text, text);
        }
        if !streaming.is_filled && !streaming.is_busy() {
            streaming.is_filled = true;
            self.bakes.message = match streaming.stream.maps().next() {
                Some(_) => "Baked the land around each NavBakeAnchor3D.",
                None => "There is no NavBakeAnchor3D yet, so nothing is baked. Add one under the player or the camera.",
            }
            .into();
            self.bakes.finish(Error::OK);
        }
        self.stream = Some(streaming);
    }

    /// Tells the stream of the anchors, and of all that has changed.
    fn feed(&self, streaming: &mut Streaming, node: &Node3D, waits: bool) {
        if std::mem::take(&mut streaming.was_away) {
            streaming.tracker.read_all_again(node);
        }
        if std::mem::take(&mut streaming.has_new_sources) {
            let level_from_world = streaming.tracker.world_from_level().inverse();
            let sources: Vec<Collider> =
                self.source_colliders(level_from_world * convert::affine(self.map.anchor));
            streaming.stream.has_sources = !sources.is_empty();
            streaming.set_body(SOURCES, sources);
        }
        for (_, bounds, frames) in &mut streaming.regions {
            if *frames == Some(0) {
                streaming.tracker.read_again(*bounds);
                streaming.stream.rebake(Bounds::new(
                    bounds.low / streaming.voxel_size,
                    bounds.high / streaming.voxel_size,
                ));
            }
            *frames = frames.and_then(|it| it.checked_sub(1));
        }
        let (anchors, most) = (
            bake_anchor::all_in(convert::scene_of(node)),
            Stream::MAX_RADIUS * streaming.voxel_size,
        );
        if anchors.iter().any(|it| it.radius > most) {
            let text = format!(
                "{} bakes only {most} m around a NavBakeAnchor3D, although the anchor's radius is larger. Lower the \
                 radius, use a larger voxel_size, or use a NavHeightMapper3D for long flights.",
                self.title()
            );
            log_once(Level::Warning, Once::Text, text);
        }
        streaming.read(
            node,
            &anchors,
            (!waits).then_some(SLICES[usize::from(streaming.is_filled)]),
        );
    }

    /// Moves the stream with its level. Main thread only.
    pub(in crate::nodes::mapper) fn follow_level(&mut self) {
        let Some(mut streaming) = self.stream.take() else {
            return;
        };
        if self.base().is_inside_tree() {
            streaming.tracker.follow_level(&self.base());
        }
        let layout = self
            .data
            .as_ref()
            .map(|it| it.bind().layout())
            .unwrap_or_default();
        streaming.stream.place(streaming.world_from_grid(), layout);
        self.stream = Some(streaming);
    }
}
