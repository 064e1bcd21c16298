//! Turns a raw path into one worth flying.

mod pull;
mod sight;
mod tighten;

pub use pull::{pull_corridor, pull_path};
pub use sight::Sight;
pub use tighten::tighten;

use crate::voxel::MapPoint;

pub fn length(points: &[MapPoint]) -> f32 {
    let legs = points
        .windows(2)
        .map(|leg| f64::from(leg[0].distance(leg[1])));
    legs.fold(0.0, |sum, leg| sum + leg) as f32
}
