//! [`NavWorld`]: the one owner of maps, links, areas, obstacles, agents, crowds and requests.
//!
//! A host adds things, and gets a key for each. It then runs each [`Phase`] of its frames and physics ticks:
//!
//! ```text
//! world.begin(phase, seconds);
//! while world.step(&mut host) {
//!     for event in world.take_events() { /* emit a signal, or move a body */ }
//! }
//! ```
//!
//! The world reads bodies through the [`Host`] trait, and only those that it needs. `step` returns whenever there
//! are events, so the host may handle them with the world let go of, and a handler may change anything.

mod agent;
mod agent_lists;
mod avoidance;
mod carriers;
mod chases;
mod crowd_slot;
mod crowds;
mod event;
mod host;
mod joining;
mod keys;
mod map_table;
mod maps;
mod nav_world;
mod obstacles;
mod phase;
mod requests;
mod shared;
mod step;
mod surroundings_cache;
mod tracker;
mod traffic;

pub use agent::{Activity, AgentMut, AgentParams, AgentSlot, Prospect};
pub use avoidance::LEAST_FOR_THREADS;
pub use crowd_slot::CrowdSlot;
pub use event::{AgentEvent, Event, Reply};
pub use host::{Host, Pose, TargetNode};
pub use keys::{AgentKey, AreaKey, CrowdKey, LinkKey, MapKey, ObstacleKey, RequestKey, SceneId};
pub use map_table::MapInfo;
pub use maps::Maps;
pub use nav_world::NavWorld;
pub use obstacles::{ObstacleState, Obstacles};
pub use phase::Phase;
pub use requests::{Controls, Requests};
pub use tracker::{ObstacleParams, ObstacleShapes};
