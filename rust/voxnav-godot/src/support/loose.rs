//! The type of a property that takes any array or dictionary, whatever type its elements are declared to have.
//!
//! The binding refuses `["water"]` for an `Array[StringName]`, where the engine's own classes convert it.

use godot::meta::error::ConvertError;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::SimpleVar;

#[derive(Clone, Debug)]
pub struct Loose<T>(pub T);

macro_rules! loose {
    ($any:ty) => {
        impl GodotConvert for Loose<$any> {
            type Via = $any;

            fn godot_shape() -> GodotShape {
                <$any>::godot_shape()
            }
        }

        impl ToGodot for Loose<$any> {
            type Pass = godot::meta::conv::ByValue;

            fn to_godot(&self) -> $any {
                self.0.clone()
            }
        }

        impl FromGodot for Loose<$any> {
            fn try_from_godot(via: $any) -> Result<Self, ConvertError> {
                Ok(Self(via))
            }
        }

        impl SimpleVar for Loose<$any> {}
    };
}

loose!(AnyArray);
loose!(AnyDictionary);
