//! What the two mappers share: reading colliders, baking in the background, and reporting how that went.

mod driver;
mod error;
mod height_image;
mod work;

pub use driver::{AutoBake, BakeDriver, emit_on_free, title};
pub use error::BakeError;
pub use height_image::height_map;
pub use work::{BackgroundWork, ReadColliders};
