//! A mapper of either kind.

use godot::prelude::*;
use voxnav_core::request::Options;
use voxnav_core::world::MapKey;

use super::height_mapper::{self, NavHeightMapper3D};
use super::mapper::{self, NavigationMapper3D};
use crate::resources::path_settings::{NavPathSettings, options_of};
use crate::server;
use crate::support::threads;

/// Brings a mapper's map up to date in the world, and gives its key. `None` for a node that is no mapper.
pub fn serve(node: Gd<Node3D>) -> Option<MapKey> {
    match_class! { node,
        mut mapper @ NavigationMapper3D => Some(mapper.bind_mut().serve()),
        mut mapper @ NavHeightMapper3D => Some(mapper.bind_mut().serve()),
        _ => None,
    }
}

/// The key of a mapper's map. A mapper can join the world only on the main thread, so a scene that loads on another
/// must ask again when it enters the tree.
pub fn key_of(mapper: Gd<Node3D>) -> Option<MapKey> {
    match threads::is_main() {
        true => serve(mapper),
        false => server::map_of(mapper.instance_id()),
    }
}

pub fn serve_all() {
    for mut mapper in mapper::MAPPERS.nodes() {
        mapper.bind_mut().serve();
    }
    for mut mapper in height_mapper::MAPPERS.nodes() {
        mapper.bind_mut().serve();
    }
}

/// The options of a request with these settings, or else with the mapper's default ones.
pub fn options(mapper: &Gd<Node3D>, settings: Option<Gd<NavPathSettings>>) -> Options {
    options_of(
        settings
            .or_else(|| mapper.get("default_settings").try_to().ok())
            .as_ref(),
    )
}

/// Joins the maps before an immediate query, if there are several. No mapper may be borrowed.
pub fn join_for_query() {
    if mapper::MAPPERS.len() + height_mapper::MAPPERS.len() > 1 {
        server::join_maps();
    }
}

pub fn serve_marked() {
    for mut mapper in mapper::MAPPERS.nodes().filter(|it| it.bind().is_marked()) {
        mapper.bind_mut().serve();
    }
}
