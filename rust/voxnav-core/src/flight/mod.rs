//! Flight with a least turn radius and a steepest climb, and at a preferred height.
//!
//! Everything here is in *level space*: map space, turned so that its axes are the world's.

mod airway;
mod altitude;
mod approach;
mod attitude;
mod escape;
mod guide;
mod search;

pub use airway::Airway;
pub use altitude::at_height;
pub use approach::Approach;
pub use attitude::{Attitude, Limits, Pose, Turn};
pub use escape::{Escape, Escapes};
pub use search::{Errand, TRACKING_MARGIN, search};
