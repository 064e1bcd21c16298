//! An agent's side of navigation: where to go next, and when to search again.
//!
//! Everything here is in world space and metres.

mod hull;
mod pursuit;
mod route;
mod surroundings;

pub use hull::Hull;
pub use pursuit::{Event, Pursuit, Rules};
pub use route::Route;
pub use surroundings::Surroundings;
