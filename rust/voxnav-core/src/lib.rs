//! VoxNav's geometry, search and scheduling. Nothing here knows an engine.
//!
//! Data flows one way: each module uses only those declared above it.

pub mod workers;

pub mod scratch;

pub mod steps;

pub mod voxel;

pub mod bake;

pub mod store;

pub mod map;

pub mod view;

pub mod links;

pub mod search;

pub mod terrain;

pub mod path;

pub mod query;

pub mod sketch;

pub mod tracker;

pub mod schedule;

pub mod agent;
