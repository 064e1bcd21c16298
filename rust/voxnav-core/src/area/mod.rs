//! Areas: named volumes that cost an agent more or less, or are closed to it.
//!
//! An area is a few convex solids, kept as planes. A flyer is in it if its centre is, and a walker if
//! any point from its feet to its head is. An [`AreaFilter`] says what each area means to one kind of
//! agent. From that come its [`AreaCosts`], which searches read, and its [`Closure`], which is built
//! into a floor or a geometry of its own, so that everything else takes it for walls.

mod areas;
mod closure;
mod convex;
mod costs;
mod discount;
mod filter;
mod name;
mod shape;
mod slabs;
mod surcharge;
mod walls;

pub use areas::{Area, AreaParams, Areas};
pub use closure::{Closure, ClosureKey};
pub use convex::{Convex, Reach};
pub use costs::{AreaCosts, AreaRates, Zone};
pub use discount::Discount;
pub use filter::{Access, AreaFilter, TooManyNames};
pub use name::AreaName;
pub use shape::{AreaShape, ShapeError};
pub use surcharge::Surcharge;
pub use walls::with_walls;
