//! Flight with a least turn radius and a steepest climb, and at a preferred height.
//!
//! Everything here is in *level space*: map space, turned so that its axes are the world's.

mod airway;
mod altitude;
mod approach;
mod arrival;
mod attitude;
mod errand;
mod escape;
mod guide;
mod search;

pub use airway::Airway;
pub use altitude::at_height;
pub use approach::Approach;
pub use arrival::find;
pub use attitude::{Attitude, Limits, Pose, Turn, shortest};
pub use errand::{Errand, TRACKING_MARGIN};
pub use escape::{Escape, Escapes};
