//! An object argument that a script may leave out.

use godot::meta::GodotImmutable;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;

/// The binding allows no default value for `Option<Gd<T>>`. This type can have a default, and stays
/// typed.
pub struct Optional<T: GodotClass>(pub Option<Gd<T>>);

impl<T: GodotClass> Optional<T> {
    pub const NONE: Self = Self(None);
}

impl<T: GodotClass> Clone for Optional<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: GodotClass> std::fmt::Debug for Optional<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<T: GodotClass> GodotConvert for Optional<T> {
    type Via = Option<Gd<T>>;

    fn godot_shape() -> GodotShape {
        Self::Via::godot_shape()
    }
}

impl<T: GodotClass> ToGodot for Optional<T> {
    type Pass = ByValue;

    fn to_godot(&self) -> Self::Via {
        self.0.clone()
    }
}

impl<T: GodotClass> FromGodot for Optional<T> {
    fn try_from_godot(via: Self::Via) -> Result<Self, ConvertError> {
        Ok(Self(via))
    }
}

// SAFETY: the trait guards default values, and the only default is `NONE`, which holds nothing.
unsafe impl<T: GodotClass> GodotImmutable for Optional<T> {}
