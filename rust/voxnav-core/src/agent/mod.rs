//! An agent's side of navigation: where to go next, when to search again, and how to share space.
//!
//! Everything here is in world space and metres.

mod arrival;
mod avoidance;
mod blocking;
mod finish;
mod footing;
mod hull;
mod pursuit;
mod route;
pub mod steering;
mod surroundings;
mod validator;

pub use avoidance::{AvoidanceParams, Avoider, avoid};
pub use blocking::{Block, BlockingParams};
pub use finish::Moment;
pub use footing::Footing;
pub use hull::Hull;
pub use pursuit::{Agent, Event, FollowParams, Taken};
pub use route::{Route, RouteLink};
pub use surroundings::{Sky, Space, Surroundings};
