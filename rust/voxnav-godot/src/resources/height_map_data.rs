//! NavHeightMapData: the heights that a NavHeightMapper3D has sampled.

use godot::classes::Resource;
use godot::prelude::*;
use voxnav_core::store;
use voxnav_core::terrain::Heights;

/// Stores the heights that a [NavHeightMapper3D] has sampled. Saving this resource saves the heights.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct NavHeightMapData {
    base: Base<Resource>,

    /// The heights in the binary form in which they are saved.
    #[var(get, set, usage_flags = [STORAGE])]
    baked_bytes: PhantomVar<PackedByteArray>,

    heights: Option<Heights>,
    /// Stored bytes that could not be read. They are saved again as they came.
    unreadable: PackedByteArray,
}

#[godot_api]
impl NavHeightMapData {
    /// Returns [code]true[/code] if this resource holds heights.
    #[func]
    fn is_baked(&self) -> bool {
        self.heights.is_some()
    }

    #[func]
    fn get_baked_bytes(&self) -> PackedByteArray {
        // The largest grid is far under the format's limit.
        let bytes = self
            .heights
            .as_ref()
            .and_then(|it| store::encode_heights(it).ok());
        bytes.map_or_else(|| self.unreadable.clone(), PackedByteArray::from)
    }

    #[func]
    fn set_baked_bytes(&mut self, bytes: PackedByteArray) {
        match (!bytes.is_empty())
            .then(|| store::decode_heights(bytes.as_slice()))
            .transpose()
        {
            Ok(heights) => self.replace(heights),
            Err(error) => {
                let path = self.base().get_path();
                godot_error!(
                    "NavHeightMapData {path}: the saved heights can't be read, because {error}. Restore the file, or bake again."
                );
                self.unreadable = bytes;
            }
        }
    }
}

impl NavHeightMapData {
    pub(crate) fn heights(&self) -> Option<&Heights> {
        self.heights.as_ref()
    }

    pub(crate) fn replace(&mut self, heights: Option<Heights>) {
        (self.heights, self.unreadable) = (heights, PackedByteArray::new());
    }
}
