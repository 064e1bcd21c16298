//! Conversions, validation and logging, for every other module.

pub mod convert;
pub mod engine;
pub mod live_node;
pub mod log;
pub mod loose;
pub mod names;
pub mod node_ref;
pub mod optional;
pub mod signals;
pub mod threads;
pub mod validate;
