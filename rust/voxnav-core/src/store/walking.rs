//! The sections of a stored map that serve walkers.

use std::sync::Arc;

use super::StoreError;
use super::bricks::{mask, read_brick, write_brick};
use super::reader::Reader;
use crate::bake::{Climb, FloorSample, FloorSampleChunk, Link, LinkKind, LinkRules, Links};
use crate::voxel::{Brick, Dimensions, MapPoint};

const KINDS: [LinkKind; 2] = [LinkKind::Drop, LinkKind::Jump];

fn write_floats(out: &mut Vec<u8>, values: impl IntoIterator<Item = f32>) {
    out.extend(values.into_iter().flat_map(f32::to_le_bytes));
}

pub fn write_climb(out: &mut Vec<u8>, climb: Climb) {
    write_floats(out, [climb.step, climb.max_slope]);
    out.extend(climb.padding.to_le_bytes());
}

pub fn read_climb(mut reader: Reader) -> Result<Climb, StoreError> {
    let climb = Climb {
        step: reader.f32()?,
        max_slope: reader.f32()?,
        padding: reader.u32()?,
    };
    let is_valid = (0.0..=Climb::MAX_STEP).contains(&climb.step)
        && (0.0..=90.0).contains(&climb.max_slope)
        && climb.padding <= Climb::MAX_PADDING;
    is_valid.then_some(climb).ok_or(StoreError::Damaged(
        "its step or slope is beyond the limits",
    ))
}

pub fn write_floor_samples(out: &mut Vec<u8>, chunk: &FloorSampleChunk) {
    let occupied = mask(|index| !chunk.brick(index).1.is_empty());
    write_brick(out, &occupied);
    for (voxels, floor_samples) in occupied.ones().map(|at| chunk.brick(Brick::index(at))) {
        write_brick(out, voxels);
        out.push(u8::from(floor_samples.len() == 1));
        out.extend(floor_samples.iter().flat_map(|sample| sample.to_bytes()));
    }
}

pub fn read_floor_samples(
    reader: &mut Reader,
) -> Result<Option<Arc<FloorSampleChunk>>, StoreError> {
    const MALFORMED: StoreError = StoreError::Damaged("a floor height is malformed");
    let occupied = read_brick(reader)?;
    let mut read = |floor_samples: &mut Vec<FloorSample>| {
        let voxels = read_brick(reader)?;
        let count = match reader.array()? {
            [0] => voxels.count(),
            [1] if !voxels.is_empty() => 1,
            _ => return Err(MALFORMED),
        };
        for _ in 0..count {
            floor_samples.push(FloorSample::from_bytes(reader.array()?).ok_or(MALFORMED)?);
        }
        Ok(voxels)
    };
    let mut outcome = Ok(());
    let chunk = FloorSampleChunk::pack(|index, floor_samples| {
        let is_listed = outcome.is_ok() && occupied.get(Brick::coords(index));
        let voxels = is_listed.then(|| {
            read(floor_samples)
                .map_err(|error| outcome = Err(error))
                .ok()
        });
        voxels.flatten().unwrap_or_default()
    });
    outcome.map(|()| chunk)
}

pub fn write_links(out: &mut Vec<u8>, Links { rules, list }: &Links) {
    write_floats(
        out,
        [
            rules.drop_height,
            rules.jump_distance,
            rules.radius,
            rules.height,
        ],
    );
    for link in list {
        out.extend([
            u8::from(link.kind == LinkKind::Jump),
            link.is_two_way.into(),
        ]);
        write_floats(
            out,
            [link.start, link.end]
                .into_iter()
                .flat_map(|end| end.0.to_array()),
        );
    }
}

pub fn read_links(
    mut reader: Reader,
    jump_height: f32,
    dimensions: Dimensions,
) -> Result<Links, StoreError> {
    const MALFORMED: StoreError = StoreError::Damaged("a link is malformed");
    let rules = LinkRules {
        drop_height: reader.f32()?,
        jump_distance: reader.f32()?,
        jump_height,
        radius: reader.f32()?,
        height: reader.f32()?,
    };
    if rules.check().is_err() {
        return Err(MALFORMED);
    }
    let mut list = Vec::new();
    while !reader.is_empty() {
        let [kind, is_two_way] = reader.array()?;
        let mut point = || {
            let point = MapPoint::new(reader.f32()?, reader.f32()?, reader.f32()?);
            // A floor's plane can dip a little under the lowest layer.
            (dimensions.clamp(point).distance(point) <= 8.0)
                .then_some(point)
                .ok_or(MALFORMED)
        };
        list.push(Link {
            kind: *KINDS.get(usize::from(kind)).ok_or(MALFORMED)?,
            start: point()?,
            end: point()?,
            is_two_way: is_two_way != 0,
        });
    }
    Ok(Links { rules, list })
}
