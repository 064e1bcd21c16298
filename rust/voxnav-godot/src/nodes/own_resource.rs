//! Lets a new node come with a resource of its own.
//!
//! The engine makes one instance of each class and keeps its properties as the defaults. It warns
//! of a resource among them, which every node would share. So that instance is made here, once,
//! with those properties hidden. They then have no default, and are always saved, even when null.

use godot::classes::ClassDb;
use godot::obj::Singleton;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use crate::server;

pub fn settle_defaults() {
    server::settling_defaults(|| {
        // The manager's defaults must be taken before a game changes the state that it shows.
        for class in [
            "NavigationMapper3D",
            "Navigator3D",
            "NavCrowd3D",
            "NavigatorManager",
        ] {
            ClassDb::singleton().class_get_property_default_value(class, "process_mode");
        }
    });
}

/// For `on_validate_property`.
pub fn hide_from_defaults(property: &mut PropertyInfo, name: &str) {
    if server::is_settling_defaults() && property.property_name == name {
        property.usage = PropertyUsageFlags::NONE;
    }
}
