//! Shows debug meshes: always in the editor, and in a game where that is asked for.

mod canvas;
mod drawables;
mod instance;
mod label;
mod mesh;

pub use canvas::{Canvas, DebugDraw};
pub use drawables::{DEBUGGED, NODES, register, unregister};
