//! Queries about places: what is in reach or in sight, and where to stand.

mod criteria;
mod inspect;
mod place_request;
mod points;
mod rays;
mod reach;
mod search;
mod targets;

pub use inspect::{CellInfo, CellState};
pub use place_request::PlaceRequest;
pub use rays::SurfacePoint;
