//! An agent's side of navigation: where to go next, when to search again, and how to share space.
//!
//! Everything here is in world space and metres.

mod arrival;
mod avoidance;
mod blocking;
mod finish;
mod footing;
mod hull;
mod outlook;
mod pursuit;
mod route;
pub mod steering;
mod surroundings;

pub use avoidance::{Avoider, Manners, avoid};
pub use blocking::{Block, BlockRules};
pub use finish::Moment;
pub use footing::Footing;
pub use hull::Hull;
pub use pursuit::{Event, Pursuit, Rules, Taken};
pub use route::{Route, RouteLink};
pub use surroundings::{Sky, Space, Surroundings};
