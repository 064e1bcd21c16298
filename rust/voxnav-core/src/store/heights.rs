//! A height grid as one byte array, and back.

use glam::Vec2;

use super::reader::Reader;
use super::{StoreError, VERSION, envelope};
use crate::terrain::{Heights, Lattice};

pub fn encode_heights(heights: &Heights) -> Result<Vec<u8>, StoreError> {
    let Lattice { count, cell } = heights.lattice;
    let numbers = cell
        .to_array()
        .into_iter()
        .chain(heights.values.iter().copied());
    let contents: Vec<_> = count
        .to_le_bytes()
        .into_iter()
        .chain(numbers.flat_map(f32::to_le_bytes))
        .collect();
    envelope::pack(envelope::HEIGHTS, VERSION, &contents)
}

pub fn decode_heights(bytes: &[u8]) -> Result<Heights, StoreError> {
    let (_, contents) = envelope::open(envelope::HEIGHTS, bytes)?;
    let mut reader = Reader(&contents);
    let (count, cell) = (reader.u32()?, Vec2::new(reader.f32()?, reader.f32()?));
    let lattice = Lattice::new(cell * count as f32, count.into())
        .map_err(|_| StoreError::Damaged("its grid is beyond the limits"))?;
    let values: Vec<_> = reader
        .take(4 * lattice.area())?
        .as_chunks()
        .0
        .iter()
        .map(|it| f32::from_le_bytes(*it))
        .collect();
    if !reader.is_empty() || values.iter().any(|it| it.is_infinite()) {
        return Err(StoreError::Damaged("its heights do not suit its grid"));
    }
    Ok(Heights::new(Lattice { cell, ..lattice }, values))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hill() -> Heights {
        let lattice = Lattice::new(Vec2::new(100.0, 70.0), 3).unwrap();
        Heights::new(
            lattice,
            vec![0.0, 1.5, -2.0, f32::NAN, 9.25, 3.0, 0.1, 0.2, 0.3],
        )
    }

    #[test]
    fn heights_and_holes_come_back_exactly() {
        let back = decode_heights(&encode_heights(&hill()).unwrap()).unwrap();
        let bits = |it: &Heights| it.values.iter().map(|it| it.to_bits()).collect::<Vec<_>>();
        assert!(back.lattice == hill().lattice);
        assert_eq!(bits(&back), bits(&hill()));
    }

    #[test]
    fn bytes_that_are_cut_or_changed_are_refused() {
        let bytes = encode_heights(&hill()).unwrap();
        assert_eq!(
            crate::store::decode(&bytes).err(),
            Some(StoreError::NotAMap)
        );
        for index in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[index] ^= 0x10;
            assert!(decode_heights(&changed).is_err() && decode_heights(&bytes[..index]).is_err());
        }
    }
}
