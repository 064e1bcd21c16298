//! The classes that users put into scenes, and the solver.

pub mod agent_lookup;
pub mod area;
mod bake_anchor;
mod crowd;
mod debug_draw;
pub mod follower;
mod height_mapper;
mod hooks;
mod link;
mod manager;
pub mod mapper;
mod mappers;
pub mod navigator;
mod obstacle;
pub mod own_resource;
mod parent_shapes;
mod path_preview;
mod path_solver;
mod roof;
pub mod shown_agent;

pub use hooks::NodeHooks;
