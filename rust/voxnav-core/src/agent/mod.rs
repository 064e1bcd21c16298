//! One agent's side of navigation: where to go next, when to search again, and how to share space.
//!
//! Everything here is in world space and metres.

mod arrival;
mod avoidance;
mod blocking;
mod event;
mod finish;
mod footing;
mod hull;
mod params;
mod route;
mod state;
pub mod steering;
mod surroundings;
mod validator;

pub use avoidance::{AvoidanceParams, Avoider, avoid};
pub use blocking::{Block, BlockingParams};
pub use event::{PathEvent, RouteLink};
pub use finish::Moment;
pub use footing::Footing;
pub use hull::Hull;
pub use params::FollowParams;
pub use route::Route;
pub use state::{Acceptance, Agent};
pub use surroundings::Surroundings;
