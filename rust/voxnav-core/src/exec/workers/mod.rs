//! Worker threads and parallel iterators, or inline stand-ins with the same interface.
//!
//! No other module depends on the `threads` feature.

#[cfg(not(feature = "threads"))]
mod inline;
#[cfg(feature = "threads")]
mod threaded;

#[cfg(not(feature = "threads"))]
pub use inline::{Workers, WorkersHandle, parallel};
#[cfg(feature = "threads")]
pub use threaded::{Workers, WorkersHandle, parallel};
