//! Everything that asks the physics engine: reading colliders, casts, contacts, and moving bodies.

pub mod arrivals;
mod body_driver;
mod caster;
pub mod contact;
mod engine;
mod filter;
mod findings;
mod forces;
mod grid_map;
mod plane_sign;
mod reader;
mod shapes;
mod space_scan;
pub mod stairs;
mod terrain3d;
mod toggles;
mod tracker;
mod tree_walk;

pub use body_driver::BodyDriver;
pub use caster::MapperCaster;
pub use engine::{as_collided, can_query_now, has_own_thread};
pub use filter::{ColliderFilter, is_agent};
pub use findings::Found;
pub use reader::ColliderReader;
pub use shapes::{faces_to_mesh, from_resource, shape_resources, shapes_of};
pub use terrain3d::is_terrain;
pub use toggles::{Toggle, disabled_by};
pub use tracker::{ColliderTracker, Reach};
