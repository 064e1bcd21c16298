//! Maps that are put together from tiles in the background: a [`Joint`] of maps that touch, and a
//! [`Stream`] round some anchors.
//!
//! Either is an ordinary [`NavMap`](crate::navmap::NavMap), so every query and agent works on it as
//! on one bake. That map is a window on an endless grid, with room to spare. It takes new tiles as
//! it takes edits. When the tiles reach its border, the window moves, and the views and floors that
//! are in use are built for the new place before it serves.

mod job;
mod joint;
mod stream;
mod window;

pub use joint::{Joint, JointGrid, Member};
pub use stream::{Anchor, BodyId, Stream, StreamSettings, Wait};
