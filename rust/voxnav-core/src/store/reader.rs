//! Reads little-endian values from a slice, and never past its end.

use super::StoreError;

pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    const ENDS_EARLY: StoreError = StoreError::Damaged("a section ends before its contents do");

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8], StoreError> {
        self.0.split_off(..count).ok_or(Self::ENDS_EARLY)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], StoreError> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(Self::ENDS_EARLY)?;
        self.0 = rest;
        Ok(*bytes)
    }

    pub fn u32(&mut self) -> Result<u32, StoreError> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn f32(&mut self) -> Result<f32, StoreError> {
        self.array().map(f32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, StoreError> {
        self.array().map(u64::from_le_bytes)
    }
}
