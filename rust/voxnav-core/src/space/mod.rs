//! One interface, [`Space`], over the places where each kind of agent can be.
//!
//! | Agent | Implemented for |
//! |---|---|
//! | A flyer among voxels | [`Snapshot`](crate::map::Snapshot) |
//! | A walker | [`Floors`](crate::floor::Floors) |
//! | A flyer over a height grid | [`Sky`] |
//! | Any agent with no map | [`Void`] |

mod air;
mod drape;
mod floor;
mod interface;
mod sky;

pub(crate) use drape::Profile;
pub(crate) use floor::{rate_in, zone_of};
pub use interface::{Margin, Purpose, Space, Sweep, Void, WALL_TOLERANCE, Wall, WallProbe};
pub use sky::Sky;
