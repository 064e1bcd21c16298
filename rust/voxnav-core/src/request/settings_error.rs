//! A setting that is out of its range.

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{name} can't be {value}: it must be from {least} to {most}")]
pub struct SettingsError {
    pub name: &'static str,
    pub value: f32,
    pub least: f32,
    pub most: f32,
}

impl SettingsError {
    /// A bound for lengths that is far beyond any map, and whose square an `f32` still holds.
    pub const LONGEST: f32 = 1e6;

    /// Refuses NaN too.
    pub fn check(name: &'static str, value: f32, least: f32, most: f32) -> Result<f32, Self> {
        match (least..=most).contains(&value) {
            true => Ok(value),
            false => Err(Self {
                name,
                value,
                least,
                most,
            }),
        }
    }
}
