//! An agent in a world: its stored state, and an [`AgentMut`] with the methods for each job.

mod areas;
mod avoiding;
mod blocking;
mod crossing;
mod driving;
mod errands;
mod following;
mod handle;
mod measuring;
mod placing;
mod post;
mod ride;
mod riding;
mod searching;
mod slot;
mod target;

pub(super) use driving::Plan;
pub use handle::AgentMut;
pub use slot::{Activity, AgentParams, AgentSlot, Prospect};
