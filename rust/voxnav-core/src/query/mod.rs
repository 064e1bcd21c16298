//! Answers a request for a path: plans on a snapshot, and checks the path against the newest map.
//!
//! The entry points are [`Request::answer_now`](crate::request::Request::answer_now) and
//! [`Request::into_task`](crate::request::Request::into_task).

mod answering;
mod chasing;
mod entry;
mod flight;
mod floor;
mod terrain;
mod voxels;
mod way_out;
mod world_path;

pub(crate) use chasing::Chase;
