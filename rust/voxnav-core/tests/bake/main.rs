//! The bake and its stored form, against slow obvious twins and arithmetic.

mod facets;
mod jobs;
mod portable;
mod shapes;
mod store;
mod support;
mod touching;
mod twin;
mod volumes;
