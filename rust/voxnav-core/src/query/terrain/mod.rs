//! A request for a path over a height grid.

mod answering;
mod context;
mod detour;
mod landing;
mod planning;
