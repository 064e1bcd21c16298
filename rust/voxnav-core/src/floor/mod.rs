//! The floor of a map: convex polygons whose borders are the true walls and ledges.
//!
//! One [`FloorMap`] serves walkers of every size, and [`Floors`] is the view of it for one [`Body`].
//! Everything is derived when it is first needed, and kept until the map changes there:
//!
//! | Data | For each | Holds |
//! |---|---|---|
//! | Tile | 32 × 32 columns | The polygons, called cells, and their heights |
//! | Sides | Cell | Which parts of its border are portals, walls and ledges |
//! | [`Clearance`] | Cell | The widths of its portals, the pinches across it, and the walls and corners near it |
//!
//! None of these depends on the radius. Each records the heights of body that it is right for, and
//! has a second variant only where a ceiling lets some walkers through and not others.

mod body;
mod building;
mod cell;
mod floor_map;
mod floors;
mod measure;
mod nearest;
mod segment;
mod stitch;
mod tile;
mod variants;
mod walk;

pub use body::Body;
pub(crate) use building::build_on;
pub use cell::{
    Beyond, Cell, CellId, Clearance, Corner, Gate, Hazard, HazardKind, Keep, Pinch, Side, Spot,
};
pub use floor_map::{FloorMap, TileJob};
pub use floors::Floors;
pub(crate) use nearest::last_that;
pub use segment::Segment;
pub use tile::{Ground, Relief, WALL_SKIN};
