//! The one owner of the core's [`NavWorld`](voxnav_core::world::NavWorld), and the tick that drives
//! it.
//!
//! In each phase of a frame or physics tick, the world *gathers* what it needs from bodies, and
//! *steps*. The server then unlocks the world, *scatters* the moves to the bodies, and *emits* the
//! signals. No lock and no node is held meanwhile, so a handler may call, change or free anything.
//!
//! The server names no node class. Nodes register with it, and it reaches them through [`Hooks`].

mod agents;
mod crowds;
mod emit;
mod gather;
mod held;
mod hooks;
mod instance;
mod lifecycle;
mod maps;
mod pools;
mod quit;
mod registry;
mod requests;
mod sources;
mod state;
mod task_gate;
mod tick;

pub use agents::{
    Maps, add_agent, poll, poll_next_position, read_agent, remove_agent, with_agent, with_agent_on,
};
pub use crowds::{add_crowd, remove_crowd, with_crowd, with_crowd_slot};
pub use emit::announce_answer;
pub use held::{announce, take_held};
pub use hooks::Hooks;
pub use instance::{
    crowd_workers, guarded, is_settling_defaults, links_changed, links_revision, outdate_maps,
    outdate_marked_maps, settling_defaults, with, workers, workers_handle,
};
pub use lifecycle::{shut_down, start};
pub use maps::{join_maps, map_of, publish_map, remove_map};
pub use registry::Registry;
pub use requests::{answer_now, submit, submit_places};
pub use sources::{DriverSource, MapSource};
pub use state::{Delivery, ManagerSettings};
