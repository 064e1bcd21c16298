//! Checks the value that a property is given, and says why it is refused.

use godot::prelude::*;
use voxnav_core::request::SettingsError;

use crate::support::log::log_error;

/// A bound for coordinates that is far beyond any level, in metres. Sums and squares of it stay finite.
const FARTHEST: real = 1e9;

pub fn is_position(value: Vector3) -> bool {
    value.to_array().iter().all(|it| it.abs() <= FARTHEST)
}

/// Validates the properties of the class with this name.
pub struct Validator(pub &'static str);

impl Validator {
    pub fn is_within(&self, name: &'static str, value: f64, least: f32, most: f32) -> bool {
        SettingsError::check(name, value as f32, least, most)
            .inspect_err(|error| log_error!("{}: {error}.", self.0))
            .is_ok()
    }

    /// For a length, a time, a speed or a cost.
    pub fn is_amount(&self, name: &'static str, value: f64) -> bool {
        self.is_within(name, value, 0.0, SettingsError::LONGEST)
    }

    pub fn is_size(&self, name: &'static str, size: Vector3) -> bool {
        (size.to_array().into_iter()).all(|side| self.is_amount(name, side.into()))
    }

    /// The bit of a layer from 1 to 32, or none for another number.
    fn layer_bit(&self, number: i64) -> i64 {
        match self.is_within("the layer's number", number as f64, 1.0, 32.0) {
            true => 1 << (number - 1),
            false => 0,
        }
    }

    pub fn has_layer(&self, layers: i64, number: i64) -> bool {
        layers & self.layer_bit(number) != 0
    }

    pub fn with_layer(&self, layers: i64, number: i64, is_on: bool) -> i64 {
        let bit = self.layer_bit(number);
        if is_on { layers | bit } else { layers & !bit }
    }

    pub fn is_velocity(&self, name: &'static str, velocity: Vector3) -> bool {
        self.is_finite(name, velocity) && self.is_amount(name, velocity.length().into())
    }

    pub fn is_position(&self, name: &str, value: Vector3) -> bool {
        if self.is_finite(name, value) && !is_position(value) {
            log_error!(
                "{}: {name} can't be {value}: it must be within {FARTHEST} m of the origin.",
                self.0
            );
        }
        is_position(value)
    }

    pub fn is_finite(&self, name: &str, value: Vector3) -> bool {
        if !value.is_finite() {
            log_error!(
                "{}: {name} can't be {value}: it must be finite. Look for a division by zero.",
                self.0
            );
        }
        value.is_finite()
    }
}
