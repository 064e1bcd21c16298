//! One agent's side of navigation: where to go next, when to search again, and how to share space.
//!
//! Everything here is in world space and metres.

mod arrival;
mod avoidance;
mod blocking;
mod event;
mod finish;
mod footing;
mod headway;
mod hull;
mod link_turns;
mod params;
mod patrol;
mod route;
mod state;
pub mod steering;
mod surroundings;
mod validator;

pub use avoidance::{AvoidanceParams, Avoider, Intent, ProximityGrid, RightOfWay, avoid};
pub(crate) use avoidance::{Near, Peer, RIGHT_OF_WAY_RANGE, right_of};
pub use blocking::{Block, BlockingParams};
pub use event::{JumpEvent, PathEvent, RouteLink};
pub use finish::Moment;
pub use footing::Footing;
pub(crate) use headway::Headway;
pub use hull::Hull;
pub(crate) use link_turns::{ASKING_RANGE, LinkUser, Turn, stand_back, take_turns};
pub use params::FollowParams;
pub(crate) use patrol::Patrol;
pub use patrol::{PatrolMode, PatrolParams};
pub use route::Route;
pub use state::{Acceptance, Agent};
pub use surroundings::Surroundings;
