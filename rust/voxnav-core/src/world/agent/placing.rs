//! An agent with a place query: it finds a place near its subject, and keeps that while it is good.

use std::sync::Arc;

use glam::Vec3;

use super::AgentMut;
use super::post::HeldPlace;
use crate::places::PlaceRequest;
use crate::request::{PlaceQuery, Preference};
use crate::voxel::WorldPoint;
use crate::world::{AgentEvent, Reply, TargetNode};

/// Seconds between checks of a place, and the least time from one search to the next: after one
/// that found a place, and after one that didn't.
const CHECK_INTERVAL: f32 = 0.25;
const AFTER_CHOICE: f32 = 0.5;
const AFTER_FAILURE: f32 = 1.0;
/// A place is chosen this far within the limits of distance, in metres, so that it stays good while the
/// subject moves a little. The inset is at most a quarter of the range.
const INSET: f32 = 0.75;
/// An agent that flees does so again when the subject has come this share as near as it was.
const CLOSED_IN: f32 = 0.6;
/// The places that a search finds, in case others take some meanwhile.
const CHOICES: usize = 3;

impl AgentMut<'_> {
    /// Lets go of the agent's place, and of any search for one.
    pub(super) fn release_place(&mut self) {
        let Some(post) = &mut self.slot.post else {
            return;
        };
        post.is_good = false;
        post.request
            .take()
            .into_iter()
            .for_each(|it| self.world.requests.abandon(it));
        // The map may have joined or left others since.
        if post.held.take().is_some() {
            self.world.maps.release_place(self.slot.owner);
        }
    }

    /// Has the place checked in the next tick, against another query.
    pub(super) fn doubt_place(&mut self) {
        if let Some(post) = self.slot.post.as_mut().filter(|it| it.subject.is_some()) {
            (post.is_good, post.is_choosing, post.has_failed) = (false, true, false);
            post.check_in = 0.0;
            if let Some(request) = post.request.take() {
                self.world.requests.abandon(request);
            }
        }
    }

    /// A first subject ends the patrol.
    pub(super) fn set_subject(&mut self, subject: Vec3) {
        if let Some(post) = &mut self.slot.post
            && post.subject.replace(subject).is_none()
        {
            (post.is_choosing, post.has_failed, post.check_in) = (true, false, 0.0);
            self.halt();
        }
    }

    pub(super) fn watch_place(&mut self, seconds: f32) {
        if self.slot.post.is_none() {
            return;
        }
        self.watch_map();
        let level = self
            .world
            .maps
            .get(self.slot.map)
            .and_then(|it| it.status());
        let subject = self.followed_node();
        let Some(post) = self.slot.post.as_mut() else {
            return;
        };
        post.follow_level(level);
        match subject {
            TargetNode::At(subject) => return self.consider(subject, seconds),
            TargetNode::Freed => return self.stop(),
            TargetNode::Absent => {}
        }
        if let Some(subject) = post.subject {
            self.consider(subject, seconds);
        }
    }

    fn consider(&mut self, subject: Vec3, seconds: f32) {
        self.set_subject(subject);
        let is_due = self.slot.post.as_mut().is_some_and(|post| {
            post.check_in -= seconds;
            post.check_in <= 0.0 && post.request.is_none()
        });
        let Some((query, pose)) = is_due
            .then(|| self.host.place_query(self.key).zip(self.pose()))
            .flatten()
        else {
            return;
        };
        let map = self.map_for(pose.position, subject);
        let options = self.options(map);
        let request = PlaceRequest {
            query,
            from: WorldPoint(pose.position),
            subject: WorldPoint(subject),
            settings: options.search,
            owner: Some(self.slot.owner),
            seed: self.world.random.0.u64(..),
        };
        let is_good = self.is_place_good(&request);
        let is_unchecked = self.world.maps.get(map).is_some_and(|it| it.is_unchecked());
        let is_finished = self.slot.agent.is_at_rest() && self.slot.agent.has_target();
        let Some(post) = self.slot.post.as_mut() else {
            return;
        };
        (post.check_in, post.is_good) = (CHECK_INTERVAL, is_good);
        // A place that turned out to be out of reach must not be chosen again at once.
        let has_given_up =
            is_finished && !self.slot.agent.is_target_reached() && !self.slot.agent.is_trespassing;
        if is_good {
            if std::mem::take(&mut post.is_choosing) && is_finished {
                self.emit_later(AgentEvent::Finished);
            }
        } else if !is_unchecked {
            post.is_choosing |= !post.has_failed;
            let query = for_choosing(query, pose.position.distance(subject));
            let owner = request.owner.filter(|_| !has_given_up);
            let request = PlaceRequest {
                query,
                owner,
                ..request
            };

            let world = &mut *self.world;
            post.request = Some(world.requests.submit_places(
                &world.maps,
                map,
                request,
                options,
                Some(self.key),
            ));
        }
    }

    fn is_place_good(&self, request: &PlaceRequest) -> bool {
        let (agent, mut request) = (&self.slot.agent, *request);
        let held = self.slot.post.as_ref().and_then(|post| post.held);
        let Some((held, nav_map)) =
            held.and_then(|it| Some((it, self.world.maps.get(Some(it.map))?)))
        else {
            return false;
        };
        let (place, query) = (WorldPoint(agent.target()), &mut request.query);
        nav_map.hold_place(self.slot.owner, Some(place));
        if query.prefer == Preference::Farthest {
            // It doesn't follow a subject that goes away.
            query.min_distance = query.min_distance.max(CLOSED_IN * held.distance);
            query.max_distance = f32::INFINITY;
        }
        let has_given_up = agent.is_finished() && !agent.is_target_reached();
        held.purpose == (query.visibility, query.prefer)
            && !has_given_up
            && request.is_met_at(nav_map, place)
            // It stops a little off the place.
            && (!agent.is_target_reached() || request.has_sight_right(nav_map))
    }

    /// Takes the answer to a search for places, and returns the event that announces a failure.
    pub(in crate::world) fn take_places(&mut self, reply: Arc<Reply>) -> Option<AgentEvent> {
        let (owner, post) = (self.slot.owner, self.slot.post.as_mut()?);
        (post.request, post.check_in) = (None, AFTER_CHOICE);
        let query = self.host.place_query(self.key)?;
        let (subject, was_choosing) = (post.subject?, std::mem::take(&mut post.is_choosing));
        let places = &reply.answer.places;
        let nav_map = self.world.maps.get(reply.map);
        let free = places
            .iter()
            .find(|it| nav_map.is_some_and(|map| !map.is_held(**it, query.spacing, owner)));
        if let Some((&place, map)) = free.zip(reply.map) {
            self.release_place();
            self.world
                .maps
                .get(Some(map))?
                .hold_place(owner, Some(place));
            let post = self.slot.post.as_mut()?;
            post.held = Some(HeldPlace {
                map,
                distance: place.0.distance(subject).min(query.max_distance),
                purpose: (query.visibility, query.prefer),
            });
            (post.is_good, post.has_failed, self.slot.errand) = (true, false, None);
            self.go_to(place.0);
            return None;
        } else if !places.is_empty() {
            (post.check_in, post.is_choosing) = (0.0, was_choosing);
            return None;
        }
        post.check_in = AFTER_FAILURE;
        if std::mem::replace(&mut post.has_failed, true) {
            return None;
        } else if was_choosing && self.slot.agent.is_finished() {
            self.emit_later(AgentEvent::Finished);
        }
        self.slot.reply = Some(reply.clone());
        Some(AgentEvent::Answered {
            reply,
            is_path_changed: false,
        })
    }
}

/// The query that an agent at some distance from the subject chooses its place by.
fn for_choosing(mut query: PlaceQuery, distance: f32) -> PlaceQuery {
    if query.prefer == Preference::Farthest && distance >= query.max_distance {
        // It is far enough already.
        query.min_distance = query.min_distance.max(query.max_distance);
        (query.max_distance, query.prefer) = (f32::INFINITY, Preference::Nearest);
    } else {
        let inset = INSET.min((query.max_distance - query.min_distance).max(0.0) / 4.0);
        query.min_distance += if query.min_distance > 0.0 { inset } else { 0.0 };
        query.max_distance -= inset;
    }
    PlaceQuery {
        count: CHOICES,
        ..query
    }
}
