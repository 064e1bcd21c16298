//! Steers a body along its path, for an agent that has no script.
//!
//! In each tick a [`Driver`] computes the desired velocity along the path, and gets as near to it
//! as the body's acceleration and the walls allow. Avoidance may then change the velocity, and the
//! result is a [`Move`].
//!
//! One rule keeps the body off walls: it takes no velocity from which it could not brake to a stop
//! in a straight line. Braking obeys that rule, so there is always a safe choice. A body that
//! can't turn at will has a pilot, with a rule of its own.

mod acceleration;
mod boundary;
mod climbing;
mod cockpit;
mod crossing;
mod cruise;
mod driver;
mod grip;
mod guard;
mod moves;
mod orientation;
mod params;
mod pilot;
mod preferred;
mod seek;
mod sole;
mod speed_limit;
mod traversal;

pub use driver::{Driver, DriverParams};
pub use moves::{BodyKind, BodyState, Gait, Move};
pub use orientation::Turning;
pub(crate) use params::{Handling, Motion};
pub use params::{Steering, Strategy};
pub(crate) use traversal::{LinkTraversal, TraversalSpeed};
