//! The VoxNav GDExtension: nodes and resources over `voxnav-core`.

use godot::prelude::*;

struct VoxNav;

// SAFETY: this is the library's only entry point, and Godot alone calls it.
#[gdextension]
unsafe impl ExtensionLibrary for VoxNav {}
