//! Scatter and emit: turns the world's events into moves, signals and messages.

use std::sync::Arc;

use godot::prelude::*;
use voxnav_core::agent::steering::Move;
use voxnav_core::crowd::News;
use voxnav_core::request::Answer;
use voxnav_core::world::{AgentEvent, Event, Reply};

use super::Delivery;
use super::held::{self, announce};
use super::sources::AgentNode;
use super::state::{Receiver, State};
use crate::physics::BodyDriver;
use crate::resources::path_result::NavPathResult;
use crate::support::log::{Level, Once, log_error, log_once};
use crate::support::{convert, signals};
use voxnav_core::agent::JumpEvent;

/// The values of `NavigationPathQueryResult3D.PathSegmentType`.
const SEGMENT_REGION: i64 = 0;
const SEGMENT_LINK: i64 = 1;

type Emitter = Arc<AgentNode>;

enum Message {
    Velocity(Emitter, Vector3),
    Move(Arc<BodyDriver>, Move),
    Signal(Emitter, &'static str, Vec<Variant>),
    Call(Box<dyn FnOnce()>),
}

/// Events with all the data that they need from the world, to be sent after the world is unlocked.
#[must_use]
pub(super) struct Outbox(Vec<Message>);

impl Outbox {
    pub fn take(state: &mut State) -> Self {
        let events = state.world.take_events();
        let mut messages = Vec::with_capacity(events.len());
        messages.extend(events.into_iter().filter_map(|event| state.message(event)));
        Self(messages)
    }

    /// A message for a node that an earlier handler has freed is dropped.
    pub fn send(self) {
        let mut velocity_signal = None;
        for message in self.0 {
            match message {
                Message::Velocity(node, velocity) => {
                    let signal = velocity_signal
                        .get_or_insert_with(|| StringName::from("velocity_computed").to_variant());
                    node.live.emit(signal, &velocity.to_variant());
                }
                Message::Move(body, step) => body.apply(&step),
                Message::Signal(node, signal, arguments) => node
                    .node
                    .peek()
                    .into_iter()
                    .for_each(|node| announce(node, signal, &arguments)),
                Message::Call(call) => call(),
            }
        }
    }
}

impl State {
    fn message(&mut self, event: Event) -> Option<Message> {
        let (key, event) = match event {
            Event::Agent(key, event) => (key, event),
            Event::Crowd(key, news) => {
                return Some(announce_news(
                    self.sources.crowds.get(key)?.node.get()?,
                    *news,
                ));
            }
            Event::Answered(request, reply) => {
                let (receive, mapper) = (self.receivers.remove(request)?, self.mapper(reply.map));
                return Some(deliver(
                    receive,
                    mapper,
                    Delivery {
                        request,
                        result: self.result_of(&reply),
                        reply,
                    },
                ));
            }
            Event::CarriesCharacter(map) => {
                let mapper = self.mapper(Some(map))?;
                return Some(Message::Call(Box::new(move || update_colliders(&mapper))));
            }
            Event::ObstacleRefused(key, refusal) => {
                let node = convert::node_of(self.world.obstacles().owner(key)?)?;
                let text = format!(
                    "{} \"{}\" is left off a map, because {refusal}.",
                    node.get_class(),
                    node.get_name()
                );
                return Some(log(
                    Level::Error,
                    Once::per((node.instance_id(), "refused")),
                    text,
                ));
            }
        };
        let source = self.sources.agents.get(key)?;
        let signal = |name, arguments: &[Variant]| {
            Message::Signal(source.node.clone(), name, arguments.to_vec())
        };
        let owner = |link, map| {
            convert::owner_variant(Option::or(
                link,
                self.mapper(map)
                    .map(|node| convert::owner(node.instance_id())),
            ))
        };
        Some(match event {
            AgentEvent::VelocityComputed(velocity) => {
                Message::Velocity(source.node.clone(), convert::vector(velocity))
            }
            AgentEvent::Move(step) => Message::Move(source.driver.as_ref()?.body.clone(), step),
            AgentEvent::Jump(event) => {
                let (follower, (signal, details)) =
                    (source.driver.as_ref()?.follower, describe_jump(&event));
                Message::Call(Box::new(move || {
                    if let Ok(node) = Gd::<Node>::try_from_instance_id(follower) {
                        announce(&node, signal, vslice![details]);
                    }
                }))
            }
            AgentEvent::TargetReached => signal("target_reached", &[]),
            AgentEvent::Stuck => signal("stuck", &[]),
            AgentEvent::AreaEntered(name) => {
                signal("area_entered", vslice![StringName::from(name.as_str())])
            }
            AgentEvent::AreaExited(name) => {
                signal("area_exited", vslice![StringName::from(name.as_str())])
            }
            AgentEvent::Finished => signal("navigation_finished", &[]),
            AgentEvent::BlockingChanged(is_blocking) => {
                signal("blocking_changed", vslice![is_blocking])
            }
            AgentEvent::WaypointReached {
                position,
                link,
                map,
            } => {
                let details = vdict! {
                    "position" => convert::vector(position),
                    "type" => if link.is_some() { SEGMENT_LINK } else { SEGMENT_REGION },
                    "owner" => &owner(link.and_then(|link| link.owner), map),
                };
                signal("waypoint_reached", vslice![details])
            }
            AgentEvent::LinkReached { link, map } => {
                let details = vdict! {
                    "position" => convert::vector(link.start),
                    "link_entry_position" => convert::vector(link.start),
                    "link_exit_position" => convert::vector(link.end),
                    "type" => SEGMENT_LINK,
                    "link_type" => link.kind as i64,
                    "owner" => &owner(link.owner, map),
                };
                signal("link_reached", vslice![details])
            }
            AgentEvent::Answered {
                reply,
                is_path_changed,
            } => {
                let (node, mapper) = (source.node.clone(), self.mapper(reply.map));
                let result = self.agent_result(key, &reply);
                Message::Call(Box::new(move || {
                    mapper.inspect(|mapper| announce_clamps(mapper, &reply.answer));
                    if let Some(node) = node.node.get() {
                        if is_path_changed {
                            announce(&node, "path_changed", &[]);
                        }
                        announce_answer(&node, &reply, &result);
                    }
                }))
            }
            AgentEvent::BlockRefused(refusal) => {
                let text = format!(
                    "{}: this agent's block is left off the map, because {refusal}.",
                    source.node.node.peek()?.get_class()
                );
                log(Level::Warning, Once::Streak, text)
            }
            AgentEvent::FirstMap(map) => {
                let (node, mapper) = (source.node.node.peek()?, self.mapper(Some(map))?);
                node.get_parent()
                    .filter(|body| body.is_ancestor_of(&mapper))?;
                let text = format!(
                    "{}: its mapper is under the agent, so the map moves with the agent. Put the mapper in the level.",
                    node.get_class()
                );
                log(
                    Level::Warning,
                    Once::per((node.instance_id(), mapper.instance_id())),
                    text,
                )
            }
        })
    }
}

/// A follower's signal, and its details.
fn describe_jump(event: &JumpEvent) -> (&'static str, VarDictionary) {
    let (JumpEvent::TookOff {
        link,
        position,
        velocity,
        ..
    }
    | JumpEvent::Landed {
        link,
        position,
        velocity,
        ..
    }) = *event;
    let mut details = vdict! {
        "position" => convert::vector(position),
        "velocity" => convert::vector(velocity),
        "link_exit_position" => convert::vector(link.end),
        "link_type" => link.kind as i64,
    };
    match *event {
        JumpEvent::TookOff {
            duration, height, ..
        } => {
            details.set("duration", duration);
            details.set("height", height);
            ("took_off", details)
        }
        JumpEvent::Landed { has_missed, .. } => {
            details.set("missed", has_missed);
            ("landed", details)
        }
    }
}

fn deliver(receive: Receiver, mapper: Option<Gd<Node3D>>, delivery: Delivery) -> Message {
    Message::Call(Box::new(move || {
        let is_away =
            (mapper.as_ref()).is_some_and(|it| it.is_instance_valid() && !it.is_inside_tree());
        mapper.inspect(|mapper| announce_clamps(mapper, &delivery.reply.answer));
        match is_away {
            true => held::hold_answer(move || receive(delivery)),
            false => receive(delivery),
        }
    }))
}

/// Godot tells physics of a moved node only at the end of the tick. A character that moved before then would meet
/// the level's colliders where they were.
fn update_colliders(mapper: &Gd<Node3D>) {
    let mapper = Some(mapper).filter(|it| it.is_instance_valid() && it.is_inside_tree());
    if let Some(mut level) = mapper.and_then(|it| it.get_parent()) {
        level.propagate_call("force_update_transform");
    }
}

fn announce_news(crowd: Gd<Node3D>, news: News) -> Message {
    Message::Call(Box::new(move || {
        if let Some(reason) = news.refusal.filter(|_| crowd.is_instance_valid()) {
            log_error!(
                "{} \"{}\" can't move its agents. {reason}",
                crowd.get_class(),
                crowd.get_name()
            );
        }
        for (signal, ids) in [
            ("agents_failed", news.failed),
            ("agents_arrived", news.arrived),
        ] {
            if !ids.is_empty() {
                announce(&crowd, signal, vslice![PackedInt64Array::from(ids)]);
            }
        }
    }))
}

fn log(level: Level, once: Once, text: String) -> Message {
    Message::Call(Box::new(move || log_once(level, once, text)))
}

fn announce_clamps(node: &Gd<Node3D>, answer: &Answer) {
    for arguments in signals::clamps(answer) {
        announce(node, "boundary_violated", &arguments);
    }
}

/// Emits an agent's signals for the answer to a search.
pub fn announce_answer(node: &Gd<Node3D>, reply: &Reply, result: &Gd<NavPathResult>) {
    announce_clamps(node, &reply.answer);
    let signal = if reply.answer.outcome.has_path() {
        "path_ready"
    } else {
        "path_failed"
    };
    announce(node, signal, &[result.to_variant()]);
}
