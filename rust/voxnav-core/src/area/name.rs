//! The names of areas.

use std::sync::Arc;

/// An area's name, with the checksum that stands for it in a filter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AreaName(pub(super) u32, Arc<str>);

impl AreaName {
    pub fn new(name: &str) -> Self {
        Self(checksum(name), name.into())
    }

    pub fn checksum(&self) -> u32 {
        self.0
    }

    pub fn as_str(&self) -> &str {
        &self.1
    }
}

pub(super) fn checksum(name: &str) -> u32 {
    crc32fast::hash(name.as_bytes())
}
