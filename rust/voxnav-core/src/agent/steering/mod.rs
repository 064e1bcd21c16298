//! Steers a body along its path, for an agent that has no script.
//!
//! In each tick a [`Driver`] computes the desired velocity along the path, and gets as near to it
//! as the body's acceleration and the walls allow. Avoidance may then change the velocity, and the
//! result is a [`Move`].
//!
//! One rule keeps the body off walls: it takes no velocity from which it could not brake to a stop
//! in a straight line. Braking obeys that rule, so there is always a safe choice.

mod acceleration;
mod boundary;
mod climbing;
mod cruise;
mod driver;
mod orientation;
mod params;
mod preferred;
mod seek;
mod speed_limit;
mod traversal;

pub use driver::{BodyKind, BodyState, Driver, DriverParams, Gait, Move};
pub use orientation::Turning;
pub(crate) use params::Motion;
pub use params::{Steering, Strategy};
pub(crate) use traversal::{LinkTraversal, TraversalSpeed};
