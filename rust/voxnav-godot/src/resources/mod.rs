//! The classes that are not nodes: map data, settings and results.

pub mod area_names;
pub mod height_map_data;
pub mod map_data;
pub mod own_settings;
pub mod path_result;
pub mod path_settings;
pub mod place_query;
