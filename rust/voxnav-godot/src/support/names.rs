//! A list of names that a script may give as any kind of array.

use godot::meta::conv::ByValue;
use godot::prelude::*;
use godot::register::property::SimpleVar;

/// A typed array as a property would refuse a script's plain `["doors"]`.
#[derive(Clone, Debug)]
pub struct Names(pub AnyArray);

impl Default for Names {
    fn default() -> Self {
        Self(Array::<StringName>::new().upcast_any_array())
    }
}

impl Names {
    /// The elements that are strings.
    pub fn iter(&self) -> impl Iterator<Item = StringName> {
        self.0
            .iter_shared()
            .filter_map(|name| name.try_to_relaxed().ok())
    }
}

impl GodotConvert for Names {
    type Via = AnyArray;

    fn godot_shape() -> godot::meta::shape::GodotShape {
        AnyArray::godot_shape()
    }
}

impl ToGodot for Names {
    type Pass = ByValue;

    fn to_godot(&self) -> AnyArray {
        self.0.clone()
    }
}

impl FromGodot for Names {
    fn try_from_godot(array: AnyArray) -> Result<Self, ConvertError> {
        Ok(Self(array))
    }
}

impl SimpleVar for Names {}
