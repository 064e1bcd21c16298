//! VoxNav's geometry, search, agents and scheduling. Nothing here knows an engine.
//!
//! The modules are layers: each uses only those declared above it. `cargo xtask lint` checks that.

pub mod exec;

pub mod voxel;

pub mod bake;

pub mod geometry;

pub mod area;

pub mod map;

pub mod air;

pub mod floor;

pub mod view;

pub mod links;

pub mod search;

pub mod terrain;

pub mod store;

pub mod space;

pub mod flight;
pub mod path;

pub mod request;

pub mod plan;

pub mod navmap;

pub mod tiled;

mod flow;

pub mod query;

pub mod places;

mod atlas;

pub mod pick;

pub mod debug;

pub mod agent;

pub mod crowd;

pub mod world;
