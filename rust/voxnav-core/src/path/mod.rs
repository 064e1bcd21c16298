//! Shapes a raw path: pulls it taut, pushes it from walls and rounds its corners.

mod floor;
mod pull;
mod push;
mod relax;
mod sight;
mod smooth;
mod tighten;
mod walker_casts;

pub use floor::surface_below;
pub use pull::{Legs, pull_corridor, pull_path};
pub use push::push_from_walls;
pub use relax::{straighten, take_cheap_sides};
pub use sight::{Cast, Caster, Constraint, Physics, Sight};
pub use smooth::{SegmentValidator, smooth};
pub use tighten::tighten;

use crate::voxel::MapPoint;

pub fn length(points: &[MapPoint]) -> f32 {
    let legs = points
        .windows(2)
        .map(|leg| f64::from(leg[0].distance(leg[1])));
    legs.fold(0.0, |sum, leg| sum + leg) as f32
}
