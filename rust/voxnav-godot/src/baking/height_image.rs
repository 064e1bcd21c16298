//! Reads heights from an image.

use godot::classes::Image;
use godot::classes::image::Format;
use godot::global::Error;
use godot::prelude::*;
use voxnav_core::bake::HeightMap;

/// `None` for an image that is too small, or can't be decompressed.
pub fn height_map(image: &Gd<Image>) -> Option<HeightMap> {
    let mut image = image.duplicate_resource();
    if image.is_empty() || image.is_compressed() && image.decompress() != Error::OK {
        return None;
    }
    image.clear_mipmaps();
    image.convert(Format::RF);
    let heights = image.get_data().to_float32_array().to_vec();
    HeightMap::new(
        image.get_width() as usize,
        image.get_height() as usize,
        heights,
    )
}
